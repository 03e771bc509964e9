// Functions that a script defines, and the binding of their arguments.
#include "compiler/python/eval/interpreter.h"

bool do_function(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    Code *code = frame->code->nested.items[instruction->operand];
    Function *function = NEW_VALUE(vm, Function, &function_class);
    function->code = code;
    function->cells = NEW_ARRAY(vm->heap, Value *, code->captures.count + code->parameters.count);
    function->defaults = function->cells + code->captures.count;
    for (size_t i = code->captures.count; i-- > 0;)
        function->cells[i] = stack_pop(frame);
    for (size_t i = code->parameters.count; i-- > 0;)
        if (code->parameters.items[i]->value)
            function->defaults[i] = stack_pop(frame);
    return stack_push_result(vm, frame, &function->base);
}

static ParameterKind kind_at(const Code *code, size_t index) {
    return (ParameterKind)code->parameters.items[index]->integer;
}

static bool has_kind_at(const Code *code, size_t index, ParameterKind kind) {
    return index < code->parameters.count && kind_at(code, index) == kind;
}

static bool fail_too_many(Vm *vm, const Function *function, size_t most, size_t given) {
    size_t least = 0;
    while (least < most && !function->defaults[least])
        least++;
    const char *range = least < most ? arena_printf(vm->heap, "from %zu to ", least) : "";
    return fail(vm->context, "TypeError", "%s() takes %s%zu positional argument%s but %zu %s given",
                function->code->qualified_name.bytes, range, most, most == 1 && least == 1 ? "" : "s", given,
                given == 1 ? "was" : "were");
}

static bool bind_positional(Vm *vm, const Function *function, CallFrame *frame, Values values) {
    const Code *code = function->code;
    size_t count = 0;
    for (; count < code->parameters.count && kind_at(code, count) <= PARAMETER_ORDINARY; count++)
        frame->slots[count] = count < values.count ? values.items[count] : NULL;
    Values rest = values.count > count ? (Values){values.items + count, values.count - count} : NO_VALUES;
    if (has_kind_at(code, count, PARAMETER_REST))
        frame->slots[count] = py_tuple(vm, rest);
    else if (rest.count)
        return fail_too_many(vm, function, count, values.count);
    return true;
}

// `more` is the dict for `**kwargs`, or NULL.
static bool bind_keyword(Vm *vm, CallFrame *frame, Keyword keyword, Value *more) {
    const Code *code = frame->code;
    const char *name = code->qualified_name.bytes;
    for (size_t i = 0; i < code->parameters.count; i++) {
        if (!str_equal(code->slots.items[i], keyword.name))
            continue;
        if (kind_at(code, i) == PARAMETER_POSITIONAL_ONLY && !more)
            return fail(vm->context, "TypeError",
                        "%s() got some positional-only arguments passed as keyword arguments: '%.*s'", name,
                        STR_ARGS(keyword.name));
        if (kind_at(code, i) != PARAMETER_ORDINARY && kind_at(code, i) != PARAMETER_KEYWORD_ONLY)
            break;
        if (frame->slots[i])
            return fail(vm->context, "TypeError", "%s() got multiple values for argument '%.*s'", name,
                        STR_ARGS(keyword.name));
        frame->slots[i] = keyword.value;
        return true;
    }
    if (more)
        return dict_set(vm, more, py_str(vm, keyword.name), keyword.value);
    Suggestion suggestion = {keyword.name};
    for (size_t i = 0; i < code->parameters.count; i++)
        suggestion_offer(&suggestion, code->slots.items[i]);
    fail(vm->context, "TypeError", "%s() got an unexpected keyword argument '%.*s'", name,
         STR_ARGS(keyword.name));
    return context_suggest(vm->context, &suggestion);
}

