// `agg` in all its forms, for frames and for groups.
#include "compiler/pandas/compute/dtypes.h"
#include "compiler/pandas/core/invoke.h"
#include "compiler/pandas/core/scalar.h"
#include "compiler/pandas/group/groupby.h"
#include "compiler/pandas/registry.h"
#include "compiler/python/builtins.h"

Applied applied_of_call(const Call *call, Value *function) {
    return (Applied){function, call->rest, call->more_keywords};
}

Arguments applied_arguments(Vm *vm, Applied applied, const Frame *frame) {
    Arguments arguments = {.keywords = applied.keywords};
    PUSH(vm->heap, arguments.positional, &frame_copy(vm, frame)->base);
    for (size_t i = 0; i < applied.rest.count; i++)
        PUSH(vm->heap, arguments.positional, applied.rest.items[i]);
    return arguments;
}

bool applied_trace(Vm *vm, Applied applied, const GroupBy *by, const Frame *each, TracePaths *paths) {
    Arguments arguments = applied_arguments(vm, applied, each);
    Values name = {0};
    for (size_t i = 0; applied.names_group && i < by->keys.count; i++)
        PUSH(vm->heap, name, scalar_native(vm, col_labelled(by->keys.items[i], NULL)));
    if (py_failed(vm))
        return false;
    if (name.count)
        as_frame(arguments.positional.items[0])->group_name =
            name.count == 1 ? name.items[0] : py_tuple(vm, name);
    return trace_paths(vm, each, applied.function, &arguments, paths);
}

Value *aggregation_name(Vm *vm, Value *function) {
    if (py_is_str(function))
        return function;
    Value *name = py_find_attribute(vm, function, STR("__name__"));
    Value *wrapped = name || py_failed(vm) ? NULL : py_find_attribute(vm, function, STR("func"));
    if (wrapped)
        name = py_find_attribute(vm, wrapped, STR("__name__"));
    return name ? name : py_cstr(vm, py_type_name(function));
}

static Col aggregate_by_name(Vm *vm, const Frame *frame, Col col, Value *name) {
    Reduction reduction;
    if (reduction_named(text_of(name), &reduction))
        return col_reduce(vm, frame, col, reduction);
    if (frame->grouping && str_is(text_of(name), "unique")) {
        const Frame *distinct = frame_unique(vm, frame, COLS(col));
        return col_collect(vm, distinct, distinct->columns.items[0]);
    }
    // pandas looks the name up among a group's methods, which lack some of a Series'.
    const Class *cls = frame->grouping ? &series_groupby_class : &series_class;
    if (class_find_method(cls, text_of(name)) || names_include(cls->unsupported, text_of(name)))
        refuse(vm->context, "aggregating by %s here", py_show(vm, name));
    else
        fail(vm->context, "AttributeError", "'%s' object has no attribute %s", cls->name, py_show(vm, name));
    return col_failed(vm);
}

// pandas takes a NumPy array for a mistake, though not an array of its own such as text has.
static bool is_aggregated(Vm *vm, const Value *result) {
    bool is_numpy = result->cls == &array_class &&
                    dtype_is_numeric(as_frame(result)->columns.items[0].dtype) &&
                    !as_frame(result)->columns.items[0].dtype.masked;
    return !(is_numpy || is_dataframe(result)) ||
           fail(vm->context, "ValueError", "Must produce aggregated value");
}

static Col aggregate_traced(Vm *vm, const GroupBy *by, const Frame *each, Applied applied) {
    TracePaths paths;
    if (!applied_trace(vm, applied, by, each, &paths))
        return col_failed(vm);
    Cols results = {0};
    for (size_t i = 0; i < paths.count && is_aggregated(vm, paths.items[i].result); i++)
        PUSH(vm->heap, results, col_of_group_result(vm, paths.items[i].result));
    return py_failed(vm) ? col_failed(vm) : trace_merge(vm, paths, results);
}

static bool is_function(Vm *vm, Value *function) {
    return py_is_callable(function) ||
           fail(vm->context, "TypeError", "'%s' object is not callable", py_type_name(function));
}

static bool is_reducing_builtin(const Value *function) {
    const Method *method = py_native_method(function);
    return method && names_include("sum min max any all", str_of(method->name)) &&
           method == module_find_member(&builtins_module, str_of(method->name));
}

