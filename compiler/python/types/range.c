// range and slice.
#include "compiler/python/types/number.h"
#include "compiler/python/types/sequence.h"

#include <inttypes.h>

typedef struct RangeIterator {
    Value base;
    uint64_t next; // wraps round after the last item
    uint64_t step;
    uint64_t left;
} RangeIterator;

static uint64_t count_steps(int64_t start, int64_t stop, int64_t step) {
    if (step > 0 ? start >= stop : start <= stop)
        return 0;
    uint64_t distance = step > 0 ? (uint64_t)stop - (uint64_t)start : (uint64_t)start - (uint64_t)stop;
    return (distance - 1) / magnitude(step) + 1;
}

Value *py_slice(Vm *vm, Value *start, Value *stop, Value *step) {
    Slice *slice = NEW_VALUE(vm, Slice, &slice_class);
    *slice = (Slice){slice->base, start ? start : vm->none, stop ? stop : vm->none, step ? step : vm->none};
    return &slice->base;
}

bool py_is_slice(const Value *value) {
    return value->cls == &slice_class;
}

// Leaves `*result` as it is for None.
static bool read_part(Vm *vm, Value *part, int64_t *result) {
    part = py_resolve(vm, part);
    if (part && py_is_none(part))
        return true;
    if (part && !py_is_int(part) && !py_find_special(vm, part, "__index__"))
        return fail(vm->context, "TypeError",
                    "slice indices must be integers or None or have an __index__ method");
    return py_to_int(vm, part, result);
}

static int64_t clamp_bound(int64_t bound, int64_t length, int64_t step) {
    int64_t lowest = step < 0 ? -1 : 0;
    if (bound < 0)
        bound += length;
    return bound < lowest ? lowest : bound > length + lowest ? length + lowest : bound;
}

// As `slice.indices` does.
static bool slice_bounds(Vm *vm, const Slice *slice, int64_t length, Range *bounds) {
    bounds->step = 1;
    if (!read_part(vm, slice->step, &bounds->step))
        return false;
    if (!bounds->step)
        return fail(vm->context, "ValueError", "slice step cannot be zero");
    bounds->start = bounds->step < 0 ? INT64_MAX : 0;
    bounds->stop = bounds->step < 0 ? INT64_MIN : INT64_MAX;
    if (!read_part(vm, slice->start, &bounds->start) || !read_part(vm, slice->stop, &bounds->stop))
        return false;
    bounds->start = clamp_bound(bounds->start, length, bounds->step);
    bounds->stop = clamp_bound(bounds->stop, length, bounds->step);
    return true;
}

bool slice_stride(Vm *vm, const Value *slice, int64_t length, Stride *stride) {
    Range bounds = {0};
    if (!slice_bounds(vm, (const Slice *)slice, length, &bounds))
        return false;
    *stride =
        (Stride){bounds.start, bounds.step, (int64_t)count_steps(bounds.start, bounds.stop, bounds.step)};
    return true;
}

static Value *slice_parts(Vm *vm, const Value *self) {
    const Slice *slice = (const Slice *)self;
    return py_tuple(vm, VALUES(slice->start, slice->stop, slice->step));
}

static Value *range_parts(Vm *vm, const Range *range) {
    return py_tuple(vm, VALUES(py_int(vm, range->start), py_int(vm, range->stop), py_int(vm, range->step)));
}

static Value *read_field(Vm *vm, const Call *call) {
    Value *parts =
        py_is_slice(call->self) ? slice_parts(vm, call->self) : range_parts(vm, (Range *)call->self);
    return items_of(parts).items[call->method->variant];
}

static const Method field_methods[] = {
    {"start", "", read_field, METHOD_PROPERTY, 0},
    {"stop", "", read_field, METHOD_PROPERTY, 1},
    {"step", "", read_field, METHOD_PROPERTY, 2},
    {0},
};

static bool slice_repr(Vm *vm, Value *self, Text *out) {
    text_add(out, "slice");
    return py_add_repr(vm, out, slice_parts(vm, self));
}

static bool slice_hash(Vm *vm, Value *self, uint64_t *hash) {
    return py_hash(vm, slice_parts(vm, self), hash);
}

static Value *slice_binary(Vm *vm, Operator op, Value *left, Value *right) {
    if (!operator_compares(op) || left->cls != right->cls)
        return vm->not_implemented;
    return py_binary(vm, op, slice_parts(vm, left), slice_parts(vm, right));
}

static Value *slice_indices(Vm *vm, const Call *call) {
    Range bounds = {0};
    if (arg_int(call, "length") < 0)
        return py_raise(vm, "ValueError", "length should not be negative");
    return slice_bounds(vm, (Slice *)call->self, arg_int(call, "length"), &bounds) ? range_parts(vm, &bounds)
                                                                                   : NULL;
}

static Value *slice_construct(Vm *vm, const Call *call) {
    if (!arg_given(call, "stop"))
        return py_slice(vm, NULL, arg(call, "start"), NULL);
    return py_slice(vm, arg(call, "start"), arg(call, "stop"), arg(call, "step"));
}

static const Method slice_methods[] = {
    {"indices", "length: int, /", slice_indices},
    {0},
};

const Class slice_class = {
    .name = "slice",
    .methods = TABLES(field_methods, slice_methods),
    .unsupported = "",
    .constructor = &(const Method){"slice", "start, stop = None, step = None, /", slice_construct},
    .repr = slice_repr,
    .hash = slice_hash,
    .binary = slice_binary,
};

Value *py_range(Vm *vm, int64_t start, int64_t stop, int64_t step) {
    Range *range = NEW_VALUE(vm, Range, &range_class);
    *range = (Range){range->base, start, stop, step};
    return &range->base;
}

