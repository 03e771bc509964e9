// Connections and transactions.
#include "runtime/engine/database.h"

#include "runtime/engine/source.h"
#include "runtime/facts/facts.h"

#include <stdio.h>
#include <string.h>

enum {
    MOST_RENEWALS = 20,
    FIRST_PAUSE_MILLISECONDS = 250,
    LONGEST_PAUSE_MILLISECONDS = 32000,
};

static bool choose_driver(Database *database) {
    Context *context = database->engine->context;
    if (facts_are_offline(database->engine) && !database->reads_files)
        return facts_stand_in(database);
    database->driver = driver_find(context, database->url.dialect);
    if (!database->driver)
        return false;
    database->dialect = dialect_find(str_of(database->driver->dialect));
    database->place = database->driver->place(&context->arena, &database->url);
    return true;
}

static Database *find_or_add(Engine *engine, const char *url, bool reads_files) {
    Context *context = engine->context;
    Arena *arena = &context->arena;
    Database made = {engine, .snapshot = 1, .reads_files = reads_files};
    if (!url_parse(context, arena, url ? url : "duckdb:///:memory:", &made.url))
        return NULL;
    if (url_is_scratch(&made.url))
        made.url.database = ":memory:";
    for (size_t i = 0; i < engine->databases.count; i++) {
        if (url_equal(&engine->databases.items[i]->url, &made.url))
            return engine->databases.items[i];
    }
    made.name = reads_files ? "the Parquet reader" : url_display(arena, &made.url);
    Database *database = arena_copy(arena, &made, sizeof made);
    if (!choose_driver(database))
        return NULL;
    PUSH(arena, engine->databases, database);
    return !database->driver->scheme || database_open(database, false) ? database : NULL;
}

// Whether the host lets the script open a URL of its own choosing.
static bool admit_url(Engine *engine, const char *text) {
    Context *context = engine->context;
    unsigned deny = engine->options->deny;
    Url url;
    if (!(deny & (DOWNFRAME_DENY_FILES | DOWNFRAME_DENY_CONNECTIONS)))
        return true;
    if (!url_parse(context, &context->arena, text, &url))
        return false;
    if (url_is_scratch(&url) && url.options.count == 0)
        return true;
    return (!(deny & DOWNFRAME_DENY_CONNECTIONS) && !url_may_use_files(&url)) ||
           refuse(context, "connecting to %s, which the host denies", url_display(&context->arena, &url));
}

Database *database_connect(Engine *engine, const char *url) {
    for (size_t i = 0; url && i < engine->databases.count; i++) {
        Database *database = engine->databases.items[i];
        if (database->lent && strcmp(database->alias, url) == 0)
            return database;
    }
    if (engine->redirection)
        return engine->redirection;
    if (engine->options->database)
        return find_or_add(engine, engine->options->database, false);
    return !url || admit_url(engine, url) ? find_or_add(engine, url, false) : NULL;
}

Database *database_borrow(Engine *engine, const char *dialect, void *lent) {
    Context *context = engine->context;
    Arena *arena = &context->arena;
    size_t number = 1;
    for (size_t i = 0; i < engine->databases.count; i++) {
        if (engine->databases.items[i]->lent == lent)
            return engine->databases.items[i];
        number += engine->databases.items[i]->lent != NULL;
    }
    Database *database = NEW(arena, Database);
    *database = (Database){engine, .snapshot = 1, .lent = lent, .driver = driver_find(context, dialect)};
    database->alias = arena_printf(arena, "%s://host.invalid/%zu", dialect, number);
    database->name = arena_printf(arena, "the host's connection %zu", number);
    if (!database->driver || !url_parse(context, arena, database->alias, &database->url))
        return NULL;
    PUSH(arena, engine->databases, database);
    if (database_open(database, false)) {
        database->place = database->connection->lent_place;
        return database;
    }
    engine->databases.count--;
    return NULL;
}

// DuckDB's cache of files goes by their times, and so could miss one that the script has just replaced.
Database *database_for_files(Engine *engine) {
    char url[128];
    (void)snprintf(url, sizeof url, "duckdb:///:memory:?enable_external_file_cache=false&threads=%zu",
                   engine->resources.threads);
    return find_or_add(engine, url, true);
}

