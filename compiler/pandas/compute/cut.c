// `cut` and `qcut`. Edges that come from the data stay symbolic unless the labels have to show them.
#include "compiler/pandas/compute/cells.h"
#include "compiler/pandas/compute/compute.h"
#include "compiler/pandas/compute/dtypes.h"
#include "compiler/pandas/core/object.h"
#include "compiler/pandas/core/scalar.h"
#include "compiler/pandas/group/group.h"
#include "compiler/pandas/registry.h"

#include <math.h>

typedef struct Bins {
    Frame *frame;
    Col col;
    Cols edges;
    bool right;
    bool include_lowest;
} Bins;

static bool bins_open(Vm *vm, const Call *call, Bins *bins) {
    Value *x = arg_or_none(call, "x");
    if (value_is_scalar(x) || (as_frame(x) && frame_is_table(as_frame(x))))
        return fail(vm->context, "ValueError", "Input array must be 1 dimensional");
    bins->frame = vector_of(vm, x);
    if (!bins->frame)
        return false;
    Col col = object_as_number(vm, col_plain(bins->frame->columns.items[0]));
    bins->col = col.dtype.kind == DT_BOOL ? col_computed(col, ir_cast(vm->ir, col.expr, TYPE_INT)) : col;
    return true;
}

static bool need_numbers(Vm *vm, const Bins *bins) {
    if (dtype_is_number(bins->col.dtype))
        return true;
    if (dtype_is_time(bins->col.dtype))
        return refuse(vm->context, "cutting times into bins of equal width, or without labels");
    return fail(vm->context, "TypeError", "cannot cut a column of %s", dtype_name(vm, bins->col.dtype));
}

// The range is widened by a thousandth at its open end, or at both if it is a single point.
static bool equal_widths(Vm *vm, Bins *bins, int64_t count) {
    Ir *ir = vm->ir;
    if (count < 1)
        return fail(vm->context, "ValueError", "`bins` should be a positive integer.");
    if (!need_numbers(vm, bins))
        return false;
    const Expr *low = ir_cast(ir, REDUCE(vm, bins->frame, MIN, bins->col.expr), TYPE_FLOAT);
    const Expr *high = ir_cast(ir, REDUCE(vm, bins->frame, MAX, bins->col.expr), TYPE_FLOAT);
    const Expr *thousandth = ir_float(ir, 0.001);
    const Expr *zero = ir_float(ir, 0);
    const Expr *span = IR(ir, SUBTRACT, high, low);
    const Expr *margin = IR(ir, CASE, IR(ir, NOT_EQUAL, low, high), zero, IR(ir, EQUAL, low, zero),
                            thousandth, IR(ir, MULTIPLY, thousandth, IR(ir, ABS, low)));
    const Expr *start = IR(ir, SUBTRACT, low, margin);
    const Expr *stop = IR(ir, ADD, high, margin);
    const Expr *step = IR(ir, DIVIDE, IR(ir, SUBTRACT, stop, start), ir_int(ir, count));
    for (int64_t i = 0; i < count; i++)
        PUSH(vm->heap, bins->edges,
             col_of(i ? IR(ir, ADD, IR(ir, MULTIPLY, ir_int(ir, i), step), start) : start));
    PUSH(vm->heap, bins->edges, col_of(stop));
    Col *open = &bins->edges.items[bins->right ? 0 : count];
    open->expr = ir_call(ir, bins->right ? OP_SUBTRACT : OP_ADD,
                         EXPRS(open->expr, IR(ir, MULTIPLY, span, thousandth)));
    const Expr *is_unbounded = IR(ir, OR, IR(ir, EQUAL, span, ir_float(ir, INFINITY)),
                                  IR(ir, EQUAL, frame_count(vm, bins->frame), ir_int(ir, 0)));
    open->expr = frame_check(
        vm, is_unbounded->varies ? bins->frame : NULL, open->expr,
        ir_only_if(ir, is_unbounded, ir_bool(ir, true)),
        (Complaint){"ValueError", "cannot specify integer `bins` when the data is empty or holds infinity"});
    return true;
}

