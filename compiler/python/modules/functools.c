// Functions on functions: the functools, operator and contextlib modules.
#include "compiler/python/eval/classes.h"
#include "compiler/python/eval/eval.h"
#include "compiler/python/exceptions.h"
#include "compiler/python/modules/io.h"
#include "compiler/python/modules/modules.h"

static Value *reduce(Vm *vm, const Call *call) {
    Value *iterator = py_iterate(vm, arg_or_none(call, "iterable"));
    if (!iterator)
        return NULL;
    Value *result = arg_given(call, "initial") ? arg_or_none(call, "initial") : py_next(vm, iterator);
    if (!result)
        return py_raise(vm, "TypeError", "reduce() of empty iterable with no initial value");
    for (Value *item = NULL; result && (item = py_next(vm, iterator));)
        result = py_call(vm, arg(call, "function"), VALUES(result, item));
    return py_failed(vm) ? NULL : result;
}

// A callable that stands in for `function`, and has its attributes.
typedef struct Wrapper {
    Value base;
    Value *function;
    Arguments bound; // of a partial
    Value *results;  // of a cache, by arguments
} Wrapper;

static Value *wrapped_attribute(Vm *vm, Value *self, Str name) {
    Value *function = ((Wrapper *)self)->function;
    return str_is(name, "__wrapped__") ? function : py_find_attribute(vm, function, name);
}

static Wrapper *wrap(Vm *vm, const Class *cls, Value *function) {
    Wrapper *wrapper = NEW_VALUE(vm, Wrapper, cls);
    wrapper->function = function;
    return wrapper;
}

static Value *call_partial(Vm *vm, Value *self, const Arguments *arguments) {
    const Wrapper *partial = (Wrapper *)self;
    Arguments all = {{partial->bound.positional.items, partial->bound.positional.count},
                     py_merge_keywords(vm, partial->bound.keywords, arguments->keywords)};
    for (size_t i = 0; i < arguments->positional.count; i++)
        PUSH(vm->heap, all.positional, arguments->positional.items[i]);
    return py_call_with(vm, partial->function, &all);
}

static Value *partial_function(Vm *vm, const Call *call) {
    (void)vm;
    return ((Wrapper *)call->self)->function;
}

static const Method partial_methods[] = {{"func", "", partial_function, METHOD_PROPERTY}, {0}};
static const Class partial_class = {"partial", "functools", .methods = TABLES(partial_methods),
                                    .unsupported = "args keywords", .call = call_partial};

static Value *partial(Vm *vm, const Call *call) {
    Wrapper *wrapper = wrap(vm, &partial_class, arg(call, "function"));
    wrapper->bound = (Arguments){items_of(py_tuple(vm, call->rest)),
                                 py_merge_keywords(vm, call->more_keywords, (Keywords){0})};
    return &wrapper->base;
}

static Value *update_wrapper(Vm *vm, const Call *call) {
    Value *wrapper = arg_or_none(call, "wrapper");
    return py_copy_identity(vm, wrapper,
                            call->self ? items_of(call->self).items[0] : arg_or_none(call, "wrapped"))
               ? wrapper
               : NULL;
}

static Value *wraps(Vm *vm, const Call *call) {
    static const Method decorate = {"wraps", "wrapper", update_wrapper};
    return py_closure(vm, &decorate, VALUES(arg_or_none(call, "wrapped")));
}

// A traced function has no effects, so while one runs the cache is passed by. `bound` holds the size limit.
static Value *call_cached(Vm *vm, Value *self, const Arguments *arguments) {
    const Wrapper *cache = (Wrapper *)self;
    if (vm->tracing_since)
        return py_call_with(vm, cache->function, arguments);
    Values parts = VALUES(py_tuple(vm, arguments->positional));
    for (size_t i = 0; i < arguments->keywords.count; i++)
        PUSH(vm->heap, parts,
             py_tuple(vm, VALUES(py_str(vm, arguments->keywords.items[i].name),
                                 arguments->keywords.items[i].value)));
    Value *key = py_tuple(vm, parts);
    Value *result = dict_remove(vm, cache->results, key);
    result = result || py_failed(vm) ? result : py_call_with(vm, cache->function, arguments);
    if (!result || !dict_set(vm, cache->results, key, result))
        return NULL;
    Value *limit = cache->bound.positional.items[0];
    Value *oldest = NULL;
    if (py_is_int(limit) && (int64_t)dict_count(cache->results) > int_of(limit) &&
        dict_next(cache->results, &(size_t){0}, &key, &oldest))
        dict_remove(vm, cache->results, key);
    return result;
}

