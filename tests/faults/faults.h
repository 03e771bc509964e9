// The fault test: interrupts writes at seeded points, and checks what is left. tests/cli/faults.sh runs it.
#pragma once

#include "runtime/drivers/driver.h"
#include "tests/faults/disk.h"

// What the test needs to know of an engine. The rest of its SQL is standard.
typedef struct Product {
    const char *dialect;
    const char *leftovers; // counts downframe's own tables
    // These are NULL for an embedded engine.
    const char *sessions;      // counts the database's other clients
    const char *terminate;     // ends them
    const char *after_crash;   // does at once what the server would clear up later; may be NULL
    bool terminates_by_answer; // `terminate` only gives the statement that does it
} Product;

// A database that the job reads or writes.
typedef struct Side {
    const Product *product;
    const char *url;
    Url parts;
    const char *port;
} Side;

typedef enum Fault {
    FAULT_NONE,
    // These strike at a turn of the conversation with the servers.
    FAULT_KILL,
    FAULT_CUT,
    FAULT_TERMINATE,
    FAULT_RESTART,
    // These strike at a write to a file.
    FAULT_KILL_ON_DISK,
    FAULT_FULL_DISK,
    FAULT_COUNT,
} Fault;

typedef struct Bench {
    Context context;
    const char *binary;
    const char *script;
    const char *preload; // disk.c, built
    Disk *disk;
    Side source;
    Side target;
} Bench;

typedef struct Outcome {
    int status; // as a shell reports it
    bool struck;
    long turns;
    long commit_turn; // in which the last COMMIT was sent
    const char *log;
} Outcome;

_Noreturn void give_up(const char *format, ...) PRINTF_LIKE(1, 2);

// sides.c

Side side_of(Bench *bench, const char *url);
bool side_is_served(const Side *side);
// Waits for the server to be up.
Connection *side_connect(Bench *bench, const Side *side);
// Returns the first row, with a space after each cell.
const char *side_ask(Connection *connection, const char *sql);
// Waits until no other client is connected.
void side_await_quiet(const Side *side, Connection *connection);
void side_terminate(Bench *bench, const Side *side);
// Crashes the server and starts it again, by the shell function `restart_DIALECT`.
void side_restart(Bench *bench, const Side *side);

// run.c

// Runs the job, with a relay in front of each server, and strikes at the point numbered `point`, from 1.
Outcome run_job(Bench *bench, const char *kind, Fault fault, long point);
