// `.dt`, and the methods that it shares with an Index of times and with a single time.
#include "compiler/pandas/time/members.h"

#include "compiler/pandas/compute/dtypes.h"
#include "compiler/pandas/core/scalar.h"
#include "compiler/pandas/registry.h"
#include "compiler/pandas/time/offsets.h"
#include "compiler/pandas/time/period.h"

#include <string.h>

static const Class *accessor_for(Dtype dtype) {
    if (dtype.kind == DT_DATETIME)
        return &datetime_accessor_class;
    return dtype.kind == DT_TIMEDELTA ? &timedelta_accessor_class
           : dtype.kind == DT_PERIOD  ? &period_accessor_class
                                      : NULL;
}

unsigned time_receiver(Dtype dtype) {
    return accessor_for(dtype) ? accessor_for(dtype)->receiver : 0;
}

Value *time_result(Vm *vm, Col col) {
    return col.expr->varies || col.expr->lookup_depth ? scalar_native(vm, col) : time_resolve(vm, col);
}

// The receiver's times. `*frame` is NULL for a single one.
static Col times_of(Vm *vm, const Call *call, const Frame **frame) {
    *frame = as_frame(call->self) || value_is(call->self, &accessor_class) ? self_frame(call) : NULL;
    Col col = *frame ? col_plain((*frame)->columns.items[0]) : col_of_value(vm, call->self);
    // A row that no accessor has is for an Index of any times.
    unsigned takers = call->method->flags & ON_ANY_TIMES ? call->method->flags : ON_ANY_TIMES;
    if (*frame && ((*frame)->columns.count > 1 || !(time_receiver(col.dtype) & takers)))
        fail(vm->context, "AttributeError", "'Index' object has no attribute '%s'", call->method->name);
    return col;
}

Value *time_map(Vm *vm, const Call *call, ColFunction function) {
    const Frame *frame = NULL;
    Col times = times_of(vm, call, &frame);
    if (py_failed(vm))
        return NULL;
    Col col = col_labelled(function(vm, frame, times, call), times.label);
    if (!frame)
        return time_result(vm, col);
    bool is_index = frame->base.cls == &index_class;
    if (is_index && (col.dtype.kind == DT_BOOL || col.dtype.kind == DT_DATE || col.dtype.kind == DT_OBJECT))
        return frame_result(vm, frame_with(vm, frame, &array_class, COLS(col_labelled(col, NULL))));
    Frame *result = frame_like(vm, frame, col);
    if (result && is_index)
        result->freq = time_frequency_after(vm, frame, times, col);
    return frame_result(vm, result);
}

const char *time_frequency_after(Vm *vm, const Frame *frame, Col before, Col after) {
    Frequency own;
    if (!frame->freq || before.expr != after.expr || before.dtype.kind != after.dtype.kind ||
        !frequency_parse(vm, str_of(frame->freq), &own))
        return NULL;
    return own.kind == FREQ_TICK || !before.dtype.zone || !after.dtype.zone ? frame->freq : NULL;
}

Value *time_convert_argument(Vm *vm, const Call *call, Value *value, ColFunction convert) {
    if (py_is_none(value))
        return pandas_nat(vm);
    if (value_is_scalar(value)) {
        Col col = col_of_value(vm, value);
        return time_result(vm, convert(vm, NULL, col.dtype.kind == DT_STR ? time_known(vm, col) : col, call));
    }
    if (as_frame(value) && !is_vector(value))
        return py_raise(vm, "TypeError",
                        "arg must be a string, timedelta, list, tuple, 1-d array, or Series");
    const Frame *vector = vector_of(vm, value);
    if (!vector)
        return NULL;
    if (vector->columns.count > 1)
        return py_refuse(vm, "converting a MultiIndex to times");
    Col given = vector->columns.items[0];
    Col col = col_labelled(convert(vm, vector, given, call), given.label);
    Frame *result = frame_with(vm, vector, is_series(value) ? &series_class : &index_class, COLS(col));
    if (result && !is_series(value))
        result->freq = value->cls == &index_class ? time_frequency_after(vm, vector, given, col) : NULL;
    return frame_result(vm, result);
}

