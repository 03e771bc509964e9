// Matching the rows of one frame with another's. Frames that share their rows need no work, a subset is
// lifted to the whole, and only strangers are looked up or joined.
#include "compiler/pandas/compute/dtypes.h"
#include "compiler/pandas/core/lift.h"
#include "compiler/pandas/core/scalar.h"
#include "compiler/pandas/time/time.h"

static bool same_index(Vm *vm, const Frame *a, const Frame *b) {
    return exprs_equal(cols_exprs(vm, a->index), cols_exprs(vm, b->index));
}

static bool same_sequence(const Frame *a, const Frame *b) {
    return a->rows == b->rows && order_equal(a->order, b->order);
}

static bool has_unique_index(Vm *vm, const Frame *frame) {
    return keys_are_known_unique(vm, frame->rows, cols_exprs(vm, frame->index));
}

// Converts each pair for comparison. False if no row of one can match a row of the other.
static bool pair_keys(Vm *vm, Cols these, Cols those, Exprs *left, Exprs *right) {
    for (size_t i = 0; i < these.count && these.count == those.count; i++) {
        Col a = these.items[i];
        Col b = those.items[i];
        if (!cols_make_comparable(vm, &a, &b))
            return false;
        PUSH(vm->heap, *left, a.expr);
        PUSH(vm->heap, *right, b.expr);
    }
    return these.count == those.count;
}

static const Expr *has_duplicates(Vm *vm, const Rel *rows, Exprs keys) {
    const Rel *group = ir_group(vm->ir, rows, keys);
    const Expr *size = ir_aggregate(vm->ir, group, (Fold){FOLD_COUNT_ROWS});
    return frame_any(vm, &(Frame){.rows = group}, IR(vm->ir, GREATER, size, ir_int(vm->ir, 1)));
}

Col col_as_label(Vm *vm, Col sought, Col labels) {
    Values categories = labels.dtype.kind == DT_CATEGORY ? labels.dtype.categories->values : NO_VALUES;
    if (categories.count && categories.items[0]->cls == &interval_class && dtype_is_number(sought.dtype)) {
        refuse(vm->context, "looking a number up among intervals");
        context_hint(vm->context, "put it in the same bins first, with pd.cut");
    }
    if (!dtype_is_time(labels.dtype) || sought.dtype.kind != DT_STR)
        return sought;
    const Column *texts = sought.expr->kind == EXPR_DATA ? sought.expr->data : NULL;
    for (size_t row = 0; texts && row < texts->length; row++) {
        Col text = col_of(ir_text(vm->ir, column_text(texts, row)));
        if (!column_is_missing(texts, row) && time_coerce(vm, text, labels.dtype).dtype.kind == DT_STR)
            return sought;
    }
    return time_coerce(vm, sought, labels.dtype);
}

Col frame_lookup(Vm *vm, const Frame *from, Cols keys, Col col, Cols sought, Complaint complaint) {
    Ir *ir = vm->ir;
    Exprs there = from->partition;
    Exprs here = from->grouping ? from->grouping->keys : NO_EXPRS;
    there.capacity = 0;
    here.capacity = 0;
    Cols labels = {0};
    for (size_t i = 0; i < sought.count && sought.count == keys.count; i++)
        PUSH(vm->heap, labels, col_as_label(vm, sought.items[i], keys.items[i]));
    if (!pair_keys(vm, keys, labels, &there, &here))
        return col_with(col, ir_missing(ir, col.expr->type));
    const Expr *value = ir_lookup(ir, from->rows, there, col.expr, here);
    if (keys_are_known_unique(vm, from->rows, there) ||
        keys_are_known_unique(vm, from->rows, cols_exprs(vm, keys)))
        return col_with(col, value);
    if (!complaint.exception)
        complaint = (Complaint){"ValueError", "cannot reindex on an axis with duplicate labels"};
    // A lookup with repeated keys would repeat rows, even where the value is never read.
    const Expr *offender = ir_only_if(ir, has_duplicates(vm, from->rows, there), ir_bool(ir, true));
    return col_with(col, frame_check(vm, NULL, value, offender, complaint));
}

