// Making a GroupBy from keys of every kind, selecting from it, and reaching its groups one by one.
#include "compiler/pandas/group/groupby.h"

#include "compiler/pandas/core/scalar.h"
#include "compiler/pandas/group/grouper.h"
#include "compiler/pandas/registry.h"
#include "compiler/pandas/select/select.h"

enum {
    MOST_LABELS_SHOWN = 100 // past this pandas abbreviates
};

GroupBy *groupby_of(Vm *vm, const Frame *frame, Cols keys, GroupOptions options) {
    GroupBy *by =
        NEW_VALUE(vm, GroupBy, frame_is_table(frame) ? &frame_groupby_class : &series_groupby_class);
    by->accessor.frame = frame_copy(vm, frame);
    by->source = by->accessor.frame;
    by->keys = (Cols){arena_copy(vm->heap, keys.items, keys.count * sizeof(Col)), keys.count};
    by->options = options;
    return by;
}

Value *groupby_new(Vm *vm, const Frame *frame, Cols keys, GroupOptions options) {
    return frame && !py_failed(vm) ? &groupby_of(vm, frame, keys, options)->accessor.base : NULL;
}

GroupBy *self_groupby(const Call *call) {
    return (GroupBy *)call->self;
}

const Frame *groupby_whole(const GroupBy *by) {
    return by->is_selected ? by->accessor.frame : by->source;
}

static bool is_label_of(Vm *vm, const Frame *frame, Value *key) {
    return (frame_is_table(frame) && cols_find(vm, frame->columns, key) >= 0) ||
           cols_find(vm, frame->index, key) >= 0;
}

static bool is_label_like(const Value *key) {
    return py_is_tuple(key) || (value_is_scalar(key) && !py_is_callable(key) && key->cls != &grouper_class);
}

// A list of plain values that are not all labels is itself a key, if it is as long as the frame.
static bool is_list_of_keys(Vm *vm, const Frame *frame, Values items) {
    bool are_labels = true;
    for (size_t i = 0; i < items.count; i++) {
        if (!is_label_like(items.items[i]))
            return true;
        are_labels = are_labels && is_label_of(vm, frame, items.items[i]);
    }
    int64_t length = 0;
    return are_labels || !frame_length(vm, frame, &length) || (size_t)length != items.count;
}

static Col key_column(Vm *vm, const Frame *frame, Value *key) {
    if (is_label_like(key))
        return frame_column_or_level(vm, frame, key);
    if (py_is_callable(key) || py_is_dict(key))
        key = py_call_method(vm, &frame_row_index(vm, frame)->base, "map", VALUES(key));
    const Frame *vector = as_frame(key);
    if (vector && frame_is_table(vector))
        fail(vm->context, "ValueError", "Grouper for a %s not 1-dimensional", py_type_name(key));
    else if (vector && vector->columns.count > 1)
        refuse(vm->context, "grouping by a MultiIndex; list its levels instead");
    return py_failed(vm) ? col_failed(vm) : frame_align(vm, frame, key);
}

// Returns the columns that the keys are read from.
static Cols add_keys(Vm *vm, GroupBy *by, Values keys) {
    Cols read = {0};
    for (size_t i = 0; i < keys.count && !py_failed(vm); i++) {
        if (keys.items[i]->cls == &grouper_class) {
            PUSH(vm->heap, read, grouper_add_key(vm, keys.items[i], by, keys.count == 1));
            continue;
        }
        PUSH(vm->heap, read, key_column(vm, by->source, keys.items[i]));
        PUSH(vm->heap, by->keys, col_reinferred(read.items[i]));
    }
    return read;
}

static void add_levels(Vm *vm, GroupBy *by, Values levels) {
    for (size_t i = 0; i < levels.count; i++) {
        ptrdiff_t level = frame_level(vm, by->source, levels.items[i]);
        if (level >= 0)
            PUSH(vm->heap, by->keys, by->source->index.items[level]);
    }
}

static bool is_among(Vm *vm, Cols cols, Col col) {
    for (size_t i = 0; i < cols.count; i++) {
        if (cols.items[i].expr == col.expr && labels_equal(vm, cols.items[i].label, col.label))
            return true;
    }
    return false;
}

static Frame *without_columns(Vm *vm, const Frame *frame, Cols unwanted) {
    Cols kept = {0};
    for (size_t i = 0; i < frame->columns.count; i++) {
        if (!frame_is_table(frame) || !is_among(vm, unwanted, frame->columns.items[i]))
            PUSH(vm->heap, kept, frame->columns.items[i]);
    }
    return frame_with(vm, frame, frame->base.cls, kept);
}

