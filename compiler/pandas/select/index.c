// The methods that only an Index has.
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
    return as_frame(found) ? py_refuse(vm, "get_loc of a label that several rows have")
                           : py_resolve(vm, found);
}

static Value *to_series(Vm *vm, const Call *call) {
    const Frame *index = self_frame(call);
    if (index->columns.count > 1)
        return py_refuse(vm, "to_series of an index of several levels");
    Col col = index->columns.items[0];
    return frame_result(
        vm, frame_series(vm, index, arg(call, "name") ? col_labelled(col, arg(call, "name")) : col));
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

// The other Index of a set operation. One that is only a list has the same names.
static Frame *other_index(Vm *vm, const Call *call) {
    const Frame *index = self_frame(call);
    Value *given = arg_or_none(call, "other");
    Frame *other = index_of(vm, given);
    for (size_t i = 0; other && !as_frame(given) && i < other->columns.count && i < index->columns.count; i++)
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
    return frame_result(vm, appended(vm, self_frame(call), other_index(vm, call)));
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
        operation == UNION ? index : labels_by_presence(vm, index, other, operation == INTERSECTION);
    if (operation == UNION || operation == SYMMETRIC_DIFFERENCE)
        result = appended(vm, result, labels_by_presence(vm, other, index, false));
    result = as_frame(py_call_method(vm, frame_result(vm, result), "drop_duplicates", NO_VALUES));
    bool sorts = arg(call, "sort") ? arg_bool(call, "sort") : true;
    for (size_t i = 0; result && i < result->columns.count; i++)
        sorts &= object_unwrap(vm, result->columns.items[i]).dtype.kind != DT_OBJECT;
    return frame_result(vm, result && sorts ? frame_sort(vm, result, order_by(vm, result->columns)) : result);
}

// `insert` and `delete` are those of a list.
static Value *edit_as_list(Vm *vm, const Call *call) {
    Value *labels = py_call(vm, py_class(vm, &list_class), VALUES(call->self));
    Value *at = py_int(vm, arg_int(call, "loc"));
    bool inserts = arg_exists(call, "item");
    if (!labels ||
        !(inserts ? py_call_method(vm, labels, "insert", VALUES(at, arg_or_none(call, "item"))) != NULL
                  : py_set_item(vm, labels, at, NULL)))
        return NULL;
    Value *names = py_list(vm, frame_labels(vm, self_frame(call)));
    return py_call_method(vm, frame_result(vm, index_of(vm, labels)), "set_names", VALUES(names));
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
    {"to_series", "index: refused = None, name = None", to_series, ON_INDEX | PER_GROUP},
    {"to_flat_index", "", to_flat_index, ON_INDEX},
    {"append", "other", append, ON_INDEX},
    {"union", "other, sort: bool = None", set_operation, ON_INDEX, UNION},
    {"intersection", "other, sort: bool = False", set_operation, ON_INDEX, INTERSECTION},
    {"difference", "other, sort: bool = None", set_operation, ON_INDEX, DIFFERENCE},
    {"symmetric_difference", "other, *, sort: bool = None", set_operation, ON_INDEX, SYMMETRIC_DIFFERENCE},
    {"insert", "loc: int, item", edit_as_list, ON_INDEX},
    {"delete", "loc: int", edit_as_list, ON_INDEX},
    {"__is_instance_of__", "cls", is_instance_of, ON_INDEX | PER_GROUP},
    {0},
};
