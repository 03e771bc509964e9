// Drops the outputs that other passes have left with no reader.
#include "compiler/passes/edit.h"

#define UNREAD SIZE_MAX

typedef struct Pruner {
    Edit *edit;
    size_t **places; // for each node by id, where each of its outputs goes; UNREAD for one that is dropped
    const Plan *node;
} Pruner;

static void keep(const Pruner *pruner, const Plan *node, size_t index) {
    pruner->places[node->id][index] = 0;
}

static bool is_kept(const Pruner *pruner, const Plan *node, size_t index) {
    return pruner->places[node->id][index] != UNREAD;
}

// A union's inputs must keep the same outputs, so none of them may have other readers to serve.
static void shield_inputs(const Edit *edit, Plan *merged) {
    for (size_t i = 0; i < merged->inputs.count; i++) {
        Plan *input = merged->inputs.items[i];
        if (input->consumers > 1 || input->kind == PLAN_AGGREGATE)
            merged->inputs.items[i] = edit_over(edit, PLAN_PROJECT, input);
    }
}

static void keep_what_is_read(const Pruner *pruner, const Plan *node) {
    Exprs formulas = edit_own_formulas(pruner->edit, node);
    for (size_t i = 0; i < node->outputs.count; i++) {
        if (node == pruner->edit->root || (node->kind == PLAN_AGGREGATE && i < node->keys.count))
            keep(pruner, node, i);
        if (!is_kept(pruner, node, i))
            continue;
        PUSH(pruner->edit->scratch, formulas, node->outputs.items[i].value);
        for (size_t input = 1; node->kind == PLAN_UNION && input < node->inputs.count; input++)
            keep(pruner, node->inputs.items[input], i);
    }
    Exprs slots = edit_slots_read(pruner->edit, formulas);
    for (size_t i = 0; i < slots.count; i++)
        keep(pruner, node->inputs.items[slots.items[i]->input], slots.items[i]->index);
}

static const Expr *renumber_slot(Rewrite *rewrite, const Expr *expr) {
    const Pruner *pruner = rewrite->user;
    if (expr->kind != EXPR_SLOT)
        return NULL;
    size_t place = pruner->places[pruner->node->inputs.items[expr->input]->id][expr->index];
    return ir_slot(rewrite->ir, expr->input, place, expr->type, expr->nullable);
}

// Returns whether it dropped any.
static bool drop_unread(const Pruner *pruner, Plan *node) {
    size_t count = node->outputs.count;
    bool has_window = false;
    node->outputs.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!is_kept(pruner, node, i))
            continue;
        has_window |= node->outputs.items[i].value->kind == EXPR_WINDOW;
        pruner->places[node->id][i] = node->outputs.count;
        node->outputs.items[node->outputs.count++] = node->outputs.items[i];
    }
    if (node->kind == PLAN_WINDOW && !has_window)
        node->kind = PLAN_PROJECT;
    return node->outputs.count < count;
}

bool prune_pass(Edit *edit) {
    for (size_t id = 0; id < edit->nodes.count; id++) {
        if (edit->nodes.items[id]->kind == PLAN_UNION)
            shield_inputs(edit, edit->nodes.items[id]);
    }
    size_t count = edit->nodes.count;
    edit_number(edit);
    bool changed = edit->nodes.count > count;
    Pruner pruner = {edit, NEW_ARRAY(edit->scratch, size_t *, edit->nodes.count)};
    for (size_t id = 0; id < edit->nodes.count; id++) {
        size_t width = edit->nodes.items[id]->outputs.count;
        pruner.places[id] = NEW_ARRAY(edit->scratch, size_t, width);
        for (size_t i = 0; i < width; i++)
            pruner.places[id][i] = UNREAD;
    }
    for (size_t id = edit->nodes.count; id-- > 0;)
        keep_what_is_read(&pruner, edit->nodes.items[id]);
    for (size_t id = 0; id < edit->nodes.count; id++) {
        Plan *node = edit->nodes.items[id];
        pruner.node = node;
        changed |= drop_unread(&pruner, node);
        if (changed && node->inputs.count)
            edit_formulas(edit, node, &(Rewrite){edit->ir, edit->scratch, renumber_slot, &pruner});
    }
    return changed;
}
