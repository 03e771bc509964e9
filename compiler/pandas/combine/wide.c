// From long to wide: unstacking, pivot and transposing. The data decides the columns.
#include "compiler/pandas/combine/combine.h"
#include "compiler/pandas/registry.h"
#include "compiler/pandas/select/choice.h"

static const Expr *has_label(Vm *vm, Cols levels, Value *label) {
    Exprs matches = {0};
    for (size_t i = 0; i < levels.count; i++)
        PUSH(vm->heap, matches,
             level_matches(vm, levels.items[i], levels.count > 1 ? items_of(label).items[i] : label));
    return ir_all(vm->ir, matches);
}

static const Expr *count_labels(Vm *vm, const Rel *rows, const Expr *labels) {
    return REDUCE(vm, frame_new(vm, rows, (Order){0}), COUNT_DISTINCT, labels);
}

// True if the graph alone shows it.
static bool has_every_label(const Frame *frame, const Level *level) {
    return frame->rows == level->rows ||
           (frame->rows->kind == REL_GROUP && frame->rows->inputs.items[0] == level->rows);
}

static bool puts_missing_first(Col level) {
    return !level.dtype.level || !level.dtype.level->holds_missing;
}

// The rows in which a level's labels first appear in the order that they are to have. NULL if that is sorted.
static const Frame *precedence_of(Vm *vm, const Frame *frame, Col col, LabelOrder order) {
    const Level *level = col.dtype.level;
    bool lacks_some = false;
    if (order == LABELS_AS_MADE && level && !has_every_label(frame, level))
        ask_bool(vm,
                 IR(vm->ir, LESS, count_labels(vm, frame->rows, col.expr),
                    count_labels(vm, level->rows, level->labels)),
                 &lacks_some);
    if (order == LABELS_AS_THEY_APPEAR || lacks_some)
        return frame_series(vm, frame, col);
    if (order == LABELS_SORTED || !level || level->order.count == 0)
        return NULL;
    return frame_series(vm, frame_new(vm, level->rows, level->order), col_with(col, level->labels));
}

// Sorts `sought` by where each label first appears in the Series, with a missing one first if it `is_lifted`.
static void order_by_precedence(Vm *vm, Order *order, const Frame *series, Col sought, bool is_lifted) {
    Frame *distinct = frame_group(vm, series, series->columns);
    if (!distinct)
        return;
    Col first =
        col_of(ir_aggregate(vm->ir, distinct->rows, (Fold){FOLD_MIN, EXPRS(frame_position(vm, series))}));
    first = frame_lookup(vm, distinct, distinct->index, first, COLS(sought), (Complaint){0});
    const Expr *key = is_lifted && puts_missing_first(sought)
                          ? ir_only_if(vm->ir, ir_is_known(vm->ir, sought.expr), first.expr)
                          : first.expr;
    PUSH(vm->heap, *order, (SortKey){key, .missing_first = true});
}

// One level's labels have its own order, with a missing one first. Those of several come as they first
// appear.
static bool unstacked_labels(Vm *vm, const Frame *frame, Cols levels, LabelOrder order, Values *labels) {
    if (!frame_distinct_labels(vm, frame, levels, true, labels))
        return false;
    const Frame *precedence = levels.count == 1 ? precedence_of(vm, frame, levels.items[0], order) : NULL;
    if (levels.count == 1 && !precedence) {
        bool is_lifted = puts_missing_first(levels.items[0]);
        for (size_t i = labels->count; is_lifted && i-- > 1 && value_is_missing(labels->items[i]);) {
            Value *missing = labels->items[i];
            labels->items[i] = labels->items[i - 1];
            labels->items[i - 1] = missing;
        }
        return !py_failed(vm);
    }
    Frame *distinct = frame_group(vm, frame, levels);
    Order keys = {0};
    if (precedence)
        order_by_precedence(vm, &keys, precedence, distinct->index.items[0], order == LABELS_AS_MADE);
    else
        PUSH(vm->heap, keys,
             (SortKey){
                 ir_aggregate(vm->ir, distinct->rows, (Fold){FOLD_MIN, EXPRS(frame_position(vm, frame))})});
    distinct = frame_sort(vm, distinct, keys);
    return distinct && frame_label_values(vm, distinct, distinct->index, FETCH_COLUMNS, labels);
}

