// Snowflake, through its maker's ODBC driver. Each statement commits by itself.
#include "dialects/snowflake/snowflake.h"

#include "compiler/base/number.h"
#include "compiler/base/sql_text.h"
#include "runtime/drivers/odbc/odbc.h"

#include <string.h>

// A URL's options, which are named as in Snowflake's connector, and the ODBC driver's settings for them.
static const char *const options[] = {"warehouse",
                                      "role",
                                      "schema",
                                      "authenticator",
                                      "token",
                                      "passcode",
                                      "private_key_file",
                                      "private_key_file_pwd",
                                      "login_timeout",
                                      "application",
                                      "client_session_keep_alive",
                                      "port",
                                      "host",
                                      "normalize_names",
                                      "driver",
                                      NULL};
static const char *const settings[COUNT_OF(options)] = {"warehouse",
                                                        "role",
                                                        "schema",
                                                        "authenticator",
                                                        "token",
                                                        "passcode",
                                                        "priv_key_file",
                                                        "priv_key_file_pwd",
                                                        "login_timeout",
                                                        "application",
                                                        "client_session_keep_alive",
                                                        "port"};

static bool add_address(Odbc *self, Text *out, bool create) {
    (void)create;
    const Url *url = self->base.url;
    const char *host = url_option(url, "host");
    const char *slash = strchrnul(url->database, '/');
    if (!url_check_options(self->base.context, url, options))
        return false;
    bool is_whole = str_ends_with(str_of(url->host), STR(".snowflakecomputing.com"));
    odbc_add_setting(
        out, "server",
        host ? host : arena_printf(out->arena, "%s%s", url->host, is_whole ? "" : ".snowflakecomputing.com"));
    odbc_add_setting(out, "uid", url->user);
    odbc_add_setting(out, "pwd", url->password);
    odbc_add_setting(out, "database",
                     str_copy(out->arena, (Str){url->database, (size_t)(slash - url->database)}).bytes);
    odbc_add_setting(out, "schema", *slash && !url_option(url, "schema") ? slash + 1 : "");
    for (size_t i = 0; settings[i]; i++)
        odbc_add_setting(out, settings[i], url_option(url, options[i]) ? url_option(url, options[i]) : "");
    return true;
}

// An account or a user may have other defaults. With error logging, a write would skip its bad rows.
static bool prepare(Odbc *self, Arena *arena) {
    (void)arena;
    return odbc_command(self, "ALTER SESSION SET TIMEZONE = 'UTC', QUOTED_IDENTIFIERS_IGNORE_CASE = FALSE, "
                              "ODBC_TREAT_DECIMAL_AS_INT = TRUE, TIMESTAMP_INPUT_FORMAT = 'AUTO', "
                              "DATE_INPUT_FORMAT = 'AUTO', TIME_OUTPUT_FORMAT = 'HH24:MI:SS.FF6', "
                              "ROWS_PER_RESULTSET = 0, OPT_OUT_ERROR_LOGGING = TRUE");
}

// By the start of what DESCRIBE says. The rest, such as TIME, are read as their text.
static const struct {
    const char *start;
    Type type;
    Storage storage;
} known_types[] = {
    {"BOOLEAN", TYPE_BOOL},
    {"NUMBER", TYPE_DECIMAL},
    {"FLOAT", TYPE_FLOAT},
    {"DECFLOAT", TYPE_FLOAT, STORED_OTHER},
    {"VARCHAR", TYPE_TEXT},
    {"BINARY", TYPE_BYTES},
    {"DATE", TYPE_TIMESTAMP, STORED_DATE},
    {"TIMESTAMP", TYPE_TIMESTAMP, STORED_INSTANT},
    {"TIMESTAMP_NTZ", TYPE_TIMESTAMP, STORED_OTHER}, // it may have nanoseconds
    {"VARIANT", TYPE_OPAQUE, STORED_OTHER},
    {"OBJECT", TYPE_OPAQUE, STORED_OTHER},
    {"ARRAY", TYPE_OPAQUE, STORED_OTHER},
    {"MAP", TYPE_OPAQUE, STORED_OTHER},
    {"GEO", TYPE_OPAQUE, STORED_OTHER},
};

static Field field_of(Arena *arena, Str name, Str type) {
    Field field = {name, TYPE_TEXT, STORED_OTHER, .nullable = true};
    for (size_t i = 0; i < COUNT_OF(known_types); i++) {
        if (str_starts_with(type, str_of(known_types[i].start)))
            field = (Field){name, known_types[i].type, known_types[i].storage, .nullable = true};
    }
    ptrdiff_t collation = str_find(type, STR(" COLLATE"), 0);
    field.native_type = str_copy(arena, collation < 0 ? type : str_slice(type, 0, (size_t)collation)).bytes;
    field.storage = collation < 0 ? field.storage : STORED_OTHER;
    if (field.type == TYPE_DECIMAL && str_ends_with(type, STR(",0)")))
        field.type = TYPE_INT;
    return field;
}

static Str shown_name(const Connection *connection, Arena *arena, Str stored) {
    const char *normalizes = url_option(connection->url, "normalize_names");
    return normalizes && strcasecmp(normalizes, "false") == 0 ? stored : snowflake_shown_name(arena, stored);
}

static bool read_description(Connection *connection, const char *sql, bool is_table, Arena *arena,
                             Fields *fields) {
    Table rows;
    if (!odbc_texts((Odbc *)connection, sql, 2, arena, &rows))
        return false;
    *fields = (Fields){0};
    for (size_t row = 0; row < rows.length; row++) {
        Str name = column_text(&rows.columns[0], row);
        if (is_table && !str_equal(snowflake_stored_name(arena, name), name)) {
            refuse(connection->context, "the column \"%.*s\", which Snowflake keeps in lower case",
                   STR_ARGS(name));
            return context_hint(connection->context, "read the table with a query, such as SELECT * FROM it");
        }
        PUSH(arena, *fields,
             field_of(arena, shown_name(connection, arena, name), column_text(&rows.columns[1], row)));
    }
    return true;
}

