// What formulas read, and how the windows over one Rel stack. A window that holds no other over its Rel is
// in layer 1, and any other is one layer above the highest that it holds.
#include "compiler/passes/planner.h"

// A formula's highest window. Of the Rels that one formula can read, the one made last is the nearest.
typedef struct Highest {
    uint32_t rel_id; // 0 if it has no window
    uint32_t layer;
} Highest;

static void read_formula(Reading *reading, const Expr *expr) {
    if (expr->kind == EXPR_CONSTANT || map_get(&reading->seen, expr))
        return;
    map_put(reading->arena, &reading->seen, expr, expr);
    if (expr->kind == EXPR_CALL || (expr->kind == EXPR_LOOKUP && reading->enters_lookups)) {
        for (size_t i = 0; i < expr->args.count; i++)
            read_formula(reading, expr->args.items[i]);
    }
    if (expr->kind != EXPR_CALL)
        PUSH(reading->arena, reading->leaves, expr);
}

void layers_read(Reading *reading, Exprs formulas) {
    for (size_t i = 0; i < formulas.count; i++)
        read_formula(reading, formulas.items[i]);
}

static const Highest *find_highest(Planner *planner, const Expr *expr) {
    static const Highest none = {0};
    if (expr->kind != EXPR_CALL && expr->kind != EXPR_LOOKUP && expr->kind != EXPR_WINDOW)
        return &none;
    const Highest *highest = map_get(&planner->layers, expr);
    if (highest)
        return highest;
    highest = &none;
    for (size_t i = 0; i < expr_part_count(expr); i++) {
        const Highest *part = find_highest(planner, expr_part(expr, i));
        if (part->rel_id > highest->rel_id ||
            (part->rel_id == highest->rel_id && part->layer > highest->layer))
            highest = part;
    }
    if (expr->kind == EXPR_WINDOW) {
        Highest *own = NEW(planner->scratch, Highest);
        own->rel_id = expr->rel->id;
        own->layer = highest->rel_id == own->rel_id ? highest->layer + 1 : 1;
        highest = own;
    }
    map_put(planner->scratch, &planner->layers, expr, highest);
    return highest;
}

uint32_t layers_needed(Planner *planner, const Expr *formula, const Rel *rel) {
    const Highest *highest = find_highest(planner, formula);
    return highest->rel_id == rel->id ? highest->layer : 0;
}

uint32_t layers_nearest_window(Planner *planner, Exprs formulas) {
    uint32_t nearest = 0;
    for (size_t i = 0; i < formulas.count; i++) {
        uint32_t rel_id = find_highest(planner, formulas.items[i])->rel_id;
        nearest = rel_id > nearest ? rel_id : nearest;
    }
    return nearest;
}

bool layers_computes(Planner *planner, const Instance *instance, const Expr *leaf) {
    return leaf->rel == instance->rel && layers_needed(planner, leaf, instance->rel) == instance->layer;
}
