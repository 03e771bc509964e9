// Moves conditions toward the scans, and makes an outer join inner where a condition drops its padded rows.
//
// A condition moves below a node only if
//   (1) the node has no other consumer,
//   (2) the condition cannot fail, since it will meet rows that were kept from it, and
//   (3) the rows that pass are the same either way: `lower_condition` has the rule for each kind of node.
#include "compiler/passes/edit.h"

enum {
    // No condition moves further, which keeps a long chain of filters linear.
    MOST_MOVES = 64
};

// A condition on one input of a node, over that input's outputs.
typedef struct Handed {
    size_t input;
    const Expr *condition;
    Span span;
    size_t moves;
} Handed;

typedef VECTOR(Handed) Handeds;

typedef struct Pusher {
    Edit *edit;
    Handeds *handed; // for each node, by id
    bool changed;
} Pusher;

static const Expr *onto_first_input(Rewrite *rewrite, const Expr *expr) {
    const Plan *join = rewrite->user;
    if (expr->kind != EXPR_SLOT)
        return NULL;
    const Expr *slot = join->outputs.items[expr->index].value;
    const Expr *value = join->inputs.items[slot->input]->outputs.items[slot->index].value;
    return ir_slot(rewrite->ir, 0, slot->index, value->type, value->nullable);
}

static bool reads_input(const Plan *join, Exprs slots, size_t input) {
    for (size_t i = 0; i < slots.count; i++) {
        if (join->outputs.items[slots.items[i]->index].value->input == input)
            return true;
    }
    return false;
}

static void narrow_join(Pusher *pusher, Plan *join, const Expr *condition) {
    if (!join->keys.count || (join->join != JOIN_LEFT && join->join != JOIN_FULL))
        return;
    Exprs known = condition_known_slots(pusher->edit->scratch, condition);
    JoinKind before = join->join;
    if (join->join == JOIN_FULL && reads_input(join, known, 0))
        join->join = JOIN_LEFT;
    if (join->join == JOIN_LEFT && reads_input(join, known, 1)) {
        join->join = JOIN_INNER;
        join->at_most_one_match = false;
    }
    pusher->changed |= join->join != before;
}

static const Expr *lower_into_join(const Edit *edit, Plan *join, const Expr *condition, size_t *input) {
    Exprs slots = edit_slots_read(edit, EXPRS(condition));
    *input = reads_input(join, slots, 1);
    if (reads_input(join, slots, 1 - *input) || join_side_is_optional(join->join, *input))
        return NULL;
    return ir_rewrite(&(Rewrite){edit->ir, edit->scratch, onto_first_input, join}, condition);
}

// Equal floats and decimals can still be told apart, as 0.0 and -0.0 can, so theirs are not whole groups.
static bool selects_whole_groups(const Expr *key, Exprs keys) {
    return key->type != TYPE_FLOAT && key->type != TYPE_DECIMAL && exprs_contain(keys, key);
}

// Whether a condition on this output keeps or drops rows without changing what the node makes of others.
static bool passes_through(const Plan *node, size_t index) {
    const Expr *value = node->outputs.items[index].value;
    if (node->kind == PLAN_AGGREGATE)
        return index < node->keys.count && selects_whole_groups(value, node->keys);
    for (size_t i = 0; node->kind == PLAN_WINDOW && i < node->outputs.count; i++) {
        const Expr *window = node->outputs.items[i].value;
        if (window->kind == EXPR_WINDOW && !selects_whole_groups(value, window->fold->partition))
            return false;
    }
    return node->kind == PLAN_PROJECT || value->kind == EXPR_SLOT;
}

// `condition` over the node's input number `*input`, or NULL if it must stay above. For a union, it is
// over any input.
static const Expr *lower_condition(const Edit *edit, Plan *node, const Expr *condition, size_t *input) {
    *input = 0;
    switch (node->kind) {
    case PLAN_SCAN:
    case PLAN_ROWS:
    case PLAN_SORT:
    case PLAN_LIMIT:
        return NULL;
    case PLAN_JOIN:
        return lower_into_join(edit, node, condition, input);
    case PLAN_UNION:
        return condition;
    case PLAN_PROJECT:
    case PLAN_FILTER:
    case PLAN_AGGREGATE:
    case PLAN_WINDOW:
    case PLAN_UNNEST:
        break;
    }
    Exprs slots = edit_slots_read(edit, EXPRS(condition));
    for (size_t i = 0; i < slots.count; i++) {
        if (!passes_through(node, slots.items[i]->index))
            return NULL;
    }
    Rewrite lowering = edit_lowering(edit, node);
    return ir_rewrite(&lowering, condition);
}

// Has `node` see to a condition on its outputs, if it can.
static bool hand_to(Pusher *pusher, Plan *node, const Expr *condition, Handed origin) {
    if (node->consumers > 1 || origin.moves == MOST_MOVES) // (1)
        return false;
    if (condition->may_fail || !condition->varies) // (2)
        return false;
    if (node->kind == PLAN_JOIN)
        narrow_join(pusher, node, condition);
    Handed handed = {.span = origin.span, .moves = origin.moves + 1};
    handed.condition = lower_condition(pusher->edit, node, condition, &handed.input); // (3)
    if (!handed.condition || handed.condition->may_fail)
        return false;
    size_t end = node->kind == PLAN_UNION ? node->inputs.count : handed.input + 1;
    for (; handed.input < end; handed.input++)
        PUSH(pusher->edit->scratch, pusher->handed[node->id], handed);
    pusher->changed = true;
    return true;
}

// Passes the conditions on one input further down, and filters it by those that are left.
static void serve_input(Pusher *pusher, Plan *node, size_t input) {
    Edit *edit = pusher->edit;
    Handeds handed = pusher->handed[node->id];
    Plan *below = node->inputs.items[input];
    Exprs left = {0};
    Span span = {0};
    bool moved = false;
    for (size_t i = 0; i < handed.count; i++) {
        Handed next = handed.items[i];
        Exprs conditions =
            next.input == input ? condition_conjuncts(edit->scratch, next.condition) : NO_EXPRS;
        for (size_t j = 0; j < conditions.count; j++) {
            if (hand_to(pusher, below, conditions.items[j], next)) {
                moved = true;
            } else if (!expr_is_bool(conditions.items[j], true)) {
                PUSH(edit->scratch, left, conditions.items[j]);
                span = next.span;
            }
        }
    }
    if (node->kind == PLAN_FILTER) {
        if (moved || handed.count > 1)
            edit_set_conditions(edit, node, left);
    } else if (left.count) {
        node->inputs.items[input] = edit_over(edit, PLAN_FILTER, below);
        node->inputs.items[input]->span = span;
        edit_set_conditions(edit, node->inputs.items[input], left);
    }
}

bool pushdown_pass(Edit *edit) {
    Pusher pusher = {edit, NEW_ARRAY(edit->scratch, Handeds, edit->nodes.count)};
    for (size_t id = 0; id < edit->nodes.count; id++) {
        const Plan *node = edit->nodes.items[id];
        if (node->kind == PLAN_FILTER)
            PUSH(edit->scratch, pusher.handed[id], (Handed){0, node->condition, node->span});
    }
    for (size_t id = edit->nodes.count; id-- > 0;) {
        Plan *node = edit->nodes.items[id];
        for (size_t input = 0; input < node->inputs.count; input++)
            serve_input(&pusher, node, input);
    }
    return pusher.changed;
}
