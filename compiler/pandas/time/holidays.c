// The calendar of US federal holidays.
#include "compiler/pandas/registry.h"
#include "compiler/pandas/time/formula.h"

enum {
    MONDAY = 0,
    THURSDAY = 3,
    SATURDAY = 5,
    SUNDAY = 6,
    NEAREST_WORKDAY = -1,
};

// A holiday falls on the first such weekday from that day on.
static const struct {
    int month;
    int day;
    int weekday;
    int first_year;
} rules[] = {
    {1, 1, NEAREST_WORKDAY},        // New Year's Day
    {1, 15, MONDAY, 1986},          // Birthday of Martin Luther King, Jr.
    {2, 15, MONDAY},                // Washington's Birthday
    {5, 25, MONDAY},                // Memorial Day
    {6, 19, NEAREST_WORKDAY, 2021}, // Juneteenth
    {7, 4, NEAREST_WORKDAY},        // Independence Day
    {9, 1, MONDAY},                 // Labor Day
    {10, 8, MONDAY},                // Columbus Day
    {11, 11, NEAREST_WORKDAY},      // Veterans Day
    {11, 22, THURSDAY},             // Thanksgiving Day
    {12, 25, NEAREST_WORKDAY},      // Christmas Day
};

static int64_t observed(int64_t day, int wanted) {
    int weekday = calendar_weekday(day);
    return day + (wanted == NEAREST_WORKDAY ? (weekday == SUNDAY) - (weekday == SATURDAY)
                                            : (wanted - weekday + 7) % 7);
}

static bool read_limit(Vm *vm, const Call *call, const char *name, int64_t *micros) {
    if (!arg(call, name))
        return true;
    Col limit = time_of_scalar(vm, arg(call, name));
    return limit.dtype.zone ? refuse(vm->context, "holidays in a time zone")
                            : time_resolve_micros(vm, limit, micros);
}

static Value *holidays(Vm *vm, const Call *call) {
    int64_t start = 0;
    int64_t end = calendar_days(2200, 12, 31) * MICROS_PER_DAY;
    if (!read_limit(vm, call, "start", &start) || !read_limit(vm, call, "end", &end))
        return NULL;
    Values days = {0};
    for (int year = calendar_civil(start).year; year <= calendar_civil(end).year + 1; year++) {
        for (size_t i = 0; i < COUNT_OF(rules); i++) {
            int64_t day = observed(calendar_days(year, rules[i].month, rules[i].day), rules[i].weekday) *
                          MICROS_PER_DAY;
            if (year >= rules[i].first_year && day >= start && day <= end)
                PUSH(vm->heap, days, py_moment(vm, &timestamp_class, day, NULL));
        }
    }
    Frame *index = frame_of_values(vm, &index_class, days);
    if (index && !days.count)
        index = frame_like(vm, index, col_of(ir_missing(vm->ir, TYPE_TIMESTAMP)));
    return frame_result(vm, index);
}

static Value *construct(Vm *vm, const Call *call) {
    (void)call;
    return NEW_VALUE(vm, Value, &holiday_calendar_class);
}

static Value *get_class(Vm *vm, const Call *call) {
    (void)call;
    return py_class(vm, &holiday_calendar_class);
}

static const Method methods[] = {
    {"holidays", "start = None, end = None, return_name: refused = False", holidays}, {0}};
static const Method members[] = {{"USFederalHolidayCalendar", "", get_class, METHOD_PROPERTY}, {0}};

const Class holiday_calendar_class = {
    "USFederalHolidayCalendar",
    "pandas.tseries.holiday",
    .methods = (const Method *const[]){methods, NULL},
    .constructor = &(const Method){"USFederalHolidayCalendar", "", construct},
};

const Module holiday_module = {"pandas.tseries.holiday", (const Method *const[]){members, NULL}};
