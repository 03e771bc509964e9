// The bins of `resample` and `Grouper`.
//
// Each time has a place: its microseconds for a frequency of hours or less, and otherwise a number of the
// lattice. A bin is a run of `width` places, and bin 0 starts at the origin.
#include "compiler/pandas/time/lattice.h"

typedef struct Cutter {
    Vm *vm;
    const Frame *frame;
    const Binning *binning;
    Frequency frequency;
    Col col;
    int64_t width;
    const Expr *origin;
} Cutter;

// Such bins run to the end of their last day, and by default are closed and labelled there.
static bool is_anchored_at_end(Frequency frequency) {
    return frequency.kind == FREQ_WEEK || (frequency.kind == FREQ_MONTHS && frequency.at_end);
}

static bool read_side(Vm *vm, const Call *call, const char *name, bool *is_right) {
    Value *side = arg(call, name);
    if (side && !(py_is_str(side) && names_include("left right", text_of(side))))
        return fail(vm->context, "ValueError", "Unsupported value %s for `%s`", py_show(vm, side), name);
    *is_right = side ? str_is(text_of(side), "right") : *is_right;
    return true;
}

static bool is_word(const Value *value, const char *words) {
    return value && py_is_str(value) && names_include(words, text_of(value));
}

bool binning_of_call(Vm *vm, const Call *call, Value *frequency, Binning *binning) {
    *binning = (Binning){.origin = is_word(arg(call, "origin"), "start_day") ? NULL : arg(call, "origin")};
    if (!frequency_of_value(vm, frequency, &binning->frequency))
        return false;
    if (binning->frequency.count <= 0)
        return fail(vm->context, "ValueError", "the frequency of bins must be positive");
    if (is_word(binning->origin, "end end_day") || binning->frequency.anchor < 0)
        return refuse(vm->context, "bins that count back from the end, or weeks with no weekday");
    binning->closed_right = is_anchored_at_end(binning->frequency);
    binning->label_right = binning->closed_right;
    return read_side(vm, call, "closed", &binning->closed_right) &&
           read_side(vm, call, "label", &binning->label_right) &&
           (!arg(call, "offset") || time_span_of_value(vm, arg(call, "offset"), &binning->offset));
}

static const Expr *wall_of(const Cutter *cutter, const Expr *time) {
    return time_wall(cutter->vm, col_with(cutter->col, time));
}

static const Expr *place_of(const Cutter *cutter, const Expr *time) {
    Ir *ir = cutter->vm->ir;
    bool closed_right = cutter->binning->closed_right;
    if (cutter->frequency.kind == FREQ_TICK)
        return int_plus(ir, stamp_micros(ir, time), -closed_right);
    if (closed_right && is_anchored_at_end(cutter->frequency))
        return int_plus(ir, lattice_ceiling(ir, cutter->frequency, wall_of(cutter, time)), -1);
    return lattice_floor(ir, cutter->frequency, stamp_later(ir, wall_of(cutter, time), -closed_right));
}

static const Expr *tick_origin(const Cutter *cutter, const Expr *earliest) {
    Vm *vm = cutter->vm;
    Ir *ir = vm->ir;
    Value *origin = cutter->binning->origin;
    Col col = cutter->col;
    if (is_word(origin, "start"))
        return earliest;
    if (is_word(origin, "epoch") || (!origin && !col.dtype.zone && MICROS_PER_DAY % cutter->width == 0))
        return time_from_wall(vm, NULL, col, ir_timestamp(ir, 0)).expr;
    if (!origin)
        return time_from_wall(vm, cutter->frame, col, IR(ir, START_OF_DAY, wall_of(cutter, earliest))).expr;
    Col given = time_of_scalar(vm, origin);
    if (!given.dtype.zone != !col.dtype.zone)
        fail(vm->context, "ValueError", "The origin must have the same timezone as the index.");
    return given.expr;
}

static const Expr *lattice_origin(const Cutter *cutter, const Expr *earliest) {
    Ir *ir = cutter->vm->ir;
    if (!cutter->binning->closed_right)
        return lattice_floor(ir, cutter->frequency, wall_of(cutter, earliest));
    return int_plus(ir, lattice_ceiling(ir, cutter->frequency, wall_of(cutter, earliest)), -cutter->width);
}

