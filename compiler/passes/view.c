// Adding plan nodes while keeping track of which output holds what.
#include "compiler/passes/planner.h"

static const Expr *replace_leaf(Rewrite *rewrite, const Expr *expr) {
    if (expr->kind == EXPR_CALL || expr->kind == EXPR_CONSTANT)
        return NULL;
    const View *view = rewrite->user;
    return map_get(&view->slots, expr);
}

View *view_of_plan(Planner *planner, Plan *plan) {
    View *view = NEW(planner->scratch, View);
    *view = (View){plan, .lowering = {planner->ir, planner->scratch, replace_leaf, view}};
    return view;
}

View *view_new(Planner *planner, PlanKind kind, const View *input, Span span) {
    Plan *plan = NEW(planner->arena, Plan);
    *plan = (Plan){kind, .span = span};
    if (input)
        PUSH(planner->arena, plan->inputs, input->plan);
    return view_of_plan(planner, plan);
}

static Str carried_name(const Plan *node, const Expr *value) {
    if (value->kind == EXPR_SLOT)
        return node->inputs.items[value->input]->outputs.items[value->index].name;
    return node->source && value->kind == EXPR_FIELD ? node->source->fields.items[value->index].name
                                                     : (Str){0};
}

void view_add(Planner *planner, View *view, const Expr *meaning, const Expr *value) {
    Plan *node = view->plan;
    map_put(planner->scratch, &view->slots, meaning,
            ir_slot(planner->ir, 0, node->outputs.count, value->type, value->nullable));
    PUSH(planner->arena, node->outputs, (Output){value, carried_name(node, value)});
}

void view_add_slot(Planner *planner, View *view, const Expr *meaning, size_t input, const Expr *slot) {
    bool nullable = slot->nullable || plan_may_lack_input(view->plan, input);
    view_add(planner, view, meaning, ir_slot(planner->ir, input, slot->index, slot->type, nullable));
}

const Expr *view_lower(View *view, const Expr *formula) {
    return ir_rewrite(&view->lowering, formula);
}

Exprs view_slots(Planner *planner, const View *view, size_t input, Exprs held) {
    Exprs slots = {0};
    for (size_t i = 0; i < held.count; i++) {
        const Expr *slot = map_get(&view->slots, held.items[i]);
        PUSH(planner->arena, slots, ir_slot(planner->ir, input, slot->index, slot->type, slot->nullable));
    }
    return slots;
}

View *view_project(Planner *planner, View *view, Exprs formulas) {
    View *projection = view_new(planner, PLAN_PROJECT, view, view->plan->span);
    for (size_t i = 0; i < formulas.count; i++)
        view_add(planner, projection, formulas.items[i], view_lower(view, formulas.items[i]));
    return projection;
}

View *view_hold(Planner *planner, View *view, Exprs formulas) {
    View *held = view_of_plan(planner, view->plan);
    Exprs distinct = {0};
    bool computes = false;
    for (size_t i = 0; i < formulas.count; i++) {
        const Expr *formula = formulas.items[i];
        if (map_get(&held->slots, formula))
            continue;
        const Expr *lowered = view_lower(view, formula);
        computes |= lowered->kind != EXPR_SLOT;
        map_put(planner->scratch, &held->slots, formula, lowered);
        PUSH(planner->scratch, distinct, formula);
    }
    return computes ? view_project(planner, view, distinct) : held;
}

// Of `wanted`, the join passes on what `near` has, and adds its own lookups.
static View *join_lookups(Planner *planner, const Use *use, const LookupJoin *join, View *near,
                          Exprs wanted) {
    const View *far = join->far->view;
    View *view = view_new(planner, PLAN_JOIN, near, far->plan->span);
    Plan *node = view->plan;
    PUSH(planner->arena, node->inputs, far->plan);
    node->join = JOIN_LEFT;
    node->at_most_one_match = true;
    for (size_t i = 0; i < join->sought.count; i++)
        PUSH(planner->arena, node->keys, view_lower(near, join->sought.items[i]));
    node->right_keys = view_slots(planner, far, 1, join->keys);
    for (size_t i = 0; i < wanted.count; i++) {
        const Expr *leaf = wanted.items[i];
        const Expr *slot = map_get(&near->slots, leaf);
        if (map_get(&use->join_of, leaf) == join)
            view_add_slot(planner, view, leaf, 1,
                          map_get(&far->slots, resolve_expr(planner, leaf->lookup->value)));
        else if (slot)
            view_add_slot(planner, view, leaf, 0, slot);
    }
    return view;
}

View *view_of_use(Planner *planner, const Use *use) {
    View *view = use->input->view;
    if (!use->joins.count)
        return view;
    // Read from the consumer downward, what is wanted above each join is a prefix of the leaves.
    Reading reading = {arena_open_child(planner->scratch)};
    size_t *wanted = NEW_ARRAY(reading.arena, size_t, use->joins.count);
    layers_read(&reading, use->formulas);
    for (size_t i = use->joins.count; i-- > 0;) {
        wanted[i] = reading.leaves.count;
        layers_read(&reading, use->joins.items[i]->sought);
    }
    for (size_t i = 0; i < use->joins.count; i++)
        view =
            join_lookups(planner, use, use->joins.items[i], view, (Exprs){reading.leaves.items, wanted[i]});
    arena_close_child(reading.arena);
    return view;
}
