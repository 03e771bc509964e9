// NumPy's reductions, as functions and as methods of arrays.
//
// They differ from pandas' in their defaults: all axes, `ddof=0`, and a missing value makes the result
// missing.
#include "compiler/pandas/compute/cells.h"
#include "compiler/pandas/core/scalar.h"
#include "compiler/pandas/group/reduce.h"
#include "compiler/pandas/registry.h"

#include <math.h>

// A row's variant is a ReductionKind with these.
enum {
    KIND_MASK = 0xff,
    SKIPS_MISSING = 1 << 8,
    // NumPy hands a Series or a DataFrame to its own method, which skips missing values.
    DEFERS = 1 << 9,
    IN_PERCENT = 1 << 10,
};

static Frame *frame_of(Vm *vm, Value *value) {
    if (as_frame(value))
        return as_frame(value);
    return array_of(vm, value_is_scalar(value) ? py_list(vm, VALUES(value)) : value);
}

// The frame to reduce. It is a pandas object only if the function defers to one.
static Frame *subject_of(Vm *vm, const Call *call) {
    Frame *frame = call->self ? self_frame(call) : frame_of(vm, arg_or_none(call, "a"));
    if (!frame || ((call->method->variant & DEFERS) && frame->base.cls != &index_class))
        return frame;
    return frame_with(vm, frame, frame_is_table(frame) ? &matrix_class : &array_class, frame->columns);
}

static bool axis_of_call(Vm *vm, const Call *call, const Frame *frame, Axis *axis) {
    int64_t dimensions = frame_is_table(frame) ? 2 : 1;
    int64_t number = arg(call, "axis") ? arg_int(call, "axis") : 0;
    if (number >= dimensions || number < -dimensions)
        return fail(vm->context, "ValueError", "axis %lld is out of bounds for array of dimension %lld",
                    (long long)number, (long long)dimensions);
    *axis = (number + dimensions) % dimensions ? AXIS_COLUMNS : AXIS_ROWS;
    if (!arg(call, "axis"))
        *axis = AXIS_BOTH;
    return true;
}

static Reduction numpy_reduction(const Call *call, const Frame *frame) {
    int variant = call->method->variant;
    Reduction reduction = reduction_of_call(call, (ReductionKind)(variant & KIND_MASK));
    reduction.keeps_missing =
        !(variant & SKIPS_MISSING) && !is_series(&frame->base) && !is_dataframe(&frame->base);
    return reduction;
}

// NumPy takes NaN for both the least and the greatest, as no number outdoes an infinity.
static Col missing_as_extreme(Vm *vm, const Frame *frame, Col col, const void *user) {
    (void)frame;
    double extreme = *(const ReductionKind *)user == REDUCE_POSITION_OF_MAX ? INFINITY : -INFINITY;
    if (!col.expr->nullable || !dtype_is_number(col.dtype))
        return col;
    return col_of(IR(vm->ir, COALESCE, col.expr, ir_float(vm->ir, extreme)));
}

static Value *unless_empty(Vm *vm, const Frame *frame, Value *extreme) {
    if (!extreme || !value_is_scalar(extreme))
        return extreme;
    Col col = col_of_value(vm, extreme);
    const Expr *is_empty = IR(vm->ir, EQUAL, frame_count(vm, frame), ir_int(vm->ir, 0));
    Complaint complaint = {"ValueError", "zero-size array to reduction operation which has no identity"};
    return scalar_new(vm, col_with(col, reduction_check(vm, frame, col.expr, is_empty, complaint)));
}

static Value *reduce(Vm *vm, const Call *call) {
    const Frame *frame = subject_of(vm, call);
    Axis axis = AXIS_BOTH;
    if (!frame || !axis_of_call(vm, call, frame, &axis))
        return NULL;
    Reduction reduction = numpy_reduction(call, frame);
    if (reduction.keeps_missing && reduction.kind >= REDUCE_POSITION_OF_MIN)
        frame = frame_map(vm, frame, missing_as_extreme, &reduction.kind);
    if (reduction.keeps_missing && (reduction.kind == REDUCE_MIN || reduction.kind == REDUCE_MAX) &&
        axis != AXIS_COLUMNS)
        return unless_empty(vm, frame, frame_reduction(vm, frame, reduction, axis));
    return frame_reduction(vm, frame, reduction, axis);
}

