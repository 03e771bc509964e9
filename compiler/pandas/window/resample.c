// resample and asfreq. Aggregating is a groupby that keeps its empty bins; the rest is reindexing.
#include "compiler/pandas/core/invoke.h"
#include "compiler/pandas/group/group.h"
#include "compiler/pandas/registry.h"
#include "compiler/pandas/select/select.h"
#include "compiler/pandas/time/frequency.h"
#include "compiler/pandas/window/window.h"

typedef struct Resampler {
    Accessor base; // the columns to aggregate
    Cols keys;     // the groups' keys, and last the bin
    Frame *bins;
    bool is_by_index;
} Resampler;

static Value *as_groupby(Vm *vm, const Resampler *resampler) {
    return groupby_new(vm, resampler->base.frame, resampler->keys,
                       (GroupOptions){.all_groups = resampler->bins});
}

static Value *select_columns(Vm *vm, Value *self, Value *key) {
    Resampler *selected = NEW_VALUE(vm, Resampler, self->cls);
    *selected = *(Resampler *)self;
    selected->base.frame = as_frame(frame_get_item(vm, &selected->base.frame->base, key));
    return selected->base.frame ? &selected->base.base : NULL;
}

static Value *get_attribute(Vm *vm, Value *self, Str name) {
    const Frame *frame = ((Accessor *)self)->frame;
    Value *label = py_str(vm, name);
    if (is_dataframe(&frame->base) && cols_find(vm, frame->columns, label) >= 0)
        return select_columns(vm, self, label);
    return NULL;
}

static Value *aggregate(Vm *vm, const Call *call) {
    Value *groups = as_groupby(vm, (const Resampler *)call->self);
    return py_call_method_with(vm, groups, call->method->name, &(Arguments){call->rest, call->more_keywords});
}

static Value *ohlc(Vm *vm, const Call *call) {
    if (!is_series(&self_frame(call)->base))
        return py_refuse(vm, "ohlc of a DataFrame");
    Keywords parts = KEYWORDS(KEYWORD("open", py_cstr(vm, "first")), KEYWORD("high", py_cstr(vm, "max")),
                              KEYWORD("low", py_cstr(vm, "min")), KEYWORD("close", py_cstr(vm, "last")));
    return py_call_method_with(vm, as_groupby(vm, (const Resampler *)call->self), "agg",
                               &(Arguments){.keywords = parts});
}

// The rows at the labels of `bins`. `method` is as for `reindex`.
static Frame *at_labels(Vm *vm, const Frame *frame, const Frame *bins, Value *method, Value *fill) {
    if (!bins)
        return NULL;
    Frame *labels = frame_row_index(vm, bins);
    labels->columns.items[0].label = frame->index.items[0].label;
    Frame *sorted = frame_sort(vm, frame, order_by(vm, frame->index));
    return frame_call(vm, sorted, "reindex", VALUES(&labels->base),
                      KEYWORDS(KEYWORD("method", method), KEYWORD("fill_value", fill)));
}

static Frame *upsampled(Vm *vm, const Call *call, Value *method) {
    const Resampler *resampler = (const Resampler *)call->self;
    if (!resampler->is_by_index)
        fail(vm->context, "ValueError", "Upsampling from level= or on= selection is not supported");
    if (resampler->keys.count > 1)
        refuse(vm->context, "upsampling within groups");
    Value *fill = arg(call, "fill_value");
    return at_labels(vm, resampler->base.frame, resampler->bins, method, fill ? fill : vm->none);
}

static Value *upsample(Vm *vm, const Call *call) {
    return frame_result(
        vm, upsampled(vm, call, call->method->variant ? py_cstr(vm, call->method->name) : vm->none));
}

// Rows that lie between the new labels take part in the interpolation, and are then left out.
static Value *interpolate(Vm *vm, const Call *call) {
    const Resampler *resampler = (const Resampler *)call->self;
    Frame *on_grid = upsampled(vm, call, vm->none);
    Frame *all = frame_copy(vm, resampler->base.frame);
    if (!on_grid || !frames_align(vm, &on_grid, &all, ALIGN_SORTED))
        return NULL;
    all = frame_call(vm, frame_sort(vm, all, order_by(vm, all->index)), "interpolate", call->rest,
                     call->more_keywords);
    return all ? frame_result(vm, at_labels(vm, all, resampler->bins, vm->none, vm->none)) : NULL;
}

#define AGGREGATE(name)                                                                                      \
    { name, "*args, **kwargs", aggregate }

