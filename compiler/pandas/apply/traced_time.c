// Dates, times and durations that vary: their members, and the functions that make them.
#include "compiler/pandas/apply/traced.h"
#include "compiler/pandas/core/invoke.h"
#include "compiler/pandas/time/time.h"
#include "compiler/python/modules/modules.h"

#include <string.h>

// The units of a duration, in the order of `timedelta`'s parameters.
static const struct Unit {
    const char *name;
    int64_t micros;
    int64_t limit; // as a field of a time of day; 0 if it is none
    const char *field;
} units[] = {
    {"days", 86400000000},   {"seconds", 1000000, 60, "second"},  {"microseconds", 1, 1000000, "microsecond"},
    {"milliseconds", 1000},  {"minutes", 60000000, 60, "minute"}, {"hours", 3600000000, 24, "hour"},
    {"weeks", 604800000000},
};

// A date has the fields of its midnight.
static Col as_datetime(Col col) {
    return col.dtype.kind == DT_DATE ? col_of(col.expr) : col;
}

static Value *number_by_format(Vm *vm, Col col, const char *format) {
    return traced_known(vm, col_of(IR(vm->ir, TO_INT, time_format(vm, col, str_of(format)).expr)));
}

// A part that a call gives as an integer, or `otherwise`.
static const Expr *part_of(Vm *vm, const Call *call, const char *name, const Expr *otherwise) {
    Value *value = traced_narrow(vm, arg(call, name));
    const Expr *number = value ? traced_number(vm, value) : otherwise;
    if (number && as_scalar(value))
        number = col_settle(vm, col_with(as_scalar(value)->col, number)).expr;
    if (number && number->type == TYPE_INT)
        return number;
    fail(vm->context, "TypeError", "'%s' must be an integer", name);
    return ir_missing(vm->ir, TYPE_INT);
}

// The moment with the call's parts. Those that it leaves out come from `base`, if there is one.
static Value *from_parts(Vm *vm, const Call *call, const Expr *base, Dtype dtype) {
    Ir *ir = vm->ir;
    const Expr *year = part_of(vm, call, "year", base ? IR(ir, YEAR, base) : NULL);
    const Expr *month = part_of(vm, call, "month", base ? IR(ir, MONTH, base) : NULL);
    const Expr *date =
        IR(ir, MAKE_DATE, year, month, part_of(vm, call, "day", base ? IR(ir, DAY, base) : NULL));
    if (!trace_raise_if(vm, IR(ir, IS_MISSING, date), "ValueError", "day is out of range for month"))
        return NULL;
    const Expr *micros = IR(ir, TO_MICROS, date);
    for (size_t i = 0; i < COUNT_OF(units) && dtype.kind == DT_DATETIME; i++) {
        if (!units[i].limit)
            continue;
        const Expr *size = ir_int(ir, units[i].micros);
        const Expr *limit = ir_int(ir, units[i].limit);
        const Expr *own =
            base ? IR(ir, MODULO, IR(ir, FLOOR_DIVIDE, IR(ir, TO_MICROS, base), size), limit) : ir_int(ir, 0);
        const Expr *part = part_of(vm, call, units[i].field, own);
        const Expr *is_outside =
            IR(ir, OR, IR(ir, LESS, part, ir_int(ir, 0)), IR(ir, GREATER_EQUAL, part, limit));
        if (part != own &&
            !trace_raise_if(vm, is_outside, "ValueError", "a part of a time of day is out of range"))
            return NULL;
        micros = IR(ir, ADD, micros, IR(ir, MULTIPLY, part, size));
    }
    return traced_known(vm, (Col){NULL, IR(ir, FROM_MICROS, micros), dtype});
}

#define DATE_PARTS "year: lazy = None, month: lazy = None, day: lazy = None"
#define ALL_PARTS                                                                                            \
    DATE_PARTS ", hour: lazy = None, minute: lazy = None, second: lazy = None, microsecond: lazy = None"