static uint64_t range_size(const Value *self) {
    const Range *range = (const Range *)self;
    return count_steps(range->start, range->stop, range->step);
}

static Value *range_construct(Vm *vm, const Call *call) {
    if (!arg_given(call, "stop"))
        return py_range(vm, 0, arg_int(call, "start"), 1);
    if (!arg_int(call, "step"))
        return py_raise(vm, "ValueError", "range() arg 3 must not be zero");
    return py_range(vm, arg_int(call, "start"), arg_int(call, "stop"), arg_int(call, "step"));
}

static bool range_repr(Vm *vm, Value *self, Text *out) {
    (void)vm;
    const Range *range = (Range *)self;
    text_printf(out, "range(%" PRId64 ", %" PRId64, range->start, range->stop);
    if (range->step != 1)
        text_printf(out, ", %" PRId64, range->step);
    text_add_byte(out, ')');
    return true;
}

// A tuple that is the same for any ranges with the same items.
static Value *range_identity(Vm *vm, const Value *self) {
    const Range *range = (const Range *)self;
    uint64_t size = range_size(self);
    return py_tuple(vm, VALUES(py_int(vm, (int64_t)size), size ? py_int(vm, range->start) : vm->none,
                               size > 1 ? py_int(vm, range->step) : vm->none));
}

static bool range_hash(Vm *vm, Value *self, uint64_t *hash) {
    return py_hash(vm, range_identity(vm, self), hash);
}

static Value *range_binary(Vm *vm, Operator op, Value *left, Value *right) {
    if ((op != PY_EQUAL && op != PY_NOT_EQUAL) || left->cls != right->cls)
        return vm->not_implemented;
    return py_binary(vm, op, range_identity(vm, left), range_identity(vm, right));
}

static Value *range_length(Vm *vm, Value *self) {
    return range_size(self) > INT64_MAX ? refuse_overflow(vm) : py_int(vm, (int64_t)range_size(self));
}

// The item's position, or -1.
static Value *range_find(Vm *vm, Value *self, Value *item) {
    const Range *range = (Range *)self;
    item = py_resolve(vm, item);
    if (!item || !range_length(vm, self))
        return NULL;
    if (!py_is_number(item) && !py_find_special(vm, item, "__float__"))
        return py_int(vm, -1);
    Value *whole = py_is_int(item) ? item : py_call(vm, py_class(vm, &int_class), VALUES(item));
    bool equal = false;
    if (!py_equal(vm, whole, item, &equal))
        return py_catch(vm, "ValueError") || py_catch(vm, "OverflowError") ? py_int(vm, -1) : NULL;
    if (!equal || !py_is_int(whole))
        return py_int(vm, -1);
    __int128 offset = (__int128)int_of(whole) - range->start;
    __int128 position = offset / range->step;
    bool found = offset % range->step == 0 && position >= 0 && position < (__int128)range_size(self);
    return py_int(vm, found ? (int64_t)position : -1);
}

static Value *range_contains(Vm *vm, Value *self, Value *item) {
    return py_binary(vm, PY_GREATER_EQUAL, range_find(vm, self, item), py_int(vm, 0));
}

static Value *range_count(Vm *vm, const Call *call) {
    return py_unary(vm, PY_PLUS, range_contains(vm, call->self, arg_or_none(call, "value")));
}

static Value *range_index(Vm *vm, const Call *call) {
    Value *item = arg_or_none(call, "value");
    Value *position = range_find(vm, call->self, item);
    if (position && int_of(position) < 0)
        return py_raise(vm, "ValueError", "%s is not in range", py_show(vm, item));
    return position;
}

static Value *range_get_item(Vm *vm, Value *self, Value *key) {
    const Range *range = (Range *)self;
    if (!range_length(vm, self))
        return NULL;
    size_t position = 0;
    if (!py_is_slice(key)) {
        if (!sequence_position(vm, key, range_size(self), "range", "object ", &position))
            return NULL;
        return py_int(vm, (int64_t)((uint64_t)range->start + position * (uint64_t)range->step));
    }
    Range part = {0};
    if (!slice_bounds(vm, (Slice *)key, (int64_t)range_size(self), &part))
        return NULL;
    if (__builtin_add_overflow((__int128)part.start * range->step, range->start, &part.start) ||
        __builtin_add_overflow((__int128)part.stop * range->step, range->start, &part.stop) ||
        __builtin_mul_overflow(part.step, range->step, &part.step))
        return refuse_overflow(vm);
    return py_range(vm, part.start, part.stop, part.step);
}

static Value *range_next(Vm *vm, Value *self) {
    RangeIterator *iterator = (RangeIterator *)self;
    if (!iterator->left)
        return NULL;
    Value *item = py_int(vm, (int64_t)iterator->next);
    iterator->next += iterator->step;
    iterator->left--;
    return item;
}

static const Class range_iterator_class = {.name = "range_iterator", .unsupported = "", .next = range_next};

static Value *range_iterate(Vm *vm, Value *self) {
    const Range *range = (Range *)self;
    RangeIterator *iterator = NEW_VALUE(vm, RangeIterator, &range_iterator_class);
    *iterator =
        (RangeIterator){iterator->base, (uint64_t)range->start, (uint64_t)range->step, range_size(self)};
    return &iterator->base;
}

static const Method range_methods[] = {
    {"count", "value, /", range_count},
    {"index", "value, /", range_index},
    {0},
};

const Class range_class = {
    .name = "range",
    .methods = TABLES(field_methods, range_methods),
    .unsupported = "",
    .constructor = &(const Method){"range", "start: int, stop: int = 0, step: int = 1, /", range_construct},
    .repr = range_repr,
    .hash = range_hash,
    .binary = range_binary,
    .length = range_length,
    .contains = range_contains,
    .get_item = range_get_item,
    .iterate = range_iterate,
};
