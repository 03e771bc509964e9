// pivot_table and crosstab: a groupby, unstacked, with margins.
#include "compiler/pandas/combine/combine.h"
#include "compiler/pandas/registry.h"
#include "compiler/pandas/select/choice.h"

typedef struct Pivot {
    Frame *data; // the keys and the values
    Values index;
    Values columns;
    Value *function;
    Value *fill;         // may be NULL
    Value *margins_name; // NULL for no margins
    bool has_one_value;  // given as one label, whose level the result then lacks
    bool drops_missing;
    bool observed;
    bool unsorted; // labels come as they first appear
} Pivot;

static Values concatenated(Vm *vm, Values a, Values b) {
    return items_of(labels_joined(vm, py_tuple(vm, a), true, py_tuple(vm, b), true));
}

// The value columns of `data`, aggregated by `keys`. With none, there is one row.
static Frame *aggregated(Vm *vm, const Pivot *pivot, const Frame *data, Values keys) {
    Values all_keys = concatenated(vm, pivot->index, pivot->columns);
    Value *unused = py_list(vm, NO_VALUES);
    for (size_t i = 0; i < all_keys.count; i++) {
        bool is_used = false;
        for (size_t j = 0; j < keys.count; j++)
            is_used |= keys.items[j] == all_keys.items[i];
        if (!is_used && value_is_scalar(all_keys.items[i]) &&
            cols_find(vm, data->columns, all_keys.items[i]) >= 0)
            list_append(vm, unused, all_keys.items[i]);
    }
    Value *by =
        keys.count ? py_list(vm, keys) : &frame_series(vm, data, col_of_value(vm, pivot->margins_name))->base;
    Arguments arguments = {VALUES(by), KEYWORDS(KEYWORD("observed", py_bool(vm, pivot->observed)),
                                                KEYWORD("sort", py_bool(vm, !pivot->unsorted)),
                                                KEYWORD("dropna", py_bool(vm, pivot->drops_missing)))};
    Value *kept = frame_result(vm, frame_call(vm, data, "drop", VALUES(unused, py_int(vm, 1)), NO_KEYWORDS));
    Value *groups = py_call_method_with(vm, kept, "groupby", &arguments);
    return as_frame(py_call_method(vm, groups, "agg", VALUES(pivot->function)));
}

static Frame *with_columns_sorted(Vm *vm, const Pivot *pivot, const Frame *frame) {
    if (pivot->unsorted)
        return frame_copy(vm, frame);
    return frame_call(vm, frame, "sort_index", NO_VALUES, KEYWORDS(KEYWORD("axis", py_int(vm, 1))));
}

// Moves the last levels, those of `pivot->columns`, to the columns.
static Frame *spread(Vm *vm, const Pivot *pivot, const Frame *long_form) {
    if (!long_form || pivot->columns.count == 0)
        return with_columns_sorted(vm, pivot, long_form);
    Values levels = {0};
    for (size_t i = 0; i < pivot->columns.count; i++)
        PUSH(vm->heap, levels, py_int(vm, (int64_t)i - (int64_t)pivot->columns.count));
    if (pivot->unsorted)
        return frame_unstack(vm, long_form, levels, pivot->fill, LABELS_AS_THEY_APPEAR);
    // Sorting before unstacking keeps the order of categories, which labels alone do not have.
    Frame *sorted = frame_sort(
        vm, with_columns_sorted(vm, pivot, long_form),
        order_by(vm, (Cols){long_form->index.items + long_form->index.count - levels.count, levels.count}));
    return frame_unstack(vm, sorted, levels, pivot->fill, LABELS_SORTED);
}

// "All", and "" at the other `count - 1` levels.
static Values margin_parts(Vm *vm, const Pivot *pivot, size_t count) {
    Values parts = {0};
    for (size_t i = 0; i < count; i++)
        PUSH(vm->heap, parts, i ? py_cstr(vm, "") : pivot->margins_name);
    return parts;
}

// Adds each value's column of totals after its other columns.
static Frame *with_total_columns(Vm *vm, const Pivot *pivot, const Frame *table, const Frame *totals) {
    if (!table || !totals)
        return NULL;
    Frame *result = frame_with(vm, table, &frame_class, (Cols){0});
    size_t depth = table->column_levels.count - pivot->columns.count;
    for (size_t i = 0; i < table->columns.count; i++) {
        Values parts = {items_of(table->columns.items[i].label).items, depth};
        PUSH(vm->heap, result->columns, table->columns.items[i]);
        if (i + 1 < table->columns.count &&
            labels_equal(vm, py_tuple(vm, parts),
                         py_tuple(vm, (Values){items_of(table->columns.items[i + 1].label).items, depth})))
            continue;
        Col total = frame_column(vm, totals, depth == 1 ? parts.items[0] : py_tuple(vm, parts));
        total.label = py_tuple(vm, concatenated(vm, parts, margin_parts(vm, pivot, pivot->columns.count)));
        PUSH(vm->heap, result->columns, frame_align_labels(vm, table, totals, total));
    }
    return result;
}

