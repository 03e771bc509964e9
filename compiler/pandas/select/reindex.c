// Conforming a frame to new labels: reindex, asof and truncate.
#include "compiler/pandas/core/invoke.h"
#include "compiler/pandas/registry.h"
#include "compiler/pandas/select/choice.h"

Frame *frame_reindex(Vm *vm, const Frame *frame, const Frame *index, Value *fill) {
    Ir *ir = vm->ir;
    if (!frame || !index)
        return NULL;
    Frame *result = frame_with(vm, index, frame->base.cls, frame->columns);
    result->column_levels = frame->column_levels;
    if (index->index.count != frame->index.count) {
        refuse(vm->context, "reindexing with labels of other levels than the index");
        return NULL;
    }
    const Expr *is_there =
        ir_is_true(ir, frame_align_labels(vm, result, frame, col_of(ir_bool(ir, true))).expr);
    for (size_t i = 0; i < frame->columns.count; i++) {
        Col col = frame->columns.items[i];
        Col found = frame_align_labels(vm, result, frame, col);
        if (fill) {
            Cols pair = COLS(col_with(col, found.expr), col_of_value(vm, fill));
            cols_unify(vm, pair);
            found = col_with(pair.items[0], ir_if(ir, is_there, pair.items[0].expr, pair.items[1].expr));
        }
        result->columns.items[i] = found;
    }
    return result;
}

static Frame *reindex_columns(Vm *vm, const Frame *frame, Value *labels, Value *fill) {
    Frame *result = frame_with(vm, frame, &frame_class, (Cols){0});
    Values wanted = {0};
    if (!py_to_values(vm, labels, &wanted))
        return NULL;
    Col gap = fill ? col_of_value(vm, fill) : col_of(ir_missing(vm->ir, TYPE_FLOAT));
    for (size_t i = 0; i < wanted.count; i++) {
        Value *label =
            frame->column_levels.count > 1 ? wanted.items[i] : label_for_columns(vm, frame, wanted.items[i]);
        bool is_there = cols_find(vm, frame->columns, label) >= 0;
        PUSH(vm->heap, result->columns, is_there ? frame_column(vm, frame, label) : gap);
    }
    if (!frame_relabel(vm, result, as_frame(labels) ? labels : py_list(vm, wanted)))
        return NULL;
    if (labels->cls != &index_class &&
        frame->column_levels.count == (result->column_levels.count ? result->column_levels.count : 1))
        result->column_levels = frame->column_levels;
    return result;
}

// For each new label, the nearest old one at or before it, or with `backward` at or after it.
static Frame *nearest_labels(Vm *vm, const Frame *frame, const Frame *index, bool backward) {
    Ir *ir = vm->ir;
    Col old = frame->index.items[0];
    Col fresh = index->index.items[0];
    bool is_sorted = false;
    if (frame->index.count > 1 || !cols_make_comparable(vm, &old, &fresh) ||
        !ask_bool(vm, labels_are_monotonic(vm, frame, frame->index, false), &is_sorted) || !is_sorted) {
        refuse(vm->context, "reindex with a method, on an index that is not one rising level");
        return NULL;
    }
    const Rel *both = ir_union(ir, (Rels){(const Rel *[]){frame->rows, index->rows}, 2});
    const Expr *label = ir_merged(ir, both, EXPRS(old.expr, fresh.expr));
    const Rel *each = ir_group(ir, both, EXPRS(label));
    const Expr *known = ir_merged(ir, both, EXPRS(old.expr, ir_missing(ir, old.expr->type)));
    SortKey key = {ir_group_key(ir, each, 0), backward};
    Fold nearest = {FOLD_LAST_KNOWN, EXPRS(ir_aggregate(ir, each, (Fold){FOLD_MAX, EXPRS(known)})),
                    .order = {&key, 1}};
    const Expr *found =
        ir_lookup(ir, each, EXPRS(key.value), ir_window(ir, each, nearest), EXPRS(fresh.expr));
    return frame_with(vm, index, &index_class, COLS(col_with(old, found)));
}

static const Expr *as_number(Ir *ir, const Expr *label) {
    return label->type == TYPE_TIMESTAMP ? IR(ir, TO_MICROS, label) : label;
}

// The nearer of the old labels on either side of each new one; the later if they are as near.
static Frame *closest_labels(Vm *vm, const Frame *frame, const Frame *index) {
    Ir *ir = vm->ir;
    Frame *before = nearest_labels(vm, frame, index, false);
    Frame *after = nearest_labels(vm, frame, index, true);
    if (!before || !after)
        return NULL;
    const Expr *low = before->columns.items[0].expr;
    const Expr *high = after->columns.items[0].expr;
    const Expr *fresh = as_number(ir, index->index.items[0].expr);
    const Expr *is_low = IR(ir, LESS, IR(ir, SUBTRACT, fresh, as_number(ir, low)),
                            IR(ir, SUBTRACT, as_number(ir, high), fresh));
    return frame_like(
        vm, before, col_with(before->columns.items[0], ir_if(ir, is_low, low, IR(ir, COALESCE, high, low))));
}

// The old label that each new one takes its row from.
static Frame *source_labels(Vm *vm, const Frame *frame, Frame *index, const Call *call) {
    if (arg(call, "level")) {
        if (frame->index.count > 1 || index->index.count == 1 || arg(call, "method"))
            refuse(vm->context, "reindex with a level, other than from one level to several");
        ptrdiff_t level = frame_level(vm, index, arg(call, "level"));
        return py_failed(vm) ? NULL : frame_with(vm, index, &index_class, COLS(index->index.items[level]));
    }
    if (!arg(call, "method"))
        return index;
    if (arg_is(call, "method", "nearest"))
        return closest_labels(vm, frame, index);
    return nearest_labels(vm, frame, index,
                          arg_is(call, "method", "bfill") || arg_is(call, "method", "backfill"));
}

