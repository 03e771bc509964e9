// Offsets: `pd.DateOffset(months=1)`, `pd.offsets.MonthEnd()` and their kin.
#pragma once

#include "compiler/pandas/time/formula.h"

extern const Class offset_class;

Value *offset_new(Vm *vm, Frequency frequency);
// Refuses an offset that no Frequency describes.
bool offset_frequency(Vm *vm, Value *offset, Frequency *frequency);
// `col + sign * offset`.
Col offset_apply(Vm *vm, const Frame *frame, Col col, Value *offset, int sign);