static Frame *with_margins(Vm *vm, const Pivot *pivot, Frame *table) {
    Frame *data =
        pivot->drops_missing ? frame_call(vm, pivot->data, "dropna", NO_VALUES, NO_KEYWORDS) : pivot->data;
    Frame *bottom = data ? aggregated(vm, pivot, data, NO_VALUES) : NULL;
    if (bottom && pivot->columns.count) {
        table = with_total_columns(vm, pivot, table, aggregated(vm, pivot, data, pivot->index));
        Frame *by_column = aggregated(vm, pivot, data, pivot->columns);
        if (!by_column)
            return NULL;
        Cols levels = {0};
        PUSH(vm->heap, levels, col_of_value(vm, pivot->margins_name));
        for (size_t i = 0; i < by_column->index.count; i++)
            PUSH(vm->heap, levels, by_column->index.items[i]);
        by_column->index = levels;
        bottom = with_total_columns(vm, pivot, spread(vm, pivot, by_column), bottom);
    }
    if (!table || !bottom)
        return NULL;
    Values parts = margin_parts(vm, pivot, table->index.count);
    bottom->index = (Cols){0};
    for (size_t i = 0; i < parts.count; i++)
        PUSH(vm->heap, bottom->index,
             col_labelled(col_of_value(vm, parts.items[i]), table->index.items[i].label));
    bottom = frame_call(vm, bottom, "reindex", NO_VALUES,
                        KEYWORDS(KEYWORD("columns", &frame_column_index(vm, table)->base),
                                 KEYWORD("fill_value", pivot->fill ? pivot->fill : vm->none)));
    return bottom ? frames_concat(vm, (Frames){(Frame *[]){table, bottom}, 2}) : NULL;
}

static Frame *pivoted(Vm *vm, const Pivot *pivot) {
    Keyword all = KEYWORD("how", py_cstr(vm, "all"));
    Frame *table = aggregated(vm, pivot, pivot->data, concatenated(vm, pivot->index, pivot->columns));
    if (table && pivot->drops_missing && table->columns.count)
        table = frame_call(vm, table, "dropna", NO_VALUES, KEYWORDS(all));
    table = pivot->index.count ? spread(vm, pivot, table) : with_columns_sorted(vm, pivot, table);
    if (pivot->fill)
        table = frame_call(vm, table, "fillna", VALUES(pivot->fill), NO_KEYWORDS);
    if (table && pivot->margins_name)
        table = with_margins(vm, pivot, table);
    if (table && pivot->has_one_value && table->column_levels.count > 1)
        table = frame_call(vm, table, "droplevel", VALUES(py_int(vm, 0), py_int(vm, 1)), NO_KEYWORDS);
    if (pivot->index.count == 0)
        table = frame_call(vm, table, "transpose", NO_VALUES, NO_KEYWORDS);
    // With one value, every column has the row that made it.
    bool may_have_empty_column =
        !pivot->has_one_value || pivot->columns.count == 0 || pivot->index.count == 0;
    if (pivot->drops_missing && may_have_empty_column)
        table = frame_call(vm, table, "dropna", NO_VALUES, KEYWORDS(all, KEYWORD("axis", py_int(vm, 1))));
    return table;
}

// A list of functions gives a table for each, side by side under its name.
static Frame *pivoted_by_each(Vm *vm, Pivot pivot) {
    if (!py_is_list(pivot.function))
        return pivoted(vm, &pivot);
    Values functions = items_of(pivot.function);
    Frames tables = {0};
    for (size_t i = 0; i < functions.count; i++) {
        pivot.function = functions.items[i];
        Value *name = py_is_str(pivot.function) ? pivot.function
                                                : py_get_attribute(vm, pivot.function, STR("__name__"));
        PUSH(vm->heap, tables, name ? frame_under_label(vm, pivoted(vm, &pivot), name, vm->none) : NULL);
    }
    return frames_beside(vm, tables, ALIGN_APPEARED);
}

// "size" counts rows whatever the values are, so it gives one column for each combination.
static bool counts_rows(Vm *vm, Pivot *pivot) {
    if (!labels_equal(vm, pivot->function, py_cstr(vm, "size")))
        return false;
    Cols kept = {0};
    Values keys = concatenated(vm, pivot->index, pivot->columns);
    for (size_t i = 0; i < keys.count; i++) {
        if (value_is_scalar(keys.items[i]) && cols_find(vm, pivot->data->columns, keys.items[i]) >= 0)
            PUSH(vm->heap, kept, frame_column(vm, pivot->data, keys.items[i]));
    }
    PUSH(vm->heap, kept, col_labelled(col_of(ir_int(vm->ir, 0)), py_cstr(vm, "__rows__")));
    pivot->data = frame_with(vm, pivot->data, &frame_class, kept);
    pivot->function = py_cstr(vm, "count");
    pivot->has_one_value = true;
    return true;
}

