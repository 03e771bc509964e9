// float.
#include "compiler/base/number.h"
#include "compiler/python/format.h"
#include "compiler/python/types/number.h"

#include <math.h>
#include <stdlib.h>

// Rounding to more digits than these changes nothing, and to fewer than those leaves nothing.
enum {
    MOST_DIGITS = 323,
    FEWEST_DIGITS = -308
};

static bool float_repr(Vm *vm, Value *self, Text *out) {
    (void)vm;
    number_add_float(out, float_of(self));
    return true;
}

static Value *float_from(Vm *vm, Value *value) {
    if (!value || value->cls == &float_class)
        return value;
    Value *special = py_find_special(vm, value, "__float__");
    if (special)
        return py_call(vm, special, NO_VALUES);
    if (SLOT(value->cls, resolve))
        return float_from(vm, py_resolve(vm, value));
    double number = 0;
    if (py_is_number(value) || py_find_special(vm, value, "__index__"))
        return py_to_float(vm, value, &number) ? py_float(vm, number) : NULL;
    if (!is_text_or_bytes(value))
        return py_raise(vm, "TypeError", "float() argument must be a string or a real number, not '%s'",
                        py_type_name(value));
    if (!number_parse_float(number_text_of(vm, value), &number))
        return py_raise(vm, "ValueError", "could not convert string to float: %s", py_show(vm, value));
    return py_float(vm, number);
}

static Value *float_construct(Vm *vm, const Call *call) {
    return float_from(vm, arg_or_none(call, "x"));
}

// Goes through decimal text, since the C library rounds the exact binary value, half to even.
static double round_magnitude(Vm *vm, double value, int digits) {
    if (digits >= 0)
        return strtod(arena_printf(vm->heap, "%.*f", digits, value), NULL);
    int kept = (int)strlen(arena_printf(vm->heap, "%.0f", trunc(value))) + digits;
    if (kept > 0)
        return strtod(arena_printf(vm->heap, "%.*e", kept - 1, value), NULL);
    double unit = strtod(arena_printf(vm->heap, "1e%d", -digits), NULL);
    return value > unit / 2 ? unit : 0;
}

static Value *float_round(Vm *vm, const Call *call) {
    double value = float_of(call->self);
    if (!arg(call, "ndigits"))
        return int_from_float(vm, nearbyint(value));
    int64_t digits = arg_int(call, "ndigits");
    if (!isfinite(value) || digits > MOST_DIGITS)
        return py_float(vm, value);
    double rounded = digits < FEWEST_DIGITS ? 0 : round_magnitude(vm, fabs(value), (int)digits);
    if (isinf(rounded))
        return py_raise(vm, "OverflowError", "rounded value too large to represent");
    return py_float(vm, copysign(rounded, value));
}

static Value *float_is_integer(Vm *vm, const Call *call) {
    double value = float_of(call->self);
    return py_bool(vm, isfinite(value) && value == floor(value));
}

static Value *float_as_integer_ratio(Vm *vm, const Call *call) {
    double scaled = float_of(call->self);
    int doublings = 0;
    for (; isfinite(scaled) && scaled != floor(scaled); doublings++)
        scaled *= 2;
    Value *numerator = int_from_float(vm, scaled);
    Value *denominator = py_binary(vm, PY_SHIFT_LEFT, py_int(vm, 1), py_int(vm, doublings));
    return numerator && denominator ? py_tuple(vm, VALUES(numerator, denominator)) : NULL;
}

static const Method float_methods[] = {
    {"is_integer", "", float_is_integer},
    {"as_integer_ratio", "", float_as_integer_ratio},
    {"__round__", "ndigits: int = None, /", float_round},
    {0},
};

const Class float_class = {
    .name = "float",
    .methods = TABLES(float_methods, number_methods),
    .unsupported = "fromhex hex",
    .constructor = &(const Method){"float", "x: lazy = 0, /", float_construct},
    .repr = float_repr,
    .format = format_float,
    .truth = number_truth,
    .hash = number_hash,
    .binary = number_binary,
    .unary = number_unary,
};
