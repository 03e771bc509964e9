// `pd.Interval`, which is what `cut` labels its bins with, and indexes of them.
#include "compiler/pandas/compute/dtypes.h"
#include "compiler/pandas/registry.h"
#include "compiler/python/modules/modules.h"

typedef struct Interval {
    Value base;
    Value *left;
    Value *right;
    const char *closed;
} Interval;

Value *interval_new(Vm *vm, Value *left, Value *right, const char *closed) {
    Interval *interval = NEW_VALUE(vm, Interval, &interval_class);
    *interval = (Interval){interval->base, left, right, closed};
    return &interval->base;
}

Value *category_beside_nan(Vm *vm, Value *category) {
    const Interval *interval = (const Interval *)category;
    if (category->cls == &interval_class)
        return interval_new(vm, category_beside_nan(vm, interval->left),
                            category_beside_nan(vm, interval->right), interval->closed);
    return category->cls == &int_class ? py_float(vm, float_of(category)) : category;
}

static bool is_closed(const Interval *interval, const char *side) {
    return strcmp(interval->closed, side) == 0 || strcmp(interval->closed, "both") == 0;
}

static Value *parts_of(Vm *vm, const Value *value) {
    const Interval *interval = (const Interval *)value;
    return py_tuple(vm, VALUES(interval->left, interval->right, py_cstr(vm, interval->closed)));
}

static bool interval_repr(Vm *vm, Value *self, Text *out) {
    const Interval *interval = (const Interval *)self;
    text_printf(out, "Interval(%s, %s, closed='%s')", py_show(vm, interval->left),
                py_show(vm, interval->right), interval->closed);
    return true;
}

static bool interval_str(Vm *vm, Value *self, Text *out) {
    const Interval *interval = (const Interval *)self;
    text_add(out, is_closed(interval, "left") ? "[" : "(");
    py_add_str(vm, out, interval->left);
    text_add(out, ", ");
    py_add_str(vm, out, interval->right);
    text_add(out, is_closed(interval, "right") ? "]" : ")");
    return !py_failed(vm);
}

static bool interval_hash(Vm *vm, Value *self, uint64_t *hash) {
    return py_hash(vm, parts_of(vm, self), hash);
}

static Value *interval_binary(Vm *vm, Operator op, Value *left, Value *right) {
    if (left->cls != right->cls || !operator_compares(op))
        return vm->not_implemented;
    return py_binary(vm, op, parts_of(vm, left), parts_of(vm, right));
}

static Value *interval_contains(Vm *vm, Value *self, Value *item) {
    const Interval *interval = (const Interval *)self;
    Value *is_above =
        py_binary(vm, is_closed(interval, "left") ? PY_LESS_EQUAL : PY_LESS, interval->left, item);
    Value *is_below =
        py_binary(vm, is_closed(interval, "right") ? PY_LESS_EQUAL : PY_LESS, item, interval->right);
    return py_binary(vm, PY_AND, is_above, is_below);
}

static Value *get_part(Vm *vm, const Call *call) {
    return items_of(parts_of(vm, call->self)).items[call->method->variant];
}

static Value *get_length(Vm *vm, const Call *call) {
    const Interval *interval = (const Interval *)call->self;
    return py_binary(vm, PY_SUBTRACT, interval->right, interval->left);
}

static Value *get_mid(Vm *vm, const Call *call) {
    const Interval *interval = (const Interval *)call->self;
    Value *half = py_float(vm, 0.5);
    if (py_is_number(interval->left))
        return py_binary(vm, PY_MULTIPLY, half, py_binary(vm, PY_ADD, interval->left, interval->right));
    return py_binary(vm, PY_ADD, interval->left, py_binary(vm, PY_MULTIPLY, half, get_length(vm, call)));
}

static Value *construct(Vm *vm, const Call *call) {
    bool is_reversed = false;
    if (!py_less(vm, arg_or_none(call, "right"), arg_or_none(call, "left"), &is_reversed))
        return NULL;
    if (is_reversed)
        return py_raise(vm, "ValueError", "left side of interval must be <= right side");
    return interval_new(vm, arg(call, "left"), arg(call, "right"), arg_str(call, "closed").bytes);
}

static const Method interval_members[] = {
    {"left", "", get_part, METHOD_PROPERTY, 0},   {"right", "", get_part, METHOD_PROPERTY, 1},
    {"closed", "", get_part, METHOD_PROPERTY, 2}, {"length", "", get_length, METHOD_PROPERTY},
    {"mid", "", get_mid, METHOD_PROPERTY},        {0},
};

