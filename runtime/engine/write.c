// Lands a write's rows, checks them, and publishes them. Every statement is provisional until the last has
// succeeded, so that a failure undoes them all and nothing else.
#include "runtime/engine/write.h"

#include "runtime/engine/admission.h"
#include "runtime/engine/atomic.h"
#include "runtime/engine/execution.h"
#include "runtime/engine/fetch.h"
#include "runtime/engine/pin.h"
#include "runtime/engine/questions.h"
#include "runtime/engine/route.h"
#include "runtime/engine/tuning.h"
#include "runtime/engine/upload.h"
#include "runtime/engine/verify.h"

typedef struct Writing {
    Route route;
    Database *database;
    Placement placement;
    int64_t rows;
    bool has_landing;   // a table has been made for the rows
    bool needs_undoing; // something lasting has been changed, which only a rollback takes back
} Writing;

static bool verify_first(Placement *placement, const Write *write) {
    Table rows;
    return !placement->engine->options->verify || placement->parts.count == 0 ||
           (execution_gather(placement, placement->arena, &rows) &&
            verify_rows(placement, &write->query, write->fields.items, &rows));
}

static bool plan_rows(Writing *writing) {
    const Write *write = writing->route.write;
    Engine *engine = writing->database->engine;
    Placement *placement = &writing->placement;
    return fetch_check_shapes(engine, &write->query) &&
           tuning_place_write(placement, writing->route.arena, write) && execution_prepare(placement) &&
           admit(placement, FETCH_OUTPUT, NULL) && verify_first(placement, write);
}

static bool claim(Writing *writing, Claim what) {
    Database *database = writing->database;
    Journal *journal = database->engine->journal;
    if (!database->driver->claim)
        return true;
    journal_begin_wait(journal);
    bool ok = database->driver->claim(database->connection, writing->route.write->table, what,
                                      writing->route.arena);
    journal_end_wait(journal);
    return ok || database_recover(database);
}

// Where making a table commits, a killed run leaves its staging table. The claim keeps a live one's safe.
static bool sweep(Writing *writing) {
    const Write *write = writing->route.write;
    Database *database = writing->database;
    Arena *arena = writing->route.arena;
    TableNames names = {0};
    if (!claim(writing, CLAIM_NAME))
        return false;
    if (!database->driver->list_tables(database->connection, write->table.schema, false, arena, &names))
        return database_recover(database);
    Str prefix = route_staging_prefix(write, arena);
    bool must_be_absent = !writing->route.existing && write->if_exists != IF_EXISTS_REPLACE;
    for (size_t i = 0; i < names.count; i++) {
        if (must_be_absent && str_equal(names.items[i].name, write->table.name))
            return fail(database->engine->context, "sqlalchemy.exc.OperationalError",
                        "another client has just created %.*s", STR_ARGS(write->table.name));
        if (str_starts_with(names.items[i].name, prefix) &&
            !database_command(database, sql_drop(database_target(database, arena), names.items[i], true),
                              false))
            return false;
    }
    return true;
}

static void note_landing(Writing *writing) {
    writing->has_landing = writing->route.kind != ROUTE_APPEND;
    writing->needs_undoing = !route_is_indirect(&writing->route);
}

static bool land_by_sql(Writing *writing, const Plan *plan) {
    Arena *arena = writing->route.arena;
    Request request = {route_land(&writing->route, plan), .serial = execution_is_serial(arena, plan),
                       .joins_blindly = execution_joins_blindly(arena, plan), .provisional = true,
                       .arena = arena};
    if (!database_run(writing->database, &request))
        return false;
    note_landing(writing);
    writing->rows = request.reply.affected;
    return true;
}

static bool land_by_load(Writing *writing, Feed feed, Fields fields) {
    const Route *route = &writing->route;
    Database *database = writing->database;
    bool is_new = route->kind != ROUTE_APPEND;
    SqlTarget target = database_target(database, route->arena);
    if (is_new &&
        !database_command(
            database, sql_create_empty(target, route->landing, route_is_indirect(route), fields, NULL), true))
        return false;
    note_landing(writing);
    return upload_into(database, route->landing, is_new, fields, feed, &writing->rows);
}

