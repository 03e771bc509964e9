// Puts each frame in front of the query as a CTE: its own SQL, or else a scan of its upload.
#include "runtime/engine/over_frames.h"

#include "runtime/engine/admission.h"
#include "runtime/engine/dry_run.h"
#include "runtime/engine/execution.h"
#include "runtime/engine/questions.h"
#include "runtime/engine/statement.h"
#include "runtime/engine/upload.h"

#include <ctype.h>

Database *over_frames_home(Engine *engine, Queries frames) {
    Arena *scratch = engine_scratch(engine);
    Database *home = NULL;
    for (size_t i = 0; i < frames.count; i++) {
        Sources sources = query_sources(scratch, &(Query){frames.items[i].rows}, &engine->answers);
        for (size_t j = 0; j < sources.count; j++) {
            if (sources.items[j]->database && (!home || home->reads_files))
                home = sources.items[j]->database;
        }
    }
    arena_close_child(scratch);
    return home ? home : database_connect(engine, NULL);
}

static bool is_quoted_in(Str sql, Str name) {
    while (sql.length) {
        SqlToken token = sql_take_token(&sql);
        if (token.kind == TOKEN_QUOTED_NAME && token.text.length > 2 &&
            str_equal(str_slice(token.text, 1, token.text.length - 1), name))
            return true;
    }
    return false;
}

// Where a bare word stands for its lower case, a name that the query leaves bare must be in lower case too.
static Str name_for(SqlTarget target, Str sql, Str name, Fields others) {
    Text lower = {target.arena};
    for (size_t i = 0; i < name.length; i++)
        text_add_byte(&lower, (char)tolower((unsigned char)name.bytes[i]));
    bool is_taken = sql_same_name(target.dialect, name, text_str(&lower));
    for (size_t i = 0; i < others.count; i++)
        is_taken |= str_equal(others.items[i].name, text_str(&lower));
    return is_taken || !sql_mentions(sql, name) || is_quoted_in(sql, name) ? name : text_str(&lower);
}

// The query will read these tables whenever the script uses its result.
static bool keep_uploads(Placement *placement) {
    for (size_t i = 0; i < placement->uploads.count; i++) {
        Tracked *upload = source_tracked(placement->uploads.items[i]);
        if (!database_keep_provisional(upload->source.database) || !statement_keep_for_good(upload))
            return false;
    }
    return true;
}

// Plans to read the rows from a table that lasts as long as the run.
static bool send_rows(Placement *placement, Database *database, const NamedRows *frame) {
    Engine *engine = database->engine;
    Arena *arena = placement->arena;
    if (engine->mode == MODE_COMPILE)
        return refuse(engine->context, "compiling SQL over \"%.*s\", whose rows must first be sent to %s",
                      STR_ARGS(frame->name), database->name);
    Feed feed;
    int64_t rows = 0;
    if (!admit(placement, FETCH_OUTPUT, NULL) || !feed_open(&feed, placement, database))
        return false;
    const Source *sent = upload_feed(database, feed, NULL, &rows);
    if (!sent || !execution_finish(placement, true))
        return false;
    Query query = source_query(engine, sent, frame->query.order.count > 0, arena);
    if (!placement_plan(placement, engine, arena, &query, NULL, false))
        return false;
    PUSH(arena, placement->uploads, sent);
    return true;
}

// Rows that the script spelled out, and so few that SQL can too.
static bool is_small_literal(const Placement *placement, const Database *database) {
    Plans nodes = plan_nodes(placement->arena, placement->root);
    size_t cells = 0;
    for (size_t i = 0; i < nodes.count; i++) {
        const Plan *node = nodes.items[i];
        if (node->kind == PLAN_SCAN ||
            sql_obstacle(placement->engine->ir, placement->arena, database->dialect, node))
            return false;
        cells += node->kind == PLAN_ROWS ? (size_t)node->count * node->outputs.count : 0;
    }
    return cells <= MOST_INLINE_CELLS;
}

static bool plan_frame(Placement *placement, Database *database, const NamedRows *frame, Arena *arena) {
    Engine *engine = database->engine;
    const Query *query = &frame->query;
    if (engine->mode == MODE_COMPILE)
        return dry_run_plan_in(database, placement, query, &engine->answers, arena) ||
               send_rows(placement, database, frame);
    if (!execution_plan(placement, engine, arena, query, engine->options->local) ||
        !execution_prepare(placement))
        return false;
    bool is_there = placement_home(placement) == database || is_small_literal(placement, database);
    return (is_there || send_rows(placement, database, frame)) && keep_uploads(placement);
}

// The definitions come before the names, since a frame may read the real table of any of those names.
static Str with_frames(Database *database, Str sql, NamedRowsList frames, Arena *arena) {
    SqlTarget target = database_target(database, arena);
    Text definitions = {arena};
    Text names = {arena};
    for (size_t i = 0; i < frames.count; i++) {
        const NamedRows *frame = &frames.items[i];
        Placement placement;
        if (!plan_frame(&placement, database, frame, arena))
            return sql;
        Fields fields = {0};
        for (size_t j = 0; j < frame->fields.count; j++) {
            PUSH(arena, fields, frame->fields.items[j]);
            fields.items[j].name = name_for(target, sql, fields.items[j].name, frame->fields);
        }
        if (!sql_check_names(target, (TableName){.name = frame->name}, fields))
            return sql;
        text_printf(&definitions, "downframe_frame_%zu AS (\n%.*s\n),\n", i,
                    STR_ARGS(sql_select_stored(target, fields, placement.root)));
        text_add(&names, i ? ",\n" : "");
        sql_add_name(&names, database->dialect, name_for(target, sql, frame->name, (Fields){0}));
        text_printf(&names, " AS (SELECT * FROM downframe_frame_%zu)", i);
    }
    if (frames.count == 0)
        return sql;
    return str_of(arena_printf(arena, "WITH %s%s\nSELECT * FROM (\n%.*s\n) AS q",
                               text_str(&definitions).bytes, text_str(&names).bytes, STR_ARGS(sql)));
}

// The query must be pinned before any Parquet file under it changes.
static void inherit_paths(Tracked *tracked, const Query *query, Arena *scratch) {
    Engine *engine = tracked->source.database->engine;
    Sources sources = query_sources(scratch, query, &engine->answers);
    for (size_t i = 0; i < sources.count; i++) {
        if (sources.items[i]->database != tracked->source.database)
            continue;
        Strs paths = source_tracked(sources.items[i])->paths;
        for (size_t j = 0; j < paths.count; j++)
            PUSH(&engine->context->arena, tracked->paths, paths.items[j]);
    }
}

const Source *over_frames_open(Database *database, Str sql, NamedRowsList frames) {
    Engine *engine = database->engine;
    for (size_t i = 0; i < frames.count; i++) {
        if (!questions_settle(engine, &frames.items[i].query))
            return NULL;
    }
    Arena *scratch = engine_scratch(engine);
    Str whole = database_open(database, false) ? with_frames(database, sql, frames, scratch) : sql;
    Str compiled = whole;
    if (engine->mode == MODE_COMPILE) {
        dry_run_turn_sources(engine);
        compiled = with_frames(database, sql, frames, scratch);
        dry_run_turn_sources(engine);
    }
    Tracked *tracked = statement_open_select(database, whole, compiled, sql_outline(sql));
    for (size_t i = 0; tracked && i < frames.count; i++)
        inherit_paths(tracked, &frames.items[i].query, scratch);
    arena_close_child(scratch);
    return tracked ? &tracked->source : NULL;
}
