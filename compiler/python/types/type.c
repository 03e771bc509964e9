// C classes as values, type hints, and the tests of a value's class.
#include "compiler/python/eval/classes.h"
#include "compiler/python/slots.h"

typedef struct ClassValue {
    Value base;
    const Class *described;
} ClassValue;

typedef struct Hint {
    Value base;
    Str text;
    Value *members; // of a union, as a tuple
    Value *origin;  // the class of `list[str]`
} Hint;

static const Class hint_class;

Value *py_class(Vm *vm, const Class *cls) {
    static const char key = 0;
    Map *made = vm_state(vm, &key, sizeof *made);
    ClassValue *value = map_get(made, cls);
    if (!value) {
        value = NEW_VALUE(vm, ClassValue, &type_class);
        value->described = cls;
        map_put(vm->heap, made, cls, value);
    }
    return &value->base;
}

const Class *py_class_of(const Value *value) {
    return value->cls == &type_class ? ((const ClassValue *)value)->described : NULL;
}

static bool is_class(const Value *value) {
    return py_class_of(value) || is_script_class(value);
}

Value *py_type_hint(Vm *vm, Str text) {
    Hint *hint = NEW_VALUE(vm, Hint, &hint_class);
    hint->text = str_copy(vm->heap, text);
    return &hint->base;
}

static bool add_hint_part(Vm *vm, Text *out, Value *part) {
    if (py_class_of(part))
        class_add_name(out, py_class_of(part));
    else if (part == vm->ellipsis)
        text_add(out, "...");
    else if (is_script_class(part))
        return py_add_str(vm, out, py_get_attribute(vm, part, STR("__name__")));
    else
        return py_add_repr(vm, out, part);
    return true;
}

static Value *subscript_hint(Vm *vm, Value *self, Value *key) {
    Text text = {vm->heap};
    add_hint_part(vm, &text, self);
    Values parts = py_is_tuple(key) ? items_of(key) : VALUES(key);
    text_add_byte(&text, '[');
    for (size_t i = 0; i < parts.count; i++) {
        text_add(&text, i ? ", " : "");
        if (!add_hint_part(vm, &text, parts.items[i]))
            return NULL;
    }
    text_add_byte(&text, ']');
    Value *hint = py_type_hint(vm, text_str(&text));
    ((Hint *)hint)->origin = is_class(self) ? self : NULL;
    return hint;
}

static bool may_join_union(const Value *value) {
    return is_class(value) || py_is_none(value) || value->cls == &hint_class;
}

static Value *hint_binary(Vm *vm, Operator op, Value *left, Value *right) {
    if ((op == PY_EQUAL || op == PY_NOT_EQUAL) && left->cls == &hint_class && right->cls == &hint_class)
        return py_ordered(vm, op, str_compare(((Hint *)left)->text, ((Hint *)right)->text));
    if (op != PY_OR || !may_join_union(left) || !may_join_union(right))
        return vm->not_implemented;
    Text text = {vm->heap};
    add_hint_part(vm, &text, left);
    text_add(&text, " | ");
    add_hint_part(vm, &text, right);
    Value *hint = py_type_hint(vm, text_str(&text));
    Value *none_type = py_class(vm, &none_class);
    ((Hint *)hint)->members =
        py_tuple(vm, VALUES(py_is_none(left) ? none_type : left, py_is_none(right) ? none_type : right));
    return hint;
}

static bool hint_repr(Vm *vm, Value *self, Text *out) {
    (void)vm;
    text_add_str(out, ((Hint *)self)->text);
    return true;
}

static bool hint_hash(Vm *vm, Value *self, uint64_t *hash) {
    (void)vm;
    *hash = str_hash(((Hint *)self)->text);
    return true;
}

static Value *hint_call(Vm *vm, Value *self, const Arguments *arguments) {
    const Hint *hint = (Hint *)self;
    if (!hint->origin)
        return py_refuse(vm, "calling the type hint %s", hint->text.bytes);
    return py_call_with(vm, hint->origin, arguments);
}

static Value *hint_bases(Vm *vm, const Call *call) {
    Value *origin = ((Hint *)call->self)->origin;
    return py_tuple(vm, origin ? VALUES(origin) : NO_VALUES);
}

static const Method hint_methods[] = {
    {"__mro_entries__", "bases, /", hint_bases},
    {0},
};

static const Class hint_class = {
    .name = "GenericAlias",
    .module = "types",
    .methods = TABLES(hint_methods),
    .repr = hint_repr,
    .hash = hint_hash,
    .binary = hint_binary,
    .get_item = subscript_hint,
    .call = hint_call,
};

Value *py_type_of(Vm *vm, Value *value) {
    if (!value)
        return NULL;
    if (script_class_of(value))
        return script_class_of(value);
    if (is_class(value))
        return py_class(vm, &type_class);
    Value *claimed = py_find_special(vm, value, "__class__");
    if (claimed || py_failed(vm))
        return claimed;
    return SLOT(value->cls, resolve) ? py_type_of(vm, py_resolve(vm, value)) : py_class(vm, value->cls);
}

// Both are classes.
static bool derives_from(const Value *cls, const Value *base) {
    if (py_class_of(cls))
        return py_class_of(base) && class_derives(py_class_of(cls), py_class_of(base));
    Values ancestors = script_class_ancestors(cls);
    for (size_t i = 0; i < ancestors.count; i++) {
        const Value *ancestor = ancestors.items[i];
        if (ancestor == base || (py_class_of(ancestor) && derives_from(ancestor, base)))
            return true;
    }
    return py_class_of(base) == &object_class;
}

