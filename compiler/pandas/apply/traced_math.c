// The `math` module on values that vary. NaN passes through, and a number outside a domain raises.
#include "compiler/pandas/apply/traced.h"

#include <math.h>

// The largest number whose exponential is finite.
static const double largest_exponent = 709.782712893384;

// The arguments as floats. False, with no error, unless there are `count` and all are numbers.
static bool floats_of(Vm *vm, const Call *call, size_t count, const Expr **floats) {
    for (size_t i = 0; i < count && call->rest.count == count; i++) {
        const Expr *number = traced_number(vm, call->rest.items[i]);
        if (!number)
            return false;
        floats[i] = ir_cast(vm->ir, number, TYPE_FLOAT);
    }
    return call->rest.count == count;
}

static const Expr *is_infinite(Ir *ir, const Expr *number) {
    return ir_is_true(ir, IR(ir, EQUAL, IR(ir, ABS, number), ir_float(ir, INFINITY)));
}

static const Expr *outside_domain(Ir *ir, Op op, const Expr *x) {
    if (op == OP_SQRT)
        return IR(ir, LESS, x, ir_int(ir, 0));
    if (op == OP_LN || op == OP_LOG10)
        return IR(ir, LESS_EQUAL, x, ir_int(ir, 0));
    if (op == OP_ASIN || op == OP_ACOS)
        return IR(ir, GREATER, IR(ir, ABS, x), ir_int(ir, 1));
    return op == OP_SIN || op == OP_COS || op == OP_TAN ? is_infinite(ir, x) : ir_bool(ir, false);
}

static const Expr *checked(Vm *vm, Op op, const Expr *x) {
    Ir *ir = vm->ir;
    trace_raise_if(vm, outside_domain(ir, op, x), "ValueError", "math domain error");
    if (op == OP_EXP) {
        const Expr *overflows =
            IR(ir, AND, IR(ir, GREATER, x, ir_float(ir, largest_exponent)), IR(ir, NOT, is_infinite(ir, x)));
        trace_raise_if(vm, overflows, "OverflowError", "math range error");
    }
    return ir_call(ir, op, EXPRS(x));
}

static Value *result(Vm *vm, const Expr *value) {
    return scalar_native(vm, col_of(value));
}

// The variant is the operation.
static Value *of_one(Vm *vm, const Call *call) {
    const Expr *x = NULL;
    return floats_of(vm, call, 1, &x) ? result(vm, checked(vm, (Op)call->method->variant, x))
                                      : vm->not_implemented;
}

// The variant is the base, or 0 for the one that the call gives.
static Value *logarithm(Vm *vm, const Call *call) {
    Ir *ir = vm->ir;
    const Expr *x[2] = {NULL, ir_float(ir, call->method->variant)};
    if (!floats_of(vm, call, 1, x) && (call->method->variant || !floats_of(vm, call, 2, x)))
        return vm->not_implemented;
    const Expr *natural = checked(vm, OP_LN, x[0]);
    if (call->rest.count == 1 && !call->method->variant)
        return result(vm, natural);
    const Expr *divisor = checked(vm, OP_LN, x[1]);
    trace_raise_if(vm, IR(ir, EQUAL, x[1], ir_int(ir, 1)), "ZeroDivisionError", "division by zero");
    const Expr *quotient = IR(ir, DIVIDE, natural, divisor);
    if (call->rest.count == 2)
        return result(vm, quotient);
    // `log2` is exact at a power of two, which a quotient need not be.
    const Expr *whole = IR(ir, RINT, quotient);
    return result(vm, ir_if(ir, IR(ir, EQUAL, IR(ir, POWER, x[1], whole), x[0]), whole, quotient));
}

// By Kahan's formula, which keeps the precision of a small argument.
static Value *log_of_one_plus(Vm *vm, const Call *call) {
    Ir *ir = vm->ir;
    const Expr *x = NULL;
    if (!floats_of(vm, call, 1, &x))
        return vm->not_implemented;
    const Expr *sum = IR(ir, ADD, x, ir_int(ir, 1));
    const Expr *correction = IR(ir, DIVIDE, x, IR(ir, SUBTRACT, sum, ir_int(ir, 1)));
    const Expr *is_its_own = IR(ir, OR, IR(ir, EQUAL, sum, ir_int(ir, 1)), is_infinite(ir, x));
    return result(vm, ir_if(ir, is_its_own, x, IR(ir, MULTIPLY, checked(vm, OP_LN, sum), correction)));
}

