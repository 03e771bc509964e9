// Tells whether a group has several distinct values from its least and its greatest, which need neither a
// sort nor a set.
//
// A count of distinct values is replaced by one that stops at 2 if
//   (1) its only reader is a filter, which does not pass it on, and
//   (2) that filter treats all counts from 2 up alike.
#include "compiler/passes/edit.h"

static bool treats_several_alike(const Expr *test, const Expr *count) {
    while (expr_is_call(test, OP_NOT))
        test = test->args.items[0];
    if (test->kind != EXPR_CALL || test->args.count != 2 || test->args.items[0] != count ||
        test->args.items[1]->kind != EXPR_CONSTANT)
        return false;
    int64_t bound = test->args.items[1]->constant.integer;
    if (test->op == OP_LESS || test->op == OP_GREATER_EQUAL)
        return bound <= 2;
    return bound <= 1 && (test->op == OP_EQUAL || test->op == OP_NOT_EQUAL || test->op == OP_GREATER ||
                          test->op == OP_LESS_EQUAL);
}

static bool may_stop_at_two(const Edit *edit, const Plan *filter, size_t index) {
    const Plan *groups = filter->inputs.items[0];
    const Expr *value = groups->outputs.items[index].value;
    if (value->kind != EXPR_AGGREGATE || value->fold->kind != FOLD_COUNT_DISTINCT)
        return false;
    Type type = value->fold->args.items[0]->type;
    if (type != TYPE_INT && type != TYPE_FLOAT && type != TYPE_TEXT && type != TYPE_TIMESTAMP)
        return false;
    const Expr *count = edit_slot(edit, groups, 0, index);
    for (size_t i = 0; i < filter->outputs.count; i++) {
        if (filter->outputs.items[i].value->index == index) // (1)
            return false;
    }
    Exprs tests = condition_conjuncts(edit->scratch, filter->condition);
    for (size_t i = 0; i < tests.count; i++) {
        if (exprs_contain(edit_slots_read(edit, EXPRS(tests.items[i])), count) &&
            !treats_several_alike(tests.items[i], count)) // (2)
            return false;
    }
    return true;
}

static const Expr *add_extreme(const Edit *edit, Plan *groups, const Expr *counted, FoldKind kind) {
    Fold fold = *counted->fold;
    fold.kind = kind;
    PUSH(edit->arena, groups->outputs, (Output){ir_aggregate(edit->ir, counted->rel, fold)});
    return edit_slot(edit, groups, 0, groups->outputs.count - 1);
}

// The count is left for pruning.
static void stop_at_two(const Edit *edit, Plan *filter, size_t index) {
    Ir *ir = edit->ir;
    Plan *groups = filter->inputs.items[0];
    const Expr *count = edit_slot(edit, groups, 0, index);
    const Expr *least = add_extreme(edit, groups, groups->outputs.items[index].value, FOLD_MIN);
    const Expr *greatest = add_extreme(edit, groups, groups->outputs.items[index].value, FOLD_MAX);
    const Expr *capped = ir_if(ir, IR(ir, LESS, least, greatest), ir_int(ir, 2),
                               ir_if(ir, ir_is_known(ir, least), ir_int(ir, 1), ir_int(ir, 0)));
    filter->condition = ir_substitute(ir, filter->condition, EXPRS(count), EXPRS(capped));
}

bool extremes_pass(Edit *edit) {
    bool changed = false;
    for (size_t id = 0; id < edit->nodes.count; id++) {
        Plan *filter = edit->nodes.items[id];
        const Plan *groups = filter->kind == PLAN_FILTER ? filter->inputs.items[0] : NULL;
        if (!groups || groups->kind != PLAN_AGGREGATE || groups->consumers > 1) // (1)
            continue;
        for (size_t i = groups->outputs.count; i-- > groups->keys.count;) {
            if (may_stop_at_two(edit, filter, i)) {
                stop_at_two(edit, filter, i);
                changed = true;
            }
        }
    }
    if (changed)
        prune_pass(edit);
    return changed;
}
