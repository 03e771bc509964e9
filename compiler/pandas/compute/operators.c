// Operators by name, as in `df.add(other, fill_value=0)`, and `round`, `dot` and `equals`.
#include "compiler/pandas/compute/compute.h"
#include "compiler/pandas/compute/dtypes.h"
#include "compiler/pandas/core/invoke.h"
#include "compiler/pandas/core/object.h"
#include "compiler/pandas/core/scalar.h"
#include "compiler/pandas/registry.h"

#include <math.h>

enum {
    // Added to an Operator in a row's variant.
    REFLECTED = 1 << 8
};

// With `level`, a vector's labels are those of one level of the frame's index.
static Value *at_level(Vm *vm, const Frame *frame, Value *other, Value *level) {
    ptrdiff_t at = frame_level(vm, frame, level);
    if (at < 0 || !as_frame(other) || as_frame(other)->index.count != 1)
        return at < 0 ? NULL : other;
    const Frame *from = as_frame(other);
    Frame *spread = frame_with(vm, frame, other->cls, from->columns);
    for (size_t i = 0; i < from->columns.count; i++) {
        Col col = frame_lookup(vm, from, from->index, from->columns.items[i], COLS(frame->index.items[at]),
                               (Complaint){0});
        spread->columns.items[i] = col_may_gain_missing(vm, frame->rows, col);
    }
    return frame_result(vm, spread);
}

static Value *operate(Vm *vm, const Call *call) {
    Operation operation = {(Operator)(call->method->variant & ~REFLECTED), .is_named = true,
                           .by_rows = arg(call, "axis") && arg_int(call, "axis") == 0,
                           .fill_value = arg(call, "fill_value")};
    Value *other = arg_or_none(call, "other");
    if (py_is_dict(other))
        other = py_call(vm, py_class(vm, &series_class), VALUES(other));
    if (other && arg(call, "level") && is_dataframe(call->self) && is_series(other) && !operation.by_rows)
        return py_refuse(vm, "%s with a level of the columns", call->method->name);
    if (other && arg(call, "level"))
        other = at_level(vm, self_frame(call), other, arg(call, "level"));
    if (!other)
        return NULL;
    bool is_reflected = call->method->variant & REFLECTED;
    return frame_operate(vm, operation, is_reflected ? other : call->self, is_reflected ? call->self : other);
}

static Value *absolute(Vm *vm, const Call *call) {
    return frame_unary(vm, PY_ABS, call->self);
}

static const Expr *at_width(Ir *ir, Dtype dtype, const Expr *value) {
    return dtype.kind == DT_FLOAT && dtype.bits ? IR(ir, TO_FLOAT32, value) : value;
}

Col col_round(Vm *vm, Col col, int64_t decimals) {
    Ir *ir = vm->ir;
    if (!dtype_is_number(col.dtype) || (col.dtype.kind == DT_INT && decimals >= 0))
        return col;
    if (decimals == 0)
        return col_with(col, IR(ir, RINT, col.expr));
    const Expr *scale = ir_float(ir, pow(10, fabs((double)decimals)));
    const Expr *real = ir_cast(ir, col.expr, TYPE_FLOAT);
    const Expr *scaled =
        at_width(ir, col.dtype, ir_call(ir, decimals > 0 ? OP_MULTIPLY : OP_DIVIDE, EXPRS(real, scale)));
    const Expr *rounded =
        ir_call(ir, decimals > 0 ? OP_DIVIDE : OP_MULTIPLY, EXPRS(IR(ir, RINT, scaled), scale));
    return col_with(col,
                    col.dtype.kind == DT_INT ? IR(ir, TO_INT, rounded) : at_width(ir, col.dtype, rounded));
}

static Col round_column(Vm *vm, const Frame *frame, Col col, const void *user) {
    Value *decimals = (Value *)user;
    if (py_is_dict(decimals))
        decimals = dict_get(vm, decimals, col_label(vm, col));
    int64_t count = 0;
    if (!decimals || !py_to_int(vm, decimals, &count))
        return col;
    if (frame_is_table(frame) || col.dtype.kind != DT_OBJECT)
        return col_round(vm, col, count);
    Col number = object_as_number(vm, col);
    if (!dtype_is_number(number.dtype))
        refuse(vm->context, "rounding a column of mixed types");
    return col_round(vm, number, count);
}

static Value *round_method(Vm *vm, const Call *call) {
    Value *decimals = arg(call, "decimals") ? arg(call, "decimals") : py_int(vm, 0);
    if (is_series(decimals))
        decimals = py_call_method(vm, decimals, "to_dict", NO_VALUES);
    return decimals ? frame_result(vm, frame_map(vm, self_frame(call), round_column, decimals)) : NULL;
}

// A column of the product for each column of `right`.
static Value *multiply_by_table(Vm *vm, Value *left, const Frame *right) {
    const Frame *first = as_frame(left) ? as_frame(left) : vector_of(vm, left);
    Cols cols = {0};
    const Frame *product = NULL;
    bool are_labelled = is_dataframe(&right->base) && first && (is_dataframe(left) || is_series(left));
    for (size_t i = 0; first && i < right->columns.count; i++) {
        Col col = right->columns.items[i];
        col.label = is_dataframe(&right->base) ? col.label : py_int(vm, (int64_t)i);
        Frame *column = frame_with(vm, right, are_labelled ? &series_class : &array_class, COLS(col));
        Value *part = frame_dot(vm, left, &column->base);
        if (!part)
            return NULL;
        product = product ? product : as_frame(part);
        PUSH(vm->heap, cols,
             col_labelled(product ? frame_align(vm, product, part) : col_of_value(vm, part), col.label));
    }
    if (!first || cols.count == 0)
        return py_refuse(vm, "a matrix product with no columns");
    bool has_labels = is_dataframe(&right->base);
    if (product) {
        Frame *table =
            frame_with(vm, product, has_labels || is_dataframe(left) ? &frame_class : &matrix_class, cols);
        table->column_levels = right->column_levels;
        return frame_result(vm, table);
    }
    const Frame *sums = frame_by_column(vm, right, cols);
    if (!sums)
        return NULL;
    Col col = col_labelled(sums->columns.items[0], first->columns.items[0].label);
    return frame_result(vm, frame_with(vm, sums, has_labels ? &series_class : &array_class, COLS(col)));
}

