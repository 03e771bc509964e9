// DataFrame(...), Series(...), Index(...) and MultiIndex.
#include "compiler/pandas/apply/row.h"
#include "compiler/pandas/registry.h"
#include "compiler/pandas/select/choice.h"

#include <math.h>

static Frame *blank_on(Vm *vm, const Frame *frame) {
    Frame *blank = frame_with(vm, frame, &frame_class, (Cols){0});
    if (blank)
        blank->column_levels = NO_VALUES;
    return blank;
}

static void dict_parts(Vm *vm, Value *dict, Values *keys, Values *values) {
    Value *key = NULL;
    Value *value = NULL;
    for (size_t cursor = 0; dict_next(dict, &cursor, &key, &value);) {
        PUSH(vm->heap, *keys, key);
        PUSH(vm->heap, *values, value);
    }
}

static Frame *series_of_dict(Vm *vm, Value *dict) {
    Values keys = {0};
    Values values = {0};
    dict_parts(vm, dict, &keys, &values);
    return frame_series(vm, frame_of_values(vm, &index_class, keys), col_of_values(vm, values));
}

// Labels that are all tuples make several levels.
static Frame *with_labels(Vm *vm, Frame *frame, Values labels) {
    return frame && frame_relabel(vm, frame, py_list(vm, labels)) ? frame : NULL;
}

// The rows that a dict of columns has: the union of its Series' labels, or else those of its first list.
static Frame *rows_of_columns(Vm *vm, Values values, bool were_dicts) {
    Frame *frame = NULL;
    for (size_t i = 0; i < values.count; i++) {
        Frame *other = is_series(values.items[i]) ? blank_on(vm, as_frame(values.items[i])) : NULL;
        if (other && frame && !frames_align(vm, &frame, &other, were_dicts ? ALIGN_APPEARED : ALIGN_SORTED))
            return NULL;
        frame = frame ? frame : other;
    }
    for (size_t i = 0; i < values.count && !frame; i++) {
        frame = blank_on(vm, as_frame(values.items[i]));
        if (frame)
            frame_renumber(vm, frame);
    }
    if (!frame && values.count)
        fail(vm->context, "ValueError", "If using all scalar values, you must pass an index");
    return frame || values.count ? frame : frame_literal(vm, 0);
}

static Frame *frame_of_dict(Vm *vm, Value *dict, const Frame *index) {
    Values labels = {0};
    Values values = {0};
    bool were_dicts = false;
    dict_parts(vm, dict, &labels, &values);
    for (size_t i = 0; i < values.count; i++) {
        Value *value = values.items[i] = row_made_real(vm, values.items[i]);
        if (!value)
            return NULL;
        were_dicts |= py_is_dict(value);
        if (!value_is_scalar(value) && !as_frame(value))
            values.items[i] =
                frame_result(vm, py_is_dict(value) ? series_of_dict(vm, value) : vector_of(vm, value));
        if (!values.items[i])
            return NULL;
    }
    Frame *frame = index ? blank_on(vm, index) : rows_of_columns(vm, values, were_dicts);
    for (size_t i = 0; frame && i < values.count; i++)
        PUSH(vm->heap, frame->columns, frame_align(vm, frame, values.items[i]));
    return with_labels(vm, frame, labels);
}

// A row that names its cells, as a dict; NULL, with no error, for a row that is only a sequence.
static Value *record_of(Vm *vm, Value *row) {
    if (py_is_dict(row))
        return row;
    if (is_series(row))
        return py_call_method(vm, row, "to_dict", NO_VALUES);
    if (py_find_attribute(vm, row, STR("__dataclass_fields__")))
        return py_call_method(vm, vm_import(vm, STR("dataclasses")), "asdict", VALUES(row));
    return NULL;
}

