// What runs a plan node. An operator is handed batches and leaves rows ready; it never calls another one.
#pragma once

#include "compiler/ir/plan.h"
#include "runtime/local/program.h"

typedef struct Operator {
    const Plan *plan;
    Context *context;
    Program program; // starts out empty
    void *state;
    Arena *arena;   // lasts until the last row has been passed on
    Arena *pending; // lasts until the next `accept` or `finish`
    Arena *scratch; // lasts until the next call of any kind
    size_t input;   // the one that is being read
    // The operator sets these.
    Table ready;    // rows to pass on, of any number; they may borrow from the batch or from any arena above
    bool has_more;  // `resume` is to be called once they have gone
    bool satisfied; // no more input is wanted
} Operator;

// Inputs are read one after another, each to its end. All but `accept` may be NULL.
typedef struct OperatorKind {
    size_t state_size;
    // Records any error in the context.
    void (*open)(Operator *self);
    // `batch` has 1 to BATCH_ROWS rows, and lasts until nothing is ready and there is no more.
    bool (*accept)(Operator *self, const Table *batch);
    // The input has ended.
    bool (*finish)(Operator *self);
    bool (*resume)(Operator *self);
    bool reads_backwards; // the last input first
} OperatorKind;

extern const OperatorKind relay_operator; // passes batches on unchanged
extern const OperatorKind project_operator;
extern const OperatorKind filter_operator;
extern const OperatorKind unnest_operator;
extern const OperatorKind slice_operator; // a LIMIT with no order
extern const OperatorKind sort_operator;  // a SORT, or a LIMIT with an order
extern const OperatorKind aggregate_operator;
extern const OperatorKind join_operator;
extern const OperatorKind window_operator;

// A table of no rows, with the types of the node's outputs.
Table operator_empty_table(Arena *arena, const Plan *plan);
// Makes `count` rows ready. Outputs that are slots take those `rows` of `input`, or all if `rows` is NULL;
// the caller fills in the others.
void operator_emit(Operator *self, const Table *input, const size_t *rows, size_t count);
