// NumPy's element-wise functions, on frames, lists and single values.
#include "compiler/pandas/compute/cells.h"
#include "compiler/pandas/compute/compute.h"
#include "compiler/pandas/core/object.h"
#include "compiler/pandas/core/scalar.h"
#include "compiler/pandas/registry.h"

#include <math.h>

// A row's variant is an Op that needs no formula, or one of these.
typedef enum Formula {
    FORMULA_LOG1P = OP_COUNT,
    FORMULA_LOG2,
    FORMULA_EXPM1,
    FORMULA_EXP2,
    FORMULA_CBRT,
    FORMULA_ATAN,
    FORMULA_SINH,
    FORMULA_COSH,
    FORMULA_TANH,
    FORMULA_ASINH,
    FORMULA_ACOSH,
    FORMULA_ATANH,
    FORMULA_RADIANS,
    FORMULA_DEGREES,
    FORMULA_TRUNC,
} Formula;

static const Expr *is_infinite(Ir *ir, const Expr *x) {
    if (x->type != TYPE_FLOAT)
        return ir_bool(ir, false);
    return ir_is_true(ir, IR(ir, EQUAL, IR(ir, ABS, x), ir_float(ir, INFINITY)));
}

// `series` where x is so near zero that `otherwise` would lose its digits.
static const Expr *near_zero(Ir *ir, const Expr *x, const Expr *series, const Expr *otherwise) {
    return ir_if(ir, IR(ir, LESS, IR(ir, ABS, x), ir_float(ir, 1e-5)), series, otherwise);
}

// `whole`, if `inverse` shows that it is the exact result.
static const Expr *exact_if(Ir *ir, const Expr *x, const Expr *inverse, const Expr *whole,
                            const Expr *estimate) {
    return ir_if(ir, IR(ir, EQUAL, inverse, x), whole, estimate);
}

// ln(x + sqrt(x * x + shift)), without squaring an x that is too large for that.
static const Expr *inverse_hyperbolic(Ir *ir, const Expr *x, const Expr *shift) {
    const Expr *root = IR(ir, SQRT, IR(ir, ADD, IR(ir, MULTIPLY, x, x), shift));
    return ir_if(ir, IR(ir, GREATER, x, ir_float(ir, 1e9)), IR(ir, ADD, IR(ir, LN, x), ir_float(ir, M_LN2)),
                 IR(ir, LN, IR(ir, ADD, x, root)));
}

static const Expr *formula(Ir *ir, Formula which, const Expr *x) {
    const Expr *one = ir_float(ir, 1);
    const Expr *two = ir_float(ir, 2);
    const Expr *half_square = IR(ir, DIVIDE, IR(ir, MULTIPLY, x, x), two);
    const Expr *up = IR(ir, EXP, x);
    const Expr *down = IR(ir, EXP, IR(ir, NEGATE, x));
    switch (which) {
    case FORMULA_LOG1P:
        return near_zero(ir, x, IR(ir, SUBTRACT, x, half_square), IR(ir, LN, IR(ir, ADD, x, one)));
    case FORMULA_LOG2: {
        const Expr *log = IR(ir, DIVIDE, IR(ir, LN, x), ir_float(ir, M_LN2));
        return exact_if(ir, x, IR(ir, POWER, two, IR(ir, RINT, log)), IR(ir, RINT, log), log);
    }
    case FORMULA_EXPM1:
        return near_zero(ir, x, IR(ir, ADD, x, half_square), IR(ir, SUBTRACT, up, one));
    case FORMULA_EXP2:
        return IR(ir, POWER, two, x);
    case FORMULA_CBRT: {
        const Expr *root =
            IR(ir, MULTIPLY, IR(ir, SIGN, x), IR(ir, POWER, IR(ir, ABS, x), ir_float(ir, 1.0 / 3)));
        const Expr *whole = IR(ir, RINT, root);
        return exact_if(ir, x, IR(ir, POWER, whole, ir_float(ir, 3)), whole, root);
    }
    case FORMULA_ATAN:
        return IR(ir, ATAN2, x, one);
    case FORMULA_SINH:
        return near_zero(ir, x, x, IR(ir, DIVIDE, IR(ir, SUBTRACT, up, down), two));
    case FORMULA_COSH:
        return IR(ir, DIVIDE, IR(ir, ADD, up, down), two);
    case FORMULA_TANH: {
        const Expr *growth = IR(ir, ADD, IR(ir, EXP, IR(ir, MULTIPLY, two, x)), one);
        return near_zero(ir, x, x, IR(ir, SUBTRACT, one, IR(ir, DIVIDE, two, growth)));
    }
    case FORMULA_ASINH:
        return near_zero(ir, x, x,
                         IR(ir, MULTIPLY, IR(ir, SIGN, x), inverse_hyperbolic(ir, IR(ir, ABS, x), one)));
    case FORMULA_ACOSH:
        return ir_only_if(ir, IR(ir, GREATER_EQUAL, x, one), inverse_hyperbolic(ir, x, ir_float(ir, -1)));
    case FORMULA_ATANH: {
        const Expr *odds = IR(ir, DIVIDE, IR(ir, ADD, one, x), IR(ir, SUBTRACT, one, x));
        return near_zero(ir, x, x, IR(ir, DIVIDE, IR(ir, LN, odds), two));
    }
    case FORMULA_RADIANS:
        return IR(ir, MULTIPLY, x, ir_float(ir, M_PI / 180));
    case FORMULA_DEGREES:
        return IR(ir, MULTIPLY, x, ir_float(ir, 180 / M_PI));
    case FORMULA_TRUNC:
        break;
    }
    return ir_if(ir, IR(ir, LESS, x, ir_float(ir, 0)), IR(ir, CEIL, x), IR(ir, FLOOR, x));
}

