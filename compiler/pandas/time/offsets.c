// Offsets, and the module that holds them.
#include "compiler/pandas/time/offsets.h"

#include "compiler/base/map.h"
#include "compiler/pandas/registry.h"
#include "compiler/pandas/time/holidays.h"
#include "compiler/pandas/time/lattice.h"
#include "compiler/pandas/time/members.h"

#include <inttypes.h>
#include <string.h>

// A DateOffset's keywords, in the order that it shows them. A singular replaces a field, and a plural adds.
typedef enum Amount {
    DAY,
    DAYS,
    HOUR,
    HOURS,
    MICROSECOND,
    MICROSECONDS,
    MILLISECONDS,
    MINUTE,
    MINUTES,
    MONTH,
    MONTHS,
    SECOND,
    SECONDS,
    WEEKS,
    YEAR,
    YEARS,
    AMOUNT_COUNT,
} Amount;

static const char *const amount_names[AMOUNT_COUNT] = {
    "day",     "days",  "hour",   "hours",  "microsecond", "microseconds", "milliseconds", "minute",
    "minutes", "month", "months", "second", "seconds",     "weeks",        "year",         "years",
};

typedef struct Offset {
    Value base;
    Frequency frequency; // of a DateOffset, only the count
    bool is_relative;    // it is a DateOffset
    bool normalize;
    Holidays *holidays;           // of a CustomBusinessDay; otherwise NULL
    Value *amounts[AMOUNT_COUNT]; // NULL unless given
} Offset;

// X(class, frequency, what its repr calls it, its anchor's parameter)
#define OFFSET_KINDS(X)                                                                                      \
    X(Day, "D", "Day", "")                                                                                   \
    X(Hour, "h", "Hour", "")                                                                                 \
    X(Minute, "min", "Minute", "")                                                                           \
    X(Second, "s", "Second", "")                                                                             \
    X(Milli, "ms", "Milli", "")                                                                              \
    X(Micro, "us", "Micro", "")                                                                              \
    X(BusinessDay, "B", "BusinessDay", "")                                                                   \
    X(BDay, "B", "BusinessDay", "")                                                                          \
    X(Week, "W", "Week", ", weekday: int = None")                                                            \
    X(MonthBegin, "MS", "MonthBegin", "")                                                                    \
    X(MonthEnd, "ME", "MonthEnd", "")                                                                        \
    X(BMonthBegin, "BMS", "BusinessMonthBegin", "")                                                          \
    X(BMonthEnd, "BME", "BusinessMonthEnd", "")                                                              \
    X(BusinessMonthBegin, "BMS", "BusinessMonthBegin", "")                                                   \
    X(BusinessMonthEnd, "BME", "BusinessMonthEnd", "")                                                       \
    X(SemiMonthBegin, "SMS", "SemiMonthBegin", "")                                                           \
    X(SemiMonthEnd, "SME", "SemiMonthEnd", "")                                                               \
    X(QuarterBegin, "QS", "QuarterBegin", ", startingMonth: int = 3")                                        \
    X(QuarterEnd, "QE", "QuarterEnd", ", startingMonth: int = 3")                                            \
    X(BQuarterBegin, "BQS", "BusinessQuarterBegin", ", startingMonth: int = 3")                              \
    X(BQuarterEnd, "BQE", "BusinessQuarterEnd", ", startingMonth: int = 3")                                  \
    X(YearBegin, "YS", "YearBegin", ", month: int = 1")                                                      \
    X(YearEnd, "YE", "YearEnd", ", month: int = 12")                                                         \
    X(BYearBegin, "BYS", "BYearBegin", ", month: int = 1")                                                   \
    X(BYearEnd, "BYE", "BYearEnd", ", month: int = 12")

enum {
#define X(name, frequency, title, anchor) KIND_##name,
    OFFSET_KINDS(X)
#undef X
};

static const struct {
    const char *frequency;
    const char *title;
} kinds[] = {
#define X(name, frequency, title, anchor) {frequency, title},
    OFFSET_KINDS(X)
#undef X
};

Value *offset_new(Vm *vm, Frequency frequency) {
    Offset *offset = NEW_VALUE(vm, Offset, &offset_class);
    offset->frequency = frequency;
    return &offset->base;
}

static int64_t amount_of(const Offset *offset, Amount amount) {
    return offset->amounts[amount] ? int_of(offset->amounts[amount]) : 0;
}

