// From wide to long: melt, stack, explode and repeat. Each reads its input once.
#include "compiler/pandas/combine/combine.h"
#include "compiler/pandas/registry.h"
#include "compiler/pandas/select/select.h"

Frame *frame_repeated(Vm *vm, const Frame *frame, size_t count, const Expr **copy) {
    Ir *ir = vm->ir;
    const Rel *copies = ir_rows(ir, (int64_t)count);
    const Rel *join = ir_join(ir, JOIN_INNER, frame->rows, copies, NO_EXPRS, NO_EXPRS);
    Frame *repeated = frame_side(vm, frame, join, 0);
    *copy = ir_side(ir, join, 1, ir_position(ir, copies));
    PUSH(vm->heap, repeated->order, (SortKey){*copy});
    return repeated;
}

Col cols_choose(Vm *vm, Cols cols, const Expr *choice) {
    if (cols.count == 0)
        return col_of(ir_missing(vm->ir, TYPE_NULL));
    Cols unified = {arena_copy(vm->heap, cols.items, cols.count * sizeof(Col)), cols.count};
    cols_unify(vm, unified);
    Exprs operands = {0};
    PUSH(vm->heap, operands, choice);
    for (size_t i = 0; i < unified.count; i++)
        PUSH(vm->heap, operands, unified.items[i].expr);
    return (Col){NULL, ir_call(vm->ir, OP_CHOOSE, operands), unified.items[0].dtype};
}

// The level number `level` of the label that `choice` numbers; a label that is no tuple has only level 0.
static Col chosen_label(Vm *vm, Values labels, bool have_parts, size_t level, const Expr *choice) {
    Cols cells = {0};
    for (size_t i = 0; i < labels.count; i++)
        PUSH(vm->heap, cells,
             col_of_value(vm, have_parts ? items_of(labels.items[i]).items[level] : labels.items[i]));
    return cols_choose(vm, cells, choice);
}

static Value *melt(Vm *vm, const Call *call) {
    Value *given = call->self ? call->self : arg_or_none(call, "frame");
    Frame *frame = is_dataframe(given) ? as_frame(given) : NULL;
    Cols kept = {0};
    Cols listed = {0};
    if (!frame)
        return py_raise(vm, "TypeError", "melt needs a DataFrame");
    if (arg(call, "col_level")) {
        Frame *level = frame_call(vm, frame_column_index(vm, frame), "get_level_values",
                                  VALUES(arg(call, "col_level")), NO_KEYWORDS);
        frame = frame_copy(vm, frame);
        if (!level || !frame_relabel(vm, frame, &level->base))
            return NULL;
    }
    if (!frame_must_be_whole(vm, frame, "melt") ||
        !frame_columns(vm, frame, arg_list(call, "id_vars"), &kept) ||
        !frame_columns(vm, frame, arg_list(call, "value_vars"), &listed))
        return NULL;
    if (cols_find(vm, frame->columns, arg(call, "value_name")) >= 0)
        return py_raise(vm, "ValueError", "value_name (%s) cannot match an element in the DataFrame columns.",
                        py_show(vm, arg(call, "value_name")));
    Cols all = kept;
    Cols candidates = listed.count ? listed : frame->columns;
    for (size_t i = 0; i < candidates.count; i++) {
        if (cols_find(vm, kept, candidates.items[i].label) < 0)
            PUSH(vm->heap, all, candidates.items[i]);
    }
    const Expr *copy = NULL;
    Frame *result =
        frame_repeated(vm, frame_with(vm, frame, &frame_class, all), all.count - kept.count, &copy);
    Cols melted = {result->columns.items + kept.count, all.count - kept.count};
    Cols columns = {result->columns.items, kept.count};
    Values names = arg(call, "var_name") ? arg_list(call, "var_name") : frame_column_level_names(vm, frame);
    bool has_levels = frame->column_levels.count > 1;
    for (size_t i = 0; i < names.count && i < frame_column_level_names(vm, frame).count; i++) {
        Value *name = !py_is_none(names.items[i]) ? names.items[i]
                      : has_levels                ? py_strf(vm, "variable_%zu", i)
                                                  : py_cstr(vm, "variable");
        Col labels = chosen_label(vm, frame_labels(vm, &(Frame){.columns = melted}), has_levels, i, copy);
        PUSH(vm->heap, columns, col_labelled(frame_as_column_level(vm, frame, i, labels), name));
    }
    PUSH(vm->heap, columns, col_labelled(cols_choose(vm, melted, copy), arg(call, "value_name")));
    result = frame_with(vm, frame_sort(vm, result, order_by(vm, COLS(col_of(copy)))), &frame_class, columns);
    result->column_levels = NO_VALUES;
    result->sorted = false;
    if (arg_bool(call, "ignore_index"))
        frame_renumber(vm, result);
    return frame_result(vm, result);
}