static Value *pivot_table(Vm *vm, const Call *call) {
    Value *data = call->self ? call->self : arg_or_none(call, "data");
    Value *values = arg(call, "values");
    Pivot pivot = {
        .data = as_frame(data),
        .index = arg_keys(vm, call, "index"),
        .columns = arg_keys(vm, call, "columns"),
        .function = arg_or_none(call, "aggfunc"),
        .fill = arg(call, "fill_value"),
        .margins_name = arg_bool(call, "margins") ? arg_or_none(call, "margins_name") : NULL,
        .has_one_value = values && value_is_scalar(values),
        .drops_missing = arg_bool(call, "dropna"),
        .observed = arg_bool(call, "observed"),
        .unsorted = !arg_bool(call, "sort"),
    };
    Values keys = concatenated(vm, pivot.index, pivot.columns);
    if (!is_dataframe(data) || keys.count == 0)
        return py_raise(vm, "ValueError", "No group keys passed!");
    bool needs_product = !pivot.drops_missing && (pivot.index.count > 1 || pivot.columns.count > 1);
    if (needs_product || (pivot.margins_name && pivot.index.count == 0) || pivot.data->grouping)
        return py_refuse(vm, "pivot_table with dropna=False and several keys on an axis, with margins and no "
                             "index, or for each group");
    Cols kept = {0};
    if (values && !frame_columns(vm, pivot.data, arg_labels(vm, call, "values"), &kept))
        return NULL;
    for (size_t i = 0; values && i < keys.count; i++) {
        Value *grouper_key = value_is_scalar(keys.items[i]) && !py_is_str(keys.items[i])
                                 ? py_find_attribute(vm, keys.items[i], STR("key"))
                                 : NULL;
        Value *label = grouper_key ? grouper_key : keys.items[i];
        if (!as_frame(label) && cols_find(vm, pivot.data->columns, label) >= 0 &&
            cols_find(vm, kept, label) < 0)
            PUSH(vm->heap, kept, frame_column(vm, pivot.data, label));
    }
    pivot.data = values ? frame_with(vm, pivot.data, &frame_class, kept) : pivot.data;
    if (counts_rows(vm, &pivot) && (pivot.columns.count == 0 || pivot.index.count == 0))
        return py_call_method(vm, py_call_method(vm, data, "groupby", VALUES(py_list(vm, keys))), "size",
                              NO_VALUES);
    return frame_result(vm, pivoted_by_each(vm, pivot));
}

// One array, or a list of them.
static Values arrays_of(Vm *vm, Value *given) {
    bool is_several =
        py_is_list(given) && items_of(given).count && !value_is_scalar(items_of(given).items[0]);
    return items_of(is_several ? given : py_list(vm, VALUES(given)));
}

// Only a Series has labels for the others to follow. NULL if there is none.
static Frame *rows_of_first_series(Vm *vm, Values arrays) {
    for (size_t i = 0; i < arrays.count; i++) {
        if (is_series(arrays.items[i]))
            return frame_with(vm, as_frame(arrays.items[i]), &frame_class, (Cols){0});
    }
    return NULL;
}

// Adds the arrays to `data` under labels of their own, and returns those. `names` gets what the levels are
// called.
static Values add_keys(Vm *vm, Frame **data, Values arrays, Values given_names, const char *stem,
                       Values *names) {
    Values labels = {0};
    for (size_t i = 0; i < arrays.count; i++) {
        Frame *vector = vector_of(vm, arrays.items[i]);
        Frame *beside = vector ? frame_with(vm, vector, &frame_class, vector->columns) : NULL;
        if (!beside || (*data && is_series(arrays.items[i]) && !frames_align(vm, data, &beside, ALIGN_INNER)))
            return NO_VALUES;
        Col key = *data ? frame_align_positions(vm, *data, beside, beside->columns.items[0])
                        : beside->columns.items[0];
        *data = *data ? frame_copy(vm, *data) : frame_with(vm, beside, &frame_class, (Cols){0});
        bool has_name = is_series(arrays.items[i]) && !py_is_none(col_label(vm, key));
        PUSH(vm->heap, labels, py_strf(vm, "%s_%zu", stem, i));
        PUSH(vm->heap, *names,
             i < given_names.count ? given_names.items[i]
             : has_name            ? key.label
                                   : labels.items[i]);
        PUSH(vm->heap, (*data)->columns, col_labelled(key, labels.items[i]));
    }
    return labels;
}

