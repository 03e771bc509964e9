// Exact operations on floats, for an engine that has little more than IEEE arithmetic.
#include "dialects/ansi/portable.h"

#include <float.h>
#include <math.h>

// The divisor is split in two halves, whose products with a small quotient are exact. So are those of whole
// numbers that a float can count to. A quotient that was rounded up leaves a remainder of the wrong sign.
const Sql *portable_remainder(const Call *call) {
    Writer *writer = call->writer;
    const Sql *dividend = call->args.items[0];
    const Sql *divisor = call->args.items[1];
    const Sql *quotient = SQL(
        writer, "CASE WHEN abs($0) < " INFINITY_SQL " THEN trunc($0 / nullif($1, 0)) END", dividend, divisor);
    const Sql *high = SQL(writer, "$0 * 134217729 - ($0 * 134217729 - $0)", divisor);
    const Sql *rest = SQL(writer, "$0 - $2 * $3 - $2 * ($1 - $3)", dividend, divisor, quotient, high);
    const Sql *is_exact = SQL(writer, "abs($2) < 67108864 OR ($1 = trunc($1) AND abs($0) < 4503599627370496)",
                              dividend, divisor, quotient);
    const Sql *remainder = SQL(writer,
                               "CASE WHEN abs($0) < abs($1) THEN $0 WHEN sign($2) = -sign($0) THEN $2 + "
                               "sign($0) * abs($1) ELSE $2 END",
                               dividend, divisor, rest);
    return portable_only_if(call, is_exact, remainder, "a float is divided into too many parts");
}

// Rounds to a multiple of binary32's last place. The logarithm can be off by one only beside a power of two,
// which the value rounds to either way.
static const Expr *round_to_float32(Ir *ir, Exprs operands) {
    const Expr *value = operands.items[0];
    const Expr *size =
        IR(ir, LEAST, IR(ir, GREATEST, IR(ir, ABS, value), ir_float(ir, FLT_MIN)), ir_float(ir, FLT_MAX));
    const Expr *exponent = IR(ir, FLOOR, IR(ir, DIVIDE, IR(ir, LN, size), ir_float(ir, M_LN2)));
    const Expr *place =
        IR(ir, POWER, ir_float(ir, 2), IR(ir, SUBTRACT, exponent, ir_float(ir, FLT_MANT_DIG - 1)));
    const Expr *rounded = IR(ir, MULTIPLY, IR(ir, RINT, IR(ir, DIVIDE, value, place)), place);
    return ir_if(ir, IR(ir, GREATER, IR(ir, ABS, rounded), ir_float(ir, FLT_MAX)),
                 IR(ir, MULTIPLY, value, ir_float(ir, INFINITY)), rounded);
}

const Rule portable_floats[] = {
    {OP_TO_FLOAT32, .rewrite = round_to_float32},
    {OP_EXP, "CASE WHEN $0 > 709.782712893384 THEN " INFINITY_SQL " ELSE exp($0) END"},
    {OP_RINT,
     "CASE WHEN $0 - floor($0) < 0.5 OR ($0 - floor($0) = 0.5 AND floor($0) / 2 = floor($0 / 2)) "
     "THEN floor($0) ELSE ceil($0) END",
     .flags = PASSES_NAN},
    {0},
};
