// What a class's attribute turns into when it is read: methods, properties, and `super`.
#include "compiler/python/eval/class.h"

// A callable with something to say about how it is bound.
typedef struct Wrapper {
    Value base;
    Value *callable;
    Value *self; // of a bound method
} Wrapper;

enum {
    GETTER,
    SETTER,
    DELETER,
    ACCESSOR_COUNT,
};

typedef struct Property {
    Value base;
    Value *accessors[ACCESSOR_COUNT];
} Property;

typedef struct Super {
    Value base;
    Values later; // the ancestors of the object's class that follow the given one
    Value *self;  // NULL in a class method
    Value *cls;
} Super;

static Value *wrap(Vm *vm, const Class *cls, Value *callable, Value *self) {
    if (!callable)
        return NULL;
    Wrapper *wrapper = NEW_VALUE(vm, Wrapper, cls);
    wrapper->callable = callable;
    wrapper->self = self;
    return &wrapper->base;
}

static Value *wrapper_call(Vm *vm, Value *self, const Arguments *arguments) {
    const Wrapper *wrapper = (Wrapper *)self;
    if (!wrapper->self)
        return py_call_with(vm, wrapper->callable, arguments);
    size_t count = arguments->positional.count + 1;
    Values values = {NEW_ARRAY(vm->heap, Value *, count), count};
    values.items[0] = wrapper->self;
    for (size_t i = 1; i < count; i++)
        values.items[i] = arguments->positional.items[i - 1];
    return py_call_with(vm, wrapper->callable, &(Arguments){values, arguments->keywords});
}

static Value *wrapper_get_attribute(Vm *vm, Value *self, Str name) {
    const Wrapper *wrapper = (Wrapper *)self;
    if (str_is(name, "__self__"))
        return wrapper->self;
    return str_is(name, "__func__") ? wrapper->callable : py_find_attribute(vm, wrapper->callable, name);
}

static bool wrapper_set_attribute(Vm *vm, Value *self, Str name, Value *value) {
    return py_set_attribute(vm, ((Wrapper *)self)->callable, name, value);
}

static Value *wrapper_construct(Vm *vm, const Call *call) {
    return wrap(vm, call->method->variant ? &classmethod_class : &staticmethod_class,
                arg_or_none(call, "function"), NULL);
}

static const Class wrapper_class = {
    .name = "function",
    .unsupported = "",
    .get_attribute = wrapper_get_attribute,
    .set_attribute = wrapper_set_attribute,
    .call = wrapper_call,
};

const Class staticmethod_class = {
    .name = "staticmethod",
    .base = &wrapper_class,
    .unsupported = "",
    .constructor = &(const Method){"staticmethod", "function, /", wrapper_construct},
};

const Class classmethod_class = {
    .name = "classmethod",
    .base = &wrapper_class,
    .unsupported = "",
    .constructor = &(const Method){"classmethod", "function, /", wrapper_construct, .variant = true},
};

static Value *bound_binary(Vm *vm, Operator op, Value *left, Value *right) {
    if ((op != PY_EQUAL && op != PY_NOT_EQUAL) || left->cls != right->cls)
        return vm->not_implemented;
    const Wrapper *a = (Wrapper *)left;
    const Wrapper *b = (Wrapper *)right;
    return py_bool(vm, (a->callable == b->callable && a->self == b->self) == (op == PY_EQUAL));
}

static bool bound_hash(Vm *vm, Value *self, uint64_t *hash) {
    (void)vm;
    *hash = hash_mix((uintptr_t)((Wrapper *)self)->callable, (uintptr_t)((Wrapper *)self)->self);
    return true;
}

static const Class bound_class = {
    .name = "method",
    .base = &wrapper_class,
    .unsupported = "",
    .hash = bound_hash,
    .binary = bound_binary,
};

Value *py_method(Vm *vm, Value *callable) {
    return wrap(vm, &wrapper_class, callable, NULL);
}

Value *py_bind(Vm *vm, Value *callable, Value *self) {
    return wrap(vm, &bound_class, callable, self);
}

Value *py_classmethod(Vm *vm, Value *callable) {
    return wrap(vm, &classmethod_class, callable, NULL);
}

Value *py_property(Vm *vm, Value *getter, Value *setter) {
    Property *property = NEW_VALUE(vm, Property, &property_class);
    property->accessors[GETTER] = getter;
    property->accessors[SETTER] = setter;
    return &property->base;
}

static Value *property_construct(Vm *vm, const Call *call) {
    Value *property = py_property(vm, arg(call, "fget"), arg(call, "fset"));
    ((Property *)property)->accessors[DELETER] = arg(call, "fdel");
    return property;
}

static Value *property_with(Vm *vm, const Call *call) {
    Property *property = NEW_VALUE(vm, Property, &property_class);
    *property = *(Property *)call->self;
    property->accessors[call->method->variant] = arg(call, "function");
    return &property->base;
}

