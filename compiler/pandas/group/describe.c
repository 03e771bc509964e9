// `describe`.
#include "compiler/pandas/core/object.h"
#include "compiler/pandas/group/groupby.h"
#include "compiler/pandas/registry.h"

#include <math.h>

// Decimals enough to tell the sorted percentages from each other, and from 0 and 100.
static int decimals_needed(Values fractions) {
    double least = 100;
    double previous = 0;
    for (size_t i = 0; i <= fractions.count; i++) {
        double percent = i < fractions.count ? 100 * float_of(fractions.items[i]) : 100;
        if (percent > previous)
            least = fmin(least, percent - previous);
        previous = percent;
    }
    return (int)fmax(1, -floor(log10(least)));
}

static Value *percent_label(Vm *vm, double fraction, int decimals) {
    double percent = 100 * fraction;
    double scale = pow(10, decimals);
    double rounded = rint(percent * scale) / scale;
    // NumPy's `isclose`.
    if (fabs(trunc(rounded) - percent) <= 1e-8 + 1e-5 * percent)
        return py_strf(vm, "%d%%", (int)rint(percent));
    return py_strf(vm, "%s%%", py_show(vm, py_float(vm, rounded)));
}

static void add_reduction(Vm *vm, Cols *cells, const Frame *frame, Col col, ReductionKind kind) {
    Col cell = col_reduce(vm, frame, col, reduction_of(kind));
    PUSH(vm->heap, *cells,
         col_labelled(cell, py_cstr(vm, kind == REDUCE_DISTINCT ? "unique" : reduction_name(kind))));
}

static void add_commonest(Vm *vm, Cols *cells, const Frame *frame, Col col) {
    Frame *counts = frame_commonest(vm, frame, col);
    if (!counts)
        return;
    const Expr *count = counts->columns.items[0].expr;
    counts = frame_filter(vm, counts, IR(vm->ir, GREATER, count, ir_int(vm->ir, 0)));
    Col top = col_plain(col_with(col, REDUCE(vm, counts, FIRST, counts->index.items[0].expr)));
    PUSH(vm->heap, *cells, col_labelled(top, py_cstr(vm, "top")));
    PUSH(vm->heap, *cells, col_labelled(col_of(REDUCE(vm, counts, MAX, count)), py_cstr(vm, "freq")));
}

static bool has_quantiles(Dtype dtype) {
    return dtype_is_number(dtype) || dtype.kind == DT_DATETIME || dtype.kind == DT_TIMEDELTA;
}

Cols col_describe(Vm *vm, const Frame *frame, Col col, Values fractions) {
    Cols cells = {0};
    add_reduction(vm, &cells, frame, col, REDUCE_COUNT);
    if (!has_quantiles(col.dtype)) {
        add_reduction(vm, &cells, frame, col, REDUCE_DISTINCT);
        add_commonest(vm, &cells, frame, col);
        // Counts stay integers beside the commonest value, even where that is a number.
        for (size_t i = 0; i < cells.count; i++)
            cells.items[i] = col_labelled(object_wrap(vm, cells.items[i]), cells.items[i].label);
        return cells;
    }
    add_reduction(vm, &cells, frame, col, REDUCE_MEAN);
    if (col.dtype.kind != DT_DATETIME)
        add_reduction(vm, &cells, frame, col, REDUCE_DEVIATION);
    add_reduction(vm, &cells, frame, col, REDUCE_MIN);
    for (size_t i = 0; i < fractions.count; i++) {
        double fraction = float_of(fractions.items[i]);
        Value *label = percent_label(vm, fraction, decimals_needed(fractions));
        PUSH(vm->heap, cells, col_labelled(col_quantile(vm, frame, col, fraction), label));
    }
    add_reduction(vm, &cells, frame, col, REDUCE_MAX);
    if (dtype_is_number(col.dtype))
        cols_unify(vm, cells);
    return cells;
}

static bool read_percentiles(Vm *vm, const Call *call, Values *fractions) {
    Value *given = arg(call, "percentiles");
    bool is_list = false;
    if (!given)
        given = py_list(vm, VALUES(py_float(vm, 0.25), py_float(vm, 0.5), py_float(vm, 0.75)));
    if (!quantile_fractions(vm, given, 1, fractions, &is_list) || !py_sort(vm, *fractions, NULL, false))
        return false;
    for (size_t i = 1; i < fractions->count; i++) {
        if (float_of(fractions->items[i]) == float_of(fractions->items[i - 1]))
            return fail(vm->context, "ValueError", "percentiles cannot contain duplicates");
    }
    return true;
}

Frame *describe_selection(Vm *vm, const Call *call, const Frame *frame, Values *fractions) {
    if (!read_percentiles(vm, call, fractions))
        return NULL;
    Frame *chosen = frame_copy(vm, frame);
    Value *include = arg(call, "include");
    if (!frame_is_table(frame) || (include && py_is_str(include) && str_is(text_of(include), "all")))
        return chosen;
    if (include || arg(call, "exclude")) {
        Values arguments = VALUES(arg_or_none(call, "include"), arg_or_none(call, "exclude"));
        chosen = as_frame(py_call_method(vm, &chosen->base, "select_dtypes", arguments));
    } else {
        Cols measured = {0};
        for (size_t i = 0; i < frame->columns.count; i++) {
            if (has_quantiles(frame->columns.items[i].dtype) && !frame->columns.items[i].dtype.zone)
                PUSH(vm->heap, measured, frame->columns.items[i]);
        }
        chosen = measured.count ? frame_with(vm, frame, &frame_class, measured) : chosen;
    }
    if (chosen && chosen->columns.count == 0)
        fail(vm->context, "ValueError", "Cannot describe a DataFrame without columns");
    return py_failed(vm) ? NULL : chosen;
}

// The labels of the shortest descriptions come first.
static Values row_labels(Vm *vm, const Cols *described, size_t count) {
    Values labels = {0};
    for (size_t length = 0, seen = 0; seen < count; length++) {
        for (size_t i = 0; i < count; i++) {
            Cols cells = described[i];
            if (cells.count != length)
                continue;
            cells_align(vm, &cells, 1, &labels);
            seen++;
        }
    }
    return labels;
}

static Value *describe(Vm *vm, const Call *call) {
    Values fractions = {0};
    const Frame *frame = describe_selection(vm, call, self_frame(call), &fractions);
    if (!frame)
        return NULL;
    Cols *described = NEW_ARRAY(vm->heap, Cols, frame->columns.count);
    for (size_t i = 0; i < frame->columns.count; i++) {
        described[i] = col_describe(vm, frame, frame->columns.items[i], fractions);
    }
    Values labels = row_labels(vm, described, frame->columns.count);
    cells_align(vm, described, frame->columns.count, &labels);
    return frame_result(vm, frame_of_cells(vm, frame, labels, described));
}

const Method describe_methods[] = {
    {"describe", DESCRIBE_PARAMETERS, describe, ON_BOTH | PER_GROUP},
    {0},
};