static Col numeric_operand(Vm *vm, const Call *call, Col col) {
    if (col.expr->type == TYPE_NULL)
        return col_of(ir_missing(vm->ir, TYPE_FLOAT));
    col = object_as_number(vm, col);
    if (dtype_is_numeric(col.dtype))
        return col;
    fail(vm->context, "TypeError", "ufunc '%s' is not supported for %s", call->method->name,
         dtype_name(vm, col.dtype));
    return col_of(ir_missing(vm->ir, TYPE_FLOAT));
}

static Col float_like(Vm *vm, Col like, const Expr *value) {
    bool is_narrow = like.dtype.kind == DT_FLOAT && like.dtype.bits;
    return (Col){NULL,
                 is_narrow ? IR(vm->ir, TO_FLOAT32, value) : value,
                 {DT_FLOAT, is_narrow ? 32 : 0, .masked = like.dtype.masked}};
}

static Col real_function(Vm *vm, const Frame *frame, Col col, const void *user) {
    (void)frame;
    const Call *call = user;
    int which = call->method->variant;
    col = numeric_operand(vm, call, col);
    bool keeps_whole = which == OP_FLOOR || which == OP_CEIL || which == FORMULA_TRUNC;
    if (col.dtype.kind != DT_FLOAT && keeps_whole)
        return col;
    if (col.dtype.kind == DT_INT && which == OP_SIGN)
        return col_with(col, IR(vm->ir, SIGN, col.expr));
    const Expr *x = ir_cast(vm->ir, col.expr, TYPE_FLOAT);
    return float_like(vm, col,
                      which < OP_COUNT ? ir_call(vm->ir, (Op)which, EXPRS(x))
                                       : formula(vm->ir, (Formula)which, x));
}

typedef enum Test {
    TEST_NAN,
    TEST_INFINITE,
    TEST_FINITE,
    TEST_PLUS_INFINITY,
    TEST_MINUS_INFINITY,
} Test;

static Col test_number(Vm *vm, const Frame *frame, Col col, const void *user) {
    (void)frame;
    const Call *call = user;
    Ir *ir = vm->ir;
    const Expr *x = (dtype_is_time(col.dtype) ? col : numeric_operand(vm, call, col)).expr;
    Test test = (Test)call->method->variant;
    const Expr *holds = is_infinite(ir, x);
    if (test == TEST_NAN)
        holds = IR(ir, IS_MISSING, x);
    else if (test == TEST_FINITE)
        holds = IR(ir, AND, ir_is_known(ir, x), IR(ir, NOT, holds));
    else if (test != TEST_INFINITE && x->type == TYPE_FLOAT)
        holds =
            ir_is_true(ir, IR(ir, EQUAL, x, ir_float(ir, test == TEST_PLUS_INFINITY ? INFINITY : -INFINITY)));
    return (Col){NULL,
                 col.dtype.masked ? ir_only_if(ir, ir_is_known(ir, x), holds) : holds,
                 {DT_BOOL, .masked = col.dtype.masked}};
}

