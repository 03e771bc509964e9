// The fields of datetimes, timedeltas and periods.
#include "compiler/pandas/core/object.h"
#include "compiler/pandas/time/members.h"
#include "compiler/pandas/time/period.h"
#include "compiler/python/modules/modules.h"

typedef enum TimeField {
    FIELD_YEAR,
    FIELD_FISCAL_YEAR,
    FIELD_QUARTER,
    FIELD_MONTH,
    FIELD_WEEK,
    FIELD_DAY,
    FIELD_HOUR,
    FIELD_MINUTE,
    FIELD_SECOND,
    FIELD_MICROSECOND,
    FIELD_NANOSECOND,
    FIELD_WEEKDAY,
    FIELD_DAY_OF_YEAR,
    FIELD_DAYS_IN_MONTH,
    // Of a timedelta.
    FIELD_DAYS,
    FIELD_SECONDS,
} TimeField;

static const Expr *field_of(Vm *vm, Col col, TimeField field) {
    Ir *ir = vm->ir;
    bool is_period = col.dtype.kind == DT_PERIOD;
    const Expr *wall = is_period        ? period_field_time(vm, col)
                       : col.dtype.zone ? time_wall(vm, col)
                                        : col.expr;
    const Expr *micros = col.dtype.kind == DT_TIMEDELTA ? col.expr : stamp_micros(ir, wall);
    switch (field) {
    case FIELD_YEAR:
        return IR(ir, YEAR, wall);
    case FIELD_FISCAL_YEAR:
        return IR(ir, YEAR,
                  period_frequency_of(vm, col.dtype).months == 3 ? period_fiscal_time(vm, col) : wall);
    case FIELD_QUARTER:
        return stamp_quarter(ir, is_period && period_frequency_of(vm, col.dtype).months == 3
                                     ? period_fiscal_time(vm, col)
                                     : wall);
    case FIELD_MONTH:
        return IR(ir, MONTH, wall);
    case FIELD_WEEK:
        return stamp_iso_week(ir, wall);
    case FIELD_DAY:
        return IR(ir, DAY, wall);
    case FIELD_HOUR:
        return IR(ir, HOUR, wall);
    case FIELD_MINUTE:
        return IR(ir, MINUTE, wall);
    case FIELD_SECOND:
        return micros_field(ir, micros, MICROS_PER_SECOND, MICROS_PER_MINUTE);
    case FIELD_MICROSECOND:
        return int_modulo(ir, micros, MICROS_PER_SECOND);
    case FIELD_NANOSECOND:
        return ir_only_if(ir, ir_is_known(ir, micros), ir_int(ir, 0));
    case FIELD_WEEKDAY:
        return IR(ir, WEEKDAY, wall);
    case FIELD_DAY_OF_YEAR:
        return IR(ir, DAY_OF_YEAR, wall);
    case FIELD_DAYS_IN_MONTH:
        return days_in_month(ir, IR(ir, YEAR, wall), IR(ir, MONTH, wall));
    case FIELD_DAYS:
        return int_over(ir, micros, MICROS_PER_DAY);
    case FIELD_SECONDS:
        break;
    }
    return micros_field(ir, micros, MICROS_PER_SECOND, MICROS_PER_DAY);
}

// Integers, unless a time is missing.
static Col counted(Vm *vm, const Frame *frame, Col times, const Expr *number, uint8_t bits) {
    Col col = {times.label, number, {DT_INT, bits}};
    return frame && times.expr->nullable
               ? col_float_if(vm, col, frame->rows, IR(vm->ir, IS_MISSING, times.expr))
               : col;
}

static Col field_col(Vm *vm, const Frame *frame, Col col, const void *user) {
    TimeField field = (TimeField)((const Call *)user)->method->variant;
    const Expr *number = field_of(vm, col, field);
    if (col.dtype.kind == DT_PERIOD)
        return col_computed(col, IR(vm->ir, COALESCE, number, ir_int(vm->ir, -1)));
    return counted(vm, frame, col, number, field == FIELD_DAYS ? 0 : 32);
}

static Value *get_field(Vm *vm, const Call *call) {
    return time_map(vm, call, field_col);
}

