// set and frozenset. Each operation inserts in the order that CPython's does, since that decides the
// order of the result.
#include "compiler/python/exceptions.h"
#include "compiler/python/types/hash_table.h"

Value *py_set(Vm *vm) {
    return value_alloc(vm, &set_class, sizeof(Dict));
}

bool py_is_set(const Value *value) {
    return value_is(value, &set_class) || value_is(value, &frozenset_class);
}

bool set_add(Vm *vm, Value *set, Value *item) {
    Entry entry = {0};
    return entry_for(vm, item, &entry) && table_put(vm, set, entry);
}

bool set_update(Vm *vm, Value *set, Value *iterable) {
    if (iterable && (py_is_set(iterable) || iterable->cls == &dict_class))
        return table_merge(vm, set, iterable);
    Value *iterator = py_iterate(vm, iterable);
    size_t mark = vm_mark(vm);
    for (Value *item = NULL; (item = py_next(vm, iterator)); vm_release(vm, mark)) {
        if (!set_add(vm, set, item))
            return false;
    }
    return !py_failed(vm);
}

// A set or a frozenset, as `model` is.
static Value *empty_like(Vm *vm, const Value *model) {
    return value_alloc(vm, value_is(model, &set_class) ? &set_class : &frozenset_class, sizeof(Dict));
}

static Value *copy_of(Vm *vm, Value *set) {
    Value *copy = empty_like(vm, set);
    return table_merge(vm, copy, set) ? copy : NULL;
}

static Value *as_set(Vm *vm, Value *iterable) {
    if (py_is_set(iterable))
        return iterable;
    Value *set = py_set(vm);
    return set_update(vm, set, iterable) ? set : NULL;
}

// Adds to `result` each item of `iterable` that `other` has, or with `wanted` false, lacks.
static Value *add_matching(Vm *vm, Value *result, Value *iterable, Value *other, bool wanted) {
    Value *iterator = py_is_set(iterable) ? table_iterate_keys(vm, iterable) : py_iterate(vm, iterable);
    size_t mark = vm_mark(vm);
    for (Value *item = NULL; (item = py_next(vm, iterator)); vm_release(vm, mark)) {
        Entry entry = {0};
        bool found = entry_for(vm, item, &entry) && table_find(vm, other, entry);
        if (py_failed(vm) || (found == wanted && !table_put(vm, result, entry)))
            return NULL;
    }
    return py_failed(vm) ? NULL : result;
}

static Value *intersection(Vm *vm, Value *set, Value *other) {
    if (set == other)
        return copy_of(vm, set);
    if (py_is_set(other) && dict_count(other) > dict_count(set))
        return add_matching(vm, empty_like(vm, set), set, other, true);
    return add_matching(vm, empty_like(vm, set), other, set, true);
}

// Removes the items of `other`, and with `toggle` adds those that were not there.
static bool remove_all(Vm *vm, Value *set, Value *other, bool toggle) {
    Values items = {0};
    if (!py_to_values(vm, toggle ? as_set(vm, other) : other, &items))
        return false;
    for (size_t i = 0; i < items.count; i++) {
        bool removed = dict_remove(vm, set, items.items[i]) != NULL;
        if (py_failed(vm) || (toggle && !removed && !set_add(vm, set, items.items[i])))
            return false;
    }
    if (!toggle)
        table_shrink(vm, set);
    return true;
}

// `set op= other`, where `other` is any iterable.
static bool update(Vm *vm, Operator op, Value *set, Value *other) {
    if (op == PY_OR)
        return set_update(vm, set, other);
    if (op != PY_AND)
        return remove_all(vm, set, other, op == PY_XOR);
    Value *common = intersection(vm, set, other);
    if (common)
        table_replace(vm, set, common);
    return common != NULL;
}

