// Moving columns into and out of the index.
#include "compiler/pandas/registry.h"
#include "compiler/pandas/select/choice.h"

// The label that an index level gets as a column.
static Value *label_for_level(Vm *vm, const Frame *frame, size_t level) {
    Value *name = col_label(vm, frame->index.items[level]);
    if (!py_is_none(name))
        return name;
    Value *index = py_cstr(vm, "index");
    bool is_free = cols_find(vm, frame->columns, label_for_columns(vm, frame, index)) < 0;
    return frame->index.count == 1 && is_free ? index : py_strf(vm, "level_%zu", level);
}

// Takes the flagged levels out of the index, and unless `drop` makes them the first columns.
static Frame *reset_levels(Vm *vm, const Frame *frame, const bool *is_reset, bool drop,
                           bool allow_duplicates) {
    Frame *result = frame_with(vm, frame, drop ? frame->base.cls : &frame_class, (Cols){0});
    result->index = (Cols){0};
    for (size_t i = 0; i < frame->index.count; i++) {
        Col level = frame->index.items[i];
        if (!is_reset[i])
            PUSH(vm->heap, result->index, level);
        if (!is_reset[i] || drop)
            continue;
        level.label = label_for_columns(vm, frame, label_for_level(vm, frame, i));
        bool is_taken = cols_find(vm, frame->columns, level.label) >= 0 ||
                        cols_find(vm, result->columns, level.label) >= 0;
        if (is_taken && !allow_duplicates)
            fail(vm->context, "ValueError", "cannot insert %s, already exists", py_show(vm, level.label));
        PUSH(vm->heap, result->columns, col_reinferred(level));
    }
    for (size_t i = 0; i < frame->columns.count; i++)
        PUSH(vm->heap, result->columns, frame->columns.items[i]);
    if (result->index.count == 0)
        frame_renumber(vm, result);
    return py_failed(vm) ? NULL : result;
}

// A flag for each level: those in `levels`, or all if it is empty.
static bool *flag_levels(Vm *vm, const Frame *frame, Values levels) {
    bool *flags = NEW_ARRAY(vm->heap, bool, frame->index.count);
    for (size_t i = 0; i < frame->index.count; i++)
        flags[i] = levels.count == 0;
    for (size_t i = 0; i < levels.count; i++) {
        ptrdiff_t level = frame_level(vm, frame, levels.items[i]);
        if (level >= 0)
            flags[level] = true;
    }
    return flags;
}

// A Series with no name becomes the column 0.
static Frame *with_series_label(Vm *vm, const Frame *frame, Value *name) {
    if (!is_series(&frame->base))
        return frame_copy(vm, frame);
    Col col = frame->columns.items[0];
    name = name ? name : py_is_none(col_label(vm, col)) ? py_int(vm, 0) : col.label;
    return frame_like(vm, frame, col_labelled(col, name));
}

Frame *frame_reset_index(Vm *vm, const Frame *frame) {
    return frame ? reset_levels(vm, with_series_label(vm, frame, NULL), flag_levels(vm, frame, NO_VALUES),
                                false, false)
                 : NULL;
}

// The first of `parts` at the level `place`, and `fill` at the others; without one, it is repeated.
static Value *placed_label(Vm *vm, Values parts, int64_t place, Value *fill) {
    Values placed = {0};
    for (size_t i = 0; i < parts.count; i++)
        PUSH(vm->heap, placed, (int64_t)i == place || !fill ? parts.items[0] : fill);
    return py_tuple(vm, placed);
}