Value *frame_dot(Vm *vm, Value *left, Value *right) {
    const Frame *first = as_frame(left) ? as_frame(left) : vector_of(vm, left);
    if (!first)
        return NULL;
    if (as_frame(right) && frame_is_table(as_frame(right)))
        return multiply_by_table(vm, left, as_frame(right));
    Frame *terms = as_frame(py_binary(vm, PY_MULTIPLY, (Value *)&first->base, right));
    if (!terms)
        return NULL;
    bool same = true;
    if (is_series(left) && is_series(right))
        ask_bool(vm,
                 IR(vm->ir, AND, IR(vm->ir, EQUAL, frame_count(vm, terms), frame_count(vm, first)),
                    IR(vm->ir, EQUAL, frame_count(vm, terms), frame_count(vm, as_frame(right)))),
                 &same);
    if (!same || terms->columns.count != first->columns.count)
        return py_raise(vm, "ValueError", "matrices are not aligned");
    Keywords keywords =
        KEYWORDS(KEYWORD("axis", py_int(vm, frame_is_table(terms))), KEYWORD("skipna", vm->false_value));
    keywords.count = is_series(&terms->base) || is_dataframe(&terms->base) ? 2 : 1;
    return py_call_method_with(vm, &terms->base, "sum", &(Arguments){.keywords = keywords});
}

static Value *dot(Vm *vm, const Call *call) {
    return frame_dot(vm, call->self, arg_or_none(call, "other"));
}

static bool are_alike(Vm *vm, const Frame *frame, Col a, Col b) {
    if (frame->base.cls == &index_class)
        return true;
    return (!frame_is_table(frame) || labels_equal(vm, a.label, b.label)) &&
           labels_equal(vm, dtype_value(vm, col_settle(vm, a).dtype),
                        dtype_value(vm, col_settle(vm, b).dtype));
}

static Value *equals(Vm *vm, const Call *call) {
    Ir *ir = vm->ir;
    const Frame *frame = self_frame(call);
    const Frame *other = as_frame(arg_or_none(call, "other"));
    bool same = other && other->base.cls == call->self->cls && other->columns.count == frame->columns.count;
    for (size_t i = 0; same && i < frame->columns.count; i++)
        same = are_alike(vm, frame, frame->columns.items[i], other->columns.items[i]);
    if (same && !frames_have_same_labels(vm, frame, other, &same))
        return NULL;
    Exprs matches = {0};
    for (size_t i = 0; same && i < frame->columns.count; i++) {
        Col a = frame->columns.items[i];
        Col b = frame_align_positions(vm, frame, other, other->columns.items[i]);
        PUSH(vm->heap, matches,
             cols_make_comparable(vm, &a, &b) ? IR(ir, SAME, a.expr, b.expr) : ir_bool(ir, false));
    }
    const Expr *differs = same ? frame_any(vm, frame, IR(ir, NOT, ir_all(ir, matches))) : ir_bool(ir, true);
    return scalar_native(vm, col_of(IR(ir, NOT, differs)));
}

#define OPERATOR(name, op)                                                                                   \
    {name, "other: lazy, axis: axis = 1, level = None, fill_value: lazy = None", operate,                    \
     ON_FRAME | PER_GROUP, op},                                                                              \
    {                                                                                                        \
        name, "other: lazy, level = None, fill_value: lazy = None, axis: axis = 0", operate,                 \
            ON_SERIES | PER_GROUP, op                                                                        \
    }
#define BOTH_WAYS(name, op) OPERATOR(name, op), OPERATOR("r" name, (op) | REFLECTED)

const Method operator_methods[] = {
    BOTH_WAYS("add", PY_ADD),
    BOTH_WAYS("sub", PY_SUBTRACT),
    BOTH_WAYS("mul", PY_MULTIPLY),
    BOTH_WAYS("div", PY_DIVIDE),
    BOTH_WAYS("truediv", PY_DIVIDE),
    BOTH_WAYS("floordiv", PY_FLOOR_DIVIDE),
    BOTH_WAYS("mod", PY_MODULO),
    BOTH_WAYS("pow", PY_POWER),
    OPERATOR("subtract", PY_SUBTRACT),
    OPERATOR("multiply", PY_MULTIPLY),
    OPERATOR("divide", PY_DIVIDE),
    OPERATOR("eq", PY_EQUAL),
    OPERATOR("ne", PY_NOT_EQUAL),
    OPERATOR("lt", PY_LESS),
    OPERATOR("le", PY_LESS_EQUAL),
    OPERATOR("gt", PY_GREATER),
    OPERATOR("ge", PY_GREATER_EQUAL),
    {"abs", "", absolute, ON_BOTH | PER_GROUP},
    {"round", "decimals = 0", round_method, ON_BOTH | ON_ARRAY | PER_GROUP},
    {"__round__", "decimals = 0", round_method, ON_BOTH | PER_GROUP},
    {"dot", "other", dot, ON_BOTH | ON_ARRAY},
    {"equals", "other", equals, ON_BOTH | ON_INDEX},
    {0},
};