// Aggregates by a name such as "mean", or by a callable, which is traced.
static Col col_aggregate(Vm *vm, const Frame *frame, Col col, Value *function) {
    if (py_is_str(function))
        return aggregate_by_name(vm, frame, col, function);
    if (!is_function(vm, function))
        return col_failed(vm);
    Frame *series = frame_series(vm, frame, col);
    if (frame->grouping)
        return col_labelled(aggregate_traced(vm, NULL, series, (Applied){function}), col.label);
    // A builtin would read every value.
    Arguments arguments = {VALUES(&series->base)};
    Value *result = is_reducing_builtin(function)
                        ? per_group_call(vm, py_native_method(function)->name, &arguments)
                        : py_call_with(vm, function, &arguments);
    return result ? col_labelled(col_of_group_result(vm, result), col.label) : col_failed(vm);
}

// What a function returned for one fetched group, as a cell.
static Value *cell_of_result(Vm *vm, Value *result) {
    Values values = {0};
    if (!is_aggregated(vm, result))
        return NULL;
    if (!is_vector(result))
        return py_resolve(vm, result);
    if (!py_to_values(vm, result, &values))
        return NULL;
    return values.count == 1 && result->cls != &array_class ? values.items[0] : py_list(vm, values);
}

// pandas keeps a categorical dtype if a function of the column gives nothing but its categories.
static Col as_categories_of(Vm *vm, const Frame *source, Col result, Col col) {
    Categories *categories = col.dtype.kind == DT_CATEGORY ? col.dtype.categories : NULL;
    if (!categories || categories->source || result.dtype.kind != categories->dtype.kind || py_failed(vm))
        return result;
    Col kept = col_categorize(vm, source, result, categories);
    const Expr *is_new = IR(vm->ir, AND, ir_is_known(vm->ir, result.expr), IR(vm->ir, IS_MISSING, kept.expr));
    bool has_new = true;
    ask_bool(vm, frame_any(vm, &(Frame){.rows = source->rows}, is_new), &has_new);
    return has_new ? result : col_with(kept, result.expr);
}

Col groupby_apply_scalar(Vm *vm, const GroupBy *by, const Frame *frame, Applied applied) {
    if (py_failed(vm) || !is_function(vm, applied.function))
        return col_failed(vm);
    Col traced = aggregate_traced(vm, by, groupby_split(vm, by, frame), applied);
    Pieces pieces;
    if (!py_failed(vm) || !pieces_compute(vm, by, frame, applied, &pieces))
        return traced;
    for (size_t i = 0; i < pieces.results.count; i++) {
        pieces.results.items[i] = cell_of_result(vm, pieces.results.items[i]);
        if (!pieces.results.items[i])
            return col_failed(vm);
    }
    return pieces_column(vm, by, &pieces, pieces.results);
}

// The functions in a list, each with the label of its result.
typedef struct Named {
    Values labels;
    Values functions;
} Named;

static bool is_function_list(const Value *value) {
    return py_is_list(value) || py_is_tuple(value) || py_is_set(value);
}

// Among groups, several lambdas are numbered, and a pair names its function.
static Named name_functions(Vm *vm, Value *given, bool are_for_groups) {
    Values items = VALUES(given);
    Named named = {0};
    if (is_function_list(given) && !py_to_values(vm, given, &items))
        return named;
    size_t lambdas = 0;
    for (size_t i = 0; i < items.count; i++) {
        Value *item = items.items[i];
        bool is_pair = are_for_groups && py_is_tuple(item) && items_of(item).count == 2;
        Value *label = is_pair ? items_of(item).items[0] : aggregation_name(vm, item);
        if (are_for_groups && items.count > 1 && py_is_str(label) && str_is(text_of(label), "<lambda>"))
            label = py_strf(vm, "<lambda_%zu>", lambdas++);
        PUSH(vm->heap, named.labels, label);
        PUSH(vm->heap, named.functions, is_pair ? items_of(item).items[1] : item);
    }
    return named;
}

// A column to aggregate, and with what.
typedef struct Request {
    Col col;
    Value *functions;
} Request;

typedef VECTOR(Request) Requests;

