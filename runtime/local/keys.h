// Numbers the distinct rows of some columns from 0, in order of first appearance. Rows are alike when each
// pair of cells is the SAME: missing matches missing, and -0.0 matches 0.0.
#pragma once

#include "runtime/local/cells.h"

// A batch's keys, made ready for any table of keys of those types.
typedef struct Keys {
    Table cells;
    size_t width;     // of a row, in words
    uint64_t *words;  // row after row
    uint64_t *hashes; // the high half is the table's, and the low half is free for dividing rows up
} Keys;

// Start one as `KeyTable table = {arena};`.
typedef struct KeyTable {
    Arena *arena;
    Table keys; // one row for each number; has no columns until something is added
    VECTOR(uint64_t) words;
    struct KeySlot *slots;
    size_t capacity;
} KeyTable;

// Borrows the cells.
Keys keys_pack(Arena *arena, const Table *cells);
// Each returns, in `scratch`, the numbers of those `rows`, or of the first `count` if that is NULL. Finding
// gives NO_ROW for an unknown one, and any number of threads may do it at once.
size_t *keys_add(KeyTable *table, Arena *scratch, const Keys *keys, const size_t *rows, size_t count);
size_t *keys_find(const KeyTable *table, Arena *scratch, const Keys *keys, const size_t *rows, size_t count);
// Frees all but `keys`. Nothing can be added or found afterwards.
void keys_drop_index(KeyTable *table);
// Numbers all the rows of a table of any length, in `arena`.
Column keys_number(Arena *arena, const Table *cells);
// Sets `rows` to those that belong to `part`, of `parts`, and returns their count. Each `salt` divides the
// keys in another way.
size_t keys_select(const Keys *keys, size_t salt, size_t part, size_t parts, size_t *rows);
