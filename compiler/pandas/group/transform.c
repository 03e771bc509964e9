// The methods of a GroupBy that keep the source's rows, or choose among them.
#include "compiler/pandas/compute/cells.h"
#include "compiler/pandas/core/invoke.h"
#include "compiler/pandas/core/scalar.h"
#include "compiler/pandas/group/groupby.h"

// Calls the frame's method of the same name, which works within each group as it does on the whole.
static Value *call_within_groups(Vm *vm, const Call *call, Arguments arguments) {
    const GroupBy *by = self_groupby(call);
    Frame *each = groupby_partition(vm, by, frame_reducible(vm, call, self_frame(call)));
    const Frame *result = as_frame(py_call_method_with(vm, &each->base, call->method->name, &arguments));
    if (!result)
        return NULL;
    if (result->rows != each->rows || result->index.items[0].expr != each->index.items[0].expr)
        return py_refuse(vm, "a %s that changes the labels of each group", call->method->name);
    return frame_result(vm, groupby_broadcast(vm, by, result, result->columns));
}

static Value *within_groups(Vm *vm, const Call *call) {
    return call_within_groups(vm, call, (Arguments){call->rest, call->more_keywords});
}

// Rows that are in no group get `fill_value`, as those with nothing before them do.
static Value *shift(Vm *vm, const Call *call) {
    const GroupBy *by = self_groupby(call);
    Values periods = VALUES(arg(call, "periods"));
    Value *fill = arg(call, "fill_value");
    if (!fill)
        return call_within_groups(vm, call, (Arguments){periods});
    Frame *each = groupby_partition(vm, by, self_frame(call));
    Frame *shifted = groupby_ungroup(
        vm, by, frame_call(vm, each, "shift", periods, KEYWORDS(KEYWORD("fill_value", fill))));
    for (size_t i = 0; shifted && i < shifted->columns.count; i++) {
        const Expr *is_left_out = IR(vm->ir, NOT, groupby_includes(vm, by));
        shifted->columns.items[i] =
            col_replace_where(vm, shifted, shifted->columns.items[i], is_left_out, col_of_value(vm, fill));
    }
    return frame_result(vm, shifted);
}

// For a method whose parameters are in other places than the frame's.
static Value *within_groups_by_keyword(Vm *vm, const Call *call) {
    static const char *const names[] = {"method", "ascending", "na_option", "pct", "limit", "skipna"};
    Keywords keywords = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (arg_given(call, names[i]))
            PUSH(vm->heap, keywords, (Keyword){str_of(names[i]), arg_or_none(call, names[i])});
    }
    return call_within_groups(vm, call, (Arguments){.keywords = keywords});
}

static Col transform_traced(Vm *vm, const GroupBy *by, const Frame *each, Applied applied) {
    TracePaths paths;
    if (!applied_trace(vm, applied, by, each, &paths))
        return col_failed(vm);
    Cols results = {0};
    for (size_t i = 0; i < paths.count; i++) {
        Value *result = paths.items[i].result;
        const Frame *frame = as_frame(result);
        if (frame ? !frame->grouping : !value_is_scalar(result) || (py_varies(result) && !as_scalar(result)))
            refuse(vm->context, "a function that returns a %s of its own for each group",
                   py_type_name(result));
        PUSH(vm->heap, results, frame_align(vm, each, result));
    }
    return py_failed(vm) ? col_failed(vm) : trace_merge(vm, paths, results);
}

static Col transform_pieces(Vm *vm, const GroupBy *by, const Pieces *pieces) {
    Values all = {0};
    for (size_t i = 0; i < pieces->results.count; i++) {
        const Frame *piece = as_frame(pieces->frames.items[i]);
        Values values = {0};
        if (!frame_values(vm, piece, frame_align(vm, piece, pieces->results.items[i]), FETCH_ANSWER, &values))
            return col_failed(vm);
        for (size_t j = 0; j < values.count; j++)
            PUSH(vm->heap, all, values.items[j]);
    }
    const Rel *rows = ir_rows(vm->ir, (int64_t)all.count);
    Col col = col_of_values(vm, all);
    return col_with(col, ir_lookup(vm->ir, rows, EXPRS(ir_data(vm->ir, rows, &pieces->positions)), col.expr,
                                   EXPRS(frame_position(vm, by->source))));
}

static Col transform_column(Vm *vm, const GroupBy *by, Col col, Applied applied) {
    const Frame *series = frame_series(vm, by->source, col);
    applied.names_group = !frame_is_table(by->accessor.frame);
    Col result = transform_traced(vm, by, groupby_partition(vm, by, series), applied);
    Pieces pieces;
    if (py_failed(vm) && pieces_compute(vm, by, series, applied, &pieces))
        result = transform_pieces(vm, by, &pieces);
    return col_labelled(result, col.label);
}

