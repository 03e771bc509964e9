// MariaDB and MySQL, both through MariaDB's ODBC driver.
#include "compiler/base/sql_text.h"
#include "runtime/drivers/odbc/odbc.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// The servers' own numbers for errors.
enum {
    ERROR_SORT_MEMORY = 1038,
    ERROR_TOO_MANY_CONNECTIONS = 1040,
    ERROR_WRONG_TABLE_NAME = 1103,
    ERROR_TOO_MANY_TABLES = 1116,
    ERROR_REOPENED_TABLE = 1137,
    ERROR_REGEX = 1139,
    ERROR_NO_SUCH_TABLE = 1146,
    ERROR_GROUP_CONCAT_CUT = 1260,
    ERROR_TRUNCATED = 1265,
    ERROR_PAST_PACKET = 1301,
    ERROR_NO_DEFAULT = 1364,
    ERROR_WRONG_VALUE = 1366,
    ERROR_STACK = 1436,
    ERROR_TOO_NESTED = 1473,
    ERROR_OUT_OF_RANGE = 1690,
    ERROR_KILLED = 1927,
    ERROR_SERVER_GONE = 2006,
    ERROR_SERVER_LOST = 2013,
    ERROR_REGEX_STACK = 3698,
    ERROR_REGEX_TIME = 3699,
    ERROR_TOO_MANY_CTES = 4003,
};

// A value that does not fit is an error, and SQL reads as the dialect writes it. Sorting looks at the first
// `max_sort_length` bytes, and group_concat and `sql_select_limit` would cut a result.
#define SESSION_SETTINGS                                                                                     \
    "SET time_zone = '+00:00', lc_time_names = 'en_US', max_sort_length = 65536, "                           \
    "sort_buffer_size = 33554432, group_concat_max_len = 1073741824, "                                       \
    "sql_select_limit = 18446744073709551615, sql_auto_is_null = 0, sql_safe_updates = 0, "                  \
    "max_error_count = 1024, "                                                                               \
    "sql_mode = regexp_replace(concat('STRICT_ALL_TABLES,', @@sql_mode), "                                   \
    "',(NO_BACKSLASH_ESCAPES|EMPTY_STRING_IS_NULL|HIGH_NOT_PRECEDENCE|ORACLE|$)', '')"

// SQLAlchemy's options, by the ODBC driver's names for them. Any other is passed on as it is.
static const UrlOption option_names[] = {
    {"unix_socket", "Socket"},
    {"ssl_ca", "SSLCA"},
    {"ssl_cert", "SSLCert"},
    {"ssl_key", "SSLKey"},
    {"ssl_capath", "SSLCAPath"},
    {"ssl_verify_cert", "SSLVerify"},
    {"connect_timeout", "Conn_Timeout"},
    {"driver", NULL},
    {"charset", NULL},
};

static bool add_address(Odbc *self, Text *out, bool create) {
    (void)create;
    const Url *url = self->base.url;
    odbc_add_setting(out, "Server", *url->host ? url->host : "localhost");
    odbc_add_setting(out, "Port", url->port);
    odbc_add_setting(out, "UID", url->user);
    odbc_add_setting(out, "PWD", url->password);
    odbc_add_setting(out, "Database", url->database);
    for (size_t i = 0; i < url->options.count; i++) {
        UrlOption option = url->options.items[i];
        for (size_t j = 0; j < COUNT_OF(option_names) && option.name; j++)
            option.name =
                strcmp(option.name, option_names[j].name) == 0 ? option_names[j].value : option.name;
        if (option.name)
            odbc_add_setting(out, option.name, strcasecmp(option.value, "true") == 0 ? "1" : option.value);
    }
    return true;
}

