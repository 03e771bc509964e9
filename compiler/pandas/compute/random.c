// `np.random`'s legacy functions, with the numbers that NumPy draws for the same seed. An array of them is
// literal rows.
#include "compiler/python/modules/random.h"

#include "compiler/base/twister.h"
#include "compiler/pandas/compute/cells.h"
#include "compiler/pandas/core/invoke.h"
#include "compiler/pandas/registry.h"
#include "compiler/pandas/select/choice.h"

#include <math.h>

enum {
    MOST_DRAWN = 10 * 1000 * 1000
};

typedef struct RandomState {
    Value base;
    Twister twister;
} RandomState;

static const Class state_class;

static Twister *twister_of(Vm *vm, const Call *call) {
    bool has_own = call->self && call->self->cls == &state_class;
    return has_own ? &((RandomState *)call->self)->twister : vm_state(vm, &state_class, sizeof(Twister));
}

static bool seed_twister(Vm *vm, const Call *call, Twister *twister) {
    *twister = (Twister){0};
    if (arg(call, "seed") && (uint64_t)arg_int(call, "seed") > UINT32_MAX)
        return fail(vm->context, "ValueError", "Seed must be between 0 and 2**32 - 1");
    if (arg(call, "seed"))
        twister_seed(twister, (uint32_t)arg_int(call, "seed"));
    return true;
}

static Value *seed(Vm *vm, const Call *call) {
    return none_if(vm, seed_twister(vm, call, twister_of(vm, call)));
}

// From 0 to `most`, by masking draws until one fits.
static int64_t up_to(Twister *twister, uint64_t most) {
    uint64_t drawn = 0;
    for (bool fits = most == 0; !fits; fits = drawn <= most) {
        drawn = twister_next(twister);
        drawn = most > UINT32_MAX ? drawn << 32 | twister_next(twister) : drawn;
        drawn &= UINT64_MAX >> __builtin_clzll(most);
    }
    return (int64_t)drawn;
}

// Marsaglia's polar method.
static double normal_deviate(Twister *twister) {
    twister->has_spare = !twister->has_spare;
    if (!twister->has_spare)
        return twister->spare;
    for (;;) {
        double x = 2 * twister_real(twister) - 1;
        double y = 2 * twister_real(twister) - 1;
        double square = x * x + y * y;
        if (square >= 1 || square == 0)
            continue;
        double scale = sqrt(-2 * log(square) / square);
        twister->has_spare = true;
        twister->spare = scale * x;
        return scale * y;
    }
}

// The shape that `size`, or the positional arguments, ask for.
typedef struct Size {
    Values dimensions; // none for a single value
    int64_t count;
} Size;

static bool size_of_call(Vm *vm, const Call *call, Size *size) {
    *size = (Size){arg_exists(call, "size") ? arg_list(call, "size") : call->rest, 1};
    for (size_t i = 0; i < size->dimensions.count; i++) {
        int64_t length = 0;
        if (!py_to_int(vm, size->dimensions.items[i], &length) || length < 0)
            return fail(vm->context, "ValueError", "negative dimensions are not allowed");
        if (__builtin_mul_overflow(size->count, length, &size->count) || size->count > MOST_DRAWN)
            return refuse(vm->context, "drawing more than %d random numbers at once", MOST_DRAWN);
    }
    return true;
}

static Value *shaped(Vm *vm, Frame *flat, Size size) {
    return frame_result(
        vm, size.dimensions.count > 1 ? frame_call(vm, flat, "reshape", size.dimensions, NO_KEYWORDS) : flat);
}

static Value *drawn_result(Vm *vm, Values values, Size size) {
    if (py_failed(vm))
        return NULL;
    return size.dimensions.count ? shaped(vm, array_of(vm, py_list(vm, values)), size) : values.items[0];
}

typedef enum Distribution {
    UNIFORM,
    NORMAL,
    LOGNORMAL,
    EXPONENTIAL,
} Distribution;

static double parameter(const Call *call, const char *name, double fallback) {
    return arg(call, name) ? arg_float(call, name) : fallback;
}

static double real_deviate(Twister *twister, const Call *call) {
    double low = parameter(call, "low", 0);
    switch ((Distribution)call->method->variant) {
    case NORMAL:
        return parameter(call, "loc", 0) + parameter(call, "scale", 1) * normal_deviate(twister);
    case LOGNORMAL:
        return exp(parameter(call, "mean", 0) + parameter(call, "sigma", 1) * normal_deviate(twister));
    case EXPONENTIAL:
        return parameter(call, "scale", 1) * -log(1 - twister_real(twister));
    case UNIFORM:
        break;
    }
    return low + (parameter(call, "high", 1) - low) * twister_real(twister);
}

static Value *draw_reals(Vm *vm, const Call *call) {
    Size size;
    Values values = {0};
    if (parameter(call, "scale", 1) < 0 || parameter(call, "sigma", 1) < 0)
        return py_raise(vm, "ValueError", "scale < 0");
    if (!size_of_call(vm, call, &size))
        return NULL;
    Twister *twister = twister_of(vm, call);
    for (int64_t i = 0; i < size.count; i++)
        PUSH(vm->heap, values, py_float(vm, real_deviate(twister, call)));
    return drawn_result(vm, values, size);
}