// The labels' parts at the flagged levels, or at the others, each as a tuple.
static Values parts_at(Vm *vm, const Frame *frame, const bool *is_stacked, bool wanted) {
    size_t depth = frame_column_level_names(vm, frame).count;
    Values result = {0};
    for (size_t i = 0; i < frame->columns.count; i++) {
        Value *label = col_label(vm, frame->columns.items[i]);
        Values parts = {0};
        for (size_t level = 0; level < depth; level++) {
            if (is_stacked[level] == wanted)
                PUSH(vm->heap, parts, depth > 1 ? items_of(label).items[level] : label);
        }
        PUSH(vm->heap, result, py_tuple(vm, parts));
    }
    return result;
}

static size_t position_in(Vm *vm, Values *distinct, Value *label) {
    for (size_t i = 0; i < distinct->count; i++) {
        if (labels_equal(vm, distinct->items[i], label))
            return i;
    }
    PUSH(vm->heap, *distinct, label);
    return distinct->count - 1;
}

// Moves the flagged column levels to the end of the index. `*copy` numbers their labels.
static Frame *stacked(Vm *vm, const Frame *frame, const bool *is_stacked, const Expr **copy) {
    Values inner = parts_at(vm, frame, is_stacked, true);
    Values outer = parts_at(vm, frame, is_stacked, false);
    Values rows = {0};
    Values columns = {0};
    for (size_t i = 0; i < inner.count; i++) {
        position_in(vm, &rows, inner.items[i]);
        position_in(vm, &columns, outer.items[i]);
    }
    Frame *result = frame_repeated(vm, frame, rows.count, copy);
    Col *grid = NEW_ARRAY(vm->heap, Col, rows.count * columns.count);
    for (size_t i = 0; i < rows.count * columns.count; i++)
        grid[i] = col_of(ir_missing(vm->ir, TYPE_NULL));
    for (size_t i = 0; i < inner.count; i++)
        grid[position_in(vm, &columns, outer.items[i]) * rows.count +
             position_in(vm, &rows, inner.items[i])] = result->columns.items[i];
    Values names = frame_column_level_names(vm, frame);
    result->columns = (Cols){0};
    result->column_levels = NO_VALUES;
    for (size_t level = 0, moved = 0; level < names.count; level++) {
        if (!is_stacked[level]) {
            PUSH(vm->heap, result->column_levels, names.items[level]);
            continue;
        }
        Col labels = frame_as_column_level(vm, frame, level, chosen_label(vm, rows, true, moved++, *copy));
        PUSH(vm->heap, result->index, col_labelled(labels, names.items[level]));
    }
    for (size_t i = frame->index.count > 1 ? frame->index.count : 0; i < result->index.count; i++)
        frame_make_level(vm, result, i, i >= frame->index.count && names.count > 1);
    for (size_t i = 0; i < columns.count; i++) {
        Col col = cols_choose(vm, (Cols){grid + i * rows.count, rows.count}, *copy);
        Values parts = items_of(columns.items[i]);
        col = inner.count < rows.count * columns.count ? col_may_gain_missing(vm, result->rows, col) : col;
        PUSH(vm->heap, result->columns,
             col_labelled(col, parts.count == 0   ? NULL
                               : parts.count == 1 ? parts.items[0]
                                                  : columns.items[i]));
    }
    if (result->column_levels.count)
        return result;
    return frame_series(vm, result,
                        columns.count ? result->columns.items[0] : col_of(ir_missing(vm->ir, TYPE_NULL)));
}

static Value *stack(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    Frame *labels = frame_column_index(vm, frame);
    bool *is_stacked = NEW_ARRAY(vm->heap, bool, labels->index.count);
    Values levels = arg_list(call, "level");
    ptrdiff_t previous = -1;
    for (size_t i = 0; i < levels.count; i++) {
        ptrdiff_t level = frame_level(vm, labels, levels.items[i]);
        if (level <= previous)
            return py_refuse(vm, "stacking levels out of their order");
        is_stacked[level] = true;
        previous = level;
    }
    const Expr *copy = NULL;
    Frame *result = stacked(vm, frame, is_stacked, &copy);
    if (arg_bool(call, "dropna"))
        result = frame_call(vm, result, "dropna", NO_VALUES, KEYWORDS(KEYWORD("how", py_cstr(vm, "all"))));
    return frame_result(vm, result);
}

