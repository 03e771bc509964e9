// `apply`, and the other methods of a GroupBy whose results follow each other group by group.
#include "compiler/pandas/group/groupby.h"
#include "compiler/pandas/window/window.h"

static bool is_labelled(const Value *value) {
    return is_series(value) || is_dataframe(value);
}

// A Series of one value for each group. It has the selection's name only if that is a Series.
static Value *series_of_scalars(Vm *vm, const GroupBy *by, Col col) {
    const Frame *frame = by->accessor.frame;
    col.label = frame_is_table(frame) ? NULL : frame->columns.items[0].label;
    return groupby_result(vm, by, groupby_collapse(vm, by, &series_class, COLS(col)));
}

// A row for each group, from the cells of a Series like `series`.
static Value *table_of_series(Vm *vm, const GroupBy *by, const Frame *series, Cols cells) {
    // pandas stacks the Series into one array. If that is of objects, it infers each column's dtype anew.
    Cols stacked = frame_with(vm, series, &frame_class, cells)->columns;
    cols_unify(vm, stacked);
    if (stacked.count && stacked.items[0].dtype.kind != DT_OBJECT)
        cells = stacked;
    Frame *like = frame_with(vm, series, &frame_class, cells);
    like->column_levels = frame_labels(vm, &(Frame){.columns = series->index});
    // A name that all the Series share names the columns.
    Value *name = col_label(vm, series->columns.items[0]);
    if (like->column_levels.count == 1 && py_is_none(like->column_levels.items[0]) && !py_varies(name))
        like->column_levels.items[0] = name;
    return groupby_result_like(vm, by, like, cells);
}

static bool shows_keys(const GroupBy *by) {
    return !by->options.omits_keys && !by->options.keys_as_columns;
}

static Frame *without_keys(const GroupBy *by, Frame *stacked) {
    if (stacked)
        stacked->index = (Cols){stacked->index.items + by->keys.count, stacked->index.count - by->keys.count};
    return stacked;
}

static Value *concatenated(Vm *vm, const GroupBy *by, const Frame *result) {
    const Frame *each = groupby_split(vm, by, by->source);
    bool is_like_indexed = result->rows == each->rows && order_equal(result->order, each->order) &&
                           exprs_equal(cols_exprs(vm, result->index), cols_exprs(vm, each->index));
    Frame *all =
        is_like_indexed && !shows_keys(by) ? groupby_ungroup(vm, by, result) : groupby_stack(vm, by, result);
    if (all && is_series(&all->base) && !frame_is_table(by->accessor.frame))
        all->columns.items[0].label = by->accessor.frame->columns.items[0].label;
    return frame_result(vm, shows_keys(by) || is_like_indexed ? all : without_keys(by, all));
}

// Where every group's Series has the very same labels, pandas makes them columns. `cells` stays empty if not.
static bool cells_if_alike(Vm *vm, const GroupBy *by, const Frame *series, Cols *cells) {
    Ir *ir = vm->ir;
    const Frame *all = groupby_ungroup(vm, by, series);
    const Expr *position = frame_position(vm, series);
    const Expr *group_count = frame_count(vm, groupby_observed(vm, by));
    Cols placed = COLS(col_of(position));
    for (size_t i = 0; i < series->index.count; i++)
        PUSH(vm->heap, placed, series->index.items[i]);
    const Frame *places = frame_group(vm, all, placed);
    const Expr *are_alike =
        keys_are_known_unique(vm, series->rows, cols_exprs(vm, series->index))
            ? IR(ir, EQUAL, group_count, ir_int(ir, 1))
            : IR(ir, EQUAL, IR(ir, MULTIPLY, frame_count(vm, places), group_count), frame_count(vm, all));
    bool alike = false;
    Values labels = {0};
    if (!ask_bool(vm, are_alike, &alike) ||
        (alike && !frame_label_values(vm, places, (Cols){places->index.items + 1, series->index.count},
                                      FETCH_COLUMNS, &labels)))
        return false;
    Col col = series->columns.items[0];
    for (size_t i = 0; i < labels.count; i++) {
        Fold fold = {FOLD_FIRST, EXPRS(col.expr), IR(ir, EQUAL, position, ir_int(ir, (int64_t)i))};
        PUSH(vm->heap, *cells, (Col){labels.items[i], frame_reduce(vm, series, fold), col.dtype});
    }
    return true;
}

