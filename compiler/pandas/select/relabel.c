// Changing what columns, rows and levels are called.
#include "compiler/pandas/registry.h"
#include "compiler/pandas/select/choice.h"

static bool wrong_length(Vm *vm, size_t expected, size_t given) {
    return fail(vm->context, "ValueError",
                "Length mismatch: Expected axis has %zu elements, new values have %zu elements", expected,
                given);
}

bool frame_relabel(Vm *vm, Frame *frame, Value *labels) {
    Values values = {0};
    Frame *index = as_frame(labels);
    if (!index && !py_to_values(vm, labels, &values))
        return false;
    // Plain labels are kept as they are, so that a mixture of them is never converted.
    bool are_plain = !index && (values.count == 0 || value_is_scalar(values.items[0]));
    if (!are_plain) {
        index = index_of(vm, index ? labels : py_list(vm, values));
        if (!index || !frame_label_values(vm, index, index->columns, FETCH_VALUES, &values))
            return false;
    }
    if (values.count != frame->columns.count)
        return wrong_length(vm, frame->columns.count, values.count);
    for (size_t i = 0; i < values.count; i++)
        frame->columns.items[i].label = py_resolve(vm, values.items[i]);
    frame->column_levels = are_plain ? NO_VALUES : frame_labels(vm, index);
    frame->label_sources.count = 0;
    if (!are_plain)
        frame_note_label_sources(vm, frame, index->columns);
    return !py_failed(vm);
}

static Frame *with_axis(Vm *vm, const Frame *frame, Value *labels, bool of_columns) {
    Frame *result = frame_copy(vm, frame);
    if (of_columns)
        return frame_relabel(vm, result, labels) ? result : NULL;
    Frame *index = index_of(vm, labels);
    result->index = (Cols){0};
    result->freq = index ? index->freq : NULL;
    for (size_t i = 0; index && i < index->columns.count; i++)
        PUSH(vm->heap, result->index, frame_align_positions(vm, frame, index, index->columns.items[i]));
    return index ? result : NULL;
}

static Value *set_axis(Vm *vm, const Call *call) {
    return frame_result(vm,
                        with_axis(vm, self_frame(call), arg_or_none(call, "labels"), arg_int(call, "axis")));
}

static Value *assign_axis(Vm *vm, const Call *call) {
    Frame *frame = self_frame(call);
    return frame_repoint(vm, frame, with_axis(vm, frame, arg_or_none(call, "labels"), call->method->variant))
               ? vm->none
               : NULL;
}

// What a dict, a Series or a function makes of a label; one that it does not know stays.
static Value *mapped_label(Vm *vm, Value *mapper, Value *label) {
    if (py_is_callable(mapper))
        return py_resolve(vm, py_call(vm, mapper, VALUES(label)));
    return py_resolve(vm, py_call_method(vm, mapper, "get", VALUES(label, label)));
}

static bool rename_columns(Vm *vm, Frame *frame, Value *mapper, Value *level) {
    ptrdiff_t only = level ? frame_level(vm, frame_column_index(vm, frame), level) : -1;
    frame->label_sources.count = 0;
    for (size_t i = 0; i < frame->columns.count && !py_failed(vm); i++) {
        Col *col = &frame->columns.items[i];
        if (frame->column_levels.count < 2) {
            col->label = mapped_label(vm, mapper, col_label(vm, *col));
            continue;
        }
        Values parts = items_of(py_list(vm, items_of(col->label)));
        for (size_t j = 0; j < parts.count; j++) {
            if (only < 0 || (size_t)only == j)
                parts.items[j] = mapped_label(vm, mapper, parts.items[j]);
        }
        col->label = py_failed(vm) ? NULL : py_tuple(vm, parts);
    }
    return !py_failed(vm);
}

static bool rename_rows(Vm *vm, Frame *frame, Value *mapper, Value *level) {
    ptrdiff_t only = level ? frame_level(vm, frame, level) : -1;
    if (is_series(mapper))
        mapper = py_call_method(vm, mapper, "to_dict", NO_VALUES);
    for (size_t i = 0; i < frame->index.count && !py_failed(vm); i++) {
        if (only >= 0 && (size_t)only != i)
            continue;
        Value *labels = frame_result(vm, frame_series(vm, frame, col_plain(frame->index.items[i])));
        Frame *mapped =
            as_frame(py_call_method(vm, labels, py_is_dict(mapper) ? "replace" : "map", VALUES(mapper)));
        if (mapped)
            frame->index.items[i] = mapped->columns.items[0];
    }
    return !py_failed(vm);
}

