// The two sides of a merge: their keys, and the result's columns.
#include "compiler/pandas/combine/merge.h"
#include "compiler/pandas/select/select.h"

static const char merge_error[] = "pandas.errors.MergeError";

static void add_key(Vm *vm, MergeSide *side, Col key, KeyOrigin origin) {
    PUSH(vm->heap, side->keys, key);
    PUSH(vm->heap, side->origins, origin);
}

bool merge_add_keys(Vm *vm, MergeSide *side, Values labels) {
    const Frame *frame = side->frame;
    for (size_t i = 0; i < labels.count; i++) {
        Value *label = labels.items[i];
        if (is_vector(label)) {
            Col key = frame_align_positions(vm, frame, as_frame(label), as_frame(label)->columns.items[0]);
            add_key(vm, side, col_labelled(key, NULL), FROM_ARRAY);
        } else if (cols_find(vm, frame->index, label) >= 0) {
            add_key(vm, side, frame_column_or_level(vm, frame, label), FROM_LEVEL);
        } else {
            add_key(vm, side, frame_column(vm, frame, label_for_columns(vm, frame, label)), FROM_COLUMN);
        }
    }
    return !py_failed(vm);
}

static Frame *operand(Vm *vm, Value *value) {
    Frame *frame = as_frame(value);
    if (is_series(value) && py_is_none(col_label(vm, frame->columns.items[0])))
        fail(vm->context, "ValueError", "Cannot merge a Series without a name");
    if (!is_series(value) && !is_dataframe(value))
        fail(vm->context, "TypeError", "Can only merge Series or DataFrame objects, a %s was passed",
             py_type_name(value));
    return !py_failed(vm) && frame_must_be_whole(vm, frame, "merge")
               ? frame_with(vm, frame, &frame_class, frame->columns)
               : NULL;
}

static Values key_labels(Vm *vm, const Call *call, const char *name) {
    Value *given = arg(call, name);
    return given && py_is_tuple(given) ? items_of(given) : arg_keys(vm, call, name);
}

static bool side_keys(Vm *vm, MergeSide *side, Values labels, bool uses_index) {
    for (size_t i = 0; uses_index && i < side->frame->index.count; i++)
        add_key(vm, side, side->frame->index.items[i], FROM_INDEX);
    return uses_index || merge_add_keys(vm, side, labels);
}

bool merge_sides(Vm *vm, const Call *call, MergeSide *left, MergeSide *right) {
    *left = (MergeSide){operand(vm, call->self ? call->self : arg_or_none(call, "left"))};
    *right = (MergeSide){operand(vm, arg_or_none(call, "right"))};
    if (py_failed(vm))
        return false;
    Values on = key_labels(vm, call, "on");
    Values left_on = key_labels(vm, call, "left_on");
    Values right_on = key_labels(vm, call, "right_on");
    bool left_index = arg_bool(call, "left_index");
    bool right_index = arg_bool(call, "right_index");
    bool is_told = left_on.count || right_on.count || left_index || right_index;
    if (arg_exists(call, "how") && arg_is(call, "how", "cross"))
        return (!is_told && !on.count) ||
               fail(vm->context, merge_error, "Can not pass keys to a cross merge");
    if ((on.count && is_told) || (left_on.count && left_index) || (right_on.count && right_index))
        return fail(
            vm->context, merge_error,
            "Can only pass one of \"on\", \"left_on\" and \"left_index\", and likewise for the right");
    for (size_t i = 0; !is_told && !arg(call, "on") && i < left->frame->columns.count; i++) {
        Value *label = col_label(vm, left->frame->columns.items[i]);
        if (cols_find(vm, right->frame->columns, label) >= 0)
            PUSH(vm->heap, on, label);
    }
    if (!side_keys(vm, left, is_told ? left_on : on, left_index) ||
        !side_keys(vm, right, is_told ? right_on : on, right_index))
        return false;
    if (!left->keys.count || !right->keys.count)
        return fail(vm->context, merge_error,
                    is_told ? "Must pass keys for both sides" : "No common columns to perform merge on");
    return (left_index && right_index) || left->keys.count == right->keys.count ||
           fail(vm->context, "ValueError", "len(right_on) must equal len(left_on)");
}

