// Visits all that a query depends on. The stack is explicit, since the graph may be thousands of nodes tall.
#include "compiler/ir/ir.h"

// One of the two nodes is set.
typedef struct Step {
    const Expr *expr;
    const Rel *rel;
    bool entered; // its parts have been visited by the time that it is popped again
} Step;

typedef struct Walker {
    Walk *walk;
    Arena *scratch;
    VECTOR(Step) stack;
} Walker;

// These push parts last first, so that they are visited first to last.
static void push_expr(Walker *walker, const Expr *expr) {
    if (expr)
        PUSH(walker->scratch, walker->stack, (Step){.expr = expr});
}

static void push_rel(Walker *walker, const Rel *rel) {
    if (rel)
        PUSH(walker->scratch, walker->stack, (Step){.rel = rel});
}

static void push_exprs(Walker *walker, Exprs exprs) {
    for (size_t i = exprs.count; i-- > 0;)
        push_expr(walker, exprs.items[i]);
}

static void push_order(Walker *walker, Order order) {
    for (size_t i = order.count; i-- > 0;)
        push_expr(walker, order.items[i].value);
}

static void push_query(Walker *walker, const Query *query) {
    push_order(walker, query->order);
    push_exprs(walker, query->columns);
    push_rel(walker, query->rows);
}

static void push_expr_parts(Walker *walker, const Expr *expr) {
    if (expr->kind == EXPR_LOOKUP) {
        push_expr(walker, expr->lookup->value);
        push_exprs(walker, expr->lookup->keys);
    }
    for (size_t i = expr_part_count(expr); i-- > 0;)
        push_expr(walker, expr_part(expr, i));
    push_rel(walker, expr->rel);
}

static void push_rel_parts(Walker *walker, const Rel *rel) {
    push_expr(walker, rel->condition);
    push_expr(walker, rel->list);
    push_order(walker, rel->order);
    push_exprs(walker, rel->right_keys);
    push_exprs(walker, rel->keys);
    for (size_t i = rel->inputs.count; i-- > 0;)
        push_rel(walker, rel->inputs.items[i]);
    if (rel->source && rel->source->stands_for)
        push_query(walker, rel->source->stands_for);
}

static void enter(Walker *walker, Step step) {
    Walk *walk = walker->walk;
    const void *node = step.expr ? (const void *)step.expr : step.rel;
    if (map_get(&walk->seen, node))
        return;
    map_put(walk->arena, &walk->seen, node, node);
    if (step.expr && walk->enter && !walk->enter(walk, step.expr))
        return;
    step.entered = true;
    PUSH(walker->scratch, walker->stack, step);
    if (step.expr)
        push_expr_parts(walker, step.expr);
    else
        push_rel_parts(walker, step.rel);
}

void ir_walk_query(Walk *walk, const Query *query) {
    Walker walker = {walk, arena_open_child(walk->arena)};
    push_query(&walker, query);
    while (walker.stack.count) {
        Step step = walker.stack.items[--walker.stack.count];
        if (!step.entered)
            enter(&walker, step);
        else if (step.expr && walk->visit_expr)
            walk->visit_expr(walk, step.expr);
        else if (step.rel && walk->visit_rel)
            walk->visit_rel(walk, step.rel);
    }
    arena_close_child(walker.scratch);
}

void ir_walk_expr(Walk *walk, const Expr *expr) {
    ir_walk_query(walk, &(Query){.columns = EXPRS(expr)});
}
