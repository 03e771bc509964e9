// Testing a column's cells, and replacing some of them.
#pragma once

#include "compiler/pandas/core/frame.h"

// Whether each cell is one of `values`, which is any collection. A frame's values are looked up in place.
const Expr *col_is_in(Vm *vm, const Frame *frame, Col col, Value *values);
// Whether each cell equals `value` as `replace` sees it: missing matches missing, and no boolean a number.
const Expr *col_matches(Vm *vm, Col col, Value *value);

// A column, and for each condition the value that a cell takes where it is the first that is true.
typedef struct Replacement {
    Col col;
    Exprs conditions;
    Cols values;
    bool puts_none; // a missing one of those is None, which pandas holds as an object
} Replacement;

typedef VECTOR(Replacement) Replacements;

void replacement_add(Vm *vm, Replacement *replacement, const Expr *condition, Col value);
Col col_replace_where(Vm *vm, const Frame *frame, Col col, const Expr *condition, Col value);
// The frame with one replacement made in each of its columns.
Value *frame_replace(Vm *vm, const Frame *frame, Replacements replacements);

// `value` in the shape of `frame`, with a column for each of its own and missing values in the gaps. A vector
// has a value for each column of a table, or with `by_rows` for each row.
bool frame_broadcast(Vm *vm, const Frame *frame, Value *value, bool by_rows, Cols *cols);
// NumPy's truth of each cell, by which NaN is true and None is false.
const Expr *col_as_condition(Vm *vm, Col col);
// `frame.to_numpy()`, or `np.asarray` of any other collection.
Frame *array_of(Vm *vm, Value *value);
// The same, but a single value stays as it is.
Value *array_or_scalar(Vm *vm, Value *value);
// An array of `col`, on the same rows.
Frame *array_with(Vm *vm, const Frame *rows, Col col);
// The call's result: the array, converted to any `dtype` that the call gives.
Value *array_in_dtype(Vm *vm, const Call *call, Frame *array);
// Row by row. A single value becomes an array of one.
Frame *array_flattened(Vm *vm, Value *value);
// `array_of`, which refuses a matrix on behalf of the function that is being called.
Frame *vector_argument(Vm *vm, const Call *call, Value *value);
// `np.name(...)`; NULL if an error has been recorded.
Value *numpy_call(Vm *vm, const char *name, Values arguments);
// Applies a function to a single value, or to each column of `array_of(value)`.
Value *array_map(Vm *vm, Value *value, ColFunction function, const void *user);
