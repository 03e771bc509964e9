// A frame as the rows of a table, for `to_sql` and for what the `downframe` module adds to it.
#pragma once

#include "compiler/pandas/io/link.h"

// Appends a column to the write's query and fields, under its label and in the form that it is stored in.
bool write_add_column(Vm *vm, Write *write, const Frame *frame, Col col);
// Writes the frame as the call's `name`, `con`, `schema`, `index` and `dtype` say, and its `index_label` or
// `keys`. Returns the count of rows.
Value *write_frame(Vm *vm, const Call *call, const Frame *frame, IfExists if_exists);
