// Checks the invariants that plan.h states.
#include "compiler/ir/plan.h"

#define KIND(name) (1U << EXPR_##name)
#define FORMULA (KIND(CONSTANT) | KIND(CALL) | KIND(SLOT))

static const struct {
    size_t least_inputs;
    size_t most_inputs;
    unsigned outputs; // the kinds that they may be, after an aggregate's keys
} shapes[] = {
    [PLAN_SCAN] = {0, 0, KIND(FIELD) | KIND(POSITION)},
    [PLAN_ROWS] = {0, 0, KIND(DATA) | KIND(POSITION)},
    [PLAN_PROJECT] = {1, 1, FORMULA},
    [PLAN_FILTER] = {1, 1, KIND(SLOT)},
    [PLAN_AGGREGATE] = {1, 1, KIND(AGGREGATE)},
    [PLAN_WINDOW] = {1, 1, KIND(SLOT) | KIND(WINDOW)},
    [PLAN_JOIN] = {2, 2, KIND(SLOT)},
    [PLAN_UNION] = {2, SIZE_MAX, KIND(SLOT)},
    [PLAN_SORT] = {1, 1, KIND(SLOT)},
    [PLAN_LIMIT] = {1, 1, KIND(SLOT)},
    [PLAN_UNNEST] = {1, 1, KIND(SLOT) | KIND(FIELD) | KIND(POSITION)},
};

// The check of one node.
typedef struct Verifier {
    Ir *ir;
    Arena *scratch;
    const Plan *node;
    Exprs known;  // slots that the node leaves with no missing value
    Map sound[2]; // formulas known to be so, over each input
} Verifier;

static bool require(const Verifier *verifier, bool holds, const char *otherwise) {
    return holds || fail_internal(ir_context(verifier->ir), "plan node %zu (%s) %s", verifier->node->id,
                                  plan_kind_name(verifier->node->kind), otherwise);
}

static bool verify_slot(const Verifier *verifier, const Expr *slot, size_t input) {
    const Plan *node = verifier->node;
    bool exists = slot->input == input && input < node->inputs.count &&
                  slot->index < node->inputs.items[input]->outputs.count;
    if (!require(verifier, exists, "reads a slot that is not there"))
        return false;
    const Expr *output = node->inputs.items[input]->outputs.items[slot->index].value;
    return require(verifier, slot->type == output->type, "reads a slot as another type") &&
           require(verifier, slot->nullable || !output->nullable, "takes a slot for never missing");
}

static bool verify_formula(Verifier *verifier, const Expr *expr, size_t input) {
    if (expr->kind == EXPR_SLOT)
        return verify_slot(verifier, expr, input);
    if (expr->kind == EXPR_CONSTANT || map_get(&verifier->sound[input], expr))
        return true;
    for (size_t i = 0; expr->kind == EXPR_CALL && i < expr->args.count; i++) {
        if (!verify_formula(verifier, expr->args.items[i], input))
            return false;
    }
    map_put(verifier->scratch, &verifier->sound[input], expr, expr);
    return require(verifier, expr->kind == EXPR_CALL, "has a formula with a leaf that is not a slot");
}

static bool verify_passed_on(const Verifier *verifier, const Expr *slot) {
    const Plan *node = verifier->node;
    const Expr *as_given = ir_slot(verifier->ir, slot->input, slot->index, slot->type, true);
    bool is_known = !slot->nullable && exprs_contain(verifier->known, as_given);
    bool only_tests = node->join == JOIN_SEMI || node->join == JOIN_ANTI;
    return verify_slot(verifier, is_known ? as_given : slot, only_tests ? 0 : slot->input) &&
           require(verifier, slot->nullable || !plan_may_lack_input(node, slot->input),
                   "takes an optional side for never missing");
}

