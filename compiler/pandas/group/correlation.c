// Correlation and covariance, each over the rows where both columns have a value.
#include "compiler/pandas/core/scalar.h"
#include "compiler/pandas/group/reduce.h"
#include "compiler/pandas/registry.h"

typedef struct Measure {
    bool is_covariance;
    bool by_rank;
    int64_t min_periods;
    int64_t ddof;
    bool keeps_missing; // as in NumPy, where one missing value makes the result missing
} Measure;

static Measure measure_of_call(const Call *call) {
    return (Measure){
        .is_covariance = call->method->variant,
        .by_rank = arg(call, "method") && arg_is(call, "method", "spearman"),
        .min_periods = arg(call, "min_periods") ? arg_int(call, "min_periods") : 0,
        .ddof = arg(call, "ddof") ? arg_int(call, "ddof") : 1,
    };
}

// Twice the average rank, less one, among the rows that `counts`: a correlation ignores the scale.
static const Expr *ranked(Vm *vm, const Frame *frame, const Expr *value, const Expr *counts) {
    Ir *ir = vm->ir;
    value = ir_only_if(ir, counts, value);
    const Expr *least = frame_window(vm, frame, (Fold){FOLD_RANK, .order = {&(SortKey){value}, 1}});
    const Expr *ties = frame_window(vm, frame, (Fold){FOLD_COUNT_ROWS, .partition = EXPRS(value)});
    return ir_only_if(ir, counts, IR(ir, ADD, IR(ir, ADD, least, least), ties));
}

static const Expr *covariance(Vm *vm, const Frame *frame, Exprs pair, const Expr *count, int64_t ddof) {
    Ir *ir = vm->ir;
    const Expr *of_sample = frame_reduce(vm, frame, (Fold){FOLD_COVARIANCE, pair});
    if (ddof == 1)
        return of_sample;
    const Expr *products = ir_if(ir, IR(ir, EQUAL, count, ir_int(ir, 1)), ir_float(ir, 0),
                                 IR(ir, MULTIPLY, of_sample, IR(ir, SUBTRACT, count, ir_int(ir, 1))));
    return IR(ir, DIVIDE, products, IR(ir, SUBTRACT, count, ir_int(ir, ddof)));
}

static Col measured(Vm *vm, const Frame *frame, Col a, Col b, Measure measure) {
    Ir *ir = vm->ir;
    const Expr *x = col_floats(vm, a, "correlate");
    const Expr *y = col_floats(vm, b, "correlate");
    const Expr *is_complete = IR(ir, AND, ir_is_known(ir, x), ir_is_known(ir, y));
    bool needs_count = measure.min_periods > 2 || measure.ddof != 1 || measure.keeps_missing;
    const Expr *count = needs_count ? frame_count_where(vm, frame, is_complete) : NULL;
    const Expr *result = NULL;
    if (measure.is_covariance)
        result = covariance(vm, frame, EXPRS(x, y), count, measure.ddof);
    else if (x == y)
        result = ir_only_if(ir, IR(ir, LESS, REDUCE(vm, frame, MIN, x), REDUCE(vm, frame, MAX, x)),
                            ir_float(ir, 1));
    else if (measure.by_rank)
        result = REDUCE(vm, frame, CORRELATION, ranked(vm, frame, x, is_complete),
                        ranked(vm, frame, y, is_complete));
    else
        result = REDUCE(vm, frame, CORRELATION, x, y);
    if (measure.keeps_missing)
        result = ir_only_if(ir, IR(ir, EQUAL, count, frame_count(vm, frame)), result);
    if (measure.min_periods > 2)
        result = ir_only_if(ir, IR(ir, GREATER_EQUAL, count, ir_int(ir, measure.min_periods)), result);
    return col_of(result);
}

// Literal rows, with a row and a column for each of the frame's columns.
static Frame *matrix_of(Vm *vm, const Frame *frame, Measure measure) {
    Cols cols = frame->columns;
    Frame *matrix = frame_with(vm, frame_column_index(vm, frame), frame->base.cls, cols);
    matrix->column_levels = frame->column_levels;
    for (size_t i = 0; i < cols.count && context_may_continue(vm->context); i++) {
        Cols cells = {0};
        // A pair is always taken in one order, so that both halves of the matrix share its aggregate.
        for (size_t j = 0; j < cols.count; j++)
            PUSH(vm->heap, cells,
                 measured(vm, frame, cols.items[i < j ? i : j], cols.items[i < j ? j : i], measure));
        matrix->columns.items[i] = col_labelled(col_of_cells(vm, cells), cols.items[i].label);
    }
    return matrix;
}

