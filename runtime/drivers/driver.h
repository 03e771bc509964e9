// What the engine needs of a database's client library.
//
// A call that fails records the cause in the connection's context. The caller must then call `recover`
// before anything else but `close`.
#pragma once

#include "compiler/backend.h"
#include "dialects/sql.h"
#include "runtime/drivers/url.h"
#include "runtime/local/local.h"

typedef struct Driver Driver;

// The first member of each driver's own connection, which owns every foreign resource in use.
typedef struct Connection {
    const Driver *driver;
    Context *context;
    const Dialect *dialect;
    const Url *url;
    bool in_transaction;
    bool absent;           // there is no such file yet, and an empty database in memory stands in for it
    bool may_answer_later; // `open` failed for a reason that may pass, such as a server that is starting
    bool is_cut;           // `recover` found it broken, so the last statement may have succeeded after all
    const char *chosen_dialect; // by --dialect; may be NULL
    bool confined;              // an embedded database must keep its SQL from other files and the network
    // The host's own connection, or NULL. `open` then takes it as it is and sets `lent_place`, which is as
    // `Driver.place` gives it, and `close` gives it back.
    void *lent;
    const char *lent_place;
    int64_t most_bytes_billed; // for one statement; 0 for no limit
    // Set with a refusal if the engine cannot compute on these very rows. Completes "runs locally, because
    // ...".
    const char *gave_up;
} Connection;

// Hears how many rows a statement has scanned so far, from a database that tells.
typedef struct Watch {
    void (*note_scanned)(void *user, int64_t rows); // may be NULL
    void *user;
} Watch;

// What an engine expects of a query that it does not run.
typedef struct Estimate {
    Str words;   // may be empty
    double cost; // in the engine's own unit; 0 if it gives none
} Estimate;

typedef struct Request {
    Str sql;
    bool from_script;   // so an overflow is the database's DataError, and not pandas' OverflowError
    bool serial;        // rows must be read in the same order every time
    bool joins_blindly; // it joins many rows that the engine has no statistics of
    bool provisional;   // with `has_savepoints`, `recover` undoes it until a statement that is not succeeds
    bool describing;    // lets the driver keep notes of its own in each field's `native_type`
    bool has_one_row;   // so `connection_run` fails on any other count; not with a sink
    // The types of the leading columns to read. If NULL, all are read and `reply.fields` describes them.
    const Type *types;
    size_t width;
    Sink *sink;   // if NULL, rows are gathered in `reply.rows`
    Arena *arena; // holds the reply
    Watch watch;
    Reply reply;
    int64_t fetched;
    int64_t bytes_billed; // by a database that charges for what it reads
} Request;

typedef struct Description {
    bool exists;
    bool outdated; // it was made after the snapshot began, which therefore cannot describe it
    // It shows another table's rows, or writing to it may change another: a view, a partition, a trigger.
    bool entangled;
    const char *unswappable; // why it must not be swapped for another, where no rollback would undo that
    Source source;           // its fields, key and order
} Description;

// Where bulk rows go.
typedef struct Load {
    TableName table;
    bool is_new;       // it was made empty in this transaction, by the statement before
    Fields fields;     // the table's columns that the rows fill
    const Type *types; // of the rows' columns
} Load;

// What a write keeps others from doing to a table.
typedef enum Claim {
    CLAIM_ROWS, // changing its rows. Taken before anything else in a transaction, it precedes the snapshot
    CLAIM_NAME, // making or replacing a table of that name, which need not exist
} Claim;

struct Driver {
    // Of its URLs, if that is not its dialect. Only the server can then tell which dialect it is.
    const char *scheme;
    const char *dialect;
    size_t column_limit;    // of a select list
    int64_t row_group_size; // rows that it compresses together; 0 if it stores them one by one
    bool has_savepoints;
    bool ddl_commits;        // making, renaming or dropping a lasting table commits, and cannot be undone
    bool loads_any_table;    // see `load_begin`
    bool serial_quantiles;   // one quantile makes its whole statement run on one core
    bool fixed_decimals;     // a decimal column needs a scale, and rounds to it
    bool percent_parameters; // its DB-API module marks parameters with %s, and not with ?
    const char *in_nothing;  // IN and NOT IN, of an empty list
    const char *not_in_nothing;
    size_t connection_size;

    // Only functions follow.

    // Names the stored data, alike for all URLs that plainly reach the same. NULL if no other URL can.
    const char *(*place)(Arena *arena, const Url *url);
    // Creates a missing file only if `create`. Call `close` even if this fails. It may give the
    // connection another driver and dialect, to suit the server that answers.
    bool (*open)(Connection *connection, bool create);
    // Rolls back what is open. Allocates nothing, so it may follow a failed allocation.
    void (*close)(Connection *connection);
    // Starts a transaction that reads one snapshot.
    bool (*begin)(Connection *connection);
    bool (*end)(Connection *connection, bool commit);
    // Ends whatever a failure interrupted, recording no error. False if the transaction did not survive.
    bool (*recover)(Connection *connection);
    bool (*run)(Connection *connection, Request *request);

