// Splitting a frame into groups, and the three ways of putting results together again.
#include "compiler/pandas/group/groupby.h"

#include "compiler/pandas/select/select.h"

const Expr *groupby_includes(Vm *vm, const GroupBy *by) {
    Exprs known = {0};
    for (size_t i = 0; i < by->keys.count; i++) {
        const Expr *key = by->keys.items[i].expr;
        if (!by->options.keeps_missing || exprs_contain(by->options.bins, key))
            PUSH(vm->heap, known, ir_is_known(vm->ir, key));
    }
    return ir_all(vm->ir, known);
}

Frame *groupby_partition(Vm *vm, const GroupBy *by, const Frame *frame) {
    return frame_per_group(vm, frame, cols_exprs(vm, by->keys));
}

Frame *groupby_split(Vm *vm, const GroupBy *by, const Frame *frame) {
    return groupby_partition(vm, by, frame_filter(vm, frame, groupby_includes(vm, by)));
}

// Where each row of `group`, a grouping of the frame's rows, first appears in the frame.
static SortKey first_appearance(Vm *vm, const Frame *frame, const Rel *group) {
    Ir *ir = vm->ir;
    Order order = frame->order;
    SortKey key = order.count == 1 ? order.items[0] : (SortKey){0};
    // A single sort key does as well as a row number, and needs no window.
    if (!key.value || key.value->nullable || expr_is_fallback_order(ir, key.value))
        key = (SortKey){ir_window(ir, frame->rows, (Fold){FOLD_ROW_NUMBER, .order = order})};
    return (SortKey){ir_aggregate(ir, group, (Fold){key.descending ? FOLD_MAX : FOLD_MIN, EXPRS(key.value)}),
                     key.descending};
}

void groupby_make_levels(Vm *vm, const GroupBy *by, Frame *groups) {
    for (size_t i = 0; groups && !groups->grouping && by->keys.count > 1 && i < by->keys.count; i++) {
        Level level = {by->source->rows, by->keys.items[i].expr, .holds_missing = by->options.keeps_missing};
        if (by->options.unsorted)
            level.order = by->source->order;
        groups->index.items[i] = col_as_level(vm, groups->index.items[i], level);
    }
}

Frame *groupby_observed(Vm *vm, const GroupBy *by) {
    Frame *included = frame_filter(vm, by->source, groupby_includes(vm, by));
    Frame *groups = frame_group(vm, included, by->keys);
    if (by->options.unsorted) {
        groups->order = (Order){0};
        PUSH(vm->heap, groups->order, first_appearance(vm, included, groups->rows));
    }
    groupby_make_levels(vm, by, groups);
    return groups;
}

// The keys that tell a frame of groups' rows apart: those of any enclosing grouping, and its index.
static Exprs identifying_keys(Vm *vm, const Frame *groups, size_t level_count) {
    Exprs keys = groups->partition;
    keys.capacity = 0;
    for (size_t i = 0; i < level_count; i++)
        PUSH(vm->heap, keys, groups->index.items[i].expr);
    return keys;
}

// Sorts a frame whose first levels are the keys by where each group first appears, with empty groups last.
static Frame *in_order_of_appearance(Vm *vm, const GroupBy *by, const Frame *frame) {
    Frame *groups = groupby_observed(vm, by);
    SortKey key = groups->order.items[0];
    key.value = ir_lookup(vm->ir, groups->rows, identifying_keys(vm, groups, by->keys.count), key.value,
                          identifying_keys(vm, frame, by->keys.count));
    return frame_sort(vm, frame, (Order){&key, 1});
}

static Frame *in_group_order(Vm *vm, const GroupBy *by, const Frame *frame) {
    if (by->options.unsorted)
        return in_order_of_appearance(vm, by, frame);
    Order order = {0};
    for (size_t i = 0; i < by->keys.count; i++) {
        Col key = frame->index.items[i];
        order_add(vm, &order, key.dtype.kind == DT_OBJECT ? col_of(key.expr) : key, false, false);
    }
    return frame_sort(vm, frame, order);
}