static Value *replace(Vm *vm, const Call *call) {
    Col col = as_scalar(call->self)->col;
    return from_parts(vm, call, col.expr, col.dtype);
}

static Value *iso_calendar(Vm *vm, Col col) {
    Values parts = VALUES(number_by_format(vm, col, "%G"), number_by_format(vm, col, "%V"),
                          number_by_format(vm, col, "%u"));
    return py_failed(vm) ? NULL : py_record(vm, "datetime.IsoCalendarDate", "year week weekday", parts);
}

// The members that a single moment has and `.dt` lacks. NULL, perhaps with no error, for any other.
static Value *moment_member(Vm *vm, Value *self, Str name, const Arguments *arguments) {
    static const Method replace_date = {"replace", DATE_PARTS, replace};
    static const Method replace_time = {"replace", ALL_PARTS, replace};
    Ir *ir = vm->ir;
    Dtype dtype = as_scalar(self)->col.dtype;
    Col col = as_datetime(as_scalar(self)->col);
    if (str_is(name, "replace") && !dtype.zone)
        return method_call_in(vm, "traced", dtype.kind == DT_DATE ? &replace_date : &replace_time, self,
                              arguments);
    if (arguments && (arguments->positional.count || arguments->keywords.count))
        return NULL;
    if (str_is(name, "to_pydatetime"))
        return self;
    if (names_include("week weekofyear isoweekday", name))
        return number_by_format(vm, col, name.bytes[0] == 'w' ? "%V" : "%u");
    if (str_is(name, "isocalendar"))
        return iso_calendar(vm, col);
    if (str_is(name, "timestamp"))
        return traced_known(vm, col_of(IR(ir, DIVIDE, IR(ir, TO_MICROS, col.expr), ir_int(ir, 1000000))));
    if (!str_is(name, "isoformat"))
        return NULL;
    const Expr *text = col_text(vm, NULL, as_scalar(self)->col).expr;
    return traced_known(vm, col_of(IR(ir, REPLACE, text, ir_text(ir, STR(" ")), ir_text(ir, STR("T")))));
}

Value *traced_time_member(Vm *vm, Value *self, Str name, const Arguments *arguments) {
    Col col = as_datetime(as_scalar(self)->col);
    Value *member = col.dtype.kind == DT_DATETIME ? moment_member(vm, self, name, arguments) : NULL;
    bool is_property = false;
    if (member || py_failed(vm))
        return member;
    if (!time_has_member(col.dtype, name, &is_property) || names_include("components tz freq unit", name))
        return py_refuse(vm, ".%.*s of a time that differs from row to row", STR_ARGS(name));
    Col result = time_member(vm, trace_frame(vm), col, name, is_property ? NULL : arguments);
    result.dtype.doubt = NULL;
    // An ambiguous time may become NaT.
    return str_is(name, "tz_localize") ? scalar_native(vm, result) : traced_known(vm, result);
}

// Calls a function of pandas on the column that its first argument is a row of.
static Value *on_whole_column(Vm *vm, const char *function, Values values, Keywords keywords) {
    if (!values.count || !as_scalar(values.items[0]) || !trace_frame(vm))
        return vm->not_implemented;
    Arguments arguments = {.keywords = keywords};
    for (size_t i = 0; i < values.count; i++) {
        Value *series =
            i ? NULL : frame_result(vm, frame_series(vm, trace_frame(vm), as_scalar(values.items[0])->col));
        PUSH(vm->heap, arguments.positional, i ? values.items[i] : series);
    }
    const Frame *result =
        as_frame(py_call_method_with(vm, vm_import(vm, STR("pandas")), function, &arguments));
    return result ? scalar_native(vm, result->columns.items[0]) : NULL;
}

