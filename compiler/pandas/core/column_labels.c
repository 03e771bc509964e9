// A frame's column labels as an Index. The labels are plain values, so the categories of those that were made
// of a categorical column are kept beside them.
#include "compiler/pandas/compute/dtypes.h"
#include "compiler/pandas/core/frame.h"

Values frame_labels(Vm *vm, const Frame *frame) {
    Values labels = {0};
    for (size_t i = 0; i < frame->columns.count; i++)
        PUSH(vm->heap, labels, col_label(vm, frame->columns.items[i]));
    return labels;
}

void frame_note_label_sources(Vm *vm, Frame *frame, Cols levels) {
    frame->label_sources.capacity = 0;
    for (size_t i = 0; i < levels.count; i++) {
        Dtype dtype = levels.items[i].dtype;
        // Categories that came from the data are in sorted order, like plain labels.
        if (dtype.kind == DT_CATEGORY && !dtype.categories->source)
            PUSH(vm->heap, frame->label_sources, (Col){levels.items[i].label, .dtype = dtype});
    }
}

static bool cover_level(Vm *vm, const Categories *categories, const Frame *frame, size_t level) {
    Value *members = py_call(vm, py_class(vm, &set_class), VALUES(py_list(vm, categories->values)));
    for (size_t i = 0; members && i < frame->columns.count; i++) {
        Value *label = col_label(vm, frame->columns.items[i]);
        label = frame->column_levels.count > 1 ? items_of(label).items[level] : label;
        if (!value_is_missing(label) && py_contains(vm, members, label) != vm->true_value)
            return false;
    }
    return members && frame->columns.count;
}

// NULL if that level is not categorical. A single level may have been renamed since.
static const Col *source_of_level(Vm *vm, const Frame *frame, size_t level) {
    for (size_t i = frame->label_sources.count; i-- > 0;) {
        const Col *source = &frame->label_sources.items[i];
        bool is_named = frame->column_levels.count < 2 ||
                        labels_equal(vm, source->label, frame->column_levels.items[level]);
        if (is_named && cover_level(vm, source->dtype.categories, frame, level))
            return source;
    }
    return NULL;
}

void frame_check_label_sources(Vm *vm, Frame *frame) {
    Cols kept = {0};
    for (size_t level = 0; level == 0 || level < frame->column_levels.count; level++) {
        const Col *source = source_of_level(vm, frame, level);
        if (source)
            PUSH(vm->heap, kept, *source);
    }
    frame->label_sources = kept;
}

Col frame_as_column_level(Vm *vm, const Frame *frame, size_t level, Col labels) {
    const Col *source = source_of_level(vm, frame, level);
    return source ? col_categorize(vm, frame, labels, source->dtype.categories) : labels;
}

Frame *frame_column_index(Vm *vm, const Frame *frame) {
    bool has_levels = frame->column_levels.count > 1;
    Frame *index = frame_of_values(vm, has_levels ? &index_class : &array_class, frame_labels(vm, frame));
    Cols levels = frame->columns.count ? index->columns : (Cols){0};
    while (frame->columns.count == 0 && (levels.count == 0 || levels.count < frame->column_levels.count))
        PUSH(vm->heap, levels, col_of(ir_missing(vm->ir, TYPE_TEXT)));
    for (size_t i = 0; i < levels.count; i++) {
        levels.items[i] = frame_as_column_level(vm, frame, i, levels.items[i]);
        levels.items[i].label = i < frame->column_levels.count ? frame->column_levels.items[i] : NULL;
    }
    return frame_with(vm, index, &index_class, levels);
}

Frame *frame_by_column(Vm *vm, const Frame *frame, Cols cells) {
    return frame_series(vm, frame_column_index(vm, frame), col_of_cells(vm, cells));
}
