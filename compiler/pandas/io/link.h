// A script's connections, of whichever library, and their transactions.
//
// The runtime has one real connection to each database, which all of the script's connections share. So a
// real transaction starts only when one of them first changes something, and until it ends the others may
// neither change anything nor read what it changed.
#pragma once

#include "compiler/base/sql_text.h"
#include "compiler/pandas/core/frame.h"

typedef enum Library {
    LIBRARY_SQLALCHEMY,
    LIBRARY_PSYCOPG2,
    LIBRARY_PSYCOPG,
    LIBRARY_DUCKDB,
    LIBRARY_SQLITE3,
    LIBRARY_PYODBC,
    LIBRARY_BIGQUERY,
    LIBRARY_SNOWFLAKE,
} Library;

typedef struct Link {
    Value base; // of a class that derives from `link_class`
    Database *database;
    Value *url;       // a str, or None for the default database
    Value *shown_url; // of an engine: without the `connect_args`
    Library library;
    bool autocommit;     // statements outside an explicit transaction commit by themselves
    bool in_transaction; // as the library sees it
    bool closed;
    bool read_only;
    bool connections_autocommit; // for an engine, which always commits for itself
    struct Cursor *cursor;       // see `cursor_of`
} Link;

// What `sqlalchemy.text` gives.
typedef struct Clause {
    Value base;
    Str sql;
    Value *parameters; // a dict of those already bound, or NULL
    Value *expanding;  // a set of the names that were declared to take lists, or NULL
} Clause;

extern const Class link_class, engine_class, dbapi_connection_class, clause_class;
extern const Method sql_type_members[];

// The module's name: "psycopg2".
const char *library_name(Library library);
// The DB-API module that SQLAlchemy would use for the link's database.
Library link_usual_library(Vm *vm, const Link *link);
// `url` is as in a Link; a NULL one is passed through.
Link *link_open(Vm *vm, const Class *cls, Library library, Value *url);
// What pandas takes as `con`: a connection, an engine or a URL.
Link *link_of(Vm *vm, Value *con);
// The spelling of a type given to `to_sql`: a class, an instance or text.
const char *sql_type_spelling(Vm *vm, Value *type);

// To be called before changing anything. `table` is empty if it is not known.
bool link_will_change(Vm *vm, Link *link, Str table);
// Commits or rolls back.
bool link_finish(Vm *vm, Link *link, TransactionStep step);
// Rolls back the transactions that began at or after this time on the heap's clock.
bool links_roll_back(Vm *vm, uint64_t since);
// Rolls back what was not committed, with a warning.
bool link_close(Vm *vm, Link *link);
// Turns the runtime's error, which is SQLAlchemy's, into the library's own. Returns false.
bool link_blame(Vm *vm, const Link *link);
// The same for a statement that pandas runs, whose failure it reports as its own DatabaseError.
bool link_blame_pandas(Vm *vm, const Link *link);

// Whether a script's SQL is one query, which can be left to run later as a subquery.
bool statement_is_query(Str sql);
// Whether it changes nothing: a query, SHOW, DESCRIBE and the like.
bool statement_only_reads(Str sql);
// `sql` is text or a Clause, and `parameters` is NULL, a dict or a sequence.
bool link_prepare(Vm *vm, const Link *link, Value *sql, Value *parameters, Statement *statement);
// BEGIN, COMMIT and ROLLBACK are taken as the connection's own steps.
bool link_execute(Vm *vm, Link *link, const Statement *statement, Reply *reply);
// Runs the statement once for each set of parameters. The reply counts the rows that they all affected.
bool link_execute_many(Vm *vm, Link *link, Value *sql, Values parameter_sets, Reply *reply);
// The statement's rows: left in the database if it is a query, and otherwise fetched.
Frame *link_read(Vm *vm, Link *link, const Statement *statement);
Frame *frame_of_reply(Vm *vm, const Reply *reply);
// Sets `*source` to NULL if there is no such table.
bool link_find_table(Vm *vm, Link *link, TableName name, const Source **source);
// Raises `exception` for a table that does not exist, suggesting a near name. Returns false.
bool link_no_such_table(Vm *vm, const Link *link, TableName name, const char *exception);
