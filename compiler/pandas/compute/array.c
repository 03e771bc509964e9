// From frames and lists to NumPy's arrays.
#include "compiler/pandas/compute/cells.h"
#include "compiler/pandas/compute/dtypes.h"
#include "compiler/pandas/core/invoke.h"
#include "compiler/pandas/registry.h"

// NumPy has no categories and no masks.
static Col for_numpy(Vm *vm, const Frame *frame, Col col) {
    bool is_extension = col.dtype.masked || col.dtype.kind == DT_CATEGORY;
    col = col_labelled(col_plain(col), NULL);
    bool has_na = col.dtype.masked && col.dtype.kind == DT_BOOL;
    col.dtype.masked = false;
    // NA has no truth in pandas, and is taken to be false, like None.
    if (has_na)
        return col_with(col_with_none(vm, frame->rows, col), col.expr);
    return is_extension ? col_may_gain_missing(vm, frame->rows, col) : col;
}

static Frame *frame_to_array(Vm *vm, const Frame *frame) {
    Values labels = {0};
    if (frame->base.cls == &index_class && frame->columns.count > 1)
        return frame_label_values(vm, frame, frame->columns, FETCH_VALUES, &labels)
                   ? frame_of_values(vm, &array_class, labels)
                   : NULL;
    Frame *array =
        frame_with(vm, frame, frame_is_table(frame) ? &matrix_class : &array_class, frame->columns);
    for (size_t i = 0; i < array->columns.count; i++)
        array->columns.items[i] = for_numpy(vm, frame, array->columns.items[i]);
    if (frame_is_table(frame))
        cols_unify(vm, array->columns);
    array->freq = NULL;
    array->is_extension = false;
    return array;
}

static Frame *matrix_of_rows(Vm *vm, Values rows) {
    Values *columns = NULL;
    size_t width = 0;
    for (size_t i = 0; i < rows.count; i++) {
        Values row = {0};
        if (!value_is_scalar(rows.items[i]) && !py_to_values(vm, rows.items[i], &row))
            return NULL;
        if (i == 0) {
            width = row.count;
            columns = NEW_ARRAY(vm->heap, Values, width);
        }
        if (row.count != width) {
            fail(vm->context, "ValueError",
                 "setting an array element with a sequence: the rows differ in length");
            return NULL;
        }
        for (size_t j = 0; j < width; j++) {
            if (!value_is_scalar(row.items[j]))
                refuse(vm->context, "arrays of more than two dimensions");
            PUSH(vm->heap, columns[j], row.items[j]);
        }
    }
    Cols cols = {0};
    for (size_t j = 0; j < width; j++)
        PUSH(vm->heap, cols, col_of_values(vm, columns[j]));
    cols_unify(vm, cols);
    return py_failed(vm) ? NULL : frame_with(vm, frame_literal(vm, rows.count), &matrix_class, cols);
}

Frame *array_of(Vm *vm, Value *value) {
    Values items = {0};
    if (!value || as_frame(value))
        return value ? frame_to_array(vm, as_frame(value)) : NULL;
    if (value->cls == &range_class)
        return vector_of(vm, value);
    if (value_is_scalar(value)) {
        refuse(vm->context, "an array of no dimensions, made of a %s", py_type_name(value));
        return NULL;
    }
    if (!py_to_values(vm, value, &items))
        return NULL;
    if (items.count == 0)
        return frame_with(vm, frame_literal(vm, 0), &array_class,
                          COLS(col_of(ir_missing(vm->ir, TYPE_FLOAT))));
    return value_is_scalar(items.items[0]) ? frame_of_values(vm, &array_class, items)
                                           : matrix_of_rows(vm, items);
}

Value *array_or_scalar(Vm *vm, Value *value) {
    return value_is_scalar(value) ? value : frame_result(vm, array_of(vm, value));
}

Value *array_in_dtype(Vm *vm, const Call *call, Frame *array) {
    if (arg(call, "dtype"))
        array = frame_call(vm, array, "astype", VALUES(arg(call, "dtype")), NO_KEYWORDS);
    return frame_result(vm, array);
}

static Value *to_numpy(Vm *vm, const Call *call) {
    Value *source = call->self;
    if (arg(call, "na_value"))
        source = py_call_method(vm, source, "fillna", VALUES(arg(call, "na_value")));
    return array_in_dtype(vm, call, array_of(vm, source));
}

// The values of a Series keep a dtype that NumPy lacks.
static Value *get_values(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    if (frame_is_table(frame) || frame->columns.count > 1)
        return frame_result(vm, array_of(vm, call->self));
    Col col = col_labelled(frame->columns.items[0], NULL);
    if (!call->method->variant)
        col.dtype.zone = NULL;
    Frame *array = frame_with(vm, frame, &array_class, COLS(col));
    array->is_extension = call->method->variant || (col.dtype.kind == DT_STR && !col.dtype.tags);
    return frame_result(vm, array);
}

// Without a dtype, numbers, booleans and text take the nullable one.
static Value *extension_array(Vm *vm, const Call *call) {
    Value *data = arg_or_none(call, "data");
    Values values = {0};
    if (value_is_scalar(data))
        return py_raise(vm, "ValueError", "Cannot pass scalar %s to 'pandas.array'.", py_show(vm, data));
    if (!as_frame(data) && !py_to_values(vm, data, &values))
        return NULL;
    Frame *array = vector_of(vm, as_frame(data) ? data : py_list(vm, values));
    if (!array)
        return NULL;
    Col col = array->columns.items[0];
    bool are_whole = values.count && col.dtype.kind == DT_FLOAT;
    for (size_t i = 0; i < values.count; i++)
        are_whole &= py_is_int(values.items[i]) || value_is_missing(values.items[i]);
    if (!arg(call, "dtype") &&
        !(dtype_is_numeric(col.dtype) || (col.dtype.kind == DT_STR && !as_frame(data))))
        return py_refuse(vm, "pd.array of %s without a dtype", dtype_name(vm, col.dtype));
    Dtype dtype = {are_whole ? DT_INT : col.dtype.kind, col.dtype.bits, col.dtype.is_unsigned,
                   .masked = true};
    if (arg(call, "dtype") && !dtype_parse(vm, arg(call, "dtype"), &dtype))
        return NULL;
    array = array_with(vm, array, col_cast(vm, array, col, dtype));
    array->is_extension = true;
    return frame_result(vm, array);
}

const Method extension_array_functions[] = {
    {"array", "data, dtype = None, copy: ignored = True", extension_array},
    {0},
};

const Method array_methods[] = {
    {"values", "", get_values, ON_BOTH | ON_INDEX | PER_GROUP | METHOD_PROPERTY},
    {"array", "", get_values, ON_SERIES | ON_INDEX | PER_GROUP | METHOD_PROPERTY, true},
    {"to_numpy", "dtype = None, copy: ignored = False, na_value = ...", to_numpy, ON_ALL | PER_GROUP},
    {0},
};
