// Classes that are made from a list of fields.
#pragma once

#include "compiler/python/value.h"

// `collections.namedtuple`.
Value *namedtuple_new(Vm *vm, const Call *call);
// `typing.NamedTuple`, the base whose subclasses take their fields from their annotations.
Value *namedtuple_base(Vm *vm, const Call *call);
// The script class named as the row is, made once from `bases` and the rows `methods`, which may be NULL.
Value *library_class(Vm *vm, const Call *call, Values bases, const Method *methods, const Class *metaclass);