// `given` is a dict by column, or else is for every column of `frame`. A dict may name those of `whole`.
static Requests requests_of(Vm *vm, const Frame *frame, const Frame *whole, Value *given) {
    Requests requests = {0};
    for (size_t i = 0; i < frame->columns.count && !py_is_dict(given); i++)
        PUSH(vm->heap, requests, (Request){frame->columns.items[i], given});
    size_t cursor = 0;
    Value *label = NULL;
    Value *functions = NULL;
    while (py_is_dict(given) && !py_failed(vm) && dict_next(given, &cursor, &label, &functions)) {
        if (py_is_dict(functions))
            fail(vm->context, "pandas.errors.SpecificationError", "nested renamer is not supported");
        PUSH(vm->heap, requests, (Request){frame_column(vm, whole, label), functions});
    }
    return requests;
}

static bool asks_for_lists(Requests requests) {
    for (size_t i = 0; i < requests.count; i++) {
        if (is_function_list(requests.items[i].functions))
            return true;
    }
    return false;
}

// The column and the function of `name=("column", function)`, or of `name=function` on a Series.
static Request named_request(Vm *vm, const Frame *whole, Value *given) {
    if (!frame_is_table(whole))
        return (Request){whole->columns.items[0], given};
    if (py_is_tuple(given) && items_of(given).count == 2)
        return (Request){frame_column(vm, whole, items_of(given).items[0]), items_of(given).items[1]};
    fail(vm->context, "TypeError", "Must provide 'func' or tuples of '(column, aggfunc).");
    return (Request){col_failed(vm), given};
}

Value *label_with_level(Vm *vm, const Frame *frame, Col col, Value *level) {
    Values parts = frame->column_levels.count > 1 ? items_of(col.label) : VALUES(col_label(vm, col));
    parts.capacity = 0;
    PUSH(vm->heap, parts, level);
    return py_tuple(vm, parts);
}

void frame_add_column_level(Vm *vm, Frame *frame) {
    if (frame->column_levels.count == 0)
        PUSH(vm->heap, frame->column_levels, vm->none);
    PUSH(vm->heap, frame->column_levels, vm->none);
}

static Col aggregate_groups(Vm *vm, const GroupBy *by, Col col, Applied applied, Value *label) {
    const Frame *series = frame_series(vm, by->source, col);
    if (py_is_str(applied.function) && (applied.rest.count || applied.keywords.count))
        refuse(vm->context, "further arguments for several named aggregations");
    return col_labelled(py_is_str(applied.function)
                            ? aggregate_by_name(vm, groupby_split(vm, by, series), col, applied.function)
                            : as_categories_of(vm, by->source, groupby_apply_scalar(vm, by, series, applied),
                                               series->columns.items[0]),
                        label);
}

static Value *aggregate_groups_named(Vm *vm, const GroupBy *by, Keywords keywords) {
    if (keywords.count == 0)
        return py_raise(vm, "TypeError", "Must provide 'func' or named aggregation **kwargs.");
    Cols reduced = {0};
    for (size_t i = 0; i < keywords.count && !py_failed(vm); i++) {
        Request request = named_request(vm, groupby_whole(by), keywords.items[i].value);
        PUSH(vm->heap, reduced,
             aggregate_groups(vm, by, request.col, (Applied){request.functions},
                              py_str(vm, keywords.items[i].name)));
    }
    return groupby_result(vm, by, groupby_collapse(vm, by, &frame_class, reduced));
}

static Value *group_agg(Vm *vm, const Call *call) {
    const GroupBy *by = self_groupby(call);
    const Frame *frame = self_frame(call);
    Value *given = arg(call, "func");
    if (!given)
        return aggregate_groups_named(vm, by, call->more_keywords);
    if (py_is_str(given))
        return py_call_method_with(vm, call->self, text_of(given).bytes,
                                   &(Arguments){call->rest, call->more_keywords});
    if (py_is_dict(given) && !frame_is_table(frame))
        return py_raise(vm, "pandas.errors.SpecificationError", "nested renamer is not supported");
    Requests requests = requests_of(vm, frame, groupby_whole(by), given);
    bool has_lists = asks_for_lists(requests);
    Frame *like = frame_with(vm, frame, has_lists ? &frame_class : frame->base.cls, (Cols){0});
    for (size_t i = 0; i < requests.count; i++) {
        Col col = requests.items[i].col;
        Named named = name_functions(vm, requests.items[i].functions, true);
        for (size_t j = 0; j < named.functions.count && !py_failed(vm); j++) {
            Value *label = has_lists ? named.labels.items[j] : col.label;
            if (has_lists && frame_is_table(frame))
                label = label_with_level(vm, frame, col, label);
            PUSH(vm->heap, like->columns,
                 aggregate_groups(vm, by, col, applied_of_call(call, named.functions.items[j]), label));
        }
    }
    if (has_lists && frame_is_table(frame))
        frame_add_column_level(vm, like);
    return groupby_result_like(vm, by, like, like->columns);
}