static bool land_by_way_of_upload(Writing *writing, Feed feed) {
    Engine *engine = writing->database->engine;
    Arena *arena = writing->route.arena;
    int64_t sent = 0;
    const Source *loaded = upload_feed(writing->database, feed, NULL, &sent);
    if (!loaded)
        return false;
    PUSH(arena, writing->placement.uploads, loaded);
    Query query = source_query(engine, loaded, false, arena);
    for (size_t i = 0; i < query.columns.count; i++) {
        if (feed.rows->columns[i].type == TYPE_NULL)
            query.columns.items[i] = ir_missing(engine->ir, TYPE_NULL);
    }
    const Plan *plan = plan_query(engine->ir, arena, &query, (PlanOptions){0});
    return plan && land_by_sql(writing, plan) && upload_check_count(engine->context, sent, writing->rows);
}

static bool land(Writing *writing) {
    Database *database = writing->database;
    Placement *placement = &writing->placement;
    bool is_in_place = placement_home(placement) == database;
    Feed feed = {0};
    if ((!is_in_place && !feed_open(&feed, placement, database)) || !database_begin(database) ||
        (database->driver->ddl_commits && !sweep(writing)))
        return false;
    if (is_in_place)
        return land_by_sql(writing, placement->root);
    // A source that fails half way must not cost the script its transaction.
    Fields fields;
    if (route_load_fields(&writing->route, &fields) && !database_is_fragile(database))
        return land_by_load(writing, feed, fields);
    return land_by_way_of_upload(writing, feed);
}

static bool check_keys(Writing *writing) {
    const Route *route = &writing->route;
    Context *context = writing->database->engine->context;
    if (route->keys.count == 0)
        return true;
    Request request = {
        sql_find_bad_key(database_target(writing->database, route->arena), route->landing, route->keys),
        .provisional = true, .arena = route->arena};
    if (!database_run(writing->database, &request))
        return false;
    if (request.reply.rows.length == 0)
        return true;
    if (request.reply.rows.width < route->keys.count)
        return fail_odd_reply(writing->database->connection, "columns");
    Text key = {route->arena};
    for (size_t i = 0; i < route->keys.count; i++) {
        Str name = route->keys.items[i].name;
        Datum value = column_get(route->arena, &request.reply.rows.columns[i], 0);
        if (value.missing) {
            fail(context, "ValueError", "the key \"%.*s\" is missing in some rows", STR_ARGS(name));
            return context_hint(context,
                                "nothing was written; drop those rows first, with dropna(subset=keys)");
        }
        text_printf(&key, "%s%.*s = ", i ? ", " : "", STR_ARGS(name));
        datum_print(&key, value);
    }
    fail(context, "ValueError", "several rows have the key %s", text_str(&key).bytes);
    return context_hint(context, "nothing was written; choose among them first, with drop_duplicates(keys)");
}

// A commit that holds only temporary tables leaves nothing in doubt if it breaks.
static bool commit_landing(Database *database) {
    Context *context = database->engine->context;
    bool holds_more = database->called_functions;
    if (database_commit(database))
        return true;
    if (holds_more || !is_unknown_outcome(context))
        return false;
    context_clear_error(context);
    return fail(context, "sqlalchemy.exc.OperationalError",
                "the connection to %s was lost, and nothing was written", database->name);
}

// Rows that another writer committed after the snapshot began would be neither deleted nor updated. So,
// unless that would commit work of the script's, the landed rows move on to a snapshot that begins under the
// claim.
static bool claim_rows(Writing *writing) {
    Database *database = writing->database;
    bool may_renew = !database->scripted || (database->changes.count == 0 && !database->called_functions);
    if (database->driver->claim && may_renew && !(commit_landing(database) && database_begin(database)))
        return false;
    return claim(writing, CLAIM_ROWS);
}