static bool listed_edges(Vm *vm, Bins *bins, Value *list) {
    Values values = {0};
    if (!py_to_values(vm, list, &values))
        return false;
    for (size_t i = 0; i < values.count; i++)
        PUSH(vm->heap, bins->edges, col_of_value(vm, values.items[i]));
    cols_unify(vm, bins->edges);
    return values.count > 1 || refuse(vm->context, "cut with fewer than two edges");
}

// Asks for the edges, all in one statement.
static bool edge_values(Vm *vm, const Bins *bins, Values *values) {
    for (size_t i = 0; i < bins->edges.count; i++) {
        Value *value = py_resolve(vm, scalar_native(vm, bins->edges.items[i]));
        if (!value)
            return false;
        PUSH(vm->heap, *values, value);
    }
    return true;
}

static bool drop_repeated_edges(Vm *vm, Bins *bins) {
    Values values = {0};
    if (bins->edges.count == 2 || !edge_values(vm, bins, &values))
        return !py_failed(vm);
    bins->edges = (Cols){0};
    for (size_t i = 0; i < values.count; i++) {
        if (i == 0 || !labels_equal(vm, values.items[i - 1], values.items[i]))
            PUSH(vm->heap, bins->edges, col_of_value(vm, values.items[i]));
    }
    return true;
}

static const Expr *holds(Vm *vm, const Bins *bins, Operator op, Col left, Col right) {
    return col_operate(vm, bins->frame, (Operation){op}, left, right).expr;
}

// The first edge, which raises unless the edges rise.
static Col checked_first_edge(Vm *vm, const Bins *bins) {
    Ir *ir = vm->ir;
    Cols edges = bins->edges;
    Exprs falls = {0};
    for (size_t i = 1; i < edges.count; i++)
        PUSH(vm->heap, falls,
             holds(vm, bins, edges.count == 2 ? PY_LESS : PY_LESS_EQUAL, edges.items[i], edges.items[i - 1]));
    const Expr *offender = ir_only_if(ir, ir_any(ir, falls), ir_bool(ir, true));
    Complaint complaint = {"ValueError", "Bin edges must be unique and increase monotonically",
                           "duplicates='drop' leaves repeated edges out"};
    return col_with(edges.items[0], frame_check(vm, offender->varies ? bins->frame : NULL,
                                                edges.items[0].expr, offender, complaint));
}

// The one of `choices` for each value's bin; missing outside them all.
static const Expr *by_bin(Vm *vm, const Bins *bins, Cols choices) {
    Ir *ir = vm->ir;
    Operator within = bins->right ? PY_LESS_EQUAL : PY_LESS;
    Exprs cases = {0};
    PUSH(vm->heap, cases,
         holds(vm, bins, bins->include_lowest ? PY_LESS : within, bins->col, checked_first_edge(vm, bins)));
    PUSH(vm->heap, cases, ir_missing(ir, TYPE_NULL));
    for (size_t i = 0; i < choices.count; i++) {
        PUSH(vm->heap, cases, holds(vm, bins, within, bins->col, bins->edges.items[i + 1]));
        PUSH(vm->heap, cases, choices.items[i].expr);
    }
    return ir_call(ir, OP_CASE, cases);
}

// Rounds to `precision` decimals, or to so many significant ones below 1.
static double round_edge(double edge, int64_t precision) {
    if (!isfinite(edge) || edge == 0)
        return edge;
    double digits = (double)precision + (fabs(edge) < 1 ? -floor(log10(fabs(edge))) - 1 : 0);
    double scale = pow(10, fabs(digits));
    return digits >= 0 ? rint(edge * scale) / scale : rint(edge / scale) * scale;
}

