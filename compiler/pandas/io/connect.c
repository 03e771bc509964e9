// The DB-API modules: psycopg2, psycopg, sqlite3, pyodbc and duckdb.
#include "compiler/pandas/io/dbapi.h"
#include "compiler/pandas/io/errors.h"
#include "compiler/pandas/io/url.h"
#include "compiler/pandas/registry.h"
#include "compiler/python/modules/io.h"
#include "compiler/python/modules/modules.h"

#include <string.h>

static Value *connection_new(Vm *vm, const Call *call, Value *url, bool autocommit) {
    Library library = (Library)call->method->variant;
    Link *link = link_open(vm, library == LIBRARY_DUCKDB ? &duckdb_connection_class : &dbapi_connection_class,
                           library, url);
    if (!link)
        return NULL;
    link->autocommit |= autocommit;
    link->read_only = arg_bool(call, "read_only");
    return &link->base;
}

static Value *connect_to_file(Vm *vm, const Call *call) {
    const char *path = py_path(vm, arg_or_none(call, "database"));
    if (!path)
        return NULL;
    bool is_in_memory = !*path || strcmp(path, ":memory:") == 0;
    Value *url = py_strf(vm, "%s:///%s", call->method->variant == LIBRARY_DUCKDB ? "duckdb" : "sqlite",
                         is_in_memory ? ":memory:" : os_locate(vm, path));
    return connection_new(vm, call, url, arg_given(call, "isolation_level") && !arg(call, "isolation_level"));
}

// Adds libpq's "host=db user='a b'" to a dict.
static bool parse_settings(Vm *vm, Value *settings, const char *at) {
    for (at += strspn(at, " \t\n"); *at; at += strspn(at, " \t\n")) {
        Str key = {at, strcspn(at, "= \t\n")};
        at += key.length + strspn(at + key.length, " \t\n");
        if (*at != '=')
            return fail(vm->context, "psycopg2.ProgrammingError", "invalid dsn: a setting lacks its \"=\"");
        at += 1 + strspn(at + 1, " \t\n");
        const char *stops = *at == '\'' ? "'" : " \t\n";
        Text value = {vm->heap};
        for (at += *at == '\''; *at && !strchr(stops, *at); at++) {
            at += *at == '\\' && at[1];
            text_add_byte(&value, *at);
        }
        at += *at == '\'';
        dict_set(vm, settings, py_str(vm, key), py_str(vm, text_str(&value)));
    }
    return true;
}

static Value *take_setting(Vm *vm, Value *settings, const char *name) {
    return dict_remove(vm, settings, py_cstr(vm, name));
}

static Value *connect_to_postgres(Vm *vm, const Call *call) {
    Value *dsn = arg_or(call, "dsn", arg(call, "conninfo"));
    Value *settings = py_dict(vm);
    if (dsn && strstr(text_of(dsn).bytes, "://")) {
        if (call->more_keywords.count)
            return py_refuse(vm, "connecting with both a URL and keywords");
        return connection_new(vm, call, dsn, arg_bool(call, "autocommit"));
    }
    if (dsn && !parse_settings(vm, settings, text_of(dsn).bytes))
        return NULL;
    for (size_t i = 0; i < call->more_keywords.count; i++) {
        Keyword keyword = call->more_keywords.items[i];
        if (str_ends_with(keyword.name, STR("_factory")))
            return py_refuse(vm, "connect(%.*s=...)", STR_ARGS(keyword.name));
        if (!py_is_none(keyword.value))
            dict_set(vm, settings,
                     py_str(vm, str_is(keyword.name, "database") ? STR("dbname") : keyword.name),
                     keyword.value);
    }
    UrlParts parts = {py_cstr(vm, "postgresql"), take_setting(vm, settings, "user"), .query = settings};
    parts.password = parts.username ? take_setting(vm, settings, "password") : NULL;
    parts.database = take_setting(vm, settings, "dbname");
    // A socket's folder, or several hosts, can only be options.
    const Value *host = dict_get_str(vm, settings, STR("host"));
    if (host && py_is_str(host) && !strpbrk(text_of(host).bytes, "/,")) {
        parts.host = take_setting(vm, settings, "host");
        parts.port = take_setting(vm, settings, "port");
    }
    return connection_new(vm, call, url_compose(vm, &parts), arg_bool(call, "autocommit"));
}

static Value *connect_to_odbc(Vm *vm, const Call *call) {
    Text url = {vm->heap};
    text_printf(&url, "odbc:%s", arg_str(call, "connstring").bytes);
    for (size_t i = 0; i < call->more_keywords.count; i++) {
        Keyword keyword = call->more_keywords.items[i];
        Str name = str_is(keyword.name, "user")       ? STR("uid")
                   : str_is(keyword.name, "password") ? STR("pwd")
                                                      : keyword.name;
        bool is_first = url.bytes[url.length - 1] == ':' || url.bytes[url.length - 1] == ';';
        text_printf(&url, "%s%.*s=", is_first ? "" : ";",
                    STR_ARGS(str_is(name, "host") ? STR("server") : name));
        if (!py_add_str(vm, &url, keyword.value))
            return NULL;
    }
    return connection_new(vm, call, py_str(vm, text_str(&url)), arg_bool(call, "autocommit"));
}