static Col unary_operator(Vm *vm, const Frame *frame, Col col, const void *user) {
    (void)frame;
    const Call *call = user;
    if (col.expr->type == TYPE_NULL)
        col = numeric_operand(vm, call, col);
    return col_unary(vm, (UnaryOperator)call->method->variant, col);
}

static Col squared(Vm *vm, const Frame *frame, Col col, const void *user) {
    col = numeric_operand(vm, user, col);
    return col_operate(vm, frame, (Operation){PY_MULTIPLY}, col, col);
}

static Col negated(Vm *vm, const Frame *frame, Col col, const void *user) {
    (void)frame;
    (void)user;
    return col_of(IR(vm->ir, NOT, col_as_condition(vm, col)));
}

static Col rounded(Vm *vm, const Frame *frame, Col col, const void *user) {
    return col_round(vm, frame ? col : numeric_operand(vm, user, col), arg_int(user, "decimals"));
}

static Col made_finite(Vm *vm, const Frame *frame, Col col, const void *user) {
    (void)frame;
    const Call *call = user;
    Ir *ir = vm->ir;
    col = col_settle(vm, numeric_operand(vm, call, col));
    const Expr *nan =
        ir_cast(ir, ir_float(ir, arg_float(call, "nan")), col.dtype.kind == DT_INT ? TYPE_INT : TYPE_FLOAT);
    if (col.expr->type != TYPE_FLOAT)
        return col.dtype.kind == DT_BOOL ? col : col_with(col, IR(ir, COALESCE, col.expr, nan));
    double largest = col.dtype.bits ? __FLT_MAX__ : __DBL_MAX__;
    const Expr *high = ir_float(ir, arg(call, "posinf") ? arg_float(call, "posinf") : largest);
    const Expr *low = ir_float(ir, arg(call, "neginf") ? arg_float(call, "neginf") : -largest);
    return col_with(col, IR(ir, CASE, IR(ir, EQUAL, col.expr, ir_float(ir, INFINITY)), high,
                            IR(ir, EQUAL, col.expr, ir_float(ir, -INFINITY)), low,
                            IR(ir, COALESCE, col.expr, nan)));
}

static Value *as_operand(Vm *vm, Value *value) {
    return as_frame(value) || value_is_scalar(value) ? value : frame_result(vm, array_of(vm, value));
}

static Value *map_value(Vm *vm, const Call *call, Value *x, ColFunction function) {
    x = x ? as_operand(vm, x) : NULL;
    if (!x || as_frame(x))
        return frame_result(vm, frame_map(vm, as_frame(x), function, call));
    return scalar_from(vm, function(vm, NULL, col_of_value(vm, x), call), VALUES(x), false);
}

static Value *map_real(Vm *vm, const Call *call) {
    return map_value(vm, call, arg_or_none(call, "x"), real_function);
}

static Value *map_test(Vm *vm, const Call *call) {
    Value *x = arg_or_none(call, "x");
    return map_value(vm, call, x->cls == &index_class ? frame_result(vm, array_of(vm, x)) : x, test_number);
}

static Value *map_operator(Vm *vm, const Call *call) {
    return map_value(vm, call, arg_or_none(call, "x"), unary_operator);
}

static Value *square(Vm *vm, const Call *call) {
    return map_value(vm, call, arg_or_none(call, "x"), squared);
}

static Value *logical_not(Vm *vm, const Call *call) {
    return map_value(vm, call, arg_or_none(call, "x"), negated);
}

static Value *around(Vm *vm, const Call *call) {
    return map_value(vm, call, arg_or_none(call, "a"), rounded);
}

static Value *nan_to_num(Vm *vm, const Call *call) {
    return map_value(vm, call, array_or_scalar(vm, arg_or_none(call, "x")), made_finite);
}

static Value *combine(Vm *vm, Value *left, Value *right, PairFunction function, const void *user) {
    left = left ? as_operand(vm, left) : NULL;
    right = right ? as_operand(vm, right) : NULL;
    if (!left || !right)
        return NULL;
    if (as_frame(left) || as_frame(right))
        return frame_combine(vm, (Operation){.is_named = true}, left, right, function, user);
    return scalar_from(vm, function(vm, NULL, col_of_value(vm, left), col_of_value(vm, right), user),
                       VALUES(left, right), false);
}

