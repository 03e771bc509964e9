// The ways that scripts reach BigQuery and Snowflake: Ponder, pandas_gbq and Snowflake's connector. Each
// makes a URL, which `--db` can redirect.
#include "compiler/pandas/io/warehouses.h"

#include "compiler/pandas/io/errors.h"
#include "compiler/pandas/io/url.h"
#include "compiler/pandas/registry.h"
#include "compiler/python/modules/io.h"
#include "compiler/python/modules/modules.h"

#include <string.h>

static bool is_bigquery(const Value *url) {
    return py_is_str(url) && str_starts_with(text_of(url), STR("bigquery:"));
}

Value *warehouse_complete_url(Vm *vm, Value *url) {
    const char *path = url && is_bigquery(url) ? os_getenv(vm, "GOOGLE_APPLICATION_CREDENTIALS") : NULL;
    if (!path || !*path || strstr(text_of(url).bytes, "credentials_"))
        return url;
    Value *options = py_dict(vm);
    dict_set(vm, options, py_cstr(vm, "credentials_path"), py_cstr(vm, os_locate(vm, path)));
    return url_with_options(vm, url, options);
}

TableName warehouse_table_name(const Link *link, TableName name) {
    const char *dot = is_bigquery(link->url) ? memrchr(name.name.bytes, '.', name.name.length) : NULL;
    if (!dot || name.schema.length)
        return name;
    size_t split = (size_t)(dot - name.name.bytes);
    Str schema = str_slice(name.name, 0, split);
    // Without the connection's own project, the name suits whatever database it is redirected to.
    const char *project = text_of(link->url).bytes + strlen("bigquery://");
    size_t length = strcspn(project, "/?");
    if (length < split && str_starts_with(schema, (Str){project, length}) && schema.bytes[length] == '.')
        schema = str_slice(schema, length + 1, split);
    return (TableName){schema, str_slice(name.name, split + 1, name.name.length)};
}

// Credentials.

typedef struct Credentials {
    Value base;
    Value *key; // the key file's dict
} Credentials;

static Value *project_of(Vm *vm, Value *key) {
    Value *project = dict_get_str(vm, key, STR("project_id"));
    return project ? project : vm->none;
}

static Value *get_project(Vm *vm, const Call *call) {
    return project_of(vm, ((Credentials *)call->self)->key);
}

static const Method credentials_methods[] = {{"project_id", "", get_project, METHOD_PROPERTY}, {0}};
static const Class credentials_class = {"Credentials", "google.oauth2.service_account",
                                        .methods = TABLES(credentials_methods)};

static Value *call_json(Vm *vm, const char *function, Value *argument) {
    Value *json = argument ? vm_import(vm, STR("json")) : NULL;
    return json ? py_call_method(vm, json, function, VALUES(argument)) : NULL;
}

static Value *key_of(Vm *vm, Value *credentials) {
    if (!credentials || py_is_dict(credentials))
        return credentials;
    if (credentials->cls == &credentials_class)
        return ((Credentials *)credentials)->key;
    fail(vm->context, "TypeError", "credentials must be a service account's parsed key, not %s",
         py_type_name(credentials));
    return py_hint(vm, "read the key file with json.load(open(path))");
}

static Value *new_credentials(Vm *vm, const Call *call) {
    Value *given = arg_or_none(call, arg_exists(call, "info") ? "info" : "filename");
    if (arg_exists(call, "filename")) {
        const char *path = py_path(vm, given);
        given = call_json(vm, "loads",
                          path ? py_call_method(vm, py_new_path(vm, path), "read_text", NO_VALUES) : NULL);
    }
    Credentials *credentials = NEW_VALUE(vm, Credentials, &credentials_class);
    credentials->key = key_of(vm, given);
    return credentials->key ? &credentials->base : NULL;
}

static const Method credentials_makers[] = {
    {"from_service_account_file", "filename, *, scopes: ignored = None", new_credentials},
    {"from_service_account_info", "info, *, scopes: ignored = None", new_credentials},
    {0},
};

const Module google_credentials_module = {"google.oauth2.service_account.Credentials",
                                          TABLES(credentials_makers)};

bool warehouse_add_options(Vm *vm, const Call *call, const char *credentials, Value *options) {
    Value *key = key_of(vm, arg(call, credentials));
    Value *text = call_json(vm, "dumps", key);
    if (text)
        dict_set(vm, options, py_cstr(vm, "credentials_info"), text);
    if (arg(call, "location"))
        dict_set(vm, options, py_cstr(vm, "location"), arg(call, "location"));
    return !py_failed(vm);
}

// BigQuery.

static Value *open_link(Vm *vm, Library library, const UrlParts *parts) {
    Link *link = link_open(vm, &dbapi_connection_class, library, url_compose(vm, parts));
    if (link)
        link->autocommit = true;
    return link ? &link->base : NULL;
}

static Value *connect_to_bigquery(Vm *vm, const Call *call) {
    UrlParts parts = {py_cstr(vm, "bigquery"), .host = arg(call, "project_id"), .query = py_dict(vm)};
    if (!warehouse_add_options(vm, call, "credentials", parts.query))
        return NULL;
    if (!parts.host && arg(call, "credentials"))
        parts.host = dict_get_str(vm, key_of(vm, arg(call, "credentials")), STR("project_id"));
    parts.database = arg_exists(call, "schema") ? arg(call, "schema") : NULL;
    return open_link(vm, LIBRARY_BIGQUERY, &parts);
}