// Such a connection would not see the changes so far, and might wait for ever for their locks.
static bool check_not_beside_atomic(const Database *database) {
    const Database *holder = database->engine->atomic.database;
    if (!holder || holder == database || !database_shares_place(holder, database))
        return true;
    refuse(database->engine->context, "--atomic, because the script reaches %s by two URLs", database->name);
    return context_hint(database->engine->context, "use one URL for both connections");
}

static bool pause_before_retry(Database *database, int64_t milliseconds) {
    Context *context = database->engine->context;
    const char *message = arena_printf(&context->arena, "%s; trying again in %g s", context->error.message,
                                       (double)milliseconds / 1000);
    context_clear_error(context);
    journal_note(database->engine->journal, LOG_NOTICE, (Span){0}, message);
    return pause_unless_cancelled(context, milliseconds);
}

bool database_open(Database *database, bool create) {
    if (!database_check_not_lost(database) || !check_not_beside_atomic(database))
        return false;
    if (database->connection && !(create && database->connection->absent))
        return true;
    database_close(database);
    int64_t pause = FIRST_PAUSE_MILLISECONDS;
    for (unsigned retries = database->engine->options->connect_retries;; retries--) {
        database->connection = connection_new(database->engine->context, database->driver, &database->url);
        database->connection->chosen_dialect = database->engine->options->dialect;
        database->connection->lent = database->lent;
        database->connection->confined =
            !database->reads_files &&
            database->engine->options->deny & (DOWNFRAME_DENY_FILES | DOWNFRAME_DENY_CONNECTIONS);
        database->connection->most_bytes_billed = (int64_t)database->engine->options->max_bytes_billed;
        if (database->driver->open(database->connection, create)) {
            database->driver = database->connection->driver;
            database->dialect = database->connection->dialect;
            return true;
        }
        bool tries_again = retries > 0 && database->connection->may_answer_later;
        database_close(database);
        if (!tries_again || !pause_before_retry(database, pause))
            return false;
        pause = pause < LONGEST_PAUSE_MILLISECONDS ? pause * 2 : pause;
    }
}

void database_close(Database *database) {
    if (database->connection)
        database->driver->close(database->connection);
    database->connection = NULL;
}

bool database_shares_place(const Database *a, const Database *b) {
    return a == b ||
           (a->driver->open == b->driver->open && a->place && b->place && strcmp(a->place, b->place) == 0);
}

SqlTarget database_target(const Database *database, Arena *arena) {
    return (SqlTarget){database->engine->ir, arena, database->dialect};
}

static bool in_transaction(const Database *database) {
    return database->connection && database->connection->in_transaction;
}

bool database_begin(Database *database) {
    return database_open(database, false) &&
           (in_transaction(database) || database->driver->begin(database->connection) ||
            database_recover(database));
}

// Passes rows on, and shows how many.
typedef struct Meter {
    Sink sink;
    Sink *next;
    Journal *journal;
    int64_t rows;
} Meter;

static void meter_note_scanned(void *meter, int64_t rows) {
    journal_advance(((Meter *)meter)->journal, rows);
}

static bool meter_accept(Sink *sink, const Table *batch) {
    Meter *meter = (Meter *)sink;
    meter->rows += (int64_t)batch->length;
    journal_advance(meter->journal, meter->rows);
    return meter->next->accept(meter->next, batch);
}

bool database_run(Database *database, Request *request) {
    Engine *engine = database->engine;
    if (context_failed(engine->context) || !context_may_continue(engine->context) ||
        !database_open(database, false))
        return false;
    journal_begin_statement(engine->journal, database->name, request->sql);
    double started = journal_clock();
    Meter meter = {{meter_accept}, request->sink, engine->journal};
    if (request->sink && engine->journal->depth == 1)
        request->sink = &meter.sink;
    request->watch = (Watch){engine->journal->depth == 1 && !meter.next ? meter_note_scanned : NULL, &meter};
    bool ok = connection_run(database->connection, request);
    request->sink = meter.next;
    request->watch = (Watch){0};
    journal_end_statement(engine->journal, database->name, request->sql, journal_clock() - started,
                          request->fetched, request->reply.affected, request->bytes_billed);
    return ok || database_recover(database);
}

