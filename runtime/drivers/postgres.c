// The PostgreSQL driver, on libpq's asynchronous calls so that it can watch the cancel flag.
//
// A transaction always has one savepoint, which moves past each statement that succeeds. Returning to it
// undoes a failure and nothing else.
#ifdef DOWNFRAME_WITH_POSTGRES

#include "runtime/drivers/postgres_catalog.h"
#include "runtime/drivers/postgres_values.h"

#include <libpq-fe.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

enum {
    POLL_MILLISECONDS = 50,
    DEFAULT_CONNECT_SECONDS = 60,
    // How long a server may take to acknowledge a cancelled statement before it is hung up on.
    CANCEL_PATIENCE_MILLISECONDS = 5000,
};

#define SESSION_SETTINGS                                                                                     \
    "SET TimeZone = 'UTC'; SET DateStyle = 'ISO'; SET IntervalStyle = 'postgres';"                           \
    "SET extra_float_digits = 3; SET bytea_output = 'hex'; SET standard_conforming_strings = on;"            \
    "SET jit = off; SET synchronize_seqscans = off"

typedef struct Postgres {
    Connection base;
    PGconn *link;
    PGresult *result;
} Postgres;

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

static const char *error_class(const char *state, bool from_script) {
    if (!from_script && strcmp(state, "22003") == 0)
        return "OverflowError";
    for (size_t i = 0; i < COUNT_OF(error_classes); i++) {
        if (strstr(error_classes[i].states, (char[]){state[0], state[1], 0}))
            return error_classes[i].exception;
    }
    return "sqlalchemy.exc.OperationalError";
}

static bool fail_link(Postgres *self) {
    const char *message = PQerrorMessage(self->link);
    return fail(self->base.context, "sqlalchemy.exc.OperationalError", "%.*s", (int)strcspn(message, "\n"),
                message);
}

static bool fail_result(Postgres *self, bool from_script) {
    Context *context = self->base.context;
    const char *state = PQresultErrorField(self->result, PG_DIAG_SQLSTATE);
    const char *message = PQresultErrorField(self->result, PG_DIAG_MESSAGE_PRIMARY);
    const char *detail = PQresultErrorField(self->result, PG_DIAG_MESSAGE_DETAIL);
    const char *hint = PQresultErrorField(self->result, PG_DIAG_MESSAGE_HINT);
    if (!state || !message)
        return fail_link(self);
    fail(context, error_class(state, from_script), "%s%s%s", message, detail ? ": " : "",
         detail ? detail : "");
    // The server's advice to use CASCADE is for those who wrote the DROP.
    if (!from_script && strcmp(state, "2BP01") == 0)
        hint = "drop what depends on the table first, or delete its rows and append";
    return hint ? context_hint(context, "%s", hint) : false;
}

static bool socket_is_ready(Postgres *self, short events) {
    struct pollfd socket = {PQsocket(self->link), events};
    return socket.fd < 0 || poll(&socket, 1, POLL_MILLISECONDS) > 0;
}

static void clear_result(Postgres *self) {
    PQclear(self->result);
    self->result = NULL;
}

// Sets `self->result`, to NULL after the last.
static bool next_result(Postgres *self, bool cancellable) {
    clear_result(self);
    while (PQisBusy(self->link)) {
        if (cancellable && !context_may_continue(self->base.context))
            return false;
        if (socket_is_ready(self, POLLIN) && !PQconsumeInput(self->link))
            return fail_link(self);
    }
    self->result = PQgetResult(self->link);
    return true;
}

// Runs statements that return no rows.
static bool command(Postgres *self, const char *sql, bool cancellable) {
    if (!PQsendQuery(self->link, sql))
        return fail_link(self);
    while (next_result(self, cancellable)) {
        if (!self->result)
            return true;
        if (PQresultStatus(self->result) != PGRES_COMMAND_OK)
            return fail_result(self, false);
    }
    return false;
}

static void ignore_notice(void *user, const char *message) {
    (void)user;
    (void)message;
}

static const char *connect_hint(Postgres *self, const char *message) {
    if (PQconnectionNeedsPassword(self->link) || strstr(message, "authentication failed"))
        return "check the user and the password, which may also come from PGPASSWORD or ~/.pgpass";
    if (strstr(message, "does not exist"))
        return "check the names of the database and the user in the URL";
    if (strstr(message, "invalid "))
        return "the options after ? in the URL are libpq's connection parameters";
    return "check that the server is running, and the host and port in the URL";
}

