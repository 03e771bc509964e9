// All that the compiler asks of the world. The runtime implements it.
//
// A call that fails records the cause in the run's context, and returns false or NULL.
#pragma once

#include "compiler/files.h"

// Why rows are wanted, which decides whether they may leave a database.
typedef enum Purpose {
    FETCH_ANSWER,   // aggregates, or a few rows whose count the caller has bounded
    FETCH_COLUMNS,  // likewise, and they decide a frame's columns, so a later write checks that they hold
    FETCH_OUTPUT,   // to print or export: not a fallback
    FETCH_VALUES,   // to become Python values: up to 10,000 rows under --no-fallback
    FETCH_FALLBACK, // to be computed on in the evaluator
} Purpose;

typedef struct Fetch {
    Query query;
    Purpose purpose;
    const char *reason;  // for FETCH_FALLBACK: completes "fetching 120 rows, because ..."
    const Field *fields; // name the columns in messages; may be NULL
} Fetch;

typedef enum IfExists {
    IF_EXISTS_FAIL,
    IF_EXISTS_REPLACE,
    IF_EXISTS_APPEND,
    IF_EXISTS_DELETE_ROWS,
    IF_EXISTS_UPSERT,
} IfExists;

typedef struct Write {
    Database *database;
    TableName table;
    IfExists if_exists;
    Query query;   // its order is empty unless the script sorted the frame
    Fields fields; // a name and a storage for each column; a `native_type` is used as it stands
    // A `types.String(40)` and the like for each column, in SQLAlchemy's generic spelling, "VARCHAR(40)".
    // The array or any entry may be NULL.
    const char *const *declared_types;
    VECTOR(size_t) keys; // of an upsert, among the fields
} Write;

// How a script's SQL marks its parameters.
typedef enum Placeholders {
    PLACEHOLDERS_NONE,
    PLACEHOLDERS_COLON,  // :name
    PLACEHOLDERS_DRIVER, // those of the database's DB-API driver: %s and %(name)s, or ?, $1 and $name
} Placeholders;

typedef struct Parameter {
    Str name; // empty if positional
    Datum value;
    Storage storage;
} Parameter;

// A frame that a query reads as if it were a table.
typedef struct NamedRows {
    Str name;
    Query query;
    Fields fields; // as in Write
} NamedRows;

typedef VECTOR(NamedRows) NamedRowsList;

typedef struct Statement {
    Database *database;
    Str sql;
    Placeholders placeholders;
    VECTOR(Parameter) parameters;
} Statement;

typedef struct Reply {
    Fields fields; // none if the statement returns no rows
    Table rows;
    int64_t affected; // -1 if unknown
} Reply;

typedef enum TransactionStep {
    TRANSACTION_BEGIN, // writes and statements stop committing by themselves
    TRANSACTION_COMMIT,
    TRANSACTION_ROLLBACK,
} TransactionStep;

typedef enum LogLevel {
    LOG_DETAIL, // shown by -v
    LOG_NOTICE,
    LOG_WARNING,
    LOG_SCRIPT, // what the script itself sends to standard error, exactly as it is
} LogLevel;

typedef VECTOR(TableName) TableNames;

// A loop in progress over a sequence of names.
typedef struct NameLoop {
    const Str *items;
    size_t count;
    size_t current;
} NameLoop;

typedef VECTOR(NameLoop) NameLoops;

typedef struct Backend Backend;
struct Backend {
    Context *context;
    Ir *ir;
    Files *files; // NULL if the script cannot use pandas
    // True under `compile` and `explain`: the script must print nothing and change no file.
    bool dry_run;
    // The host's limits. Touching a file or standard input is refused; `os.environ` starts empty.
    bool denies_files;
    bool denies_environment;

    // `url` is NULL for the default database. Equal URLs give the same Database. Nothing is opened until
    // it is first used.
    Database *(*connect)(Backend *backend, const char *url);
    // SQLAlchemy's name for it: "postgresql".
    const char *(*dialect_name)(Backend *backend, Database *database);
    // Sets `*source` to NULL if there is no such table or view.
    bool (*find_table)(Backend *backend, Database *database, TableName name, const Source **source);
    bool (*list_tables)(Backend *backend, Database *database, Str schema, bool views, TableNames *names);
    const Source *(*open_query)(Backend *backend, const Statement *statement);
    // The database in which a query over these frames will run: one that holds their tables, if any does.
    Database *(*home_of)(Backend *backend, Queries frames);
    const Source *(*open_query_over)(Backend *backend, Database *database, Str sql, NamedRowsList frames);
    // Whether a column that is copied as it is to `destination` keeps its stored type there, which pandas
    // would not give it. If so, sets the storage and the native type of `*copy`.
    bool (*keeps_type)(Backend *backend, const Source *source, size_t column, Database *destination,
                       Field *copy);

    // Runs the query's checks, and then the query. `rows` is built in `arena`.
    bool (*fetch)(Backend *backend, const Fetch *fetch, Arena *arena, Table *rows);
    // The value of an expression that does not vary. Its text lasts as long as the run.
    bool (*ask)(Backend *backend, const Expr *expr, Datum *answer);
    // Sets `*written` to the count of rows.
    bool (*write)(Backend *backend, const Write *write, int64_t *written);
    bool (*execute)(Backend *backend, const Statement *statement, Arena *arena, Reply *reply);
    bool (*transact)(Backend *backend, Database *database, TransactionStep step);

    void (*print)(Backend *backend, Str text);
    // A warning or notice is shown once for each place in the script, with that place.
    void (*log)(Backend *backend, LogLevel level, Str message);
    // Names a part of the script in the log and the report. Steps nest.
    void (*begin_step)(Backend *backend, Str name);
    void (*end_step)(Backend *backend, bool succeeded);

    // Set by the compiler: what the script may still read. The runtime pins these before it changes what
    // they depend on. A scalar is a query over one literal row.
    Queries (*live_queries)(void *script, Arena *arena);
    // Likewise: where the script is, so that the runtime can foresee its questions.
    NameLoops (*running_loops)(void *script, Arena *arena);
    void *script;
};