Value *offset_of_holidays(Vm *vm, int64_t count, Value *holidays, Value *calendar) {
    Offset *offset = (Offset *)offset_new(vm, (Frequency){FREQ_BUSINESS_DAY, count});
    offset->holidays = holidays_new(vm, holidays, calendar);
    return offset->holidays ? &offset->base : NULL;
}

bool offset_is_frequency(const Value *value) {
    const Offset *offset = (const Offset *)value;
    return !offset->is_relative && !offset->normalize && !offset->holidays;
}

bool offset_frequency(Vm *vm, Value *value, Frequency *frequency) {
    const Offset *offset = (const Offset *)value;
    *frequency = offset->frequency;
    if (offset_is_frequency(value))
        return true;
    refuse(vm->context, "%s as a frequency", py_show(vm, value));
    return context_hint(vm->context, "name the frequency, as in \"MS\" or \"7D\"");
}

static const Expr *field_or_amount(Ir *ir, const Offset *offset, Amount amount, const Expr *field) {
    return offset->amounts[amount] ? ir_int(ir, amount_of(offset, amount)) : field;
}

// The year, the month and the day, which is cut back to the last of its month.
static const Expr *relative_date(Ir *ir, const Offset *offset, const Expr *wall, int64_t count) {
    const Expr *year = field_or_amount(ir, offset, YEAR, IR(ir, YEAR, wall));
    const Expr *month = field_or_amount(ir, offset, MONTH, IR(ir, MONTH, wall));
    int64_t months = count * (12 * amount_of(offset, YEARS) + amount_of(offset, MONTHS));
    if (months % 12) {
        const Expr *number = int_plus(ir, IR(ir, ADD, int_times(ir, year, 12), month), months - 1);
        year = int_over(ir, number, 12);
        month = int_plus(ir, int_modulo(ir, number, 12), 1);
    } else {
        year = int_plus(ir, year, months / 12);
    }
    return IR(
        ir, MAKE_DATE, year, month,
        IR(ir, LEAST, field_or_amount(ir, offset, DAY, IR(ir, DAY, wall)), days_in_month(ir, year, month)));
}

static Col apply_relative(Vm *vm, const Frame *frame, Col col, const Offset *offset, int64_t count) {
    static const int64_t lengths[AMOUNT_COUNT] = {
        [WEEKS] = 7 * MICROS_PER_DAY,
        [DAYS] = MICROS_PER_DAY,
        [HOURS] = MICROS_PER_HOUR,
        [MINUTES] = MICROS_PER_MINUTE,
        [SECONDS] = MICROS_PER_SECOND,
        [MILLISECONDS] = 1000,
        [MICROSECONDS] = 1,
    };
    // Each field of the clock, its length, and that of the next longer one.
    static const int64_t clock[][3] = {{HOUR, MICROS_PER_HOUR, MICROS_PER_DAY},
                                       {MINUTE, MICROS_PER_MINUTE, MICROS_PER_HOUR},
                                       {SECOND, MICROS_PER_SECOND, MICROS_PER_MINUTE},
                                       {MICROSECOND, 1, MICROS_PER_SECOND}};
    Ir *ir = vm->ir;
    Value *const *given = offset->amounts;
    const Expr *span = ir_int(ir, 0);
    bool is_empty = true;
    // A single time adds hours as they pass, but a column of them adds them to the clock.
    bool is_on_wall = frame && col.dtype.zone;
    for (Amount i = 0; i < AMOUNT_COUNT; i++) {
        is_empty &= !given[i];
        is_on_wall |= given[i] && (!lengths[i] || lengths[i] >= MICROS_PER_DAY);
        if (given[i] && lengths[i])
            span = IR(ir, ADD, span, int_times(ir, ir_int(ir, count * amount_of(offset, i)), lengths[i]));
    }
    span = is_empty ? int_times(ir, ir_int(ir, count), MICROS_PER_DAY) : span;
    if (!is_on_wall)
        return col_with(col, stamp_plus(ir, col.expr, span));
    const Expr *wall = time_wall(vm, col);
    for (size_t i = 0; i < COUNT_OF(clock); i++) {
        const Expr *field = micros_field(ir, stamp_micros(ir, wall), clock[i][1], clock[i][2]);
        if (given[clock[i][0]])
            span = IR(
                ir, ADD, span,
                int_times(ir, IR(ir, SUBTRACT, ir_int(ir, int_of(given[clock[i][0]])), field), clock[i][1]));
    }
    if (given[YEAR] || given[YEARS] || given[MONTH] || given[MONTHS] || given[DAY])
        wall = stamp_plus(ir, relative_date(ir, offset, wall, count), stamp_clock(ir, wall));
    return time_from_wall(vm, frame, col, stamp_plus(ir, wall, span));
}

