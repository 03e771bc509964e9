// Adding and removing whole columns and rows.
#include "compiler/pandas/core/invoke.h"
#include "compiler/pandas/core/object.h"
#include "compiler/pandas/registry.h"
#include "compiler/pandas/select/choice.h"

#include <string.h>

static Value *assign(Vm *vm, const Call *call) {
    Frame *frame = frame_copy(vm, self_frame(call));
    for (size_t i = 0; i < call->more_keywords.count; i++) {
        Keyword keyword = call->more_keywords.items[i];
        Value *value = keyword.value;
        if (py_is_callable(value))
            value = py_call(vm, value, VALUES(&frame_copy(vm, frame)->base));
        if (!value || !frame_assign_column(vm, frame, py_str(vm, keyword.name), value))
            return NULL;
    }
    return frame_result(vm, frame);
}

static Value *insert(Vm *vm, const Call *call) {
    Frame *self = self_frame(call);
    Frame *frame = frame_copy(vm, self);
    Value *label = label_for_columns(vm, frame, arg_or_none(call, "column"));
    int64_t at = arg_int(call, "loc");
    if (cols_find(vm, frame->columns, label) >= 0 && !arg_bool(call, "allow_duplicates"))
        return py_raise(vm, "ValueError", "cannot insert %s, already exists", py_show(vm, label));
    if (at < 0 || (size_t)at > frame->columns.count)
        return py_raise(vm, "IndexError", "loc must be between 0 and %zu", frame->columns.count);
    // A label of its own makes it a new column, whatever the others are called.
    Value *unlike_any = NEW_VALUE(vm, Value, &object_class);
    if (!frame_assign_column(vm, frame, unlike_any, arg_or_none(call, "value")))
        return NULL;
    Cols cols = frame->columns;
    Col added = col_labelled(cols.items[cols.count - 1], label);
    memmove(&cols.items[at + 1], &cols.items[at], (cols.count - 1 - (size_t)at) * sizeof(Col));
    cols.items[at] = added;
    return frame_repoint(vm, self, frame) ? vm->none : NULL;
}

static Value *pop(Vm *vm, const Call *call) {
    Value *label = arg_or_none(call, "item");
    Value *popped = frame_get_item(vm, call->self, label);
    return popped && frame_set_item(vm, call->self, label, NULL) ? popped : NULL;
}

static Frame *without_columns(Vm *vm, const Frame *frame, Value *labels, Value *level, bool is_strict) {
    Value *key = value_is_scalar(labels) || py_is_tuple(labels) ? py_list(vm, VALUES(labels)) : labels;
    Values wanted = {0};
    ptrdiff_t only = level ? frame_level(vm, frame_column_index(vm, frame), level) : 0;
    if (only < 0 || !py_to_values(vm, key, &wanted))
        return NULL;
    Frame *searched = frame_copy(vm, frame);
    for (size_t i = 0; only > 0 && i < frame->columns.count; i++) {
        searched->columns.items[i].label = items_of(frame->columns.items[i].label).items[only];
        searched->column_levels = NO_VALUES;
    }
    ColumnChoice choice;
    if (!choose_columns(vm, searched, py_list(vm, wanted), BY_LABEL, !is_strict, &choice))
        return NULL;
    bool *is_dropped = NEW_ARRAY(vm->heap, bool, frame->columns.count);
    for (size_t i = 0; i < choice.positions.count; i++)
        is_dropped[choice.positions.items[i]] = true;
    Cols kept = {0};
    for (size_t i = 0; i < frame->columns.count; i++) {
        if (!is_dropped[i])
            PUSH(vm->heap, kept, frame->columns.items[i]);
    }
    return frame_with(vm, frame, &frame_class, kept);
}

static Frame *without_rows(Vm *vm, const Frame *frame, Value *labels, Value *level, bool is_strict) {
    Ir *ir = vm->ir;
    Frame *dropped =
        index_of(vm, value_is_scalar(labels) || py_is_tuple(labels) ? py_list(vm, VALUES(labels)) : labels);
    ptrdiff_t first = level ? frame_level(vm, frame, level) : 0;
    if (!dropped || first < 0)
        return NULL;
    if (first + dropped->columns.count > frame->index.count) {
        fail(vm->context, "KeyError", "the labels have more levels than the index");
        return NULL;
    }
    Cols levels = {frame->index.items + first, dropped->columns.count};
    for (size_t i = 0; i < levels.count; i++)
        dropped->columns.items[i] = col_as_label(vm, dropped->columns.items[i], levels.items[i]);
    if (is_strict) {
        const Expr *is_there =
            labels_are_among(vm, dropped, dropped->columns, frame_with(vm, frame, &index_class, levels));
        bool is_own = dropped->columns.items[0].expr == levels.items[0].expr &&
                      rel_parent(dropped->rows) == frame->rows;
        bool lacks_one = false;
        if (!is_own && ask_bool(vm, frame_any(vm, dropped, IR(ir, NOT, is_there)), &lacks_one) && lacks_one)
            fail(vm->context, "KeyError", "%s not found in axis",
                 as_frame(labels) ? "a label was" : py_show(vm, labels));
    }
    return frame_filter(vm, frame, IR(ir, NOT, labels_are_among(vm, frame, levels, dropped)));
}