static Value *reset_index(Vm *vm, const Call *call) {
    bool drop = arg_bool(call, "drop");
    Frame *frame =
        drop ? frame_copy(vm, self_frame(call)) : with_series_label(vm, self_frame(call), arg(call, "name"));
    const bool *flags = flag_levels(vm, frame, arg_list(call, "level"));
    Values names = arg(call, "names") ? arg_list(call, "names") : NO_VALUES;
    for (size_t i = 0; i < names.count && i < frame->index.count; i++)
        frame->index.items[i].label = names.items[i];
    size_t width = frame->columns.count;
    Frame *result = reset_levels(vm, frame, flags, drop, arg_bool(call, "allow_duplicates"));
    int64_t place = arg_exists(call, "col_level") ? arg_int(call, "col_level") : 0;
    for (size_t i = 0; result && result->column_levels.count > 1 && i + width < result->columns.count; i++) {
        Value **label = &result->columns.items[i].label;
        if (!py_is_tuple(col_label(vm, frame->index.items[i])))
            *label = placed_label(vm, items_of(*label), place, arg(call, "col_fill"));
    }
    return frame_result(vm, result);
}

static Value *set_index(Vm *vm, const Call *call) {
    Frame *frame = frame_copy(vm, self_frame(call));
    Value *given = arg_or_none(call, "keys");
    Values keys = py_is_list(given) ? items_of(given) : VALUES(given);
    Value *dropped = py_list(vm, NO_VALUES);
    Cols levels = arg_bool(call, "append") ? frame->index : (Cols){0};
    for (size_t i = 0; i < keys.count; i++) {
        Value *key = keys.items[i];
        if (value_is_scalar(key) || py_is_tuple(key)) {
            PUSH(vm->heap, levels,
                 col_labelled(frame_column(vm, frame, label_for_columns(vm, frame, key)), key));
            list_append(vm, dropped, key);
            continue;
        }
        Frame *index = index_of(vm, key);
        for (size_t j = 0; index && j < index->columns.count; j++)
            PUSH(vm->heap, levels, frame_align_positions(vm, frame, index, index->columns.items[j]));
    }
    if (levels.count == 0)
        fail(vm->context, "ValueError", "Must pass non-zero number of levels");
    size_t kept = arg_bool(call, "append") && frame->index.count > 1 ? frame->index.count : 0;
    frame->index = levels;
    frame->freq = NULL;
    for (size_t i = kept; i < levels.count; i++)
        frame_make_level(vm, frame, i, true);
    if (arg_bool(call, "verify_integrity") &&
        !frame_check_unique_labels(vm, frame, "Index has duplicate keys"))
        return NULL;
    Value *result = frame_result(vm, frame);
    return arg_bool(call, "drop") ? py_call_method(vm, result, "drop", VALUES(dropped, py_int(vm, 1)))
                                  : result;
}

// Applies a change of row levels to either axis.
static Value *on_axis(Vm *vm, const Call *call,
                      Frame *(*change)(Vm *vm, const Frame *frame, const Call *call)) {
    Frame *frame = frame_copy(vm, self_frame(call));
    if (!arg_exists(call, "axis") || arg_int(call, "axis") == 0) {
        frame = change(vm, frame, call);
        return frame_result(vm, call->self->cls == &index_class ? frame_row_index(vm, frame) : frame);
    }
    Frame *labels = frame_row_index(vm, change(vm, frame_column_index(vm, frame), call));
    return labels && frame_relabel(vm, frame, &labels->base) ? frame_result(vm, frame) : NULL;
}

static Frame *without_levels(Vm *vm, const Frame *frame, const Call *call) {
    if (arg_list(call, "level").count >= frame->index.count)
        fail(vm->context, "ValueError", "Cannot remove every level of an index: at least one must be left");
    return reset_levels(
        vm, frame_with(vm, frame, is_series(&frame->base) ? &series_class : &frame_class, frame->columns),
        flag_levels(vm, frame, arg_list(call, "level")), true, false);
}

static Frame *with_levels_swapped(Vm *vm, const Frame *frame, const Call *call) {
    ptrdiff_t i = frame_level(vm, frame, arg(call, "i"));
    ptrdiff_t j = frame_level(vm, frame, arg(call, "j"));
    if (i < 0 || j < 0)
        return NULL;
    Frame *result = frame_copy(vm, frame);
    result->index.items[i] = frame->index.items[j];
    result->index.items[j] = frame->index.items[i];
    return result;
}