    bool (*describe_table)(Connection *connection, TableName name, Arena *arena, Description *description);
    bool (*describe_query)(Connection *connection, Str sql, Arena *arena, Fields *fields);
    // Sets a table's `estimated_rows`, and fills its `profile` for at least the wanted fields, without
    // reading its rows. May be NULL.
    bool (*profile)(Connection *connection, Source *source, const bool *wanted, Arena *arena);
    // May be NULL.
    bool (*estimate)(Connection *connection, Str sql, Arena *arena, Estimate *estimate);
    bool (*list_tables)(Connection *connection, Str schema, bool views, Arena *arena, TableNames *names);
    // Keeps others from replacing the source's tables until the transaction ends. Sets `*replaced` to the
    // name of one that the snapshot is already too old to read, or to NULL. With no source, only looks at the
    // tables used so far. The function is NULL where that cannot happen.
    bool (*hold)(Connection *connection, const Source *source, Arena *arena, const char **replaced);

    // Waits for other writers of the table, and holds them off until `end`. May be NULL.
    bool (*claim)(Connection *connection, TableName table, Claim claim, Arena *arena);

    // Bulk loading, provisionally. Nothing else may run until it ends. The table is a temporary one whose
    // columns are the rows' own, all STORED_PLAIN; with `loads_any_table` it may be any, and each value is
    // then converted to its field's storage, and text is read as its field's `native_type`.
    // `load` and the arena of `load_begin` last until the end. `*loaded` is the database's own count.
    bool (*load_begin)(Connection *connection, const Load *load, Arena *arena);
    bool (*load_rows)(Connection *connection, const Table *batch, Arena *arena);
    bool (*load_end)(Connection *connection, int64_t *loaded);
};

// The traits that are safe for a database of which nothing is known.
#define CAUTIOUS_TRAITS                                                                                      \
    .column_limit = 1000, .ddl_commits = true, .fixed_decimals = true,                                       \
    .in_nothing = "IN (SELECT NULL WHERE 1 = 0)", .not_in_nothing = "NOT IN (SELECT NULL WHERE 1 = 0)"

extern const Driver driver_duckdb;
extern const Driver driver_postgres;
extern const Driver driver_mariadb;
extern const Driver driver_mysql;
extern const Driver driver_sqlite;
extern const Driver driver_snowflake;
extern const Driver driver_odbc;
extern const Driver driver_trino;
extern const Driver driver_bigquery;

// Refuses a dialect that this build cannot connect to.
const Driver *driver_find(Context *context, const char *dialect);
// That driver without its functions, or CAUTIOUS_TRAITS if this build has none for the dialect.
Driver driver_traits(const char *dialect);
// Not yet open. `url` is borrowed.
Connection *connection_new(Context *context, const Driver *driver, const Url *url);
// The driver's `run`, which everything else calls through this.
bool connection_run(Connection *connection, Request *request);

// For the drivers themselves.

// Collects a request's rows, and hands them to its sink in batches.
typedef struct Receiver {
    Request *request;
    Arena *arena; // of `table`
    const Type *types;
    Table table;
} Receiver;

// `fields` is needed only if the request has no types.
Receiver receiver_start(Request *request, Fields fields);
// Call after appending `count` cells to each column.
bool receiver_add_rows(Receiver *receiver, size_t count);
bool receiver_finish(Receiver *receiver);

// The types of a reply's leading columns.
typedef struct ColumnTypes {
    const Type *items;
    size_t count;
} ColumnTypes;

#define COLUMN_TYPES(...)                                                                                    \
    ((ColumnTypes){(const Type[]){__VA_ARGS__}, sizeof((Type[]){__VA_ARGS__}) / sizeof(Type)})

// Runs a query of the driver's own. A server may answer anything, so this fails unless the rows have those
// types.
bool connection_query(Connection *connection, Str sql, ColumnTypes types, Arena *arena, Table *rows);
// The same, and unless there is exactly one.
bool connection_query_row(Connection *connection, Str sql, ColumnTypes types, Arena *arena, Table *row);
// Raises OperationalError for a reply with other `parts`, "rows" or "columns", than its statement can have.
bool fail_odd_reply(Connection *connection, const char *parts);
// `text` as an SQL literal, ending in NUL. It is quoted as standard SQL, which both servers are set to
// follow.
const char *quote_text(Arena *arena, Str text);
// The names in the first column of `rows`, which they borrow.
TableNames names_of_rows(Arena *arena, Str schema, const Table *rows);
// False if the run is cancelled meanwhile.
bool pause_unless_cancelled(Context *context, int64_t milliseconds);
// Raises OperationalError for a commit whose answer never came, in place of any error so far.
bool fail_unknown_outcome(Context *context);
bool is_unknown_outcome(const Context *context);
// The exception for an SQLSTATE. `from_script` is as in Request.
const char *sql_state_exception(const char *state, bool from_script);
// Refuses a value that has no equal in pandas.
bool refuse_value(Context *context, const char *what);
// Sets `gave_up`, and refuses with the database's `message`.
bool connection_give_up(Connection *connection, Str reason, const char *message);
// `begin` and `end` where each statement commits by itself. They only keep the engine's books.
bool autocommit_begin(Connection *connection);
bool autocommit_end(Connection *connection, bool commit);
