// Classes that a script defines, and their instances.
//
// Each such class makes a Class on the heap for its instances. Its slots call the special methods, and its
// `base` is the built-in class that it derives from, so the protocol and `value_is` need no special case.
// An instance of a class derived from int, float, str, tuple, list, dict, set or an exception has that
// type's layout.
#pragma once

#include "compiler/python/objects.h"

// The class of a class. A C class with this `base` is a metaclass: see `script_class_set_metaclass`.
extern const Class script_type_class;
// For `builtins`: property, staticmethod, classmethod and super, each with its constructor.
extern const Class property_class, staticmethod_class, classmethod_class, super_class;

// As a `class` statement does, `__init_subclass__` included. `attributes` is a dict, or NULL. A base that
// is no class is replaced by the tuple that its `__mro_entries__(bases)` returns.
Value *script_class_new(Vm *vm, Str name, Values bases, Value *attributes);
// Gives the class, and those later derived from it, the slots of `metaclass`: `iterate`, `call` and so on.
void script_class_set_metaclass(Value *cls, const Class *metaclass);
bool is_script_class(const Value *value);
// `type(value)` for an instance of a script's class; NULL for any other value.
Value *script_class_of(const Value *value);
// The class and its ancestors, nearest first. Built-in ones follow the script's, and `object` is left out.
Values script_class_ancestors(const Value *cls);
// The dict of the class's own attributes, in the order of definition. Change it with `py_set_attribute`.
Value *script_class_attributes(const Value *cls);
// A dict from each name that the class's own body annotates to the source text of the annotation.
Value *script_class_annotations(Vm *vm, Value *cls);
// An attribute of the class or of an ancestor, not bound to anything. NULL with no error if there is none.
Value *script_class_find(Vm *vm, const Value *cls, Str name);

// An instance on which `__init__` has not run. `content` is NULL, or the int, float, str or tuple to hold.
Value *instance_new(Vm *vm, Value *cls, Value *content);
// The dict that is `vars(instance)`. Changing it goes round any `__setattr__`.
Value *instance_attributes(Vm *vm, Value *instance);

// The row for `object.__new__`, `__setattr__`, `__delattr__` or `__init_subclass__`; NULL for any other name.
const Method *instance_default_method(Str name);

// Makes any callable bind as a `def` does when it is a class's attribute: the instance comes first.
Value *py_method(Vm *vm, Value *callable);
// A callable that passes `self` and then its own arguments.
Value *py_bind(Vm *vm, Value *callable, Value *self);
// `setter` may be NULL.
Value *py_property(Vm *vm, Value *getter, Value *setter);
Value *py_classmethod(Vm *vm, Value *callable);
