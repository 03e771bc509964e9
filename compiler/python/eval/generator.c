// Generators: frames that pause.
#include "compiler/python/eval/interpreter.h"

typedef struct Generator {
    Value base;
    const Code *code;
    CallFrame *frame; // NULL once it has finished
    Value *returned;  // until it is asked for
} Generator;

Value *generator_new(Vm *vm, CallFrame *frame) {
    Generator *generator = NEW_VALUE(vm, Generator, &generator_class);
    generator->code = frame->code;
    generator->frame = frame;
    return &generator->base;
}

// One of `sent` and `thrown` is NULL.
static Value *resume(Vm *vm, Generator *generator, Value *sent, Value *thrown) {
    CallFrame *frame = generator->frame;
    if (frame && frame->state == CALL_RUNNING)
        return py_raise(vm, "ValueError", "generator already executing");
    if (!vm_may_change(vm, &generator->base))
        return NULL;
    if (!frame || (thrown && !frame->next)) {
        generator->frame = NULL;
        return thrown ? exception_raise(vm, thrown) : NULL;
    }
    if (!frame->next && !py_is_none(sent))
        return py_raise(vm, "TypeError", "can't send non-None value to a just-started generator");
    frame->sent = sent;
    frame->thrown = thrown;
    Value *result = call_frame_run(vm, frame);
    if (frame->state == CALL_PAUSED)
        return result;
    generator->frame = NULL;
    generator->returned = result;
    if (!result && py_catch(vm, "StopIteration"))
        return py_raise(vm, "RuntimeError", "generator raised StopIteration");
    return NULL;
}

// NULL with no error once it has returned.
static Value *generator_send(Vm *vm, Value *generator, Value *sent) {
    return resume(vm, (Generator *)generator, sent, NULL);
}

Value *generator_throw(Vm *vm, Value *generator, Value *exception) {
    return resume(vm, (Generator *)generator, NULL, exception);
}

// NULL if it has not returned, or that was already asked for.
static Value *take_returned(Vm *vm, Value *iterator) {
    if (iterator->cls != &generator_class)
        return NULL;
    Generator *generator = (Generator *)iterator;
    Value *returned = heap_keep(vm, generator->returned);
    generator->returned = NULL;
    return returned;
}

Value *generator_stop(Vm *vm, Value *iterator) {
    Value *returned = take_returned(vm, iterator);
    bool has_value = returned && !py_is_none(returned);
    return exception_raise(vm, exception_new(vm, "StopIteration", has_value ? VALUES(returned) : NO_VALUES));
}

bool do_yield(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    (void)vm;
    (void)instruction;
    frame->result = stack_pop(frame);
    frame->state = CALL_PAUSED;
    return true;
}

// What the frame was resumed with is used once.
static Value *take(Vm *vm, Value **place) {
    Value *value = heap_keep(vm, *place);
    *place = NULL;
    return value;
}

bool do_resume(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    (void)instruction;
    Value *thrown = take(vm, &frame->thrown);
    return stack_push_result(vm, frame, thrown ? exception_raise(vm, thrown) : take(vm, &frame->sent));
}

// NULL with no error once the iterator has finished.
static Value *forward(Vm *vm, Value *iterator, Value *sent, Value *thrown) {
    if (iterator->cls == &generator_class)
        return resume(vm, (Generator *)iterator, sent || thrown ? sent : vm->none, thrown);
    if (thrown)
        return exception_raise(vm, thrown);
    if (sent && !py_is_none(sent))
        return py_call_method(vm, iterator, "send", VALUES(sent));
    return py_next(vm, iterator);
}

bool do_delegate(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    (void)instruction;
    Value *thrown = take(vm, &frame->thrown);
    Value *yielded = forward(vm, stack_top(frame), take(vm, &frame->sent), thrown);
    if (yielded) {
        frame->result = yielded;
        frame->state = CALL_PAUSED;
        frame->next--;
        return true;
    }
    if (py_failed(vm))
        return false;
    if (thrown && str_is(str_of(thrown->cls->name), "GeneratorExit"))
        return exception_raise(vm, thrown);
    Value *returned = take_returned(vm, stack_pop(frame));
    return stack_push_result(vm, frame, returned ? returned : vm->none);
}

static Value *yielded_or_stop(Vm *vm, Value *generator, Value *yielded) {
    return yielded || py_failed(vm) ? yielded : generator_stop(vm, generator);
}

static Value *method_send(Vm *vm, const Call *call) {
    return yielded_or_stop(vm, call->self, generator_send(vm, call->self, arg_or_none(call, "value")));
}

static Value *method_throw(Vm *vm, const Call *call) {
    return yielded_or_stop(vm, call->self, generator_throw(vm, call->self, arg_or_none(call, "exception")));
}

static Value *method_close(Vm *vm, const Call *call) {
    take_returned(vm, call->self);
    if (generator_throw(vm, call->self, exception_new(vm, "GeneratorExit", NO_VALUES)))
        return py_raise(vm, "RuntimeError", "generator ignored GeneratorExit");
    if (py_failed(vm) && !py_catch(vm, "GeneratorExit"))
        return NULL;
    Value *returned = take_returned(vm, call->self);
    return returned ? returned : vm->none;
}

static Value *generator_next(Vm *vm, Value *self) {
    return generator_send(vm, self, vm->none);
}

static bool generator_repr(Vm *vm, Value *self, Text *out) {
    (void)vm;
    text_printf(out, "<generator object %s at %p>", ((Generator *)self)->code->qualified_name.bytes,
                (void *)self);
    return true;
}

static const Method generator_methods[] = {
    {"send", "value: lazy, /", method_send},
    {"throw", "exception, /", method_throw},
    {"close", "", method_close},
    {0},
};

const Class generator_class = {
    .name = "generator",
    .methods = TABLES(generator_methods),
    .unsupported = "__name__ gi_code gi_frame gi_running gi_suspended gi_yieldfrom",
    .repr = generator_repr,
    .next = generator_next,
};
