// Connects to PostgreSQL. What the URL leaves out, libpq takes from its environment variables and files.
#include "runtime/drivers/postgres_catalog.h"
#include "runtime/drivers/postgres_link.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_CONNECT_SECONDS = 60
};

#define WATCH_SETTING "SET client_connection_check_interval = 500"
// What a connection of our own gets from its parameters and its notice processor.
#define LENT_SETTINGS "SET client_encoding = 'UTF8'; SET client_min_messages = error"

// Gives the statements that undo those settings and drop the engine's temporary tables.
static const char select_restore[] =
    "SELECT string_agg(format('SELECT set_config(%L, %L, false);', name, current_setting(name)), '') || $q$"
    "DO $$DECLARE t regclass; BEGIN FOR t IN SELECT oid FROM pg_class WHERE relnamespace = "
    "pg_my_temp_schema() "
    "AND relkind = 'r' AND starts_with(relname, 'downframe_') LOOP EXECUTE 'DROP TABLE ' || t; END LOOP; "
    "END$$"
    "$q$ FROM pg_settings WHERE strpos($q$" POSTGRES_SESSION_SETTINGS WATCH_SETTING LENT_SETTINGS
    "$q$, 'SET ' || name || ' ') > 0";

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

// libpq gives no code for a failed connection, only words.
static bool may_pass(const char *message) {
    static const char *const causes[] = {
        "Connection refused",
        "Connection reset",
        "timed out",
        "did not answer",
        "No route to host",
        "is unreachable",
        "Is the server running locally",
        "server closed the connection",
        "Temporary failure",
        "the database system is",
        "too many clients",
        "too many connections",
        "remaining connection slots",
    };
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        if (strstr(message, causes[i]))
            return true;
    }
    return false;
}

static bool fail_connect(Postgres *self, const char *message) {
    Context *context = self->base.context;
    const char *hint = connect_hint(self, message);
    self->base.may_answer_later = may_pass(message);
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
static long connect_seconds(Postgres *self) {
    long seconds = DEFAULT_CONNECT_SECONDS;
    PQconninfoOption *options = PQconninfo(self->link);
    for (const PQconninfoOption *option = options; option && option->keyword; option++) {
        if (strcmp(option->keyword, "connect_timeout") == 0 && option->val)
            seconds = strtol(option->val, NULL, 10);
    }
    PQconninfoFree(options);
    return seconds;
}

// Otherwise the statement of a killed client runs to its end, and keeps its locks. A server on a system
// that cannot do this rejects the setting.
static bool ask_to_be_watched(Postgres *self) {
    if (postgres_command(self, WATCH_SETTING))
        return true;
    if (!postgres_state_is(self, "22023") && !postgres_state_is(self, "42704"))
        return false;
    context_clear_error(self->base.context);
    return postgres_next_result(self);
}

static bool borrow(Postgres *self) {
    Context *context = self->base.context;
    PGconn *link = self->base.lent;
    if (PQtransactionStatus(link) != PQTRANS_IDLE || PQpipelineStatus(link) != PQ_PIPELINE_OFF)
        return context_fail(context, STATUS_USAGE, NULL,
                            "the connection is closed, busy or in a transaction");
    self->link = link;
    self->was_nonblocking = PQisnonblocking(link);
    self->result = PQexec(link, select_restore);
    if (PQresultStatus(self->result) != PGRES_TUPLES_OK)
        return postgres_fail_result(self, false);
    self->restore = str_copy(&context->arena, str_of(PQgetvalue(self->result, 0, 0))).bytes;
    Url url = {.user = PQuser(link), .host = PQhost(link), .port = PQport(link), .database = PQdb(link)};
    self->base.lent_place = postgres_place(&context->arena, &url);
    return postgres_command(self, LENT_SETTINGS);
}

// Each `PQexec` first ends any COPY and discards what is left of the last statement.
void postgres_give_back(Postgres *self) {
    if (!self->link)
        return;
    PQsetnonblocking(self->link, false);
    if (PQtransactionStatus(self->link) != PQTRANS_IDLE)
        PQclear(PQexec(self->link, "ROLLBACK"));
    if (self->restore)
        PQclear(PQexec(self->link, self->restore));
    PQsetnonblocking(self->link, self->was_nonblocking);
}

static bool connect_anew(Postgres *self) {
    Connection *connection = &self->base;
    start_connecting(self);
    long seconds = connect_seconds(self);
    long waited = 0;
    PostgresPollingStatusType step = PGRES_POLLING_WRITING;
    while (step != PGRES_POLLING_OK) {
        if (PQstatus(self->link) == CONNECTION_BAD)
            return fail_connect(self, PQerrorMessage(self->link));
        if (!context_may_continue(connection->context))
            return false;
        if (seconds > 0 && waited / 1000 >= seconds)
            return fail_connect(self, "the server did not answer in time");
        if (postgres_socket_is_ready(self, step == PGRES_POLLING_READING ? POLLIN : POLLOUT))
            step = PQconnectPoll(self->link);
        else
            waited += POLL_MILLISECONDS;
    }
    return true;
}

bool postgres_open(Connection *connection, bool create) {
    (void)create;
    Postgres *self = (Postgres *)connection;
    if (!(connection->lent ? borrow(self) : connect_anew(self)))
        return false;
    if (PQsetnonblocking(self->link, true) != 0)
        return postgres_fail_link(self);
    return postgres_command(self, POSTGRES_SESSION_SETTINGS) && ask_to_be_watched(self);
}

static const char *url_part(const Url *url, const char *option, const char *part, const char *fallback) {
    const char *given = url_option(url, option);
    return given ? given : *part ? part : fallback;
}

const char *postgres_place(Arena *arena, const Url *url) {
    const char *host = url_part(url, "host", url->host, "localhost");
    if (*host == '/' || strcmp(host, "127.0.0.1") == 0 || strcmp(host, "::1") == 0)
        host = "localhost";
    return arena_printf(arena, "%s:%s/%s", host, url_part(url, "port", url->port, "5432"),
                        url_part(url, "dbname", url->database, url->user));
}