const Class interval_class = {
    "Interval",
    "pandas",
    .methods = TABLES(interval_members),
    .constructor =
        &(const Method){"Interval", "left, right, closed: right|left|both|neither = 'right'", construct},
    .repr = interval_repr,
    .str = interval_str,
    .hash = interval_hash,
    .binary = interval_binary,
    .contains = interval_contains,
};

// The ends share a dtype, so one float makes floats of them all.
static Value *index_of_intervals(Vm *vm, const Call *call, Values lefts, Values rights) {
    if (lefts.count != rights.count)
        return py_raise(vm, "ValueError", "left and right must have the same length");
    Value *ends = py_binary(vm, PY_ADD, py_list(vm, lefts), py_list(vm, rights));
    ends = py_call_method(vm, frame_result(vm, frame_of_values(vm, &array_class, items_of(ends))), "tolist",
                          NO_VALUES);
    Values intervals = {0};
    for (size_t i = 0; !py_failed(vm) && i < lefts.count; i++)
        PUSH(vm->heap, intervals,
             py_call(vm, py_class(vm, &interval_class),
                     VALUES(items_of(ends).items[i], items_of(ends).items[lefts.count + i],
                            arg(call, "closed"))));
    return py_failed(vm) ? NULL : frame_result(vm, frame_of_values(vm, &index_class, intervals));
}

static Value *from_arrays(Vm *vm, const Call *call) {
    return index_of_intervals(vm, call, arg_list(call, "left"), arg_list(call, "right"));
}

static Value *from_breaks(Vm *vm, const Call *call) {
    Values breaks = arg_list(call, "breaks");
    if (breaks.count == 0)
        return index_of_intervals(vm, call, breaks, breaks);
    return index_of_intervals(vm, call, (Values){breaks.items, breaks.count - 1},
                              (Values){breaks.items + 1, breaks.count - 1});
}

static Value *from_tuples(Vm *vm, const Call *call) {
    Values pairs = arg_list(call, "data");
    Values lefts = {0};
    Values rights = {0};
    for (size_t i = 0; i < pairs.count; i++) {
        if (!py_is_tuple(pairs.items[i]) || items_of(pairs.items[i]).count != 2)
            return py_raise(vm, "ValueError", "from_tuples requires tuples of length 2");
        PUSH(vm->heap, lefts, items_of(pairs.items[i]).items[0]);
        PUSH(vm->heap, rights, items_of(pairs.items[i]).items[1]);
    }
    return index_of_intervals(vm, call, lefts, rights);
}

#define CLOSED "closed: right|left|both|neither = 'right'"

static const Method index_makers[] = {
    {"from_arrays", "left: list, right: list, " CLOSED, from_arrays, METHOD_STATIC},
    {"from_breaks", "breaks: list, " CLOSED, from_breaks, METHOD_STATIC},
    {"from_tuples", "data: list, " CLOSED, from_tuples, METHOD_STATIC},
    {0},
};

// An Index of intervals is an Index; this class only makes them.
static const Class interval_index_class = {"IntervalIndex", "pandas", .methods = TABLES(index_makers)};

// Each interval's attribute of the same name.
static Value *get_of_each(Vm *vm, const Call *call) {
    Values values = {0};
    if (!py_to_values(vm, call->self, &values))
        return NULL;
    for (size_t i = 0; i < values.count && !py_failed(vm); i++)
        values.items[i] = py_get_attribute(vm, values.items[i], str_of(call->method->name));
    return py_failed(vm) ? NULL : frame_result(vm, frame_of_values(vm, &index_class, values));
}

const Method interval_index_members[] = {
    {"left", "", get_of_each, ON_INDEX | METHOD_PROPERTY},
    {"right", "", get_of_each, ON_INDEX | METHOD_PROPERTY},
    {"mid", "", get_of_each, ON_INDEX | METHOD_PROPERTY},
    {"length", "", get_of_each, ON_INDEX | METHOD_PROPERTY},
    {0},
};

static Value *get_class(Vm *vm, const Call *call) {
    return MEMBER_CLASS(vm, call, &interval_class, &interval_index_class);
}

const Method interval_functions[] = {
    {"IntervalIndex", "", get_class, METHOD_PROPERTY},
    {"Interval", "", get_class, METHOD_PROPERTY},
    {0},
};
