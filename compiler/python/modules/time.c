// The time and calendar modules.
#include "compiler/base/number.h"
#include "compiler/base/timeformat.h"
#include "compiler/base/zone.h"
#include "compiler/python/modules/datetime.h"
#include "compiler/python/modules/modules.h"

#include <math.h>
#include <time.h>

static int64_t nanoseconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static Value *read_seconds(Vm *vm, const Call *call) {
    return py_float(vm, (double)nanoseconds(call->method->variant) / 1e9);
}

static Value *read_nanoseconds(Vm *vm, const Call *call) {
    return py_int(vm, nanoseconds(call->method->variant));
}

bool py_sleep(Vm *vm, double seconds) {
    if (!(seconds >= 0))
        return fail(vm->context, "ValueError", "sleep length must be non-negative");
    double end = (double)nanoseconds(CLOCK_MONOTONIC) + seconds * 1e9;
    while (!vm->backend->dry_run && context_may_continue(vm->context)) {
        double left = end - (double)nanoseconds(CLOCK_MONOTONIC);
        if (left <= 0)
            break;
        nanosleep(&(struct timespec){0, (long)fmin(left, 2e7)}, NULL);
    }
    return !py_failed(vm);
}

static Value *pause_for(Vm *vm, const Call *call) {
    return none_if(vm, py_sleep(vm, arg_float(call, "seconds")));
}

// The variant is true for local time.
static Value *break_down(Vm *vm, const Call *call) {
    if (arg(call, "seconds") && !(fabs(arg_float(call, "seconds")) < 6e10))
        return py_raise(vm, "OverflowError", "timestamp out of range");
    int64_t utc =
        arg(call, "seconds") ? (int64_t)floor(arg_float(call, "seconds")) * MICROS_PER_SECOND : clock_now();
    ZonePeriod period = zone_period(call->method->variant ? py_local_zone(vm) : "UTC", utc);
    Civil civil = calendar_civil(utc + period.offset);
    int64_t days = floor_div(utc + period.offset, MICROS_PER_DAY);
    const int64_t fields[] = {civil.year,
                              civil.month,
                              civil.day,
                              civil.hour,
                              civil.minute,
                              civil.second,
                              calendar_weekday(days),
                              days - calendar_days(civil.year, 1, 0),
                              period.saving != 0};
    Values items = {0};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        PUSH(vm->heap, items, py_int(vm, fields[i]));
    return py_record(vm, "time.struct_time",
                     "tm_year tm_mon tm_mday tm_hour tm_min tm_sec tm_wday tm_yday tm_isdst", items);
}

static Value *to_text(Vm *vm, const Call *call) {
    Str format = arg(call, "format") ? arg_str(call, "format") : STR("%c");
    Values fields = arg_list(call, "t");
    Text out = {vm->heap};
    if (!arg(call, "t"))
        return py_add_time(vm, &out, format, clock_now(), py_local_zone(vm)) ? py_text(vm, &out) : NULL;
    if (fields.count != 9)
        return py_raise(vm, "TypeError", "strftime(): illegal time tuple argument");
    if (strcasestr(format.bytes, "%z"))
        return py_refuse(vm, "the zone of a time tuple is not supported");
    Value *moment = py_call(vm, py_class(vm, &datetime_class), (Values){fields.items, 6});
    return moment ? py_call_method(vm, moment, "strftime", VALUES(py_str(vm, format))) : NULL;
}

static const Method time_members[] = {
    {"time", "", read_seconds, METHOD_EFFECT, CLOCK_REALTIME},
    {"perf_counter", "", read_seconds, METHOD_EFFECT, CLOCK_MONOTONIC},
    {"monotonic", "", read_seconds, METHOD_EFFECT, CLOCK_MONOTONIC},
    {"process_time", "", read_seconds, METHOD_EFFECT, CLOCK_PROCESS_CPUTIME_ID},
    {"time_ns", "", read_nanoseconds, METHOD_EFFECT, CLOCK_REALTIME},
    {"perf_counter_ns", "", read_nanoseconds, METHOD_EFFECT, CLOCK_MONOTONIC},
    {"monotonic_ns", "", read_nanoseconds, METHOD_EFFECT, CLOCK_MONOTONIC},
    {"sleep", "seconds: float, /", pause_for, METHOD_EFFECT},
    {"gmtime", "seconds: float = None, /", break_down, METHOD_EFFECT},
    {"localtime", "seconds: float = None, /", break_down, METHOD_EFFECT, true},
    {"strftime", "format: str, t: list = ..., /", to_text, METHOD_EFFECT},
    {"asctime", "t: list = ..., /", to_text, METHOD_EFFECT},
    {"ctime", "", to_text, METHOD_EFFECT},
    {0},
};

const Module time_module = {"time", TABLES(time_members)};

// The variant is the count of names.
static Value *names(Vm *vm, const Call *call) {
    bool months = call->method->variant == 12;
    Value *list = py_list(vm, months ? VALUES(py_cstr(vm, "")) : NO_VALUES);
    for (int i = 0; i < call->method->variant; i++) {
        Str name = str_of(months ? timeformat_month_name(i + 1) : timeformat_weekday_name(i));
        list_append(vm, list, py_str(vm, strstr(call->method->name, "abbr") ? str_slice(name, 0, 3) : name));
    }
    return list;
}

static Value *is_leap(Vm *vm, const Call *call) {
    return py_bool(vm, calendar_is_leap((int)(arg_int(call, "year") % 400)));
}

// Without a day, this is `monthrange`.
static Value *weekday(Vm *vm, const Call *call) {
    Value *date = py_call(vm, py_class(vm, &date_class),
                          VALUES(arg(call, "year"), arg(call, "month"), arg_or(call, "day", py_int(vm, 1))));
    Value *day = date ? py_call_method(vm, date, "weekday", NO_VALUES) : NULL;
    if (!day || arg(call, "day"))
        return day;
    return py_tuple(vm, VALUES(day, py_int(vm, calendar_days_in_month((int)arg_int(call, "year"),
                                                                      (int)arg_int(call, "month")))));
}

static const Method calendar_members[] = {
    {"month_name", "", names, METHOD_PROPERTY, 12},
    {"month_abbr", "", names, METHOD_PROPERTY, 12},
    {"day_name", "", names, METHOD_PROPERTY, 7},
    {"day_abbr", "", names, METHOD_PROPERTY, 7},
    {"isleap", "year: int", is_leap},
    {"weekday", "year: int, month: int, day: int", weekday},
    {"monthrange", "year: int, month: int", weekday},
    {0},
};

const Module calendar_module = {"calendar", TABLES(calendar_members)};
