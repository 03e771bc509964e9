// A plan node in a run. Nodes are readied inputs first, and each becomes one of three things:
//
//   a source, which has its rows at hand or knows where to get them;
//   a stage, which changes each batch that passes through it; or
//   a union, which is neither.
//
// A node that must see all of its input, such as a sort, collects it while it is readied and is then a
// source.
#pragma once

#include "runtime/local/local.h"
#include "runtime/local/operator.h"
#include "runtime/local/spill.h"

enum {
    MORSEL_ROWS = 4 * BATCH_ROWS
};

typedef struct Run {
    Workspace *workspace;
    Supplier *supplier;
    size_t threads;
    size_t memory_limit;
    size_t memory_held; // by the nodes that are ready and still have readers
    Spill *spill;
} Run;

typedef struct Node Node;
struct Node {
    Workspace workspace; // cleared when the last reader has finished
    const Plan *plan;
    Run *run;
    VECTOR(Node *) inputs; // none if it is supplied
    size_t readers;
    // Readying sets the rest.
    void *state;
    const OperatorKind *stage; // its batches come from the first input
    // Gives out a source's rows. A stage may have this too, for rows that follow those made from its input.
    bool (*emit)(Node *node, Sink *sink);
    bool is_stored;   // it can be emitted again at little cost
    bool is_small;    // its rows are known to be too few to divide among threads
    bool keeps_order; // a sort or a limit whose input is in its order already
    size_t nesting;   // how many pipelines run inside one that reads it
    size_t memory_held;
};

// How many bytes a node may fill with what it collects.
size_t node_share(const Node *node);
// Counts `size` bytes against the limit for as long as the node has readers.
void node_hold(Node *node, size_t size);
// One reader has finished.
void node_release(Node *node);
// Makes the node a source of `morsels`, which have `rows` in all.
void node_yield(Node *node, Morsels *morsels, size_t rows);
// The same for those `rows` of a table, or for the first `count` if that is NULL.
void node_yield_table(Node *node, const Table *table, const size_t *rows, size_t count);

typedef struct TableMorsels {
    Morsels morsels;
    Table table;
    const size_t *rows;
    size_t count;
} TableMorsels;

TableMorsels morsels_of_table(const Table *table, const size_t *rows, size_t count);

// Whether the rows of a node that has been readied are sure to come in `order`, whose keys read its slots.
bool node_is_sorted(const Node *node, Order order);

// These ready the nodes that are more than a stage.
bool aggregate_ready(Node *node);
bool join_ready(Node *node);
bool order_ready(Node *node); // a SORT or a LIMIT
bool window_ready(Node *node);
