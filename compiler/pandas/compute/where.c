// Methods that choose, cell by cell, between a frame's values and others.
#include "compiler/pandas/compute/cells.h"
#include "compiler/pandas/compute/compute.h"
#include "compiler/pandas/core/object.h"
#include "compiler/pandas/core/scalar.h"
#include "compiler/pandas/registry.h"

static Value *applied(Vm *vm, Value *value, Value *self) {
    return !as_frame(value) && !as_scalar(value) && py_is_callable(value) ? py_call(vm, value, VALUES(self))
                                                                          : value;
}

static const Expr *as_condition(Vm *vm, Col col) {
    col = object_unwrap(vm, col);
    if (col.expr->type == TYPE_BOOL || col.expr->type == TYPE_NULL)
        return ir_cast(vm->ir, col.expr, TYPE_BOOL);
    fail(vm->context, "TypeError", "Boolean array expected for the condition, not %s",
         dtype_name(vm, col.dtype));
    return ir_bool(vm->ir, false);
}

static bool is_along_rows(const Call *call) {
    return arg(call, "axis") && arg_int(call, "axis") == 0;
}

static bool spread_other(Vm *vm, const Call *call, Value *other, Cols *cols) {
    if (is_dataframe(call->self) && is_series(other) && !arg(call, "axis"))
        return fail(vm->context, "ValueError", "Must specify axis=0 or 1");
    return other && frame_broadcast(vm, self_frame(call), other, is_along_rows(call), cols);
}

enum {
    KEEP_WHERE_TRUE,
    KEEP_WHERE_FALSE,
};

// A cell that has no condition is replaced, by `mask` too.
static Value *where(Vm *vm, const Call *call) {
    Ir *ir = vm->ir;
    const Frame *frame = self_frame(call);
    Value *condition = applied(vm, arg_or_none(call, "cond"), call->self);
    if (condition && value_is_scalar(condition) && !py_varies(condition))
        return py_raise(vm, "ValueError", "Array conditional must be same shape as self");
    Cols conditions = {0};
    Cols others = {0};
    if (!condition || !frame_broadcast(vm, frame, condition, true, &conditions) ||
        !spread_other(vm, call, applied(vm, arg_or_none(call, "other"), call->self), &others))
        return NULL;
    Replacements replacements = {0};
    for (size_t i = 0; i < conditions.count; i++) {
        const Expr *keeps = as_condition(vm, conditions.items[i]);
        if (call->method->variant == KEEP_WHERE_FALSE)
            keeps = IR(ir, NOT, keeps);
        Col col = frame->columns.items[i];
        bool holds_objects = col.dtype.kind == DT_OBJECT || dtype_is_object_text(col.dtype) ||
                             (col.dtype.kind == DT_BOOL && !col.dtype.masked);
        Replacement replacement = {col, .puts_none =
                                            holds_objects && arg_given(call, "other") && !arg(call, "other")};
        replacement_add(vm, &replacement, IR(ir, NOT, ir_is_true(ir, keeps)), others.items[i]);
        PUSH(vm->heap, replacements, replacement);
    }
    return frame_replace(vm, frame, replacements);
}

static Value *case_when(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    Values cases = arg_list(call, "caselist");
    if (cases.count == 0)
        return py_raise(vm, "ValueError",
                        "provide at least one boolean condition, with a corresponding replacement.");
    Cols options = {0};
    Exprs conditions = {0};
    for (size_t i = 0; i < cases.count; i++) {
        if (!py_is_tuple(cases.items[i]) || items_of(cases.items[i]).count != 2)
            return py_raise(vm, "TypeError", "Argument %zu must be a tuple of a condition and a replacement",
                            i);
        Value *condition = applied(vm, items_of(cases.items[i]).items[0], call->self);
        Value *value = applied(vm, items_of(cases.items[i]).items[1], call->self);
        if (!condition || !value)
            return NULL;
        PUSH(vm->heap, conditions, as_condition(vm, frame_align(vm, frame, condition)));
        PUSH(vm->heap, options, frame_align(vm, frame, value));
    }
    // Unlike `mask`, it takes the common dtype whether or not any row meets a condition.
    PUSH(vm->heap, options, frame->columns.items[0]);
    cols_unify(vm, options);
    Replacement replacement = {options.items[cases.count], conditions, {options.items, cases.count}};
    return frame_replace(vm, frame, (Replacements){&replacement, 1});
}