Col offset_apply(Vm *vm, const Frame *frame, Col col, Value *value, int sign) {
    const Offset *offset = (const Offset *)value;
    if (offset->holidays && col.expr->type == TYPE_TIMESTAMP && col.dtype.kind != DT_PERIOD) {
        col.dtype.kind = DT_DATETIME;
        col = time_from_wall(
            vm, frame, col,
            holidays_shift(vm, offset->holidays, time_wall(vm, col), sign * offset->frequency.count));
    } else if (!offset->is_relative) {
        col = frequency_shift(vm, frame, col, offset->frequency, sign);
    } else if (col.dtype.kind == DT_DATETIME || col.dtype.kind == DT_DATE) {
        col.dtype.kind = DT_DATETIME;
        col = apply_relative(vm, frame, col, offset, sign * offset->frequency.count);
    } else {
        fail(vm->context, "TypeError", "cannot add a DateOffset to %s", dtype_name(vm, col.dtype));
    }
    return offset->normalize ? time_from_wall(vm, frame, col, IR(vm->ir, START_OF_DAY, time_wall(vm, col)))
                             : col;
}

// Amounts are kept small, so that their products cannot overflow.
static bool check_amount(Vm *vm, int64_t amount) {
    return (amount > -(1 << 29) && amount < 1 << 29) ||
           refuse(vm->context, "an offset of %" PRId64 " units", amount);
}

static Value *construct_relative(Vm *vm, const Call *call) {
    Offset *offset = (Offset *)offset_new(vm, (Frequency){.count = arg_int(call, "n")});
    offset->is_relative = true;
    offset->normalize = arg_bool(call, "normalize");
    for (Amount i = 0; i < AMOUNT_COUNT; i++) {
        offset->amounts[i] = arg(call, amount_names[i]);
        check_amount(vm, amount_of(offset, i));
    }
    return check_amount(vm, offset->frequency.count) && !py_failed(vm) ? &offset->base : NULL;
}

static Value *construct_kind(Vm *vm, const Call *call) {
    Frequency frequency;
    if (!frequency_parse(vm, str_of(kinds[call->method->variant].frequency), &frequency) ||
        !check_amount(vm, arg_int(call, "n")))
        return NULL;
    frequency.count = arg_int(call, "n");
    bool is_week = frequency.kind == FREQ_WEEK;
    Value *anchor = arg(call, is_week ? "weekday" : frequency.months == 3 ? "startingMonth" : "month");
    if (anchor && (int_of(anchor) < !is_week || int_of(anchor) > (is_week ? 6 : 12)))
        return py_raise(vm, "ValueError", is_week ? "Day must be 0<=day<=6" : "Month must go from 1 to 12");
    frequency.anchor = anchor ? (int)int_of(anchor) : is_week ? -1 : frequency.anchor;
    Offset *offset = (Offset *)offset_new(vm, frequency);
    offset->normalize = arg_bool(call, "normalize");
    return &offset->base;
}

static Value *construct_custom(Vm *vm, const Call *call) {
    if (!check_amount(vm, arg_int(call, "n")))
        return NULL;
    return offset_of_holidays(vm, arg_int(call, "n"), arg(call, "holidays"), arg(call, "calendar"));
}

static const char *title_of(Vm *vm, const Offset *offset) {
    Frequency frequency;
    if (offset->holidays)
        return "CustomBusinessDay";
    for (size_t i = 0; i < COUNT_OF(kinds) && !offset->is_relative; i++) {
        if (frequency_parse(vm, str_of(kinds[i].frequency), &frequency) &&
            frequencies_share_a_name(frequency, offset->frequency))
            return kinds[i].title;
    }
    return "DateOffset";
}

static bool show_repr(Vm *vm, Value *self, Text *out) {
    const Offset *offset = (const Offset *)self;
    Frequency frequency = offset->frequency;
    text_add_byte(out, '<');
    if (frequency.count != 1)
        text_printf(out, "%" PRId64 " * ", frequency.count);
    text_printf(out, "%s%s", title_of(vm, offset), frequency.count == 1 || frequency.count == -1 ? "" : "s");
    const char *separator = ": ";
    for (Amount i = 0; i < AMOUNT_COUNT; i++) {
        if (offset->amounts[i])
            text_printf(out, "%s%s=%" PRId64, separator, amount_names[i], amount_of(offset, i));
        separator = offset->amounts[i] ? ", " : separator;
    }
    if (frequency.anchor < 0)
        text_add(out, ": weekday=None");
    else if (frequency.kind == FREQ_WEEK || frequency.months > 1)
        text_printf(out, ": %s=%d",
                    !frequency.months       ? "weekday"
                    : frequency.months == 3 ? "startingMonth"
                                            : "month",
                    frequency.anchor);
    else if (frequency.kind == FREQ_SEMI_MONTH)
        text_add(out, ": day_of_month=15");
    text_add_byte(out, '>');
    return true;
}

