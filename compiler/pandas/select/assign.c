// Assigning to columns, and to some of their cells.
#include "compiler/pandas/core/lift.h"
#include "compiler/pandas/core/object.h"
#include "compiler/pandas/core/scalar.h"
#include "compiler/pandas/select/choice.h"
#include "compiler/pandas/time/time.h"

#include <math.h>

// A frame with no rows takes those of the first collection that is assigned to it.
static bool adopt_rows(Vm *vm, Frame *frame, Value *value) {
    if (frame->rows != ir_rows(vm->ir, 0) || value_is_scalar(value))
        return true;
    Frame *from = as_frame(value) ? as_frame(value) : vector_of(vm, value);
    Frame *adopted = frame_with(vm, from, &frame_class, frame->columns);
    if (!adopted)
        return false;
    if (!is_series(value) && !is_dataframe(value))
        frame_renumber(vm, adopted);
    adopted->column_levels = frame->column_levels;
    for (size_t i = 0; i < adopted->columns.count; i++) {
        Col *col = &adopted->columns.items[i];
        *col = col_may_gain_missing(vm, adopted->rows, col_with(*col, ir_missing(vm->ir, col->expr->type)));
    }
    *frame = *adopted;
    return true;
}

// A generator can be read only once, and a dict is a Series.
static Value *prepare_value(Vm *vm, Value *value) {
    Values items = {0};
    if (py_is_dict(value))
        return py_call(vm, py_class(vm, &series_class), VALUES(value));
    if (as_frame(value) || value_is_scalar(value) || value->cls == &range_class)
        return value;
    return py_to_values(vm, value, &items) ? py_list(vm, items) : NULL;
}

bool frame_assign_column(Vm *vm, Frame *frame, Value *label, Value *value) {
    value = prepare_value(vm, value);
    if (!value || !adopt_rows(vm, frame, value))
        return false;
    Col col = frame_align(vm, frame, value);
    col.dtype.gaps_are_none |= py_is_none(value);
    frame_put(vm, frame, col_labelled(col, label_for_columns(vm, frame, label)));
    return !py_failed(vm);
}

static Col invalid_value(Vm *vm, Col old, Col fresh) {
    fail(vm->context, "TypeError", "Invalid value of %s for dtype '%s'", dtype_name(vm, fresh.dtype),
         dtype_name(vm, old.dtype));
    context_hint(vm->context, "convert the column first, as with astype");
    return old;
}

static bool is_whole_constant(const Expr *value) {
    return value->kind == EXPR_CONSTANT && fabs(value->constant.real) < 0x1p53 &&
           value->constant.real == floor(value->constant.real);
}

// pandas 3 keeps a column's dtype when cells are set, and raises if the values do not fit it.
static Col fit_to_column(Vm *vm, const Frame *frame, Col old, Col fresh, const Expr *condition) {
    Ir *ir = vm->ir;
    if (fresh.expr->kind == EXPR_CONSTANT && fresh.expr->constant.missing)
        return col_of(ir_missing(ir, TYPE_NULL));
    if (old.dtype.kind == DT_CATEGORY) {
        Col category = col_with(old, fresh.expr);
        const Expr *is_new = IR(ir, AND, condition, IR(ir, IS_MISSING, col_codes(vm, category)));
        Complaint complaint = {
            "TypeError",
            "Cannot setitem on a Categorical with a new category ({}), set the categories first"};
        return col_with(old,
                        frame_check(vm, frame, fresh.expr, ir_only_if(ir, is_new, fresh.expr), complaint));
    }
    fresh = col_plain(dtype_is_time(old.dtype) ? time_coerce(vm, fresh, old.dtype) : fresh);
    // An integer column that may hold missing values is, or may be, one of floats to pandas.
    if (old.dtype.kind == DT_INT && fresh.dtype.kind == DT_FLOAT &&
        (!old.expr->nullable || is_whole_constant(fresh.expr))) {
        const Expr *whole = IR(ir, TO_INT, fresh.expr);
        const Expr *is_lossy = IR(ir, AND, condition, IR(ir, NOT, IR(ir, SAME, whole, fresh.expr)));
        Complaint complaint = {"TypeError", "Invalid value '{}' for dtype 'int64'",
                               "convert the column first with astype(float)"};
        return col_with(old, frame_check(vm, frame, whole, ir_only_if(ir, is_lossy, fresh.expr), complaint));
    }
    bool takes_anything = old.dtype.kind == DT_OBJECT || old.dtype.kind == DT_RAW ||
                          old.dtype.kind == DT_DATE || (old.dtype.kind == DT_BOOL && old.expr->nullable) ||
                          fresh.dtype.kind == DT_OBJECT;
    bool fits =
        old.dtype.kind == fresh.dtype.kind || (dtype_is_number(old.dtype) && dtype_is_number(fresh.dtype));
    return takes_anything || fits ? fresh : invalid_value(vm, old, fresh);
}

