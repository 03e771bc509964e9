// `json_normalize`: nested records as a flat frame.
#include "compiler/pandas/core/invoke.h"
#include "compiler/pandas/files/input.h"
#include "compiler/pandas/registry.h"

// A field of an outer record, repeated beside each of the inner ones.
typedef struct Meta {
    Values path;
    Value *current;
    Value *cells; // a list
} Meta;

typedef struct Normalizer {
    Vm *vm;
    const Call *call;
    int64_t max_level;
    Values record_path;
    VECTOR(Meta) metas;
    Value *records; // a list
} Normalizer;

// At the top, plain fields come before those that are flattened.
static bool flatten(const Normalizer *normalizer, Value *record, Value *prefix, int64_t level, Value *flat) {
    Vm *vm = normalizer->vm;
    if (!py_enter(vm))
        return false;
    for (int pass = 0; pass < (prefix ? 1 : 2); pass++) {
        Value *key = NULL;
        Value *value = NULL;
        for (size_t cursor = 0; !py_failed(vm) && dict_next(record, &cursor, &key, &value);) {
            bool is_nested = py_is_dict(value) && level < normalizer->max_level;
            if (!prefix && is_nested != pass)
                continue;
            Text name = {vm->heap};
            if (prefix)
                text_printf(&name, "%s%s", text_of(prefix).bytes, arg_str(normalizer->call, "sep").bytes);
            if ((prefix || is_nested) && py_add_str(vm, &name, key))
                key = py_str(vm, text_str(&name));
            if (is_nested)
                flatten(normalizer, value, key, level + 1, flat);
            else
                dict_set(vm, flat, key, value);
        }
    }
    py_leave(vm);
    return !py_failed(vm);
}

static bool add_record(const Normalizer *normalizer, Value *record) {
    Vm *vm = normalizer->vm;
    Value *flat = py_is_dict(record) ? py_dict(vm) : record;
    list_append(vm, normalizer->records, flat);
    return flat == record || flatten(normalizer, record, NULL, 0, flat);
}

// Follows a path from its step number `first`.
static Value *pull_field(const Normalizer *normalizer, Value *record, Values path, size_t first) {
    Vm *vm = normalizer->vm;
    for (size_t i = first; record && i < path.count; i++) {
        record = py_is_dict(record) ? dict_get(vm, record, path.items[i]) : NULL;
        if (!record && arg_is(normalizer->call, "errors", "raise"))
            return py_raise(vm, "KeyError", "Key %s not found. To leave it missing, pass errors='ignore'",
                            py_show(vm, path.items[i]));
    }
    return record ? record : vm->none;
}

static bool add_inner_records(Normalizer *normalizer, Value *inner, Value *step) {
    Vm *vm = normalizer->vm;
    if (value_is_missing(inner))
        return true;
    if (!py_is_list(inner))
        return fail(vm->context, "TypeError", "Path must contain list or null, but got %s at %s",
                    py_type_name(inner), py_show(vm, step));
    for (size_t i = 0; i < items_of(inner).count && add_record(normalizer, items_of(inner).items[i]); i++) {
        for (size_t j = 0; j < normalizer->metas.count; j++)
            list_append(vm, normalizer->metas.items[j].cells, normalizer->metas.items[j].current);
    }
    return !py_failed(vm);
}

// `record` is `level` steps along the record path.
static bool extract(Normalizer *normalizer, Value *record, size_t level) {
    Vm *vm = normalizer->vm;
    Value *step = normalizer->record_path.items[level];
    bool is_last = level + 1 == normalizer->record_path.count;
    Value *inner = py_is_dict(record) ? dict_get(vm, record, step) : NULL;
    if (!inner)
        return fail(
            vm->context, "KeyError",
            "Key %s not found. If specifying a record_path, all elements of data should have the path.",
            py_show(vm, step));
    for (size_t i = 0; i < normalizer->metas.count; i++) {
        Meta *meta = &normalizer->metas.items[i];
        if (meta->path.count == level + 1 || (is_last && meta->path.count > level))
            meta->current = pull_field(normalizer, record, meta->path, level);
    }
    if (py_failed(vm) || is_last)
        return !py_failed(vm) && add_inner_records(normalizer, inner, step);
    Values items = py_is_list(inner) ? items_of(inner) : VALUES(inner);
    for (size_t i = 0; i < items.count && !py_failed(vm); i++)
        extract(normalizer, items.items[i], level + 1);
    return !py_failed(vm);
}

