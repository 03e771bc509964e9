// Connections: sharing a database's one transaction, and running statements.
#include "compiler/pandas/io/link.h"

#include "compiler/pandas/io/url.h"
#include "compiler/pandas/io/warehouses.h"

#include <string.h>

// The real transaction on a database.
typedef struct Transaction {
    Link *owner;    // NULL if none is open
    uint64_t began; // on the heap's clock
    VECTOR(Str) changed;
} Transaction;

typedef struct Transactions {
    Map by_database;
    VECTOR(Transaction *) all;
} Transactions;

const Class link_class = {"connection"};

const char *library_name(Library library) {
    static const char *const names[] = {"sqlalchemy",
                                        "psycopg2",
                                        "psycopg",
                                        "duckdb",
                                        "sqlite3",
                                        "pyodbc",
                                        "google.cloud.bigquery.dbapi",
                                        "snowflake.connector"};
    return names[library];
}

static Transaction *transaction_of(Vm *vm, const Link *link) {
    Transactions *transactions = vm_state(vm, &link_class, sizeof(Transactions));
    Transaction *transaction = map_get(&transactions->by_database, link->database);
    if (!transaction) {
        transaction = NEW(vm->heap, Transaction);
        map_put(vm->heap, &transactions->by_database, link->database, transaction);
        PUSH(vm->heap, transactions->all, transaction);
    }
    return transaction;
}

Library link_usual_library(Vm *vm, const Link *link) {
    static const struct {
        const char *dialect;
        Library library;
    } libraries[] = {{"postgresql", LIBRARY_PSYCOPG2}, {"sqlite", LIBRARY_SQLITE3}};
    Str dialect = str_of(vm->backend->dialect_name(vm->backend, link->database));
    for (size_t i = 0; i < COUNT_OF(libraries); i++) {
        if (str_is(dialect, libraries[i].dialect))
            return libraries[i].library;
    }
    return LIBRARY_PYODBC;
}

Link *link_open(Vm *vm, const Class *cls, Library library, Value *url) {
    url = warehouse_complete_url(vm, url);
    if (!url)
        return NULL;
    Link *link = NEW_VALUE(vm, Link, cls);
    link->database = vm->backend->connect(vm->backend, py_is_none(url) ? NULL : text_of(url).bytes);
    link->url = url;
    link->shown_url = url;
    link->library = library;
    link->autocommit = cls == &engine_class || library == LIBRARY_DUCKDB;
    return link->database ? link : NULL;
}

Link *link_of(Vm *vm, Value *con) {
    if (con && value_is(con, &link_class))
        return (Link *)con;
    if (con && (py_is_str(con) || con->cls == &url_class))
        return link_open(vm, &engine_class, LIBRARY_SQLALCHEMY, url_text(vm, con));
    fail(vm->context, "TypeError", "con must be a connection, an engine or a URL, not %s",
         py_type_name(con ? con : vm->none));
    return NULL;
}

bool link_blame(Vm *vm, const Link *link) {
    static const char prefix[] = "sqlalchemy.exc.";
    Error *error = &vm->context->error;
    if (link->library == LIBRARY_SQLALCHEMY || error->status != STATUS_RAISED ||
        !str_starts_with(str_of(error->exception), STR("sqlalchemy.exc.")))
        return false;
    error->exception = arena_printf(&vm->context->error_arena, "%s.%s", library_name(link->library),
                                    error->exception + sizeof(prefix) - 1);
    // DuckDB's classes are named after the word that starts the message.
    Str word = {error->message, strcspn(error->message, " ")};
    if (link->library == LIBRARY_DUCKDB && names_include("Binder Catalog Constraint Conversion Parser", word))
        error->exception = arena_printf(&vm->context->error_arena, "duckdb.%.*sException", STR_ARGS(word));
    return false;
}

bool link_blame_pandas(Vm *vm, const Link *link) {
    Error *error = &vm->context->error;
    link_blame(vm, link);
    if (error->status != STATUS_RAISED)
        return false;
    // Connections open when they are first used, but in Python that is before pandas runs anything.
    Str message = str_of(error->message);
    bool is_unconnected =
        str_starts_with(message, STR("could not connect")) || str_starts_with(message, STR("could not open"));
    if (!is_unconnected && str_starts_with(str_of(error->exception), str_of(library_name(link->library))) &&
        !str_is(str_of(error->exception), "sqlalchemy.exc.ResourceClosedError"))
        error->exception = "pandas.errors.DatabaseError";
    return false;
}

