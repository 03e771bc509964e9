// NumPy's histograms, interpolation and polynomials, and the limits of its types.
#include "compiler/pandas/compute/cells.h"
#include "compiler/pandas/compute/dtypes.h"
#include "compiler/pandas/compute/linalg.h"
#include "compiler/pandas/core/invoke.h"
#include "compiler/pandas/core/scalar.h"
#include "compiler/pandas/group/reduce.h"
#include "compiler/pandas/registry.h"
#include "compiler/python/modules/modules.h"

#include <float.h>
#include <math.h>

static Value *array_of_cells(Vm *vm, Cols cells) {
    return frame_result(vm, array_with(vm, frame_literal(vm, cells.count), col_of_cells(vm, cells)));
}

static const Expr *floats_of(Vm *vm, const Call *call, const Frame *vector) {
    return col_floats(vm, vector->columns.items[0], call->method->name);
}

// How many rows have each of the numbers from 0 up to `length`, as an array.
static Frame *tally(Vm *vm, const Frame *frame, const Expr *number, int64_t length) {
    Ir *ir = vm->ir;
    const Frame *numbers = frame_literal(vm, (size_t)length);
    const Rel *groups = ir_group(ir, frame->rows, EXPRS(number));
    const Expr *count =
        ir_lookup(ir, groups, EXPRS(ir_group_key(ir, groups, 0)),
                  ir_aggregate(ir, groups, (Fold){FOLD_COUNT_ROWS}), EXPRS(frame_position(vm, numbers)));
    return array_with(vm, numbers, col_of(IR(ir, COALESCE, count, ir_int(ir, 0))));
}

static Value *bincount(Vm *vm, const Call *call) {
    const Frame *vector = vector_argument(vm, call, arg_or_none(call, "x"));
    if (!vector)
        return NULL;
    Col col = col_settle(vm, vector->columns.items[0]);
    if (col.dtype.kind != DT_INT && col.dtype.kind != DT_BOOL)
        return py_raise(vm, "TypeError", "Cannot cast array data from %s to int64",
                        dtype_name(vm, col.dtype));
    const Expr *number = ir_cast(vm->ir, col.expr, TYPE_INT);
    const Expr *past = IR(vm->ir, ADD, REDUCE(vm, vector, MAX, number), ir_int(vm->ir, 1));
    int64_t least = 0;
    int64_t length = 0;
    if (!ask_int(vm, REDUCE(vm, vector, MIN, number), &least) || !ask_int(vm, past, &length))
        return NULL;
    if (least < 0)
        return py_raise(vm, "ValueError", "'list' argument must have no negative elements");
    return frame_result(vm, tally(vm, vector, number,
                                  length > arg_int(call, "minlength") ? length : arg_int(call, "minlength")));
}

static Value *even_edges(Vm *vm, const Call *call, Frame *vector, int64_t count) {
    Values ends = arg(call, "range") ? arg_list(call, "range")
                                     : VALUES(numpy_call(vm, "min", VALUES(&vector->base)),
                                              numpy_call(vm, "max", VALUES(&vector->base)));
    double low = 0;
    double high = 0;
    if (py_failed(vm) || ends.count != 2 || !py_to_float(vm, ends.items[0], &low) ||
        !py_to_float(vm, ends.items[1], &high) || !isfinite(high - low) || low > high || count < 1)
        return py_raise(vm, "ValueError", "a histogram needs a finite range and at least one bin");
    double margin = low == high ? 0.5 : 0;
    return numpy_call(vm, "linspace",
                      VALUES(py_float(vm, low - margin), py_float(vm, high + margin), py_int(vm, count + 1)));
}

// Each bin holds its lower edge, and the last holds its upper one too.
static Value *histogram(Vm *vm, const Call *call) {
    Ir *ir = vm->ir;
    Frame *vector = array_flattened(vm, arg_or_none(call, "a"));
    Value *bins = arg_or_none(call, "bins");
    if (!vector || py_is_str(bins))
        return py_refuse(vm, "a histogram whose bins are chosen by a rule");
    Value *edges =
        py_is_int(bins) ? even_edges(vm, call, vector, int_of(bins)) : frame_result(vm, array_of(vm, bins));
    const Frame *passed = as_frame(numpy_call(vm, "digitize", VALUES(&vector->base, edges)));
    int64_t count = 0;
    if (!passed || !frame_length(vm, as_frame(edges), &count) || count < 2)
        return py_raise(vm, "ValueError", "a histogram needs at least two edges");
    const Expr *last = col_of_value(vm, py_get_item(vm, edges, py_int(vm, -1))).expr;
    const Expr *bin = ir_if(ir, IR(ir, EQUAL, floats_of(vm, call, vector), last), ir_int(ir, count - 2),
                            IR(ir, SUBTRACT, passed->columns.items[0].expr, ir_int(ir, 1)));
    Value *counts = frame_result(vm, tally(vm, vector, bin, count - 1));
    return counts ? py_tuple(vm, VALUES(counts, edges)) : NULL;
}

