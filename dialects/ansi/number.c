// Arithmetic in standard SQL, kept inside each function's domain.
#include "dialects/ansi/ansi.h"

#include <math.h>

bool operands_are_finite(const Call *call) {
    for (size_t i = 0; i < call->args.count; i++) {
        if (!call->args.items[i]->finite)
            return false;
    }
    return true;
}

// Small enough, if it is an integer, to be doubled.
bool second_is_positive(const Call *call) {
    const Datum *second = call_constant(call, 1);
    if (second && second->type == TYPE_FLOAT)
        return second->real > 0 && isfinite(second->real);
    return second && second->type == TYPE_INT && second->integer > 0 && second->integer < INT64_MAX / 2;
}

static bool either_is_finite(const Call *call) {
    return call->args.items[0]->finite || call->args.items[1]->finite;
}

static bool is_scale(const Call *call, size_t index) {
    const Datum *factor = call_constant(call, index);
    return factor && factor->type == TYPE_FLOAT && factor->real != 0 && isfinite(factor->real);
}

static bool product_is_a_number(const Call *call) {
    return operands_are_finite(call) || is_scale(call, 0) || is_scale(call, 1);
}

static bool divides_by_scale(const Call *call) {
    return is_scale(call, 1);
}

static const Sql *nonzero_divisor(const Call *call) {
    const Sql *divisor = call->args.items[1];
    return second_is_positive(call) ? divisor : SQL(call->writer, "CASE WHEN $0 <> 0 THEN $0 END", divisor);
}

static const Sql *build_int_floor_divide(const Call *call) {
    Writer *writer = call->writer;
    const Sql *dividend = call->args.items[0];
    const Sql *divisor = nonzero_divisor(call);
    const Sql *quotient = IDIOM(writer, QUOTIENT, dividend, divisor);
    const char *pattern = second_is_positive(call) ? "$2 - CAST($0 % $1 < 0 AS $n)"
                                                   : "$2 - CAST(sign($0 % $1) = -sign($1) AS $n)";
    return SQL(writer, pattern, dividend, divisor, quotient);
}

// By -1, the smallest integer overflows on the way to its remainder.
static const Sql *build_int_modulo(const Call *call) {
    return SQL(call->writer,
               "CASE WHEN $1 = 0 THEN NULL WHEN $1 = -1 THEN $0 * 0 "
               "WHEN sign($0 % $1) = -sign($1) THEN $0 % $1 + $1 ELSE $0 % $1 END",
               call->args.items[0], call->args.items[1]);
}

// These two follow CPython, which starts from `fmod` so as to be exact.
static const Sql *float_remainder(const Call *call) {
    return call_share(call, IDIOM(call->writer, REMAINDER, call->args.items[0], call->args.items[1]));
}

static const Sql *build_float_modulo(const Call *call) {
    return SQL(call->writer,
               "CASE WHEN $0 = 0 THEN sign($1) * abs($0) WHEN ($0 < 0) <> ($1 < 0) THEN $0 + $1 ELSE $0 END",
               float_remainder(call), call->args.items[1]);
}

static const Sql *build_float_floor_divide(const Call *call) {
    Writer *writer = call->writer;
    const Sql *divisor = call->args.items[1];

    const Sql *nearly = SQL(writer, "($0 - $2) / $3 - CAST($2 <> 0 AND ($2 < 0) <> ($1 < 0) AS $n)",
                            call->args.items[0], divisor, float_remainder(call), nonzero_divisor(call));
    const Sql *whole = SQL(writer, "floor($0) + CAST($0 > floor($0) + 0.5 AS $n)", nearly);
    if (second_is_positive(call))
        return whole;
    const Sql *by_zero = call_translate(call, ir_call(writer->ir, OP_DIVIDE, call->exprs));
    return SQL(writer, "CASE WHEN $0 = 0 THEN $1 ELSE $2 END", divisor, by_zero, whole);
}

#define IF_FINITE(call) "CASE WHEN abs($0) < " INFINITY_SQL " THEN " call " END"
#define LOGARITHM(name) "CASE WHEN $0 > 0 THEN " name "($0) WHEN $0 = 0 THEN -" INFINITY_SQL " END"

