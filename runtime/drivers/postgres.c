// The PostgreSQL driver, on libpq's asynchronous calls so that it can watch the cancel flag.
//
// A transaction always has one savepoint, which moves past each statement that succeeds. Returning to it
// undoes a failure and nothing else.
#include "runtime/drivers/postgres_catalog.h"
#include "runtime/drivers/postgres_link.h"
#include "runtime/drivers/postgres_values.h"

#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    // How long a server may take to acknowledge a cancelled statement before it is hung up on.
    CANCEL_PATIENCE_SECONDS = 5,
};

bool postgres_fail_link(Postgres *self) {
    const char *message = PQerrorMessage(self->link);
    return fail(self->base.context, "sqlalchemy.exc.OperationalError", "%.*s", (int)strcspn(message, "\n"),
                message);
}

bool postgres_state_is(const Postgres *self, const char *state) {
    const char *found = PQresultErrorField(self->result, PG_DIAG_SQLSTATE);
    return found && strcmp(found, state) == 0;
}

// Where COPY failed, as in "3, column price", or nothing.
static Str failed_cell(const PGresult *result) {
    static const char lead[] = ", line ";
    const char *where = PQresultErrorField(result, PG_DIAG_CONTEXT);
    const char *cell = where && str_starts_with(str_of(where), STR("COPY ")) ? strstr(where, lead) : NULL;
    return cell ? (Str){cell + strlen(lead), strcspn(cell + strlen(lead), ":\n")} : STR("");
}

bool postgres_fail_result(Postgres *self, bool from_script) {
    Context *context = self->base.context;
    const char *state = PQresultErrorField(self->result, PG_DIAG_SQLSTATE);
    const char *message = PQresultErrorField(self->result, PG_DIAG_MESSAGE_PRIMARY);
    const char *detail = PQresultErrorField(self->result, PG_DIAG_MESSAGE_DETAIL);
    const char *hint = PQresultErrorField(self->result, PG_DIAG_MESSAGE_HINT);
    if (!state || !message)
        return postgres_fail_link(self);
    Str cell = failed_cell(self->result);
    fail(context, sql_state_exception(state, from_script || cell.length), "%s%s%.*s%s%s", message,
         cell.length ? ", in row " : "", STR_ARGS(cell), detail ? ": " : "", detail ? detail : "");
    // The server's advice to use CASCADE is for those who wrote the DROP.
    if (!from_script && strcmp(state, "2BP01") == 0)
        hint = "pass if_exists=\"delete_rows\", which keeps the table and what depends on it";
    return hint ? context_hint(context, "%s", hint) : false;
}

bool postgres_socket_is_ready(Postgres *self, short events) {
    struct pollfd socket = {PQsocket(self->link), events};
    return socket.fd < 0 || poll(&socket, 1, POLL_MILLISECONDS) > 0;
}

static void clear_result(Postgres *self) {
    PQclear(self->result);
    self->result = NULL;
}

// False if the connection is lost. TLS may hold bytes that the socket no longer shows, so it reads in any
// case.
static bool exchange(Postgres *self) {
    int pending = PQflush(self->link);
    if (pending < 0)
        return false;
    postgres_socket_is_ready(self, pending ? POLLIN | POLLOUT : POLLIN);
    return PQconsumeInput(self->link);
}

bool postgres_exchange(Postgres *self) {
    return context_may_continue(self->base.context) && (exchange(self) || postgres_fail_link(self));
}

bool postgres_next_result(Postgres *self) {
    clear_result(self);
    while (PQisBusy(self->link)) {
        if (!postgres_exchange(self))
            return false;
    }
    self->result = PQgetResult(self->link);
    return true;
}

bool postgres_command(Postgres *self, const char *sql) {
    if (!PQsendQuery(self->link, sql))
        return postgres_fail_link(self);
    while (postgres_next_result(self)) {
        if (!self->result)
            return true;
        if (PQresultStatus(self->result) != PGRES_COMMAND_OK)
            return postgres_fail_result(self, false);
    }
    return false;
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
    PQfreemem(self->copied);
    self->copied = NULL;
    if (self->link && PQtransactionStatus(self->link) == PQTRANS_ACTIVE)
        cancel_statement(self);
    if (connection->lent)
        postgres_give_back(self);
    else
        PQfinish(self->link);
    self->link = NULL;
    connection->in_transaction = false;
}

// False while the server may have more rows to send.
static bool discard_copied_rows(Postgres *self) {
    int length = 1;
    while (length > 0) {
        PQfreemem(self->copied);
        self->copied = NULL;
        length = PQgetCopyData(self->link, &self->copied, true);
    }
    return length < 0;
}

// Discards what the server has yet to send. False if the connection is lost.
static bool drain(Postgres *self) {
    for (time_t limit = time(NULL) + CANCEL_PATIENCE_SECONDS; time(NULL) <= limit;) {
        bool must_wait = PQisBusy(self->link);
        if (!must_wait) {
            clear_result(self);
            self->result = PQgetResult(self->link);
            if (!self->result)
                return PQstatus(self->link) == CONNECTION_OK;
            ExecStatusType status = PQresultStatus(self->result);
            if (status == PGRES_COPY_IN && PQputCopyEnd(self->link, "abandoned") < 0)
                return false;
            must_wait = status == PGRES_COPY_OUT && !discard_copied_rows(self);
        }
        if (must_wait && !exchange(self))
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
        (latest != PGRES_COPY_IN || atomic_load(&connection->context->cancelled)))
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
        postgres_command(self, "BEGIN ISOLATION LEVEL REPEATABLE READ; SAVEPOINT downframe");
    return connection->in_transaction;
}

