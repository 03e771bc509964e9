// `repr`, `str` and `format`, for any value.
#include "compiler/python/slots.h"

void class_add_name(Text *out, const Class *cls) {
    if (cls->module)
        text_printf(out, "%s.", cls->module);
    text_add(out, cls->name);
}

bool class_add_repr(Vm *vm, const Class *cls, Text *out, Value *value) {
    if (SLOT(cls, repr))
        return SLOT(cls, repr)(vm, value, out);
    text_add_byte(out, '<');
    class_add_name(out, value->cls);
    text_printf(out, " object at %p>", (void *)value);
    return true;
}

bool py_add_repr(Vm *vm, Text *out, Value *value) {
    if (value && !SLOT(value->cls, repr))
        value = py_resolve(vm, value);
    return value && class_add_repr(vm, value->cls, out, value);
}

bool py_add_str(Vm *vm, Text *out, Value *value) {
    if (value && !SLOT(value->cls, str))
        value = py_resolve(vm, value);
    if (value && SLOT(value->cls, str))
        return SLOT(value->cls, str)(vm, value, out);
    return py_add_repr(vm, out, value);
}

bool py_add_format(Vm *vm, Text *out, Value *value, Str spec) {
    if (value && !SLOT(value->cls, format))
        value = py_resolve(vm, value);
    if (!value)
        return false;
    if (SLOT(value->cls, format))
        return SLOT(value->cls, format)(vm, value, spec, out);
    if (spec.length)
        return fail(vm->context, "TypeError", "unsupported format string passed to %s.__format__",
                    py_type_name(value));
    return py_add_str(vm, out, value);
}

const char *py_show(Vm *vm, Value *value) {
    // A recorded error stands aside. Its texts are copied, in case `repr` clears an error of its own.
    Context *context = vm->context;
    Error error = context->error;
    heap_keep(vm, error.thrown);
    const char **texts[] = {&error.exception, &error.message, &error.hint};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = *texts[i] ? str_copy(vm->heap, str_of(*texts[i])).bytes : NULL;
    context->error = (Error){0};
    Text text = {vm->heap};
    bool shown = py_add_repr(vm, &text, value);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = *texts[i] ? str_copy(&context->error_arena, str_of(*texts[i])).bytes : NULL;
    context->error = error;
    return shown ? text_str(&text).bytes : "?";
}

bool repr_container(Vm *vm, Value *container, Text *out, const char *cycle,
                    bool (*add)(Vm *vm, Value *container, Text *out)) {
    static const char key = 0;
    Values *in_progress = vm_state(vm, &key, sizeof *in_progress);
    for (size_t i = 0; i < in_progress->count; i++) {
        if (in_progress->items[i] == container) {
            text_add(out, cycle);
            return true;
        }
    }
    if (!py_enter(vm))
        return false;
    PUSH(vm->heap, *in_progress, container);
    bool added = add(vm, container, out);
    in_progress->items[--in_progress->count] = NULL;
    py_leave(vm);
    return added;
}

bool repr_items(Vm *vm, const Values *items, Text *out) {
    for (size_t i = 0; i < items->count; i++) {
        text_add(out, i ? ", " : "");
        if (!context_may_continue(vm->context) || !py_add_repr(vm, out, heap_keep(vm, items->items[i])))
            return false;
    }
    return true;
}
