// Loads the tables into DuckDB and PostgreSQL.
#include "tests/runner/databases.h"

#include "tests/runner/files.h"

#include <duckdb.h>
#include <string.h>
#include <unistd.h>

Str image_build(Arena *arena, const char *path, Str tables_sql) {
    duckdb_config config;
    duckdb_database database;
    duckdb_connection connection;
    duckdb_result result;
    // The smallest blocks make a file that is cheap to copy for every case.
    if (duckdb_create_config(&config) || duckdb_set_config(config, "default_block_size", "16384") ||
        duckdb_open_ext(path, &database, config, NULL) || duckdb_connect(database, &connection))
        die("DuckDB cannot create %s", path);
    if (duckdb_query(connection, tables_sql.bytes, &result))
        die("DuckDB cannot load the tables: %s", duckdb_result_error(&result));
    duckdb_destroy_result(&result);
    duckdb_disconnect(&connection);
    duckdb_close(&database);
    duckdb_destroy_config(&config);
    return file_read(arena, path);
}

static void execute(PGconn *connection, const char *sql) {
    PGresult *result = PQexec(connection, sql);
    if (PQresultStatus(result) != PGRES_COMMAND_OK)
        die("PostgreSQL: %s", PQerrorMessage(connection));
    PQclear(result);
}

static PGconn *connect_to(const char *url) {
    PGconn *connection = PQconnectdb(url);
    if (PQstatus(connection) != CONNECTION_OK)
        die("PostgreSQL: %s", PQerrorMessage(connection));
    execute(connection, "SET client_min_messages = error; SET client_encoding = UTF8");
    return connection;
}

static void execute_on_server(const Sandbox *sandbox, const char *sql) {
    PGconn *connection = connect_to(sandbox->server);
    execute(connection, sql);
    PQfinish(connection);
}

static void create(Sandbox *sandbox) {
    Arena *arena = sandbox->arena;
    const char *authority = strstr(sandbox->server, "://");
    if (!authority)
        die("DOWNFRAME_TEST_POSTGRES should look like postgresql://USER@HOST:PORT/DATABASE");
    authority += strlen("://");
    const char *path = authority + strcspn(authority, "/?");
    sandbox->name = arena_printf(arena, "downframe_cases_%d", (int)getpid());
    sandbox->url = arena_printf(arena, "%.*s/%s%s", (int)(path - sandbox->server), sandbox->server,
                                sandbox->name, strchrnul(path, '?'));
    execute_on_server(sandbox, arena_printf(arena, "CREATE DATABASE %s", sandbox->name));
    sandbox->connection = connect_to(sandbox->url);
}

const char *sandbox_prepare(Sandbox *sandbox, Str program) {
    if (!sandbox->connection)
        create(sandbox);
    if (!sandbox->clean) {
        execute(sandbox->connection, "DROP SCHEMA public CASCADE; CREATE SCHEMA public");
        execute(sandbox->connection, sandbox->tables_sql.bytes);
    }
    sandbox->clean = !strstr(program.bytes, "scratch") && !strstr(program.bytes, "to_sql") &&
                     !strstr(program.bytes, "exec");
    return sandbox->url;
}

void sandbox_drop(Sandbox *sandbox) {
    if (!sandbox->connection)
        return;
    PQfinish(sandbox->connection);
    execute_on_server(sandbox, arena_printf(sandbox->arena, "DROP DATABASE %s WITH (FORCE)", sandbox->name));
}