// With one index level there is nothing left to index rows by, so `unstack` stacks the columns in front of
// it.
static Value *unstack(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    if (frame->index.count > 1)
        return frame_result(
            vm, frame_unstack(vm, frame, arg_list(call, "level"), arg(call, "fill_value"), LABELS_AS_MADE));
    if (!is_dataframe(call->self))
        return py_raise(vm, "ValueError", "index must be a MultiIndex to unstack");
    size_t depth = frame_column_level_names(vm, frame).count;
    bool *is_stacked = NEW_ARRAY(vm->heap, bool, depth);
    for (size_t i = 0; i < depth; i++)
        is_stacked[i] = true;
    const Expr *copy = NULL;
    Frame *result = stacked(vm, frame, is_stacked, &copy);
    Cols levels = {result->index.items + 1, depth};
    PUSH(vm->heap, levels, result->index.items[0]);
    result->index = levels;
    return frame_result(vm, frame_sort(vm, result, order_by(vm, COLS(col_of(copy)))));
}

static Value *explode(Vm *vm, const Call *call) {
    Ir *ir = vm->ir;
    const Frame *frame = self_frame(call);
    Frame *result = frame_copy(vm, frame);
    Cols lists = frame->columns;
    if (is_dataframe(call->self) && !frame_columns(vm, frame, arg_labels(vm, call, "column"), &lists))
        return NULL;
    if (lists.count == 0 || lists.items[0].dtype.kind == DT_OBJECT)
        return py_refuse(vm, "explode of a column that mixes lists with other values");
    const Expr *first = lists.items[0].expr;
    if (type_is_list(first->type)) {
        result->rows = ir_unnest(ir, frame->rows, first);
        PUSH(vm->heap, result->order, (SortKey){ir_position(ir, result->rows)});
    }
    for (size_t i = 0; i < result->columns.count && type_is_list(first->type); i++) {
        Col *col = &result->columns.items[i];
        if (cols_find(vm, lists, col->label) < 0)
            continue;
        const Expr *differs =
            IR(ir, NOT, IR(ir, SAME, IR(ir, LIST_LENGTH, col->expr), IR(ir, LIST_LENGTH, first)));
        const Expr *element =
            col->expr == first
                ? ir_element(ir, result->rows)
                : frame_check(vm, frame, IR(ir, LIST_GET, col->expr, ir_position(ir, result->rows)),
                              ir_only_if(ir, differs, ir_bool(ir, true)),
                              (Complaint){"ValueError", "columns must have matching element counts"});
        *col = col_computed(*col, element);
    }
    if (arg_bool(call, "ignore_index"))
        frame_renumber(vm, result);
    return frame_result(vm, result);
}

// Each row as many times as a number, or a column of numbers, says.
static Value *repeat(Vm *vm, const Call *call) {
    Ir *ir = vm->ir;
    const Frame *frame = self_frame(call);
    Col counts =
        frame_align(vm, frame_with(vm, frame, &array_class, frame->columns), arg_or_none(call, "repeats"));
    int64_t most = 0;
    if (counts.dtype.kind != DT_INT)
        return py_raise(vm, "TypeError", "repeats must be integers");
    if (!ask_int(vm, counts.expr->varies ? REDUCE(vm, frame, MAX, counts.expr) : counts.expr, &most))
        return NULL;
    const Expr *copy = NULL;
    Frame *result = frame_repeated(vm, frame, most > 0 ? (size_t)most : 0, &copy);
    return frame_result(
        vm, frame_filter(vm, result, IR(ir, LESS, copy, ir_side(ir, result->rows, 0, counts.expr))));
}

#define MELT_PARAMETERS                                                                                      \
    "id_vars: list = None, value_vars: list = None, var_name: list = None, value_name = 'value', "           \
    "col_level = None, ignore_index: bool = True"

const Method long_functions[] = {
    {"melt", "frame, " MELT_PARAMETERS, melt},
    {0},
};

const Method long_methods[] = {
    {"melt", MELT_PARAMETERS, melt, ON_FRAME},
    {"stack", "level: list = -1, dropna: bool = False, sort: refused = None, future_stack: refused = True",
     stack, ON_FRAME},
    {"unstack", "level: list = -1, fill_value = None, sort: refused = True", unstack, ON_BOTH},
    {"explode", "column, ignore_index: bool = False", explode, ON_FRAME | PER_GROUP},
    {"explode", "ignore_index: bool = False", explode, ON_SERIES | PER_GROUP},
    {"repeat", "repeats, axis: refused = None", repeat, ON_VECTOR},
    {0},
};
