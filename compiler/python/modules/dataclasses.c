// The dataclasses module.
#include "compiler/python/eval/classes.h"
#include "compiler/python/modules/copy.h"
#include "compiler/python/modules/modules.h"

// Where a field takes part.
enum {
    IN_INIT = 1,
    IN_REPR = 2,
    IN_COMPARISON = 4,
    BY_KEYWORD = 8,
};

typedef struct DataField {
    Value base;
    Value *name;
    Value *fallback; // each of these two may be NULL
    Value *factory;
    int uses;
} DataField;

static Value *field_name(Vm *vm, const Call *call) {
    (void)vm;
    return ((DataField *)call->self)->name;
}

static const Method field_methods[] = {{"name", "", field_name, METHOD_PROPERTY}, {0}};
static const Class field_class = {"Field", "dataclasses", .methods = TABLES(field_methods)};

static Value *new_field(Vm *vm, const Call *call) {
    DataField *field = NEW_VALUE(vm, DataField, &field_class);
    field->name = vm->none;
    field->fallback = arg_given(call, "default") ? arg_or_none(call, "default") : NULL;
    field->factory = arg(call, "default_factory");
    field->uses = arg_bool(call, "init") * IN_INIT | arg_bool(call, "repr") * IN_REPR |
                  arg_bool(call, "compare") * IN_COMPARISON | arg_bool(call, "kw_only") * BY_KEYWORD;
    return &field->base;
}

// The dict of fields by name; NULL if the value is neither a dataclass nor an instance of one.
static Value *field_table(Vm *vm, const Value *value) {
    const Value *cls = is_script_class(value) ? value : script_class_of(value);
    return cls ? script_class_find(vm, cls, STR("__dataclass_fields__")) : NULL;
}

typedef VECTOR(DataField *) DataFields;

// Those whose uses, among `mask`, are `wanted`.
static DataFields fields_of(Vm *vm, const Value *value, int mask, int wanted) {
    DataFields fields = {0};
    Value *name = NULL;
    Value *field = NULL;
    Value *table = field_table(vm, value);
    for (size_t cursor = 0; table && dict_next(table, &cursor, &name, &field);) {
        if ((((DataField *)field)->uses & mask) == wanted)
            PUSH(vm->heap, fields, (DataField *)field);
    }
    return fields;
}

// The fields that take part in `use`, each with the instance's value.
static bool read_fields(Vm *vm, Value *self, int use, Arguments *content) {
    DataFields fields = fields_of(vm, self, use, use);
    *content = (Arguments){0};
    for (size_t i = 0; i < fields.count && !py_failed(vm); i++) {
        Str name = text_of(fields.items[i]->name);
        PUSH(vm->heap, content->keywords, (Keyword){name, py_get_attribute(vm, self, name)});
    }
    return !py_failed(vm);
}

static Value *initialize(Vm *vm, const Call *call) {
    Value *self = arg(call, "self");
    DataFields fields = fields_of(vm, self, 0, 0);
    DataFields groups[] = {fields_of(vm, self, IN_INIT | BY_KEYWORD, IN_INIT),
                           fields_of(vm, self, IN_INIT | BY_KEYWORD, IN_INIT | BY_KEYWORD)};
    Values names = {0};
    Values given;
    for (size_t group = 0; group < COUNT_OF(groups); group++) {
        for (size_t i = 0; i < groups[group].count; i++)
            PUSH(vm->heap, names, groups[group].items[i]->name);
    }
    if (!py_match_arguments(vm, names, groups[0].count, &(Arguments){call->rest, call->more_keywords},
                            &given))
        return NULL;
    for (size_t i = 0; i < fields.count; i++) {
        const DataField *field = fields.items[i];
        Value *value = NULL;
        for (size_t k = 0; k < names.count; k++)
            value = names.items[k] == field->name ? given.items[k] : value;
        value = value ? value : field->factory ? py_call(vm, field->factory, NO_VALUES) : field->fallback;
        if (!value && (py_failed(vm) || (field->uses & IN_INIT)))
            return py_raise(vm, "TypeError", "%s.__init__() missing 1 required positional argument: '%s'",
                            py_type_name(self), text_of(field->name).bytes);
        if (value && !dict_set(vm, instance_attributes(vm, self), field->name, value))
            return NULL;
    }
    return none_if(vm, !script_class_find(vm, script_class_of(self), STR("__post_init__")) ||
                           py_call_method(vm, self, "__post_init__", NO_VALUES));
}

