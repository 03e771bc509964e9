// Computes the commonest calls of constants: comparisons, conversions and arithmetic.
#include "compiler/base/number.h"
#include "compiler/ir/decimal.h"
#include "compiler/ir/node.h"

#include <math.h>

// Whether each comparison holds when its first operand is less, equal or greater.
static const struct {
    Op op;
    bool holds[3];
} comparisons[] = {
    {OP_EQUAL, {false, true, false}},   {OP_NOT_EQUAL, {true, false, true}},
    {OP_LESS, {true, false, false}},    {OP_LESS_EQUAL, {true, true, false}},
    {OP_GREATER, {false, false, true}}, {OP_GREATER_EQUAL, {false, true, true}},
};

static Datum to_int(Datum value) {
    Datum result = datum_int(0);
    if (value.type == TYPE_BOOL)
        result.integer = value.boolean;
    else if (value.type == TYPE_TEXT)
        result.missing = !number_parse_int(value.text, &result.integer);
    else if (value.type == TYPE_DECIMAL)
        result.missing = !decimal_to_int(value.text, &result.integer);
    else if (value.real >= -0x1p63 && value.real < 0x1p63)
        result.integer = (int64_t)value.real;
    else
        result.missing = true;
    return result;
}

static Datum to_float(Datum value) {
    double parsed = 0;
    if (value.type == TYPE_TEXT)
        return datum_float(number_parse_float(value.text, &parsed) ? parsed : NAN);
    if (value.type == TYPE_DECIMAL)
        return datum_float(decimal_to_double(value.text));
    return datum_float(value.type == TYPE_BOOL ? value.boolean : (double)value.integer);
}

static const Expr *convert(Ir *ir, Arena *scratch, const Expr *call, Datum value) {
    if (call->op == OP_TO_INT)
        return ir_constant(ir, to_int(value));
    if (call->op == OP_TO_FLOAT)
        return ir_constant(ir, to_float(value));
    if (call->op == OP_TO_MICROS || call->op == OP_FROM_MICROS)
        return ir_constant(ir, (Datum){.type = call->type, .integer = value.integer});
    if ((call->op != OP_TO_TEXT && call->op != OP_TO_DECIMAL) || type_is_list(value.type))
        return NULL;
    Text digits = {scratch};
    datum_print(&digits, value);
    return ir_constant(ir, (Datum){.type = call->type, .text = text_str(&digits)});
}

// An overflow is left to run time, since it is an error only if a row reaches it.
static const Expr *compute_int(Ir *ir, Op op, int64_t a, int64_t b) {
    int64_t result = 0;
    if (op == OP_ADD)
        return __builtin_add_overflow(a, b, &result) ? NULL : ir_int(ir, result);
    if (op == OP_SUBTRACT)
        return __builtin_sub_overflow(a, b, &result) ? NULL : ir_int(ir, result);
    if (op == OP_MULTIPLY)
        return __builtin_mul_overflow(a, b, &result) ? NULL : ir_int(ir, result);
    if ((op == OP_NEGATE || op == OP_ABS) && a != INT64_MIN)
        return ir_int(ir, op == OP_NEGATE || a < 0 ? -a : a);
    if ((op != OP_FLOOR_DIVIDE && op != OP_MODULO) || (a == INT64_MIN && b == -1))
        return NULL;
    if (b == 0)
        return ir_missing(ir, TYPE_INT);
    return ir_int(ir, op == OP_MODULO ? floor_mod(a, b) : floor_div(a, b));
}

static const Expr *compute_float(Ir *ir, Op op, double a, double b) {
    if (op == OP_ADD || op == OP_SUBTRACT)
        return ir_float(ir, op == OP_ADD ? a + b : a - b);
    if (op == OP_MULTIPLY || op == OP_DIVIDE)
        return ir_float(ir, op == OP_MULTIPLY ? a * b : a / b);
    if (op == OP_NEGATE || op == OP_ABS)
        return ir_float(ir, op == OP_NEGATE ? -a : fabs(a));
    return op == OP_SQRT ? ir_float(ir, sqrt(a)) : NULL;
}

static bool is_among_choices(Exprs args) {
    for (size_t i = 1; i < args.count; i++) {
        if (datum_compare(args.items[0]->constant, args.items[i]->constant) == 0)
            return true;
    }
    return false;
}

const Expr *constant_call(Ir *ir, Arena *scratch, const Expr *call) {
    Datum first = call->args.items[0]->constant;
    Datum last = call->args.items[call->args.count - 1]->constant;
    for (size_t i = 0; i < COUNT_OF(comparisons); i++) {
        if (comparisons[i].op == call->op) {
            int order = datum_compare(first, last);
            return ir_bool(ir, comparisons[i].holds[(order >= 0) + (order > 0)]);
        }
    }
    if (call->op == OP_IN)
        return ir_bool(ir, is_among_choices(call->args));
    if (call->op == OP_NOT)
        return ir_bool(ir, !first.boolean);
    if (first.type != call->type || last.type != call->type)
        return convert(ir, scratch, call, first);
    if (call->type == TYPE_INT)
        return compute_int(ir, call->op, first.integer, last.integer);
    return call->type == TYPE_FLOAT ? compute_float(ir, call->op, first.real, last.real) : NULL;
}
