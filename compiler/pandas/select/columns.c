// The columns that a key chooses, by label or by position.
#include "compiler/pandas/core/scalar.h"
#include "compiler/pandas/select/choice.h"
#include "compiler/pandas/time/time.h"

static void choose(Vm *vm, ColumnChoice *choice, size_t position) {
    PUSH(vm->heap, choice->positions, position);
}

// Whether a label of several levels starts with `key`.
static bool starts_with(Vm *vm, Value *label, Value *key) {
    Values wanted = py_is_tuple(key) ? items_of(key) : VALUES(key);
    Values parts = items_of(label);
    for (size_t i = 0; i < wanted.count; i++) {
        if (i == parts.count ||
            !(is_whole_slice(wanted.items[i]) || labels_equal(vm, parts.items[i], wanted.items[i])))
            return false;
    }
    return wanted.count > 0;
}

// The first column at `start` or after that `key` chooses, or -1.
static ptrdiff_t find_from(Vm *vm, const Frame *frame, Value *key, size_t start) {
    if (frame->column_levels.count < 2)
        return cols_find_from(vm, frame->columns, key, start);
    for (size_t i = start; i < frame->columns.count; i++) {
        if (starts_with(vm, frame->columns.items[i].label, key))
            return (ptrdiff_t)i;
    }
    return -1;
}

// Among labels that are all times, text stands for the time that it spells.
static Value *as_time_label(Vm *vm, const Frame *frame, Value *key) {
    enum {
        LENGTH_OF_DATE = 10
    };
    Value *first = frame->columns.count ? frame->columns.items[0].label : NULL;
    if (!py_is_str(key) || !first || py_is_str(first) || !dtype_is_time(col_of_value(vm, first).dtype))
        return key;
    const Frame *labels = frame_column_index(vm, frame);
    Col level = labels->columns.items[0];
    Col time = col_as_label(vm, col_of_value(vm, key), level);
    if (!dtype_is_time(time.dtype))
        return key;
    const Expr *start = NULL;
    const Expr *past = NULL;
    bool is_partial = time_partial_range(vm, text_of(key), level.dtype, &start, &past);
    const Expr *is_finer = time_is_finer(vm, level, text_of(key));
    if (is_partial && is_finer && text_of(key).length >= LENGTH_OF_DATE)
        ask_bool(vm, frame_any(vm, labels, is_finer), &is_partial);
    if (is_partial) {
        const Expr *is_inside =
            IR(vm->ir, AND, IR(vm->ir, GREATER_EQUAL, level.expr, start), IR(vm->ir, LESS, level.expr, past));
        bool has_any = false;
        if (ask_bool(vm, frame_any(vm, labels, is_inside), &has_any) && has_any)
            refuse(vm->context, "choosing columns by a part of their dates");
        return key;
    }
    Value *label = py_failed(vm) ? NULL : py_resolve(vm, scalar_new(vm, time));
    return label ? label : key;
}

static bool choose_label(Vm *vm, const Frame *frame, Value *key, bool may_add, ColumnChoice *choice) {
    key = as_time_label(vm, frame, key);
    size_t found_before = choice->positions.count;
    for (ptrdiff_t at = -1; (at = find_from(vm, frame, key, at + 1)) >= 0;)
        choose(vm, choice, at);
    if (choice->positions.count > found_before)
        return true;
    if (!may_add)
        return frame_no_such_column(vm, frame, key);
    PUSH(vm->heap, choice->new_labels, label_for_columns(vm, frame, key));
    return true;
}

static bool choose_position(Vm *vm, const Frame *frame, Value *key, ColumnChoice *choice) {
    int64_t count = (int64_t)frame->columns.count;
    int64_t position = 0;
    if (!py_to_int(vm, key, &position))
        return false;
    if (position < -count || position >= count)
        return fail(vm->context, "IndexError", "position %lld is out of bounds for %lld columns",
                    (long long)position, (long long)count);
    choose(vm, choice, (size_t)(position < 0 ? position + count : position));
    return true;
}

// The position that a label stands for as a slice's bound; a slice of labels includes both ends.
static Value *bound_of(Vm *vm, const Frame *frame, Value *label, bool is_last, int64_t shift) {
    ColumnChoice found = {0};
    if (py_is_none(label) || !choose_label(vm, frame, label, false, &found))
        return vm->none;
    int64_t position = (int64_t)found.positions.items[is_last ? found.positions.count - 1 : 0] + shift;
    return position < 0 ? vm->none : py_int(vm, position);
}

static bool choose_slice(Vm *vm, const Frame *frame, Value *key, KeyKind kind, ColumnChoice *choice) {
    const Slice *slice = (const Slice *)key;
    if (kind == BY_LABEL) {
        bool falls = py_is_int(slice->step) && int_of(slice->step) < 0;
        key = py_slice(vm, bound_of(vm, frame, slice->start, falls, 0),
                       bound_of(vm, frame, slice->stop, !falls, falls ? -1 : 1), slice->step);
    }
    Stride stride;
    if (py_failed(vm) || !slice_stride(vm, key, (int64_t)frame->columns.count, &stride))
        return false;
    for (int64_t i = 0; i < stride.count; i++)
        choose(vm, choice, (size_t)(stride.start + i * stride.step));
    return true;
}

