// Python's arithmetic on ints and floats.
#include "compiler/python/types/number.h"

#include "compiler/base/number.h"

#include <math.h>
#include <unicode/uchar.h>

#define HASH_BITS 61
#define HASH_MODULUS ((UINT64_C(1) << HASH_BITS) - 1)
#define HASH_OF_INFINITY 314159

bool py_is_int(const Value *value) {
    return value_is(value, &int_class);
}

bool py_is_bool(const Value *value) {
    return value_is(value, &bool_class);
}

bool py_is_float(const Value *value) {
    return value_is(value, &float_class);
}

bool py_is_number(const Value *value) {
    return py_is_int(value) || py_is_float(value);
}

int64_t int_of(const Value *value) {
    return ((const Int *)value)->value;
}

double float_of(const Value *value) {
    return py_is_int(value) ? (double)int_of(value) : ((const Float *)value)->value;
}

Value *py_bool(Vm *vm, bool value) {
    return value ? vm->true_value : vm->false_value;
}

Value *py_float(Vm *vm, double value) {
    Float *number = NEW_VALUE(vm, Float, &float_class);
    number->value = value;
    return &number->base;
}

Value *refuse_overflow(Vm *vm) {
    refuse(vm->context, "an integer beyond 64 bits");
    return py_hint(vm, "use a float if the exact digits do not matter");
}

Value *int_from_float(Vm *vm, double value) {
    if (isnan(value))
        return py_raise(vm, "ValueError", "cannot convert float NaN to integer");
    if (isinf(value))
        return py_raise(vm, "OverflowError", "cannot convert float infinity to integer");
    return value >= -0x1p63 && value < 0x1p63 ? py_int(vm, (int64_t)value) : refuse_overflow(vm);
}

Str number_text_of(Vm *vm, const Value *value) {
    Str text = text_of(value);
    if (!py_is_str(value) || ((const String *)value)->length == text.length)
        return text;
    Text ascii = {vm->heap};
    for (size_t offset = 0; offset < text.length;) {
        int32_t rune = utf8_next(text, &offset);
        int32_t digit = u_charDigitValue(rune);
        text_add_rune(&ascii, digit >= 0 ? '0' + digit : u_isUWhiteSpace(rune) ? ' ' : rune);
    }
    return text_str(&ascii);
}

// Rounds once, where converting both operands first would round three times.
static double divide_exactly(int64_t a, int64_t b) {
    if (!a)
        return b < 0 ? -0.0 : 0.0;
    int shift = 63 + __builtin_clzll(magnitude(a));
    unsigned __int128 scaled = (unsigned __int128)magnitude(a) << shift;
    unsigned __int128 quotient = scaled / magnitude(b) | (scaled % magnitude(b) != 0);
    double result = ldexp((double)quotient, -shift);
    return (a < 0) != (b < 0) ? -result : result;
}

static Value *float_power(Vm *vm, double a, double b) {
    if (a == 0 && b < 0 && isfinite(b))
        return py_raise(vm, "ZeroDivisionError", "0.0 cannot be raised to a negative power");
    bool finite = isfinite(a) && isfinite(b);
    if (finite && a < 0 && b != floor(b))
        return py_refuse(vm, "complex numbers, such as a fractional power of a negative number");
    double result = pow(a, b);
    if (finite && isinf(result))
        return py_raise(vm, "OverflowError", "(34, 'Numerical result out of range')");
    return py_float(vm, result);
}

static Value *int_power(Vm *vm, int64_t base, int64_t exponent) {
    if (exponent < 0)
        return float_power(vm, (double)base, (double)exponent);
    int64_t result = 1;
    for (; exponent; exponent >>= 1) {
        if (exponent & 1 && __builtin_mul_overflow(result, base, &result))
            return refuse_overflow(vm);
        if (exponent > 1 && __builtin_mul_overflow(base, base, &base))
            return refuse_overflow(vm);
    }
    return py_int(vm, result);
}

static Value *int_shift(Vm *vm, Operator op, int64_t a, int64_t count) {
    if (count < 0)
        return py_raise(vm, "ValueError", "negative shift count");
    if (op == PY_SHIFT_RIGHT || !a)
        return py_int(vm, a >> (count < 63 ? count : 63));
    int64_t result = 0;
    if (count > 63 || __builtin_mul_overflow(a, UINT64_C(1) << count, &result))
        return refuse_overflow(vm);
    return py_int(vm, result);
}

static Value *int_binary(Vm *vm, Operator op, int64_t a, int64_t b) {
    int64_t result = 0;
    switch (op) {
    case PY_ADD:
        return __builtin_add_overflow(a, b, &result) ? refuse_overflow(vm) : py_int(vm, result);
    case PY_SUBTRACT:
        return __builtin_sub_overflow(a, b, &result) ? refuse_overflow(vm) : py_int(vm, result);
    case PY_MULTIPLY:
        return __builtin_mul_overflow(a, b, &result) ? refuse_overflow(vm) : py_int(vm, result);
    case PY_DIVIDE:
        return b ? py_float(vm, divide_exactly(a, b)) : py_raise(vm, "ZeroDivisionError", "division by zero");
    case PY_FLOOR_DIVIDE:
        if (!b)
            return py_raise(vm, "ZeroDivisionError", "integer division or modulo by zero");
        return a == INT64_MIN && b == -1 ? refuse_overflow(vm) : py_int(vm, floor_div(a, b));
    case PY_MODULO:
        if (!b)
            return py_raise(vm, "ZeroDivisionError", "integer modulo by zero");
        return py_int(vm, b == -1 ? 0 : floor_mod(a, b));
    case PY_POWER:
        return int_power(vm, a, b);
    case PY_SHIFT_LEFT:
    case PY_SHIFT_RIGHT:
        return int_shift(vm, op, a, b);
    case PY_AND:
        return py_int(vm, a & b);
    case PY_OR:
        return py_int(vm, a | b);
    case PY_XOR:
        return py_int(vm, a ^ b);
    default:
        return operator_compares(op) ? py_ordered(vm, op, (a > b) - (a < b)) : vm->not_implemented;
    }
}