// The variant is true for radians.
static Value *convert_angle(Vm *vm, const Call *call) {
    const Expr *x = NULL;
    if (!floats_of(vm, call, 1, &x))
        return vm->not_implemented;
    return result(vm,
                  IR(vm->ir, MULTIPLY, x, ir_float(vm->ir, call->method->variant ? M_PI / 180 : 180 / M_PI)));
}

static Value *arc_tangent(Vm *vm, const Call *call) {
    const Expr *x[2] = {NULL, ir_float(vm->ir, 1)};
    return floats_of(vm, call, (size_t)call->method->variant, x) ? result(vm, IR(vm->ir, ATAN2, x[0], x[1]))
                                                                 : vm->not_implemented;
}

static Value *power(Vm *vm, const Call *call) {
    Ir *ir = vm->ir;
    const Expr *x[2];
    if (!floats_of(vm, call, 2, x))
        return vm->not_implemented;
    const Expr *zero = ir_int(ir, 0);
    const Expr *is_complex =
        IR(ir, AND, IR(ir, LESS, x[0], zero), IR(ir, NOT_EQUAL, x[1], IR(ir, FLOOR, x[1])));
    const Expr *divides_by_zero = IR(ir, AND, IR(ir, EQUAL, x[0], zero), IR(ir, LESS, x[1], zero));
    trace_raise_if(vm, IR(ir, OR, is_complex, divides_by_zero), "ValueError", "math domain error");
    const Expr *is_one = IR(ir, OR, IR(ir, EQUAL, x[1], zero), IR(ir, EQUAL, x[0], ir_int(ir, 1)));
    return result(vm, ir_if(ir, is_one, ir_float(ir, 1), IR(ir, POWER, x[0], x[1])));
}

static Value *hypotenuse(Vm *vm, const Call *call) {
    Ir *ir = vm->ir;
    const Expr *x[2];
    if (!floats_of(vm, call, 2, x))
        return vm->not_implemented;
    return result(vm, IR(ir, SQRT, IR(ir, ADD, IR(ir, MULTIPLY, x[0], x[0]), IR(ir, MULTIPLY, x[1], x[1]))));
}

// The variant is the rounding.
static Value *to_whole(Vm *vm, const Call *call) {
    const Expr *number = traced_number(vm, arg_or_none(call, "x"));
    return number ? traced_whole(vm, number, (Op)call->method->variant) : vm->not_implemented;
}

// The variant is the class of floats to test for, where FP_NORMAL is any that is finite.
static Value *classify(Vm *vm, const Call *call) {
    Ir *ir = vm->ir;
    const Expr *x = NULL;
    if (!floats_of(vm, call, 1, &x))
        return vm->not_implemented;
    const Expr *is_nan = IR(ir, IS_MISSING, traced_number(vm, call->rest.items[0]));
    if (call->method->variant == FP_NORMAL)
        return result(vm, IR(ir, NOT, IR(ir, OR, is_nan, is_infinite(ir, x))));
    return result(vm, call->method->variant == FP_NAN ? is_nan : is_infinite(ir, x));
}

const Method traced_math[] = {
    {"math.sqrt", "*x", of_one, 0, OP_SQRT},
    {"math.exp", "*x", of_one, 0, OP_EXP},
    {"math.log10", "*x", of_one, 0, OP_LOG10},
    {"math.sin", "*x", of_one, 0, OP_SIN},
    {"math.cos", "*x", of_one, 0, OP_COS},
    {"math.tan", "*x", of_one, 0, OP_TAN},
    {"math.asin", "*x", of_one, 0, OP_ASIN},
    {"math.acos", "*x", of_one, 0, OP_ACOS},
    {"math.fabs", "*x", of_one, 0, OP_ABS},
    {"math.log", "*x", logarithm},
    {"math.log2", "*x", logarithm, 0, 2},
    {"math.log1p", "*x", log_of_one_plus},
    {"math.degrees", "*x", convert_angle, 0, false},
    {"math.radians", "*x", convert_angle, 0, true},
    {"math.atan", "*x", arc_tangent, 0, 1},
    {"math.atan2", "*x", arc_tangent, 0, 2},
    {"math.pow", "*x", power},
    {"math.hypot", "*x", hypotenuse},
    {"math.floor", "x: lazy", to_whole, NARROWS, OP_FLOOR},
    {"math.ceil", "x: lazy", to_whole, NARROWS, OP_CEIL},
    {"math.trunc", "x: lazy", to_whole, NARROWS, OP_TO_INT},
    {"math.isnan", "*x", classify, 0, FP_NAN},
    {"math.isinf", "*x", classify, 0, FP_INFINITE},
    {"math.isfinite", "*x", classify, 0, FP_NORMAL},
    {0},
};