static Value *combine_arguments(Vm *vm, const Call *call, PairFunction function) {
    return combine(vm, arg_or_none(call, "x1"), arg_or_none(call, "x2"), function, call);
}

static Col operated(Vm *vm, const Frame *frame, Col left, Col right, const void *user) {
    return col_operate(vm, frame, (Operation){(Operator)((const Call *)user)->method->variant}, left, right);
}

static Col operated_on_truth(Vm *vm, const Frame *frame, Col left, Col right, const void *user) {
    return operated(vm, frame, col_of(col_as_condition(vm, left)), col_of(col_as_condition(vm, right)), user);
}

enum {
    PICK_GREATER = 1 << 0,
    SKIP_MISSING = 1 << 1,
};

static Col picked(Vm *vm, const Frame *frame, Col left, Col right, const void *user) {
    (void)frame;
    Ir *ir = vm->ir;
    int how = *(const int *)user;
    Cols pair = COLS(object_as_number(vm, left), object_as_number(vm, right));
    for (size_t i = 0; i < 2; i++) {
        if (pair.items[i].dtype.kind == DT_BOOL && dtype_is_number(pair.items[1 - i].dtype))
            pair.items[i] = col_of(ir_cast(ir, pair.items[i].expr, TYPE_INT));
    }
    cols_unify(vm, pair);
    if (pair.items[0].dtype.kind == DT_OBJECT || pair.items[0].dtype.kind == DT_CATEGORY)
        fail(vm->context, "TypeError", "'>=' is not supported between %s and %s", dtype_name(vm, left.dtype),
             dtype_name(vm, right.dtype));
    const Expr *pick = ir_call(ir, how & PICK_GREATER ? OP_GREATEST : OP_LEAST, cols_exprs(vm, pair));
    const Expr *are_known = IR(ir, AND, ir_is_known(ir, left.expr), ir_is_known(ir, right.expr));
    return col_with(pair.items[0], how & SKIP_MISSING ? pick : ir_only_if(ir, are_known, pick));
}

static Col real_pair(Vm *vm, const Frame *frame, Col left, Col right, const void *user) {
    (void)frame;
    const Call *call = user;
    Ir *ir = vm->ir;
    const Expr *a = ir_cast(ir, numeric_operand(vm, call, left).expr, TYPE_FLOAT);
    const Expr *b = ir_cast(ir, numeric_operand(vm, call, right).expr, TYPE_FLOAT);
    if (call->method->variant == OP_SQRT)
        return col_of(IR(ir, SQRT, IR(ir, ADD, IR(ir, MULTIPLY, a, a), IR(ir, MULTIPLY, b, b))));
    return col_of(ir_call(ir, (Op)call->method->variant, EXPRS(a, b)));
}

static Col are_close(Vm *vm, const Frame *frame, Col left, Col right, const void *user) {
    (void)frame;
    const Call *call = user;
    Ir *ir = vm->ir;
    const Expr *a = ir_cast(ir, numeric_operand(vm, call, left).expr, TYPE_FLOAT);
    const Expr *b = ir_cast(ir, numeric_operand(vm, call, right).expr, TYPE_FLOAT);
    const Expr *slack = IR(ir, ADD, ir_float(ir, arg_float(call, "atol")),
                           IR(ir, MULTIPLY, ir_float(ir, arg_float(call, "rtol")), IR(ir, ABS, b)));
    const Expr *is_near = IR(ir, AND, IR(ir, LESS_EQUAL, IR(ir, ABS, IR(ir, SUBTRACT, a, b)), slack),
                             IR(ir, NOT, is_infinite(ir, b)));
    return col_of(ir_is_true(
        ir, IR(ir, OR, is_near, ir_call(ir, arg_bool(call, "equal_nan") ? OP_SAME : OP_EQUAL, EXPRS(a, b)))));
}

static Value *binary_operator(Vm *vm, const Call *call) {
    return combine_arguments(vm, call, operated);
}