const Method group_aggregate_methods[] = {
    {"agg", "func = None, *args, **kwargs", group_agg, ON_GROUPS},
    {"aggregate", "func = None, *args, **kwargs", group_agg, ON_GROUPS},
    {0},
};

// What stands where a list has no cell: NaN, which makes a list of integers one of floats.
static Col gap_among(Vm *vm, Cols cells) {
    bool are_numbers = true;
    for (size_t i = 0; i < cells.count; i++)
        are_numbers = are_numbers && dtype_is_number(cells.items[i].dtype);
    return col_of(ir_missing(vm->ir, are_numbers ? TYPE_FLOAT : TYPE_NULL));
}

void cells_align(Vm *vm, Cols *lists, size_t count, Values *labels) {
    Cols all = {0};
    for (size_t i = 0; i < labels->count; i++)
        PUSH(vm->heap, all, (Col){labels->items[i]});
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < lists[i].count; j++) {
            if (cols_find(vm, all, lists[i].items[j].label) >= 0)
                continue;
            PUSH(vm->heap, all, lists[i].items[j]);
            PUSH(vm->heap, *labels, lists[i].items[j].label);
        }
    }
    for (size_t i = 0; i < count; i++) {
        Cols aligned = {0};
        for (size_t j = 0; j < labels->count; j++) {
            ptrdiff_t found = cols_find(vm, lists[i], labels->items[j]);
            PUSH(vm->heap, aligned, found < 0 ? gap_among(vm, lists[i]) : lists[i].items[found]);
        }
        lists[i] = aligned;
    }
}

static Cols aggregate_each(Vm *vm, const Frame *frame, Col col, Named named) {
    Cols cells = {0};
    for (size_t i = 0; i < named.functions.count && !py_failed(vm); i++)
        PUSH(vm->heap, cells,
             col_labelled(col_aggregate(vm, frame, col, named.functions.items[i]), named.labels.items[i]));
    return cells;
}

// A column for each of `like`'s, and a row for each label among their cells.
static Value *table_of_cells(Vm *vm, const Frame *like, Cols *cells, Values labels) {
    if (like->columns.count == 1 && labels.count == 0) {
        // A single list keeps repeated labels, as several lambdas have.
        labels = frame_labels(vm, &(Frame){.columns = cells[0]});
    } else {
        cells_align(vm, cells, like->columns.count, &labels);
    }
    return py_failed(vm) ? NULL : frame_result(vm, frame_of_cells(vm, like, labels, cells));
}

static Value *aggregate_frame_named(Vm *vm, const Frame *frame, Keywords keywords) {
    if (keywords.count == 0)
        return py_raise(vm, "TypeError", "Must provide 'func' or named aggregation **kwargs.");
    Frame *like = frame_with(vm, frame, frame->base.cls, (Cols){0});
    Cols *cells = NEW_ARRAY(vm->heap, Cols, keywords.count);
    Values labels = {0};
    for (size_t i = 0; i < keywords.count && !py_failed(vm); i++) {
        Request request = named_request(vm, frame, keywords.items[i].value);
        PUSH(vm->heap, labels, py_str(vm, keywords.items[i].name));
        frame_put(vm, like, request.col);
        Col cell = col_labelled(col_aggregate(vm, frame, request.col, request.functions), labels.items[i]);
        PUSH(vm->heap, cells[cols_find(vm, like->columns, request.col.label)], cell);
    }
    return table_of_cells(vm, like, cells, labels);
}