static Value *quantile(Vm *vm, const Call *call) {
    const Frame *frame = subject_of(vm, call);
    Axis axis = AXIS_BOTH;
    Values fractions = {0};
    bool is_list = false;
    double whole = call->method->variant & IN_PERCENT ? 100 : 1;
    if (!frame || !axis_of_call(vm, call, frame, &axis) ||
        !quantile_fractions(vm, arg_or_none(call, "q"), whole, &fractions, &is_list))
        return NULL;
    Reduction reduction = numpy_reduction(call, frame);
    if (!is_list) {
        reduction.fraction = float_of(fractions.items[0]);
        return frame_reduction(vm, frame, reduction, axis);
    }
    Frame *result = as_frame(frame_quantiles(vm, frame, reduction, fractions, axis));
    if (result && !frame_is_table(result)) {
        result = frame_with(vm, result, &array_class, COLS(col_labelled(result->columns.items[0], NULL)));
        frame_renumber(vm, result);
    }
    return frame_result(vm, result);
}

static Value *ptp(Vm *vm, const Call *call) {
    const Frame *frame = subject_of(vm, call);
    Axis axis = AXIS_BOTH;
    if (!frame || !axis_of_call(vm, call, frame, &axis))
        return NULL;
    Value *most = frame_reduction(vm, frame, (Reduction){REDUCE_MAX, true}, axis);
    return py_binary(vm, PY_SUBTRACT, most, frame_reduction(vm, frame, (Reduction){REDUCE_MIN, true}, axis));
}

static Col is_nonzero(Vm *vm, const Frame *frame, Col col, const void *user) {
    (void)frame;
    (void)user;
    return col_of(col_as_condition(vm, col));
}

static Value *count_nonzero(Vm *vm, const Call *call) {
    const Frame *frame = subject_of(vm, call);
    Axis axis = AXIS_BOTH;
    if (!frame || !axis_of_call(vm, call, frame, &axis))
        return NULL;
    return frame_reduction(vm, frame_map(vm, frame, is_nonzero, NULL), reduction_of(REDUCE_SUM), axis);
}

static Value *average(Vm *vm, const Call *call) {
    Ir *ir = vm->ir;
    if (!arg(call, "weights"))
        return reduce(vm, call);
    const Frame *frame = subject_of(vm, call);
    const Frame *given = frame ? frame_of(vm, arg(call, "weights")) : NULL;
    if (!given)
        return NULL;
    if (frame_is_table(frame) || frame_is_table(given))
        return py_refuse(vm, "a weighted average of two dimensions");
    Col weight =
        col_of(col_floats(vm, frame_align_positions(vm, frame, given, given->columns.items[0]), "average"));
    Col weighted = col_of(IR(ir, MULTIPLY, col_floats(vm, frame->columns.items[0], "average"), weight.expr));
    Reduction sum = {REDUCE_SUM, .keeps_missing = true};
    const Expr *total = col_reduce(vm, frame, weight, sum).expr;
    const Expr *mean = IR(ir, DIVIDE, col_reduce(vm, frame, weighted, sum).expr, total);
    Complaint complaint = {"ZeroDivisionError", "Weights sum to zero, can't be normalized"};
    return scalar_new(
        vm, col_of(reduction_check(vm, frame, mean, IR(ir, EQUAL, total, ir_float(ir, 0)), complaint)));
}

#define AXIS "axis: int = None"
#define SPREAD AXIS ", *, ddof: int = 0"
#define QUANTILE "a, q, " AXIS ", *, method: linear|lower|higher|nearest|midpoint = 'linear'"

enum {
    ARRAY = ON_ARRAY | PER_GROUP
};