// Every value that a key could have, as an index, in the order that it would have as the only key.
static Frame *possible_values(Vm *vm, const GroupBy *by, Col key) {
    Ir *ir = vm->ir;
    if (key.dtype.kind != DT_CATEGORY)
        return groupby_observed(vm, groupby_of(vm, by->source, COLS(key), by->options));
    Values values = {0};
    bool has_missing = false;
    const Expr *is_missing = IR(ir, IS_MISSING, key.expr);
    if (!col_categories(vm, key, &values) ||
        (by->options.keeps_missing &&
         !ask_bool(vm, frame_any(vm, &(Frame){.rows = by->source->rows}, is_missing), &has_missing)))
        return NULL;
    Cols cells = {0};
    for (size_t i = 0; i < values.count + has_missing; i++)
        PUSH(vm->heap, cells, col_of_value(vm, i < values.count ? values.items[i] : vm->none));
    Frame *all = frame_literal(vm, cells.count);
    const Expr *value = col_of_cells(vm, cells).expr;
    all->index.items[0] =
        col_with(key, value->type == TYPE_NULL ? ir_cast(ir, value, key.expr->type) : value);
    if (!by->options.unsorted)
        return all;
    const Frame *whole = frame_new(vm, by->source->rows, by->source->order);
    return in_order_of_appearance(vm, groupby_of(vm, whole, COLS(key), by->options), all);
}

// Each row of `outer` with each of `inner`, under both their indexes, with `inner`'s columns.
static Frame *cross(Vm *vm, const Frame *outer, const Frame *inner) {
    Exprs shared = inner->grouping ? outer->partition : NO_EXPRS;
    const Rel *pairs = ir_join(vm->ir, JOIN_INNER, outer->rows, inner->rows, shared, inner->partition);
    Frame *left = frame_side(vm, outer, pairs, 0);
    Frame *right = frame_side(vm, inner, pairs, 1);
    Frame *both = frame_with(vm, left, right->base.cls, right->columns);
    both->column_levels = right->column_levels;
    for (size_t i = 0; i < right->index.count; i++)
        PUSH(vm->heap, both->index, right->index.items[i]);
    for (size_t i = 0; i < right->order.count; i++)
        PUSH(vm->heap, both->order, right->order.items[i]);
    return both;
}

static bool has_unobserved(const GroupBy *by) {
    for (size_t i = 0; i < by->keys.count && by->options.keeps_unobserved; i++) {
        if (by->keys.items[i].dtype.kind == DT_CATEGORY)
            return true;
    }
    return false;
}

static Frame *all_combinations(Vm *vm, const GroupBy *by) {
    Frame *all = by->source->grouping ? frame_group(vm, by->source, (Cols){0}) : NULL;
    for (size_t i = 0; i < by->keys.count; i++) {
        Frame *values = possible_values(vm, by, by->keys.items[i]);
        if (!values)
            return NULL;
        all = all ? cross(vm, all, values) : values;
    }
    return by->options.unsorted ? in_order_of_appearance(vm, by, all) : all;
}

// Each reduction is a lookup by the keys, so seeking other rows' keys finds nothing for an empty group.
static Col looked_up(Vm *vm, const Grouping *grouping, const Frame *groups, Col col) {
    Exprs sought = identifying_keys(vm, groups, groups->index.count);
    col.expr = ir_substitute(vm->ir, col.expr, grouping->keys, sought);
    if (!expr_is_valid_over(vm->ir, col.expr, groups->rows))
        refuse(vm->context, "this aggregation over groups that may be empty");
    return col_may_gain_missing(vm, groups->rows, col);
}

Frame *groupby_collapse(Vm *vm, const GroupBy *by, const Class *cls, Cols reduced) {
    const Frame *groups = by->options.all_groups;
    bool are_observed = !groups && !has_unobserved(by);
    if (!groups)
        groups = are_observed ? groupby_observed(vm, by) : all_combinations(vm, by);
    Frame *result = py_failed(vm) ? NULL : frame_with(vm, groups, cls, reduced);
    const Grouping *grouping = groupby_split(vm, by, by->source)->grouping;
    for (size_t i = 0; result && i < reduced.count; i++) {
        Col col = reduced.items[i];
        result->columns.items[i] = are_observed ? col_with(col, grouping_collapse(vm, grouping, col.expr))
                                                : looked_up(vm, grouping, groups, col);
    }
    return result;
}

