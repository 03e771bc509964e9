// shift, diff, pct_change, running totals and ranks.
#include "compiler/pandas/compute/compute.h"
#include "compiler/pandas/core/invoke.h"
#include "compiler/pandas/core/object.h"
#include "compiler/pandas/group/reduce.h"
#include "compiler/pandas/registry.h"
#include "compiler/pandas/time/frequency.h"
#include "compiler/pandas/window/window.h"

const Expr *window_lag(Vm *vm, const Frame *frame, const Expr *value, int64_t periods) {
    return periods ? frame_window(vm, frame, (Fold){FOLD_LAG, EXPRS(value, ir_int(vm->ir, periods))}) : value;
}

static Col shifted(Vm *vm, const Frame *frame, Col col, const void *user) {
    Ir *ir = vm->ir;
    const Call *call = user;
    int64_t periods = arg_int(call, "periods");
    Col moved = col_with(col, window_lag(vm, frame, col.expr, periods));
    const Expr *is_past_end = IR(ir, IS_MISSING, window_lag(vm, frame, ir_bool(ir, true), periods));
    if (!arg(call, "fill_value"))
        return col_float_if(vm, moved, frame->rows, ir_bool(ir, periods != 0));
    Cols pair = COLS(moved, col_of_value(vm, arg(call, "fill_value")));
    cols_unify(vm, pair);
    return col_with(pair.items[0], ir_if(ir, is_past_end, pair.items[1].expr, pair.items[0].expr));
}

static Frame *shifted_sideways(Vm *vm, const Frame *frame, const Call *call) {
    Frame *result = frame_copy(vm, frame);
    Col gap = arg(call, "fill_value") ? col_of_value(vm, arg(call, "fill_value"))
                                      : col_of(ir_missing(vm->ir, TYPE_FLOAT));
    for (size_t i = 0; i < frame->columns.count; i++) {
        size_t from = i - (size_t)arg_int(call, "periods");
        result->columns.items[i] = col_labelled(
            from < frame->columns.count ? frame->columns.items[from] : gap, frame->columns.items[i].label);
    }
    return result;
}

// With a frequency it is the labels that move.
static Frame *shifted_in_time(Vm *vm, const Frame *frame, const Call *call) {
    Frequency frequency;
    if (!frequency_of_value(vm, arg(call, "freq"), &frequency))
        return NULL;
    Frame *result = frame_copy(vm, frame);
    Col labels = frame->index.items[0];
    if (frame->index.count > 1 || !dtype_is_time(labels.dtype))
        fail(vm->context, "NotImplementedError", "shift with freq needs an index of times");
    result->index.items[0] =
        col_labelled(frequency_shift(vm, frame, labels, frequency, arg_int(call, "periods")), labels.label);
    return result;
}

static Frame *shift_frame(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    if (arg(call, "freq"))
        return shifted_in_time(vm, frame, call);
    return arg_int(call, "axis") ? shifted_sideways(vm, frame, call) : frame_map(vm, frame, shifted, call);
}

static Value *shift(Vm *vm, const Call *call) {
    return frame_result(vm, shift_frame(vm, call));
}

static Value *diff(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    Frame *result = shift_frame(vm, call);
    for (size_t i = 0; result && i < frame->columns.count; i++) {
        Col now = frame->columns.items[i];
        Col *before = &result->columns.items[i];
        if (expr_is_missing(before->expr) && dtype_is_time(now.dtype))
            *before = col_with(now, ir_missing(vm->ir, now.expr->type));
        Col step = now.dtype.kind == DT_BOOL && before->expr->type == TYPE_BOOL
                       ? col_with(*before, IR(vm->ir, NOT_EQUAL, now.expr, before->expr))
                       : col_operate(vm, frame, (Operation){PY_SUBTRACT}, now, *before);
        *before = col_labelled(step, now.label);
    }
    return frame_result(vm, result);
}

static Value *pct_change(Vm *vm, const Call *call) {
    Value *earlier = shift(vm, call);
    if (earlier && arg(call, "freq"))
        earlier = py_call_method(vm, earlier, "reindex",
                                 VALUES(frame_result(vm, frame_row_index(vm, self_frame(call)))));
    Value *ratio = py_binary(vm, PY_DIVIDE, call->self, earlier);
    return py_binary(vm, PY_SUBTRACT, ratio, py_int(vm, 1));
}