typedef bool (*ClassTest)(Vm *vm, Value *subject, Value *cls, bool *result);

// Whether the test holds for a class, or for any in a tuple or a union.
static bool test_any(Vm *vm, ClassTest test, Value *subject, Value *classes, bool *result) {
    if (classes->cls == &hint_class && ((Hint *)classes)->members)
        classes = ((Hint *)classes)->members;
    if (classes->cls == &hint_class)
        return refuse(vm->context, "testing a class against the type hint %s", ((Hint *)classes)->text.bytes);
    if (!py_is_tuple(classes))
        return test(vm, subject, classes, result);
    if (!py_enter(vm))
        return false;
    Values each = items_of(classes);
    bool tested = true;
    *result = false;
    for (size_t i = 0; i < each.count && tested && !*result; i++)
        tested = test_any(vm, test, subject, each.items[i], result);
    py_leave(vm);
    return tested;
}

static bool test_subclass(Vm *vm, Value *subject, Value *cls, bool *result) {
    if (!is_class(cls))
        return fail(vm->context, "TypeError",
                    "issubclass() arg 2 must be a class, a tuple of classes, or a union");
    *result = derives_from(subject, cls);
    return true;
}

static bool test_instance(Vm *vm, Value *subject, Value *cls, bool *result) {
    // An abstract class such as `Iterable` is a value whose own class has this row.
    Value *check = py_class_of(cls) ? NULL : py_find_special(vm, cls, "__instancecheck__");
    if (check)
        return py_truth(vm, py_call(vm, check, VALUES(subject)), result);
    if (!is_class(cls))
        return fail(vm->context, "TypeError",
                    "isinstance() arg 2 must be a type, a tuple of types, or a union");
    *result = py_class_of(cls) && value_is(subject, py_class_of(cls));
    if (*result)
        return true;
    check = py_find_special(vm, subject, "__is_instance_of__");
    if (check)
        return py_truth(vm, py_call(vm, check, VALUES(cls)), result);
    if (SLOT(subject->cls, resolve)) {
        subject = py_resolve(vm, subject);
        return subject && test_instance(vm, subject, cls, result);
    }
    Value *type = py_type_of(vm, subject);
    *result = type && is_class(type) && derives_from(type, cls);
    return type != NULL;
}

bool py_is_instance(Vm *vm, Value *value, Value *classes, bool *result) {
    return test_any(vm, test_instance, value, classes, result);
}

bool py_is_subclass(Vm *vm, Value *cls, Value *classes, bool *result) {
    if (!is_class(cls))
        return fail(vm->context, "TypeError", "issubclass() arg 1 must be a class");
    return test_any(vm, test_subclass, cls, classes, result);
}

static bool type_repr(Vm *vm, Value *self, Text *out) {
    (void)vm;
    text_add(out, "<class '");
    class_add_name(out, py_class_of(self));
    text_add(out, "'>");
    return true;
}

static bool type_hash(Vm *vm, Value *self, uint64_t *hash) {
    (void)vm;
    *hash = hash_of_address(self);
    return true;
}

static Value *class_lineage(Vm *vm, const Class *cls) {
    Values lineage = {0};
    for (; cls && cls != &object_class; cls = cls->base)
        PUSH(vm->heap, lineage, py_class(vm, cls));
    PUSH(vm->heap, lineage, py_class(vm, &object_class));
    return py_tuple(vm, lineage);
}

static Value *type_get_attribute(Vm *vm, Value *self, Str name) {
    const Class *cls = py_class_of(self);
    if (!cls || str_is(name, "__class__"))
        return NULL;
    if (str_is(name, "__name__") || str_is(name, "__qualname__"))
        return py_cstr(vm, cls->name);
    if (str_is(name, "__module__"))
        return py_cstr(vm, cls->module ? cls->module : "builtins");
    if (str_is(name, "__mro__") && !cls->module)
        return class_lineage(vm, cls);
    const Method *row = cls == &object_class ? instance_default_method(name) : NULL;
    if (!row)
        row = class_find_method(cls, name);
    if (!row)
        return NULL;
    bool is_property = row->flags & METHOD_PROPERTY;
    if (!(row->flags & METHOD_STATIC))
        return is_property ? py_refuse(vm, "the property %s.%s of the class itself", cls->name, row->name)
                           : py_unbound(vm, cls, row);
    return is_property ? method_call_in(vm, cls->name, row, NULL, &(Arguments){0})
                       : py_native(vm, row, NULL, cls->name);
}

static void type_suggest(Vm *vm, Value *self, Suggestion *suggestion) {
    (void)vm;
    for (const Class *cls = py_class_of(self); cls; cls = cls->base)
        methods_suggest(cls->methods, suggestion);
}

static Value *type_construct(Vm *vm, const Call *call) {
    Value **given = call->rest.items;
    if (call->rest.count == 1)
        return py_type_of(vm, given[0]);
    if (call->rest.count != 3 || !py_is_str(given[0]) || !py_is_tuple(given[1]) || !py_is_dict(given[2]))
        return py_raise(vm, "TypeError", "type() takes a value, or a name, a tuple of bases and a dict");
    return script_class_new(vm, text_of(given[0]), items_of(given[1]), given[2]);
}

const Class type_class = {
    .name = "type",
    .unsupported = "mro",
    .constructor = &(const Method){"type", "*args", type_construct},
    .repr = type_repr,
    .hash = type_hash,
    .binary = hint_binary,
    .get_item = subscript_hint,
    .get_attribute = type_get_attribute,
    .suggest = type_suggest,
    .call = class_construct,
};
