// Puts answers in the place of their questions, and turns the checks that are left into calls of FAIL.
#include "compiler/passes/planner.h"

static const Expr *answer_to(const Rewrite *rewrite, const Expr *question) {
    return rewrite->user ? map_get(rewrite->user, question) : NULL;
}

// "ValueError: ...", or missing if `offender` is.
static const Expr *message_of(Rewrite *rewrite, const Complaint *complaint, const Expr *offender) {
    Ir *ir = rewrite->ir;
    Str message =
        str_of(arena_printf(rewrite->arena, "%s%s%s", complaint->exception ? complaint->exception : "",
                            complaint->exception ? ": " : "", complaint->message));
    ptrdiff_t gap = str_find(message, STR("{}"), 0);
    if (gap < 0)
        return ir_only_if(ir, ir_is_known(ir, offender), ir_text(ir, message));
    return IR(ir, CONCAT, ir_text(ir, str_slice(message, 0, gap)), ir_cast(ir, offender, TYPE_TEXT),
              ir_text(ir, str_slice(message, gap + 2, message.length)));
}

// This finds the parts already resolved.
static const Expr *guard(Rewrite *rewrite, const Expr *checked) {
    Ir *ir = rewrite->ir;
    const Expr *message =
        message_of(rewrite, checked->complaint, map_get(&rewrite->done, checked->args.items[1]));
    return ir_only_if(ir, IR(ir, IS_MISSING, IR(ir, FAIL, message)),
                      map_get(&rewrite->done, checked->args.items[0]));
}

// Unlike a plain rewrite, this enters the parts of folds, sides and merged columns too. The far side of a
// lookup is resolved when it is demanded.
static const Expr *replace(Rewrite *rewrite, const Expr *expr) {
    if (expr->kind == EXPR_CALL)
        return NULL;
    if (expr_is_question(expr) && answer_to(rewrite, expr))
        return ir_cast(rewrite->ir, answer_to(rewrite, expr), expr->type);
    if (expr->kind == EXPR_CHECKED && answer_to(rewrite, expr->args.items[1]))
        return ir_rewrite(rewrite, expr->args.items[0]);
    for (size_t i = 0; i < expr_part_count(expr); i++)
        ir_rewrite(rewrite, expr_part(expr, i));
    return expr->kind == EXPR_CHECKED ? guard(rewrite, expr) : ir_rewrite_parts(rewrite, expr);
}

Rewrite resolve_start(Ir *ir, Arena *scratch, const Map *answers) {
    return (Rewrite){ir, scratch, replace, (void *)answers};
}

const Expr *resolve_expr(Planner *planner, const Expr *expr) {
    return ir_rewrite(&planner->resolution, expr);
}

Exprs resolve_exprs(Planner *planner, Exprs exprs) {
    Exprs resolved = {0};
    for (size_t i = 0; i < exprs.count; i++)
        PUSH(planner->scratch, resolved, resolve_expr(planner, exprs.items[i]));
    return resolved;
}

Order resolve_order(Planner *planner, Order order) {
    Order resolved = {0};
    for (size_t i = 0; i < order.count; i++) {
        SortKey key = order.items[i];
        key.value = resolve_expr(planner, key.value);
        PUSH(planner->scratch, resolved, key);
    }
    return order_simplify(planner->scratch, resolved);
}

const Expr *resolve_stand_in(Planner *planner, const Expr *leaf) {
    Ir *ir = planner->ir;
    const Query *query = leaf->rel->source->stands_for;
    if (leaf->kind == EXPR_POSITION)
        return resolve_expr(planner,
                            ir_window(ir, query->rows, (Fold){FOLD_ROW_NUMBER, .order = query->order}));
    return resolve_expr(planner, ir_cast(ir, query->columns.items[leaf->index], leaf->type));
}
