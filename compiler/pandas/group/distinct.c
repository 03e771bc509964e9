// What is built on distinct values: unique, factorize, value_counts and mode.
#include "compiler/pandas/core/invoke.h"
#include "compiler/pandas/group/groupby.h"
#include "compiler/pandas/registry.h"

static Frame *numbered(Vm *vm, const Frame *groups, const Class *cls, Cols columns) {
    Frame *values = frame_with(vm, groups, &array_class, columns);
    frame_renumber(vm, values);
    return frame_with(vm, values, cls, columns);
}

Frame *frame_unique(Vm *vm, const Frame *frame, Cols cols) {
    GroupOptions options = {.unsorted = true, .keeps_missing = true};
    const Frame *groups = groupby_observed(vm, groupby_of(vm, frame, cols, options));
    return numbered(vm, groups, &array_class, groups->index);
}

// The receiver of a method, or the first argument of a function.
static const Frame *subject_of(Vm *vm, const Call *call) {
    return call->self ? self_frame(call) : vector_of(vm, arg_or_none(call, "values"));
}

static Value *unique(Vm *vm, const Call *call) {
    const Frame *frame = subject_of(vm, call);
    if (!frame)
        return NULL;
    Cols cols = frame->columns;
    if (arg(call, "level")) {
        ptrdiff_t level = frame_level(vm, frame, arg(call, "level"));
        if (level < 0)
            return NULL;
        cols = (Cols){cols.items + level, 1};
    }
    if (frame->base.cls == &index_class && keys_are_known_unique(vm, frame->rows, cols_exprs(vm, cols)))
        return frame_result(vm, frame_with(vm, frame, &index_class, cols));
    Frame *distinct = frame_unique(vm, frame, cols);
    if (frame->base.cls == &index_class)
        return frame_result(vm, frame_with(vm, distinct, &index_class, distinct->columns));
    distinct->columns.items[0].label = NULL;
    distinct->is_extension = is_series(&frame->base) || frame->is_extension;
    return frame_result(vm, distinct);
}

static Value *factorize(Vm *vm, const Call *call) {
    const Frame *frame = subject_of(vm, call);
    if (!frame)
        return NULL;
    Cols keys = frame_copy(vm, frame)->columns;
    keys.items[0].label = NULL;
    GroupOptions options = {.unsorted = !arg_bool(call, "sort"),
                            .keeps_missing = !arg_bool(call, "use_na_sentinel")};
    const Frame *groups = groupby_observed(vm, groupby_of(vm, frame, keys, options));
    Col code =
        frame_lookup(vm, groups, groups->index, col_of(frame_position(vm, groups)), keys, (Complaint){0});
    code.expr = IR(vm->ir, COALESCE, code.expr, ir_int(vm->ir, -1));
    Frame *codes = frame_with(vm, frame, &array_class, COLS(code));
    Frame *uniques =
        numbered(vm, groups, frame->base.cls == &array_class ? &array_class : &index_class, groups->index);
    return py_failed(vm) ? NULL : py_tuple(vm, VALUES(&codes->base, &uniques->base));
}

// The size of each group, as a Series.
static Frame *sizes(Vm *vm, const Frame *frame, Cols keys, GroupOptions options) {
    const GroupBy *by = groupby_of(vm, frame, keys, options);
    return groupby_collapse(vm, by, &series_class,
                            COLS(col_of(frame_count(vm, groupby_split(vm, by, frame)))));
}

static Frame *counts_of(Vm *vm, const Frame *frame, Cols cols, bool keeps_missing) {
    // The categories of a single column are counted in their own order.
    bool by_category = !frame_is_table(frame) && cols.count == 1 && cols.items[0].dtype.kind == DT_CATEGORY;
    Frame *counts = sizes(
        vm, frame, cols,
        (GroupOptions){.unsorted = !by_category, .keeps_missing = keeps_missing, .keeps_unobserved = true});
    // Nullable numbers count what is missing after everything else.
    Dtype dtype = cols.items[0].dtype;
    if (counts && keeps_missing && !frame_is_table(frame) && dtype.masked && dtype_is_numeric(dtype))
        return frame_sort(vm, counts,
                          order_by(vm, COLS(col_of(IR(vm->ir, IS_MISSING, counts->index.items[0].expr)))));
    return counts;
}

static Frame *by_frequency(Vm *vm, const Frame *counts, bool descending) {
    return counts ? frame_sort(vm, counts, (Order){&(SortKey){counts->columns.items[0].expr, descending}, 1})
                  : NULL;
}

Frame *frame_value_counts(Vm *vm, const Call *call, const Frame *frame, Cols cols) {
    Frame *counts = counts_of(vm, frame, cols, !arg_bool(call, "dropna"));
    if (arg_bool(call, "sort"))
        counts = by_frequency(vm, counts, !arg_bool(call, "ascending"));
    if (!counts)
        return NULL;
    Col *count = &counts->columns.items[0];
    if (arg_bool(call, "normalize"))
        *count = col_of(
            IR(vm->ir, DIVIDE, count->expr, frame_window(vm, counts, (Fold){FOLD_SUM, EXPRS(count->expr)})));
    count->label = py_cstr(vm, arg_bool(call, "normalize") ? "proportion" : "count");
    count->dtype.masked = !frame_is_table(frame) && !frame->grouping && cols.items[0].dtype.masked;
    return counts;
}

