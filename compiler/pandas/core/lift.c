#include "compiler/pandas/core/lift.h"

bool rows_descend_from(const Rel *rows, const Rel *ancestor) {
    while (rows && rows != ancestor)
        rows = rel_parent(rows);
    return rows != NULL;
}

bool rows_are_subset_of(const Rel *rows, const Rel *ancestor) {
    while (rows != ancestor && (rows->kind == REL_FILTER || rows->kind == REL_LIMIT))
        rows = rel_parent(rows);
    return rows == ancestor;
}

// Which of its input's rows a filter or a limit keeps.
static const Expr *kept_by(Ir *ir, const Rel *subset) {
    if (subset->kind == REL_FILTER)
        return ir_is_true(ir, subset->condition);
    const Expr *number = ir_window(ir, rel_parent(subset), (Fold){FOLD_ROW_NUMBER, .order = subset->order});
    const Expr *past = IR(ir, SUBTRACT, number, ir_int(ir, subset->offset));
    const Expr *within =
        subset->count < 0 ? ir_bool(ir, true) : IR(ir, LESS_EQUAL, past, ir_int(ir, subset->count));
    return IR(ir, AND, IR(ir, GREATER, past, ir_int(ir, 0)), within);
}

static const Expr *lift_one_step(Rewrite *rewrite, const Expr *value) {
    const Expr *lifted = ir_rewrite(rewrite, value);
    return lifted->may_fail ? ir_only_if(rewrite->ir, kept_by(rewrite->ir, rewrite->user), lifted) : lifted;
}

static Fold lift_fold_one_step(Rewrite *rewrite, Fold fold) {
    Fold lifted = {fold.kind, .bounds = fold.bounds};
    for (size_t i = 0; i < fold.args.count; i++)
        PUSH(rewrite->arena, lifted.args, lift_one_step(rewrite, fold.args.items[i]));
    for (size_t i = 0; i < fold.partition.count; i++)
        PUSH(rewrite->arena, lifted.partition, lift_one_step(rewrite, fold.partition.items[i]));
    for (size_t i = 0; i < fold.order.count; i++) {
        SortKey key = fold.order.items[i];
        key.value = lift_one_step(rewrite, key.value);
        PUSH(rewrite->arena, lifted.order, key);
    }
    lifted.filter = fold.filter ? lift_one_step(rewrite, fold.filter) : NULL;
    return lifted;
}

// A window over the kept rows is the same window over all rows, with the kept ones in a partition apart.
static const Expr *lift_window(Rewrite *rewrite, const Expr *expr) {
    const Rel *subset = rewrite->user;
    if (expr->kind != EXPR_WINDOW || expr->rel != subset)
        return NULL;
    Fold fold = lift_fold_one_step(rewrite, *expr->fold);
    PUSH(rewrite->arena, fold.partition, kept_by(rewrite->ir, subset));
    return ir_window(rewrite->ir, rel_parent(subset), fold);
}

static Rewrite step_above(Vm *vm, const Rel *subset) {
    return (Rewrite){vm->ir, vm->heap, lift_window, (void *)subset};
}

const Expr *lift_membership(Vm *vm, const Rel *rows, const Rel *ancestor) {
    const Expr *member = ir_bool(vm->ir, true);
    for (; rows != ancestor; rows = rel_parent(rows)) {
        Rewrite step = step_above(vm, rows);
        member = IR(vm->ir, AND, kept_by(vm->ir, rows), lift_one_step(&step, member));
    }
    return ir_is_true(vm->ir, member);
}

const Expr *lift_expr(Vm *vm, const Expr *value, const Rel *rows, const Rel *ancestor) {
    for (; rows != ancestor; rows = rel_parent(rows)) {
        Rewrite step = step_above(vm, rows);
        value = lift_one_step(&step, value);
    }
    return value;
}

Fold lift_fold(Vm *vm, Fold fold, const Rel *rows, const Rel *ancestor) {
    for (; rows != ancestor; rows = rel_parent(rows)) {
        Rewrite step = step_above(vm, rows);
        fold = lift_fold_one_step(&step, fold);
    }
    return fold;
}
