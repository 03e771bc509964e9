// Stable sorting of row numbers.
#pragma once

#include "compiler/ir/ir.h"
#include "runtime/local/cells.h"

// `a` and `b` have a column for each key of `order`, whose formulas are not looked at.
int sort_compare(Order order, const Column *a, size_t a_row, const Column *b, size_t b_row);
// The numbers of `length` rows, in order. NULL if cancelled.
size_t *sort_rows(Context *context, Arena *arena, Order order, const Column *keys, size_t length);
