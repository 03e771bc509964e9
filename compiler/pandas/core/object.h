// Columns of dtype `object` that mix kinds of values, or hold kinds that the IR has no type for.
//
// Each cell is TEXT: a letter for its kind, then its `str`. So mixing needs no fetch, and such a column can
// be moved, compared, grouped and printed on any engine. A value that only the evaluator understands (a
// tuple, a dict, a dtype) is kept there, and its cell has a handle between the letter and the `str`.
#pragma once

#include "compiler/pandas/core/col.h"

typedef enum ObjectTag {
    TAG_BOOL,
    TAG_INT,
    TAG_FLOAT,
    TAG_STR,
    TAG_DATETIME,
    TAG_DATE,
    TAG_TIMEDELTA, // holds microseconds in place of its `str`
    TAG_HANDLE,
    TAG_CLOCK, // a `datetime.time`; its text sorts as it does
    TAG_TIME,  // a period, or a time in a zone: a handle on its dtype, its microseconds, and then its `str`
} ObjectTag;

// Any column as a DT_OBJECT.
Col object_wrap(Vm *vm, Col col);
// Times of day, from their `str`.
Col object_of_clocks(Vm *vm, Col like, const Expr *text);
bool object_holds_clocks(Dtype dtype);
// A constant that holds any value.
Col object_of_value(Vm *vm, Value *value);
Value *object_value(Vm *vm, Str cell);
// The column with its own dtype if it can hold only one kind, or is a single cell whose kind shows in its
// expression. Any other column as it is.
Col object_unwrap(Vm *vm, Col col);
// Likewise, and a mixture of nothing but numbers and booleans becomes floats.
Col object_as_number(Vm *vm, Col col);
// Whether each cell is of that kind.
const Expr *object_has_tag(Vm *vm, Col col, ObjectTag tag);
// The cells of that kind, with its dtype; missing elsewhere. Not for TAG_DATETIME, TAG_DATE, or TAG_HANDLE
// and those after it.
Col object_cells(Vm *vm, Col col, ObjectTag tag);
Col object_text(Vm *vm, const Frame *frame, Col col);