static Value *clear_cache(Vm *vm, const Call *call) {
    ((Wrapper *)call->self)->results = py_dict(vm);
    return vm->none;
}

static const Method cache_methods[] = {{"cache_clear", "", clear_cache, METHOD_MUTATES}, {0}};
static const Class cache_class = {"_lru_cache_wrapper",
                                  "functools",
                                  .methods = TABLES(cache_methods),
                                  .unsupported = "cache_info cache_parameters",
                                  .get_attribute = wrapped_attribute,
                                  .call = call_cached};

static Value *cached(Vm *vm, Value *function, Value *limit) {
    Wrapper *cache = wrap(vm, &cache_class, function);
    cache->results = py_dict(vm);
    PUSH(vm->heap, cache->bound.positional, limit);
    return py_method(vm, &cache->base);
}

static Value *cache(Vm *vm, const Call *call) {
    return cached(vm, arg(call, "function"), call->self ? items_of(call->self).items[0] : vm->none);
}

static Value *lru_cache(Vm *vm, const Call *call) {
    static const Method decorate = {"lru_cache", "function: callable", cache};
    Value *limit = arg_or_none(call, "maxsize");
    return py_is_callable(limit) ? cached(vm, limit, py_int(vm, 128))
                                 : py_closure(vm, &decorate, VALUES(limit));
}

static const Method functools_members[] = {
    {"reduce", "function: callable, iterable, initial: lazy = ..., /", reduce},
    {"partial", "function: callable, /, *args, **keywords", partial},
    {"wraps", "wrapped", wraps},
    {"update_wrapper", "wrapper, wrapped", update_wrapper},
    {"cache", "function: callable, /", cache},
    {"lru_cache", "maxsize = 128", lru_cache},
    {0},
};

const Module functools_module = {"functools", TABLES(functools_members)};

static Value *apply_binary(Vm *vm, const Call *call) {
    return py_binary(vm, call->method->variant, arg_or_none(call, "a"), arg_or_none(call, "b"));
}

static Value *apply_unary(Vm *vm, const Call *call) {
    return py_unary(vm, call->method->variant, arg_or_none(call, "a"));
}

static Value *get_dotted(Vm *vm, Value *value, Value *name) {
    Value *path = py_call_method(vm, name, "split", VALUES(py_cstr(vm, ".")));
    for (size_t i = 0; path && value && i < items_of(path).count; i++)
        value = py_get_attribute(vm, value, text_of(items_of(path).items[i]));
    return path ? value : NULL;
}

// The variant is true for attributes.
static Value *pick(Vm *vm, const Call *call) {
    Values keys = items_of(call->self);
    Values picked = {0};
    for (size_t i = 0; i < keys.count && !py_failed(vm); i++)
        PUSH(vm->heap, picked,
             (call->method->variant ? get_dotted : py_get_item)(vm, arg_or_none(call, "obj"), keys.items[i]));
    return py_failed(vm) ? NULL : picked.count == 1 ? picked.items[0] : py_tuple(vm, picked);
}

static Value *picker(Vm *vm, const Call *call) {
    static const Method pickers[] = {{"itemgetter", "obj: lazy", pick},
                                     {"attrgetter", "obj: lazy", pick, .variant = true}};
    return py_closure(vm, &pickers[call->method->variant], call->rest);
}

#define BINARY(name, op)                                                                                     \
    { name, "a: lazy, b: lazy, /", apply_binary, .variant = (op) }
#define UNARY(name, op)                                                                                      \
    { name, "a: lazy, /", apply_unary, .variant = (op) }

static const Method operator_members[] = {
    BINARY("add", PY_ADD),
    BINARY("sub", PY_SUBTRACT),
    BINARY("mul", PY_MULTIPLY),
    BINARY("truediv", PY_DIVIDE),
    BINARY("floordiv", PY_FLOOR_DIVIDE),
    BINARY("mod", PY_MODULO),
    BINARY("pow", PY_POWER),
    BINARY("and_", PY_AND),
    BINARY("or_", PY_OR),
    BINARY("xor", PY_XOR),
    BINARY("eq", PY_EQUAL),
    BINARY("ne", PY_NOT_EQUAL),
    BINARY("lt", PY_LESS),
    BINARY("le", PY_LESS_EQUAL),
    BINARY("gt", PY_GREATER),
    BINARY("ge", PY_GREATER_EQUAL),
    UNARY("neg", PY_NEGATE),
    UNARY("pos", PY_PLUS),
    UNARY("invert", PY_INVERT),
    UNARY("abs", PY_ABS),
    {"itemgetter", "*items", picker},
    {"attrgetter", "*names", picker, .variant = true},
    {0},
};

