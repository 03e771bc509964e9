// The builtins that consume an iterable.
#include "compiler/python/reductions.h"

#include "compiler/python/slots.h"

#include <math.h>

// A total, which lives in the heap so that it outlasts each turn's garbage.
typedef struct Sum {
    Value *total;
    double lost;       // what rounding has taken from a float total
    bool compensating; // CPython compensates only while it has met nothing but its own ints and floats
} Sum;

static bool is_plain_number(const Value *value) {
    return value->cls == &float_class || value->cls == &int_class || value->cls == &bool_class;
}

static void settle(Vm *vm, Sum *sum) {
    if (sum->lost != 0 && isfinite(sum->lost))
        sum->total = py_float(vm, float_of(sum->total) + sum->lost);
    sum->lost = 0;
}

// Neumaier's summation.
static void add_to_sum(Vm *vm, Sum *sum, Value *item) {
    sum->compensating = sum->compensating && is_plain_number(sum->total) && is_plain_number(item);
    if (!sum->compensating) {
        settle(vm, sum);
    } else if (py_is_float(sum->total) && py_is_float(item)) {
        double a = float_of(sum->total);
        double b = float_of(item);
        double rounded = a + b;
        sum->lost += fabs(a) >= fabs(b) ? (a - rounded) + b : (b - rounded) + a;
    }
    sum->total = py_binary(vm, PY_ADD, sum->total, item);
}

static Value *builtin_sum(Vm *vm, const Call *call) {
    Sum *sum = NEW(vm->heap, Sum);
    *sum = (Sum){arg_or_none(call, "start"), .compensating = true};
    if (py_is_str(sum->total))
        return py_raise(vm, "TypeError", "sum() can't sum strings [use ''.join(seq) instead]");
    Value *iterator = py_iterate(vm, arg_or_none(call, "iterable"));
    size_t mark = vm_mark(vm);
    for (Value *item = NULL; sum->total && (item = py_next(vm, iterator)); vm_release(vm, mark))
        add_to_sum(vm, sum, item);
    if (py_failed(vm))
        return NULL;
    settle(vm, sum);
    return sum->total;
}

typedef struct Best {
    Value *item;
    Value *key;
} Best;

// The variant is the comparison by which an item beats the best so far.
static Value *builtin_extreme(Vm *vm, const Call *call) {
    const char *name = call->method->name;
    if (!call->rest.count)
        return py_raise(vm, "TypeError", "%s expected at least 1 argument, got 0", name);
    if (call->rest.count > 1 && arg_given(call, "default"))
        return py_raise(vm, "TypeError",
                        "Cannot specify a default for %s() with multiple positional arguments", name);
    Value *iterator =
        call->rest.count > 1 ? py_iterator_of(vm, call->rest) : py_iterate(vm, call->rest.items[0]);
    Value *key_function = arg(call, "key");
    Best *best = NEW(vm->heap, Best);
    size_t mark = vm_mark(vm);
    for (Value *item = NULL; (item = py_next(vm, iterator)); vm_release(vm, mark)) {
        Value *key = key_function ? py_call(vm, key_function, VALUES(item)) : item;
        bool beats = true;
        if (!key || (best->key &&
                     !py_truth(vm, py_binary(vm, (Operator)call->method->variant, key, best->key), &beats)))
            return NULL;
        if (beats)
            *best = (Best){item, key};
    }
    if (py_failed(vm))
        return NULL;
    if (best->item || arg_given(call, "default"))
        return best->item ? best->item : arg_or_none(call, "default");
    return py_raise(vm, "ValueError", "%s() iterable argument is empty", name);
}

// The variant is the truth that ends the search: true for `any`.
static Value *builtin_quantify(Vm *vm, const Call *call) {
    bool decisive = call->method->variant;
    Value *iterator = py_iterate(vm, arg_or_none(call, "iterable"));
    size_t mark = vm_mark(vm);
    for (Value *item = NULL; (item = py_next(vm, iterator)); vm_release(vm, mark)) {
        bool truth = false;
        if (!py_truth(vm, item, &truth))
            return NULL;
        if (truth == decisive)
            return py_bool(vm, decisive);
    }
    return py_failed(vm) ? NULL : py_bool(vm, !decisive);
}

static Value *builtin_sorted(Vm *vm, const Call *call) {
    Values items = {0};
    if (!py_to_values(vm, arg_or_none(call, "iterable"), &items))
        return NULL;
    return py_sort(vm, items, arg(call, "key"), arg_bool(call, "reverse")) ? py_list(vm, items) : NULL;
}

const Method reduction_builtins[] = {
    {"sum", "iterable: lazy, /, start: lazy = 0", builtin_sum},
    {"min", "*args, key = None, default: lazy = ...", builtin_extreme, 0, PY_LESS},
    {"max", "*args, key = None, default: lazy = ...", builtin_extreme, 0, PY_GREATER},
    {"any", "iterable: lazy, /", builtin_quantify, 0, true},
    {"all", "iterable: lazy, /", builtin_quantify, 0, false},
    {"sorted", "iterable, /, *, key = None, reverse: bool = False", builtin_sorted},
    {0},
};
