// Connections and cursors, as the DB-API has them.
#include "compiler/pandas/io/dbapi.h"

#include "compiler/python/modules/modules.h"

#include <string.h>

static const Class cursor_class;

// Cursors.

static Cursor *cursor_open(Vm *vm, Link *link) {
    return cursor_new(vm, &cursor_class, link);
}

// A connection's `execute` opens a cursor of its own, except in DuckDB, where it is one.
static Cursor *executing_cursor(Vm *vm, Value *self) {
    Cursor *cursor =
        self->cls == &dbapi_connection_class ? cursor_open(vm, (Link *)self) : cursor_of(vm, self);
    cursor_reset(cursor);
    return cursor;
}

static Value *executed(Vm *vm, const Call *call, Cursor *cursor) {
    if (py_failed(vm))
        return NULL;
    if (cursor->link->library == LIBRARY_PSYCOPG2)
        return vm->none;
    return cursor->link->library == LIBRARY_DUCKDB ? call->self : &cursor->base;
}

// DuckDB would read a variable of the script as a table.
static void refuse_frame_as_table(Vm *vm, Str sql) {
    Error error = vm->context->error;
    if (error.status != STATUS_RAISED || strcmp(error.exception, "duckdb.CatalogException") != 0)
        return;
    while (sql.length) {
        Str word = sql_take_token(&sql).text;
        if (is_dataframe(vm_find_variable(vm, word)) && sql_mentions(str_of(error.message), word)) {
            context_clear_error(vm->context);
            refuse(vm->context, "naming the DataFrame `%.*s` in SQL", STR_ARGS(word));
            context_hint(vm->context, "write it to a table first, with to_sql");
            return;
        }
    }
}

bool cursor_run(Vm *vm, Cursor *cursor, Value *sql, Value *parameters) {
    Link *link = cursor->link;
    Statement statement;
    if (!link_prepare(vm, link, sql, parameters, &statement))
        return false;
    if (link->library == LIBRARY_SQLITE3 && parameters && py_is_dict(parameters))
        statement.placeholders = PLACEHOLDERS_COLON;
    if (link->library == LIBRARY_DUCKDB && statement_is_query(statement.sql)) {
        cursor->pending = link_read(vm, link, &statement);
        if (cursor->pending)
            cursor->reply.fields = cursor->pending->rows->source->fields;
    } else {
        link_execute(vm, link, &statement, &cursor->reply);
    }
    refuse_frame_as_table(vm, statement.sql);
    return !py_failed(vm);
}

static Value *execute(Vm *vm, const Call *call) {
    Cursor *cursor = executing_cursor(vm, call->self);
    Value *parameters = arg_or(call, "parameters", arg_or(call, "params", arg(call, "vars")));
    // pyodbc takes its parameters one by one too.
    if (cursor->link->library == LIBRARY_PYODBC && parameters && value_is_scalar(parameters)) {
        parameters = py_list(vm, VALUES(parameters));
        for (size_t i = 0; i < call->rest.count; i++)
            list_append(vm, parameters, call->rest.items[i]);
    } else if (call->rest.count) {
        return py_raise(vm, "TypeError", "execute() takes at most 2 arguments");
    }
    cursor_run(vm, cursor, arg(call, "query"), parameters);
    return executed(vm, call, cursor);
}

static Value *execute_many(Vm *vm, const Call *call) {
    Cursor *cursor = executing_cursor(vm, call->self);
    link_execute_many(vm, cursor->link, arg(call, "query"), arg_list(call, "parameters"), &cursor->reply);
    return executed(vm, call, cursor);
}

// sqlite3 commits first, and then leaves transactions to the script's own SQL.
static Value *execute_script(Vm *vm, const Call *call) {
    Cursor *cursor = executing_cursor(vm, call->self);
    Link *link = cursor->link;
    bool autocommit = link->autocommit;
    Str script = arg_str(call, "script");
    link->autocommit = true;
    link_finish(vm, link, TRANSACTION_COMMIT);
    // A trigger's body has semicolons of its own, so such a script is sent whole.
    if (sql_has_word(script, "trigger")) {
        cursor_run(vm, cursor, arg(call, "script"), NULL);
        script.length = 0;
    }
    while (script.length && !py_failed(vm)) {
        Str sql = sql_take_statement(&script);
        if (sql.length)
            cursor_run(vm, cursor, py_str(vm, sql), NULL);
    }
    link->autocommit = autocommit;
    return executed(vm, call, cursor);
}

static Value *fetch_value(Vm *vm, const Call *call) {
    Value *row = cursor_next(vm, call->self);
    if (!row)
        return py_failed(vm) ? NULL : vm->none;
    return items_of(row).items[0];
}

static Value *cursor_connection(Vm *vm, const Call *call) {
    (void)vm;
    return &((Cursor *)call->self)->link->base;
}

static Value *set_array_size(Vm *vm, const Call *call) {
    ((Cursor *)call->self)->batch = arg_int(call, "value");
    return vm->none;
}

// pyodbc's cursors commit when their block ends well.
static Value *cursor_exit(Vm *vm, const Call *call) {
    Link *link = ((Cursor *)call->self)->link;
    bool commits = link->library == LIBRARY_PYODBC && !arg(call, "kind");
    return !commits || link_finish(vm, link, TRANSACTION_COMMIT) ? vm->none : NULL;
}

