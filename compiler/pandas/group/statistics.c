// Means, quantiles and moments of a column of numbers or times.
#include "compiler/pandas/group/reduce.h"

#include <string.h>

static const Expr *known_count(Vm *vm, const Frame *frame, const Expr *value) {
    return ir_cast(vm->ir, REDUCE(vm, frame, COUNT, value), TYPE_FLOAT);
}

static const Expr *plus(Ir *ir, const Expr *value, double addend) {
    return IR(ir, ADD, value, ir_float(ir, addend));
}

static const Expr *variance(Vm *vm, const Frame *frame, const Expr *value, int64_t ddof) {
    Ir *ir = vm->ir;
    const Expr *of_sample = REDUCE(vm, frame, VARIANCE, value);
    if (ddof == 1)
        return of_sample;
    const Expr *count = known_count(vm, frame, value);
    const Expr *squares = ir_if(ir, IR(ir, EQUAL, count, ir_float(ir, 1)), ir_float(ir, 0),
                                IR(ir, MULTIPLY, of_sample, plus(ir, count, -1)));
    const Expr *freedom = plus(ir, count, -(double)ddof);
    return ir_only_if(ir, IR(ir, GREATER, freedom, ir_float(ir, 0)), IR(ir, DIVIDE, squares, freedom));
}

// The unbiased skew or excess kurtosis. Both are 0 for a constant.
static const Expr *shape(Vm *vm, const Frame *frame, const Expr *value, bool is_skew) {
    Ir *ir = vm->ir;
    const Expr *count = known_count(vm, frame, value);
    const Expr *offset = IR(ir, SUBTRACT, value, frame_spread(vm, frame, REDUCE(vm, frame, MEAN, value)));
    const Expr *square = IR(ir, MULTIPLY, offset, offset);
    const Expr *second = REDUCE(vm, frame, SUM, square);
    const Expr *higher = REDUCE(vm, frame, SUM, IR(ir, MULTIPLY, square, is_skew ? offset : square));
    const Expr *ratio =
        IR(ir, DIVIDE, higher, IR(ir, MULTIPLY, second, is_skew ? IR(ir, SQRT, second) : second));
    const Expr *scaled = IR(ir, MULTIPLY, count, ratio);
    const Expr *fewer = plus(ir, count, -1);
    const Expr *result = IR(ir, DIVIDE, IR(ir, MULTIPLY, scaled, IR(ir, SQRT, fewer)), plus(ir, count, -2));
    if (!is_skew) {
        const Expr *excess = IR(ir, SUBTRACT, IR(ir, MULTIPLY, scaled, plus(ir, count, 1)),
                                IR(ir, MULTIPLY, fewer, ir_float(ir, 3)));
        result = IR(ir, DIVIDE, IR(ir, MULTIPLY, excess, fewer),
                    IR(ir, MULTIPLY, plus(ir, count, -2), plus(ir, count, -3)));
    }
    const Expr *is_constant = IR(ir, EQUAL, REDUCE(vm, frame, MIN, value), REDUCE(vm, frame, MAX, value));
    return ir_only_if(ir, IR(ir, GREATER, count, ir_float(ir, is_skew ? 2 : 3)),
                      ir_if(ir, is_constant, ir_float(ir, 0), result));
}

// The sorted value whose place is that of the quantile, made whole by `rounding`.
static const Expr *neighbour(Vm *vm, const Frame *frame, const Expr *value, double fraction, Op rounding) {
    Ir *ir = vm->ir;
    const Expr *count = frame_window(vm, frame, (Fold){FOLD_COUNT, EXPRS(value)});
    const Expr *place =
        ir_call(ir, rounding, EXPRS(IR(ir, MULTIPLY, plus(ir, count, -1), ir_float(ir, fraction))));
    const Expr *number = frame_window(vm, frame, (Fold){FOLD_ROW_NUMBER, .order = {&(SortKey){value}, 1}});
    return frame_reduce(vm, frame, (Fold){FOLD_MIN, EXPRS(value), IR(ir, EQUAL, number, plus(ir, place, 1))});
}

static bool picks_a_value(Reduction reduction) {
    return reduction.kind == REDUCE_QUANTILE && reduction.interpolation != INTERPOLATE_LINEAR &&
           reduction.interpolation != INTERPOLATE_MIDPOINT;
}