const Rule ansi_number[] = {
    {OP_TO_INT, "CAST($0 AS $n)", TYPE_BOOL},
    {OP_TO_INT, "$0", TYPE_INT},
    {OP_TO_FLOAT, "CAST(CAST($0 AS $n) AS $f)", TYPE_BOOL},
    {OP_TO_FLOAT, "CAST($0 AS $f)", TYPE_INT},
    {OP_TO_FLOAT, "CAST($0 AS $f)", TYPE_DECIMAL},
    {OP_TO_DECIMAL, "CAST($0 AS DECIMAL(19, 0))"},
    {OP_ADD, "$0 + $1", .when = either_is_finite, .flags = PASSES_NAN},
    {OP_ADD, "$0 + $1", TYPE_FLOAT, .flags = MAKES_NAN | PASSES_NAN},
    {OP_ADD, "$0 + $1"},
    {OP_SUBTRACT, "$0 - $1", .when = either_is_finite, .flags = PASSES_NAN},
    {OP_SUBTRACT, "$0 - $1", TYPE_FLOAT, .flags = MAKES_NAN | PASSES_NAN},
    {OP_SUBTRACT, "$0 - $1"},
    {OP_MULTIPLY, "$0 * $1", TYPE_FLOAT, product_is_a_number, .flags = PASSES_NAN},
    {OP_MULTIPLY, "$0 * $1", TYPE_FLOAT, .flags = MAKES_NAN | PASSES_NAN},
    {OP_MULTIPLY, "$0 * $1"},
    {OP_NEGATE, "-$0", TYPE_FLOAT, .flags = PASSES_NAN},
    {OP_NEGATE, "-$0"},
    {OP_ABS, "abs($0)", TYPE_FLOAT, .flags = PASSES_NAN},
    {OP_ABS, "abs($0)"},
    {OP_SIGN, "CAST(sign($0) AS $i)", TYPE_INT},
    {OP_SIGN, "CAST(sign($0) AS $f)", TYPE_FLOAT},
    {OP_SIGN, "CAST(sign($0) AS DECIMAL(1, 0))"},
    {OP_DIVIDE, "$0 / $1", .when = divides_by_scale, .flags = PASSES_NAN},
    // The angle has the sign of the zero.
    {OP_DIVIDE, "CASE WHEN $1 = 0 THEN atan2($1, -1) * " INFINITY_SQL " * $0 ELSE $0 / $1 END",
     .flags = MAKES_NAN | PASSES_NAN},
    {OP_FLOOR_DIVIDE, .type = TYPE_INT, .build = build_int_floor_divide},
    {OP_FLOOR_DIVIDE, .type = TYPE_FLOAT, .build = build_float_floor_divide},
    {OP_MODULO, "($0 % $1 + $1) % $1", TYPE_INT, second_is_positive},
    {OP_MODULO, .type = TYPE_INT, .build = build_int_modulo},
    {OP_MODULO, .type = TYPE_FLOAT, .build = build_float_modulo},
    {OP_FLOOR, "floor($0)", .flags = PASSES_NAN},
    {OP_CEIL, "ceil($0)", .flags = PASSES_NAN},
    {OP_SQRT, "CASE WHEN $0 >= 0 THEN sqrt($0) END"},
    {OP_LN, LOGARITHM("ln")},
    {OP_LOG10, LOGARITHM("log10")},
    {OP_SIN, IF_FINITE("sin($0)")},
    {OP_COS, IF_FINITE("cos($0)")},
    {OP_TAN, IF_FINITE("tan($0)")},
    {OP_ASIN, "CASE WHEN abs($0) <= 1 THEN asin($0) END"},
    {OP_ACOS, "CASE WHEN abs($0) <= 1 THEN acos($0) END"},
    {OP_ATAN2, "atan2($0, $1)"},
    {OP_BIT_AND, "$0 & $1"},
    {OP_BIT_OR, "$0 | $1"},
    {0},
};
