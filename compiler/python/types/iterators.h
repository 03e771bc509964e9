// The lazy iterators of `builtins`.
#pragma once

#include "compiler/python/slots.h"

extern const Class enumerate_class, zip_class, map_class, filter_class, reversed_class;

// Follows a list or a tuple by position, and so sees changes to a list.
Value *sequence_iterate(Vm *vm, Value *self);
// How many of its `items` such an iterator has given; 0 for any other value.
size_t sequence_progress(const Value *value, Values *items);
// `iter(callable, sentinel)`.
Value *iterate_calls(Vm *vm, Value *callable, Value *sentinel);
