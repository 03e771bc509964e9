// What a stage does to each batch. Every thread has an operator of its own for each stage. An operator is
// handed a batch and leaves rows ready; it never calls another one.
#pragma once

#include "compiler/ir/plan.h"
#include "runtime/local/program.h"

typedef struct Operator {
    const Plan *plan;
    const void *shared; // the node's state, which all threads see
    Program program;    // starts out empty
    void *state;
    Arena *pending; // lasts until the next `accept`
    Arena *scratch; // lasts until the next call of either kind
    // The operator sets these.
    Table ready;   // rows to pass on; they may borrow from the batch or from either arena
    bool has_more; // `resume` is to be called once they have gone
} Operator;

// `open` and `resume` may be NULL. All three record any error in the context of the program's workspace.
typedef struct OperatorKind {
    size_t state_size;
    void (*open)(Operator *self);
    // `batch` has 1 to BATCH_ROWS rows, and lasts until nothing is ready and there is no more.
    bool (*accept)(Operator *self, const Table *batch);
    bool (*resume)(Operator *self);
} OperatorKind;

extern const OperatorKind project_operator; // also serves any node that passes slots on
extern const OperatorKind filter_operator;
extern const OperatorKind unnest_operator;

// A table of no rows, with the types of the node's outputs.
Table operator_empty_table(Arena *arena, const Plan *plan);
