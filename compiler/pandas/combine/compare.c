// Finding where two frames differ: `compare`, and the assertions of `pandas.testing`.
#include "compiler/pandas/combine/combine.h"
#include "compiler/pandas/compute/cells.h"
#include "compiler/pandas/compute/dtypes.h"
#include "compiler/pandas/registry.h"
#include "compiler/python/slots.h"

#include <math.h>

static bool have_same_columns(Vm *vm, const Frame *a, const Frame *b) {
    return !frame_is_table(a) ||
           labels_equal(vm, py_tuple(vm, frame_labels(vm, a)), py_tuple(vm, frame_labels(vm, b)));
}

static const Expr *cells_differ(Vm *vm, Col a, Col b) {
    Ir *ir = vm->ir;
    if (cols_make_comparable(vm, &a, &b))
        return IR(ir, NOT, IR(ir, SAME, a.expr, b.expr));
    return IR(ir, OR, ir_is_known(ir, a.expr), ir_is_known(ir, b.expr));
}

static Value *compare(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    const Frame *other = as_frame(arg(call, "other"));
    Values names = arg(call, "result_names") ? arg_list(call, "result_names")
                                             : VALUES(py_cstr(vm, "self"), py_cstr(vm, "other"));
    bool same = false;
    if (!other || other->base.cls != call->self->cls || names.count != 2)
        return py_raise(vm, "TypeError", "compare needs another %s, and two names", py_type_name(call->self));
    if (!have_same_columns(vm, frame, other) || !frames_have_same_labels(vm, frame, other, &same) || !same)
        return py_raise(vm, "ValueError", "Can only compare identically-labeled objects");
    Cols others = {0};
    Exprs differences = {0};
    Exprs questions = {0};
    for (size_t i = 0; i < frame->columns.count; i++) {
        PUSH(vm->heap, others, frame_align_positions(vm, frame, other, other->columns.items[i]));
        PUSH(vm->heap, differences, cells_differ(vm, frame->columns.items[i], others.items[i]));
        PUSH(vm->heap, questions, frame_any(vm, frame, differences.items[i]));
    }
    Frame *result = frame_with(vm, frame, &frame_class, (Cols){0});
    bool is_table = frame_is_table(frame);
    for (size_t i = 0; i < others.count; i++) {
        bool is_shown = !is_table || arg_bool(call, "keep_shape");
        if (!is_shown && !ask_bool(vm, questions.items[i], &is_shown))
            return NULL;
        Cols pair = COLS(frame->columns.items[i], others.items[i]);
        for (size_t side = 0; is_shown && side < 2; side++) {
            Col col = pair.items[side];
            if (!arg_bool(call, "keep_equal"))
                col = col_replace_where(vm, frame, col, IR(vm->ir, NOT, differences.items[i]),
                                        col_of_value(vm, vm->none));
            col.label = is_table ? labels_joined(vm, pair.items[0].label, frame->column_levels.count > 1,
                                                 names.items[side], false)
                                 : names.items[side];
            PUSH(vm->heap, result->columns, col);
        }
    }
    if (is_table) {
        result->column_levels = frame_column_level_names(vm, frame);
        PUSH(vm->heap, result->column_levels, vm->none);
    }
    return frame_result(
        vm, arg_bool(call, "keep_shape") ? result : frame_filter(vm, result, ir_any(vm->ir, differences)));
}

const Method compare_methods[] = {
    {"compare",
     "other, align_axis: refused = 1, keep_shape: bool = False, keep_equal: bool = False, result_names: list "
     "= None",
     compare, ON_BOTH},
    {0},
};

static bool mismatch(Vm *vm, const char *what, Value *label) {
    return fail(vm->context, "AssertionError", "%s are different%s%s", what, label ? " at " : "",
                label ? py_show(vm, label) : "");
}

// As `math.isclose` has it, for floats that are not to match exactly.
static const Expr *is_off(Vm *vm, const Call *call, Col a, Col b) {
    Ir *ir = vm->ir;
    const Expr *differs = cells_differ(vm, a, b);
    bool has_floats = a.dtype.kind == DT_FLOAT || b.dtype.kind == DT_FLOAT;
    bool has_tolerance =
        has_floats || arg_given(call, "check_exact") || arg_given(call, "rtol") || arg_given(call, "atol");
    if (arg_bool(call, "check_exact") || !has_tolerance || !dtype_is_number(a.dtype) ||
        !dtype_is_number(b.dtype))
        return differs;
    const Expr *x = ir_cast(ir, a.expr, TYPE_FLOAT);
    const Expr *y = ir_cast(ir, b.expr, TYPE_FLOAT);
    const Expr *scale = IR(ir, GREATEST, IR(ir, ABS, x), IR(ir, ABS, y));
    const Expr *slack = IR(ir, GREATEST, IR(ir, MULTIPLY, scale, ir_float(ir, arg_float(call, "rtol"))),
                           ir_float(ir, arg_float(call, "atol")));
    const Expr *is_near = IR(ir, AND, IR(ir, LESS_EQUAL, IR(ir, ABS, IR(ir, SUBTRACT, x, y)), slack),
                             IR(ir, LESS, scale, ir_float(ir, INFINITY)));
    return IR(ir, AND, differs, IR(ir, NOT, ir_is_true(ir, is_near)));
}

