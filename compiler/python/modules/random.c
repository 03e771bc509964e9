// `random`, with the numbers that CPython draws for the same seed.
#include "compiler/python/modules/random.h"

#include "compiler/base/twister.h"

#include <math.h>

static Twister *twister_of(Vm *vm) {
    return vm_state(vm, &random_module, sizeof(Twister));
}

// From 0 up to `count`, which is positive, by drawing as many bits as that has until they fit.
static int64_t below(Vm *vm, int64_t count) {
    Twister *twister = twister_of(vm);
    int bits = 64 - __builtin_clzll((uint64_t)count);
    for (;;) {
        uint64_t drawn = twister_next(twister);
        drawn = bits <= 32 ? drawn >> (32 - bits)
                           : drawn | (uint64_t)(twister_next(twister) >> (64 - bits)) << 32;
        if (drawn < (uint64_t)count)
            return (int64_t)drawn;
    }
}

static Value *seed(Vm *vm, const Call *call) {
    Value *given = arg(call, "a");
    if (given && !py_is_int(given))
        return py_refuse(vm, "a seed that is no integer");
    *twister_of(vm) = (Twister){0};
    if (given)
        twister_seed_wide(twister_of(vm),
                          int_of(given) < 0 ? -(uint64_t)int_of(given) : (uint64_t)int_of(given));
    return vm->none;
}

static Value *uniform(Vm *vm, const Call *call) {
    double fraction = twister_real(twister_of(vm));
    if (!arg_exists(call, "a"))
        return py_float(vm, fraction);
    return py_float(vm, arg_float(call, "a") + (arg_float(call, "b") - arg_float(call, "a")) * fraction);
}

static Value *gauss(Vm *vm, const Call *call) {
    Twister *twister = twister_of(vm);
    double deviate = twister->spare;
    if (!twister->has_spare) {
        double angle = twister_real(twister) * 2 * M_PI;
        double radius = sqrt(-2 * log(1 - twister_real(twister)));
        deviate = cos(angle) * radius;
        twister->spare = sin(angle) * radius;
    }
    twister->has_spare = !twister->has_spare;
    return py_float(vm, arg_float(call, "mu") + deviate * arg_float(call, "sigma"));
}

static bool length_of(Vm *vm, Value *sequence, int64_t *length) {
    Value *found = py_length(vm, sequence);
    return found && py_to_int(vm, found, length);
}

static Value *one_of(Vm *vm, Value *sequence, const char *exception) {
    int64_t length = 0;
    if (!length_of(vm, sequence, &length) || length == 0)
        return py_raise(vm, exception, "Cannot choose from an empty sequence");
    return py_get_item(vm, sequence, py_int(vm, below(vm, length)));
}

static Value *choice(Vm *vm, const Call *call) {
    return one_of(vm, arg_or_none(call, "seq"), "IndexError");
}

static Value *randrange(Vm *vm, const Call *call) {
    return one_of(vm, py_call(vm, py_class(vm, &range_class), call->rest), "ValueError");
}

static Value *randint(Vm *vm, const Call *call) {
    Value *past = py_binary(vm, PY_ADD, arg(call, "b"), py_int(vm, 1));
    return past ? one_of(vm, py_range(vm, arg_int(call, "a"), int_of(past), 1), "ValueError") : NULL;
}

static Value *shuffle(Vm *vm, const Call *call) {
    Value *list = arg_or_none(call, "x");
    if (!py_is_list(list))
        return py_refuse(vm, "shuffling a %s", py_type_name(list));
    Values items = items_of(list);
    for (size_t i = items.count; i > 1; i--) {
        int64_t other = below(vm, (int64_t)i);
        Value *moved = items.items[other];
        items.items[other] = items.items[i - 1];
        items.items[i - 1] = moved;
    }
    return vm->none;
}

