// Joins a traced function's paths into one expression.
//
// Each `if` in a sequence doubles the paths, and the code after it shows in both of its arms. Where the arms
// are alike that code is stated once, so the expression grows with the function and not with its paths.
#include "compiler/pandas/core/trace.h"

enum {
    MOST_STEPS = 2000 // to compare two arms; they are graphs, which may be far larger as trees
};

typedef struct Arms {
    Vm *vm;
    const Expr *condition;
    int steps;
    const Expr *differing[2]; // the one part in which they differ, once it is found
    bool has_offset;
    int64_t offset; // the one amount by which they differ, once it is found
} Arms;

// Whether both are calls of one operation, and any of its operands may be replaced by a choice.
static bool are_like_calls(const Expr *a, const Expr *b) {
    static const Op open[] = {OP_CASE,   OP_COALESCE,      OP_ADD,  OP_SUBTRACT, OP_MULTIPLY,
                              OP_DIVIDE, OP_TO_FLOAT,      OP_LESS, OP_GREATER,  OP_LESS_EQUAL,
                              OP_CONCAT, OP_GREATER_EQUAL, OP_EQUAL};
    bool is_open = false;
    for (size_t i = 0; i < COUNT_OF(open); i++)
        is_open |= expr_is_call(a, open[i]) && expr_is_call(b, open[i]);
    for (size_t i = 0; is_open && i < a->args.count && i < b->args.count; i++)
        is_open = a->args.items[i]->type == b->args.items[i]->type;
    return is_open && a->args.count == b->args.count;
}

static bool is_known_int(const Expr *expr) {
    return expr->kind == EXPR_CONSTANT && expr->type == TYPE_INT && !expr->constant.missing;
}

// Whether `a` is `b` plus one integer in every row, as after `score += 2`.
static bool differ_by_offset(Arms *arms, const Expr *a, const Expr *b) {
    int64_t offset = 0;
    if (is_known_int(a) && is_known_int(b)) {
        if (__builtin_sub_overflow(a->constant.integer, b->constant.integer, &offset) ||
            (arms->has_offset && offset != arms->offset))
            return false;
        arms->has_offset = true;
        arms->offset = offset;
        return true;
    }
    if (++arms->steps > MOST_STEPS || !are_like_calls(a, b))
        return false;
    if (a->op == OP_ADD)
        return a->args.items[1] == b->args.items[1] &&
               differ_by_offset(arms, a->args.items[0], b->args.items[0]);
    bool alike = a->op == OP_CASE;
    for (size_t i = 0; alike && i < a->args.count; i++) {
        bool is_condition = i % 2 == 0 && i + 1 < a->args.count;
        alike = is_condition ? a->args.items[i] == b->args.items[i]
                             : differ_by_offset(arms, a->args.items[i], b->args.items[i]);
    }
    return alike;
}

// Both arms as one, with a choice in place of the part in which they differ. NULL if there are several.
static const Expr *share_common_part(Arms *arms, const Expr *a, const Expr *b) {
    if (a == b)
        return a;
    if (++arms->steps > MOST_STEPS)
        return NULL;
    if (!are_like_calls(a, b)) {
        if (arms->differing[0] && (arms->differing[0] != a || arms->differing[1] != b))
            return NULL;
        arms->differing[0] = a;
        arms->differing[1] = b;
        return ir_if(arms->vm->ir, arms->condition, a, b);
    }
    Exprs parts = {0};
    for (size_t i = 0; i < a->args.count; i++) {
        const Expr *part = share_common_part(arms, a->args.items[i], b->args.items[i]);
        if (!part)
            return NULL;
        PUSH(arms->vm->heap, parts, part);
    }
    return ir_call(arms->vm->ir, a->op, parts);
}

// AND or OR in place of a choice with a constant arm. NULL if there is none, or if the other needs its guard.
static const Expr *as_logic(Ir *ir, const Expr *condition, const Expr *then, const Expr *otherwise) {
    if (then->may_fail || otherwise->may_fail)
        return NULL;
    if (expr_is_bool(then, true))
        return IR(ir, OR, condition, otherwise);
    if (expr_is_bool(then, false))
        return IR(ir, AND, IR(ir, NOT, condition), otherwise);
    if (expr_is_bool(otherwise, true))
        return IR(ir, OR, IR(ir, NOT, condition), then);
    return expr_is_bool(otherwise, false) ? IR(ir, AND, condition, then) : NULL;
}

static const Expr *join_arms(Vm *vm, const Expr *condition, const Expr *then, const Expr *otherwise,
                             bool both_branch) {
    Ir *ir = vm->ir;
    if (!then || !otherwise || then == otherwise)
        return then ? then : otherwise;
    const Expr *joined = as_logic(ir, condition, then, otherwise);
    if (joined || !both_branch || then->kind == EXPR_CONSTANT)
        return joined ? joined : ir_if(ir, condition, then, otherwise);
    Arms arms = {vm, condition};
    if (differ_by_offset(&arms, then, otherwise))
        return IR(ir, ADD, otherwise, ir_if(ir, condition, ir_int(ir, arms.offset), ir_int(ir, 0)));
    joined = share_common_part(&(Arms){vm, condition}, then, otherwise);
    return joined ? joined : ir_if(ir, condition, then, otherwise);
}

// The paths agree on their first `depth` branches.
static const Expr *choose(Vm *vm, const TracePath *paths, const Expr **values, size_t count, size_t depth) {
    if (count == 1)
        return values[0];
    size_t taken = 0;
    while (paths[taken].branches.items[depth].taken)
        taken++;
    const Expr *then = choose(vm, paths, values, taken, depth + 1);
    const Expr *otherwise = choose(vm, paths + taken, values + taken, count - taken, depth + 1);
    return join_arms(vm, paths->branches.items[depth].condition, then, otherwise,
                     taken > 1 && count - taken > 1);
}

const Expr *trace_choose(Vm *vm, TracePaths paths, Exprs values) {
    return choose(vm, paths.items, values.items, paths.count, 0);
}

Col trace_merge(Vm *vm, TracePaths paths, Cols results) {
    cols_unify(vm, results);
    Exprs values = {0};
    for (size_t i = 0; i < paths.count; i++)
        PUSH(vm->heap, values, paths.items[i].check ? NULL : results.items[i].expr);
    const Expr *merged = trace_choose(vm, paths, values);
    if (!merged)
        merged = results.items[0].expr;
    Map added = {0};
    for (size_t i = 0; i < paths.count; i++) {
        const Expr *check = paths.items[i].check;
        if (!check || check->kind != EXPR_CHECKED || map_get(&added, check))
            continue;
        map_put(vm->heap, &added, check, check);
        merged = ir_checked(vm->ir, merged, check->args.items[1], *check->complaint);
    }
    return col_with(results.items[0], merged);
}
