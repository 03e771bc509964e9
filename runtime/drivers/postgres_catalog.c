// Reads schemas from PostgreSQL's catalog.
//
// The server resolves names with the latest catalog, but a query of the catalog's tables sees the snapshot's.
// Where the two disagree, the table is newer than the snapshot, and its rows would be invisible.
#include "runtime/drivers/postgres_catalog.h"

#include "runtime/drivers/postgres_values.h"

#include <string.h>

enum {
    COLUMN_KIND,
    COLUMN_HAS_CHILDREN,
    COLUMN_ENTANGLED,
    COLUMN_NAME,
    COLUMN_TYPE,
    COLUMN_NATIVE_TYPE,
    COLUMN_IS_TEXT,
    COLUMN_NOT_NULL,
    COLUMN_KEY_PLACE,
};

// NOT NULL need not hold of a foreign table, of a table's heirs, or where it was added as NOT VALID.
#define DESCRIBE_TABLE                                                                                       \
    "SELECT c.relkind::text, c.relhassubclass,\n"                                                            \
    "  c.relispartition OR c.relhasrules OR c.relrowsecurity\n"                                              \
    "    OR EXISTS (SELECT FROM pg_trigger g WHERE g.tgrelid = c.oid AND NOT g.tgisinternal),\n"             \
    "  a.attname::text, CASE t.typtype WHEN 'd' THEN t.typbasetype ELSE t.oid END::int8,\n"                  \
    "  format_type(a.atttypid, a.atttypmod), t.typcategory IN ('S', 'E'),\n"                                 \
    "  a.attnotnull AND (c.relkind = 'p' OR c.relkind = 'r' AND NOT c.relhassubclass) AND NOT EXISTS (\n"    \
    "    SELECT FROM pg_constraint k WHERE k.conrelid = c.oid AND k.contype = 'n' AND NOT "                  \
    "k.convalidated),\n"                                                                                     \
    "  (SELECT array_position(k.conkey, a.attnum) FROM pg_constraint k\n"                                    \
    "   WHERE k.conrelid = c.oid AND k.contype = 'p')\n"                                                     \
    "FROM to_regclass(%s) AS r\n"                                                                            \
    "LEFT JOIN pg_class c ON c.oid = r\n"                                                                    \
    "LEFT JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped\n"               \
    "LEFT JOIN pg_type t ON t.oid = a.atttypid\n"                                                            \
    "WHERE r IS NOT NULL ORDER BY a.attnum"

// Among the tables that this session has locked, one whose file is not the one that the snapshot knows.
#define FIND_REPLACED                                                                                        \
    "SELECT l.relation::regclass::text FROM pg_locks l LEFT JOIN pg_class c ON c.oid = l.relation\n"         \
    "WHERE l.pid = pg_backend_pid() AND l.locktype = 'relation' AND c.relfilenode IS DISTINCT FROM 0\n"      \
    "  AND coalesce(c.relfilenode, 0) <> pg_relation_filenode(l.relation)\n"                                 \
    "  AND pg_index_has_property(l.relation, 'clusterable') IS NULL LIMIT 1"

enum {
    LONGEST_NAME = 63
};

static Datum cell(const Table *rows, size_t column, size_t row) {
    return column_get(NULL, &rows->columns[column], row);
}

static bool is_true(Datum datum) {
    return !datum.missing && datum.boolean;
}

static Field read_field(Arena *arena, const Table *rows, size_t row) {
    Field field = {
        .name = str_copy(arena, cell(rows, COLUMN_NAME, row).text),
        .native_type = str_copy(arena, cell(rows, COLUMN_NATIVE_TYPE, row).text).bytes,
    };
    if (!postgres_classify((unsigned)cell(rows, COLUMN_TYPE, row).integer, &field) &&
        is_true(cell(rows, COLUMN_IS_TEXT, row)))
        field.type = TYPE_TEXT;
    field.nullable =
        !is_true(cell(rows, COLUMN_NOT_NULL, row)) || field.type == TYPE_FLOAT || field.type == TYPE_DECIMAL;
    return field;
}

static void read_key(Arena *arena, const Table *rows, Source *source) {
    for (size_t place = 1; source->key.count + 1 == place; place++) {
        for (size_t row = 0; row < rows->length; row++) {
            if (cell(rows, COLUMN_KEY_PLACE, row).integer == (int64_t)place)
                PUSH(arena, source->key, row);
        }
    }
}

static void read_description(Arena *arena, const Table *rows, Description *description) {
    Source *source = &description->source;
    Str letter = cell(rows, COLUMN_KIND, 0).text;
    char kind = letter.length ? letter.bytes[0] : '?';
    bool has_children = is_true(cell(rows, COLUMN_HAS_CHILDREN, 0));
    description->exists = strchr("rmpvf", kind) != NULL;
    description->entangled = kind != 'r' || has_children || is_true(cell(rows, COLUMN_ENTANGLED, 0));
    for (size_t row = 0; row < rows->length && !cell(rows, COLUMN_NAME, row).missing; row++)
        PUSH(arena, source->fields, read_field(arena, rows, row));
    // A key holds across partitions, but not across tables that merely inherit.
    if (kind == 'p' || !has_children)
        read_key(arena, rows, source);
    if ((kind == 'r' && !has_children) || kind == 'm')
        source->order = ORDER_BY_POSITION;
    else
        source->order = source->key.count ? ORDER_BY_KEY : ORDER_BY_ALL_COLUMNS;
}