// Runs the named reduction, with its arguments, and gives each row its group's value.
static Value *transform_by_reduction(Vm *vm, const Call *call, const char *name) {
    const GroupBy *by = self_groupby(call);
    GroupBy *plain = groupby_of(vm, self_frame(call), by->keys,
                                (GroupOptions){.keeps_missing = by->options.keeps_missing});
    const Frame *groups = as_frame(
        py_call_method_with(vm, &plain->accessor.base, name, &(Arguments){call->rest, call->more_keywords}));
    if (!groups)
        return NULL;
    if (groups->index.count != by->keys.count)
        return py_refuse(vm, "transform by several values of %s", name);
    Cols cols = {0};
    for (size_t i = 0; i < groups->columns.count; i++)
        PUSH(vm->heap, cols,
             frame_lookup(vm, groups, groups->index, groups->columns.items[i], by->keys, (Complaint){0}));
    return frame_result(vm, groupby_broadcast(vm, by, groups, cols));
}

static Value *transform(Vm *vm, const Call *call) {
    const GroupBy *by = self_groupby(call);
    const Frame *frame = self_frame(call);
    Value *function = arg_or_none(call, "func");
    Reduction reduction;
    if (py_is_str(function) && reduction_named(text_of(function), &reduction))
        return transform_by_reduction(vm, call, text_of(function).bytes);
    if (py_is_str(function)) {
        if (!names_include(
                "bfill cumcount cummax cummin cumprod cumsum diff ffill ngroup pct_change rank shift",
                text_of(function)))
            return py_raise(vm, "ValueError", "%s is not a valid function name for transform(name)",
                            py_show(vm, function));
        return py_call_method_with(vm, call->self, text_of(function).bytes,
                                   &(Arguments){call->rest, call->more_keywords});
    }
    Cols cols = {0};
    for (size_t i = 0; i < frame->columns.count && !py_failed(vm); i++)
        PUSH(vm->heap, cols,
             transform_column(vm, by, frame->columns.items[i], applied_of_call(call, function)));
    return frame_result(vm, groupby_broadcast(vm, by, frame, cols));
}

// Each row's place in its group, from 0, counted from the start or from the end.
static const Expr *place_in_group(Vm *vm, const GroupBy *by, bool from_end) {
    Frame *each = groupby_partition(vm, by, by->source);
    if (from_end)
        each->order = order_reversed(vm, each->order);
    return frame_position(vm, each);
}

static Value *series_by_row(Vm *vm, const GroupBy *by, const Expr *value) {
    const Frame *like = frame_series(vm, by->source, col_of(value));
    return frame_result(vm, groupby_broadcast(vm, by, like, like->columns));
}

static Value *cumcount(Vm *vm, const Call *call) {
    const GroupBy *by = self_groupby(call);
    return series_by_row(vm, by, place_in_group(vm, by, !arg_bool(call, "ascending")));
}

static Value *ngroup(Vm *vm, const Call *call) {
    const GroupBy *by = self_groupby(call);
    Frame *groups =
        by->options.all_groups ? frame_copy(vm, by->options.all_groups) : groupby_observed(vm, by);
    if (!arg_bool(call, "ascending"))
        groups->order = order_reversed(vm, groups->order);
    Col number = col_of(frame_position(vm, groups));
    return series_by_row(vm, by,
                         frame_lookup(vm, groups, groups->index, number, by->keys, (Complaint){0}).expr);
}

static Value *rows_where(Vm *vm, const GroupBy *by, const Expr *condition) {
    return frame_result(
        vm, frame_filter(vm, groupby_whole(by), IR(vm->ir, AND, groupby_includes(vm, by), condition)));
}

// `head`, or with the variant set `tail`. A negative count leaves out that many at the other end.
static Value *head(Vm *vm, const Call *call) {
    const GroupBy *by = self_groupby(call);
    int64_t count = arg_int(call, "n");
    const Expr *place = place_in_group(vm, by, (call->method->variant != 0) != (count < 0));
    const Expr *bound = IR(vm->ir, ABS, ir_int(vm->ir, count));
    return rows_where(vm, by,
                      count < 0 ? IR(vm->ir, GREATER_EQUAL, place, bound) : IR(vm->ir, LESS, place, bound));
}

static const Expr *is_from(Vm *vm, const GroupBy *by, Value *bound) {
    Ir *ir = vm->ir;
    int64_t place = 0;
    py_to_int(vm, bound, &place);
    return place < 0 ? IR(ir, LESS_EQUAL, place_in_group(vm, by, true), ir_int(ir, -(place + 1)))
                     : IR(ir, GREATER_EQUAL, place_in_group(vm, by, false), ir_int(ir, place));
}

