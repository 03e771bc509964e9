// Between Python's values and the IR's: constants, cells and literal columns.
#include "compiler/pandas/core/object.h"
#include "compiler/pandas/core/scalar.h"
#include "compiler/pandas/time/time.h"

#include <math.h>

static bool na_repr(Vm *vm, Value *self, Text *out) {
    (void)vm;
    (void)self;
    text_add(out, "<NA>");
    return true;
}

static bool na_truth(Vm *vm, Value *self, bool *truth) {
    (void)self;
    *truth = false;
    return fail(vm->context, "TypeError", "boolean value of NA is ambiguous");
}

static const Class na_class = {"NAType", "pandas", .repr = na_repr, .truth = na_truth};

Value *pandas_na(Vm *vm) {
    Value **na = vm_state(vm, &na_class, sizeof(Value *));
    if (!*na)
        *na = NEW_VALUE(vm, Value, &na_class);
    return *na;
}

bool value_is_missing(const Value *value) {
    return py_is_none(value) || value->cls == &na_class || value->cls == &nat_class ||
           (py_is_float(value) && isnan(float_of(value)));
}

bool value_is_scalar(const Value *value) {
    return as_scalar(value) || py_is_str(value) || value->cls == &bytes_class || !py_is_iterable(value);
}

// A list whose items share a type that has lists; the result has no expression otherwise.
static Col col_of_list(Vm *vm, Values items) {
    Exprs elements = {0};
    Dtype dtype = {DT_RAW};
    for (size_t i = 0; i < items.count; i++) {
        Col item = value_is_scalar(items.items[i]) ? col_of_value(vm, items.items[i]) : (Col){0};
        if (!item.expr || item.dtype.kind == DT_RAW || item.dtype.zone ||
            (i && item.dtype.kind != dtype.kind) || item.dtype.kind != dtype_of_type(item.expr->type).kind ||
            item.expr->type == TYPE_DECIMAL)
            return (Col){0};
        dtype = item.dtype;
        PUSH(vm->heap, elements, item.expr);
    }
    if (items.count == 0)
        return col_of(ir_constant(vm->ir, (Datum){.type = TYPE_TEXT_LIST}));
    return col_of(ir_call(vm->ir, OP_MAKE_LIST, elements));
}

Col col_of_value(Vm *vm, Value *value) {
    Ir *ir = vm->ir;
    Col col = {0};
    if (as_scalar(value))
        return col_labelled(as_scalar(value)->col, NULL);
    if (value_is_missing(value))
        return col_of(ir_missing(ir, TYPE_NULL));
    if (py_is_bool(value))
        return col_of(ir_bool(ir, int_of(value)));
    if (py_is_int(value))
        return col_of(ir_int(ir, int_of(value)));
    if (py_is_float(value))
        return col_of(ir_float(ir, float_of(value)));
    if (py_is_str(value))
        return col_of(ir_text(ir, text_of(value)));
    if (value->cls == &bytes_class)
        return col_of(ir_constant(ir, (Datum){.type = TYPE_BYTES, .text = ((String *)value)->text}));
    if (time_col_of_value(vm, value, &col))
        return col;
    if (py_is_list(value))
        col = col_of_list(vm, items_of(value));
    return col.expr ? col : object_of_value(vm, value);
}

static Value *missing_value(Vm *vm, Dtype dtype) {
    if (dtype.gaps_are_none)
        return vm->none;
    if (dtype.masked)
        return pandas_na(vm);
    if (dtype_is_time(dtype) || object_holds_clocks(dtype))
        return pandas_nat(vm);
    return py_float(vm, NAN);
}

static Value *list_of_datum(Vm *vm, Datum datum) {
    Value *list = py_list(vm, NO_VALUES);
    for (size_t i = 0; i < datum.list.count; i++)
        list_append(vm, list,
                    value_of_datum(vm, datum.list.items[i], dtype_of_type(type_element(datum.type))));
    return list;
}

Value *value_of_datum(Vm *vm, Datum datum, Dtype dtype) {
    if (dtype.kind == DT_CATEGORY)
        dtype = dtype.categories->dtype;
    if (datum.missing)
        return datum.type == TYPE_NULL && dtype.kind == DT_RAW ? vm->none : missing_value(vm, dtype);
    if (dtype.kind == DT_OBJECT)
        return object_value(vm, datum.text);
    if (dtype_is_time(dtype))
        return time_value(vm, datum.integer, dtype);
    if (type_is_list(datum.type))
        return list_of_datum(vm, datum);
    if (datum.type == TYPE_DECIMAL)
        return py_call(vm, py_class(vm, &float_class), VALUES(py_str(vm, datum.text)));
    if (datum.type == TYPE_BYTES)
        return py_bytes(vm, datum.text);
    if (type_is_held_as_text(datum.type))
        return py_str(vm, datum.text);
    if (datum.type == TYPE_BOOL)
        return py_bool(vm, datum.boolean);
    return datum.type == TYPE_FLOAT ? py_float(vm, datum.real) : py_int(vm, datum.integer);
}

