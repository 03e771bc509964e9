// The itertools module. What can be endless, or read something endless, is lazy.
#include "compiler/python/modules/modules.h"

typedef struct Stepper Stepper;
struct Stepper {
    Value base;
    Value *(*step)(Vm *vm, Stepper *self); // NULL once it has ended
    Value *source;                         // an iterator
    Value *function;
    Value *current;
    Values items;
    size_t *indices;
    int64_t position;
    int64_t wanted;
    int64_t stop; // negative if there is none
    int64_t stride;
};

static Value *advance(Vm *vm, Value *self) {
    Stepper *stepper = (Stepper *)self;
    Value *item = stepper->step && context_may_continue(vm->context) && vm_may_change(vm, self)
                      ? stepper->step(vm, stepper)
                      : NULL;
    stepper->step = item ? stepper->step : NULL;
    return item;
}

static const Class stepper_class = {"iterator", "itertools", .iterate = iterate_self, .next = advance};

static Value *step_chain(Vm *vm, Stepper *self) {
    for (;;) {
        Value *item = self->current ? py_next(vm, self->current) : NULL;
        if (item || py_failed(vm))
            return item;
        self->current = py_iterate(vm, py_next(vm, self->source));
        if (!self->current)
            return NULL;
    }
}

static Value *step_count(Vm *vm, Stepper *self) {
    self->current = self->position++ ? py_binary(vm, PY_ADD, self->current, self->function) : self->current;
    return self->current;
}

static Value *step_repeat(Vm *vm, Stepper *self) {
    (void)vm;
    return self->position++ == self->stop ? NULL : self->current;
}

static Value *step_cycle(Vm *vm, Stepper *self) {
    Value *item = self->position ? NULL : py_next(vm, self->source);
    if (item)
        PUSH(vm->heap, self->items, item);
    return item || py_failed(vm) || !self->items.count
               ? item
               : self->items.items[(size_t)self->position++ % self->items.count];
}

static Value *step_slice(Vm *vm, Stepper *self) {
    while (self->position != self->stop) {
        Value *item = py_next(vm, self->source);
        if (!item ||
            (self->position++ >= self->wanted && (self->position - 1 - self->wanted) % self->stride == 0))
            return item;
    }
    return NULL;
}

static Value *step_accumulate(Vm *vm, Stepper *self) {
    if (self->position++ == 0 && self->current)
        return self->current;
    Value *item = py_next(vm, self->source);
    if (item && self->current)
        item = self->function ? py_call(vm, self->function, VALUES(self->current, item))
                              : py_binary(vm, PY_ADD, self->current, item);
    self->current = item;
    return item;
}

static Value *step_pairwise(Vm *vm, Stepper *self) {
    Value *first = self->current ? heap_keep(vm, self->current) : py_next(vm, self->source);
    self->current = first ? py_next(vm, self->source) : NULL;
    return self->current ? py_tuple(vm, VALUES(first, self->current)) : NULL;
}

static Value *step_batched(Vm *vm, Stepper *self) {
    Values batch = {0};
    for (Value *item = NULL; (int64_t)batch.count < self->stop && (item = py_next(vm, self->source));)
        PUSH(vm->heap, batch, item);
    return batch.count && !py_failed(vm) ? py_tuple(vm, batch) : NULL;
}

static Value *step_starmap(Vm *vm, Stepper *self) {
    Value *item = py_next(vm, self->source);
    Values arguments;
    return item && py_to_values(vm, item, &arguments) ? py_call(vm, self->function, arguments) : NULL;
}

// The next item, and whether the predicate holds for it.
static Value *next_tested(Vm *vm, Stepper *self, bool *holds) {
    Value *item = py_next(vm, self->source);
    return item && py_truth(vm, self->function ? py_call(vm, self->function, VALUES(item)) : item, holds)
               ? item
               : NULL;
}

static Value *step_takewhile(Vm *vm, Stepper *self) {
    bool holds = false;
    Value *item = next_tested(vm, self, &holds);
    return holds ? item : NULL;
}

static Value *step_filterfalse(Vm *vm, Stepper *self) {
    bool holds = true;
    Value *item = vm->none;
    while (item && holds)
        item = next_tested(vm, self, &holds);
    return item;
}

static Value *step_dropwhile(Vm *vm, Stepper *self) {
    return self->position++ ? py_next(vm, self->source) : step_filterfalse(vm, self);
}

