// Gathers a query's questions, checks and sources.
#include "compiler/passes/dependencies.h"

typedef struct Dependencies {
    Arena *arena;
    const Map *answers;
    Exprs prerequisites;
    Sources sources;
} Dependencies;

static bool is_unanswered(Walk *walk, const Expr *expr) {
    const Dependencies *found = walk->user;
    return !found->answers || !expr_is_question(expr) || !map_get(found->answers, expr);
}

static void note_expr(Walk *walk, const Expr *expr) {
    Dependencies *found = walk->user;
    if (expr_is_question(expr) || expr->kind == EXPR_CHECKED)
        PUSH(found->arena, found->prerequisites, expr);
}

static void note_rel(Walk *walk, const Rel *rel) {
    Dependencies *found = walk->user;
    if (rel->source && !rel->source->stands_for)
        PUSH(found->arena, found->sources, rel->source);
}

static Dependencies gather(Arena *arena, const Query *query, const Map *answers) {
    Dependencies found = {arena, answers};
    Walk walk = {arena_open_child(arena), is_unanswered, note_expr, note_rel, &found};
    ir_walk_query(&walk, query);
    arena_close_child(walk.arena);
    return found;
}

Exprs query_prerequisites(Arena *arena, const Query *query, const Map *answers) {
    return gather(arena, query, answers).prerequisites;
}

Sources query_sources(Arena *arena, const Query *query, const Map *answers) {
    return gather(arena, query, answers).sources;
}
