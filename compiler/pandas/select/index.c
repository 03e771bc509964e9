// The methods that only an Index has.
#include "compiler/pandas/core/invoke.h"
#include "compiler/pandas/core/object.h"
#include "compiler/pandas/registry.h"
#include "compiler/pandas/select/choice.h"

static Value *get_level_values(Vm *vm, const Call *call) {
    const Frame *index = self_frame(call);
    ptrdiff_t level = frame_level(vm, index, arg_or_none(call, "level"));
    return level < 0
               ? NULL
               : frame_result(vm, frame_with(vm, index, &index_class, COLS(index->columns.items[level])));
}

static Value *get_level_count(Vm *vm, const Call *call) {
    return py_int(vm, (int64_t)self_frame(call)->columns.count);
}

static Value *get_levels(Vm *vm, const Call *call) {
    const Frame *index = self_frame(call);
    Value *levels = py_list(vm, NO_VALUES);
    // pandas keeps the levels of rows that were filtered out, which the IR has no record of.
    if (index->rows->kind == REL_LIMIT)
        return py_refuse(vm, "Index.levels of some of an index's rows");
    for (size_t i = 0; i < index->columns.count; i++) {
        Col level = index->columns.items[i];
        Frame *known = frame_filter(vm, index, ir_is_known(vm->ir, level.expr));
        list_append(vm, levels, &frame_row_index(vm, frame_group(vm, known, COLS(level)))->base);
    }
    return levels;
}

static Value *get_loc(Vm *vm, const Call *call) {
    const Frame *index = self_frame(call);
    Frame *positions = frame_series(vm, index, col_of(frame_position(vm, index)));
    Value *found = frame_select(vm, positions, arg_or_none(call, "key"), NULL, BY_LABEL);
    if (!as_frame(found))
        return py_resolve(vm, found);
    bool is_sorted = false;
    if (index->columns.count > 1 || dtype_is_time(index->columns.items[0].dtype))
        return py_refuse(vm, "get_loc of a time or a tuple that several rows have");
    if (!ask_bool(vm, labels_are_monotonic(vm, index, index->columns, false), &is_sorted))
        return NULL;
    Col matches = col_of(level_matches(vm, index->columns.items[0], arg_or_none(call, "key")));
    if (!is_sorted)
        return frame_result(vm, frame_with(vm, index, &array_class, COLS(matches)));
    int64_t first = 0;
    int64_t count = 0;
    if (!ask_int(vm, REDUCE(vm, as_frame(found), MIN, positions->columns.items[0].expr), &first) ||
        !frame_length(vm, as_frame(found), &count))
        return NULL;
    return py_slice(vm, py_int(vm, first), py_int(vm, first + count), vm->none);
}

static Value *get_indexer(Vm *vm, const Call *call) {
    const Frame *index = self_frame(call);
    const Frame *target = index_of(vm, arg_or_none(call, "target"));
    if (!target)
        return NULL;
    if (target->columns.count != index->columns.count)
        return py_refuse(vm, "get_indexer of labels with other levels");
    Complaint complaint = {"pandas.errors.InvalidIndexError",
                           "Reindexing only valid with uniquely valued Index objects"};
    Col found = frame_lookup(vm, index, index->columns, col_of(frame_position(vm, index)), target->columns,
                             complaint);
    found = col_of(IR(vm->ir, COALESCE, found.expr, ir_int(vm->ir, -1)));
    return frame_result(vm, frame_with(vm, target, &array_class, COLS(found)));
}

static Value *to_flat_index(Vm *vm, const Call *call) {
    const Frame *index = self_frame(call);
    Values labels = {0};
    if (index->columns.count == 1)
        return call->self;
    if (!frame_label_values(vm, index, index->columns, FETCH_VALUES, &labels))
        return NULL;
    Frame *flat = frame_of_values(vm, &array_class, labels);
    return frame_result(vm, frame_with(vm, flat, &index_class, flat->columns));
}

static Value *to_series(Vm *vm, const Call *call) {
    const Frame *index = self_frame(call);
    const Frame *flat = as_frame(to_flat_index(vm, call));
    if (!flat)
        return NULL;
    Col col = frame_align_positions(vm, index, flat, flat->columns.items[0]);
    Frame *series = frame_series(vm, index, arg(call, "name") ? col_labelled(col, arg(call, "name")) : col);
    return frame_result(vm, arg(call, "index")
                                ? frame_call(vm, series, "set_axis", VALUES(arg(call, "index")), NO_KEYWORDS)
                                : series);
}

