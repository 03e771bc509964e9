// A row as a callable value.
#include "compiler/python/slots.h"

typedef struct NativeValue {
    Value base;
    const Method *method;
    Value *self;
    const char *owner;
    const Class *unbound; // if set, the first argument is the receiver, and must be of this class
} NativeValue;

Value *py_native(Vm *vm, const Method *method, Value *self, const char *owner) {
    NativeValue *native = NEW_VALUE(vm, NativeValue, &native_class);
    *native = (NativeValue){native->base, method, self, owner};
    return &native->base;
}

Value *py_unbound(Vm *vm, const Class *cls, const Method *method) {
    Value *native = py_native(vm, method, NULL, method_owner(cls, method));
    ((NativeValue *)native)->unbound = cls;
    return native;
}

const Method *py_native_method(const Value *value) {
    return value->cls == &native_class ? ((const NativeValue *)value)->method : NULL;
}

static Value *call_unbound(Vm *vm, const NativeValue *native, const Arguments *arguments) {
    Values all = arguments->positional;
    const char *name = native->method->name;
    if (!all.count)
        return py_raise(vm, "TypeError", "unbound method %s.%s() needs an argument", native->owner, name);
    Arguments others = {{all.items + 1, all.count - 1}, arguments->keywords};
    Value *self = all.items[0];
    if (py_varies(self)) {
        bool suits = false;
        if (!py_is_instance(vm, self, py_class(vm, native->unbound), &suits))
            return NULL;
        if (suits)
            return py_call_method_with(vm, self, name, &others);
    } else {
        self = py_resolve(vm, self);
    }
    if (self && !value_is(self, native->unbound))
        return py_raise(vm, "TypeError", "descriptor '%s' for '%s' objects doesn't apply to a '%s' object",
                        name, native->owner, py_type_name(self));
    return self ? method_call_in(vm, native->owner, native->method, self, &others) : NULL;
}

static Value *native_call(Vm *vm, Value *self, const Arguments *arguments) {
    const NativeValue *native = (NativeValue *)self;
    if (native->unbound)
        return call_unbound(vm, native, arguments);
    return method_call_in(vm, native->owner, native->method, native->self, arguments);
}

static bool native_repr(Vm *vm, Value *self, Text *out) {
    (void)vm;
    const NativeValue *native = (NativeValue *)self;
    const char *name = native->method->name;
    if (native->unbound)
        text_printf(out, "<method '%s' of '%s' objects>", name, native->owner);
    else if (native->self)
        text_printf(out, "<built-in method %s of %s object at %p>", name, py_type_name(native->self),
                    (void *)native->self);
    else
        text_printf(out, "<built-in function %s>", name);
    return true;
}

static bool native_hash(Vm *vm, Value *self, uint64_t *hash) {
    (void)vm;
    *hash = hash_of_address(py_native_method(self));
    return true;
}

static Value *native_binary(Vm *vm, Operator op, Value *left, Value *right) {
    if ((op != PY_EQUAL && op != PY_NOT_EQUAL) || left->cls != right->cls)
        return vm->not_implemented;
    const NativeValue *a = (NativeValue *)left;
    const NativeValue *b = (NativeValue *)right;
    return py_ordered(vm, op, a->method != b->method || a->self != b->self);
}

static Value *native_name(Vm *vm, const Call *call) {
    return py_cstr(vm, py_native_method(call->self)->name);
}

static Value *native_qualified_name(Vm *vm, const Call *call) {
    const NativeValue *native = (NativeValue *)call->self;
    if (!native->self && !native->unbound)
        return native_name(vm, call);
    return py_strf(vm, "%s.%s", native->owner, native->method->name);
}

static const Method native_methods[] = {
    {"__name__", "", native_name, METHOD_PROPERTY},
    {"__qualname__", "", native_qualified_name, METHOD_PROPERTY},
    {0},
};

const Class native_class = {
    .name = "builtin_function_or_method",
    .methods = TABLES(native_methods),
    .unsupported = "__module__ __self__",
    .repr = native_repr,
    .hash = native_hash,
    .binary = native_binary,
    .call = native_call,
};