static const Expr *is_in_slice(Vm *vm, const GroupBy *by, const Slice *slice) {
    Ir *ir = vm->ir;
    if (!py_is_none(slice->step))
        refuse(vm->context, "nth with a slice that has a step");
    const Expr *has_started = py_is_none(slice->start) ? ir_bool(ir, true) : is_from(vm, by, slice->start);
    return py_is_none(slice->stop) ? has_started
                                   : IR(ir, AND, has_started, IR(ir, NOT, is_from(vm, by, slice->stop)));
}

static Value *nth(Vm *vm, const Call *call) {
    const GroupBy *by = self_groupby(call);
    Values places = arg_list(call, "n");
    Exprs matches = {0};
    for (size_t i = 0; i < places.count; i++) {
        int64_t place = 0;
        if (py_is_slice(places.items[i])) {
            PUSH(vm->heap, matches, is_in_slice(vm, by, (const Slice *)places.items[i]));
            continue;
        }
        if (!py_to_int(vm, places.items[i], &place))
            return NULL;
        const Expr *wanted = ir_int(vm->ir, place < 0 ? -(place + 1) : place);
        PUSH(vm->heap, matches, IR(vm->ir, EQUAL, place_in_group(vm, by, place < 0), wanted));
    }
    return rows_where(vm, by, ir_any(vm->ir, matches));
}

// `nth` can be called or subscripted.
typedef struct NthSelector {
    Value base;
    GroupBy *by;
} NthSelector;

static Value *nth_item(Vm *vm, Value *self, Value *key) {
    return py_call(vm, self, VALUES(key));
}

static Value *nth_call(Vm *vm, Value *self, const Arguments *arguments) {
    static const Method method = {"nth", "n: list, dropna: refused = None", nth};
    return method_call(vm, &method, &((NthSelector *)self)->by->accessor.base, arguments);
}

static const Class nth_selector_class = {"GroupByNthSelector", "pandas", .get_item = nth_item,
                                         .call = nth_call};

static Value *get_nth(Vm *vm, const Call *call) {
    NthSelector *selector = NEW_VALUE(vm, NthSelector, &nth_selector_class);
    selector->by = self_groupby(call);
    return &selector->base;
}

static Value *filter(Vm *vm, const Call *call) {
    const GroupBy *by = self_groupby(call);
    Applied applied = applied_of_call(call, arg(call, "func"));
    applied.names_group = frame_is_table(groupby_whole(by));
    Col passes = groupby_apply_scalar(vm, by, groupby_whole(by), applied);
    bool is_truth = passes.expr->type == TYPE_BOOL || passes.expr->type == TYPE_NULL;
    if (!py_failed(vm) && !is_truth && frame_is_table(groupby_whole(by)))
        return py_raise(vm, "TypeError", "filter function returned a %s, but expected a scalar bool",
                        dtype_name(vm, passes.dtype));
    return rows_where(vm, by, col_truth(vm, passes));
}

#define RUNNING "numeric_only: bool = False, *, skipna: bool = True"

const Method group_transform_methods[] = {
    {"transform", "func, " FORWARDED, transform, ON_GROUPS},
    {"filter", "func: callable, dropna: refused = True, " FORWARDED, filter, ON_GROUPS},
    {"cumcount", "ascending: bool = True", cumcount, ON_GROUPS},
    {"ngroup", "ascending: bool = True", ngroup, ON_GROUPS},
    {"head", "n: int = 5", head, ON_GROUPS, false},
    {"tail", "n: int = 5", head, ON_GROUPS, true},
    {"nth", "", get_nth, ON_GROUPS | METHOD_PROPERTY},
    {"shift", "periods: int = 1, freq: refused = None, fill_value = None", shift, ON_GROUPS},
    {"diff", FORWARDED, within_groups, ON_GROUPS},
    {"pct_change", FORWARDED, within_groups, ON_GROUPS},
    {"cumsum", RUNNING, within_groups_by_keyword, ON_GROUPS},
    {"cumprod", RUNNING, within_groups_by_keyword, ON_GROUPS},
    {"cummin", RUNNING, within_groups_by_keyword, ON_GROUPS},
    {"cummax", RUNNING, within_groups_by_keyword, ON_GROUPS},
    {"rank", "method = 'average', ascending = True, na_option = 'keep', pct = False",
     within_groups_by_keyword, ON_GROUPS},
    {"ffill", "limit = None", within_groups_by_keyword, ON_GROUPS},
    {"bfill", "limit = None", within_groups_by_keyword, ON_GROUPS},
    {"fillna", FORWARDED, within_groups, ON_GROUPS},
    {0},
};
