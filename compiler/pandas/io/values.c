// Frames as Python's lists, dicts and iterators.
#include "compiler/pandas/core/scalar.h"
#include "compiler/pandas/group/group.h"
#include "compiler/pandas/io/io.h"
#include "compiler/pandas/registry.h"
#include "compiler/python/modules/modules.h"

Frame *frame_as_table(Vm *vm, const Frame *frame) {
    if (!is_series(&frame->base))
        return frame_copy(vm, frame);
    Col col = frame->columns.items[0];
    if (py_is_none(col_label(vm, col)))
        col.label = py_int(vm, 0);
    return frame_with(vm, frame, &frame_class, COLS(col));
}

Frame *frame_to_export(Vm *vm, const Call *call) {
    Frame *frame = frame_as_table(vm, self_frame(call));
    if (!arg(call, "columns"))
        return frame;
    return as_frame(py_get_item(vm, &frame->base, py_list(vm, arg_list(call, "columns"))));
}

Cols frame_all_cols(Vm *vm, const Frame *frame) {
    Cols cols = {0};
    for (size_t i = 0; i < frame->index.count; i++)
        PUSH(vm->heap, cols, frame->index.items[i]);
    for (size_t i = 0; i < frame->columns.count; i++)
        PUSH(vm->heap, cols, frame->columns.items[i]);
    return cols;
}

bool frame_rows(Vm *vm, const Frame *frame, Cols cols, Purpose purpose, Values *rows) {
    if (!frame_label_values(vm, frame, cols, purpose, rows))
        return false;
    for (size_t i = 0; cols.count == 1 && i < rows->count; i++)
        rows->items[i] = py_tuple(vm, VALUES(rows->items[i]));
    return true;
}

// The frame's rows, each split into its label and its cells.
typedef struct Rows {
    Values labels;
    Values *cells;
} Rows;

static bool fetch_rows(Vm *vm, const Frame *frame, Rows *rows) {
    size_t levels = frame->index.count;
    if (!frame_rows(vm, frame, frame_all_cols(vm, frame), FETCH_VALUES, &rows->labels))
        return false;
    rows->cells = NEW_ARRAY(vm->heap, Values, rows->labels.count);
    for (size_t i = 0; i < rows->labels.count; i++) {
        Values row = items_of(rows->labels.items[i]);
        rows->cells[i] =
            (Values){arena_copy(vm->heap, row.items + levels, (row.count - levels) * sizeof(Value *)),
                     row.count - levels};
        rows->labels.items[i] = levels == 1 ? row.items[0] : py_tuple(vm, (Values){row.items, levels});
    }
    return true;
}

static Value *to_list(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    if (frame->grouping && !frame_is_table(frame))
        return per_group_call(vm, "list", &(Arguments){VALUES(call->self)});
    Values values = {0};
    if (!(frame_is_table(frame) ? frame_rows : frame_label_values)(vm, frame, frame->columns, FETCH_VALUES,
                                                                   &values))
        return NULL;
    for (size_t i = 0; frame_is_table(frame) && i < values.count; i++)
        values.items[i] = py_list(vm, items_of(values.items[i]));
    return py_list(vm, values);
}

// An array gives NumPy's numbers, where a Series or an Index gives Python's.
static Value *iterate_vector(Vm *vm, const Frame *vector) {
    Values values = {0};
    if (!frame_label_values(vm, vector, vector->columns, FETCH_VALUES, &values))
        return NULL;
    Col col = col_labelled(col_settle(vm, vector->columns.items[0]), NULL);
    bool gives_scalars = vector->base.cls == &array_class && dtype_is_numeric(col.dtype);
    for (size_t i = 0; gives_scalars && i < values.count; i++) {
        Col number = col_of_value(vm, values.items[i]);
        if (!expr_is_missing(number.expr))
            values.items[i] = scalar_new(vm, col_with(col, number.expr));
        else if (!col.dtype.masked)
            values.items[i] = scalar_new(vm, col_of(ir_missing(vm->ir, TYPE_FLOAT)));
    }
    return py_failed(vm) ? NULL : py_iterator_of(vm, values);
}