static bool link_check_open(Vm *vm, const Link *link) {
    if (!link->closed)
        return true;
    static const char *const exceptions[] = {"sqlalchemy.exc.ResourceClosedError",
                                             "psycopg2.InterfaceError",
                                             "psycopg.OperationalError",
                                             "duckdb.ConnectionException",
                                             "sqlite3.ProgrammingError",
                                             "pyodbc.ProgrammingError",
                                             "google.cloud.bigquery.dbapi.ProgrammingError",
                                             "snowflake.connector.DatabaseError"};
    return fail(vm->context, exceptions[link->library], "This Connection is closed");
}

static bool refuse_second_connection(Vm *vm) {
    refuse(vm->context, "using a second connection while the first has changes that it has not committed");
    return context_hint(vm->context, "pass the connection that made the changes, or commit them first");
}

// `subject` is the SQL or the table's name.
static bool link_will_read(Vm *vm, const Link *link, Str subject) {
    const Transaction *transaction = transaction_of(vm, link);
    for (size_t i = 0; transaction->owner != link && i < transaction->changed.count; i++) {
        if (str_equal(subject, transaction->changed.items[i]) ||
            sql_mentions(subject, transaction->changed.items[i]))
            return refuse_second_connection(vm);
    }
    return link_check_open(vm, link);
}

bool link_will_change(Vm *vm, Link *link, Str table) {
    Transaction *transaction = transaction_of(vm, link);
    if (!link_check_open(vm, link))
        return false;
    if (link->read_only)
        return fail(vm->context, "duckdb.ProgrammingError",
                    "Cannot change a database that is open in read-only mode");
    if (transaction->owner && transaction->owner != link)
        return refuse_second_connection(vm);
    if (!link->in_transaction)
        return true;
    if (!transaction->owner && !vm->backend->transact(vm->backend, link->database, TRANSACTION_BEGIN))
        return link_blame(vm, link);
    transaction->began = transaction->owner ? transaction->began : vm_clock(vm);
    transaction->owner = link;
    if (table.length)
        PUSH(vm->heap, transaction->changed, str_copy(vm->heap, table));
    return true;
}

bool link_finish(Vm *vm, Link *link, TransactionStep step) {
    Transaction *transaction = transaction_of(vm, link);
    link->in_transaction = false;
    if (transaction->owner != link)
        return true;
    *transaction = (Transaction){0};
    return vm->backend->transact(vm->backend, link->database, step) || link_blame(vm, link);
}

bool links_roll_back(Vm *vm, uint64_t since) {
    const Transactions *transactions = vm_state(vm, &link_class, sizeof(Transactions));
    for (size_t i = 0; i < transactions->all.count; i++) {
        const Transaction *transaction = transactions->all.items[i];
        if (transaction->owner && transaction->began >= since &&
            !link_finish(vm, transaction->owner, TRANSACTION_ROLLBACK))
            return false;
    }
    return true;
}

bool link_close(Vm *vm, Link *link) {
    if (transaction_of(vm, link)->owner == link)
        py_warn(vm, "the connection was closed without commit(), so its changes are rolled back");
    link->closed = true;
    return link_finish(vm, link, TRANSACTION_ROLLBACK);
}

static bool starts_with_word(Str sql, const char *words) {
    sql = sql_trim(sql);
    return sql_token_is(sql_take_token(&sql), words);
}

bool statement_is_query(Str sql) {
    return sql_outline(sql_trim(sql)).kind == SQL_SELECT && !sql_has_word(sql, "nextval setval");
}

bool statement_only_reads(Str sql) {
    return statement_is_query(sql) || sql_outline(sql_trim(sql)).kind == SQL_INSPECT ||
           starts_with_word(sql, "pragma");
}

// Takes the next table that a statement may change off `rest`; empty if there is none.
static Str take_target(Str *rest) {
    bool expected = false;
    while (rest->length) {
        SqlToken token = sql_take_token(rest);
        bool is_quoted = token.kind == TOKEN_QUOTED_NAME && token.text.length > 2;
        if (sql_token_is(token, "into update delete table view truncate copy"))
            expected = true;
        else if (expected && (is_quoted || token.kind == TOKEN_WORD) && !str_starts_with(*rest, STR(".")) &&
                 !sql_token_is(token, "from if not exists only"))
            return str_slice(token.text, is_quoted, token.text.length - is_quoted);
    }
    return STR("");
}

