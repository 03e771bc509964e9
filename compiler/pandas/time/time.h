// What the rest of the pandas layer needs to know about times.
#pragma once

#include "compiler/pandas/core/frame.h"
#include "compiler/python/modules/datetime.h"

// pd.Timestamp is a Moment and pd.Timedelta a Duration.
extern const Class timestamp_class, pandas_timedelta_class, nat_class;

Value *pandas_nat(Vm *vm);
// The Python value of a cell that is not missing, for a dtype that `dtype_is_time`.
Value *time_value(Vm *vm, int64_t micros, Dtype dtype);
// False if the value is no date, time, duration or period.
bool time_col_of_value(Vm *vm, Value *value, Col *col);
// Whether it is a timedelta or an offset.
bool time_is_length(const Value *value);
// `astype(str)`. `frame` is NULL for a scalar.
Col time_text(Vm *vm, const Frame *frame, Col col);
// Literal text read as values of `like`, which is a time. A constant that is no such value stays text, and
// a column that is not of text stays as it is.
Col time_coerce(Vm *vm, Col col, Dtype like);
// Arithmetic in which either operand is a time.
Col time_operate(Vm *vm, const Frame *frame, Operator op, Col left, Col right);
// Whether it is a resolution of days, months or years, which only an array can have.
bool time_unit_is_calendar(const char *unit);
// The resolution that holds both.
const char *time_finer_unit(const char *a, const char *b);
// The times that a partial date such as "2023-02" covers, from `first` up to but not including `past`. False,
// with no error, if the text is no date or names a single instant.
bool time_partial_range(Vm *vm, Str text, Dtype like, const Expr **first, const Expr **past);
// Whether each time has a finer part than such text does. NULL if the text names more than a day, or for
// periods.
const Expr *time_is_finer(Vm *vm, Col col, Str text);
// `Series.dt.name` of a column; `arguments` is NULL for a property. `frame` is NULL for a scalar.
Col time_member(Vm *vm, const Frame *frame, Col col, Str name, const Arguments *arguments);
// Whether `.dt` has that member for the dtype, and if so whether it is a property.
bool time_has_member(Dtype dtype, Str name, bool *is_property);
// `to_datetime` and `to_timedelta` with their defaults, and `to_period`: what `astype` does.
Col time_to_datetime(Vm *vm, const Frame *frame, Col col);
Col time_to_timedelta(Vm *vm, const Frame *frame, Col col);
// `name` is that of a frequency.
Col time_to_period(Vm *vm, const Frame *frame, Col col, Str name);
// `astype("int64")`: a count of the dtype's unit, or a period's ordinal.
Col time_as_integer(Vm *vm, Col col);
// `strftime`, which is also what a format spec means to a time.
Col time_format(Vm *vm, Col col, Str format);
// The length of a timedelta, of an offset of days or less, or of text such as "7D" or "1 days 02:00:00".
bool time_span_of_value(Vm *vm, Value *value, int64_t *micros);
