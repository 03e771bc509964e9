// What the files that implement a script's classes share.
#pragma once

#include "compiler/python/eval/interpreter.h"

typedef struct ScriptClass {
    Value base;
    Class instances;
    Str qualified_name;
    Value *attributes;
    Values bases;
    Values ancestors;
    Values subclasses;
} ScriptClass;

// Sets the slots of `cls->instances` from the special methods that the class now has.
void instance_fill_slots(Vm *vm, ScriptClass *cls);
// Makes an instance as `__new__` does when the script defines none.
Value *instance_allocate(Vm *vm, Value *cls, const Arguments *arguments);

// What reading an attribute that was found on `cls` gives. `instance` is NULL if it is read from the class.
Value *descriptor_get(Vm *vm, Value *attribute, Value *instance, Value *cls);
// Whether the attribute of a class decides what an instance's attribute of that name is, as a property does.
bool descriptor_has_setter(Vm *vm, const Value *attribute);
// `value` is NULL for `del`.
bool descriptor_set(Vm *vm, Value *attribute, Value *instance, Str name, Value *value);
// Looks in the script's classes among `classes`, in order. NULL if none has the attribute.
Value *classes_find(Vm *vm, Values classes, Str name);