static Frame *frame_of_records(Vm *vm, Values rows) {
    Value *columns = py_dict(vm);
    Values names = {0};
    for (size_t i = 0; i < rows.count; i++) {
        Value *record = record_of(vm, rows.items[i]);
        Value *label = NULL;
        Value *cell = NULL;
        if (!record) {
            fail(vm->context, "TypeError", "a list of records holds a %s", py_type_name(rows.items[i]));
            return NULL;
        }
        if (is_series(rows.items[i]) && !py_is_none(col_label(vm, as_frame(rows.items[i])->columns.items[0])))
            PUSH(vm->heap, names, as_frame(rows.items[i])->columns.items[0].label);
        for (size_t cursor = 0; dict_next(record, &cursor, &label, &cell);) {
            if (!dict_get(vm, columns, label)) {
                Value *gaps = py_list(vm, VALUES(py_float(vm, NAN)));
                dict_set(vm, columns, label,
                         py_binary(vm, PY_MULTIPLY, gaps, py_int(vm, (int64_t)rows.count)));
            }
            items_of(dict_get(vm, columns, label)).items[i] = cell;
        }
    }
    Frame *index =
        names.count == rows.count ? frame_of_values(vm, &index_class, names) : frame_literal(vm, rows.count);
    return frame_of_dict(vm, columns, index);
}

static Frame *frame_of_rows(Vm *vm, Values rows) {
    VECTOR(Values) columns = {0};
    for (size_t row = 0; row < rows.count; row++) {
        Values cells = VALUES(rows.items[row]);
        if (!value_is_scalar(rows.items[0]) && !py_to_values(vm, rows.items[row], &cells))
            return NULL;
        while (columns.count < cells.count)
            PUSH(vm->heap, columns, (Values){NEW_ARRAY(vm->heap, Value *, rows.count), rows.count});
        for (size_t i = 0; i < cells.count; i++)
            columns.items[i].items[row] = cells.items[i];
    }
    Frame *frame = frame_literal(vm, rows.count);
    for (size_t i = 0; i < columns.count; i++) {
        for (size_t row = 0; row < rows.count; row++)
            columns.items[i].items[row] =
                columns.items[i].items[row] ? columns.items[i].items[row] : vm->none;
        PUSH(vm->heap, frame->columns,
             col_labelled(col_of_values(vm, columns.items[i]), py_int(vm, (int64_t)i)));
    }
    Value *fields = rows.count ? py_find_attribute(vm, rows.items[0], STR("_fields")) : NULL;
    return fields && !frame_relabel(vm, frame, fields) ? NULL : frame;
}

// Gives rows that have no labels of their own those of `index`.
static Frame *placed_on(Vm *vm, const Frame *frame, const Frame *index) {
    Frame *placed = frame_with(vm, index, frame->base.cls, frame->columns);
    placed->column_levels = frame->column_levels;
    for (size_t i = 0; i < frame->columns.count; i++)
        placed->columns.items[i] = frame_align_positions(vm, index, frame, frame->columns.items[i]);
    return placed;
}

static Frame *frame_of_frame(Vm *vm, const Frame *data, const Frame *index) {
    Frame *frame = frame_with(vm, data, &frame_class, data->columns);
    bool has_labels = is_series(&data->base) || is_dataframe(&data->base);
    for (size_t i = 0; i < frame->columns.count && !is_dataframe(&data->base); i++) {
        Col *col = &frame->columns.items[i];
        if (py_is_none(col_label(vm, *col)) || (!has_labels && data->base.cls != &index_class))
            col->label = py_int(vm, (int64_t)i);
    }
    if (!has_labels)
        frame_renumber(vm, frame);
    if (!index)
        return frame;
    return has_labels ? frame_reindex(vm, frame, index, NULL) : placed_on(vm, frame, index);
}

static Value *with_dtype(Vm *vm, Frame *frame, const Call *call) {
    Value *result = frame_result(vm, frame);
    return arg(call, "dtype") ? py_call_method(vm, result, "astype", VALUES(arg(call, "dtype"))) : result;
}

// `columns=` picks from data whose columns have labels, and names those of any other.
static Frame *with_columns(Vm *vm, Frame *frame, Value *columns, bool picks) {
    if (!frame || !columns)
        return frame;
    if (!picks)
        return frame_relabel(vm, frame, columns) ? frame : NULL;
    Keyword keyword = {STR("columns"), columns};
    Frame *picked =
        as_frame(py_call_method_with(vm, &frame->base, "reindex", &(Arguments){.keywords = {&keyword, 1}}));
    for (size_t i = 0; picked && frame->columns.count == 0 && i < picked->columns.count; i++)
        picked->columns.items[i] = col_computed(picked->columns.items[i], ir_missing(vm->ir, TYPE_NULL));
    return picked;
}

