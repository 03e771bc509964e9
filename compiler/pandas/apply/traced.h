// What Python's operators, functions and methods do to a value that varies, with Python's meaning.
//
// Such a value has one type on each path of a trace. Wherever the type matters, a missing value takes a path
// of its own as a plain NaN, so it fails or passes exactly as it would in Python.
#pragma once

#include "compiler/pandas/core/scalar.h"
#include "compiler/pandas/core/trace.h"

// The slots of `scalar_class`.
extern const Method scalar_methods[];
Value *traced_binary(Vm *vm, Operator op, Value *left, Value *right);
Value *traced_length(Vm *vm, Value *self);
Value *traced_iterate(Vm *vm, Value *self);
Value *traced_attribute(Vm *vm, Value *self, Str name);
Value *traced_call(Vm *vm, const char *name, const Arguments *arguments);

// A row that stands in for a C function, under the name that `Class.intercept` is given. A method's receiver
// is its first parameter. It returns `vm->not_implemented` to let the real function run. A call that does not
// fit its signature is left to the real function too.
extern const Method traced_builtins[], traced_math[], traced_items[], traced_text[], traced_regex[],
    traced_time[];

enum {
    // The arguments go through `traced_narrow` first, so none that varies is missing or of mixed types.
    NARROWS = METHOD_FIRST_RECEIVER,
};

// The value as it is on this path: a plain missing value, or a Scalar of one type that is not missing. Any
// value that does not vary is returned as it is.
Value *traced_narrow(Vm *vm, Value *value);
// A Python value that is not missing on this path.
Value *traced_known(Vm *vm, Col col);
// `col` as a function is given it: of its own type, and not a category or a decimal.
Col traced_input(Vm *vm, Col col);
// A number or a boolean as an INT or a FLOAT. NULL, with no error, for any other value.
const Expr *traced_number(Vm *vm, Value *value);
// The integer that a float rounds to with `rounding`, where TO_INT truncates. Raises for an infinity.
Value *traced_whole(Vm *vm, const Expr *number, Op rounding);
// Refuses if one row's value is among `values` together with a frame: it would be taken for its column.
bool traced_may_meet_frame(Vm *vm, Values values);
// A plain value of the same type, for the errors that Python raises for that type. NULL if there is none.
Value *traced_sample(Vm *vm, const Scalar *scalar);

// `container[key]` and `item in container`, for text or a list. These may return `vm->not_implemented`.
Value *traced_subscript(Vm *vm, Value *container, Value *key);
Value *traced_text_contains(Vm *vm, Value *container, Value *item);
// A member of a value that is not missing. `arguments` is NULL for a property.
Value *traced_text_method(Vm *vm, Value *self, Str name, const Arguments *arguments);
Value *traced_time_member(Vm *vm, Value *self, Str name, const Arguments *arguments);