static bool hash(Vm *vm, Value *self, uint64_t *result) {
    *result = str_hash(str_of(py_show(vm, self)));
    return true;
}

static Value *scaled(Vm *vm, Value *self, int64_t factor) {
    Offset *offset = NEW_VALUE(vm, Offset, &offset_class);
    *offset = *(Offset *)self;
    if (!check_amount(vm, factor))
        return NULL;
    offset->frequency.count *= factor;
    return check_amount(vm, offset->frequency.count) ? &offset->base : NULL;
}

// The first day of a CustomBusinessDay on or after the time, or with `backward` on or before it.
static Col nearest_business_day(Vm *vm, const Offset *offset, Col time, bool backward) {
    const Expr *wall = stamp_later(vm->ir, time_wall(vm, time), backward ? MICROS_PER_DAY : 0);
    return time_from_wall(vm, NULL, time, holidays_shift(vm, offset->holidays, wall, backward ? -1 : 0));
}

bool offset_range(Vm *vm, Value *value, Value *first, Value *last, int64_t count, Values *times) {
    const Offset *offset = (const Offset *)value;
    if (offset->normalize || offset->frequency.count <= 0)
        return refuse(vm->context, "%s as a frequency", py_show(vm, value));
    Value *time = first ? first : last;
    if (offset->holidays)
        time = time_resolve(vm, nearest_business_day(vm, offset, col_of_value(vm, time), !first));
    bool is_past = false;
    while (time && context_may_continue(vm->context) &&
           (first && last ? py_less(vm, last, time, &is_past) && !is_past : (int64_t)times->count < count)) {
        PUSH(vm->heap, *times, time);
        Value *next = py_binary(vm, first ? PY_ADD : PY_SUBTRACT, time, value);
        bool advances = false;
        if (next && py_less(vm, first ? time : next, first ? next : time, &advances) && !advances)
            return fail(vm->context, "ValueError", "Offset %s did not increment date", py_show(vm, value));
        time = next;
    }
    return !py_failed(vm) && py_sort(vm, *times, NULL, false);
}

static Value *unary(Vm *vm, UnaryOperator op, Value *self) {
    return op == PY_NEGATE ? scaled(vm, self, -1) : vm->not_implemented;
}

static Value *binary(Vm *vm, Operator op, Value *left, Value *right) {
    Value *self = left->cls == &offset_class ? left : right;
    Value *other = self == left ? right : left;
    if (op == PY_MULTIPLY && py_is_int(other))
        return scaled(vm, self, int_of(other));
    if ((op != PY_EQUAL && op != PY_NOT_EQUAL) || !(py_is_str(other) || other->cls == &offset_class))
        return time_binary(vm, op, left, right);
    Frequency named;
    if (py_is_str(other) && frequency_parse(vm, text_of(other), &named))
        other = offset_new(vm, named);
    py_catch(vm, "ValueError");
    const Offset *a = (const Offset *)self;
    const Offset *b = (const Offset *)other;
    bool is_same = other->cls == &offset_class && a->normalize == b->normalize &&
                   holidays_equal(a->holidays, b->holidays) &&
                   strcmp(py_show(vm, self), py_show(vm, other)) == 0;
    return py_failed(vm) ? NULL : py_bool(vm, is_same == (op == PY_EQUAL));
}

static Value *get_count(Vm *vm, const Call *call) {
    return py_int(vm, ((Offset *)call->self)->frequency.count);
}

// The variant is true to leave the count out.
static Value *get_name(Vm *vm, const Call *call) {
    Frequency frequency;
    if (!offset_frequency(vm, call->self, &frequency))
        return NULL;
    frequency.count = call->method->variant ? 1 : frequency.count;
    return py_cstr(vm, frequency_name(vm, frequency));
}