// Literal rows in their own order, which is the same for every group.
static bool is_literal(Vm *vm, const Frame *frame) {
    return !frame->grouping && frame->rows->kind == REL_ROWS &&
           frame_position(vm, frame) == ir_position(vm->ir, frame->rows);
}

static bool is_literal_series(Vm *vm, const Value *value) {
    return is_series(value) && is_literal(vm, as_frame(value));
}

// The cells of the Series that the paths returned, which must all have the same labels.
static Cols merged_cells(Vm *vm, TracePaths paths) {
    Cols *cells = NEW_ARRAY(vm->heap, Cols, paths.count);
    for (size_t i = 0; i < paths.count; i++) {
        Value *result = paths.items[i].result;
        if (!is_literal_series(vm, result) || !frame_labelled_cells(vm, as_frame(result), &cells[i]) ||
            !labels_equal(vm, py_tuple(vm, frame_labels(vm, &(Frame){.columns = cells[i]})),
                          py_tuple(vm, frame_labels(vm, &(Frame){.columns = cells[0]})))) {
            refuse(vm->context, "a function whose results differ in shape from group to group");
            return (Cols){0};
        }
    }
    Cols merged = {0};
    for (size_t i = 0; i < cells[0].count; i++) {
        Cols choices = {0};
        for (size_t j = 0; j < paths.count; j++)
            PUSH(vm->heap, choices, cells[j].items[i]);
        PUSH(vm->heap, merged, trace_merge(vm, paths, choices));
    }
    return merged;
}

static Value *nothing_returned(Vm *vm, const GroupBy *by) {
    if (!frame_is_table(by->accessor.frame))
        return series_of_scalars(vm, by, col_of_value(vm, vm->none));
    return frame_result(vm, frame_limit(vm, by->accessor.frame, 0, 0));
}

static Value *combine_paths(Vm *vm, const GroupBy *by, TracePaths paths) {
    Value *first = paths.items[0].result;
    bool makes_rows = frame_is_table(by->accessor.frame) && is_series(first);
    Cols cells = {0};
    if (makes_rows && is_literal_series(vm, first)) {
        cells = merged_cells(vm, paths);
        return py_failed(vm) ? NULL : table_of_series(vm, by, as_frame(first), cells);
    }
    for (size_t i = 0; i < paths.count && paths.count > 1; i++) {
        if (is_labelled(paths.items[i].result))
            return py_refuse(vm, "a function that returns a frame by one of several ways");
    }
    if (paths.count == 1 && py_is_none(first))
        return nothing_returned(vm, by);
    if (!is_labelled(first)) {
        for (size_t i = 0; i < paths.count; i++)
            PUSH(vm->heap, cells, col_of_group_result(vm, paths.items[i].result));
        return py_failed(vm) ? NULL : series_of_scalars(vm, by, trace_merge(vm, paths, cells));
    }
    const Frame *result = as_frame(first);
    if (!result->grouping && !is_literal(vm, result))
        return py_refuse(vm, "a function that returns the rows of another frame for each group");
    if (makes_rows && !cells_if_alike(vm, by, result, &cells))
        return NULL;
    return cells.count ? table_of_series(vm, by, result, cells) : concatenated(vm, by, result);
}

static Value *labels_of(Vm *vm, Value *labelled) {
    Values labels = {0};
    const Frame *frame = as_frame(labelled);
    return frame_label_values(vm, frame, frame->index, FETCH_VALUES, &labels) ? py_tuple(vm, labels)
                                                                              : vm->none;
}

// Whether each result has the labels of `like`, or if that is NULL of its own group.
static bool results_are_labelled_as(Vm *vm, const Pieces *pieces, Value *like) {
    Value *labels = like ? labels_of(vm, like) : NULL;
    for (size_t i = 0; i < pieces->results.count; i++) {
        Value *result = pieces->results.items[i];
        if (!is_labelled(result) || (like && result->cls != like->cls) ||
            !labels_equal(vm, labels_of(vm, result), like ? labels : labels_of(vm, pieces->frames.items[i])))
            return false;
    }
    return true;
}

static Value *table_of_pieces(Vm *vm, const GroupBy *by, const Pieces *pieces) {
    Values labels = items_of(labels_of(vm, pieces->results.items[0]));
    Values *columns = NEW_ARRAY(vm->heap, Values, labels.count);
    for (size_t i = 0; i < pieces->results.count; i++) {
        Values row = {0};
        if (!py_to_values(vm, pieces->results.items[i], &row))
            return NULL;
        for (size_t j = 0; j < labels.count; j++)
            PUSH(vm->heap, columns[j], row.items[j]);
    }
    Cols cells = {0};
    for (size_t i = 0; i < labels.count; i++)
        PUSH(vm->heap, cells, col_labelled(pieces_column(vm, by, pieces, columns[i]), labels.items[i]));
    return table_of_series(vm, by, as_frame(pieces->results.items[0]), cells);
}

