// Classes that a script defines: their making, their order of inheritance and their own attributes.
#include "compiler/python/eval/class.h"

bool is_script_class(const Value *value) {
    return value_is(value, &script_type_class);
}

Values script_class_ancestors(const Value *cls) {
    return ((const ScriptClass *)cls)->ancestors;
}

Value *script_class_attributes(const Value *cls) {
    return ((const ScriptClass *)cls)->attributes;
}

Value *script_class_annotations(Vm *vm, Value *cls) {
    Value *annotations = dict_get_str(vm, script_class_attributes(cls), STR("__annotations__"));
    return annotations ? annotations : py_dict(vm);
}

void script_class_set_metaclass(Value *cls, const Class *metaclass) {
    cls->cls = metaclass;
}

Value *classes_find(Vm *vm, Values classes, Str name) {
    for (size_t i = 0; i < classes.count && is_script_class(classes.items[i]); i++) {
        Value *attribute = dict_get_str(vm, script_class_attributes(classes.items[i]), name);
        if (attribute)
            return attribute;
    }
    return NULL;
}

Value *script_class_find(Vm *vm, const Value *cls, Str name) {
    return classes_find(vm, script_class_ancestors(cls), name);
}

static bool includes(Values values, size_t from, const Value *value) {
    for (size_t i = from; i < values.count; i++)
        if (values.items[i] == value)
            return true;
    return false;
}

static Values script_classes_among(Vm *vm, Values classes) {
    Values found = {0};
    for (size_t i = 0; i < classes.count; i++)
        if (is_script_class(classes.items[i]))
            PUSH(vm->heap, found, classes.items[i]);
    return found;
}

// The first head of a list that is in no list's tail; NULL if there is none.
static Value *pick_head(const Values *lists, size_t count) {
    for (size_t i = 0; i < count; i++) {
        bool is_free = lists[i].count > 0;
        for (size_t j = 0; is_free && j < count; j++)
            is_free = !includes(lists[j], 1, lists[i].items[0]);
        if (is_free)
            return lists[i].items[0];
    }
    return NULL;
}

// Adds the script's classes among the ancestors, in the order of the C3 linearization.
static bool linearize(Vm *vm, ScriptClass *cls) {
    Values bases = script_classes_among(vm, cls->bases);
    size_t count = bases.count + 1;
    Values *lists = NEW_ARRAY(vm->heap, Values, count);
    for (size_t i = 0; i < bases.count; i++)
        lists[i] = script_classes_among(vm, script_class_ancestors(bases.items[i]));
    lists[bases.count] = bases;
    PUSH(vm->heap, cls->ancestors, &cls->base);
    for (Value *head = pick_head(lists, count); head; head = pick_head(lists, count)) {
        PUSH(vm->heap, cls->ancestors, head);
        for (size_t i = 0; i < count; i++)
            if (lists[i].count && lists[i].items[0] == head)
                lists[i] = (Values){lists[i].items + 1, lists[i].count - 1};
    }
    for (size_t i = 0; i < count; i++)
        if (lists[i].count)
            return fail(vm->context, "TypeError", "Cannot create a consistent method resolution order (MRO)");
    return true;
}

static bool is_derivable(const Class *builtin) {
    const Class *const allowed[] = {&int_class,  &float_class, &str_class, &tuple_class,
                                    &list_class, &dict_class,  &set_class};
    for (size_t i = 0; i < COUNT_OF(allowed); i++)
        if (builtin == allowed[i])
            return true;
    return class_derives(builtin, &exception_class);
}

static bool inherit_builtin(Vm *vm, ScriptClass *cls, const Class *builtin) {
    if (builtin == &object_class)
        return true;
    if (!is_derivable(builtin))
        return refuse(vm->context, "deriving a class from %s", builtin->name);
    const Class *chosen = cls->instances.base;
    if (chosen == &object_class || class_derives(builtin, chosen))
        cls->instances.base = builtin;
    else if (class_derives(builtin, &exception_class) != class_derives(chosen, &exception_class) ||
             (builtin != chosen && !class_derives(builtin, &exception_class)))
        return fail(vm->context, "TypeError", "multiple bases have instance lay-out conflict");
    for (; builtin && builtin != &object_class; builtin = builtin->base)
        if (!includes(cls->ancestors, 0, py_class(vm, builtin)))
            PUSH(vm->heap, cls->ancestors, py_class(vm, builtin));
    return true;
}

