// Makes questions by analogy. A wrong guess costs only an answer that nobody reads.
#include "runtime/engine/lookahead.h"

typedef struct Analogy {
    Str from;
    Str to;
    bool found;
    bool is_unfit;
} Analogy;

static const Expr *namesake(Ir *ir, const Expr *field, Str name) {
    Fields fields = field->rel->source->fields;
    for (size_t i = 0; i < fields.count; i++) {
        if (str_equal(fields.items[i].name, name) && fields.items[i].type == field->type)
            return ir_field(ir, field->rel, i);
    }
    return NULL;
}

static const Expr *swap_field(Rewrite *rewrite, const Expr *expr) {
    Analogy *analogy = rewrite->user;
    if (expr->kind == EXPR_CALL)
        return NULL;
    if (expr->kind == EXPR_AGGREGATE || expr->kind == EXPR_SIDE || expr->kind == EXPR_MERGED)
        return ir_rewrite_parts(rewrite, expr);
    if (expr->kind != EXPR_FIELD || !expr->rel->source ||
        !str_equal(expr->rel->source->fields.items[expr->index].name, analogy->from))
        return expr;
    const Expr *other = namesake(rewrite->ir, expr, analogy->to);
    analogy->found = true;
    analogy->is_unfit |= !other;
    return other ? other : expr;
}

// `value` with the stored column `to` in place of `from`; NULL if it does not read the one, or the other is
// of another type.
static const Expr *by_analogy(Engine *engine, const Expr *value, Str from, Str to) {
    Analogy analogy = {from, to};
    Rewrite rewrite = {engine->ir, engine_scratch(engine), swap_field, &analogy};
    value = ir_rewrite(&rewrite, value);
    arena_close_child(rewrite.arena);
    return analogy.found && !analogy.is_unfit ? value : NULL;
}

static bool was_asked(const Engine *engine, const Rel *rel, const Expr *value) {
    Exprs questions = ir_questions(engine->ir);
    for (size_t i = questions.count; i-- > 0;) {
        const Expr *question = questions.items[i];
        if (question->rel == rel && question->lookup->value == value)
            return map_get(&engine->answers, question) != NULL;
    }
    return false;
}

// A loop that filters as it goes never asks twice about the same rows, and so is not run ahead of.
static void foresee_in(Engine *engine, const Expr *question, NameLoop loop) {
    const Expr *value = question->lookup->value;
    Str current = loop.items[loop.current];
    const Expr *earlier = NULL;
    for (size_t i = loop.current; !earlier && i-- > 0;)
        earlier = by_analogy(engine, value, current, loop.items[i]);
    if (!earlier || !was_asked(engine, question->rel, earlier))
        return;
    for (size_t i = loop.current + 1; i < loop.count; i++) {
        const Expr *later = by_analogy(engine, value, current, loop.items[i]);
        if (later)
            ir_question(engine->ir, question->rel, later);
    }
}

void lookahead_foresee(Engine *engine, const Expr *question) {
    if (!engine_runs_pass(engine, PASS_LOOKAHEAD) || !engine->backend.running_loops)
        return;
    Arena *scratch = engine_scratch(engine);
    NameLoops loops = engine->backend.running_loops(engine->backend.script, scratch);
    for (size_t i = 0; i < loops.count; i++)
        foresee_in(engine, question, loops.items[i]);
    arena_close_child(scratch);
}
