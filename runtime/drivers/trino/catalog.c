// Describes Trino's tables and queries.
#include "dialects/trino/names.h"
#include "runtime/drivers/trino/trino.h"

// Where a schema's tables are listed. The names are SQL, and in the lower case that Trino keeps them in.
typedef struct Listing {
    const char *catalog;      // as a name
    const char *catalog_text; // as a literal, like `schema`
    const char *schema;
} Listing;

static const char *lower_literal(Arena *arena, Str name) {
    return arena_printf(arena, "lower(%s)", quote_text(arena, name));
}

static bool find_listing(Trino *self, Str schema, Arena *arena, Listing *listing) {
    ptrdiff_t dot = str_find(schema, STR("."), 0);
    Str catalog = dot > 0 ? str_slice(schema, 0, (size_t)dot) : trino_catalog(self);
    schema =
        schema.length ? str_slice(schema, dot > 0 ? (size_t)dot + 1 : 0, schema.length) : trino_schema(self);
    if (!catalog.length || !schema.length) {
        fail(self->base.context, "sqlalchemy.exc.ProgrammingError",
             "the connection to Trino has no %s to look for tables in",
             catalog.length ? "schema" : "catalog");
        return context_hint(self->base.context,
                            "name both in the URL: trino://user@host:port/catalog/schema");
    }
    Text name = {arena};
    sql_add_name(&name, self->base.dialect, catalog);
    *listing = (Listing){text_str(&name).bytes, lower_literal(arena, catalog), lower_literal(arena, schema)};
    return true;
}

// The rows of the one query that describes a table, by their first cell. The rest are its columns, from 1.
enum {
    ROW_OF_COMMENT = -1,
    ROW_OF_VIEW = 0,
};

bool trino_describe_table(Connection *connection, TableName name, Arena *arena, Description *description) {
    *description = (Description){.source.order = ORDER_BY_ALL_COLUMNS};
    Listing in;
    if (name.name.length == 0 || str_find(name.name, STR("\0"), 0) >= 0)
        return true;
    if (!find_listing((Trino *)connection, name.schema, arena, &in))
        return false;
    const char *which =
        arena_printf(arena, "%s AND table_name = %s", in.schema, lower_literal(arena, name.name));
    const char *sql = arena_printf(
        arena,
        "SELECT ordinal_position, column_name, data_type, is_nullable FROM %s.information_schema.columns "
        "WHERE table_schema = %s\n"
        "UNION ALL SELECT %d, '', '', '' FROM %s.information_schema.views WHERE table_schema = %s\n"
        "UNION ALL SELECT %d, comment, '', '' FROM system.metadata.table_comments WHERE catalog_name = %s "
        "AND schema_name = %s\n"
        "ORDER BY 1",
        in.catalog, which, ROW_OF_VIEW, in.catalog, which, ROW_OF_COMMENT, in.catalog_text, which);
    Table rows;
    if (!connection_query(connection, str_of(sql), COLUMN_TYPES(TYPE_INT, TYPE_TEXT, TYPE_TEXT, TYPE_TEXT),
                          arena, &rows))
        return false;
    Fields *fields = &description->source.fields;
    Str comment = {0};
    for (size_t row = 0; row < rows.length; row++) {
        int64_t kind = rows.columns[0].integers[row];
        comment = kind == ROW_OF_COMMENT ? column_text(&rows.columns[1], row) : comment;
        description->entangled |= kind == ROW_OF_VIEW;
        if (kind <= ROW_OF_VIEW)
            continue;
        Field field =
            trino_field(arena, column_text(&rows.columns[1], row), column_text(&rows.columns[2], row));
        field.nullable = field.type == TYPE_FLOAT || !str_is(column_text(&rows.columns[3], row), "NO");
        PUSH(arena, *fields, field);
    }
    trino_restore_names(arena, comment, *fields);
    description->exists = fields->count > 0;
    return true;
}

bool trino_describe_query(Connection *connection, Str sql, Arena *arena, Fields *fields) {
    Request request = {str_of(arena_printf(arena, "SELECT * FROM (%.*s\n) LIMIT 0", STR_ARGS(sql))), true,
                       .arena = arena};
    bool ok = connection_run(connection, &request);
    *fields = request.reply.fields;
    return ok;
}

bool trino_list_tables(Connection *connection, Str schema, bool views, Arena *arena, TableNames *names) {
    Listing in;
    if (!find_listing((Trino *)connection, schema, arena, &in))
        return false;
    const char *sql = arena_printf(arena,
                                   "SELECT table_name FROM %s.information_schema.tables WHERE table_schema = "
                                   "%s AND table_type %s 'VIEW' ORDER BY 1",
                                   in.catalog, in.schema, views ? "=" : "<>");
    Table rows;
    if (!connection_query(connection, str_of(sql), COLUMN_TYPES(TYPE_TEXT), arena, &rows))
        return false;
    *names = names_of_rows(arena, schema, &rows);
    return true;
}
