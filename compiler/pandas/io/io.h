// Frames as text, and as Python values.
#pragma once

#include "compiler/pandas/core/frame.h"

// The slots of the frame classes.
bool frame_repr(Vm *vm, Value *self, Text *out);
bool frame_str(Vm *vm, Value *self, Text *out);
Value *frame_iterate(Vm *vm, Value *self);

// A Series as a DataFrame of one column, labelled 0 if it has no name; any other frame as a copy.
Frame *frame_as_table(Vm *vm, const Frame *frame);
// The same, with only the columns that the call's `columns` argument lists, if it has one.
Frame *frame_to_export(Vm *vm, const Call *call);
// Each row of `cols` as a tuple of plain values.
bool frame_rows(Vm *vm, const Frame *frame, Cols cols, Purpose purpose, Values *rows);
// The index levels and then the columns.
Cols frame_all_cols(Vm *vm, const Frame *frame);
// Whether the row is there only to refuse a file format with a hint.
bool method_is_refused_format(const Method *row);
