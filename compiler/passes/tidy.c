// Fuses a node with its input where one node can do the work of both. No formula that may fail moves.
#include "compiler/passes/planner.h"

static const Expr *replace_slot(Rewrite *rewrite, const Expr *expr) {
    const Plan *node = rewrite->user;
    return expr->kind == EXPR_SLOT ? node->outputs.items[expr->index].value : NULL;
}

// `formula`, which is over the outputs of `node`, as one over the inputs of `node`.
static const Expr *move_below(Planner *planner, Plan *node, const Expr *formula) {
    Rewrite rewrite = {planner->ir, planner->scratch, replace_slot, node};
    return ir_rewrite(&rewrite, formula);
}

// Has `input` stand for its only consumer, whose outputs are slots.
static Plan *absorb(const Plan *node, Plan *input) {
    for (size_t i = 0; i < node->outputs.count; i++)
        node->outputs.items[i] = input->outputs.items[node->outputs.items[i].value->index];
    input->outputs.items = node->outputs.items;
    input->outputs.count = node->outputs.count;
    input->outputs.capacity = node->outputs.capacity;
    input->consumers = node->consumers;
    return input;
}

static Plan *tidy_projection(Plan *node, Plan *input) {
    bool identity = node->outputs.count == input->outputs.count;
    for (size_t i = 0; i < node->outputs.count; i++) {
        const Expr *value = node->outputs.items[i].value;
        if (value->kind != EXPR_SLOT)
            return node;
        identity &= value->index == i;
    }
    if (identity) {
        input->consumers += node->consumers - 1;
        return input;
    }
    bool fixed_outputs = input->kind == PLAN_AGGREGATE || input->kind == PLAN_UNION;
    return input->consumers == 1 && !fixed_outputs ? absorb(node, input) : node;
}

// An engine may test the two conditions in either order, so the upper one must be safe on any row.
static Plan *tidy_filter(Planner *planner, Plan *node, Plan *input) {
    if (input->kind != PLAN_FILTER || input->consumers > 1 || node->condition->may_fail)
        return node;
    input->condition = IR(planner->ir, AND, input->condition, move_below(planner, input, node->condition));
    input->span = node->span;
    if (node->name.length)
        input->name = node->name;
    return absorb(node, input);
}

// A limit at the root gives its rows in its own order.
static Plan *tidy_sort(Planner *planner, Plan *node, Plan *input) {
    if (input->kind != PLAN_LIMIT || input->consumers > 1)
        return node;
    Order order = {0};
    for (size_t i = 0; i < node->order.count; i++) {
        SortKey key = node->order.items[i];
        key.value = move_below(planner, input, key.value);
        PUSH(planner->scratch, order, key);
    }
    return order_equal(order, input->order) ? absorb(node, input) : node;
}

// Returns the node that takes the place of `node`, which may be itself.
static Plan *tidy_node(Planner *planner, Plan *node) {
    if (node->kind == PLAN_PROJECT)
        return tidy_projection(node, node->inputs.items[0]);
    if (node->kind == PLAN_FILTER)
        return tidy_filter(planner, node, node->inputs.items[0]);
    return node->kind == PLAN_SORT ? tidy_sort(planner, node, node->inputs.items[0]) : node;
}

static Plans number_nodes(Arena *arena, const Plan *root) {
    Plans nodes = plan_nodes(arena, root);
    for (size_t i = 0; i < nodes.count; i++) {
        Plan *node = nodes.items[i];
        node->id = i;
        node->consumers = 0;
        for (size_t j = 0; j < node->inputs.count; j++)
            node->inputs.items[j]->consumers++;
    }
    return nodes;
}

Plan *tidy_plan(Planner *planner, Plan *root) {
    Plans places = number_nodes(planner->scratch, root);
    for (size_t i = 0; i < places.count; i++) {
        Plan *node = places.items[i];
        for (size_t j = 0; j < node->inputs.count; j++)
            node->inputs.items[j] = places.items[node->inputs.items[j]->id];
        places.items[i] = tidy_node(planner, node);
    }
    root = places.items[root->id];
    number_nodes(planner->scratch, root);
    return root;
}