// `value` of `from`, in the row that has the same position as each row of `target`.
static const Expr *at_same_position(Vm *vm, const Frame *target, const Frame *from, const Expr *value) {
    if (same_sequence(target, from) || !value->varies)
        return value;
    Exprs there = {0};
    Exprs here = {0};
    for (size_t i = 0; i < from->partition.count && i < target->partition.count; i++) {
        PUSH(vm->heap, there, from->partition.items[i]);
        PUSH(vm->heap, here, target->partition.items[i]);
    }
    PUSH(vm->heap, there, frame_position(vm, from));
    PUSH(vm->heap, here, frame_position(vm, target));
    return ir_lookup(vm->ir, from->rows, there, value, here);
}

bool frames_have_same_labels(Vm *vm, const Frame *a, const Frame *b, bool *same) {
    Ir *ir = vm->ir;
    Exprs these = {0};
    Exprs those = {0};
    *same = same_index(vm, a, b) && same_sequence(a, b);
    if (*same || !pair_keys(vm, a->index, b->index, &these, &those))
        return !py_failed(vm);
    if (!ask_bool(vm, IR(ir, EQUAL, frame_count(vm, a), frame_count(vm, b)), same) || !*same)
        return !py_failed(vm);
    Exprs matches = {0};
    for (size_t i = 0; i < these.count; i++)
        PUSH(vm->heap, matches, IR(ir, SAME, these.items[i], at_same_position(vm, a, b, those.items[i])));
    return ask_bool(vm, IR(ir, NOT, frame_any(vm, a, IR(ir, NOT, ir_all(ir, matches)))), same);
}

// The nearest Rel that `from` is a subset of and `target` keeps the columns of, or NULL.
static const Rel *shared_rows(const Frame *target, const Frame *from) {
    const Rel *rows = from->rows;
    while (!rows_descend_from(target->rows, rows)) {
        if (rows->kind != REL_FILTER && rows->kind != REL_LIMIT)
            return NULL;
        rows = rel_parent(rows);
    }
    return rows;
}

static bool refuse_unlike_levels(Vm *vm) {
    refuse(vm->context, "aligning indexes whose levels differ");
    return context_hint(vm->context, "use reset_index() and merge()");
}

// The levels of `target` that the fewer levels of `from` are named after.
static bool levels_named_as(Vm *vm, const Frame *target, const Frame *from, Cols *levels) {
    for (size_t i = 0; i < from->index.count; i++) {
        Value *name = col_label(vm, from->index.items[i]);
        ptrdiff_t level = py_is_none(name) ? -1 : cols_find(vm, target->index, name);
        if (level < 0)
            return refuse_unlike_levels(vm);
        PUSH(vm->heap, *levels, target->index.items[level]);
    }
    return true;
}

Col frame_align_labels(Vm *vm, const Frame *target, const Frame *from, Col col) {
    const Rel *shared = same_index(vm, target, from) ? shared_rows(target, from) : NULL;
    if (shared == from->rows)
        return col;
    if (shared) {
        const Expr *member = lift_membership(vm, from->rows, shared);
        col.expr = ir_only_if(vm->ir, member, lift_expr(vm, col.expr, from->rows, shared));
        return col_float_if(vm, col, target->rows, IR(vm->ir, NOT, member));
    }
    Value *name = col_label(vm, from->index.items[0]);
    ptrdiff_t level = from->index.count == 1 && !py_is_none(name) ? cols_find(vm, target->index, name) : -1;
    if (target->index.count > 1 && level >= 0) {
        col = frame_lookup(vm, from, from->index, col, COLS(target->index.items[level]), (Complaint){0});
        return col_may_gain_missing(vm, target->rows, col);
    }
    if (target->index.count != from->index.count) {
        fail(vm->context, "TypeError", "incompatible index of inserted column with frame index");
        return col_failed(vm);
    }
    bool same = false;
    if (!has_unique_index(vm, from) && !from->grouping && !target->grouping &&
        frames_have_same_labels(vm, target, from, &same) && same)
        return col_with(col, at_same_position(vm, target, from, col.expr));
    col = frame_lookup(vm, from, from->index, col, target->index, (Complaint){0});
    return col_may_gain_missing(vm, target->rows, col);
}