static const Expr *holds(Vm *vm, const Frame *frame, Operator op, Col left, Col right) {
    return col_operate(vm, frame, (Operation){op}, left, right).expr;
}

static void clip_at(Vm *vm, const Frame *frame, Replacement *replacement, Operator beyond, Col bound) {
    if (!expr_is_missing(bound.expr))
        replacement_add(vm, replacement, holds(vm, frame, beyond, replacement->col, bound), bound);
}

// A missing bound is no bound, but a cell whose label the bounds lack becomes missing.
static bool clear_unbounded(Vm *vm, const Call *call, Value *bounds, Replacements replacements) {
    if (!is_series(bounds) && !is_dataframe(bounds))
        return true;
    Frame *marks = frame_copy(vm, as_frame(bounds));
    for (size_t i = 0; i < marks->columns.count; i++)
        marks->columns.items[i] = col_computed(marks->columns.items[i], ir_bool(vm->ir, true));
    Cols found = {0};
    if (!spread_other(vm, call, &marks->base, &found))
        return false;
    for (size_t i = 0; i < found.count; i++) {
        Replacement *replacement = &replacements.items[i];
        replacement_add(vm, replacement, IR(vm->ir, IS_MISSING, found.items[i].expr),
                        col_of(ir_missing(vm->ir, TYPE_NULL)));
    }
    return true;
}

static Value *clip(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    bool is_array = arg_exists(call, "min");
    Value *lower = arg_or_none(call, is_array ? "min" : "lower");
    Value *upper = arg_or_none(call, is_array ? "max" : "upper");
    // pandas puts two numbers in order, and NumPy lets the upper one win.
    bool are_reversed = py_is_number(lower) && py_is_number(upper) && float_of(lower) > float_of(upper);
    Cols lows = {0};
    Cols highs = {0};
    if (!spread_other(vm, call, are_reversed ? upper : lower, &lows) ||
        !spread_other(vm, call, are_reversed && !is_array ? lower : upper, &highs))
        return NULL;
    Replacements replacements = {0};
    for (size_t i = 0; i < lows.count; i++) {
        Replacement replacement = {frame->columns.items[i]};
        bool widens = lows.items[i].dtype.kind == DT_FLOAT || highs.items[i].dtype.kind == DT_FLOAT;
        if (is_array && widens && replacement.col.dtype.kind == DT_INT)
            replacement.col =
                col_computed(replacement.col, ir_cast(vm->ir, replacement.col.expr, TYPE_FLOAT));
        PUSH(vm->heap, replacements, replacement);
    }
    if (!clear_unbounded(vm, call, lower, replacements) || !clear_unbounded(vm, call, upper, replacements))
        return NULL;
    for (size_t i = 0; i < lows.count; i++) {
        clip_at(vm, frame, &replacements.items[i], PY_GREATER, highs.items[i]);
        clip_at(vm, frame, &replacements.items[i], PY_LESS, lows.items[i]);
    }
    return frame_replace(vm, frame, replacements);
}

static Value *between(Vm *vm, const Call *call) {
    bool has_both = arg_is(call, "inclusive", "both");
    Operator above = has_both || arg_is(call, "inclusive", "left") ? PY_GREATER_EQUAL : PY_GREATER;
    Operator below = has_both || arg_is(call, "inclusive", "right") ? PY_LESS_EQUAL : PY_LESS;
    Value *is_above = py_binary(vm, above, call->self, arg_or_none(call, "left"));
    return py_binary(vm, PY_AND, is_above,
                     is_above ? py_binary(vm, below, call->self, arg_or_none(call, "right")) : NULL);
}

static Col first_known(Vm *vm, const Frame *frame, Col first, Col second, const void *user) {
    (void)frame;
    (void)user;
    Cols pair = COLS(first, second);
    cols_unify(vm, pair);
    Col col = col_with(pair.items[0], IR(vm->ir, COALESCE, pair.items[0].expr, pair.items[1].expr));
    // The gaps that aligning made are filled, so only those that are left make floats of integers.
    col.dtype.doubt = NULL;
    return col_may_gain_missing(vm, frame->rows, col);
}