static bool plain_floats(Vm *vm, Value *collection, double **numbers, size_t *count) {
    Values values = {0};
    if (!py_to_values(vm, collection, &values))
        return false;
    *numbers = NEW_ARRAY(vm->heap, double, values.count);
    *count = values.count;
    for (size_t i = 0; i < values.count && !py_failed(vm); i++)
        py_to_float(vm, values.items[i], &(*numbers)[i]);
    return !py_failed(vm);
}

static Col interpolated(Vm *vm, const Frame *frame, Col col, const void *user) {
    (void)frame;
    const Call *call = user;
    Ir *ir = vm->ir;
    double *xs = NULL;
    double *ys = NULL;
    size_t count = 0;
    size_t y_count = 0;
    if (!plain_floats(vm, arg_or_none(call, "xp"), &xs, &count) ||
        !plain_floats(vm, arg_or_none(call, "fp"), &ys, &y_count) || !count || count != y_count) {
        fail(vm->context, "ValueError", "fp and xp must have one length, which is not 0");
        return col_failed(vm);
    }
    const Expr *x = col_floats(vm, col, "interpolate");
    Exprs cases = EXPRS(IR(ir, LESS, x, ir_float(ir, xs[0])),
                        ir_float(ir, arg(call, "left") ? arg_float(call, "left") : ys[0]),
                        IR(ir, GREATER, x, ir_float(ir, xs[count - 1])),
                        ir_float(ir, arg(call, "right") ? arg_float(call, "right") : ys[count - 1]));
    for (size_t i = 0; i + 1 < count; i++) {
        if (!(xs[i] <= xs[i + 1]) || !isfinite(ys[i + 1] - ys[i]))
            refuse(vm->context, "np.interp between points that do not rise, or are not finite");
        const Expr *slope = ir_float(ir, (ys[i + 1] - ys[i]) / (xs[i + 1] - xs[i]));
        PUSH(vm->heap, cases, IR(ir, LESS, x, ir_float(ir, xs[i + 1])));
        PUSH(vm->heap, cases,
             IR(ir, ADD, IR(ir, MULTIPLY, slope, IR(ir, SUBTRACT, x, ir_float(ir, xs[i]))),
                ir_float(ir, ys[i])));
    }
    PUSH(vm->heap, cases, ir_only_if(ir, ir_is_known(ir, x), ir_float(ir, ys[count - 1])));
    return col_of(ir_call(ir, OP_CASE, cases));
}

static Value *interp(Vm *vm, const Call *call) {
    return array_map(vm, arg_or_none(call, "x"), interpolated, call);
}

// A line comes from the covariance, so its rows stay in place.
static Value *polyfit(Vm *vm, const Call *call) {
    Ir *ir = vm->ir;
    const Frame *frame = vector_argument(vm, call, arg_or_none(call, "x"));
    const Frame *other = vector_argument(vm, call, arg_or_none(call, "y"));
    if (!frame || !other)
        return NULL;
    if (arg_int(call, "deg") != 1)
        return fit_polynomial(vm, frame, other, arg_int(call, "deg"));
    const Expr *x = floats_of(vm, call, frame);
    const Expr *y = frame_align_positions(vm, frame, other, col_of(floats_of(vm, call, other))).expr;
    const Expr *spread = REDUCE(vm, frame, VARIANCE, x);
    const Expr *is_unfit = IR(ir, OR, frame_any(vm, frame, IR(ir, IS_MISSING, x)),
                              IR(ir, NOT, ir_is_true(ir, IR(ir, GREATER, spread, ir_float(ir, 0)))));
    const Expr *slope = ir_only_if(ir, IR(ir, NOT, frame_any(vm, frame, IR(ir, IS_MISSING, y))),
                                   IR(ir, DIVIDE, REDUCE(vm, frame, COVARIANCE, x, y), spread));
    slope =
        frame_check(vm, is_unfit->varies ? frame : NULL, slope, ir_only_if(ir, is_unfit, ir_bool(ir, true)),
                    (Complaint){NULL, "np.polyfit of an x that is constant or has missing values"});
    const Expr *intercept =
        IR(ir, SUBTRACT, REDUCE(vm, frame, MEAN, y), IR(ir, MULTIPLY, slope, REDUCE(vm, frame, MEAN, x)));
    return array_of_cells(vm, COLS(col_of(slope), col_of(intercept)));
}