static Value *concatenate_pieces(Vm *vm, const GroupBy *by, const Pieces *pieces) {
    Keywords keywords = {0};
    if (shows_keys(by)) {
        PUSH(vm->heap, keywords, (Keyword){STR("keys"), py_list(vm, pieces->names)});
        PUSH(vm->heap, keywords, (Keyword){STR("names"), py_list(vm, frame_labels(vm, pieces->keys))});
    }
    Value *pandas = vm_import(vm, STR("pandas"));
    Frame *all = as_frame(py_call_method_with(vm, pandas, "concat",
                                              &(Arguments){VALUES(py_list(vm, pieces->results)), keywords}));
    if (!all)
        return NULL;
    if (is_series(&all->base) && !frame_is_table(by->accessor.frame))
        all->columns.items[0].label = by->accessor.frame->columns.items[0].label;
    if (shows_keys(by) || !results_are_labelled_as(vm, pieces, NULL))
        return frame_result(vm, all);
    Frame *places = frame_literal(vm, pieces->positions.length);
    Col place = col_of(ir_data(vm->ir, places->rows, &pieces->positions));
    return frame_result(
        vm, frame_sort(vm, all, order_by(vm, COLS(frame_align_positions(vm, all, places, place)))));
}

static Value *combine_pieces(Vm *vm, const GroupBy *by, Pieces *pieces) {
    Values results = pieces->results;
    size_t first = 0;
    while (first < results.count && py_is_none(results.items[first]))
        first++;
    if (first == results.count)
        return nothing_returned(vm, by);
    if (is_labelled(results.items[first])) {
        bool makes_rows = frame_is_table(by->accessor.frame) && is_series(results.items[first]);
        if (makes_rows && results_are_labelled_as(vm, pieces, results.items[first]))
            return table_of_pieces(vm, by, pieces);
        return concatenate_pieces(vm, by, pieces);
    }
    for (size_t i = 0; i < results.count; i++) {
        Values items = {0};
        if (is_vector(results.items[i]) && py_to_values(vm, results.items[i], &items))
            results.items[i] = py_list(vm, items);
    }
    return series_of_scalars(vm, by, pieces_column(vm, by, pieces, results));
}

static Value *apply(Vm *vm, const Call *call) {
    const GroupBy *by = self_groupby(call);
    Applied applied = applied_of_call(call, arg_or_none(call, "func"));
    if (arg_bool(call, "include_groups"))
        return py_raise(vm, "ValueError", "include_groups=True is no longer allowed.");
    if (py_is_str(applied.function))
        return py_call_method_with(vm, call->self, text_of(applied.function).bytes,
                                   &(Arguments){call->rest, call->more_keywords});
    const Frame *each = groupby_split(vm, by, self_frame(call));
    applied.names_group = true;
    TracePaths paths;
    Value *result = applied_trace(vm, applied, by, each, &paths) ? combine_paths(vm, by, paths) : NULL;
    Pieces pieces;
    if (result || !pieces_compute(vm, by, self_frame(call), applied, &pieces))
        return result;
    return combine_pieces(vm, by, &pieces);
}

// What `rolling` and its kin give, or a method of that: it stands in for the same of each group, and puts
// the groups together again as soon as a frame comes out.
typedef struct Forwarder {
    Value base;
    const GroupBy *by;
    Value *inner;
    Col on;           // the column that the window goes by; it has no expression if there is none
    bool is_selected; // from the window, after which pandas labels the rows by `on`
} Forwarder;

static const Class forwarder_class;

static Frame *indexed_by(Vm *vm, const Frame *frame, Col on) {
    Cols kept = {0};
    for (size_t i = 0; i < frame->columns.count; i++) {
        if (frame->columns.items[i].expr != on.expr || !frame_is_table(frame))
            PUSH(vm->heap, kept, frame->columns.items[i]);
    }
    return frame_with(vm, frame_with(vm, frame, &index_class, COLS(on)), frame->base.cls, kept);
}

