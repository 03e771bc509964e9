// Making and copying frame handles, and finding their columns by label.
#include "compiler/pandas/core/frame.h"

#include "compiler/pandas/time/time.h"

const Class accessor_class = {"accessor", "pandas"};

Frame *as_frame(const Value *value) {
    bool is_frame = value && (is_vector(value) || value->cls == &frame_class || value->cls == &matrix_class);
    return is_frame ? (Frame *)value : NULL;
}

bool is_dataframe(const Value *value) {
    return value && value->cls == &frame_class;
}

bool is_series(const Value *value) {
    return value && value->cls == &series_class;
}

bool is_vector(const Value *value) {
    return value && (value->cls == &series_class || value->cls == &index_class || value->cls == &array_class);
}

bool frame_is_table(const Frame *frame) {
    return !is_vector(&frame->base);
}

Value *accessor_new(Vm *vm, const Class *cls, Frame *frame) {
    Accessor *accessor = NEW_VALUE(vm, Accessor, cls);
    accessor->frame = frame;
    return &accessor->base;
}

Frame *self_frame(const Call *call) {
    return value_is(call->self, &accessor_class) ? ((Accessor *)call->self)->frame : (Frame *)call->self;
}

// pandas holds in seconds what NumPy holds in days or more.
static void hold_in_seconds(Col *col) {
    if (col->dtype.kind != DT_PERIOD && time_unit_is_calendar(col->dtype.unit))
        col->dtype.unit = "s";
}

bool frame_width_fits(Vm *vm, size_t width) {
    return width <= vm->context->limits[LIMIT_COLUMNS] ||
           limit_refuse(vm->context, LIMIT_COLUMNS, NULL, "a frame of %zu columns", width);
}

Value *frame_result(Vm *vm, Frame *frame) {
    for (size_t i = 0; frame && frame->base.cls != &array_class && i < frame->columns.count; i++)
        hold_in_seconds(&frame->columns.items[i]);
    if (frame && !py_failed(vm))
        frame_check_label_sources(vm, frame);
    return frame && !py_failed(vm) && frame_width_fits(vm, frame->columns.count) ? &frame->base : NULL;
}

Frame *frame_new(Vm *vm, const Rel *rows, Order order) {
    Frame *frame = NEW_VALUE(vm, Frame, &frame_class);
    frame->rows = rows;
    frame->order = (Order){arena_copy(vm->heap, order.items, order.count * sizeof(SortKey)), order.count};
    frame_renumber(vm, frame);
    return frame;
}

Frame *frame_literal(Vm *vm, size_t length) {
    const Rel *rows = ir_rows(vm->ir, (int64_t)length);
    return frame_new(vm, rows, (Order){&(SortKey){ir_position(vm->ir, rows)}, 1});
}

Frame *frame_scan(Vm *vm, const Source *source) {
    const Rel *rows = ir_scan(vm->ir, source);
    Frame *frame = frame_new(vm, rows, ir_scan_order(vm->ir, rows));
    for (size_t i = 0; i < source->fields.count; i++) {
        const Field *field = &source->fields.items[i];
        PUSH(vm->heap, frame->columns,
             (Col){py_str(vm, field->name), ir_field(vm->ir, rows, i), dtype_of_field(field)});
    }
    return frame;
}

static Cols cols_copy(Vm *vm, Cols cols) {
    return (Cols){arena_copy(vm->heap, cols.items, cols.count * sizeof(Col)), cols.count};
}

Frame *frame_with(Vm *vm, const Frame *frame, const Class *cls, Cols columns) {
    if (!frame)
        return NULL;
    Frame *copy = NEW_VALUE(vm, Frame, cls);
    *copy = *frame;
    copy->base.cls = cls;
    copy->columns = cols_copy(vm, columns);
    copy->index = cols_copy(vm, cls == &index_class ? columns : frame->index);
    copy->order.capacity = 0;
    copy->partition.capacity = 0;
    copy->column_levels = cls == &frame_class ? frame->column_levels : NO_VALUES;
    copy->column_levels.capacity = 0;
    copy->label_sources = cls == &frame_class ? frame->label_sources : (Cols){0};
    copy->is_selection = false;
    copy->owner = NULL;
    copy->group_name = NULL;
    return copy;
}