static Value *float_binary(Vm *vm, Operator op, double a, double b) {
    switch (op) {
    case PY_ADD:
        return py_float(vm, a + b);
    case PY_SUBTRACT:
        return py_float(vm, a - b);
    case PY_MULTIPLY:
        return py_float(vm, a * b);
    case PY_DIVIDE:
        return b != 0 ? py_float(vm, a / b) : py_raise(vm, "ZeroDivisionError", "float division by zero");
    case PY_FLOOR_DIVIDE:
        if (b == 0)
            return py_raise(vm, "ZeroDivisionError", "float floor division by zero");
        return py_float(vm, float_floor_div(a, b));
    case PY_MODULO:
        if (b == 0)
            return py_raise(vm, "ZeroDivisionError", "float modulo by zero");
        return py_float(vm, float_floor_mod(a, b));
    case PY_POWER:
        return float_power(vm, a, b);
    default:
        return vm->not_implemented;
    }
}

// At most one of them is an int, and it is compared exactly.
static Value *compare_floats(Vm *vm, Operator op, const Value *left, const Value *right) {
    double a = float_of(left);
    double b = float_of(right);
    if (isnan(a) || isnan(b))
        return py_bool(vm, op == PY_NOT_EQUAL);
    if (a != b || (!py_is_int(left) && !py_is_int(right)))
        return py_ordered(vm, op, (a > b) - (a < b));
    __int128 exact_a = py_is_int(left) ? int_of(left) : (__int128)a;
    __int128 exact_b = py_is_int(right) ? int_of(right) : (__int128)b;
    return py_ordered(vm, op, (exact_a > exact_b) - (exact_a < exact_b));
}

Value *number_binary(Vm *vm, Operator op, Value *left, Value *right) {
    if (py_is_int(left) && py_is_int(right)) {
        Value *result = int_binary(vm, op, int_of(left), int_of(right));
        bool logical = (op == PY_AND || op == PY_OR || op == PY_XOR) && py_is_bool(left) && py_is_bool(right);
        return logical ? py_bool(vm, int_of(result)) : result;
    }
    if (!py_is_number(left) || !py_is_number(right))
        return vm->not_implemented;
    if (operator_compares(op))
        return compare_floats(vm, op, left, right);
    return float_binary(vm, op, float_of(left), float_of(right));
}

Value *number_unary(Vm *vm, UnaryOperator op, Value *self) {
    if (py_is_float(self)) {
        double value = float_of(self);
        if (op == PY_INVERT)
            return vm->not_implemented;
        return py_float(vm, op == PY_ABS ? fabs(value) : op == PY_NEGATE ? -value : value);
    }
    int64_t value = int_of(self);
    if (op == PY_NEGATE || (op == PY_ABS && value < 0))
        return int_binary(vm, PY_SUBTRACT, 0, value);
    return py_int(vm, op == PY_INVERT ? ~value : value);
}

bool number_truth(Vm *vm, Value *self, bool *truth) {
    (void)vm;
    *truth = float_of(self) != 0;
    return true;
}

// A finite magnitude modulo the prime 2**61 - 1, in which doubling is a rotation.
static uint64_t reduce_float(double value) {
    int exponent = 0;
    uint64_t mantissa = (uint64_t)ldexp(frexp(value, &exponent), 53);
    int64_t turn = floor_mod(exponent - 53, HASH_BITS);
    return (mantissa << turn & HASH_MODULUS) | mantissa >> (HASH_BITS - turn);
}

bool number_hash(Vm *vm, Value *self, uint64_t *hash) {
    (void)vm;
    double value = float_of(self);
    if (py_is_int(self))
        *hash = magnitude(int_of(self)) % HASH_MODULUS;
    else if (isnan(value))
        *hash = hash_of_address(self);
    else
        *hash = isinf(value) ? HASH_OF_INFINITY : reduce_float(fabs(value));
    if (value < 0)
        *hash = *hash == 1 ? (uint64_t)-2 : -*hash;
    return true;
}

static Value *number_real(Vm *vm, const Call *call) {
    return number_unary(vm, PY_PLUS, call->self);
}

static Value *number_imag(Vm *vm, const Call *call) {
    return py_is_int(call->self) ? py_int(vm, 0) : py_float(vm, 0);
}

const Method number_methods[] = {
    {"real", "", number_real, METHOD_PROPERTY},
    {"imag", "", number_imag, METHOD_PROPERTY},
    {"conjugate", "", number_real},
    {0},
};
