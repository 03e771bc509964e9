#include "runtime/engine/preview.h"

#include "runtime/engine/execution.h"
#include "runtime/engine/explain.h"
#include "runtime/engine/questions.h"

// As under `compile`, questions stay subqueries if the dialect can compute them there.
static bool plan_as_sql(Placement *placement, Engine *engine, Arena *arena, const Query *query) {
    if (!placement_plan(placement, engine, arena, query, NULL, false))
        return false;
    if (!placement_home(placement) &&
        !(questions_settle(engine, query) && execution_plan(placement, engine, arena, query, false)))
        return false;
    if (placement_home(placement))
        return true;
    const char *reason =
        placement->parts.count ? "its rows come from several databases" : "it reads no database";
    refuse(engine->context, "one SELECT for this frame, because %s",
           placement->reason ? placement->reason : reason);
    return context_hint(engine->context, "its plan shows which parts are SQL");
}

bool preview_sql(Engine *engine, const Query *query, Fields fields) {
    Arena *scratch = engine_scratch(engine);
    Placement placement;
    if (plan_as_sql(&placement, engine, scratch, query)) {
        Str sql =
            sql_select_stored(database_target(placement_home(&placement), scratch), fields, placement.root);
        journal_print(engine->journal, sql);
        journal_print(engine->journal, sql.length ? STR(";\n") : sql);
    }
    arena_close_child(scratch);
    return !context_failed(engine->context);
}

bool preview_plan(Engine *engine, const Query *query) {
    Arena *scratch = engine_scratch(engine);
    Placement placement;
    bool ok = questions_settle(engine, query) &&
              execution_plan(&placement, engine, scratch, query, engine->options->local) &&
              explain_placement(&placement, "frame", true);
    arena_close_child(scratch);
    return ok;
}