Frame *frame_copy(Vm *vm, const Frame *frame) {
    Frame *copy = frame ? frame_with(vm, frame, frame->base.cls, frame->columns) : NULL;
    if (copy)
        copy->group_name = frame->group_name;
    return copy;
}

Frame *frame_series(Vm *vm, const Frame *frame, Col col) {
    return frame_with(vm, frame, &series_class, COLS(col));
}

Frame *frame_like(Vm *vm, const Frame *vector, Col col) {
    Frame *frame = vector ? frame_with(vm, vector, vector->base.cls, COLS(col)) : NULL;
    if (frame && frame->base.cls == &index_class && col.expr != vector->columns.items[0].expr)
        frame->freq = NULL;
    return frame;
}

bool frame_repoint_to_copy(Vm *vm, Frame *target, const Frame *copy) {
    if (!copy || py_failed(vm) || !vm_may_change(vm, &target->base) ||
        !frame_width_fits(vm, copy->columns.count))
        return false;
    *target = *copy;
    frame_check_label_sources(vm, target);
    return true;
}

bool frame_repoint(Vm *vm, Frame *target, const Frame *value) {
    return frame_repoint_to_copy(vm, target, frame_copy(vm, value));
}

Frame *frame_map(Vm *vm, const Frame *frame, ColFunction function, const void *user) {
    if (!frame)
        return NULL;
    Cols columns = cols_copy(vm, frame->columns);
    for (size_t i = 0; i < columns.count; i++) {
        columns.items[i] = col_labelled(function(vm, frame, columns.items[i], user), columns.items[i].label);
        if (py_failed(vm))
            return NULL;
    }
    if (is_vector(&frame->base) && columns.count == 1)
        return frame_like(vm, frame, columns.items[0]);
    return frame_with(vm, frame, frame->base.cls, columns);
}

Value *frame_map_method(Vm *vm, const Call *call, ColFunction function) {
    return frame_result(vm, frame_map(vm, self_frame(call), function, call));
}

bool labels_equal(Vm *vm, Value *a, Value *b) {
    if (a && b && a->cls == &str_class && b->cls == &str_class)
        return str_equal(text_of(a), text_of(b));
    a = a ? py_resolve(vm, a) : vm->none;
    b = b ? py_resolve(vm, b) : vm->none;
    if (!a || !b || as_frame(a) || as_frame(b))
        return false;
    if (value_is_missing(a) || value_is_missing(b))
        return value_is_missing(a) && value_is_missing(b);
    if (py_is_tuple(a) && py_is_tuple(b)) {
        bool equal = items_of(a).count == items_of(b).count;
        for (size_t i = 0; equal && i < items_of(a).count; i++)
            equal = labels_equal(vm, items_of(a).items[i], items_of(b).items[i]);
        return equal;
    }
    bool equal = false;
    return py_equal(vm, a, b, &equal) && equal;
}

ptrdiff_t cols_find_from(Vm *vm, Cols cols, Value *label, size_t start) {
    // Every use of a column's name comes here, so the other names are passed over by their hashes.
    uint64_t hash = label && label->cls == &str_class ? hash_of_text(label) : 0;
    for (size_t i = start; i < cols.count; i++) {
        Value *other = cols.items[i].label;
        bool is_other_name = hash && other && other->cls == &str_class && hash_of_text(other) != hash;
        if (!is_other_name && labels_equal(vm, other, label))
            return (ptrdiff_t)i;
    }
    return -1;
}

ptrdiff_t cols_find(Vm *vm, Cols cols, Value *label) {
    return cols_find_from(vm, cols, label, 0);
}

