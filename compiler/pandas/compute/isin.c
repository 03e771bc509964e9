// Membership: `isin`, as a list of constants in SQL or as a lookup in another frame.
#include "compiler/pandas/compute/cells.h"
#include "compiler/pandas/compute/compute.h"
#include "compiler/pandas/core/object.h"
#include "compiler/pandas/registry.h"
#include "compiler/pandas/select/select.h"
#include "compiler/pandas/time/time.h"

// A column of numbers or of times finds only its own spelling of a missing value.
static bool finds_missing(Vm *vm, Dtype dtype, const Value *missing) {
    if (dtype.masked && dtype.kind != DT_STR)
        return missing == pandas_na(vm);
    if (dtype_is_number(dtype))
        return py_is_float(missing);
    if (dtype_is_time(dtype) && dtype.kind != DT_DATE)
        return missing->cls == &nat_class;
    return true;
}

// Each list is the operands of an IN: the column, converted as its constants need, and then those.
typedef VECTOR(Exprs) Choices;

static void add_choice(Vm *vm, Choices *choices, const Expr *tested, const Expr *constant) {
    size_t at = 0;
    while (at < choices->count && choices->items[at].items[0] != tested)
        at++;
    if (at == choices->count) {
        PUSH(vm->heap, *choices, (Exprs){0});
        PUSH(vm->heap, choices->items[at], tested);
    }
    PUSH(vm->heap, choices->items[at], constant);
}

// Unlike `==`, `isin` takes no date for a timestamp.
static bool are_date_and_timestamp(Dtype a, Dtype b) {
    return (a.kind == DT_DATE && b.kind == DT_DATETIME) || (a.kind == DT_DATETIME && b.kind == DT_DATE);
}

static const Expr *is_among(Vm *vm, Col col, Cols cells, bool has_missing) {
    Ir *ir = vm->ir;
    Choices choices = {0};
    Exprs tests = {0};
    for (size_t i = 0; i < cells.count; i++) {
        Col tested = col;
        Col cell = cells.items[i];
        if (!cols_make_comparable(vm, &tested, &cell) || are_date_and_timestamp(tested.dtype, cell.dtype))
            continue;
        if (cell.expr->kind == EXPR_CONSTANT && !cell.expr->constant.missing)
            add_choice(vm, &choices, tested.expr, cell.expr);
        else
            PUSH(vm->heap, tests, IR(ir, SAME, tested.expr, cell.expr));
    }
    for (size_t i = 0; i < choices.count; i++)
        PUSH(vm->heap, tests, ir_is_true(ir, ir_call(ir, OP_IN, choices.items[i])));
    if (has_missing)
        PUSH(vm->heap, tests, IR(ir, IS_MISSING, col.expr));
    return ir_any(ir, tests);
}

const Expr *col_is_in(Vm *vm, const Frame *frame, Col col, Value *values) {
    Cols cells = {0};
    const Frame *other = as_frame(values);
    if (is_vector(values) && other->columns.count == 1) {
        if (frame_literal_cells(vm, other, other->columns.items[0], &cells))
            return is_among(vm, col, cells, false);
        Dtype dtype = other->columns.items[0].dtype;
        if (are_date_and_timestamp(col.dtype, dtype) || (col.dtype.kind == DT_STR && dtype_is_time(dtype)))
            return ir_bool(vm->ir, false);
        return labels_are_among(vm, frame ? frame : frame_literal(vm, 1), COLS(col), other);
    }
    Values items = {0};
    if (value_is_scalar(values))
        fail(vm->context, "TypeError",
             "only list-like objects are allowed to be passed to isin(), you passed a `%s`",
             py_type_name(values));
    else
        py_to_values(vm, values, &items);
    bool has_missing = false;
    for (size_t i = 0; i < items.count; i++) {
        if (value_is_missing(items.items[i]))
            has_missing |= finds_missing(vm, col.dtype, items.items[i]);
        else
            PUSH(vm->heap, cells, col_of_value(vm, items.items[i]));
    }
    return is_among(vm, col, cells, has_missing);
}

const Expr *col_matches(Vm *vm, Col col, Value *value) {
    Ir *ir = vm->ir;
    if (value_is_missing(value))
        return IR(ir, IS_MISSING, col.expr);
    Col sought = col_of_value(vm, value);
    col = object_unwrap(vm, col_plain(col));
    if (col.dtype.kind != DT_OBJECT && (col.expr->type == TYPE_BOOL) != (sought.expr->type == TYPE_BOOL))
        return ir_bool(ir, false);
    if (dtype_is_time(col.dtype) && col.dtype.kind != DT_DATE && !py_failed(vm)) {
        sought = time_coerce(vm, sought, col.dtype);
        if (py_catch(vm, "ValueError") || py_catch(vm, "TypeError"))
            return ir_bool(ir, false);
    }
    if (!cols_make_comparable(vm, &col, &sought))
        return ir_bool(ir, false);
    return ir_is_true(ir, IR(ir, EQUAL, col.expr, sought.expr));
}

static Col is_in(Vm *vm, const Frame *frame, Col col, const void *user) {
    Value *values = (Value *)user;
    if (py_is_dict(values) && frame_is_table(frame))
        values = dict_get(vm, values, col_label(vm, col));
    const Expr *found = values ? col_is_in(vm, frame, col, values) : ir_bool(vm->ir, false);
    return (Col){NULL, found, {DT_BOOL, .masked = col.dtype.masked && col.dtype.kind != DT_STR}};
}

// A DataFrame meets a labelled argument cell by cell.
static Value *equal_where_aligned(Vm *vm, const Frame *frame, Value *values) {
    Cols others = {0};
    if (!frame_broadcast(vm, frame, values, true, &others))
        return NULL;
    Frame *result = frame_copy(vm, frame);
    for (size_t i = 0; i < others.count; i++) {
        Col col = frame->columns.items[i];
        result->columns.items[i] =
            col_labelled(col_operate(vm, frame, (Operation){PY_EQUAL}, col, others.items[i]), col.label);
    }
    return frame_result(vm, result);
}

static Value *isin(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    Value *values = arg_or_none(call, "values");
    if (is_dataframe(call->self) && (is_series(values) || is_dataframe(values)))
        return equal_where_aligned(vm, frame, values);
    Values items = {0};
    // An iterator would serve only the first column.
    if (is_dataframe(call->self) && !value_is_scalar(values) && !py_is_dict(values) && !as_frame(values))
        values = py_to_values(vm, values, &items) ? py_list(vm, items) : NULL;
    return values ? frame_result(vm, frame_map(vm, frame, is_in, values)) : NULL;
}

static Value *index_isin(Vm *vm, const Call *call) {
    const Frame *index = self_frame(call);
    Value *values = arg_or_none(call, "values");
    ptrdiff_t level = arg(call, "level") ? frame_level(vm, index, arg(call, "level")) : 0;
    if (level < 0)
        return NULL;
    const Expr *found = NULL;
    if (arg(call, "level") || index->columns.count == 1) {
        found = col_is_in(vm, index, index->columns.items[level], values);
    } else {
        const Frame *labels = index_of(vm, values);
        if (!labels)
            return NULL;
        found = labels_are_among(vm, index, index->columns, labels);
    }
    return frame_result(vm, frame_with(vm, index, &array_class, COLS(col_of(found))));
}

const Method isin_methods[] = {
    {"isin", "values", isin, ON_BOTH | ON_ARRAY | PER_GROUP},
    {"isin", "values, level = None", index_isin, ON_INDEX | PER_GROUP},
    {0},
};