// The statement's one "%s" stands for the rows.
static Value *execute_values(Vm *vm, const Call *call) {
    Value *cursor = arg_or_none(call, "cur");
    Values rows = arg_list(call, "argslist");
    size_t page = arg_int(call, "page_size") > 0 ? (size_t)arg_int(call, "page_size") : 1;
    for (size_t start = 0; start < rows.count && !py_failed(vm); start += page) {
        Text marks = {vm->heap};
        Value *parameters = py_list(vm, NO_VALUES);
        for (size_t row = start; row < rows.count && row - start < page; row++) {
            Values items = {0};
            if (!py_to_values(vm, rows.items[row], &items))
                return NULL;
            text_add(&marks, row > start ? ", (" : "(");
            for (size_t i = 0; i < items.count; i++) {
                text_add(&marks, i ? ", %s" : "%s");
                list_append(vm, parameters, items.items[i]);
            }
            text_add(&marks, ")");
        }
        Value *sql = py_call_method(vm, arg(call, "sql"), "replace",
                                    VALUES(py_cstr(vm, "%s"), py_str(vm, text_str(&marks))));
        if (sql)
            py_call_method(vm, cursor, "execute", VALUES(sql, parameters));
    }
    return py_failed(vm) ? NULL : vm->none;
}

static Value *execute_batch(Vm *vm, const Call *call) {
    return py_call_method(vm, arg_or_none(call, "cur"), "executemany",
                          VALUES(arg(call, "sql"), arg_or_none(call, "argslist")));
}

static Value *get_class(Vm *vm, const Call *call) {
    return MEMBER_CLASS(vm, call, &dbapi_connection_class, &duckdb_connection_class);
}

static const Method psycopg2_members[] = {
    {"connect", "dsn: str = None, **settings", connect_to_postgres, METHOD_EFFECT, LIBRARY_PSYCOPG2},
    DBAPI_ERRORS(LIBRARY_PSYCOPG2),
    {0},
};

static const Method extras_members[] = {
    {"execute_values", "cur, sql: str, argslist: list, template: refused = None, page_size: int = 100",
     execute_values, METHOD_EFFECT},
    {"execute_batch", "cur, sql: str, argslist, page_size: ignored = 100", execute_batch, METHOD_EFFECT},
    {"RealDictCursor", "", member_int, METHOD_PROPERTY, ROW_MAPPING},
    {"NamedTupleCursor", "", member_int, METHOD_PROPERTY, ROW_NAMED},
    {0},
};

static const Method psycopg_members[] = {
    {"connect", "conninfo: str = None, *, autocommit: bool = False, **settings", connect_to_postgres,
     METHOD_EFFECT, LIBRARY_PSYCOPG},
    {"Connection", "", get_class, METHOD_PROPERTY},
    DBAPI_ERRORS(LIBRARY_PSYCOPG),
    {0},
};

static const Method sqlite3_members[] = {
    {"connect",
     "database, timeout: ignored = 5, detect_types: refused = 0, isolation_level: str = '', "
     "check_same_thread: ignored = True",
     connect_to_file, METHOD_EFFECT, LIBRARY_SQLITE3},
    {"Connection", "", get_class, METHOD_PROPERTY},
    DBAPI_ERRORS(LIBRARY_SQLITE3),
    {0},
};

static const Method pyodbc_members[] = {
    {"connect", "connstring: str = '', *, autocommit: bool = False, timeout: ignored = 0, **settings",
     connect_to_odbc, METHOD_EFFECT, LIBRARY_PYODBC},
    {"Connection", "", get_class, METHOD_PROPERTY},
    DBAPI_ERRORS(LIBRARY_PYODBC),
    {0},
};

static const Method duckdb_members[] = {
    {"connect", "database = ':memory:', read_only: bool = False, config: refused = None", connect_to_file,
     METHOD_EFFECT, LIBRARY_DUCKDB},
    {"DuckDBPyConnection", "", get_class, METHOD_PROPERTY},
    DBAPI_ERRORS(LIBRARY_DUCKDB),
    LIBRARY_ERROR(BinderException, LIBRARY_DUCKDB),
    LIBRARY_ERROR(CatalogException, LIBRARY_DUCKDB),
    LIBRARY_ERROR(ConnectionException, LIBRARY_DUCKDB),
    LIBRARY_ERROR(ConstraintException, LIBRARY_DUCKDB),
    LIBRARY_ERROR(ConversionException, LIBRARY_DUCKDB),
    LIBRARY_ERROR(ParserException, LIBRARY_DUCKDB),
    {0},
};

const Module psycopg2_module = {"psycopg2", TABLES(psycopg2_members)};
const Module psycopg2_extras_module = {"psycopg2.extras", TABLES(extras_members)};
const Module psycopg_module = {"psycopg", TABLES(psycopg_members)};
const Module sqlite3_module = {"sqlite3", TABLES(sqlite3_members)};
const Module pyodbc_module = {"pyodbc", TABLES(pyodbc_members)};
const Module duckdb_module = {"duckdb", TABLES(duckdb_members, duckdb_query_members, duckdb_execute_members)};