Value *frame_iterate(Vm *vm, Value *self) {
    const Frame *frame = as_frame(self);
    Values values = {0};
    if (is_dataframe(self))
        return py_iterator_of(vm, frame_labels(vm, frame));
    if (is_vector(self))
        return iterate_vector(vm, frame);
    if (!frame_rows(vm, frame, frame->columns, FETCH_VALUES, &values))
        return NULL;
    for (size_t i = 0; i < values.count; i++)
        values.items[i] = &frame_of_values(vm, &array_class, items_of(values.items[i]))->base;
    return py_iterator_of(vm, values);
}

static Value *item(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    Values values = {0};
    if (!frame_label_values(vm, frame_limit(vm, frame, 0, 2), frame->columns, FETCH_ANSWER, &values))
        return NULL;
    if (values.count != 1 || (frame_is_table(frame) && frame->columns.count != 1))
        return py_raise(vm, "ValueError", "can only convert an array of size 1 to a Python scalar");
    return values.items[0];
}

static Value *items(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    Values pairs = {0};
    Rows rows = {0};
    if (is_series(call->self) && !fetch_rows(vm, frame, &rows))
        return NULL;
    for (size_t i = 0; i < rows.labels.count; i++)
        PUSH(vm->heap, pairs, py_tuple(vm, VALUES(rows.labels.items[i], rows.cells[i].items[0])));
    for (size_t i = 0; is_dataframe(call->self) && i < frame->columns.count; i++) {
        Col col = frame->columns.items[i];
        PUSH(vm->heap, pairs, py_tuple(vm, VALUES(col_label(vm, col), &frame_series(vm, frame, col)->base)));
    }
    return py_iterator_of(vm, pairs);
}

// Makes each row's Series only when its turn comes.
typedef struct RowIterator {
    Value base;
    const Frame *frame;
    const Frame *labels; // the column index
    Rows rows;
    size_t next;
} RowIterator;

// Among objects, a missing constant would lose the type that says whether it is NaN or NaT.
static const Expr *typed_gap(Vm *vm, Type type) {
    const Rel *row = ir_rows(vm->ir, 1);
    Column gap = {type};
    column_append(vm->heap, &gap, (Datum){.type = type, .missing = true});
    return ir_question(vm->ir, row, ir_data(vm->ir, row, &gap));
}

static Value *next_row(Vm *vm, Value *self) {
    RowIterator *iterator = (RowIterator *)self;
    if (iterator->next == iterator->rows.labels.count)
        return NULL;
    Value *label = iterator->rows.labels.items[iterator->next];
    Values values = iterator->rows.cells[iterator->next++];
    Cols cells = {0};
    for (size_t i = 0; i < values.count; i++) {
        Col cell = col_of_value(vm, values.items[i]);
        // A missing cell still has a say in the row's dtype.
        Col column = col_plain(iterator->frame->columns.items[i]);
        if (expr_is_missing(cell.expr))
            cell = col_with(column, typed_gap(vm, column.expr->type));
        PUSH(vm->heap, cells, cell);
    }
    Value *row =
        frame_result(vm, frame_series(vm, iterator->labels, col_labelled(col_of_cells(vm, cells), label)));
    return row ? py_tuple(vm, VALUES(label, row)) : NULL;
}

static const Class row_iterator_class = {"generator", .iterate = iterate_self, .next = next_row};

static Value *iterrows(Vm *vm, const Call *call) {
    RowIterator *iterator = NEW_VALUE(vm, RowIterator, &row_iterator_class);
    iterator->frame = frame_copy(vm, self_frame(call));
    iterator->labels = frame_column_index(vm, iterator->frame);
    return fetch_rows(vm, iterator->frame, &iterator->rows) ? &iterator->base : NULL;
}