static Value *show(Vm *vm, const Call *call) {
    Value *self = arg(call, "self");
    Arguments content;
    Text out = {vm->heap};
    text_printf(&out, "%s(", py_type_name(self));
    if (!read_fields(vm, self, IN_REPR, &content) || !py_add_arguments(vm, &out, &content))
        return NULL;
    text_add_byte(&out, ')');
    return py_text(vm, &out);
}

static Value *comparison_key(Vm *vm, Value *self) {
    Arguments content;
    if (!read_fields(vm, self, IN_COMPARISON, &content))
        return NULL;
    for (size_t i = 0; i < content.keywords.count; i++)
        PUSH(vm->heap, content.positional, content.keywords.items[i].value);
    return py_tuple(vm, content.positional);
}

static Value *compare(Vm *vm, const Call *call) {
    Value *self = arg(call, "self");
    Value *other = arg_or_none(call, "other");
    return self->cls == other->cls
               ? py_binary(vm, call->method->variant, comparison_key(vm, self), comparison_key(vm, other))
               : vm->not_implemented;
}

static Value *hash(Vm *vm, const Call *call) {
    Value *key = comparison_key(vm, arg(call, "self"));
    uint64_t result = 0;
    return key && py_hash(vm, key, &result) ? py_int(vm, (int64_t)(result >> 1)) : NULL;
}

static Value *forbid_change(Vm *vm, const Call *call) {
    return py_raise(vm, "dataclasses.FrozenInstanceError", "cannot assign to field '%s'",
                    arg_str(call, "name").bytes);
}

static bool declare_field(Vm *vm, Value *cls, Value *table, Value *name, bool by_keyword) {
    Value *given = script_class_find(vm, cls, text_of(name));
    bool described = given && given->cls == &field_class;
    DataField *field = described ? (DataField *)given : NEW_VALUE(vm, DataField, &field_class);
    if (!described)
        *field = (DataField){field->base, .fallback = given, .uses = IN_INIT | IN_REPR | IN_COMPARISON};
    field->name = name;
    field->uses |= by_keyword * BY_KEYWORD;
    if (field->fallback &&
        (py_is_list(field->fallback) || py_is_dict(field->fallback) || field->fallback->cls == &set_class))
        return fail(vm->context, "ValueError",
                    "mutable default <class '%s'> for field %s is not allowed: use default_factory",
                    py_type_name(field->fallback), text_of(name).bytes);
    return (!described || py_set_attribute(vm, cls, text_of(name), field->fallback)) &&
           dict_set(vm, table, name, &field->base);
}

static Value *define(Vm *vm, const Call *call) {
    static const struct {
        const char *option;
        Method methods[5];
    } features[] = {
        {"init", {{"__init__", "self, /, *args, **kwargs", initialize}}},
        {"repr", {{"__repr__", "self", show}}},
        {"eq", {{"__eq__", "self, other", compare, .variant = PY_EQUAL}}},
        {"order",
         {{"__lt__", "self, other", compare, .variant = PY_LESS},
          {"__le__", "self, other", compare, .variant = PY_LESS_EQUAL},
          {"__gt__", "self, other", compare, .variant = PY_GREATER},
          {"__ge__", "self, other", compare, .variant = PY_GREATER_EQUAL}}},
        {"frozen",
         {{"__setattr__", "self, name: str, value: lazy", forbid_change}, {"__hash__", "self", hash}}},
        {"unsafe_hash", {{"__hash__", "self", hash}}},
    };
    Value *cls = arg(call, "cls");
    if (!cls)
        return py_call_again(vm, call);
    if (!is_script_class(cls))
        return py_raise(vm, "TypeError", "dataclass() takes a class");
    Value *table = py_dict(vm);
    Value *annotations = script_class_annotations(vm, cls);
    Value *name = NULL;
    Value *annotation = NULL;
    if (field_table(vm, cls) && !dict_update(vm, table, field_table(vm, cls)))
        return NULL;
    for (size_t cursor = 0; dict_next(annotations, &cursor, &name, &annotation);) {
        const char *hint = text_of(annotation).bytes;
        if (strstr(hint, "InitVar") || strstr(hint, "KW_ONLY"))
            return py_refuse(vm, "a dataclass field of type %s is not supported", hint);
        if (!strstr(hint, "ClassVar") && !declare_field(vm, cls, table, name, arg_bool(call, "kw_only")))
            return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(features); i++) {
        if (arg_bool(call, features[i].option) && !py_add_methods(vm, cls, features[i].methods))
            return NULL;
    }
    return py_set_attribute(vm, cls, STR("__dataclass_fields__"), table) ? cls : NULL;
}