static bool inherit(Vm *vm, ScriptClass *cls, Value *base) {
    if (!is_script_class(base))
        return inherit_builtin(vm, cls, py_class_of(base));
    ScriptClass *parent = (ScriptClass *)base;
    if (value_is(base, cls->base.cls))
        cls->base.cls = base->cls;
    PUSH(vm->heap, parent->subclasses, &cls->base);
    for (size_t i = 0; i < parent->ancestors.count; i++) {
        Value *ancestor = parent->ancestors.items[i];
        if (!is_script_class(ancestor) && !inherit_builtin(vm, cls, py_class_of(ancestor)))
            return false;
    }
    return true;
}

static bool add_base(Vm *vm, ScriptClass *cls, Value *base) {
    if (!is_script_class(base) && !py_class_of(base))
        return placeholder_check(vm, base) &&
               refuse(vm->context, "deriving a class from %s", py_show(vm, base));
    PUSH(vm->heap, cls->bases, base);
    return true;
}

static bool resolve_bases(Vm *vm, ScriptClass *cls, Values bases) {
    for (size_t i = 0; i < bases.count; i++) {
        Value *base = bases.items[i];
        Values entries = VALUES(base);
        bool is_class = is_script_class(base) || py_class_of(base);
        Value *resolver = is_class ? NULL : py_find_attribute(vm, base, STR("__mro_entries__"));
        Value *replacement = resolver ? py_call(vm, resolver, VALUES(py_tuple(vm, bases))) : NULL;
        if (py_failed(vm) || (replacement && !py_to_values(vm, replacement, &entries)))
            return false;
        for (size_t j = 0; j < entries.count; j++)
            if (!add_base(vm, cls, entries.items[j]))
                return false;
    }
    return true;
}

static bool check_special_method(Vm *vm, Str name) {
    return !names_include("__del__ __getattribute__", name) ||
           refuse(vm->context, "the special method %.*s", STR_ARGS(name));
}

// Does what Python does unasked to some of a new class's attributes.
static bool adjust_attributes(Vm *vm, ScriptClass *cls) {
    Value *attributes = cls->attributes;
    Value *key = NULL;
    Value *value = NULL;
    for (size_t cursor = 0; dict_next(attributes, &cursor, &key, &value);) {
        Str name = {0};
        if (!py_to_text(vm, key, &name) || !check_special_method(vm, name))
            return false;
        bool is_for_class = names_include("__init_subclass__ __class_getitem__", name);
        if (is_for_class && value->cls != &classmethod_class &&
            !dict_set(vm, attributes, key, py_classmethod(vm, value)))
            return false;
    }
    if (dict_get_str(vm, attributes, STR("__eq__")) && !dict_get_str(vm, attributes, STR("__hash__")))
        return dict_set_str(vm, attributes, "__hash__", vm->none);
    return true;
}

static ScriptClass *class_create(Vm *vm, Str name, Values bases, Value *attributes) {
    ScriptClass *cls = NEW_VALUE(vm, ScriptClass, &script_type_class);
    const CallFrame *frame = vm->interpreter->frame;
    cls->qualified_name = str_copy(vm->heap, name);
    cls->attributes = py_dict(vm);
    cls->instances.name = cls->qualified_name.bytes;
    cls->instances.module = frame ? frame->code->module->name.bytes : "__main__";
    cls->instances.base = &object_class;
    if ((attributes && !dict_update(vm, cls->attributes, attributes)) || !adjust_attributes(vm, cls) ||
        !resolve_bases(vm, cls, bases) || !linearize(vm, cls))
        return NULL;
    for (size_t i = 0; i < cls->bases.count; i++)
        if (!inherit(vm, cls, cls->bases.items[i]))
            return NULL;
    instance_fill_slots(vm, cls);
    return cls;
}