// `earliest` is valid over the frame's rows.
static Cutter cutter_new(Vm *vm, const Frame *frame, Col col, const Binning *binning, const Expr *earliest) {
    Ir *ir = vm->ir;
    Cutter cutter = {vm, frame, binning, binning->frequency, col, binning->frequency.count, ir_int(ir, 0)};
    if (col.dtype.kind == DT_PERIOD || col.dtype.kind == DT_TIMEDELTA)
        refuse(vm->context, "cutting %s into bins of time", dtype_name(vm, col.dtype));
    else if (col.dtype.kind != DT_DATETIME)
        fail(vm->context, "TypeError",
             "Only valid with DatetimeIndex, TimedeltaIndex or PeriodIndex, but got an instance of 'Index'");
    if (py_failed(vm))
        return cutter;
    if (cutter.frequency.kind == FREQ_TICK && frequency_span(cutter.frequency, &cutter.width))
        cutter.origin = int_plus(ir, stamp_micros(ir, tick_origin(&cutter, earliest)), binning->offset);
    else if (cutter.width > 1)
        cutter.origin = lattice_origin(&cutter, earliest);
    return cutter;
}

// The first place of the bin that holds `place`.
static const Expr *bin_start(const Cutter *cutter, const Expr *place) {
    Ir *ir = cutter->vm->ir;
    if (cutter->width == 1)
        return place;
    const Expr *distance = cutter->origin == ir_int(ir, 0) ? place : IR(ir, SUBTRACT, place, cutter->origin);
    return IR(ir, SUBTRACT, place, int_modulo(ir, distance, cutter->width));
}

static Col bin_label(const Cutter *cutter, const Expr *start) {
    Ir *ir = cutter->vm->ir;
    const Expr *edge = int_plus(ir, start, cutter->binning->label_right ? cutter->width : 0);
    if (cutter->frequency.kind == FREQ_TICK)
        return col_with(cutter->col, stamp_of_micros(ir, edge));
    Localizing how = {ir_bool(ir, true), SKIPPED_GOES_FORWARD};
    return time_localize(cutter->vm, NULL, cutter->col, lattice_day(ir, cutter->frequency, edge), how);
}

Col time_bin(Vm *vm, const Frame *frame, Col col, const Binning *binning) {
    Cutter cutter = cutter_new(vm, frame, col, binning, REDUCE(vm, frame, MIN, col.expr));
    return py_failed(vm) ? col_failed(vm)
                         : bin_label(&cutter, bin_start(&cutter, place_of(&cutter, col.expr)));
}

Frame *time_bins(Vm *vm, const Frame *frame, Col col, const Binning *binning) {
    Ir *ir = vm->ir;
    const Rel *groups = ir_group(ir, frame->rows, frame->partition);
    const Expr *earliest = ir_aggregate(ir, groups, (Fold){FOLD_MIN, EXPRS(col.expr)});
    const Expr *latest = ir_aggregate(ir, groups, (Fold){FOLD_MAX, EXPRS(col.expr)});
    Cutter cutter = cutter_new(vm, &(Frame){.rows = groups}, col, binning, earliest);
    if (py_failed(vm))
        return NULL;
    const Expr *first = bin_start(&cutter, place_of(&cutter, earliest));
    const Expr *last = place_of(&cutter, latest);
    // pandas lays such bins out by whole days, which can leave an empty one at either end.
    if (cutter.frequency.kind != FREQ_TICK && !is_anchored_at_end(cutter.frequency)) {
        first = lattice_origin(&cutter, earliest);
        last = lattice_floor(ir, cutter.frequency, wall_of(&cutter, latest));
    }
    // Splitting a run of commas gives each group its count of rows without asking for it.
    const Expr *comma = ir_text(ir, STR(","));
    const Expr *more = int_over(ir, IR(ir, SUBTRACT, last, first), cutter.width);
    const Rel *rows = ir_unnest(ir, ir_filter(ir, groups, ir_is_known(ir, earliest)),
                                IR(ir, SPLIT, IR(ir, REPEAT, comma, more), comma));
    Cols levels = {0};
    for (size_t i = 0; i < frame->partition.count; i++)
        PUSH(vm->heap, levels, col_of(ir_group_key(ir, groups, i)));
    PUSH(vm->heap, levels,
         bin_label(&cutter, IR(ir, ADD, first, int_times(ir, ir_position(ir, rows), cutter.width))));
    Frame *bins = frame_new(vm, rows, order_by(vm, levels));
    bins->index = levels;
    bins->freq = levels.count == 1 ? frequency_name(vm, cutter.frequency) : NULL;
    return py_failed(vm) ? NULL : bins;
}
