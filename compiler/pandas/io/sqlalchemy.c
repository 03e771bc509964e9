// SQLAlchemy: engines, connections, transactions, textual statements and inspection.
#include "compiler/pandas/io/cursor.h"
#include "compiler/pandas/io/url.h"
#include "compiler/pandas/io/warehouses.h"
#include "compiler/pandas/pandas.h"
#include "compiler/pandas/registry.h"
#include "compiler/python/modules/modules.h"

static const Class connection_class;
static const Class session_class;

// Statements.

static Value *clause_new(Vm *vm, Str sql, Value *parameters) {
    Clause *clause = NEW_VALUE(vm, Clause, &clause_class);
    clause->sql = sql;
    clause->parameters = parameters;
    return &clause->base;
}

static Value *text(Vm *vm, const Call *call) {
    return clause_new(vm, arg_str(call, "text"), NULL);
}

typedef struct Declared {
    Value base;
    Value *key;
    Value *value; // NULL if it comes with the execution
    bool expands;
} Declared;

static const Class declared_class = {"BindParameter", "sqlalchemy.sql"};

static Value *bindparam(Vm *vm, const Call *call) {
    Declared *declared = NEW_VALUE(vm, Declared, &declared_class);
    declared->key = arg(call, "key");
    declared->value = arg_given(call, "value") ? arg_or_none(call, "value") : NULL;
    declared->expands = arg_bool(call, "expanding");
    return &declared->base;
}

static Value *bind_parameters(Vm *vm, const Call *call) {
    const Clause *clause = (const Clause *)call->self;
    Value *parameters = py_dict(vm);
    if (clause->parameters)
        dict_update(vm, parameters, clause->parameters);
    for (size_t i = 0; i < call->more_keywords.count; i++) {
        Keyword keyword = call->more_keywords.items[i];
        dict_set(vm, parameters, py_str(vm, keyword.name), keyword.value);
    }
    Clause *bound = (Clause *)clause_new(vm, clause->sql, parameters);
    bound->expanding = py_set(vm);
    if (clause->expanding)
        set_update(vm, bound->expanding, clause->expanding);
    for (size_t i = 0; i < call->rest.count; i++) {
        const Declared *declared = (const Declared *)call->rest.items[i];
        if (declared->base.cls != &declared_class)
            return py_raise(vm, "TypeError", "bindparams takes what bindparam gives, or keywords");
        if (declared->value)
            dict_set(vm, parameters, declared->key, declared->value);
        if (declared->expands)
            set_add(vm, bound->expanding, declared->key);
    }
    return &bound->base;
}

static bool clause_str(Vm *vm, Value *self, Text *out) {
    (void)vm;
    text_add_str(out, ((Clause *)self)->sql);
    return true;
}

static const Method clause_methods[] = {
    {"bindparams", "*declared, **values", bind_parameters},
    {"params", "**values", bind_parameters},
    {0},
};

const Class clause_class = {"TextClause", "sqlalchemy.sql", .methods = TABLES(clause_methods),
                            .str = clause_str};

// The variant is true if the statement may be plain text.
static Value *execute(Vm *vm, const Call *call) {
    Link *link = (Link *)call->self;
    Value *sql = arg_or_none(call, "statement");
    Value *parameters = arg(call, "parameters");
    if (sql->cls != &clause_class && !call->method->variant) {
        fail(vm->context, "sqlalchemy.exc.ObjectNotExecutableError", "Not an executable object: %s",
             py_type_name(sql));
        return py_hint(vm, "wrap SQL in sqlalchemy.text(...)");
    }
    Cursor *result = cursor_new(vm, &result_class, link);
    Values sets = parameters && py_is_list(parameters) ? items_of(parameters) : NO_VALUES;
    Statement statement;
    if (sets.count > 0 && !value_is_scalar(sets.items[0])) {
        if (sets.count > 1)
            return link_execute_many(vm, link, sql, sets, &result->reply) ? &result->base : NULL;
        parameters = sets.items[0];
    }
    bool done = link_prepare(vm, link, sql, parameters, &statement) &&
                link_execute(vm, link, &statement, &result->reply);
    return done ? &result->base : NULL;
}