Col col_of_cells(Vm *vm, Cols cells) {
    Ir *ir = vm->ir;
    const Rel *rows = ir_rows(ir, (int64_t)cells.count);
    Cols unified = {arena_copy(vm->heap, cells.items, cells.count * sizeof(Col)), cells.count};
    cols_unify(vm, unified);
    if (cells.count == 0 || unified.items[0].expr->type == TYPE_NULL)
        return col_of(ir_missing(ir, TYPE_NULL));
    Column data = {unified.items[0].expr->type};
    Exprs choices = {0};
    PUSH(vm->heap, choices, ir_position(ir, rows));
    for (size_t i = 0; i < cells.count; i++) {
        const Expr *cell = unified.items[i].expr;
        if (cell->kind == EXPR_CONSTANT)
            column_append(vm->heap, &data, cell->constant);
        PUSH(vm->heap, choices, cell);
    }
    const Expr *column =
        data.length == cells.count ? ir_data(ir, rows, &data) : ir_call(ir, OP_CHOOSE, choices);
    return (Col){NULL, column, unified.items[0].dtype};
}

// The type of a value that can go straight into a column, or TYPE_NULL.
static Type simple_type(const Value *value) {
    if (value->cls == &int_class)
        return TYPE_INT;
    if (value->cls == &float_class)
        return TYPE_FLOAT;
    return value->cls == &str_class ? TYPE_TEXT : TYPE_NULL;
}

// The usual case, without making a node for each cell. False if the values are not all of one simple type.
static bool simple_column(Vm *vm, Values values, Column *column) {
    *column = (Column){values.count ? simple_type(values.items[0]) : TYPE_NULL};
    for (size_t i = 0; i < values.count && column->type != TYPE_NULL; i++) {
        const Value *value = values.items[i];
        if (column->type != TYPE_INT && value_is_missing(value))
            column_append(vm->heap, column, datum_missing(column->type));
        else if (simple_type(value) != column->type)
            return false;
        else if (column->type == TYPE_TEXT)
            column_append(vm->heap, column, datum_text(text_of(value)));
        else
            column_append(vm->heap, column,
                          py_is_int(value) ? datum_int(int_of(value)) : datum_float(float_of(value)));
    }
    return column->type != TYPE_NULL;
}

Col col_of_values(Vm *vm, Values values) {
    const Rel *rows = ir_rows(vm->ir, (int64_t)values.count);
    Column data;
    if (simple_column(vm, values, &data))
        return col_of(ir_data(vm->ir, rows, &data));
    Cols cells = {0};
    bool has_missing = false;
    bool has_none = false;
    bool has_nan = false;
    bool has_na = false;
    for (size_t i = 0; i < values.count; i++) {
        has_missing |= value_is_missing(values.items[i]);
        has_nan |= value_is_missing(values.items[i]) && py_is_float(values.items[i]);
        has_none |= py_is_none(values.items[i]);
        has_na |= values.items[i]->cls == &na_class;
        PUSH(vm->heap, cells, col_of_value(vm, values.items[i]));
    }
    Col col = col_of_cells(vm, cells);
    if ((col.dtype.kind == DT_INT && has_missing && !has_na) || (col.expr->type == TYPE_NULL && has_nan))
        return col_of(ir_cast(vm->ir, col.expr, TYPE_FLOAT));
    if (has_none && !has_nan && (col.dtype.kind == DT_BOOL || col.dtype.kind == DT_OBJECT))
        return col_with_none(vm, rows, col);
    return has_missing && col.dtype.kind == DT_BOOL ? col_may_gain_missing(vm, rows, col) : col;
}

// Whether the values are tuples, all of one length.
static bool are_like_tuples(Values values) {
    for (size_t i = 0; i < values.count; i++) {
        if (!py_is_tuple(values.items[i]) ||
            items_of(values.items[i]).count != items_of(values.items[0]).count)
            return false;
    }
    return values.count > 0 && items_of(values.items[0]).count > 1;
}

Frame *frame_of_values(Vm *vm, const Class *cls, Values values) {
    Cols columns = {0};
    if (cls == &index_class && are_like_tuples(values)) {
        for (size_t level = 0; level < items_of(values.items[0]).count; level++) {
            Values parts = {0};
            for (size_t i = 0; i < values.count; i++)
                PUSH(vm->heap, parts, items_of(values.items[i]).items[level]);
            PUSH(vm->heap, columns, col_of_values(vm, parts));
        }
    } else {
        PUSH(vm->heap, columns, col_of_values(vm, values));
    }
    return frame_with(vm, frame_literal(vm, values.count), cls, columns);
}

Frame *vector_of(Vm *vm, Value *value) {
    Values values = {0};
    if (is_vector(value))
        return as_frame(value);
    if (value->cls == &range_class) {
        const Range *range = (const Range *)value;
        int64_t length = 0;
        if (!py_to_int(vm, py_length(vm, value), &length))
            return NULL;
        Ir *ir = vm->ir;
        Frame *frame = frame_literal(vm, (size_t)length);
        const Expr *steps = IR(ir, MULTIPLY, frame_position(vm, frame), ir_int(ir, range->step));
        return frame_with(vm, frame, &array_class,
                          COLS(col_of(IR(ir, ADD, steps, ir_int(ir, range->start)))));
    }
    return py_to_values(vm, value, &values) ? frame_of_values(vm, &array_class, values) : NULL;
}

bool frame_literal_cells(Vm *vm, const Frame *frame, Col col, Cols *cells) {
    if (frame->rows->kind != REL_ROWS || frame_position(vm, frame) != ir_position(vm->ir, frame->rows))
        return false;
    *cells = (Cols){0};
    for (int64_t row = 0; row < frame->rows->count; row++) {
        const Expr *cell = ir_cell(vm->ir, col.expr, frame->rows, (size_t)row);
        if (!cell)
            return false;
        PUSH(vm->heap, *cells, object_unwrap(vm, col_with(col, cell)));
    }
    return true;
}
