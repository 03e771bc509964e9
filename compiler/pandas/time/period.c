// Periods, as columns and as values.
#include "compiler/pandas/time/period.h"

#include "compiler/base/map.h"
#include "compiler/pandas/time/lattice.h"
#include "compiler/pandas/time/members.h"
#include "compiler/pandas/time/shapes.h"

#include <string.h>

static bool check_frequency(Vm *vm, Frequency frequency) {
    if (frequency.kind == FREQ_SEMI_MONTH ||
        (frequency.kind == FREQ_MONTHS && (!frequency.at_end || frequency.business)))
        return fail(vm->context, "ValueError", "%s is not supported as period frequency",
                    frequency_name(vm, frequency));
    if (frequency.count != 1 || frequency.kind == FREQ_BUSINESS_DAY || frequency.anchor < 0)
        return refuse(vm->context, "periods of %s", frequency_name(vm, frequency));
    return true;
}

bool period_frequency(Vm *vm, Value *value, Frequency *frequency) {
    return frequency_of_value(vm, value, frequency) && check_frequency(vm, *frequency);
}

Frequency period_frequency_of(Vm *vm, Dtype dtype) {
    Frequency frequency = {0};
    frequency_parse(vm, str_of(dtype.unit), &frequency);
    return frequency;
}

// An offset's name says that it falls on the end, as in "QE-DEC", and a period's does not.
static const char *unit_name(Vm *vm, Frequency frequency) {
    const char *name = frequency_name(vm, frequency);
    return frequency.kind == FREQ_MONTHS ? arena_printf(vm->heap, "%c%s", name[0], name + 2) : name;
}

static const Expr *number_of(Ir *ir, Frequency frequency, const Expr *wall) {
    return frequency.micros ? int_over(ir, stamp_micros(ir, wall), frequency.micros)
                            : lattice_ceiling(ir, frequency, wall);
}

static const Expr *start_of(Ir *ir, Frequency frequency, const Expr *number) {
    if (frequency.micros)
        return stamp_of_micros(ir, int_times(ir, number, frequency.micros));
    return stamp_later(ir, lattice_day(ir, frequency, int_plus(ir, number, -1)), MICROS_PER_DAY);
}

Col period_holding(Vm *vm, Value *label, const Expr *wall, Frequency frequency) {
    Ir *ir = vm->ir;
    const Expr *start = frequency.months == 1
                            ? IR(ir, MAKE_DATE, IR(ir, YEAR, wall), IR(ir, MONTH, wall), ir_int(ir, 1))
                            : start_of(ir, frequency, number_of(ir, frequency, wall));
    return (Col){label, start, {DT_PERIOD, .unit = unit_name(vm, frequency)}};
}

const Expr *period_ordinal(Vm *vm, Col col) {
    Ir *ir = vm->ir;
    Frequency frequency = period_frequency_of(vm, col.dtype);
    if (frequency.kind == FREQ_MONTHS)
        return int_over(
            ir, int_plus(ir, stamp_month_number(ir, period_fiscal_time(vm, col)), INT64_C(-1970) * 12),
            frequency.months);
    return int_plus(ir, number_of(ir, frequency, col.expr),
                    frequency.kind == FREQ_WEEK && frequency.anchor >= 3);
}

Col period_shift(Vm *vm, Col col, const Expr *steps) {
    Ir *ir = vm->ir;
    Frequency frequency = period_frequency_of(vm, col.dtype);
    if (frequency.kind != FREQ_MONTHS)
        return col_with(
            col, stamp_plus(ir, col.expr,
                            int_times(ir, steps, frequency.micros ? frequency.micros : 7 * MICROS_PER_DAY)));
    const Expr *month = IR(ir, ADD, stamp_month_number(ir, col.expr), int_times(ir, steps, frequency.months));
    return col_with(col, stamp_in_month(ir, month, ir_int(ir, 1)));
}

Col period_shift_by(Vm *vm, Col col, Frequency offset, int64_t steps) {
    Frequency own = period_frequency_of(vm, col.dtype);
    int64_t micros = 0;
    offset.count = steps;
    if (own.micros && frequency_span(offset, &micros) && micros % own.micros == 0)
        return period_shift(vm, col, ir_int(vm->ir, micros / own.micros));
    if (!frequencies_share_a_name(own, offset) || own.anchor != offset.anchor)
        fail(vm->context, "TypeError", "Input has different freq=%s from Period(freq=%s)",
             frequency_name(vm, offset), col.dtype.unit);
    return period_shift(vm, col, ir_int(vm->ir, steps));
}

const Expr *period_end(Vm *vm, Col col) {
    return stamp_later(vm->ir, period_shift(vm, col, ir_int(vm->ir, 1)).expr, -1);
}

const Expr *period_field_time(Vm *vm, Col col) {
    return period_frequency_of(vm, col.dtype).micros ? col.expr
                                                     : IR(vm->ir, START_OF_DAY, period_end(vm, col));
}

const Expr *period_fiscal_time(Vm *vm, Col col) {
    Ir *ir = vm->ir;
    Frequency frequency = period_frequency_of(vm, col.dtype);
    if (frequency.months <= 1 || frequency.anchor == 12)
        return frequency.months ? col.expr : period_field_time(vm, col);
    return stamp_in_month(ir, int_plus(ir, stamp_month_number(ir, col.expr), 12 - frequency.anchor),
                          ir_int(ir, 1));
}

