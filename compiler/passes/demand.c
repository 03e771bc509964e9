// Finds what each instance must supply. An instance is settled only after all that may consume it: those at
// higher levels, those of Rels made later, and its own higher layers.
#include "compiler/passes/planner.h"

static bool comes_first(const Instance *a, const Instance *b) {
    if (a->level != b->level)
        return a->level > b->level;
    return a->rel != b->rel ? a->rel->id > b->rel->id : a->layer > b->layer;
}

static void heap_push(Arena *arena, Instances *heap, Instance *instance) {
    size_t at = heap->count;
    PUSH(arena, *heap, instance);
    for (; at > 0 && comes_first(instance, heap->items[(at - 1) / 2]); at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = instance;
}

static Instance *heap_pop(Instances *heap) {
    Instance *first = heap->items[0];
    Instance *last = heap->items[--heap->count];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; child = 2 * at + 1) {
        if (child + 1 < heap->count && comes_first(heap->items[child + 1], heap->items[child]))
            child++;
        if (!comes_first(heap->items[child], last))
            break;
        heap->items[at] = heap->items[child];
        at = child;
    }
    heap->items[at] = last;
    return first;
}

static Instance *instance_of(Planner *planner, const Rel *rel, uint32_t level, uint32_t layer) {
    Instance *first = map_get(&planner->levels[level], rel);
    for (Instance *known = first; known; known = known->next) {
        if (known->layer == layer)
            return known;
    }
    Instance *instance = NEW(planner->scratch, Instance);
    *instance = (Instance){rel, level, layer, .name = layer ? (Str){0} : rel->name, .next = first};
    map_put(planner->scratch, &planner->levels[level], rel, instance);
    heap_push(planner->scratch, &planner->waiting, instance);
    return instance;
}

static void add_need(Planner *planner, Instance *instance, const Expr *need) {
    if (map_get(&instance->needed, need))
        return;
    map_put(planner->scratch, &instance->needed, need, need);
    PUSH(planner->scratch, instance->needs, need);
}

static uint32_t deepest(uint32_t depth, Exprs exprs) {
    for (size_t i = 0; i < exprs.count; i++) {
        if (exprs.items[i]->lookup_depth > depth)
            depth = exprs.items[i]->lookup_depth;
    }
    return depth;
}

static LookupJoin *join_for(Planner *planner, Use *use, LookupJoin wanted) {
    for (size_t i = 0; i < use->joins.count; i++) {
        LookupJoin *join = use->joins.items[i];
        if (join->far == wanted.far && exprs_equal(join->keys, wanted.keys) &&
            exprs_equal(join->sought, wanted.sought))
            return join;
    }
    LookupJoin *join = arena_copy(planner->scratch, &wanted, sizeof wanted);
    PUSH(planner->scratch, use->joins, join);
    return join;
}

// The far side is at the level of its own depth, which is below that of whatever holds the lookup.
static void demand_lookup(Planner *planner, Use *use, const Expr *expr) {
    const Lookup *lookup = expr->lookup;
    uint32_t level = deepest(deepest(expr->rel->lookup_depth, lookup->keys), EXPRS(lookup->value));
    Instance *far = instance_of(planner, expr->rel, level, LAYER_LOOKED_UP);
    Exprs keys = resolve_exprs(planner, lookup->keys);
    for (size_t i = 0; i < keys.count; i++)
        add_need(planner, far, keys.items[i]);
    add_need(planner, far, resolve_expr(planner, lookup->value));
    map_put(planner->scratch, &use->join_of, expr,
            join_for(planner, use, (LookupJoin){far, keys, expr->args}));
}

static Use demand(Planner *planner, const Rel *rel, uint32_t level, Exprs formulas) {
    uint32_t layer = 0;
    for (size_t i = 0; i < formulas.count; i++) {
        uint32_t needed = layers_needed(planner, formulas.items[i], rel);
        layer = needed > layer ? needed : layer;
    }
    Use use = {instance_of(planner, rel, level, layer), formulas};
    Reading reading = {arena_open_child(planner->scratch), .enters_lookups = true};
    layers_read(&reading, formulas);
    for (size_t i = 0; i < reading.leaves.count; i++) {
        const Expr *leaf = reading.leaves.items[i];
        if (leaf->kind == EXPR_LOOKUP)
            demand_lookup(planner, &use, leaf);
        else
            add_need(planner, use.input, leaf);
    }
    arena_close_child(reading.arena);
    return use;
}