static bool check_all_known(Vm *vm, const Frame *frame, Value *mapper) {
    Value *key = NULL;
    Value *value = NULL;
    for (size_t cursor = 0; py_is_dict(mapper) && dict_next(mapper, &cursor, &key, &value);) {
        if (cols_find(vm, frame->columns, key) < 0)
            return frame_no_such_column(vm, frame, key);
    }
    return true;
}

static Value *rename_frame(Vm *vm, const Call *call) {
    Frame *frame = frame_copy(vm, self_frame(call));
    bool maps_columns = arg(call, "axis") && arg_int(call, "axis") == 1;
    Value *columns = maps_columns ? arg(call, "mapper") : arg(call, "columns");
    Value *rows = arg(call, "mapper") && !maps_columns ? arg(call, "mapper") : arg(call, "index");
    bool is_strict = arg_is(call, "errors", "raise");
    if (!columns && !rows)
        return py_raise(vm, "TypeError", "must pass an index to rename");
    if (is_strict && rows)
        return py_refuse(vm, "rename of rows with errors='raise'");
    if (columns && ((is_strict && !check_all_known(vm, frame, columns)) ||
                    !rename_columns(vm, frame, columns, arg(call, "level"))))
        return NULL;
    return !rows || rename_rows(vm, frame, rows, arg(call, "level")) ? frame_result(vm, frame) : NULL;
}

static Value *rename_series(Vm *vm, const Call *call) {
    Frame *series = frame_copy(vm, self_frame(call));
    Value *name = arg_or_none(call, "index");
    if (py_is_callable(name) || py_is_dict(name) || is_series(name))
        rename_rows(vm, series, name, arg(call, "level"));
    else
        series->columns.items[0].label = name;
    return frame_result(vm, series);
}

// The names of an axis's levels after `names`, which is one name, a list of them, or a mapping of the old.
static bool renamed_levels(Vm *vm, Values old, Value *names, Values *renamed) {
    *renamed = (Values){0};
    if (py_is_dict(names) || py_is_callable(names)) {
        for (size_t i = 0; i < old.count; i++)
            PUSH(vm->heap, *renamed, mapped_label(vm, names, old.items[i]));
    } else if (value_is_scalar(names)) {
        PUSH(vm->heap, *renamed, names);
    } else {
        py_to_values(vm, names, renamed);
    }
    if (renamed->count != old.count)
        fail(vm->context, "ValueError", "Length of new names must be %zu, got %zu", old.count,
             renamed->count);
    return !py_failed(vm);
}

static Frame *with_level_names(Vm *vm, const Frame *frame, Value *names, bool of_columns) {
    Frame *result = frame_copy(vm, frame);
    Values renamed = {0};
    if (!result)
        return NULL;
    if (of_columns) {
        Values old = frame->column_levels.count ? frame->column_levels : VALUES(vm->none);
        return renamed_levels(vm, old, names, &result->column_levels) ? result : NULL;
    }
    if (!renamed_levels(vm, frame_labels(vm, &(Frame){.columns = frame->index}), names, &renamed))
        return NULL;
    for (size_t i = 0; i < renamed.count; i++)
        result->index.items[i].label = renamed.items[i];
    return frame->base.cls == &index_class ? frame_row_index(vm, result) : result;
}

static Value *rename_axis(Vm *vm, const Call *call) {
    Frame *frame = frame_copy(vm, self_frame(call));
    if (arg_given(call, "mapper"))
        frame = with_level_names(vm, frame, arg_or_none(call, "mapper"), arg_int(call, "axis"));
    if (arg_given(call, "index"))
        frame = with_level_names(vm, frame, arg_or_none(call, "index"), false);
    if (arg_given(call, "columns"))
        frame = with_level_names(vm, frame, arg_or_none(call, "columns"), true);
    return frame_result(vm, frame);
}

static Value *set_names(Vm *vm, const Call *call) {
    Frame *index = self_frame(call);
    Value *names = arg_or_none(call, arg_exists(call, "name") ? "name" : "names");
    if (arg(call, "level")) {
        ptrdiff_t level = frame_level(vm, index, arg(call, "level"));
        Value *all = py_list(vm, frame_labels(vm, index));
        if (level < 0)
            return NULL;
        items_of(all).items[level] = names;
        names = all;
    }
    bool in_place = (call->method->flags & METHOD_SETTER) || arg_bool(call, "inplace");
    Frame *owner = index->owner;
    if (in_place && owner &&
        !frame_repoint(vm, owner, with_level_names(vm, owner, names, index->is_column_index)))
        return NULL;
    Frame *renamed = with_level_names(vm, index, names, false);
    if (call->method->flags & METHOD_SETTER)
        return frame_repoint(vm, index, renamed) ? vm->none : NULL;
    return frame_result(vm, renamed);
}

