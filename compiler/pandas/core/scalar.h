// A single value that is still an expression: an aggregate that nobody has asked for yet, a cell, or the
// argument of a function that is being traced. It also gives known numbers their NumPy manners.
#pragma once

#include "compiler/pandas/core/frame.h"

typedef struct Scalar {
    Value base;
    Col col;
    bool native; // Python's own int or float: dividing by zero raises, and `repr` does not name NumPy
} Scalar;

extern const Class scalar_class;

// NULL if an error has been recorded.
Value *scalar_new(Vm *vm, Col col);
Value *scalar_native(Vm *vm, Col col);
// Either of those, for a formula of `operands`.
Value *scalar_from(Vm *vm, Col col, Values operands, bool native);
// Whether the value is one of NumPy's numbers or booleans.
bool scalar_is_numpy(const Value *value);
// NULL for any other value.
const Scalar *as_scalar(const Value *value);
