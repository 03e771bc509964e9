// What each operator means for each pair of dtypes.
#include "compiler/pandas/compute/cells.h"
#include "compiler/pandas/compute/compute.h"
#include "compiler/pandas/core/object.h"
#include "compiler/pandas/files/input.h"
#include "compiler/pandas/time/time.h"

static Col unsupported_operands(Vm *vm, Operator op, Col left, Col right) {
    const char *these = dtype_name(vm, left.dtype);
    const char *those = dtype_name(vm, right.dtype);
    bool pandas_might = left.dtype.kind == DT_OBJECT || left.dtype.kind == DT_RAW ||
                        right.dtype.kind == DT_OBJECT || right.dtype.kind == DT_RAW || op == PY_MATMUL;
    if (pandas_might)
        refuse(vm->context, "%s between %s and %s", operator_symbol(op), these, those);
    else
        fail(vm->context, "TypeError", "'%s' is not supported between %s and %s", operator_symbol(op), these,
             those);
    if (op == PY_AND || op == PY_OR)
        context_hint(vm->context, "put each comparison in parentheses: (a > 1) & (b < 2)");
    if (dtype_is_number(left.dtype) || dtype_is_number(right.dtype))
        input_blame_text(vm, dtype_is_number(left.dtype) ? right : left);
    if (left.dtype.kind == DT_STR || right.dtype.kind == DT_STR)
        context_hint(vm->context, "convert one side first, as with astype(str) or pd.to_numeric");
    return col_failed(vm);
}

// An ordered category compares by its place among the categories.
static void to_codes(Vm *vm, Col *category, Col *other) {
    if (!category->dtype.categories->ordered) {
        fail(vm->context, "TypeError", "Unordered Categoricals can only compare equality or not");
        return;
    }
    if (other->dtype.kind != DT_CATEGORY && other->expr->varies)
        fail(vm->context, "TypeError", "Cannot compare a Categorical with a column that is not one");
    *other = col_of(col_codes(vm, col_with(*category, other->expr)));
    *category = col_of(col_codes(vm, *category));
    bool is_known = true;
    if (!other->expr->varies && ask_bool(vm, ir_is_known(vm->ir, other->expr), &is_known) && !is_known)
        fail(vm->context, "TypeError",
             "Invalid comparison between a Categorical and a value that is no category");
}

static Col compare(Vm *vm, Operator op, Col left, Col right) {
    static const Op ops[] = {
        [PY_EQUAL] = OP_EQUAL,           [PY_NOT_EQUAL] = OP_EQUAL, [PY_LESS] = OP_LESS,
        [PY_LESS_EQUAL] = OP_LESS_EQUAL, [PY_GREATER] = OP_GREATER, [PY_GREATER_EQUAL] = OP_GREATER_EQUAL,
    };
    Ir *ir = vm->ir;
    bool orders = ops[op] != OP_EQUAL;
    if (orders && left.dtype.kind == DT_CATEGORY)
        to_codes(vm, &left, &right);
    else if (orders && right.dtype.kind == DT_CATEGORY)
        to_codes(vm, &right, &left);
    left = object_as_number(vm, col_plain(left));
    right = object_as_number(vm, col_plain(right));
    if (dtype_is_time(left.dtype))
        right = time_coerce(vm, right, left.dtype);
    else if (dtype_is_time(right.dtype))
        left = time_coerce(vm, left, right.dtype);
    // A date equals no datetime, not even its own midnight.
    bool mixes_dates =
        dtype_is_time(left.dtype) && dtype_is_time(right.dtype) && left.dtype.kind != right.dtype.kind;
    bool comparable = (orders || !mixes_dates) && cols_make_comparable(vm, &left, &right);
    bool are_clocks = object_holds_clocks(left.dtype) && object_holds_clocks(right.dtype);
    if (orders &&
        (!comparable || (left.dtype.kind == DT_OBJECT && !are_clocks) || left.expr->type == TYPE_OPAQUE))
        return unsupported_operands(vm, op, left, right);
    const Expr *holds = comparable ? ir_call(ir, ops[op], EXPRS(left.expr, right.expr)) : ir_bool(ir, false);
    bool masked = left.dtype.masked || right.dtype.masked;
    if (!masked)
        holds = ir_is_true(ir, holds);
    return (Col){NULL, op == PY_NOT_EQUAL ? IR(ir, NOT, holds) : holds, {DT_BOOL, .masked = masked}};
}

static bool holds_handles(Col col) {
    col = col_plain(col);
    return col.dtype.kind == DT_OBJECT && col.dtype.tags & 1U << TAG_HANDLE;
}