// The least precision from `least` that keeps the edges apart.
static int64_t precision_for(Values edges, int64_t least) {
    for (int64_t precision = least; precision < 20; precision++) {
        bool are_apart = true;
        for (size_t i = 1; i < edges.count; i++)
            are_apart &= round_edge(float_of(edges.items[i - 1]), precision) !=
                         round_edge(float_of(edges.items[i]), precision);
        if (are_apart)
            return precision;
    }
    return least;
}

static bool interval_labels(Vm *vm, const Bins *bins, int64_t least_precision, Values *labels) {
    Values edges = {0};
    if (!need_numbers(vm, bins) || !edge_values(vm, bins, &edges))
        return false;
    if (!py_is_number(edges.items[0]))
        return fail(vm->context, "ValueError",
                    "bins must be of a dtype that the values can be compared with");
    int64_t precision = precision_for(edges, least_precision);
    bool lowers_first = bins->right && bins->include_lowest;
    for (size_t i = 0; i < edges.count; i++) {
        double edge = round_edge(float_of(edges.items[i]), precision);
        if (i == 0 && lowers_first)
            edge -= pow(10, (double)-precision);
        if (lowers_first || py_is_float(edges.items[i]))
            edges.items[i] = py_float(vm, edge);
        if (i > 0)
            PUSH(vm->heap, *labels,
                 interval_new(vm, edges.items[i - 1], edges.items[i], bins->right ? "right" : "left"));
    }
    return true;
}

// Labels may repeat if the categories are unordered, and are then sorted.
static Categories *categories_of_labels(Vm *vm, Values labels, bool ordered) {
    Value *distinct = py_call(vm, py_class(vm, &set_class), VALUES(py_list(vm, labels)));
    if (distinct && !ordered && dict_count(distinct) < labels.count && py_to_values(vm, distinct, &labels))
        py_sort(vm, labels, NULL, false);
    return py_failed(vm) ? NULL : categories_new(vm, labels, ordered);
}

static Col labelled_bins(Vm *vm, const Call *call, const Bins *bins) {
    size_t count = bins->edges.count - 1;
    Value *given = arg(call, "labels");
    Cols choices = {0};
    if (given == vm->false_value) {
        for (size_t i = 0; i < count; i++)
            PUSH(vm->heap, choices, col_of(ir_int(vm->ir, (int64_t)i)));
        return col_may_gain_missing(vm, bins->frame->rows, col_of(by_bin(vm, bins, choices)));
    }
    Values labels = {0};
    if (given && value_is_scalar(given))
        fail(vm->context, "ValueError",
             "Bin labels must either be False, None or passed in as a list-like argument");
    else if (given ? py_to_values(vm, given, &labels)
                   : interval_labels(vm, bins, arg_int(call, "precision"), &labels)) {
        if (labels.count != count)
            fail(vm->context, "ValueError", "Bin labels must be one fewer than the number of bin edges");
    }
    Categories *categories =
        categories_of_labels(vm, labels, !arg_exists(call, "ordered") || arg_bool(call, "ordered"));
    if (!categories)
        return col_failed(vm);
    for (size_t i = 0; i < count; i++)
        PUSH(vm->heap, choices, col_of_value(vm, labels.items[i]));
    cols_unify(vm, choices);
    return (Col){NULL, by_bin(vm, bins, choices), {DT_CATEGORY, .categories = categories}};
}

static Value *binned(Vm *vm, const Bins *bins, Col col) {
    bool has_labels = is_series(&bins->frame->base);
    col.label = has_labels ? bins->col.label : NULL;
    return frame_result(vm,
                        frame_with(vm, bins->frame, has_labels ? &series_class : &array_class, COLS(col)));
}

static Value *bins_result(Vm *vm, const Call *call, Bins *bins) {
    if (arg_is(call, "duplicates", "drop") && !drop_repeated_edges(vm, bins))
        return NULL;
    Value *result = binned(vm, bins, labelled_bins(vm, call, bins));
    if (!result || !arg_bool(call, "retbins"))
        return result;
    Frame *edges = frame_with(vm, frame_literal(vm, bins->edges.count), &array_class,
                              COLS(col_of_cells(vm, bins->edges)));
    return py_tuple(vm, VALUES(result, &edges->base));
}