static Col overwritten(Vm *vm, const Frame *frame, Col old, Col fresh, const Expr *condition) {
    Ir *ir = vm->ir;
    if (old.dtype.kind == DT_INT && old.expr->nullable && fresh.dtype.kind == DT_FLOAT)
        old = col_may_gain_missing(vm, frame->rows, old);
    Cols pair = COLS(old, fit_to_column(vm, frame, old, fresh, condition));
    cols_unify(vm, pair);
    Col result = col_with(pair.items[0], ir_if(ir, condition, pair.items[1].expr, pair.items[0].expr));
    result.dtype.bits = result.dtype.kind == old.dtype.kind ? old.dtype.bits : 0;
    bool keeps_none =
        !expr_is_bool(condition, true) && (!expr_is_missing(fresh.expr) || fresh.dtype.gaps_are_none);
    if (old.dtype.gaps_are_none && keeps_none) {
        result.dtype.tags |= result.dtype.kind == DT_STR ? 1U << TAG_STR : 0;
        return col_with_none(vm, frame->rows, result);
    }
    if ((result.dtype.kind == DT_INT || result.dtype.kind == DT_BOOL) && !result.dtype.masked)
        result.dtype.doubt = old.dtype.doubt;
    return col_float_if(vm, result, frame->rows,
                        IR(ir, AND, condition, IR(ir, IS_MISSING, pair.items[1].expr)));
}

// pandas makes the column of NaN first, so integers become floats.
static Col added(Vm *vm, const Frame *frame, Col fresh, const Expr *condition) {
    Ir *ir = vm->ir;
    if (condition == ir_bool(ir, true))
        return fresh;
    if (fresh.dtype.kind == DT_INT && !fresh.dtype.masked)
        fresh = col_of(ir_cast(ir, fresh.expr, TYPE_FLOAT));
    return col_may_gain_missing(vm, frame->rows, col_with(fresh, ir_only_if(ir, condition, fresh.expr)));
}

// A column of `from`, which has a row for each chosen one, over all the frame's rows.
static Col spread_over_choice(Vm *vm, const Frame *frame, const RowChoice *rows, const Frame *from, Col col) {
    col = frame_align_positions(vm, rows->frame, from, col);
    if (rows_are_subset_of(rows->frame->rows, frame->rows))
        return col_with(col, lift_expr(vm, col.expr, rows->frame->rows, frame->rows));
    return frame_align_labels(vm, frame, rows->frame, col);
}

static Col single_value(Vm *vm, Value *value) {
    Col col = col_of_value(vm, value);
    col.dtype.gaps_are_none = py_is_none(value);
    return col;
}

// What each chosen column gets, over the frame's rows.
static bool values_for(Vm *vm, const Frame *frame, const RowChoice *rows, Values labels,
                       bool is_single_column, KeyKind kind, Value *value, Cols *fresh) {
    bool is_one_cell = rows->is_single && is_single_column;
    Frame *from = as_frame(value);
    if (!from && !value_is_scalar(value) && !is_one_cell) {
        bool is_table = !is_single_column && py_is_list(value) && items_of(value).count &&
                        !value_is_scalar(items_of(value).items[0]);
        from = is_table ? as_frame(py_call(vm, py_class(vm, &frame_class), VALUES(value))) : NULL;
        from = from ? frame_with(vm, from, &matrix_class, from->columns) : NULL;
        if (!is_table && !is_single_column && py_is_list(value) && items_of(value).count == labels.count) {
            for (size_t i = 0; i < labels.count; i++)
                PUSH(vm->heap, *fresh, col_of_value(vm, items_of(value).items[i]));
            return true;
        }
        from = from ? from : vector_of(vm, value);
    }
    bool by_label = kind == BY_LABEL && (is_series(value) || is_dataframe(value));
    bool is_row = from && !frame_is_table(from) && !is_single_column &&
                  (rows->is_single || (!by_label && labels.count > 1));
    Cols cells = from ? from->columns : (Cols){0};
    if (py_failed(vm) || (is_row && !frame_labelled_cells(vm, from, &cells)))
        return false;
    bool is_for_each = from && (is_row || frame_is_table(from));
    if (is_for_each && !by_label && cells.count != labels.count)
        return fail(vm->context, "ValueError",
                    "Must have equal len keys and value when setting with an iterable");
    for (size_t i = 0; i < labels.count; i++) {
        ptrdiff_t at = !is_for_each ? 0 : by_label ? cols_find(vm, cells, labels.items[i]) : (ptrdiff_t)i;
        Col col = !from    ? single_value(vm, value)
                  : at < 0 ? col_of(ir_missing(vm->ir, TYPE_NULL))
                           : cells.items[at];
        if (from && !is_row && at >= 0)
            col = by_label ? frame_align_labels(vm, frame, from, col)
                           : spread_over_choice(vm, frame, rows, from, col);
        PUSH(vm->heap, *fresh, col);
    }
    return !py_failed(vm);
}

