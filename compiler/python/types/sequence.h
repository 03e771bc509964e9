// What list and tuple share.
#pragma once

#include "compiler/python/types/iterators.h"

// Resolves a key to a position within `length` items, counting from the end if it is negative. `what` is
// "list" or "tuple", and `action` is "" or "assignment ", for the errors.
bool sequence_position(Vm *vm, Value *key, size_t length, const char *what, const char *action,
                       size_t *position);
// Where an item first occurs from `start` up to `stop`, or -1.
bool sequence_find(Vm *vm, Value *self, Value *item, int64_t start, int64_t stop, int64_t *position);
// A position as `insert` and `index` read it: from the end if negative, and never out of range.
int64_t sequence_clamp(int64_t position, size_t length);

// Slots.
Value *sequence_length(Vm *vm, Value *self);
Value *sequence_contains(Vm *vm, Value *self, Value *item);
Value *sequence_get_item(Vm *vm, Value *self, Value *key);
Value *sequence_binary(Vm *vm, Operator op, Value *left, Value *right);
// `index` and `count`.
extern const Method sequence_methods[];
