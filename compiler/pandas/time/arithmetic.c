// Arithmetic on datetimes, timedeltas, periods and offsets.
#include "compiler/pandas/core/object.h"
#include "compiler/pandas/time/offsets.h"
#include "compiler/pandas/time/period.h"

#include <string.h>

// Each function below gives a column with no expression for operands that it does not take.
#define NO_RESULT ((Col){0})

static bool is_moment(Col col) {
    return col.dtype.kind == DT_DATETIME || col.dtype.kind == DT_DATE;
}

static void refuse_months(Vm *vm, Dtype dtype) {
    if (dtype.kind == DT_DATETIME && time_unit_is_calendar(dtype.unit) && *dtype.unit != 'D')
        refuse(vm->context, "counting in an array of %s", dtype_name(vm, dtype));
}

static Value *offset_in(Vm *vm, Col col) {
    if (col.dtype.kind != DT_OBJECT || col.expr->kind != EXPR_CONSTANT || col.expr->constant.missing)
        return NULL;
    Value *value = object_value(vm, col.expr->constant.text);
    return value && value->cls == &offset_class ? value : NULL;
}

static Col span_of(const Expr *micros, Col left, Col right) {
    const char *unit =
        dtype_is_time(right.dtype) ? time_finer_unit(left.dtype.unit, right.dtype.unit) : left.dtype.unit;
    return (Col){NULL, micros, {DT_TIMEDELTA, .unit = unit}};
}

static Col operate_on_moment(Vm *vm, Operator op, Col left, Col right) {
    Ir *ir = vm->ir;
    if (op == PY_SUBTRACT && right.dtype.kind == left.dtype.kind) {
        refuse_months(vm, left.dtype);
        if (!left.dtype.zone != !right.dtype.zone)
            fail(vm->context, "TypeError", "Cannot subtract tz-naive and tz-aware datetime-like objects");
        return span_of(stamp_minus(ir, left.expr, right.expr), left, right);
    }
    if (right.dtype.kind != DT_TIMEDELTA || (op != PY_ADD && op != PY_SUBTRACT))
        return NO_RESULT;
    const Expr *span = right.expr;
    if (left.dtype.kind == DT_DATE)
        span = IR(ir, SUBTRACT, span, int_modulo(ir, span, MICROS_PER_DAY));
    else
        left.dtype.unit = time_finer_unit(left.dtype.unit, right.dtype.unit);
    return col_with(left, stamp_plus(ir, left.expr, op == PY_ADD ? span : int_times(ir, span, -1)));
}

// NumPy computes in the dtype's own unit, and cuts the result towards zero.
static Col scale_span(Vm *vm, Operator op, Col span, Col number) {
    Ir *ir = vm->ir;
    int64_t unit = time_resolution_nanos(span.dtype.unit) / 1000;
    unit = unit ? unit : 1;
    const Expr *count = int_over(ir, span.expr, unit);
    if (op == PY_MULTIPLY)
        count = IR(ir, MULTIPLY, count, number.expr);
    else if (op != PY_DIVIDE && op != PY_FLOOR_DIVIDE)
        return NO_RESULT;
    else if (number.expr->type != TYPE_INT)
        count = IR(ir, DIVIDE, count, number.expr);
    else
        count = IR(ir, MULTIPLY, IR(ir, FLOOR_DIVIDE, IR(ir, ABS, count), IR(ir, ABS, number.expr)),
                   IR(ir, MULTIPLY, IR(ir, SIGN, count), IR(ir, SIGN, number.expr)));
    return col_with(span, int_times(ir, ir_cast(ir, count, TYPE_INT), unit));
}

static Col operate_on_span(Vm *vm, const Frame *frame, Operator op, Col left, Col right) {
    Ir *ir = vm->ir;
    if (dtype_is_number(right.dtype))
        return scale_span(vm, op, left, right);
    if (right.dtype.kind != DT_TIMEDELTA)
        return NO_RESULT;
    if (op == PY_ADD || op == PY_SUBTRACT || op == PY_MODULO)
        return span_of(ir_call(ir,
                               op == PY_ADD        ? OP_ADD
                               : op == PY_SUBTRACT ? OP_SUBTRACT
                                                   : OP_MODULO,
                               EXPRS(left.expr, right.expr)),
                       left, right);
    if (op == PY_DIVIDE)
        return col_of(IR(ir, DIVIDE, left.expr, right.expr));
    if (op != PY_FLOOR_DIVIDE)
        return NO_RESULT;
    Col count = col_of(ir_if(ir, IR(ir, AND, int_is(ir, right.expr, 0), ir_is_known(ir, left.expr)),
                             ir_int(ir, 0), IR(ir, FLOOR_DIVIDE, left.expr, right.expr)));
    return frame ? col_may_gain_missing(vm, frame->rows, count) : count;
}