static Col checked_for_running(Vm *vm, Col col, FoldKind kind) {
    col = object_as_number(vm, col);
    bool accumulates = kind == FOLD_SUM || kind == FOLD_PRODUCT;
    if (accumulates && col.expr->type == TYPE_BOOL)
        return col_computed(col, ir_cast(vm->ir, col.expr, TYPE_INT));
    bool fits = dtype_is_numeric(col.dtype) || (col.dtype.kind == DT_TIMEDELTA && kind != FOLD_PRODUCT) ||
                (!accumulates && (dtype_is_time(col.dtype) || col.dtype.kind == DT_STR));
    if (!fits)
        refuse(vm->context, "a running total, product or extreme of %s", dtype_name(vm, col.dtype));
    col.dtype.bits = accumulates && col.dtype.kind == DT_INT ? 0 : col.dtype.bits;
    return col;
}

static Col running(Vm *vm, const Frame *frame, Col col, const void *user) {
    Ir *ir = vm->ir;
    const Call *call = user;
    col = checked_for_running(vm, col, (FoldKind)call->method->variant);
    const Expr *is_known = ir_is_known(ir, col.expr);
    if (arg_exists(call, "skipna") && !arg_bool(call, "skipna") && col.expr->nullable) {
        Fold gaps = {FOLD_COUNT_ROWS, .filter = IR(ir, IS_MISSING, col.expr), .bounds = SO_FAR};
        is_known = IR(ir, EQUAL, frame_window(vm, frame, gaps), ir_int(ir, 0));
    }
    const Expr *total =
        frame_window(vm, frame, (Fold){(FoldKind)call->method->variant, EXPRS(col.expr), .bounds = SO_FAR});
    return col_with(col, ir_only_if(ir, is_known, total));
}

static Frame *running_sideways(Vm *vm, const Frame *frame, FoldKind kind) {
    Ir *ir = vm->ir;
    Op op = kind == FOLD_SUM       ? OP_ADD
            : kind == FOLD_PRODUCT ? OP_MULTIPLY
            : kind == FOLD_MIN     ? OP_LEAST
                                   : OP_GREATEST;
    Frame *result = frame_copy(vm, frame);
    cols_unify(vm, result->columns);
    const Expr *total = NULL;
    for (size_t i = 0; i < result->columns.count; i++) {
        Col col = checked_for_running(vm, result->columns.items[i], kind);
        total = total ? IR(ir, COALESCE, ir_call(ir, op, EXPRS(total, col.expr)), total, col.expr) : col.expr;
        result->columns.items[i] = col_with(col, ir_only_if(ir, ir_is_known(ir, col.expr), total));
    }
    return result;
}

static Value *cumulative(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    if (!arg(call, "axis") || arg_int(call, "axis") == 0)
        return frame_map_method(vm, call, running);
    if (!arg_bool(call, "skipna"))
        return py_refuse(vm, "%s with axis=1 and skipna=False", call->method->name);
    return frame_result(vm, running_sideways(vm, frame, (FoldKind)call->method->variant));
}

static Col ranked(Vm *vm, const Frame *frame, Col col, const void *user) {
    Ir *ir = vm->ir;
    const Call *call = user;
    SortKey key = {col_sort_value(vm, col), !arg_bool(call, "ascending"), arg_is(call, "na_option", "top")};
    const Expr *is_ranked =
        arg_is(call, "na_option", "keep") ? ir_is_known(ir, key.value) : ir_bool(ir, true);
    bool is_dense = arg_is(call, "method", "dense");
    const Expr *rank =
        frame_window(vm, frame, (Fold){is_dense ? FOLD_DENSE_RANK : FOLD_RANK, .order = {&key, 1}});
    const Expr *others =
        IR(ir, SUBTRACT, frame_window(vm, frame, (Fold){FOLD_COUNT_ROWS, .partition = EXPRS(key.value)}),
           ir_int(ir, 1));
    if (arg_is(call, "method", "first"))
        rank = frame_window(vm, frame_sort(vm, frame, (Order){&key, 1}), (Fold){FOLD_ROW_NUMBER});
    else if (arg_is(call, "method", "max"))
        rank = IR(ir, ADD, rank, others);
    else if (arg_is(call, "method", "average"))
        rank = IR(ir, ADD, rank, IR(ir, DIVIDE, others, ir_int(ir, 2)));
    if (arg_bool(call, "pct")) {
        Fold highest = is_dense ? (Fold){FOLD_MAX, EXPRS(rank), is_ranked}
                                : (Fold){FOLD_COUNT_ROWS, .filter = is_ranked};
        rank = IR(ir, DIVIDE, rank, frame_window(vm, frame, highest));
    }
    return col_of(ir_only_if(ir, is_ranked, ir_cast(ir, rank, TYPE_FLOAT)));
}

