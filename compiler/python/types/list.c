// list.
#include "compiler/python/types/sequence.h"

static Values *values_of(Value *list) {
    return &((List *)list)->values;
}

void list_append(Vm *vm, Value *list, Value *item) {
    PUSH(vm->heap, *values_of(list), item);
}

// Replaces `removed` items from `start` with others, which must not be the list's own.
static void splice(Vm *vm, Value *list, size_t start, size_t removed, Values inserted) {
    Values *values = values_of(list);
    size_t old_count = values->count;
    size_t new_count = old_count - removed + inserted.count;
    while (values->count < new_count)
        list_append(vm, list, vm->none);
    if (!values->count)
        return;
    memmove((void *)(values->items + start + inserted.count), (void *)(values->items + start + removed),
            (old_count - start - removed) * sizeof(Value *));
    for (size_t i = 0; i < inserted.count; i++)
        values->items[start + i] = inserted.items[i];
    // What is left beyond the end must keep nothing alive.
    for (size_t i = new_count; i < old_count; i++)
        values->items[i] = vm->none;
    values->count = new_count;
}

// An iterator sees each item appended before it is asked for the next.
static bool extend(Vm *vm, Value *list, Value *iterable) {
    Value *iterator = py_iterate(vm, iterable == list ? py_list(vm, items_of(list)) : iterable);
    size_t mark = vm_mark(vm);
    for (Value *item = NULL; (item = py_next(vm, iterator)); vm_release(vm, mark))
        list_append(vm, list, item);
    return !py_failed(vm);
}

static void delete_stride(Vm *vm, Value *list, Stride stride) {
    Values items = items_of(list);
    for (int64_t i = 0; i < stride.count; i++)
        items.items[stride.start + i * stride.step] = NULL;
    size_t kept = 0;
    for (size_t i = 0; i < items.count; i++) {
        if (items.items[i])
            items.items[kept++] = items.items[i];
    }
    splice(vm, list, kept, items.count - kept, NO_VALUES);
}

static bool kept_length(Vm *vm, const Value *list, size_t length) {
    return items_of(list).count == length || refuse(vm->context, "an index that changes its own list");
}

static bool set_slice(Vm *vm, Value *list, Value *slice, Value *value) {
    Values items = {0};
    if (value && !py_to_values(vm, value, &items))
        return false;
    size_t length = items_of(list).count;
    Stride stride = {0};
    if (!slice_stride(vm, slice, (int64_t)length, &stride) || !kept_length(vm, list, length))
        return false;
    if (stride.step == 1) {
        splice(vm, list, (size_t)stride.start, (size_t)stride.count, items);
    } else if (!value) {
        delete_stride(vm, list, stride);
    } else if (items.count == (size_t)stride.count) {
        for (int64_t i = 0; i < stride.count; i++)
            items_of(list).items[stride.start + i * stride.step] = items.items[i];
    } else {
        return fail(vm->context, "ValueError",
                    "attempt to assign sequence of size %zu to extended slice of size %zu", items.count,
                    (size_t)stride.count);
    }
    return true;
}

static bool list_set_item(Vm *vm, Value *self, Value *key, Value *value) {
    if (py_is_slice(key))
        return set_slice(vm, self, key, value);
    size_t length = items_of(self).count;
    size_t position = 0;
    if (!sequence_position(vm, key, length, "list", "assignment ", &position) ||
        !kept_length(vm, self, length))
        return false;
    if (value)
        items_of(self).items[position] = value;
    else
        splice(vm, self, position, 1, NO_VALUES);
    return true;
}

static Value *list_in_place(Vm *vm, Operator op, Value *self, Value *other) {
    // As in CPython, a reflected operator comes first, so `items += series` makes a Series.
    if (!py_is_list(other) && !py_is_int(other) && SLOT(other->cls, binary)) {
        Value *reflected = SLOT(other->cls, binary)(vm, op, self, other);
        if (reflected != vm->not_implemented)
            return reflected;
    }
    if (op == PY_ADD)
        return vm_may_change(vm, self) && extend(vm, self, other) ? self : NULL;
    if (op != PY_MULTIPLY)
        return vm->not_implemented;
    int64_t times = 0;
    if (!vm_may_change(vm, self) || !py_to_int(vm, other, &times))
        return NULL;
    *values_of(self) = *values_of(sequence_binary(vm, op, self, py_int(vm, times)));
    return self;
}

