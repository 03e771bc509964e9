// Reading and writing variables.
#include "compiler/python/builtins.h"
#include "compiler/python/eval/interpreter.h"

static const Class cell_class = {.name = "cell"};

static Cell *as_cell(Value *value) {
    return value && value->cls == &cell_class ? (Cell *)value : NULL;
}

Value *call_frame_variable(const CallFrame *frame, size_t slot) {
    const Cell *cell = as_cell(frame->slots[slot]);
    return cell ? cell->value : frame->slots[slot];
}

static void tell_assigned(Vm *vm, Value *value, Str name) {
    if (value && name.length && SLOT(value->cls, assigned))
        SLOT(value->cls, assigned)(vm, value, name);
}

static bool fail_unbound(Vm *vm, const Code *code, int slot) {
    Str name = code->slots.items[slot];
    for (size_t i = 0; i < code->captures.count; i++)
        if (code->captures.items[i].slot == slot)
            return fail(vm->context, "NameError",
                        "cannot access free variable '%.*s' where it is not associated with a value in "
                        "enclosing scope",
                        STR_ARGS(name));
    fail(vm->context, "UnboundLocalError",
         "cannot access local variable '%.*s' where it is not associated with a value", STR_ARGS(name));
    const Global *global = module_find(vm, code->module, name);
    if (global && global->value)
        context_hint(vm->context, "to change the module's variable, declare `global %.*s`", STR_ARGS(name));
    return false;
}

static bool fail_undefined(Vm *vm, const CallFrame *frame, Str name) {
    static const char *const usual_imports[][2] = {
        {"pd", "import pandas as pd"},
        {"np", "import numpy as np"},
        {"plt", "import matplotlib.pyplot as plt"},
    };
    fail(vm->context, "NameError", "name '%.*s' is not defined", STR_ARGS(name));
    for (size_t i = 0; i < COUNT_OF(usual_imports); i++)
        if (str_is(name, usual_imports[i][0]))
            return context_hint(vm->context, "add `%s`", usual_imports[i][1]);
    if (import_is_native(vm, name))
        return context_hint(vm->context, "add `import %.*s`", STR_ARGS(name));
    const Code *code = frame->code;
    Suggestion suggestion = {name};
    for (size_t i = 0; i < code->slots.count; i++)
        if (code->slots.items[i].length && call_frame_variable(frame, i))
            suggestion_offer(&suggestion, code->slots.items[i]);
    for (size_t i = 0; i < code->module->globals.count; i++)
        if (code->module->globals.items[i].value)
            suggestion_offer(&suggestion, code->module->globals.items[i].name);
    builtins_suggest(&suggestion);
    return context_suggest(vm->context, &suggestion);
}

bool do_load_local(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    return stack_push_result(vm, frame, call_frame_variable(frame, instruction->operand)) ||
           fail_unbound(vm, frame->code, instruction->operand);
}

bool do_store_local(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    int slot = instruction->operand;
    Value *value = stack_pop(frame);
    Cell *cell = as_cell(frame->slots[slot]);
    if (!value && !call_frame_variable(frame, slot))
        return fail_unbound(vm, frame->code, slot);
    if (cell && !vm_may_change(vm, &cell->base))
        return false;
    *(cell ? &cell->value : &frame->slots[slot]) = value;
    tell_assigned(vm, value, frame->code->slots.items[slot]);
    return true;
}

bool do_reset_local(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    (void)vm;
    frame->slots[instruction->operand] = NULL;
    return true;
}

bool do_capture(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    Value **slot = &frame->slots[instruction->operand];
    if (!as_cell(*slot)) {
        Cell *cell = NEW_VALUE(vm, Cell, &cell_class);
        cell->value = *slot;
        *slot = &cell->base;
    }
    return stack_push_result(vm, frame, *slot);
}