// Whether the server has neither done what was sent nor said that it has not.
static bool is_left_in_doubt(const Postgres *self) {
    const char *severity = PQresultErrorField(self->result, PG_DIAG_SEVERITY_NONLOCALIZED);
    return PQstatus(self->link) == CONNECTION_BAD || (severity && strcmp(severity, "ERROR") != 0);
}

// Cancelling does not interrupt this, unless the server then stays silent.
static bool await_answer(Postgres *self) {
    time_t cancelled = 0;
    clear_result(self);
    while (PQisBusy(self->link)) {
        if (!cancelled && atomic_load(&self->base.context->cancelled))
            cancelled = time(NULL);
        if (!exchange(self) || (cancelled && time(NULL) > cancelled + CANCEL_PATIENCE_SECONDS))
            return false;
    }
    self->result = PQgetResult(self->link);
    return true;
}

static bool postgres_end(Connection *connection, bool commit) {
    Postgres *self = (Postgres *)connection;
    connection->in_transaction = false;
    if (!is_connected(self))
        return false;
    bool answered = PQsendQuery(self->link, commit ? "COMMIT" : "ROLLBACK") && await_answer(self);
    if (answered && PQresultStatus(self->result) == PGRES_COMMAND_OK) {
        if (!drain(self))
            postgres_close(connection);
        return true;
    }
    if (answered && !is_left_in_doubt(self))
        return postgres_fail_result(self, false);
    postgres_close(connection);
    return commit ? fail_unknown_outcome(connection->context) : is_connected(self);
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
            !postgres_next_result(self))
            return false;
    }
    if (PQresultStatus(self->result) != PGRES_TUPLES_OK)
        return postgres_fail_result(self, request->from_script);
    return receiver_finish(&receiver);
}

// The result that ends a set of rows says how many the server sent.
static bool check_count(Postgres *self, int64_t received) {
    const char *sent = PQcmdTuples(self->result);
    return !*sent || strtoll(sent, NULL, 10) == received ||
           fail(self->base.context, "sqlalchemy.exc.OperationalError",
                "the server read %s rows, but %" PRId64 " arrived", sent, received);
}

static bool receive_results(Postgres *self, Request *request, bool copies, Arena *scratch) {
    while (postgres_next_result(self)) {
        if (!self->result)
            return true;
        ExecStatusType status = PQresultStatus(self->result);
        if (status == PGRES_COPY_IN || (status == PGRES_COPY_OUT && !copies))
            return refuse(self->base.context, "COPY to or from the client");
        if (status == PGRES_SINGLE_TUPLE || status == PGRES_TUPLES_OK || status == PGRES_COPY_OUT) {
            int64_t before = request->fetched;
            if (!(copies ? postgres_receive_copy : receive_rows)(self, request, scratch) ||
                !check_count(self, request->fetched - before))
                return false;
        } else if (status != PGRES_COMMAND_OK && status != PGRES_EMPTY_QUERY) {
            return postgres_fail_result(self, request->from_script);
        }
        if (*PQcmdTuples(self->result))
            request->reply.affected = strtoll(PQcmdTuples(self->result), NULL, 10);
    }
    return false;
}

static bool send_request(Postgres *self, const Request *request, bool copies, Arena *scratch) {
    Text sql = {scratch};
    if (request->serial)
        text_add(&sql, "SET LOCAL max_parallel_workers_per_gather = 0;\n");
    // It takes such rows for very few, and would loop over one side of a join for each row of the other.
    if (request->joins_blindly)
        text_add(&sql, "SET LOCAL enable_nestloop = off;\n");
    text_add(&sql, copies ? "COPY (" : "");
    text_add_str(&sql, request->sql);
    text_add(&sql, copies ? "\n) TO STDOUT (FORMAT binary)" : "");
    if (request->serial)
        text_add(&sql, "\n; SET LOCAL max_parallel_workers_per_gather TO DEFAULT");
    if (request->joins_blindly)
        text_add(&sql, "\n; SET LOCAL enable_nestloop TO DEFAULT");
    if (self->base.in_transaction && !request->provisional)
        text_add(&sql, "\n; RELEASE downframe; SAVEPOINT downframe");
    return (PQsendQuery(self->link, text_str(&sql).bytes) && PQsetSingleRowMode(self->link)) ||
           postgres_fail_link(self);
}

static bool postgres_run(Connection *connection, Request *request) {
    Postgres *self = (Postgres *)connection;
    if (!is_connected(self))
        return false;
    Arena *scratch = arena_open_child(&connection->context->arena);
    request->reply.affected = -1;
    bool copies = request->sink && request->types && request->width && !request->from_script;
    bool ok = (!copies || postgres_can_copy_out(self, request, scratch, &copies)) &&
              send_request(self, request, copies, scratch) && receive_results(self, request, copies, scratch);
    arena_close_child(scratch);
    // Outside a transaction, a statement commits by itself.
    if (!ok && request->from_script && !request->describing && !connection->in_transaction &&
        is_left_in_doubt(self))
        return fail_unknown_outcome(connection->context);
    return ok;
}

const Driver driver_postgres = {
    POSTGRES_TRAITS,
    .loads_any_table = true,
    .connection_size = sizeof(Postgres),
    .place = postgres_place,
    .open = postgres_open,
    .close = postgres_close,
    .begin = postgres_begin,
    .end = postgres_end,
    .recover = postgres_recover,
    .run = postgres_run,
    .describe_query = postgres_describe_query,
    .claim = postgres_claim,
    .load_begin = postgres_load_begin,
    .load_rows = postgres_load_rows,
    .load_end = postgres_load_end,
};