// Divides by the totals of all cells, of each row or of each column. Margins are the last row and column.
static Frame *normalized(Vm *vm, Frame *table, Value *how, bool has_margins) {
    Ir *ir = vm->ir;
    bool by_row = labels_equal(vm, how, py_cstr(vm, "index")) || (how->cls == &int_class && int_of(how) == 0);
    bool by_column =
        labels_equal(vm, how, py_cstr(vm, "columns")) || (how->cls == &int_class && int_of(how) == 1);
    if (!by_row && !by_column && how != vm->true_value && !labels_equal(vm, how, py_cstr(vm, "all")))
        fail(vm->context, "ValueError", "Not a valid normalize argument");
    const Expr *last = IR(ir, SUBTRACT, frame_count(vm, table), ir_int(ir, 1));
    const Expr *is_core = has_margins ? IR(ir, LESS, frame_position(vm, table), last) : ir_bool(ir, true);
    const Expr *row_total = ir_int(ir, 0);
    for (size_t i = 0; i + has_margins < table->columns.count; i++)
        row_total = IR(ir, ADD, row_total, IR(ir, COALESCE, table->columns.items[i].expr, ir_int(ir, 0)));
    for (size_t i = 0; i < table->columns.count; i++) {
        Col *col = &table->columns.items[i];
        const Expr *total =
            by_row ? row_total
                   : frame_reduce(vm, table,
                                  (Fold){FOLD_SUM, EXPRS(by_column ? col->expr : row_total), is_core});
        *col = col_computed(*col, IR(ir, COALESCE, IR(ir, DIVIDE, col->expr, total), ir_float(ir, 0)));
    }
    table->columns.count -= has_margins && by_row;
    return by_column ? frame_filter(vm, table, is_core) : table;
}

static Value *crosstab(Vm *vm, const Call *call) {
    Value *values = arg(call, "values");
    Values row_names = {0};
    Values column_names = {0};
    Values unused = {0};
    Pivot pivot = {
        .function = values ? arg(call, "aggfunc") : py_cstr(vm, "size"),
        .fill = values ? NULL : py_int(vm, 0),
        .margins_name = arg_bool(call, "margins") ? arg_or_none(call, "margins_name") : NULL,
        .has_one_value = true,
        .drops_missing = arg_bool(call, "dropna"),
        .observed = arg_bool(call, "dropna"),
    };
    if (!values != !arg(call, "aggfunc"))
        return py_raise(vm, "ValueError", "values and aggfunc cannot be used without each other");
    Values rows = arrays_of(vm, arg_or_none(call, "index"));
    Values columns = arrays_of(vm, arg_or_none(call, "columns"));
    pivot.data = rows_of_first_series(vm, concatenated(vm, rows, columns));
    pivot.index = add_keys(vm, &pivot.data, rows, arg_list(call, "rownames"), "row", &row_names);
    pivot.columns = add_keys(vm, &pivot.data, columns, arg_list(call, "colnames"), "col", &column_names);
    if (values)
        add_keys(vm, &pivot.data, VALUES(values), NO_VALUES, "value", &unused);
    if (py_failed(vm) || !frame_must_be_whole(vm, pivot.data, "crosstab"))
        return NULL;
    if (!pivot.drops_missing && pivot.index.count + pivot.columns.count > 2)
        return py_refuse(vm, "crosstab with dropna=False and several keys on an axis");
    counts_rows(vm, &pivot);
    Frame *table = pivoted_by_each(vm, pivot);
    if (!table)
        return NULL;
    for (size_t i = 0; i < row_names.count; i++)
        table->index.items[i].label = row_names.items[i];
    for (size_t i = 0; i < column_names.count; i++)
        table->column_levels.items[table->column_levels.count - column_names.count + i] =
            column_names.items[i];
    Value *how = arg(call, "normalize");
    return frame_result(vm, how && how != vm->false_value ? normalized(vm, table, how, pivot.margins_name)
                                                          : table);
}

#define PIVOT_PARAMETERS                                                                                     \
    "values = None, index = None, columns = None, aggfunc = 'mean', fill_value = None, margins: bool = "     \
    "False, "                                                                                                \
    "dropna: bool = True, margins_name = 'All', observed: bool = True, sort: bool = True"

const Method pivot_table_functions[] = {
    {"pivot_table", "data, " PIVOT_PARAMETERS, pivot_table},
    {"crosstab",
     "index, columns, values = None, rownames: list = None, colnames: list = None, aggfunc = None, "
     "margins: bool = False, margins_name = 'All', dropna: bool = True, normalize = False",
     crosstab},
    {0},
};

const Method pivot_table_methods[] = {
    {"pivot_table", PIVOT_PARAMETERS, pivot_table, ON_FRAME},
    {0},
};