// `scalar` and `scalars`: the result's method of the same name.
static Value *execute_and_take(Vm *vm, const Call *call) {
    Value *result = execute(vm, call);
    return result ? py_call_method(vm, result, call->method->name, NO_VALUES) : NULL;
}

// Transactions.

// What `begin` gives. An engine's opens a connection for the block, and closes it after.
typedef struct Begun {
    Value base;
    Link *link;
    bool owns_link;
} Begun;

static Link *link_of_receiver(const Call *call) {
    return value_is(call->self, &link_class) ? (Link *)call->self : ((Begun *)call->self)->link;
}

// The variant is a TransactionStep.
static Value *finish(Vm *vm, const Call *call) {
    return link_finish(vm, link_of_receiver(call), (TransactionStep)call->method->variant) ? vm->none : NULL;
}

static Value *begun_enter(Vm *vm, const Call *call) {
    const Begun *begun = (const Begun *)call->self;
    (void)vm;
    return begun->owns_link ? &begun->link->base : call->self;
}

static Value *begun_exit(Vm *vm, const Call *call) {
    const Begun *begun = (const Begun *)call->self;
    bool finished =
        link_finish(vm, begun->link, arg(call, "kind") ? TRANSACTION_ROLLBACK : TRANSACTION_COMMIT);
    begun->link->closed |= begun->owns_link;
    return finished ? vm->none : NULL;
}

static const Method begun_methods[] = {
    {"__enter__", "", begun_enter},
    {"__exit__", "kind, error, traceback", begun_exit, METHOD_EFFECT},
    {"commit", "", finish, METHOD_EFFECT, TRANSACTION_COMMIT},
    {"rollback", "", finish, METHOD_EFFECT, TRANSACTION_ROLLBACK},
    {"close", "", finish, METHOD_EFFECT, TRANSACTION_ROLLBACK},
    {0},
};

static const Class begun_class = {"Transaction", "sqlalchemy.engine", .methods = TABLES(begun_methods)};

static Link *connect_to(Vm *vm, const Link *engine, const Class *cls) {
    Link *link = link_open(vm, cls, LIBRARY_SQLALCHEMY, engine->url);
    if (link)
        link->autocommit = engine->connections_autocommit;
    return link;
}

static Value *begin(Vm *vm, const Call *call) {
    Begun *begun = NEW_VALUE(vm, Begun, &begun_class);
    begun->owns_link = call->self->cls == &engine_class;
    begun->link =
        begun->owns_link ? connect_to(vm, (Link *)call->self, &connection_class) : (Link *)call->self;
    if (!begun->link)
        return NULL;
    if (begun->link->in_transaction)
        return py_raise(vm, "sqlalchemy.exc.InvalidRequestError",
                        "This connection has already begun a transaction; call rollback() or commit() first");
    begun->link->in_transaction = !begun->link->autocommit;
    return &begun->base;
}

// Connections and engines.

// A session can be used again.
static Value *close_connection(Vm *vm, const Call *call) {
    Link *link = (Link *)call->self;
    bool closed = link_close(vm, link);
    link->closed = call->self->cls != &session_class;
    return closed ? vm->none : NULL;
}

static Value *in_transaction(Vm *vm, const Call *call) {
    return py_bool(vm, ((Link *)call->self)->in_transaction);
}

static Value *is_closed(Vm *vm, const Call *call) {
    return py_bool(vm, ((Link *)call->self)->closed);
}

static Value *dialect_name(Vm *vm, const Call *call) {
    return py_cstr(vm, vm->backend->dialect_name(vm->backend, ((Link *)call->self)->database));
}

static Value *dialect(Vm *vm, const Call *call) {
    return py_record(vm, "Dialect", "name", VALUES(dialect_name(vm, call)));
}

