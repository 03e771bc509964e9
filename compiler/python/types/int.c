// int and bool.
#include "compiler/python/format.h"
#include "compiler/python/types/number.h"

#include <ctype.h>
#include <inttypes.h>

static bool int_repr(Vm *vm, Value *self, Text *out) {
    (void)vm;
    text_printf(out, "%" PRId64, int_of(self));
    return true;
}

static int digit_value(char byte) {
    int lower = tolower((unsigned char)byte);
    return isdigit(lower) ? lower - '0' : lower >= 'a' && lower <= 'z' ? lower - 'a' + 10 : INT8_MAX;
}

static Str strip_blanks(Str text) {
    while (text.length && isspace((unsigned char)text.bytes[0]))
        text = str_slice(text, 1, text.length);
    while (text.length && isspace((unsigned char)text.bytes[text.length - 1]))
        text.length--;
    return text;
}

// Steps past "0x", "0o" or "0b" if it suits the base, and returns the base that is meant.
static int64_t read_prefix(Str *text, int64_t base) {
    int letter = text->length > 2 && text->bytes[0] == '0' ? tolower((unsigned char)text->bytes[1]) : 0;
    int64_t named = letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 0;
    if (named && (base == 0 || base == named)) {
        *text = str_slice(*text, text->bytes[2] == '_' ? 3 : 2, text->length);
        return named;
    }
    if (base == 0) // a literal that starts with 0 has no other digit
        return str_starts_with(*text, STR("0")) ? 1 : 10;
    return base;
}

// NULL with no error if the text is no integer.
static Value *parse_int(Vm *vm, Str text, int64_t base) {
    text = strip_blanks(text);
    bool negative = str_starts_with(text, STR("-"));
    if (negative || str_starts_with(text, STR("+")))
        text = str_slice(text, 1, text.length);
    base = read_prefix(&text, base);
    int64_t value = 0;
    bool overflow = false;
    bool after_digit = false;
    for (size_t i = 0; i < text.length; i++) {
        int digit = digit_value(text.bytes[i]);
        if (digit >= base && !(after_digit && text.bytes[i] == '_'))
            return NULL;
        after_digit = digit < base;
        if (after_digit)
            overflow |= __builtin_mul_overflow(value, base, &value) ||
                        __builtin_add_overflow(value, negative ? -digit : digit, &value);
    }
    if (!after_digit)
        return NULL;
    return overflow ? refuse_overflow(vm) : py_int(vm, value);
}

static Value *int_from_text(Vm *vm, Value *text, int64_t base) {
    if (base < 0 || base == 1 || base > 36)
        return py_raise(vm, "ValueError", "int() base must be >= 2 and <= 36, or 0");
    Value *parsed = parse_int(vm, number_text_of(vm, text), base);
    if (parsed || py_failed(vm))
        return parsed;
    return py_raise(vm, "ValueError", "invalid literal for int() with base %" PRId64 ": %s", base,
                    py_show(vm, text));
}

static Value *int_from(Vm *vm, Value *value) {
    if (!value)
        return NULL;
    Value *special = py_find_special(vm, value, "__int__");
    if (special)
        return py_call(vm, special, NO_VALUES);
    if (SLOT(value->cls, resolve))
        return int_from(vm, py_resolve(vm, value));
    if (py_is_float(value))
        return int_from_float(vm, float_of(value));
    if (is_text_or_bytes(value))
        return int_from_text(vm, value, 10);
    int64_t index = 0;
    if (py_is_int(value) || py_find_special(vm, value, "__index__"))
        return py_to_int(vm, value, &index) ? py_int(vm, index) : NULL;
    return py_raise(vm, "TypeError",
                    "int() argument must be a string, a bytes-like object or a real number, not '%s'",
                    py_type_name(value));
}

static Value *int_construct(Vm *vm, const Call *call) {
    if (!arg_given(call, "base"))
        return int_from(vm, arg_or_none(call, "x"));
    Value *text = py_resolve(vm, arg_or_none(call, "x"));
    if (text && !is_text_or_bytes(text))
        return py_raise(vm, "TypeError", "int() can't convert non-string with explicit base");
    return text ? int_from_text(vm, text, arg_int(call, "base")) : NULL;
}

static Value *int_bit_length(Vm *vm, const Call *call) {
    uint64_t bits = magnitude(int_of(call->self));
    return py_int(vm, bits ? 64 - __builtin_clzll(bits) : 0);
}

static Value *int_bit_count(Vm *vm, const Call *call) {
    return py_int(vm, __builtin_popcountll(magnitude(int_of(call->self))));
}

static Value *int_is_integer(Vm *vm, const Call *call) {
    (void)call;
    return vm->true_value;
}

static Value *int_numerator(Vm *vm, const Call *call) {
    return py_int(vm, int_of(call->self));
}

static Value *int_denominator(Vm *vm, const Call *call) {
    (void)call;
    return py_int(vm, 1);
}

static Value *int_as_integer_ratio(Vm *vm, const Call *call) {
    return py_tuple(vm, VALUES(int_numerator(vm, call), int_denominator(vm, call)));
}

static Value *int_round(Vm *vm, const Call *call) {
    int64_t digits = arg(call, "ndigits") ? arg_int(call, "ndigits") : 0;
    if (digits < -19)
        return py_int(vm, 0);
    __int128 unit = 1;
    for (; digits < 0; digits++)
        unit *= 10;
    __int128 units = magnitude(int_of(call->self)) / unit;
    __int128 twice_rest = 2 * (magnitude(int_of(call->self)) % unit);
    units += twice_rest > unit || (twice_rest == unit && units % 2);
    __int128 rounded = (int_of(call->self) < 0 ? -units : units) * unit;
    return rounded == (int64_t)rounded ? py_int(vm, (int64_t)rounded) : refuse_overflow(vm);
}

static const Method int_methods[] = {
    {"bit_length", "", int_bit_length},
    {"bit_count", "", int_bit_count},
    {"is_integer", "", int_is_integer},
    {"numerator", "", int_numerator, METHOD_PROPERTY},
    {"denominator", "", int_denominator, METHOD_PROPERTY},
    {"as_integer_ratio", "", int_as_integer_ratio},
    {"__round__", "ndigits: int = None, /", int_round},
    {0},
};

const Class int_class = {
    .name = "int",
    .methods = TABLES(int_methods, number_methods),
    .unsupported = "from_bytes to_bytes",
    .constructor = &(const Method){"int", "x: lazy = 0, /, base: int = 10", int_construct},
    .repr = int_repr,
    .format = format_int,
    .truth = number_truth,
    .hash = number_hash,
    .binary = number_binary,
    .unary = number_unary,
};

static bool bool_repr(Vm *vm, Value *self, Text *out) {
    (void)vm;
    text_add(out, int_of(self) ? "True" : "False");
    return true;
}

static Value *bool_construct(Vm *vm, const Call *call) {
    return py_bool(vm, arg_bool(call, "x"));
}

const Class bool_class = {
    .name = "bool",
    .base = &int_class,
    .constructor = &(const Method){"bool", "x: bool = False, /", bool_construct},
    .repr = bool_repr,
};