static Value *construct_frame(Vm *vm, const Call *call) {
    Value *data = arg(call, "data") ? row_made_real(vm, arg(call, "data")) : py_dict(vm);
    Value *columns = arg(call, "columns");
    Frame *index = arg(call, "index") ? index_of(vm, arg(call, "index")) : NULL;
    Values rows = {0};
    if (py_failed(vm))
        return NULL;
    if (as_frame(data)) {
        bool picks = is_dataframe(data) ||
                     (is_series(data) && !py_is_none(col_label(vm, as_frame(data)->columns.items[0])));
        return with_dtype(vm, with_columns(vm, frame_of_frame(vm, as_frame(data), index), columns, picks),
                          call);
    }
    if (value_is_scalar(data)) {
        if (!index || !columns)
            return py_raise(vm, "ValueError", "DataFrame constructor not properly called!");
        data = py_call_method(vm, py_class(vm, &dict_class), "fromkeys", VALUES(columns, data));
    }
    if (!data || (!py_is_dict(data) && !py_to_values(vm, data, &rows)))
        return NULL;
    if (rows.count == 0)
        return with_dtype(
            vm,
            with_columns(vm, frame_of_dict(vm, py_is_dict(data) ? data : py_dict(vm), index), columns, true),
            call);
    for (size_t i = 0; i < rows.count; i++)
        rows.items[i] = row_made_real(vm, rows.items[i]);
    if (py_failed(vm))
        return NULL;
    bool are_records = record_of(vm, rows.items[0]) != NULL;
    Frame *frame = are_records ? frame_of_records(vm, rows) : frame_of_rows(vm, rows);
    frame = with_columns(vm, frame, columns, are_records);
    return with_dtype(vm, frame && index ? placed_on(vm, frame, index) : frame, call);
}

static Value *construct_series(Vm *vm, const Call *call) {
    Value *data = row_made_real(vm, arg(call, "data"));
    Frame *index = arg(call, "index") ? index_of(vm, arg(call, "index")) : NULL;
    Frame *series = NULL;
    if (py_failed(vm))
        return NULL;
    if (!data || value_is_scalar(data)) {
        index = index ? index : frame_literal(vm, data ? 1 : 0);
        series = frame_series(vm, index, frame_align(vm, index, data ? data : vm->none));
    } else if (py_is_dict(data) || is_series(data)) {
        series = is_series(data) ? frame_copy(vm, as_frame(data)) : series_of_dict(vm, data);
        series = index ? frame_reindex(vm, series, index, NULL) : series;
    } else if (py_is_set(data) || (as_frame(data) && as_frame(data)->columns.count != 1)) {
        return py_raise(vm, py_is_set(data) ? "TypeError" : "ValueError",
                        "a Series cannot be made of this %s", py_type_name(data));
    } else {
        Frame *vector = vector_of(vm, data);
        series = vector ? frame_series(vm, vector, vector->columns.items[0]) : NULL;
        if (series && data->cls != &index_class)
            series->columns.items[0].label = NULL;
        if (series)
            frame_renumber(vm, series);
        series = series && index ? placed_on(vm, series, index) : series;
    }
    if (series && arg(call, "name"))
        series->columns.items[0].label = arg(call, "name");
    return with_dtype(vm, series, call);
}

static Value *named(Vm *vm, Frame *index, Value *names) {
    Value *result = frame_result(vm, index);
    return names ? py_call_method(vm, result, "set_names", VALUES(names)) : result;
}

static Value *construct_index(Vm *vm, const Call *call) {
    Frame *index = as_frame(named(vm, index_of(vm, arg_or_none(call, "data")), arg(call, "name")));
    return with_dtype(vm, index, call);
}

const Method frame_constructor = {
    "DataFrame", "data: lazy = None, index = None, columns = None, dtype = None, copy: ignored = None",
    construct_frame};
const Method series_constructor = {
    "Series", "data: lazy = None, index = None, dtype = None, name = None, copy: ignored = None",
    construct_series};
const Method index_constructor = {"Index", "data, dtype = None, copy: ignored = None, name = None",
                                  construct_index};

