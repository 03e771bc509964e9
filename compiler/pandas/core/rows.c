// Choosing, ordering and grouping a frame's rows.
#include "compiler/pandas/core/frame.h"

const Expr *frame_position(Vm *vm, const Frame *frame) {
    Ir *ir = vm->ir;
    if (frame->rows->kind == REL_ROWS && !frame->grouping && frame->order.count) {
        SortKey first = frame->order.items[0];
        if (first.value == ir_position(ir, frame->rows) && !first.descending)
            return first.value;
    }
    return IR(ir, SUBTRACT, frame_window(vm, frame, (Fold){FOLD_ROW_NUMBER}), ir_int(ir, 1));
}

// The window behind what `frame_position` made, or NULL for any other expression.
static const Expr *numbering_of(const Expr *position) {
    if (position->kind == EXPR_CALL && position->op == OP_SUBTRACT && !position->args.items[1]->varies)
        position = position->args.items[0];
    bool numbers_rows = position->kind == EXPR_WINDOW && position->fold->kind == FOLD_ROW_NUMBER;
    return numbers_rows && position->fold->partition.count == 0 ? position : NULL;
}

void frame_renumber(Vm *vm, Frame *frame) {
    frame->index = (Cols){0};
    frame->freq = NULL;
    PUSH(vm->heap, frame->index, col_of(frame_position(vm, frame)));
}

void frame_make_level(Vm *vm, Frame *frame, size_t level, bool are_sorted) {
    Col *col = &frame->index.items[level];
    col->dtype.level = NULL;
    if (!frame->grouping && frame->index.count > 1)
        *col =
            col_as_level(vm, *col, (Level){frame->rows, col->expr, are_sorted ? (Order){0} : frame->order});
}

bool frame_has_default_index(Vm *vm, const Frame *frame) {
    return frame->index.count == 1 && frame->index.items[0].expr == frame_position(vm, frame);
}

static bool keys_identify_rows_of(Vm *vm, const Rel *rows, Exprs keys) {
    for (size_t i = 0; i < keys.count; i++) {
        const Expr *numbering = numbering_of(keys.items[i]);
        if (numbering && numbering->rel == rows)
            return true;
    }
    if (rows->kind == REL_ROWS)
        return exprs_contain(keys, ir_position(vm->ir, rows));
    bool covered = rows->kind == REL_GROUP || (rows->kind == REL_SCAN && rows->source->key.count);
    for (size_t i = 0; covered && rows->kind == REL_GROUP && i < rows->keys.count; i++)
        covered = exprs_contain(keys, ir_group_key(vm->ir, rows, i));
    for (size_t i = 0; covered && rows->kind == REL_SCAN && i < rows->source->key.count; i++)
        covered = exprs_contain(keys, ir_field(vm->ir, rows, rows->source->key.items[i]));
    return covered;
}

bool keys_are_known_unique(Vm *vm, const Rel *rows, Exprs keys) {
    while (!keys_identify_rows_of(vm, rows, keys)) {
        if (rows->kind != REL_FILTER && rows->kind != REL_LIMIT)
            return false;
        rows = rel_parent(rows);
    }
    return true;
}

void order_add(Vm *vm, Order *order, Col col, bool descending, bool missing_first) {
    const Expr *numbering = numbering_of(col.expr);
    if (!numbering) {
        PUSH(vm->heap, *order, (SortKey){col_sort_value(vm, col), descending, missing_first});
        return;
    }
    // Sorting by a row number is sorting by what numbered the rows, which needs no window.
    Order keys = descending ? order_reversed(vm, numbering->fold->order) : numbering->fold->order;
    for (size_t i = 0; i < keys.count; i++)
        PUSH(vm->heap, *order, keys.items[i]);
}

Order order_by(Vm *vm, Cols cols) {
    Order order = {0};
    for (size_t i = 0; i < cols.count; i++)
        order_add(vm, &order, cols.items[i], false, false);
    return order;
}

Order order_reversed(Vm *vm, Order order) {
    Order reversed = {0};
    for (size_t i = 0; i < order.count; i++) {
        SortKey key = order.items[i];
        PUSH(vm->heap, reversed, (SortKey){key.value, !key.descending, !key.missing_first});
    }
    return reversed;
}

