// The collections module: Counter, defaultdict, OrderedDict and deque.
#include "compiler/base/number.h"
#include "compiler/python/exceptions.h"
#include "compiler/python/modules/modules.h"
#include "compiler/python/modules/records.h"
#include "compiler/python/types/iterators.h"

typedef struct DefaultDict {
    Dict dict;
    Value *factory; // NULL for None
} DefaultDict;

static const Class counter_class, default_dict_class, ordered_dict_class, deque_class;

static Values pairs_of(Vm *vm, const Value *dict) {
    Values pairs = {0};
    Value *key = NULL;
    Value *value = NULL;
    for (size_t cursor = 0; dict_next(dict, &cursor, &key, &value);)
        PUSH(vm->heap, pairs, py_tuple(vm, VALUES(key, value)));
    return pairs;
}

static Value *new_dict(Vm *vm, const Class *cls, Value *source, Keywords more) {
    Value *dict = value_alloc(vm, cls, sizeof(DefaultDict));
    if (source && !dict_update(vm, dict, source))
        return NULL;
    for (size_t i = 0; i < more.count; i++)
        dict_set(vm, dict, py_str(vm, more.items[i].name), more.items[i].value);
    return dict;
}

static Value *copy_dict(Vm *vm, const Call *call) {
    Value *copy = new_dict(vm, call->self->cls, call->self, (Keywords){0});
    if (copy && copy->cls == &default_dict_class)
        ((DefaultDict *)copy)->factory = ((DefaultDict *)call->self)->factory;
    return copy;
}

// Shows as "Name({...})", or "Name()" if there are no pairs.
static bool show_pairs(Vm *vm, Text *out, const Value *self, Values pairs) {
    Value *plain = new_dict(vm, &dict_class, py_list(vm, pairs), (Keywords){0});
    text_printf(out, "%s(", self->cls->name);
    if (!plain || (pairs.count && !py_add_repr(vm, out, plain)))
        return false;
    text_add_byte(out, ')');
    return true;
}

static Value *count_of(Vm *vm, Value *counter, Value *key) {
    Value *count = dict_get(vm, counter, key);
    return count || py_failed(vm) ? count : py_int(vm, 0);
}

static bool tally(Vm *vm, Value *counter, Value *source, Operator op) {
    Values keys;
    if (!source || !py_to_values(vm, source, &keys))
        return !source;
    for (size_t i = 0; i < keys.count; i++) {
        Value *amount = py_is_dict(source) ? dict_get(vm, source, keys.items[i]) : py_int(vm, 1);
        Value *count = py_binary(vm, op, count_of(vm, counter, keys.items[i]), amount);
        if (!count || !dict_set(vm, counter, keys.items[i], count))
            return false;
    }
    return true;
}

static bool tally_call(Vm *vm, Value *counter, const Call *call) {
    Operator op = call->method->variant;
    return tally(vm, counter, arg(call, "iterable"), op) &&
           tally(vm, counter, new_dict(vm, &dict_class, NULL, call->more_keywords), op);
}

static Value *construct_counter(Vm *vm, const Call *call) {
    Value *counter = value_alloc(vm, &counter_class, sizeof(Dict));
    return tally_call(vm, counter, call) ? counter : NULL;
}

static Value *update_counter(Vm *vm, const Call *call) {
    return none_if(vm, tally_call(vm, call->self, call));
}

static Value *second_item(Vm *vm, const Call *call) {
    (void)vm;
    return items_of(arg(call, "pair")).items[1];
}

static bool rank(Vm *vm, const Value *counter, Values *pairs) {
    static const Method by_count = {"count", "pair", second_item};
    *pairs = pairs_of(vm, counter);
    return py_sort(vm, *pairs, py_native(vm, &by_count, NULL, NULL), true);
}

static Value *most_common(Vm *vm, const Call *call) {
    Values pairs;
    if (!rank(vm, call->self, &pairs))
        return NULL;
    if (arg(call, "n") && arg_int(call, "n") < (int64_t)pairs.count)
        pairs.count = arg_int(call, "n") < 0 ? 0 : (size_t)arg_int(call, "n");
    return py_list(vm, pairs);
}

