// Iterators over sequences, and those that wrap other iterators.
#include "compiler/python/types/iterators.h"

// One layout serves every class here.
typedef struct Iterator {
    Value base;
    Value *source;   // a sequence, an iterator, or a tuple of iterators; NULL once a sequence has run out
    Value *function; // NULL if there is none
    int64_t position;
    bool strict;
} Iterator;

// Passes a NULL source through.
static Value *iterator_new(Vm *vm, const Class *cls, Iterator fields) {
    if (!fields.source)
        return NULL;
    Iterator *iterator = NEW_VALUE(vm, Iterator, cls);
    fields.base = iterator->base;
    *iterator = fields;
    return &iterator->base;
}

static Value *sequence_next(Vm *vm, Value *self) {
    (void)vm;
    Iterator *iterator = (Iterator *)self;
    if (iterator->source && (size_t)iterator->position < items_of(iterator->source).count)
        return items_of(iterator->source).items[iterator->position++];
    iterator->source = NULL;
    return NULL;
}

static const Class list_iterator_class = {.name = "list_iterator", .unsupported = "", .next = sequence_next};
static const Class tuple_iterator_class = {
    .name = "tuple_iterator", .unsupported = "", .next = sequence_next};

Value *sequence_iterate(Vm *vm, Value *self) {
    const Class *cls = py_is_list(self) ? &list_iterator_class : &tuple_iterator_class;
    return iterator_new(vm, cls, (Iterator){.source = self});
}

size_t sequence_progress(const Value *value, Values *items) {
    const Iterator *iterator = (const Iterator *)value;
    if (value->cls->next != sequence_next || !iterator->source)
        return 0;
    *items = items_of(iterator->source);
    return (size_t)iterator->position <= items->count ? (size_t)iterator->position : 0;
}

Value *py_iterator_of(Vm *vm, Values values) {
    return sequence_iterate(vm, py_list(vm, values));
}

static Value *calls_next(Vm *vm, Value *self) {
    Iterator *iterator = (Iterator *)self;
    Value *item = iterator->function ? py_call(vm, iterator->function, NO_VALUES) : NULL;
    bool ended = false;
    if (!item || !py_equal(vm, item, iterator->source, &ended) || ended) {
        py_catch(vm, "StopIteration");
        iterator->function = NULL;
        return NULL;
    }
    return item;
}

static const Class calls_class = {.name = "callable_iterator", .unsupported = "", .next = calls_next};

Value *iterate_calls(Vm *vm, Value *callable, Value *sentinel) {
    return iterator_new(vm, &calls_class, (Iterator){.source = sentinel, .function = callable});
}

static Value *enumerate_construct(Vm *vm, const Call *call) {
    Value *source = py_iterate(vm, arg_or_none(call, "iterable"));
    return iterator_new(vm, &enumerate_class,
                        (Iterator){.source = source, .position = arg_int(call, "start")});
}

static Value *enumerate_next(Vm *vm, Value *self) {
    Iterator *iterator = (Iterator *)self;
    Value *item = py_next(vm, iterator->source);
    if (!item)
        return NULL;
    if (iterator->position == INT64_MAX)
        return py_refuse(vm, "counting beyond 64 bits");
    Value *count = py_int(vm, iterator->position++);
    return py_tuple(vm, VALUES(count, item));
}

const Class enumerate_class = {
    .name = "enumerate",
    .unsupported = "",
    .constructor = &(const Method){"enumerate", "iterable, start: int = 0", enumerate_construct},
    .next = enumerate_next,
};

static Value *iterate_each(Vm *vm, Values iterables) {
    Value *iterators = py_tuple(vm, iterables);
    for (size_t i = 0; i < iterables.count; i++) {
        items_of(iterators).items[i] = py_iterate(vm, iterables.items[i]);
        if (!items_of(iterators).items[i])
            return NULL;
    }
    return iterators;
}

// The source numbered `ended`, from 0, has run out, and those before it had not.
static Value *require_equal_lengths(Vm *vm, Values sources, size_t ended) {
    size_t odd = ended;
    for (size_t i = 1; !odd && i < sources.count && !py_failed(vm); i++)
        odd = py_next(vm, sources.items[i]) ? i : 0;
    if (!odd)
        return NULL;
    return py_raise(vm, "ValueError", "zip() argument %zu is %s than argument%s%zu", odd + 1,
                    ended ? "shorter" : "longer", odd == 1 ? " " : "s 1-", odd);
}