static const Expr *quantile(Vm *vm, const Frame *frame, const Expr *value, Reduction reduction) {
    Ir *ir = vm->ir;
    switch (reduction.interpolation) {
    case INTERPOLATE_LOWER:
        return neighbour(vm, frame, value, reduction.fraction, OP_FLOOR);
    case INTERPOLATE_HIGHER:
        return neighbour(vm, frame, value, reduction.fraction, OP_CEIL);
    case INTERPOLATE_NEAREST:
        return neighbour(vm, frame, value, reduction.fraction, OP_RINT);
    case INTERPOLATE_MIDPOINT: {
        const Expr *low = neighbour(vm, frame, value, reduction.fraction, OP_FLOOR);
        const Expr *high = neighbour(vm, frame, value, reduction.fraction, OP_CEIL);
        return IR(ir, SUBTRACT, high, IR(ir, MULTIPLY, IR(ir, SUBTRACT, high, low), ir_float(ir, 0.5)));
    }
    case INTERPOLATE_LINEAR:
        break;
    }
    return REDUCE(vm, frame, QUANTILE, value, ir_float(ir, reduction.fraction));
}

static const Expr *statistic(Vm *vm, const Frame *frame, const Expr *value, Reduction reduction) {
    Ir *ir = vm->ir;
    ReductionKind kind = reduction.kind;
    if (kind == REDUCE_MEAN)
        return REDUCE(vm, frame, MEAN, value);
    if (kind == REDUCE_MEDIAN || kind == REDUCE_QUANTILE)
        return quantile(vm, frame, value, kind == REDUCE_MEDIAN ? reduction_of(kind) : reduction);
    if (kind == REDUCE_SKEW || kind == REDUCE_KURTOSIS)
        return shape(vm, frame, value, kind == REDUCE_SKEW);
    const Expr *spread = variance(vm, frame, value, reduction.ddof);
    if (kind == REDUCE_STANDARD_ERROR)
        return IR(ir, DIVIDE, IR(ir, SQRT, spread), IR(ir, SQRT, known_count(vm, frame, value)));
    return kind == REDUCE_DEVIATION ? IR(ir, SQRT, spread) : spread;
}

static int64_t micros_in_unit(const char *unit) {
    if (unit && strcmp(unit, "s") == 0)
        return 1000000;
    return unit && strcmp(unit, "ms") == 0 ? 1000 : 1;
}

// pandas computes on floats that count the column's own unit, and truncates the result.
static Col statistic_of_times(Vm *vm, const Frame *frame, Col col, Reduction reduction) {
    Ir *ir = vm->ir;
    bool is_moment = col.dtype.kind == DT_DATETIME;
    const Expr *unit = ir_int(ir, micros_in_unit(col.dtype.unit));
    const Expr *ticks = IR(ir, DIVIDE, is_moment ? IR(ir, TO_MICROS, col.expr) : col.expr, unit);
    const Expr *micros = IR(ir, MULTIPLY, IR(ir, TO_INT, statistic(vm, frame, ticks, reduction)), unit);
    if (reduction.kind == REDUCE_DEVIATION)
        return (Col){col.label, micros, {DT_TIMEDELTA, .unit = col.dtype.unit}};
    return col_with(col, is_moment ? IR(ir, FROM_MICROS, micros) : micros);
}

Col col_statistic(Vm *vm, const Frame *frame, Col col, Reduction reduction) {
    ReductionKind kind = reduction.kind;
    bool is_time = col.dtype.kind == DT_DATETIME || col.dtype.kind == DT_TIMEDELTA;
    if (picks_a_value(reduction) && (is_time || dtype_is_number(col.dtype)))
        return col_with(col, quantile(vm, frame, col.expr, reduction));
    if (is_time &&
        (kind == REDUCE_MEAN || kind == REDUCE_MEDIAN || kind == REDUCE_QUANTILE || kind == REDUCE_DEVIATION))
        return statistic_of_times(vm, frame, col, reduction);
    if (col.dtype.kind == DT_BOOL && kind == REDUCE_MEAN)
        return col_of_measure(
            vm, col,
            IR(vm->ir, DIVIDE, frame_count_where(vm, frame, col.expr), REDUCE(vm, frame, COUNT, col.expr)));
    const char *action = arena_printf(vm->heap, "perform reduction '%s'", reduction_name(kind));
    if (col.dtype.kind == DT_BOOL && kind == REDUCE_QUANTILE)
        fail(vm->context, "TypeError", "Cannot %s with dtype 'bool'", action);
    return col_of_measure(vm, col, statistic(vm, frame, col_floats(vm, col, action), reduction));
}
