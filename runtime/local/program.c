// Lays formulas out and runs them, without recursion.
#include "runtime/local/program.h"

typedef struct Step {
    const Kernel *kernel; // NULL for a slot or a constant
    bool prepared;
    KernelCall call;
    struct Step **parts;
    const Operand *blank; // a missing constant, which stands for it where no row reaches it
    size_t round;         // the last in which it was computed; SIZE_MAX for a constant
    // While it waits for its parts:
    size_t next_part;
    struct Step *caller;
} Step;

// A formula whose parts are being added.
typedef struct Visit {
    const Expr *expr;
    size_t next_part;
} Visit;

static Operand constant_operand(Arena *arena, Type type, Datum value) {
    Operand operand = {{type}};
    column_append(arena, &operand.column, value);
    return operand;
}

static void link_parts(Program *program, Step *step) {
    Arena *arena = program->workspace->arena;
    KernelCall *call = &step->call;
    call->count = call->expr->args.count;
    call->operands = NEW_ARRAY(arena, const Operand *, call->count);
    call->result.mask = 0;
    step->parts = NEW_ARRAY(arena, Step *, call->count);
    for (size_t i = 0; i < call->count; i++) {
        Step *part = step->parts[i] = map_get(&program->steps, call->expr->args.items[i]);
        call->result.mask |= part->call.result.mask;
        if (step->kernel->next && !part->blank) {
            Type type = part->call.expr->type;
            Operand blank = constant_operand(arena, type, datum_missing(type));
            part->blank = arena_copy(arena, &blank, sizeof blank);
        }
    }
}

static Step *new_step(Program *program, const Expr *expr) {
    Arena *arena = program->workspace->arena;
    Step *step = NEW(arena, Step);
    step->call = (KernelCall){.workspace = program->workspace, .expr = expr, .result.mask = EVERY_ROW};
    step->kernel = expr->kind == EXPR_CALL ? kernel_of(expr->op) : NULL;
    if (step->kernel) {
        link_parts(program, step);
    } else if (expr->kind == EXPR_CONSTANT) {
        step->call.result = constant_operand(arena, expr->type, expr->constant);
        step->round = SIZE_MAX;
    } else if (expr->kind != EXPR_SLOT) {
        fail_internal(program->workspace->context, "the local executor cannot compute part of a formula");
    }
    return step;
}

void program_add(Program *program, const Expr *formula) {
    Arena *arena = program->workspace->arena;
    if (!formula)
        return;
    Visit first_visits[16];
    VECTOR(Visit) path = {first_visits, 0, COUNT_OF(first_visits)};
    if (!map_get(&program->steps, formula))
        PUSH(arena, path, (Visit){formula});
    while (path.count) {
        Visit *visit = &path.items[path.count - 1];
        const Expr *expr = visit->expr;
        if (expr->kind == EXPR_CALL && visit->next_part < expr->args.count) {
            const Expr *part = expr->args.items[visit->next_part++];
            if (!map_get(&program->steps, part))
                PUSH(arena, path, (Visit){part});
            continue;
        }
        map_put(arena, &program->steps, expr, new_step(program, expr));
        path.count--;
    }
    PUSH(arena, program->results, (Step *)map_get(&program->steps, formula));
}

void program_add_all(Program *program, Exprs formulas) {
    for (size_t i = 0; i < formulas.count; i++)
        program_add(program, formulas.items[i]);
}

static void compute(const Program *program, Step *step, const Table *batch) {
    Context *context = program->workspace->context;
    KernelCall *call = &step->call;
    step->round = program->round;
    if (!step->kernel) {
        if (call->expr->index < batch->width)
            call->result.column = batch->columns[call->expr->index];
        else
            fail_internal(context, "a formula reads a column that its input lacks");
        return;
    }
    if (!step->prepared && step->kernel->prepare)
        step->kernel->prepare(call);
    step->prepared = true;
    if (!context_failed(context))
        kernel_run(step->kernel, call);
}

static Step *enter(const Program *program, Step *step, Step *caller) {
    step->call.arena = program->arena;
    step->call.length = step->call.result.mask ? program->length : 1;
    step->next_part = 0;
    step->caller = caller;
    return step;
}

// Takes the part that has just been computed, and steps past those that no row reaches.
static void take_part(Step *step) {
    KernelCall *call = &step->call;
    size_t done = step->next_part;
    call->operands[done] = &step->parts[done]->call.result;
    step->next_part = step->kernel->next ? step->kernel->next(call, done) : done + 1;
    for (size_t i = done + 1; i < step->next_part; i++)
        call->operands[i] = step->parts[i]->blank;
}

static void run_formula(const Program *program, Step *formula, const Table *batch) {
    Step *step = formula->round < program->round ? enter(program, formula, NULL) : NULL;
    while (step && !context_failed(program->workspace->context)) {
        if (step->next_part == step->call.count) {
            compute(program, step, batch);
            step = step->caller;
        } else if (step->parts[step->next_part]->round < program->round) {
            step = enter(program, step->parts[step->next_part], step);
        } else {
            take_part(step);
        }
    }
}

bool program_run(Program *program, Arena *arena, const Table *batch) {
    program->arena = arena;
    program->length = batch->length;
    program->round++;
    for (size_t i = 0; i < program->results.count; i++)
        run_formula(program, program->results.items[i], batch);
    return !context_failed(program->workspace->context);
}

bool program_column(const Program *program, const Expr *formula, const Column *guard, Column *column) {
    const Operand *operand = &((const Step *)map_get(&program->steps, formula))->call.result;
    for (size_t row = 0; operand->faults && row < program->length; row++) {
        const Fault *fault = operand->faults[row & operand->mask];
        if (fault && (!guard || guard->booleans[row]))
            return fault_raise(program->workspace->context, fault);
    }
    *column = cells_of_operand(program->arena, operand, program->length);
    return true;
}

bool program_table(const Program *program, Exprs formulas, Table *table) {
    *table = batch_new(program->arena, formulas.count, program->length);
    for (size_t i = 0; i < formulas.count; i++) {
        if (!program_column(program, formulas.items[i], NULL, &table->columns[i]))
            return false;
    }
    return true;
}
