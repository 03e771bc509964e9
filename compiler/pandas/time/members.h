// The members that `.dt`, an Index of times and a single time share.
#pragma once

#include "compiler/pandas/time/formula.h"

// Method flags beside a frame's own: which other classes have a row of `time_members`.
enum {
    ON_DATETIMES = PER_GROUP << 1, // `.dt`, for each dtype
    ON_TIMEDELTAS = PER_GROUP << 2,
    ON_PERIODS = PER_GROUP << 3,
    ON_TIMESTAMP = PER_GROUP << 4,
    ON_TIMEDELTA = PER_GROUP << 5,
    ON_PERIOD = PER_GROUP << 6,
    ON_ANY_TIMES = ON_DATETIMES | ON_TIMEDELTAS | ON_PERIODS,
};

#define SKIPPED_AND_REPEATED                                                                                 \
    "ambiguous = 'raise', nonexistent: raise|NaT|shift_forward|shift_backward = 'raise'"
#define PERIOD_EDGE "how: start|s|S|begin|end|e|E = "

extern const Method time_fields[], time_members[];

// The flag of `.dt` for the dtype; 0 if it has none.
unsigned time_receiver(Dtype dtype);
// A row that computes a column from the receiver's, and returns it as the receiver's class does.
Value *time_map(Vm *vm, const Call *call, ColFunction function);

// A column that does not vary as a Python value: a plain one, unless it depends on the data.
Value *time_result(Vm *vm, Col col);
// The `binary` slot of single times and of offsets.
Value *time_binary(Vm *vm, Operator op, Value *left, Value *right);
// Applies `convert` to a scalar or to a collection, and returns the same: a Series, or else an Index.
Value *time_convert_argument(Vm *vm, const Call *call, Value *value, ColFunction convert);
// Conversions that frames also apply to their index. `user` is
// the Call.
Col time_localize_by_call(Vm *vm, const Frame *frame, Col col, const void *user);
Col time_as_unit_by_call(Vm *vm, const Frame *frame, Col col, const void *user);
Col time_convert_by_call(Vm *vm, const Frame *frame, Col col, const void *user);
Col time_to_period_by_call(Vm *vm, const Frame *frame, Col col, const void *user);
Col time_to_timestamp_by_call(Vm *vm, const Frame *frame, Col col, const void *user);
// The frequency that an index has once its times have changed so; NULL if that may have broken it.
const char *time_frequency_after(Vm *vm, const Frame *frame, Col before, Col after);