static Frame *with_levels_reordered(Vm *vm, const Frame *frame, const Call *call) {
    Values order = arg_list(call, "order");
    Frame *result = frame_copy(vm, frame);
    if (order.count != frame->index.count)
        fail(vm->context, "AssertionError", "Length of order must be same as number of levels");
    for (size_t i = 0; i < order.count && !py_failed(vm); i++) {
        ptrdiff_t level = frame_level(vm, frame, order.items[i]);
        result->index.items[i] = frame->index.items[level < 0 ? 0 : level];
    }
    return py_failed(vm) ? NULL : result;
}

static Value *droplevel(Vm *vm, const Call *call) {
    return on_axis(vm, call, without_levels);
}

static Value *swaplevel(Vm *vm, const Call *call) {
    return on_axis(vm, call, with_levels_swapped);
}

static Value *reorder_levels(Vm *vm, const Call *call) {
    return on_axis(vm, call, with_levels_reordered);
}

static Value *cross_section(Vm *vm, const Call *call) {
    Frame *frame = self_frame(call);
    Value *key = arg_or_none(call, "key");
    bool of_columns = arg_int(call, "axis") == 1;
    if (!arg(call, "level") && arg_bool(call, "drop_level"))
        return frame_select(vm, frame, of_columns ? whole_slice(vm) : key, of_columns ? key : NULL, BY_LABEL);
    Frame *labels = of_columns ? frame_column_index(vm, frame) : frame_row_index(vm, frame);
    Values parts = py_is_tuple(key) ? items_of(key) : VALUES(key);
    Value *levels = py_list(vm, arg_list(call, "level"));
    Exprs matches = {0};
    for (size_t i = 0; i < parts.count; i++) {
        if (i == items_of(levels).count)
            list_append(vm, levels, py_int(vm, (int64_t)i));
        ptrdiff_t level = frame_level(vm, labels, items_of(levels).items[i]);
        if (level < 0)
            return NULL;
        PUSH(vm->heap, matches, level_matches(vm, labels->index.items[level], parts.items[i]));
    }
    bool exists = false;
    if (ask_bool(vm, frame_any(vm, labels, ir_all(vm->ir, matches)), &exists) && !exists)
        return py_raise(vm, "KeyError", "%s", py_show(vm, key));
    Value *mask =
        frame_result(vm, frame_with(vm, labels, &array_class, COLS(col_of(ir_all(vm->ir, matches)))));
    Value *section = mask ? frame_select(vm, frame, of_columns ? whole_slice(vm) : mask,
                                         of_columns ? mask : NULL, BY_LABEL)
                          : NULL;
    if (!arg_bool(call, "drop_level") || parts.count == labels->index.count)
        return section;
    return py_call_method(vm, section, "droplevel", VALUES(levels, py_int(vm, of_columns)));
}

const Method level_methods[] = {
    {"reset_index",
     "level: list = None, *, drop: bool = False, inplace: bool = False, col_level: int = 0, col_fill = '', "
     "allow_duplicates: bool = False, names: list = None",
     reset_index, ON_FRAME | PER_GROUP},
    {"reset_index",
     "level: list = None, *, drop: bool = False, name = ..., inplace: bool = False, allow_duplicates: bool = "
     "False",
     reset_index, ON_SERIES | PER_GROUP},
    {"set_index",
     "keys, *, drop: bool = True, append: bool = False, inplace: bool = False, verify_integrity: bool = "
     "False",
     set_index, ON_FRAME | PER_GROUP},
    {"droplevel", "level: list, axis: axis = 0", droplevel, ON_BOTH | PER_GROUP},
    {"droplevel", "level: list = 0", droplevel, ON_INDEX | PER_GROUP},
    {"swaplevel", "i = -2, j = -1, axis: axis = 0", swaplevel, ON_BOTH | ON_INDEX | PER_GROUP},
    {"reorder_levels", "order: list, axis: axis = 0", reorder_levels, ON_BOTH | ON_INDEX | PER_GROUP},
    {"xs", "key, axis: axis = 0, level: list = None, drop_level: bool = True", cross_section, ON_BOTH},
    {0},
};
