#include "compiler/python/modules/modules.h"

#include "compiler/python/eval/classes.h"
#include "compiler/python/signature.h"

#include <string.h>

const Module *const python_modules[] = {
#define MODULE(id) &id##_module,
#include "compiler/python/modules/modules.def"
#undef MODULE
    NULL,
};

Value *member_int(Vm *vm, const Call *call) {
    return py_int(vm, call->method->variant);
}

Value *member_none(Vm *vm, const Call *call) {
    (void)call;
    return vm->none;
}

Value *member_self(Vm *vm, const Call *call) {
    (void)vm;
    return call->self;
}

Value *member_identity(Vm *vm, const Call *call) {
    (void)vm;
    return arg_or_none(call, "value");
}

Value *member_inert_decorator(Vm *vm, const Call *call) {
    static const Method decorate = {"decorate", "value: lazy, /", member_identity};
    if (call->rest.count == 1 && py_is_callable(call->rest.items[0]))
        return call->rest.items[0];
    return py_native(vm, &decorate, NULL, NULL);
}

Value *member_class(Vm *vm, const Call *call, const Class *const *classes) {
    while (classes[1] && strcmp(classes[0]->name, call->method->name) != 0)
        classes++;
    return py_class(vm, *classes);
}

Value *py_closure(Vm *vm, const Method *method, Values captures) {
    return py_native(vm, method, py_tuple(vm, captures), NULL);
}

Value *arg_or(const Call *call, const char *name, Value *fallback) {
    Value *value = arg(call, name);
    return value ? value : fallback;
}

bool py_add_arguments(Vm *vm, Text *out, const Arguments *arguments) {
    size_t count = arguments->positional.count;
    for (size_t i = 0; i < count + arguments->keywords.count; i++) {
        text_add(out, i ? ", " : "");
        if (i >= count)
            text_printf(out, "%.*s=", STR_ARGS(arguments->keywords.items[i - count].name));
        if (!py_add_repr(vm, out,
                         i < count ? arguments->positional.items[i]
                                   : arguments->keywords.items[i - count].value))
            return false;
    }
    return true;
}

bool py_copy_identity(Vm *vm, Value *wrapper, Value *wrapped) {
    static const char *const names[] = {"__name__", "__qualname__", "__module__", "__doc__"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Value *value = py_find_attribute(vm, wrapped, str_of(names[i]));
        if (py_failed(vm) || (value && !py_set_attribute(vm, wrapper, str_of(names[i]), value)))
            return false;
    }
    return py_set_attribute(vm, wrapper, STR("__wrapped__"), wrapped);
}

bool py_to_names(Vm *vm, Value *sequence, Values *names) {
    if (py_is_str(sequence)) {
        Value *spaced = py_call_method(vm, sequence, "replace", VALUES(py_cstr(vm, ","), py_cstr(vm, " ")));
        sequence = py_call_method(vm, spaced, "split", NO_VALUES);
    }
    return sequence && py_to_values(vm, sequence, names);
}

Value *iterate_self(Vm *vm, Value *self) {
    (void)vm;
    return self;
}

typedef struct Record {
    List tuple;
    const char *name;
    Values fields;
} Record;

static Value *record_field(Vm *vm, Value *self, Str name) {
    (void)vm;
    const Record *record = (Record *)self;
    for (size_t i = 0; i < record->fields.count; i++) {
        if (str_equal(text_of(record->fields.items[i]), name))
            return record->tuple.values.items[i];
    }
    return NULL;
}

static bool show_record(Vm *vm, Value *self, Text *out) {
    const Record *record = (Record *)self;
    Arguments arguments = {0};
    for (size_t i = 0; i < record->fields.count; i++)
        PUSH(vm->heap, arguments.keywords,
             (Keyword){text_of(record->fields.items[i]), record->tuple.values.items[i]});
    text_printf(out, "%s(", record->name);
    bool shown = py_add_arguments(vm, out, &arguments);
    text_add_byte(out, ')');
    return shown;
}

Value *py_record(Vm *vm, const char *name, const char *fields, Values items) {
    static const Class record_class = {"tuple", NULL, &tuple_class, .repr = show_record,
                                       .get_attribute = record_field};
    Record *record = NEW_VALUE(vm, Record, &record_class);
    record->tuple.values = items_of(py_tuple(vm, items));
    record->name = name;
    return py_to_names(vm, py_cstr(vm, fields), &record->fields) ? &record->tuple.base : NULL;
}

bool py_match_arguments(Vm *vm, Values names, size_t positional, const Arguments *arguments,
                        Values *matched) {
    *matched = (Values){NEW_ARRAY(vm->heap, Value *, names.count + 1), names.count};
    if (arguments->positional.count > positional)
        return fail(vm->context, "TypeError", "takes %zu positional arguments but %zu were given", positional,
                    arguments->positional.count);
    for (size_t i = 0; i < arguments->positional.count; i++)
        matched->items[i] = arguments->positional.items[i];
    for (size_t k = 0; k < arguments->keywords.count; k++) {
        Keyword keyword = arguments->keywords.items[k];
        size_t i = 0;
        while (i < names.count && !str_equal(text_of(names.items[i]), keyword.name))
            i++;
        if (i == names.count || matched->items[i])
            return fail(vm->context, "TypeError", "got %s argument '%.*s'",
                        i == names.count ? "an unexpected keyword" : "multiple values for",
                        STR_ARGS(keyword.name));
        matched->items[i] = keyword.value;
    }
    return true;
}

bool py_add_methods(Vm *vm, Value *cls, const Method *rows) {
    for (; rows->name; rows++) {
        Value *native = py_native(vm, rows, NULL, NULL);
        if (!dict_get_str(vm, script_class_attributes(cls), str_of(rows->name)) &&
            !py_set_attribute(vm, cls, str_of(rows->name),
                              rows->flags & METHOD_STATIC ? py_classmethod(vm, native)
                                                          : py_method(vm, native)))
            return false;
    }
    return true;
}

typedef struct Postponed {
    Value base;
    Call call;
} Postponed;

static Value *resume(Vm *vm, Value *self, const Arguments *arguments) {
    Call call = ((Postponed *)self)->call;
    if (arguments->positional.count != 1 || !py_is_callable(arguments->positional.items[0]))
        return py_raise(vm, "TypeError", "%s() takes a function or a class", call.method->name);
    call.values[0] = arguments->positional.items[0];
    return call.method->run(vm, &call);
}

Value *py_call_again(Vm *vm, const Call *call) {
    static const Class postponed_class = {"function", .call = resume};
    Postponed *postponed = NEW_VALUE(vm, Postponed, &postponed_class);
    size_t count = call->signature->parameters.count;
    postponed->call = (Call){call->method, call->self, call->signature,
                             arena_copy(vm->heap, (void *)call->values, count * sizeof(Value *)),
                             arena_copy(vm->heap, call->given, count * sizeof(bool))};
    return &postponed->base;
}

Keywords py_merge_keywords(Vm *vm, Keywords first, Keywords second) {
    Keywords merged = {0};
    for (size_t i = 0; i < first.count + second.count; i++) {
        Keyword keyword = i < first.count ? first.items[i] : second.items[i - first.count];
        size_t at = 0;
        while (at < merged.count && !str_equal(merged.items[at].name, keyword.name))
            at++;
        if (at == merged.count)
            PUSH(vm->heap, merged, keyword);
        merged.items[at] = keyword;
    }
    return merged;
}