Frame *frame_sort(Vm *vm, const Frame *frame, Order keys) {
    Frame *sorted = frame_copy(vm, frame);
    if (!sorted)
        return NULL;
    sorted->order = (Order){0};
    sorted->freq = NULL;
    Exprs used = {0};
    for (size_t i = 0; i < keys.count + frame->order.count; i++) {
        SortKey key = i < keys.count ? keys.items[i] : frame->order.items[i - keys.count];
        if (!key.value->varies || exprs_contain(used, key.value))
            continue;
        PUSH(vm->heap, used, key.value);
        PUSH(vm->heap, sorted->order, key);
    }
    return sorted;
}

Frame *frame_filter(Vm *vm, const Frame *frame, const Expr *condition) {
    Frame *kept = frame_copy(vm, frame);
    if (kept) {
        kept->rows = ir_filter(vm->ir, frame->rows, condition);
        kept->freq = NULL;
    }
    return kept;
}

Frame *frame_limit(Vm *vm, const Frame *frame, int64_t offset, int64_t count) {
    Ir *ir = vm->ir;
    if (!frame)
        return NULL;
    if (frame->grouping) {
        const Expr *past = IR(ir, SUBTRACT, frame_position(vm, frame), ir_int(ir, offset));
        const Expr *within = count < 0 ? ir_bool(ir, true) : IR(ir, LESS, past, ir_int(ir, count));
        return frame_filter(vm, frame, IR(ir, AND, IR(ir, GREATER_EQUAL, past, ir_int(ir, 0)), within));
    }
    Frame *kept = frame_copy(vm, frame);
    kept->rows = ir_limit(ir, frame->rows, frame->order, offset, count);
    return kept;
}

Frame *frame_group(Vm *vm, const Frame *frame, Cols keys) {
    if (!frame)
        return NULL;
    Exprs all_keys = frame->partition;
    all_keys.capacity = 0;
    for (size_t i = 0; i < keys.count; i++)
        PUSH(vm->heap, all_keys, keys.items[i].expr);
    Frame *groups = NEW_VALUE(vm, Frame, &frame_class);
    groups->rows = ir_group(vm->ir, frame->rows, all_keys);
    groups->grouping = frame->grouping;
    for (size_t i = 0; i < all_keys.count; i++) {
        const Expr *key = ir_group_key(vm->ir, groups->rows, i);
        if (i < frame->partition.count)
            PUSH(vm->heap, groups->partition, key);
        else
            PUSH(vm->heap, groups->index, col_with(keys.items[i - frame->partition.count], key));
    }
    for (size_t i = 0; i < groups->index.count; i++) {
        // pandas leaves keys that cannot be compared in an order of its own; any fixed one will do.
        Col key = groups->index.items[i];
        order_add(vm, &groups->order, key.dtype.kind == DT_OBJECT ? col_of(key.expr) : key, false, false);
    }
    return groups;
}

static void carry_across(Vm *vm, Cols cols, const Rel *join, size_t input) {
    bool is_optional = join->join == JOIN_FULL || (join->join == JOIN_LEFT && input == 1);
    const Expr *is_absent = IR(vm->ir, IS_MISSING, ir_side(vm->ir, join, input, ir_bool(vm->ir, true)));
    for (size_t i = 0; i < cols.count; i++) {
        Col col = col_with(cols.items[i], ir_side(vm->ir, join, input, cols.items[i].expr));
        cols.items[i] = is_optional ? col_float_if(vm, col, join, is_absent) : col;
    }
}

Frame *frame_side(Vm *vm, const Frame *frame, const Rel *join, size_t input) {
    Frame *side = frame_copy(vm, frame);
    if (!side)
        return NULL;
    side->rows = join;
    side->freq = NULL;
    carry_across(vm, side->columns, join, input);
    carry_across(vm, side->index, join, input);
    side->order = (Order){0};
    for (size_t i = 0; i < frame->order.count; i++) {
        SortKey key = frame->order.items[i];
        key.value = ir_side(vm->ir, join, input, key.value);
        PUSH(vm->heap, side->order, key);
    }
    side->partition = (Exprs){0};
    for (size_t i = 0; i < frame->partition.count; i++)
        PUSH(vm->heap, side->partition, ir_side(vm->ir, join, input, frame->partition.items[i]));
    return side;
}
