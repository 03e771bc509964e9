// object, the singletons, and the special methods through which a script reaches a built-in class's slots.
#include "compiler/python/eval/classes.h"
#include "compiler/python/eval/eval.h"
#include "compiler/python/slots.h"

// What CPython hashes None to, which decides its place in a set.
#define HASH_OF_NONE 0xfca86420U

bool py_is_none(const Value *value) {
    return value->cls == &none_class;
}

static bool singleton_repr(Vm *vm, Value *self, Text *out) {
    text_add(out, self == vm->none ? "None" : self == vm->ellipsis ? "Ellipsis" : "NotImplemented");
    return true;
}

static bool none_truth(Vm *vm, Value *self, bool *truth) {
    (void)vm;
    (void)self;
    *truth = false;
    return true;
}

static bool none_hash(Vm *vm, Value *self, uint64_t *hash) {
    (void)vm;
    (void)self;
    *hash = HASH_OF_NONE;
    return true;
}

const Class none_class = {
    .name = "NoneType",
    .unsupported = "",
    .repr = singleton_repr,
    .truth = none_truth,
    .hash = none_hash,
};

const Class ellipsis_class = {.name = "ellipsis", .unsupported = "", .repr = singleton_repr};
const Class not_implemented_class = {.name = "NotImplementedType", .unsupported = "", .repr = singleton_repr};

static Value *object_construct(Vm *vm, const Call *call) {
    (void)call;
    return value_alloc(vm, &object_class, sizeof(Value));
}

const Class object_class = {
    .name = "object",
    .unsupported = "",
    .constructor = &(const Method){"object", "", object_construct},
};

// The rows below run the built-in class's slot even for an instance of a script's class, since that is what
// `super().__len__()` means. A row's variant is the offset of the slot that it needs, or 0.
#define BUILTIN_SLOT(call, slot) SLOT(builtin_class_of((call)->self), slot)

static Value *slot_init(Vm *vm, const Call *call) {
    (void)call;
    return vm->none;
}

static Value *slot_length(Vm *vm, const Call *call) {
    return BUILTIN_SLOT(call, length)(vm, call->self);
}

static Value *slot_contains(Vm *vm, const Call *call) {
    return BUILTIN_SLOT(call, contains)(vm, call->self, arg_or_none(call, "item"));
}

static Value *slot_get_item(Vm *vm, const Call *call) {
    return BUILTIN_SLOT(call, get_item)(vm, call->self, arg_or_none(call, "key"));
}

static Value *slot_set_item(Vm *vm, const Call *call) {
    Value *value = arg_or_none(call, "value");
    return none_if(vm, BUILTIN_SLOT(call, set_item)(vm, call->self, arg_or_none(call, "key"), value));
}

static Value *slot_iterate(Vm *vm, const Call *call) {
    return BUILTIN_SLOT(call, iterate) ? BUILTIN_SLOT(call, iterate)(vm, call->self) : call->self;
}

static Value *slot_next(Vm *vm, const Call *call) {
    Value *item = py_next(vm, call->self);
    return item ? item : generator_stop(vm, call->self);
}

static Value *slot_call(Vm *vm, const Call *call) {
    return BUILTIN_SLOT(call, call)(vm, call->self, &(Arguments){call->rest, call->more_keywords});
}

static Value *slot_repr(Vm *vm, const Call *call) {
    Text text = {vm->heap};
    bool added = class_add_repr(vm, builtin_class_of(call->self), &text, call->self);
    return added ? py_str(vm, text_str(&text)) : NULL;
}

static Value *slot_str(Vm *vm, const Call *call) {
    Text text = {vm->heap};
    bool added = BUILTIN_SLOT(call, str) ? BUILTIN_SLOT(call, str)(vm, call->self, &text)
                                         : py_add_repr(vm, &text, call->self);
    return added ? py_str(vm, text_str(&text)) : NULL;
}

static Value *slot_hash(Vm *vm, const Call *call) {
    uint64_t hash = hash_of_address(call->self);
    if (BUILTIN_SLOT(call, hash) && !BUILTIN_SLOT(call, hash)(vm, call->self, &hash))
        return NULL;
    return py_int(vm, (int64_t)hash);
}

static Value *slot_equal(Vm *vm, const Call *call) {
    Value *other = arg_or_none(call, "other");
    if (BUILTIN_SLOT(call, binary))
        return BUILTIN_SLOT(call, binary)(vm, PY_EQUAL, call->self, other);
    return other == call->self ? vm->true_value : vm->not_implemented;
}

static const Method slot_methods[] = {
    {"__init__", "", slot_init},
    {"__repr__", "", slot_repr},
    {"__str__", "", slot_str},
    {"__hash__", "", slot_hash},
    {"__eq__", "other, /", slot_equal},
    {"__len__", "", slot_length, 0, offsetof(Class, length)},
    {"__contains__", "item, /", slot_contains, 0, offsetof(Class, contains)},
    {"__getitem__", "key, /", slot_get_item, 0, offsetof(Class, get_item)},
    {"__setitem__", "key, value: lazy, /", slot_set_item, METHOD_MUTATES, offsetof(Class, set_item)},
    {"__delitem__", "key, /", slot_set_item, METHOD_MUTATES, offsetof(Class, set_item)},
    {"__iter__", "", slot_iterate, 0, offsetof(Class, iterate)},
    {"__iter__", "", slot_iterate, 0, offsetof(Class, next)},
    {"__next__", "", slot_next, 0, offsetof(Class, next)},
    {"__call__", "*args, **kwargs", slot_call, 0, offsetof(Class, call)},
    {0},
};

const Method *class_find_slot_method(const Class *cls, Str name) {
    if (!name.length || name.bytes[0] != '_')
        return NULL;
    for (const Method *row = slot_methods; row->name; row++) {
        size_t offset = (size_t)row->variant;
        if (str_is(name, row->name) && (!offset || class_fills_slot(class_with_slot(cls, offset), offset)))
            return row;
    }
    return NULL;
}
