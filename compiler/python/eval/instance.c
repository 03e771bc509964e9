// Instances of a script's classes: their attributes, and the slots that call their special methods.
#include "compiler/python/eval/class.h"

typedef struct Instance {
    union {
        Value base;
        Int integer;
        Float real;
        String string;
        List list;
        Dict dict;
        Exception exception;
    };
    Value *attributes;
} Instance;

static Value *instance_get_attribute(Vm *vm, Value *self, Str name);

Value *script_class_of(const Value *value) {
    if (value->cls->get_attribute != instance_get_attribute)
        return NULL;
    return (Value *)((char *)value->cls - offsetof(ScriptClass, instances));
}

Value *instance_new(Vm *vm, Value *cls, Value *content) {
    const Class *instances = &((ScriptClass *)cls)->instances;
    Instance *instance = NEW_VALUE(vm, Instance, instances);
    if (instances->base == &str_class)
        instance->string = *(String *)(content ? content : py_cstr(vm, ""));
    else if (content && instances->base == &int_class)
        instance->integer.value = int_of(content);
    else if (content && instances->base == &float_class)
        instance->real.value = float_of(content);
    else if (content && instances->base == &tuple_class)
        instance->list.values = items_of(content);
    instance->base.cls = instances;
    instance->attributes = py_dict(vm);
    return &instance->base;
}

Value *instance_allocate(Vm *vm, Value *cls, const Arguments *arguments) {
    const Class *base = ((ScriptClass *)cls)->instances.base;
    if (base == &int_class || base == &float_class || base == &str_class || base == &tuple_class) {
        Value *content = py_resolve(vm, py_call_with(vm, py_class(vm, base), arguments));
        return content ? instance_new(vm, cls, content) : NULL;
    }
    Value *instance = instance_new(vm, cls, NULL);
    if (value_is(instance, &exception_class))
        ((Exception *)instance)->arguments = items_of(py_tuple(vm, arguments->positional));
    return instance;
}

Value *instance_attributes(Vm *vm, Value *instance) {
    (void)vm;
    return ((Instance *)instance)->attributes;
}

bool attributes_store(Vm *vm, const Value *owner, Value *attributes, Str name, Value *value) {
    if (value)
        return dict_set(vm, attributes, py_str(vm, name), value);
    return dict_remove(vm, attributes, py_str(vm, name)) ||
           fail(vm->context, "AttributeError", "'%s' object has no attribute '%.*s'", py_type_name(owner),
                STR_ARGS(name));
}

static Value *find_in_class(Vm *vm, const Value *self, const char *name) {
    const Value *cls = script_class_of(self);
    return cls ? script_class_find(vm, cls, str_of(name)) : NULL;
}

// NULL with no error if the class has no such method.
static Value *bind_special(Vm *vm, Value *self, const char *name) {
    Value *method = find_in_class(vm, self, name);
    return method ? descriptor_get(vm, method, self, script_class_of(self)) : NULL;
}

// `vm->not_implemented` if the class has no such method.
static Value *try_special(Vm *vm, Value *self, const char *name, Values arguments) {
    Value *method = bind_special(vm, self, name);
    return method || py_failed(vm) ? py_call(vm, method, arguments) : vm->not_implemented;
}

static Value *instance_get_attribute(Vm *vm, Value *self, Str name) {
    Value *cls = script_class_of(self);
    Value *inherited = script_class_find(vm, cls, name);
    Value *own = dict_get_str(vm, instance_attributes(vm, self), name);
    if (inherited && (!own || descriptor_has_setter(vm, inherited)))
        return descriptor_get(vm, inherited, self, cls);
    if (own)
        return own;
    if (str_is(name, "__class__"))
        return cls;
    if (str_is(name, "__dict__"))
        return instance_attributes(vm, self);
    if (names_include("__doc__ __module__", name))
        return py_get_attribute(vm, cls, name);
    if (class_find_method(self->cls->base, name) || !find_in_class(vm, self, "__getattr__"))
        return NULL;
    return try_special(vm, self, "__getattr__", VALUES(py_str(vm, name)));
}

