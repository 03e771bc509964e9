// The copy module.
#include "compiler/python/modules/copy.h"

#include "compiler/python/eval/classes.h"
#include "compiler/python/modules/modules.h"

static Value *copy_part(Copier *copier, Value *part) {
    if (!copier->is_deep || !py_enter(copier->vm))
        return py_failed(copier->vm) ? NULL : part;
    Value *copy = copy_of(copier, part);
    py_leave(copier->vm);
    return copy;
}

Value *copy_parts(Copier *copier, Value *container) {
    Vm *vm = copier->vm;
    Value *key = NULL;
    Value *item = NULL;
    for (size_t cursor = 0;
         container && py_is_dict(container) && dict_next(container, &cursor, &key, &item);) {
        item = copy_part(copier, item);
        if (!item || !dict_set(vm, container, key, item))
            return NULL;
    }
    Values items =
        container && (py_is_list(container) || py_is_tuple(container)) ? items_of(container) : NO_VALUES;
    for (size_t i = 0; i < items.count && !py_failed(vm); i++)
        items.items[i] = copy_part(copier, items.items[i]);
    return py_failed(vm) ? NULL : container;
}

static Value *copy_instance(Copier *copier, Value *value) {
    Vm *vm = copier->vm;
    Value *cls = script_class_of(value);
    if (script_class_find(vm, cls, STR("__members__")))
        return value;
    if (script_class_find(vm, cls, STR("__copy__")) || script_class_find(vm, cls, STR("__deepcopy__")) ||
        py_is_dict(value) || py_is_list(value) || py_is_set(value))
        return py_refuse(vm, "copying a %s is not supported", py_type_name(value));
    Value *content = py_is_tuple(value) ? copy_parts(copier, py_tuple(vm, items_of(value)))
                     : py_is_number(value) || py_is_str(value) ? value
                                                               : NULL;
    Value *copy = py_failed(vm) ? NULL : instance_new(vm, cls, content);
    map_put(vm->heap, &copier->made, value, copy);
    return copy && dict_update(vm, instance_attributes(vm, copy), instance_attributes(vm, value)) &&
                   copy_parts(copier, instance_attributes(vm, copy))
               ? copy
               : NULL;
}

Value *copy_of(Copier *copier, Value *value) {
    Vm *vm = copier->vm;
    Value *copy = map_get(&copier->made, value);
    if (copy)
        return copy;
    if (script_class_of(value)) {
        copy = copier->convert ? copier->convert(copier, value) : NULL;
        return copy || py_failed(vm) ? copy : copy_instance(copier, value);
    }
    if (value->cls == &tuple_class)
        return copy_parts(copier, py_tuple(vm, items_of(value)));
    if (!class_find_method(value->cls, STR("copy")))
        return SLOT(value->cls, set_item) || SLOT(value->cls, next) ||
                       class_find_method(value->cls, STR("append"))
                   ? py_refuse(vm, "copying a %s is not supported", py_type_name(value))
                   : value;
    copy = py_call_method(vm, value, "copy", NO_VALUES);
    map_put(vm->heap, &copier->made, value, copy);
    return copy_parts(copier, copy);
}

static Value *copy(Vm *vm, const Call *call) {
    return copy_of(&(Copier){vm, .is_deep = call->method->variant}, arg_or_none(call, "x"));
}

static const Method members[] = {
    {"copy", "x", copy, .variant = false},
    {"deepcopy", "x", copy, .variant = true},
    {0},
};

const Module copy_module = {"copy", TABLES(members)};
