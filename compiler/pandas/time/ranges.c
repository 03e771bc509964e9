// `date_range` and its kin.
#include "compiler/pandas/registry.h"
#include "compiler/pandas/time/lattice.h"
#include "compiler/pandas/time/members.h"
#include "compiler/pandas/time/offsets.h"
#include "compiler/pandas/time/period.h"

static Frame *counted_rows(Vm *vm, const Expr *count) {
    int64_t length = 0;
    return ask_int(vm, count, &length) ? frame_literal(vm, length > 0 ? (size_t)length : 0) : NULL;
}

// The places from `first` to `last`, `step` apart. One of them may be NULL, and then there are `count`.
static Frame *progression(Vm *vm, const Expr *first, const Expr *last, int64_t step, int64_t count) {
    Ir *ir = vm->ir;
    if (step == 0) {
        fail(vm->context, "ValueError", "Offset did not increment date");
        return NULL;
    }
    Frame *frame =
        counted_rows(vm, first && last ? int_plus(ir, int_over(ir, IR(ir, SUBTRACT, last, first), step), 1)
                                       : ir_int(ir, count));
    first = first ? first : IR(ir, ADD, last, int_times(ir, ir_int(ir, 1 - count), step));
    if (frame)
        frame->index.items[0] = col_of(IR(ir, ADD, first, int_times(ir, frame_position(vm, frame), step)));
    return frame;
}

static const Expr *place_or_null(Vm *vm, Col col) {
    return !col.expr || col.dtype.kind == DT_TIMEDELTA ? col.expr : stamp_micros(vm->ir, col.expr);
}

static Frame *tick_range(Vm *vm, Col first, Col last, int64_t count, int64_t step) {
    Col like = first.expr ? first : last;
    Frame *frame = progression(vm, place_or_null(vm, first), place_or_null(vm, last), step, count);
    if (!frame)
        return NULL;
    const Expr *places = frame->index.items[0].expr;
    frame->index.items[0] =
        col_with(like, like.dtype.kind == DT_TIMEDELTA ? places : stamp_of_micros(vm->ir, places));
    return frame;
}

// Every time has the clock of the first, or of the last if there is no first.
static Frame *lattice_range(Vm *vm, Col first, Col last, int64_t count, Frequency frequency) {
    Ir *ir = vm->ir;
    Col like = first.expr ? first : last;
    bool ascends = frequency.count > 0;
    const Expr *clock = stamp_clock(ir, time_wall(vm, like));
    const Expr *from =
        first.expr ? (ascends ? lattice_ceiling : lattice_floor)(ir, frequency, time_wall(vm, first)) : NULL;
    const Expr *to = NULL;
    if (last.expr) {
        const Expr *limit = stamp_plus(ir, time_wall(vm, last), int_times(ir, clock, -1));
        to = ascends || !from ? lattice_floor(ir, frequency, limit)
                              : lattice_ceiling(ir, frequency, stamp_later(ir, limit, MICROS_PER_DAY - 1));
    }
    Frame *frame = progression(vm, from, to, frequency.count * (frequency.anchor < 0 ? 7 : 1), count);
    if (frame)
        frame->index.items[0] = time_from_wall(
            vm, frame, like, stamp_plus(ir, lattice_day(ir, frequency, frame->index.items[0].expr), clock));
    return frame;
}

static Frame *range_of(Vm *vm, Col first, Col last, int64_t count, Frequency frequency) {
    Dtype dtype = first.expr ? first.dtype : last.dtype;
    int64_t step = 0;
    bool is_fixed = frequency_span(frequency, &step) && (frequency.kind == FREQ_TICK || !dtype.zone);
    if (!is_fixed && dtype.kind == DT_TIMEDELTA)
        fail(vm->context, "ValueError", "%s is a non-fixed frequency", frequency_name(vm, frequency));
    if (py_failed(vm))
        return NULL;
    Frame *frame = is_fixed ? tick_range(vm, first, last, count, step)
                            : lattice_range(vm, first, last, count, frequency);
    if (frame)
        frame->freq = frequency_name(vm, frequency);
    return py_failed(vm) ? NULL : frame;
}

