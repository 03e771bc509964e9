// Finds out whether rows are in an order already, by following its keys down the plan. A frame's order is
// nearly always that of its file, so this is what lets most plans stream.
#include "runtime/local/node.h"

enum {
    MOST_DEPTH = 200,
    MOST_STEPS = 100000, // past either of these, the rows are simply sorted
};

typedef enum Sortedness {
    UNKNOWN,
    SORTED,
    STRICTLY_SORTED, // and no two rows tie, so that further keys would change nothing
} Sortedness;

typedef struct Inquiry {
    Arena *arena;
    size_t depth;
    size_t steps;
} Inquiry;

static Sortedness sortedness(Inquiry *inquiry, const Node *node, Order order);

// Strips what keeps the order of values and their ties, and leaves missing ones missing.
static const Expr *plain_key(const Expr *key) {
    while (key->kind == EXPR_CALL && key->type == TYPE_INT && (key->op == OP_ADD || key->op == OP_SUBTRACT) &&
           key->args.items[1]->kind == EXPR_CONSTANT && !key->args.items[1]->constant.missing)
        key = key->args.items[0];
    return key;
}

static Order keys_from(Order order, size_t first) {
    return (Order){order.items + first, order.count - first};
}

// How many of the first keys are slots of that input.
static size_t count_slots(Order order, size_t input) {
    size_t count = 0;
    while (count < order.count && order.items[count].value->kind == EXPR_SLOT &&
           order.items[count].value->input == input)
        count++;
    return count;
}

// The first keys say nothing about the rest, unless they leave no ties.
static Sortedness of_prefix(Sortedness found, size_t count, Order order) {
    return count == order.count || found == STRICTLY_SORTED ? found : UNKNOWN;
}

static Sortedness of_input(Inquiry *inquiry, const Node *node, size_t input, Order order) {
    size_t count = count_slots(order, input);
    return of_prefix(sortedness(inquiry, node->inputs.items[input], (Order){order.items, count}), count,
                     order);
}

static bool starts_with(Order order, ExprKind kind) {
    return order.count && order.items[0].value->kind == kind && !order.items[0].descending;
}

static Sortedness of_sort(Order sorted, Order order) {
    for (size_t i = 0; i < order.count; i++) {
        const SortKey *key = &order.items[i];
        if (i == sorted.count || sorted.items[i].value != key->value ||
            sorted.items[i].descending != key->descending ||
            sorted.items[i].missing_first != key->missing_first)
            return UNKNOWN;
    }
    return SORTED;
}

static Sortedness of_window(Inquiry *inquiry, const Node *node, Order order) {
    if (!starts_with(order, EXPR_WINDOW))
        return of_input(inquiry, node, 0, order);
    const Fold *fold = order.items[0].value->fold;
    bool counts_rows = fold->kind == FOLD_ROW_NUMBER && fold->partition.count == 0;
    return counts_rows && sortedness(inquiry, node->inputs.items[0], fold->order) ? STRICTLY_SORTED : UNKNOWN;
}

// Groups come in order of first appearance, which is also that of their least value of an ascending column.
static Sortedness of_groups(Inquiry *inquiry, const Node *node, Order order) {
    if (!starts_with(order, EXPR_AGGREGATE))
        return UNKNOWN;
    const Fold *fold = order.items[0].value->fold;
    if (fold->kind != FOLD_MIN || fold->filter || fold->args.items[0]->nullable)
        return UNKNOWN;
    return of_prefix(sortedness(inquiry, node->inputs.items[0], (Order){&(SortKey){fold->args.items[0]}, 1}),
                     1, order);
}