// Only the evaluator knows what a dtype or an interval equals, so it compares each distinct one.
static Col compare_handles(Vm *vm, const Frame *frame, Operator op, Col col, Col constant) {
    Values values = {0};
    Frame *distinct = frame_group(vm, frame_new(vm, frame->rows, (Order){0}), COLS(col_plain(col)));
    Value *other = value_of_datum(vm, constant.expr->constant, constant.dtype);
    if (!other || !frame_values(vm, distinct, distinct->index.items[0], FETCH_VALUES, &values))
        return col_failed(vm);
    Value *equal = py_list(vm, NO_VALUES);
    for (size_t i = 0; i < values.count; i++) {
        if (!value_is_missing(values.items[i]) && labels_equal(vm, values.items[i], other))
            list_append(vm, equal, values.items[i]);
    }
    const Expr *is_equal = col_is_in(vm, frame, col, equal);
    return col_of(op == PY_EQUAL ? is_equal : IR(vm->ir, NOT, is_equal));
}

static const Expr *as_condition(Vm *vm, Col col, bool masked) {
    Ir *ir = vm->ir;
    const Expr *value = col.expr->type == TYPE_INT ? IR(ir, BIT_AND, col.expr, ir_int(ir, 1)) : col.expr;
    value = value->type == TYPE_INT ? IR(ir, NOT_EQUAL, value, ir_int(ir, 0)) : ir_cast(ir, value, TYPE_BOOL);
    return masked ? value : ir_is_true(ir, value);
}

static bool is_logical_operand(Col col) {
    return col.dtype.kind == DT_INT || col.expr->type == TYPE_BOOL || col.expr->type == TYPE_NULL;
}

static Col logic(Vm *vm, Operator op, Col left, Col right) {
    Ir *ir = vm->ir;
    if (!is_logical_operand(left) || !is_logical_operand(right))
        return unsupported_operands(vm, op, left, right);
    if (left.dtype.kind == DT_INT && right.dtype.kind == DT_INT) {
        Op bitwise = op == PY_AND ? OP_BIT_AND : op == PY_OR ? OP_BIT_OR : OP_BIT_XOR;
        return col_of(ir_call(ir, bitwise, EXPRS(left.expr, right.expr)));
    }
    bool masked = left.dtype.masked || right.dtype.masked;
    Op logical = op == PY_AND ? OP_AND : op == PY_OR ? OP_OR : OP_NOT_EQUAL;
    Exprs operands = EXPRS(as_condition(vm, left, masked), as_condition(vm, right, masked));
    const Expr *result = ir_call(ir, logical, operands);
    // A missing value on the right is false, but one on the left makes the result false.
    if (!masked && op != PY_AND)
        result = IR(ir, AND, ir_is_known(ir, left.expr), result);
    return (Col){NULL, result, {DT_BOOL, .masked = masked}};
}

static Col text_operation(Vm *vm, Operator op, Col left, Col right) {
    bool left_is_text = left.dtype.kind == DT_STR;
    Col other = left_is_text ? right : left;
    Col text = left_is_text ? left : right;
    if (op == PY_ADD && (other.dtype.kind == DT_STR || other.expr->type == TYPE_NULL))
        return col_with(text, IR(vm->ir, CONCAT, left.expr, right.expr));
    if (op == PY_MULTIPLY && (other.dtype.kind == DT_INT || other.dtype.kind == DT_BOOL))
        return col_with(text, IR(vm->ir, REPEAT, text.expr, ir_cast(vm->ir, other.expr, TYPE_INT)));
    if (op == PY_MODULO && left_is_text)
        refuse(vm->context, "formatting a column of text with %%");
    return unsupported_operands(vm, op, left, right);
}

static const Expr *power_by_squaring(Ir *ir, const Expr *base, int64_t exponent) {
    if (exponent <= 1)
        return exponent ? base : ir_int(ir, 1);
    const Expr *root = power_by_squaring(ir, base, exponent / 2);
    const Expr *square = IR(ir, MULTIPLY, root, root);
    return exponent % 2 ? IR(ir, MULTIPLY, square, base) : square;
}

