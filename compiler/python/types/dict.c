// dict and its views.
#include "compiler/python/exceptions.h"
#include "compiler/python/types/hash_table.h"

typedef struct View {
    Value base;
    Value *dict;
    TablePart part;
} View;

static const Class view_classes[TABLE_ITEMS + 1];

Value *py_dict(Vm *vm) {
    return value_alloc(vm, &dict_class, sizeof(Dict));
}

bool py_is_dict(const Value *value) {
    return value_is(value, &dict_class);
}

Value *dict_get(Vm *vm, Value *dict, Value *key) {
    Entry wanted = {0};
    const Entry *entry = entry_for(vm, key, &wanted) ? table_find(vm, dict, wanted) : NULL;
    return entry ? heap_keep(vm, entry->value) : NULL;
}

Value *dict_get_str(Vm *vm, Value *dict, Str key) {
    return dict_count(dict) ? dict_get(vm, dict, py_str(vm, key)) : NULL;
}

bool dict_set(Vm *vm, Value *dict, Value *key, Value *value) {
    Entry entry = {0};
    if (!value || !entry_for(vm, key, &entry))
        return false;
    entry.value = value;
    return table_put(vm, dict, entry);
}

bool dict_set_str(Vm *vm, Value *dict, const char *key, Value *value) {
    return dict_set(vm, dict, py_cstr(vm, key), value);
}

Value *dict_remove(Vm *vm, Value *dict, Value *key) {
    Entry wanted = {0};
    return entry_for(vm, key, &wanted) ? table_remove(vm, dict, wanted) : NULL;
}

static bool put_pair(Vm *vm, Value *dict, Value *pair, size_t position) {
    pair = py_resolve(vm, pair);
    if (pair && !py_is_iterable(pair))
        return fail(vm->context, "TypeError",
                    "cannot convert dictionary update sequence element #%zu to a sequence", position);
    Values parts = {0};
    if (!py_to_values(vm, pair, &parts))
        return false;
    if (parts.count != 2)
        return fail(vm->context, "ValueError",
                    "dictionary update sequence element #%zu has length %zu; 2 is required", position,
                    parts.count);
    return dict_set(vm, dict, parts.items[0], parts.items[1]);
}

bool dict_update(Vm *vm, Value *dict, Value *source) {
    source = source && py_varies(source) ? source : py_resolve(vm, source);
    if (!source)
        return false;
    if (py_is_dict(source))
        return table_merge(vm, dict, source);
    Value *keys = SLOT(source->cls, get_item) ? py_find_special(vm, source, "keys") : NULL;
    Value *iterator = py_iterate(vm, keys ? py_call(vm, keys, NO_VALUES) : source);
    size_t mark = vm_mark(vm);
    Value *item = NULL;
    for (size_t position = 0; (item = py_next(vm, iterator)); position++) {
        if (!(keys ? dict_set(vm, dict, item, py_get_item(vm, source, item))
                   : put_pair(vm, dict, item, position)))
            return false;
        vm_release(vm, mark);
    }
    return !py_failed(vm);
}

static bool add_dict(Vm *vm, Value *self, Text *out) {
    text_add_byte(out, '{');
    const char *separator = "";
    Entry entry = {0};
    for (size_t cursor = 0; table_next(vm, self, &cursor, &entry); separator = ", ") {
        text_add(out, separator);
        if (!context_may_continue(vm->context) || !py_add_repr(vm, out, entry.given))
            return false;
        text_add(out, ": ");
        if (!py_add_repr(vm, out, entry.value))
            return false;
    }
    text_add_byte(out, '}');
    return true;
}

static bool dict_repr(Vm *vm, Value *self, Text *out) {
    return repr_container(vm, self, out, "{...}", add_dict);
}

// Whether the dict has the entry's key, with an equal value.
static bool has_entry(Vm *vm, Value *dict, Entry wanted, bool *has) {
    const Entry *entry = table_find(vm, dict, wanted);
    *has = false;
    return entry ? py_equal(vm, wanted.value, heap_keep(vm, entry->value), has) : !py_failed(vm);
}