bool postgres_describe_table(Connection *connection, TableName name, Arena *arena, Description *description) {
    *description = (Description){0};
    // The server would cut a longer name, and might then find another table.
    if (name.name.length == 0 || name.name.length > LONGEST_NAME ||
        memchr(name.name.bytes, 0, name.name.length))
        return true;
    Arena *scratch = arena_open_child(arena);
    Text table = {scratch};
    sql_add_table(&table, connection->dialect, name);
    Str sql = str_of(arena_printf(scratch, DESCRIBE_TABLE, quote_text(scratch, text_str(&table))));
    Table rows;
    ColumnTypes types = COLUMN_TYPES(TYPE_TEXT, TYPE_BOOL, TYPE_BOOL, TYPE_TEXT, TYPE_INT, TYPE_TEXT,
                                     TYPE_BOOL, TYPE_BOOL, TYPE_INT);
    bool ok = connection_query(connection, sql, types, scratch, &rows);
    if (ok && rows.length > 0) {
        description->outdated = cell(&rows, COLUMN_KIND, 0).missing;
        if (!description->outdated)
            read_description(arena, &rows, description);
    }
    arena_close_child(scratch);
    return ok;
}

// A result names its columns' types only by number, which the driver leaves in `native_type`.
static bool name_types(Connection *connection, Arena *arena, Fields fields) {
    Text sql = {arena};
    for (size_t i = 0; i < fields.count; i++) {
        if (fields.items[i].storage == STORED_OTHER)
            text_printf(&sql, "%s(%zu, %s)", sql.length ? ", " : "", i, fields.items[i].native_type);
        fields.items[i].native_type = NULL;
    }
    if (sql.length == 0)
        return true;
    Table rows;
    const char *query =
        arena_printf(arena,
                     "SELECT place, format_type(t.oid, modifier), t.typcategory IN ('S', 'E')\n"
                     "FROM (VALUES %s) AS c(place, type, modifier) JOIN pg_type t ON t.oid = type::oid",
                     text_str(&sql).bytes);
    if (!connection_query(connection, str_of(query), COLUMN_TYPES(TYPE_INT, TYPE_TEXT, TYPE_BOOL), arena,
                          &rows))
        return false;
    for (size_t row = 0; row < rows.length; row++) {
        size_t place = (size_t)cell(&rows, 0, row).integer;
        if (place >= fields.count)
            return fail_odd_reply(connection, "rows");
        Field *field = &fields.items[place];
        field->native_type = str_copy(arena, cell(&rows, 1, row).text).bytes;
        if (is_true(cell(&rows, 2, row)))
            field->type = TYPE_TEXT;
    }
    return true;
}

bool postgres_describe_query(Connection *connection, Str sql, Arena *arena, Fields *fields) {
    const char *probe = arena_printf(arena, "SELECT * FROM (%.*s) AS q LIMIT 0", STR_ARGS(sql));
    Request request = {.sql = str_of(probe), .from_script = true, .describing = true, .arena = arena};
    if (!connection_run(connection, &request))
        return false;
    *fields = request.reply.fields;
    return name_types(connection, arena, *fields);
}

bool postgres_list_tables(Connection *connection, Str schema, bool views, Arena *arena, TableNames *names) {
    const char *where = "pg_table_is_visible(c.oid) AND n.nspname <> 'pg_catalog'";
    if (schema.length)
        where = arena_printf(arena, "n.nspname = %s", quote_text(arena, schema));
    const char *sql =
        arena_printf(arena,
                     "SELECT c.relname::text FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace\n"
                     "WHERE c.relkind IN (%s) AND c.relpersistence <> 't' AND %s ORDER BY c.relname",
                     views ? "'v'" : "'r', 'p'", where);
    Table rows;
    if (!connection_query(connection, str_of(sql), COLUMN_TYPES(TYPE_TEXT), arena, &rows))
        return false;
    *names = names_of_rows(arena, schema, &rows);
    return true;
}

bool postgres_hold(Connection *connection, const Source *source, Arena *arena, const char **replaced) {
    Text sql = {arena};
    // Planning a query locks every table under it, through views and partitions.
    if (source) {
        text_add(&sql, "SELECT FROM ");
        if (source->table.name.length)
            sql_add_table(&sql, connection->dialect, source->table);
        else
            text_printf(&sql, "(%.*s) AS q", STR_ARGS(source->sql));
        text_add(&sql, " LIMIT 0;\n");
    }
    text_add(&sql, FIND_REPLACED);
    Table rows;
    if (!connection_query(connection, text_str(&sql), COLUMN_TYPES(TYPE_TEXT), arena, &rows))
        return false;
    *replaced = rows.length ? str_copy(arena, cell(&rows, 0, 0).text).bytes : NULL;
    return true;
}