static bool describe_query(Connection *connection, Str sql, Arena *arena, Fields *fields) {
    return odbc_probe_fields(connection, sql, arena, fields) &&
           read_description(connection, "DESCRIBE RESULT last_query_id()", false, arena, fields);
}

static const char *stored_literal(Arena *arena, Str name) {
    Text text = {arena};
    snowflake_add_string(&text, snowflake_stored_name(arena, name));
    return text_str(&text).bytes;
}

// The names and the kinds of a schema's tables and views, or only of the one called `like.name`.
static bool find_tables(Connection *connection, TableName like, Arena *arena, Table *rows) {
    ptrdiff_t dot = str_find(like.schema, STR("."), 0);
    Text sql = {arena};
    text_add(&sql, "SELECT table_name, table_type FROM ");
    if (dot > 0) {
        sql_add_name(&sql, connection->dialect, str_slice(like.schema, 0, (size_t)dot));
        text_add_byte(&sql, '.');
        like.schema = str_slice(like.schema, (size_t)dot + 1, like.schema.length);
    }
    text_printf(&sql, "information_schema.tables WHERE table_schema = %s",
                like.schema.length ? stored_literal(arena, like.schema) : "current_schema()");
    if (like.name.length)
        text_printf(&sql, " AND table_name = %s", stored_literal(arena, like.name));
    text_add(&sql, " ORDER BY 1");
    return odbc_texts((Odbc *)connection, text_str(&sql).bytes, 2, arena, rows);
}

static bool is_view(const Table *tables, size_t row) {
    return str_ends_with(column_text(&tables->columns[1], row), STR("VIEW"));
}

static bool list_tables(Connection *connection, Str schema, bool views, Arena *arena, TableNames *names) {
    Table rows;
    if (!find_tables(connection, (TableName){schema}, arena, &rows))
        return false;
    *names = (TableNames){0};
    for (size_t row = 0; row < rows.length; row++) {
        if (is_view(&rows, row) == views)
            PUSH(arena, *names, {schema, shown_name(connection, arena, column_text(&rows.columns[0], row))});
    }
    return true;
}

// A primary key is never enforced, so it cannot order rows.
static bool describe_table(Connection *connection, TableName name, Arena *arena, Description *description) {
    *description = (Description){.source.order = ORDER_BY_ALL_COLUMNS};
    Table rows = {0};
    if (sql_can_name_table(connection->dialect, arena, name.name) &&
        !find_tables(connection, name, arena, &rows))
        return false;
    if (rows.length == 0)
        return true;
    description->exists = true;
    description->entangled = is_view(&rows, 0);
    Text sql = {arena};
    text_add(&sql, "DESCRIBE TABLE ");
    sql_add_table(&sql, connection->dialect, name);
    return read_description(connection, text_str(&sql).bytes, true, arena, &description->source.fields);
}

// The table of a CREATE TABLE AS, as SQL. Empty for any other statement.
static Str table_made_by(Str sql) {
    if (!sql_token_is(sql_take_token(&sql), "create"))
        return STR("");
    while (sql.length && !sql_token_is(sql_take_token(&sql), "table"))
        continue;
    for (Str rest = sql; rest.length;) {
        SqlToken token = sql_take_token(&rest);
        if (sql_token_is(token, "as ("))
            return sql_token_is(token, "as") ? (Str){sql.bytes, (size_t)(token.text.bytes - sql.bytes)}
                                             : STR("");
    }
    return STR("");
}

// Snowflake does not say how many rows it made a table with. Counting them reads only its metadata.
static bool run(Connection *connection, Request *request) {
    Str table = request->from_script ? STR("") : table_made_by(request->sql);
    Table rows;
    if (!odbc_run(connection, request))
        return false;
    if (table.length == 0)
        return true;
    const char *sql = arena_printf(request->arena, "SELECT count(*) FROM%.*s", STR_ARGS(table));
    return odbc_texts((Odbc *)connection, sql, 1, request->arena, &rows) &&
           (number_parse_int(str_of(odbc_cell(request->arena, &rows, 0, 0)), &request->reply.affected) ||
            fail_odd_reply(connection, "rows"));
}

// There is no transaction for a failure to spoil.
static bool recover(Connection *connection) {
    return odbc_recover(connection) || ((Odbc *)connection)->is_connected;
}

// Any connection may name any database's tables.
static const char *place(Arena *arena, const Url *url) {
    (void)arena, (void)url;
    return "Snowflake";
}

const Driver driver_snowflake = {
    .dialect = "snowflake",
    .column_limit = 1000,
    .fixed_decimals = true,
    .percent_parameters = true,
    .in_nothing = "IN (SELECT NULL WHERE FALSE)",
    .not_in_nothing = "NOT IN (SELECT NULL WHERE FALSE)",
    .connection_size = sizeof(Odbc),
    .place = place,
    .open = odbc_open,
    .close = odbc_close,
    .begin = autocommit_begin,
    .end = autocommit_end,
    .recover = recover,
    .run = run,
    .describe_table = describe_table,
    .describe_query = describe_query,
    .list_tables = list_tables,
    .load_begin = odbc_load_begin,
    .load_rows = odbc_load_rows,
    .load_end = odbc_load_end,
};

const Flavor flavor_snowflake = {
    &driver_snowflake,          "Snowflake",        "Snowflake", .settings = "",
    .add_address = add_address, .prepare = prepare,
};