Col frame_align_positions(Vm *vm, const Frame *target, const Frame *from, Col col) {
    int64_t wanted = 0;
    int64_t given = 0;
    if (target->rows != from->rows && frame_length(vm, target, &wanted) && frame_length(vm, from, &given) &&
        wanted != given)
        fail(vm->context, "ValueError", "Length of values (%lld) does not match length of index (%lld)",
             (long long)given, (long long)wanted);
    col.expr = at_same_position(vm, target, from, col.expr);
    return col;
}

Col frame_align(Vm *vm, const Frame *target, Value *value) {
    if (value_is_scalar(value)) {
        Col col = col_of_value(vm, value);
        if (target->grouping && !exprs_equal(target->partition, target->grouping->keys))
            col.expr = ir_substitute(vm->ir, col.expr, target->grouping->keys, target->partition);
        bool is_nan = py_is_float(value) && value_is_missing(value);
        return is_nan ? col_of(ir_missing(vm->ir, TYPE_FLOAT)) : col;
    }
    Frame *from = as_frame(value) ? as_frame(value) : vector_of(vm, value);
    if (!from)
        return col_failed(vm);
    if (from->columns.count != 1) {
        fail(vm->context, "ValueError", "Cannot set %zu columns as a single one", from->columns.count);
        return col_failed(vm);
    }
    bool by_label = (is_series(value) || is_dataframe(value)) &&
                    (is_series(&target->base) || is_dataframe(&target->base));
    Col col = from->columns.items[0];
    return by_label ? frame_align_labels(vm, target, from, col)
                    : frame_align_positions(vm, target, from, col);
}

// The columns of `from`, on the rows of `target`.
static Frame *moved_onto(Vm *vm, const Frame *target, const Frame *from, bool by_position) {
    Frame *moved = frame_with(vm, target, from->base.cls, from->columns);
    moved->column_levels = from->column_levels;
    for (size_t i = 0; i < from->columns.count; i++) {
        Col col = from->columns.items[i];
        moved->columns.items[i] = by_position ? col_with(col, at_same_position(vm, target, from, col.expr))
                                              : frame_align_labels(vm, target, from, col);
    }
    return moved;
}

// Whether the frame's labels are unique and its rows are in their order.
static bool is_in_label_order(Vm *vm, const Frame *frame) {
    for (size_t i = 0; i < frame->index.count; i++) {
        if (frame->index.items[i].dtype.kind == DT_OBJECT)
            return false;
    }
    Order keys = order_by(vm, frame->index);
    return has_unique_index(vm, frame) && keys.count <= frame->order.count &&
           order_equal(keys, (Order){frame->order.items, keys.count});
}

static Cols joined_labels(Vm *vm, const Frame *a, const Frame *b, const Frame *left, const Frame *right) {
    Cols levels = {0};
    for (size_t i = 0; i < a->index.count; i++) {
        Col these = col_with(a->index.items[i], left->index.items[i].expr);
        Col those = col_with(b->index.items[i], right->index.items[i].expr);
        Cols pair = COLS(these, those);
        cols_unify(vm, pair);
        Col level = col_with(pair.items[0], IR(vm->ir, COALESCE, pair.items[0].expr, pair.items[1].expr));
        PUSH(vm->heap, levels,
             col_labelled(level, labels_equal(vm, these.label, those.label) ? these.label : NULL));
    }
    return levels;
}

static bool join_on_labels(Vm *vm, Frame **a, Frame **b, Alignment how) {
    Ir *ir = vm->ir;
    Exprs these = {0};
    Exprs those = {0};
    if (!pair_keys(vm, (*a)->index, (*b)->index, &these, &those)) {
        PUSH(vm->heap, these, ir_int(ir, 0));
        PUSH(vm->heap, those, ir_int(ir, 1));
    }
    const Rel *join =
        ir_join(ir, how == ALIGN_INNER ? JOIN_INNER : JOIN_FULL, (*a)->rows, (*b)->rows, these, those);
    Frame *left = frame_side(vm, *a, join, 0);
    Frame *right = frame_side(vm, *b, join, 1);
    Cols levels = joined_labels(vm, *a, *b, left, right);
    Order order = {0};
    for (size_t i = 0; i < levels.count && how == ALIGN_SORTED && levels.items[i].dtype.kind != DT_OBJECT;
         i++)
        order_add(vm, &order, levels.items[i], false, false);
    PUSH(vm->heap, order, (SortKey){IR(ir, IS_MISSING, ir_side(ir, join, 0, ir_bool(ir, true)))});
    left->index = levels;
    left = frame_sort(vm, left, order);
    for (size_t i = 0; i < right->order.count; i++)
        PUSH(vm->heap, left->order, right->order.items[i]);
    *b = frame_with(vm, left, right->base.cls, right->columns);
    (*b)->column_levels = right->column_levels;
    *a = left;
    return !py_failed(vm);
}