// For a join or an unnesting, where each row of the first input gives several in turn.
static Sortedness of_expansion(Inquiry *inquiry, const Node *node, Order order) {
    const Plan *plan = node->plan;
    if (plan->at_most_one_match)
        return of_input(inquiry, node, 0, order);
    size_t count = count_slots(order, 0);
    Sortedness outer = sortedness(inquiry, node->inputs.items[0], (Order){order.items, count});
    if (count == order.count)
        return outer ? SORTED : UNKNOWN;
    if (outer != STRICTLY_SORTED)
        return UNKNOWN;
    if (plan->kind == PLAN_JOIN)
        return of_input(inquiry, node, 1, keys_from(order, count));
    return starts_with(keys_from(order, count), EXPR_POSITION) ? STRICTLY_SORTED : UNKNOWN;
}

// The constant that an output of `plan` has in every row, if it is plainly one.
static const Datum *constant_of(const Plan *plan, const Expr *slot) {
    const Expr *value = plan->outputs.items[slot->index].value;
    return value->kind == EXPR_CONSTANT && !value->constant.missing ? &value->constant : NULL;
}

// The first key must number the inputs.
static Sortedness of_union(Inquiry *inquiry, const Node *node, Order order) {
    if (!starts_with(order, EXPR_SLOT))
        return UNKNOWN;
    Sortedness least = STRICTLY_SORTED;
    const Datum *previous = NULL;
    for (size_t i = 0; least && i < node->inputs.count; i++) {
        const Datum *number = constant_of(node->inputs.items[i]->plan, order.items[0].value);
        if (!number || (previous && datum_compare(*previous, *number) >= 0))
            return UNKNOWN;
        Sortedness found = sortedness(inquiry, node->inputs.items[i], order);
        least = found < least ? found : least;
        previous = number;
    }
    return least;
}

// `order` is in terms of what the node's outputs are made of.
static Sortedness of_node(Inquiry *inquiry, const Node *node, Order order) {
    const Plan *plan = node->plan;
    if (node->inputs.count == 0) {
        bool is_numbered =
            plan->kind == PLAN_ROWS || (plan->kind == PLAN_SCAN && plan->source && plan->source->file);
        return is_numbered && starts_with(order, EXPR_POSITION) ? STRICTLY_SORTED : UNKNOWN;
    }
    switch (plan->kind) {
    case PLAN_SCAN:
    case PLAN_ROWS:
    case PLAN_PROJECT:
    case PLAN_FILTER:
        break;
    case PLAN_SORT:
    case PLAN_LIMIT:
        return node->keeps_order ? of_input(inquiry, node, 0, order) : of_sort(plan->order, order);
    case PLAN_WINDOW:
        return of_window(inquiry, node, order);
    case PLAN_AGGREGATE:
        return of_groups(inquiry, node, order);
    case PLAN_JOIN:
        return plan->join == JOIN_FULL ? UNKNOWN : of_expansion(inquiry, node, order);
    case PLAN_UNNEST:
        return of_expansion(inquiry, node, order);
    case PLAN_UNION:
        return of_union(inquiry, node, order);
    }
    return of_input(inquiry, node, 0, order);
}

// The keys of `order` read the node's outputs.
static Sortedness sortedness(Inquiry *inquiry, const Node *node, Order order) {
    if (plan_has_one_row(node->plan))
        return STRICTLY_SORTED;
    if (inquiry->depth == MOST_DEPTH || ++inquiry->steps > MOST_STEPS)
        return UNKNOWN;
    Order inner = {0};
    size_t count = 0;
    for (; count < order.count; count++) {
        SortKey key = order.items[count];
        key.value = plain_key(key.value);
        if (key.value->kind != EXPR_SLOT)
            break;
        key.value = plain_key(node->plan->outputs.items[key.value->index].value);
        if (key.value->kind != EXPR_CONSTANT)
            PUSH(inquiry->arena, inner, key);
    }
    inquiry->depth++;
    Sortedness found = inner.count ? of_node(inquiry, node, inner) : SORTED;
    inquiry->depth--;
    return of_prefix(found, count, order);
}

bool node_is_sorted(const Node *node, Order order) {
    Inquiry inquiry = {arena_open_child(node->run->workspace->arena)};
    Sortedness found = sortedness(&inquiry, node, order);
    arena_close_child(inquiry.arena);
    return found != UNKNOWN;
}