// The variant is the count of months whose first day it looks for, or its negative for their last.
static Col edge_col(Vm *vm, const Frame *frame, Col col, const void *user) {
    Ir *ir = vm->ir;
    int months = ((const Call *)user)->method->variant;
    const char *name = frame && frame->base.cls == &index_class ? frame->freq : NULL;
    Frequency own = {0};
    if (name && frequency_parse(vm, str_of(name), &own) &&
        (own.business || own.kind == FREQ_BUSINESS_DAY ||
         (own.months > 1 && own.anchor != (own.at_end ? 12 : 1))))
        refuse(vm->context, "the starts and ends of an index whose frequency is %s", name);
    const Expr *day = stamp_later(ir, time_wall(vm, col), months < 0 ? MICROS_PER_DAY : 0);
    const Expr *is_month = int_is(ir, int_modulo(ir, int_plus(ir, IR(ir, MONTH, day), -1), months), 0);
    return col_computed(col, ir_is_true(ir, IR(ir, AND, int_is(ir, IR(ir, DAY, day), 1),
                                               months * months == 1 ? ir_bool(ir, true) : is_month)));
}

static Value *get_edge(Vm *vm, const Call *call) {
    return time_map(vm, call, edge_col);
}

static Col leap_col(Vm *vm, const Frame *frame, Col col, const void *user) {
    (void)frame;
    (void)user;
    return col_computed(col, ir_is_true(vm->ir, year_is_leap(vm->ir, field_of(vm, col, FIELD_YEAR))));
}

static Value *get_leap(Vm *vm, const Call *call) {
    return time_map(vm, call, leap_col);
}

// The variant is true for the time of day.
static Col half_col(Vm *vm, const Frame *frame, Col col, const void *user) {
    (void)frame;
    if (((const Call *)user)->method->variant)
        return object_of_clocks(vm, col, time_clock_text(vm->ir, time_wall(vm, col)));
    return (Col){col.label, IR(vm->ir, START_OF_DAY, time_wall(vm, col)), {DT_DATE}};
}

static Value *get_half(Vm *vm, const Call *call) {
    return time_map(vm, call, half_col);
}

static Col seconds_col(Vm *vm, const Frame *frame, Col col, const void *user) {
    (void)frame;
    (void)user;
    return col_computed(col, IR(vm->ir, DIVIDE, col.expr, ir_int(vm->ir, MICROS_PER_SECOND)));
}

static Value *total_seconds(Vm *vm, const Call *call) {
    return time_map(vm, call, seconds_col);
}

// An Index gives a DataFrame that it labels.
static Frame *table_for(Vm *vm, const Call *call, Col *times) {
    const Frame *frame = self_frame(call);
    *times = col_plain(frame->columns.items[0]);
    if (!(time_receiver(times->dtype) & call->method->flags))
        fail(vm->context, "AttributeError", "'Index' object has no attribute '%s'", call->method->name);
    Frame *table = frame_with(vm, frame, &frame_class, (Cols){0});
    if (frame->base.cls == &index_class)
        table->index.items[0] = *times;
    return py_failed(vm) ? NULL : table;
}

static Value *iso_calendar(Vm *vm, const Call *call) {
    static const char *const names[] = {"year", "week", "day"};
    Ir *ir = vm->ir;
    Col times;
    Frame *table = table_for(vm, call, &times);
    if (!table)
        return NULL;
    const Expr *wall = time_wall(vm, times);
    const Expr *parts[] = {IR(ir, YEAR, stamp_iso_thursday(ir, wall)), stamp_iso_week(ir, wall),
                           int_plus(ir, IR(ir, WEEKDAY, wall), 1)};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        frame_put(vm, table,
                  (Col){py_cstr(vm, names[i]), parts[i], {DT_INT, 32, .is_unsigned = true, .masked = true}});
    return frame_result(vm, table);
}

static Value *get_components(Vm *vm, const Call *call) {
    static const char *const names[] = {"days",         "hours",        "minutes",    "seconds",
                                        "milliseconds", "microseconds", "nanoseconds"};
    static const int64_t lengths[] = {
        MICROS_PER_DAY, MICROS_PER_HOUR, MICROS_PER_MINUTE, MICROS_PER_SECOND, 1000, 1, 1};
    Ir *ir = vm->ir;
    bool is_single = value_is(call->self, &timedelta_class);
    Col spans = is_single ? col_of_value(vm, call->self) : (Col){0};
    Frame *table = is_single ? NULL : table_for(vm, call, &spans);
    Values parts = {0};
    for (size_t i = 0; i < COUNT_OF(names) && !py_failed(vm); i++) {
        const Expr *part = i ? micros_field(ir, spans.expr, lengths[i], lengths[i - 1])
                             : int_over(ir, spans.expr, lengths[i]);
        if (table)
            frame_put(vm, table, col_labelled(counted(vm, table, spans, part, 0), py_cstr(vm, names[i])));
        else
            PUSH(vm->heap, parts, time_resolve(vm, col_of(part)));
    }
    if (table && call->self->cls == &index_class)
        frame_renumber(vm, table);
    if (!is_single || py_failed(vm))
        return frame_result(vm, table);
    return py_record(vm, "Components", "days hours minutes seconds milliseconds microseconds nanoseconds",
                     parts);
}

