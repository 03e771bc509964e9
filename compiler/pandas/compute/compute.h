// Operators, on columns and on frames.
#pragma once

#include "compiler/pandas/core/frame.h"

typedef struct Operation {
    Operator op;
    bool as_python; // on Python's own numbers: dividing by zero raises, and booleans are integers
    // The rest is for the named forms, such as `df.add(other, axis=0, fill_value=0)`.
    bool is_named; // comparisons then align, as arithmetic does
    bool by_rows;  // a Series meets a DataFrame's index and not its columns
    Value *fill_value;
} Operation;

// Both columns are of `frame`, which is NULL for scalars.
Col col_operate(Vm *vm, const Frame *frame, Operation operation, Col left, Col right);
Col col_unary(Vm *vm, UnaryOperator op, Col col);
// As NumPy rounds: scaled, to even, and scaled back. What is no number stays as it is.
Col col_round(Vm *vm, Col col, int64_t decimals);
// The same values, fit for comparing with the sums that they were picked from.
Col col_steady(Vm *vm, const Frame *frame, Col col);

// Aligns two operands, of which at least one is a frame, and combines each pair of their columns.
typedef Col (*PairFunction)(Vm *vm, const Frame *frame, Col left, Col right, const void *user);
Value *frame_combine(Vm *vm, Operation operation, Value *left, Value *right, PairFunction function,
                     const void *user);
Value *frame_operate(Vm *vm, Operation operation, Value *left, Value *right);

// `left @ right`.
Value *frame_dot(Vm *vm, Value *left, Value *right);

// The slots of the frame classes.
Value *frame_binary(Vm *vm, Operator op, Value *left, Value *right);
Value *frame_in_place(Vm *vm, Operator op, Value *self, Value *other);
Value *frame_unary(Vm *vm, UnaryOperator op, Value *self);