static Value *compare_dicts(Vm *vm, Operator op, Value *left, Value *right) {
    if (!py_enter(vm))
        return NULL;
    bool equal = dict_count(left) == dict_count(right);
    bool compared = true;
    size_t mark = vm_mark(vm);
    Entry entry = {0};
    for (size_t cursor = 0; equal && compared && table_next(vm, left, &cursor, &entry); vm_release(vm, mark))
        compared = context_may_continue(vm->context) && has_entry(vm, right, entry, &equal);
    py_leave(vm);
    return compared ? py_ordered(vm, op, !equal) : NULL;
}

static Value *dict_binary(Vm *vm, Operator op, Value *left, Value *right) {
    if (!py_is_dict(left) || !py_is_dict(right))
        return vm->not_implemented;
    if (op == PY_EQUAL || op == PY_NOT_EQUAL)
        return compare_dicts(vm, op, left, right);
    if (op != PY_OR)
        return vm->not_implemented;
    Value *merged = py_dict(vm);
    return table_merge(vm, merged, left) && table_merge(vm, merged, right) ? merged : NULL;
}

static Value *dict_in_place(Vm *vm, Operator op, Value *self, Value *other) {
    if (op != PY_OR)
        return vm->not_implemented;
    return vm_may_change(vm, self) && dict_update(vm, self, other) ? self : NULL;
}

static Value *dict_contains(Vm *vm, Value *self, Value *key) {
    bool found = dict_get(vm, self, key) != NULL;
    return py_failed(vm) ? NULL : py_bool(vm, found);
}

static Value *raise_missing(Vm *vm, Value *dict, Value *key) {
    key = py_failed(vm) ? NULL : py_resolve(vm, key);
    if (!key)
        return NULL;
    exception_raise_key(vm, key);
    // Scripts also catch KeyError in loops, where a search of a large dict would be paid for each time.
    if (!py_is_str(key) || vm_is_in_try(vm))
        return NULL;
    Suggestion suggestion = {text_of(key)};
    Value *other = NULL;
    for (size_t cursor = 0; dict_next(dict, &cursor, &other, NULL);) {
        if (py_is_str(other))
            suggestion_offer(&suggestion, text_of(other));
    }
    context_suggest(vm->context, &suggestion);
    return NULL;
}

static Value *dict_get_item(Vm *vm, Value *self, Value *key) {
    Value *value = dict_get(vm, self, key);
    if (value || py_failed(vm))
        return value;
    Value *missing = py_find_special(vm, self, "__missing__");
    return missing ? py_call(vm, missing, VALUES(key)) : raise_missing(vm, self, key);
}

static bool dict_set_item(Vm *vm, Value *self, Value *key, Value *value) {
    return value ? dict_set(vm, self, key, value)
                 : dict_remove(vm, self, key) || raise_missing(vm, self, key);
}

static bool update_from_call(Vm *vm, Value *dict, const Call *call) {
    if (arg_given(call, "other") && !dict_update(vm, dict, arg_or_none(call, "other")))
        return false;
    for (size_t i = 0; i < call->more_keywords.count; i++) {
        Keyword keyword = call->more_keywords.items[i];
        if (!dict_set(vm, dict, py_str(vm, keyword.name), keyword.value))
            return false;
    }
    return true;
}

static Value *dict_construct(Vm *vm, const Call *call) {
    Value *dict = py_dict(vm);
    return update_from_call(vm, dict, call) ? dict : NULL;
}

static Value *dict_update_method(Vm *vm, const Call *call) {
    return none_if(vm, update_from_call(vm, call->self, call));
}

static Value *dict_get_method(Vm *vm, const Call *call) {
    Value *value = dict_get(vm, call->self, arg_or_none(call, "key"));
    return value || py_failed(vm) ? value : arg_or_none(call, "default");
}

static Value *dict_setdefault(Vm *vm, const Call *call) {
    Value *value = dict_get(vm, call->self, arg_or_none(call, "key"));
    if (value || py_failed(vm))
        return value;
    value = arg_or_none(call, "default");
    return dict_set(vm, call->self, arg_or_none(call, "key"), value) ? value : NULL;
}

