// Exception objects and classes, and their passage to and from the context's error.
//
// Each exception class is a Class that derives from `exception_class`, which is BaseException, so
// `py_class_of(py_exception_class(vm, name))` gives a base for a script's class. A name that
// exceptions.def does not list derives from Exception.
#pragma once

#include "compiler/python/objects.h"

// All zeroes is an exception without arguments.
typedef struct Exception {
    Value base;
    Values arguments;
    Value *attributes;   // a dict, or NULL
    Value *cause;        // `raise ... from`, or NULL
    Value *context;      // what was being handled when it was raised, or NULL
    const char *message; // if C code raised it, the text that `str` gives
    const char *hint;    // may be NULL
    Span span;           // where it was first raised
} Exception;

// `name` is as in Error.
Value *exception_new(Vm *vm, const char *name, Values arguments);
// True for a class, built in or the script's, that derives from BaseException.
bool is_exception_class(Vm *vm, Value *value);
// The class of `builtins` with this name; NULL if there is none.
Value *exception_find_builtin(Vm *vm, Str name);

// Each of these records an error and returns NULL.
// As `raise` does: `thrown` is an exception, or a class to call. It becomes `Error.thrown`.
Value *exception_raise(Vm *vm, Value *thrown);
// `KeyError(key)`.
Value *exception_raise_key(Vm *vm, Value *key);
// The OSError that Python raises for an `errno`. `path` may be NULL.
Value *exception_raise_os(Vm *vm, int error_number, const char *path);

// Clears the recorded error and returns it as an object. Unless its status is STATUS_RAISED, which is all
// that a script may catch, returns NULL and leaves it.
Value *exception_take(Vm *vm);
// As `except classes:` does.
bool exception_matches(Vm *vm, Value *exception, Value *classes, bool *matches);