// `items` holds the first item of the next group, and `current` its key.
static Value *step_groupby(Vm *vm, Stepper *self) {
    Values group = self->items;
    Value *key = heap_keep(vm, self->current);
    heap_keep(vm, group.items);
    self->items = NO_VALUES;
    for (Value *item = NULL; (item = py_next(vm, self->source));) {
        bool same = true;
        self->current = self->function ? py_call(vm, self->function, VALUES(item)) : item;
        if (!self->current || (group.count && !py_equal(vm, key, self->current, &same)))
            return NULL;
        if (!same) {
            PUSH(vm->heap, self->items, item);
            break;
        }
        key = group.count ? key : self->current;
        PUSH(vm->heap, group, item);
    }
    return group.count && !py_failed(vm) ? py_tuple(vm, VALUES(key, py_iterator_of(vm, group))) : NULL;
}

static Value *step_zip_longest(Vm *vm, Stepper *self) {
    Values row = {0};
    bool any = false;
    for (size_t i = 0; i < self->items.count && !py_failed(vm); i++) {
        Value *item = py_next(vm, self->items.items[i]);
        any |= item != NULL;
        PUSH(vm->heap, row, item ? item : self->current);
    }
    return any && !py_failed(vm) ? py_tuple(vm, row) : NULL;
}

typedef enum Arrangement {
    PRODUCT,
    COMBINATIONS,
    COMBINATIONS_WITH_REPLACEMENT,
    PERMUTATIONS,
} Arrangement;

// Moves the index in `place` to the least that is allowed from `from` on. False if there is none.
static bool settle(Stepper *self, size_t place, size_t from) {
    size_t *indices = self->indices;
    if (place > 0 && (self->wanted == COMBINATIONS || self->wanted == COMBINATIONS_WITH_REPLACEMENT) &&
        from <= indices[place - 1])
        from = indices[place - 1] + (self->wanted == COMBINATIONS);
    for (size_t i = 0; self->wanted == PERMUTATIONS && i < place;) {
        bool taken = indices[i] == from;
        from += taken;
        i = taken ? 0 : i + 1;
    }
    indices[place] = from;
    size_t reserved = self->wanted == COMBINATIONS ? self->items.count - 1 - place : 0;
    return from + reserved < items_of(self->items.items[place]).count;
}

// `items` holds the pool of each place, and `wanted` the arrangement.
static Value *step_arrangement(Vm *vm, Stepper *self) {
    size_t place = 0;
    if (self->position++) {
        for (place = self->items.count; place > 0 && !settle(self, place - 1, self->indices[place - 1] + 1);)
            place--;
        if (place == 0)
            return NULL;
    }
    Values row = {0};
    for (size_t i = 0; i < self->items.count; i++) {
        if (i >= place && !settle(self, i, 0))
            return NULL;
        PUSH(vm->heap, row, items_of(self->items.items[i]).items[self->indices[i]]);
    }
    return py_tuple(vm, row);
}

// Fills the fields from the parameters that the row has.
static Value *start(Vm *vm, const Call *call, Value *(*step)(Vm *, Stepper *)) {
    Stepper *self = NEW_VALUE(vm, Stepper, &stepper_class);
    self->step = step;
    self->source = arg_exists(call, "iterable") ? py_iterate(vm, arg_or_none(call, "iterable"))
                                                : py_iterate(vm, py_tuple(vm, call->rest));
    self->function = arg_or(call, "func", arg_or(call, "key", arg(call, "step")));
    self->current =
        arg_or(call, "start",
               arg_or(call, "initial", arg_exists(call, "object") ? arg_or_none(call, "object") : NULL));
    self->stop = !arg(call, "times") ? -1 : arg_int(call, "times") < 0 ? 0 : arg_int(call, "times");
    return self->source ? &self->base : NULL;
}

typedef enum StepKind {
    STEP_CHAIN,
    STEP_COUNT,
    STEP_REPEAT,
    STEP_CYCLE,
    STEP_ACCUMULATE,
    STEP_PAIRWISE,
    STEP_BATCHED,
    STEP_STARMAP,
    STEP_TAKEWHILE,
    STEP_DROPWHILE,
    STEP_FILTERFALSE,
    STEP_GROUPBY,
} StepKind;

static Value *start_simple(Vm *vm, const Call *call) {
    static Value *(*const steps[])(Vm *, Stepper *) = {
        [STEP_CHAIN] = step_chain,
        [STEP_COUNT] = step_count,
        [STEP_REPEAT] = step_repeat,
        [STEP_CYCLE] = step_cycle,
        [STEP_ACCUMULATE] = step_accumulate,
        [STEP_PAIRWISE] = step_pairwise,
        [STEP_BATCHED] = step_batched,
        [STEP_STARMAP] = step_starmap,
        [STEP_TAKEWHILE] = step_takewhile,
        [STEP_DROPWHILE] = step_dropwhile,
        [STEP_FILTERFALSE] = step_filterfalse,
        [STEP_GROUPBY] = step_groupby,
    };
    if (call->method->variant == STEP_BATCHED && arg_int(call, "times") < 1)
        return py_raise(vm, "ValueError", "n must be at least one");
    return start(vm, call, steps[call->method->variant]);
}