// CPython draws from a shrinking pool if that is smaller than a set of the picks, and else redraws repeats.
static Value *sample(Vm *vm, const Call *call) {
    Value *population = arg_or_none(call, "population");
    int64_t count = arg_int(call, "k");
    int64_t length = 0;
    if (py_is_set(population) || py_is_dict(population) || !length_of(vm, population, &length))
        return py_raise(vm, "TypeError", "Population must be a sequence");
    if (count < 0 || count > length)
        return py_raise(vm, "ValueError", "Sample larger than population or is negative");
    bool uses_pool = (double)length <= 21 + (count > 5 ? pow(4, ceil(log(3 * (double)count) / log(4))) : 0);
    Value *replaced = py_dict(vm); // what stands at each position that was drawn
    Values picks = {0};
    for (int64_t i = 0; i < count && context_may_continue(vm->context); i++) {
        Value *at = py_int(vm, below(vm, uses_pool ? length - i : length));
        while (!uses_pool && dict_get(vm, replaced, at))
            at = py_int(vm, below(vm, length));
        Value *last = py_int(vm, length - i - 1);
        PUSH(vm->heap, picks,
             py_get_item(vm, population, dict_get(vm, replaced, at) ? dict_get(vm, replaced, at) : at));
        dict_set(vm, replaced, at, dict_get(vm, replaced, last) ? dict_get(vm, replaced, last) : last);
    }
    return py_failed(vm) ? NULL : py_list(vm, picks);
}

bool random_running_weights(Vm *vm, Values weights, size_t count, double **running) {
    *running = NEW_ARRAY(vm->heap, double, weights.count);
    double total = 0;
    for (size_t i = 0; i < weights.count; i++) {
        double weight = 0;
        if (!py_to_float(vm, weights.items[i], &weight) || !(weight >= 0))
            return fail(vm->context, "ValueError", "a weight is negative or missing");
        total += weight;
        (*running)[i] = total;
    }
    return (weights.count == count && total > 0 && isfinite(total)) ||
           fail(vm->context, "ValueError", "each choice needs a weight, and their total must be above zero");
}

size_t random_weighted_position(const double *running, size_t count, double point) {
    size_t low = 0;
    size_t high = count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (point < running[middle])
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static Value *choices(Vm *vm, const Call *call) {
    Value *population = arg_or_none(call, "population");
    int64_t length = 0;
    double *running = NULL;
    if (!length_of(vm, population, &length) ||
        (arg(call, "weights") &&
         !random_running_weights(vm, arg_list(call, "weights"), (size_t)length, &running)))
        return NULL;
    Values picks = {0};
    for (int64_t i = 0; i < arg_int(call, "k") && context_may_continue(vm->context); i++) {
        double fraction = twister_real(twister_of(vm));
        size_t at = running
                        ? random_weighted_position(running, (size_t)length, fraction * running[length - 1])
                        : (size_t)(fraction * (double)length);
        PUSH(vm->heap, picks, py_get_item(vm, population, py_int(vm, (int64_t)at)));
    }
    return py_failed(vm) ? NULL : py_list(vm, picks);
}

static const Method members[] = {
    {"seed", "a = None", seed, METHOD_EFFECT},
    {"random", "", uniform, METHOD_EFFECT},
    {"uniform", "a: float, b: float", uniform, METHOD_EFFECT},
    {"gauss", "mu: float = 0.0, sigma: float = 1.0", gauss, METHOD_EFFECT},
    {"randrange", "*args", randrange, METHOD_EFFECT},
    {"randint", "a: int, b: int", randint, METHOD_EFFECT},
    {"choice", "seq", choice, METHOD_EFFECT},
    {"choices", "population, weights: list = None, *, k: int = 1", choices, METHOD_EFFECT},
    {"shuffle", "x", shuffle, METHOD_EFFECT},
    {"sample", "population, k: int", sample, METHOD_EFFECT},
    {0},
};

const Module random_module = {"random", TABLES(members)};