static void add_use(Planner *planner, Instance *instance, const Rel *input, Exprs formulas) {
    PUSH(planner->scratch, instance->uses, demand(planner, input, instance->level, formulas));
}

// What an instance with one input needs of it: `formulas`, the leaves that it passes on, and the parts of
// those that it computes.
static Exprs with_needs(Planner *planner, const Instance *instance, Exprs formulas) {
    for (size_t i = 0; i < instance->needs.count; i++) {
        const Expr *need = instance->needs.items[i];
        if (!layers_computes(planner, instance, need)) {
            PUSH(planner->scratch, formulas, need);
            continue;
        }
        for (size_t j = 0; j < expr_part_count(need); j++)
            PUSH(planner->scratch, formulas, expr_part(need, j));
    }
    return formulas;
}

// Whether the instance being settled, which is at `level`, is all that will ever read `rel` there.
static bool has_no_other_consumer(const Planner *planner, const Rel *rel, uint32_t level) {
    for (size_t i = 0; i < planner->copies.count; i++) {
        if (planner->copies.items[i].rows == rel)
            return false;
    }
    const Instance *next = planner->waiting.count ? planner->waiting.items[0] : NULL;
    return !next || next->level < level || next->rel->id < rel->id;
}

// A filter takes over those below it that `merge` would fuse with it anyway. Laid out one by one, each would
// list every column.
static void demand_of_filter(Planner *planner, Instance *instance) {
    uint32_t nearest_window = layers_nearest_window(planner, instance->needs);
    const Rel *rows = instance->rel;
    Exprs downward = {0};
    for (bool goes_on = true; goes_on;) {
        const Expr *condition = resolve_expr(planner, rows->condition);
        PUSH(planner->scratch, downward, condition);
        instance->name = instance->name.length ? instance->name : rows->name;
        uint32_t window = layers_nearest_window(planner, EXPRS(condition));
        nearest_window = window > nearest_window ? window : nearest_window;
        rows = rel_parent(rows);
        goes_on = planner->merges && rows->kind == REL_FILTER && !condition->may_fail &&
                  !condition->lookup_depth && nearest_window < rows->id &&
                  has_no_other_consumer(planner, rows, instance->level);
    }
    for (size_t i = downward.count; i-- > 0;)
        PUSH(planner->scratch, instance->conditions, downward.items[i]);
    Exprs formulas = {instance->conditions.items, instance->conditions.count};
    add_use(planner, instance, rows, with_needs(planner, instance, formulas));
}

// What another Rel with one input computes from it for its own sake.
static Exprs own_formulas(Planner *planner, const Rel *rel) {
    Exprs formulas = resolve_exprs(planner, rel->keys);
    if (rel->list)
        PUSH(planner->scratch, formulas, resolve_expr(planner, rel->list));
    Order order = resolve_order(planner, rel->order);
    for (size_t i = 0; i < order.count; i++)
        PUSH(planner->scratch, formulas, order.items[i].value);
    return formulas;
}

static void demand_of_join(Planner *planner, Instance *instance) {
    const Rel *rel = instance->rel;
    for (size_t side = 0; side < 2; side++) {
        Exprs formulas = resolve_exprs(planner, side ? rel->right_keys : rel->keys);
        for (size_t i = 0; i < instance->needs.count; i++) {
            if (instance->needs.items[i]->index == side)
                PUSH(planner->scratch, formulas, instance->needs.items[i]->args.items[0]);
        }
        add_use(planner, instance, rel->inputs.items[side], formulas);
    }
}

static void demand_of_union(Planner *planner, Instance *instance) {
    for (size_t input = 0; input < instance->rel->inputs.count; input++) {
        Exprs formulas = {0};
        for (size_t i = 0; i < instance->needs.count; i++)
            PUSH(planner->scratch, formulas, instance->needs.items[i]->args.items[input]);
        add_use(planner, instance, instance->rel->inputs.items[input], formulas);
    }
}

