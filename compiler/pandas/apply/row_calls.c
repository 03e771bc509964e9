// Computing on a whole row that varies, which is done to all rows at once by the DataFrame of its cells.
#include "compiler/pandas/apply/apply.h"
#include "compiler/pandas/apply/row.h"
#include "compiler/pandas/apply/traced.h"
#include "compiler/pandas/core/invoke.h"
#include "compiler/python/builtins.h"

#include <string.h>

static const char reduction_names[] =
    "sum prod mean median min max std var count nunique any all idxmin idxmax";
static const char elementwise_names[] =
    "isna isnull notna notnull fillna astype abs round clip isin eq ne lt le gt ge";

// The DataFrame whose rows this one stands for.
static Frame *all_rows(Vm *vm, const Row *row) {
    Cols cols = {0};
    for (size_t i = 0; i < row->cells.count; i++)
        PUSH(vm->heap, cols, col_labelled(col_of_value(vm, row->cells.items[i]), row->labels.items[i]));
    Frame *frame = frame_with(vm, trace_frame(vm), &frame_class, cols);
    if (!frame)
        return as_frame(py_refuse(vm, "a row that outlives its function"));
    frame->column_levels = NO_VALUES;
    frame->grouping = NULL;
    frame->partition = NO_EXPRS;
    return frame;
}

static Value *row_of_frame(Vm *vm, const Row *like, const Frame *frame) {
    Values cells = {0};
    for (size_t i = 0; frame && i < frame->columns.count; i++)
        PUSH(vm->heap, cells, scalar_new(vm, frame->columns.items[i]));
    return frame ? row_new(vm, like->labels, cells, like->name) : NULL;
}

static Value *call_on_all_rows(Vm *vm, const Row *row, const char *name, const Arguments *arguments) {
    Keywords keywords = {arguments->keywords.items, arguments->keywords.count};
    bool reduces = names_include(reduction_names, str_of(name));
    if (reduces)
        PUSH(vm->heap, keywords, KEYWORD("axis", py_int(vm, 1)));
    // An array's reductions do not skip missing values, and its deviation is the population's.
    if (reduces && !row->name && !names_include("any all", str_of(name)))
        PUSH(vm->heap, keywords, KEYWORD("skipna", vm->false_value));
    if (!row->name && names_include("std var", str_of(name)))
        PUSH(vm->heap, keywords, KEYWORD("ddof", py_int(vm, 0)));
    Frame *result = frame_call(vm, all_rows(vm, row), name, arguments->positional, keywords);
    if (!result && py_catch(vm, "Exception"))
        return py_refuse(vm, "%s() of a row of these types", name);
    if (!result)
        return NULL;
    return reduces ? scalar_new(vm, result->columns.items[0]) : row_of_frame(vm, row, result);
}

typedef struct RowMethod {
    Value base;
    const Row *row;
    const char *name;
} RowMethod;

static Value *row_method_call(Vm *vm, Value *self, const Arguments *arguments) {
    const RowMethod *method = (RowMethod *)self;
    return call_on_all_rows(vm, method->row, method->name, arguments);
}

static const Class row_method_class = {"method", .call = row_method_call};

Value *row_whole_method(Vm *vm, const Row *row, Str name) {
    if (!names_include(reduction_names, name) && !names_include(elementwise_names, name))
        return NULL;
    RowMethod *method = NEW_VALUE(vm, RowMethod, &row_method_class);
    method->row = row;
    method->name = str_copy(vm->heap, name).bytes;
    return &method->base;
}

// With one value, or with a row of the same labels.
Value *row_binary(Vm *vm, Operator op, Value *left, Value *right) {
    const Row *row = (Row *)(left->cls == &row_class ? left : right);
    if (!py_varies(left) && !py_varies(right))
        return py_binary(vm, op, py_resolve(vm, left), py_resolve(vm, right));
    Value *operands[] = {left, right};
    for (size_t i = 0; i < COUNT_OF(operands); i++) {
        const Row *other = operands[i]->cls == &row_class ? (Row *)operands[i] : NULL;
        if (other ? !labels_equal(vm, py_tuple(vm, other->labels), py_tuple(vm, row->labels))
                  : !value_is_scalar(operands[i]))
            return py_refuse(vm, "combining a row with a collection");
        Values cells = {0};
        for (size_t j = 0; j < row->cells.count; j++)
            PUSH(vm->heap, cells, other ? other->cells.items[j] : operands[i]);
        operands[i] = frame_result(vm, all_rows(vm, &(Row){.labels = row->labels, .cells = cells}));
    }
    Value *result = py_binary(vm, op, operands[0], operands[1]);
    if (!result && py_catch(vm, "Exception"))
        return py_refuse(vm, "%s on a row of these types", operator_symbol(op));
    return row_of_frame(vm, row, as_frame(result));
}

