// Sorts a node's rows: in memory if they fit its share, and otherwise by merging runs from the spill file.
#pragma once

#include "runtime/local/buffer.h"
#include "runtime/local/node.h"

typedef struct Sorter Sorter;

// The columns at `keys` are sorted by as `order` says, and those at `outputs` are the node's.
Sorter *sorter_new(Node *node, Order order, Places keys, Places outputs);
// For rows that are the node's outputs and then an INT to sort them by.
Sorter *sorter_of_numbered(Node *node);
// Only `count` rows are wanted, or all if it is negative, after the first `offset`.
void sorter_limit(Sorter *sorter, int64_t offset, int64_t count);
bool sorter_add(Sorter *sorter, const Table *rows);
// Makes the node a source of the rows. Those that tie keep their order.
bool sorter_finish(Sorter *sorter);