Value *groupby_result(Vm *vm, const GroupBy *by, Frame *result) {
    if (!result || py_failed(vm) || !by->options.keys_as_columns)
        return frame_result(vm, result);
    Frame *table = frame_with(vm, result, &frame_class, result->columns);
    // A key gives way to a column of the same name.
    Frame *keyed = frame_copy(vm, table);
    keyed->index.count = 0;
    for (size_t i = 0; i < by->keys.count; i++) {
        Col key = table->index.items[i];
        if (py_is_none(col_label(vm, key)) || cols_find(vm, table->columns, key.label) < 0)
            PUSH(vm->heap, keyed->index, key);
    }
    if (keyed->index.count)
        keyed = frame_reset_index(vm, keyed);
    if (keyed && table->index.count > by->keys.count)
        keyed->index = (Cols){table->index.items + by->keys.count, table->index.count - by->keys.count};
    else if (keyed)
        frame_renumber(vm, keyed);
    return frame_result(vm, keyed);
}

Value *groupby_result_like(Vm *vm, const GroupBy *by, const Frame *like, Cols reduced) {
    Frame *result = groupby_collapse(vm, by, like->base.cls, reduced);
    if (result)
        result->column_levels = like->column_levels;
    return groupby_result(vm, by, result);
}

Frame *groupby_broadcast(Vm *vm, const GroupBy *by, const Frame *like, Cols cols) {
    const Expr *included = groupby_includes(vm, by);
    Frame *result = frame_with(vm, by->source, like->base.cls, cols);
    result->column_levels = like->column_levels;
    for (size_t i = 0; i < cols.count; i++) {
        Col col = col_with(cols.items[i], ir_only_if(vm->ir, included, cols.items[i].expr));
        result->columns.items[i] = col_float_if(vm, col, result->rows, IR(vm->ir, NOT, included));
    }
    return result;
}

Frame *groupby_ungroup(Vm *vm, const GroupBy *by, const Frame *each) {
    Frame *all = frame_copy(vm, each);
    if (all) {
        all->grouping = by->source->grouping;
        all->partition.count = by->source->partition.count;
    }
    return all;
}

Frame *groupby_label(Vm *vm, const GroupBy *by, const Frame *each) {
    Frame *all = groupby_ungroup(vm, by, each);
    if (!all)
        return NULL;
    all->index = (Cols){0};
    all->freq = NULL;
    for (size_t i = 0; i < by->keys.count; i++)
        PUSH(vm->heap, all->index,
             col_with(by->keys.items[i], each->partition.items[all->partition.count + i]));
    for (size_t i = 0; i < each->index.count; i++)
        PUSH(vm->heap, all->index, each->index.items[i]);
    return all;
}

// A column of literal rows whose cells are reductions, over `stacked`, which pairs those rows with groups.
static Col stacked_cells(Vm *vm, const GroupBy *by, const Frame *literal, Col col, const Frame *stacked) {
    Ir *ir = vm->ir;
    Cols cells = {0};
    if (!frame_literal_cells(vm, literal, col, &cells)) {
        refuse(vm->context, "rearranging a Series of each group's aggregates");
        return col_failed(vm);
    }
    const Frame *groups = groupby_collapse(vm, by, &frame_class, cells);
    if (!groups || cells.count == 0)
        return col_with(col, ir_missing(ir, col.expr->type));
    cols_unify(vm, groups->columns);
    Exprs choices = {0};
    PUSH(vm->heap, choices, ir_side(ir, stacked->rows, 1, frame_position(vm, literal)));
    for (size_t i = 0; i < cells.count; i++)
        PUSH(vm->heap, choices, ir_side(ir, stacked->rows, 0, groups->columns.items[i].expr));
    return (Col){col.label, ir_call(ir, OP_CHOOSE, choices), groups->columns.items[0].dtype};
}

Frame *groupby_stack(Vm *vm, const GroupBy *by, const Frame *each) {
    if (!each || py_failed(vm))
        return NULL;
    if (each->grouping && each->partition.count == by->source->partition.count + by->keys.count)
        return in_group_order(vm, by, groupby_label(vm, by, each));
    const Frame *groups = groupby_collapse(vm, by, &frame_class, (Cols){0});
    if (!groups)
        return NULL;
    Frame *stacked = cross(vm, groups, frame_with(vm, each, each->base.cls, (Cols){0}));
    for (size_t i = 0; i < each->columns.count; i++)
        PUSH(vm->heap, stacked->columns, stacked_cells(vm, by, each, each->columns.items[i], stacked));
    return stacked;
}
