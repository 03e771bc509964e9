// `apply`, `transform` and `pipe`.
#include "compiler/pandas/apply/apply.h"

#include "compiler/pandas/apply/row.h"
#include "compiler/pandas/apply/traced.h"
#include "compiler/pandas/combine/combine.h"
#include "compiler/python/eval/eval.h"

static Arguments more_arguments(const Call *call) {
    return (Arguments){arg_exists(call, "args") ? arg_list(call, "args") : call->rest, call->more_keywords};
}

static Value *call_with_first(Vm *vm, Value *function, Value *first, Arguments more) {
    return application_call(vm, &(Application){.function = function, .more = more}, first);
}

static Value *pipe_through(Vm *vm, const Call *call) {
    Value *function = arg_or_none(call, "func");
    Value *self = frame_result(vm, frame_copy(vm, self_frame(call)));
    Arguments more = more_arguments(call);
    if (!py_is_tuple(function))
        return call_with_first(vm, function, self, more);
    Values pair = items_of(function);
    if (pair.count != 2 || !py_is_str(pair.items[1]))
        return py_raise(vm, "ValueError", "pipe() takes a function, or a function and a keyword's name");
    more.keywords.capacity = 0;
    PUSH(vm->heap, more.keywords, (Keyword){text_of(pair.items[1]), self});
    return py_call_with(vm, pair.items[0], &more);
}

// pandas calls such a function on the whole frame.
static bool is_ufunc(Vm *vm, Value *function) {
    const Method *row = py_native_method(function);
    if (!row || !names_include(UFUNC_NAMES, str_of(row->name)))
        return false;
    Value *numpy = vm_import(vm, STR("numpy"));
    return numpy && module_find_member(py_module_of(numpy), str_of(row->name)) == row;
}

static Value *call_by_name(Vm *vm, Value *self, Value *name, Arguments more) {
    Value *member = py_find_attribute(vm, self, text_of(name));
    if (member)
        return py_is_callable(member) ? py_call_with(vm, member, &more) : member;
    if (py_failed(vm))
        return NULL;
    return call_with_first(vm, py_get_attribute(vm, vm_import(vm, STR("numpy")), text_of(name)), self, more);
}

// A Series of lists, with a column for each position.
static Frame *spread_lists(Vm *vm, const Frame *series) {
    Ir *ir = vm->ir;
    const Expr *list = series->columns.items[0].expr;
    int64_t width = 0;
    if (!ask_int(vm, REDUCE(vm, series, MAX, IR(ir, LIST_LENGTH, list)), &width))
        return NULL;
    Cols cols = {0};
    for (int64_t i = 0; i < width; i++) {
        Col element = col_may_gain_missing(vm, series->rows, col_of(IR(ir, LIST_GET, list, ir_int(ir, i))));
        PUSH(vm->heap, cols, col_labelled(element, py_int(vm, i)));
    }
    return frame_with(vm, series, &frame_class, cols);
}

static Value *apply_to_values(Vm *vm, Frame *series, Value *function, Arguments more) {
    Col col = series->columns.items[0];
    if (is_ufunc(vm, function))
        return call_with_first(vm, function, &series->base, more);
    if (py_class_of(function) == &series_class && type_is_list(col.expr->type) && !more.keywords.count)
        return frame_result(vm, spread_lists(vm, series));
    if (col.dtype.kind == DT_CATEGORY || col.dtype.masked)
        return frame_result(vm, frame_like(vm, series, col_map(vm, series, col, function, &more, false)));
    Frame *result =
        application_run(vm, &(Application){series, COLS(col), function, more, .spread = SPREAD_SERIES});
    if (result && is_series(&result->base))
        result->columns.items[0].label = col.label;
    return frame_result(vm, result);
}

static Value *concat_beside(Vm *vm, Values parts, Values labels) {
    Arguments arguments = {VALUES(py_list(vm, parts)),
                           KEYWORDS(KEYWORD("axis", py_int(vm, 1)), KEYWORD("keys", py_list(vm, labels)))};
    return py_failed(vm) ? NULL : py_call_method_with(vm, vm_import(vm, STR("pandas")), "concat", &arguments);
}

