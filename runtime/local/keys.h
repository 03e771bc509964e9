// Numbers the distinct rows of some columns from 0, in order of first appearance. Rows are alike when each
// pair of cells is the SAME: missing matches missing, and -0.0 matches 0.0.
#pragma once

#include "runtime/local/cells.h"

// Start one as `KeyTable table = {arena};`.
typedef struct KeyTable {
    Arena *arena;
    Table keys; // one row for each number; has no columns until something is added
    struct KeySlot *slots;
    size_t capacity;
} KeyTable;

// Each returns, in `scratch`, the number of every row of `batch`. Finding gives NO_ROW for an unknown one.
size_t *keys_add(KeyTable *table, Arena *scratch, const Table *batch);
size_t *keys_find(const KeyTable *table, Arena *scratch, const Table *batch);
