// Labels of several levels, as reshaping builds them.
#include "compiler/pandas/combine/combine.h"

static void add_parts(Vm *vm, Values *parts, Value *label, bool has_parts) {
    Values more = has_parts ? items_of(label) : VALUES(label);
    for (size_t i = 0; i < more.count; i++)
        PUSH(vm->heap, *parts, more.items[i]);
}

Value *labels_joined(Vm *vm, Value *outer, bool outer_has_parts, Value *inner, bool inner_has_parts) {
    Values parts = {0};
    add_parts(vm, &parts, outer, outer_has_parts);
    add_parts(vm, &parts, inner, inner_has_parts);
    return py_tuple(vm, parts);
}

Values frame_column_level_names(Vm *vm, const Frame *frame) {
    return items_of(py_list(vm, frame->column_levels.count ? frame->column_levels : VALUES(vm->none)));
}

Frame *frame_under_label(Vm *vm, const Frame *frame, Value *label, Value *name) {
    Frame *result = frame_copy(vm, frame);
    if (!result)
        return NULL;
    for (size_t i = 0; i < frame->columns.count; i++) {
        Value *inner = col_label(vm, frame->columns.items[i]);
        result->columns.items[i].label =
            labels_joined(vm, label, false, inner, frame->column_levels.count > 1);
    }
    result->column_levels =
        items_of(labels_joined(vm, name, false, py_tuple(vm, frame_column_level_names(vm, frame)), true));
    return result;
}

Values arg_labels(Vm *vm, const Call *call, const char *name) {
    Value *given = arg(call, name);
    Values labels = {0};
    if (given &&
        (value_is_scalar(given) || py_is_tuple(given) || is_series(given) || given->cls == &array_class))
        PUSH(vm->heap, labels, given);
    else if (given)
        py_to_values(vm, given, &labels);
    return labels;
}

Values arg_keys(Vm *vm, const Call *call, const char *name) {
    Value *given = arg(call, name);
    return given && given->cls == &index_class ? items_of(py_list(vm, VALUES(given)))
                                               : arg_labels(vm, call, name);
}