// Calls the method once for each function of a list or a dict. A dict's keys choose a DataFrame's columns.
static Value *for_each_function(Vm *vm, const Call *call, Value *self, Value *functions) {
    Values items = {0};
    Values labels = {0};
    Values results = {0};
    Arguments more = more_arguments(call);
    if (!py_to_values(vm, functions, &items))
        return NULL;
    bool by_column = is_dataframe(self) && !py_is_dict(functions);
    if (by_column)
        items = frame_labels(vm, as_frame(self));
    for (size_t i = 0; i < items.count && !py_failed(vm); i++) {
        Value *item = items.items[i];
        Value *function = by_column               ? functions
                          : py_is_dict(functions) ? dict_get(vm, functions, item)
                                                  : item;
        Value *target = is_dataframe(self) ? py_get_item(vm, self, item) : self;
        bool is_label = by_column || py_is_dict(functions) || py_is_str(item);
        PUSH(vm->heap, labels, is_label ? item : py_get_attribute(vm, item, STR("__name__")));
        PUSH(vm->heap, results,
             call_with_first(vm, py_get_attribute(vm, target, str_of(call->method->name)), function, more));
    }
    if (py_failed(vm))
        return NULL;
    if (results.count && as_frame(results.items[0]))
        return concat_beside(vm, results, labels);
    return py_call_method(vm, self, "agg", VALUES(functions));
}

static Value *series_apply(Vm *vm, const Call *call) {
    Value *function = arg_or_none(call, "func");
    Arguments more = more_arguments(call);
    if (py_is_str(function))
        return call_by_name(vm, call->self, function, more);
    if (!py_is_callable(function))
        return for_each_function(vm, call, call->self, function);
    if (py_is_bool(arg_or_none(call, "by_row")) && !arg_bool(call, "by_row"))
        return call_with_first(vm, function, call->self, more);
    return apply_to_values(vm, self_frame(call), function, more);
}

static Value *series_of(Vm *vm, const Frame *frame, Value *values) {
    Frame *vector = py_is_dict(values) ? NULL : vector_of(vm, values);
    int64_t length = 0;
    int64_t wanted = 0;
    if (!vector || (vector->rows != frame->rows && frame_length(vm, vector, &length) &&
                    frame_length(vm, frame, &wanted) && length != wanted))
        return py_failed(vm) ? NULL : py_call(vm, py_class(vm, &series_class), VALUES(values));
    return frame_result(
        vm, frame_series(vm, frame, frame_align_positions(vm, frame, vector, vector->columns.items[0])));
}

static Value *apply_to_columns(Vm *vm, const Frame *frame, Value *function, Arguments more, bool raw) {
    Values results = {0};
    size_t spread = 0;
    for (size_t i = 0; i < frame->columns.count; i++) {
        Frame *column =
            frame_with(vm, frame, raw ? &array_class : &series_class, COLS(frame->columns.items[i]));
        Value *result = call_with_first(vm, function, &column->base, more);
        if (result && !value_is_scalar(result) && !is_series(result) && !py_is_dict(result) &&
            !py_is_set(result))
            result = series_of(vm, frame, result);
        if (!result)
            return NULL;
        spread += is_series(result);
        PUSH(vm->heap, results, result);
    }
    if (spread == 0) {
        Frame *labels = frame_column_index(vm, frame);
        labels->grouping = frame->grouping;
        return frame_result(vm, frame_series(vm, labels, col_of_values(vm, results)));
    }
    if (spread < results.count)
        return py_refuse(vm, "a function that returns a Series for some columns and one value for others");
    Frames parts = {0};
    for (size_t i = 0; i < results.count; i++) {
        const Frame *part = as_frame(results.items[i]);
        PUSH(vm->heap, parts,
             frame_with(vm, part, &frame_class,
                        COLS(col_labelled(part->columns.items[0], frame->columns.items[i].label))));
    }
    Frame *table = frames_beside(vm, parts, ALIGN_SORTED);
    if (table)
        table->column_levels = frame->column_levels;
    return frame_result(vm, table);
}

// The cells are those of the columns, and then those of the index unless the row is to be an array.
static Value *call_on_row(Vm *vm, const Application *application, Values cells) {
    const Values *labels = application->user;
    Values levels = {cells.items + labels->count, cells.count - labels->count};
    Value *name = levels.count == 0 ? NULL : levels.count == 1 ? levels.items[0] : py_tuple(vm, levels);
    Value *result =
        application_call(vm, application, row_new(vm, *labels, (Values){cells.items, labels->count}, name));
    if (result && !name && !value_is_scalar(result))
        return py_refuse(vm, "apply(raw=True) of a function that returns several values for a row");
    return result;
}

// A row of nothing but numbers has their common dtype, and any other holds Python's own values.
static bool unify_numbers(Vm *vm, Cols cols) {
    for (size_t i = 0; i < cols.count; i++) {
        Dtype dtype = cols.items[i].dtype;
        if (!dtype_is_numeric(dtype) || (dtype.kind == DT_BOOL) != (cols.items[0].dtype.kind == DT_BOOL))
            return false;
    }
    for (size_t i = 0; i < cols.count; i++)
        cols.items[i] = traced_input(vm, cols.items[i]);
    cols_unify(vm, cols);
    return true;
}

