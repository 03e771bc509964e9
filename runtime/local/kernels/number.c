// Kernels for ops/number.def. The `row` functions serve operands that are held as text.
#include "compiler/base/number.h"
#include "compiler/ir/decimal.h"
#include "runtime/local/kernel.h"

#include <limits.h>
#include <math.h>

static int64_t no_integer(KernelCall *call, size_t row) {
    kernel_set_missing(call, row);
    return 0;
}

static int64_t overflowed(KernelCall *call, size_t row) {
    kernel_set_fault(call, row, &integer_overflow);
    return 0;
}

static void to_int(KernelCall *call) {
    Type from = call->operands[0]->column.type;
    if (from == TYPE_BOOL)
        FILL_UNARY(call, booleans, integers, a);
    else if (from == TYPE_FLOAT)
        FILL_UNARY(call, reals, integers, a >= -0x1p63 && a < 0x1p63 ? (int64_t)a : no_integer(call, i));
    else
        FILL_UNARY(call, integers, integers, a);
}

static Datum parse_int(KernelCall *call, const Datum *args) {
    int64_t value = 0;
    bool fits = args[0].type == TYPE_DECIMAL ? decimal_to_int(args[0].text, &value)
                                             : number_parse_int(args[0].text, &value);
    return fits ? datum_int(value) : datum_missing(call->expr->type);
}

static void to_float(KernelCall *call) {
    Type from = call->operands[0]->column.type;
    if (from == TYPE_BOOL)
        FILL_UNARY(call, booleans, reals, a);
    else if (from == TYPE_FLOAT)
        FILL_UNARY(call, reals, reals, a);
    else
        FILL_UNARY(call, integers, reals, (double)a);
}

static Datum parse_float(KernelCall *call, const Datum *args) {
    if (args[0].type == TYPE_DECIMAL)
        return datum_float(decimal_to_double(args[0].text));
    double value = 0;
    return number_parse_float(args[0].text, &value) ? datum_float(value) : datum_missing(call->expr->type);
}

static Datum to_decimal(KernelCall *call, const Datum *args) {
    datum_print(&call->text, args[0]);
    return kernel_text(call);
}

// Defines the kernels `name` and `name`_decimals.
#define ARITHMETIC(name, symbol, checked)                                                                    \
    static void name(KernelCall *call) {                                                                     \
        int64_t exact = 0;                                                                                   \
        if (call->expr->type == TYPE_FLOAT)                                                                  \
            FILL_BINARY(call, reals, reals, a symbol b);                                                     \
        else                                                                                                 \
            FILL_BINARY(call, integers, integers, checked(a, b, &exact) ? overflowed(call, i) : exact);      \
    }                                                                                                        \
    static Datum name##_decimals(KernelCall *call, const Datum *args) {                                      \
        bool fits = decimal_##name(&call->text, args[0].text, args[1].text);                                 \
        return fits ? kernel_text(call) : kernel_fail(call, &decimal_overflow);                              \
    }

ARITHMETIC(add, +, __builtin_add_overflow)
ARITHMETIC(subtract, -, __builtin_sub_overflow)
ARITHMETIC(multiply, *, __builtin_mul_overflow)

static void negate(KernelCall *call) {
    if (call->expr->type == TYPE_FLOAT)
        FILL_UNARY(call, reals, reals, -a);
    else
        FILL_UNARY(call, integers, integers, a == INT64_MIN ? overflowed(call, i) : -a);
}

static Datum negate_decimal(KernelCall *call, const Datum *args) {
    decimal_negate(&call->text, args[0].text);
    return kernel_text(call);
}

static void absolute(KernelCall *call) {
    if (call->expr->type == TYPE_FLOAT)
        FILL_UNARY(call, reals, reals, fabs(a));
    else
        FILL_UNARY(call, integers, integers, a == INT64_MIN ? overflowed(call, i) : a < 0 ? -a : a);
}

static Datum absolute_decimal(KernelCall *call, const Datum *args) {
    return decimal_sign(args[0].text) < 0 ? negate_decimal(call, args) : args[0];
}

static void sign(KernelCall *call) {
    if (call->expr->type == TYPE_FLOAT)
        FILL_UNARY(call, reals, reals, (a > 0) - (a < 0));
    else
        FILL_UNARY(call, integers, integers, (a > 0) - (a < 0));
}

static Datum sign_of_decimal(KernelCall *call, const Datum *args) {
    text_printf(&call->text, "%d", decimal_sign(args[0].text));
    return kernel_text(call);
}

