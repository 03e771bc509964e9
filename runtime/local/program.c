// Lays formulas out and runs them, without recursion.
#include "runtime/local/program.h"

typedef struct Step {
    const Kernel *kernel; // NULL for a slot
    bool prepared;
    KernelCall call;
} Step;

// A formula whose parts are being added.
typedef struct Visit {
    const Expr *expr;
    size_t next_part;
} Visit;

static const Operand *constant_operand(Arena *arena, const Expr *constant) {
    Operand *operand = NEW(arena, Operand);
    operand->column.type = constant->type;
    column_append(arena, &operand->column, constant->constant);
    return operand;
}

static const Operand *add_step(Program *program, const Expr *expr) {
    Arena *arena = program->workspace->arena;
    Step *step = NEW(arena, Step);
    KernelCall *call = &step->call;
    *call = (KernelCall){.workspace = program->workspace, .expr = expr, .result.mask = EVERY_ROW};
    if (expr->kind == EXPR_CALL) {
        step->kernel = kernel_of(expr->op);
        call->count = expr->args.count;
        call->operands = NEW_ARRAY(arena, const Operand *, call->count);
        call->result.mask = 0;
        for (size_t i = 0; i < call->count; i++) {
            call->operands[i] = map_get(&program->operands, expr->args.items[i]);
            call->result.mask |= call->operands[i]->mask;
        }
    }
    if (!step->kernel && expr->kind != EXPR_SLOT)
        fail_internal(program->workspace->context, "the local executor cannot compute part of a formula");
    PUSH(arena, program->steps, step);
    return &call->result;
}

void program_add(Program *program, const Expr *formula) {
    Arena *arena = program->workspace->arena;
    Visit first_visits[16];
    VECTOR(Visit) path = {first_visits, 0, COUNT_OF(first_visits)};
    if (formula && !map_get(&program->operands, formula))
        PUSH(arena, path, (Visit){formula});
    while (path.count) {
        Visit *visit = &path.items[path.count - 1];
        const Expr *expr = visit->expr;
        if (expr->kind == EXPR_CALL && visit->next_part < expr->args.count) {
            const Expr *part = expr->args.items[visit->next_part++];
            if (!map_get(&program->operands, part))
                PUSH(arena, path, (Visit){part});
            continue;
        }
        bool constant = expr->kind == EXPR_CONSTANT;
        map_put(arena, &program->operands, expr,
                constant ? constant_operand(arena, expr) : add_step(program, expr));
        path.count--;
    }
}

void program_add_all(Program *program, Exprs formulas) {
    for (size_t i = 0; i < formulas.count; i++)
        program_add(program, formulas.items[i]);
}

bool program_run(Program *program, Arena *arena, const Table *batch) {
    Context *context = program->workspace->context;
    program->arena = arena;
    program->length = batch->length;
    for (size_t i = 0; i < program->steps.count && !context_failed(context); i++) {
        Step *step = program->steps.items[i];
        KernelCall *call = &step->call;
        if (!step->kernel) {
            if (call->expr->index >= batch->width)
                return fail_internal(context, "a formula reads a column that its input lacks");
            call->result.column = batch->columns[call->expr->index];
            continue;
        }
        call->arena = arena;
        call->length = call->result.mask ? batch->length : 1;
        if (!step->prepared && step->kernel->prepare)
            step->kernel->prepare(call);
        step->prepared = true;
        if (!context_failed(context))
            kernel_run(step->kernel, call);
    }
    return !context_failed(context);
}

bool program_column(const Program *program, const Expr *formula, const Column *guard, Column *column) {
    const Operand *operand = map_get(&program->operands, formula);
    for (size_t row = 0; operand->faults && row < program->length; row++) {
        const Fault *fault = operand->faults[row & operand->mask];
        if (fault && (!guard || guard->booleans[row]))
            return fault_raise(program->workspace->context, fault);
    }
    *column = operand->column;
    if (column->length != program->length) {
        const size_t *zeroes = NEW_ARRAY(program->arena, size_t, program->length);
        *column = cells_gather(program->arena, &operand->column, zeroes, program->length);
    }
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