static bool set_plainly(Vm *vm, Value *self, Str name, Value *value) {
    Value *inherited = script_class_find(vm, script_class_of(self), name);
    if (inherited && descriptor_has_setter(vm, inherited))
        return descriptor_set(vm, inherited, self, name, value);
    if (!vm_may_change(vm, self))
        return false;
    if (str_is(name, "__dict__") && value && py_is_dict(value)) {
        ((Instance *)self)->attributes = value;
        return true;
    }
    if (names_include("__class__ __dict__", name))
        return refuse(vm->context, "changing an object's %.*s", STR_ARGS(name));
    return attributes_store(vm, self, instance_attributes(vm, self), name, value);
}

static bool instance_set_attribute(Vm *vm, Value *self, Str name, Value *value) {
    const char *special = value ? "__setattr__" : "__delattr__";
    if (!find_in_class(vm, self, special))
        return set_plainly(vm, self, name, value);
    Value *key = py_str(vm, name);
    return try_special(vm, self, special, value ? VALUES(key, value) : VALUES(key)) != NULL;
}

static void instance_suggest(Vm *vm, Value *self, Suggestion *suggestion) {
    Value *key = NULL;
    Value *value = NULL;
    for (size_t cursor = 0; dict_next(instance_attributes(vm, self), &cursor, &key, &value);)
        if (py_is_str(key))
            suggestion_offer(suggestion, text_of(key));
    script_type_class.suggest(vm, script_class_of(self), suggestion);
}

static bool add_special_text(Vm *vm, Value *self, const char *name, Values arguments, Text *out) {
    Value *text = py_resolve(vm, try_special(vm, self, name, arguments));
    if (!text || !py_is_str(text))
        return text &&
               fail(vm->context, "TypeError", "%s returned non-string (type %s)", name, py_type_name(text));
    text_add_str(out, text_of(text));
    return true;
}

static bool instance_repr(Vm *vm, Value *self, Text *out) {
    return add_special_text(vm, self, "__repr__", NO_VALUES, out);
}

static bool instance_str(Vm *vm, Value *self, Text *out) {
    return add_special_text(vm, self, "__str__", NO_VALUES, out);
}

static bool instance_format(Vm *vm, Value *self, Str spec, Text *out) {
    return add_special_text(vm, self, "__format__", VALUES(py_str(vm, spec)), out);
}

static bool instance_truth(Vm *vm, Value *self, bool *truth) {
    Value *result =
        try_special(vm, self, find_in_class(vm, self, "__bool__") ? "__bool__" : "__len__", NO_VALUES);
    return result && py_truth(vm, result, truth);
}

static bool instance_hash(Vm *vm, Value *self, uint64_t *hash) {
    const Value *method = find_in_class(vm, self, "__hash__");
    if (!method) {
        *hash = hash_of_address(self);
        return true;
    }
    if (py_is_none(method))
        return fail(vm->context, "TypeError", "unhashable type: '%s'", py_type_name(self));
    Value *result = try_special(vm, self, "__hash__", NO_VALUES);
    return result && py_hash(vm, result, hash);
}

// For each operator: its method, the right operand's, and that for `+=` and its like.
static const char *const operator_methods[][3] = {
    [PY_ADD] = {"__add__", "__radd__", "__iadd__"},
    [PY_SUBTRACT] = {"__sub__", "__rsub__", "__isub__"},
    [PY_MULTIPLY] = {"__mul__", "__rmul__", "__imul__"},
    [PY_DIVIDE] = {"__truediv__", "__rtruediv__", "__itruediv__"},
    [PY_FLOOR_DIVIDE] = {"__floordiv__", "__rfloordiv__", "__ifloordiv__"},
    [PY_MODULO] = {"__mod__", "__rmod__", "__imod__"},
    [PY_POWER] = {"__pow__", "__rpow__", "__ipow__"},
    [PY_MATMUL] = {"__matmul__", "__rmatmul__", "__imatmul__"},
    [PY_SHIFT_LEFT] = {"__lshift__", "__rlshift__", "__ilshift__"},
    [PY_SHIFT_RIGHT] = {"__rshift__", "__rrshift__", "__irshift__"},
    [PY_AND] = {"__and__", "__rand__", "__iand__"},
    [PY_OR] = {"__or__", "__ror__", "__ior__"},
    [PY_XOR] = {"__xor__", "__rxor__", "__ixor__"},
    [PY_EQUAL] = {"__eq__", "__eq__"},
    [PY_NOT_EQUAL] = {"__ne__", "__ne__"},
    [PY_LESS] = {"__lt__", "__gt__"},
    [PY_LESS_EQUAL] = {"__le__", "__ge__"},
    [PY_GREATER] = {"__gt__", "__lt__"},
    [PY_GREATER_EQUAL] = {"__ge__", "__le__"},
};