static Value *row_tuple_class(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    Value *fields = py_list(vm, NO_VALUES);
    if (arg_bool(call, "index"))
        list_append(vm, fields, py_cstr(vm, "Index"));
    for (size_t i = 0; i < frame->columns.count; i++)
        list_append(vm, fields, py_cstr(vm, ""));
    Values names = items_of(fields);
    for (size_t i = 0; i < frame->columns.count; i++) {
        if (py_is_str(col_label(vm, frame->columns.items[i])))
            names.items[names.count - frame->columns.count + i] = frame->columns.items[i].label;
    }
    Value *collections = vm_import(vm, STR("collections"));
    Arguments arguments = {VALUES(arg(call, "name"), fields), {&(Keyword){STR("rename"), vm->true_value}, 1}};
    return collections ? py_call_method_with(vm, collections, "namedtuple", &arguments) : NULL;
}

static Value *itertuples(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    Value *cls = arg(call, "name") ? row_tuple_class(vm, call) : NULL;
    Values tuples = {0};
    bool with_index = arg_bool(call, "index");
    if (!frame_rows(vm, frame, with_index ? frame_all_cols(vm, frame) : frame->columns, FETCH_VALUES,
                    &tuples))
        return NULL;
    size_t levels = with_index ? frame->index.count : 0;
    for (size_t i = 0; i < tuples.count && !py_failed(vm); i++) {
        Values row = items_of(tuples.items[i]);
        if (levels > 1) {
            row.items[levels - 1] = py_tuple(vm, (Values){row.items, levels});
            row = (Values){row.items + levels - 1, row.count - levels + 1};
        }
        tuples.items[i] = cls ? py_call(vm, cls, row) : py_tuple(vm, row);
    }
    return py_failed(vm) ? NULL : py_iterator_of(vm, tuples);
}

// What `to_records` gives, for taking its rows as tuples.
static Value *records_iterate(Vm *vm, Value *self) {
    const Frame *frame = ((Accessor *)self)->frame;
    Values rows = {0};
    return frame_rows(vm, frame, frame->columns, FETCH_VALUES, &rows) ? py_iterator_of(vm, rows) : NULL;
}

static Value *records_length(Vm *vm, Value *self) {
    return py_length(vm, &((Accessor *)self)->frame->base);
}

static Value *records_to_list(Vm *vm, const Call *call) {
    return py_call(vm, py_class(vm, &list_class), VALUES(call->self));
}

static bool records_repr(Vm *vm, Value *self, Text *out) {
    (void)self;
    (void)out;
    refuse(vm->context, "printing a record array");
    return context_hint(vm->context, "print its .tolist()");
}

static const Method records_methods[] = {
    {"tolist", "", records_to_list},
    {0},
};

static const Class records_class = {"recarray",
                                    "numpy",
                                    &accessor_class,
                                    TABLES(records_methods),
                                    .repr = records_repr,
                                    .length = records_length,
                                    .iterate = records_iterate};

static Value *to_records(Vm *vm, const Call *call) {
    Frame *frame = frame_copy(vm, self_frame(call));
    if (arg_bool(call, "index"))
        frame->columns = frame_all_cols(vm, frame);
    for (size_t i = 0; i < frame->columns.count; i++) {
        if (dtype_is_time(frame->columns.items[i].dtype)) {
            refuse(vm->context, "to_records of times");
            return py_hint(vm, "use itertuples(index=False, name=None)");
        }
    }
    return accessor_new(vm, &records_class, frame);
}

static Value *dict_of(Vm *vm, Values keys, Values values) {
    Value *dict = py_dict(vm);
    for (size_t i = 0; i < keys.count; i++) {
        if (!values.items[i] || !dict_set(vm, dict, keys.items[i], values.items[i]))
            return NULL;
    }
    return dict;
}

static Values column_of(Vm *vm, const Rows *rows, size_t column) {
    Values values = {0};
    for (size_t i = 0; i < rows->labels.count; i++)
        PUSH(vm->heap, values, rows->cells[i].items[column]);
    return values;
}

// `to_dict` gives None for pd.NA. Without `with_index`, each row's label is 0, which costs no numbering.
static bool fetch_for_dict(Vm *vm, const Frame *frame, bool with_index, Rows *rows) {
    Frame *copy = frame_copy(vm, frame);
    if (!with_index) {
        copy->index.count = 1;
        copy->index.items[0] = col_of(ir_int(vm->ir, 0));
    }
    if (!fetch_rows(vm, copy, rows))
        return false;
    for (size_t row = 0; row < rows->labels.count; row++) {
        for (size_t i = 0; i < frame->columns.count; i++) {
            if (rows->cells[row].items[i] == pandas_na(vm))
                rows->cells[row].items[i] = vm->none;
        }
    }
    return true;
}

