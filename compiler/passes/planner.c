// Runs the planner's passes in order.
#include "compiler/passes/planner.h"

static Plan *run_passes(Planner *planner, const Query *query) {
    Exprs columns = resolve_exprs(planner, query->columns);
    Order order = resolve_order(planner, query->order);
    Exprs formulas = {columns.items, columns.count};
    for (size_t i = 0; i < order.count; i++)
        PUSH(planner->scratch, formulas, order.items[i].value);
    Use use;
    if (!demand_query(planner, query->rows, formulas, &use))
        return NULL;
    Plan *root = build_query(planner, &use, columns, order);
    if (!root)
        return NULL;
    root = tidy_plan(planner, root);
    return !context_failed(ir_context(planner->ir)) && plan_verify(planner->ir, planner->scratch, root)
               ? root
               : NULL;
}

Plan *plan_query(Ir *ir, Arena *arena, const Query *query, PlanOptions options) {
    Arena *scratch = arena_open_child(arena);
    Planner planner = {ir, arena, scratch, resolve_start(ir, scratch, options.answers)};
    Plan *root = run_passes(&planner, query);
    arena_close_child(scratch);
    return root;
}
