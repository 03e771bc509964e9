// The engines under test, as another client sees them. To add one, add a row here, and to faults.sh its
// server.
#include "tests/faults/faults.h"

#include <poll.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PAUSE_MILLISECONDS = 2,
    MOST_PAUSES = 15000,
};

#define OTHER_SESSIONS "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"

#define OTHER_THREADS "FROM information_schema.processlist WHERE host LIKE '127.%' AND id <> connection_id()"

static const Product products[] = {
    {"sqlite", "SELECT count(*) FROM sqlite_schema WHERE name LIKE 'downframe%'"},
    {
        "mariadb",
        "SELECT count(*) FROM information_schema.tables WHERE table_schema = database() AND table_name LIKE "
        "'downframe%'",
        "SELECT count(*) " OTHER_THREADS,
        "SELECT coalesce(concat('KILL ', max(id)), 'DO 0') " OTHER_THREADS,
        .terminates_by_answer = true,
    },
    {"duckdb", "SELECT count(*) FROM information_schema.tables WHERE table_name LIKE 'downframe%'"},
    {
        "postgresql",
        "SELECT count(*) FROM pg_class WHERE relname LIKE 'downframe%'",
        "SELECT count(*) " OTHER_SESSIONS,
        "SELECT count(pg_terminate_backend(pid)) " OTHER_SESSIONS,
        // Autovacuum drops the temporary tables of sessions that a crash ended.
        "DO $$ DECLARE t regclass; BEGIN FOR t IN SELECT oid FROM pg_class WHERE relpersistence = 't' AND "
        "relkind = 'r' LOOP EXECUTE 'DROP TABLE ' || t; END LOOP; END $$",
    },
};

Side side_of(Bench *bench, const char *url) {
    Side side = {.url = url};
    if (!url_parse(&bench->context, &bench->context.arena, url, &side.parts))
        give_up("%s", bench->context.error.message);
    // The only connection strings are PostgreSQL's.
    bool is_odbc = strcmp(side.parts.dialect, "odbc") == 0;
    side.port = is_odbc ? url_option(&side.parts, "Port") : side.parts.port;
    for (size_t i = 0; i < COUNT_OF(products); i++) {
        if (strcmp(products[i].dialect, is_odbc ? "postgresql" : side.parts.dialect) == 0)
            side.product = &products[i];
    }
    if (!side.product)
        give_up("sides.c has no row for %s", side.parts.dialect);
    return side;
}

bool side_is_served(const Side *side) {
    return side->product->sessions != NULL;
}

Connection *side_connect(Bench *bench, const Side *side) {
    Context *context = &bench->context;
    const Driver *driver = driver_find(context, side->parts.dialect);
    for (int pauses = 0; driver && pauses < MOST_PAUSES; pauses++) {
        context_clear_error(context);
        Connection *connection = connection_new(context, driver, &side->parts);
        if (driver->open(connection, true))
            return connection;
        driver->close(connection);
        if (!side_is_served(side))
            break;
        poll(NULL, 0, PAUSE_MILLISECONDS);
    }
    give_up("%s", context->error.message);
}

const char *side_ask(Connection *connection, const char *sql) {
    Arena *arena = &connection->context->arena;
    Table rows;
    if (!connection_query(connection, str_of(sql), (ColumnTypes){0}, arena, &rows))
        give_up("%s: %s", sql, connection->context->error.message);
    Text text = {arena};
    for (size_t i = 0; rows.length && i < rows.width; i++) {
        datum_print(&text, column_get(arena, &rows.columns[i], 0));
        text_add_byte(&text, ' ');
    }
    return text_str(&text).bytes;
}

void side_await_quiet(const Side *side, Connection *connection) {
    for (int pauses = 0; side_is_served(side); pauses++) {
        if (strcmp(side_ask(connection, side->product->sessions), "0 ") == 0)
            return;
        if (pauses == MOST_PAUSES)
            give_up("a session outlived its client");
        poll(NULL, 0, PAUSE_MILLISECONDS);
    }
}

void side_terminate(Bench *bench, const Side *side) {
    Connection *connection = side_connect(bench, side);
    const char *answer = side_ask(connection, side->product->terminate);
    if (side->product->terminates_by_answer)
        side_ask(connection, answer);
    connection->driver->close(connection);
}

void side_restart(Bench *bench, const Side *side) {
    const char *words[] = {"bash", "-c",
                           arena_printf(&bench->context.arena, "restart_%s", side->product->dialect), NULL};
    pid_t shell = 0;
    int status = 0;
    if (posix_spawnp(&shell, words[0], NULL, NULL, (char *const *)words, environ) != 0 ||
        waitpid(shell, &status, 0) != shell || status != 0)
        give_up("%s failed", words[2]);
}