// Assigning to a label that no row has adds the row.
static Frame *with_new_row(Vm *vm, const Frame *frame, Value *label, Values labels, Cols fresh) {
    Frame *row = frame_of_values(vm, &index_class, VALUES(label));
    if (row->index.count != frame->index.count && frame->rows != ir_rows(vm->ir, 0)) {
        refuse(vm->context, "adding a row whose label has other levels than the index");
        return NULL;
    }
    for (size_t i = 0; i < row->index.count && i < frame->index.count; i++)
        row->index.items[i].label = frame->index.items[i].label;
    for (size_t i = 0; i < fresh.count; i++)
        fresh.items[i].label = labels.items[i];
    row = frame_with(vm, row, frame->base.cls, fresh);
    row->column_levels = frame->column_levels;
    Frame *old = frame_copy(vm, frame);
    // Columns that have no rows yet take their dtypes from the first.
    for (size_t i = 0; frame->rows == ir_rows(vm->ir, 0) && i < old->columns.count; i++)
        old->columns.items[i] = col_computed(old->columns.items[i], ir_missing(vm->ir, TYPE_NULL));
    Value *both = py_list(vm, VALUES(&old->base, &row->base));
    return as_frame(py_call_method(vm, vm_import(vm, STR("pandas")), "concat", VALUES(both)));
}

// Unless it is given a whole row of a table, pandas inserts the label, which reads text as a time.
static Value *inserted_label(Vm *vm, const Frame *frame, Value *label) {
    Col level = frame->index.items[0];
    if (frame->index.count > 1 || !py_is_str(label) || !dtype_is_time(level.dtype))
        return label;
    Value *time = scalar_new(vm, col_as_label(vm, col_of_value(vm, label), level));
    return time ? time : label;
}

// Given columns, pandas makes the row of NaN first, so integers turn to floats. Literal rows are spared, as
// they may have grown from columns of objects.
static void widen_for_new_row(Vm *vm, const Frame *frame, const ColumnChoice *columns, Cols fresh) {
    for (size_t i = 0; i < fresh.count; i++) {
        bool is_new = i >= columns->positions.count;
        Dtype old = is_new ? (Dtype){0} : frame->columns.items[columns->positions.items[i]].dtype;
        bool turns_float = is_new || (old.kind == DT_INT && !old.masked && frame->rows->kind != REL_ROWS);
        if (turns_float && fresh.items[i].dtype.kind == DT_INT)
            fresh.items[i] = col_of(ir_cast(vm->ir, fresh.items[i].expr, TYPE_FLOAT));
    }
}

bool frame_assign(Vm *vm, Frame *frame, Value *row_key, Value *column_key, KeyKind kind, Value *value) {
    bool may_add = kind == BY_LABEL;
    RowChoice rows;
    ColumnChoice columns;
    if (!choose_columns(vm, frame, column_key ? column_key : whole_slice(vm), kind, may_add, &columns) ||
        !choose_rows(vm, frame, row_key, kind, may_add, &rows))
        return false;
    Values labels = {0};
    for (size_t i = 0; i < columns.positions.count; i++)
        PUSH(vm->heap, labels, col_label(vm, frame->columns.items[columns.positions.items[i]]));
    for (size_t i = 0; i < columns.new_labels.count; i++)
        PUSH(vm->heap, labels, columns.new_labels.items[i]);
    bool is_single_column = columns.is_single || !frame_is_table(frame);
    Cols fresh = {0};
    // A dict's keys count even under `iloc`.
    kind = py_is_dict(value) ? BY_LABEL : kind;
    value = rows.is_single && is_single_column ? value : prepare_value(vm, value);
    if (!value || !values_for(vm, frame, &rows, labels, is_single_column, kind, value, &fresh))
        return false;
    if (rows.is_absent && (column_key || !frame_is_table(frame)))
        rows.label = inserted_label(vm, frame, rows.label);
    if (rows.is_absent && column_key)
        widen_for_new_row(vm, frame, &columns, fresh);
    if (rows.is_absent)
        return frame_repoint(vm, frame, with_new_row(vm, frame, rows.label, labels, fresh));
    Frame *result = frame_copy(vm, frame);
    for (size_t i = 0; i < fresh.count; i++) {
        if (i >= columns.positions.count) {
            frame_put(vm, result,
                      col_labelled(added(vm, frame, fresh.items[i], rows.condition), labels.items[i]));
            continue;
        }
        Col *col = &result->columns.items[columns.positions.items[i]];
        *col = overwritten(vm, frame, *col, fresh.items[i], rows.condition);
    }
    return frame_repoint_to_copy(vm, frame, result);
}
