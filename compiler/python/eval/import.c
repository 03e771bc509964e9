// Finds and loads modules: first those written in C, then the user's own files.
#include "compiler/python/eval/interpreter.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static const Module *find_native(const Vm *vm, Str name) {
    for (const Module *const *module = vm->modules; *module; module++)
        if (str_is(name, (*module)->name))
            return *module;
    return NULL;
}

bool import_is_native(const Vm *vm, Str name) {
    for (const Module *const *module = vm->modules; *module; module++) {
        Str listed = str_of((*module)->name);
        if (str_starts_with(listed, name) &&
            (listed.length == name.length || listed.bytes[name.length] == '.'))
            return true;
    }
    return false;
}

Value *vm_search_path(Vm *vm) {
    return vm->interpreter->search_path;
}

static Value *remember(Vm *vm, ModuleValue *module) {
    return dict_set_str(vm, vm->interpreter->modules, module->name.bytes, &module->base) ? &module->base
                                                                                         : NULL;
}

static bool exists_as(const char *path, mode_t type) {
    struct stat status;
    return stat(path, &status) == 0 && (status.st_mode & S_IFMT) == type;
}

static const SourceFile *read_source(Vm *vm, const char *path) {
    Arena *arena = &vm->context->arena;
    struct stat status = {0};
    size_t size = stat(path, &status) == 0 ? (size_t)status.st_size : 0;
    char *bytes = arena_alloc(arena, size + 1);
    SourceFile *source = NEW(arena, SourceFile);
    source->name = str_copy(arena, str_of(path)).bytes;
    FILE *file = fopen(path, "rbe");
    int error_number = errno;
    if (file) {
        source->text = (Str){bytes, fread(bytes, 1, size, file)};
        error_number = ferror(file) ? errno : 0;
        (void)fclose(file);
    }
    if (error_number)
        exception_raise_os(vm, error_number, path);
    return error_number ? NULL : source;
}

// `path` is NULL for a package without `__init__.py`, and `directory` for anything but a package.
static Value *load_file(Vm *vm, Str name, const char *path, const char *directory) {
    ModuleValue *module = module_new(vm, name);
    module->directory = directory;
    // It is known before it has run, so that modules can import each other.
    if (!remember(vm, module))
        return NULL;
    const SourceFile *source = path ? read_source(vm, path) : NULL;
    const Node *root = source ? syntax_parse(vm->context, &vm->context->arena, source) : NULL;
    if (!path || module_run(vm, module, source, root))
        return &module->base;
    dict_remove(vm, vm->interpreter->modules, py_str(vm, name));
    return NULL;
}

// NULL with no error if none of the directories has it.
static Value *search(Vm *vm, Values directories, Str name, Str last_part) {
    const char *bare_package = NULL;
    for (size_t i = 0; !vm->backend->denies_files && i < directories.count; i++) {
        if (!py_is_str(directories.items[i]))
            continue;
        Str directory = text_of(directories.items[i]);
        const char *stem = arena_printf(vm->heap, "%s%s%.*s", directory.bytes, directory.length ? "/" : "",
                                        STR_ARGS(last_part));
        const char *initializer = arena_printf(vm->heap, "%s/__init__.py", stem);
        const char *file = arena_printf(vm->heap, "%s.py", stem);
        if (exists_as(initializer, S_IFREG))
            return load_file(vm, name, initializer, stem);
        if (exists_as(file, S_IFREG))
            return load_file(vm, name, file, NULL);
        if (!bare_package && exists_as(stem, S_IFDIR))
            bare_package = stem;
    }
    return bare_package ? load_file(vm, name, NULL, bare_package) : NULL;
}

// Imports one more part of a dotted name; `parent` is NULL for the first. NULL with no error if there is
// none.
static Value *import_part(Vm *vm, Value *parent, Str name, Str part) {
    Value *known = dict_get_str(vm, vm->interpreter->modules, name);
    if (known)
        return known;
    if (import_is_native(vm, name)) {
        ModuleValue *module = module_new(vm, name);
        module->native = find_native(vm, name);
        return remember(vm, module);
    }
    if (!parent)
        return is_plotting_module(name) ? drawing_get(vm)
                                        : search(vm, items_of(vm_search_path(vm)), name, part);
    if (is_drawing(parent))
        return parent;
    if (parent->cls != &module_class)
        return NULL;
    ModuleValue *package = (ModuleValue *)parent;
    if (package->native && module_find_member(package->native, part))
        return module_get_member(vm, package->native, part);
    Value *child =
        package->directory ? search(vm, VALUES(py_cstr(vm, package->directory)), name, part) : NULL;
    if (child)
        module_set(vm, package, part, child);
    return child;
}

static Value *fail_not_found(Vm *vm, Str name) {
    return py_raise(vm, "ModuleNotFoundError", "No module named '%.*s'", STR_ARGS(name));
}