// `out` holds what stays where the condition is false, and takes the result.
static Value *divide(Vm *vm, const Call *call) {
    Value *quotient = binary_operator(vm, call);
    if (!quotient || (!arg(call, "out") && !arg(call, "where")))
        return quotient;
    Frame *out = as_frame(arg(call, "out"));
    if (!out || out->base.cls != &array_class || !arg(call, "where") || !is_vector(quotient))
        return py_refuse(vm, "np.divide with out or where, other than both, for vectors");
    if (out->columns.items[0].dtype.kind != DT_FLOAT)
        return py_raise(vm, "TypeError",
                        "Cannot cast ufunc 'divide' output from float64 to the dtype of `out`");
    Frame *chosen = as_frame(numpy_call(vm, "where", VALUES(arg(call, "where"), quotient, &out->base)));
    if (!frame_repoint(vm, out, chosen))
        return NULL;
    const Frame *like = as_frame(quotient);
    Col col = frame_align_positions(vm, like, chosen, chosen->columns.items[0]);
    return frame_result(vm, frame_like(vm, like, col_labelled(col, like->columns.items[0].label)));
}

static Value *logical_operator(Vm *vm, const Call *call) {
    return combine_arguments(vm, call, operated_on_truth);
}

static Value *extreme(Vm *vm, const Call *call) {
    return combine(vm, arg_or_none(call, "x1"), arg_or_none(call, "x2"), picked, &call->method->variant);
}

static Value *binary_real(Vm *vm, const Call *call) {
    return combine_arguments(vm, call, real_pair);
}

static Value *isclose(Vm *vm, const Call *call) {
    return combine(vm, array_or_scalar(vm, arg_or_none(call, "a")),
                   array_or_scalar(vm, arg_or_none(call, "b")), are_close, call);
}

static Value *allclose(Vm *vm, const Call *call) {
    Value *close = isclose(vm, call);
    Value *all = as_frame(close) ? py_call_method(vm, close, "all", NO_VALUES) : close;
    return all ? scalar_native(vm, col_of_value(vm, all)) : NULL;
}

static Value *clip(Vm *vm, const Call *call) {
    Value *value = as_operand(vm, arg_or_none(call, "a"));
    if (!value || as_frame(value))
        return py_call_method(vm, value, "clip",
                              VALUES(arg_or_none(call, "a_min"), arg_or_none(call, "a_max")));
    if (arg(call, "a_min"))
        value = combine(vm, value, arg(call, "a_min"), picked, &(int){PICK_GREATER});
    return arg(call, "a_max") ? combine(vm, value, arg(call, "a_max"), picked, &(int){0}) : value;
}

#define ONE "x: lazy, /"
#define TWO "x1: lazy, x2: lazy, /"
#define CLOSE "a: lazy, b: lazy, rtol: float = 0.00001, atol: float = 0.00000001, equal_nan: bool = False"

