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
};

extern const Method time_members[];

// A column that does not vary as a Python value: a plain one, unless it depends on the data.
Value *time_result(Vm *vm, Col col);
// The `binary` slot of single times and of offsets.
Value *time_binary(Vm *vm, Operator op, Value *left, Value *right);