static int64_t integer_quotient(KernelCall *call, size_t row, int64_t a, int64_t b) {
    if (b == 0)
        return no_integer(call, row);
    return a == INT64_MIN && b == -1 ? overflowed(call, row) : floor_div(a, b);
}

static void floor_divide(KernelCall *call) {
    if (call->expr->type == TYPE_FLOAT)
        FILL_BINARY(call, reals, reals, b == 0 ? a / b : float_floor_div(a, b));
    else
        FILL_BINARY(call, integers, integers, integer_quotient(call, i, a, b));
}

static void modulo(KernelCall *call) {
    if (call->expr->type == TYPE_FLOAT)
        FILL_BINARY(call, reals, reals, b == 0 ? NAN : float_floor_mod(a, b));
    else
        FILL_BINARY(call, integers, integers, b == 0 ? no_integer(call, i) : b == -1 ? 0 : floor_mod(a, b));
}

#define UNARY(name, cells, formula)                                                                          \
    static void name(KernelCall *call) {                                                                     \
        FILL_UNARY(call, cells, cells, formula);                                                             \
    }

#define BINARY(name, cells, formula)                                                                         \
    static void name(KernelCall *call) {                                                                     \
        FILL_BINARY(call, cells, cells, formula);                                                            \
    }

UNARY(to_float32, reals, (float)a)
UNARY(round_down, reals, floor(a))
UNARY(round_up, reals, ceil(a))
UNARY(round_to_even, reals, rint(a))
UNARY(square_root, reals, sqrt(a))
UNARY(exponential, reals, exp(a))
UNARY(natural_logarithm, reals, log(a))
UNARY(common_logarithm, reals, log10(a))
UNARY(sine, reals, sin(a))
UNARY(cosine, reals, cos(a))
UNARY(tangent, reals, tan(a))
UNARY(arcsine, reals, asin(a))
UNARY(arccosine, reals, acos(a))
BINARY(arctangent, reals, atan2(a, b))
BINARY(divide, reals, a / b)
BINARY(power, reals, pow(a, b))
BINARY(bit_and, integers, (a & b))
BINARY(bit_or, integers, a | b)
BINARY(bit_xor, integers, a ^ b)

static Datum format_fixed(KernelCall *call, const Datum *args) {
    if (args[1].integer < 0 || args[1].integer > INT_MAX / 2)
        return datum_missing(TYPE_TEXT);
    text_printf(&call->text, "%.*f", (int)args[1].integer, args[0].real);
    return kernel_text(call);
}

const Kernel number_kernels[OP_COUNT] = {
    [OP_TO_INT] = {.fill = to_int, .row = parse_int},
    [OP_TO_FLOAT] = {.fill = to_float, .row = parse_float},
    [OP_TO_DECIMAL] = {.row = to_decimal},
    [OP_TO_FLOAT32] = {.fill = to_float32},
    [OP_ADD] = {.fill = add, .row = add_decimals},
    [OP_SUBTRACT] = {.fill = subtract, .row = subtract_decimals},
    [OP_MULTIPLY] = {.fill = multiply, .row = multiply_decimals},
    [OP_NEGATE] = {.fill = negate, .row = negate_decimal},
    [OP_ABS] = {.fill = absolute, .row = absolute_decimal},
    [OP_SIGN] = {.fill = sign, .row = sign_of_decimal},
    [OP_DIVIDE] = {.fill = divide},
    [OP_FLOOR_DIVIDE] = {.fill = floor_divide},
    [OP_MODULO] = {.fill = modulo},
    [OP_POWER] = {.fill = power},
    [OP_FLOOR] = {.fill = round_down},
    [OP_CEIL] = {.fill = round_up},
    [OP_RINT] = {.fill = round_to_even},
    [OP_SQRT] = {.fill = square_root},
    [OP_EXP] = {.fill = exponential},
    [OP_LN] = {.fill = natural_logarithm},
    [OP_LOG10] = {.fill = common_logarithm},
    [OP_SIN] = {.fill = sine},
    [OP_COS] = {.fill = cosine},
    [OP_TAN] = {.fill = tangent},
    [OP_ASIN] = {.fill = arcsine},
    [OP_ACOS] = {.fill = arccosine},
    [OP_ATAN2] = {.fill = arctangent},
    [OP_BIT_AND] = {.fill = bit_and},
    [OP_BIT_OR] = {.fill = bit_or},
    [OP_BIT_XOR] = {.fill = bit_xor},
    [OP_FORMAT_FIXED] = {.row = format_fixed},
};
