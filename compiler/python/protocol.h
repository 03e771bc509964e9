// What Python can do with any value. Each goes through the class's slots, raises Python's own error where
// there is none, and resolves a symbolic value only if it must.
#pragma once

#include "compiler/python/objects.h"

// The plain value that a symbolic one stands for; any other value as it is. Passes NULL through.
Value *py_resolve(Vm *vm, Value *value);
bool py_varies(const Value *value);

// These resolve, and raise TypeError for a value of another type.
bool py_to_int(Vm *vm, Value *value, int64_t *result);
bool py_to_float(Vm *vm, Value *value, double *result);
bool py_to_text(Vm *vm, Value *value, Str *result);
// All the items of an iterable, as they are.
bool py_to_values(Vm *vm, Value *iterable, Values *result);

bool py_truth(Vm *vm, Value *value, bool *truth);
bool py_hash(Vm *vm, Value *value, uint64_t *hash);
// As containers compare their items: the same object, or `==`.
bool py_equal(Vm *vm, Value *a, Value *b, bool *equal);
bool py_less(Vm *vm, Value *a, Value *b, bool *less);
// Stable. `key` may be NULL.
bool py_sort(Vm *vm, Values values, Value *key, bool reverse);

bool py_add_repr(Vm *vm, Text *out, Value *value);
bool py_add_str(Vm *vm, Text *out, Value *value);
bool py_add_format(Vm *vm, Text *out, Value *value, Str spec);
// For messages: the value's `repr`, or "?" if that fails.
const char *py_show(Vm *vm, Value *value);
const char *py_type_name(const Value *value);
// "+", "<=".
const char *operator_symbol(Operator op);

// These pass a NULL operand through, so that they nest.
Value *py_binary(Vm *vm, Operator op, Value *left, Value *right);
Value *py_in_place(Vm *vm, Operator op, Value *left, Value *right);
Value *py_unary(Vm *vm, UnaryOperator op, Value *value);
Value *py_length(Vm *vm, Value *value);
Value *py_contains(Vm *vm, Value *container, Value *item);
Value *py_get_item(Vm *vm, Value *container, Value *key);
Value *py_get_attribute(Vm *vm, Value *value, Str name);
Value *py_iterate(Vm *vm, Value *iterable);
Value *py_call(Vm *vm, Value *callable, Values positional);
Value *py_call_with(Vm *vm, Value *callable, const Arguments *arguments);
Value *py_call_method(Vm *vm, Value *self, const char *name, Values positional);
Value *py_call_method_with(Vm *vm, Value *self, const char *name, const Arguments *arguments);

// `value` is NULL for `del`.
bool py_set_item(Vm *vm, Value *container, Value *key, Value *value);
bool py_set_attribute(Vm *vm, Value *target, Str name, Value *value);
// NULL with no error if there is no such attribute.
Value *py_find_attribute(Vm *vm, Value *value, Str name);
bool py_is_iterable(const Value *value);
// NULL with no error at the end.
Value *py_next(Vm *vm, Value *iterator);
// `classes` is a class or a tuple of them.
bool py_is_instance(Vm *vm, Value *value, Value *classes, bool *result);
bool py_is_subclass(Vm *vm, Value *cls, Value *classes, bool *result);
// `type(value)`.
Value *py_type_of(Vm *vm, Value *value);
// A special method such as `__round__`, bound; NULL with no error if the value's class has none.
Value *py_find_special(Vm *vm, Value *value, const char *name);
// Brackets a step of a recursion over values. False, with a refusal, if they nest too deeply.
bool py_enter(Vm *vm);
void py_leave(Vm *vm);
// Offers a call to the first argument that varies: see `Class.intercept`. Returns `vm->not_implemented`
// if there is none, or it passes.
Value *py_intercept(Vm *vm, const char *name, const Arguments *arguments);
