// Kernels for ops/time.def.
#include "compiler/base/calendar.h"
#include "compiler/base/number.h"
#include "runtime/local/kernel.h"

enum {
    LAST_YEAR = 9999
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

const Kernel time_kernels[OP_COUNT] = {
    [OP_TO_MICROS] = {.whole = retype},
    [OP_FROM_MICROS] = {.whole = retype},
    [OP_YEAR] = {.fill = year},
    [OP_MONTH] = {.fill = month},
    [OP_DAY] = {.fill = day},
    [OP_START_OF_DAY] = {.fill = start_of_day},
    [OP_MAKE_DATE] = {.row = make_date},
};
