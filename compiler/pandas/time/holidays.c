// The calendar of US federal holidays, and business days that leave holidays out.
#include "compiler/pandas/time/holidays.h"

#include "compiler/pandas/registry.h"
#include "compiler/pandas/time/lattice.h"

#include <stdlib.h>
#include <string.h>

enum {
    MONDAY = 0,
    THURSDAY = 3,
    SATURDAY = 5,
    SUNDAY = 6,
    NEAREST_WORKDAY = -1,
    MOST_STEPS = 10000,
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

static const Frequency weekdays = {FREQ_BUSINESS_DAY, 1};

static int compare_numbers(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

static bool add_dates(Vm *vm, Holidays *holidays, Value *dates) {
    Ir *ir = vm->ir;
    const Frame *vector = dates ? vector_of(vm, dates) : NULL;
    if (!vector)
        return false;
    const Expr *wall = time_wall(vm, time_to_datetime(vm, vector, vector->columns.items[0]));
    const Frame *workdays =
        frame_filter(vm, vector, IR(ir, LESS, IR(ir, WEEKDAY, wall), ir_int(ir, SATURDAY)));
    Values numbers = {0};
    if (!workdays ||
        !frame_values(vm, workdays, col_of(lattice_floor(ir, weekdays, wall)), FETCH_ANSWER, &numbers))
        return false;
    for (size_t i = 0; i < numbers.count; i++)
        PUSH(vm->heap, *holidays, int_of(numbers.items[i]));
    return true;
}

Holidays *holidays_new(Vm *vm, Value *dates, Value *calendar) {
    Holidays *holidays = NEW(vm->heap, Holidays);
    if ((dates && !add_dates(vm, holidays, dates)) ||
        (calendar && !add_dates(vm, holidays, py_call_method(vm, calendar, "holidays", NO_VALUES))))
        return NULL;
    if (holidays->count)
        qsort(holidays->items, holidays->count, sizeof *holidays->items, compare_numbers);
    size_t kept = 0;
    for (size_t i = 0; i < holidays->count; i++) {
        if (!kept || holidays->items[kept - 1] != holidays->items[i])
            holidays->items[kept++] = holidays->items[i];
    }
    holidays->count = kept;
    return holidays;
}

bool holidays_equal(const Holidays *a, const Holidays *b) {
    return a == b || (a && b && a->count == b->count &&
                      (!a->count || memcmp(a->items, b->items, a->count * sizeof *a->items) == 0));
}

// How much further than `steps` weekdays from `from` one must go to pass as many that are no holidays. With
// no steps, a holiday moves forward.
static int64_t detour(const Holidays *holidays, int64_t from, int64_t steps) {
    int64_t extra = 0;
    for (size_t i = 0; i < holidays->count; i++) {
        int64_t day = holidays->items[steps < 0 ? holidays->count - 1 - i : i];
        if (steps < 0)
            extra -= day < from && day >= from + steps + extra;
        else
            extra += day >= from + (steps > 0) && day <= from + steps + extra;
    }
    return extra;
}

// Only the weekdays near a holiday have a detour, so those are listed and looked up.
static const Expr *detours(Vm *vm, const Holidays *holidays, const Expr *from, int64_t steps) {
    Ir *ir = vm->ir;
    Column starts = {TYPE_INT};
    Column extras = {TYPE_INT};
    int64_t next = INT64_MIN;
    for (size_t i = 0; i < holidays->count && context_may_continue(vm->context); i++) {
        int64_t lowest = holidays->items[i] - (steps > 0 ? steps : 0);
        for (next = next > lowest ? next : lowest; next <= holidays->items[i] - (steps < 0 ? steps : 0);
             next++) {
            column_append(vm->heap, &starts, datum_int(next));
            column_append(vm->heap, &extras, datum_int(detour(holidays, next, steps)));
        }
    }
    const Rel *rows = ir_rows(ir, (int64_t)starts.length);
    return IR(ir, COALESCE,
              ir_lookup(ir, rows, EXPRS(ir_data(ir, rows, &starts)), ir_data(ir, rows, &extras), EXPRS(from)),
              ir_int(ir, 0));
}

const Expr *holidays_shift(Vm *vm, const Holidays *holidays, const Expr *wall, int64_t steps) {
    Ir *ir = vm->ir;
    if (llabs(steps) > MOST_STEPS) {
        refuse(vm->context, "a step of more than %d business days with holidays", MOST_STEPS);
        return wall;
    }
    const Expr *from =
        time_known(vm, col_of((steps > 0 ? lattice_floor : lattice_ceiling)(ir, weekdays, wall))).expr;
    const Expr *to = int_plus(ir, from, steps);
    if (from->kind == EXPR_CONSTANT)
        to = int_plus(ir, to, detour(holidays, from->constant.integer, steps));
    else if (holidays->count)
        to = IR(ir, ADD, to, detours(vm, holidays, from, steps));
    return stamp_plus(ir, lattice_day(ir, weekdays, to), stamp_clock(ir, wall));
}
