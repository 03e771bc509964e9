// Making, moving and comparing the cells of columns in bulk.
#pragma once

#include "compiler/ir/table.h"
#include "runtime/local/word.h"

// In a list of rows, stands for a missing cell.
#define NO_ROW SIZE_MAX

enum {
    BATCH_ROWS = 2048 // a multiple of 8, so that a slice can share its column's validity bytes
};

enum {
    SHORT_TEXT = 16 // bytes that are moved at once, where the buffers have room for it
};

// Some of a table's columns, by number.
typedef VECTOR(size_t) Places;

// Makes room for `more` items in a VECTOR that may grow large. They are not zeroed, and the others may move.
#define RESERVE(arena, vector, more)                                                                         \
    do {                                                                                                     \
        if ((vector).count + (more) > (vector).capacity) {                                                   \
            (vector).capacity = 2 * (vector).count + (more);                                                 \
            (vector).items = arena_resize(arena, (vector).items, (vector).count * sizeof *(vector).items,    \
                                          (vector).capacity * sizeof *(vector).items);                       \
        }                                                                                                    \
    } while (0)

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
// An empty column to which `count` cells can be pushed.
Column cells_with_room(Arena *arena, Type type, size_t count);

// These two are as `column_append`, but quicker. The column must have room.
static inline void cells_push_text(Arena *arena, Column *column, Str text) {
    size_t used = (size_t)column->offsets[column->length];
    if (used + text.length >= column->bytes_capacity) {
        column_append(arena, column, (Datum){.type = column->type, .text = text});
        return;
    }
    if (text.length)
        memcpy(column->bytes + used, text.bytes, text.length);
    column->offsets[++column->length] = (int64_t)(used + text.length);
}

static inline void cells_push(Arena *arena, Column *column, Datum value) {
    Type type = value.missing ? TYPE_NULL : column->type;
    if (type == TYPE_INT || type == TYPE_FLOAT || type == TYPE_TIMESTAMP)
        memcpy(&column->integers[column->length++], &value.integer, sizeof value.integer);
    else if (type == TYPE_TEXT)
        cells_push_text(arena, column, value.text);
    else if (type == TYPE_BOOL)
        column->booleans[column->length++] = value.boolean;
    else
        column_append(arena, column, value);
}

// Gives `column` a validity bitmap of its own, if it has none, and returns it.
uint8_t *cells_validity(Arena *arena, Column *column);
// For each cell, 1 if it is present and 0 if it is missing.
uint8_t *cells_present(Arena *arena, const Column *column);
// The first missing cell from `row` on. If there is none, it gives the length or more.
static inline size_t cells_next_missing(const Column *column, size_t row) {
    for (; column->validity && row < column->length; row += 8 - row % 8) {
        unsigned absent = (uint8_t)~column->validity[row / 8] >> row % 8;
        if (absent)
            return row + (size_t)__builtin_ctz(absent);
    }
    return column->length;
}

// The caller sees to it that the cell's value is zero.
void cells_set_missing(Arena *arena, Column *column, size_t row);
// Cell `i` of the result is cell `rows[i]` of `column`, or missing for NO_ROW. Here and below, NULL for
// `rows` means the first `count`.
Column cells_gather(Arena *arena, const Column *column, const size_t *rows, size_t count);
// Appends such cells to a column that started as `(Column){type}`. What it held before may move.
void cells_append(Arena *arena, Column *column, const Column *more, const size_t *rows, size_t count);
// The operand's column, or its constant `count` times.
Column cells_of_operand(Arena *arena, const Operand *operand, size_t count);
// Row `i` of the result is that of `operands[choices[i]]`, or missing for NO_ROW.
Column cells_choose(Arena *arena, Type type, const Operand *const *operands, const size_t *choices,
                    size_t count);
// Orders two cells of one type, neither of them missing.
int cells_compare(const Column *a, size_t a_row, const Column *b, size_t b_row);

// `count` numbers from `first` up.
size_t *rows_sequence(Arena *arena, size_t first, size_t count);
Column cells_counting(Arena *arena, size_t first, size_t count);
// Room for `width` columns, which the caller fills in.
Table batch_new(Arena *arena, size_t width, size_t length);
Table batch_gather(Arena *arena, const Table *table, const size_t *rows, size_t count);
// These three borrow the cells. A range has up to `most` rows from `first`, a multiple of 8.
Table batch_range(Arena *arena, const Table *table, size_t first, size_t most);
Table batch_pick(Arena *arena, const Table *table, Places places);
Table batch_widen(Arena *arena, const Table *table, Column last);
// `table` starts as all zeroes, and takes the types of `more`.
void batch_append(Arena *arena, Table *table, const Table *more, const size_t *rows, size_t count);
// About how many bytes the cells take.
size_t batch_size(const Table *table);