static Localizing localizing_of(Vm *vm, const Frame *frame, const Call *call) {
    Localizing how = {.skipped = arg_is(call, "nonexistent", "NaT")              ? SKIPPED_IS_MISSING
                                 : arg_is(call, "nonexistent", "shift_forward")  ? SKIPPED_GOES_FORWARD
                                 : arg_is(call, "nonexistent", "shift_backward") ? SKIPPED_GOES_BACKWARD
                                                                                 : SKIPPED_RAISES};
    Value *ambiguous = arg_or_none(call, "ambiguous");
    const Frame *flags = frame && !value_is_scalar(ambiguous) ? vector_of(vm, ambiguous) : NULL;
    if (py_is_bool(ambiguous))
        how.is_summer = ir_bool(vm->ir, int_of(ambiguous));
    else if (py_is_str(ambiguous) && str_is(text_of(ambiguous), "NaT"))
        how.is_summer = ir_missing(vm->ir, TYPE_BOOL);
    else if (flags)
        how.is_summer = frame_align_positions(vm, frame, flags, flags->columns.items[0]).expr;
    else if (!py_is_str(ambiguous) || !str_is(text_of(ambiguous), "raise"))
        refuse(vm->context, "ambiguous=%s", py_show(vm, ambiguous));
    return how;
}

Col time_localize_by_call(Vm *vm, const Frame *frame, Col col, const void *user) {
    const Call *call = user;
    const Expr *wall = time_wall(vm, col);
    if (col.dtype.zone && arg(call, "tz"))
        fail(vm->context, "TypeError", "Already tz-aware, use tz_convert to convert.");
    col.dtype.zone = arg(call, "tz") ? py_zone_name(vm, arg(call, "tz")) : NULL;
    return time_localize(vm, frame, col, wall, localizing_of(vm, frame, call));
}

Col time_convert_by_call(Vm *vm, const Frame *frame, Col col, const void *user) {
    (void)frame;
    if (!col.dtype.zone)
        fail(vm->context, "TypeError", "Cannot convert tz-naive timestamps, use tz_localize to localize");
    col.dtype.zone = arg(user, "tz") ? py_zone_name(vm, arg(user, "tz")) : NULL;
    return col;
}

// With no frequency, that of the index.
Col time_to_period_by_call(Vm *vm, const Frame *frame, Col col, const void *user) {
    Frequency frequency;
    if (arg(user, "freq"))
        return period_frequency(vm, arg(user, "freq"), &frequency)
                   ? period_holding(vm, col.label, time_wall(vm, col), frequency)
                   : col_failed(vm);
    if (!frame || !frame->freq || ((const Call *)user)->self->cls == &datetime_accessor_class) {
        refuse(vm->context, "inferring the frequency of periods");
        context_hint(vm->context, "name it, as in to_period(\"M\")");
        return col_failed(vm);
    }
    frequency_parse(vm, str_of(frame->freq), &frequency);
    if (frequency.kind == FREQ_MONTHS && (!frequency.at_end || frequency.business))
        frequency = (Frequency){
            FREQ_MONTHS, frequency.count, 0, frequency.months, frequency.months == 1 ? 1 : 12, true};
    return time_to_period(vm, frame, col, str_of(frequency_name(vm, frequency)));
}

static bool wants_end(const Call *call) {
    return arg(call, "how") ? names_include("end e E", arg_str(call, "how")) : call->method->variant;
}

// The period of the call's frequency that holds one end of each.
static Col refrequency_col(Vm *vm, const Frame *frame, Col col, const void *user) {
    (void)frame;
    Frequency frequency;
    if (!arg(user, "freq"))
        return col;
    if (!period_frequency(vm, arg(user, "freq"), &frequency))
        return col_failed(vm);
    return period_holding(vm, col.label, wants_end(user) ? period_end(vm, col) : col.expr, frequency);
}

Col time_to_timestamp_by_call(Vm *vm, const Frame *frame, Col col, const void *user) {
    if (wants_end(user))
        return col_computed(col, period_end(vm, col));
    return col_computed(col, arg(user, "freq") ? period_field_time(vm, refrequency_col(vm, frame, col, user))
                                               : col.expr);
}

typedef enum Rounding {
    DOWN,
    UP,
    NEAREST,
} Rounding;

static const Expr *rounded(Ir *ir, const Expr *micros, int64_t step, Rounding rounding) {
    if (rounding == UP)
        micros = int_plus(ir, micros, step - 1);
    // Halves go to the even multiple.
    if (rounding == NEAREST)
        micros = IR(ir, ADD, int_plus(ir, micros, (step - 1) / 2),
                    step % 2 ? ir_int(ir, 0) : int_modulo(ir, int_over(ir, micros, step), 2));
    return IR(ir, SUBTRACT, micros, int_modulo(ir, micros, step));
}