static Col unstacked_cell(Vm *vm, const Frame *groups, Col col, const Expr *matches, Value *fill) {
    Ir *ir = vm->ir;
    // There is one such row at most, and the greatest needs no sort.
    bool is_ordered =
        col.expr->type != TYPE_OPAQUE && col.expr->type != TYPE_BYTES && !type_is_list(col.expr->type);
    col.expr =
        ir_aggregate(ir, groups->rows, (Fold){is_ordered ? FOLD_MAX : FOLD_FIRST, EXPRS(col.expr), matches});
    if (!fill)
        return col;
    Cols pair = COLS(col, col_of_value(vm, fill));
    cols_unify(vm, pair);
    const Expr *found = ir_aggregate(ir, groups->rows, (Fold){FOLD_COUNT_ROWS, .filter = matches});
    return col_with(pair.items[0],
                    ir_if(ir, IR(ir, GREATER, found, ir_int(ir, 0)), pair.items[0].expr, pair.items[1].expr));
}

static bool check_unique_index(Vm *vm, const Frame *frame) {
    return frame_check_unique_labels(vm, frame, "Index contains duplicate entries, cannot reshape") ||
           context_hint(vm->context, "pivot_table aggregates them");
}

// A row for each combination of the levels that stay.
static Frame *unstacked_rows(Vm *vm, const Frame *frame, Cols kept, LabelOrder order) {
    Frame *groups = frame_group(vm, frame, kept);
    Order keys = {0};
    for (size_t i = 0; groups && i < kept.count; i++) {
        const Frame *precedence = precedence_of(vm, frame, kept.items[i], order);
        SortKey sorted = groups->order.items[i];
        sorted.missing_first = puts_missing_first(kept.items[i]);
        if (precedence)
            order_by_precedence(vm, &keys, precedence, groups->index.items[i], order == LABELS_AS_MADE);
        else
            PUSH(vm->heap, keys, sorted);
    }
    if (groups)
        groups->order = keys;
    return py_failed(vm) ? NULL : groups;
}

Frame *frame_unstack(Vm *vm, const Frame *frame, Values levels, Value *fill, LabelOrder order) {
    Ir *ir = vm->ir;
    if (!frame)
        return NULL;
    Cols moved = {0};
    Cols kept = {0};
    bool *is_moved = NEW_ARRAY(vm->heap, bool, frame->index.count);
    for (size_t i = 0; i < levels.count; i++) {
        ptrdiff_t level = frame_level(vm, frame, levels.items[i]);
        if (level < 0)
            return NULL;
        is_moved[level] = true;
        PUSH(vm->heap, moved, frame->index.items[level]);
    }
    for (size_t i = 0; i < frame->index.count; i++) {
        if (!is_moved[i])
            PUSH(vm->heap, kept, frame->index.items[i]);
    }
    Values labels = {0};
    if (kept.count == 0)
        refuse(vm->context, "unstacking every level");
    if (!check_unique_index(vm, frame) || !unstacked_labels(vm, frame, moved, order, &labels))
        return NULL;
    Frame *result = unstacked_rows(vm, frame, kept, order);
    if (!result)
        return NULL;
    const Expr *size = ir_aggregate(ir, result->rows, (Fold){FOLD_COUNT_ROWS});
    const Expr *has_gap = fill ? ir_bool(ir, false) : IR(ir, LESS, size, ir_int(ir, (int64_t)labels.count));
    bool is_table = is_dataframe(&frame->base);
    for (size_t i = 0; i < frame->columns.count; i++) {
        Col col = frame->columns.items[i];
        for (size_t j = 0; j < labels.count; j++) {
            Value *label = labels.items[j];
            Col cell = col_float_if(vm, unstacked_cell(vm, result, col, has_label(vm, moved, label), fill),
                                    result->rows, has_gap);
            label = is_table
                        ? labels_joined(vm, col.label, frame->column_levels.count > 1, label, moved.count > 1)
                        : label;
            PUSH(vm->heap, result->columns, col_labelled(cell, label));
        }
    }
    result->column_levels = is_table ? frame_column_level_names(vm, frame) : NO_VALUES;
    for (size_t i = 0; i < moved.count; i++)
        PUSH(vm->heap, result->column_levels, col_label(vm, moved.items[i]));
    result->label_sources = frame->label_sources;
    frame_note_label_sources(vm, result, moved);
    return py_failed(vm) ? NULL : result;
}

