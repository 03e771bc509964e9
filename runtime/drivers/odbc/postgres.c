// PostgreSQL through psqlODBC, with the catalog queries of the libpq driver.
#include "runtime/drivers/odbc/odbc.h"
#include "runtime/drivers/postgres_catalog.h"
#include "runtime/drivers/postgres_values.h"

#include <stdlib.h>

#define FETCH_BLOCK "FETCH 4096 FROM downframe"

enum {
    FETCH_ROWS = 4096
};

static bool prepare(Odbc *self, Arena *arena) {
    (void)arena;
    return odbc_command(self, POSTGRES_SESSION_SETTINGS);
}

// psqlODBC holds a whole result in memory, so rows that stream come through a cursor.
static bool stream(Connection *connection, Request *request) {
    Odbc *self = (Odbc *)connection;
    if (!odbc_set_savepoint(self) ||
        !odbc_command(self, arena_printf(request->arena, "DECLARE downframe NO SCROLL CURSOR FOR\n%.*s",
                                         STR_ARGS(request->sql))))
        return false;
    int64_t before = 0;
    do {
        before = request->fetched;
        if (!odbc_command(self, FETCH_BLOCK) || !odbc_receive(self, request))
            return false;
    } while (request->fetched - before == FETCH_ROWS);
    return odbc_command(self, "CLOSE downframe");
}

static bool run(Connection *connection, Request *request) {
    Odbc *self = (Odbc *)connection;
    if (request->sink && connection->in_transaction)
        return stream(connection, request);
    if (!request->serial)
        return odbc_run(connection, request);
    return odbc_set_savepoint(self) && odbc_command(self, "SET LOCAL max_parallel_workers_per_gather = 0") &&
           odbc_run(connection, request) &&
           odbc_command(self, "SET LOCAL max_parallel_workers_per_gather TO DEFAULT");
}

// ODBC's types would lose arrays, intervals and zones, so the server is asked for its own.
static bool describe_query(Connection *connection, Str sql, Arena *arena, Fields *fields) {
    if (!odbc_probe_fields(connection, sql, arena, fields))
        return false;
    Text names = {arena};
    Text types = {arena};
    for (size_t i = 0; i < fields->count; i++) {
        text_printf(&names, "%sc%zu", i ? ", " : "", i);
        text_printf(&types, "%spg_typeof(c%zu)", i ? ", " : "", i);
    }
    Table rows = {0};
    const char *query = arena_printf(
        arena,
        "SELECT CASE t.typtype WHEN 'd' THEN t.typbasetype ELSE t.oid END::int8, format_type(t.oid, -1),\n"
        "  (t.typcategory IN ('S', 'E'))::int\n"
        "FROM (SELECT) AS one LEFT JOIN (SELECT * FROM (%.*s\n) AS q LIMIT 0) AS q(%s) ON true,\n"
        "  unnest(ARRAY[%s]) WITH ORDINALITY AS c(type, place) JOIN pg_type t ON t.oid = type ORDER BY place",
        STR_ARGS(sql), text_str(&names).bytes, text_str(&types).bytes);
    if (fields->count && !odbc_texts((Odbc *)connection, query, 3, arena, &rows))
        return false;
    if (rows.length != fields->count)
        return fail_odd_reply(connection, "rows");
    for (size_t i = 0; i < rows.length; i++) {
        Field *field = &fields->items[i];
        postgres_classify((unsigned)strtoul(odbc_cell(arena, &rows, 0, i), NULL, 10), field);
        if (field->storage != STORED_OTHER)
            continue;
        field->native_type = odbc_cell(arena, &rows, 1, i);
        field->type = *odbc_cell(arena, &rows, 2, i) == '1' ? TYPE_TEXT : field->type;
    }
    return true;
}

// A table that is not there cannot be locked, so its name is, as by the libpq driver.
static bool claim(Connection *connection, TableName table, Claim what, Arena *arena) {
    Text sql = {arena};
    if (what == CLAIM_NAME) {
        text_printf(&sql, "SELECT pg_advisory_xact_lock(hashtext(%s), hashtext(%s))",
                    table.schema.length ? quote_text(arena, table.schema) : "current_schema()",
                    quote_text(arena, table.name));
    } else {
        text_add(&sql, "LOCK TABLE ");
        sql_add_table(&sql, connection->dialect, table);
        text_add(&sql, " IN SHARE ROW EXCLUSIVE MODE");
    }
    return odbc_set_savepoint((Odbc *)connection) && odbc_command((Odbc *)connection, text_str(&sql).bytes);
}

static const Driver driver = {
    ODBC_DRIVER, POSTGRES_TRAITS, .place = odbc_place,
    .run = run,  .claim = claim,  .describe_query = describe_query,
};

// Protocol=7.4-0 leaves savepoints to us.
const Flavor flavor_postgres = {
    &driver,
    "PostgreSQL",
    "PostgreSQL",
    "odbc-postgresql",
    {14, 0},
    "Protocol=7.4-0;UseDeclareFetch=0;UseServerSidePrepare=0;BoolsAsChar=0;LFConversion=0;"
    "ByteaAsLongVarBinary=1;",
    .prepare = prepare,
    .begin = "BEGIN ISOLATION LEVEL REPEATABLE READ",
    .reads_can_abort = true,
    .holds_intervals = true,
    .floats_as_text = true,
    .rereads_cells = true,
};
