// Turns joins that only ask whether there is a match into semi-joins and anti-joins, as `isin` and a merge
// with an indicator do. The right side then need not be made distinct.
#include "compiler/passes/edit.h"

// The aggregate that makes the right rows distinct in the join's keys, and does nothing else; or NULL.
static Plan *distinct_right_side(const Edit *edit, const Plan *join) {
    Plan *right = join->inputs.items[1];
    Exprs keys = join->right_keys;
    while (right->kind == PLAN_PROJECT && right->consumers == 1) {
        Rewrite lowering = edit_lowering(edit, right);
        Exprs lowered = {0};
        for (size_t i = 0; i < keys.count; i++)
            PUSH(edit->scratch, lowered, ir_rewrite(&lowering, keys.items[i]));
        keys = lowered;
        right = right->inputs.items[0];
    }
    bool is_distinct = right->kind == PLAN_AGGREGATE && right->consumers == 1 && right->keys.count > 0 &&
                       right->outputs.count == right->keys.count;
    for (size_t i = 0; is_distinct && i < right->keys.count; i++)
        is_distinct = exprs_contain(keys, edit_slot(edit, right, 0, i));
    return is_distinct ? right : NULL;
}

static void become(const Edit *edit, Plan *join, JoinKind kind) {
    Plan *distinct = distinct_right_side(edit, join);
    if (distinct) {
        distinct->kind = PLAN_PROJECT;
        distinct->keys = NO_EXPRS;
    }
    join->join = kind;
    join->at_most_one_match = false;
}

static bool is_right(const Plan *join, const Expr *slot) {
    return join->outputs.items[slot->index].value->input == 1;
}

static bool make_semi_join(const Edit *edit, Plan *join) {
    for (size_t i = 0; i < join->outputs.count; i++) {
        if (join->outputs.items[i].value->input == 1)
            return false;
    }
    if (!distinct_right_side(edit, join))
        return false;
    become(edit, join, JOIN_SEMI);
    return true;
}

static const Expr *as_if_unmatched(Rewrite *rewrite, const Expr *expr) {
    return expr->kind == EXPR_SLOT && is_right(rewrite->user, expr) ? ir_missing(rewrite->ir, expr->type)
                                                                    : NULL;
}

static const Expr *as_if_matched(Rewrite *rewrite, const Expr *expr) {
    const Plan *join = rewrite->user;
    if (expr->kind != EXPR_SLOT || !is_right(join, expr))
        return NULL;
    const Expr *value =
        join->inputs.items[1]->outputs.items[join->outputs.items[expr->index].value->index].value;
    if (value->kind == EXPR_CONSTANT)
        return value;
    return ir_slot(rewrite->ir, 0, expr->index, expr->type, value->nullable);
}

// Whatever the filter passes on or tests of the right side is missing in the rows that it keeps.
static bool make_anti_join(const Edit *edit, Plan *filter) {
    Plan *join = filter->inputs.items[0];
    if (join->kind != PLAN_JOIN || join->join != JOIN_LEFT || join->consumers > 1 || !join->keys.count)
        return false;
    for (size_t i = 0; i < filter->outputs.count; i++) {
        if (is_right(join, filter->outputs.items[i].value))
            return false;
    }
    Rewrite matched = {edit->ir, edit->scratch, as_if_matched, join};
    if (!expr_is_bool(ir_rewrite(&matched, filter->condition), false))
        return false;
    edit_formulas(edit, filter, &(Rewrite){edit->ir, edit->scratch, as_if_unmatched, join});
    become(edit, join, JOIN_ANTI);
    return true;
}

bool semijoin_pass(Edit *edit) {
    bool changed = false;
    for (size_t id = 0; id < edit->nodes.count; id++) {
        Plan *node = edit->nodes.items[id];
        if (node->kind == PLAN_FILTER)
            changed |= make_anti_join(edit, node);
        else if (node->kind == PLAN_JOIN && node->join == JOIN_INNER)
            changed |= make_semi_join(edit, node);
    }
    // An anti-join may have no outputs from its right side.
    if (changed)
        prune_pass(edit);
    return changed;
}