// The intervals are the labels too, and may leave gaps.
static Value *cut_by_intervals(Vm *vm, Bins *bins, Values intervals) {
    Categories *categories = categories_new(vm, intervals, true);
    Cols choices = {0};
    Exprs cases = {0};
    for (size_t i = 0; i < intervals.count; i++)
        PUSH(vm->heap, choices, col_of_value(vm, intervals.items[i]));
    for (size_t i = 0; i < intervals.count && !py_failed(vm); i++) {
        bool overlaps = false;
        if (i &&
            py_less(vm, py_get_attribute(vm, intervals.items[i], STR("left")),
                    py_get_attribute(vm, intervals.items[i - 1], STR("right")), &overlaps) &&
            overlaps)
            return py_refuse(vm, "cut by intervals that overlap or do not rise");
        const Frame *inside = as_frame(
            interval_class.contains(vm, intervals.items[i], &array_with(vm, bins->frame, bins->col)->base));
        PUSH(vm->heap, cases, inside ? inside->columns.items[0].expr : NULL);
        PUSH(vm->heap, cases, choices.items[i].expr);
    }
    if (py_failed(vm))
        return NULL;
    return binned(vm, bins,
                  (Col){NULL, ir_call(vm->ir, OP_CASE, cases), {DT_CATEGORY, .categories = categories}});
}

static Value *cut(Vm *vm, const Call *call) {
    Bins bins = {.right = arg_bool(call, "right"), .include_lowest = arg_bool(call, "include_lowest")};
    Value *edges = arg_or_none(call, "bins");
    Values listed = {0};
    if (!bins_open(vm, call, &bins) || (edges->cls == &index_class && !py_to_values(vm, edges, &listed)))
        return NULL;
    if (listed.count && listed.items[0]->cls == &interval_class) {
        Value *result = cut_by_intervals(vm, &bins, listed);
        return result && arg_bool(call, "retbins") ? py_tuple(vm, VALUES(result, edges)) : result;
    }
    if (!(py_is_int(edges) ? equal_widths(vm, &bins, int_of(edges)) : listed_edges(vm, &bins, edges)))
        return NULL;
    return bins_result(vm, call, &bins);
}

// pandas rounds up a fraction that no float holds exactly.
static double even_fraction(int64_t i, int64_t count) {
    double fraction = i == count ? 1 : (double)i * (1 / (double)count);
    return (double)count * fraction == (double)i ? fraction : nextafter(fraction, 1);
}

static Value *qcut(Vm *vm, const Call *call) {
    Bins bins = {.right = true, .include_lowest = true};
    Value *q = arg_or_none(call, "q");
    Values listed = {0};
    if (!bins_open(vm, call, &bins) || (!py_is_int(q) && !py_to_values(vm, q, &listed)))
        return NULL;
    int64_t count = py_is_int(q) ? int_of(q) : (int64_t)listed.count - 1;
    if (count < 1)
        return py_refuse(vm, "qcut into no bins");
    for (int64_t i = 0; i <= count; i++) {
        double fraction = even_fraction(i, count);
        if (listed.count && !py_to_float(vm, listed.items[i], &fraction))
            return NULL;
        PUSH(vm->heap, bins.edges, col_quantile(vm, bins.frame, bins.col, fraction));
    }
    return bins_result(vm, call, &bins);
}

const Method cut_functions[] = {
    {"cut",
     "x, bins, right: bool = True, labels = None, retbins: bool = False, precision: int = 3, "
     "include_lowest: bool = False, duplicates: raise|drop = 'raise', ordered: bool = True",
     cut},
    {"qcut",
     "x, q, labels = None, retbins: bool = False, precision: int = 3, duplicates: raise|drop = 'raise'",
     qcut},
    {0},
};