static Value *try_operator(Vm *vm, Operator op, bool reflected, Value *self, Value *other) {
    if (op != PY_NOT_EQUAL || find_in_class(vm, self, "__ne__"))
        return try_special(vm, self, operator_methods[op][reflected], VALUES(other));
    Value *equal = try_special(vm, self, "__eq__", VALUES(other));
    bool truth = false;
    if (!equal || equal == vm->not_implemented)
        return equal;
    return py_truth(vm, equal, &truth) ? py_bool(vm, !truth) : NULL;
}

static Value *instance_binary(Vm *vm, Operator op, Value *left, Value *right) {
    Value *result = try_operator(vm, op, false, left, right);
    return result == vm->not_implemented ? try_operator(vm, op, true, right, left) : result;
}

static Value *instance_in_place(Vm *vm, Operator op, Value *self, Value *other) {
    const Class *base = self->cls->base;
    Value *result = try_special(vm, self, operator_methods[op][2], VALUES(other));
    if (result != vm->not_implemented || !SLOT(base, in_place))
        return result;
    return SLOT(base, in_place)(vm, op, self, other);
}

static Value *instance_unary(Vm *vm, UnaryOperator op, Value *self) {
    static const char *const methods[][2] = {
        [PY_NEGATE] = {"__neg__", "unary -"},
        [PY_PLUS] = {"__pos__", "unary +"},
        [PY_INVERT] = {"__invert__", "unary ~"},
        [PY_ABS] = {"__abs__", "abs()"},
    };
    if (find_in_class(vm, self, methods[op][0]))
        return try_special(vm, self, methods[op][0], NO_VALUES);
    if (SLOT(self->cls->base, unary))
        return SLOT(self->cls->base, unary)(vm, op, self);
    return py_raise(vm, "TypeError", "bad operand type for %s: '%s'", methods[op][1], py_type_name(self));
}

static Value *instance_length(Vm *vm, Value *self) {
    return try_special(vm, self, "__len__", NO_VALUES);
}

static Value *instance_contains(Vm *vm, Value *self, Value *item) {
    Value *result = try_special(vm, self, "__contains__", VALUES(item));
    bool truth = false;
    return result && py_truth(vm, result, &truth) ? py_bool(vm, truth) : NULL;
}

static Value *instance_get_item(Vm *vm, Value *self, Value *key) {
    if (find_in_class(vm, self, "__getitem__"))
        return try_special(vm, self, "__getitem__", VALUES(key));
    Value *value = dict_get(vm, self, key);
    return value || py_failed(vm) ? value : try_special(vm, self, "__missing__", VALUES(key));
}

static bool instance_set_item(Vm *vm, Value *self, Value *key, Value *value) {
    const char *special = value ? "__setitem__" : "__delitem__";
    if (find_in_class(vm, self, special))
        return try_special(vm, self, special, value ? VALUES(key, value) : VALUES(key)) != NULL;
    if (SLOT(self->cls->base, set_item))
        return SLOT(self->cls->base, set_item)(vm, self, key, value);
    return fail(vm->context, "TypeError", "'%s' object does not support item %s", py_type_name(self),
                value ? "assignment" : "deletion");
}

// Iterates over an object that has only `__getitem__`.
typedef struct IndexIterator {
    Value base;
    Value *sequence;
    int64_t index;
} IndexIterator;

static Value *index_iterator_next(Vm *vm, Value *self) {
    IndexIterator *iterator = (IndexIterator *)self;
    Value *item = py_get_item(vm, iterator->sequence, py_int(vm, iterator->index));
    if (item)
        iterator->index++;
    else
        py_catch(vm, "IndexError");
    return item;
}

