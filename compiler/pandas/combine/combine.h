// Putting frames together, and reshaping them.
#pragma once

#include "compiler/pandas/core/invoke.h"

typedef VECTOR(Frame *) Frames;

// One frame after another, as `pd.concat(frames)` does. There is at least one.
Frame *frames_concat(Vm *vm, Frames frames);
// Side by side, with all their columns.
Frame *frames_beside(Vm *vm, Frames frames, Alignment how);
// Puts a new outermost level on the labels of the columns. `name` names the level.
Frame *frame_under_label(Vm *vm, const Frame *frame, Value *label, Value *name);

typedef enum LabelOrder {
    LABELS_SORTED,
    LABELS_AS_THEY_APPEAR,
    LABELS_AS_MADE, // as each Level has them; but as they appear, if some are no longer in use
} LabelOrder;

// Moves these index levels to the columns. `fill` is for combinations that no row has, and may be NULL.
Frame *frame_unstack(Vm *vm, const Frame *frame, Values levels, Value *fill, LabelOrder order);
// `count` copies of each row, next to each other. `*copy` numbers them from 0.
Frame *frame_repeated(Vm *vm, const Frame *frame, size_t count, const Expr **copy);
// The one of `cols` that `choice` numbers, in their common dtype.
Col cols_choose(Vm *vm, Cols cols, const Expr *choice);

// Two labels' parts, one after the other, as a tuple. A label is in parts if its flag says so.
Value *labels_joined(Vm *vm, Value *outer, bool outer_has_parts, Value *inner, bool inner_has_parts);
// The names of the frame's column levels: [None] if it has none.
Values frame_column_level_names(Vm *vm, const Frame *frame);
// An argument that is one label or a list of them; a tuple is one label.
Values arg_labels(Vm *vm, const Call *call, const char *name);
// The same for keys, where an Index is one of them and not a list.
Values arg_keys(Vm *vm, const Call *call, const char *name);