static const Method resampler_members[] = {
    AGGREGATE("sum"),
    AGGREGATE("prod"),
    AGGREGATE("mean"),
    AGGREGATE("median"),
    AGGREGATE("min"),
    AGGREGATE("max"),
    AGGREGATE("std"),
    AGGREGATE("var"),
    AGGREGATE("sem"),
    AGGREGATE("count"),
    AGGREGATE("size"),
    AGGREGATE("nunique"),
    AGGREGATE("first"),
    AGGREGATE("last"),
    AGGREGATE("quantile"),
    AGGREGATE("agg"),
    AGGREGATE("aggregate"),
    AGGREGATE("apply"),
    AGGREGATE("transform"),
    {"ohlc", "", ohlc},
    {"asfreq", "fill_value = None", upsample, 0, false},
    {"ffill", "limit: refused = None", upsample, 0, true},
    {"pad", "limit: refused = None", upsample, 0, true},
    {"bfill", "limit: refused = None", upsample, 0, true},
    {"interpolate", "*args, **kwargs", interpolate},
    {0},
};

const Class resampler_class = {"Resampler",
                               "pandas",
                               &accessor_class,
                               (const Method *const[]){resampler_members, NULL},
                               .get_item = select_columns,
                               .get_attribute = get_attribute};

static bool check_is_time(Vm *vm, Col col) {
    return col.dtype.kind == DT_DATETIME || col.dtype.kind == DT_TIMEDELTA || col.dtype.kind == DT_PERIOD ||
           fail(vm->context, "TypeError", "Only valid with DatetimeIndex, TimedeltaIndex or PeriodIndex");
}

Value *resampler_new(Vm *vm, const Frame *frame, Cols keys, const Call *call) {
    Resampler *resampler = NEW_VALUE(vm, Resampler, &resampler_class);
    ptrdiff_t level = arg(call, "level") ? frame_level(vm, frame, arg(call, "level")) : 0;
    Value *on = arg(call, "on");
    Col times = on ? frame_column(vm, frame, on) : frame->index.items[level < 0 ? 0 : level];
    Binning binning;
    if (!on && !arg(call, "level") && frame->index.count > 1)
        times = col_failed(vm);
    if (py_failed(vm) || !check_is_time(vm, times) ||
        !binning_of_call(vm, call, arg_or_none(call, "rule"), &binning))
        return NULL;
    // Within a bin, `first` and `last` go by time.
    Frame *sorted = frame_sort(vm, frame, order_by(vm, COLS(times)));
    const Frame *each = keys.count ? frame_per_group(vm, sorted, cols_exprs(vm, keys)) : sorted;
    resampler->bins = time_bins(vm, each, times, &binning);
    resampler->is_by_index = !on && !arg(call, "level");
    for (size_t i = 0; resampler->bins && i < keys.count; i++) {
        PUSH(vm->heap, resampler->keys, keys.items[i]);
        resampler->bins->index.items[i] = col_with(keys.items[i], resampler->bins->index.items[i].expr);
    }
    PUSH(vm->heap, resampler->keys, time_bin(vm, each, times, &binning));
    resampler->base.frame =
        on ? frame_call(vm, sorted, "drop", VALUES(on, py_int(vm, 1)), NO_KEYWORDS) : sorted;
    return py_failed(vm) ? NULL : &resampler->base.base;
}

static Value *resample(Vm *vm, const Call *call) {
    return resampler_new(vm, self_frame(call), (Cols){0}, call);
}

static Value *asfreq(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    Col times = frame->index.items[0];
    Frequency frequency;
    if (times.dtype.kind != DT_DATETIME || frame->index.count > 1)
        return py_refuse(vm, "asfreq on an index that is not of datetimes");
    if (!frequency_of_value(vm, arg_or_none(call, "freq"), &frequency))
        return NULL;
    Col first = col_with(times, REDUCE(vm, frame, MIN, times.expr));
    Col last = col_with(times, REDUCE(vm, frame, MAX, times.expr));
    return frame_result(vm, at_labels(vm, frame, time_range(vm, first, last, frequency),
                                      arg_or_none(call, "method"), arg_or_none(call, "fill_value")));
}

const Method resample_methods[] = {
    {"resample", RESAMPLE_PARAMETERS, resample, ON_BOTH},
    {"asfreq", "freq, method = None, how: refused = None, normalize: refused = False, fill_value = None",
     asfreq, ON_BOTH},
    {0},
};