static Value *same_index(Vm *vm, const Call *call) {
    return frame_result(vm, frame_copy(vm, self_frame(call)));
}

static Value *get_dtypes(Vm *vm, const Call *call) {
    Frame *levels = frame_with(vm, self_frame(call), &frame_class, self_frame(call)->columns);
    if (levels->columns.count == 1)
        return py_raise(vm, "AttributeError", "'Index' object has no attribute 'dtypes'");
    for (size_t i = 0; i < levels->columns.count; i++) {
        if (py_is_none(col_label(vm, levels->columns.items[i])))
            levels->columns.items[i].label = py_strf(vm, "level_%zu", i);
    }
    return py_get_attribute(vm, &levels->base, STR("dtypes"));
}

// The other Index of a set operation. Any other collection has the same names.
static Frame *other_index(Vm *vm, const Call *call) {
    const Frame *index = self_frame(call);
    Value *given = arg_or_none(call, "other");
    Frame *other = index_of(vm, given);
    for (size_t i = 0;
         other && given->cls != &index_class && i < other->columns.count && i < index->columns.count; i++)
        other->columns.items[i].label = index->columns.items[i].label;
    return other ? frame_with(vm, other, &index_class, other->columns) : NULL;
}

static Frame *appended(Vm *vm, const Frame *index, const Frame *other) {
    if (!index || !other)
        return NULL;
    Value *both = py_list(vm, VALUES(&frame_with(vm, index, &frame_class, (Cols){0})->base,
                                     &frame_with(vm, other, &frame_class, (Cols){0})->base));
    return frame_row_index(
        vm, as_frame(py_call_method(vm, vm_import(vm, STR("pandas")), "concat", VALUES(both))));
}

static Value *append(Vm *vm, const Call *call) {
    Value *other = arg_or_none(call, "other");
    if (!py_is_list(other) && !py_is_tuple(other))
        return frame_result(vm, appended(vm, self_frame(call), other_index(vm, call)));
    Frame *result = self_frame(call);
    for (size_t i = 0; i < items_of(other).count; i++) {
        if (items_of(other).items[i]->cls != &index_class)
            return py_raise(vm, "TypeError", "all inputs must be Index");
        result = appended(vm, result, as_frame(items_of(other).items[i]));
    }
    return frame_result(vm, result);
}

// The labels of `index` that `other` has, or those that it lacks.
static Frame *labels_by_presence(Vm *vm, const Frame *index, const Frame *other, bool present) {
    const Expr *is_there = labels_are_among(vm, index, index->columns, other);
    return frame_filter(vm, index, present ? is_there : IR(vm->ir, NOT, is_there));
}

enum {
    UNION,
    INTERSECTION,
    DIFFERENCE,
    SYMMETRIC_DIFFERENCE
};

// The labels with one more level, which counts the repeats of each.
static Frame *with_repeats_counted(Vm *vm, const Frame *index) {
    Cols levels = {index->columns.items, index->columns.count};
    Fold count = {FOLD_ROW_NUMBER, .partition = cols_exprs(vm, levels)};
    bool is_unique = keys_are_known_unique(vm, index->rows, count.partition);
    PUSH(vm->heap, levels, col_of(is_unique ? ir_int(vm->ir, 1) : frame_window(vm, index, count)));
    return frame_with(vm, index, &index_class, levels);
}

// Each label as often as the index that has it more often.
static Frame *united(Vm *vm, const Frame *index, const Frame *other) {
    Frame *more =
        labels_by_presence(vm, with_repeats_counted(vm, other), with_repeats_counted(vm, index), false);
    return appended(vm, index, frame_with(vm, more, &index_class, other->columns));
}

static Frame *distinct_labels(Vm *vm, const Frame *index, const Frame *other, int operation) {
    Frame *result = labels_by_presence(vm, index, other, operation == INTERSECTION);
    if (operation == SYMMETRIC_DIFFERENCE)
        result = appended(vm, result, labels_by_presence(vm, other, index, false));
    result = frame_call(vm, result, "drop_duplicates", NO_VALUES, NO_KEYWORDS);
    for (size_t i = 0; result && i < result->columns.count && i < other->columns.count; i++) {
        if (!labels_equal(vm, result->columns.items[i].label, other->columns.items[i].label))
            result->columns.items[i].label = NULL;
    }
    return result ? frame_with(vm, result, &index_class, result->columns) : NULL;
}