bool frame_no_such_column(Vm *vm, const Frame *frame, Value *label) {
    if (py_failed(vm))
        return false;
    // A script that catches this prints the message, which in pandas is the label alone.
    fail(vm->context, "KeyError", "%s%s", vm_is_in_try(vm) ? "" : "no column ", py_show(vm, label));
    if (cols_find(vm, frame->index, label) >= 0)
        return context_hint(vm->context, "it is in the index; reset_index() makes it a column");
    Suggestion suggestion = {py_is_str(label) ? text_of(label) : STR("")};
    Text some = {vm->heap};
    for (size_t i = 0; i < frame->columns.count; i++) {
        Value *other = col_label(vm, frame->columns.items[i]);
        if (!py_is_str(other))
            continue;
        suggestion_offer(&suggestion, text_of(other));
        if (i < 12)
            text_printf(&some, "%s\"%s\"", i ? ", " : "", text_of(other).bytes);
    }
    context_suggest(vm->context, &suggestion);
    if (some.length)
        context_hint(vm->context, "the columns are %s%s", text_str(&some).bytes,
                     frame->columns.count > 12 ? ", ..." : "");
    return false;
}

bool frame_columns(Vm *vm, const Frame *frame, Values labels, Cols *cols) {
    *cols = (Cols){0};
    for (size_t i = 0; i < labels.count; i++) {
        size_t found_before = cols->count;
        for (ptrdiff_t at = -1; (at = cols_find_from(vm, frame->columns, labels.items[i], at + 1)) >= 0;)
            PUSH(vm->heap, *cols, frame->columns.items[at]);
        if (cols->count == found_before)
            return frame_no_such_column(vm, frame, labels.items[i]);
    }
    return true;
}

Col frame_column(Vm *vm, const Frame *frame, Value *label) {
    Cols found = {0};
    if (!frame_columns(vm, frame, VALUES(label), &found))
        return col_failed(vm);
    if (found.count > 1)
        fail(vm->context, "ValueError", "The column label %s is not unique.", py_show(vm, label));
    return found.items[0];
}

Col frame_column_or_level(Vm *vm, const Frame *frame, Value *label) {
    ptrdiff_t level = py_is_none(label) ? -1 : cols_find(vm, frame->index, label);
    bool is_column = frame_is_table(frame) && cols_find(vm, frame->columns, label) >= 0;
    if (level >= 0 && is_column)
        fail(vm->context, "ValueError", "%s is both an index level and a column label, which is ambiguous.",
             py_show(vm, label));
    if (level >= 0)
        return frame->index.items[level];
    if (!is_column) {
        frame_no_such_column(vm, frame, label);
        return col_failed(vm);
    }
    return frame_column(vm, frame, label);
}

ptrdiff_t frame_level(Vm *vm, const Frame *frame, Value *level) {
    ptrdiff_t found = cols_find(vm, frame->index, level);
    ptrdiff_t count = (ptrdiff_t)frame->index.count;
    if (found >= 0)
        return found;
    if (!py_is_int(level))
        fail(vm->context, "KeyError", "Level %s not found", py_show(vm, level));
    else if (int_of(level) >= count || int_of(level) < -count)
        fail(vm->context, "IndexError", "Too many levels: Index has only %td", count);
    else
        return int_of(level) + (int_of(level) < 0 ? count : 0);
    return -1;
}

void frame_put(Vm *vm, Frame *frame, Col col) {
    bool replaced = false;
    hold_in_seconds(&col);
    for (ptrdiff_t at = -1; (at = cols_find_from(vm, frame->columns, col.label, at + 1)) >= 0;) {
        frame->columns.items[at] = col;
        replaced = true;
    }
    if (!replaced)
        PUSH(vm->heap, frame->columns, col);
}

Frame *frame_row_index(Vm *vm, const Frame *frame) {
    return frame ? frame_with(vm, frame, &index_class, frame->index) : NULL;
}