// Numbers take their common type, as in any Series or array, if all that is not a number is missing.
static Value *row_of_values(Vm *vm, Values labels, Values cells, Value *name) {
    Cols numbers = {0};
    Exprs are_missing = {0};
    for (size_t i = 0; i < cells.count; i++) {
        if (!value_is_scalar(cells.items[i]))
            return name ? row_new(vm, labels, cells, name)
                        : py_refuse(vm, "an array of collections that differ from row to row");
        Col col = value_is_missing(cells.items[i]) ? col_of(ir_missing(vm->ir, TYPE_FLOAT))
                                                   : col_of_value(vm, cells.items[i]);
        if (dtype_is_number(col.dtype))
            PUSH(vm->heap, numbers, col);
        else
            PUSH(vm->heap, are_missing,
                 dtype_is_time(col.dtype) ? ir_bool(vm->ir, false) : IR(vm->ir, IS_MISSING, col.expr));
    }
    if (are_missing.count && !name)
        return py_refuse(vm, "an array of anything but numbers that differ from row to row");
    if (are_missing.count == 0)
        cols_unify(vm, numbers);
    Values converted = {0};
    for (size_t i = 0; i < cells.count; i++) {
        Value *cell = cells.items[i];
        if (are_missing.count == 0) {
            cell = scalar_new(vm, numbers.items[i]);
        } else if (trace_frame(vm) && col_of_value(vm, cell).dtype.kind == DT_INT) {
            const Expr *is_upcast = IR(vm->ir, AND, trace_condition(vm), ir_all(vm->ir, are_missing));
            cell =
                scalar_native(vm, col_float_if(vm, col_of_value(vm, cell), trace_frame(vm)->rows, is_upcast));
        }
        PUSH(vm->heap, converted, cell);
    }
    return py_failed(vm) ? NULL : row_new(vm, labels, converted, name);
}

Value *row_of_collection(Vm *vm, Value *data, Value *index, Value *name) {
    Values labels = {0};
    Values cells = {0};
    if (!py_to_values(vm, py_is_dict(data) ? py_call_method(vm, data, "values", NO_VALUES) : data, &cells) ||
        !py_to_values(vm,
                      index              ? index
                      : py_is_dict(data) ? data
                                         : py_range(vm, 0, (int64_t)cells.count, 1),
                      &labels))
        return NULL;
    if (labels.count != cells.count)
        return py_raise(vm, "ValueError", "Length of values (%zu) does not match length of index (%zu)",
                        cells.count, labels.count);
    return row_of_values(vm, labels, cells, name);
}

// NumPy's reduction of a row. NULL, perhaps with no error, if `name` is none.
static Value *numpy_reduction(Vm *vm, const char *name, const Row *row) {
    bool skips_missing = str_starts_with(str_of(name), STR("numpy.nan"));
    const char *method = name + strlen(skips_missing ? "numpy.nan" : "numpy.");
    if (!str_starts_with(str_of(name), STR("numpy.")) ||
        !names_include("sum prod mean median min max std var any all", str_of(method)))
        return NULL;
    // NumPy leaves most reductions of a Series to the Series, which skips missing values.
    skips_missing |= row->name && strcmp(method, "median") != 0;
    Keywords keywords =
        KEYWORDS(KEYWORD("skipna", py_bool(vm, skips_missing)), KEYWORD("ddof", py_int(vm, 0)));
    keywords.count = names_include("std var", str_of(method)) ? 2 : 1;
    return call_on_all_rows(vm, &(Row){.labels = row->labels, .cells = row->cells, .name = vm->none}, method,
                            &(Arguments){.keywords = keywords});
}