// The variant is true for `elements`.
static Value *total(Vm *vm, const Call *call) {
    Value *sum = call->method->variant ? py_list(vm, NO_VALUES) : py_int(vm, 0);
    Value *key = NULL;
    Value *count = NULL;
    for (size_t cursor = 0; dict_next(call->self, &cursor, &key, &count);)
        sum = py_in_place(vm, PY_ADD, sum,
                          call->method->variant ? py_binary(vm, PY_MULTIPLY, py_list(vm, VALUES(key)), count)
                                                : count);
    return call->method->variant ? py_iterate(vm, sum) : sum;
}

static bool show_counter(Vm *vm, Value *self, Text *out) {
    Values pairs;
    return rank(vm, self, &pairs) && show_pairs(vm, out, self, pairs);
}

static Value *counter_binary(Vm *vm, Operator op, Value *left, Value *right) {
    if (!value_is(left, &counter_class) || !value_is(right, &counter_class) ||
        (op != PY_ADD && op != PY_SUBTRACT && op != PY_AND && op != PY_OR))
        return vm->not_implemented;
    Value *result = value_alloc(vm, &counter_class, sizeof(Dict));
    Value *both = new_dict(vm, &dict_class, left, (Keywords){0});
    Value *key = NULL;
    Value *count = NULL;
    if (!both || !dict_update(vm, both, right))
        return NULL;
    for (size_t cursor = 0; dict_next(both, &cursor, &key, &count);) {
        Value *a = count_of(vm, left, key);
        Value *b = count_of(vm, right, key);
        bool less = false;
        if (!py_less(vm, a, b, &less))
            return NULL;
        count = op == PY_ADD || op == PY_SUBTRACT ? py_binary(vm, op, a, b) : less == (op == PY_AND) ? a : b;
        if (!count || !py_less(vm, py_int(vm, 0), count, &less) ||
            (less && !dict_set(vm, result, key, count)))
            return NULL;
    }
    return result;
}

static Value *counter_in_place(Vm *vm, Operator op, Value *self, Value *other) {
    Value *result = counter_binary(vm, op, self, other);
    if (!result || result == vm->not_implemented)
        return result;
    return py_call_method(vm, self, "clear", NO_VALUES) && dict_update(vm, self, result) ? self : NULL;
}

static const Method counter_methods[] = {
    {"__missing__", "key, /", member_int},
    {"update", "iterable = None, /, **counts", update_counter, METHOD_MUTATES, PY_ADD},
    {"subtract", "iterable = None, /, **counts", update_counter, METHOD_MUTATES, PY_SUBTRACT},
    {"most_common", "n: int = None", most_common},
    {"total", "", total},
    {"elements", "", total, .variant = true},
    {"copy", "", copy_dict},
    {0},
};

static const Class counter_class = {
    "Counter",
    "collections",
    &dict_class,
    TABLES(counter_methods),
    .unsupported = "",
    .constructor =
        &(const Method){"Counter", "iterable = None, /, **counts", construct_counter, .variant = PY_ADD},
    .repr = show_counter,
    .binary = counter_binary,
    .in_place = counter_in_place,
};

static Value *construct_dict(Vm *vm, const Call *call) {
    Value *dict = new_dict(vm, py_class_of(call->self), arg(call, "other"), call->more_keywords);
    if (dict)
        ((DefaultDict *)dict)->factory = arg(call, "factory");
    return dict;
}

static Value *make_missing(Vm *vm, const Call *call) {
    Value *key = arg_or_none(call, "key");
    Value *factory = ((DefaultDict *)call->self)->factory;
    Value *value = factory ? py_call(vm, factory, NO_VALUES) : exception_raise_key(vm, key);
    return value && py_set_item(vm, call->self, key, value) ? value : NULL;
}

static bool show_default_dict(Vm *vm, Value *self, Text *out) {
    Value *factory = ((DefaultDict *)self)->factory;
    text_printf(out, "defaultdict(%s, ", py_show(vm, factory ? factory : vm->none));
    bool shown = class_add_repr(vm, &dict_class, out, self);
    text_add_byte(out, ')');
    return shown;
}

static const Method default_dict_methods[] = {
    {"__missing__", "key, /", make_missing}, {"copy", "", copy_dict}, {0}};