// An engine gives another, and a connection changes.
static Value *execution_options(Vm *vm, const Call *call) {
    Link *link = (Link *)call->self;
    if (call->self->cls == &engine_class)
        link = arena_copy(vm->heap, link, sizeof(Link));
    if (arg(call, "isolation_level")) {
        link->connections_autocommit = true;
        link->autocommit = true;
    }
    return &link->base;
}

static Value *connect(Vm *vm, const Call *call) {
    return (Value *)connect_to(vm, (Link *)call->self, &connection_class);
}

static Value *raw_connection(Vm *vm, const Call *call) {
    const Link *engine = (const Link *)call->self;
    return (Value *)link_open(vm, &dbapi_connection_class, link_usual_library(vm, engine), engine->url);
}

static Value *get_url(Vm *vm, const Call *call) {
    Value *url = ((Link *)call->self)->shown_url;
    return py_is_none(url) ? py_refuse(vm, "the URL of the default database") : url_value(vm, url);
}

static const Method shared_methods[] = {
    {"begin", "", begin, METHOD_EFFECT},
    {"dialect", "", dialect, METHOD_PROPERTY},
    {"execution_options",
     "*, isolation_level: AUTOCOMMIT|autocommit = None, stream_results: ignored = None, "
     "max_row_buffer: ignored = None, yield_per: ignored = None",
     execution_options},
    {0},
};

static const Method connection_methods[] = {
    {"execute", "statement, parameters = None", execute, METHOD_EFFECT},
    {"exec_driver_sql", "statement, parameters = None", execute, METHOD_EFFECT, true},
    {"scalar", "statement, parameters = None", execute_and_take, METHOD_EFFECT},
    {"scalars", "statement, parameters = None", execute_and_take, METHOD_EFFECT},
    {"commit", "", finish, METHOD_EFFECT, TRANSACTION_COMMIT},
    {"rollback", "", finish, METHOD_EFFECT, TRANSACTION_ROLLBACK},
    {"in_transaction", "", in_transaction},
    {"closed", "", is_closed, METHOD_PROPERTY},
    {"close", "", close_connection, METHOD_EFFECT},
    {"__enter__", "", member_self},
    {"__exit__", "*args", close_connection, METHOD_EFFECT},
    {0},
};

static const Method engine_methods[] = {
    {"connect", "", connect, METHOD_EFFECT},
    {"raw_connection", "", raw_connection, METHOD_EFFECT},
    // SQLAlchemy 1's, which commits by itself.
    {"execute", "statement, parameters = None", execute, METHOD_EFFECT, true},
    {"dispose", "close: ignored = True", member_none},
    {"url", "", get_url, METHOD_PROPERTY},
    {"name", "", dialect_name, METHOD_PROPERTY},
    {0},
};

static bool engine_repr(Vm *vm, Value *self, Text *out) {
    Value *url = ((Link *)self)->shown_url;
    url = py_is_none(url) ? py_cstr(vm, "") : url_value(vm, url);
    text_add(out, "Engine(");
    bool added = url && py_add_str(vm, out, url);
    text_add(out, ")");
    return added;
}

static Value *session_new(Vm *vm, const Call *call) {
    const Link *engine = link_of(vm, call->self ? items_of(call->self).items[0] : arg(call, "bind"));
    if (engine && engine->base.cls != &engine_class)
        return py_refuse(vm, "a Session that is bound to a connection");
    return engine ? (Value *)connect_to(vm, engine, &session_class) : NULL;
}

static Value *sessionmaker(Vm *vm, const Call *call) {
    static const Method make = {"Session", "", session_new, METHOD_EFFECT};
    return py_closure(vm, &make, VALUES(arg_or_none(call, "bind")));
}

const Class engine_class = {"Engine", "sqlalchemy.engine", &link_class,
                            TABLES(engine_methods, shared_methods), .repr = engine_repr};