static Value *of_columns(Vm *vm, const Call *call) {
    const Frame *frame = frame_reducible(vm, call, self_frame(call));
    for (size_t i = 0; i < frame->columns.count; i++) {
        Col col = frame->columns.items[i];
        if (dtype_is_time(col.dtype) || col.dtype.kind == DT_CATEGORY)
            refuse(vm->context, "correlating a column of dtype %s", dtype_name(vm, col.dtype));
        else if (col.dtype.kind == DT_STR)
            fail(vm->context, "ValueError", "could not convert string to float in column %s",
                 py_show(vm, col_label(vm, col)));
        if (py_failed(vm))
            return py_hint(vm, "pass numeric_only=True");
    }
    Measure measure = measure_of_call(call);
    if (measure.ddof != 1)
        return py_refuse(vm,
                         "DataFrame.cov with another ddof, which pandas applies only if no value is missing");
    return frame_result(vm, matrix_of(vm, frame, measure));
}

static Value *of_pair(Vm *vm, const Frame *series, Value *other, Measure measure) {
    Frame *a = frame_copy(vm, series);
    Frame *b = as_frame(other);
    if (!is_series(other))
        return other ? py_raise(vm, "TypeError", "unsupported type: %s", py_type_name(other)) : NULL;
    if (a->grouping)
        b = frame_series(vm, a, frame_align(vm, a, other));
    else if (!frames_align(vm, &a, &b, ALIGN_INNER))
        return NULL;
    return scalar_new(vm, measured(vm, a, a->columns.items[0], b->columns.items[0], measure));
}

static Value *of_series(Vm *vm, const Call *call) {
    return of_pair(vm, self_frame(call), arg_or_none(call, "other"), measure_of_call(call));
}

static Value *autocorr(Vm *vm, const Call *call) {
    Value *shifted = py_call_method(vm, call->self, "shift", VALUES(arg(call, "lag")));
    return of_pair(vm, self_frame(call), shifted, measure_of_call(call));
}

static Value *corrwith(Vm *vm, const Call *call) {
    Frame *frame = frame_reducible(vm, call, self_frame(call));
    bool is_table = is_dataframe(arg(call, "other"));
    if (!is_table && !is_series(arg(call, "other")))
        return py_raise(vm, "TypeError", "corrwith needs a Series or a DataFrame");
    Frame *other = frame_reducible(vm, call, as_frame(arg(call, "other")));
    if (is_table &&
        !labels_equal(vm, py_tuple(vm, frame_labels(vm, frame)), py_tuple(vm, frame_labels(vm, other)))) {
        refuse(vm->context, "corrwith a frame that has other columns");
        return py_hint(vm, "select the same columns of both, in the same order");
    }
    if (!frames_align(vm, &frame, &other, ALIGN_INNER))
        return NULL;
    Cols cells = {0};
    for (size_t i = 0; i < frame->columns.count; i++)
        PUSH(vm->heap, cells,
             measured(vm, frame, other->columns.items[is_table ? i : 0], frame->columns.items[i],
                      measure_of_call(call)));
    return frame_result(vm, frame_by_column(vm, frame, cells));
}

#define METHOD "method: pearson|spearman = 'pearson'"

const Method correlation_methods[] = {
    {"corr", METHOD ", min_periods: int = 1, numeric_only: bool = False", of_columns, ON_FRAME | PER_GROUP},
    {"cov", "min_periods: int = None, ddof: int = 1, numeric_only: bool = False", of_columns,
     ON_FRAME | PER_GROUP, true},
    {"corr", "other, " METHOD ", min_periods: int = None", of_series, ON_SERIES | PER_GROUP},
    {"cov", "other, min_periods: int = None, ddof: int = 1", of_series, ON_SERIES | PER_GROUP, true},
    {"autocorr", "lag: int = 1", autocorr, ON_SERIES | PER_GROUP},
    {"corrwith",
     "other, axis: refused = 0, drop: ignored = False, " METHOD
     ", numeric_only: bool = False, min_periods: int = None",
     corrwith, ON_FRAME | PER_GROUP},
    {0},
};

static Value *of_arrays(Vm *vm, const Call *call) {
    Value *first = arg_or_none(call, "x");
    if (!arg(call, "y") || (as_frame(first) && !is_vector(first)))
        return py_refuse(vm, "np.%s of anything but two vectors", call->method->name);
    const Frame *x = vector_of(vm, first);
    const Frame *y = x ? vector_of(vm, arg(call, "y")) : NULL;
    if (!y)
        return NULL;
    Col second = frame_align_positions(vm, x, y, y->columns.items[0]);
    Cols pair = COLS(col_labelled(x->columns.items[0], py_int(vm, 0)), col_labelled(second, py_int(vm, 1)));
    Measure measure = measure_of_call(call);
    measure.keeps_missing = true;
    return frame_result(vm, matrix_of(vm, frame_with(vm, x, &matrix_class, pair), measure));
}

const Method correlation_functions[] = {
    {"corrcoef", "x, y = None", of_arrays},
    {"cov", "x, y = None, *, ddof: int = None", of_arrays, 0, true},
    {0},
};