static const Method execute_methods[] = {
    {"execute", "query: str, parameters = None, *more, params = None, vars = None", execute, METHOD_EFFECT},
    {"executemany", "query: str, parameters: list", execute_many, METHOD_EFFECT},
    {"executescript", "script: str", execute_script, METHOD_EFFECT},
    {"__enter__", "", member_self},
    {0},
};

static const Method cursor_methods[] = {
    {"fetchval", "", fetch_value, METHOD_EFFECT},
    {"connection", "", cursor_connection, METHOD_PROPERTY},
    {"arraysize", "value: int", set_array_size, METHOD_SETTER},
    {"itersize", "value", member_none, METHOD_SETTER},
    {"fast_executemany", "value", member_none, METHOD_SETTER},
    {"close", "", member_none},
    {"__exit__", "kind, error, traceback", cursor_exit, METHOD_EFFECT},
    {0},
};

static const Class cursor_class = {"cursor",
                                   .methods = TABLES(cursor_methods, execute_methods, fetch_methods),
                                   .iterate = iterate_self, .next = cursor_next};

// Connections.

// DuckDB's is another connection to the same database.
static Value *open_cursor(Vm *vm, const Call *call) {
    Link *link = (Link *)call->self;
    if (link->library == LIBRARY_DUCKDB)
        return (Value *)link_open(vm, &duckdb_connection_class, LIBRARY_DUCKDB, link->url);
    Cursor *cursor = cursor_open(vm, link);
    if (arg(call, "cursor_factory") && arg(call, "cursor_factory")->cls != &int_class)
        return py_refuse(vm, "a cursor_factory other than RealDictCursor and NamedTupleCursor");
    if (arg(call, "cursor_factory"))
        cursor->shape = int_of(arg(call, "cursor_factory")) == ROW_MAPPING ? ROW_MAPPING : ROW_NAMED;
    return &cursor->base;
}

Value *connection_step(Vm *vm, const Call *call) {
    Link *link = (Link *)call->self;
    TransactionStep which = (TransactionStep)call->method->variant;
    if (which == TRANSACTION_BEGIN)
        link->in_transaction = true;
    else if (!link_finish(vm, link, which))
        return NULL;
    return link->library == LIBRARY_DUCKDB ? call->self : vm->none;
}

static Value *close_connection(Vm *vm, const Call *call) {
    cursor_reset(cursor_of(vm, call->self));
    return link_close(vm, (Link *)call->self) ? vm->none : NULL;
}

// A block ends the transaction in all but DuckDB, and closes the connection in DuckDB and psycopg.
static Value *connection_exit(Vm *vm, const Call *call) {
    Link *link = (Link *)call->self;
    if (link->library != LIBRARY_DUCKDB &&
        !link_finish(vm, link, arg(call, "kind") ? TRANSACTION_ROLLBACK : TRANSACTION_COMMIT))
        return NULL;
    return link->library == LIBRARY_DUCKDB || link->library == LIBRARY_PSYCOPG ? close_connection(vm, call)
                                                                               : vm->none;
}

static Value *get_autocommit(Vm *vm, const Call *call) {
    return py_bool(vm, ((Link *)call->self)->autocommit);
}

static Value *set_autocommit(Vm *vm, const Call *call) {
    Link *link = (Link *)call->self;
    if (link->in_transaction && (link->library == LIBRARY_PSYCOPG2 || link->library == LIBRARY_PSYCOPG)) {
        fail(vm->context, "sqlalchemy.exc.ProgrammingError", "autocommit cannot be set inside a transaction");
        link_blame(vm, link);
        return NULL;
    }
    link->autocommit = arg_bool(call, "autocommit");
    return !link->autocommit || link_finish(vm, link, TRANSACTION_COMMIT) ? vm->none : NULL;
}

static Value *get_closed(Vm *vm, const Call *call) {
    const Link *link = (const Link *)call->self;
    return link->library == LIBRARY_PSYCOPG2 ? py_int(vm, link->closed) : py_bool(vm, link->closed);
}

static Value *get_in_transaction(Vm *vm, const Call *call) {
    return py_bool(vm, ((Link *)call->self)->in_transaction);
}

static const Method connection_methods[] = {
    {"cursor", "name: ignored = None, cursor_factory = None", open_cursor},
    {"commit", "", connection_step, METHOD_EFFECT, TRANSACTION_COMMIT},
    {"rollback", "", connection_step, METHOD_EFFECT, TRANSACTION_ROLLBACK},
    {"close", "", close_connection, METHOD_EFFECT},
    {"closed", "", get_closed, METHOD_PROPERTY},
    {"in_transaction", "", get_in_transaction, METHOD_PROPERTY},
    {"autocommit", "", get_autocommit, METHOD_PROPERTY},
    {"autocommit", "autocommit: bool", set_autocommit, METHOD_SETTER | METHOD_EFFECT},
    {"set_session", "*, autocommit: bool", set_autocommit, METHOD_EFFECT},
    {"__exit__", "kind, error, traceback", connection_exit, METHOD_EFFECT},
    {0},
};

const Class dbapi_connection_class = {"Connection", NULL, &link_class,
                                      TABLES(connection_methods, execute_methods)};
