// Where what varies from group to group meets other rows, as in `g.loc[g.price.idxmax()]` or
// `df.loc[s.index]`.
#include "compiler/pandas/core/lift.h"
#include "compiler/pandas/core/scalar.h"
#include "compiler/pandas/core/trace.h"
#include "compiler/pandas/group/group.h"

// With repeated labels the shape of the result would vary too.
static bool has_unique_labels(Vm *vm, const Frame *frame) {
    Frame rows = {.rows = frame->rows};
    Exprs labels = cols_exprs(vm, frame->index);
    bool is_unique = keys_are_known_unique(vm, frame->rows, labels);
    if (!is_unique) {
        const Expr *distinct = frame_count(vm, frame_group(vm, &rows, frame->index));
        ask_bool(vm, IR(vm->ir, EQUAL, distinct, frame_count(vm, &rows)), &is_unique);
    }
    return is_unique || refuse(vm->context, "looking up a label that varies among repeated labels");
}

// The frame's columns at `label`, which is a column of `seeker`.
static Cols cells_at(Vm *vm, const Frame *frame, const Frame *seeker, Col label) {
    Ir *ir = vm->ir;
    Cols cells = frame_copy(vm, frame)->columns;
    if (label.expr == frame->index.items[0].expr && rows_descend_from(seeker->rows, frame->rows))
        return cells;
    const Expr *found =
        frame_lookup(vm, frame, frame->index, col_of(ir_bool(ir, true)), COLS(label), (Complaint){0}).expr;
    const Expr *offender = ir_only_if(ir, IR(ir, IS_MISSING, found), ir_bool(ir, true));
    for (size_t i = 0; i < cells.count; i++) {
        Col cell = frame_lookup(vm, frame, frame->index, cells.items[i], COLS(label), (Complaint){0});
        cells.items[i].expr = frame_check(vm, seeker, cell.expr, offender,
                                          (Complaint){"KeyError", "a label is not in the index"});
    }
    return cells;
}

Value *frame_at_varying_labels(Vm *vm, const Frame *frame, Value *key) {
    const Frame *labels = is_vector(key) ? as_frame(key) : NULL;
    const Frame *seeker = labels ? labels : trace_frame(vm);
    if (frame->index.count > 1 || !seeker || (labels ? labels->columns.count > 1 : !as_scalar(key)))
        return py_refuse(vm, "these labels, which differ from row to row or from group to group");
    if (!has_unique_labels(vm, frame))
        return NULL;
    Col label = labels ? labels->columns.items[0] : as_scalar(key)->col;
    Cols cells = cells_at(vm, frame, seeker, label);
    if (labels) {
        Frame *rows = frame_with(vm, labels, frame->base.cls, cells);
        rows->column_levels = frame->column_levels;
        rows->index = (Cols){0};
        PUSH(vm->heap, rows->index,
             key->cls == &index_class ? label : col_labelled(label, frame->index.items[0].label));
        return frame_result(vm, rows);
    }
    if (!frame_is_table(frame))
        return scalar_new(vm, cells.items[0]);
    Frame *row = frame_by_column(vm, frame, cells);
    row->columns.items[0].label = key;
    return frame_result(vm, row);
}

// Literal rows whose cells are each group's values, as `group.sum()` gives.
static bool holds_group_values(Vm *vm, const Frame *frame) {
    return frame->columns.count && !expr_is_valid_over(vm->ir, frame->columns.items[0].expr, frame->rows);
}

static bool is_group_value(const Value *value) {
    Values parts = py_is_list(value) || py_is_tuple(value) ? items_of(value) : NO_VALUES;
    for (size_t i = 0; i < parts.count; i++) {
        if (as_scalar(parts.items[i]) && py_varies(parts.items[i]))
            return true;
    }
    return as_scalar(value) && py_varies(value);
}

bool per_group_may_meet(Vm *vm, Values operands, bool aligns) {
    const Frame *traced = trace_frame(vm);
    const Frame *whole = NULL;
    bool has_value = false;
    bool has_rows = false;
    for (size_t i = 0; traced && i < operands.count; i++) {
        Value *operand = operands.items[i];
        const Frame *frame =
            value_is(operand, &accessor_class) ? ((Accessor *)operand)->frame : as_frame(operand);
        // `loc` and `iloc` look such a value up, or refuse it themselves.
        if (str_is(str_of(operand->cls->name), "_LocIndexer"))
            return true;
        has_value |= is_group_value(operand);
        has_rows |= frame && frame->grouping;
        if (frame && !frame->grouping && !holds_group_values(vm, frame))
            whole = frame;
    }
    if (!whole || !(has_rows ? aligns : has_value))
        return true;
    bool is_by_column =
        has_rows && whole->rows->kind == REL_ROWS && !rows_descend_from(traced->rows, whole->rows);
    return is_by_column || refuse(vm->context, "a function that combines its own values with a whole column");
}