static Value *dict_pop(Vm *vm, const Call *call) {
    Value *key = arg_or_none(call, "key");
    Value *value = dict_remove(vm, call->self, key);
    if (value || py_failed(vm))
        return value;
    return arg_given(call, "default") ? arg_or_none(call, "default") : raise_missing(vm, call->self, key);
}

static Value *dict_popitem(Vm *vm, const Call *call) {
    if (!dict_count(call->self))
        return exception_raise_key(vm, py_cstr(vm, "popitem(): dictionary is empty"));
    Entry entry = table_pop(call->self);
    return py_tuple(vm, VALUES(entry.given, entry.value));
}

static Value *dict_copy(Vm *vm, const Call *call) {
    Value *copy = py_dict(vm);
    return table_merge(vm, copy, call->self) ? copy : NULL;
}

static Value *dict_fromkeys(Vm *vm, const Call *call) {
    Value *dict = py_dict(vm);
    Value *iterator = py_iterate(vm, arg_or_none(call, "iterable"));
    size_t mark = vm_mark(vm);
    for (Value *key = NULL; (key = py_next(vm, iterator)); vm_release(vm, mark)) {
        if (!dict_set(vm, dict, key, arg_or_none(call, "value")))
            return NULL;
    }
    return py_failed(vm) ? NULL : dict;
}

static Value *dict_view(Vm *vm, const Call *call) {
    View *view = NEW_VALUE(vm, View, &view_classes[call->method->variant]);
    view->dict = call->self;
    view->part = (TablePart)call->method->variant;
    return &view->base;
}

// Of a dict or a view.
static Value *reverse_iterate(Vm *vm, const Call *call) {
    Value *items = py_call(vm, py_class(vm, &list_class), VALUES(call->self));
    return py_call_method(vm, items, "reverse", NO_VALUES) ? py_iterate(vm, items) : NULL;
}

static const Method reversed_methods[] = {
    {"__reversed__", "", reverse_iterate},
    {0},
};

static const Method dict_methods[] = {
    {"get", "key, default: lazy = None, /", dict_get_method},
    {"keys", "", dict_view, 0, TABLE_KEYS},
    {"values", "", dict_view, 0, TABLE_VALUES},
    {"items", "", dict_view, 0, TABLE_ITEMS},
    {"update", "other = ..., /, **more", dict_update_method, METHOD_MUTATES},
    {"setdefault", "key, default: lazy = None, /", dict_setdefault, METHOD_MUTATES},
    {"pop", "key, default: lazy = ..., /", dict_pop, METHOD_MUTATES},
    {"popitem", "", dict_popitem, METHOD_MUTATES},
    {"clear", "", table_clear, METHOD_MUTATES},
    {"copy", "", dict_copy},
    {"fromkeys", "iterable, value: lazy = None, /", dict_fromkeys, METHOD_STATIC},
    {"__init__", "other = ..., /, **more", dict_update_method, METHOD_MUTATES},
    {0},
};

const Class dict_class = {
    .name = "dict",
    .methods = TABLES(dict_methods, reversed_methods),
    .unsupported = "",
    .constructor = &(const Method){"dict", "other = ..., /, **more", dict_construct},
    .repr = dict_repr,
    .binary = dict_binary,
    .in_place = dict_in_place,
    .length = table_length,
    .contains = dict_contains,
    .get_item = dict_get_item,
    .set_item = dict_set_item,
    .iterate = table_iterate_keys,
};

static Value *view_iterate(Vm *vm, Value *self) {
    return table_iterate(vm, ((View *)self)->dict, ((View *)self)->part);
}

static Value *view_length(Vm *vm, Value *self) {
    return table_length(vm, ((View *)self)->dict);
}

static bool add_view(Vm *vm, Value *self, Text *out) {
    Values items = {0};
    text_printf(out, "%s([", py_type_name(self));
    bool added = py_to_values(vm, self, &items) && repr_items(vm, &items, out);
    text_add(out, "])");
    return added;
}

static bool view_repr(Vm *vm, Value *self, Text *out) {
    return repr_container(vm, self, out, "...", add_view);
}

