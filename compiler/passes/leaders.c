// Finds the first row of each group without sorting all rows. An aggregate finds each group's best value of
// the first sort key, a join keeps the rows that have it, and the window only settles the ties among those.
//
// It is done if
//   (1) a filter keeps only the rows that a window numbers 1, and no other window shares its rows,
//   (2) those rows are cheap to read twice, and
//   (3) the table's profile promises large groups and few ties.
#include "compiler/passes/edit.h"

enum {
    LEAST_GROUP_SIZE = 4,
    LEAST_DISTINCT_KEYS = 16,
};

static bool tests_for_first(const Expr *test, const Expr *number) {
    if (test->kind != EXPR_CALL || test->args.count != 2 || test->args.items[0] != number ||
        test->args.items[1]->kind != EXPR_CONSTANT)
        return false;
    int64_t bound = test->args.items[1]->constant.integer;
    return test->op == OP_LESS ? bound == 2
                               : (test->op == OP_EQUAL || test->op == OP_LESS_EQUAL) && bound == 1;
}

// (1)
static const Fold *numbering_kept_first(const Edit *edit, const Plan *filter, const Plan *windows) {
    const Fold *fold = NULL;
    const Expr *number = NULL;
    for (size_t i = 0; i < windows->outputs.count; i++) {
        const Expr *value = windows->outputs.items[i].value;
        if (value->kind != EXPR_WINDOW)
            continue;
        if (fold || !fold_numbers_rows(value->fold->kind))
            return NULL;
        fold = value->fold;
        number = edit_slot(edit, windows, 0, i);
    }
    Exprs tests = condition_conjuncts(edit->scratch, filter->condition);
    for (size_t i = 0; fold && i < tests.count; i++) {
        if (tests_for_first(tests.items[i], number))
            return fold->partition.count && fold->order.count ? fold : NULL;
    }
    return NULL;
}

// 0 if unknown.
static double distinct_values(const Plan *windows, const Expr *key) {
    const Expr *stored = plan_stored_value(windows, key);
    if (!stored)
        return 0;
    const Source *source = stored->rel->source;
    return (double)(stored->kind == EXPR_POSITION ? source->estimated_rows
                                                  : source_field_profile(source, stored->index).distinct);
}

static bool is_worth_it(const Plan *windows, const Fold *fold) {
    const Plan *scan = plan_filtered_scan(windows->inputs.items[0]); // (2)
    if (!scan || !source_is_large(scan->source))
        return false;
    double groups = 1; // (3)
    for (size_t i = 0; i < fold->partition.count; i++)
        groups *= distinct_values(windows, fold->partition.items[i]);
    const Expr *key = fold->order.items[0].value;
    return groups > 0 && groups * LEAST_GROUP_SIZE <= (double)scan->source->estimated_rows &&
           distinct_values(windows, key) >= LEAST_DISTINCT_KEYS && key->type != TYPE_OPAQUE &&
           !type_is_list(key->type);
}

// Each group's keys, and then the value of the first sort key in its first row.
static Plan *best_of_each_group(const Edit *edit, Plan *rows, const Fold *fold) {
    Ir *ir = edit->ir;
    SortKey key = fold->order.items[0];
    const Rel *group = ir_group(ir, ir_rows(ir, 0), fold->partition);
    Plan *groups = edit_over(edit, PLAN_AGGREGATE, rows);
    groups->outputs.count = 0;
    for (size_t i = 0; i < fold->partition.count; i++) {
        const Expr *part = fold->partition.items[i];
        PUSH(edit->arena, groups->keys, part);
        PUSH(edit->arena, groups->outputs, (Output){part, rows->outputs.items[part->index].name});
    }
    size_t best = groups->outputs.count;
    Fold extreme = {key.descending ? FOLD_MAX : FOLD_MIN, EXPRS(key.value)};
    PUSH(edit->arena, groups->outputs, (Output){ir_aggregate(ir, group, extreme)});
    if (!key.missing_first)
        return groups;
    Plan *projection = edit_over(edit, PLAN_PROJECT, groups);
    Fold missing = {FOLD_COUNT_ROWS, .filter = IR(ir, IS_MISSING, key.value)};
    PUSH(edit->arena, groups->outputs, (Output){ir_aggregate(ir, group, missing)});
    const Expr *is_complete = IR(ir, EQUAL, edit_slot(edit, groups, 0, best + 1), ir_int(ir, 0));
    projection->outputs.items[best].value = ir_only_if(ir, is_complete, edit_slot(edit, groups, 0, best));
    return projection;
}

static void keep_leaders(const Edit *edit, Plan *windows, const Fold *fold) {
    Plan *rows = windows->inputs.items[0];
    Plan *best = best_of_each_group(edit, rows, fold);
    Plan *join = edit_over(edit, PLAN_JOIN, rows);
    PUSH(edit->arena, join->inputs, best);
    join->join = JOIN_INNER;
    for (size_t i = 0; i < best->outputs.count; i++) {
        PUSH(edit->arena, join->keys,
             i < fold->partition.count ? fold->partition.items[i] : fold->order.items[0].value);
        PUSH(edit->arena, join->right_keys, edit_slot(edit, best, 1, i));
    }
    windows->inputs.items[0] = join;
}

bool leaders_pass(Edit *edit) {
    bool changed = false;
    for (size_t id = 0; id < edit->nodes.count; id++) {
        const Plan *filter = edit->nodes.items[id];
        Plan *windows = filter->kind == PLAN_FILTER ? filter->inputs.items[0] : NULL;
        if (!windows || windows->kind != PLAN_WINDOW || windows->consumers > 1)
            continue;
        const Fold *fold = numbering_kept_first(edit, filter, windows);
        if (fold && is_worth_it(windows, fold)) {
            keep_leaders(edit, windows, fold);
            changed = true;
        }
    }
    return changed;
}
