// Exception classes and objects, and their passage to and from the context's error.
#include "compiler/python/exceptions.h"

#include "compiler/python/eval/classes.h"
#include "compiler/python/slots.h"

#include <errno.h>

typedef struct Lineage {
    const char *name;
    const char *base;
} Lineage;

static const Lineage lineages[] = {
#define EXCEPTION(name, base) {name, base},
#include "compiler/python/exceptions.def"
#undef EXCEPTION
};

// Other names for the same class.
static const Lineage aliases[] = {
    {"IOError", "OSError"},
    {"EnvironmentError", "OSError"},
    {"re.PatternError", "re.error"},
    {"json.decoder.JSONDecodeError", "json.JSONDecodeError"},
};

typedef struct NamedClass {
    Class cls;
    const char *full_name;
} NamedClass;

static const char *find_base(const Lineage *table, size_t count, Str name) {
    for (size_t i = 0; i < count; i++) {
        if (str_is(name, table[i].name))
            return table[i].base;
    }
    return NULL;
}

// Makes each class when it is first named.
static const Class *class_named(Vm *vm, const char *name) {
    if (strcmp(name, exception_class.name) == 0)
        return &exception_class;
    VECTOR(NamedClass *) *made = vm_state(vm, lineages, sizeof *made);
    for (size_t i = 0; i < made->count; i++) {
        if (strcmp(made->items[i]->full_name, name) == 0)
            return &made->items[i]->cls;
    }
    const char *usual_name = find_base(aliases, COUNT_OF(aliases), str_of(name));
    if (usual_name)
        return class_named(vm, usual_name);
    const char *base = find_base(lineages, COUNT_OF(lineages), str_of(name));
    NamedClass *named = NEW(vm->heap, NamedClass);
    named->full_name = str_copy(vm->heap, str_of(name)).bytes;
    const char *dot = strrchr(named->full_name, '.');
    named->cls = (Class){
        .name = dot ? dot + 1 : named->full_name,
        .module = dot ? str_copy(vm->heap, (Str){name, (size_t)(dot - named->full_name)}).bytes : NULL,
        .base = class_named(vm, base ? base : "Exception"),
        .constructor = exception_class.constructor,
    };
    PUSH(vm->heap, *made, named);
    return &named->cls;
}

Value *py_exception_class(Vm *vm, const char *name) {
    return py_class(vm, class_named(vm, name));
}

Value *exception_find_builtin(Vm *vm, Str name) {
    bool known = str_is(name, exception_class.name) || find_base(lineages, COUNT_OF(lineages), name) ||
                 find_base(aliases, COUNT_OF(aliases), name);
    return known ? py_exception_class(vm, str_copy(vm->heap, name).bytes) : NULL;
}

static bool is_a(Vm *vm, const Exception *exception, const char *name) {
    return value_is(&exception->base, class_named(vm, name));
}

static void set_arguments(Vm *vm, Exception *exception, Values arguments) {
    exception->arguments = items_of(py_tuple(vm, arguments));
    exception->message = NULL;
}

static Value *instantiate(Vm *vm, const Class *cls, Values arguments) {
    Exception *exception = NEW_VALUE(vm, Exception, cls);
    set_arguments(vm, exception, arguments);
    return &exception->base;
}

Value *exception_new(Vm *vm, const char *name, Values arguments) {
    return instantiate(vm, class_named(vm, name), arguments);
}