Frame *time_range(Vm *vm, Col first, Col last, Frequency frequency) {
    return range_of(vm, first, last, 0, frequency);
}

// `count` times from `first` to `last`, as `np.linspace` spaces them.
static Frame *even_range(Vm *vm, Col first, Col last, int64_t count) {
    Ir *ir = vm->ir;
    Frame *frame = counted_rows(vm, ir_int(ir, count));
    if (!frame)
        return NULL;
    const Expr *length = IR(ir, SUBTRACT, place_or_null(vm, last), place_or_null(vm, first));
    const Expr *position = frame_position(vm, frame);
    const Expr *part =
        IR(ir, MULTIPLY, position, IR(ir, DIVIDE, length, ir_int(ir, count > 1 ? count - 1 : 1)));
    part = ir_if(ir, int_is(ir, position, count > 1 ? count - 1 : 1), length,
                 IR(ir, TO_INT, IR(ir, FLOOR, part)));
    frame->index.items[0] =
        col_with(first, first.dtype.kind == DT_TIMEDELTA ? IR(ir, ADD, first.expr, part)
                                                         : stamp_plus(ir, first.expr, part));
    return frame;
}

enum {
    DATES,
    SPANS,
};

// It has no expression if it was not given.
static Col read_endpoint(Vm *vm, const Call *call, const char *name) {
    Value *value = py_resolve(vm, arg(call, name));
    if (!value)
        return (Col){0};
    if (value_is_missing(value))
        fail(vm->context, "ValueError", "Neither `start` nor `end` can be NaT");
    if (call->method->variant == SPANS)
        return time_to_timedelta(vm, NULL, col_of_value(vm, value));
    Col col = time_of_scalar(vm, value);
    if (arg_bool(call, "normalize"))
        col = time_from_wall(vm, NULL, col, IR(vm->ir, START_OF_DAY, time_wall(vm, col)));
    const char *zone = arg(call, "tz") ? py_zone_name(vm, arg(call, "tz")) : NULL;
    bool is_naive = !col.dtype.zone;
    col.dtype.zone = zone ? zone : col.dtype.zone;
    return is_naive ? time_from_wall(vm, NULL, col, col.expr) : col;
}

static Value *named_index(Vm *vm, const Call *call, Frame *frame) {
    if (!frame)
        return NULL;
    frame->index.items[0].label = arg(call, "name");
    return frame_result(vm, frame_row_index(vm, frame));
}

static Frame *without_endpoint(Vm *vm, Frame *frame, Col endpoint) {
    if (!frame || !endpoint.expr)
        return frame;
    const char *frequency = frame->freq;
    frame = frame_filter(vm, frame, IR(vm->ir, NOT_EQUAL, frame->index.items[0].expr, endpoint.expr));
    if (frame)
        frame->freq = frequency;
    return frame;
}

// The call's frequency if it is an offset that has to be added step by step; otherwise NULL.
static Value *irregular_offset(Vm *vm, const Call *call) {
    Value *frequency = arg(call, "freq");
    if (frequency && py_is_str(frequency) && str_is(text_of(frequency), "C"))
        return offset_of_holidays(vm, 1, arg(call, "holidays"), NULL);
    if (arg(call, "holidays"))
        return py_raise(vm, "ValueError", "a custom frequency string is required when holidays are passed");
    return frequency && frequency->cls == &offset_class && !offset_is_frequency(frequency) ? frequency : NULL;
}

static Frame *stepped_range(Vm *vm, Col first, Col last, int64_t count, Value *offset) {
    Values times = {0};
    if (!offset_range(vm, offset, first.expr ? time_resolve(vm, first) : NULL,
                      last.expr ? time_resolve(vm, last) : NULL, count, &times))
        return NULL;
    Col like = first.expr ? first : last;
    Frame *frame = frame_literal(vm, times.count);
    frame->index.items[0] = col_with(like, times.count ? col_of_values(vm, times).expr : like.expr);
    return frame;
}