static Value *groupby(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    GroupOptions options = {!arg_bool(call, "as_index"), !arg_bool(call, "sort"), !arg_bool(call, "dropna"),
                            !arg_bool(call, "observed"), !arg_bool(call, "group_keys")};
    Value *given = arg(call, "by");
    if (!given && !arg(call, "level"))
        return py_raise(vm, "TypeError", "You have to supply one of 'by' and 'level'");
    if (given && arg(call, "level"))
        return py_refuse(vm, "groupby with both `by` and `level`");
    if (options.keys_as_columns && !frame_is_table(frame))
        return py_raise(vm, "TypeError", "as_index=False only valid with DataFrame");
    GroupBy *by = groupby_of(vm, frame, (Cols){0}, options);
    by->has_key_list = given ? py_is_list(given) && is_list_of_keys(vm, frame, items_of(given))
                             : py_is_list(arg(call, "level"));
    Value *chosen = given ? given : arg(call, "level");
    Values keys = by->has_key_list || (!given && py_is_tuple(chosen)) ? items_of(chosen) : VALUES(chosen);
    if (keys.count == 0)
        return py_raise(vm, "ValueError", "No group keys passed!");
    Cols read = {0};
    if (given)
        read = add_keys(vm, by, keys);
    else
        add_levels(vm, by, keys);
    by->accessor.frame = without_columns(vm, by->source, read);
    return py_failed(vm) ? NULL : &by->accessor.base;
}

const Method groupby_constructors[] = {
    {"groupby",
     "by = None, level = None, *, as_index: bool = True, sort: bool = True, group_keys: bool = True, "
     "observed: bool = True, dropna: bool = True, axis: refused = 0",
     groupby, ON_BOTH | PER_GROUP},
    {0},
};

static Value *select_columns(Vm *vm, Value *self, Value *key) {
    const GroupBy *by = (const GroupBy *)self;
    if (py_is_tuple(key) && by->source->column_levels.count < 2)
        return py_raise(vm, "ValueError", "Cannot subset columns with a tuple. Use a list instead.");
    if (by->is_selected && !frame_is_table(by->accessor.frame))
        return py_raise(vm, "IndexError", "Column(s) already selected");
    const Frame *chosen = as_frame(py_get_item(vm, &frame_copy(vm, groupby_whole(by))->base, key));
    if (!chosen)
        return NULL;
    if (chosen->rows != by->source->rows)
        return py_raise(vm, "KeyError", "Columns not found");
    GroupBy *narrowed = groupby_of(vm, chosen, by->keys, by->options);
    narrowed->source = by->source;
    narrowed->is_selected = true;
    narrowed->has_key_list = by->has_key_list;
    return &narrowed->accessor.base;
}

static Value *column_attribute(Vm *vm, Value *self, Str name) {
    Value *label = py_str(vm, name);
    bool exists = cols_find(vm, groupby_whole((const GroupBy *)self)->columns, label) >= 0;
    return exists ? select_columns(vm, self, label) : NULL;
}

static void suggest_columns(Vm *vm, Value *self, Suggestion *suggestion) {
    frame_class.suggest(vm, &frame_copy(vm, ((const GroupBy *)self)->source)->base, suggestion);
}

// The rows whose keys equal `name`, which is a tuple if there are several.
static Frame *group_named(Vm *vm, const GroupBy *by, Value *name) {
    Values parts = by->keys.count > 1 ? items_of(name) : VALUES(name);
    Exprs matches = {0};
    PUSH(vm->heap, matches, groupby_includes(vm, by));
    for (size_t i = 0; i < parts.count; i++) {
        Col key = by->keys.items[i];
        Col sought = grouper_sought(vm, key, parts.items[i]);
        if (!cols_make_comparable(vm, &key, &sought))
            PUSH(vm->heap, matches, ir_bool(vm->ir, false));
        else if (expr_is_missing(sought.expr))
            PUSH(vm->heap, matches, IR(vm->ir, IS_MISSING, key.expr));
        else
            PUSH(vm->heap, matches, IR(vm->ir, EQUAL, key.expr, sought.expr));
    }
    return frame_filter(vm, groupby_whole(by), ir_all(vm->ir, matches));
}

static Value *get_group(Vm *vm, const Call *call) {
    const GroupBy *by = self_groupby(call);
    Value *name = arg_or_none(call, "name");
    bool wants_tuple = by->has_key_list || by->keys.count > 1;
    if (by->keys.count > 1 && (!py_is_tuple(name) || items_of(name).count != by->keys.count))
        return py_raise(vm, "ValueError",
                        "must supply a same-length tuple to get_group with multiple grouping keys");
    int64_t length = 0;
    Frame *group = NULL;
    if (!wants_tuple || (py_is_tuple(name) && items_of(name).count == by->keys.count))
        group = group_named(vm, by, wants_tuple && by->keys.count == 1 ? items_of(name).items[0] : name);
    if (!group || (frame_length(vm, group, &length) && length == 0))
        return py_raise(vm, "KeyError", "%s", py_show(vm, name));
    return frame_result(vm, group);
}