static Value *polyval(Vm *vm, const Call *call) {
    Values coefficients = arg_list(call, "p");
    Value *x = array_or_scalar(vm, arg_or_none(call, "x"));
    Value *result = py_int(vm, 0);
    for (size_t i = 0; i < coefficients.count; i++)
        result = py_binary(vm, PY_ADD, py_binary(vm, PY_MULTIPLY, result, x), coefficients.items[i]);
    return result;
}

static Value *logspace(Vm *vm, const Call *call) {
    Value *powers = numpy_call(vm, "linspace",
                               VALUES(arg_or_none(call, "start"), arg_or_none(call, "stop"), arg(call, "num"),
                                      arg(call, "endpoint")));
    return numpy_call(vm, "power", VALUES(arg(call, "base"), powers));
}

static Value *integer_limits(Vm *vm, const Call *call) {
    Dtype dtype;
    if (!dtype_parse(vm, arg_or_none(call, "dtype"), &dtype) || dtype.kind != DT_INT)
        return py_raise(vm, "ValueError", "Invalid integer data type");
    if (dtype.is_unsigned && !dtype.bits)
        return py_refuse(vm, "the limits of uint64, which pass 63 bits");
    int bits = dtype.bits ? dtype.bits : 64;
    int64_t most = INT64_MAX >> (64 - bits - dtype.is_unsigned);
    return py_record(
        vm, "iinfo", "min max bits",
        VALUES(py_int(vm, dtype.is_unsigned ? 0 : -most - 1), py_int(vm, most), py_int(vm, bits)));
}

static Value *float_limits(Vm *vm, const Call *call) {
    // The largest, epsilon and the smallest normal number.
    static const double limits[][3] = {
        {DBL_MAX, DBL_EPSILON, DBL_MIN}, {FLT_MAX, FLT_EPSILON, FLT_MIN}, {65504, 0x1p-10, 0x1p-14}};
    Value *given = arg_or_none(call, "dtype");
    const char *name = py_is_str(given) ? text_of(given).bytes : dtype_class_name(given);
    bool is_half = name && strcmp(name, "float16") == 0;
    Dtype dtype = {DT_FLOAT};
    if (!is_half && (!dtype_parse(vm, given, &dtype) || dtype.kind != DT_FLOAT))
        return py_raise(vm, "ValueError", "data type is not inexact");
    const double *own = limits[is_half ? 2 : dtype.bits != 0];
    double numbers[] = {-own[0], own[0], own[1], own[2]};
    Values values = {0};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        PUSH(vm->heap, values, scalar_new(vm, (Col){NULL, ir_float(vm->ir, numbers[i]), dtype}));
    return py_record(vm, "finfo", "min max eps tiny", values);
}

// No floating-point event ever warns here, so only raising would make a difference.
static Value *set_error_state(Vm *vm, const Call *call) {
    static const Method methods[] = {{"__enter__", "", member_none}, {"__exit__", "*args", member_none}, {0}};
    static const Method *const tables[] = {methods, NULL};
    static const Class state_class = {"errstate", "numpy", .methods = tables};
    (void)call;
    return NEW_VALUE(vm, Value, &state_class);
}

static Value *get_truth(Vm *vm, const Call *call) {
    return scalar_new(vm, col_of(ir_bool(vm->ir, call->method->variant)));
}

static Value *is_scalar(Vm *vm, const Call *call) {
    Value *value = py_resolve(vm, arg_or_none(call, "element"));
    return value ? py_bool(vm, py_is_number(value) || py_is_str(value) || value->cls == &bytes_class) : NULL;
}

#define ERROR_STATE                                                                                          \
    "all: ignore|warn = None, divide: ignore|warn = None, over: ignore|warn = None, under: ignore|warn = "   \
    "None, invalid: ignore|warn = None"

const Method numeric_functions[] = {
    {"bincount", "x, /, *, minlength: int = 0", bincount},
    {"histogram", "a, bins = 10, range: list = None", histogram},
    {"interp", "x: lazy, xp, fp, left: float = None, right: float = None", interp},
    {"polyfit", "x, y, deg: int", polyfit},
    {"polyval", "p: list, x: lazy", polyval},
    {"logspace", "start, stop, num: int = 50, endpoint: bool = True, base = 10.0", logspace},
    {"iinfo", "dtype, /", integer_limits},
    {"finfo", "dtype", float_limits},
    {"errstate", "*, " ERROR_STATE, set_error_state},
    {"seterr", ERROR_STATE, set_error_state},
    {"isscalar", "element: lazy", is_scalar},
    {"True_", "", get_truth, METHOD_PROPERTY, true},
    {"False_", "", get_truth, METHOD_PROPERTY, false},
    {"newaxis", "", member_none, METHOD_PROPERTY},
    {0},
};
