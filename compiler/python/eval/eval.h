// What the evaluator offers to C code, beyond vm.h.
#pragma once

#include "compiler/python/objects.h"

// A function's attributes, `__name__` and `__doc__` among them, are set with `py_set_attribute`.
extern const Class function_class, generator_class, module_class;

// Raises an exception object where the generator is paused. Gives what it yields next, or NULL with no error
// if it returns.
Value *generator_throw(Vm *vm, Value *generator, Value *exception);
// Raises the StopIteration for any iterator that has ended, with what it returned if it is a generator.
Value *generator_stop(Vm *vm, Value *iterator);

// The C module that a value stands for; NULL for any other value.
const Module *py_module_of(const Value *value);
// The list `sys.path`.
Value *vm_search_path(Vm *vm);
// The exception that the innermost `except` clause is handling, or NULL.
Value *vm_handled_exception(const Vm *vm);
// `globals()` and `locals()`: a copy of the running code's variables, which a script cannot change.
Value *vm_variables(Vm *vm, bool global);

// What a drawing call returns. It absorbs any use, and warns once that plots are skipped.
Value *py_skipped_plot(Vm *vm);
// Whether the item or attribute being assigned belongs to the result of a subscript or an attribute that
// nothing else names, as in `df["v"][mask] = 1`. Also true while such a result's method is called.
bool vm_target_is_temporary(const Vm *vm);
