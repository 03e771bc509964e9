// Lays a query out, and then runs the passes that improve the plan.
#include "compiler/passes/planner.h"

#include "compiler/passes/edit.h"
#include "compiler/passes/passes.h"

static const struct {
    Pass pass;
    bool (*run)(Edit *edit);
} schedule[] = {
    {PASS_MERGE, merge_pass},
    {PASS_RESTRICT, restrict_pass},
    {PASS_PUSHDOWN, pushdown_pass},
    {PASS_PRUNE, prune_pass},
    {PASS_EXTREMES, extremes_pass},
    {PASS_SEMIJOIN, semijoin_pass},
    {PASS_LEADERS, leaders_pass},
    {PASS_MERGE, merge_pass},
    // A filter that vouches for its outputs can no longer be merged or moved.
    {PASS_GUARDS, guards_pass},
    {PASS_PRUNE, prune_pass},
};

static Plan *lay_out(Planner *planner, const Query *query) {
    Exprs columns = resolve_exprs(planner, query->columns);
    Order order = resolve_order(planner, query->order);
    Exprs formulas = {columns.items, columns.count};
    for (size_t i = 0; i < order.count; i++)
        PUSH(planner->scratch, formulas, order.items[i].value);
    Use use;
    return demand_query(planner, query->rows, formulas, &use) ? build_query(planner, &use, columns, order)
                                                              : NULL;
}

static bool number_and_verify(Edit *edit) {
    edit_number(edit);
    return !context_failed(ir_context(edit->ir)) && plan_verify(edit->ir, edit->scratch, edit->root);
}

static bool improve(Edit *edit, unsigned disabled) {
    bool sound = number_and_verify(edit);
    for (size_t i = 0; sound && i < COUNT_OF(schedule); i++) {
        if (!(disabled & schedule[i].pass) && schedule[i].run(edit))
            sound = number_and_verify(edit);
    }
    return sound;
}

Plan *plan_query(Ir *ir, Arena *arena, const Query *query, PlanOptions options) {
    Arena *scratch = arena_open_child(arena);
    Planner planner = {ir,
                       arena,
                       scratch,
                       resolve_start(ir, scratch, options.answers),
                       options.copies,
                       !(options.disabled & PASS_MERGE)};
    Edit edit = {ir, arena, scratch, lay_out(&planner, query)};
    bool sound = edit.root && improve(&edit, options.disabled);
    arena_close_child(scratch);
    return sound ? edit.root : NULL;
}