static const Class connection_class = {"Connection", "sqlalchemy.engine", &link_class,
                                       TABLES(connection_methods, shared_methods)};
static const Class session_class = {"Session", "sqlalchemy.orm", &connection_class,
                                    .constructor =
                                        &(const Method){"Session", "bind", session_new, METHOD_EFFECT}};

// `connect_args` go to the driver as the URL's options do, but for those that change no result.
static Value *url_with_arguments(Vm *vm, const Call *call) {
    Value *options = py_dict(vm);
    if ((arg(call, "connect_args") && !dict_update(vm, options, arg(call, "connect_args"))) ||
        !warehouse_add_options(vm, call, "credentials_info", options))
        return NULL;
    if (arg(call, "credentials_path"))
        dict_set(vm, options, py_cstr(vm, "credentials_path"), arg(call, "credentials_path"));
    dict_remove(vm, options, py_cstr(vm, "check_same_thread"));
    dict_remove(vm, options, py_cstr(vm, "timeout"));
    size_t cursor = 0;
    Value *name = NULL;
    Value *value = NULL;
    return dict_next(options, &cursor, &name, &value) ? url_with_options(vm, arg(call, "url"), options)
                                                      : url_text(vm, arg(call, "url"));
}

static Value *create_engine(Vm *vm, const Call *call) {
    Link *engine = link_open(vm, &engine_class, LIBRARY_SQLALCHEMY, url_with_arguments(vm, call));
    if (!engine)
        return NULL;
    engine->shown_url = arg(call, "url");
    engine->connections_autocommit = arg(call, "isolation_level");
    if (arg_bool(call, "echo"))
        py_warn(vm, "echo=True prints nothing here; the option -v logs each statement");
    return &engine->base;
}

// Inspection.

typedef struct Inspector {
    Value base;
    Link *link;
} Inspector;

static Str schema_argument(const Call *call) {
    return arg(call, "schema") ? arg_str(call, "schema") : STR("");
}

// The variant is true for views.
static Value *table_names(Vm *vm, const Call *call) {
    TableNames tables = {0};
    if (!vm->backend->list_tables(vm->backend, ((Inspector *)call->self)->link->database,
                                  schema_argument(call), call->method->variant, &tables))
        return NULL;
    Value *names = py_list(vm, NO_VALUES);
    for (size_t i = 0; i < tables.count; i++)
        list_append(vm, names, py_str(vm, tables.items[i].name));
    return names;
}

static bool inspect_table(Vm *vm, const Call *call, const Source **source) {
    return link_find_table(vm, ((Inspector *)call->self)->link,
                           (TableName){schema_argument(call), arg_str(call, "table_name")}, source);
}

static Value *has_table(Vm *vm, const Call *call) {
    const Source *source = NULL;
    return inspect_table(vm, call, &source) ? py_bool(vm, source != NULL) : NULL;
}

static bool reflected_type_repr(Vm *vm, Value *self, Text *out) {
    (void)self;
    (void)out;
    refuse(vm->context, "the type of an inspected column");
    return context_hint(vm->context, "read it from information_schema.columns");
}

static Value *get_columns(Vm *vm, const Call *call) {
    static const Class reflected_type_class = {"TypeEngine", "sqlalchemy.types", .repr = reflected_type_repr};
    const Source *source = NULL;
    if (!inspect_table(vm, call, &source))
        return NULL;
    if (!source)
        return py_raise(vm, "sqlalchemy.exc.NoSuchTableError", "%s", arg_str(call, "table_name").bytes);
    Value *columns = py_list(vm, NO_VALUES);
    for (size_t i = 0; i < source->fields.count; i++) {
        Value *column = py_dict(vm);
        dict_set_str(vm, column, "name", py_str(vm, source->fields.items[i].name));
        dict_set_str(vm, column, "type", NEW_VALUE(vm, Value, &reflected_type_class));
        dict_set_str(vm, column, "nullable", py_bool(vm, source->fields.items[i].nullable));
        list_append(vm, columns, column);
    }
    return columns;
}

