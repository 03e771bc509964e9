// Lays each instance out as plan nodes.
#include "compiler/passes/planner.h"

// Starts the node that stands for the instance's Rel.
static View *start(Planner *planner, PlanKind kind, const Instance *instance, const View *input) {
    View *view = view_new(planner, kind, input, instance->rel->span);
    view->plan->name = instance->name;
    return view;
}

// Gives the node an output for each need that it does not hold yet.
static View *supply_needs(Planner *planner, const Instance *instance, View *view, View *input) {
    for (size_t i = 0; i < instance->needs.count; i++) {
        const Expr *need = instance->needs.items[i];
        if (map_get(&view->slots, need))
            continue;
        bool computed = layers_computes(planner, instance, need);
        view_add(planner, view, need,
                 computed ? ir_rewrite_parts(&input->lowering, need) : view_lower(input, need));
    }
    return view;
}

static View *hold_use(Planner *planner, const Use *use) {
    return view_hold(planner, view_of_use(planner, use), use->formulas);
}

static Order lower_order(Planner *planner, View *view, Order order) {
    for (size_t i = 0; i < order.count; i++)
        order.items[i].value = view_lower(view, order.items[i].value);
    return order_simplify(planner->arena, order);
}

// For an instance whose needs are its only use's formulas under other names.
static View *build_renaming(Planner *planner, const Instance *instance) {
    const Use *use = &instance->uses.items[0];
    View *held = hold_use(planner, use);
    View *view = view_of_plan(planner, held->plan);
    for (size_t i = 0; i < instance->needs.count; i++)
        map_put(planner->scratch, &view->slots, instance->needs.items[i],
                map_get(&held->slots, use->formulas.items[i]));
    return view;
}

static View *build_leaf(Planner *planner, const Instance *instance, const Source *source, int64_t count) {
    View *view = start(planner, source ? PLAN_SCAN : PLAN_ROWS, instance, NULL);
    view->plan->source = source;
    view->plan->count = count;
    for (size_t i = 0; i < instance->needs.count; i++) {
        const Expr *need = instance->needs.items[i];
        bool is_stored = source && need->kind == EXPR_FIELD;
        view_add(planner, view, need,
                 is_stored ? ir_profiled_field(planner->ir, need->rel, need->index) : need);
    }
    return view;
}

static View *build_copy(Planner *planner, const Instance *instance) {
    const Copy *copy = instance->copy;
    View *view = start(planner, copy->scan ? PLAN_SCAN : PLAN_ROWS, instance, NULL);
    if (copy->scan)
        view->plan->source = copy->scan->source;
    else
        view->plan->count = copy->literal->count;
    for (size_t i = 0; i < instance->needs.count; i++)
        view_add(planner, view, instance->needs.items[i], instance->stored.items[i]);
    return view;
}

static View *build_filter(Planner *planner, const Instance *instance, View *input) {
    Exprs conditions = {0};
    for (size_t i = 0; i < instance->conditions.count; i++)
        PUSH(planner->scratch, conditions, view_lower(input, instance->conditions.items[i]));
    const Expr *condition = ir_all(planner->ir, conditions);
    if (expr_is_bool(condition, true))
        return input;
    View *view = start(planner, PLAN_FILTER, instance, input);
    view->plan->condition = condition;
    return supply_needs(planner, instance, view, input);
}

static View *build_limit(Planner *planner, const Instance *instance, View *input) {
    View *view = start(planner, PLAN_LIMIT, instance, input);
    view->plan->order = lower_order(planner, input, resolve_order(planner, instance->rel->order));
    view->plan->offset = instance->rel->offset;
    view->plan->count = instance->rel->count;
    return supply_needs(planner, instance, view, input);
}

static View *build_unnest(Planner *planner, const Instance *instance, View *input) {
    View *view = start(planner, PLAN_UNNEST, instance, input);
    view->plan->list = view_lower(input, resolve_expr(planner, instance->rel->list));
    return supply_needs(planner, instance, view, input);
}

// SQL takes a constant key for a column's number, so such a key is first made a column. NULL if all vary.
static View *hold_constant_keys(Planner *planner, const Use *use, View *input, Exprs keys) {
    bool all_vary = true;
    for (size_t i = 0; i < keys.count; i++)
        all_vary &= view_lower(input, keys.items[i])->varies;
    if (all_vary)
        return NULL;
    Reading reading = {planner->scratch, .leaves = {keys.items, keys.count}};
    layers_read(&reading, (Exprs){use->formulas.items + keys.count, use->formulas.count - keys.count});
    return view_hold(planner, input, reading.leaves);
}

