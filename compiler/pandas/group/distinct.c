// What is built on a column's distinct values: unique, mode, factorize and value_counts.
#include "compiler/pandas/group/reduce.h"

// Orders the rows of `groups`, a grouping of `frame`, by where each first appears.
static Order order_of_appearance(Vm *vm, const Frame *frame, const Rel *groups) {
    Order order = {0};
    PUSH(vm->heap, order,
         (SortKey){ir_aggregate(vm->ir, groups, (Fold){FOLD_MIN, EXPRS(frame_position(vm, frame))})});
    return order;
}

Frame *frame_unique(Vm *vm, const Frame *frame, Cols cols) {
    Frame *groups = frame_group(vm, frame, cols);
    groups->order = order_of_appearance(vm, frame, groups->rows);
    Frame *values = frame_with(vm, groups, &array_class, groups->index);
    frame_renumber(vm, values);
    return values;
}
