#include "compiler/pandas/apply/apply.h"

static Value *scalar_item(Vm *vm, const Call *call) {
    return scalar_native(vm, as_scalar(call->self)->col);
}

const Method scalar_methods[] = {
    {"item", "", scalar_item},
    {0},
};

Value *traced_length(Vm *vm, Value *self) {
    return py_length(vm, py_resolve(vm, self));
}

Value *traced_attribute(Vm *vm, Value *self, Str name) {
    return py_get_attribute(vm, py_resolve(vm, self), name);
}

Value *traced_call(Vm *vm, const char *name, const Arguments *arguments) {
    (void)name;
    (void)arguments;
    return vm->not_implemented;
}