static bool choose_mask(Vm *vm, const Frame *frame, Value *key, ColumnChoice *choice) {
    Frame *labels = frame_column_index(vm, frame);
    Col mask = frame_align(vm, frame_with(vm, labels, &frame_class, (Cols){0}), key);
    Values flags = {0};
    if (!frame_values(vm, labels, col_of(ir_is_true(vm->ir, mask.expr)), FETCH_COLUMNS, &flags))
        return false;
    for (size_t i = 0; i < flags.count; i++) {
        if (int_of(flags.items[i]))
            choose(vm, choice, i);
    }
    return true;
}

// Whether a label of several levels has nothing but "" after the first `count`.
static bool ends_blank(Value *label, size_t count) {
    Values parts = items_of(label);
    for (size_t i = count; i < parts.count; i++) {
        if (!py_is_str(parts.items[i]) || text_of(parts.items[i]).length)
            return false;
    }
    return true;
}

static bool choose_one(Vm *vm, const Frame *frame, Value *key, bool may_add, ColumnChoice *choice) {
    if (!choose_label(vm, frame, key, may_add, choice))
        return false;
    choice->is_single = choice->positions.count <= 1;
    if (frame->column_levels.count < 2 || choice->positions.count == 0)
        return true;
    Values parts = py_is_tuple(key) ? items_of(key) : VALUES(key);
    for (size_t i = 0; i < parts.count; i++) {
        if (py_is_slice(parts.items[i])) {
            choice->is_single = false;
            return true;
        }
    }
    choice->fixed_levels = parts.count;
    choice->is_single &= ends_blank(frame->columns.items[choice->positions.items[0]].label, parts.count);
    return true;
}

bool choose_columns(Vm *vm, const Frame *frame, Value *key, KeyKind kind, bool may_add,
                    ColumnChoice *choice) {
    *choice = (ColumnChoice){0};
    if (py_is_slice(key))
        return choose_slice(vm, frame, key, kind, choice);
    if (is_mask(key))
        return choose_mask(vm, frame, key, choice);
    if (kind == BY_POSITION && value_is_scalar(key)) {
        choice->is_single = true;
        return choose_position(vm, frame, key, choice);
    }
    if (kind == BY_LABEL && (value_is_scalar(key) || py_is_tuple(key)))
        return py_resolve(vm, key) && choose_one(vm, frame, py_resolve(vm, key), may_add, choice);
    if (py_is_set(key) || py_is_dict(key))
        return fail(vm->context, "TypeError",
                    "Passing a %s as an indexer is not supported. Use a list instead.", py_type_name(key));
    Values keys = {0};
    bool chosen = py_to_values(vm, key, &keys);
    for (size_t i = 0; chosen && i < keys.count; i++) {
        Value *item = py_resolve(vm, keys.items[i]);
        chosen = item && (kind == BY_LABEL ? choose_label(vm, frame, item, may_add, choice)
                                           : choose_position(vm, frame, item, choice));
    }
    return chosen;
}

static Value *label_of_parts(Vm *vm, Value **parts, size_t count) {
    return count == 1 ? parts[0] : py_tuple(vm, (Values){parts, count});
}

Frame *chosen_columns(Vm *vm, const Frame *frame, const ColumnChoice *choice) {
    size_t fixed = choice->fixed_levels;
    size_t left = frame->column_levels.count - fixed;
    Cols cols = {0};
    for (size_t i = 0; i < choice->positions.count; i++) {
        Col col = frame->columns.items[choice->positions.items[i]];
        if (fixed && choice->is_single)
            col.label = label_of_parts(vm, items_of(col.label).items, fixed);
        else if (fixed && left)
            col.label = label_of_parts(vm, items_of(col.label).items + fixed, left);
        PUSH(vm->heap, cols, col);
    }
    const Class *single = is_dataframe(&frame->base) ? &series_class : &array_class;
    Frame *chosen = frame_with(vm, frame, choice->is_single ? single : frame->base.cls, cols);
    if (fixed && left && !choice->is_single)
        chosen->column_levels = (Values){frame->column_levels.items + fixed, left};
    return chosen;
}

Value *label_for_columns(Vm *vm, const Frame *frame, Value *label) {
    if (frame->column_levels.count < 2)
        return as_time_label(vm, frame, label);
    Values parts = py_is_tuple(label) ? items_of(label) : VALUES(label);
    parts.capacity = 0;
    while (parts.count < frame->column_levels.count)
        PUSH(vm->heap, parts, py_cstr(vm, ""));
    return py_tuple(vm, parts);
}