static bool prepare_with(Odbc *self, const char *settings) {
    return odbc_command(self, settings) &&
           odbc_command(self, "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
}

// MariaDB hashes a join only when told that it may.
static bool prepare_mariadb(Odbc *self, Arena *arena) {
    (void)arena;
    return prepare_with(self,
                        SESSION_SETTINGS ", default_regex_flags = '', join_cache_level = 4, "
                                         "join_buffer_size = 67108864, join_buffer_space_limit = 268435456");
}

static bool prepare_mysql(Odbc *self, Arena *arena) {
    (void)arena;
    return prepare_with(self, SESSION_SETTINGS);
}

static void diagnose(Diagnosis *diagnosis) {
    const char *state = NULL;
    switch (diagnosis->native) {
    case ERROR_OUT_OF_RANGE:
        state = "22003";
        // An error that comes after the first row has no message.
        diagnosis->gives_up =
            strstr(diagnosis->message, "DOUBLE") || !strstr(diagnosis->message, "out of range")
                ? "a result is infinite, which the database cannot hold"
                : NULL;
        break;
    case ERROR_REOPENED_TABLE:
        diagnosis->gives_up = "MySQL cannot read a temporary table twice in one query";
        break;
    case ERROR_REGEX_STACK:
    case ERROR_REGEX_TIME:
        diagnosis->gives_up = "a regular expression takes more steps than MySQL allows";
        break;
    case ERROR_SORT_MEMORY:
    case ERROR_TOO_MANY_TABLES:
    case ERROR_TOO_MANY_CTES:
    case ERROR_STACK:
    case ERROR_TOO_NESTED:
        diagnosis->gives_up = "the query is too large for the database";
        break;
    case ERROR_TRUNCATED:
    case ERROR_WRONG_VALUE:
        state = "22000";
        break;
    case ERROR_NO_DEFAULT:
        state = "23000";
        break;
    case ERROR_TOO_MANY_CONNECTIONS:
        state = "08004";
        break;
    case ERROR_KILLED:
    case ERROR_SERVER_GONE:
    case ERROR_SERVER_LOST:
        state = "08S01";
        break;
    default:
        if (str_starts_with(str_of(diagnosis->message), STR("Too many windows")))
            diagnosis->gives_up = "the query is too large for the database";
        break;
    }
    if (state)
        memcpy(diagnosis->state, state, sizeof diagnosis->state);
}

// A regular expression that runs out of steps, and text that outgrows a limit, give a wrong value and only a
// warning. MySQL's warnings cannot be read through this ODBC driver.
static bool check_warnings(Odbc *self, Arena *arena) {
    Table warnings; // of each, its level, its number and its message
    if (!odbc_texts(self, "SHOW WARNINGS", 3, arena, &warnings))
        return false;
    for (size_t row = 0; row < warnings.length; row++) {
        long number = strtol(odbc_cell(arena, &warnings, 1, row), NULL, 10);
        if (number == ERROR_REGEX || number == ERROR_GROUP_CONCAT_CUT || number == ERROR_PAST_PACKET) {
            refuse(self->base.context, "a value that the database could not compute: %s",
                   odbc_cell(arena, &warnings, 2, row));
            return context_hint(self->base.context, "run with --local");
        }
    }
    return true;
}

static bool run_on_mariadb(Connection *connection, Request *request) {
    bool may_warn = !request->from_script &&
                    sql_has_word(request->sql, "regexp regexp_instr regexp_replace regexp_substr repeat "
                                               "replace concat concat_ws group_concat lpad rpad");
    return odbc_run(connection, request) && (!may_warn || check_warnings((Odbc *)connection, request->arena));
}

// Matched by how they start, in this order.
static const struct {
    const char *name;
    Type type;
    Storage storage;
} column_types[] = {
    {"tinyint(1)", TYPE_BOOL},
    {"bit(1)", TYPE_BOOL, STORED_OTHER},
    {"tinyint", TYPE_INT, STORED_INT8},
    {"smallint", TYPE_INT, STORED_INT16},
    {"mediumint", TYPE_INT, STORED_INT32},
    {"int", TYPE_INT, STORED_INT32},
    {"bigint", TYPE_INT},
    {"year", TYPE_INT, STORED_OTHER},
    {"float", TYPE_FLOAT, STORED_FLOAT32},
    {"double(", TYPE_FLOAT, STORED_OTHER},
    {"double", TYPE_FLOAT},
    {"decimal", TYPE_DECIMAL},
    {"datetime", TYPE_TIMESTAMP},
    {"timestamp", TYPE_TIMESTAMP},
    {"date", TYPE_TIMESTAMP, STORED_DATE},
};

static void classify(Field *field) {
    const char *name = field->native_type;
    field->type = TYPE_OPAQUE;
    field->storage = STORED_OTHER;
    for (size_t i = COUNT_OF(column_types); i-- > 0;) {
        if (str_starts_with(str_of(name), str_of(column_types[i].name))) {
            field->type = column_types[i].type;
            field->storage = column_types[i].storage;
        }
    }
    if (field->type != TYPE_OPAQUE) {
        field->storage = strstr(name, "unsigned") ? STORED_OTHER : field->storage;
        return;
    }
    Str word = {name, strcspn(name, "( ")};
    if (str_is(word, "enum") || str_is(word, "set") || str_is(word, "json") || str_is(word, "uuid"))
        field->type = TYPE_TEXT;
    else if (str_ends_with(word, STR("char")) || str_ends_with(word, STR("text")))
        *field = (Field){field->name, TYPE_TEXT, STORED_PLAIN, name, field->nullable};
    else if (str_ends_with(word, STR("blob")) || str_ends_with(word, STR("binary")))
        *field = (Field){field->name, TYPE_BYTES, STORED_PLAIN, name, field->nullable};
}

static const char *literal(Odbc *self, Arena *arena, Str text) {
    Text out = {arena};
    sql_add_literal((SqlTarget){NULL, arena, self->base.dialect}, &out, datum_text(text), STORED_PLAIN);
    return text_str(&out).bytes;
}

static const char *schema_of(Odbc *self, Arena *arena, Str schema) {
    return schema.length ? literal(self, arena, schema) : "database()";
}

// Places in the results of SHOW COLUMNS and SHOW INDEX.
enum {
    COLUMNS_NAME = 0,
    COLUMNS_TYPE = 1,
    COLUMNS_NULL = 2,
    INDEX_NAME = 2,
    INDEX_COLUMN = 4,
};

// With no index at all, a scan returns a table's rows as they were inserted.
static bool read_order(Odbc *self, const char *table, bool is_view, Arena *arena, Source *source) {
    Table rows = {0};
    if (!is_view &&
        !odbc_texts(self, arena_printf(arena, "SHOW INDEX FROM %s", table), INDEX_COLUMN + 1, arena, &rows))
        return false;
    source->order = is_view || rows.length ? ORDER_BY_ALL_COLUMNS : ORDER_BY_ARRIVAL;
    for (size_t row = 0; row < rows.length; row++) {
        if (str_is(column_text(&rows.columns[INDEX_NAME], row), "PRIMARY"))
            odbc_add_key(source, column_text(&rows.columns[INDEX_COLUMN], row), arena);
    }
    return true;
}

// Sets `*kinds` to "v" for a view, "r" for a table that a foreign key refers to, and "t" for one with a
// trigger.
static bool read_kinds(Odbc *self, TableName name, Arena *arena, const char **kinds) {
    const char *schema = schema_of(self, arena, name.schema);
    const char *table = literal(self, arena, name.name);
    Table rows;
    const char *sql = arena_printf(
        arena,
        "SELECT 'v' FROM information_schema.views WHERE table_schema = %s AND table_name = %s UNION ALL\n"
        "SELECT 't' FROM information_schema.triggers\n"
        "WHERE event_object_schema = %s AND event_object_table = %s UNION ALL\n"
        "SELECT 'r' FROM information_schema.referential_constraints\n"
        "WHERE unique_constraint_schema = %s AND referenced_table_name = %s\n"
        "  AND (constraint_schema <> unique_constraint_schema OR table_name <> referenced_table_name)\n"
        "ORDER BY 1",
        schema, table, schema, table, schema, table);
    if (!odbc_texts(self, sql, 1, arena, &rows))
        return false;
    *kinds = odbc_cell(arena, &rows, 0, 0);
    return true;
}

// SHOW, unlike information_schema, knows temporary tables.
static bool describe_table(Connection *connection, TableName name, Arena *arena, Description *description) {
    Odbc *self = (Odbc *)connection;
    *description = (Description){0};
    Text table = {arena};
    sql_add_table(&table, connection->dialect, name);
    Table rows;
    if (!odbc_texts(self, arena_printf(arena, "SHOW COLUMNS FROM %s", text_str(&table).bytes),
                    COLUMNS_NULL + 1, arena, &rows)) {
        // The other error is for a name that no table could have.
        bool is_absent =
            self->last.native == ERROR_NO_SUCH_TABLE || self->last.native == ERROR_WRONG_TABLE_NAME;
        if (is_absent)
            context_clear_error(connection->context);
        return is_absent;
    }
    Source *source = &description->source;
    for (size_t row = 0; row < rows.length; row++) {
        Field field = {str_of(odbc_cell(arena, &rows, COLUMNS_NAME, row)),
                       .native_type = odbc_cell(arena, &rows, COLUMNS_TYPE, row),
                       .nullable = *odbc_cell(arena, &rows, COLUMNS_NULL, row) != 'N'};
        classify(&field);
        PUSH(arena, source->fields, field);
    }
    const char *kinds = "";
    if (!read_kinds(self, name, arena, &kinds))
        return false;
    description->exists = true;
    description->entangled = *kinds;
    if (*kinds == 'v' || *kinds == 'r')
        description->unswappable = *kinds == 'v' ? "it is a view" : "a foreign key refers to it";
    return read_order(self, table.bytes, *kinds == 'v', arena, source);
}

static bool list_tables(Connection *connection, Str schema, bool views, Arena *arena, TableNames *names) {
    Odbc *self = (Odbc *)connection;
    Table rows;
    const char *sql = arena_printf(arena,
                                   "SELECT table_name FROM information_schema.tables WHERE table_schema = %s "
                                   "AND table_type = '%s' ORDER BY CAST(table_name AS BINARY)",
                                   schema_of(self, arena, schema), views ? "VIEW" : "BASE TABLE");
    if (!odbc_texts(self, sql, 1, arena, &rows))
        return false;
    *names = names_of_rows(arena, schema, &rows);
    return true;
}

// A named lock outlasts the commits that DDL makes. Its name may have only 64 characters.
static bool claim(Connection *connection, TableName table, Claim what, Arena *arena) {
    (void)what;
    Odbc *self = (Odbc *)connection;
    const char *sql =
        arena_printf(arena, "SELECT get_lock(concat('downframe ', hex(crc32(concat(%s, '.', %s)))), 3600)",
                     schema_of(self, arena, table.schema), literal(self, arena, table.name));
    Table rows;
    self->has_claims = true;
    do {
        if (!context_may_continue(connection->context) || !odbc_texts(self, sql, 1, arena, &rows))
            return false;
    } while (*odbc_cell(arena, &rows, 0, 0) == '0');
    return context_may_continue(connection->context);
}

#define MYSQL_DRIVER                                                                                         \
    ODBC_DRIVER, .column_limit = 1000, .has_savepoints = true, .ddl_commits = true, .fixed_decimals = true,  \
                 .percent_parameters = true, .in_nothing = "IN (SELECT NULL WHERE FALSE)",                   \
                 .not_in_nothing = "NOT IN (SELECT NULL WHERE FALSE)", .place = odbc_place,                  \
                 .describe_table = describe_table, .describe_query = odbc_prepare_fields,                    \
                 .list_tables = list_tables, .claim = claim

const Driver driver_mariadb = {MYSQL_DRIVER, .dialect = "mariadb", .run = run_on_mariadb};
const Driver driver_mysql = {MYSQL_DRIVER, .dialect = "mysql", .run = odbc_run};

// Option 2 counts the rows that an UPDATE matches, as SQLAlchemy has it.
#define MYSQL_FLAVOR                                                                                         \
    .library = "MariaDB", .package = "odbc-mariadb", .settings = "Charset=utf8mb4;Option=2;",                \
    .add_address = add_address, .diagnose = diagnose, .release = "DO release_all_locks()",                   \
    .lacks_infinity = true, .carries_nul = true

const Flavor flavor_mariadb = {&driver_mariadb, "MariaDB", MYSQL_FLAVOR, .least_version = {10, 6},
                               .prepare = prepare_mariadb};
const Flavor flavor_mysql = {&driver_mysql, "MySQL", MYSQL_FLAVOR, .least_version = {8, 0, 17},
                             .prepare = prepare_mysql};