static Value *drop(Vm *vm, const Call *call) {
    Frame *frame = frame_copy(vm, self_frame(call));
    bool is_strict = arg_is(call, "errors", "raise");
    bool drops_columns = arg_exists(call, "axis") && arg_int(call, "axis") == 1;
    Value *columns = drops_columns && arg(call, "labels") ? arg(call, "labels") : arg(call, "columns");
    Value *rows = !drops_columns && arg(call, "labels") ? arg(call, "labels") : arg(call, "index");
    if (!rows && !columns)
        return py_raise(vm, "ValueError", "Need to specify at least one of 'labels', 'index' or 'columns'");
    if (columns && is_dataframe(call->self))
        frame = without_columns(vm, frame, columns, arg(call, "level"), is_strict);
    if (frame && rows)
        frame = without_rows(vm, frame, rows, arg(call, "level"), is_strict);
    return frame_result(vm, frame);
}

static Value *filter(Vm *vm, const Call *call) {
    Frame *frame = self_frame(call);
    bool of_columns = arg(call, "axis") ? arg_int(call, "axis") == 1 : is_dataframe(call->self);
    Frame *labels = of_columns ? frame_column_index(vm, frame) : frame_row_index(vm, frame);
    Value *key = NULL;
    if (!!arg(call, "items") + !!arg(call, "like") + !!arg(call, "regex") != 1)
        return py_raise(vm, "TypeError", "Must pass exactly one of `items`, `like`, or `regex`");
    if (arg(call, "items")) {
        Frame *wanted = index_of(vm, arg(call, "items"));
        if (wanted)
            key = frame_result(
                vm, frame_filter(vm, wanted, labels_are_among(vm, wanted, wanted->columns, labels)));
        key = py_call(vm, py_class(vm, &list_class), VALUES(key ? key : vm->none));
    } else {
        labels = frame_call(vm, labels, "to_flat_index", NO_VALUES, NO_KEYWORDS);
        if (!labels)
            return NULL;
        // As objects, they are searched by Python's `re`.
        Col names = col_text(vm, labels, labels->columns.items[0]);
        names = col_with(names, IR(vm->ir, COALESCE, names.expr, ir_text(vm->ir, STR("nan"))));
        names.dtype = (Dtype){DT_STR, .tags = 1U << TAG_STR};
        Value *text = frame_result(vm, frame_like(vm, labels, names));
        Keyword regex = {STR("regex"), py_bool(vm, arg(call, "regex"))};
        Arguments arguments = {VALUES(arg(call, "regex") ? arg(call, "regex") : arg(call, "like")),
                               {&regex, 1}};
        key = py_call_method_with(vm, py_get_attribute(vm, text, STR("str")), "contains", &arguments);
    }
    if (py_failed(vm))
        return NULL;
    return frame_select(vm, frame, of_columns ? whole_slice(vm) : key, of_columns ? key : NULL, BY_LABEL);
}

static Value *to_frame(Vm *vm, const Call *call) {
    Frame *frame = frame_with(vm, self_frame(call), &frame_class, self_frame(call)->columns);
    for (size_t i = 0; i < frame->columns.count; i++) {
        if (py_is_none(col_label(vm, frame->columns.items[i])))
            frame->columns.items[i].label = py_int(vm, (int64_t)i);
    }
    Value *name = arg_given(call, "name") ? arg_or_none(call, "name") : frame->columns.items[0].label;
    if (frame->columns.count == 1 || arg(call, "name"))
        frame_relabel(vm, frame, frame->columns.count == 1 ? py_list(vm, VALUES(name)) : name);
    if (arg_exists(call, "index") && !arg_bool(call, "index"))
        frame_renumber(vm, frame);
    return frame_result(vm, frame);
}

static Value *keys(Vm *vm, const Call *call) {
    return py_get_attribute(vm, call->self, is_dataframe(call->self) ? STR("columns") : STR("index"));
}

static Value *get_axes(Vm *vm, const Call *call) {
    Values axes = VALUES(py_get_attribute(vm, call->self, STR("index")), keys(vm, call));
    axes.count = is_dataframe(call->self) ? 2 : 1;
    return py_failed(vm) ? NULL : py_list(vm, axes);
}

const Method edit_methods[] = {
    {"axes", "", get_axes, ON_BOTH | METHOD_PROPERTY},
    {"assign", "**columns", assign, ON_FRAME | PER_GROUP},
    {"insert", "loc: int, column, value: lazy, allow_duplicates: bool = False", insert, ON_FRAME | PER_GROUP},
    {"pop", "item", pop, ON_BOTH | PER_GROUP},
    {"drop",
     "labels = None, axis: axis = 0, *, index = None, columns = None, level = None, inplace: bool = False, "
     "errors: raise|ignore = 'raise'",
     drop, ON_BOTH | PER_GROUP},
    {"drop", "labels, errors: raise|ignore = 'raise', *, level = None", drop, ON_INDEX},
    {"filter", "items = None, like: str = None, regex = None, axis: axis = None", filter,
     ON_BOTH | PER_GROUP},
    {"to_frame", "name = ...", to_frame, ON_SERIES | PER_GROUP},
    {"to_frame", "index: bool = True, name = ...", to_frame, ON_INDEX},
    {"keys", "", keys, ON_BOTH | PER_GROUP},
    {0},
};