static Value *view_contains(Vm *vm, Value *self, Value *item) {
    const View *view = (View *)self;
    if (view->part == TABLE_KEYS)
        return dict_contains(vm, view->dict, item);
    if (!py_is_tuple(item) || items_of(item).count != 2)
        return vm->false_value;
    Entry wanted = {0};
    if (!entry_for(vm, items_of(item).items[0], &wanted))
        return NULL;
    wanted.value = items_of(item).items[1];
    bool has = false;
    return has_entry(vm, view->dict, wanted, &has) ? py_bool(vm, has) : NULL;
}

static bool is_set_view(const Value *value) {
    return value->cls == &view_classes[TABLE_KEYS] || value->cls == &view_classes[TABLE_ITEMS];
}

static int64_t size_of(const Value *set_or_view) {
    return (int64_t)dict_count(is_set_view(set_or_view) ? ((const View *)set_or_view)->dict : set_or_view);
}

// The items of `iterable` that are in `container`, as a list. They need not be hashable.
static Value *items_within(Vm *vm, Value *iterable, Value *container) {
    Value *within = py_list(vm, NO_VALUES);
    Value *iterator = py_iterate(vm, iterable);
    for (Value *item = NULL; (item = py_next(vm, iterator));) {
        bool found = false;
        if (!py_truth(vm, py_contains(vm, container, item), &found))
            return NULL;
        if (found)
            list_append(vm, within, item);
    }
    return py_failed(vm) ? NULL : within;
}

static Value *compare_views(Vm *vm, Operator op, Value *left, Value *right) {
    if (!(is_set_view(left) || py_is_set(left)) || !(is_set_view(right) || py_is_set(right)))
        return vm->not_implemented;
    int order = (size_of(left) > size_of(right)) - (size_of(left) < size_of(right));
    Value *smaller = order > 0 ? right : left;
    Value *common = items_within(vm, smaller, order > 0 ? left : right);
    if (!common)
        return NULL;
    bool nested = (int64_t)items_of(common).count == size_of(smaller);
    return nested ? py_ordered(vm, op, order) : py_bool(vm, op == PY_NOT_EQUAL);
}

static Value *view_binary(Vm *vm, Operator op, Value *left, Value *right) {
    if (operator_compares(op))
        return compare_views(vm, op, left, right);
    Value *set = py_set(vm);
    if (op == PY_AND) {
        bool probe_left = is_set_view(left) && !(is_set_view(right) && size_of(right) > size_of(left));
        Value *common = probe_left ? items_within(vm, right, left) : items_within(vm, left, right);
        return set_update(vm, set, common) ? set : NULL;
    }
    if (op != PY_OR && op != PY_SUBTRACT && op != PY_XOR)
        return vm->not_implemented;
    const char *update = op == PY_OR    ? "update"
                         : op == PY_XOR ? "symmetric_difference_update"
                                        : "difference_update";
    Value *first = left->cls == &view_classes[TABLE_KEYS] ? ((View *)left)->dict : left;
    return set_update(vm, set, first) && py_call_method(vm, set, update, VALUES(right)) ? set : NULL;
}

static Value *view_isdisjoint(Vm *vm, const Call *call) {
    Value *common = items_within(vm, arg_or_none(call, "other"), call->self);
    return common ? py_bool(vm, !items_of(common).count) : NULL;
}

static const Method set_view_methods[] = {
    {"isdisjoint", "other, /", view_isdisjoint},
    {0},
};

#define VIEW_SLOTS .unsupported = "mapping", .repr = view_repr, .length = view_length, .iterate = view_iterate
#define SET_VIEW_SLOTS                                                                                       \
    .methods = TABLES(reversed_methods, set_view_methods), .binary = view_binary, .contains = view_contains

static const Class view_classes[] = {
    [TABLE_KEYS] = {.name = "dict_keys", VIEW_SLOTS, SET_VIEW_SLOTS},
    [TABLE_VALUES] = {.name = "dict_values", VIEW_SLOTS, .methods = TABLES(reversed_methods)},
    [TABLE_ITEMS] = {.name = "dict_items", VIEW_SLOTS, SET_VIEW_SLOTS},
};
