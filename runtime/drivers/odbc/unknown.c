// A database that is known only by what ODBC says of it.
#include "runtime/drivers/odbc/odbc.h"

#include <stdlib.h>
#include <string.h>

// Places in the results of ODBC's catalog functions, from 0.
enum {
    CATALOG_SCHEMA = 1,
    CATALOG_TABLE = 2,
    TABLES_TYPE = 3,
    COLUMNS_NAME = 3,
    COLUMNS_NULLABLE = 10,
    KEYS_COLUMN = 3,
    KEYS_PLACE = 4,
    TYPES_NAME = 0,
    TYPES_SIZE = 2,
    TYPES_PARAMETERS = 5,
};

void odbc_add_key(Source *source, Str name, Arena *arena) {
    for (size_t i = 0; i < source->fields.count; i++) {
        if (str_equal(source->fields.items[i].name, name)) {
            PUSH(arena, source->key, i);
            source->order = ORDER_BY_KEY;
        }
    }
}

static SQLCHAR *name_or_any(Arena *arena, Str name) {
    return name.length ? (SQLCHAR *)str_copy(arena, name).bytes : NULL;
}

// The names are patterns to ODBC, so the caller must compare them again.
static bool find_tables(Odbc *self, TableName like, const char *kinds, Arena *arena, Table *rows) {
    return odbc_reset(self) &&
           odbc_check(self,
                      SQLTables(self->statement, NULL, 0, name_or_any(arena, like.schema), SQL_NTS,
                                name_or_any(arena, like.name), SQL_NTS, (SQLCHAR *)kinds, SQL_NTS),
                      true) &&
           odbc_receive_texts(self, TABLES_TYPE + 1, arena, rows);
}

static bool is_in_schema(const Table *rows, size_t row, Str schema) {
    return !schema.length || str_equal(column_text(&rows->columns[CATALOG_SCHEMA], row), schema);
}

static bool list_tables(Connection *connection, Str schema, bool views, Arena *arena, TableNames *names) {
    Table rows;
    if (!find_tables((Odbc *)connection, (TableName){schema}, views ? "VIEW" : "TABLE", arena, &rows))
        return false;
    *names = (TableNames){0};
    for (size_t row = 0; row < rows.length; row++) {
        if (is_in_schema(&rows, row, schema))
            PUSH(arena, *names, {schema, column_text(&rows.columns[CATALOG_TABLE], row)});
    }
    return true;
}

bool odbc_probe_fields(Connection *connection, Str sql, Arena *arena, Fields *fields) {
    const char *probe = arena_printf(arena, "SELECT * FROM (%.*s\n) q WHERE 1 = 0", STR_ARGS(sql));
    Request request = {.sql = str_of(probe), .from_script = true, .arena = arena};
    bool ok = odbc_run(connection, &request);
    *fields = request.reply.fields;
    return ok;
}

// A driver need not offer keys.
static bool read_key(Odbc *self, TableName name, Arena *arena, Source *source) {
    Table rows = {0};
    if (!odbc_reset(self) ||
        (SQL_SUCCEEDED(SQLPrimaryKeys(self->statement, NULL, 0, name_or_any(arena, name.schema), SQL_NTS,
                                      name_or_any(arena, name.name), SQL_NTS)) &&
         !odbc_receive_texts(self, KEYS_PLACE + 1, arena, &rows)))
        return false;
    // Places repeat if tables of that name are in several schemas, and then none of their keys is sure.
    for (size_t row = 0; row < rows.length; row++) {
        if (strtoul(odbc_cell(arena, &rows, KEYS_PLACE, row), NULL, 10) != row + 1)
            return true;
    }
    for (size_t row = 0; row < rows.length; row++)
        odbc_add_key(source, column_text(&rows.columns[KEYS_COLUMN], row), arena);
    return true;
}

// Tables of that name may be in several schemas, and then all must agree.
static bool is_required(const Table *columns, TableName table, Str name, Arena *arena) {
    bool is_listed = false;
    for (size_t row = 0; row < columns->length; row++) {
        if (!is_in_schema(columns, row, table.schema) ||
            !str_equal(column_text(&columns->columns[CATALOG_TABLE], row), table.name) ||
            !str_equal(column_text(&columns->columns[COLUMNS_NAME], row), name))
            continue;
        if (*odbc_cell(arena, columns, COLUMNS_NULLABLE, row) != '0' + SQL_NO_NULLS)
            return false;
        is_listed = true;
    }
    return is_listed;
}

// What text is cast to when it is appended to the column. NULL where the standard has no one name for that.
static const char *standard_type(const Field *field) {
    static const char *const names[STORED_OTHER + 1] = {[STORED_INT16] = "SMALLINT",
                                                        [STORED_INT32] = "INTEGER",
                                                        [STORED_FLOAT32] = "REAL",
                                                        [STORED_DATE] = "DATE"};
    if (field->storage != STORED_PLAIN)
        return names[field->storage];
    if (field->type == TYPE_INT)
        return "BIGINT";
    return field->type == TYPE_FLOAT       ? "DOUBLE PRECISION"
           : field->type == TYPE_TIMESTAMP ? "TIMESTAMP"
                                           : NULL;
}

static bool refine_fields(Odbc *self, TableName name, Arena *arena, Fields fields) {
    Table columns = {0};
    if (!odbc_reset(self) ||
        (SQL_SUCCEEDED(SQLColumns(self->statement, NULL, 0, name_or_any(arena, name.schema), SQL_NTS,
                                  name_or_any(arena, name.name), SQL_NTS, NULL, 0)) &&
         !odbc_receive_texts(self, COLUMNS_NULLABLE + 1, arena, &columns)))
        return false;
    for (Field *field = fields.items; field < fields.items + fields.count; field++) {
        field->nullable = field->type == TYPE_FLOAT || !is_required(&columns, name, field->name, arena);
        field->native_type = standard_type(field);
    }
    return true;
}

