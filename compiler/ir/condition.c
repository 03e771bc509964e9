// What follows from a condition's being true.
#include "compiler/ir/ir.h"

bool expr_is_missing_as_false(const Expr *expr) {
    return expr_is_call(expr, OP_COALESCE) && expr->args.count == 2 &&
           expr_is_bool(expr->args.items[1], false);
}

Exprs condition_conjuncts(Arena *arena, const Expr *condition) {
    Exprs conjuncts = {0};
    Exprs pending = {0};
    Map seen = {0};
    PUSH(arena, pending, condition);
    while (pending.count) {
        const Expr *next = pending.items[--pending.count];
        if (map_get(&seen, next))
            continue;
        map_put(arena, &seen, next, next);
        if (expr_is_missing_as_false(next)) {
            PUSH(arena, pending, next->args.items[0]);
        } else if (expr_is_call(next, OP_AND)) {
            for (size_t i = next->args.count; i-- > 0;)
                PUSH(arena, pending, next->args.items[i]);
        } else {
            PUSH(arena, conjuncts, next);
        }
    }
    return conjuncts;
}

Exprs condition_known_slots(Arena *arena, const Expr *condition) {
    Exprs pending = condition_conjuncts(arena, condition);
    for (size_t i = 0; i < pending.count; i++) {
        const Expr *conjunct = pending.items[i];
        if (expr_is_call(conjunct, OP_NOT) && expr_is_call(conjunct->args.items[0], OP_IS_MISSING))
            pending.items[i] = conjunct->args.items[0]->args.items[0];
    }
    Exprs slots = {0};
    Map seen = {0};
    while (pending.count) {
        const Expr *known = pending.items[--pending.count];
        if (map_get(&seen, known))
            continue;
        map_put(arena, &seen, known, known);
        if (known->kind == EXPR_SLOT)
            PUSH(arena, slots, known);
        bool is_strict = known->kind == EXPR_CALL && op_info(known->op)->flags & STRICT;
        for (size_t i = 0; is_strict && i < known->args.count; i++)
            PUSH(arena, pending, known->args.items[i]);
    }
    return slots;
}
