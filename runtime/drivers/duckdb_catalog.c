// Describes DuckDB's tables and queries.
#include "runtime/drivers/duckdb_catalog.h"

#include "runtime/drivers/duckdb_values.h"

#include <string.h>

enum {
    DESCRIBED_NAME,
    DESCRIBED_TYPE,
    DESCRIBED_NULLABLE,
    DESCRIBED_KEY
};

// DESCRIBE shows no collation, but a column that has one cannot be compared with text that has another.
static bool has_collation(Connection *connection, Str from, Fields fields, Arena *arena) {
    Text sql = {arena};
    for (size_t i = 0; i < fields.count; i++) {
        if (fields.items[i].type == TYPE_TEXT && fields.items[i].storage == STORED_PLAIN)
            text_printf(&sql, "%s#%zu = '' COLLATE C", sql.length ? ", " : "SELECT ", i + 1);
    }
    if (sql.length == 0)
        return false;
    text_printf(&sql, " FROM %.*s", STR_ARGS(from));
    return !duck_binds(connection, text_str(&sql).bytes);
}

// `what` is a table's name, or a query in parentheses.
static bool describe(Connection *connection, Str what, Arena *arena, Source *source) {
    Arena *scratch = arena_open_child(arena);
    Request request = {str_of(arena_printf(scratch, "DESCRIBE %.*s", STR_ARGS(what))), true,
                       .arena = scratch};
    bool ok = connection_run(connection, &request);
    const Column *columns = request.reply.rows.columns;
    for (size_t row = 0; ok && row < request.reply.rows.length; row++) {
        Field field = duck_field_of_name(arena, column_text(&columns[DESCRIBED_NAME], row),
                                         column_text(&columns[DESCRIBED_TYPE], row));
        // What DESCRIBE says of the constraints under a view or a query need not hold of its result.
        if (source->order == ORDER_BY_POSITION) {
            field.nullable =
                field.type == TYPE_FLOAT || !str_is(column_text(&columns[DESCRIBED_NULLABLE], row), "NO");
            if (str_is(column_text(&columns[DESCRIBED_KEY], row), "PRI"))
                PUSH(arena, source->key, row);
        }
        PUSH(arena, source->fields, field);
    }
    bool is_collated = ok && has_collation(connection, what, source->fields, scratch);
    for (size_t i = 0; is_collated && i < source->fields.count; i++) {
        if (source->fields.items[i].type == TYPE_TEXT)
            source->fields.items[i].storage = STORED_OTHER;
    }
    arena_close_child(scratch);
    return ok;
}

bool duck_describe_query(Connection *connection, Str sql, Arena *arena, Fields *fields) {
    Source source = {.order = ORDER_BY_ALL_COLUMNS};
    bool ok = describe(connection, str_of(arena_printf(arena, "(%.*s\n)", STR_ARGS(sql))), arena, &source);
    *fields = source.fields;
    return ok;
}

// Selects `name`, `is_view` and `temporary` for what is in a schema, which may also name an attached
// database.
static const char *select_tables(Arena *arena, Str schema) {
    const char *where =
        "database_name = 'temp' OR database_name = current_database() AND schema_name = current_schema()";
    if (schema.length)
        where = arena_printf(
            arena,
            "lower(%s) IN (lower(CASE WHEN database_name = current_database() THEN schema_name END),"
            " lower(CASE WHEN schema_name = 'main' THEN database_name END))",
            quote_text(arena, schema));
    return arena_printf(arena,
                        "SELECT name, is_view, temporary FROM (\n"
                        "  SELECT database_name, schema_name, temporary, table_name AS name, false AS "
                        "is_view FROM duckdb_tables()\n"
                        "  UNION ALL SELECT database_name, schema_name, temporary, view_name, true FROM "
                        "duckdb_views() WHERE NOT internal)\n"
                        "WHERE (%s)",
                        where);
}

static bool has_field_named_rowid(const Connection *connection, const Source *source) {
    for (size_t i = 0; i < source->fields.count; i++) {
        if (sql_same_name(connection->dialect, source->fields.items[i].name, STR("rowid")))
            return true;
    }
    return false;
}

