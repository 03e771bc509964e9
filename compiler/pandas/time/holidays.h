// Business days that leave out holidays.
#pragma once

#include "compiler/pandas/time/formula.h"

// Their numbers among all weekdays, ascending.
typedef VECTOR(int64_t) Holidays;

// From a collection of dates and from a calendar, either of which may be NULL. NULL on failure.
Holidays *holidays_new(Vm *vm, Value *dates, Value *calendar);
// Either may be NULL.
bool holidays_equal(const Holidays *a, const Holidays *b);
// As `lattice_shift` does for business days.
const Expr *holidays_shift(Vm *vm, const Holidays *holidays, const Expr *wall, int64_t steps);