const Module operator_module = {"operator", TABLES(operator_members)};

typedef enum ManagerKind {
    MANAGES_GENERATOR,
    MANAGES_CLOSING,
    MANAGES_NOTHING,
    MANAGES_EXCEPTIONS,
    MANAGES_STDOUT,
    MANAGES_STDERR,
} ManagerKind;

typedef struct Manager {
    Value base;
    ManagerKind kind;
    Value *subject;
} Manager;

// Exchanges the manager's subject with the stream that it redirects.
static Value *swap_stream(Vm *vm, Manager *manager) {
    Value **stream = sys_stream(vm, manager->kind == MANAGES_STDOUT ? STREAM_OUT : STREAM_ERROR);
    Value *target = manager->subject;
    manager->subject = *stream;
    *stream = target;
    return target;
}

static Value *enter(Vm *vm, const Call *call) {
    Manager *manager = (Manager *)call->self;
    if (manager->kind >= MANAGES_STDOUT)
        return swap_stream(vm, manager);
    if (manager->kind != MANAGES_GENERATOR)
        return manager->kind == MANAGES_EXCEPTIONS ? vm->none : manager->subject;
    Value *value = py_next(vm, manager->subject);
    return value ? value : py_raise(vm, "RuntimeError", "generator didn't yield");
}

static Value *leave(Vm *vm, const Call *call) {
    Manager *manager = (Manager *)call->self;
    Value *exception = arg(call, "exception");
    bool handled = false;
    if (manager->kind >= MANAGES_STDOUT) {
        swap_stream(vm, manager);
    } else if (manager->kind == MANAGES_CLOSING) {
        py_call_method(vm, manager->subject, "close", NO_VALUES);
    } else if (manager->kind == MANAGES_EXCEPTIONS && exception) {
        exception_matches(vm, exception, manager->subject, &handled);
    } else if (manager->kind == MANAGES_GENERATOR) {
        if (exception ? generator_throw(vm, manager->subject, exception) : py_next(vm, manager->subject))
            return py_raise(vm, "RuntimeError", "generator didn't stop");
        handled = exception != NULL;
    }
    return py_failed(vm) ? NULL : py_bool(vm, handled);
}

static const Method manager_methods[] = {
    {"__enter__", "", enter}, {"__exit__", "type, exception, traceback", leave}, {0}};
static const Class manager_class = {"ContextManager", "contextlib", .methods = TABLES(manager_methods)};

static Value *new_manager(Vm *vm, ManagerKind kind, Value *subject) {
    Manager *manager = NEW_VALUE(vm, Manager, &manager_class);
    *manager = (Manager){manager->base, kind, subject};
    return subject ? &manager->base : NULL;
}

static Value *manage(Vm *vm, const Call *call) {
    return new_manager(vm, call->method->variant,
                       arg_exists(call, "subject") ? arg_or_none(call, "subject") : py_tuple(vm, call->rest));
}

static Value *start_generator(Vm *vm, Value *self, const Arguments *arguments) {
    Value *generator = py_call_with(vm, ((Wrapper *)self)->function, arguments);
    if (generator && generator->cls != &generator_class)
        return py_raise(vm, "TypeError", "'%s' object is not an iterator", py_type_name(generator));
    return new_manager(vm, MANAGES_GENERATOR, generator);
}

static Value *context_manager(Vm *vm, const Call *call) {
    static const Class factory_class = {"function", .get_attribute = wrapped_attribute,
                                        .call = start_generator};
    return py_method(vm, &wrap(vm, &factory_class, arg(call, "func"))->base);
}

static const Method contextlib_members[] = {
    {"contextmanager", "func: callable", context_manager},
    {"closing", "subject, /", manage, .variant = MANAGES_CLOSING},
    {"nullcontext", "subject = None, /", manage, .variant = MANAGES_NOTHING},
    {"suppress", "*exceptions", manage, .variant = MANAGES_EXCEPTIONS},
    {"redirect_stdout", "subject, /", manage, METHOD_EFFECT, MANAGES_STDOUT},
    {"redirect_stderr", "subject, /", manage, METHOD_EFFECT, MANAGES_STDERR},
    {0},
};

const Module contextlib_module = {"contextlib", TABLES(contextlib_members)};
