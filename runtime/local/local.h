// The local executor: runs a plan in this process, on batches of columns.
#pragma once

#include "compiler/ir/plan.h"

// Receives a plan's rows in order. A batch lasts until the call returns. False stops the run.
typedef struct Sink {
    bool (*accept)(struct Sink *sink, const Table *batch);
} Sink;

// Where the executor gets the rows of a node that it does not compute itself.
typedef struct Supplier {
    // Must be true of every PLAN_SCAN. Nodes under one that is supplied are not looked at.
    bool (*supplies)(struct Supplier *supplier, const Plan *node);
    bool (*supply)(struct Supplier *supplier, const Plan *node, Sink *sink);
} Supplier;

// `supplier` may be NULL if the plan has no scan.
bool local_stream(Ir *ir, const Plan *root, Supplier *supplier, Sink *sink);
// Gathers all the rows in `arena`.
bool local_run(Ir *ir, const Plan *root, Supplier *supplier, Arena *arena, Table *rows);
// The value of a formula of constants. Its text is put in `arena`.
bool local_evaluate(Ir *ir, const Expr *formula, Arena *arena, Datum *value);