static Value *start_slice(Vm *vm, const Call *call) {
    Stepper *self = (Stepper *)start(vm, call, step_slice);
    bool has_start = arg_given(call, "second");
    const char *stop = has_start ? "second" : "first";
    if (!self)
        return NULL;
    self->wanted = has_start && arg(call, "first") ? arg_int(call, "first") : 0;
    self->stop = arg(call, stop) ? arg_int(call, stop) : INT64_MAX;
    self->stride = arg(call, "step") ? arg_int(call, "step") : 1;
    return self->wanted < 0 || self->stop < 0 || self->stride < 1
               ? py_raise(vm, "ValueError", "Indices for islice() must be None or not negative")
               : &self->base;
}

static Value *start_zip_longest(Vm *vm, const Call *call) {
    Stepper *self = (Stepper *)start(vm, call, step_zip_longest);
    self->current = arg_or_none(call, "fillvalue");
    for (size_t i = 0; i < call->rest.count && !py_failed(vm); i++)
        PUSH(vm->heap, self->items, py_iterate(vm, call->rest.items[i]));
    return py_failed(vm) ? NULL : &self->base;
}

static Value *start_arrangement(Vm *vm, const Call *call) {
    Stepper *self = (Stepper *)start(vm, call, step_arrangement);
    if (!self)
        return NULL;
    Values sources = arg_exists(call, "iterable") ? VALUES(self->source) : call->rest;
    Values pools = {0};
    for (size_t i = 0; i < sources.count; i++) {
        Values pool;
        if (!py_to_values(vm, sources.items[i], &pool))
            return NULL;
        PUSH(vm->heap, pools, py_tuple(vm, pool));
    }
    Value *times = arg_or(call, "r", arg(call, "repeat"));
    if (times && int_of(times) < 0)
        return py_raise(vm, "ValueError", "r must be non-negative");
    Value *places =
        py_binary(vm, PY_MULTIPLY, py_tuple(vm, pools), times ? times : py_length(vm, pools.items[0]));
    if (!places)
        return NULL;
    self->items = items_of(places);
    self->indices = NEW_ARRAY(vm->heap, size_t, self->items.count + 1);
    self->wanted = call->method->variant;
    return &self->base;
}

static const Method chain_methods[] = {{"from_iterable", "iterable, /", start_simple, METHOD_STATIC}, {0}};
static const Class chain_class = {"chain", "itertools", .methods = TABLES(chain_methods),
                                  .constructor = &(const Method){"chain", "*iterables", start_simple}};

static Value *get_class(Vm *vm, const Call *call) {
    return MEMBER_CLASS(vm, call, &chain_class);
}

static const Method members[] = {
    {"chain", "", get_class, METHOD_PROPERTY},
    {"count", "start = 0, step = 1", start_simple, .variant = STEP_COUNT},
    {"repeat", "object: lazy, times: int = ...", start_simple, .variant = STEP_REPEAT},
    {"cycle", "iterable, /", start_simple, .variant = STEP_CYCLE},
    {"accumulate", "iterable, func: callable = None, *, initial = None", start_simple,
     .variant = STEP_ACCUMULATE},
    {"pairwise", "iterable, /", start_simple, .variant = STEP_PAIRWISE},
    {"batched", "iterable, times: int, /", start_simple, .variant = STEP_BATCHED},
    {"starmap", "func: callable, iterable, /", start_simple, .variant = STEP_STARMAP},
    {"takewhile", "func: callable, iterable, /", start_simple, .variant = STEP_TAKEWHILE},
    {"dropwhile", "func: callable, iterable, /", start_simple, .variant = STEP_DROPWHILE},
    {"filterfalse", "func, iterable, /", start_simple, .variant = STEP_FILTERFALSE},
    {"groupby", "iterable, key: callable = None", start_simple, .variant = STEP_GROUPBY},
    {"islice", "iterable, first: int = None, second: int = ..., step: int = None, /", start_slice},
    {"zip_longest", "*iterables, fillvalue = None", start_zip_longest},
    {"product", "*iterables, repeat: int = 1", start_arrangement, .variant = PRODUCT},
    {"combinations", "iterable, r: int", start_arrangement, .variant = COMBINATIONS},
    {"combinations_with_replacement", "iterable, r: int", start_arrangement,
     .variant = COMBINATIONS_WITH_REPLACEMENT},
    {"permutations", "iterable, r: int = None", start_arrangement, .variant = PERMUTATIONS},
    {0},
};

const Module itertools_module = {"itertools", TABLES(members)};