static Col round_col(Vm *vm, const Frame *frame, Col col, const void *user) {
    const Call *call = user;
    Ir *ir = vm->ir;
    Rounding rounding = (Rounding)call->method->variant;
    int64_t step = MICROS_PER_DAY;
    if (arg_exists(call, "freq") && !time_span_of_value(vm, arg_or_none(call, "freq"), &step))
        return col_failed(vm);
    if (step <= 0) {
        refuse(vm->context, "rounding to a frequency that is not positive");
        return col_failed(vm);
    }
    if (col.dtype.kind == DT_TIMEDELTA)
        return col_with(col, rounded(ir, col.expr, step, rounding));
    const Expr *wall = time_wall(vm, col);
    wall = step == MICROS_PER_DAY && rounding == DOWN
               ? IR(ir, START_OF_DAY, wall)
               : stamp_of_micros(ir, rounded(ir, stamp_micros(ir, wall), step, rounding));
    return time_localize(vm, frame, col, wall,
                         arg_exists(call, "freq") ? localizing_of(vm, frame, call) : (Localizing){0});
}

static Col format_col(Vm *vm, const Frame *frame, Col col, const void *user) {
    (void)frame;
    const Call *call = user;
    return time_format(vm, col,
                       arg(call, "date_format") ? arg_str(call, "date_format")
                       : call->method->variant  ? STR("%B")
                                                : STR("%A"));
}

Col time_as_unit_by_call(Vm *vm, const Frame *frame, Col col, const void *user) {
    Dtype dtype = col.dtype;
    dtype.unit = arg_is(user, "unit", "us") ? NULL : arg_str(user, "unit").bytes;
    return col_cast(vm, frame, col, dtype);
}

static Col ordinal_col(Vm *vm, const Frame *frame, Col col, const void *user) {
    (void)frame;
    (void)user;
    return time_as_integer(vm, col);
}

#define MAPPING(name, function)                                                                              \
    static Value *name(Vm *vm, const Call *call) {                                                           \
        return time_map(vm, call, function);                                                                 \
    }

MAPPING(localize, time_localize_by_call)
MAPPING(convert_zone, time_convert_by_call)
MAPPING(to_period, time_to_period_by_call)
MAPPING(to_timestamp, time_to_timestamp_by_call)
MAPPING(refrequency, refrequency_col)
MAPPING(round_times, round_col)
MAPPING(format_times, format_col)
MAPPING(as_unit, time_as_unit_by_call)
MAPPING(get_ordinal, ordinal_col)

static Value *get_zone(Vm *vm, const Call *call) {
    const Frame *frame = NULL;
    Col col = times_of(vm, call, &frame);
    return py_failed(vm) ? NULL : py_zone(vm, col.dtype.zone);
}

static Value *get_unit(Vm *vm, const Call *call) {
    const Frame *frame = NULL;
    Col col = times_of(vm, call, &frame);
    return py_failed(vm) ? NULL
                         : py_cstr(vm, time_unit_is_calendar(col.dtype.unit) ? "s"
                                       : col.dtype.unit                      ? col.dtype.unit
                                                                             : "us");
}

// The variant is true for its name.
static Value *get_frequency(Vm *vm, const Call *call) {
    const Frame *frame = NULL;
    Col col = times_of(vm, call, &frame);
    const char *name = col.dtype.kind == DT_PERIOD ? col.dtype.unit : frame->freq;
    Frequency frequency;
    if (col.dtype.kind != DT_PERIOD && frame->base.cls != &index_class)
        refuse(vm->context, "inferring the frequency of a Series");
    if (py_failed(vm) || !name)
        return py_failed(vm) ? NULL : vm->none;
    if (call->method->variant)
        return py_cstr(vm, name);
    return frequency_parse(vm, str_of(name), &frequency) ? offset_new(vm, frequency) : NULL;
}

static Value *shift_index(Vm *vm, const Call *call) {
    const Frame *frame = NULL;
    Col col = times_of(vm, call, &frame);
    Value *name = arg(call, "freq") ? arg(call, "freq") : get_frequency(vm, call);
    Frequency frequency;
    if (name && py_is_none(name))
        return py_raise(vm, "ValueError", "Cannot shift with no freq");
    if (py_failed(vm) || !frequency_of_value(vm, name, &frequency))
        return NULL;
    Frame *shifted =
        frame_like(vm, frame, frequency_shift(vm, frame, col, frequency, arg_int(call, "periods")));
    shifted->freq = arg(call, "freq") ? NULL : frame->freq;
    return frame_result(vm, shifted);
}

// An Index rounds as a Series of its times or numbers does.
static Value *round_index(Vm *vm, const Call *call) {
    const Frame *index = self_frame(call);
    if (index->columns.count > 1)
        return py_refuse(vm, "rounding a MultiIndex");
    Frame *series = frame_series(vm, index, index->columns.items[0]);
    const Class *cls = accessor_for(index->columns.items[0].dtype);
    Value *receiver = cls ? accessor_new(vm, cls, series) : &series->base;
    const Frame *result =
        as_frame(py_call_method_with(vm, receiver, "round", &(Arguments){call->rest, call->more_keywords}));
    Frame *rounded_index = result ? frame_like(vm, index, result->columns.items[0]) : NULL;
    if (rounded_index)
        rounded_index->freq = NULL;
    return frame_result(vm, rounded_index);
}