// Whether the library starts a transaction before this statement. sqlite3 does so only to change rows.
static bool starts_transaction(const Link *link, Str sql) {
    if (link->library == LIBRARY_SQLITE3 && !starts_with_word(sql, "insert update delete replace"))
        return false;
    return !link->autocommit;
}

static bool announce(Vm *vm, Link *link, Str sql) {
    link->in_transaction |= starts_transaction(link, sql);
    if (statement_only_reads(sql))
        return link_will_read(vm, link, sql);
    if (link->read_only && starts_with_word(sql, "create") && sql_has_word(sql, "temp temporary"))
        return link_check_open(vm, link);
    // A setting belongs to the connection, and holds nobody else up.
    if (starts_with_word(sql, "set use install load") && !sql_has_word(sql, "local data") &&
        !sql_outline(sql_trim(sql)).several)
        return link_check_open(vm, link);
    do {
        if (!link_will_change(vm, link, take_target(&sql)))
            return false;
    } while (sql.length);
    return true;
}

bool link_execute(Vm *vm, Link *link, const Statement *statement, Reply *reply) {
    SqlKind kind = sql_outline(sql_trim(statement->sql)).kind;
    *reply = (Reply){.affected = -1};
    if (kind == SQL_BEGIN) {
        link->in_transaction = true;
        return link_check_open(vm, link);
    }
    if (kind == SQL_COMMIT || kind == SQL_ROLLBACK)
        return link_finish(vm, link, kind == SQL_COMMIT ? TRANSACTION_COMMIT : TRANSACTION_ROLLBACK);
    return announce(vm, link, statement->sql) &&
           (vm->backend->execute(vm->backend, statement, vm->heap, reply) || link_blame(vm, link));
}

bool link_execute_many(Vm *vm, Link *link, Value *sql, Values parameter_sets, Reply *reply) {
    *reply = (Reply){0};
    for (size_t i = 0; i < parameter_sets.count; i++) {
        Statement statement;
        Reply one;
        if (!context_may_continue(vm->context) ||
            !link_prepare(vm, link, sql, parameter_sets.items[i], &statement) ||
            !link_execute(vm, link, &statement, &one))
            return false;
        reply->affected = one.affected < 0 || reply->affected < 0 ? -1 : reply->affected + one.affected;
    }
    return true;
}

Frame *frame_of_reply(Vm *vm, const Reply *reply) {
    Frame *frame = frame_literal(vm, reply->rows.length);
    for (size_t i = 0; i < reply->fields.count; i++) {
        const Field *field = &reply->fields.items[i];
        const Expr *data = ir_data(vm->ir, frame->rows, &reply->rows.columns[i]);
        PUSH(vm->heap, frame->columns, (Col){py_str(vm, field->name), data, dtype_of_field(field)});
    }
    return frame;
}

Frame *link_read(Vm *vm, Link *link, const Statement *statement) {
    if (!statement_is_query(statement->sql)) {
        Reply reply;
        if (!link_execute(vm, link, statement, &reply))
            return NULL;
        if (reply.fields.count == 0 && link->library != LIBRARY_DUCKDB) {
            fail(vm->context, "sqlalchemy.exc.ResourceClosedError", "This statement does not return rows.");
            return NULL;
        }
        return frame_of_reply(vm, &reply);
    }
    const Source *source =
        announce(vm, link, statement->sql) ? vm->backend->open_query(vm->backend, statement) : NULL;
    if (!source)
        link_blame(vm, link);
    return source ? frame_scan(vm, source) : NULL;
}

bool link_find_table(Vm *vm, Link *link, TableName name, const Source **source) {
    name = warehouse_table_name(link, name);
    return link_will_read(vm, link, name.name) &&
           vm->backend->find_table(vm->backend, link->database, name, source);
}

bool link_no_such_table(Vm *vm, const Link *link, TableName name, const char *exception) {
    name = warehouse_table_name(link, name);
    Suggestion suggestion = {name.name};
    for (int views = 0; views <= 1; views++) {
        TableNames names = {0};
        if (!vm->backend->list_tables(vm->backend, link->database, name.schema, views, &names))
            return false;
        for (size_t i = 0; i < names.count; i++)
            suggestion_offer(&suggestion, names.items[i].name);
    }
    fail(vm->context, exception, "Table %.*s not found", STR_ARGS(name.name));
    if (memchr(name.name.bytes, '.', name.name.length))
        context_hint(vm->context, "name a schema apart: pd.read_sql_table(table, con, schema=...)");
    return context_suggest(vm->context, &suggestion);
}