static Frame *add_metas(const Normalizer *normalizer, Frame *frame) {
    Vm *vm = normalizer->vm;
    const Call *call = normalizer->call;
    for (size_t i = 0; frame && i < normalizer->metas.count; i++) {
        const Meta *meta = &normalizer->metas.items[i];
        Value *label = py_call_method(vm, arg(call, "sep"), "join", VALUES(py_list(vm, meta->path)));
        if (arg(call, "meta_prefix"))
            label = py_binary(vm, PY_ADD, arg(call, "meta_prefix"), label);
        if (label && cols_find(vm, frame->columns, label) >= 0)
            fail(vm->context, "ValueError", "Conflicting metadata name %s, need distinguishing prefix",
                 text_of(label).bytes);
        if (py_failed(vm))
            return NULL;
        frame_put(vm, frame, col_labelled(frame_align(vm, frame, meta->cells), label));
    }
    return frame;
}

static bool read_records(Normalizer *normalizer, Value *data) {
    Vm *vm = normalizer->vm;
    Values items = VALUES(data);
    if (value_is_scalar(data))
        return fail(vm->context, "NotImplementedError", "json_normalize takes a dict or a list of them");
    if (!py_is_dict(data) && !py_to_values(vm, data, &items))
        return false;
    for (size_t i = 0; i < items.count && context_may_continue(vm->context) && !py_failed(vm); i++) {
        Value *item = value_is_missing(items.items[i]) ? py_dict(vm) : items.items[i];
        if (!py_is_dict(item))
            fail(vm->context, "TypeError", "All items in data must be of type dict or NA-like, found %s",
                 py_type_name(item));
        else if (normalizer->record_path.count)
            extract(normalizer, item, 0);
        else
            add_record(normalizer, item);
    }
    return !py_failed(vm);
}

static Value *json_normalize(Vm *vm, const Call *call) {
    Value *data = arg_or_none(call, "data");
    Normalizer normalizer = {vm, call, arg(call, "max_level") ? arg_int(call, "max_level") : INT64_MAX,
                             arg_list(call, "record_path"), .records = py_list(vm, NO_VALUES)};
    Values metas = normalizer.record_path.count ? arg_list(call, "meta") : NO_VALUES;
    for (size_t i = 0; i < metas.count; i++) {
        Value *path = py_is_list(metas.items[i]) ? metas.items[i] : py_list(vm, VALUES(metas.items[i]));
        PUSH(vm->heap, normalizer.metas, {items_of(path), vm->none, py_list(vm, NO_VALUES)});
    }
    if (is_series(data) && normalizer.record_path.count)
        return py_refuse(vm, "json_normalize of a Series with a record_path");
    if (!read_records(&normalizer, data))
        return NULL;
    Value *index = is_series(data) ? py_get_attribute(vm, data, STR("index")) : vm->none;
    Frame *frame =
        as_frame(module_call(vm, "pandas", "DataFrame", (Arguments){VALUES(normalizer.records, index)}));
    if (frame && arg(call, "record_prefix"))
        frame = frame_call(vm, frame, "add_prefix", VALUES(arg(call, "record_prefix")), NO_KEYWORDS);
    return frame_result(vm, add_metas(&normalizer, frame_copy(vm, frame)));
}

const Method json_normalize_functions[] = {
    {"json_normalize",
     "data, record_path: list = None, meta: list = None, meta_prefix: str = None, record_prefix: str = None, "
     "errors: raise|ignore = 'raise', sep: str = '.', max_level: int = None",
     json_normalize},
    {0},
};
