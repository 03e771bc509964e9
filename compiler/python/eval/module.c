// Modules as values: the user's own, and those written in C.
#include "compiler/python/eval/interpreter.h"

ModuleValue *module_new(Vm *vm, Str name) {
    ModuleValue *module = NEW_VALUE(vm, ModuleValue, &module_class);
    module->name = str_copy(vm->heap, name);
    module->indexes = py_dict(vm);
    module_set(vm, module, STR("__name__"), py_str(vm, name));
    return module;
}

Global *module_find(Vm *vm, const ModuleValue *module, Str name) {
    const Value *index = dict_get_str(vm, module->indexes, name);
    return index ? &module->globals.items[int_of(index)] : NULL;
}

int module_index(Vm *vm, ModuleValue *module, Str name) {
    const Global *global = module_find(vm, module, name);
    if (global)
        return (int)(global - module->globals.items);
    int index = (int)module->globals.count;
    PUSH(vm->heap, module->globals, (Global){str_copy(&vm->context->arena, name)});
    dict_set(vm, module->indexes, py_str(vm, name), py_int(vm, index));
    return index;
}

void module_set(Vm *vm, ModuleValue *module, Str name, Value *value) {
    int index = module_index(vm, module, name);
    module->globals.items[index].value = value;
}

bool module_run(Vm *vm, ModuleValue *module, const SourceFile *file, const Node *root) {
    Code *code = root ? compile_module(vm, module, root, file->text.length, false) : NULL;
    if (!code)
        return false;
    module_set(vm, module, STR("__doc__"), code->doc);
    module_set(vm, module, STR("__file__"), py_cstr(vm, file->name));
    return call_frame_run(vm, call_frame_new(vm, code)) != NULL;
}

const Module *py_module_of(const Value *value) {
    return value->cls == &module_class ? ((const ModuleValue *)value)->native : NULL;
}

static void module_suggest(Vm *vm, Value *self, Suggestion *suggestion) {
    (void)vm;
    const ModuleValue *module = (ModuleValue *)self;
    for (size_t i = 0; i < module->globals.count; i++)
        if (module->globals.items[i].value)
            suggestion_offer(suggestion, module->globals.items[i].name);
    if (module->native)
        methods_suggest(module->native->members, suggestion);
}

static Value *module_get_attribute(Vm *vm, Value *self, Str name) {
    const ModuleValue *module = (ModuleValue *)self;
    if (module->native && module_find_member(module->native, name))
        return module_get_member(vm, module->native, name);
    const Global *global = module_find(vm, module, name);
    if (global && global->value)
        return global->value;
    Str dotted = str_of(arena_printf(vm->heap, "%s.%.*s", module->name.bytes, STR_ARGS(name)));
    if (import_is_native(vm, dotted))
        return vm_import(vm, dotted);
    if (str_is(name, "__dict__") || (!module->native && import_is_native(vm, module->name)))
        return py_refuse(vm, "%s", dotted.bytes);
    // This finds nothing, but refuses what the real module has.
    if (module->native)
        module_get_member(vm, module->native, name);
    if (py_failed(vm))
        return NULL;
    Suggestion suggestion = {name};
    module_suggest(vm, self, &suggestion);
    fail(vm->context, "AttributeError", "module '%s' has no attribute '%.*s'", module->name.bytes,
         STR_ARGS(name));
    context_suggest(vm->context, &suggestion);
    return NULL;
}

static const Method *find_setter(const Module *module, Str name) {
    for (const Method *const *table = module ? module->members : NULL; table && *table; table++)
        for (const Method *row = *table; row->name; row++)
            if (row->flags & METHOD_SETTER && str_is(name, row->name))
                return row;
    return NULL;
}

static bool module_set_attribute(Vm *vm, Value *self, Str name, Value *value) {
    ModuleValue *module = (ModuleValue *)self;
    const Method *setter = value ? find_setter(module->native, name) : NULL;
    if (!vm_may_change(vm, self))
        return false;
    if (setter)
        return method_call(vm, setter, NULL, &(Arguments){VALUES(value)}) != NULL;
    if (import_is_native(vm, module->name))
        return refuse(vm->context, "changing %s.%.*s", module->name.bytes, STR_ARGS(name));
    if (!value && !module_get_attribute(vm, self, name))
        return false;
    module_set(vm, module, name, value);
    return true;
}

static bool module_repr(Vm *vm, Value *self, Text *out) {
    (void)vm;
    text_printf(out, "<module '%s'>", ((ModuleValue *)self)->name.bytes);
    return true;
}

const Class module_class = {
    .name = "module",
    .unsupported = "",
    .repr = module_repr,
    .get_attribute = module_get_attribute,
    .set_attribute = module_set_attribute,
    .suggest = module_suggest,
};