// Where DDL commits, each statement of a swap is a commit.
static bool fail_publishing(const Writing *writing) {
    const Database *database = writing->database;
    bool is_in_doubt = writing->route.kind == ROUTE_SWAP && database->driver->ddl_commits &&
                       database->connection && database->connection->is_cut;
    return is_in_doubt && fail_unknown_outcome(database->engine->context);
}

static bool publish(Writing *writing) {
    const Route *route = &writing->route;
    Database *database = writing->database;
    if (!database_release_neighbours(database) || (route_is_indirect(route) && !claim_rows(writing)) ||
        (route->kind == ROUTE_SWAP && !database->driver->ddl_commits && !claim(writing, CLAIM_NAME)))
        return false;
    SqlList list = route_publish(route);
    for (size_t i = 0; i < list.count; i++) {
        Request request = {list.items[i], .provisional = true, .arena = route->arena};
        if (!database_run(database, &request))
            return fail_publishing(writing);
        writing->needs_undoing = true;
        if (route->kind == ROUTE_REFILL && i > 0 && i + 2 == list.count &&
            !upload_check_count(database->engine->context, writing->rows, request.reply.affected))
            return false;
    }
    return database->scripted ? database_keep_provisional(database) : database_commit(database);
}

// Drops a landing that no rollback has, if the database can still be reached.
static void discard_landing(void *user) {
    Writing *writing = user;
    database_command(writing->database, route_discard(&writing->route), false);
}

static bool undo(Writing *writing) {
    Database *database = writing->database;
    route_blame_columns(&writing->route);
    if (database->driver->has_savepoints)
        database_recover(database);
    else if (writing->needs_undoing)
        database_abandon(database);
    if (writing->has_landing && (route_is_indirect(&writing->route) || database->driver->ddl_commits))
        database_clean_up(database, discard_landing, writing);
    return false;
}

// `len(frame)` then needs no scan of its own, and agrees with what was written.
static void remember_count(const Writing *writing) {
    const Route *route = &writing->route;
    Engine *engine = writing->database->engine;
    const Rel *rows = route->write->query.rows;
    if (rows->kind == REL_ROWS || writing->rows < 0 ||
        (route->kind == ROUTE_APPEND && route->existing->entangled))
        return;
    const Rel *all = ir_group(engine->ir, rows, NO_EXPRS);
    const Expr *count = ir_question(engine->ir, all, ir_aggregate(engine->ir, all, (Fold){FOLD_COUNT_ROWS}));
    if (expr_is_question(count) && !map_get(&engine->answers, count))
        map_put(&engine->context->arena, &engine->answers, count, ir_int(engine->ir, writing->rows));
}

static bool write_rows(Writing *writing, Change change) {
    Database *database = writing->database;
    if (!questions_settle(database->engine, &writing->route.write->query) || !database_open(database, true) ||
        (writing->route.existing && !pins_prepare(database, change)) || !plan_rows(writing))
        return false;
    if (!land(writing) || !execution_finish(&writing->placement, true) || !check_keys(writing) ||
        !publish(writing))
        return undo(writing);
    remember_count(writing);
    return true;
}

bool write_table(const Write *write, int64_t *written) {
    Database *database = write->database;
    Engine *engine = database->engine;
    double started = journal_clock();
    Tracked *existing = NULL;
    if (!route_find_target(write, &existing) || !atomic_admit(database))
        return false;
    Change change = route_change(write, existing);
    Arena *scratch = engine_scratch(engine);
    Writing writing = {.database = database};
    journal_name_write(engine->journal, write->table.name);
    bool ok = route_choose(&writing.route, write, existing, existing != NULL, scratch) &&
              write_rows(&writing, change);
    journal_name_write(engine->journal, (Str){0});
    arena_close_child(scratch);
    if (!ok)
        return false;
    *written = writing.rows;
    if (existing)
        pins_finish(database, change);
    database_note_change(database, change);
    journal_write(engine->journal, database->name, write->table, *written, journal_clock() - started,
                  !database->scripted);
    return true;
}