static Value *randint(Vm *vm, const Call *call) {
    int64_t low = arg(call, "high") ? arg_int(call, "low") : 0;
    int64_t high = arg_int(call, arg(call, "high") ? "high" : "low");
    Size size;
    Values values = {0};
    if (low >= high)
        return py_raise(vm, "ValueError", "low >= high");
    if (!size_of_call(vm, call, &size))
        return NULL;
    Twister *twister = twister_of(vm, call);
    for (int64_t i = 0; i < size.count; i++)
        PUSH(vm->heap, values,
             py_int(vm,
                    (int64_t)((uint64_t)low + (uint64_t)up_to(twister, (uint64_t)high - (uint64_t)low - 1))));
    return drawn_result(vm, values, size);
}

static Values shuffled_positions(Vm *vm, Twister *twister, int64_t count) {
    Values positions = {0};
    if (count > MOST_DRAWN)
        refuse(vm->context, "shuffling more than %d values", MOST_DRAWN);
    for (int64_t i = 0; i < count && !py_failed(vm); i++)
        PUSH(vm->heap, positions, py_int(vm, i));
    for (size_t i = positions.count; i > 1; i--) {
        int64_t other = up_to(twister, i - 1);
        Value *moved = positions.items[other];
        positions.items[other] = positions.items[i - 1];
        positions.items[i - 1] = moved;
    }
    return positions;
}

// A number stands for the range up to it.
static Frame *population_of(Vm *vm, Value *given, int64_t *length) {
    Frame *population = array_of(vm, py_is_int(given) ? py_range(vm, 0, int_of(given), 1) : given);
    return population && frame_length(vm, population, length) ? population : NULL;
}

static Value *permutation(Vm *vm, const Call *call) {
    int64_t length = 0;
    const Frame *population = population_of(vm, arg_or_none(call, "x"), &length);
    Value *positions = py_list(vm, shuffled_positions(vm, twister_of(vm, call), length));
    return py_failed(vm) ? NULL : frame_select(vm, population, positions, NULL, BY_POSITION);
}

static bool chosen_positions(Vm *vm, const Call *call, int64_t length, int64_t count, Values *positions) {
    Twister *twister = twister_of(vm, call);
    double *running = NULL;
    if (count > (arg_bool(call, "replace") && length ? count : length))
        return fail(vm->context, "ValueError", "Cannot take a larger sample than the population");
    if (!arg_bool(call, "replace")) {
        *positions = shuffled_positions(vm, twister, length);
        positions->count = (size_t)count;
        return arg(call, "p") ? refuse(vm->context, "np.random.choice with both p and replace=False")
                              : !py_failed(vm);
    }
    if (arg(call, "p") && (!random_running_weights(vm, arg_list(call, "p"), (size_t)length, &running) ||
                           fabs(running[length - 1] - 1) > 0x1p-26))
        return fail(vm->context, "ValueError", "probabilities do not sum to 1");
    for (int64_t i = 0; running && i < length; i++)
        running[i] /= running[length - 1];
    for (int64_t i = 0; i < count; i++)
        PUSH(vm->heap, *positions,
             py_int(vm, running ? (int64_t)random_weighted_position(running, (size_t)length,
                                                                    twister_real(twister))
                                : up_to(twister, (uint64_t)length - 1)));
    return true;
}

static Value *choice(Vm *vm, const Call *call) {
    int64_t length = 0;
    Size size;
    Values positions = {0};
    const Frame *population = population_of(vm, arg_or_none(call, "a"), &length);
    if (!population || !size_of_call(vm, call, &size) ||
        !chosen_positions(vm, call, length, size.count, &positions))
        return NULL;
    if (size.dimensions.count == 0)
        return frame_select(vm, population, positions.items[0], NULL, BY_POSITION);
    return shaped(vm, as_frame(frame_select(vm, population, py_list(vm, positions), NULL, BY_POSITION)),
                  size);
}

#define SIZE "size: list = None"

static const Method drawing_methods[] = {
    {"seed", "seed: int = None", seed, METHOD_EFFECT},
    {"rand", "*dimensions", draw_reals, METHOD_EFFECT, UNIFORM},
    {"random", SIZE, draw_reals, METHOD_EFFECT, UNIFORM},
    {"random_sample", SIZE, draw_reals, METHOD_EFFECT, UNIFORM},
    {"uniform", "low: float = 0.0, high: float = 1.0, " SIZE, draw_reals, METHOD_EFFECT, UNIFORM},
    {"randn", "*dimensions", draw_reals, METHOD_EFFECT, NORMAL},
    {"standard_normal", SIZE, draw_reals, METHOD_EFFECT, NORMAL},
    {"normal", "loc: float = 0.0, scale: float = 1.0, " SIZE, draw_reals, METHOD_EFFECT, NORMAL},
    {"lognormal", "mean: float = 0.0, sigma: float = 1.0, " SIZE, draw_reals, METHOD_EFFECT, LOGNORMAL},
    {"exponential", "scale: float = 1.0, " SIZE, draw_reals, METHOD_EFFECT, EXPONENTIAL},
    {"randint", "low: int, high: int = None, " SIZE, randint, METHOD_EFFECT},
    {"permutation", "x", permutation, METHOD_EFFECT},
    {"choice", "a, " SIZE ", replace: bool = True, p: list = None", choice, METHOD_EFFECT},
    {0},
};

static Value *construct_state(Vm *vm, const Call *call) {
    RandomState *state = NEW_VALUE(vm, RandomState, &state_class);
    return seed_twister(vm, call, &state->twister) ? &state->base : NULL;
}

static const Class state_class = {"RandomState", "numpy.random", .methods = TABLES(drawing_methods)};

static const Method state_functions[] = {
    {"RandomState", "seed: int = None", construct_state},
    {0},
};

const Module numpy_random_module = {"numpy.random", TABLES(drawing_methods, state_functions)};
