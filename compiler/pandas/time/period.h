// Periods. A column holds the start of each, and its dtype's `unit` names the frequency.
#pragma once

#include "compiler/pandas/time/formula.h"

typedef struct Period {
    Value base;
    int64_t start;
    const char *unit;
} Period;

extern const Class period_class;

// Refuses a frequency that is a multiple, and raises for one that no period has.
bool period_frequency(Vm *vm, Value *value, Frequency *frequency);
Frequency period_frequency_of(Vm *vm, Dtype dtype);
// The period that holds each time on the wall clock.
Col period_holding(Vm *vm, Value *label, const Expr *wall, Frequency frequency);
// Counted from the one that holds 1970-01-01, as pandas does.
const Expr *period_ordinal(Vm *vm, Col col);
Col period_shift(Vm *vm, Col col, const Expr *steps);
// Raises unless the offset is a whole number of the periods.
Col period_shift_by(Vm *vm, Col col, Frequency offset, int64_t steps);
// Its last microsecond.
const Expr *period_end(Vm *vm, Col col);
// The time whose fields are the period's own: its last day, or its start if it is shorter than one.
const Expr *period_field_time(Vm *vm, Col col);
// The same moved on to where the year and the quarter of the calendar are those of the financial year.
const Expr *period_fiscal_time(Vm *vm, Col col);
// The periods that hold times, other periods' ends, or what text names.
Col period_of_col(Vm *vm, const Frame *frame, Col col, Frequency frequency);
Col period_text(Vm *vm, Col col);
// As `pd.Period(value, given)`; that frequency may be NULL.
Col period_of_scalar(Vm *vm, Value *value, Value *given);