static const Expr *power(Vm *vm, const Frame *frame, bool as_python, const Expr *base, const Expr *exponent) {
    Ir *ir = vm->ir;
    bool are_whole = base->type == TYPE_INT && exponent->type == TYPE_INT;
    bool is_constant = exponent->kind == EXPR_CONSTANT && !exponent->constant.missing;
    if (are_whole && is_constant && exponent->constant.integer >= 0)
        return power_by_squaring(ir, base, exponent->constant.integer);
    const Expr *is_one =
        IR(ir, OR, IR(ir, EQUAL, exponent, ir_int(ir, 0)), IR(ir, EQUAL, base, ir_int(ir, 1)));
    const Expr *value = IR(ir, POWER, base, exponent);
    if (base->nullable || exponent->nullable)
        value = ir_if(ir, is_one, ir_float(ir, 1), value);
    if (!are_whole || (as_python && is_constant))
        return value;
    // Floats hold integers exactly up to 2**53.
    const Expr *is_inexact = IR(ir, OR, IR(ir, LESS, exponent, ir_int(ir, 0)),
                                IR(ir, GREATER, IR(ir, ABS, value), ir_float(ir, 0x1p53)));
    Complaint complaint = {"ValueError", "an integer to the power {} is a fraction or above 2**53",
                           "convert the base with astype(float)"};
    return frame_check(vm, frame, IR(ir, TO_INT, IR(ir, RINT, value)), ir_only_if(ir, is_inexact, exponent),
                       complaint);
}

// NumPy's scalars give 0 for an integer divided by zero, where pandas turns the whole column to floats.
static Col whole_division(Vm *vm, const Frame *frame, Op op, Col result, Col left, Col right) {
    Ir *ir = vm->ir;
    const Expr *is_zero = ir_is_true(ir, IR(ir, EQUAL, right.expr, ir_int(ir, 0)));
    result.expr = ir_call(ir, op, EXPRS(left.expr, right.expr));
    if (!frame || result.dtype.masked)
        return col_with(result, ir_if(ir, is_zero, ir_int(ir, 0), result.expr));
    if (op == OP_MODULO)
        return col_float_if(vm, result, frame->rows, is_zero);
    bool meets_zero = false;
    if (ask_bool(vm, frame_any(vm, &(Frame){.rows = frame->rows}, is_zero), &meets_zero) && meets_zero)
        return col_of(ir_if(ir, is_zero, IR(ir, DIVIDE, left.expr, right.expr), result.expr));
    return result;
}

static Col as_number(Vm *vm, Col col, bool exactly) {
    if (col.expr->type == TYPE_BOOL)
        return (Col){NULL, ir_cast(vm->ir, col.expr, TYPE_INT), {DT_INT, .masked = col.dtype.masked}};
    if (col.expr->type == TYPE_NULL || (col.expr->type == TYPE_DECIMAL && !exactly))
        return col_of(ir_cast(vm->ir, col.expr, TYPE_FLOAT));
    return col;
}

// Whether the result is a float32: NumPy keeps that unless the other operand is a wider column.
static bool stays_float32(Col left, Col right) {
    bool has_one = (left.dtype.kind == DT_FLOAT && left.dtype.bits) ||
                   (right.dtype.kind == DT_FLOAT && right.dtype.bits);
    return has_one && (left.dtype.bits || !left.expr->varies) && (right.dtype.bits || !right.expr->varies);
}

static Col arithmetic(Vm *vm, const Frame *frame, Operation operation, Col left, Col right) {
    static const Op ops[] = {
        [PY_ADD] = OP_ADD,       [PY_SUBTRACT] = OP_SUBTRACT,         [PY_MULTIPLY] = OP_MULTIPLY,
        [PY_DIVIDE] = OP_DIVIDE, [PY_FLOOR_DIVIDE] = OP_FLOOR_DIVIDE, [PY_MODULO] = OP_MODULO,
        [PY_POWER] = OP_POWER,
    };
    Ir *ir = vm->ir;
    Op op = ops[operation.op];
    bool divides = op == OP_DIVIDE || op == OP_FLOOR_DIVIDE || op == OP_MODULO;
    left = as_number(vm, left, !divides);
    right = as_number(vm, right, !divides);
    bool are_whole = left.dtype.kind == DT_INT && right.dtype.kind == DT_INT;
    Col result = {.dtype = {DT_INT, .masked = left.dtype.masked || right.dtype.masked}};
    result.dtype.doubt = doubt_either(vm, left.dtype.doubt, right.dtype.doubt);
    if (are_whole && divides && op != OP_DIVIDE && !operation.as_python)
        return whole_division(vm, frame, op, result, left, right);
    bool narrow = stays_float32(left, right);
    if (narrow) {
        left.expr = IR(ir, TO_FLOAT32, left.expr);
        right.expr = IR(ir, TO_FLOAT32, right.expr);
    }
    result.expr = op == OP_POWER ? power(vm, frame, operation.as_python, left.expr, right.expr)
                                 : ir_call(ir, op, EXPRS(left.expr, right.expr));
    if (divides && operation.as_python) {
        const Expr *zero = ir_only_if(ir, IR(ir, EQUAL, right.expr, ir_int(ir, 0)), ir_bool(ir, true));
        result.expr =
            frame_check(vm, frame, result.expr, zero, (Complaint){"ZeroDivisionError", "division by zero"});
    }
    if (result.expr->type != TYPE_INT)
        result.dtype = (Dtype){DT_FLOAT, narrow ? 32 : 0, .masked = result.dtype.masked};
    return narrow ? col_with(result, IR(ir, TO_FLOAT32, result.expr)) : result;
}