const Method array_reduction_methods[] = {
    {"sum", AXIS, reduce, ARRAY, REDUCE_SUM},
    {"prod", AXIS, reduce, ARRAY, REDUCE_PRODUCT},
    {"mean", AXIS, reduce, ARRAY, REDUCE_MEAN},
    {"min", AXIS, reduce, ARRAY, REDUCE_MIN},
    {"max", AXIS, reduce, ARRAY, REDUCE_MAX},
    {"var", SPREAD, reduce, ARRAY, REDUCE_VARIANCE},
    {"std", SPREAD, reduce, ARRAY, REDUCE_DEVIATION},
    {"any", AXIS, reduce, ARRAY, REDUCE_ANY},
    {"all", AXIS, reduce, ARRAY, REDUCE_ALL},
    {"argmin", AXIS, reduce, ARRAY, REDUCE_POSITION_OF_MIN},
    {"argmax", AXIS, reduce, ARRAY, REDUCE_POSITION_OF_MAX},
    {0},
};

const Method numpy_reduction_functions[] = {
    {"sum", "a, " AXIS, reduce, 0, REDUCE_SUM | DEFERS},
    {"prod", "a, " AXIS, reduce, 0, REDUCE_PRODUCT | DEFERS},
    {"mean", "a, " AXIS, reduce, 0, REDUCE_MEAN | DEFERS},
    {"min", "a, " AXIS, reduce, 0, REDUCE_MIN | DEFERS},
    {"max", "a, " AXIS, reduce, 0, REDUCE_MAX | DEFERS},
    {"amin", "a, " AXIS, reduce, 0, REDUCE_MIN | DEFERS},
    {"amax", "a, " AXIS, reduce, 0, REDUCE_MAX | DEFERS},
    {"var", "a, " SPREAD, reduce, 0, REDUCE_VARIANCE | DEFERS},
    {"std", "a, " SPREAD, reduce, 0, REDUCE_DEVIATION | DEFERS},
    {"any", "a, " AXIS, reduce, 0, REDUCE_ANY | DEFERS},
    {"all", "a, " AXIS, reduce, 0, REDUCE_ALL | DEFERS},
    {"argmin", "a, " AXIS, reduce, 0, REDUCE_POSITION_OF_MIN | DEFERS},
    {"argmax", "a, " AXIS, reduce, 0, REDUCE_POSITION_OF_MAX | DEFERS},
    {"median", "a, " AXIS, reduce, 0, REDUCE_MEDIAN},
    {"nansum", "a, " AXIS, reduce, 0, REDUCE_SUM | SKIPS_MISSING},
    {"nanprod", "a, " AXIS, reduce, 0, REDUCE_PRODUCT | SKIPS_MISSING},
    {"nanmean", "a, " AXIS, reduce, 0, REDUCE_MEAN | SKIPS_MISSING},
    {"nanmedian", "a, " AXIS, reduce, 0, REDUCE_MEDIAN | SKIPS_MISSING},
    {"nanmin", "a, " AXIS, reduce, 0, REDUCE_MIN | SKIPS_MISSING},
    {"nanmax", "a, " AXIS, reduce, 0, REDUCE_MAX | SKIPS_MISSING},
    {"nanvar", "a, " SPREAD, reduce, 0, REDUCE_VARIANCE | SKIPS_MISSING},
    {"nanstd", "a, " SPREAD, reduce, 0, REDUCE_DEVIATION | SKIPS_MISSING},
    {"nanargmin", "a, " AXIS, reduce, 0, REDUCE_POSITION_OF_MIN | SKIPS_MISSING},
    {"nanargmax", "a, " AXIS, reduce, 0, REDUCE_POSITION_OF_MAX | SKIPS_MISSING},
    {"quantile", QUANTILE, quantile, 0, REDUCE_QUANTILE},
    {"percentile", QUANTILE, quantile, 0, REDUCE_QUANTILE | IN_PERCENT},
    {"nanquantile", QUANTILE, quantile, 0, REDUCE_QUANTILE | SKIPS_MISSING},
    {"nanpercentile", QUANTILE, quantile, 0, REDUCE_QUANTILE | SKIPS_MISSING | IN_PERCENT},
    {"average", "a, " AXIS ", weights = None", average, 0, REDUCE_MEAN},
    {"ptp", "a, " AXIS, ptp},
    {"count_nonzero", "a, " AXIS, count_nonzero},
    {0},
};