static Value *combine_first(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    Value *other = arg_or_none(call, "other");
    if (other->cls != call->self->cls)
        return py_raise(vm, "TypeError", "combine_first needs another %s", py_type_name(call->self));
    Frame *result =
        as_frame(frame_combine(vm, (Operation){.is_named = true}, call->self, other, first_known, NULL));
    if (!result)
        return NULL;
    if (is_series(other))
        return frame_result(
            vm,
            frame_like(vm, result, col_labelled(result->columns.items[0], frame->columns.items[0].label)));
    Values labels = frame_labels(vm, frame);
    Cols more = as_frame(other)->columns;
    for (size_t i = 0; i < more.count; i++) {
        if (cols_find(vm, frame->columns, more.items[i].label) < 0)
            PUSH(vm->heap, labels, more.items[i].label);
    }
    Cols columns = {0};
    return frame_columns(vm, result, labels, &columns)
               ? frame_result(vm, frame_with(vm, result, &frame_class, columns))
               : NULL;
}

static Value *update(Vm *vm, const Call *call) {
    Ir *ir = vm->ir;
    Frame *frame = self_frame(call);
    Value *other = arg_or_none(call, "other");
    if (other->cls != call->self->cls)
        other = py_call(vm, py_class(vm, call->self->cls), VALUES(other));
    Cols others = {0};
    if (!other || !frame_broadcast(vm, frame, other, true, &others))
        return NULL;
    bool overwrites = !arg_exists(call, "overwrite") || arg_bool(call, "overwrite");
    Replacements replacements = {0};
    for (size_t i = 0; i < others.count; i++) {
        Replacement replacement = {frame->columns.items[i]};
        const Expr *is_open = overwrites ? ir_bool(ir, true) : IR(ir, IS_MISSING, replacement.col.expr);
        Col value = others.items[i];
        // Only known values are taken, so the gaps among them change no dtype.
        value.dtype.doubt = NULL;
        const Expr *is_taken = IR(ir, AND, is_open, ir_is_known(ir, value.expr));
        if (replacement.col.dtype.kind == DT_INT && value.dtype.kind == DT_FLOAT)
            value.expr = IR(ir, COALESCE, value.expr, ir_float(ir, 0));
        replacement_add(vm, &replacement, is_taken, value);
        PUSH(vm->heap, replacements, replacement);
    }
    return frame_repoint(vm, frame, as_frame(frame_replace(vm, frame, replacements))) ? vm->none : NULL;
}

#define WHERE                                                                                                \
    "cond: lazy, other: lazy = None, *, inplace: bool = False, axis: axis = None, level: refused = None"

const Method where_methods[] = {
    {"where", WHERE, where, ON_BOTH | ON_INDEX | PER_GROUP, KEEP_WHERE_TRUE},
    {"mask", WHERE, where, ON_BOTH | PER_GROUP, KEEP_WHERE_FALSE},
    {"putmask", "cond: lazy, other: lazy, /", where, ON_INDEX, KEEP_WHERE_FALSE},
    {"case_when", "caselist: list", case_when, ON_SERIES | PER_GROUP},
    {"clip", "lower: lazy = None, upper: lazy = None, *, axis: axis = None, inplace: bool = False", clip,
     ON_BOTH | PER_GROUP},
    {"clip", "min: lazy = None, max: lazy = None", clip, ON_ARRAY | PER_GROUP},
    {"between", "left: lazy, right: lazy, inclusive: both|neither|left|right = 'both'", between,
     ON_SERIES | PER_GROUP},
    {"combine_first", "other", combine_first, ON_BOTH | PER_GROUP},
    {"update", "other", update, ON_SERIES | METHOD_MUTATES},
    {"update",
     "other, join: refused = 'left', overwrite: bool = True, filter_func: refused = None, errors: refused = "
     "'ignore'",
     update, ON_FRAME | METHOD_MUTATES},
    {0},
};
