// What list and tuple share, and tuple itself.
#include "compiler/python/types/sequence.h"

// The constants of xxHash, with which CPython hashes a tuple and so orders a set of them.
#define XXH_PRIME_1 UINT64_C(11400714785074694791)
#define XXH_PRIME_2 UINT64_C(14029467366897019727)
#define XXH_PRIME_5 UINT64_C(2870177450012600261)
#define TUPLE_LENGTH_SALT (XXH_PRIME_5 ^ 3527539U)

// Its items are yet to be set.
static List *sequence_new(Vm *vm, const Class *cls, size_t count) {
    List *sequence = NEW_VALUE(vm, List, cls);
    if (count)
        sequence->values = (Values){NEW_ARRAY(vm->heap, Value *, count), count, count};
    return sequence;
}

static void copy_items(List *into, size_t at, Values values) {
    if (values.count)
        memcpy((void *)(into->values.items + at), (void *)values.items, values.count * sizeof(Value *));
}

Value *py_list(Vm *vm, Values values) {
    List *list = sequence_new(vm, &list_class, values.count);
    copy_items(list, 0, values);
    return &list->base;
}

Value *py_tuple(Vm *vm, Values values) {
    List *tuple = sequence_new(vm, &tuple_class, values.count);
    copy_items(tuple, 0, values);
    return &tuple->base;
}

bool py_is_list(const Value *value) {
    return value_is(value, &list_class);
}

bool py_is_tuple(const Value *value) {
    return value_is(value, &tuple_class);
}

// A borrowed view, so that pushing on it cannot write into the sequence.
Values items_of(const Value *value) {
    const Values *values = &((const List *)value)->values;
    return (Values){values->items, values->count};
}

// NULL for anything but a list or a tuple.
static const Class *kind_of(const Value *value) {
    return py_is_list(value) ? &list_class : py_is_tuple(value) ? &tuple_class : NULL;
}

bool sequence_position(Vm *vm, Value *key, size_t length, const char *what, const char *action,
                       size_t *position) {
    key = py_resolve(vm, key);
    if (key && !py_is_int(key) && !py_find_special(vm, key, "__index__"))
        return fail(vm->context, "TypeError", "%s indices must be integers or slices, not %s", what,
                    py_type_name(key));
    int64_t index = 0;
    if (!py_to_int(vm, key, &index))
        return false;
    *position = index < 0 ? length + (size_t)index : (size_t)index;
    return *position < length || fail(vm->context, "IndexError", "%s %sindex out of range", what, action);
}

int64_t sequence_clamp(int64_t position, size_t length) {
    if (position < 0)
        position += (int64_t)length;
    return position < 0 ? 0 : position > (int64_t)length ? (int64_t)length : position;
}

bool sequence_find(Vm *vm, Value *self, Value *item, int64_t start, int64_t stop, int64_t *position) {
    size_t mark = vm_mark(vm);
    for (*position = start; *position < stop && (size_t)*position < items_of(self).count; ++*position) {
        bool equal = false;
        if (!py_equal(vm, heap_keep(vm, items_of(self).items[*position]), item, &equal))
            return false;
        if (equal)
            return true;
        vm_release(vm, mark);
    }
    *position = -1;
    return context_may_continue(vm->context);
}

Value *sequence_length(Vm *vm, Value *self) {
    return py_int(vm, (int64_t)items_of(self).count);
}

Value *sequence_contains(Vm *vm, Value *self, Value *item) {
    int64_t position = 0;
    return sequence_find(vm, self, item, 0, INT64_MAX, &position) ? py_bool(vm, position >= 0) : NULL;
}

// An `__index__` method may run while a key is read, so the items are those from before it did.
Value *sequence_get_item(Vm *vm, Value *self, Value *key) {
    Values items = items_of(self);
    if (!py_is_int(key))
        heap_keep(vm, (void *)items.items);
    size_t position = 0;
    if (!py_is_slice(key))
        return sequence_position(vm, key, items.count, kind_of(self)->name, "", &position)
                   ? items.items[position]
                   : NULL;
    Stride stride = {0};
    if (!slice_stride(vm, key, (int64_t)items.count, &stride))
        return NULL;
    List *picked = sequence_new(vm, kind_of(self), (size_t)stride.count);
    for (int64_t i = 0; i < stride.count; i++)
        picked->values.items[i] = items.items[stride.start + i * stride.step];
    return &picked->base;
}

static Value *compare_items(Vm *vm, Operator op, Value *left, Value *right) {
    bool tests_equality = op == PY_EQUAL || op == PY_NOT_EQUAL;
    if (tests_equality && items_of(left).count != items_of(right).count)
        return py_bool(vm, op == PY_NOT_EQUAL);
    size_t mark = vm_mark(vm);
    for (size_t i = 0; i < items_of(left).count && i < items_of(right).count; i++) {
        Value *a = heap_keep(vm, items_of(left).items[i]);
        Value *b = heap_keep(vm, items_of(right).items[i]);
        bool equal = false;
        if (!context_may_continue(vm->context) || !py_equal(vm, a, b, &equal))
            return NULL;
        if (!equal)
            return tests_equality ? py_bool(vm, op == PY_NOT_EQUAL) : py_binary(vm, op, a, b);
        vm_release(vm, mark);
    }
    size_t left_count = items_of(left).count;
    size_t right_count = items_of(right).count;
    return py_ordered(vm, op, (left_count > right_count) - (left_count < right_count));
}