static const Expr *formatted(Vm *vm, const Expr *time, const char *format) {
    return time_format(vm, col_of(time), str_of(format)).expr;
}

Col period_text(Vm *vm, Col col) {
    Ir *ir = vm->ir;
    Frequency frequency = period_frequency_of(vm, col.dtype);
    int64_t micros = frequency.micros;
    if (frequency.kind == FREQ_MONTHS)
        return time_format(vm, col,
                           str_of(frequency.months == 1   ? "%Y-%m"
                                  : frequency.months == 3 ? "%FQ%q"
                                                          : "%F"));
    if (frequency.kind == FREQ_WEEK)
        return col_computed(
            col, IR(ir, CONCAT, formatted(vm, col.expr, "%F/"), formatted(vm, period_end(vm, col), "%F")));
    const char *format = micros == MICROS_PER_DAY      ? "%F"
                         : micros > MICROS_PER_SECOND  ? "%F %R"
                         : micros == MICROS_PER_SECOND ? "%F %T"
                                                       : "%F %T.%f";
    const Expr *text = formatted(vm, col.expr, format);
    return col_computed(col, micros == 1000 ? IR(ir, SUBSTRING, text, ir_int(ir, 0),
                                                 ir_int(ir, sizeof "2024-01-01 00:00:00.000" - 1))
                                            : text);
}

Col period_of_col(Vm *vm, const Frame *frame, Col col, Frequency frequency) {
    Ir *ir = vm->ir;
    col = col_plain(col);
    if (col.dtype.kind == DT_PERIOD)
        return period_holding(vm, col.label, period_end(vm, col), frequency);
    if (col.dtype.kind == DT_INT)
        col = time_known(vm, col_computed(col, IR(ir, TO_TEXT, col.expr)));
    const Expr *wall = time_wall(vm, time_to_datetime(vm, frame, col));
    // Text such as "2024Q1" counts in the financial year.
    if (col.dtype.kind == DT_STR && frequency.months > 1 && frequency.anchor != 12)
        wall = ir_if(ir, IR(ir, REGEX_SEARCH, col.expr, ir_text(ir, STR("[Qq]"))),
                     stamp_in_month(ir, int_plus(ir, stamp_month_number(ir, wall), frequency.anchor - 12),
                                    ir_int(ir, 1)),
                     wall);
    return period_holding(vm, col.label, wall, frequency);
}

Col time_to_period(Vm *vm, const Frame *frame, Col col, Str name) {
    Frequency frequency = {0};
    if (!frequency_parse(vm, name, &frequency) || !check_frequency(vm, frequency))
        return col_failed(vm);
    return period_of_col(vm, frame, col, frequency);
}

Col period_of_scalar(Vm *vm, Value *value, Value *given) {
    TimeText read;
    value = py_is_int(value) ? py_strf(vm, "%s", py_show(vm, value)) : value;
    Col col = col_of_value(vm, value);
    if (!given && value->cls == &period_class)
        return col;
    if (!given && !py_is_str(value))
        fail(vm->context, "ValueError", "Must supply freq for datetime value");
    if (py_failed(vm) || !(given ? period_frequency(vm, given, &read.resolution)
                                 : time_read_text(vm, text_of(value), false, &read)))
        return col_failed(vm);
    return period_of_col(vm, NULL, col, read.resolution);
}

static Value *construct(Vm *vm, const Call *call) {
    Value *value = arg(call, "value");
    if (!value && arg(call, "year")) {
        int64_t month = arg(call, "quarter") ? 3 * arg_int(call, "quarter") - 2 : arg_int(call, "month");
        value = py_call(vm, py_class(vm, &datetime_class),
                        VALUES(arg(call, "year"), py_int(vm, month), arg(call, "day")));
        if (value && arg(call, "quarter"))
            value = py_strf(vm, "%sQ%s", py_show(vm, arg(call, "year")), py_show(vm, arg(call, "quarter")));
    }
    if (!value || value_is_missing(value))
        return py_failed(vm) ? NULL : pandas_nat(vm);
    return time_resolve(vm, period_of_scalar(vm, value, arg(call, "freq")));
}

static bool show_format(Vm *vm, Value *self, Str spec, Text *out) {
    Value *text = time_resolve(vm, period_text(vm, col_of_value(vm, self)));
    return text && py_add_format(vm, out, text, spec);
}

static bool show_plain(Vm *vm, Value *self, Text *out) {
    return show_format(vm, self, STR(""), out);
}

static bool show_repr(Vm *vm, Value *self, Text *out) {
    text_add(out, "Period('");
    bool shown = show_plain(vm, self, out);
    text_printf(out, "', '%s')", ((Period *)self)->unit);
    return shown;
}

static bool hash(Vm *vm, Value *self, uint64_t *result) {
    (void)vm;
    *result = hash_mix(2, (uint64_t)((Period *)self)->start);
    return true;
}

const Class period_class = {
    "Period",
    "pandas",
    .methods = (const Method *const[]){time_fields, time_members, NULL},
    .receiver = ON_PERIOD,
    .constructor = &(
        const Method){"Period",
                      "value = None, freq = None, ordinal: refused = None, year: int = None, month: int = 1, "
                      "quarter: int = None, day: int = 1",
                      construct},
    .repr = show_repr,
    .str = show_plain,
    .format = show_format,
    .hash = hash,
    .binary = time_binary,
};
