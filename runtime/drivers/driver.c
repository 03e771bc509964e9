// The list of drivers, and what they share.
#include "runtime/drivers/driver.h"

#include <poll.h>
#include <stddef.h>
#include <string.h>

enum {
    PAUSE_MILLISECONDS = 50,
    BATCH_ROWS = 2048,
    BATCH_BYTES = 4 << 20, // of one column's text
};

static const Driver *const drivers[] = {
#ifdef DOWNFRAME_WITH_DUCKDB
    &driver_duckdb,
#endif
#ifdef DOWNFRAME_WITH_POSTGRES
    &driver_postgres,
#endif
#ifdef DOWNFRAME_WITH_ODBC
    &driver_mariadb,
    &driver_mysql,
    &driver_sqlite,
    &driver_snowflake,
    &driver_odbc,
#endif
#ifdef DOWNFRAME_WITH_HTTP
    &driver_trino,
    &driver_bigquery,
#endif
    NULL,
};

static const Driver *driver_named(const char *name) {
    for (size_t i = 0; drivers[i]; i++) {
        if (strcmp(drivers[i]->dialect, name) == 0 ||
            (drivers[i]->scheme && strcmp(drivers[i]->scheme, name) == 0))
            return drivers[i];
    }
    return NULL;
}

Driver driver_traits(const char *dialect) {
    const Driver *driver = driver_named(dialect);
    Driver traits = driver ? *driver : (Driver){CAUTIOUS_TRAITS};
    size_t functions = offsetof(Driver, place);
    memset((char *)&traits + functions, 0, sizeof traits - functions);
    traits.scheme = NULL;
    traits.dialect = dialect;
    traits.connection_size = sizeof(Connection);
    return traits;
}

const Driver *driver_find(Context *context, const char *dialect) {
    const Driver *driver = driver_named(dialect);
    if (driver)
        return driver;
    Text known = {&context->arena};
    for (size_t i = 0; drivers[i]; i++)
        text_printf(&known, drivers[i]->scheme ? "%s%s:" : "%s%s://", i ? ", " : "",
                    drivers[i]->scheme ? drivers[i]->scheme : drivers[i]->dialect);
    refuse(context, "connecting to %s://", dialect);
    context_hint(context, "this build connects to %s; --db URL redirects the script's connections",
                 known.length ? text_str(&known).bytes : "no database");
    return NULL;
}

Connection *connection_new(Context *context, const Driver *driver, const Url *url) {
    Connection *connection = arena_alloc(&context->arena, driver->connection_size);
    *connection = (Connection){driver, context, dialect_find(str_of(driver->dialect)), url};
    return connection;
}

Receiver receiver_start(Request *request, Fields fields) {
    Receiver receiver = {request, request->sink ? arena_open_child(request->arena) : request->arena,
                         request->types};
    size_t width = request->width;
    if (!request->types) {
        Type *types = NEW_ARRAY(request->arena, Type, fields.count);
        for (size_t i = 0; i < fields.count; i++)
            types[i] = fields.items[i].type;
        request->reply.fields = fields;
        receiver.types = types;
        width = fields.count;
    }
    receiver.table = table_new(receiver.arena, receiver.types, width);
    return receiver;
}

// Keeps the buffers, for the next batch.
static void empty(Column *column) {
    column->length = 0;
    if (column->elements)
        empty(column->elements);
}

static bool flush(Receiver *receiver) {
    Sink *sink = receiver->request->sink;
    bool accepted = receiver->table.length == 0 || sink->accept(sink, &receiver->table);
    receiver->table.length = 0;
    for (size_t i = 0; i < receiver->table.width; i++)
        empty(&receiver->table.columns[i]);
    return accepted;
}

static bool is_full(const Table *table) {
    for (size_t i = 0; table->length % 16 == 0 && i < table->width; i++) {
        const Column *column = &table->columns[i];
        if (column->bytes && column->offsets[column->length] > BATCH_BYTES)
            return true;
    }
    return table->length >= BATCH_ROWS;
}

bool receiver_add_rows(Receiver *receiver, size_t count) {
    receiver->table.length += count;
    receiver->request->fetched += (int64_t)count;
    return !receiver->request->sink || !is_full(&receiver->table) || flush(receiver);
}