static const Class default_dict_class = {
    "defaultdict",
    "collections",
    &dict_class,
    TABLES(default_dict_methods),
    .unsupported = "default_factory",
    .constructor =
        &(const Method){"defaultdict", "factory: callable = None, other = ..., /, **more", construct_dict},
    .repr = show_default_dict,
};

static Value *move_to_end(Vm *vm, const Call *call) {
    Value *key = arg_or_none(call, "key");
    Value *value = dict_remove(vm, call->self, key);
    if (!value)
        return py_failed(vm) ? NULL : exception_raise_key(vm, key);
    Values others = arg_bool(call, "last") ? NO_VALUES : pairs_of(vm, call->self);
    if (others.count && !py_call_method(vm, call->self, "clear", NO_VALUES))
        return NULL;
    return none_if(vm,
                   dict_set(vm, call->self, key, value) && dict_update(vm, call->self, py_list(vm, others)));
}

static Value *pop_item(Vm *vm, const Call *call) {
    Value *key = NULL;
    Value *value = NULL;
    size_t cursor = 0;
    if (arg_bool(call, "last") || !dict_next(call->self, &cursor, &key, &value))
        return method_call(vm, class_find_method(&dict_class, STR("popitem")), call->self, &(Arguments){0});
    return dict_remove(vm, call->self, key) ? py_tuple(vm, VALUES(key, value)) : NULL;
}

static bool show_ordered_dict(Vm *vm, Value *self, Text *out) {
    return show_pairs(vm, out, self, pairs_of(vm, self));
}

static Value *ordered_binary(Vm *vm, Operator op, Value *left, Value *right) {
    if ((op != PY_EQUAL && op != PY_NOT_EQUAL) || left->cls != right->cls)
        return vm->not_implemented;
    return py_binary(vm, op, py_list(vm, pairs_of(vm, left)), py_list(vm, pairs_of(vm, right)));
}

static const Method ordered_dict_methods[] = {
    {"move_to_end", "key, last: bool = True", move_to_end, METHOD_MUTATES},
    {"popitem", "last: bool = True", pop_item, METHOD_MUTATES},
    {"copy", "", copy_dict},
    {0},
};

static const Class ordered_dict_class = {
    "OrderedDict",
    "collections",
    &dict_class,
    TABLES(ordered_dict_methods),
    .unsupported = "",
    .constructor = &(const Method){"OrderedDict", "other = ..., /, **more", construct_dict},
    .repr = show_ordered_dict,
    .binary = ordered_binary,
};

// Its items slide along their block, so that both ends take constant time on average.
typedef struct Deque {
    List list;
    size_t room_before;
    size_t limit;
} Deque;

enum {
    BACK,
    FRONT
};

static Value *pop_end(Deque *deque, int end) {
    Values *values = &deque->list.values;
    values->count--;
    if (end == BACK)
        return values->items[values->count];
    values->capacity--;
    deque->room_before++;
    return *values->items++;
}

static void push_end(Vm *vm, Deque *deque, int end, Value *item) {
    Values *values = &deque->list.values;
    if (end == FRONT ? deque->room_before == 0 : values->count == values->capacity) {
        size_t room = values->count + 4;
        Value **items = NEW_ARRAY(vm->heap, Value *, 3 * room) + room;
        for (size_t i = 0; i < values->count; i++)
            items[i] = values->items[i];
        *values = (Values){items, values->count, 2 * room - 1};
        deque->room_before = room;
    }
    if (end == FRONT) {
        values->items--;
        values->capacity++;
        deque->room_before--;
    }
    values->items[end == FRONT ? 0 : values->count] = item;
    if (++values->count > deque->limit)
        pop_end(deque, !end);
}

static bool extend_end(Vm *vm, Deque *deque, const Call *call) {
    Values items = arg_exists(call, "item") ? VALUES(arg_or_none(call, "item")) : NO_VALUES;
    if (arg(call, "iterable") && !py_to_values(vm, arg(call, "iterable"), &items))
        return false;
    for (size_t i = 0; i < items.count; i++)
        push_end(vm, deque, call->method->variant, items.items[i]);
    return true;
}