// The variant is the direction to roll in, or 0 to tell whether there is no need.
static Value *roll(Vm *vm, const Call *call) {
    Ir *ir = vm->ir;
    const Offset *offset = (const Offset *)call->self;
    Frequency frequency = {0};
    Col time = time_of_scalar(vm, arg_or_none(call, "dt"));
    if (!offset->holidays && !offset_frequency(vm, call->self, &frequency))
        return NULL;
    const Expr *wall = time_wall(vm, time);
    const Expr *rolled = wall;
    if (offset->holidays) {
        rolled = time_wall(vm, nearest_business_day(vm, offset, time, call->method->variant < 0));
    } else if (!frequency.micros) {
        const Expr *number = call->method->variant > 0 ? lattice_ceiling(ir, frequency, wall)
                                                       : lattice_floor(ir, frequency, wall);
        rolled = stamp_plus(ir, lattice_day(ir, frequency, number), stamp_clock(ir, wall));
    }
    return time_result(vm, call->method->variant ? time_from_wall(vm, NULL, time, rolled)
                                                 : col_of(ir_is_true(ir, IR(ir, EQUAL, rolled, wall))));
}

static const Method methods[] = {
    {"n", "", get_count, METHOD_PROPERTY},
    {"freqstr", "", get_name, METHOD_PROPERTY},
    {"name", "", get_name, METHOD_PROPERTY, true},
    {"rule_code", "", get_name, METHOD_PROPERTY, true},
    {"rollforward", "dt: lazy", roll, .variant = 1},
    {"rollback", "dt: lazy", roll, .variant = -1},
    {"is_on_offset", "dt: lazy", roll},
    {0},
};

const Class offset_class = {
    "DateOffset",
    "pandas",
    .methods = (const Method *const[]){methods, NULL},
    .constructor = &(const Method){"DateOffset",
                                   "n: int = 1, normalize: bool = False, *, years: int = ..., months: int = "
                                   "..., weeks: int = ..., days: int = ..., "
                                   "hours: int = ..., minutes: int = ..., seconds: int = ..., milliseconds: "
                                   "int = ..., microseconds: int = ..., "
                                   "year: int = ..., month: int = ..., day: int = ..., hour: int = ..., "
                                   "minute: int = ..., second: int = ..., microsecond: int = ...",
                                   construct_relative},
    .repr = show_repr,
    .hash = hash,
    .binary = binary,
    .priority = 1,
    .unary = unary,
};

static Value *get_class(Vm *vm, const Call *call) {
    (void)call;
    return py_class(vm, &offset_class);
}

static Value *get_module(Vm *vm, const Call *call) {
    static const char *const names[] = {"pandas.tseries", "pandas.tseries.offsets",
                                        "pandas.tseries.frequencies", "pandas.tseries.holiday"};
    return vm_import(vm, str_of(names[call->method->variant]));
}

static Value *to_offset(Vm *vm, const Call *call) {
    Value *value = arg_or_none(call, "freq");
    Frequency frequency;
    if (py_is_none(value) || value->cls == &offset_class)
        return value;
    return frequency_of_value(vm, value, &frequency) ? offset_new(vm, frequency) : NULL;
}

const Method offset_functions[] = {
    {"DateOffset", "", get_class, METHOD_PROPERTY},
    {"tseries", "", get_module, METHOD_PROPERTY, 0},
    {"offsets", "", get_module, METHOD_PROPERTY, 1},
    {0},
};

#define CUSTOM_PARAMETERS                                                                                    \
    "n: int = 1, normalize: refused = False, weekmask: refused = 'Mon Tue Wed Thu Fri', holidays = None, "   \
    "calendar = None"

static const Method offsets_members[] = {
    {"CustomBusinessDay", CUSTOM_PARAMETERS, construct_custom},
    {"CDay", CUSTOM_PARAMETERS, construct_custom},
    {"DateOffset", "", get_class, METHOD_PROPERTY},
#define X(name, frequency, title, anchor)                                                                    \
    {#name, "n: int = 1, normalize: bool = False" anchor, construct_kind, .variant = KIND_##name},
    OFFSET_KINDS(X)
#undef X
        {0},
};

static const Method tseries_members[] = {
    {"offsets", "", get_module, METHOD_PROPERTY, 1},
    {"frequencies", "", get_module, METHOD_PROPERTY, 2},
    {"holiday", "", get_module, METHOD_PROPERTY, 3},
    {0},
};

static const Method frequencies_members[] = {{"to_offset", "freq", to_offset}, {0}};

const Module tseries_module = {"pandas.tseries", (const Method *const[]){tseries_members, NULL}};
const Module offsets_module = {"pandas.tseries.offsets", (const Method *const[]){offsets_members, NULL}};
const Module frequencies_module = {"pandas.tseries.frequencies",
                                   (const Method *const[]){frequencies_members, NULL}};