Value *row_values_call(Vm *vm, const char *name, const Arguments *arguments) {
    Values values = arguments->positional;
    Keywords keywords = arguments->keywords;
    bool is_library =
        str_starts_with(str_of(name), STR("pandas.")) || str_starts_with(str_of(name), STR("numpy."));
    if (!is_library &&
        !(values.count && (as_frame(values.items[0]) || value_is(values.items[0], &accessor_class))))
        return vm->not_implemented;
    Value *data = is_library && values.count ? values.items[0] : vm->none;
    bool is_sequence = py_is_list(data) || py_is_tuple(data);
    size_t count = values.count + keywords.count;
    if (strcmp(name, "pandas.Series") == 0 && count == 1 && (is_sequence || py_is_dict(data)))
        return row_of_collection(vm, data, NULL, vm->none);
    if (strcmp(name, "pandas.Series") == 0 && count == 2 && is_sequence &&
        (values.count == 2 || str_is(keywords.items[0].name, "index")))
        return row_of_collection(vm, data, values.count == 2 ? values.items[1] : keywords.items[0].value,
                                 vm->none);
    Value *array = is_sequence && count == 1 ? row_of_collection(vm, data, NULL, NULL) : NULL;
    if (array && names_include("numpy.array numpy.asarray", str_of(name)))
        return array;
    Value *reduced = array ? numpy_reduction(vm, name, (Row *)array) : NULL;
    return reduced ? reduced : py_refuse(vm, "%s() of a collection of one row's values", name);
}

// A row of booleans as a list of plain ones, as for `row.index[row > 0]`.
static Value *decided_mask(Vm *vm, const Row *row) {
    Value *mask = py_list(vm, NO_VALUES);
    for (size_t i = 0; i < row->cells.count; i++) {
        bool is_true = false;
        if (col_of_value(vm, row->cells.items[i]).dtype.kind != DT_BOOL)
            return py_refuse(vm, "labels or positions that differ from row to row");
        if (!py_truth(vm, row->cells.items[i], &is_true))
            return NULL;
        list_append(vm, mask, py_bool(vm, is_true));
    }
    return mask;
}

// A function that only iterates gets the cells, and one of NumPy's or pandas' becomes the row's method.
Value *row_intercept(Vm *vm, const char *name, const Arguments *arguments) {
    static const char iterating[] =
        "list tuple set sorted sum min max any all enumerate zip map filter iter reversed";
    Values values = arguments->positional;
    bool joins = strcmp(name, "str.join") == 0;
    if (joins || names_include(iterating, str_of(name))) {
        Arguments unpacked = {.keywords = arguments->keywords};
        for (size_t i = joins; i < values.count; i++) {
            Value *value = values.items[i];
            PUSH(vm->heap, unpacked.positional,
                 value->cls == &row_class ? py_list(vm, ((Row *)value)->cells) : value);
        }
        return py_call_with(
            vm, joins ? py_get_attribute(vm, values.items[0], STR("join")) : builtins_find(vm, str_of(name)),
            &unpacked);
    }
    if (strcmp(name, "operator.getitem") == 0 && as_frame(values.items[0]))
        return py_get_item(vm, values.items[0], decided_mask(vm, (Row *)values.items[1]));
    if (names_include("len dict isinstance getattr hasattr type operator.getitem operator.contains",
                      str_of(name)))
        return vm->not_implemented;
    if (str_starts_with(str_of(name), STR("items of ")))
        return row_values_call(vm, name + strlen("items of "), arguments);
    const Row *only = values.count == 1 && !arguments->keywords.count ? (Row *)values.items[0] : NULL;
    if (only && names_include("pandas.isna pandas.isnull pandas.notna pandas.notnull", str_of(name)))
        return call_on_all_rows(vm, only, strchr(name, '.') + 1, &(Arguments){0});
    if (only && str_starts_with(str_of(name), STR("numpy.")) &&
        names_include(UFUNC_NAMES, str_of(name + strlen("numpy.")))) {
        Value *all = frame_result(vm, all_rows(vm, only));
        return row_of_frame(
            vm, only,
            as_frame(py_call_method(vm, vm_import(vm, STR("numpy")), name + strlen("numpy."), VALUES(all))));
    }
    Value *reduced = only ? numpy_reduction(vm, name, only) : NULL;
    return reduced ? reduced : py_refuse(vm, "%s() of a whole row", name);
}