static Value *subject(Vm *vm, const Call *call) {
    Value *value = arg_or_none(call, "obj");
    return field_table(vm, value) ? value
                                  : py_raise(vm, "TypeError", "%s() should be called on dataclass instances",
                                             call->method->name);
}

static Value *list_fields(Vm *vm, const Call *call) {
    Value *value = subject(vm, call);
    DataFields fields = value ? fields_of(vm, value, 0, 0) : (DataFields){0};
    return value ? py_tuple(vm, (Values){(Value **)fields.items, fields.count}) : NULL;
}

static Value *is_dataclass(Vm *vm, const Call *call) {
    return py_bool(vm, field_table(vm, arg_or_none(call, "obj")) != NULL);
}

static Value *replace(Vm *vm, const Call *call) {
    Value *self = subject(vm, call);
    Arguments content;
    if (!self || !read_fields(vm, self, IN_INIT, &content))
        return NULL;
    return py_call_with(
        vm, script_class_of(self),
        &(Arguments){.keywords = py_merge_keywords(vm, content.keywords, call->more_keywords)});
}

enum {
    AS_DICT,
    AS_TUPLE
};

static Value *flatten(Copier *copier, Value *instance) {
    Vm *vm = copier->vm;
    const Method *method = copier->user;
    Arguments content;
    if (!field_table(vm, instance) || !read_fields(vm, instance, 0, &content))
        return NULL;
    Value *dict = copy_parts(copier, py_call_with(vm, py_class(vm, &dict_class), &content));
    if (!dict || method->variant == AS_DICT)
        return dict;
    return py_call(vm, py_class(vm, &tuple_class), VALUES(py_call_method(vm, dict, "values", NO_VALUES)));
}

static Value *as_plain_values(Vm *vm, const Call *call) {
    Value *value = subject(vm, call);
    return value ? copy_of(&(Copier){vm, .is_deep = true, flatten, call->method}, value) : NULL;
}

static Value *frozen_error(Vm *vm, const Call *call) {
    (void)call;
    return py_exception_class(vm, "dataclasses.FrozenInstanceError");
}

static const Method members[] = {
    {"dataclass",
     "cls = None, /, *, init: bool = True, repr: bool = True, eq: bool = True, order: bool = False, "
     "unsafe_hash: bool = False, frozen: bool = False, kw_only: bool = False, slots: ignored = False",
     define},
    {"field",
     "*, default = ..., default_factory: callable = ..., init: bool = True, repr: bool = True, compare: bool "
     "= True, kw_only: bool = False, metadata: ignored = None",
     new_field},
    {"fields", "obj", list_fields},
    {"is_dataclass", "obj", is_dataclass},
    {"replace", "obj, /, **changes", replace},
    {"asdict", "obj", as_plain_values, .variant = AS_DICT},
    {"astuple", "obj", as_plain_values, .variant = AS_TUPLE},
    {"FrozenInstanceError", "", frozen_error, METHOD_PROPERTY},
    {0},
};

const Module dataclasses_module = {"dataclasses", TABLES(members)};
