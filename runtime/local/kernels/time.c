// Kernels for ops/time.def.
#include "compiler/base/calendar.h"
#include "compiler/base/number.h"
#include "compiler/base/timeformat.h"
#include "compiler/base/zone.h"
#include "runtime/local/kernel.h"

#include <string.h>

enum {
    LAST_YEAR = 9999,

    LONGEST_STENCIL = 32,
};

static Column retype(KernelCall *call) {
    Column column = call->operands[0]->column;
    column.type = call->expr->type;
    return column;
}

static void year(KernelCall *call) {
    FILL_UNARY(call, integers, integers, calendar_civil(a).year);
}

static void month(KernelCall *call) {
    FILL_UNARY(call, integers, integers, calendar_civil(a).month);
}

static void day(KernelCall *call) {
    FILL_UNARY(call, integers, integers, calendar_civil(a).day);
}

static void hour(KernelCall *call) {
    FILL_UNARY(call, integers, integers, floor_mod(a, MICROS_PER_DAY) / MICROS_PER_HOUR);
}

static void minute(KernelCall *call) {
    FILL_UNARY(call, integers, integers, floor_mod(a, MICROS_PER_HOUR) / MICROS_PER_MINUTE);
}

static void weekday(KernelCall *call) {
    FILL_UNARY(call, integers, integers, calendar_weekday(floor_div(a, MICROS_PER_DAY)));
}

static void day_of_year(KernelCall *call) {
    FILL_UNARY(call, integers, integers,
               floor_div(a, MICROS_PER_DAY) - calendar_days(calendar_civil(a).year, 1, 1) + 1);
}

static int64_t midnight(KernelCall *call, size_t row, int64_t micros) {
    int64_t start = 0;
    if (__builtin_sub_overflow(micros, floor_mod(micros, MICROS_PER_DAY), &start))
        kernel_set_fault(call, row, &integer_overflow);
    return start;
}

static void start_of_day(KernelCall *call) {
    FILL_UNARY(call, integers, integers, midnight(call, i, a));
}

static bool is_counted(Datum number, int64_t last) {
    return number.integer >= 1 && number.integer <= last;
}

static Datum make_date(KernelCall *call, const Datum *args) {
    Civil date = {.year = (int)args[0].integer, .month = (int)args[1].integer, .day = (int)args[2].integer};
    if (!is_counted(args[0], LAST_YEAR) || !is_counted(args[1], 12) ||
        !is_counted(args[2], calendar_days_in_month(date.year, date.month)))
        return datum_missing(call->expr->type);
    return datum_timestamp(calendar_micros(date));
}

// Where each digit stands when every number of a format has its full width, as in "2024-03-01 06:30:00".
// Such text, which is most, is read without a search.
typedef struct Stencil {
    size_t length; // 0 if the format has no such stencil
    char plain[LONGEST_STENCIL];
    uint8_t field[LONGEST_STENCIL]; // from 1 among `stencil_fields`, or 0 for the byte in `plain`
} Stencil;

static const char stencil_fields[] = "YmdHMS";

static void prepare_stencil(KernelCall *call) {
    Stencil *stencil = call->state = NEW(call->workspace->arena, Stencil);
    Str format = kernel_constant(call, 1).text;
    size_t length = 0;
    TimeToken token;
    for (size_t at = 0; timeformat_next(format, &at, &token);) {
        const char *field = strchr(stencil_fields, token.directive);
        size_t width = !token.directive ? token.text.length : token.directive == 'Y' ? 4 : 2;
        if (!field || token.flag || length + width > LONGEST_STENCIL)
            return;
        if (token.directive)
            memset(stencil->field + length, (int)(field - stencil_fields) + 1, width);
        else
            memcpy(stencil->plain + length, token.text.bytes, width);
        length += width;
    }
    stencil->length = length;
}

static bool read_stencil(const Stencil *stencil, Str text, int64_t *micros) {
    if (text.length != stencil->length)
        return false;
    int fields[sizeof stencil_fields] = {0};
    for (size_t i = 0; i < text.length; i++) {
        unsigned digit = (unsigned char)text.bytes[i] - (unsigned)'0';
        if (stencil->field[i] ? digit > 9 || fields[stencil->field[i]] > LAST_YEAR
                              : text.bytes[i] != stencil->plain[i])
            return false;
        if (stencil->field[i])
            fields[stencil->field[i]] = fields[stencil->field[i]] * 10 + (int)digit;
    }
    Civil civil = {fields[1], fields[2], fields[3], fields[4], fields[5], fields[6]};
    if (civil.year < 1 || civil.month < 1 || civil.month > 12 || civil.day < 1 || civil.hour > 23 ||
        civil.minute > 59 || civil.second > 59 || civil.day > calendar_days_in_month(civil.year, civil.month))
        return false;
    *micros = calendar_micros(civil);
    return true;
}

static Datum parse_time(KernelCall *call, const Datum *args) {
    ParsedTime parsed;
    if (read_stencil(call->state, args[0].text, &parsed.wall) ||
        timeformat_parse(args[1].text, args[0].text, PANDAS_FRACTION_DIGITS, &parsed) == TIME_PARSED)
        return datum_timestamp(parsed.wall);
    return datum_missing(call->expr->type);
}

// A zone, and the stretch between two of its transitions that held the last value.
typedef struct Clock {
    const char *zone; // NULL if there is no such zone
    ZonePeriod period;
} Clock;

static void prepare_clock(KernelCall *call) {
    Clock *clock = call->state = NEW(call->workspace->arena, Clock);
    const char *zone = str_copy(call->workspace->arena, kernel_constant(call, 1).text).bytes;
    clock->zone = zone_is_valid(zone) ? zone : NULL;
}

static Datum wall_clock(KernelCall *call, const Datum *args) {
    static const Fault unknown_zone = {"ValueError", "unknown time zone"};
    Clock *clock = call->state;
    int64_t micros = args[0].integer;
    if (!clock->zone)
        return kernel_fail(call, &unknown_zone);
    if (micros < clock->period.start || micros >= clock->period.end)
        clock->period = zone_period(clock->zone, micros);
    if (__builtin_add_overflow(micros, clock->period.offset, &micros))
        return kernel_fail(call, &integer_overflow);
    return datum_timestamp(micros);
}

const Kernel time_kernels[OP_COUNT] = {
    [OP_TO_MICROS] = {.whole = retype},
    [OP_FROM_MICROS] = {.whole = retype},
    [OP_YEAR] = {.fill = year},
    [OP_MONTH] = {.fill = month},
    [OP_DAY] = {.fill = day},
    [OP_HOUR] = {.fill = hour},
    [OP_MINUTE] = {.fill = minute},
    [OP_WEEKDAY] = {.fill = weekday},
    [OP_DAY_OF_YEAR] = {.fill = day_of_year},
    [OP_PARSE_TIME] = {.row = parse_time, .prepare = prepare_stencil},
    [OP_WALL_CLOCK] = {.row = wall_clock, .prepare = prepare_clock},
    [OP_START_OF_DAY] = {.fill = start_of_day},
    [OP_MAKE_DATE] = {.row = make_date},
};