static bool fail_connect(Postgres *self, const char *message) {
    Context *context = self->base.context;
    const char *hint = connect_hint(self, message);
    const char *cause = strstr(message, "failed: ");
    if (cause)
        message = cause + strlen("failed: ");
    if (str_starts_with(str_of(message), STR("FATAL:  ")))
        message += strlen("FATAL:  ");
    fail(context, "sqlalchemy.exc.OperationalError", "could not connect to %s: %.*s",
         url_display(&context->arena, self->base.url), (int)strcspn(message, "\n"), message);
    return context_hint(context, "%s", hint);
}

static void start_connecting(Postgres *self) {
    const Url *url = self->base.url;
    Arena *arena = &self->base.context->arena;
    const UrlOption parts[] = {
        {"host", url->host},         {"port", url->port},       {"user", url->user},
        {"password", url->password}, {"dbname", url->database}, {"fallback_application_name", "downframe"},
    };
    size_t count = COUNT_OF(parts) + url->options.count;
    const char **names = NEW_ARRAY(arena, const char *, count + 2);
    const char **values = NEW_ARRAY(arena, const char *, count + 2);
    for (size_t i = 0; i < count; i++) {
        UrlOption option = i < COUNT_OF(parts) ? parts[i] : url->options.items[i - COUNT_OF(parts)];
        names[i] = option.name;
        values[i] = option.value;
    }
    names[count] = "client_encoding";
    values[count] = "UTF8";
    self->link = PQconnectStartParams(names, values, false);
    if (!self->link)
        arena_exhausted(arena);
    PQsetNoticeProcessor(self->link, ignore_notice, NULL);
}

// libpq leaves `connect_timeout` to those who connect asynchronously. 0 means no limit.
static long connect_seconds(const Url *url) {
    const char *given = url_option(url, "connect_timeout");
    if (!given)
        given = getenv("PGCONNECT_TIMEOUT");
    return given ? strtol(given, NULL, 10) : DEFAULT_CONNECT_SECONDS;
}

static bool postgres_open(Connection *connection, bool create) {
    (void)create;
    Postgres *self = (Postgres *)connection;
    start_connecting(self);
    long seconds = connect_seconds(connection->url);
    long waited = 0;
    PostgresPollingStatusType step = PGRES_POLLING_WRITING;
    while (step != PGRES_POLLING_OK) {
        if (PQstatus(self->link) == CONNECTION_BAD)
            return fail_connect(self, PQerrorMessage(self->link));
        if (!context_may_continue(connection->context))
            return false;
        if (seconds > 0 && waited / 1000 >= seconds)
            return fail_connect(self, "the server did not answer in time");
        if (socket_is_ready(self, step == PGRES_POLLING_READING ? POLLIN : POLLOUT))
            step = PQconnectPoll(self->link);
        else
            waited += POLL_MILLISECONDS;
    }
    return command(self, SESSION_SETTINGS, true);
}

static void cancel_statement(Postgres *self) {
    PGcancel *cancel = PQgetCancel(self->link);
    char unused[256];
    if (cancel)
        PQcancel(cancel, unused, sizeof unused);
    PQfreeCancel(cancel);
}

static void postgres_close(Connection *connection) {
    Postgres *self = (Postgres *)connection;
    clear_result(self);
    if (self->link && PQtransactionStatus(self->link) == PQTRANS_ACTIVE)
        cancel_statement(self);
    PQfinish(self->link);
    self->link = NULL;
    connection->in_transaction = false;
}

// Discards what the server has yet to send. False if the connection is lost.
static bool drain(Postgres *self) {
    for (long waited = 0; waited < CANCEL_PATIENCE_MILLISECONDS;) {
        if (PQisBusy(self->link)) {
            waited += socket_is_ready(self, POLLIN) ? 0 : POLL_MILLISECONDS;
            if (!PQconsumeInput(self->link))
                return false;
            continue;
        }
        clear_result(self);
        self->result = PQgetResult(self->link);
        if (!self->result)
            return PQstatus(self->link) == CONNECTION_OK;
        ExecStatusType status = PQresultStatus(self->result);
        if (status == PGRES_COPY_OUT ||
            (status == PGRES_COPY_IN && PQputCopyEnd(self->link, "abandoned") < 0))
            return false;
    }
    return false;
}

