// What int and float share, and what the builtins need of them.
#pragma once

#include "compiler/python/slots.h"

// The slots of both.
Value *number_binary(Vm *vm, Operator op, Value *left, Value *right);
Value *number_unary(Vm *vm, UnaryOperator op, Value *self);
bool number_truth(Vm *vm, Value *self, bool *truth);
// CPython's own hash, which decides the order of a set.
bool number_hash(Vm *vm, Value *self, uint64_t *hash);
// `real`, `imag` and `conjugate`.
extern const Method number_methods[];

Value *refuse_overflow(Vm *vm);
// `int(value)`, which truncates.
Value *int_from_float(Vm *vm, double value);
// The text of a str or bytes for parsing, with the digits and blanks of other scripts turned into ASCII's.
Str number_text_of(Vm *vm, const Value *value);

static inline bool is_text_or_bytes(const Value *value) {
    return py_is_str(value) || value_is(value, &bytes_class);
}

static inline uint64_t magnitude(int64_t value) {
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}