static void demand_of_stand_in(Planner *planner, Instance *instance) {
    Exprs formulas = {0};
    for (size_t i = 0; i < instance->needs.count; i++)
        PUSH(planner->scratch, formulas, resolve_stand_in(planner, instance->needs.items[i]));
    add_use(planner, instance, instance->rel->source->stands_for->rows, formulas);
}

// A leaf that reaches a Rel with no parent must be that Rel's own.
static bool check_needs(Planner *planner, const Instance *instance) {
    for (size_t i = 0; !rel_parent(instance->rel) && i < instance->needs.count; i++) {
        if (instance->needs.items[i]->rel != instance->rel) {
            Text formula = {planner->scratch};
            expr_print(&formula, instance->needs.items[i]);
            return fail_internal(ir_context(planner->ir), "%s is read from rows that it is not valid over",
                                 text_str(&formula).bytes);
        }
    }
    return true;
}

static bool find_copy(Planner *planner, Instance *instance) {
    for (size_t i = 0; i < planner->copies.count; i++) {
        const Copy *copy = &planner->copies.items[i];
        if (copy->rows != instance->rel)
            continue;
        Map fields = {0};
        for (size_t j = 0; j < copy->columns.count; j++)
            map_put(planner->scratch, &fields, resolve_expr(planner, copy->columns.items[j]),
                    copy->scan ? ir_field(planner->ir, copy->scan, j)
                               : copy->literal->outputs.items[j].value);
        Exprs stored = {0};
        for (size_t j = 0; j < instance->needs.count && map_get(&fields, instance->needs.items[j]); j++)
            PUSH(planner->scratch, stored, map_get(&fields, instance->needs.items[j]));
        if (stored.count == instance->needs.count) {
            instance->copy = copy;
            instance->stored = stored;
            return true;
        }
    }
    return false;
}

static bool settle(Planner *planner, Instance *instance) {
    const Rel *rel = instance->rel;
    if (instance->layer > 0) {
        add_use(planner, instance, rel,
                instance->layer == LAYER_LOOKED_UP ? instance->needs
                                                   : with_needs(planner, instance, NO_EXPRS));
        return true;
    }
    if (!check_needs(planner, instance))
        return false;
    if (find_copy(planner, instance))
        return true;
    switch (rel->kind) {
    case REL_SCAN:
        if (rel->source->stands_for)
            demand_of_stand_in(planner, instance);
        break;
    case REL_ROWS:
        break;
    case REL_FILTER:
        demand_of_filter(planner, instance);
        break;
    case REL_LIMIT:
    case REL_UNNEST:
    case REL_GROUP:
        // A group with no keys has its one row whatever its input holds.
        if (rel->kind != REL_GROUP || rel->keys.count || instance->needs.count)
            add_use(planner, instance, rel->inputs.items[0],
                    with_needs(planner, instance, own_formulas(planner, rel)));
        break;
    case REL_JOIN:
        demand_of_join(planner, instance);
        break;
    case REL_UNION:
        demand_of_union(planner, instance);
        break;
    }
    return true;
}

bool demand_query(Planner *planner, const Rel *rows, Exprs formulas, Use *use) {
    Context *context = ir_context(planner->ir);
    uint32_t top = deepest(rows->lookup_depth, formulas);
    planner->levels = NEW_ARRAY(planner->scratch, Map, (size_t)top + 1);
    *use = demand(planner, rows, top, formulas);
    while (planner->waiting.count) {
        if (planner->settled.count == context->limits[LIMIT_PLAN])
            return limit_refuse(context, LIMIT_PLAN,
                                "write an intermediate result with to_sql and read it back",
                                "the count of steps in this query");
        Instance *instance = heap_pop(&planner->waiting);
        PUSH(planner->scratch, planner->settled, instance);
        if (!context_may_continue(context) || !settle(planner, instance) || context_failed(context))
            return false;
    }
    return true;
}