// Spreads `fewer`, whose levels are some of those of `more`, over the rows of `more`.
static Frame *spread_by_level(Vm *vm, const Frame *more, const Frame *fewer) {
    Cols levels = {0};
    if (!levels_named_as(vm, more, fewer, &levels))
        return NULL;
    Frame *spread = frame_with(vm, more, fewer->base.cls, fewer->columns);
    spread->column_levels = fewer->column_levels;
    for (size_t i = 0; i < fewer->columns.count; i++) {
        Col col = frame_lookup(vm, fewer, fewer->index, fewer->columns.items[i], levels, (Complaint){0});
        spread->columns.items[i] = col_may_gain_missing(vm, more->rows, col);
    }
    return spread;
}

Frame *frame_with_levels_as(Vm *vm, const Frame *a, const Frame *b) {
    Frame *reordered = frame_copy(vm, b);
    if (a->index.count < 2 || a->index.count != b->index.count)
        return reordered;
    size_t in_place = 0;
    size_t shared = 0;
    for (size_t i = 0; i < a->index.count; i++) {
        Value *name = col_label(vm, a->index.items[i]);
        ptrdiff_t level = py_is_none(name) ? -1 : cols_find(vm, b->index, name);
        in_place += labels_equal(vm, name, b->index.items[i].label);
        shared += level >= 0;
        reordered->index.items[i] = b->index.items[level < 0 ? (ptrdiff_t)i : level];
    }
    bool same = false;
    if (in_place == a->index.count || shared == 0 || !frames_have_same_labels(vm, a, b, &same) || same)
        return py_failed(vm) ? NULL : frame_copy(vm, b);
    return shared == a->index.count || refuse_unlike_levels(vm) ? reordered : NULL;
}

bool frames_align(Vm *vm, Frame **a, Frame **b, Alignment how) {
    if (!*a || !*b)
        return false;
    bool related = same_index(vm, *a, *b);
    if (related && same_sequence(*a, *b))
        return true;
    if ((*a)->index.count != (*b)->index.count) {
        Frame **fewer = (*a)->index.count < (*b)->index.count ? a : b;
        *fewer = spread_by_level(vm, fewer == a ? *b : *a, *fewer);
        return *fewer && !py_failed(vm);
    }
    // Where one has all the labels, in the order that their union would have, it stays as it is.
    bool keeps_a = how == ALIGN_APPEARED || (how == ALIGN_SORTED && is_in_label_order(vm, *a));
    if (related && keeps_a && rows_are_subset_of((*b)->rows, (*a)->rows)) {
        *b = moved_onto(vm, *a, *b, false);
        return !py_failed(vm);
    }
    if (related && how == ALIGN_SORTED && rows_are_subset_of((*a)->rows, (*b)->rows) &&
        is_in_label_order(vm, *b)) {
        *a = moved_onto(vm, *b, *a, false);
        return !py_failed(vm);
    }
    if ((*a)->grouping || (*b)->grouping)
        return refuse(vm->context, "aligning different rows inside each group");
    bool same = false;
    bool join_is_the_same =
        has_unique_index(vm, *a) && has_unique_index(vm, *b) && (keeps_a || how == ALIGN_INNER);
    if (!join_is_the_same && !frames_have_same_labels(vm, *a, *b, &same))
        return false;
    if (!same)
        return join_on_labels(vm, a, b, how);
    *b = moved_onto(vm, *a, *b, true);
    return !py_failed(vm);
}
