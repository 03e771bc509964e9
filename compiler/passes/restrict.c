// Turns a filter that all the folds of an aggregate share into a filter of its rows, which can then move
// toward the scans. A check of one table's column so reads that table, and need not wait for its joins.
//
// It is done if
//   (1) the aggregate has no keys, as a group with no row left would vanish, and
//   (2) it reads more than a table's rows, where there would be nothing to save.
#include "compiler/passes/edit.h"

static const Expr *shared_filter(const Plan *node) {
    const Expr *shared = NULL;
    for (size_t i = 0; i < node->outputs.count; i++) {
        const Expr *aggregate = node->outputs.items[i].value;
        if (aggregate->kind != EXPR_AGGREGATE || aggregate->rel->keys.count) // (1)
            return NULL;
        if (!aggregate->fold->filter || (shared && shared != aggregate->fold->filter))
            return NULL;
        shared = aggregate->fold->filter;
    }
    return shared;
}

static void filter_input(const Edit *edit, Plan *node, const Expr *condition) {
    Plan *filter = edit_over(edit, PLAN_FILTER, node->inputs.items[0]);
    filter->condition = condition;
    node->inputs.items[0] = filter;
    for (size_t i = 0; i < node->outputs.count; i++) {
        const Expr **aggregate = &node->outputs.items[i].value;
        Fold fold = *(*aggregate)->fold;
        fold.filter = NULL;
        *aggregate = ir_aggregate(edit->ir, (*aggregate)->rel, fold);
    }
}

bool restrict_pass(Edit *edit) {
    bool changed = false;
    for (size_t id = 0; id < edit->nodes.count; id++) {
        Plan *node = edit->nodes.items[id];
        const Expr *condition = node->kind == PLAN_AGGREGATE ? shared_filter(node) : NULL;
        if (condition && !plan_filtered_scan(node->inputs.items[0])) { // (2)
            filter_input(edit, node, condition);
            changed = true;
        }
    }
    return changed;
}
