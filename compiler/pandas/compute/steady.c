// An engine that adds floats in parallel rounds a sum differently each time. `sums == sums.max()` could then
// hold in no row, if the maximum came from another computation of the sums. A window sees the same one.
#include "compiler/pandas/compute/compute.h"

static void note_unsteady(Walk *walk, const Expr *expr) {
    if (expr->kind != EXPR_AGGREGATE || expr->type != TYPE_FLOAT)
        return;
    FoldKind kind = expr->fold->kind;
    *(bool *)walk->user |= kind == FOLD_SUM || kind == FOLD_PRODUCT || kind == FOLD_MEAN ||
                           kind == FOLD_VARIANCE || kind == FOLD_COVARIANCE || kind == FOLD_CORRELATION;
}

static bool picks_an_unsteady_value(Arena *arena, const Fold *fold) {
    bool is_unsteady = false;
    bool picks = fold->kind == FOLD_MIN || fold->kind == FOLD_MAX || fold->kind == FOLD_QUANTILE;
    if (picks && fold->args.items[0]->type == TYPE_FLOAT)
        ir_walk_expr(&(Walk){arena, .visit_expr = note_unsteady, .user = &is_unsteady}, fold->args.items[0]);
    return is_unsteady;
}

static const Expr *as_window(Rewrite *rewrite, const Expr *expr) {
    const Rel *group = expr->rel;
    const Expr *value = expr->kind == EXPR_LOOKUP ? expr->lookup->value : NULL;
    if (!value || value->kind != EXPR_AGGREGATE || value->rel != group ||
        !exprs_equal(expr->args, group->keys) || !picks_an_unsteady_value(rewrite->arena, value->fold))
        return NULL;
    Fold fold = *value->fold;
    fold.partition = group->keys;
    const Expr *window = ir_window(rewrite->ir, group->inputs.items[0], fold);
    return expr_is_valid_over(rewrite->ir, window, rewrite->user) ? window : NULL;
}

Col col_steady(Vm *vm, const Frame *frame, Col col) {
    if (col.expr->lookup_depth)
        col.expr = ir_rewrite(&(Rewrite){vm->ir, vm->heap, as_window, (void *)frame->rows}, col.expr);
    return col;
}
