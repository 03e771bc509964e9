// Libraries that surround a pipeline: prefect, bodo, tqdm and dotenv.
#include "compiler/python/modules/datetime.h"
#include "compiler/python/modules/os.h"
#include "compiler/script.h"

#include <sys/stat.h>

// A task or a flow.
typedef struct Step {
    Value base;
    Value *function;
    Value *name;
    int64_t retries;
    double delay;
} Step;

static Value *run_step(Vm *vm, Value *self, const Arguments *arguments);

static Value *future_result(Vm *vm, const Call *call) {
    (void)vm;
    return items_of(call->self).items[0];
}

static const Method future_methods[] = {{"result", "timeout: ignored = None", future_result},
                                        {"wait", "timeout: ignored = None", member_none},
                                        {0}};
// It has the layout of a tuple, and holds the result: a task runs as soon as it is submitted.
static const Class future_class = {"PrefectFuture", "prefect", .methods = TABLES(future_methods)};

static Value *submit(Vm *vm, const Call *call) {
    Value *result = run_step(vm, call->self, &(Arguments){call->rest, call->more_keywords});
    List *future = NEW_VALUE(vm, List, &future_class);
    PUSH(vm->heap, future->values, result);
    return result ? &future->base : NULL;
}

static Value *outcome_of(Value *argument) {
    return argument->cls == &future_class ? items_of(argument).items[0] : argument;
}

// A task is given the results of futures, even of those in a list.
static Value *without_futures(Vm *vm, Value *argument) {
    bool holds_futures = value_is(argument, &list_class) && items_of(argument).count &&
                         items_of(argument).items[0]->cls == &future_class;
    if (!holds_futures)
        return outcome_of(argument);
    Value *results = py_list(vm, NO_VALUES);
    for (size_t i = 0; i < items_of(argument).count; i++)
        list_append(vm, results, outcome_of(items_of(argument).items[i]));
    return results;
}

static Value *run_step(Vm *vm, Value *self, const Arguments *arguments) {
    const Step *step = (Step *)self;
    Arguments plain = {0};
    for (size_t i = 0; i < arguments->positional.count; i++)
        PUSH(vm->heap, plain.positional, without_futures(vm, arguments->positional.items[i]));
    for (size_t i = 0; i < arguments->keywords.count; i++) {
        Keyword keyword = arguments->keywords.items[i];
        if (!str_is(keyword.name, "wait_for"))
            PUSH(vm->heap, plain.keywords, (Keyword){keyword.name, without_futures(vm, keyword.value)});
    }
    for (int64_t attempt = 0;; attempt++) {
        vm->backend->begin_step(vm->backend, text_of(step->name));
        Value *result = py_call_with(vm, step->function, &plain);
        vm->backend->end_step(vm->backend, result != NULL);
        if (result || attempt >= step->retries || !py_catch(vm, "Exception") || !py_sleep(vm, step->delay))
            return result;
    }
}

static const Class unmapped_class = {"unmapped", "prefect"};

static Value *unmapped(Vm *vm, const Call *call) {
    List *holder = NEW_VALUE(vm, List, &unmapped_class);
    PUSH(vm->heap, holder->values, arg_or_none(call, "value"));
    return &holder->base;
}

static Value *each_result(Vm *vm, const Call *call) {
    return without_futures(vm, py_list(vm, items_of(call->self)));
}

static const Method futures_methods[] = {{"result", "timeout: ignored = None", each_result},
                                         {"wait", "timeout: ignored = None", member_none},
                                         {0}};
static const Class futures_class = {"PrefectFutureList", "prefect", &list_class, TABLES(futures_methods)};

// Runs the task for each item of the arguments that are collections, with the others as they are.
static Value *map_step(Vm *vm, const Call *call) {
    Values *lists = NEW_ARRAY(vm->heap, Values, call->rest.count);
    bool *is_mapped = NEW_ARRAY(vm->heap, bool, call->rest.count);
    ptrdiff_t count = -1;
    for (size_t i = 0; i < call->rest.count; i++) {
        Value *given = outcome_of(call->rest.items[i]);
        is_mapped[i] = py_is_iterable(given) && !py_is_str(given);
        if (is_mapped[i] &&
            (!py_to_values(vm, given, &lists[i]) || (count >= 0 && (size_t)count != lists[i].count)))
            return py_raise(vm, "ValueError", "Received iterable parameters with different lengths");
        count = is_mapped[i] ? (ptrdiff_t)lists[i].count : count;
    }
    if (count < 0)
        return py_raise(vm, "TypeError", "No iterable parameters were received");
    List *futures = NEW_VALUE(vm, List, &futures_class);
    for (ptrdiff_t turn = 0; turn < count && !py_failed(vm); turn++) {
        Values arguments = {0};
        for (size_t i = 0; i < call->rest.count; i++) {
            Value *given = is_mapped[i] ? lists[i].items[turn] : call->rest.items[i];
            PUSH(vm->heap, arguments, given->cls == &unmapped_class ? items_of(given).items[0] : given);
        }
        PUSH(vm->heap, futures->values, py_call_method(vm, call->self, "submit", arguments));
    }
    return py_failed(vm) ? NULL : &futures->base;
}

