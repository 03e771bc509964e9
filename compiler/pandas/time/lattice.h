// The days that a frequency of a day or more falls on, numbered. Offsets, ranges, bins and periods are all
// arithmetic on these numbers. Times here are on the wall clock, and a frequency's `count` plays no part.
#pragma once

#include "compiler/pandas/time/formula.h"

// Midnight of the day with that number.
const Expr *lattice_day(Ir *ir, Frequency frequency, const Expr *number);
// The number of the last such day that is not after the time's own, and of the first that is not before it.
const Expr *lattice_floor(Ir *ir, Frequency frequency, const Expr *wall);
const Expr *lattice_ceiling(Ir *ir, Frequency frequency, const Expr *wall);
// `steps` such days on, at the same time of day. Rolling to the first of them is a step, unless `steps` is 0.
const Expr *lattice_shift(Ir *ir, Frequency frequency, const Expr *wall, int64_t steps);