static Value *forwarded(Vm *vm, const Forwarder *from, Value *inner) {
    if (is_labelled(inner)) {
        Frame *each = frame_copy(vm, as_frame(inner));
        if (from->is_selected && from->on.expr)
            each = indexed_by(vm, each, from->on);
        return groupby_result(vm, from->by, groupby_stack(vm, from->by, each));
    }
    if (!inner)
        return NULL;
    Forwarder *forwarder = NEW_VALUE(vm, Forwarder, &forwarder_class);
    *forwarder = (Forwarder){forwarder->base, from->by, inner, from->on,
                             from->is_selected || (from->inner && from->inner->cls == inner->cls)};
    return &forwarder->base;
}

static Value *forward_item(Vm *vm, Value *self, Value *key) {
    const Forwarder *forwarder = (const Forwarder *)self;
    return forwarded(vm, forwarder, py_get_item(vm, forwarder->inner, key));
}

static Value *forward_attribute(Vm *vm, Value *self, Str name) {
    const Forwarder *forwarder = (const Forwarder *)self;
    return forwarded(vm, forwarder, py_find_attribute(vm, forwarder->inner, name));
}

static Value *forward_call(Vm *vm, Value *self, const Arguments *arguments) {
    const Forwarder *forwarder = (const Forwarder *)self;
    return forwarded(vm, forwarder, py_call_with(vm, forwarder->inner, arguments));
}

static const Class forwarder_class = {
    "WindowGroupby",      "pandas", .get_item = forward_item, .get_attribute = forward_attribute,
    .call = forward_call,
};

static Value *call_on_each(Vm *vm, const Call *call, const Frame *frame) {
    Frame *each = groupby_split(vm, self_groupby(call), frame);
    return py_call_method_with(vm, &each->base, call->method->name,
                               &(Arguments){call->rest, call->more_keywords});
}

static Value *stacked(Vm *vm, const Call *call) {
    const GroupBy *by = self_groupby(call);
    Frame *all = groupby_stack(vm, by, as_frame(call_on_each(vm, call, self_frame(call))));
    return frame_result(vm, shows_keys(by) ? all : without_keys(by, all));
}

static Value *with_other(Vm *vm, const Call *call) {
    Value *result = call_on_each(vm, call, self_frame(call));
    return result ? series_of_scalars(vm, self_groupby(call), col_of_value(vm, result)) : NULL;
}

static Value *windowed(Vm *vm, const Call *call) {
    Forwarder start = {.by = self_groupby(call)};
    Value *window = call_on_each(vm, call, self_frame(call));
    for (size_t i = 0; window && i < call->more_keywords.count; i++) {
        Keyword keyword = call->more_keywords.items[i];
        if (str_is(keyword.name, "on") && !py_is_none(keyword.value))
            start.on = frame_column_or_level(vm, self_frame(call), keyword.value);
    }
    return forwarded(vm, &start, window);
}

static Value *resample(Vm *vm, const Call *call) {
    const GroupBy *by = self_groupby(call);
    GroupOptions options = by->options;
    if (options.keys_as_columns || options.unsorted || options.keeps_missing || options.keeps_unobserved ||
        options.omits_keys)
        return py_refuse(vm, "resample after a groupby with other options than the defaults");
    return resampler_new(vm, frame_filter(vm, self_frame(call), groupby_includes(vm, by)), by->keys, call);
}

static Value *sample(Vm *vm, const Call *call) {
    const GroupBy *by = self_groupby(call);
    const Frame *drawn = as_frame(call_on_each(vm, call, groupby_whole(by)));
    return frame_result(vm, without_keys(by, groupby_stack(vm, by, drawn)));
}

const Method group_apply_methods[] = {
    {"apply", "func, *args, include_groups: bool = False, **kwargs", apply, ON_GROUPS},
    {"nlargest", FORWARDED, stacked, ON_SERIES},
    {"nsmallest", FORWARDED, stacked, ON_SERIES},
    {"corr", FORWARDED, stacked, ON_FRAME},
    {"cov", FORWARDED, stacked, ON_FRAME},
    {"corr", FORWARDED, with_other, ON_SERIES},
    {"cov", FORWARDED, with_other, ON_SERIES},
    {"rolling", FORWARDED, windowed, ON_GROUPS},
    {"expanding", FORWARDED, windowed, ON_GROUPS},
    {"ewm", FORWARDED, windowed, ON_GROUPS},
    {"resample", RESAMPLE_PARAMETERS, resample, ON_GROUPS},
    {"sample", FORWARDED, sample, ON_GROUPS},
    {0},
};