static Value *apply_to_rows(Vm *vm, const Frame *frame, Value *function, Arguments more, Spread spread,
                            bool raw) {
    Values labels = frame_labels(vm, frame);
    Application application = {
        frame, frame_copy(vm, frame)->columns, function, more, call_on_row, &labels, .spread = spread};
    application.numpy_inputs = unify_numbers(vm, application.inputs) ? labels.count : 0;
    for (size_t i = 0; raw && i < labels.count; i++)
        labels.items[i] = py_int(vm, (int64_t)i);
    for (size_t i = 0; !raw && i < frame->index.count; i++)
        PUSH(vm->heap, application.inputs, frame->index.items[i]);
    return frame_result(vm, application_run(vm, &application));
}

static Value *frame_apply(Vm *vm, const Call *call) {
    Value *function = arg_or_none(call, "func");
    Arguments more = more_arguments(call);
    bool by_row = arg_int(call, "axis") == 1;
    if (!py_is_callable(function) && by_row) {
        more.keywords.capacity = 0;
        PUSH(vm->heap, more.keywords, KEYWORD("axis", py_int(vm, 1)));
    }
    if (py_is_str(function))
        return call_by_name(vm, call->self, function, more);
    if (!py_is_callable(function) && by_row)
        return call_with_first(vm, py_get_attribute(vm, call->self, STR("agg")), function, more);
    if (!py_is_callable(function))
        return for_each_function(vm, call, call->self, function);
    if (is_ufunc(vm, function))
        return call_with_first(vm, function, call->self, more);
    if (!by_row)
        return apply_to_columns(vm, self_frame(call), function, more, arg_bool(call, "raw"));

    Spread spread = arg_is(call, "result_type", "expand") ? SPREAD_COLLECTIONS : SPREAD_SERIES;
    return apply_to_rows(vm, self_frame(call), function, more, spread, arg_bool(call, "raw"));
}

// As in pandas, a function that raises on the parts is tried on the whole.
static Value *transform_by_function(Vm *vm, Frame *frame, Value *function, Arguments more, bool by_row) {
    Value *result = NULL;
    if (is_series(&frame->base))
        result = apply_to_values(vm, frame, function, more);
    else if (by_row)
        result = apply_to_rows(vm, frame, function, more, SPREAD_SERIES, false);
    else
        result = apply_to_columns(vm, frame, function, more, false);
    return result || !py_catch(vm, "Exception") ? result : call_with_first(vm, function, &frame->base, more);
}

static Value *transform(Vm *vm, const Call *call) {
    Frame *frame = self_frame(call);
    Value *function = arg_or_none(call, "func");
    Arguments more = more_arguments(call);
    bool by_row = arg_int(call, "axis") == 1;
    if (by_row && !py_is_callable(function))
        return py_refuse(vm, "transform(axis=1) by anything but a function");
    Value *result = py_is_str(function)        ? call_by_name(vm, call->self, function, more)
                    : py_is_callable(function) ? transform_by_function(vm, frame, function, more, by_row)
                                               : for_each_function(vm, call, call->self, function);
    bool same = false;
    if (!result || (as_frame(result) && !frames_have_same_labels(vm, frame, as_frame(result), &same)))
        return NULL;
    return same ? result : py_raise(vm, "ValueError", "Function did not transform");
}

// What `tqdm.pandas()` adds.
static Value *progress_apply(Vm *vm, const Call *call) {
    return py_call_method_with(vm, call->self, "apply", &(Arguments){call->rest, call->more_keywords});
}

const Method apply_methods[] = {
    {"progress_apply", "*arguments, **kwargs", progress_apply, ON_BOTH | PER_GROUP},
    {"pipe", "func, *arguments, **kwargs", pipe_through, ON_BOTH | PER_GROUP},
    {"apply", "func, args: list = None, *, by_row = 'compat', **kwargs", series_apply, ON_SERIES | PER_GROUP},
    {"apply",
     "func, axis: axis = 0, raw: bool = False, result_type: expand|reduce = None, args: list = None, "
     "by_row: refused = 'compat', engine: refused = None, engine_kwargs: refused = None, **kwargs",
     frame_apply, ON_FRAME | PER_GROUP},
    {"transform", "func, axis: axis = 0, *arguments, **kwargs", transform, ON_BOTH | PER_GROUP},
    {0},
};
