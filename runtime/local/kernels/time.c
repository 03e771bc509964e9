// Kernels for ops/time.def.
#include "compiler/base/calendar.h"
#include "compiler/base/number.h"
#include "compiler/base/timeformat.h"
#include "compiler/base/zone.h"
#include "runtime/local/kernel.h"

#include <string.h>

enum {
    LAST_YEAR = 9999,
    SHORTEST_MONTH = 28,
    LONGEST_STENCIL = 32,
};

static Column retype(KernelCall *call) {
    Column column = call->operands[0]->column;
    column.type = call->expr->type;
    return column;
}

// The month of the last row, which is mostly that of the next.
typedef struct Month {
    int year;
    int number;
    int64_t first_day;
    uint64_t length;
} Month;

static inline const Month *month_at(Month *last, int64_t micros) {
    int64_t days = floor_div(micros, MICROS_PER_DAY);
    if ((uint64_t)(days - last->first_day) >= last->length) {
        Civil civil = calendar_civil(micros);
        *last = (Month){civil.year, civil.month, days - civil.day + 1,
                        (uint64_t)calendar_days_in_month(civil.year, civil.month)};
    }
    return last;
}

static void year(KernelCall *call) {
    Month last = {0};
    FILL_UNARY(call, integers, integers, month_at(&last, a)->year);
}

static void month(KernelCall *call) {
    Month last = {0};
    FILL_UNARY(call, integers, integers, month_at(&last, a)->number);
}

static void day(KernelCall *call) {
    Month last = {0};
    FILL_UNARY(call, integers, integers, floor_div(a, MICROS_PER_DAY) - month_at(&last, a)->first_day + 1);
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

static const char stencil_fields[] = "YmdHMS";

// Where each digit stands when every number of a format has its full width, as in "2024-03-01 06:30:00".
// Such text, which is most, is read without a search.
typedef struct Stencil {
    size_t length;                           // 0 if the format has no such stencil
    char plain[LONGEST_STENCIL];             // with '0' for each digit
    char headroom[LONGEST_STENCIL];          // 127 less the most by which a byte may differ from that
    uint8_t ends[sizeof stencil_fields - 1]; // of each field; 0 if the format lacks it
} Stencil;

static void prepare_stencil(KernelCall *call) {
    Stencil *stencil = call->state = NEW(call->workspace->arena, Stencil);
    Str format = kernel_constant(call, 1).text;
    size_t length = 0;
    TimeToken token;
    for (size_t at = 0; timeformat_next(format, &at, &token);) {
        const char *field = strchr(stencil_fields, token.directive);
        size_t width = !token.directive ? token.text.length : token.directive == 'Y' ? 4 : 2;
        if (!field || token.flag || length + width > LONGEST_STENCIL ||
            (token.directive && stencil->ends[field - stencil_fields]))
            return;
        memcpy(stencil->plain + length, token.directive ? "0000" : token.text.bytes, width);
        memset(stencil->headroom + length, token.directive ? INT8_MAX - 9 : INT8_MAX, width);
        length += width;
        if (token.directive)
            stencil->ends[field - stencil_fields] = (uint8_t)length;
    }
    stencil->length = stencil->ends[0] && stencil->ends[1] && stencil->ends[2] ? length : 0;
}

// Goes eight bytes at a time, and there are at least as many. One that differs too much sets its top bit.
static bool fits_stencil(const Stencil *stencil, Str text) {
    if (text.length != stencil->length || text.length == 0)
        return false;
    uint64_t excess = 0;
    for (size_t next = 0; next < text.length; next += 8) {
        size_t at = next + 8 < text.length ? next : text.length - 8;
        uint64_t difference = word_load(text.bytes + at) ^ word_load(stencil->plain + at);
        excess |= difference | (difference + word_load(stencil->headroom + at));
    }
    return !(excess & EACH_BYTE(0x80));
}

// The two digits before `end`, or 0 if that is 0.
static int pair_before(Str text, size_t end) {
    return end ? (text.bytes[end - 2] - '0') * 10 + (text.bytes[end - 1] - '0') : 0;
}

static bool read_stencil(const Stencil *stencil, Str text, int64_t *micros) {
    if (!fits_stencil(stencil, text))
        return false;
    const uint8_t *ends = stencil->ends;
    Civil civil = {pair_before(text, ends[0] - 2) * 100 + pair_before(text, ends[0]),
                   pair_before(text, ends[1]),
                   pair_before(text, ends[2]),
                   pair_before(text, ends[3]),
                   pair_before(text, ends[4]),
                   pair_before(text, ends[5])};
    if (civil.year < 1 || civil.month < 1 || civil.month > 12 || civil.day < 1 || civil.hour > 23 ||
        civil.minute > 59 || civil.second > 59 ||
        (civil.day > SHORTEST_MONTH && civil.day > calendar_days_in_month(civil.year, civil.month)))
        return false;
    *micros = calendar_micros(civil);
    return true;
}

static void parse_time(KernelCall *call) {
    const Column texts = call->operands[0]->column;
    Str format = kernel_constant(call, 1).text;
    Column *out = &call->result.column;
    for (size_t row = 0; row < call->length; row++) {
        Str text = column_text(&texts, row);
        ParsedTime parsed;
        if (column_is_missing(out, row) || read_stencil(call->state, text, &out->integers[row]))
            continue;
        if (timeformat_parse(format, text, PANDAS_FRACTION_DIGITS, &parsed) == TIME_PARSED)
            out->integers[row] = parsed.wall;
        else
            kernel_set_missing(call, row);
    }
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
    [OP_PARSE_TIME] = {.fill = parse_time, .prepare = prepare_stencil},
    [OP_WALL_CLOCK] = {.row = wall_clock, .prepare = prepare_clock},
    [OP_START_OF_DAY] = {.fill = start_of_day},
    [OP_MAKE_DATE] = {.row = make_date},
};