static Value *rank(Vm *vm, const Call *call) {
    Frame *frame = self_frame(call);
    if (arg_bool(call, "numeric_only") && is_dataframe(call->self))
        frame =
            frame_call(vm, frame, "select_dtypes",
                       VALUES(py_list(vm, VALUES(py_cstr(vm, "number"), py_cstr(vm, "bool")))), NO_KEYWORDS);
    if (arg_int(call, "axis") && !is_dataframe(call->self))
        return py_raise(vm, "ValueError", "No axis named 1 for object type Series");
    return frame ? frame_result(
                       vm, (arg_int(call, "axis") ? frame_map_across : frame_map)(vm, frame, ranked, call))
                 : NULL;
}

#define RUNNING "axis: axis = None, skipna: bool = True"

const Method shift_methods[] = {
    {"shift", "periods: int = 1, freq = None, axis: axis = 0, fill_value: lazy = None", shift,
     ON_BOTH | PER_GROUP},
    {"diff", "periods: int = 1, axis: axis = 0", diff, ON_BOTH | ON_INDEX | PER_GROUP},
    {"pct_change", "periods: int = 1, fill_method: refused = None, freq = None, *, axis: axis = 0",
     pct_change, ON_BOTH | PER_GROUP},
    {"cumsum", RUNNING, cumulative, ON_BOTH | PER_GROUP, FOLD_SUM},
    {"cumprod", RUNNING, cumulative, ON_BOTH | PER_GROUP, FOLD_PRODUCT},
    {"cummax", RUNNING, cumulative, ON_BOTH | PER_GROUP, FOLD_MAX},
    {"cummin", RUNNING, cumulative, ON_BOTH | PER_GROUP, FOLD_MIN},
    {"cumsum", "axis: refused = None, skipna: bool = False", cumulative, ON_ARRAY | PER_GROUP, FOLD_SUM},
    {"cumprod", "axis: refused = None, skipna: bool = False", cumulative, ON_ARRAY | PER_GROUP, FOLD_PRODUCT},
    {"rank",
     "axis: axis = 0, method: average|min|max|first|dense = 'average', numeric_only: bool = False, "
     "na_option: keep|top|bottom = 'keep', ascending: bool = True, pct: bool = False",
     rank, ON_BOTH | PER_GROUP},
    {0},
};

static Value *numpy_running(Vm *vm, const Call *call) {
    Frame *vector = vector_of(vm, arg_or_none(call, "a"));
    return frame_result(vm, frame_call(vm, vector, call->method->name, NO_VALUES, NO_KEYWORDS));
}

static Value *numpy_diff(Vm *vm, const Call *call) {
    Frame *vector = vector_of(vm, arg_or_none(call, "a"));
    if (!vector)
        return NULL;
    Col now = vector->columns.items[0];
    Col step = col_operate(vm, vector, (Operation){PY_SUBTRACT}, now,
                           col_with(now, window_lag(vm, vector, now.expr, 1)));
    return frame_result(vm, frame_limit(vm, frame_with(vm, vector, &array_class, COLS(step)), 1, -1));
}

const Method shift_numpy_functions[] = {
    {"cumsum", "a", numpy_running},
    {"cumprod", "a", numpy_running},
    {"diff", "a, n: refused = 1", numpy_diff},
    {0},
};