static Frame *reindex_rows(Vm *vm, const Frame *frame, Value *labels, const Call *call) {
    Frame *index = index_of(vm, labels);
    if (!index)
        return NULL;
    // Labels that are no Index or Series keep the old index's names.
    for (size_t i = 0; labels->cls != &index_class && !is_series(labels) && i < index->index.count &&
                       i < frame->index.count;
         i++)
        index->index.items[i].label = frame->index.items[i].label;
    Frame *result = frame_reindex(vm, frame, source_labels(vm, frame, index, call), arg(call, "fill_value"));
    if (result) {
        result->index = index->index;
        result->freq = index->freq;
    }
    return result;
}

static Value *reindex(Vm *vm, const Call *call) {
    Frame *frame = frame_copy(vm, self_frame(call));
    bool of_columns = arg(call, "axis") && arg_int(call, "axis") == 1;
    Value *columns = of_columns ? arg(call, "labels") : arg(call, "columns");
    Value *rows = !of_columns && arg(call, "labels") ? arg(call, "labels") : arg(call, "index");
    if (columns && (arg(call, "method") || arg(call, "level")))
        return py_refuse(vm, "reindex of columns with a method or a level");
    if (rows)
        frame = reindex_rows(vm, frame, rows, call);
    return frame_result(vm, frame && columns ? reindex_columns(vm, frame, columns, arg(call, "fill_value"))
                                             : frame);
}

static Value *reindex_like(Vm *vm, const Call *call) {
    Value *other = arg_or_none(call, "other");
    Keywords axes =
        KEYWORDS(KEYWORD("index", py_get_attribute(vm, other, STR("index"))), KEYWORD("columns", vm->none));
    if (is_dataframe(call->self) && !py_failed(vm))
        axes.items[1].value = py_get_attribute(vm, other, STR("columns"));
    return frame_result(vm, frame_call(vm, self_frame(call), "reindex", NO_VALUES, axes));
}

// Where the labels are times, text is read as one.
static Value *as_label_of(Vm *vm, const Frame *frame, Value *label) {
    if (frame->index.items[0].dtype.kind != DT_DATETIME || py_is_none(label))
        return label;
    return py_call_method(vm, vm_import(vm, STR("pandas")), "to_datetime", VALUES(label));
}

static Value *asof(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    Value *where = as_label_of(vm, frame, arg_or_none(call, "where"));
    bool is_sorted = false;
    if (!where || !ask_bool(vm, labels_are_monotonic(vm, frame, frame->index, false), &is_sorted))
        return NULL;
    if (!is_sorted)
        return py_raise(vm, "ValueError", "asof requires a sorted index");
    Keywords subset = KEYWORDS(KEYWORD("subset", arg(call, "subset")));
    Frame *known = frame_call(vm, frame, "dropna", NO_VALUES, arg(call, "subset") ? subset : NO_KEYWORDS);
    Frame *labels = index_of(vm, value_is_scalar(where) ? py_list(vm, VALUES(where)) : where);
    Frame *found = frame_call(vm, known, "reindex", VALUES(frame_result(vm, labels)),
                              KEYWORDS(KEYWORD("method", py_cstr(vm, "ffill"))));
    return found && value_is_scalar(where) ? frame_select(vm, found, py_int(vm, 0), NULL, BY_POSITION)
                                           : frame_result(vm, found);
}

static Value *truncate_labels(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    bool of_columns = arg(call, "axis") && arg_int(call, "axis") == 1;
    const Frame *labels = of_columns ? frame_column_index(vm, frame) : frame;
    Value *before = as_label_of(vm, labels, arg_or_none(call, "before"));
    Value *after = as_label_of(vm, labels, arg_or_none(call, "after"));
    const Expr *questions[] = {labels_are_monotonic(vm, labels, labels->index, false),
                               labels_are_monotonic(vm, labels, labels->index, true)};
    bool rises = false;
    bool falls = false;
    bool is_reversed = false;
    if (!before || !after || !ask_bool(vm, questions[0], &rises) || !ask_bool(vm, questions[1], &falls))
        return NULL;
    if (!rises && !falls)
        return py_raise(vm, "ValueError", "truncate requires a sorted index");
    if (!py_is_none(before) && !py_is_none(after) && py_less(vm, after, before, &is_reversed) && is_reversed)
        return py_raise(vm, "ValueError", "Truncate: %s must be after %s", py_show(vm, after),
                        py_show(vm, before));
    Value *slice = py_slice(vm, rises ? before : after, rises ? after : before, vm->none);
    return frame_select(vm, frame, of_columns ? whole_slice(vm) : slice, of_columns ? slice : NULL, BY_LABEL);
}

const Method reindex_methods[] = {
    {"reindex",
     "labels = None, *, index = None, columns = None, axis: axis = None, "
     "method: ffill|pad|bfill|backfill|nearest = None, copy: ignored = None, level = None, fill_value: lazy "
     "= None",
     reindex, ON_BOTH},
    {"reindex_like", "other", reindex_like, ON_BOTH},
    {"asof", "where, subset = None", asof, ON_BOTH},
    {"truncate", "before = None, after = None, axis: axis = None, copy: ignored = None", truncate_labels,
     ON_BOTH},
    {0},
};
