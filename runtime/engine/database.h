// One connection, and its transaction.
//
// The first read begins a transaction, so that every later one sees the same snapshot. A write joins it and
// commits it, unless the script has begun a transaction of its own, which is then that same one.
#pragma once

#include "runtime/drivers/driver.h"
#include "runtime/engine/engine.h"

// What a write or a statement may alter.
typedef struct Change {
    TableName table; // `name` is empty if it may be anything
} Change;

typedef VECTOR(struct Tracked *) TrackedList;

struct Database {
    Engine *engine;
    Url url;
    const char *name;  // for people
    const char *place; // as the driver names it
    const Driver *driver;
    const Dialect *dialect;
    void *lent;             // the host's own connection, if it is that
    const char *alias;      // and then the URL by which the script knows it
    Connection *connection; // NULL until it is first used
    uint64_t snapshot;      // grows whenever a transaction ends
    bool reads_files;       // it is the engine's own, for Parquet, so no fetch from it is a fallback
    bool stores_nothing;    // a copy for reuse failed, as it does on a read-only connection
    bool scripted;          // the script has begun a transaction
    VECTOR(Change) changes; // made in the script's transaction
    bool lost;              // those changes were undone by a failure, and the script has yet to roll back
    bool called_functions;  // the script ran a SELECT of its own, whose functions may have written
    TrackedList sources;
    TableNames stand_ins; // lasting tables that may have been made for want of temporary ones
    // In a dry run: the tables written, how many of them were committed, and the statements not run.
    TrackedList pretended;
    size_t pretended_committed;
    VECTOR(Str) skipped;
};

Database *database_connect(Engine *engine, const char *url);
// Works through a connection of the host's, of the kind that the dialect's driver uses.
Database *database_borrow(Engine *engine, const char *dialect, void *lent);
// The embedded database that reads Parquet files, which `--db` does not redirect.
Database *database_for_files(Engine *engine);
// Connects if need be. A missing file is created only if `create`.
bool database_open(Database *database, bool create);
void database_close(Database *database);
bool database_shares_place(const Database *a, const Database *b);
SqlTarget database_target(const Database *database, Arena *arena);

// Connects and begins a transaction, if need be.
bool database_begin(Database *database);
// Runs a statement, in the open transaction if there is one, and logs it. Recovers from its failure.
bool database_run(Database *database, Request *request);
// The same, for a statement whose result does not matter.
bool database_command(Database *database, Str sql, bool provisional);
// Does `work` even after a failure or a cancel, and leaves the error as it was.
void database_clean_up(Database *database, void (*work)(void *user), void *user);
// Makes what provisional statements did a part of the transaction, which `database_recover` then leaves
// alone.
bool database_keep_provisional(Database *database);
// Puts the connection in order after a failed call to the driver. Returns false, for the caller to return.
bool database_recover(Database *database);
// Whether a failed statement would take changes of the script's with it.
bool database_is_fragile(const Database *database);

// Remembers a change that is part of the script's transaction.
void database_note_change(Database *database, Change change);

// These two do nothing outside a transaction.
bool database_commit(Database *database);
// Keeps the error in the context as it is.
void database_rollback(Database *database);
// Rolls back against the script's will.
void database_abandon(Database *database);
// Fails if the script's transaction was abandoned.
bool database_check_not_lost(Database *database);
// Moves on to a newer snapshot, because another client made `table` after this one began.
bool database_renew(Database *database, Str table, int attempt);
// Ends the snapshots of other connections to the same place, whose locks would block a change for ever.
bool database_release_neighbours(Database *database);