static Value *series_to_dict(Vm *vm, const Call *call) {
    Rows rows = {0};
    return fetch_for_dict(vm, self_frame(call), true, &rows)
               ? dict_of(vm, rows.labels, column_of(vm, &rows, 0))
               : NULL;
}

static Value *split_dict(Vm *vm, const Call *call, const Rows *rows) {
    const Frame *frame = self_frame(call);
    Value *data = py_list(vm, NO_VALUES);
    for (size_t i = 0; i < rows->labels.count; i++)
        list_append(vm, data, py_list(vm, rows->cells[i]));
    Value *dict = py_dict(vm);
    if (arg_bool(call, "index"))
        dict_set_str(vm, dict, "index", py_list(vm, rows->labels));
    dict_set_str(vm, dict, "columns", py_list(vm, frame_labels(vm, frame)));
    dict_set_str(vm, dict, "data", data);
    if (!arg_is(call, "orient", "tight"))
        return dict;
    if (arg_bool(call, "index"))
        dict_set_str(vm, dict, "index_names", py_list(vm, frame_labels(vm, frame_row_index(vm, frame))));
    dict_set_str(vm, dict, "column_names",
                 py_list(vm, frame->column_levels.count ? frame->column_levels : VALUES(vm->none)));
    return dict;
}

static Value *frame_to_dict(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    Str orient = arg_str(call, "orient");
    Values labels = frame_labels(vm, frame);
    if (!names_include("dict list series split tight records index", orient))
        return py_raise(vm, "ValueError", "orient '%s' not understood", orient.bytes);
    if (!arg_bool(call, "index") && !names_include("split tight", orient))
        return py_raise(vm, "ValueError", "'index=False' is only valid when 'orient' is 'split' or 'tight'");
    Rows rows = {0};
    if (!str_is(orient, "series") &&
        !fetch_for_dict(vm, frame, !names_include("list records", orient), &rows))
        return NULL;
    if (names_include("split tight", orient))
        return split_dict(vm, call, &rows);
    Values parts = {0};
    if (names_include("records index", orient)) {
        size_t count = labels.count || str_is(orient, "index") ? rows.labels.count : 0;
        for (size_t i = 0; i < count; i++)
            PUSH(vm->heap, parts, dict_of(vm, labels, rows.cells[i]));
        if (py_failed(vm) || str_is(orient, "records"))
            return py_failed(vm) ? NULL : py_list(vm, parts);
        Value *dict = dict_of(vm, rows.labels, parts);
        if (dict && dict_count(dict) != parts.count)
            return py_raise(vm, "ValueError", "DataFrame index must be unique for orient='index'.");
        return dict;
    }
    for (size_t i = 0; i < labels.count; i++) {
        Values column = column_of(vm, &rows, i);
        if (str_is(orient, "series"))
            PUSH(vm->heap, parts, &frame_series(vm, frame, frame->columns.items[i])->base);
        else
            PUSH(vm->heap, parts,
                 str_is(orient, "list") ? py_list(vm, column) : dict_of(vm, rows.labels, column));
    }
    return dict_of(vm, labels, parts);
}

const Method value_export_methods[] = {
    {"tolist", "", to_list, ON_VECTOR | PER_GROUP},
    {"to_list", "", to_list, ON_SERIES | ON_INDEX | PER_GROUP},
    {"item", "", item, ON_VECTOR},
    {"items", "", items, ON_BOTH},
    {"iteritems", "", items, ON_BOTH},
    {"iterrows", "", iterrows, ON_FRAME},
    {"itertuples", "index: bool = True, name = 'Pandas'", itertuples, ON_FRAME},
    {"to_records", "index: bool = True", to_records, ON_FRAME},
    {"to_dict", "*, into: refused = ...", series_to_dict, ON_SERIES},
    {"to_dict", "orient: str = 'dict', *, into: refused = ..., index: bool = True", frame_to_dict, ON_FRAME},
    {0},
};
