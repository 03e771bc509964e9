// get_dummies.
#include "compiler/pandas/combine/combine.h"
#include "compiler/pandas/compute/dtypes.h"
#include "compiler/pandas/registry.h"
#include "compiler/pandas/select/choice.h"

#include <math.h>

// `prefix` and `prefix_sep` are one for all columns, a list in their order, or a dict by their labels.
static Value *option_for(Vm *vm, Value *option, Col col, size_t number, size_t count) {
    if (option && py_is_dict(option))
        return py_get_item(vm, option, col.label);
    if (!option || value_is_scalar(option))
        return option;
    Values options = {0};
    if (py_to_values(vm, option, &options) && options.count != count)
        fail(vm->context, "ValueError",
             "Length of 'prefix' (%zu) did not match the length of the columns being encoded (%zu)",
             options.count, count);
    return py_failed(vm) ? NULL : options.items[number];
}

// Categories that came from the data are asked for as labels, which a write checks and facts can pin.
static bool find_levels(Vm *vm, const Frame *frame, Col col, Values *levels) {
    const Categories *categories = col.dtype.categories;
    if (col.dtype.kind != DT_CATEGORY)
        return frame_distinct_labels(vm, frame, COLS(col), false, levels);
    if (!categories->source)
        return col_categories(vm, col, levels);
    Col source = {NULL, categories->source, categories->dtype};
    return frame_distinct_labels(vm, frame_new(vm, categories->rows, (Order){0}), COLS(source), false,
                                 levels);
}

static bool add_dummies(Vm *vm, Frame *dummies, Col col, Value *prefix, Value *separator, const Call *call) {
    Values levels = {0};
    if (!find_levels(vm, dummies, col, &levels))
        return false;
    levels.capacity = 0;
    if (arg_bool(call, "dummy_na")) {
        levels = items_of(py_list(vm, levels));
        for (size_t i = 0; col.dtype.kind != DT_OBJECT && i < levels.count; i++)
            levels.items[i] = category_beside_nan(vm, levels.items[i]);
        PUSH(vm->heap, levels, py_float(vm, NAN));
    }
    for (size_t i = arg_bool(call, "drop_first"); i < levels.count; i++) {
        Text label = {vm->heap};
        if (prefix && !(py_add_str(vm, &label, prefix) && py_add_str(vm, &label, separator) &&
                        py_add_str(vm, &label, levels.items[i])))
            return false;
        Col dummy = col_of(level_matches(vm, col, levels.items[i]));
        PUSH(vm->heap, dummies->columns,
             col_labelled(dummy, prefix ? py_str(vm, text_str(&label)) : levels.items[i]));
    }
    return true;
}

static bool is_encoded_by_default(Col col) {
    DtypeKind kind = col.dtype.kind;
    return kind == DT_STR || kind == DT_CATEGORY || kind == DT_OBJECT || kind == DT_DATE || kind == DT_RAW;
}

static Value *get_dummies(Vm *vm, const Call *call) {
    Value *data = arg_or_none(call, "data");
    bool is_table = is_dataframe(data);
    Frame *frame = is_table ? as_frame(data) : vector_of(vm, data);
    Cols encoded = {0};
    if (!frame_must_be_whole(vm, frame, "get_dummies") ||
        (is_table && !frame_columns(vm, frame, arg_list(call, "columns"), &encoded)))
        return NULL;
    Frame *result = frame_with(vm, frame, &frame_class, (Cols){0});
    if (!is_table && !is_series(data))
        frame_renumber(vm, result);
    Frame *dummies = frame_copy(vm, result);
    for (size_t i = 0; i < frame->columns.count; i++) {
        Col col = frame->columns.items[i];
        if (!is_table || (!arg(call, "columns") && is_encoded_by_default(col)))
            PUSH(vm->heap, encoded, col);
        else if (cols_find(vm, encoded, col.label) < 0)
            PUSH(vm->heap, result->columns, col);
    }
    // Groupings that exist when the first is fetched may share its scan.
    for (size_t i = 0; i < encoded.count; i++)
        frame_group(vm, dummies, COLS(encoded.items[i]));
    for (size_t i = 0; i < encoded.count; i++) {
        Col col = encoded.items[i];
        Value *prefix = option_for(vm, arg(call, "prefix"), col, i, encoded.count);
        Value *separator = option_for(vm, arg_or_none(call, "prefix_sep"), col, i, encoded.count);
        if (py_failed(vm) ||
            !add_dummies(vm, dummies, col, prefix || !is_table ? prefix : col.label, separator, call))
            return NULL;
    }
    if (arg(call, "dtype"))
        dummies = frame_call(vm, dummies, "astype", VALUES(arg(call, "dtype")), NO_KEYWORDS);
    for (size_t i = 0; dummies && i < dummies->columns.count; i++)
        PUSH(vm->heap, result->columns, dummies->columns.items[i]);
    return frame_result(vm, result);
}

const Method dummies_functions[] = {
    {"get_dummies",
     "data, prefix = None, prefix_sep = '_', dummy_na: bool = False, columns: list = None, sparse: refused = "
     "False, "
     "drop_first: bool = False, dtype = None",
     get_dummies},
    {0},
};
