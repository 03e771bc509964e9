// Numbers the days that a frequency falls on.
#include "compiler/pandas/time/lattice.h"

enum {
    EPOCH_WEEKDAY = 3,
    WORKING_DAYS = 5,
    MID_MONTH = 15,
};

static const Expr *day_of_number(Ir *ir, const Expr *days) {
    return stamp_of_micros(ir, int_times(ir, days, MICROS_PER_DAY));
}

static const Expr *last_of_month(Ir *ir, const Expr *month) {
    return stamp_later(ir, stamp_in_month(ir, int_plus(ir, month, 1), ir_int(ir, 1)), -MICROS_PER_DAY);
}

static const Expr *day_in_month(Ir *ir, Frequency frequency, const Expr *month) {
    const Expr *day = frequency.at_end ? last_of_month(ir, month) : stamp_in_month(ir, month, ir_int(ir, 1));
    if (!frequency.business)
        return day;
    const Expr *weekday = IR(ir, WEEKDAY, day);
    const Expr *to_weekday = IR(ir, SUBTRACT, ir_int(ir, frequency.at_end ? WORKING_DAYS - 1 : 7), weekday);
    const Expr *days = ir_if(ir, IR(ir, LESS, weekday, ir_int(ir, WORKING_DAYS)), ir_int(ir, 0), to_weekday);
    return stamp_plus(ir, day, int_times(ir, days, MICROS_PER_DAY));
}

// Weeks with no weekday of their own start wherever they are applied, so they are numbered by days.
static bool is_daily(Frequency frequency) {
    return frequency.kind == FREQ_DAY || (frequency.kind == FREQ_WEEK && frequency.anchor < 0);
}

const Expr *lattice_day(Ir *ir, Frequency frequency, const Expr *number) {
    if (is_daily(frequency))
        return day_of_number(ir, number);
    if (frequency.kind == FREQ_BUSINESS_DAY) {
        const Expr *weekends = int_times(ir, int_over(ir, number, WORKING_DAYS), 7 - WORKING_DAYS);
        return day_of_number(ir, int_plus(ir, IR(ir, ADD, number, weekends), -EPOCH_WEEKDAY));
    }
    if (frequency.kind == FREQ_WEEK)
        return day_of_number(ir, int_plus(ir, int_times(ir, number, 7), frequency.anchor - EPOCH_WEEKDAY));
    if (frequency.kind == FREQ_MONTHS)
        return day_in_month(
            ir, frequency,
            int_plus(ir, int_times(ir, number, frequency.months), (frequency.anchor - 1) % frequency.months));
    const Expr *month = int_over(ir, number, 2);
    return ir_if(ir, int_is(ir, int_modulo(ir, number, 2), frequency.at_end ? 0 : 1),
                 stamp_in_month(ir, month, ir_int(ir, MID_MONTH)), day_in_month(ir, frequency, month));
}

static const Expr *months_from_anchor(Ir *ir, Frequency frequency, const Expr *wall) {
    return int_plus(ir, stamp_month_number(ir, wall), -((frequency.anchor - 1) % frequency.months));
}

static const Expr *semi_month_floor(Ir *ir, Frequency frequency, const Expr *wall) {
    // A day later, the 15th and the last of a month are the 16th and the first.
    const Expr *day = frequency.at_end ? stamp_later(ir, wall, MICROS_PER_DAY) : wall;
    const Expr *is_late = IR(ir, GREATER_EQUAL, IR(ir, DAY, day), ir_int(ir, MID_MONTH + frequency.at_end));
    const Expr *number =
        IR(ir, ADD, int_times(ir, stamp_month_number(ir, day), 2), ir_cast(ir, is_late, TYPE_INT));
    return int_plus(ir, number, -frequency.at_end);
}

const Expr *lattice_floor(Ir *ir, Frequency frequency, const Expr *wall) {
    const Expr *days = int_over(ir, stamp_micros(ir, wall), MICROS_PER_DAY);
    if (is_daily(frequency))
        return days;
    if (frequency.kind == FREQ_BUSINESS_DAY) {
        const Expr *weeks = int_over(ir, int_plus(ir, days, EPOCH_WEEKDAY), 7);
        return IR(ir, ADD, int_times(ir, weeks, WORKING_DAYS),
                  IR(ir, LEAST, IR(ir, WEEKDAY, wall), ir_int(ir, WORKING_DAYS - 1)));
    }
    if (frequency.kind == FREQ_WEEK)
        return int_over(ir, int_plus(ir, days, EPOCH_WEEKDAY - frequency.anchor), 7);
    if (frequency.kind == FREQ_SEMI_MONTH)
        return semi_month_floor(ir, frequency, wall);
    if (frequency.at_end && !frequency.business)
        return int_plus(ir, lattice_ceiling(ir, frequency, stamp_later(ir, wall, MICROS_PER_DAY)), -1);
    const Expr *number = int_over(ir, months_from_anchor(ir, frequency, wall), frequency.months);
    if (!frequency.business)
        return number;
    return IR(ir, SUBTRACT, number,
              ir_cast(ir, IR(ir, GREATER, lattice_day(ir, frequency, number), wall), TYPE_INT));
}

const Expr *lattice_ceiling(Ir *ir, Frequency frequency, const Expr *wall) {
    if (is_daily(frequency))
        return lattice_floor(ir, frequency, wall);
    if (frequency.kind == FREQ_MONTHS && frequency.at_end && !frequency.business)
        return int_over(ir, int_plus(ir, months_from_anchor(ir, frequency, wall), frequency.months - 1),
                        frequency.months);
    return int_plus(ir, lattice_floor(ir, frequency, stamp_later(ir, wall, -MICROS_PER_DAY)), 1);
}

const Expr *lattice_shift(Ir *ir, Frequency frequency, const Expr *wall, int64_t steps) {
    if (is_daily(frequency))
        return stamp_plus(
            ir, wall,
            int_times(ir, ir_int(ir, steps), (frequency.kind == FREQ_WEEK ? 7 : 1) * MICROS_PER_DAY));
    const Expr *from = steps > 0 ? lattice_floor(ir, frequency, wall) : lattice_ceiling(ir, frequency, wall);
    return stamp_plus(ir, lattice_day(ir, frequency, int_plus(ir, from, steps)), stamp_clock(ir, wall));
}
