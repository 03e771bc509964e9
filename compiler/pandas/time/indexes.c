// Indexes of times, and the methods of frames that need one.
#include "compiler/base/timeformat.h"
#include "compiler/pandas/registry.h"
#include "compiler/pandas/time/members.h"
#include "compiler/pandas/time/period.h"

static bool check_index(Vm *vm, const Frame *frame, DtypeKind kind) {
    return (frame->index.count == 1 && frame->index.items[0].dtype.kind == kind) ||
           fail(vm->context, "TypeError", "Index must be %s",
                kind == DT_PERIOD ? "PeriodIndex" : "DatetimeIndex");
}

// The variant chooses the conversion.
static Value *convert_index(Vm *vm, const Call *call) {
    static const ColFunction conversions[] = {time_to_timestamp_by_call, time_to_period_by_call,
                                              time_localize_by_call, time_convert_by_call};
    const Frame *frame = self_frame(call);
    if (!check_index(vm, frame, call->method->variant ? DT_DATETIME : DT_PERIOD))
        return NULL;
    Frame *result = frame_copy(vm, frame);
    Col times = frame->index.items[0];
    result->index.items[0] =
        col_labelled(conversions[call->method->variant](vm, frame, times, call), times.label);
    result->freq = time_frequency_after(vm, frame, times, result->index.items[0]);
    return frame_result(vm, result);
}

static bool read_clock(Vm *vm, Value *value, int64_t *micros) {
    static const char *const formats[] = {"%H:%M",  "%H%M",       "%I:%M%p",     "%I%M%p",  "%H:%M:%S",
                                          "%H%M%S", "%I:%M:%S%p", "%H:%M:%S.%f", "%I:%M %p"};
    if (value->cls == &time_class) {
        *micros = ((Moment *)value)->micros;
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(formats) && py_is_str(value); i++) {
        ParsedTime parsed;
        if (timeformat_parse(str_of(formats[i]), text_of(value), 6, &parsed) == TIME_PARSED) {
            *micros = floor_mod(parsed.wall, MICROS_PER_DAY);
            return true;
        }
    }
    return fail(vm->context, "ValueError", "Cannot convert arg [%s] to a time", py_show(vm, value));
}

// A start that is after the end takes in midnight.
static Value *between_time(Vm *vm, const Call *call) {
    Ir *ir = vm->ir;
    const Frame *frame = self_frame(call);
    bool is_range = arg_exists(call, "inclusive");
    int64_t start = 0;
    int64_t end = 0;
    if (!check_index(vm, frame, DT_DATETIME) ||
        !read_clock(vm, arg_or_none(call, is_range ? "start_time" : "time"), &start) ||
        !read_clock(vm, arg_or_none(call, is_range ? "end_time" : "time"), &end))
        return NULL;
    Str inclusive = is_range ? arg_str(call, "inclusive") : STR("both");
    const Expr *clock = stamp_clock(ir, time_wall(vm, frame->index.items[0]));
    Exprs limits = EXPRS(IR(ir, GREATER, clock, ir_int(ir, start - names_include("both left", inclusive))),
                         IR(ir, LESS, clock, ir_int(ir, end + names_include("both right", inclusive))));
    return frame_result(vm, frame_filter(vm, frame, start <= end ? ir_all(ir, limits) : ir_any(ir, limits)));
}

#define ON_ROWS "axis: refused = 0, level: refused = None, copy: ignored = None"

const Method time_index_methods[] = {
    {"to_timestamp", "freq = None, " PERIOD_EDGE "'start', axis: refused = 0, copy: ignored = None",
     convert_index, ON_BOTH | PER_GROUP, 0},
    {"to_period", "freq = None, axis: refused = 0, copy: ignored = None", convert_index, ON_BOTH | PER_GROUP,
     1},
    {"tz_localize", "tz, " ON_ROWS ", " SKIPPED_AND_REPEATED, convert_index, ON_BOTH | PER_GROUP, 2},
    {"tz_convert", "tz, " ON_ROWS, convert_index, ON_BOTH | PER_GROUP, 3},
    {"between_time",
     "start_time, end_time, inclusive: both|left|right|neither = 'both', axis: refused = None", between_time,
     ON_BOTH | PER_GROUP},
    {"at_time", "time, asof: refused = False, axis: refused = None", between_time, ON_BOTH | PER_GROUP},
    {0},
};

// The variant is the dtype's kind.
static Col index_values(Vm *vm, const Frame *frame, Col col, const void *user) {
    const Call *call = user;
    Frequency frequency;
    if (call->method->variant == DT_TIMEDELTA)
        return time_to_timedelta(vm, frame, col);
    if (call->method->variant == DT_PERIOD && !arg(call, "freq")) {
        if (col.dtype.kind != DT_PERIOD)
            refuse(vm->context, "a PeriodIndex with no freq");
        return col;
    }
    if (call->method->variant == DT_PERIOD)
        return period_frequency(vm, arg(call, "freq"), &frequency) ? period_of_col(vm, frame, col, frequency)
                                                                   : col;
    col = time_to_datetime(vm, frame, col);
    if (!arg(call, "tz"))
        return col;
    return (col.dtype.zone ? time_convert_by_call : time_localize_by_call)(vm, frame, col, call);
}

static Value *construct(Vm *vm, const Call *call) {
    Value *data = arg_or_none(call, "data");
    if (value_is_scalar(data))
        return py_raise(vm, "TypeError", "%s(...) must be called with a collection of some kind",
                        call->method->name);
    const Frame *given = as_frame(time_convert_argument(vm, call, data, index_values));
    if (!given)
        return NULL;
    Frame *index = frame_with(vm, given, &index_class, given->columns);
    index->freq = is_series(data) ? NULL : given->freq;
    index->columns.items[0].label = arg(call, "name") ? arg(call, "name") : given->columns.items[0].label;
    return frame_result(vm, index);
}

// No value is of these classes: an Index tells `isinstance` by its dtype.
static const Class index_classes[] = {
    {"DatetimeIndex", "pandas",
     .constructor =
         &(const Method){"DatetimeIndex",
                         "data, freq: refused = None, tz = None, *, name = None, " SKIPPED_AND_REPEATED,
                         construct, .variant = DT_DATETIME}},
    {"TimedeltaIndex", "pandas",
     .constructor =
         &(const Method){"TimedeltaIndex", "data, *, name = None", construct, .variant = DT_TIMEDELTA}},
    {"PeriodIndex", "pandas",
     .constructor = &(const Method){"PeriodIndex", "data, freq = None, *, name = None", construct,
                                    .variant = DT_PERIOD}},
};

static Value *get_class(Vm *vm, const Call *call) {
    return py_class(vm, &index_classes[call->method->variant]);
}

const Method time_index_classes[] = {
    {"DatetimeIndex", "", get_class, METHOD_PROPERTY, 0},
    {"TimedeltaIndex", "", get_class, METHOD_PROPERTY, 1},
    {"PeriodIndex", "", get_class, METHOD_PROPERTY, 2},
    {0},
};
