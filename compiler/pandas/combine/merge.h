// What `merge`, `join` and `merge_asof` share: finding the keys, and naming the result's columns.
#pragma once

#include "compiler/pandas/combine/combine.h"

typedef enum KeyOrigin {
    FROM_COLUMN,
    FROM_LEVEL, // by its name
    FROM_INDEX, // by `left_index` or `right_index`
    FROM_ARRAY,
} KeyOrigin;

typedef struct MergeSide {
    Frame *frame;
    Cols keys;
    VECTOR(KeyOrigin) origins;
} MergeSide;

// Reads the operands and `on`, `left_on`, `left_index` and the like. With none, the keys are the shared
// columns.
bool merge_sides(Vm *vm, const Call *call, MergeSide *left, MergeSide *right);
// Adds each of `labels` as a key.
bool merge_add_keys(Vm *vm, MergeSide *side, Values labels);
// Converts each pair of keys for comparison, or raises as pandas does for types that cannot be merged.
bool merge_key_exprs(Vm *vm, Cols left, Cols right, Exprs *left_keys, Exprs *right_keys);
// Whether a pair of keys has one label, and so one column in the result.
bool merge_keys_coincide(Vm *vm, const MergeSide *left, const MergeSide *right, size_t key);
// The left's columns and then the right's, less the keys that coincide, with suffixes where labels clash.
// `left_columns` and `right_columns` are the sides' columns over the result's rows.
Cols merge_columns(Vm *vm, const MergeSide *left, const MergeSide *right, Cols left_columns,
                   Cols right_columns, Values suffixes);
