// Small changes to plan nodes.
#include "compiler/passes/edit.h"

void edit_number(Edit *edit) {
    edit->nodes = plan_nodes(edit->scratch, edit->root);
    for (size_t i = 0; i < edit->nodes.count; i++) {
        Plan *node = edit->nodes.items[i];
        node->id = i;
        node->consumers = 0;
        for (size_t j = 0; j < node->inputs.count; j++)
            node->inputs.items[j]->consumers++;
    }
}

const Expr *edit_slot(const Edit *edit, const Plan *node, size_t input, size_t index) {
    const Expr *value = node->outputs.items[index].value;
    return ir_slot(edit->ir, input, index, value->type, value->nullable);
}

Plan *edit_over(const Edit *edit, PlanKind kind, Plan *input) {
    Plan *node = NEW(edit->arena, Plan);
    *node = (Plan){kind, .consumers = 1, .span = input->span};
    PUSH(edit->arena, node->inputs, input);
    for (size_t i = 0; i < input->outputs.count; i++)
        PUSH(edit->arena, node->outputs,
             (Output){edit_slot(edit, input, 0, i), input->outputs.items[i].name});
    return node;
}

static const Expr *replace_by_output(Rewrite *rewrite, const Expr *expr) {
    const Plan *node = rewrite->user;
    return expr->kind == EXPR_SLOT ? node->outputs.items[expr->index].value : NULL;
}

Rewrite edit_lowering(const Edit *edit, const Plan *node) {
    return (Rewrite){edit->ir, edit->scratch, replace_by_output, (void *)node};
}

void edit_set_conditions(const Edit *edit, Plan *filter, Exprs conditions) {
    filter->condition = ir_all(edit->ir, conditions);
    if (expr_is_bool(filter->condition, true)) {
        filter->kind = PLAN_PROJECT;
        filter->condition = NULL;
    }
}

Exprs edit_own_formulas(const Edit *edit, const Plan *node) {
    Exprs formulas = {node->keys.items, node->keys.count};
    for (size_t i = 0; i < node->right_keys.count; i++)
        PUSH(edit->scratch, formulas, node->right_keys.items[i]);
    for (size_t i = 0; i < node->order.count; i++)
        PUSH(edit->scratch, formulas, node->order.items[i].value);
    if (node->condition || node->list)
        PUSH(edit->scratch, formulas, node->condition ? node->condition : node->list);
    return formulas;
}

static const Expr *rewrite_key(Rewrite *rewrite, const Expr *key) {
    const Expr *rewritten = ir_rewrite(rewrite, key);
    return rewritten->varies || !key->varies ? rewritten : key;
}

const Expr *edit_value(Rewrite *rewrite, const Expr *value) {
    bool is_fold = value->kind == EXPR_AGGREGATE || value->kind == EXPR_WINDOW;
    return is_fold ? ir_rewrite_parts(rewrite, value) : ir_rewrite(rewrite, value);
}

void edit_formulas(const Edit *edit, Plan *node, Rewrite *rewrite) {
    for (size_t i = 0; i < node->keys.count; i++)
        node->keys.items[i] = rewrite_key(rewrite, node->keys.items[i]);
    for (size_t i = 0; i < node->right_keys.count; i++)
        node->right_keys.items[i] = rewrite_key(rewrite, node->right_keys.items[i]);
    for (size_t i = 0; i < node->order.count; i++)
        node->order.items[i].value = rewrite_key(rewrite, node->order.items[i].value);
    if (node->list)
        node->list = ir_rewrite(rewrite, node->list);
    for (size_t i = 0; i < node->outputs.count; i++) {
        const Expr **value = &node->outputs.items[i].value;
        bool is_key = node->kind == PLAN_AGGREGATE && i < node->keys.count;
        *value = is_key ? node->keys.items[i] : edit_value(rewrite, *value);
    }
    if (node->condition)
        edit_set_conditions(edit, node, EXPRS(ir_rewrite(rewrite, node->condition)));
}

Exprs edit_slots_read(const Edit *edit, Exprs formulas) {
    Exprs slots = {0};
    Exprs pending = {0};
    Map seen = {0};
    for (size_t i = formulas.count; i-- > 0;)
        PUSH(edit->scratch, pending, formulas.items[i]);
    while (pending.count) {
        const Expr *next = pending.items[--pending.count];
        if (map_get(&seen, next))
            continue;
        map_put(edit->scratch, &seen, next, next);
        if (next->kind == EXPR_SLOT)
            PUSH(edit->scratch, slots, next);
        for (size_t i = expr_part_count(next); i-- > 0;)
            PUSH(edit->scratch, pending, expr_part(next, i));
    }
    return slots;
}