static Value *set_operation(Vm *vm, const Call *call) {
    Frame *index = self_frame(call);
    Frame *other = other_index(vm, call);
    int operation = call->method->variant;
    bool same = false;
    if (!other || (operation == UNION && !frames_have_same_labels(vm, index, other, &same)))
        return NULL;
    if (same)
        return call->self;
    Frame *result =
        operation == UNION ? united(vm, index, other) : distinct_labels(vm, index, other, operation);
    bool sorts = arg(call, "sort") ? arg_bool(call, "sort") : true;
    for (size_t i = 0; result && i < result->columns.count; i++)
        sorts &= object_unwrap(vm, result->columns.items[i]).dtype.kind != DT_OBJECT;
    return frame_result(vm, result && sorts ? frame_sort(vm, result, order_by(vm, result->columns)) : result);
}

// It is the index of two frames, joined.
static Value *join(Vm *vm, const Call *call) {
    Frame *left = frame_with(vm, self_frame(call), &frame_class, (Cols){0});
    Frame *right = frame_with(vm, other_index(vm, call), &frame_class, (Cols){0});
    Keywords options = KEYWORDS(KEYWORD("how", arg(call, "how")), KEYWORD("sort", arg(call, "sort")));
    Frame *joined = frame_call(vm, left, "join", VALUES(frame_result(vm, right)), options);
    return frame_result(vm, joined ? frame_row_index(vm, joined) : NULL);
}

static Value *insert(Vm *vm, const Call *call) {
    Value *labels = py_call(vm, py_class(vm, &list_class), VALUES(call->self));
    if (!py_call_method(vm, labels, "insert", VALUES(arg(call, "loc"), arg_or_none(call, "item"))))
        return NULL;
    Value *names = py_list(vm, frame_labels(vm, self_frame(call)));
    return py_call_method(vm, frame_result(vm, index_of(vm, labels)), "set_names", VALUES(names));
}

Frame *frame_without_positions(Vm *vm, const Frame *frame, Value *positions) {
    RowChoice choice;
    if (!frame || !choose_rows(vm, frame, prepare_key(vm, frame, positions), BY_POSITION, false, &choice))
        return NULL;
    return frame_filter(vm, frame, IR(vm->ir, NOT, choice.condition));
}

static Value *delete_labels(Vm *vm, const Call *call) {
    return frame_result(vm, frame_without_positions(vm, self_frame(call), arg_or_none(call, "loc")));
}

static Value *is_instance_of(Vm *vm, const Call *call) {
    const Frame *index = self_frame(call);
    const Class *cls = py_class_of(arg(call, "cls"));
    Str name = cls ? str_of(cls->name) : STR("");
    DtypeKind kind = index->columns.items[0].dtype.kind;
    if (index->columns.count > 1)
        return py_bool(vm, str_is(name, "MultiIndex"));
    return py_bool(vm, (kind == DT_DATETIME && str_is(name, "DatetimeIndex")) ||
                           (kind == DT_TIMEDELTA && str_is(name, "TimedeltaIndex")) ||
                           (kind == DT_PERIOD && str_is(name, "PeriodIndex")));
}

const Method index_methods[] = {
    {"get_level_values", "level", get_level_values, ON_INDEX | PER_GROUP},
    {"nlevels", "", get_level_count, ON_INDEX | PER_GROUP | METHOD_PROPERTY},
    {"levels", "", get_levels, ON_INDEX | METHOD_PROPERTY},
    {"get_loc", "key", get_loc, ON_INDEX},
    {"to_series", "index = None, name = None", to_series, ON_INDEX | PER_GROUP},
    {"to_flat_index", "", to_flat_index, ON_INDEX},
    {"append", "other", append, ON_INDEX},
    {"union", "other, sort: bool = None", set_operation, ON_INDEX, UNION},
    {"intersection", "other, sort: bool = False", set_operation, ON_INDEX, INTERSECTION},
    {"difference", "other, sort: bool = None", set_operation, ON_INDEX, DIFFERENCE},
    {"symmetric_difference", "other, *, sort: bool = None", set_operation, ON_INDEX, SYMMETRIC_DIFFERENCE},
    {"join", "other, *, how: left|right|inner|outer = 'left', sort: bool = False", join, ON_INDEX},
    {"insert", "loc: int, item", insert, ON_INDEX},
    {"delete", "loc", delete_labels, ON_INDEX},
    {"get_indexer", "target", get_indexer, ON_INDEX},
    {"dtypes", "", get_dtypes, ON_INDEX | METHOD_PROPERTY},
    {"ravel", "", same_index, ON_INDEX},
    {"remove_unused_levels", "", same_index, ON_INDEX},
    {"__is_instance_of__", "cls", is_instance_of, ON_INDEX | PER_GROUP},
    {0},
};
