// Fuses a node with its input where one node can do the work of both. No formula that may fail moves.
#include "compiler/passes/edit.h"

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

static Plan *merge_projection(Plan *node, Plan *input) {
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
static Plan *merge_filter(const Edit *edit, Plan *node, Plan *input) {
    if (input->kind != PLAN_FILTER || input->consumers > 1 || node->condition->may_fail)
        return node;
    Rewrite lowering = edit_lowering(edit, input);
    input->condition = IR(edit->ir, AND, input->condition, ir_rewrite(&lowering, node->condition));
    input->span = node->span;
    if (node->name.length)
        input->name = node->name;
    return absorb(node, input);
}

// A limit at the root gives its rows in its own order.
static Plan *merge_sort(const Edit *edit, Plan *node, Plan *input) {
    if (input->kind != PLAN_LIMIT || input->consumers > 1)
        return node;
    Rewrite lowering = edit_lowering(edit, input);
    Order order = {0};
    for (size_t i = 0; i < node->order.count; i++) {
        SortKey key = node->order.items[i];
        key.value = ir_rewrite(&lowering, key.value);
        PUSH(edit->scratch, order, key);
    }
    return order_equal(order, input->order) ? absorb(node, input) : node;
}

// Returns the node that takes the place of `node`, which may be itself.
static Plan *merge_node(const Edit *edit, Plan *node) {
    if (node->kind == PLAN_PROJECT)
        return merge_projection(node, node->inputs.items[0]);
    if (node->kind == PLAN_FILTER)
        return merge_filter(edit, node, node->inputs.items[0]);
    return node->kind == PLAN_SORT ? merge_sort(edit, node, node->inputs.items[0]) : node;
}

bool merge_pass(Edit *edit) {
    Plans places = edit->nodes;
    bool changed = false;
    for (size_t i = 0; i < places.count; i++) {
        Plan *node = places.items[i];
        for (size_t j = 0; j < node->inputs.count; j++)
            node->inputs.items[j] = places.items[node->inputs.items[j]->id];
        places.items[i] = merge_node(edit, node);
        changed |= places.items[i] != node;
    }
    edit->root = places.items[edit->root->id];
    return changed;
}
