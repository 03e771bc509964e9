// Small services on plans.
#include "compiler/ir/plan.h"

#include "compiler/ir/node.h"

const char *plan_kind_name(PlanKind kind) {
    static const char *const names[] = {
        [PLAN_SCAN] = "scan",     [PLAN_ROWS] = "rows",           [PLAN_PROJECT] = "project",
        [PLAN_FILTER] = "filter", [PLAN_AGGREGATE] = "aggregate", [PLAN_WINDOW] = "window",
        [PLAN_JOIN] = "join",     [PLAN_UNION] = "union",         [PLAN_SORT] = "sort",
        [PLAN_LIMIT] = "limit",   [PLAN_UNNEST] = "unnest",
    };
    return names[kind];
}

typedef struct Visit {
    const Plan *node;
    size_t next_input;
} Visit;

Plans plan_nodes(Arena *arena, const Plan *root) {
    Plans nodes = {0};
    Map seen = {0};
    VECTOR(Visit) stack = {0};
    PUSH(arena, stack, (Visit){root});
    while (stack.count) {
        Visit *top = &stack.items[stack.count - 1];
        if (top->next_input == top->node->inputs.count) {
            PUSH(arena, nodes, (Plan *)top->node);
            stack.count--;
            continue;
        }
        const Plan *input = top->node->inputs.items[top->next_input++];
        if (!map_get(&seen, input)) {
            map_put(arena, &seen, input, input);
            PUSH(arena, stack, (Visit){input});
        }
    }
    return nodes;
}

Plan plan_of_table(Ir *ir, Arena *arena, const Table *table) {
    Plan plan = {PLAN_ROWS, .count = (int64_t)table->length};
    for (size_t i = 0; i < table->width; i++) {
        // Interning would copy the column, and keep it for the whole run.
        const Column *column = &table->columns[i];
        Expr *data = NEW(arena, Expr);
        *data = (Expr){EXPR_DATA,      column->type,        column_has_missing(column),
                       .varies = true, .id = ++ir->last_id, .height = 1,
                       .data = column};
        PUSH(arena, plan.outputs, (Output){data});
    }
    return plan;
}

bool plan_has_one_row(const Plan *node) {
    while (node->kind == PLAN_PROJECT || node->kind == PLAN_WINDOW || node->at_most_one_match)
        node = node->inputs.items[0];
    return (node->kind == PLAN_AGGREGATE && !node->keys.count) ||
           (node->kind == PLAN_ROWS && node->count == 1);
}

bool plan_may_lack_input(const Plan *join, size_t input) {
    return join_side_is_optional(join->join, input) &&
           (join->keys.count || !plan_has_one_row(join->inputs.items[input]));
}

Exprs plan_known_slots(Arena *arena, const Plan *node) {
    if (node->kind == PLAN_FILTER)
        return condition_known_slots(arena, node->condition);
    Exprs slots = {0};
    bool always_matches = node->kind == PLAN_JOIN && (node->join == JOIN_INNER || node->join == JOIN_SEMI);
    for (size_t i = 0; always_matches && i < node->keys.count; i++) {
        const Expr *left = node->keys.items[i];
        const Expr *right = node->right_keys.items[i];
        if (left->nullable != right->nullable)
            PUSH(arena, slots, left->nullable ? left : right);
    }
    return slots;
}

const Plan *plan_filtered_scan(const Plan *node) {
    while (node->kind == PLAN_FILTER || node->kind == PLAN_PROJECT)
        node = node->inputs.items[0];
    return node->kind == PLAN_SCAN && node->source->order == ORDER_BY_POSITION ? node : NULL;
}

const Expr *plan_stored_value(const Plan *node, const Expr *value) {
    while (value->kind == EXPR_SLOT) {
        node = node->inputs.items[value->input];
        value = node->outputs.items[value->index].value;
        if (node->kind == PLAN_UNION || (node->kind == PLAN_JOIN && plan_may_lack_input(node, value->input)))
            return NULL;
    }
    return node->kind == PLAN_SCAN ? value : NULL;
}