static bool add_list(Vm *vm, Value *self, Text *out) {
    text_add_byte(out, '[');
    bool added = repr_items(vm, values_of(self), out);
    text_add_byte(out, ']');
    return added;
}

static bool list_repr(Vm *vm, Value *self, Text *out) {
    return repr_container(vm, self, out, "[...]", add_list);
}

static Value *list_construct(Vm *vm, const Call *call) {
    Value *list = py_list(vm, NO_VALUES);
    Value *iterable = arg_or_none(call, "iterable");
    return !iterable || py_to_values(vm, iterable, values_of(list)) ? list : NULL;
}

// Also `clear`, which has no iterable.
static Value *list_init(Vm *vm, const Call *call) {
    *values_of(call->self) = NO_VALUES;
    Value *iterable = arg_or_none(call, "iterable");
    return none_if(vm, !iterable || extend(vm, call->self, iterable));
}

static Value *list_append_method(Vm *vm, const Call *call) {
    list_append(vm, call->self, arg_or_none(call, "object"));
    return vm->none;
}

static Value *list_extend(Vm *vm, const Call *call) {
    return none_if(vm, extend(vm, call->self, arg_or_none(call, "iterable")));
}

static Value *list_insert(Vm *vm, const Call *call) {
    int64_t position = sequence_clamp(arg_int(call, "index"), items_of(call->self).count);
    splice(vm, call->self, (size_t)position, 0, VALUES(arg_or_none(call, "object")));
    return vm->none;
}

static Value *list_pop(Vm *vm, const Call *call) {
    Values items = items_of(call->self);
    size_t position = 0;
    if (!items.count)
        return py_raise(vm, "IndexError", "pop from empty list");
    if (!sequence_position(vm, arg(call, "index"), items.count, "pop", "", &position))
        return NULL;
    Value *item = items.items[position];
    splice(vm, call->self, position, 1, NO_VALUES);
    return item;
}

static Value *list_remove(Vm *vm, const Call *call) {
    int64_t position = 0;
    if (!sequence_find(vm, call->self, arg_or_none(call, "value"), 0, INT64_MAX, &position))
        return NULL;
    if (position < 0)
        return py_raise(vm, "ValueError", "list.remove(x): x not in list");
    return none_if(vm, list_set_item(vm, call->self, py_int(vm, position), NULL));
}

static Value *list_reverse(Vm *vm, const Call *call) {
    Values items = items_of(call->self);
    for (size_t i = 0; i < items.count / 2; i++) {
        Value *item = items.items[i];
        items.items[i] = items.items[items.count - 1 - i];
        items.items[items.count - 1 - i] = item;
    }
    return vm->none;
}

static Value *list_copy(Vm *vm, const Call *call) {
    return py_list(vm, items_of(call->self));
}

// As in CPython, the list looks empty to the key function.
static Value *list_sort(Vm *vm, const Call *call) {
    Values items = *values_of(call->self);
    heap_keep(vm, (void *)items.items);
    *values_of(call->self) = NO_VALUES;
    bool sorted = py_sort(vm, items, arg(call, "key"), arg_bool(call, "reverse"));
    bool modified = items_of(call->self).count > 0;
    *values_of(call->self) = items;
    return modified ? py_raise(vm, "ValueError", "list modified during sort") : none_if(vm, sorted);
}

static const Method list_methods[] = {
    {"append", "object: lazy, /", list_append_method, METHOD_MUTATES},
    {"extend", "iterable, /", list_extend, METHOD_MUTATES},
    {"insert", "index: int, object: lazy, /", list_insert, METHOD_MUTATES},
    {"pop", "index: int = -1, /", list_pop, METHOD_MUTATES},
    {"remove", "value, /", list_remove, METHOD_MUTATES},
    {"reverse", "", list_reverse, METHOD_MUTATES},
    {"sort", "*, key = None, reverse: bool = False", list_sort, METHOD_MUTATES},
    {"clear", "", list_init, METHOD_MUTATES},
    {"copy", "", list_copy},
    {"__init__", "iterable = ..., /", list_init, METHOD_MUTATES},
    {0},
};

const Class list_class = {
    .name = "list",
    .methods = TABLES(list_methods, sequence_methods),
    .unsupported = "",
    .constructor = &(const Method){"list", "iterable = ..., /", list_construct},
    .repr = list_repr,
    .binary = sequence_binary,
    .in_place = list_in_place,
    .length = sequence_length,
    .contains = sequence_contains,
    .get_item = sequence_get_item,
    .set_item = list_set_item,
    .iterate = sequence_iterate,
};