// A Timestamp and a Timedelta inherit the commonest fields from Python's classes.
enum {
    PROPERTY = ON_INDEX | PER_GROUP | METHOD_PROPERTY,
    INHERITED = PROPERTY | ON_DATETIMES | ON_PERIODS | ON_PERIOD,
    OF_CALENDAR = INHERITED | ON_TIMESTAMP,
    OF_DATETIME = PROPERTY | ON_DATETIMES | ON_TIMESTAMP,
    OF_PERIOD = PROPERTY | ON_PERIODS | ON_PERIOD,
};

const Method time_fields[] = {
    {"year", "", get_field, INHERITED, FIELD_YEAR},
    {"month", "", get_field, INHERITED, FIELD_MONTH},
    {"day", "", get_field, INHERITED, FIELD_DAY},
    {"hour", "", get_field, INHERITED, FIELD_HOUR},
    {"minute", "", get_field, INHERITED, FIELD_MINUTE},
    {"second", "", get_field, INHERITED, FIELD_SECOND},
    {"weekday", "", get_field, INHERITED, FIELD_WEEKDAY},
    {"microsecond", "", get_field, PROPERTY | ON_DATETIMES, FIELD_MICROSECOND},
    {"nanosecond", "", get_field, OF_DATETIME, FIELD_NANOSECOND},
    {"quarter", "", get_field, OF_CALENDAR, FIELD_QUARTER},
    {"dayofweek", "", get_field, OF_CALENDAR, FIELD_WEEKDAY},
    {"day_of_week", "", get_field, OF_CALENDAR, FIELD_WEEKDAY},
    {"dayofyear", "", get_field, OF_CALENDAR, FIELD_DAY_OF_YEAR},
    {"day_of_year", "", get_field, OF_CALENDAR, FIELD_DAY_OF_YEAR},
    {"daysinmonth", "", get_field, OF_CALENDAR, FIELD_DAYS_IN_MONTH},
    {"days_in_month", "", get_field, OF_CALENDAR, FIELD_DAYS_IN_MONTH},
    {"week", "", get_field, OF_CALENDAR, FIELD_WEEK},
    {"weekofyear", "", get_field, OF_CALENDAR, FIELD_WEEK},
    {"qyear", "", get_field, OF_PERIOD, FIELD_FISCAL_YEAR},
    {"is_leap_year", "", get_leap, OF_CALENDAR},
    {"is_month_start", "", get_edge, OF_DATETIME, 1},
    {"is_month_end", "", get_edge, OF_DATETIME, -1},
    {"is_quarter_start", "", get_edge, OF_DATETIME, 3},
    {"is_quarter_end", "", get_edge, OF_DATETIME, -3},
    {"is_year_start", "", get_edge, OF_DATETIME, 12},
    {"is_year_end", "", get_edge, OF_DATETIME, -12},
    {"date", "", get_half, PROPERTY | ON_DATETIMES},
    {"time", "", get_half, PROPERTY | ON_DATETIMES, true},
    {"isocalendar", "", iso_calendar, ON_INDEX | PER_GROUP | ON_DATETIMES},
    {"days", "", get_field, PROPERTY | ON_TIMEDELTAS, FIELD_DAYS},
    {"seconds", "", get_field, PROPERTY | ON_TIMEDELTAS, FIELD_SECONDS},
    {"microseconds", "", get_field, PROPERTY | ON_TIMEDELTAS, FIELD_MICROSECOND},
    {"nanoseconds", "", get_field, PROPERTY | ON_TIMEDELTAS | ON_TIMEDELTA, FIELD_NANOSECOND},
    {"total_seconds", "", total_seconds, ON_INDEX | PER_GROUP | ON_TIMEDELTAS},
    {"components", "", get_components, PROPERTY | ON_TIMEDELTAS | ON_TIMEDELTA},
    {0},
};