static bool describe_table(Connection *connection, TableName name, Arena *arena, Description *description) {
    Odbc *self = (Odbc *)connection;
    // Nothing tells of triggers.
    *description = (Description){.entangled = true, .source.order = ORDER_BY_ALL_COLUMNS};
    Table rows;
    if (!find_tables(self, name, "TABLE,VIEW", arena, &rows))
        return false;
    for (size_t row = 0; row < rows.length; row++)
        description->exists |= is_in_schema(&rows, row, name.schema) &&
                               str_equal(column_text(&rows.columns[CATALOG_TABLE], row), name.name);
    Text sql = {arena};
    text_add(&sql, "SELECT * FROM ");
    sql_add_table(&sql, connection->dialect, name);
    return !description->exists ||
           (odbc_probe_fields(connection, text_str(&sql), arena, &description->source.fields) &&
            refine_fields(self, name, arena, description->source.fields) &&
            read_key(self, name, arena, &description->source));
}

// The database's name for the first of these ODBC types that it has, at its greatest length. NULL for none.
static bool name_type(Odbc *self, const SQLSMALLINT *choices, Arena *arena, const char **name) {
    for (; *choices && !*name; choices++) {
        Table rows = {0};
        if (!odbc_reset(self) || (SQL_SUCCEEDED(SQLGetTypeInfo(self->statement, *choices)) &&
                                  !odbc_receive_texts(self, TYPES_PARAMETERS + 1, arena, &rows)))
            return false;
        if (rows.length == 0)
            continue;
        *name = odbc_cell(arena, &rows, TYPES_NAME, 0);
        if (strstr(odbc_cell(arena, &rows, TYPES_PARAMETERS, 0), "length"))
            *name = arena_printf(arena, "%s(%s)", *name, odbc_cell(arena, &rows, TYPES_SIZE, 0));
    }
    return true;
}

// The standard lets a database ignore the ORDER BY of a subquery, and some do.
static bool keeps_order(Odbc *self, Arena *arena) {
    Table rows;
    bool answered =
        odbc_texts(self,
                   "WITH q (v) AS (SELECT v FROM (SELECT 1 AS v UNION ALL SELECT 3 UNION ALL SELECT 2) u "
                   "ORDER BY v DESC) SELECT v + row_number() OVER () FROM q",
                   1, arena, &rows);
    context_clear_error(self->base.context);
    self->base.gave_up = NULL;
    for (size_t row = 0; answered && row < rows.length; row++)
        answered = strtol(odbc_cell(arena, &rows, 0, row), NULL, 10) == 4;
    return answered;
}

static bool adapt_dialect(Odbc *self) {
    static const struct {
        Type type;
        SQLSMALLINT choices[5];
    } wanted[] = {
        {TYPE_BOOL, {SQL_BIT}},
        {TYPE_TEXT, {SQL_WLONGVARCHAR, SQL_LONGVARCHAR, SQL_WVARCHAR, SQL_VARCHAR}},
        {TYPE_BYTES, {SQL_LONGVARBINARY, SQL_VARBINARY}},
    };
    Arena *arena = &self->base.context->arena;
    const char *names[COUNT_OF(wanted)] = {0};
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        if (!name_type(self, wanted[i].choices, arena, &names[i]))
            return false;
    }
    char quote = *odbc_info(self, SQL_IDENTIFIER_QUOTE_CHAR, arena);
    SQLUSMALLINT longest = 0;
    SQLGetInfo(self->link, SQL_MAX_COLUMN_NAME_LEN, &longest, sizeof longest, NULL);
    Dialect *dialect = dialect_adapt(arena, self->base.dialect, (char)(quote > ' ' ? quote : '"'), longest,
                                     keeps_order(self, arena));
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        dialect_set_column_type(dialect, wanted[i].type, names[i]);
    self->base.dialect = dialect;
    return true;
}

static bool prepare(Odbc *self, Arena *arena) {
    (void)arena;
    SQLUSMALLINT transactions = SQL_TC_NONE;
    SQLUINTEGER isolations = 0;
    SQLGetInfo(self->link, SQL_TXN_CAPABLE, &transactions, sizeof transactions, NULL);
    SQLGetInfo(self->link, SQL_TXN_ISOLATION_OPTION, &isolations, sizeof isolations, NULL);
    if (isolations & SQL_TXN_REPEATABLE_READ)
        SQLSetConnectAttr(self->link, SQL_ATTR_TXN_ISOLATION, (SQLPOINTER)SQL_TXN_REPEATABLE_READ, 0);
    self->adapted = *self->base.driver;
    self->adapted.ddl_commits = transactions != SQL_TC_ALL;
    self->base.driver = &self->adapted;
    return self->base.dialect != dialect_find(STR("ansi")) || adapt_dialect(self);
}

// Only a plain SELECT of columns is sure to be understood.
static void diagnose(Diagnosis *diagnosis) {
    if (strncmp(diagnosis->state, "42", 2) == 0 || strncmp(diagnosis->state, "37", 2) == 0)
        diagnosis->gives_up = "the database does not take this standard SQL";
}

const Driver driver_odbc = {
    ODBC_DRIVER,
    .scheme = "odbc",
    .dialect = "ansi",
    CAUTIOUS_TRAITS,
    .place = odbc_place,
    .run = odbc_run,
    .describe_table = describe_table,
    .describe_query = odbc_probe_fields,
    .list_tables = list_tables,
};

const Flavor flavor_unknown = {
    &driver_odbc,         .settings = "",         .prepare = prepare,
    .diagnose = diagnose, .binds_one_blob = true, .is_unknown = true,
};