static Value *get_accessor(Vm *vm, const Call *call) {
    Frame *series = self_frame(call);
    const Class *cls = accessor_for(col_plain(series->columns.items[0]).dtype);
    if (cls)
        return accessor_new(vm, cls, series);
    fail(vm->context, "AttributeError", "Can only use .dt accessor with datetimelike values");
    return py_hint(vm, "convert the column first, with pd.to_datetime");
}

enum {
    SHARED = ON_INDEX | PER_GROUP,
    OF_DATETIME = SHARED | ON_DATETIMES | ON_TIMESTAMP,
    OF_QUANTITY = OF_DATETIME | ON_TIMEDELTAS | ON_TIMEDELTA,
    OF_PERIOD = SHARED | ON_PERIODS | ON_PERIOD,
};

const Method time_members[] = {
    {"dt", "", get_accessor, ON_SERIES | PER_GROUP | METHOD_PROPERTY},
    {"strftime", "date_format: str", format_times, OF_PERIOD | ON_DATETIMES},
    {"day_name", "locale: refused = None", format_times, OF_DATETIME},
    {"month_name", "locale: refused = None", format_times, OF_DATETIME, true},
    {"normalize", "", round_times, OF_DATETIME, DOWN},
    {"floor", "freq, " SKIPPED_AND_REPEATED, round_times, OF_QUANTITY, DOWN},
    {"ceil", "freq, " SKIPPED_AND_REPEATED, round_times, OF_QUANTITY, UP},
    {"round", "freq, " SKIPPED_AND_REPEATED, round_times, OF_QUANTITY & ~ON_INDEX, NEAREST},
    {"round", "*args, **kwargs", round_index, SHARED},
    {"tz", "", get_zone, OF_DATETIME | METHOD_PROPERTY},
    {"tz_localize", "tz, " SKIPPED_AND_REPEATED, localize, OF_DATETIME},
    {"tz_convert", "tz", convert_zone, OF_DATETIME},
    {"unit", "", get_unit, OF_QUANTITY | METHOD_PROPERTY},
    {"as_unit", "unit: s|ms|us|ns", as_unit, OF_QUANTITY},
    {"to_period", "freq = None", to_period, OF_DATETIME},
    {"to_timestamp", "freq = None, " PERIOD_EDGE "'start'", to_timestamp, OF_PERIOD},
    {"start_time", "", to_timestamp, OF_PERIOD | METHOD_PROPERTY},
    {"end_time", "", to_timestamp, OF_PERIOD | METHOD_PROPERTY, true},
    {"asfreq", "freq, " PERIOD_EDGE "'end'", refrequency, OF_PERIOD},
    {"shift", "periods: int = 1, freq = None", shift_index, SHARED},
    {"ordinal", "", get_ordinal, ON_PERIOD | METHOD_PROPERTY},
    {"freq", "", get_frequency, OF_PERIOD | ON_ANY_TIMES | METHOD_PROPERTY},
    {"freqstr", "", get_frequency, OF_PERIOD | ON_ANY_TIMES | METHOD_PROPERTY, true},
    {0},
};

static const Method *const tables[] = {time_fields, time_members, NULL};

const Class datetime_accessor_class = {"DatetimeProperties",  "pandas", &accessor_class, tables, ON_DATETIMES,
                                       "timetz to_pydatetime"};
const Class timedelta_accessor_class = {"TimedeltaProperties", "pandas",        &accessor_class, tables,
                                        ON_TIMEDELTAS,         "to_pytimedelta"};
const Class period_accessor_class = {"PeriodProperties", "pandas", &accessor_class, tables, ON_PERIODS, ""};

bool time_has_member(Dtype dtype, Str name, bool *is_property) {
    const Method *row = accessor_for(dtype) ? class_find_method(accessor_for(dtype), name) : NULL;
    *is_property = row && row->flags & METHOD_PROPERTY;
    return row;
}

Col time_member(Vm *vm, const Frame *frame, Col col, Str name, const Arguments *arguments) {
    Frame *series = frame_series(vm, frame ? frame : frame_literal(vm, 1), col);
    Value *member = py_get_attribute(vm, accessor_new(vm, accessor_for(col.dtype), series), name);
    member = arguments ? py_call_with(vm, member, arguments) : member;
    if (member && is_series(member))
        return as_frame(member)->columns.items[0];
    refuse(vm->context, ".%.*s of a time that differs from row to row", STR_ARGS(name));
    return col_failed(vm);
}