static Value *read_gbq(Vm *vm, const Call *call) {
    Value *con = connect_to_bigquery(vm, call);
    Value *pandas = con ? vm_import(vm, STR("pandas")) : NULL;
    Value *frame =
        pandas ? py_call_method(vm, pandas, "read_sql", VALUES(arg(call, "query_or_table"), con)) : NULL;
    static const struct {
        const char *parameter;
        const char *method;
    } steps[] = {{"max_results", "head"}, {"dtypes", "astype"}, {"index_col", "set_index"}};
    for (size_t i = 0; frame && i < COUNT_OF(steps); i++) {
        if (arg(call, steps[i].parameter))
            frame = py_call_method(vm, frame, steps[i].method, VALUES(arg(call, steps[i].parameter)));
    }
    return frame && arg(call, "columns") ? py_get_item(vm, frame, arg(call, "columns")) : frame;
}

static Value *to_gbq(Vm *vm, const Call *call) {
    Value *table = arg(call, "destination_table");
    if (str_find(text_of(table), STR("."), 0) < 0)
        return py_raise(vm, "ValueError",
                        "Invalid Table Name. Should be of the form 'datasetId.tableId' or "
                        "'projectId.datasetId.tableId'");
    Arguments arguments = {VALUES(table, connect_to_bigquery(vm, call))};
    PUSH(vm->heap, arguments.keywords, (Keyword){STR("if_exists"), py_str(vm, arg_str(call, "if_exists"))});
    PUSH(vm->heap, arguments.keywords, (Keyword){STR("index"), py_bool(vm, false)});
    Value *frame = arg_exists(call, "dataframe") ? arg_or_none(call, "dataframe") : call->self;
    return !py_failed(vm) && py_call_method_with(vm, frame, "to_sql", &arguments) ? vm->none : NULL;
}

#define GBQ_LOGIN                                                                                            \
    "location: str = None, credentials = None, reauth: ignored = False, auth_local_webserver: ignored = "    \
    "True"
#define TO_GBQ_PARAMETERS                                                                                    \
    "destination_table: str, project_id: str = None, chunksize: ignored = None, *, "                         \
    "if_exists: fail|replace|append = 'fail', table_schema: refused = None, progress_bar: ignored = True, "  \
    "api_method: ignored = None, " GBQ_LOGIN

const Method gbq_functions[] = {
    {"read_gbq",
     "query_or_table: str, project_id: str = None, index_col = None, columns = None, *, "
     "dialect: standard = None, configuration: refused = None, use_bqstorage_api: ignored = False, "
     "max_results: int = None, dtypes = None, progress_bar_type: ignored = None, " GBQ_LOGIN,
     read_gbq, METHOD_EFFECT},
    {0},
};

const Method gbq_methods[] = {{"to_gbq", TO_GBQ_PARAMETERS, to_gbq, ON_FRAME | METHOD_EFFECT}, {0}};
static const Method gbq_members[] = {{"to_gbq", "dataframe, " TO_GBQ_PARAMETERS, to_gbq, METHOD_EFFECT}, {0}};

const Module pandas_gbq_module = {"pandas_gbq", TABLES(gbq_functions, gbq_members)};

// Ponder's set-up has nothing left to do here.
static Value *do_nothing(Vm *vm, const Call *call) {
    (void)call;
    return vm->none;
}

static const Method ponder_members[] = {
    {"init", "*args, **settings", do_nothing},
    {"configure", "**settings", do_nothing},
    {0},
};

static const Method ponder_bigquery_members[] = {
    {"connect", "credentials = None, schema: str = None, *, project_id: str = None, location: str = None",
     connect_to_bigquery, METHOD_EFFECT},
    {0},
};

const Module ponder_module = {"ponder", TABLES(ponder_members)};
const Module ponder_bigquery_module = {"ponder.bigquery", TABLES(ponder_bigquery_members, ponder_members)};

// Snowflake.

static UrlParts snowflake_parts(Vm *vm, const Call *call) {
    UrlParts parts = {py_cstr(vm, "snowflake"), arg(call, "user"), .host = arg(call, "account"),
                      .database = arg(call, "database"), .query = py_dict(vm)};
    parts.password = parts.username ? arg(call, "password") : NULL;
    for (size_t i = 0; i < call->more_keywords.count; i++) {
        Keyword keyword = call->more_keywords.items[i];
        if (!py_is_none(keyword.value))
            dict_set(vm, parts.query, py_str(vm, keyword.name), keyword.value);
    }
    return parts;
}

// Only SQLAlchemy shows the names that Snowflake keeps in capitals in lower case.
static Value *connect_to_snowflake(Vm *vm, const Call *call) {
    UrlParts parts = snowflake_parts(vm, call);
    dict_set(vm, parts.query, py_cstr(vm, "normalize_names"), py_cstr(vm, "false"));
    Link *link = (Link *)open_link(vm, LIBRARY_SNOWFLAKE, &parts);
    if (link)
        link->autocommit = arg_bool(call, "autocommit");
    return link ? &link->base : NULL;
}

static Value *snowflake_url(Vm *vm, const Call *call) {
    UrlParts parts = snowflake_parts(vm, call);
    return url_compose(vm, &parts);
}

#define SNOWFLAKE_LOGIN "*, account: str, user: str = None, password: str = None, database: str = None"

static const Method snowflake_members[] = {
    {"connect", SNOWFLAKE_LOGIN ", autocommit: bool = True, **settings", connect_to_snowflake, METHOD_EFFECT},
    DBAPI_ERRORS(LIBRARY_SNOWFLAKE),
    {0},
};

static const Method snowflake_url_members[] = {{"URL", SNOWFLAKE_LOGIN ", **settings", snowflake_url}, {0}};

const Module snowflake_connector_module = {"snowflake.connector", TABLES(snowflake_members)};
const Module snowflake_sqlalchemy_module = {"snowflake.sqlalchemy", TABLES(snowflake_url_members)};
const Module ponder_snowflake_module = {"ponder.snowflake", TABLES(snowflake_members, ponder_members)};