// Each text is read by itself, so no format is inferred from the first.
static Value *to_datetime(Vm *vm, const Call *call) {
    Keywords keywords = {call->more_keywords.items, call->more_keywords.count};
    Value *value = arg_or_none(call, "arg");
    if (arg(call, "format") || col_of_value(vm, value).dtype.kind == DT_STR)
        PUSH(vm->heap, keywords,
             KEYWORD("format", arg(call, "format") ? arg(call, "format") : py_cstr(vm, "mixed")));
    return on_whole_column(vm, "to_datetime", VALUES(value), keywords);
}

static Value *to_timedelta(Vm *vm, const Call *call) {
    return on_whole_column(vm, "to_timedelta", call->rest, call->more_keywords);
}

static Value *parse_time(Vm *vm, const Call *call) {
    Value *text = traced_narrow(vm, arg_or_none(call, "text"));
    Str format = arg_str(call, "format");
    if (!text || col_of_value(vm, text).dtype.kind != DT_STR)
        return py_raise(vm, "TypeError", "strptime() argument 1 must be str");
    if (str_find(format, STR("%z"), 0) >= 0 || str_find(format, STR("%Z"), 0) >= 0)
        return vm->not_implemented;
    Keywords keywords =
        KEYWORDS(KEYWORD("format", arg(call, "format")), KEYWORD("errors", py_cstr(vm, "coerce")));
    Value *moment = on_whole_column(vm, "to_datetime", VALUES(text), keywords);
    if (!as_scalar(moment))
        return moment;
    const char *message = arena_printf(vm->heap, "time data does not match format '%s'", format.bytes);
    return trace_raise_if(vm, IR(vm->ir, IS_MISSING, as_scalar(moment)->col.expr), "ValueError", message)
               ? moment
               : NULL;
}

// The variant is the dtype's kind.
static Value *make_moment(Vm *vm, const Call *call) {
    if (strcmp(call->method->name, "pandas.Timestamp") == 0 && !arg(call, "month"))
        return py_call_method(vm, vm_import(vm, STR("pandas")), "to_datetime",
                              VALUES(arg_or_none(call, "year")));
    return from_parts(vm, call, NULL, (Dtype){(DtypeKind)call->method->variant});
}

// A fraction of a unit is left to the real class, whose rounding differs between Python and pandas.
static Value *make_duration(Vm *vm, const Call *call) {
    Ir *ir = vm->ir;
    const Expr *total = ir_int(ir, 0);
    if (call->rest.count)
        return vm->not_implemented;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        const Expr *count =
            arg(call, units[i].name) ? traced_number(vm, arg(call, units[i].name)) : ir_int(ir, 0);
        if (!count)
            return vm->not_implemented;
        if (count->type == TYPE_FLOAT &&
            !trace_refuse_if(vm, IR(ir, NOT, IR(ir, SAME, count, IR(ir, TO_INT, count))),
                             "a duration of a fraction of its unit"))
            return NULL;
        total = IR(ir, ADD, total, IR(ir, MULTIPLY, IR(ir, TO_INT, count), ir_int(ir, units[i].micros)));
    }
    return traced_known(vm, (Col){NULL, total, {DT_TIMEDELTA}});
}

#define DURATION_PARTS                                                                                       \
    "days: lazy = None, seconds: lazy = None, microseconds: lazy = None, milliseconds: lazy = None, "        \
    "minutes: lazy = None, hours: lazy = None, weeks: lazy = None"

const Method traced_time[] = {
    {"pandas.to_datetime", "arg: lazy, *, format = None, **options", to_datetime},
    {"pandas.to_timedelta", "*arguments, **options", to_timedelta},
    {"datetime.strptime", "text: lazy, format: str", parse_time},
    {"datetime.date", DATE_PARTS, make_moment, 0, DT_DATE},
    {"datetime.datetime", ALL_PARTS, make_moment, 0, DT_DATETIME},
    {"pandas.Timestamp", ALL_PARTS, make_moment, 0, DT_DATETIME},
    {"datetime.timedelta", DURATION_PARTS, make_duration, NARROWS},
    {"pandas.Timedelta", "*value, " DURATION_PARTS, make_duration, NARROWS},
    {0},
};
