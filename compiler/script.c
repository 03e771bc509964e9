// Sets the evaluator up, runs a script in it, and turns what the script leaves uncaught into the outcome.
#include "compiler/script.h"

#include "compiler/pandas/pandas.h"
#include "compiler/python/eval/interpreter.h"
#include "compiler/python/modules/modules.h"

#include <string.h>

static const Module *const *list_modules(Arena *arena) {
    const Module *const *const lists[] = {python_modules, pandas_modules};
    VECTOR(const Module *) modules = {0};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const Module *const *module = lists[i]; *module; module++)
            PUSH(arena, modules, *module);
    PUSH(arena, modules, NULL);
    return modules.items;
}

void script_open(Backend *backend, Vm **vm) {
    *vm = NULL;
    Vm *opened = NEW(&backend->context->arena, Vm);
    *opened = (Vm){backend->context, backend, backend->ir};
    *vm = opened;
    opened->modules = list_modules(&backend->context->arena);
    heap_open(opened);
    Interpreter *interpreter = NEW(opened->heap, Interpreter);
    opened->interpreter = interpreter;
    interpreter->predefined = &pandas_globals;
    interpreter->modules = py_dict(opened);
    interpreter->search_path = py_list(opened, NO_VALUES);
    interpreter->main = module_new(opened, STR("__main__"));
    backend->live_queries = pandas_live_queries;
    backend->running_loops = vm_running_loops;
    backend->script = opened;
}

static Value *directory_of(Vm *vm, const char *path) {
    const char *slash = strrchr(path, '/');
    return py_str(vm, (Str){path, slash ? (size_t)(slash - path) + (slash == path) : 0});
}

// As Python does, takes an integer for the status, and prints anything else but None.
static bool finish_exit(Vm *vm, Value *exception, int *exit_status) {
    Value *code = py_resolve(vm, py_get_attribute(vm, exception, STR("code")));
    if (!code || py_is_none(code))
        return code != NULL;
    if (py_is_int(code)) {
        *exit_status = (int)(int_of(code) & UINT8_MAX);
        return true;
    }
    Text message = {vm->heap};
    if (!py_add_str(vm, &message, code))
        return false;
    text_add_byte(&message, '\n');
    vm->backend->log(vm->backend, LOG_SCRIPT, text_str(&message));
    *exit_status = 1;
    return true;
}

bool script_take_exit(Vm *vm, int *exit_status) {
    Value *thrown = exception_take(vm);
    if (thrown && value_is(thrown, py_class_of(py_exception_class(vm, "SystemExit"))))
        return finish_exit(vm, thrown, exit_status);
    return exception_raise(vm, thrown) != NULL;
}

// A notebook is compiled as one block, so that liveness sees across its cells.
const Node *script_parse(Vm *vm, const Script *script) {
    Arena *arena = &vm->context->arena;
    if (!script->is_notebook)
        return syntax_parse(vm->context, arena, script->file);
    Node *root = NEW(arena, Node);
    root->kind = NODE_BLOCK;
    for (size_t i = 0; i < script->cells.count; i++) {
        const Node *cell = syntax_parse(vm->context, arena, script->cells.items[i]);
        if (!cell)
            return NULL;
        for (size_t j = 0; j < cell->items.count; j++)
            PUSH(arena, root->items, cell->items.items[j]);
    }
    return root;
}

bool script_run(Vm *vm, const Script *script, int *exit_status) {
    ModuleValue *main = vm->interpreter->main;
    *exit_status = 0;
    vm->script = script;
    list_append(vm, vm_search_path(vm), directory_of(vm, script->file->name));
    if (script->is_notebook)
        module_set(vm, main, STR("display"), module_get_member(vm, &ipython_display_module, STR("display")));
    return module_run(vm, main, script->file, script_parse(vm, script)) || script_take_exit(vm, exit_status);
}

void script_close(Vm *vm) {
    if (vm)
        heap_close(vm);
}
