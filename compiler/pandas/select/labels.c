// Tests on a frame's row labels.
#include "compiler/pandas/core/lift.h"
#include "compiler/pandas/select/choice.h"

Frame *index_of(Vm *vm, Value *labels) {
    Values values = {0};
    if (is_vector(labels))
        return frame_with(vm, as_frame(labels), &index_class, as_frame(labels)->columns);
    if (labels->cls == &range_class) {
        Frame *range = vector_of(vm, labels);
        return range ? frame_with(vm, range, &index_class, range->columns) : NULL;
    }
    if (value_is_scalar(labels)) {
        fail(vm->context, "TypeError", "Index(...) must be called with a collection, and %s was passed",
             py_show(vm, labels));
        return NULL;
    }
    if (!py_to_values(vm, labels, &values))
        return NULL;
    if (values.count < 2 || value_is_scalar(values.items[0]) || py_is_tuple(values.items[0]))
        return frame_of_values(vm, &index_class, values);
    // A list of arrays gives one level each.
    Frame *first = vector_of(vm, values.items[0]);
    Cols levels = {0};
    for (size_t i = 0; first && i < values.count; i++) {
        Frame *level = vector_of(vm, values.items[i]);
        if (!level)
            return NULL;
        PUSH(vm->heap, levels, frame_align_positions(vm, first, level, level->columns.items[0]));
    }
    return frame_with(vm, first, &index_class, levels);
}

const Expr *level_matches(Vm *vm, Col level, Value *label) {
    Col sought = col_as_label(vm, col_of_value(vm, label), level);
    if (!cols_make_comparable(vm, &level, &sought))
        return ir_bool(vm->ir, false);
    if (sought.expr->nullable)
        return IR(vm->ir, SAME, level.expr, sought.expr);
    return ir_is_true(vm->ir, IR(vm->ir, EQUAL, level.expr, sought.expr));
}

const Expr *labels_are_among(Vm *vm, const Frame *frame, Cols levels, const Frame *index) {
    Exprs exprs = cols_exprs(vm, levels);
    bool is_own_subset =
        exprs_equal(exprs, cols_exprs(vm, index->columns)) && rows_are_subset_of(index->rows, frame->rows);
    if (is_own_subset && keys_are_known_unique(vm, frame->rows, exprs))
        return lift_membership(vm, index->rows, frame->rows);
    Frame *distinct = frame_group(vm, index, index->columns);
    Col found =
        frame_lookup(vm, distinct, distinct->index, col_of(ir_bool(vm->ir, true)), levels, (Complaint){0});
    return ir_is_true(vm->ir, found.expr);
}

const Expr *labels_are_monotonic(Vm *vm, const Frame *frame, Cols levels, bool descending) {
    Ir *ir = vm->ir;
    Order keys = descending ? order_reversed(vm, order_by(vm, levels)) : order_by(vm, levels);
    bool is_sorted =
        keys.count <= frame->order.count && order_equal(keys, (Order){frame->order.items, keys.count});
    const Expr *is_misplaced = ir_bool(ir, false);
    if (!is_sorted)
        is_misplaced =
            IR(ir, NOT_EQUAL, frame_position(vm, frame), frame_position(vm, frame_sort(vm, frame, keys)));
    for (size_t i = 0; i < levels.count; i++)
        is_misplaced = IR(ir, OR, is_misplaced, IR(ir, IS_MISSING, levels.items[i].expr));
    return IR(ir, NOT, frame_any(vm, frame, is_misplaced));
}

bool frame_check_unique_labels(Vm *vm, const Frame *frame, const char *message) {
    if (!frame || keys_are_known_unique(vm, frame->rows, cols_exprs(vm, frame->index)))
        return frame;
    const Expr *distinct = frame_count(vm, frame_group(vm, frame, frame->index));
    bool is_unique = false;
    return ask_bool(vm, IR(vm->ir, EQUAL, distinct, frame_count(vm, frame)), &is_unique) &&
           (is_unique || fail(vm->context, "ValueError", "%s", message));
}
