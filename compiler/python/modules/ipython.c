// What notebooks import from IPython, as it behaves with no front end.
#include "compiler/python/modules/io.h"
#include "compiler/python/modules/modules.h"

static Value *display(Vm *vm, const Call *call) {
    for (size_t i = 0; i < call->rest.count; i++) {
        Text text = {vm->heap};
        if (!py_add_repr(vm, &text, call->rest.items[i]))
            return NULL;
        text_add_byte(&text, '\n');
        if (!py_write(vm, sys_stdout(vm), text_str(&text)))
            return NULL;
    }
    return vm->none;
}

static Value *no_shell(Vm *vm, const Call *call) {
    (void)call;
    return vm->none;
}

static const Method members[] = {
    {"get_ipython", "", no_shell},
    {0},
};

static const Method display_members[] = {
    {"display", "*objs", display, METHOD_EFFECT},
    {0},
};

const Module ipython_module = {"IPython", TABLES(members)};
const Module ipython_display_module = {"IPython.display", TABLES(display_members)};