static View *build_group(Planner *planner, const Instance *instance, View *input) {
    const Rel *rel = instance->rel;
    Exprs keys = resolve_exprs(planner, rel->keys);
    for (size_t i = 0; i < keys.count; i++) {
        if (keys.items[i]->type == TYPE_NULL)
            keys.items[i] = ir_missing(planner->ir, TYPE_INT);
    }
    View *held = hold_constant_keys(planner, &instance->uses.items[0], input, keys);
    if (held)
        input = held;
    View *view = start(planner, PLAN_AGGREGATE, instance, input);
    for (size_t i = 0; i < keys.count; i++) {
        const Expr *key = held ? map_get(&held->slots, keys.items[i]) : view_lower(input, keys.items[i]);
        PUSH(planner->arena, view->plan->keys, key);
        view_add(planner, view, ir_group_key(planner->ir, rel, i), key);
    }
    return supply_needs(planner, instance, view, input);
}

static View *build_join(Planner *planner, const Instance *instance) {
    const Rel *rel = instance->rel;
    View *sides[2];
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        sides[i] = hold_use(planner, &instance->uses.items[i]);
    View *view = start(planner, PLAN_JOIN, instance, sides[0]);
    Plan *node = view->plan;
    PUSH(planner->arena, node->inputs, sides[1]->plan);
    node->join = rel->join;
    node->keys = view_slots(planner, sides[0], 0, resolve_exprs(planner, rel->keys));
    node->right_keys = view_slots(planner, sides[1], 1, resolve_exprs(planner, rel->right_keys));
    for (size_t i = 0; i < instance->needs.count; i++) {
        const Expr *side = instance->needs.items[i];
        view_add_slot(planner, view, side, side->index,
                      map_get(&sides[side->index]->slots, side->args.items[0]));
    }
    return view;
}

static View *build_union(Planner *planner, const Instance *instance) {
    View *view = start(planner, PLAN_UNION, instance, NULL);
    Plan *node = view->plan;
    for (size_t i = 0; i < instance->uses.count; i++) {
        const Use *use = &instance->uses.items[i];
        PUSH(planner->arena, node->inputs,
             view_project(planner, view_of_use(planner, use), use->formulas)->plan);
    }
    for (size_t i = 0; i < instance->needs.count; i++) {
        const Expr *merged = instance->needs.items[i];
        bool nullable = false;
        for (size_t j = 0; j < node->inputs.count; j++)
            nullable |= node->inputs.items[j]->outputs.items[i].value->nullable;
        view_add(planner, view, merged, ir_slot(planner->ir, 0, i, merged->type, nullable));
    }
    return view;
}

static View *build_instance(Planner *planner, const Instance *instance) {
    const Rel *rel = instance->rel;
    const Use *use = instance->uses.items;
    if (instance->layer == LAYER_LOOKED_UP)
        return hold_use(planner, use);
    if (instance->layer > 0) {
        View *input = view_of_use(planner, use);
        return supply_needs(planner, instance, start(planner, PLAN_WINDOW, instance, input), input);
    }
    if (instance->copy)
        return build_copy(planner, instance);
    switch (rel->kind) {
    case REL_SCAN:
        return use ? build_renaming(planner, instance) : build_leaf(planner, instance, rel->source, 0);
    case REL_ROWS:
        return build_leaf(planner, instance, NULL, rel->count);
    case REL_FILTER:
        return build_filter(planner, instance, view_of_use(planner, use));
    case REL_LIMIT:
        return build_limit(planner, instance, view_of_use(planner, use));
    case REL_UNNEST:
        return build_unnest(planner, instance, view_of_use(planner, use));
    case REL_GROUP:
        return use ? build_group(planner, instance, view_of_use(planner, use))
                   : build_leaf(planner, instance, NULL, 1);
    case REL_JOIN:
        return build_join(planner, instance);
    case REL_UNION:
        break;
    }
    return rel->inputs.count == 1 ? build_renaming(planner, instance) : build_union(planner, instance);
}

static View *build_sort(Planner *planner, const Use *use, View *input, Exprs columns, Order order) {
    View *held = view_hold(planner, input, use->formulas);
    View *view = view_new(planner, PLAN_SORT, held, held->plan->span);
    for (size_t i = 0; i < order.count; i++)
        order.items[i].value = map_get(&held->slots, order.items[i].value);
    view->plan->order = order_simplify(planner->arena, order);
    for (size_t i = 0; i < columns.count; i++)
        view_add(planner, view, columns.items[i], map_get(&held->slots, columns.items[i]));
    return view;
}

Plan *build_query(Planner *planner, const Use *use, Exprs columns, Order order) {
    Context *context = ir_context(planner->ir);
    for (size_t i = planner->settled.count; i-- > 0;) {
        Instance *instance = planner->settled.items[i];
        instance->view = build_instance(planner, instance);
        if (!context_may_continue(context) || context_failed(context))
            return NULL;
    }
    View *input = view_of_use(planner, use);
    return (order.count ? build_sort(planner, use, input, columns, order)
                        : view_project(planner, input, columns))
        ->plan;
}
