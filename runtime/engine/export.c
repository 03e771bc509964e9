#include "runtime/engine/export.h"

#include "runtime/engine/admission.h"
#include "runtime/engine/execution.h"
#include "runtime/engine/questions.h"
#include "runtime/engine/verify.h"

#include <string.h>

#define ALARM "a check has failed"

// A check asks for the least offending value among some rows. If those are the query's own rows, this gives
// the value in each, which the query can watch without a scan of its own. Otherwise it gives NULL.
static const Expr *offender_in_each_row(const Engine *engine, const Expr *checked, const Query *query) {
    const Expr *question = checked->kind == EXPR_CHECKED ? checked->args.items[1] : NULL;
    if (!question || !expr_is_question(question) || map_get(&engine->answers, question))
        return NULL;
    const Expr *least = question->lookup->value;
    bool is_least = least->kind == EXPR_AGGREGATE && least->fold->kind == FOLD_MIN && !least->fold->filter;
    return is_least && least->rel->inputs.items[0] == query->rows ? least->fold->args.items[0] : NULL;
}

static bool reads_text_file(const Engine *engine, Arena *arena, const Query *query) {
    Sources sources = query_sources(arena, query, &engine->answers);
    for (size_t i = 0; i < sources.count; i++) {
        if (sources.items[i]->file)
            return true;
    }
    return false;
}

// Settles all but the checks that the query can watch, and lists those.
static bool settle_others(Engine *engine, Arena *arena, const Query *query, Exprs *watched) {
    size_t answered = engine->answers.count;
    Exprs all = query_prerequisites(arena, query, &engine->answers);
    Map put_off = {0};
    *watched = (Exprs){0};
    for (size_t i = 0; i < all.count; i++) {
        if (offender_in_each_row(engine, all.items[i], query)) {
            PUSH(arena, *watched, all.items[i]);
            map_put(arena, &put_off, all.items[i], engine);
            map_put(arena, &put_off, all.items[i]->args.items[1], engine);
        }
    }
    Query others = {query->rows};
    for (size_t i = 0; i < all.count; i++) {
        if (!map_get(&put_off, all.items[i]))
            PUSH(arena, others.columns, all.items[i]);
    }
    // The answer to a check may come along with those of the others.
    return questions_settle(engine, &others) &&
           (engine->answers.count == answered || settle_others(engine, arena, query, watched));
}

// The checks are presumed to find nothing, and a last column stops the query if one would.
static Query presume(Engine *engine, Arena *arena, const Query *query, Exprs watched) {
    Ir *ir = engine->ir;
    Exprs offences = {0};
    for (size_t i = 0; i < watched.count; i++)
        PUSH(arena, offences, ir_is_known(ir, offender_in_each_row(engine, watched.items[i], query)));
    for (size_t i = 0; i < watched.count; i++) {
        const Expr *question = watched.items[i]->args.items[1];
        map_put(&engine->context->arena, &engine->answers, question, ir_missing(ir, question->type));
    }
    Query guarded = {query->rows, {query->columns.items, query->columns.count}, query->order};
    if (watched.count)
        PUSH(arena, guarded.columns,
             ir_only_if(ir, ir_any(ir, offences), IR(ir, FAIL, ir_text(ir, STR(ALARM)))));
    return guarded;
}

// After a failure nothing can be presumed. If it was the alarm, the checks are run for their complaint.
static void withdraw(Engine *engine, const Query *query, Exprs watched) {
    Context *context = engine->context;
    for (size_t i = 0; i < watched.count; i++)
        map_put(&context->arena, &engine->answers, watched.items[i]->args.items[1], NULL);
    if (watched.count == 0 || !strstr(context->error.message, ALARM))
        return;
    context_clear_error(context);
    if (questions_settle(engine, query))
        fail_internal(context, ALARM ", and then passed");
}

static bool verify_first(Placement *placement, const Query *query, const Field *fields) {
    Table rows;
    return !placement->engine->options->verify || placement->parts.count == 0 ||
           (execution_gather(placement, placement->arena, &rows) &&
            verify_rows(placement, query, fields, &rows));
}

bool export_query(Engine *engine, const Query *query, const Field *fields, bool provisional, Deliver deliver,
                  void *user) {
    Arena *arena = engine_scratch(engine);
    Exprs watched = {0};
    bool may_watch = provisional && !engine->options->verify && reads_text_file(engine, arena, query);
    bool ok = may_watch ? settle_others(engine, arena, query, &watched) : questions_settle(engine, query);
    if (ok) {
        Query guarded = presume(engine, arena, query, watched);
        Placement placement;
        ok = execution_plan(&placement, engine, arena, &guarded, engine->options->local) &&
             execution_prepare(&placement) && admit(&placement, FETCH_OUTPUT, NULL) &&
             verify_first(&placement, query, fields) && deliver(&placement, user) &&
             execution_finish(&placement, false);
        if (!ok)
            withdraw(engine, query, watched);
    }
    arena_close_child(arena);
    return ok;
}

typedef struct ExportSink {
    Sink sink;
    Export *export;
} ExportSink;

static bool pass_on(Sink *sink, const Table *batch) {
    Export *export = ((ExportSink *)sink)->export;
    return export->accept(export, &(Table){batch->columns, export->query.columns.count, batch->length});
}

static bool stream_rows(Placement *placement, void *export) {
    return execution_stream(placement, &(ExportSink){{pass_on}, export}.sink);
}

bool export_rows(Engine *engine, Export *export) {
    return export_query(engine, &export->query, export->fields, export->provisional, stream_rows, export);
}
