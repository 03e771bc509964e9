// Subscripts, attributes and constructors of the frame classes, and the selections that other families use.
#pragma once

#include "compiler/pandas/core/frame.h"

extern const Method frame_constructor, series_constructor, index_constructor;

// The slots of the frame classes.
Value *frame_get_item(Vm *vm, Value *self, Value *key);
bool frame_set_item(Vm *vm, Value *self, Value *key, Value *value);
Value *frame_get_attribute(Vm *vm, Value *self, Str name);
bool frame_set_attribute(Vm *vm, Value *self, Str name, Value *value);
Value *frame_contains(Vm *vm, Value *self, Value *item);

// Any collection of labels as an Index.
Frame *index_of(Vm *vm, Value *labels);
// `frame.reset_index()`, for all levels.
Frame *frame_reset_index(Vm *vm, const Frame *frame);
// The frame's columns on the rows of `index`, by label. `fill` is for labels that it lacks, and may be NULL.
Frame *frame_reindex(Vm *vm, const Frame *frame, const Frame *index, Value *fill);
// Whether each row's `levels` are one of the rows of `index`.
const Expr *labels_are_among(Vm *vm, const Frame *frame, Cols levels, const Frame *index);
// Whether `levels` never fall, or with `descending` never rise, and none is missing.
const Expr *labels_are_monotonic(Vm *vm, const Frame *frame, Cols levels, bool descending);
// ValueError with this message if two rows share their labels. Passes a NULL frame through.
bool frame_check_unique_labels(Vm *vm, const Frame *frame, const char *message);
// All rows but those that `iloc[positions]` gives.
Frame *frame_without_positions(Vm *vm, const Frame *frame, Value *positions);
// The last `count` rows.
Frame *frame_tail(Vm *vm, const Frame *frame, int64_t count);
// A label that fits the frame's column levels: "a" becomes ("a", "") if there are two.
Value *label_for_columns(Vm *vm, const Frame *frame, Value *label);
// `frame.columns = labels`, on a copy.
bool frame_relabel(Vm *vm, Frame *frame, Value *labels);