static Value *construct_deque(Vm *vm, const Call *call) {
    Deque *deque = NEW_VALUE(vm, Deque, &deque_class);
    if (arg(call, "maxlen") && arg_int(call, "maxlen") < 0)
        return py_raise(vm, "ValueError", "maxlen must be non-negative");
    deque->limit = arg(call, "maxlen") ? (size_t)arg_int(call, "maxlen") : SIZE_MAX;
    return extend_end(vm, deque, call) ? &deque->list.base : NULL;
}

static Value *extend_deque(Vm *vm, const Call *call) {
    return none_if(vm, extend_end(vm, (Deque *)call->self, call));
}

static Value *pop_deque(Vm *vm, const Call *call) {
    if (items_of(call->self).count == 0)
        return py_raise(vm, "IndexError", "pop from an empty deque");
    return pop_end((Deque *)call->self, call->method->variant);
}

static Value *clear_deque(Vm *vm, const Call *call) {
    ((Deque *)call->self)->list.values.count = 0;
    return vm->none;
}

static Value *rotate(Vm *vm, const Call *call) {
    Deque *deque = (Deque *)call->self;
    int64_t count = (int64_t)deque->list.values.count;
    for (int64_t steps = count ? floor_mod(arg_int(call, "n"), count) : 0; steps > 0; steps--)
        push_end(vm, deque, FRONT, pop_end(deque, BACK));
    return vm->none;
}

static Value *deque_length(Vm *vm, Value *self) {
    return py_int(vm, (int64_t)items_of(self).count);
}

static Value *deque_item(Vm *vm, Value *self, Value *key) {
    int64_t index = 0;
    int64_t count = (int64_t)items_of(self).count;
    if (!py_to_int(vm, key, &index))
        return NULL;
    return index < -count || index >= count ? py_raise(vm, "IndexError", "deque index out of range")
                                            : items_of(self).items[floor_mod(index, count)];
}

static Value *deque_binary(Vm *vm, Operator op, Value *left, Value *right) {
    return operator_compares(op) && left->cls == right->cls
               ? py_binary(vm, op, py_list(vm, items_of(left)), py_list(vm, items_of(right)))
               : vm->not_implemented;
}

static bool show_deque(Vm *vm, Value *self, Text *out) {
    const Deque *deque = (Deque *)self;
    text_add(out, "deque([");
    bool shown = repr_items(vm, &deque->list.values, out);
    text_add(out, deque->limit == SIZE_MAX ? "])" : arena_printf(vm->heap, "], maxlen=%zu)", deque->limit));
    return shown;
}

static const Method deque_methods[] = {
    {"append", "item: lazy, /", extend_deque, METHOD_MUTATES, BACK},
    {"appendleft", "item: lazy, /", extend_deque, METHOD_MUTATES, FRONT},
    {"extend", "iterable, /", extend_deque, METHOD_MUTATES, BACK},
    {"extendleft", "iterable, /", extend_deque, METHOD_MUTATES, FRONT},
    {"pop", "", pop_deque, METHOD_MUTATES, BACK},
    {"popleft", "", pop_deque, METHOD_MUTATES, FRONT},
    {"clear", "", clear_deque, METHOD_MUTATES},
    {"rotate", "n: int = 1, /", rotate, METHOD_MUTATES},
    {0},
};

static const Class deque_class = {
    "deque",
    "collections",
    .methods = TABLES(deque_methods),
    .constructor = &(const Method){"deque", "iterable = None, maxlen: int = None", construct_deque},
    .repr = show_deque,
    .binary = deque_binary,
    .length = deque_length,
    .get_item = deque_item,
    .iterate = sequence_iterate,
};

static Value *get_class(Vm *vm, const Call *call) {
    return MEMBER_CLASS(vm, call, &counter_class, &default_dict_class, &ordered_dict_class, &deque_class);
}

static const Method members[] = {
    {"Counter", "", get_class, METHOD_PROPERTY},
    {"defaultdict", "", get_class, METHOD_PROPERTY},
    {"OrderedDict", "", get_class, METHOD_PROPERTY},
    {"deque", "", get_class, METHOD_PROPERTY},
    {"namedtuple", "typename: str, field_names, *, rename: bool = False, defaults: list = None",
     namedtuple_new},
    {0},
};

const Module collections_module = {"collections", TABLES(members)};