// `lefts` and `rights` are the columns, or the levels, of two frames of one length.
static bool assert_cols_equal(Vm *vm, const Call *call, const Frame *left, Cols lefts, const Frame *right,
                              Cols rights, bool checks_dtype) {
    if (lefts.count != rights.count)
        return mismatch(vm, "The shapes", NULL);
    Exprs questions = {0};
    for (size_t i = 0; i < lefts.count; i++) {
        Col a = lefts.items[i];
        Col b = frame_align_positions(vm, left, right, rights.items[i]);
        if (arg_bool(call, "check_names") && !labels_equal(vm, a.label, rights.items[i].label))
            return mismatch(vm, "The names", col_label(vm, a));
        if (checks_dtype && !labels_equal(vm, dtype_value(vm, col_settle(vm, a).dtype),
                                          dtype_value(vm, col_settle(vm, rights.items[i]).dtype)))
            return mismatch(vm, "The dtypes", col_label(vm, a));
        PUSH(vm->heap, questions, frame_any(vm, left, is_off(vm, call, a, b)));
    }
    for (size_t i = 0; i < questions.count; i++) {
        bool differs = false;
        if (!ask_bool(vm, questions.items[i], &differs) || differs)
            return mismatch(vm, "The values", col_label(vm, lefts.items[i]));
    }
    return true;
}

static Value *assert_equal(Vm *vm, const Call *call) {
    const Class *cls =
        (const Class *const[]){&frame_class, &series_class, &index_class}[call->method->variant];
    Frame *left = as_frame(arg(call, "left"));
    Frame *right = as_frame(arg(call, "right"));
    bool same = false;
    if (!left || !right || left->base.cls != cls || right->base.cls != cls)
        return py_raise(vm, "AssertionError", "Expected type %s", cls->name);
    if (!ask_bool(vm, IR(vm->ir, EQUAL, frame_count(vm, left), frame_count(vm, right)), &same) || !same ||
        left->columns.count != right->columns.count)
        return none_if(vm, mismatch(vm, "The shapes", NULL));
    if (arg_bool(call, "check_like")) {
        const Frame *both[] = {left, right};
        for (size_t i = 0; i < COUNT_OF(both); i++) {
            Frame *sorted = frame_call(vm, both[i], "sort_index", NO_VALUES, NO_KEYWORDS);
            *(i ? &right : &left) = cls == &frame_class ? frame_call(vm, sorted, "sort_index", NO_VALUES,
                                                                     KEYWORDS(KEYWORD("axis", py_int(vm, 1))))
                                                        : sorted;
        }
    }
    if (py_failed(vm) || !have_same_columns(vm, left, right))
        return none_if(vm, mismatch(vm, "The columns", NULL));
    if (cls == &frame_class && arg_bool(call, "check_names") &&
        !labels_equal(vm, py_tuple(vm, frame_column_level_names(vm, left)),
                      py_tuple(vm, frame_column_level_names(vm, right))))
        return none_if(vm, mismatch(vm, "The names of the column levels", NULL));
    bool checks_index = !arg_exists(call, "check_index") || arg_bool(call, "check_index");
    if (checks_index && !assert_cols_equal(vm, call, left, left->index, right, right->index, true))
        return NULL;
    if (checks_index && arg_bool(call, "check_freq") &&
        strcmp(left->freq ? left->freq : "", right->freq ? right->freq : "") != 0)
        return none_if(vm, mismatch(vm, "The frequencies", NULL));
    return none_if(vm, assert_cols_equal(vm, call, left, left->columns, right, right->columns,
                                         arg_bool(call, "check_dtype")));
}

#define CHECKS                                                                                               \
    "check_names: bool = True, rtol: float = 0.00001, atol: float = 0.00000001, obj: ignored = None, "
#define LABELLED                                                                                             \
    "left, right, check_dtype: bool = True, *, " CHECKS                                                      \
    "check_exact: bool = False, check_like: bool = False, check_freq: bool = True"

static const Method testing_members[] = {
    {"assert_frame_equal", LABELLED, assert_equal, 0, 0},
    {"assert_series_equal", LABELLED ", check_index: bool = True", assert_equal, 0, 1},
    {"assert_index_equal", "left, right, *, " CHECKS "check_exact: bool = True", assert_equal, 0, 2},
    {0},
};

const Module pandas_testing_module = {"pandas.testing", TABLES(testing_members)};
