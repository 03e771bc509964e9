// `.str` on a column of tuples or dicts. Only the evaluator knows what those hold, so it goes row by row.
#include "compiler/pandas/text/accessor.h"
#include "compiler/python/modules/modules.h"

#include <math.h>

// The receiver is a tuple of the key. What has no such item gives a missing value.
static Value *item_of(Vm *vm, const Call *call) {
    Value *container = arg_or_none(call, "container");
    Value *key = items_of(call->self).items[0];
    Value *item = py_is_dict(container) ? py_call_method(vm, container, "get", VALUES(key))
                                        : py_get_item(vm, container, key);
    return item || !(py_catch(vm, "IndexError") || py_catch(vm, "TypeError")) ? item : py_float(vm, NAN);
}

static Value *length_of(Vm *vm, const Call *call) {
    Value *length = py_length(vm, arg_or_none(call, "container"));
    return length || !py_catch(vm, "TypeError") ? length : py_float(vm, NAN);
}

static Value *map_objects(Vm *vm, Value *self, const Method *method, Values captures) {
    return py_call_method(vm, &((Accessor *)self)->frame->base, "map",
                          VALUES(py_closure(vm, method, captures), py_cstr(vm, "ignore")));
}

static Value *get_item(Vm *vm, Value *self, Value *key) {
    static const Method method = {"get", "container", item_of};
    return map_objects(vm, self, &method, VALUES(key));
}

static Value *get(Vm *vm, const Call *call) {
    return get_item(vm, call->self, arg_or_none(call, "i"));
}

static Value *length(Vm *vm, const Call *call) {
    static const Method method = {"len", "container", length_of};
    return map_objects(vm, call->self, &method, NO_VALUES);
}

static const Method methods[] = {
    {"get", "i", get},
    {"len", "", length},
    {0},
};

const Class object_accessor_class = {"StringMethods of objects", "pandas", &accessor_class, TABLES(methods),
                                     .get_item = get_item};
