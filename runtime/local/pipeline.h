// A pipeline takes the rows of sources through the stages above them, on all threads, to a collector.
#pragma once

#include "runtime/local/buffer.h"
#include "runtime/local/keys.h"
#include "runtime/local/node.h"

// The columns that a collector wants, as formulas over the slots of its input. Start with `{arena}`.
typedef struct Needs {
    Arena *arena;
    Exprs formulas;
    Exprs guards; // for each formula, NULL or a condition; rows that fail it raise no fault
    Map places;
} Needs;

// Each returns where the columns will be. What is needed twice is there once.
size_t needs_add(Needs *needs, const Expr *formula, const Expr *guard);
Places needs_add_all(Needs *needs, Exprs formulas, const Expr *guard);
Places needs_add_order(Needs *needs, Order order, const Expr *guard);
// The outputs of `plan` that are slots. The others get NO_ROW.
Places needs_add_outputs(Needs *needs, const Plan *plan);
// Every column of the input, in place. This comes before any other need.
void needs_add_input(Needs *needs, const Plan *input);

// What a collector needs of 1 to BATCH_ROWS rows.
typedef struct Piece {
    Table rows;
    Keys keys;
} Piece;

// Each lane and then `consume` gets every piece, in order. See crew.h.
typedef struct Collector Collector;
struct Collector {
    Needs needs;
    // Called on the calling thread; may be NULL. False stops the pipeline, which fails unless `is_satisfied`.
    bool (*consume)(Collector *collector, const Piece *piece);
    bool is_satisfied;
    Places keys; // the needs that are to be packed
    Fork *lanes;
    size_t lane_count;
    void (*absorb)(Collector *collector, size_t lane, const Piece *piece);
};

// Gives all the rows of `node` to the collector, as one of that node's readers.
bool pipeline_run(Node *node, Collector *collector);
// The same, into a finished buffer that has `room` in `arena`. If `numbered`, a last column counts the rows.
// NULL on failure.
Buffer *pipeline_store(Node *node, Needs needs, bool numbered, Arena *arena, size_t room);
