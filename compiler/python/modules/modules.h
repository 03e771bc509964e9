// The standard library: the list of its modules, and rows' functions that many of them share.
#pragma once

#include "compiler/python/slots.h"
#include "compiler/python/types/str.h"

// Ends in NULL.
extern const Module *const python_modules[];

#define MODULE(id) extern const Module id##_module;
#include "compiler/python/modules/modules.def"
#undef MODULE

// Gives the row's variant.
Value *member_int(Vm *vm, const Call *call);
Value *member_none(Vm *vm, const Call *call);
Value *member_self(Vm *vm, const Call *call);
// Gives the argument named "value".
Value *member_identity(Vm *vm, const Call *call);
// A decorator that changes nothing, used bare or with arguments. Its signature starts with "*args".
Value *member_inert_decorator(Vm *vm, const Call *call);
// Gives the one of `classes`, which end in NULL, that is named as the row is.
Value *member_class(Vm *vm, const Call *call, const Class *const *classes);
#define MEMBER_CLASS(vm, call, ...) member_class(vm, call, (const Class *const[]){__VA_ARGS__, NULL})

// A callable that runs `method` with the tuple of `captures` as its receiver.
Value *py_closure(Vm *vm, const Method *method, Values captures);
// The value of an argument, or `fallback` for None.
Value *arg_or(const Call *call, const char *name, Value *fallback);
// Appends ", "-separated reprs of the arguments, as they would be written in a call.
bool py_add_arguments(Vm *vm, Text *out, const Arguments *arguments);
// Copies `__name__`, `__doc__` and their kin, as `functools.update_wrapper` does.
bool py_copy_identity(Vm *vm, Value *wrapper, Value *wrapped);
// Takes the `sequence` of words in "a b" or "a, b", or any other iterable of names.
bool py_to_names(Vm *vm, Value *sequence, Values *names);
// The `iterate` slot of an iterator.
Value *iterate_self(Vm *vm, Value *self);
// A tuple whose items can also be read by the `fields`, which spaces separate.
Value *py_record(Vm *vm, const char *name, const char *fields, Values items);
// Matches a call to the parameters `names`, of which the first `positional` may be given by position. The
// result has NULL for each that is left out.
bool py_match_arguments(Vm *vm, Values names, size_t positional, const Arguments *arguments, Values *matched);
// Makes each row a method of a script's class, unless the class defines it. The instance is the first
// argument.
bool py_add_methods(Vm *vm, Value *cls, const Method *rows);
// For a decorator that was called with options alone: a callable that runs the row again, with what it is
// given as the first argument.
Value *py_call_again(Vm *vm, const Call *call);
// `first`, with those of `second` in place of any of the same name, and then the rest of `second`.
Keywords py_merge_keywords(Vm *vm, Keywords first, Keywords second);