// Names the unbound parameters of the same sort as the one at `first`.
static bool fail_missing(Vm *vm, const Function *function, const CallFrame *frame, size_t first) {
    const Code *code = frame->code;
    bool keyword_only = kind_at(code, first) == PARAMETER_KEYWORD_ONLY;
    VECTOR(Str) missing = {0};
    for (size_t i = first; i < code->parameters.count; i++)
        if (!frame->slots[i] && !function->defaults[i] &&
            (kind_at(code, i) == PARAMETER_KEYWORD_ONLY) == keyword_only)
            PUSH(vm->heap, missing, code->slots.items[i]);
    Text names = {vm->heap};
    for (size_t i = 0; i < missing.count; i++)
        text_printf(&names, "%s%s%s'%s'", i && missing.count > 2 ? "," : "", i ? " " : "",
                    i && i + 1 == missing.count ? "and " : "", missing.items[i].bytes);
    return fail(vm->context, "TypeError", "%s() missing %zu required %s argument%s: %s",
                code->qualified_name.bytes, missing.count, keyword_only ? "keyword-only" : "positional",
                missing.count == 1 ? "" : "s", text_str(&names).bytes);
}

static bool bind_arguments(Vm *vm, const Function *function, CallFrame *frame, const Arguments *arguments) {
    const Code *code = function->code;
    size_t count = code->parameters.count;
    Value *more = NULL;
    if (count && kind_at(code, count - 1) == PARAMETER_MORE_KEYWORDS)
        more = frame->slots[count - 1] = py_dict(vm);
    if (!bind_positional(vm, function, frame, arguments->positional))
        return false;
    for (size_t i = 0; i < arguments->keywords.count; i++)
        if (!bind_keyword(vm, frame, arguments->keywords.items[i], more))
            return false;
    for (size_t i = 0; i < count; i++) {
        if (!frame->slots[i])
            frame->slots[i] = function->defaults[i];
        if (!frame->slots[i])
            return fail_missing(vm, function, frame, i);
    }
    return true;
}

CallFrame *function_prepare(Vm *vm, const Function *function, const Arguments *arguments) {
    CallFrame *frame = call_frame_new(vm, function->code);
    for (size_t i = 0; i < function->code->captures.count; i++)
        frame->slots[function->code->captures.items[i].slot] = function->cells[i];
    return bind_arguments(vm, function, frame, arguments) ? frame : NULL;
}

static Value *function_call(Vm *vm, Value *self, const Arguments *arguments) {
    size_t mark = vm_mark(vm);
    CallFrame *frame = function_prepare(vm, (Function *)self, arguments);
    if (!frame)
        return NULL;
    Value *result = frame->code->is_generator ? generator_new(vm, frame) : call_frame_run(vm, frame);
    vm_release(vm, mark);
    return heap_keep(vm, result);
}

static Value *function_get_attribute(Vm *vm, Value *self, Str name) {
    Function *function = (Function *)self;
    Value *value = function->attributes ? dict_get_str(vm, function->attributes, name) : NULL;
    if (value)
        return value;
    if (str_is(name, "__name__"))
        return py_str(vm, function->code->name);
    if (str_is(name, "__qualname__"))
        return py_str(vm, function->code->qualified_name);
    if (str_is(name, "__module__"))
        return py_str(vm, function->code->module->name);
    if (str_is(name, "__doc__"))
        return function->code->doc;
    if (str_is(name, "__call__"))
        return self;
    if (!str_is(name, "__dict__"))
        return NULL;
    if (!function->attributes)
        function->attributes = py_dict(vm);
    return function->attributes;
}

static bool function_set_attribute(Vm *vm, Value *self, Str name, Value *value) {
    if (names_include(function_class.unsupported, name))
        return refuse(vm->context, "changing a function's %.*s", STR_ARGS(name));
    return vm_may_change(vm, self) &&
           attributes_store(vm, self, function_get_attribute(vm, self, STR("__dict__")), name, value);
}

static bool function_repr(Vm *vm, Value *self, Text *out) {
    (void)vm;
    text_printf(out, "<function %s at %p>", ((Function *)self)->code->qualified_name.bytes, (void *)self);
    return true;
}

const Class function_class = {
    .name = "function",
    .unsupported = "__annotations__ __closure__ __code__ __defaults__ __get__ __globals__ __kwdefaults__",
    .repr = function_repr,
    .get_attribute = function_get_attribute,
    .set_attribute = function_set_attribute,
    .call = function_call,
};
