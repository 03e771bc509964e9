// The Backend that a script runs against: the state of one run, which the files beside this one share.
#pragma once

#include "compiler/passes/passes.h"
#include "runtime/engine/journal.h"
#include "runtime/engine/resources.h"

typedef enum Mode {
    MODE_RUN,
    MODE_COMPILE,
    MODE_EXPLAIN,
} Mode;

// The transaction of `--atomic`, which begins with the first change.
typedef struct Atomic {
    Database *database;
    bool is_inside;   // a transaction of the script's own
    bool has_pending; // changes made in that
    bool has_kept;    // changes that the script takes to be committed
    bool is_spoiled;  // the script rolled back the former, and the latter went too
} Atomic;

typedef VECTOR(struct ScanCount) ScanCounts;

typedef struct Engine {
    Backend backend;
    Context *context;
    Ir *ir;
    Mode mode;
    const downframe_options *options;
    unsigned disabled_passes;
    Resources resources;
    Journal *journal;
    struct Facts *facts; // NULL unless the options name a facts file
    VECTOR(Database *) databases;
    Database *redirection; // the host's connection that stands for every other; may be NULL
    Map answers;           // questions to the constants that answer them
    Map verified;          // the CHECKED nodes that have passed
    Map shunned;           // questions that rode along in a statement that failed; groups too large to keep
    VECTOR(struct Shape *) shapes;
    VECTOR(struct Tally *) tallies;
    size_t tallied_values;
    VECTOR(struct Stored *) stored; // groups kept for reuse
    const Query *settling;          // the one whose questions are being asked, if any
    ScanCounts scans;               // what `explain` has shown so far
    const char *gave_up;            // why a database has just stopped a statement, as in Connection
    const char *local_because;      // that reason, while the work is tried again with only scans in SQL
    size_t temporaries;             // tables named so far
    Atomic atomic;
    bool printed_sql;
} Engine;

// `engine` starts as all zeroes. Whatever else is given is borrowed.
void engine_open(Engine *engine, Context *context, Mode mode, const downframe_options *options,
                 Journal *journal);
// Only until a script starts.
void engine_set_mode(Engine *engine, Mode mode);
// Ends the transactions that the script left open.
bool engine_finish(Engine *engine, bool succeeded);
// Closes the connections. Allocates nothing, so it may follow a failed allocation.
void engine_close(Engine *engine);

static inline Arena *engine_scratch(Engine *engine) {
    return arena_open_child(&engine->context->arena);
}

static inline bool engine_runs_pass(const Engine *engine, Pass pass) {
    return !(engine->disabled_passes & pass);
}

// Clears the error if the script would only meet it again by using the value in question. False if it stays.
bool engine_forgive(Engine *engine);
// A copy that lasts as long as the run.
const Query *engine_keep_query(Engine *engine, const Query *query);