// What stands for a module that was not found. `parent` is as for `import_part`.
static Value *import_unknown(Vm *vm, const Value *parent, Str name) {
    bool is_users =
        parent && parent->cls == &module_class && !import_is_native(vm, ((ModuleValue *)parent)->name);
    if (is_users || vm_expects_import_error(vm))
        return fail_not_found(vm, name);
    return placeholder_new(vm, arena_printf(vm->heap, "the module %.*s", STR_ARGS(name)),
                           "if it is your own, put it beside the script or add its directory to sys.path");
}

Value *vm_import(Vm *vm, Str name) {
    Value *module = NULL;
    for (size_t start = 0; start < name.length;) {
        ptrdiff_t dot = str_find(name, STR("."), start);
        size_t end = dot < 0 ? name.length : (size_t)dot;
        Value *child = import_part(vm, module, str_slice(name, 0, end), str_slice(name, start, end));
        if (!child)
            return py_failed(vm) ? NULL : import_unknown(vm, module, str_slice(name, 0, end));
        module = child;
        start = end + 1;
    }
    return module ? module : fail_not_found(vm, name);
}

// Empty if the module is at the top.
static Str parent_name(Str name) {
    const char *dot = memrchr(name.bytes, '.', name.length);
    return str_slice(name, 0, dot ? (size_t)(dot - name.bytes) : 0);
}

static Value *import_relative(Vm *vm, const ModuleValue *importer, Str name) {
    Str package = importer->directory ? importer->name : parent_name(importer->name);
    size_t dots = 1;
    for (; dots < name.length && name.bytes[dots] == '.'; dots++)
        package = parent_name(package);
    if (!package.length)
        return py_raise(vm, "ImportError", "attempted relative import with no known parent package");
    return vm_import(vm, str_of(arena_printf(vm->heap, "%.*s%s%s", STR_ARGS(package),
                                             dots < name.length ? "." : "", name.bytes + dots)));
}

bool do_import(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    Str name = operand_name(frame, instruction);
    Value *module =
        name.bytes[0] == '.' ? import_relative(vm, frame->code->module, name) : vm_import(vm, name);
    return stack_push_result(vm, frame, module);
}

// Turns the recorded refusal into a placeholder, so that importing a name that is never used does no harm.
static Value *postpone_refusal(Vm *vm) {
    Error error = vm->context->error;
    if (error.status != STATUS_UNSUPPORTED)
        return NULL;
    Value *placeholder = placeholder_new(vm, error.message, error.hint);
    context_clear_error(vm->context);
    return placeholder;
}

static Value *import_name(Vm *vm, Value *from, Str name) {
    if (is_placeholder(from))
        return from;
    Value *value = py_get_attribute(vm, from, name);
    if (value || from->cls != &module_class || !py_catch(vm, "AttributeError"))
        return value ? value : postpone_refusal(vm);
    const char *module = ((ModuleValue *)from)->name.bytes;
    value = import_part(vm, from, str_of(arena_printf(vm->heap, "%s.%.*s", module, STR_ARGS(name))), name);
    if (value || py_failed(vm))
        return value;
    Suggestion suggestion = {name};
    module_class.suggest(vm, from, &suggestion);
    fail(vm->context, "ImportError", "cannot import name '%.*s' from '%s'", STR_ARGS(name), module);
    context_suggest(vm->context, &suggestion);
    return NULL;
}

bool do_import_name(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    return stack_push_result(vm, frame, import_name(vm, stack_top(frame), operand_name(frame, instruction)));
}

// The names that `import *` takes.
static bool list_public_names(Vm *vm, const ModuleValue *module, Values *names) {
    const Global *all = module_find(vm, module, STR("__all__"));
    if (all && all->value)
        return py_to_values(vm, all->value, names);
    for (size_t i = 0; i < module->globals.count; i++)
        if (module->globals.items[i].value && module->globals.items[i].name.bytes[0] != '_')
            PUSH(vm->heap, *names, py_str(vm, module->globals.items[i].name));
    if (!module->native)
        return true;
    for (const Method *const *table = module->native->members; table && *table; table++)
        for (const Method *row = *table; row->name; row++)
            if (row->name[0] != '_')
                PUSH(vm->heap, *names, py_cstr(vm, row->name));
    // These become placeholders, which hide any builtin of the same name as the real ones would.
    for (const char *word = module->native->unsupported; word && *word;) {
        size_t length = strcspn(word, " ");
        if (length && word[0] != '_')
            PUSH(vm->heap, *names, py_str(vm, (Str){word, length}));
        word += length + (word[length] == ' ');
    }
    return true;
}

bool do_import_all(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    Value *from = stack_top(frame);
    if (from->cls != &module_class) {
        refuse(vm->context, "import * from %s", instruction->node->text.bytes);
        return context_hint(vm->context, "import the names that the script uses");
    }
    Values names = {0};
    if (!list_public_names(vm, (ModuleValue *)from, &names))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        Str name = {0};
        Value *value = py_to_text(vm, names.items[i], &name) ? import_name(vm, from, name) : NULL;
        if (!value)
            return false;
        module_set(vm, frame->code->module, name, value);
    }
    return true;
}