static Value *with_options(Vm *vm, const Call *call) {
    Step *step = NEW_VALUE(vm, Step, call->self->cls);
    *step = *(Step *)call->self;
    step->name = arg_or(call, "name", step->name);
    step->retries = arg(call, "retries") ? arg_int(call, "retries") : step->retries;
    step->delay = arg(call, "retry_delay_seconds") ? arg_float(call, "retry_delay_seconds") : step->delay;
    return &step->base;
}

static Value *step_part(Vm *vm, const Call *call) {
    (void)vm;
    return call->method->variant ? ((Step *)call->self)->name : ((Step *)call->self)->function;
}

static const Method step_methods[] = {
    {"fn", "", step_part, METHOD_PROPERTY},
    {"name", "", step_part, METHOD_PROPERTY, true},
    {"map", "*args", map_step, METHOD_EFFECT},
    {"with_options", "*, name: str = None, retries: int = None, retry_delay_seconds: float = None",
     with_options},
    {"submit", "*args, **kwargs", submit, METHOD_EFFECT},
    {0},
};

static const Class step_class = {"Task", "prefect", .methods = TABLES(step_methods), .call = run_step};

// The variant is true for a flow, whose default name has hyphens.
static Value *define_step(Vm *vm, const Call *call) {
    if (!arg(call, "fn"))
        return py_call_again(vm, call);
    Step *step = NEW_VALUE(vm, Step, &step_class);
    step->function = arg(call, "fn");
    step->name =
        arg(call, "name") ? arg(call, "name") : py_get_attribute(vm, step->function, STR("__name__"));
    if (step->name && !arg(call, "name") && call->method->variant)
        step->name = py_call_method(vm, step->name, "replace", VALUES(py_cstr(vm, "_"), py_cstr(vm, "-")));
    step->retries = arg(call, "retries") ? arg_int(call, "retries") : 0;
    step->delay = arg(call, "retry_delay_seconds") ? arg_float(call, "retry_delay_seconds") : 0;
    return step->name ? &step->base : NULL;
}

// It shows INFO and above on standard error.
static Value *run_logger(Vm *vm, const Call *call) {
    Value **logger = vm_state(vm, call->method, sizeof(Value *));
    if (!*logger) {
        Value *made = py_call(vm, module_get_member(vm, &logging_module, STR("getLogger")),
                              VALUES(py_cstr(vm, "prefect")));
        Value *handler = py_call(vm, module_get_member(vm, &logging_module, STR("StreamHandler")), NO_VALUES);
        if (made && py_call_method(vm, made, "addHandler", VALUES(handler)) &&
            py_call_method(vm, made, "setLevel", VALUES(py_cstr(vm, "INFO"))))
            *logger = made;
    }
    return *logger;
}

#define STEP                                                                                                 \
    "fn: callable = None, /, *, name: str = None, retries: int = None, retry_delay_seconds: float = None, "  \
    "description: ignored = None, tags: ignored = None, version: ignored = None, log_prints: ignored = "     \
    "None, persist_result: ignored = None"

static const Method prefect_members[] = {
    {"task", STEP, define_step},
    {"flow", STEP, define_step, .variant = true},
    {"unmapped", "value: lazy", unmapped},
    {"get_run_logger", "", run_logger, METHOD_EFFECT},
    {0},
};

const Module prefect_module = {"prefect", TABLES(prefect_members)};

// There is one process, of rank 0, and it holds all the data.
static const Method bodo_members[] = {
    {"jit", "*args, **options", member_inert_decorator},
    {"allgatherv", "value: lazy, warn_if_rep: ignored = True", member_identity},
    {"gatherv", "value: lazy, warn_if_rep: ignored = True", member_identity},
    {"scatterv", "value: lazy", member_identity},
    {"barrier", "", member_none},
    {"get_rank", "", member_int},
    {"get_size", "", member_int, .variant = 1},
    {0},
};

const Module bodo_module = {"bodo", TABLES(bodo_members)};

// A bar has the layout of a tuple, and holds what it iterates over. It draws nothing.
static Value *construct_bar(Vm *vm, const Call *call) {
    List *bar = NEW_VALUE(vm, List, py_class_of(call->self));
    PUSH(vm->heap, bar->values, arg_or_none(call, "iterable"));
    return &bar->base;
}

static Value *iterate_bar(Vm *vm, Value *self) {
    return py_iterate(vm, items_of(self).items[0]);
}