bool merge_key_exprs(Vm *vm, Cols left, Cols right, Exprs *left_keys, Exprs *right_keys) {
    for (size_t i = 0; i < left.count; i++) {
        Col a = left.items[i];
        Col b = right.items[i];
        if (!cols_make_comparable(vm, &a, &b)) {
            fail(vm->context, "ValueError", "You are trying to merge on %s and %s columns for key %s",
                 dtype_name(vm, a.dtype), dtype_name(vm, b.dtype), py_show(vm, col_label(vm, a)));
            return context_hint(vm->context, "convert one of them first, as with astype");
        }
        PUSH(vm->heap, *left_keys, a.expr);
        PUSH(vm->heap, *right_keys, b.expr);
    }
    return !py_failed(vm);
}

bool merge_keys_coincide(Vm *vm, const MergeSide *left, const MergeSide *right, size_t key) {
    return left->origins.items[key] <= FROM_LEVEL && right->origins.items[key] <= FROM_LEVEL &&
           labels_equal(vm, left->keys.items[key].label, right->keys.items[key].label);
}

static Value *with_suffix(Vm *vm, Value *label, bool has_levels, Value *suffix) {
    if (py_is_none(suffix) || (py_is_str(suffix) && text_of(suffix).length == 0))
        return label;
    if (has_levels) {
        Values parts = items_of(py_list(vm, items_of(label)));
        parts.items[0] = with_suffix(vm, parts.items[0], false, suffix);
        return py_tuple(vm, parts);
    }
    Text text = {vm->heap};
    py_add_str(vm, &text, label);
    py_add_str(vm, &text, suffix);
    return py_str(vm, text_str(&text));
}

Cols merge_columns(Vm *vm, const MergeSide *left, const MergeSide *right, Cols left_columns,
                   Cols right_columns, Values suffixes) {
    Cols kept = {0};
    for (size_t i = 0; i < right_columns.count; i++) {
        bool is_shared_key = false;
        for (size_t k = 0; k < left->keys.count && k < right->keys.count; k++)
            is_shared_key |= merge_keys_coincide(vm, left, right, k) &&
                             labels_equal(vm, right->keys.items[k].label, right_columns.items[i].label);
        if (!is_shared_key)
            PUSH(vm->heap, kept, right_columns.items[i]);
    }
    if (suffixes.count && suffixes.count != 2)
        fail(vm->context, "ValueError", "suffixes must be a pair");
    if ((left->frame->column_levels.count > 1) != (right->frame->column_levels.count > 1))
        fail(vm->context, merge_error, "Not allowed to merge between different levels");
    Values pair = suffixes.count == 2 ? suffixes : VALUES(py_cstr(vm, "_x"), py_cstr(vm, "_y"));
    bool has_levels = left->frame->column_levels.count > 1;
    Cols sides[] = {left_columns, kept};
    Cols columns = {0};
    for (size_t side = 0; side < 2 && !py_failed(vm); side++) {
        for (size_t i = 0; i < sides[side].count; i++) {
            Col col = sides[side].items[i];
            bool clashes = cols_find(vm, sides[!side], col.label) >= 0;
            if (clashes)
                col.label = with_suffix(vm, col.label, has_levels, pair.items[side]);
            if (clashes &&
                labels_equal(vm, col.label,
                             with_suffix(vm, sides[side].items[i].label, has_levels, pair.items[!side])))
                fail(vm->context, "ValueError", "columns overlap but no suffix specified: %s",
                     py_show(vm, col.label));
            if (clashes && col.label != sides[side].items[i].label &&
                cols_find(vm, sides[side], col.label) >= 0)
                fail(vm->context, merge_error,
                     "Passing 'suffixes' which cause duplicate columns %s is not allowed",
                     py_show(vm, col.label));
            PUSH(vm->heap, columns, col);
        }
    }
    return columns;
}