bool database_command(Database *database, Str sql, bool provisional) {
    Request request = {sql, .provisional = provisional, .arena = engine_scratch(database->engine)};
    bool ok = database_run(database, &request);
    arena_close_child(request.arena);
    return ok;
}

void database_clean_up(Database *database, void (*work)(void *user), void *user) {
    Context *context = database->engine->context;
    Error error = context->error;
    bool was_cancelled = atomic_exchange(&context->cancelled, false);
    context->error = (Error){0};
    work(user);
    context->error = error;
    if (was_cancelled)
        atomic_store(&context->cancelled, true);
}

bool database_keep_provisional(Database *database) {
    Arena *scratch = engine_scratch(database->engine);
    Table unused;
    bool ok = !database->driver->has_savepoints ||
              connection_query(database->connection, STR("SELECT 1"), (ColumnTypes){0}, scratch, &unused);
    arena_close_child(scratch);
    return ok || database_recover(database);
}

bool database_recover(Database *database) {
    if (database->connection && database->connection->gave_up) {
        database->engine->gave_up = database->connection->gave_up;
        database->connection->gave_up = NULL;
    }
    if (database->connection && !database->driver->recover(database->connection))
        database_abandon(database);
    return false;
}

bool database_is_fragile(const Database *database) {
    return !database->driver->has_savepoints && database->changes.count > 0;
}

void database_note_change(Database *database, Change change) {
    Arena *arena = &database->engine->context->arena;
    size_t count = database->changes.count;
    if (database->scripted &&
        !(count && str_equal(database->changes.items[count - 1].table.name, change.table.name)))
        PUSH(arena, database->changes, {{.name = str_copy(arena, change.table.name)}});
}

static void note_end(Database *database, bool committed) {
    database->snapshot++;
    database->called_functions = false;
    sources_end_transaction(database, committed);
    journal_end_transaction(database->engine->journal, database->name, committed);
}

bool database_commit(Database *database) {
    if (!in_transaction(database))
        return true;
    bool committed = database->driver->end(database->connection, true);
    if (!committed)
        database->driver->recover(database->connection);
    note_end(database, committed);
    return committed;
}

void database_rollback(Database *database) {
    Context *context = database->engine->context;
    Error error = context->error;
    // If this fails, the connection is gone and the transaction with it.
    if (in_transaction(database))
        database->driver->end(database->connection, false);
    context->error = error;
    note_end(database, false);
}

void database_abandon(Database *database) {
    database->lost = database->changes.count > 0;
    database_rollback(database);
}

bool database_check_not_lost(Database *database) {
    Context *context = database->engine->context;
    if (!database->lost)
        return true;
    if (database->engine->atomic.is_spoiled)
        return refuse(context, "--atomic, because the script rolled back only some of its changes");
    if (database->driver->has_savepoints)
        return fail(context, "sqlalchemy.exc.OperationalError",
                    "the transaction on %s was rolled back by an earlier failure", database->name);
    refuse(context, "going on with a transaction on %s after a statement in it failed, which rolled it back",
           database->name);
    return context_hint(context, "catch the error outside the transaction, and begin another");
}

bool database_renew(Database *database, Str table, int attempt) {
    Engine *engine = database->engine;
    if (database->changes.count == 0 && attempt < MOST_RENEWALS) {
        journal_note(engine->journal, LOG_NOTICE, engine->context->at,
                     arena_printf(&engine->context->arena,
                                  "another client has replaced %.*s, so reading goes on in a newer snapshot",
                                  STR_ARGS(table)));
        return database_commit(database);
    }
    fail(engine->context, "sqlalchemy.exc.OperationalError",
         "another client replaced %.*s after this transaction began", STR_ARGS(table));
    return context_hint(engine->context, "run the script again");
}

bool database_release_neighbours(Database *database) {
    Engine *engine = database->engine;
    for (size_t i = 0; i < engine->databases.count; i++) {
        Database *other = engine->databases.items[i];
        if (other != database && database_shares_place(other, database) && other->changes.count == 0 &&
            !database_commit(other))
            return false;
    }
    return true;
}
