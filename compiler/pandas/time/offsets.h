// Offsets: `pd.DateOffset(months=1)`, `pd.offsets.MonthEnd()` and their kin.
#pragma once

#include "compiler/pandas/time/formula.h"

extern const Class offset_class;

Value *offset_new(Vm *vm, Frequency frequency);
// Refuses an offset that no Frequency describes.
bool offset_frequency(Vm *vm, Value *offset, Frequency *frequency);
// Whether a Frequency describes it.
bool offset_is_frequency(const Value *offset);
// The times from `first` to `last`, each an offset after the one before. Either may be NULL, and then there
// are `count`.
bool offset_range(Vm *vm, Value *offset, Value *first, Value *last, int64_t count, Values *times);
// Business days but for `holidays` and those of `calendar`, either of which may be NULL.
Value *offset_of_holidays(Vm *vm, int64_t count, Value *holidays, Value *calendar);
// `col + sign * value`, where that is an offset.
Col offset_apply(Vm *vm, const Frame *frame, Col col, Value *value, int sign);