// Tells the class's descriptors their names, and its parent that it exists.
static bool class_announce(Vm *vm, ScriptClass *cls, Keywords keywords) {
    Value *key = NULL;
    Value *value = NULL;
    for (size_t cursor = 0; dict_next(cls->attributes, &cursor, &key, &value);) {
        Value *set_name = py_find_special(vm, value, "__set_name__");
        if (py_failed(vm) || (set_name && !py_call(vm, set_name, VALUES(&cls->base, key))))
            return false;
    }
    Values parents = {cls->ancestors.items + 1, cls->ancestors.count - 1};
    Value *hook = classes_find(vm, parents, STR("__init_subclass__"));
    if (hook)
        return py_call_with(vm, descriptor_get(vm, hook, NULL, &cls->base),
                            &(Arguments){.keywords = keywords});
    return !keywords.count || fail(vm->context, "TypeError",
                                   "%s.__init_subclass__() takes no keyword arguments", cls->instances.name);
}

Value *script_class_new(Vm *vm, Str name, Values bases, Value *attributes) {
    ScriptClass *cls = class_create(vm, name, bases, attributes);
    return cls && class_announce(vm, cls, (Keywords){0}) ? &cls->base : NULL;
}

bool do_class(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    Value **operands = stack_pop_many(frame, 3).items;
    Arguments arguments = arguments_of(vm, items_of(operands[1]), operands[2]);
    if (dict_get_str(vm, operands[2], STR("metaclass")))
        return refuse(vm->context, "a metaclass");
    CallFrame *body = function_prepare(vm, (Function *)operands[0], &(Arguments){0});
    body->members = py_dict(vm);
    if (!py_is_none(body->code->doc) && !dict_set_str(vm, body->members, "__doc__", body->code->doc))
        return false;
    if (!call_frame_run(vm, body))
        return false;
    ScriptClass *cls = class_create(vm, instruction->node->text, arguments.positional, body->members);
    if (!cls)
        return false;
    cls->qualified_name = body->code->qualified_name;
    // `__class__`, which is a cell if a method has captured it.
    if (body->slots[0])
        ((Cell *)body->slots[0])->value = &cls->base;
    return class_announce(vm, cls, arguments.keywords) && stack_push_result(vm, frame, &cls->base);
}

static Value *class_describe(Vm *vm, ScriptClass *cls, Str name) {
    if (str_is(name, "__name__"))
        return py_cstr(vm, cls->instances.name);
    if (str_is(name, "__qualname__"))
        return py_str(vm, cls->qualified_name);
    if (str_is(name, "__module__"))
        return py_cstr(vm, cls->instances.module);
    if (str_is(name, "__dict__"))
        return cls->attributes;
    if (str_is(name, "__annotations__"))
        return script_class_annotations(vm, &cls->base);
    if (str_is(name, "__class__"))
        return py_class(vm, &type_class);
    if (str_is(name, "__bases__"))
        return py_tuple(vm, cls->bases.count ? cls->bases : VALUES(py_class(vm, &object_class)));
    if (str_is(name, "__mro__"))
        return py_binary(vm, PY_ADD, py_tuple(vm, cls->ancestors),
                         py_tuple(vm, VALUES(py_class(vm, &object_class))));
    if (!str_is(name, "__doc__"))
        return NULL;
    Value *doc = dict_get_str(vm, cls->attributes, name);
    return doc ? doc : vm->none;
}

static Value *class_get_attribute(Vm *vm, Value *self, Str name) {
    ScriptClass *cls = (ScriptClass *)self;
    Value *value = class_describe(vm, cls, name);
    if (value)
        return value;
    value = script_class_find(vm, self, name);
    if (value)
        return descriptor_get(vm, value, NULL, self);
    if (class_find_method(cls->instances.base, name))
        return py_get_attribute(vm, py_class(vm, cls->instances.base), name);
    if (class_find_method(self->cls, name) || names_include(script_type_class.unsupported, name))
        return NULL;
    Suggestion suggestion = {name};
    script_type_class.suggest(vm, self, &suggestion);
    fail(vm->context, "AttributeError", "type object '%s' has no attribute '%.*s'", cls->instances.name,
         STR_ARGS(name));
    context_suggest(vm->context, &suggestion);
    return NULL;
}