static Value *write_line(Vm *vm, const Call *call) {
    return none_if(vm, py_write(vm, sys_stdout(vm), arg_str(call, "s")) &&
                           py_write(vm, sys_stdout(vm), STR("\n")));
}

static Value *count_up(Vm *vm, const Call *call) {
    return py_call(vm, py_class(vm, &range_class), call->rest);
}

static const Method bar_methods[] = {
    {"update", "n: ignored = 1", member_none},
    {"set_description", "desc: ignored = None", member_none},
    {"set_postfix", "*args, **fields", member_none},
    {"close", "", member_none},
    {"__enter__", "", member_self},
    {"__exit__", "*args", member_none},
    {"write", "s: str", write_line, METHOD_STATIC | METHOD_EFFECT},
    {"pandas", "**options", member_none, METHOD_STATIC},
    {0},
};

static const Class bar_class = {
    "tqdm", "tqdm", .methods = TABLES(bar_methods),
    .constructor = &(const Method){"tqdm", "iterable = None, *args, **options", construct_bar},
    .iterate = iterate_bar};

static Value *get_class(Vm *vm, const Call *call) {
    return MEMBER_CLASS(vm, call, &bar_class);
}

static const Method tqdm_members[] = {
    {"tqdm", "", get_class, METHOD_PROPERTY}, {"trange", "*args, **options", count_up}, {0}};

const Module tqdm_module = {"tqdm", TABLES(tqdm_members)};
const Module tqdm_auto_module = {"tqdm.auto", TABLES(tqdm_members)};

// The nearest ".env" in the script's folder or above it; NULL if there is none.
static const char *find_settings(Vm *vm) {
    const char *folder = path_absolute(vm, vm->script->file->name);
    while (folder && folder[strspn(folder, "/")]) {
        folder = path_absolute(vm, path_join(vm, folder, ".."));
        if (path_type(vm, path_join(vm, folder, ".env"), true) == S_IFREG)
            return path_join(vm, folder, ".env");
    }
    return NULL;
}

// The file holds secrets, so a refusal names a line and never quotes it.
static bool apply_setting(Vm *vm, const char *line, size_t number) {
    line += strspn(line, " \t");
    line += str_starts_with(str_of(line), STR("export ")) ? strlen("export ") : 0;
    Str key = {line, strcspn(line, "= \t#")};
    const char *at = line + key.length + strspn(line + key.length, " \t");
    if (!key.length || *at != '=')
        return true;
    at += 1 + strspn(at + 1, " \t");
    bool quoted = *at == '"' || *at == '\'';
    const char *end = quoted ? strchr(at + 1, *at) : strstr(at, " #") ? strstr(at, " #") : strchr(at, '\0');
    while (!quoted && end > at && strchr(" \t", end[-1]))
        end--;
    if (!end || strstr(at, "${") || (quoted && strchr(at, '\\')))
        return refuse(
            vm->context,
            "line %zu of the .env file has an escape, a variable or a line break, which is not supported",
            number);
    return dict_set(vm, os_environment(vm), py_str(vm, key),
                    py_str(vm, (Str){at + quoted, (size_t)(end - at - quoted)}));
}

static Value *load_settings(Vm *vm, const Call *call) {
    const char *path = arg(call, "dotenv_path") ? py_path(vm, arg(call, "dotenv_path")) : find_settings(vm);
    if (!path || path_type(vm, path, true) != S_IFREG)
        return py_failed(vm) ? NULL : vm->false_value;
    Value *text = py_call_method(vm, py_new_path(vm, path), "read_text", NO_VALUES);
    Values lines = text ? items_of(py_call_method(vm, text, "splitlines", NO_VALUES)) : NO_VALUES;
    Value *before = py_call_method(vm, os_environment(vm), "copy", NO_VALUES);
    // Within the file, the last line for a name wins.
    for (size_t i = 0; before && i < lines.count && !py_failed(vm); i++)
        apply_setting(vm, text_of(lines.items[i]).bytes, i + 1);
    if (py_failed(vm) || (!arg_bool(call, "override") && !dict_update(vm, os_environment(vm), before)))
        return NULL;
    return py_bool(vm, lines.count > 0);
}

static Value *locate_settings(Vm *vm, const Call *call) {
    (void)call;
    const char *path = find_settings(vm);
    return py_failed(vm) ? NULL : py_cstr(vm, path ? path : "");
}

static const Method dotenv_members[] = {
    {"load_dotenv", "dotenv_path = None, *, verbose: ignored = False, override: bool = False", load_settings,
     METHOD_EFFECT},
    {"find_dotenv", "", locate_settings, METHOD_EFFECT},
    {0},
};

const Module dotenv_module = {"dotenv", TABLES(dotenv_members)};