const Method ufuncs[] = {
    {"floor", ONE, map_real, 0, OP_FLOOR},
    {"ceil", ONE, map_real, 0, OP_CEIL},
    {"rint", ONE, map_real, 0, OP_RINT},
    {"trunc", ONE, map_real, 0, FORMULA_TRUNC},
    {"fix", ONE, map_real, 0, FORMULA_TRUNC},
    {"sign", ONE, map_real, 0, OP_SIGN},
    {"fabs", ONE, map_real, 0, OP_ABS},
    {"sqrt", ONE, map_real, 0, OP_SQRT},
    {"cbrt", ONE, map_real, 0, FORMULA_CBRT},
    {"exp", ONE, map_real, 0, OP_EXP},
    {"exp2", ONE, map_real, 0, FORMULA_EXP2},
    {"expm1", ONE, map_real, 0, FORMULA_EXPM1},
    {"log", ONE, map_real, 0, OP_LN},
    {"log10", ONE, map_real, 0, OP_LOG10},
    {"log2", ONE, map_real, 0, FORMULA_LOG2},
    {"log1p", ONE, map_real, 0, FORMULA_LOG1P},
    {"sin", ONE, map_real, 0, OP_SIN},
    {"cos", ONE, map_real, 0, OP_COS},
    {"tan", ONE, map_real, 0, OP_TAN},
    {"arcsin", ONE, map_real, 0, OP_ASIN},
    {"arccos", ONE, map_real, 0, OP_ACOS},
    {"arctan", ONE, map_real, 0, FORMULA_ATAN},
    {"sinh", ONE, map_real, 0, FORMULA_SINH},
    {"cosh", ONE, map_real, 0, FORMULA_COSH},
    {"tanh", ONE, map_real, 0, FORMULA_TANH},
    {"arcsinh", ONE, map_real, 0, FORMULA_ASINH},
    {"arccosh", ONE, map_real, 0, FORMULA_ACOSH},
    {"arctanh", ONE, map_real, 0, FORMULA_ATANH},
    {"asin", ONE, map_real, 0, OP_ASIN},
    {"acos", ONE, map_real, 0, OP_ACOS},
    {"atan", ONE, map_real, 0, FORMULA_ATAN},
    {"atan2", TWO, binary_real, 0, OP_ATAN2},
    {"pow", TWO, binary_operator, 0, PY_POWER},
    {"radians", ONE, map_real, 0, FORMULA_RADIANS},
    {"deg2rad", ONE, map_real, 0, FORMULA_RADIANS},
    {"degrees", ONE, map_real, 0, FORMULA_DEGREES},
    {"rad2deg", ONE, map_real, 0, FORMULA_DEGREES},
    {"isnan", ONE, map_test, 0, TEST_NAN},
    {"isnat", ONE, map_test, 0, TEST_NAN},
    {"isinf", ONE, map_test, 0, TEST_INFINITE},
    {"isfinite", ONE, map_test, 0, TEST_FINITE},
    {"isposinf", ONE, map_test, 0, TEST_PLUS_INFINITY},
    {"isneginf", ONE, map_test, 0, TEST_MINUS_INFINITY},
    {"abs", ONE, map_operator, 0, PY_ABS},
    {"absolute", ONE, map_operator, 0, PY_ABS},
    {"negative", ONE, map_operator, 0, PY_NEGATE},
    {"invert", ONE, map_operator, 0, PY_INVERT},
    {"square", ONE, square},
    {"logical_not", ONE, logical_not},
    {"round", "a: lazy, decimals: int = 0", around},
    {"around", "a: lazy, decimals: int = 0", around},
    {"nan_to_num",
     "x: lazy, copy: refused = True, nan: float = 0.0, posinf: float = None, neginf: float = None",
     nan_to_num},
    {"add", TWO, binary_operator, 0, PY_ADD},
    {"subtract", TWO, binary_operator, 0, PY_SUBTRACT},
    {"multiply", TWO, binary_operator, 0, PY_MULTIPLY},
    {"divide", TWO ", out = None, *, where = None", divide, 0, PY_DIVIDE},
    {"true_divide", TWO, binary_operator, 0, PY_DIVIDE},
    {"floor_divide", TWO, binary_operator, 0, PY_FLOOR_DIVIDE},
    {"mod", TWO, binary_operator, 0, PY_MODULO},
    {"remainder", TWO, binary_operator, 0, PY_MODULO},
    {"power", TWO, binary_operator, 0, PY_POWER},
    {"equal", TWO, binary_operator, 0, PY_EQUAL},
    {"not_equal", TWO, binary_operator, 0, PY_NOT_EQUAL},
    {"less", TWO, binary_operator, 0, PY_LESS},
    {"less_equal", TWO, binary_operator, 0, PY_LESS_EQUAL},
    {"greater", TWO, binary_operator, 0, PY_GREATER},
    {"greater_equal", TWO, binary_operator, 0, PY_GREATER_EQUAL},
    {"bitwise_and", TWO, binary_operator, 0, PY_AND},
    {"bitwise_or", TWO, binary_operator, 0, PY_OR},
    {"bitwise_xor", TWO, binary_operator, 0, PY_XOR},
    {"logical_and", TWO, logical_operator, 0, PY_AND},
    {"logical_or", TWO, logical_operator, 0, PY_OR},
    {"logical_xor", TWO, logical_operator, 0, PY_XOR},
    {"minimum", TWO, extreme},
    {"maximum", TWO, extreme, 0, PICK_GREATER},
    {"fmin", TWO, extreme, 0, SKIP_MISSING},
    {"fmax", TWO, extreme, 0, PICK_GREATER | SKIP_MISSING},
    {"arctan2", TWO, binary_real, 0, OP_ATAN2},
    {"hypot", TWO, binary_real, 0, OP_SQRT},
    {"isclose", CLOSE, isclose},
    {"allclose", CLOSE, allclose},
    {"clip", "a: lazy, a_min: lazy = None, a_max: lazy = None", clip},
    {0},
};