static const char *os_error_name(int64_t error_number) {
    static const struct {
        int number;
        const char *name;
    } names[] = {
        {ENOENT, "FileNotFoundError"}, {EEXIST, "FileExistsError"},
        {EACCES, "PermissionError"},   {EPERM, "PermissionError"},
        {EISDIR, "IsADirectoryError"}, {ENOTDIR, "NotADirectoryError"},
        {EPIPE, "BrokenPipeError"},    {ECONNREFUSED, "ConnectionRefusedError"},
        {ETIMEDOUT, "TimeoutError"},   {ECONNRESET, "ConnectionResetError"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (names[i].number == error_number)
            return names[i].name;
    }
    return "OSError";
}

static Value *exception_construct(Vm *vm, const Call *call) {
    const Class *cls = py_class_of(call->self);
    if (cls == class_named(vm, "OSError") && call->rest.count > 1 && py_is_int(call->rest.items[0]))
        cls = class_named(vm, os_error_name(int_of(call->rest.items[0])));
    return instantiate(vm, cls, call->rest);
}

static Value *exception_init(Vm *vm, const Call *call) {
    set_arguments(vm, (Exception *)call->self, call->rest);
    return vm->none;
}

// An OSError of (errno, strerror), and perhaps a file's name.
static bool has_errno(Vm *vm, const Exception *exception) {
    return exception->arguments.count > 1 && is_a(vm, exception, "OSError");
}

static Values visible_arguments(Vm *vm, const Exception *exception) {
    return has_errno(vm, exception) ? (Values){exception->arguments.items, 2} : exception->arguments;
}

static Value *exception_args(Vm *vm, const Call *call) {
    return py_tuple(vm, visible_arguments(vm, (Exception *)call->self));
}

static Value *exception_set_args(Vm *vm, const Call *call) {
    set_arguments(vm, (Exception *)call->self, arg_list(call, "args"));
    return vm->none;
}

enum {
    LINK_CAUSE,
    LINK_CONTEXT,
    LINK_TRACEBACK,
};

static Value *exception_link(Vm *vm, const Call *call) {
    const Exception *exception = (Exception *)call->self;
    Value *links[] = {[LINK_CAUSE] = exception->cause, [LINK_CONTEXT] = exception->context, NULL};
    return links[call->method->variant] ? links[call->method->variant] : vm->none;
}

static Value *exception_with_traceback(Vm *vm, const Call *call) {
    (void)vm;
    return call->self;
}

static Value *exception_add_note(Vm *vm, const Call *call) {
    Value *notes = py_find_attribute(vm, call->self, STR("__notes__"));
    if (notes)
        return py_call_method(vm, notes, "append", VALUES(arg(call, "note")));
    notes = py_list(vm, VALUES(arg(call, "note")));
    return none_if(vm, py_set_attribute(vm, call->self, STR("__notes__"), notes));
}

static bool add_os_error(Vm *vm, Values arguments, Text *out) {
    text_add(out, "[Errno ");
    if (!py_add_str(vm, out, arguments.items[0]))
        return false;
    text_add(out, "] ");
    if (!py_add_str(vm, out, arguments.items[1]))
        return false;
    if (arguments.count == 2)
        return true;
    text_add(out, ": ");
    return py_add_repr(vm, out, arguments.items[2]);
}

static bool add_str(Vm *vm, Value *self, Text *out) {
    const Exception *exception = (Exception *)self;
    Values arguments = exception->arguments;
    if (exception->message || !arguments.count) {
        text_add(out, exception->message ? exception->message : "");
        return true;
    }
    if (has_errno(vm, exception))
        return add_os_error(vm, arguments, out);
    if (arguments.count > 1)
        return py_add_repr(vm, out, py_tuple(vm, arguments));
    return (is_a(vm, exception, "KeyError") ? py_add_repr : py_add_str)(vm, out, arguments.items[0]);
}

static bool exception_str(Vm *vm, Value *self, Text *out) {
    if (!py_enter(vm))
        return false;
    bool added = add_str(vm, self, out);
    py_leave(vm);
    return added;
}

static bool exception_repr(Vm *vm, Value *self, Text *out) {
    if (!py_enter(vm))
        return false;
    Values arguments = visible_arguments(vm, (Exception *)self);
    text_printf(out, "%s(", py_type_name(self));
    bool added = repr_items(vm, &arguments, out);
    text_add_byte(out, ')');
    py_leave(vm);
    return added;
}

static Value *argument_or_none(Vm *vm, Values arguments, size_t index) {
    return index < arguments.count ? arguments.items[index] : vm->none;
}

static Value *exception_get_attribute(Vm *vm, Value *self, Str name) {
    const Exception *exception = (Exception *)self;
    Values arguments = exception->arguments;
    Value *assigned = exception->attributes ? dict_get_str(vm, exception->attributes, name) : NULL;
    if (assigned)
        return assigned;
    if (str_is(name, "code") && is_a(vm, exception, "SystemExit"))
        return arguments.count > 1 ? py_tuple(vm, arguments) : argument_or_none(vm, arguments, 0);
    if (str_is(name, "value") && is_a(vm, exception, "StopIteration"))
        return argument_or_none(vm, arguments, 0);
    static const char *const os_fields[] = {"errno", "strerror", "filename"};
    for (size_t i = 0; i < COUNT_OF(os_fields); i++) {
        if (str_is(name, os_fields[i]) && is_a(vm, exception, "OSError"))
            return has_errno(vm, exception) ? argument_or_none(vm, arguments, i) : vm->none;
    }
    // What a library or the interpreter attaches to the errors that it raises.
    const char *details =
        "colno doc encoding lineno msg name obj orig params pgcode pgerror pos reason statement";
    if (exception->message && names_include(details, name))
        return py_refuse(vm, "%s.%.*s", py_type_name(self), STR_ARGS(name));
    return NULL;
}

static bool exception_set_attribute(Vm *vm, Value *self, Str name, Value *value) {
    Exception *exception = (Exception *)self;
    if (str_is(name, "__cause__") && value) {
        exception->cause = py_is_none(value) ? NULL : value;
        return true;
    }
    if (!exception->attributes)
        exception->attributes = py_dict(vm);
    if (value)
        return dict_set(vm, exception->attributes, py_str(vm, name), value);
    return dict_remove(vm, exception->attributes, py_str(vm, name)) ||
           fail(vm->context, "AttributeError", "'%s' object has no attribute '%.*s'", py_type_name(self),
                STR_ARGS(name));
}

static const Method exception_methods[] = {
    {"__init__", "*args", exception_init, METHOD_MUTATES},
    {"args", "", exception_args, METHOD_PROPERTY},
    {"args", "args: list", exception_set_args, METHOD_SETTER},
    {"__cause__", "", exception_link, METHOD_PROPERTY, LINK_CAUSE},
    {"__context__", "", exception_link, METHOD_PROPERTY, LINK_CONTEXT},
    {"__traceback__", "", exception_link, METHOD_PROPERTY, LINK_TRACEBACK},
    {"add_note", "note: str, /", exception_add_note, METHOD_MUTATES},
    {"with_traceback", "traceback: ignored, /", exception_with_traceback},
    {0},
};

const Class exception_class = {
    .name = "BaseException",
    .methods = TABLES(exception_methods),
    .unsupported = "__suppress_context__",
    .constructor = &(const Method){"BaseException", "*args", exception_construct},
    .repr = exception_repr,
    .str = exception_str,
    .get_attribute = exception_get_attribute,
    .set_attribute = exception_set_attribute,
};

bool is_exception_class(Vm *vm, Value *value) {
    bool derives = false;
    return (py_class_of(value) || is_script_class(value)) &&
           py_is_subclass(vm, value, py_class(vm, &exception_class), &derives) && derives;
}

Value *exception_raise(Vm *vm, Value *thrown) {
    if (thrown && is_exception_class(vm, thrown))
        thrown = py_call(vm, thrown, NO_VALUES);
    if (!thrown || py_failed(vm))
        return NULL;
    if (!value_is(thrown, &exception_class))
        return py_raise(vm, "TypeError", "exceptions must derive from BaseException");
    Text message = {vm->heap};
    if (!py_add_str(vm, &message, thrown) && vm->tracing_since &&
        vm->context->error.status == STATUS_UNSUPPORTED) {
        context_clear_error(vm->context);
        text_add(&message, "(the message differs from row to row)");
    } else if (py_failed(vm)) {
        if (!py_catch(vm, "BaseException"))
            return NULL;
        text_add(&message, "<exception str() failed>");
    }
    Text name = {vm->heap};
    if (script_class_of(thrown))
        text_add(&name, py_type_name(thrown));
    else
        class_add_name(&name, thrown->cls);
    fail(vm->context, text_str(&name).bytes, "%s", text_str(&message).bytes);
    Exception *exception = (Exception *)thrown;
    if (!exception->span.file)
        exception->span = vm->context->at;
    vm->context->error.span = exception->span;
    vm->context->error.thrown = thrown;
    return exception->hint ? py_hint(vm, "%s", exception->hint) : NULL;
}

Value *exception_raise_key(Vm *vm, Value *key) {
    return exception_raise(vm, exception_new(vm, "KeyError", VALUES(key)));
}

Value *exception_raise_os(Vm *vm, int error_number, const char *path) {
    char buffer[128];
    Values arguments =
        VALUES(py_int(vm, error_number), py_cstr(vm, strerror_r(error_number, buffer, sizeof buffer)));
    if (path)
        PUSH(vm->heap, arguments, py_cstr(vm, path));
    return exception_raise(vm, exception_new(vm, os_error_name(error_number), arguments));
}

// A KeyError's message is the key's repr, which for plain text can be undone.
static Value *exception_of_error(Vm *vm, const Error *error) {
    Str message = str_copy(vm->heap, str_of(error->message));
    Str argument = message;
    if (strcmp(error->exception, "KeyError") == 0 && message.length > 1 && message.bytes[0] == '\'' &&
        strcspn(message.bytes + 1, "'\\") == message.length - 2)
        argument = str_slice(message, 1, message.length - 1);
    Value *made =
        exception_new(vm, error->exception, message.length ? VALUES(py_str(vm, argument)) : NO_VALUES);
    ((Exception *)made)->message = message.bytes;
    return made;
}

Value *exception_take(Vm *vm) {
    const Error *error = &vm->context->error;
    if (error->status != STATUS_RAISED)
        return NULL;
    Exception *exception = heap_keep(vm, error->thrown ? error->thrown : exception_of_error(vm, error));
    exception->span = error->span;
    exception->hint = error->hint ? str_copy(vm->heap, str_of(error->hint)).bytes : NULL;
    context_clear_error(vm->context);
    return &exception->base;
}

bool exception_matches(Vm *vm, Value *exception, Value *classes, bool *matches) {
    Values each = py_is_tuple(classes) ? items_of(classes) : VALUES(classes);
    for (size_t i = 0; i < each.count; i++) {
        if (!is_exception_class(vm, each.items[i]))
            return fail(vm->context, "TypeError",
                        "catching classes that do not inherit from BaseException is not allowed");
    }
    return py_is_instance(vm, exception, classes, matches);
}

bool py_catch(Vm *vm, const char *exception) {
    const Error *error = &vm->context->error;
    if (error->status != STATUS_RAISED)
        return false;
    Value *raised = error->thrown ? script_class_of(error->thrown) : NULL;
    if (!raised)
        raised = py_exception_class(vm, error->exception);
    bool caught = false;
    if (py_is_subclass(vm, raised, py_exception_class(vm, exception), &caught) && caught)
        context_clear_error(vm->context);
    return caught;
}