static Value *property_accessor(Vm *vm, const Call *call) {
    Value *accessor = ((Property *)call->self)->accessors[call->method->variant];
    return accessor ? accessor : vm->none;
}

static const Method property_methods[] = {
    {"getter", "function, /", property_with, .variant = GETTER},
    {"setter", "function, /", property_with, .variant = SETTER},
    {"deleter", "function, /", property_with, .variant = DELETER},
    {"fget", "", property_accessor, METHOD_PROPERTY, GETTER},
    {"fset", "", property_accessor, METHOD_PROPERTY, SETTER},
    {"fdel", "", property_accessor, METHOD_PROPERTY, DELETER},
    {0},
};

const Class property_class = {
    .name = "property",
    .methods = TABLES(property_methods),
    .unsupported = "__doc__ __name__",
    .constructor = &(const Method){"property", "fget = None, fset = None, fdel = None, doc: ignored = None",
                                   property_construct},
};

Value *descriptor_get(Vm *vm, Value *attribute, Value *instance, Value *cls) {
    if (attribute->cls == &function_class || attribute->cls == &wrapper_class)
        return instance ? py_bind(vm, attribute, instance) : attribute;
    if (attribute->cls == &staticmethod_class)
        return ((Wrapper *)attribute)->callable;
    if (attribute->cls == &classmethod_class)
        return py_bind(vm, ((Wrapper *)attribute)->callable, cls);
    if (attribute->cls == &property_class && instance) {
        Value *getter = ((Property *)attribute)->accessors[GETTER];
        return getter ? py_call(vm, getter, VALUES(instance))
                      : py_raise(vm, "AttributeError", "property has no getter");
    }
    Value *getter = attribute->cls->module ? py_find_special(vm, attribute, "__get__") : NULL;
    if (getter || py_failed(vm))
        return py_call(vm, getter, VALUES(instance ? instance : vm->none, cls));
    return attribute;
}

bool descriptor_has_setter(Vm *vm, const Value *attribute) {
    const Value *cls = script_class_of(attribute);
    return attribute->cls == &property_class || (cls && script_class_find(vm, cls, STR("__set__")));
}

bool descriptor_set(Vm *vm, Value *attribute, Value *instance, Str name, Value *value) {
    Values arguments = value ? VALUES(instance, value) : VALUES(instance);
    if (attribute->cls != &property_class)
        return py_call_method(vm, attribute, value ? "__set__" : "__delete__", arguments) != NULL;
    Value *accessor = ((Property *)attribute)->accessors[value ? SETTER : DELETER];
    if (!accessor)
        return fail(vm->context, "AttributeError", "property '%.*s' of '%s' object has no %s", STR_ARGS(name),
                    py_type_name(instance), value ? "setter" : "deleter");
    return py_call(vm, accessor, arguments) != NULL;
}

static Value *super_construct(Vm *vm, const Call *call) {
    const CallFrame *frame = vm->interpreter->frame;
    Value *after = arg(call, "type");
    Value *object = arg(call, "object");
    if (!after && frame->code->parameters.count) {
        after = vm_find_variable(vm, STR("__class__"));
        object = call_frame_variable(frame, 0);
    }
    if (!after || !object)
        return py_raise(vm, "RuntimeError", "super(): no arguments");
    Super *super = NEW_VALUE(vm, Super, &super_class);
    super->self = is_script_class(object) ? NULL : object;
    super->cls = super->self ? script_class_of(object) : object;
    Values ancestors = super->cls ? script_class_ancestors(super->cls) : NO_VALUES;
    for (size_t i = 0; i < ancestors.count; i++) {
        if (ancestors.items[i] == after) {
            super->later = (Values){ancestors.items + i + 1, ancestors.count - i - 1};
            return &super->base;
        }
    }
    return py_raise(vm, "TypeError", "super(type, obj): obj must be an instance or subtype of type");
}

static Value *super_get_attribute(Vm *vm, Value *self, Str name) {
    const Super *super = (Super *)self;
    Value *attribute = classes_find(vm, super->later, name);
    if (attribute)
        return descriptor_get(vm, attribute, super->self, super->cls);
    const Class *base = ((ScriptClass *)super->cls)->instances.base;
    const Method *row = instance_default_method(name);
    if (!row)
        row = class_find_method(base, name);
    if (!row)
        return str_starts_with(name, STR("__")) && base != &object_class
                   ? py_refuse(vm, "%s.%.*s through super()", base->name, STR_ARGS(name))
                   : NULL;
    Value *receiver = row->flags & METHOD_STATIC ? NULL : super->self;
    if (!receiver && !(row->flags & METHOD_STATIC))
        return py_get_attribute(vm, py_class(vm, base), name);
    if (row->flags & METHOD_PROPERTY)
        return method_call(vm, row, receiver, &(Arguments){0});
    return py_native(vm, row, receiver, base->name);
}

const Class super_class = {
    .name = "super",
    .unsupported = "",
    .constructor = &(const Method){"super", "type = None, object = None, /", super_construct},
    .get_attribute = super_get_attribute,
};