static Value *get_name(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    if (frame->group_name)
        return frame->group_name;
    return frame->columns.count == 1 ? col_label(vm, frame->columns.items[0]) : vm->none;
}

static Value *get_names(Vm *vm, const Call *call) {
    return py_list(vm, frame_labels(vm, self_frame(call)));
}

static Value *set_series_name(Vm *vm, const Call *call) {
    Frame *series = self_frame(call);
    Col renamed = col_labelled(series->columns.items[0], arg(call, "name"));
    return frame_repoint(vm, series, frame_like(vm, series, renamed)) ? vm->none : NULL;
}

static Value *add_affix(Vm *vm, const Call *call) {
    Frame *frame = frame_copy(vm, self_frame(call));
    bool is_prefix = arg_exists(call, "prefix");
    Str affix = arg_str(call, is_prefix ? "prefix" : "suffix");
    bool of_columns = arg(call, "axis") ? arg_int(call, "axis") == 1 : is_dataframe(call->self);
    if (of_columns && !is_dataframe(call->self))
        return py_raise(vm, "ValueError", "No axis named 1 for object type Series");
    for (size_t i = 0; i < frame->index.count && !of_columns; i++) {
        Col *level = &frame->index.items[i];
        const Expr *text = col_text(vm, frame, *level).expr;
        const Expr *added = ir_text(vm->ir, affix);
        *level = col_computed(*level,
                              is_prefix ? IR(vm->ir, CONCAT, added, text) : IR(vm->ir, CONCAT, text, added));
    }
    if (!of_columns)
        return frame_result(vm, frame);
    Value *escaped =
        py_call_method(vm, py_str(vm, affix), "replace", VALUES(py_cstr(vm, "{"), py_cstr(vm, "{{")));
    escaped = py_call_method(vm, escaped, "replace", VALUES(py_cstr(vm, "}"), py_cstr(vm, "}}")));
    Value *pattern = py_strf(vm, is_prefix ? "%s{}" : "{}%s", text_of(escaped).bytes);
    return rename_columns(vm, frame, py_get_attribute(vm, pattern, STR("format")), NULL)
               ? frame_result(vm, frame)
               : NULL;
}

const Method relabel_methods[] = {
    {"columns", "labels", assign_axis, ON_FRAME | PER_GROUP | METHOD_SETTER, true},
    {"index", "labels", assign_axis, ON_BOTH | METHOD_SETTER, false},
    {"set_axis", "labels, *, axis: axis = 0, copy: ignored = None", set_axis, ON_BOTH},
    {"rename",
     "mapper = None, *, index = None, columns = None, axis: axis = None, copy: ignored = None, "
     "inplace: bool = False, level = None, errors: ignore|raise = 'ignore'",
     rename_frame, ON_FRAME | PER_GROUP},
    {"rename",
     "index = None, *, axis: ignored = None, copy: ignored = None, inplace: bool = False, level = None",
     rename_series, ON_SERIES | PER_GROUP},
    {"rename_axis",
     "mapper = ..., *, index = ..., columns = ..., axis: axis = 0, copy: ignored = None, inplace: bool = "
     "False",
     rename_axis, ON_BOTH | PER_GROUP},
    {"rename", "name, *, level = None, inplace: bool = False", set_names, ON_INDEX | PER_GROUP},
    {"set_names", "names, *, level = None, inplace: bool = False", set_names, ON_INDEX | PER_GROUP},
    {"name", "", get_name, ON_SERIES | ON_INDEX | PER_GROUP | METHOD_PROPERTY},
    {"name", "name", set_series_name, ON_SERIES | PER_GROUP | METHOD_SETTER},
    {"name", "name", set_names, ON_INDEX | METHOD_SETTER},
    {"names", "", get_names, ON_INDEX | PER_GROUP | METHOD_PROPERTY},
    {"names", "names", set_names, ON_INDEX | METHOD_SETTER},
    {"add_prefix", "prefix: str, axis: axis = None", add_affix, ON_BOTH | PER_GROUP},
    {"add_suffix", "suffix: str, axis: axis = None", add_affix, ON_BOTH | PER_GROUP},
    {0},
};