static Value *zip_next(Vm *vm, Value *self) {
    const Iterator *iterator = (Iterator *)self;
    Values sources = items_of(iterator->source);
    Value *row = py_tuple(vm, sources);
    for (size_t i = 0; i < sources.count; i++) {
        items_of(row).items[i] = py_next(vm, sources.items[i]);
        if (!items_of(row).items[i])
            return iterator->strict ? require_equal_lengths(vm, sources, i) : NULL;
    }
    return sources.count ? row : NULL;
}

static Value *zip_construct(Vm *vm, const Call *call) {
    Iterator fields = {.source = iterate_each(vm, call->rest), .strict = arg_bool(call, "strict")};
    return iterator_new(vm, &zip_class, fields);
}

const Class zip_class = {
    .name = "zip",
    .unsupported = "",
    .constructor = &(const Method){"zip", "*iterables, strict: bool = False", zip_construct},
    .next = zip_next,
};

static Value *map_construct(Vm *vm, const Call *call) {
    if (!call->rest.count)
        return py_raise(vm, "TypeError", "map() must have at least two arguments.");
    Iterator fields = {.source = iterate_each(vm, call->rest), .function = arg_or_none(call, "function")};
    return iterator_new(vm, &map_class, fields);
}

static Value *map_next(Vm *vm, Value *self) {
    Value *row = zip_next(vm, self);
    Value *result = row ? py_call(vm, ((Iterator *)self)->function, items_of(row)) : NULL;
    if (!result)
        py_catch(vm, "StopIteration");
    return result;
}

const Class map_class = {
    .name = "map",
    .unsupported = "",
    .constructor = &(const Method){"map", "function, /, *iterables", map_construct},
    .next = map_next,
};

static Value *filter_construct(Vm *vm, const Call *call) {
    Value *source = py_iterate(vm, arg_or_none(call, "iterable"));
    return iterator_new(vm, &filter_class, (Iterator){.source = source, .function = arg(call, "function")});
}

static Value *filter_next(Vm *vm, Value *self) {
    const Iterator *iterator = (Iterator *)self;
    size_t mark = vm_mark(vm);
    for (Value *item = NULL; (item = py_next(vm, iterator->source)); vm_release(vm, mark)) {
        bool keep = false;
        if (!py_truth(vm, iterator->function ? py_call(vm, iterator->function, VALUES(item)) : item, &keep))
            return NULL;
        if (keep)
            return item;
    }
    return NULL;
}

const Class filter_class = {
    .name = "filter",
    .unsupported = "",
    .constructor = &(const Method){"filter", "function, iterable, /", filter_construct},
    .next = filter_next,
};

static Value *reversed_construct(Vm *vm, const Call *call) {
    Value *sequence = arg_or_none(call, "sequence");
    Value *special = py_find_special(vm, sequence, "__reversed__");
    if (special)
        return py_call(vm, special, NO_VALUES);
    if (!SLOT(sequence->cls, get_item) || !SLOT(sequence->cls, length))
        return py_raise(vm, "TypeError", "'%s' object is not reversible", py_type_name(sequence));
    int64_t length = 0;
    if (!py_to_int(vm, py_length(vm, sequence), &length))
        return NULL;
    // Text is split once, since finding a character by its position takes time.
    Values characters = {0};
    if (py_is_str(sequence) && py_to_values(vm, sequence, &characters))
        sequence = py_list(vm, characters);
    return iterator_new(vm, &reversed_class, (Iterator){.source = sequence, .position = length});
}

static Value *reversed_next(Vm *vm, Value *self) {
    Iterator *iterator = (Iterator *)self;
    if (!iterator->position)
        return NULL;
    Value *item = py_get_item(vm, iterator->source, py_int(vm, --iterator->position));
    if (!item && py_catch(vm, "IndexError"))
        iterator->position = 0;
    return item;
}

const Class reversed_class = {
    .name = "reversed",
    .unsupported = "",
    .constructor = &(const Method){"reversed", "sequence, /", reversed_construct},
    .next = reversed_next,
};
