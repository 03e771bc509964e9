// Making, moving and comparing the cells of columns in bulk.
#pragma once

#include "compiler/ir/table.h"

// In a list of rows, stands for a missing cell.
#define NO_ROW SIZE_MAX

enum {
    BATCH_ROWS = 2048 // a multiple of 8, so that a slice can share its column's validity bytes
};

// How a type's cells are held, and so which loop serves it.
typedef enum Layout {
    LAYOUT_NONE, // every cell is missing
    LAYOUT_BOOLEAN,
    LAYOUT_INTEGER,
    LAYOUT_REAL,
    LAYOUT_TEXT,
    LAYOUT_LIST,
} Layout;

Layout layout_of(Type type);

// A column, or a constant that stands for one. Row `i` is cell `i & mask`.
typedef struct Operand {
    Column column;
    size_t mask;                 // 0 for a constant, and otherwise EVERY_ROW
    const struct Fault **faults; // for each cell, why it could not be computed; NULL if all could
} Operand;

#define EVERY_ROW SIZE_MAX

static inline bool operand_is_missing(const Operand *operand, size_t row) {
    return column_is_missing(&operand->column, row & operand->mask);
}

// False for a missing cell, whose value is zero.
static inline bool operand_is_true(const Operand *operand, size_t row) {
    return operand->column.booleans[row & operand->mask];
}

// Zeroes, or empty text, none of them missing. Not for lists.
Column cells_new(Arena *arena, Type type, size_t length);
// Gives `column` a validity bitmap of its own, if it has none, and returns it.
uint8_t *cells_validity(Arena *arena, Column *column);
// The caller sees to it that the cell's value is zero.
void cells_set_missing(Arena *arena, Column *column, size_t row);
// Cell `i` of the result is cell `rows[i]` of `column`, or missing for NO_ROW.
Column cells_gather(Arena *arena, const Column *column, const size_t *rows, size_t count);
// Row `i` of the result is that of `operands[choices[i]]`, or missing for NO_ROW.
Column cells_choose(Arena *arena, Type type, const Operand *const *operands, const size_t *choices,
                    size_t count);
// Orders two cells of one type, neither of them missing.
int cells_compare(const Column *a, size_t a_row, const Column *b, size_t b_row);

// `count` numbers from `first` up.
size_t *rows_sequence(Arena *arena, size_t first, size_t count);
// Room for `width` columns, which the caller fills in.
Table batch_new(Arena *arena, size_t width, size_t length);
Table batch_gather(Arena *arena, const Table *table, const size_t *rows, size_t count);
// Borrows up to BATCH_ROWS rows from `first`, a multiple of 8.
Table batch_slice(Arena *arena, const Table *table, size_t first);
// Copies `batch` to the end of `table`, which may be all zeroes and then takes the batch's types.
void batch_keep(Arena *arena, Table *table, const Table *batch);