Frame *frame_commonest(Vm *vm, const Frame *frame, Col col) {
    return by_frequency(vm, counts_of(vm, frame_series(vm, frame, col), COLS(col), false), true);
}

static Value *count_in_bins(Vm *vm, const Call *call) {
    Keywords keywords = KEYWORDS(KEYWORD("include_lowest", vm->true_value));
    Arguments arguments = {VALUES(call->self, arg(call, "bins")), keywords};
    const Frame *binned = as_frame(py_call_method_with(vm, vm_import(vm, STR("pandas")), "cut", &arguments));
    if (!binned)
        return NULL;
    if (!arg_bool(call, "dropna"))
        return py_refuse(vm, "value_counts with both bins and dropna=False");
    Frame *counts = frame_value_counts(vm, call, binned, binned->columns);
    if (!counts)
        return NULL;
    // Shares are of all rows, even those in no bin.
    Col *count = &counts->columns.items[0];
    if (arg_bool(call, "normalize"))
        count->expr = IR(vm->ir, DIVIDE, counts_of(vm, binned, binned->columns, false)->columns.items[0].expr,
                         frame_spread(vm, counts, frame_count(vm, binned)));
    counts->index.items[0].label = NULL;
    return frame_result(vm, counts);
}

static Value *value_counts(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    Cols cols = frame->columns;
    if (arg(call, "bins"))
        return count_in_bins(vm, call);
    if (arg(call, "subset"))
        cols = (Cols){0};
    Values subset = arg(call, "subset") ? arg_list(call, "subset") : NO_VALUES;
    for (size_t i = 0; i < subset.count; i++)
        PUSH(vm->heap, cols, frame_column_or_level(vm, frame, subset.items[i]));
    if (cols.count == 0)
        return py_raise(vm, "ValueError", "No group keys passed!");
    return frame_result(vm, frame_value_counts(vm, call, frame, cols));
}

static Frame *modes_of(Vm *vm, const Frame *frame, Col col, bool keeps_missing) {
    const Frame *counts = sizes(vm, frame, COLS(col), (GroupOptions){.keeps_missing = keeps_missing});
    if (!counts)
        return NULL;
    const Expr *count = counts->columns.items[0].expr;
    const Expr *most = frame_window(vm, counts, (Fold){FOLD_MAX, EXPRS(count)});
    return numbered(vm, frame_filter(vm, counts, IR(vm->ir, EQUAL, count, most)), &series_class,
                    counts->index);
}

static Value *mode(Vm *vm, const Call *call) {
    const Frame *frame = frame_reducible(vm, call, self_frame(call));
    bool keeps_missing = !arg_bool(call, "dropna");
    if (!frame_is_table(frame))
        return frame_result(vm, modes_of(vm, frame, frame->columns.items[0], keeps_missing));
    // The table is as long as the longest list of modes, and each column is looked up in its own list.
    Values lists = {0};
    Exprs lengths = EXPRS(ir_int(vm->ir, 0));
    for (size_t i = 0; i < frame->columns.count; i++) {
        Frame *modes = modes_of(vm, frame, frame->columns.items[i], keeps_missing);
        if (!modes)
            return NULL;
        PUSH(vm->heap, lists, &modes->base);
        PUSH(vm->heap, lengths, frame_count(vm, modes));
    }
    int64_t length = 0;
    if (!ask_int(vm, ir_call(vm->ir, OP_GREATEST, lengths), &length))
        return NULL;
    Frame *table = frame_literal(vm, (size_t)length);
    table->column_levels = frame->column_levels;
    for (size_t i = 0; i < lists.count; i++)
        PUSH(vm->heap, table->columns, frame_align(vm, table, lists.items[i]));
    return frame_result(vm, table);
}

#define FACTORIZE "sort: bool = False, use_na_sentinel: bool = True"

const Method distinct_methods[] = {
    {"unique", "", unique, ON_SERIES | PER_GROUP},
    {"unique", "level = None", unique, ON_INDEX | PER_GROUP},
    {"factorize", FACTORIZE, factorize, ON_SERIES | ON_INDEX | PER_GROUP},
    {"value_counts", COUNTS "bins = None, dropna: bool = True", value_counts,
     ON_SERIES | ON_INDEX | PER_GROUP},
    {"value_counts", "subset: list = None, " COUNTS "dropna: bool = True", value_counts,
     ON_FRAME | PER_GROUP},
    {"mode", "dropna: bool = True", mode, ON_SERIES | PER_GROUP},
    {"mode", "axis: refused = 0, numeric_only: bool = False, dropna: bool = True", mode, ON_FRAME},
    {0},
};

const Method distinct_functions[] = {
    {"unique", "values", unique},
    {"factorize", "values, " FACTORIZE ", size_hint: ignored = None", factorize},
    {0},
};
