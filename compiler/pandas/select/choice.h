// What a key in `[]`, `loc` or `iloc` chooses, for reading and for assigning alike.
#pragma once

#include "compiler/pandas/select/select.h"

typedef enum KeyKind {
    BY_LABEL,
    BY_POSITION,
} KeyKind;

typedef struct RowChoice {
    Frame *frame;          // the chosen rows, in the key's order
    const Expr *condition; // true in just those rows of the whole
    bool is_single;        // one row, so the result loses this axis
    Value *label;          // of a single row, if the key gave it
    int64_t literal_row;   // of a single row of literal rows; otherwise -1
    bool is_absent;        // a label that no row has, which assigning adds
} RowChoice;

// A label that is absent is a KeyError unless `may_add`.
bool choose_rows(Vm *vm, const Frame *frame, Value *key, KeyKind kind, bool may_add, RowChoice *choice);
// The rows whose level number `level` is `label`.
const Expr *level_matches(Vm *vm, Col level, Value *label);

typedef struct ColumnChoice {
    VECTOR(size_t) positions;
    Values new_labels;   // that assigning adds
    bool is_single;      // one column, so the result loses this axis
    size_t fixed_levels; // the leading levels of the labels that the key fixed, which the result loses
} ColumnChoice;

bool choose_columns(Vm *vm, const Frame *frame, Value *key, KeyKind kind, bool may_add, ColumnChoice *choice);
// A Series or a DataFrame of the chosen columns.
Frame *chosen_columns(Vm *vm, const Frame *frame, const ColumnChoice *choice);
// The result of reading both: a frame, a Series or a scalar. `frame` is the whole, with the chosen columns.
Value *chosen_rows(Vm *vm, const Frame *frame, const RowChoice *choice);

// `frame.loc[rows, columns]` and `frame.iloc[...]`. `column_key` is NULL for all.
Value *frame_select(Vm *vm, const Frame *frame, Value *row_key, Value *column_key, KeyKind kind);
bool frame_assign(Vm *vm, Frame *frame, Value *rows, Value *columns, KeyKind kind, Value *value);
// `frame[label] = value`, on a copy.
bool frame_assign_column(Vm *vm, Frame *frame, Value *label, Value *value);

// `:`.
Value *whole_slice(Vm *vm);
bool is_whole_slice(const Value *key);
// A key that is a function is called with the frame, and a list of booleans becomes an array.
Value *prepare_key(Vm *vm, const Frame *frame, Value *key);
bool is_mask(const Value *key);
