// What the parts of the ODBC driver share. ODBC carries statements and rows; what it leaves to each database
// is in a Flavor.
#pragma once

#include "runtime/drivers/driver.h"

#include <pthread.h>
#include <sql.h>
#include <sqlext.h>

typedef struct Odbc Odbc;

// Why a call failed.
typedef struct Diagnosis {
    char state[SQL_SQLSTATE_SIZE + 1]; // of the first record
    SQLINTEGER native;                 // likewise: the database's own number
    const char *message;               // of every record
    const char *gives_up;              // set if running the plan locally would get past this; see `gave_up`
} Diagnosis;

typedef struct Flavor {
    const Driver *driver;
    const char *product; // what SQL_DBMS_NAME starts with
    const char *library; // what its ODBC driver's name holds
    const char *package; // Debian's, of that driver; NULL if only its maker has it
    int least_version[3];
    const char *settings; // for the connection string, each followed by a semicolon
    // Appends the rest of a connection string for a URL.
    bool (*add_address)(Odbc *self, Text *out, bool create);
    // Readies a new session. May be NULL.
    bool (*prepare)(Odbc *self, Arena *arena);
    // Corrects what the ODBC driver said. May be NULL.
    void (*diagnose)(Diagnosis *diagnosis);

    const char *begin;    // if NULL, ODBC's own calls steer transactions
    const char *release;  // what gives up claims when a transaction ends; may be NULL
    bool reads_can_abort; // a query that fails spoils its transaction
    bool lacks_infinity;
    bool holds_intervals;   // elsewhere a duration is stored as its microseconds
    bool carries_nul;       // in text
    bool floats_as_text;    // they are fetched so
    bool times_as_integers; // a query's timestamps are fetched as microseconds
    // SQLGetData works on a bound column of any row in a block. MariaDB's driver says so, and reads another
    // row.
    bool rereads_cells;
    bool binds_one_blob;    // in an array of bytes, each is given the length of the first
    bool cancels_elsewhere; // SQLCancel frees its statement's rows, but stops whichever one is running
    bool is_unknown;        // so text travels as UTF-16, and no value is left for the server to parse
} Flavor;

// Interrupts a call that blocks, once the run is cancelled.
typedef struct Watcher {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    bool is_running;
    bool must_stop;
    uint64_t calls; // odd during one
} Watcher;

struct Odbc {
    Connection base;
    const Flavor *flavor;
    Driver adapted; // for an unknown database, what `base.driver` points to
    SQLHENV environment;
    SQLHDBC link;
    SQLHSTMT statement; // one serves for all
    SQLHSTMT idle;      // with `cancels_elsewhere`
    bool is_connected;
    bool has_savepoint;
    bool savepoint_is_current; // everything since it is provisional
    bool has_claims;
    Diagnosis last; // its texts last until the next failure
    Arena *diagnosis_arena;
    Watcher watcher;
    Storage *storages; // of the columns being loaded
    int64_t loaded;
};

extern const Flavor flavor_mariadb;
extern const Flavor flavor_mysql;
extern const Flavor flavor_sqlite;
extern const Flavor flavor_postgres;
extern const Flavor flavor_snowflake;
extern const Flavor flavor_unknown;

// The members that every flavor's Driver has.
#define ODBC_DRIVER                                                                                          \
    .connection_size = sizeof(Odbc), .loads_any_table = true, .open = odbc_open, .close = odbc_close,        \
    .begin = odbc_begin, .end = odbc_end, .recover = odbc_recover, .load_begin = odbc_load_begin,            \
    .load_rows = odbc_load_rows, .load_end = odbc_load_end

// connect.c
bool odbc_open(Connection *connection, bool create);
void odbc_close(Connection *connection);
const char *odbc_place(Arena *arena, const Url *url);
// Appends "name=value;", with braces if the value needs them. Nothing for an empty value.
void odbc_add_setting(Text *out, const char *name, const char *value);
// A string of SQLGetInfo's, or an empty one.
const char *odbc_info(Odbc *self, SQLUSMALLINT what, Arena *arena);

// diagnosis.c
// Sets `self->last` from a handle's records.
void odbc_diagnose(Odbc *self, SQLSMALLINT kind, SQLHANDLE handle);
// Records `self->last` as the run's error.
bool odbc_fail(Odbc *self, bool from_script);
// Whether a call on `self->statement` succeeded. If not, records why.
bool odbc_check(Odbc *self, SQLRETURN result, bool from_script);

// watcher.c
bool watcher_start(Odbc *self);
void watcher_stop(Odbc *self);
// Call just before and just after whatever may block.
void watcher_mark(Odbc *self);

// statement.c
bool odbc_run(Connection *connection, Request *request);
bool odbc_begin(Connection *connection);
bool odbc_end(Connection *connection, bool commit);
bool odbc_recover(Connection *connection);
// Closes the statement's cursor, and forgets its buffers. False, with an error, if the connection is gone.
bool odbc_reset(Odbc *self);
// In a transaction, makes sure that `recover` can undo what comes next.
bool odbc_set_savepoint(Odbc *self);
// Runs one statement of the driver's own that returns nothing.
bool odbc_command(Odbc *self, const char *sql);
// Runs a query of the driver's own, and reads its first `width` columns as text.
bool odbc_texts(Odbc *self, const char *sql, size_t width, Arena *arena, Table *rows);
// The fields of a query's result, which is not run.
bool odbc_prepare_fields(Connection *connection, Str sql, Arena *arena, Fields *fields);

// rows.c
// The columns of the statement's result.
bool odbc_result_fields(Odbc *self, Arena *arena, Fields *fields);
// Reads the statement's result, if it has one.
bool odbc_receive(Odbc *self, Request *request);
// The same, as text.
bool odbc_receive_texts(Odbc *self, size_t width, Arena *arena, Table *rows);
// A cell of such a result, ending in NUL. Empty if it is missing, or there is no such row.
const char *odbc_cell(Arena *arena, const Table *rows, size_t column, size_t row);

// load.c
bool odbc_load_begin(Connection *connection, const Load *load, Arena *arena);
bool odbc_load_rows(Connection *connection, const Table *batch, Arena *arena);
bool odbc_load_end(Connection *connection, int64_t *loaded);

// unknown.c
// The fields of a query's result, found by running it for no rows.
bool odbc_probe_fields(Connection *connection, Str sql, Arena *arena, Fields *fields);
// Appends the field of that name to the source's primary key, which then orders it.
void odbc_add_key(Source *source, Str name, Arena *arena);