bool do_load_global(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    Global *global = &frame->code->module->globals.items[instruction->operand];
    if (stack_push_result(vm, frame, global->value))
        return true;
    Str name = global->name;
    if (!global->builtin)
        global->builtin = builtins_find(vm, name);
    Value *value = global->builtin;
    if (!value && !py_failed(vm) && module_find_member(vm->interpreter->predefined, name))
        value = module_get_member(vm, vm->interpreter->predefined, name);
    return stack_push_result(vm, frame, value) || fail_undefined(vm, frame, name);
}

bool do_store_global(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    ModuleValue *module = frame->code->module;
    Global *global = &module->globals.items[instruction->operand];
    Value *value = stack_pop(frame);
    if (!value && !global->value)
        return fail_undefined(vm, frame, global->name);
    if (!vm_may_change(vm, &module->base))
        return false;
    global->value = value;
    tell_assigned(vm, value, global->name);
    return true;
}

bool do_load_member(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    if (stack_push_result(vm, frame, dict_get_str(vm, frame->members, operand_name(frame, instruction))))
        frame->next = instruction->target->at;
    return true;
}

bool do_store_member(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    Value *name = frame->code->constants.items[instruction->operand];
    Value *value = stack_pop(frame);
    if (value)
        return dict_set(vm, frame->members, name, value);
    return dict_remove(vm, frame->members, name) || fail_undefined(vm, frame, text_of(name));
}

bool do_annotate(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    Value *annotations = dict_get_str(vm, frame->members, STR("__annotations__"));
    if (!annotations) {
        annotations = py_dict(vm);
        if (!dict_set_str(vm, frame->members, "__annotations__", annotations))
            return false;
    }
    return py_set_item(vm, annotations, frame->code->constants.items[instruction->operand],
                       py_str(vm, node_source(instruction->node->annotation)));
}

Value *vm_find_variable(Vm *vm, Str name) {
    const CallFrame *frame = vm->interpreter->frame;
    if (!frame)
        return NULL;
    // A comprehension's variable has a later slot than the one that it hides.
    for (size_t i = frame->code->slots.count; i-- > 0;)
        if (str_equal(frame->code->slots.items[i], name) && call_frame_variable(frame, i))
            return call_frame_variable(frame, i);
    const Global *global = module_find(vm, frame->code->module, name);
    return global ? global->value : NULL;
}

static bool variables_set_item(Vm *vm, Value *self, Value *key, Value *value) {
    (void)self;
    (void)key;
    (void)value;
    refuse(vm->context, "changing variables through globals() or locals()");
    return context_hint(vm->context, "keep the values in a dict of their own");
}

static const Class variables_class;

static Value *variables_invoke(Vm *vm, const Call *call) {
    if (call->method->flags & METHOD_MUTATES) {
        variables_class.set_item(vm, call->self, NULL, NULL);
        return NULL;
    }
    return call->method->run(vm, call);
}

static const Class variables_class = {
    .name = "dict",
    .base = &dict_class,
    .set_item = variables_set_item,
    .invoke = variables_invoke,
};

Value *vm_variables(Vm *vm, bool global) {
    const CallFrame *frame = vm->interpreter->frame;
    const Code *code = frame->code;
    Value *variables = py_dict(vm);
    if (!global && frame->members && !dict_update(vm, variables, frame->members))
        return NULL;
    for (size_t i = 0; (global || str_is(code->name, "<module>")) && i < code->module->globals.count; i++) {
        Global variable = code->module->globals.items[i];
        if (variable.value && !dict_set_str(vm, variables, variable.name.bytes, variable.value))
            return NULL;
    }
    for (size_t i = 0; !global && i < code->slots.count; i++) {
        Value *value = code->slots.items[i].length ? call_frame_variable(frame, i) : NULL;
        if (value && !dict_set(vm, variables, py_str(vm, code->slots.items[i]), value))
            return NULL;
    }
    variables->cls = &variables_class;
    return variables;
}
