// Stable sorting of row numbers.
#pragma once

#include "compiler/ir/ir.h"
#include "runtime/local/cells.h"

enum {
    SORT_BYTES_PER_ROW = 40 // what `sort_rows` needs while it works
};

// `a` and `b` have a column for each key of `order`, whose formulas are not looked at.
int sort_compare(Order order, const Column *a, size_t a_row, const Column *b, size_t b_row);
// A word for each cell. Where two differ, they order their rows as `key` does.
uint64_t *sort_prefixes(Arena *arena, SortKey key, const Column *column);
// The numbers of `length` rows, in order. NULL if cancelled.
size_t *sort_rows(Context *context, Arena *arena, size_t threads, Order order, const Column *keys,
                  size_t length);