static Value *date_range(Vm *vm, const Call *call) {
    Col first = read_endpoint(vm, call, "start");
    Col last = read_endpoint(vm, call, "end");
    bool is_counted = arg(call, "periods");
    bool is_even = first.expr && last.expr && is_counted;
    int64_t count = is_counted ? arg_int(call, "periods") : 0;
    Frequency frequency = {FREQ_DAY, 1, MICROS_PER_DAY};
    Value *offset = irregular_offset(vm, call);
    if (py_failed(vm) ||
        (!offset && arg(call, "freq") && !frequency_of_value(vm, arg(call, "freq"), &frequency)))
        return NULL;
    if (is_even ? arg(call, "freq") != NULL : !!first.expr + !!last.expr + is_counted != 2)
        return py_raise(
            vm, "ValueError",
            "Of the four parameters: start, end, periods, and freq, exactly three must be specified");
    if (first.expr && last.expr) {
        if (!first.dtype.zone != !last.dtype.zone)
            return py_raise(vm, "TypeError",
                            "Start and end cannot both be tz-aware with different timezones");
        first.dtype.unit = time_finer_unit(first.dtype.unit, last.dtype.unit);
    }
    Frame *frame = is_even  ? even_range(vm, first, last, count)
                   : offset ? stepped_range(vm, first, last, count, offset)
                            : range_of(vm, first, last, count, frequency);
    if (frame && arg(call, "unit"))
        frame->index.items[0] = time_as_unit_by_call(vm, frame, frame->index.items[0], call);
    if (arg_is(call, "inclusive", "right") || arg_is(call, "inclusive", "neither"))
        frame = without_endpoint(vm, frame, first);
    if (arg_is(call, "inclusive", "left") || arg_is(call, "inclusive", "neither"))
        frame = without_endpoint(vm, frame, last);
    return named_index(vm, call, frame);
}

static Value *period_range(Vm *vm, const Call *call) {
    Ir *ir = vm->ir;
    Value *start = arg(call, "start");
    Value *end = arg(call, "end");
    if (!!start + !!end + !!arg(call, "periods") != 2)
        return py_raise(vm, "ValueError",
                        "Of the three parameters: start, end, and periods, exactly two must be specified");
    Value *known = start && (!end || end->cls != &period_class) ? start : end;
    Value *frequency = arg(call, "freq")
                           ? arg(call, "freq")
                           : py_cstr(vm, known->cls == &period_class ? ((Period *)known)->unit : "D");
    Col anchor = period_of_scalar(vm, start ? start : end, frequency);
    Col last = start && end ? period_of_scalar(vm, end, frequency) : anchor;
    if (py_failed(vm))
        return NULL;
    const Expr *distance = IR(ir, SUBTRACT, period_ordinal(vm, last), period_ordinal(vm, anchor));
    Frame *frame = progression(vm, start ? ir_int(ir, 0) : NULL, !end ? NULL : distance, 1,
                               start && end ? 0 : arg_int(call, "periods"));
    if (frame)
        frame->index.items[0] = period_shift(vm, anchor, frame->index.items[0].expr);
    return named_index(vm, call, frame);
}

#define ENDPOINTS "start = None, end = None, periods: int = None, "
#define LAST_PARAMETERS "inclusive: both|left|right|neither = 'both', unit: s|ms|us|ns = None"

const Method range_functions[] = {
    {"date_range", ENDPOINTS "freq = None, tz = None, normalize: bool = False, name = None, " LAST_PARAMETERS,
     date_range, .variant = DATES},
    {"bdate_range",
     ENDPOINTS "freq = 'B', tz = None, normalize: bool = True, name = None, weekmask: refused = None, "
               "holidays = None, " LAST_PARAMETERS,
     date_range, .variant = DATES},
    {"timedelta_range", ENDPOINTS "freq = None, name = None, closed: refused = None, *, " LAST_PARAMETERS,
     date_range, .variant = SPANS},
    {"period_range", ENDPOINTS "freq = None, name = None", period_range},
    {0},
};