static bool postgres_recover(Connection *connection) {
    Postgres *self = (Postgres *)connection;
    if (!self->link)
        return false;
    ExecStatusType latest = self->result ? PQresultStatus(self->result) : PGRES_EMPTY_QUERY;
    if (PQtransactionStatus(self->link) == PQTRANS_ACTIVE && latest != PGRES_FATAL_ERROR &&
        latest != PGRES_COPY_IN)
        cancel_statement(self);
    bool alive = drain(self);
    if (alive && connection->in_transaction)
        alive = PQsendQuery(self->link, "ROLLBACK TO downframe") && drain(self);
    if (!alive) {
        postgres_close(connection);
        return false;
    }
    return PQtransactionStatus(self->link) == (connection->in_transaction ? PQTRANS_INTRANS : PQTRANS_IDLE);
}

static bool is_connected(Postgres *self) {
    return self->link || fail(self->base.context, "sqlalchemy.exc.OperationalError",
                              "the connection to the server was lost");
}

static bool postgres_begin(Connection *connection) {
    Postgres *self = (Postgres *)connection;
    connection->in_transaction =
        is_connected(self) &&
        command(self, "BEGIN ISOLATION LEVEL REPEATABLE READ; SAVEPOINT downframe", true);
    return connection->in_transaction;
}

// A commit is never abandoned half way, since its outcome would be unknown.
static bool postgres_end(Connection *connection, bool commit) {
    Postgres *self = (Postgres *)connection;
    connection->in_transaction = false;
    if (!is_connected(self))
        return false;
    if (command(self, commit ? "COMMIT" : "ROLLBACK", false))
        return true;
    if (commit && PQstatus(self->link) == CONNECTION_BAD)
        context_hint(connection->context,
                     "the connection broke during the commit, so its outcome is unknown");
    return false;
}

// When describing, `native_type` is the type's number and modifier, for `postgres_describe_query` to look up.
static Fields result_fields(const Request *request, const PGresult *result) {
    Arena *arena = request->arena;
    Fields fields = {0};
    for (int i = 0; i < PQnfields(result); i++) {
        Field field = {.name = str_copy(arena, str_of(PQfname(result, i))), .nullable = true};
        postgres_classify(PQftype(result, i), &field);
        if (request->describing && field.storage == STORED_OTHER)
            field.native_type = arena_printf(arena, "%u, %d", PQftype(result, i), PQfmod(result, i));
        PUSH(arena, fields, field);
    }
    return fields;
}

static bool receive_row(Postgres *self, Receiver *receiver, Arena *scratch) {
    for (int i = 0; i < (int)receiver->table.width; i++) {
        Column *column = &receiver->table.columns[i];
        Str text = {PQgetvalue(self->result, 0, i), (size_t)PQgetlength(self->result, 0, i)};
        if (PQgetisnull(self->result, 0, i))
            column_append(receiver->arena, column, datum_missing(column->type));
        else if (!postgres_read(self->base.context, scratch, text, receiver->arena, column))
            return false;
    }
    arena_free(scratch);
    return receiver_add_rows(receiver, 1);
}

// Reads the set of rows that `self->result` begins, and leaves that as the result that ends it.
static bool receive_rows(Postgres *self, Request *request, Arena *scratch) {
    Context *context = self->base.context;
    if (request->types && (size_t)PQnfields(self->result) < request->width)
        return fail_internal(context, "PostgreSQL returned too few columns");
    Receiver receiver =
        receiver_start(request, request->types ? (Fields){0} : result_fields(request, self->result));
    while (PQresultStatus(self->result) == PGRES_SINGLE_TUPLE) {
        if (!context_may_continue(context) || !receive_row(self, &receiver, scratch) ||
            !next_result(self, true))
            return false;
    }
    if (PQresultStatus(self->result) != PGRES_TUPLES_OK)
        return fail_result(self, request->from_script);
    return receiver_finish(&receiver);
}

static bool receive_results(Postgres *self, Request *request, Arena *scratch) {
    while (next_result(self, true)) {
        if (!self->result)
            return true;
        ExecStatusType status = PQresultStatus(self->result);
        if (status == PGRES_COPY_IN || status == PGRES_COPY_OUT)
            return refuse(self->base.context, "COPY to or from the client");
        if (status == PGRES_SINGLE_TUPLE || status == PGRES_TUPLES_OK) {
            if (!receive_rows(self, request, scratch))
                return false;
        } else if (status != PGRES_COMMAND_OK && status != PGRES_EMPTY_QUERY) {
            return fail_result(self, request->from_script);
        }
        if (*PQcmdTuples(self->result))
            request->reply.affected = strtoll(PQcmdTuples(self->result), NULL, 10);
    }
    return false;
}

