// Frequencies to and from their names, and shifting by one.
#include "compiler/base/timeformat.h"
#include "compiler/pandas/time/lattice.h"
#include "compiler/pandas/time/offsets.h"
#include "compiler/pandas/time/period.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#define TICK(length)                                                                                         \
    { FREQ_TICK, 1, length }
#define MONTHS(months, anchor, at_end, business)                                                             \
    { FREQ_MONTHS, 1, 0, months, anchor, at_end, business }

// The first of the spellings is the present one.
static const struct {
    const char *spellings;
    Frequency frequency;
} names[] = {
    {"D d", {FREQ_DAY, 1, MICROS_PER_DAY}},
    {"h H", TICK(MICROS_PER_HOUR)},
    {"min T Min MIN", TICK(MICROS_PER_MINUTE)},
    {"s S", TICK(MICROS_PER_SECOND)},
    {"ms L", TICK(1000)},
    {"us U", TICK(1)},
    {"B b", {FREQ_BUSINESS_DAY, 1}},
    {"W w", {FREQ_WEEK, 1, .anchor = 6}},
    {"MS", MONTHS(1, 1, false, false)},
    {"ME M m", MONTHS(1, 1, true, false)},
    {"QS", MONTHS(3, 1, false, false)},
    {"QE Q q", MONTHS(3, 12, true, false)},
    {"YS AS", MONTHS(12, 1, false, false)},
    {"YE Y y A", MONTHS(12, 12, true, false)},
    {"BMS", MONTHS(1, 1, false, true)},
    {"BME BM", MONTHS(1, 1, true, true)},
    {"BQS", MONTHS(3, 1, false, true)},
    {"BQE BQ", MONTHS(3, 12, true, true)},
    {"BYS BAS", MONTHS(12, 1, false, true)},
    {"BYE BY BA", MONTHS(12, 12, true, true)},
    {"SMS", {FREQ_SEMI_MONTH, 1}},
    {"SME SM", {FREQ_SEMI_MONTH, 1, .at_end = true}},
};

static const char *anchor_name(Frequency frequency) {
    if (frequency.kind == FREQ_WEEK && frequency.anchor >= 0)
        return timeformat_weekday_name(frequency.anchor);
    return frequency.months > 1 ? timeformat_month_name(frequency.anchor) : NULL;
}

static bool read_anchor(Str text, Frequency *frequency) {
    if (frequency->kind == FREQ_SEMI_MONTH)
        return str_is(text, "15");
    int first = frequency->kind == FREQ_WEEK ? 0 : 1;
    int last = frequency->kind == FREQ_WEEK ? 6 : frequency->months > 1 ? 12 : 0;
    for (frequency->anchor = first; frequency->anchor <= last; frequency->anchor++) {
        if (text.length == 3 && strncasecmp(text.bytes, anchor_name(*frequency), 3) == 0)
            return true;
    }
    return false;
}

Frequency frequency_of_span(int64_t micros) {
    size_t i = 1;
    while (micros % names[i].frequency.micros)
        i++;
    return (Frequency){FREQ_TICK, micros / names[i].frequency.micros, names[i].frequency.micros};
}

bool frequency_parse(Vm *vm, Str text, Frequency *frequency) {
    text = str_copy(vm->heap, text);
    size_t digits = strspn(text.bytes, "+- 0123456789");
    size_t dash = digits + strcspn(text.bytes + digits, "-");
    Str name = str_slice(text, digits, dash);
    for (size_t i = 0; i < COUNT_OF(names) && name.length; i++) {
        *frequency = names[i].frequency;
        if (names_include(names[i].spellings, name) &&
            (!digits || (number_parse_int(str_slice(text, 0, digits), &frequency->count) &&
                         frequency->count > INT32_MIN && frequency->count < INT32_MAX)) &&
            (dash == text.length || read_anchor(str_slice(text, dash + 1, text.length), frequency)))
            return true;
    }
    if (name.length &&
        names_include("C CBMS CBME bh BH cbh WOM LWOM RE REQ HYS HYE BHYS BHYE SMS SME ns N", name))
        return refuse(vm->context, "the frequency \"%s\"", text.bytes);
    int64_t micros = 0;
    if (strpbrk(text.bytes + digits, "0123456789") && !strchr(text.bytes, ':') &&
        time_parse_span(vm, text, &micros)) {
        *frequency = frequency_of_span(micros);
        return true;
    }
    py_catch(vm, "ValueError");
    return fail(vm->context, "ValueError", "Invalid frequency: %s", text.bytes);
}

bool frequency_of_value(Vm *vm, Value *value, Frequency *frequency) {
    value = py_resolve(vm, value);
    if (!value)
        return false;
    if (py_is_str(value))
        return frequency_parse(vm, text_of(value), frequency);
    if (value_is(value, &timedelta_class)) {
        *frequency = frequency_of_span(((Duration *)value)->micros);
        return true;
    }
    if (value_is(value, &offset_class))
        return offset_frequency(vm, value, frequency);
    return fail(vm->context, "ValueError", "Invalid frequency: %s", py_show(vm, value));
}

bool frequencies_share_a_name(Frequency a, Frequency b) {
    return a.kind == b.kind && a.micros == b.micros && a.months == b.months && a.at_end == b.at_end &&
           a.business == b.business;
}

const char *frequency_name(Vm *vm, Frequency frequency) {
    Text name = {vm->heap};
    if (frequency.count != 1)
        text_printf(&name, "%" PRId64, frequency.count);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (frequencies_share_a_name(names[i].frequency, frequency))
            text_add_str(&name, (Str){names[i].spellings, strcspn(names[i].spellings, " ")});
    }
    text_add(&name, frequency.kind == FREQ_SEMI_MONTH ? "-15" : "");
    const char *anchor = anchor_name(frequency);
    if (anchor)
        text_printf(&name, "-%c%c%c", anchor[0], toupper(anchor[1]), toupper(anchor[2]));
    return text_str(&name).bytes;
}

bool frequency_span(Frequency frequency, int64_t *micros) {
    return frequency.micros && !__builtin_mul_overflow(frequency.count, frequency.micros, micros);
}

Col frequency_shift(Vm *vm, const Frame *frame, Col col, Frequency frequency, int64_t steps) {
    Ir *ir = vm->ir;
    if (__builtin_mul_overflow(steps, frequency.count, &steps)) {
        fail(vm->context, "OverflowError", "the offset is too large");
        return col_failed(vm);
    }
    if (col.dtype.kind == DT_PERIOD)
        return period_shift_by(vm, col, frequency, steps);
    const Expr *span = int_times(ir, ir_int(ir, steps), frequency.micros);
    if (frequency.kind == FREQ_TICK)
        col.dtype.unit = time_finer_unit(col.dtype.unit, time_unit_holding(frequency.micros * 1000));
    if (col.dtype.kind == DT_TIMEDELTA && frequency.micros)
        return col_with(col, IR(ir, ADD, col.expr, span));
    if (col.dtype.kind != DT_DATETIME && col.dtype.kind != DT_DATE) {
        fail(vm->context, "TypeError", "cannot add the offset %s to %s", frequency_name(vm, frequency),
             dtype_name(vm, col.dtype));
        return col_failed(vm);
    }
    col.dtype.kind = DT_DATETIME;
    if (frequency.kind == FREQ_TICK)
        return col_with(col, stamp_plus(ir, col.expr, span));
    return time_from_wall(vm, frame, col, lattice_shift(ir, frequency, time_wall(vm, col), steps));
}