// The first listing of tables takes as long as many a query. While names are looked for in one schema alone,
// it is enough that a table's rowid binds. A name with a dot might be taken for a file.
static bool seems_stored(Connection *connection, TableName name, Str spelled, Arena *arena, bool *seems) {
    Table path;
    if (name.schema.length || memchr(name.name.bytes, '.', name.name.length))
        return true;
    if (!connection_query_row(connection, STR("SELECT current_setting('search_path')"),
                              COLUMN_TYPES(TYPE_TEXT), arena, &path))
        return false;
    *seems = column_text(&path.columns[0], 0).length == 0 &&
             duck_binds(connection, arena_printf(arena, "SELECT rowid FROM %.*s", STR_ARGS(spelled)));
    return true;
}

// Sets whether it exists, and whether it is a view.
static bool find_in_listing(Connection *connection, TableName name, Arena *arena, Description *description) {
    Table rows;
    if (!connection_query(connection, str_of(select_tables(arena, name.schema)),
                          COLUMN_TYPES(TYPE_TEXT, TYPE_BOOL, TYPE_BOOL), arena, &rows))
        return false;
    for (size_t row = 0; row < rows.length; row++) {
        bool is_hidden = description->exists && !rows.columns[2].booleans[row];
        if (is_hidden || !sql_same_name(connection->dialect, column_text(&rows.columns[0], row), name.name))
            continue;
        description->exists = true;
        description->entangled = rows.columns[1].booleans[row];
    }
    return true;
}

const char *duck_explain(Connection *connection, Str sql, Arena *arena) {
    Str explain = str_of(arena_printf(arena, "EXPLAIN (FORMAT json) %.*s", STR_ARGS(sql)));
    Table plans; // of each, its kind and its text
    if (!connection_query(connection, explain, COLUMN_TYPES(TYPE_TEXT, TYPE_TEXT), arena, &plans))
        return NULL;
    return plans.length ? str_copy(arena, column_text(&plans.columns[1], 0)).bytes : "";
}

static bool find_limit(Connection *connection, Str view, Arena *arena, bool *has_limit) {
    const char *plan =
        duck_explain(connection, str_of(arena_printf(arena, "FROM %.*s", STR_ARGS(view))), arena);
    *has_limit = plan && (strstr(plan, "LIMIT") || strstr(plan, "TOP_N"));
    return plan != NULL;
}

bool duck_describe_table(Connection *connection, TableName name, Arena *arena, Description *description) {
    *description = (Description){.source.order = ORDER_BY_POSITION};
    Source *source = &description->source;
    if (name.name.length == 0 || memchr(name.name.bytes, 0, name.name.length))
        return true;
    Text table = {arena};
    sql_add_table(&table, connection->dialect, name);
    if (!seems_stored(connection, name, text_str(&table), arena, &description->exists) ||
        (description->exists && !describe(connection, text_str(&table), arena, source)))
        return false;
    if (description->exists && !has_field_named_rowid(connection, source))
        return true;
    *description = (Description){0};
    if (!find_in_listing(connection, name, arena, description))
        return false;
    if (!description->exists)
        return true;
    source->order = description->entangled ? ORDER_BY_ALL_COLUMNS : ORDER_BY_POSITION;
    if (!describe(connection, text_str(&table), arena, source))
        return false;
    if (has_field_named_rowid(connection, source))
        source->order = source->key.count ? ORDER_BY_KEY : ORDER_BY_ALL_COLUMNS;
    return !description->entangled || find_limit(connection, text_str(&table), arena, &source->hides_limit);
}

bool duck_list_tables(Connection *connection, Str schema, bool views, Arena *arena, TableNames *names) {
    const char *sql = arena_printf(arena, "%s AND NOT temporary AND %s is_view ORDER BY name",
                                   select_tables(arena, schema), views ? "" : "NOT");
    Table rows;
    if (!connection_query(connection, str_of(sql), COLUMN_TYPES(TYPE_TEXT), arena, &rows))
        return false;
    *names = names_of_rows(arena, schema, &rows);
    return true;
}