static const Class index_iterator_class = {
    .name = "iterator",
    .next = index_iterator_next,
};

static Value *instance_iterate(Vm *vm, Value *self) {
    if (find_in_class(vm, self, "__iter__"))
        return try_special(vm, self, "__iter__", NO_VALUES);
    IndexIterator *iterator = NEW_VALUE(vm, IndexIterator, &index_iterator_class);
    iterator->sequence = self;
    return &iterator->base;
}

static Value *instance_next(Vm *vm, Value *self) {
    Value *item = try_special(vm, self, "__next__", NO_VALUES);
    if (!item)
        py_catch(vm, "StopIteration");
    return item;
}

static Value *instance_call(Vm *vm, Value *self, const Arguments *arguments) {
    if (!py_enter(vm))
        return NULL;
    Value *result = py_call_with(vm, bind_special(vm, self, "__call__"), arguments);
    py_leave(vm);
    return result;
}

static bool defines(Vm *vm, const ScriptClass *cls, const char *name) {
    return script_class_find(vm, &cls->base, str_of(name)) != NULL;
}

void instance_fill_slots(Vm *vm, ScriptClass *cls) {
    Class *slots = &cls->instances;
    bool is_plain = slots->base == &object_class;
    bool has_identity = is_plain || class_derives(slots->base, &exception_class);
    bool has_items = defines(vm, cls, "__getitem__");
    bool has_default = slots->base == &dict_class && defines(vm, cls, "__missing__");
    slots->unsupported = "";
    slots->get_attribute = instance_get_attribute;
    slots->set_attribute = instance_set_attribute;
    slots->suggest = instance_suggest;
    slots->binary = instance_binary;
    slots->in_place = instance_in_place;
    slots->unary = instance_unary;
    slots->set_item = instance_set_item;
    slots->repr = defines(vm, cls, "__repr__") ? instance_repr : NULL;
    slots->str = defines(vm, cls, "__str__") ? instance_str : NULL;
    slots->format = defines(vm, cls, "__format__") ? instance_format : NULL;
    slots->truth = defines(vm, cls, "__bool__") || defines(vm, cls, "__len__") ? instance_truth : NULL;
    slots->hash = has_identity || defines(vm, cls, "__hash__") ? instance_hash : NULL;
    slots->length = defines(vm, cls, "__len__") ? instance_length : NULL;
    slots->contains = defines(vm, cls, "__contains__") ? instance_contains : NULL;
    slots->get_item = has_items || has_default ? instance_get_item : NULL;
    slots->iterate = defines(vm, cls, "__iter__") || (is_plain && has_items) ? instance_iterate : NULL;
    slots->next = defines(vm, cls, "__next__") ? instance_next : NULL;
    slots->call = defines(vm, cls, "__call__") ? instance_call : NULL;
}

static Value *default_new(Vm *vm, const Call *call) {
    Value *cls = arg_or_none(call, "cls");
    if (!is_script_class(cls))
        return py_refuse(vm, "__new__ of a built-in class");
    return instance_allocate(vm, cls, &(Arguments){call->rest, call->more_keywords});
}

static Value *default_set_attribute(Vm *vm, const Call *call) {
    Str name = arg_str(call, "name");
    Value *value = call->method->variant ? arg_or_none(call, "value") : NULL;
    bool done = script_class_of(call->self) ? set_plainly(vm, call->self, name, value)
                                            : py_set_attribute(vm, call->self, name, value);
    return done ? vm->none : NULL;
}

static Value *default_init_subclass(Vm *vm, const Call *call) {
    (void)call;
    return vm->none;
}

static const Method default_methods[] = {
    {"__new__", "cls, /, *arguments, **keywords", default_new, METHOD_STATIC},
    {"__init_subclass__", "", default_init_subclass, METHOD_STATIC},
    {"__setattr__", "name: str, value: lazy, /", default_set_attribute, .variant = true},
    {"__delattr__", "name: str, /", default_set_attribute},
    {0},
};

const Method *instance_default_method(Str name) {
    return module_find_member(&(Module){"object", TABLES(default_methods)}, name);
}