static void refresh_slots(Vm *vm, ScriptClass *cls) {
    instance_fill_slots(vm, cls);
    for (size_t i = 0; i < cls->subclasses.count; i++)
        refresh_slots(vm, (ScriptClass *)cls->subclasses.items[i]);
}

static bool class_set_attribute(Vm *vm, Value *self, Str name, Value *value) {
    ScriptClass *cls = (ScriptClass *)self;
    if (names_include("__name__ __qualname__ __bases__", name))
        return refuse(vm->context, "changing a class's %.*s", STR_ARGS(name));
    if (!vm_may_change(vm, self) || !check_special_method(vm, name) ||
        !attributes_store(vm, self, cls->attributes, name, value))
        return false;
    if (str_starts_with(name, STR("__")))
        refresh_slots(vm, cls);
    return true;
}

static void class_suggest(Vm *vm, Value *self, Suggestion *suggestion) {
    Values classes = script_classes_among(vm, script_class_ancestors(self));
    for (size_t i = 0; i < classes.count; i++) {
        Value *key = NULL;
        Value *value = NULL;
        for (size_t cursor = 0; dict_next(script_class_attributes(classes.items[i]), &cursor, &key, &value);)
            if (py_is_str(key))
                suggestion_offer(suggestion, text_of(key));
    }
}

static Value *class_get_item(Vm *vm, Value *self, Value *key) {
    if (!script_class_find(vm, self, STR("__class_getitem__")))
        return py_raise(vm, "TypeError", "type '%s' is not subscriptable",
                        ((ScriptClass *)self)->instances.name);
    return py_call_method(vm, self, "__class_getitem__", VALUES(key));
}

static bool initialize(Vm *vm, ScriptClass *cls, Value *instance, const Arguments *arguments) {
    const Class *base = cls->instances.base;
    Value *initializer = script_class_find(vm, &cls->base, STR("__init__"));
    if (initializer) {
        Value *result = py_call_with(vm, descriptor_get(vm, initializer, instance, &cls->base), arguments);
        return result &&
               (py_is_none(result) || fail(vm->context, "TypeError",
                                           "__init__() should return None, not '%s'", py_type_name(result)));
    }
    if (base == &list_class || base == &dict_class || base == &set_class)
        return method_call(vm, class_find_method(base, STR("__init__")), instance, arguments) != NULL;
    bool has_arguments = arguments->positional.count || arguments->keywords.count;
    if (base == &object_class && has_arguments && !script_class_find(vm, &cls->base, STR("__new__")))
        return fail(vm->context, "TypeError", "%s() takes no arguments", cls->instances.name);
    return true;
}

static Value *class_call(Vm *vm, Value *self, const Arguments *arguments) {
    Value *maker = script_class_find(vm, self, STR("__new__"));
    Value *instance =
        maker ? py_call_with(vm, py_bind(vm, descriptor_get(vm, maker, NULL, self), self), arguments)
              : instance_allocate(vm, self, arguments);
    Value *made = instance ? script_class_of(instance) : NULL;
    if (made && includes(script_class_ancestors(made), 0, self) &&
        !initialize(vm, (ScriptClass *)made, instance, arguments))
        return NULL;
    return instance;
}

static bool class_repr(Vm *vm, Value *self, Text *out) {
    (void)vm;
    const ScriptClass *cls = (ScriptClass *)self;
    text_printf(out, "<class '%s.%s'>", cls->instances.module, cls->qualified_name.bytes);
    return true;
}

static Value *class_subclasses(Vm *vm, const Call *call) {
    return py_list(vm, ((ScriptClass *)call->self)->subclasses);
}

static const Method class_methods[] = {{"__subclasses__", "", class_subclasses}, {0}};

const Class script_type_class = {
    .name = "type",
    .base = &type_class,
    .methods = TABLES(class_methods),
    .unsupported = "mro __base__ __call__ __new__",
    .repr = class_repr,
    .get_item = class_get_item,
    .get_attribute = class_get_attribute,
    .set_attribute = class_set_attribute,
    .suggest = class_suggest,
    .call = class_call,
};