// The distances are offsets, which only the evaluator can hold, so each distinct one becomes a constant.
static Col period_distance(Vm *vm, const Frame *frame, Col left, Col right) {
    Ir *ir = vm->ir;
    if (strcmp(left.dtype.unit, right.dtype.unit) != 0)
        fail(vm->context, "TypeError", "Input has different freq=%s from Period(freq=%s)", right.dtype.unit,
             left.dtype.unit);
    const Expr *steps = IR(ir, SUBTRACT, period_ordinal(vm, left), period_ordinal(vm, right));
    Values counts = {0};
    if (py_failed(vm) ||
        !frame_distinct_labels(vm, time_rows(vm, frame, steps), COLS(col_of(steps)), false, &counts))
        return col_failed(vm);
    Frequency frequency = period_frequency_of(vm, left.dtype);
    Choices offsets = {0};
    Col offset = NO_RESULT;
    for (size_t i = 0; i < counts.count; i++) {
        frequency.count = int_of(counts.items[i]);
        offset = object_of_value(vm, offset_new(vm, frequency));
        choices_add(vm, &offsets, ir_int(ir, frequency.count), offset.expr);
    }
    if (offset.expr && !steps->varies)
        return offset;
    return (Col){NULL, choices_pick(vm, offsets, steps, TYPE_TEXT), {DT_OBJECT, .tags = 1U << TAG_HANDLE}};
}

static Col operate_on_period(Vm *vm, const Frame *frame, Operator op, Col left, Col right) {
    int sign = op == PY_ADD ? 1 : -1;
    int64_t micros = 0;
    if (op != PY_ADD && op != PY_SUBTRACT)
        return NO_RESULT;
    if (right.dtype.kind == DT_INT)
        return period_shift(vm, left, int_times(vm->ir, right.expr, sign));
    if (right.dtype.kind == DT_TIMEDELTA && time_resolve_micros(vm, right, &micros))
        return frequency_shift(vm, frame, left, frequency_of_span(micros), sign);
    return right.dtype.kind == DT_PERIOD && op == PY_SUBTRACT ? period_distance(vm, frame, left, right)
                                                              : NO_RESULT;
}

// NaT stands for whichever kind of time the operation takes.
static Col as_missing_time(Vm *vm, Operator op, Col col, Col other) {
    if (col.expr->type != TYPE_NULL)
        return col;
    if (op == PY_SUBTRACT || op == PY_DIVIDE)
        return col_with(other, ir_missing(vm->ir, other.expr->type));
    return (Col){NULL,
                 ir_missing(vm->ir, TYPE_INT),
                 {op == PY_MULTIPLY || other.dtype.kind == DT_PERIOD ? DT_INT : DT_TIMEDELTA, .unit = "s"}};
}

static Col operate(Vm *vm, const Frame *frame, Operator op, Col left, Col right) {
    bool commutes = op == PY_ADD || op == PY_MULTIPLY;
    if (commutes && (!dtype_is_time(left.dtype) ||
                     (left.dtype.kind == DT_TIMEDELTA && right.expr->type == TYPE_TIMESTAMP)))
        return operate(vm, frame, op, right, left);
    Value *offset = offset_in(vm, right);
    if (offset)
        return op == PY_ADD || op == PY_SUBTRACT
                   ? offset_apply(vm, frame, left, offset, op == PY_ADD ? 1 : -1)
                   : NO_RESULT;
    if (left.dtype.kind == DT_OBJECT || right.dtype.kind == DT_OBJECT)
        refuse(vm->context, "arithmetic on times and a column of objects");
    if (is_moment(left))
        return operate_on_moment(vm, op, left, right);
    if (left.dtype.kind == DT_PERIOD)
        return operate_on_period(vm, frame, op, left, right);
    return left.dtype.kind == DT_TIMEDELTA ? operate_on_span(vm, frame, op, left, right) : NO_RESULT;
}

Col time_operate(Vm *vm, const Frame *frame, Operator op, Col left, Col right) {
    Col result =
        operate(vm, frame, op, as_missing_time(vm, op, left, right), as_missing_time(vm, op, right, left));
    if (result.expr)
        return col_labelled(result, NULL);
    fail(vm->context, "TypeError", "unsupported operand type(s) for %s: '%s' and '%s'", operator_symbol(op),
         dtype_name(vm, left.dtype), dtype_name(vm, right.dtype));
    if (op <= PY_SUBTRACT && (dtype_is_number(left.dtype) || dtype_is_number(right.dtype)))
        context_hint(vm->context, "give the number a unit, as in pd.to_timedelta(n, unit=\"D\")");
    return col_failed(vm);
}

Col time_as_integer(Vm *vm, Col col) {
    Ir *ir = vm->ir;
    if (col.dtype.kind == DT_PERIOD)
        return col_computed(col, period_ordinal(vm, col));
    const Expr *micros = col.dtype.kind == DT_TIMEDELTA ? col.expr : stamp_micros(ir, col.expr);
    refuse_months(vm, col.dtype);
    int64_t nanos = time_resolution_nanos(col.dtype.unit);
    return col_computed(col, nanos == 1 ? int_times(ir, micros, 1000) : int_over(ir, micros, nanos / 1000));
}