static Value *from_dict(Vm *vm, const Call *call) {
    Value *data = arg_or_none(call, "data");
    Value *index = vm->none;
    if (arg_is(call, "orient", "index")) {
        index = py_call(vm, py_class(vm, &list_class), VALUES(data));
        data = py_call_method(vm, data, "values", NO_VALUES);
    }
    if (!index || !data)
        return NULL;
    return py_call(vm, py_class(vm, &frame_class),
                   VALUES(data, index, arg_or_none(call, "columns"), arg_or_none(call, "dtype")));
}

static Value *from_records(Vm *vm, const Call *call) {
    Value *frame = py_call(vm, py_class(vm, &frame_class),
                           VALUES(arg_or_none(call, "data"), vm->none, arg_or_none(call, "columns")));
    return arg(call, "index") ? py_call_method(vm, frame, "set_index", VALUES(arg(call, "index"))) : frame;
}

const Method constructor_methods[] = {
    {"from_dict", "data, orient: columns|index = 'columns', dtype = None, columns = None", from_dict,
     ON_FRAME | METHOD_STATIC},
    {"from_records",
     "data, index = None, exclude: refused = None, columns = None, coerce_float: ignored = False",
     from_records, ON_FRAME | METHOD_STATIC},
    {0},
};

static Value *from_labels(Vm *vm, const Call *call) {
    return named(vm, index_of(vm, arg_or_none(call, call->method->variant ? "arrays" : "tuples")),
                 arg(call, "names"));
}

static Value *from_product(Vm *vm, const Call *call) {
    Values factors = arg_list(call, "iterables");
    Frame *product = frame_with(vm, frame_literal(vm, 1), &frame_class, (Cols){0});
    for (size_t i = 0; i < factors.count; i++) {
        Frame *factor = vector_of(vm, factors.items[i]);
        if (!factor)
            return NULL;
        const Rel *join = ir_join(vm->ir, JOIN_INNER, product->rows, factor->rows, NO_EXPRS, NO_EXPRS);
        Frame *left = frame_side(vm, product, join, 0);
        Frame *right = frame_side(vm, factor, join, 1);
        PUSH(vm->heap, left->columns, right->columns.items[0]);
        product = frame_with(vm, frame_sort(vm, right, left->order), &frame_class, left->columns);
    }
    return named(vm, frame_with(vm, product, &index_class, product->columns), arg(call, "names"));
}

static Value *from_frame(Vm *vm, const Call *call) {
    const Frame *frame = as_frame(arg(call, "df"));
    if (!frame)
        return py_raise(vm, "TypeError", "Input must be a DataFrame");
    return named(vm, frame_with(vm, frame, &index_class, frame->columns), arg(call, "names"));
}

static const Method multi_index_methods[] = {
    {"from_tuples", "tuples, sortorder: refused = None, names = None", from_labels, METHOD_STATIC, 0},
    {"from_arrays", "arrays, sortorder: refused = None, names = None", from_labels, METHOD_STATIC, 1},
    {"from_product", "iterables: list, sortorder: refused = None, names = None", from_product, METHOD_STATIC},
    {"from_frame", "df, sortorder: refused = None, names = None", from_frame, METHOD_STATIC},
    {0},
};

// An Index of several levels is an Index; this class only makes and recognises them.
const Class multi_index_class = {"MultiIndex", "pandas",
                                 .methods = (const Method *const[]){multi_index_methods, NULL}};

static Value *get_multi_index(Vm *vm, const Call *call) {
    (void)call;
    return py_class(vm, &multi_index_class);
}

static Value *range_index(Vm *vm, const Call *call) {
    bool only_stop = !arg(call, "stop");
    int64_t start = arg_int(call, "start");
    Value *range =
        py_range(vm, only_stop ? 0 : start, only_stop ? start : arg_int(call, "stop"), arg_int(call, "step"));
    return range ? named(vm, index_of(vm, range), arg(call, "name")) : NULL;
}

const Method constructor_functions[] = {
    {"MultiIndex", "", get_multi_index, METHOD_PROPERTY},
    {"RangeIndex", "start: int = 0, stop: int = None, step: int = 1, *, name = None", range_index},
    {0},
};