bool receiver_finish(Receiver *receiver) {
    if (!receiver->request->sink) {
        receiver->request->reply.rows = receiver->table;
        return true;
    }
    bool accepted = flush(receiver);
    arena_close_child(receiver->arena);
    return accepted;
}

bool fail_odd_reply(Connection *connection, const char *parts) {
    return fail(connection->context, "sqlalchemy.exc.OperationalError",
                "the database's reply has other %s than the statement asks for", parts);
}

bool connection_run(Connection *connection, Request *request) {
    if (!connection->driver->run(connection, request))
        return false;
    return !request->has_one_row || request->reply.rows.length == 1 || fail_odd_reply(connection, "rows");
}

static bool run_for_types(Connection *connection, Request request, ColumnTypes types, Table *rows) {
    if (!connection_run(connection, &request))
        return false;
    *rows = request.reply.rows;
    for (size_t i = 0; i < types.count; i++) {
        if (i >= rows->width || rows->columns[i].type != types.items[i])
            return fail_odd_reply(connection, "columns");
    }
    return true;
}

bool connection_query(Connection *connection, Str sql, ColumnTypes types, Arena *arena, Table *rows) {
    return run_for_types(connection, (Request){sql, .arena = arena}, types, rows);
}

bool connection_query_row(Connection *connection, Str sql, ColumnTypes types, Arena *arena, Table *row) {
    return run_for_types(connection, (Request){sql, .has_one_row = true, .arena = arena}, types, row);
}

const char *quote_text(Arena *arena, Str text) {
    Text out = {arena};
    text_add_quoted(&out, text, '\'');
    return text_str(&out).bytes;
}

TableNames names_of_rows(Arena *arena, Str schema, const Table *rows) {
    TableNames names = {0};
    for (size_t row = 0; row < rows->length; row++)
        PUSH(arena, names, {schema, column_text(&rows->columns[0], row)});
    return names;
}

bool pause_unless_cancelled(Context *context, int64_t milliseconds) {
    for (; milliseconds > 0 && context_may_continue(context); milliseconds -= PAUSE_MILLISECONDS)
        poll(NULL, 0, PAUSE_MILLISECONDS);
    return context_may_continue(context);
}

// The classes that psycopg gives to the first two characters of an SQLSTATE.
static const struct {
    const char *states;
    const char *exception;
} error_classes[] = {
    {"0A", "sqlalchemy.exc.NotSupportedError"},
    {"22", "sqlalchemy.exc.DataError"},
    {"23", "sqlalchemy.exc.IntegrityError"},
    {"20 21 26 34 3D 3F 42 44 P0", "sqlalchemy.exc.ProgrammingError"},
    {"24 25 2B 2D XX", "sqlalchemy.exc.InternalError"},
};

const char *sql_state_exception(const char *state, bool from_script) {
    if (!from_script && strcmp(state, "22003") == 0)
        return "OverflowError";
    for (size_t i = 0; i < COUNT_OF(error_classes); i++) {
        if (strstr(error_classes[i].states, (char[]){state[0], state[1], 0}))
            return error_classes[i].exception;
    }
    return "sqlalchemy.exc.OperationalError";
}

#define UNKNOWN_OUTCOME                                                                                      \
    "the connection broke during a commit, so its outcome is unknown, and it is not retried"

bool is_unknown_outcome(const Context *context) {
    return context_failed(context) && strcmp(context->error.message, UNKNOWN_OUTCOME) == 0;
}

bool fail_unknown_outcome(Context *context) {
    context_clear_error(context);
    fail(context, "sqlalchemy.exc.OperationalError", UNKNOWN_OUTCOME);
    return context_hint(context, "the change is either whole or absent: see which before repeating it");
}

bool refuse_value(Context *context, const char *what) {
    refuse(context, "reading %s from the database", what);
    return context_hint(context, "cast the column to text, or leave such rows out, in the query");
}

bool connection_give_up(Connection *connection, Str reason, const char *message) {
    connection->gave_up = str_copy(&connection->context->arena, reason).bytes;
    return refuse(connection->context, "computing this in the database, because %s (%s)", connection->gave_up,
                  message);
}

bool autocommit_begin(Connection *connection) {
    connection->in_transaction = true;
    return true;
}

bool autocommit_end(Connection *connection, bool commit) {
    (void)commit;
    connection->in_transaction = false;
    return true;
}