static Value *pivot(Vm *vm, const Call *call) {
    Frame *frame = as_frame(call->self ? call->self : arg(call, "data"));
    if (!frame || !arg(call, "columns"))
        return py_raise(vm, "TypeError", "pivot needs a DataFrame and `columns`");
    Values columns = arg_labels(vm, call, "columns");
    Values keys = arg_labels(vm, call, "index");
    Values levels = {0};
    for (size_t i = 0; i < columns.count; i++) {
        PUSH(vm->heap, keys, columns.items[i]);
        PUSH(vm->heap, levels, py_int(vm, (int64_t)i - (int64_t)columns.count));
    }
    Value *values = arg(call, "values");
    Keywords options =
        KEYWORDS(KEYWORD("append", py_bool(vm, !arg(call, "index"))), KEYWORD("drop", py_bool(vm, !values)));
    frame = frame_must_be_whole(vm, frame, "pivot")
                ? frame_call(vm, frame, "set_index", VALUES(py_list(vm, keys)), options)
                : NULL;
    if (frame && values)
        frame = as_frame(frame_get_item(vm, &frame->base, values));
    if (frame && values)
        cols_unify(vm, frame->columns);
    return frame_result(vm, frame_unstack(vm, frame, levels, NULL, LABELS_SORTED));
}

// The cells of a column. Those of literal rows stay symbolic.
static bool cells_of(Vm *vm, const Frame *frame, Cols cols, Cols *columns) {
    bool are_literal = true;
    for (size_t i = 0; i < cols.count && are_literal; i++)
        are_literal = frame_literal_cells(vm, frame, cols.items[i], &columns[i]);
    Table table;
    if (are_literal || !frame_fetch(vm, frame, cols, FETCH_VALUES, "the frame is transposed", &table))
        return !py_failed(vm);
    for (size_t i = 0; i < cols.count; i++) {
        columns[i] = (Cols){0};
        for (size_t row = 0; row < table.length; row++)
            PUSH(vm->heap, columns[i],
                 col_with(cols.items[i], ir_constant(vm->ir, column_get(vm->heap, &table.columns[i], row))));
    }
    return true;
}

static Value *transpose(Vm *vm, const Call *call) {
    if (is_vector(call->self))
        return call->self;
    Frame *frame = frame_copy(vm, self_frame(call));
    Cols *columns = NEW_ARRAY(vm->heap, Cols, frame->columns.count);
    Values labels = {0};
    cols_unify(vm, frame->columns);
    if (!frame_label_values(vm, frame, frame->index, FETCH_VALUES, &labels) ||
        !frame_width_fits(vm, labels.count) || !cells_of(vm, frame, frame->columns, columns))
        return NULL;
    Frame *result = frame_with(vm, frame_column_index(vm, frame), frame->base.cls, (Cols){0});
    for (size_t row = 0; row < labels.count; row++) {
        Cols cells = {0};
        for (size_t i = 0; i < frame->columns.count; i++)
            PUSH(vm->heap, cells, columns[i].items[row]);
        PUSH(vm->heap, result->columns, col_labelled(col_of_cells(vm, cells), labels.items[row]));
    }
    result->column_levels = frame_labels(vm, &(Frame){.columns = frame->index});
    frame_note_label_sources(vm, result, frame->index);
    return frame_result(vm, result);
}

const Method wide_functions[] = {
    {"pivot", "data, index = None, columns = None, values = None", pivot},
    {0},
};

const Method wide_methods[] = {
    {"pivot", "index = None, columns = None, values = None", pivot, ON_FRAME},
    {"T", "", transpose, ON_ALL | METHOD_PROPERTY},
    {"transpose", "*, copy: ignored = None", transpose, ON_ALL},
    {0},
};
