// The local executor: runs a plan in this process, on batches of columns.
#pragma once

#include "compiler/ir/plan.h"

// What a thread has for reading one morsel.
typedef struct MorselReader {
    Context *context; // the thread's own
    void *state;      // likewise; zeroed at first, and shared by all Morsels that have the same `read`
    Arena *lasting;   // for the state to grow in
    Arena *arena;     // for the rows
} MorselReader;

// Rows in numbered pieces, which any thread may read, in any order.
typedef struct Morsels {
    size_t count;
    size_t state_size;
    bool (*read)(const struct Morsels *morsels, size_t number, MorselReader reading, Table *rows);
} Morsels;

// Receives rows in order, on the calling thread. What it is given lasts until the call returns. False stops
// the run.
typedef struct Sink {
    bool (*accept)(struct Sink *sink, const Table *batch);
    // Only the sink that a Supplier is given need have this.
    bool (*spread)(struct Sink *sink, const Morsels *morsels);
} Sink;

// Where the executor gets the rows of a node that it does not compute itself, and what else it may use.
typedef struct Supplier {
    // Must be true of every PLAN_SCAN. Nodes under one that is supplied are not looked at.
    bool (*supplies)(struct Supplier *supplier, const Plan *node);
    // Calls never overlap.
    bool (*supply)(struct Supplier *supplier, const Plan *node, Sink *sink);
    size_t threads;      // 0 is 1
    size_t memory_limit; // in bytes; 0 for none
} Supplier;

// `supplier` may be NULL if the plan has no scan.
bool local_stream(Ir *ir, const Plan *root, Supplier *supplier, Sink *sink);
// Gathers all the rows in `arena`.
bool local_run(Ir *ir, const Plan *root, Supplier *supplier, Arena *arena, Table *rows);
// The value of a formula of constants. Its text is put in `arena`.
bool local_evaluate(Ir *ir, const Expr *formula, Arena *arena, Datum *value);
