#include "compiler/pandas/core/trace.h"

enum {
    MOST_PATHS = 512,
    MOST_BRANCHES = 200 // on one path; a loop that the data ends would never finish
};

typedef struct Branch {
    const Expr *condition;
    bool taken;
} Branch;

typedef struct Trace {
    const Frame *frame;
    VECTOR(Branch) branches; // of the path in progress; those past `reached` are still to be replayed
    size_t reached;
    const Expr *condition; // of the enclosing trace and of the branches reached
} Trace;

static Trace **current_trace(Vm *vm) {
    static const char key = 0;
    return vm_state(vm, &key, sizeof(Trace *));
}

const Frame *trace_frame(Vm *vm) {
    return *current_trace(vm) ? (*current_trace(vm))->frame : NULL;
}

const Expr *trace_condition(Vm *vm) {
    return *current_trace(vm) ? (*current_trace(vm))->condition : NULL;
}

bool trace_decide(Vm *vm, const Expr *condition, bool *taken) {
    Ir *ir = vm->ir;
    Trace *trace = *current_trace(vm);
    if (!trace)
        return refuse(vm->context, "branching on a value that differs from group to group");
    condition = ir_is_true(ir, condition);
    for (size_t i = 0; i < trace->reached; i++) {
        Branch earlier = trace->branches.items[i];
        if (earlier.condition == condition || earlier.condition == IR(ir, NOT, condition)) {
            *taken = earlier.taken == (earlier.condition == condition);
            return true;
        }
    }
    if (trace->reached == MOST_BRANCHES)
        return refuse(vm->context, "a function that loops for as long as the data says");
    if (trace->reached == trace->branches.count)
        PUSH(vm->heap, trace->branches, (Branch){condition, true});
    *taken = trace->branches.items[trace->reached++].taken;
    // A later condition may fail in rows that an earlier one turned away, so it is guarded by it.
    const Expr *step = *taken ? condition : IR(ir, NOT, condition);
    trace->condition = step->may_fail ? ir_if(ir, trace->condition, step, ir_bool(ir, false))
                                      : IR(ir, AND, trace->condition, step);
    return true;
}

// Turns the exception that this path raised into a check that raises it if any row takes the path.
static const Expr *defer_exception(Vm *vm) {
    Error error = vm->context->error;
    Complaint complaint = {
        str_copy(vm->heap, str_of(error.exception)).bytes,
        str_copy(vm->heap, str_of(error.message)).bytes,
    };
    context_clear_error(vm->context);
    vm->context->at = error.span;
    return frame_check(vm, trace_frame(vm), ir_bool(vm->ir, true), ir_bool(vm->ir, true), complaint);
}

// Sets up the next path: the last branch that has a way left goes that way. False if none has.
static bool backtrack(Trace *trace) {
    trace->branches.count = trace->reached;
    while (trace->branches.count && !trace->branches.items[trace->branches.count - 1].taken)
        trace->branches.count--;
    if (trace->branches.count)
        trace->branches.items[trace->branches.count - 1].taken = false;
    return trace->branches.count > 0;
}

bool trace_paths(Vm *vm, const Frame *frame, Value *function, const Arguments *arguments, TracePaths *paths) {
    Trace *outer = *current_trace(vm);
    uint64_t outer_since = vm->tracing_since;
    Span at = vm->context->at;
    Trace *trace = NEW(vm->heap, Trace);
    trace->frame = frame;
    *current_trace(vm) = trace;
    *paths = (TracePaths){0};
    do {
        bool inherits = outer && expr_is_valid_over(vm->ir, outer->condition, frame->rows);
        trace->condition = inherits ? outer->condition : ir_bool(vm->ir, true);
        trace->reached = 0;
        vm->tracing_since = vm_clock(vm);
        // The function may change its arguments, so each path gets frames of its own.
        Arguments own = {.keywords = arguments->keywords};
        for (size_t i = 0; i < arguments->positional.count; i++) {
            Value *value = arguments->positional.items[i];
            PUSH(vm->heap, own.positional, as_frame(value) ? &frame_copy(vm, as_frame(value))->base : value);
        }
        TracePath path = {.result = py_call_with(vm, function, &own)};
        path.condition = trace->condition;
        if (vm->context->error.status == STATUS_RAISED && trace->reached)
            path = (TracePath){trace->condition, vm->none, defer_exception(vm)};
        PUSH(vm->heap, *paths, path);
        if (paths->count > MOST_PATHS)
            refuse(vm->context, "a function with more than %d ways through it", MOST_PATHS);
    } while (!py_failed(vm) && backtrack(trace));
    vm->context->at = at;
    vm->tracing_since = outer_since;
    *current_trace(vm) = outer;
    return !py_failed(vm);
}

Col trace_merge(Vm *vm, TracePaths paths, Cols results) {
    Ir *ir = vm->ir;
    cols_unify(vm, results);
    Exprs cases = {0};
    for (size_t i = 0; i < paths.count; i++) {
        if (i + 1 < paths.count)
            PUSH(vm->heap, cases, paths.items[i].condition);
        PUSH(vm->heap, cases, results.items[i].expr);
    }
    const Expr *merged = paths.count == 1 ? cases.items[0] : ir_call(ir, OP_CASE, cases);
    for (size_t i = 0; i < paths.count; i++) {
        const Expr *check = paths.items[i].check;
        if (check && check->kind == EXPR_CHECKED)
            merged = ir_checked(ir, merged, check->args.items[1], *check->complaint);
    }
    return col_with(results.items[0], merged);
}

Col trace_scalar(Vm *vm, const Frame *frame, Value *function, const Arguments *arguments) {
    TracePaths paths;
    if (!trace_paths(vm, frame, function, arguments, &paths))
        return col_failed(vm);
    Cols results = {0};
    for (size_t i = 0; i < paths.count; i++) {
        if (as_frame(paths.items[i].result)) {
            refuse(vm->context, "a function that returns a %s here", py_type_name(paths.items[i].result));
            return col_failed(vm);
        }
        PUSH(vm->heap, results, col_of_value(vm, paths.items[i].result));
    }
    return trace_merge(vm, paths, results);
}
