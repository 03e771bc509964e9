// What Python's functions and methods do to a value that varies, and a Scalar's own methods.
#pragma once

#include "compiler/pandas/core/scalar.h"

extern const Method scalar_methods[];

// The slots of `scalar_class`.
Value *traced_length(Vm *vm, Value *self);
Value *traced_attribute(Vm *vm, Value *self, Str name);
Value *traced_call(Vm *vm, const char *name, const Arguments *arguments);