static Value *repeat(Vm *vm, Value *sequence, int64_t times) {
    Values items = items_of(sequence);
    size_t count = 0;
    if (times > 0 && __builtin_mul_overflow(items.count, times, &count))
        arena_exhausted(vm->heap);
    List *repeated = sequence_new(vm, kind_of(sequence), count);
    for (size_t at = 0; at < count; at += items.count)
        copy_items(repeated, at, items);
    return &repeated->base;
}

Value *sequence_binary(Vm *vm, Operator op, Value *left, Value *right) {
    if (op == PY_MULTIPLY && (py_is_int(left) || py_is_int(right)))
        return py_is_int(right) ? repeat(vm, left, int_of(right)) : repeat(vm, right, int_of(left));
    if (kind_of(left) != kind_of(right))
        return vm->not_implemented;
    if (op == PY_ADD) {
        List *joined = sequence_new(vm, kind_of(left), items_of(left).count + items_of(right).count);
        copy_items(joined, 0, items_of(left));
        copy_items(joined, items_of(left).count, items_of(right));
        return &joined->base;
    }
    if (!operator_compares(op))
        return vm->not_implemented;
    if (!py_enter(vm))
        return NULL;
    Value *result = compare_items(vm, op, left, right);
    py_leave(vm);
    return result;
}

static Value *sequence_index(Vm *vm, const Call *call) {
    size_t length = items_of(call->self).count;
    int64_t start = sequence_clamp(arg_int(call, "start"), length);
    int64_t stop = arg(call, "stop") ? sequence_clamp(arg_int(call, "stop"), length) : INT64_MAX;
    Value *item = arg_or_none(call, "value");
    int64_t position = 0;
    if (!sequence_find(vm, call->self, item, start, stop, &position))
        return NULL;
    if (position >= 0)
        return py_int(vm, position);
    if (py_is_tuple(call->self))
        return py_raise(vm, "ValueError", "tuple.index(x): x not in tuple");
    return py_raise(vm, "ValueError", "%s is not in list", py_show(vm, item));
}

static Value *sequence_count(Vm *vm, const Call *call) {
    int64_t position = -1;
    for (int64_t count = 0;; count++) {
        if (!sequence_find(vm, call->self, arg_or_none(call, "value"), position + 1, INT64_MAX, &position))
            return NULL;
        if (position < 0)
            return py_int(vm, count);
    }
}

const Method sequence_methods[] = {
    {"index", "value, start: int = 0, stop: int = ..., /", sequence_index},
    {"count", "value, /", sequence_count},
    {0},
};

static bool add_tuple(Vm *vm, Value *self, Text *out) {
    text_add_byte(out, '(');
    bool added = repr_items(vm, &((List *)self)->values, out);
    text_add(out, items_of(self).count == 1 ? ",)" : ")");
    return added;
}

static bool tuple_repr(Vm *vm, Value *self, Text *out) {
    return repr_container(vm, self, out, "(...)", add_tuple);
}

static bool tuple_hash(Vm *vm, Value *self, uint64_t *hash) {
    if (!py_enter(vm))
        return false;
    Values items = items_of(self);
    uint64_t state = XXH_PRIME_5;
    bool hashed = true;
    for (size_t i = 0; hashed && i < items.count; i++) {
        uint64_t lane = 0;
        hashed = context_may_continue(vm->context) && py_hash(vm, items.items[i], &lane);
        state += lane * XXH_PRIME_2;
        state = (state << 31 | state >> 33) * XXH_PRIME_1;
    }
    py_leave(vm);
    *hash = state + (items.count ^ TUPLE_LENGTH_SALT);
    return hashed;
}

static Value *tuple_construct(Vm *vm, const Call *call) {
    Value *iterable = arg_or_none(call, "iterable");
    if (iterable && iterable->cls == &tuple_class)
        return iterable;
    Values items = {0};
    return !iterable || py_to_values(vm, iterable, &items) ? py_tuple(vm, items) : NULL;
}

const Class tuple_class = {
    .name = "tuple",
    .methods = TABLES(sequence_methods),
    .unsupported = "",
    .constructor = &(const Method){"tuple", "iterable = ..., /", tuple_construct},
    .repr = tuple_repr,
    .hash = tuple_hash,
    .binary = sequence_binary,
    .length = sequence_length,
    .contains = sequence_contains,
    .get_item = sequence_get_item,
    .iterate = sequence_iterate,
};
