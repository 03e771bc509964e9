// Pairs up the columns of two operands, as pandas aligns and NumPy broadcasts them.
#include "compiler/pandas/compute/compute.h"
#include "compiler/pandas/group/group.h"

// Two lists of columns of the same rows, pair by pair; the labels are the left's.
typedef struct Pairs {
    const Frame *frame;
    Cols left;
    Cols right;
} Pairs;

static bool has_labels(const Value *value) {
    return is_series(value) || is_dataframe(value);
}

static Cols repeated(Vm *vm, Col col, size_t count) {
    Cols cols = {0};
    for (size_t i = 0; i < count; i++)
        PUSH(vm->heap, cols, col);
    return cols;
}

static Values labels_of(Vm *vm, Cols cols) {
    return frame_labels(vm, &(Frame){.columns = cols});
}

// Unless both have the very same labels, gives both their sorted union, with missing values in the gaps.
static bool match_by_label(Vm *vm, Cols *left, Cols *right) {
    Values labels = labels_of(vm, *left);
    if (labels_equal(vm, py_tuple(vm, labels), py_tuple(vm, labels_of(vm, *right))))
        return true;
    for (size_t i = 0; i < right->count; i++) {
        if (cols_find(vm, *left, right->items[i].label) < 0)
            PUSH(vm->heap, labels, right->items[i].label);
    }
    if (!py_sort(vm, labels, NULL, false) && !py_catch(vm, "TypeError"))
        return false;
    Cols *sides[] = {left, right};
    for (size_t side = 0; side < 2; side++) {
        Cols matched = {0};
        for (size_t i = 0; i < labels.count; i++) {
            ptrdiff_t at = cols_find(vm, *sides[side], labels.items[i]);
            Col gap = col_labelled(col_of(ir_missing(vm->ir, TYPE_NULL)), labels.items[i]);
            PUSH(vm->heap, matched, at < 0 ? gap : sides[side]->items[at]);
        }
        *sides[side] = matched;
    }
    return true;
}

static bool align_rows(Vm *vm, Operation operation, Frame **a, Frame **b) {
    if (!has_labels(&(*a)->base) || !has_labels(&(*b)->base)) {
        Frame **moved = has_labels(&(*b)->base) ? a : b;
        const Frame *kept = moved == a ? *b : *a;
        Cols cols = {0};
        for (size_t i = 0; i < (*moved)->columns.count; i++)
            PUSH(vm->heap, cols, frame_align_positions(vm, kept, *moved, (*moved)->columns.items[i]));
        *moved = frame_with(vm, kept, (*moved)->base.cls, cols);
        return !py_failed(vm);
    }
    bool same = true;
    bool must_be_same = operation.op >= PY_EQUAL && !operation.is_named;
    if (must_be_same && frames_have_same_labels(vm, *a, *b, &same) && !same)
        return fail(vm->context, "ValueError", "Can only compare identically-labeled %s objects",
                    (*a)->base.cls->name);
    *b = frame_with_levels_as(vm, *a, *b);
    return frames_align(vm, a, b, ALIGN_SORTED);
}

// A Series of one level meets columns of several at the level that has its name.
static bool match_by_level(Vm *vm, const Frame *table, const Frame *series, Cols *cells) {
    Value *name = col_label(vm, series->index.items[0]);
    ptrdiff_t level = py_is_none(name) ? -1 : cols_find(vm, frame_column_index(vm, table)->index, name);
    if (level < 0)
        return fail(vm->context, "ValueError", "cannot join with no overlapping index names");
    Cols matched = {0};
    for (size_t i = 0; i < table->columns.count; i++) {
        ptrdiff_t at = cols_find(vm, *cells, items_of(table->columns.items[i].label).items[level]);
        PUSH(vm->heap, matched, at < 0 ? col_of(ir_missing(vm->ir, TYPE_NULL)) : cells->items[at]);
    }
    *cells = matched;
    return true;
}

// A table, and a vector with a value for each of its columns.
static bool pair_across(Vm *vm, Frame *table, Frame *vector, Pairs *pairs) {
    *pairs = (Pairs){table, table->columns};
    if (!frame_labelled_cells(vm, vector, &pairs->right))
        return false;
    if (is_series(&vector->base) && table->column_levels.count > 1 && vector->index.count == 1)
        return match_by_level(vm, table, vector, &pairs->right);
    if (is_series(&vector->base) && is_dataframe(&table->base))
        return match_by_label(vm, &pairs->left, &pairs->right);
    if (pairs->right.count != table->columns.count)
        return fail(vm->context, "ValueError", "Unable to coerce to Series, length must be %zu: given %zu",
                    table->columns.count, pairs->right.count);
    return true;
}