static bool postgres_run(Connection *connection, Request *request) {
    Postgres *self = (Postgres *)connection;
    if (!is_connected(self))
        return false;
    Arena *scratch = arena_open_child(&connection->context->arena);
    Text sql = {scratch};
    if (request->serial)
        text_add(&sql, "SET LOCAL max_parallel_workers_per_gather = 0;\n");
    text_add_str(&sql, request->sql);
    if (request->serial)
        text_add(&sql, "\n; SET LOCAL max_parallel_workers_per_gather TO DEFAULT");
    if (connection->in_transaction && !request->provisional)
        text_add(&sql, "\n; RELEASE downframe; SAVEPOINT downframe");
    request->reply.affected = -1;
    bool ok =
        (PQsendQuery(self->link, text_str(&sql).bytes) && PQsetSingleRowMode(self->link)) || fail_link(self);
    ok = ok && receive_results(self, request, scratch);
    arena_close_child(scratch);
    return ok;
}

static bool postgres_load_begin(Connection *connection, const Load *load, Arena *arena) {
    Postgres *self = (Postgres *)connection;
    Text sql = {arena};
    text_add(&sql, "COPY ");
    sql_add_table(&sql, connection->dialect, load->table);
    text_add(&sql, " FROM STDIN");
    if (!PQsendQuery(self->link, text_str(&sql).bytes))
        return fail_link(self);
    return next_result(self, true) &&
           (PQresultStatus(self->result) == PGRES_COPY_IN || fail_result(self, false));
}

static bool postgres_load_rows(Connection *connection, const Table *batch, Arena *arena) {
    enum {
        PIECE_BYTES = 1 << 20
    };
    Postgres *self = (Postgres *)connection;
    Text data = {arena};
    if (!postgres_write(connection->context, &data, batch))
        return false;
    for (size_t sent = 0; sent < data.length; sent += PIECE_BYTES) {
        size_t left = data.length - sent;
        if (PQputCopyData(self->link, data.bytes + sent, left < PIECE_BYTES ? (int)left : PIECE_BYTES) != 1)
            return fail_link(self);
    }
    return true;
}

static bool postgres_load_end(Connection *connection, int64_t *loaded) {
    Postgres *self = (Postgres *)connection;
    if (PQputCopyEnd(self->link, NULL) != 1)
        return fail_link(self);
    if (!next_result(self, true))
        return false;
    if (PQresultStatus(self->result) != PGRES_COMMAND_OK)
        return fail_result(self, false);
    *loaded = strtoll(PQcmdTuples(self->result), NULL, 10);
    return next_result(self, true);
}

static const char *url_part(const Url *url, const char *option, const char *part, const char *fallback) {
    const char *given = url_option(url, option);
    return given ? given : *part ? part : fallback;
}

static const char *postgres_place(Arena *arena, const Url *url) {
    const char *host = url_part(url, "host", url->host, "localhost");
    if (*host == '/' || strcmp(host, "127.0.0.1") == 0 || strcmp(host, "::1") == 0)
        host = "localhost";
    return arena_printf(arena, "%s:%s/%s", host, url_part(url, "port", url->port, "5432"),
                        url_part(url, "dbname", url->database, url->user));
}

const Driver driver_postgres = {
    .dialect = "postgresql",
    .column_limit = 1664,
    .has_savepoints = true,
    .serial_quantiles = true,
    .percent_parameters = true,
    .in_nothing = "= ANY('{}')",
    .not_in_nothing = "<> ALL('{}')",
    .connection_size = sizeof(Postgres),
    .place = postgres_place,
    .open = postgres_open,
    .close = postgres_close,
    .begin = postgres_begin,
    .end = postgres_end,
    .recover = postgres_recover,
    .run = postgres_run,
    .describe_table = postgres_describe_table,
    .describe_query = postgres_describe_query,
    .list_tables = postgres_list_tables,
    .hold = postgres_hold,
    .load_begin = postgres_load_begin,
    .load_rows = postgres_load_rows,
    .load_end = postgres_load_end,
};

#endif