// `set op other`, where `other` is any iterable.
static Value *combine(Vm *vm, Operator op, Value *set, Value *other) {
    if (op == PY_AND)
        return intersection(vm, set, other);
    Value *result = empty_like(vm, set);
    bool is_table = py_is_set(other) || other->cls == &dict_class;
    if (op == PY_SUBTRACT && is_table && dict_count(set) / 4 <= dict_count(other))
        return add_matching(vm, result, set, other, false);
    bool swapped = op == PY_XOR;
    return set_update(vm, result, swapped ? other : set) && update(vm, op, result, swapped ? set : other)
               ? result
               : NULL;
}

static Value *compare_sets(Vm *vm, Operator op, Value *left, Value *right) {
    int order = (dict_count(left) > dict_count(right)) - (dict_count(left) < dict_count(right));
    Value *smaller = order > 0 ? right : left;
    Entry entry = {0};
    size_t mark = vm_mark(vm);
    for (size_t cursor = 0; table_next(vm, smaller, &cursor, &entry); vm_release(vm, mark)) {
        if (!table_find(vm, order > 0 ? left : right, entry))
            return py_failed(vm) ? NULL : py_bool(vm, op == PY_NOT_EQUAL);
    }
    return py_ordered(vm, op, order);
}

static bool is_set_operator(Operator op) {
    return op == PY_OR || op == PY_AND || op == PY_SUBTRACT || op == PY_XOR;
}

static Value *set_binary(Vm *vm, Operator op, Value *left, Value *right) {
    if (!py_is_set(left) || !py_is_set(right) || !(operator_compares(op) || is_set_operator(op)))
        return vm->not_implemented;
    if (!py_enter(vm))
        return NULL;
    Value *result = operator_compares(op) ? compare_sets(vm, op, left, right) : combine(vm, op, left, right);
    py_leave(vm);
    return result;
}

static Value *set_in_place(Vm *vm, Operator op, Value *self, Value *other) {
    if (!is_set_operator(op) || !py_is_set(other))
        return vm->not_implemented;
    return vm_may_change(vm, self) && update(vm, op, self, other) ? self : NULL;
}

// A set that is looked for stands for the equal frozenset.
static Value *as_key(Vm *vm, Value *item) {
    return value_is(item, &set_class) ? py_call(vm, py_class(vm, &frozenset_class), VALUES(item)) : item;
}

static Value *set_contains(Vm *vm, Value *self, Value *item) {
    bool found = dict_get(vm, self, as_key(vm, item)) != NULL;
    return py_failed(vm) ? NULL : py_bool(vm, found);
}

static bool add_set(Vm *vm, Value *self, Text *out) {
    Values items = {0};
    if (!py_to_values(vm, table_iterate_keys(vm, self), &items))
        return false;
    if (!items.count) {
        text_printf(out, "%s()", py_type_name(self));
        return true;
    }
    bool named = self->cls != &set_class;
    text_printf(out, "%s%s", named ? py_type_name(self) : "", named ? "({" : "{");
    bool added = repr_items(vm, &items, out);
    text_add(out, named ? "})" : "}");
    return added;
}

static bool set_repr(Vm *vm, Value *self, Text *out) {
    return repr_container(vm, self, out, "set(...)", add_set);
}

static bool frozenset_hash(Vm *vm, Value *self, uint64_t *hash) {
    *hash = 0;
    Entry entry = {0};
    for (size_t cursor = 0; table_next(vm, self, &cursor, &entry);)
        *hash += hash_mix(1, entry.hash);
    return true;
}

static Value *set_construct(Vm *vm, const Call *call) {
    Value *set = value_alloc(vm, py_class_of(call->self), sizeof(Dict));
    return !arg_given(call, "iterable") || set_update(vm, set, arg_or_none(call, "iterable")) ? set : NULL;
}

static Value *set_copy(Vm *vm, const Call *call) {
    return copy_of(vm, call->self);
}

// The other sets of a row that takes one, or any number.
static Values operands(Vm *vm, const Call *call) {
    return arg_exists(call, "other") ? items_of(py_tuple(vm, VALUES(arg_or_none(call, "other"))))
                                     : call->rest;
}