// `first` has at least as many dimensions as `second`.
static bool pair_up(Vm *vm, Operation operation, Frame *first, Value *second, Pairs *pairs) {
    if (value_is_scalar(second)) {
        *pairs = (Pairs){first, first->columns,
                         repeated(vm, frame_align(vm, first, second), first->columns.count)};
        return !py_failed(vm);
    }
    Frame *other = as_frame(second) ? as_frame(second) : vector_of(vm, second);
    if (!other)
        return false;
    if (frame_is_table(first) && !frame_is_table(other) && !operation.by_rows)
        return pair_across(vm, first, other, pairs);
    if (!align_rows(vm, operation, &first, &other))
        return false;
    *pairs = (Pairs){first, first->columns, other->columns};
    if (is_dataframe(&first->base) && is_dataframe(&other->base))
        return match_by_label(vm, &pairs->left, &pairs->right);
    if (other->columns.count == 1)
        pairs->right = repeated(vm, other->columns.items[0], first->columns.count);
    if (pairs->left.count != pairs->right.count)
        return fail(vm->context, "ValueError", "operands could not be broadcast together");
    return true;
}

// The operand of the higher rank gives the result its class.
static int rank_of(const Value *value) {
    const Class *const ranked[] = {&array_class, &index_class, &series_class, &matrix_class, &frame_class};
    for (size_t i = 0; i < COUNT_OF(ranked); i++) {
        if (value->cls == ranked[i])
            return (int)i;
    }
    return -1;
}

Value *frame_combine(Vm *vm, Operation operation, Value *left, Value *right, PairFunction function,
                     const void *user) {
    bool swapped = rank_of(right) > rank_of(left);
    Value *first = swapped ? right : left;
    Value *second = swapped ? left : right;
    Pairs pairs = {0};
    if (!per_group_may_meet(vm, VALUES(left, right), true) ||
        !pair_up(vm, operation, as_frame(first), second, &pairs))
        return NULL;
    bool names_differ = is_vector(first) && (is_series(second) || second->cls == &index_class) &&
                        !labels_equal(vm, pairs.left.items[0].label, pairs.right.items[0].label);
    Cols results = {0};
    for (size_t i = 0; i < pairs.left.count && !py_failed(vm); i++) {
        Col a = pairs.left.items[i];
        Col b = pairs.right.items[i];
        Col result = function(vm, pairs.frame, swapped ? b : a, swapped ? a : b, user);
        PUSH(vm->heap, results, col_labelled(result, names_differ ? NULL : a.label));
    }
    bool is_mask = first->cls == &index_class && results.count && results.items[0].dtype.kind == DT_BOOL;
    Frame *result = frame_with(vm, pairs.frame, is_mask ? &array_class : first->cls, results);
    if (first->cls == &index_class)
        result->freq = NULL;
    return frame_result(vm, result);
}

// `fill_value` stands in for a missing operand only where the other one is known.
static Col filled(Vm *vm, Col col, Col other, Value *fill_value) {
    Cols pair = COLS(col, col_of_value(vm, fill_value));
    cols_unify(vm, pair);
    const Expr *fill = ir_only_if(vm->ir, ir_is_known(vm->ir, other.expr), pair.items[1].expr);
    return col_with(pair.items[0], IR(vm->ir, COALESCE, pair.items[0].expr, fill));
}

static Col operate_on_pair(Vm *vm, const Frame *frame, Col left, Col right, const void *user) {
    const Operation *operation = user;
    if (operation->op >= PY_EQUAL) {
        left = col_steady(vm, frame, left);
        right = col_steady(vm, frame, right);
    }
    if (!operation->fill_value)
        return col_operate(vm, frame, *operation, left, right);
    return col_operate(vm, frame, *operation, filled(vm, left, right, operation->fill_value),
                       filled(vm, right, left, operation->fill_value));
}

Value *frame_operate(Vm *vm, Operation operation, Value *left, Value *right) {
    return frame_combine(vm, operation, left, right, operate_on_pair, &operation);
}

Value *frame_binary(Vm *vm, Operator op, Value *left, Value *right) {
    if (op == PY_MODULO && py_is_str(left))
        return vm->not_implemented;
    return op == PY_MATMUL ? frame_dot(vm, left, right) : frame_operate(vm, (Operation){op}, left, right);
}

// pandas updates the object itself, and keeps its labels.
Value *frame_in_place(Vm *vm, Operator op, Value *self, Value *other) {
    Frame *target = as_frame(self);
    if (self->cls == &index_class)
        return vm->not_implemented;
    Frame *result = as_frame(frame_operate(vm, (Operation){op}, self, other));
    if (!result || result->base.cls != self->cls)
        return frame_result(vm, result);
    Frame *updated = frame_copy(vm, target);
    for (size_t i = 0; i < updated->columns.count; i++) {
        Col *col = &updated->columns.items[i];
        ptrdiff_t at = is_dataframe(self) ? cols_find(vm, result->columns, col->label) : (ptrdiff_t)i;
        Col value = result->columns.items[at];
        *col = col_labelled(has_labels(self) ? frame_align_labels(vm, target, result, value) : value,
                            col->label);
    }
    return frame_repoint(vm, target, updated) ? self : NULL;
}

static Col unary_on(Vm *vm, const Frame *frame, Col col, const void *user) {
    (void)frame;
    return col_unary(vm, *(const UnaryOperator *)user, col);
}

Value *frame_unary(Vm *vm, UnaryOperator op, Value *self) {
    return frame_result(vm, frame_map(vm, as_frame(self), unary_on, &op));
}