// A tuple of the name and the rows of each group. The rows stay where they are.
static bool named_groups(Vm *vm, const GroupBy *by, bool as_tuples, Values *pairs) {
    const Frame *groups = groupby_collapse(vm, by, &frame_class, (Cols){0});
    Values names = {0};
    if (!groups || !frame_label_values(vm, groups, groups->index, FETCH_VALUES, &names))
        return false;
    for (size_t i = 0; i < names.count && context_may_continue(vm->context); i++) {
        Value *name = names.items[i];
        Value *shown = as_tuples && by->keys.count == 1 ? py_tuple(vm, VALUES(name)) : name;
        PUSH(vm->heap, *pairs, py_tuple(vm, VALUES(shown, &group_named(vm, by, name)->base)));
    }
    return !py_failed(vm);
}

static Value *iterate_groups(Vm *vm, Value *self) {
    const GroupBy *by = (const GroupBy *)self;
    Values pairs = {0};
    return named_groups(vm, by, by->has_key_list, &pairs) ? py_iterator_of(vm, pairs) : NULL;
}

// pandas shows each Index as a list.
static bool groups_repr(Vm *vm, Value *self, Text *out) {
    Value *shown = py_dict(vm);
    size_t cursor = 0;
    Value *name = NULL;
    Value *labels = NULL;
    while (dict_next(self, &cursor, &name, &labels)) {
        Values items = {0};
        if (!py_to_values(vm, labels, &items))
            return false;
        if (items.count > MOST_LABELS_SHOWN || dict_count(self) > MOST_LABELS_SHOWN)
            return refuse(vm->context, "showing more than %d groups, or labels of one", MOST_LABELS_SHOWN);
        dict_set(vm, shown, name, py_list(vm, items));
    }
    return py_add_repr(vm, out, shown);
}

static const Class groups_class = {"PrettyDict", "pandas", &dict_class, .repr = groups_repr};

static Value *get_groups(Vm *vm, const Call *call) {
    Values pairs = {0};
    Value *groups = &NEW_VALUE(vm, Dict, &groups_class)->base;
    if (!named_groups(vm, self_groupby(call), false, &pairs))
        return NULL;
    for (size_t i = 0; i < pairs.count; i++) {
        Values pair = items_of(pairs.items[i]);
        if (!dict_set(vm, groups, pair.items[0], &frame_row_index(vm, as_frame(pair.items[1]))->base))
            return NULL;
    }
    return groups;
}

static Value *count_groups(Vm *vm, Value *self) {
    return py_length(vm,
                     frame_result(vm, groupby_collapse(vm, (const GroupBy *)self, &frame_class, (Cols){0})));
}

static Value *get_ngroups(Vm *vm, const Call *call) {
    return count_groups(vm, call->self);
}

static Value *pipe_groups(Vm *vm, const Call *call) {
    Arguments arguments = {VALUES(call->self), call->more_keywords};
    for (size_t i = 0; i < call->rest.count; i++)
        PUSH(vm->heap, arguments.positional, call->rest.items[i]);
    return py_call_with(vm, arg(call, "func"), &arguments);
}

// What the frame's own member gives, which draws nothing.
static Value *get_plot(Vm *vm, const Call *call) {
    return py_get_attribute(vm, &self_frame(call)->base, str_of(call->method->name));
}

static const Method group_access_methods[] = {
    {"plot", "", get_plot, ON_GROUPS | METHOD_PROPERTY},
    {"hist", "", get_plot, ON_GROUPS | METHOD_PROPERTY},
    {"boxplot", "", get_plot, ON_FRAME | METHOD_PROPERTY},
    {"get_group", "name", get_group, ON_GROUPS},
    {"groups", "", get_groups, ON_GROUPS | METHOD_PROPERTY},
    {"ngroups", "", get_ngroups, ON_GROUPS | METHOD_PROPERTY},
    {"pipe", "func: callable, *args, **kwargs", pipe_groups, ON_GROUPS},
    {0},
};

static const Method *const groupby_tables[] = {
    group_access_methods,    group_reduction_methods, group_aggregate_methods,
    group_transform_methods, group_apply_methods,     NULL,
};

const Class frame_groupby_class = {
    "DataFrameGroupBy",
    "pandas",
    &accessor_class,
    groupby_tables,
    ON_FRAME,
    "corrwith dtypes indices keys level ndim ohlc take",
    .length = count_groups,
    .get_item = select_columns,
    .get_attribute = column_attribute,
    .suggest = suggest_columns,
    .iterate = iterate_groups,
};

const Class series_groupby_class = {
    "SeriesGroupBy",
    "pandas",
    &accessor_class,
    groupby_tables,
    ON_SERIES,
    "dtype indices keys level ndim take",
    .length = count_groups,
    .iterate = iterate_groups,
};