static bool verify_output(Verifier *verifier, size_t index) {
    const Plan *node = verifier->node;
    const Expr *value = node->outputs.items[index].value;
    if (node->kind == PLAN_AGGREGATE && index < node->keys.count)
        return require(verifier, value == node->keys.items[index], "does not start with its keys") &&
               require(verifier, value->varies, "has a constant key");
    if (!require(verifier, shapes[node->kind].outputs & (1U << value->kind),
                 "has an output of the wrong kind"))
        return false;
    if (node->kind == PLAN_JOIN || node->kind == PLAN_FILTER)
        return verify_passed_on(verifier, value);
    if (FORMULA & (1U << value->kind))
        return verify_formula(verifier, value, 0);
    for (size_t i = 0; i < expr_part_count(value); i++) {
        if (!verify_formula(verifier, expr_part(value, i), 0))
            return false;
    }
    if (node->kind == PLAN_SCAN && value->kind == EXPR_FIELD)
        return require(verifier,
                       value->index < node->source->fields.count &&
                           node->source->fields.items[value->index].type == value->type,
                       "reads a field that its source lacks");
    return require(verifier, value->kind != EXPR_DATA || value->data->length == (size_t)node->count,
                   "has a column of the wrong length");
}

static bool verify_keys(Verifier *verifier) {
    const Plan *node = verifier->node;
    if (!require(verifier, node->right_keys.count == (node->kind == PLAN_JOIN ? node->keys.count : 0),
                 "has unpaired keys"))
        return false;
    for (size_t i = 0; i < node->keys.count; i++) {
        if (!verify_formula(verifier, node->keys.items[i], 0))
            return false;
    }
    for (size_t i = 0; i < node->right_keys.count; i++) {
        const Expr *key = node->right_keys.items[i];
        if (!verify_formula(verifier, key, 1) ||
            !require(verifier, key->type == node->keys.items[i]->type, "pairs keys of two types"))
            return false;
    }
    for (size_t i = 0; i < node->order.count; i++) {
        if (!verify_formula(verifier, node->order.items[i].value, 0))
            return false;
    }
    return require(verifier, node->kind != PLAN_AGGREGATE || node->outputs.count >= node->keys.count,
                   "leaves out a key");
}

static bool fits_union(const Plan *node, const Plan *input) {
    for (size_t i = 0; input->outputs.count == node->outputs.count && i < node->outputs.count; i++) {
        const Expr *merged = node->outputs.items[i].value;
        const Expr *value = input->outputs.items[i].value;
        if (merged->index != i || merged->type != value->type || (value->nullable && !merged->nullable))
            return false;
    }
    return input->outputs.count == node->outputs.count;
}

static bool verify_inputs(const Verifier *verifier) {
    const Plan *node = verifier->node;
    for (size_t i = 0; i < node->inputs.count; i++) {
        const Plan *input = node->inputs.items[i];
        if (!require(verifier, input->id < node->id, "is numbered before its input") ||
            !require(verifier, input->kind != PLAN_SORT, "is above a sort") ||
            !require(verifier, node->kind != PLAN_UNION || fits_union(node, input),
                     "has an input with other outputs"))
            return false;
    }
    size_t count = node->inputs.count;
    return require(verifier,
                   count >= shapes[node->kind].least_inputs && count <= shapes[node->kind].most_inputs,
                   "has the wrong count of inputs");
}

static bool verify_operand(Verifier *verifier) {
    const Plan *node = verifier->node;
    if (node->kind == PLAN_SCAN)
        return require(verifier, node->source && !node->source->stands_for, "has no stored source");
    if (node->kind == PLAN_FILTER)
        return require(verifier, node->condition && node->condition->type == TYPE_BOOL, "has no condition") &&
               verify_formula(verifier, node->condition, 0);
    if (node->kind == PLAN_UNNEST)
        return require(verifier, node->list && type_is_list(node->list->type), "has no list") &&
               verify_formula(verifier, node->list, 0);
    return true;
}

static bool verify_node(Verifier *verifier) {
    if (!verify_inputs(verifier) || !verify_operand(verifier) || !verify_keys(verifier))
        return false;
    verifier->known = plan_known_slots(verifier->scratch, verifier->node);
    for (size_t i = 0; i < verifier->node->outputs.count; i++) {
        if (!verify_output(verifier, i))
            return false;
    }
    return true;
}

bool plan_verify(Ir *ir, Arena *arena, const Plan *root) {
    Plans nodes = plan_nodes(arena, root);
    bool sound = true;
    for (size_t i = 0; sound && i < nodes.count; i++) {
        Verifier verifier = {ir, arena_open_child(arena), nodes.items[i]};
        sound = verify_node(&verifier);
        arena_close_child(verifier.scratch);
    }
    return sound;
}
