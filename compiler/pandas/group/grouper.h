// pd.Grouper, and keys that are times.
#pragma once

#include "compiler/pandas/group/groupby.h"

extern const Class grouper_class;

// Adds the key that a Grouper describes, with its bins if it has a frequency. Returns the column that it
// reads.
Col grouper_add_key(Vm *vm, const Value *value, GroupBy *by, bool is_only_key);
// A group's name, to be compared with `key`: text is read as a time if the key is one.
Col grouper_sought(Vm *vm, Col key, Value *name);