static Value *aggregate_rows(Vm *vm, const Call *call, Value *given) {
    const Frame *frame = self_frame(call);
    Keywords across = KEYWORDS(KEYWORD("axis", py_int(vm, 1)));
    if (py_is_dict(given))
        return py_refuse(vm, "agg with a dict along rows");
    Named named = name_functions(vm, given, false);
    Cols columns = {0};
    for (size_t i = 0; i < named.functions.count; i++) {
        Value *function = named.functions.items[i];
        Value *result = py_is_str(function) ? py_call_method_with(vm, call->self, text_of(function).bytes,
                                                                  &(Arguments){.keywords = across})
                                            : py_call_method_with(vm, call->self, "apply",
                                                                  &(Arguments){VALUES(function), across});
        if (!result || !is_function_list(given))
            return result;
        PUSH(vm->heap, columns, col_labelled(frame_align(vm, frame, result), named.labels.items[i]));
    }
    // pandas computes each row as a Series, so the results share a dtype.
    cols_unify(vm, columns);
    Frame *result = frame_with(vm, frame, &frame_class, columns);
    result->column_levels = NO_VALUES;
    return frame_result(vm, result);
}

static Value *aggregate_series(Vm *vm, const Frame *series, Value *given) {
    Named named = {0};
    size_t cursor = 0;
    Value *label = NULL;
    Value *function = NULL;
    while (py_is_dict(given) && dict_next(given, &cursor, &label, &function)) {
        PUSH(vm->heap, named.labels, label);
        PUSH(vm->heap, named.functions, function);
    }
    Cols cells = aggregate_each(vm, series, series->columns.items[0],
                                py_is_dict(given) ? named : name_functions(vm, given, false));
    return table_of_cells(vm, series, &cells, NO_VALUES);
}

static Value *aggregate_columns(Vm *vm, const Frame *frame, Value *given) {
    Requests requests = requests_of(vm, frame, frame, given);
    Frame *like = frame_with(vm, frame, &frame_class, (Cols){0});
    Cols *cells = NEW_ARRAY(vm->heap, Cols, requests.count);
    for (size_t i = 0; i < requests.count && !py_failed(vm); i++) {
        Request request = requests.items[i];
        PUSH(vm->heap, like->columns, request.col);
        cells[i] = aggregate_each(vm, frame, request.col, name_functions(vm, request.functions, false));
    }
    if (py_failed(vm) || asks_for_lists(requests))
        return py_failed(vm) ? NULL : table_of_cells(vm, like, cells, NO_VALUES);
    Cols singles = {0};
    for (size_t i = 0; i < requests.count; i++)
        PUSH(vm->heap, singles, cells[i].items[0]);
    return frame_result(vm, frame_by_column(vm, like, singles));
}

static Value *frame_agg(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    Value *given = arg(call, "func");
    Arguments further = {call->rest, call->more_keywords};
    if (!given)
        return aggregate_frame_named(vm, frame, call->more_keywords);
    bool has_further = further.positional.count || further.keywords.count;
    if (py_is_str(given) && !arg_int(call, "axis") && !str_is(text_of(given), "size"))
        return py_call_method_with(vm, call->self, text_of(given).bytes, &further);
    if (py_is_callable(given) && !frame_is_table(frame) && (has_further || !is_reducing_builtin(given))) {
        Arguments arguments = applied_arguments(vm, applied_of_call(call, given), frame);
        return py_call_with(vm, given, &arguments);
    }
    if (has_further)
        return py_refuse(vm, "further arguments for the functions of this agg");
    if (arg_int(call, "axis"))
        return aggregate_rows(vm, call, given);
    if (py_is_callable(given) && !is_reducing_builtin(given))
        return py_call_method(vm, call->self, "apply", VALUES(given));
    if (frame_is_table(frame))
        return aggregate_columns(vm, frame, given);
    if (py_is_dict(given) || is_function_list(given))
        return aggregate_series(vm, frame, given);
    return scalar_new(vm, col_aggregate(vm, frame, frame->columns.items[0], given));
}

const Method aggregate_methods[] = {
    {"agg", "func = None, axis: axis = 0, *args, **kwargs", frame_agg, ON_BOTH | PER_GROUP},
    {"aggregate", "func = None, axis: axis = 0, *args, **kwargs", frame_agg, ON_BOTH | PER_GROUP},
    {0},
};

static Value *named_aggregation(Vm *vm, const Call *call) {
    return py_tuple(vm, VALUES(arg_or_none(call, "column"), arg_or_none(call, "aggfunc")));
}

const Method aggregate_functions[] = {
    {"NamedAgg", "column, aggfunc", named_aggregation},
    {0},
};