static Value *set_combine(Vm *vm, const Call *call) {
    Operator op = (Operator)call->method->variant;
    Values others = operands(vm, call);
    Value *result = others.count ? combine(vm, op, call->self, others.items[0]) : copy_of(vm, call->self);
    for (size_t i = 1; result && i < others.count; i++)
        result = update(vm, op, result, others.items[i]) ? result : NULL;
    return result;
}

static Value *set_update_method(Vm *vm, const Call *call) {
    Values others = operands(vm, call);
    for (size_t i = 0; i < others.count; i++) {
        if (!update(vm, (Operator)call->method->variant, call->self, others.items[i]))
            return NULL;
    }
    return vm->none;
}

static Value *set_compare(Vm *vm, const Call *call) {
    Value *other = as_set(vm, arg_or_none(call, "other"));
    return other ? compare_sets(vm, (Operator)call->method->variant, call->self, other) : NULL;
}

static Value *set_isdisjoint(Vm *vm, const Call *call) {
    Value *common = intersection(vm, call->self, arg_or_none(call, "other"));
    return common ? py_bool(vm, !dict_count(common)) : NULL;
}

static Value *set_add_method(Vm *vm, const Call *call) {
    return none_if(vm, set_add(vm, call->self, arg_or_none(call, "item")));
}

// The variant is true if the item must be there.
static Value *set_remove(Vm *vm, const Call *call) {
    Value *item = arg_or_none(call, "item");
    if (!dict_remove(vm, call->self, as_key(vm, item)) && !py_failed(vm) && call->method->variant)
        return exception_raise_key(vm, item);
    return none_if(vm, !py_failed(vm));
}

static Value *set_pop(Vm *vm, const Call *call) {
    if (!dict_count(call->self))
        return exception_raise_key(vm, py_cstr(vm, "pop from an empty set"));
    return table_pop(call->self).given;
}

static const Method reading_methods[] = {
    {"union", "*others", set_combine, 0, PY_OR},
    {"intersection", "*others", set_combine, 0, PY_AND},
    {"difference", "*others", set_combine, 0, PY_SUBTRACT},
    {"symmetric_difference", "other, /", set_combine, 0, PY_XOR},
    {"issubset", "other, /", set_compare, 0, PY_LESS_EQUAL},
    {"issuperset", "other, /", set_compare, 0, PY_GREATER_EQUAL},
    {"isdisjoint", "other, /", set_isdisjoint},
    {"copy", "", set_copy},
    {0},
};

static const Method changing_methods[] = {
    {"add", "item, /", set_add_method, METHOD_MUTATES},
    {"remove", "item, /", set_remove, METHOD_MUTATES, true},
    {"discard", "item, /", set_remove, METHOD_MUTATES, false},
    {"pop", "", set_pop, METHOD_MUTATES},
    {"clear", "", table_clear, METHOD_MUTATES},
    {"update", "*others", set_update_method, METHOD_MUTATES, PY_OR},
    {"intersection_update", "*others", set_update_method, METHOD_MUTATES, PY_AND},
    {"difference_update", "*others", set_update_method, METHOD_MUTATES, PY_SUBTRACT},
    {"symmetric_difference_update", "other, /", set_update_method, METHOD_MUTATES, PY_XOR},
    {"__init__", "*iterable", set_update_method, METHOD_MUTATES, PY_OR},
    {0},
};

const Class set_class = {
    .name = "set",
    .methods = TABLES(changing_methods, reading_methods),
    .unsupported = "",
    .constructor = &(const Method){"set", "iterable = ..., /", set_construct},
    .repr = set_repr,
    .binary = set_binary,
    .in_place = set_in_place,
    .length = table_length,
    .contains = set_contains,
    .iterate = table_iterate_keys,
};

const Class frozenset_class = {
    .name = "frozenset",
    .methods = TABLES(reading_methods),
    .unsupported = "",
    .constructor = &(const Method){"frozenset", "iterable = ..., /", set_construct},
    .repr = set_repr,
    .hash = frozenset_hash,
    .binary = set_binary,
    .length = table_length,
    .contains = set_contains,
    .iterate = table_iterate_keys,
};