static const Method inspector_methods[] = {
    {"get_table_names", "schema: str = None", table_names, METHOD_EFFECT},
    {"get_view_names", "schema: str = None", table_names, METHOD_EFFECT, true},
    {"has_table", "table_name: str, schema: str = None", has_table, METHOD_EFFECT},
    {"get_columns", "table_name: str, schema: str = None", get_columns, METHOD_EFFECT},
    {0},
};

static const Class inspector_class = {"Inspector", "sqlalchemy.engine", .methods = TABLES(inspector_methods)};

static Value *inspect(Vm *vm, const Call *call) {
    Inspector *inspector = NEW_VALUE(vm, Inspector, &inspector_class);
    inspector->link = link_of(vm, arg(call, "subject"));
    return inspector->link ? &inspector->base : NULL;
}

// The modules.

static Value *make_url(Vm *vm, const Call *call) {
    return url_value(vm, arg(call, "name_or_url"));
}

static Value *get_class(Vm *vm, const Call *call) {
    return MEMBER_CLASS(vm, call, &engine_class, &connection_class, &session_class, &url_class,
                        &clause_class);
}

static const Method members[] = {
    {"create_engine",
     "url, *, connect_args = None, isolation_level: AUTOCOMMIT|autocommit = None, echo: bool = False, "
     "future: ignored = True, pool_pre_ping: ignored = None, pool_size: ignored = None, "
     "max_overflow: ignored = None, pool_recycle: ignored = None, pool_timeout: ignored = None, "
     "poolclass: ignored = None, fast_executemany: ignored = None, executemany_mode: ignored = None, "
     "insertmanyvalues_page_size: ignored = None, hide_parameters: ignored = None, "
     "credentials_path = None, credentials_info = None, location: str = None",
     create_engine},
    {"text", "text: str", text},
    {"bindparam", "key: str, value = ..., *, expanding: bool = False", bindparam},
    {"inspect", "subject", inspect},
    {"make_url", "name_or_url", make_url},
    {"Engine", "", get_class, METHOD_PROPERTY},
    {"Connection", "", get_class, METHOD_PROPERTY},
    {"URL", "", get_class, METHOD_PROPERTY},
    {"TextClause", "", get_class, METHOD_PROPERTY},
    {0},
};

static const Method orm_members[] = {
    {"Session", "", get_class, METHOD_PROPERTY},
    {"sessionmaker",
     "bind, *, autoflush: ignored = True, autocommit: refused = False, expire_on_commit: ignored = True",
     sessionmaker},
    {0},
};

// No pool is kept, whichever is asked for.
static const Method pool_members[] = {
    {"NullPool", "", member_none, METHOD_PROPERTY},
    {"QueuePool", "", member_none, METHOD_PROPERTY},
    {"StaticPool", "", member_none, METHOD_PROPERTY},
    {0},
};

const Module sqlalchemy_module = {"sqlalchemy", TABLES(members, sql_type_members, pool_members)};
const Module sqlalchemy_engine_module = {"sqlalchemy.engine", TABLES(members)};
const Module sqlalchemy_base_module = {"sqlalchemy.engine.base", TABLES(members)};
const Module sqlalchemy_url_module = {"sqlalchemy.engine.url", TABLES(members)};
const Module sqlalchemy_sql_module = {"sqlalchemy.sql", TABLES(members)};
const Module sqlalchemy_orm_module = {"sqlalchemy.orm", TABLES(orm_members)};
const Module sqlalchemy_pool_module = {"sqlalchemy.pool", TABLES(pool_members)};

static Value *default_engine(Vm *vm, const Call *call) {
    (void)call;
    return (Value *)link_open(vm, &engine_class, LIBRARY_SQLALCHEMY, vm->none);
}

static const Method global_members[] = {
    {"con", "", default_engine, METHOD_PROPERTY},
    {0},
};

const Module pandas_globals = {"builtins", TABLES(global_members)};