static bool is_arithmetic_operand(Col col) {
    return dtype_is_number(col.dtype) || col.expr->type == TYPE_BOOL || col.expr->type == TYPE_NULL;
}

Col col_operate(Vm *vm, const Frame *frame, Operation operation, Col left, Col right) {
    Operator op = operation.op;
    bool tests_equality = frame && (op == PY_EQUAL || op == PY_NOT_EQUAL);
    if (tests_equality && holds_handles(left) && right.expr->kind == EXPR_CONSTANT)
        return compare_handles(vm, frame, op, left, right);
    if (tests_equality && holds_handles(right) && left.expr->kind == EXPR_CONSTANT)
        return compare_handles(vm, frame, op, right, left);
    if (op >= PY_EQUAL)
        return compare(vm, op, left, right);
    bool is_logical = op == PY_AND || op == PY_OR || op == PY_XOR;
    if (is_logical && left.dtype.kind == DT_BOOL && right.dtype.kind == DT_OBJECT)
        right = col_of(col_as_condition(vm, col_with_none(vm, NULL, right)));
    left = object_as_number(vm, left);
    right = object_as_number(vm, right);
    if (is_logical)
        return logic(vm, op, left, right);
    if (dtype_is_time(left.dtype) || dtype_is_time(right.dtype))
        return time_operate(vm, frame, op, left, right);
    if (left.dtype.kind == DT_STR || right.dtype.kind == DT_STR)
        return text_operation(vm, op, left, right);
    if (op == PY_SHIFT_LEFT || op == PY_SHIFT_RIGHT)
        refuse(vm->context, "shifting the bits of a column");
    if (op > PY_POWER || !is_arithmetic_operand(left) || !is_arithmetic_operand(right))
        return unsupported_operands(vm, op, left, right);
    if (left.dtype.kind == DT_BOOL && right.dtype.kind == DT_BOOL && !operation.as_python) {
        if (op == PY_SUBTRACT)
            return unsupported_operands(vm, op, left, right);
        if (op == PY_ADD || op == PY_MULTIPLY)
            return logic(vm, op == PY_ADD ? PY_OR : PY_AND, left, right);
    }
    return arithmetic(vm, frame, operation, left, right);
}

// Booleans that have had gaps stay objects when those are filled, and Python inverts each as an integer.
static Col invert_objects(Vm *vm, Col col) {
    py_warn(vm,
            "~ gives -1 and -2 here, as these booleans have had missing values; write .astype(bool) first");
    const Expr *inverted = IR(vm->ir, SUBTRACT, ir_int(vm->ir, -1), ir_cast(vm->ir, col.expr, TYPE_INT));
    return object_wrap(vm, col_computed(col, inverted));
}

Col col_unary(Vm *vm, UnaryOperator op, Col col) {
    Ir *ir = vm->ir;
    col = object_as_number(vm, col);
    bool is_filled = col.expr->type == TYPE_BOOL && expr_is_call(col.expr, OP_COALESCE);
    if (op == PY_INVERT && is_filled && col_settle(vm, col).dtype.kind == DT_RAW)
        return invert_objects(vm, col);
    if (col.expr->type == TYPE_BOOL)
        return op == PY_INVERT || op == PY_NEGATE ? col_with(col, IR(ir, NOT, col.expr)) : col;
    if (op == PY_INVERT && col.dtype.kind == DT_INT)
        return col_with(col, IR(ir, SUBTRACT, ir_int(ir, -1), col.expr));
    if (op == PY_INVERT || !(dtype_is_number(col.dtype) || col.dtype.kind == DT_TIMEDELTA)) {
        fail(vm->context, "TypeError", "bad operand type for a unary operator: %s",
             dtype_name(vm, col.dtype));
        return col_failed(vm);
    }
    return op == PY_PLUS ? col
                         : col_with(col, ir_call(ir, op == PY_ABS ? OP_ABS : OP_NEGATE, EXPRS(col.expr)));
}
