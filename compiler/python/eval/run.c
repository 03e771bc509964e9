// The interpreter's loop, with the instructions that steer it: jumps, returns and exceptions.
#include "compiler/python/eval/interpreter.h"

#include <string.h>

enum {
    FIRST_STACK_CAPACITY = 6,
};

CallFrame *call_frame_new(Vm *vm, Code *code) {
    CallFrame *frame =
        arena_alloc(vm->heap, sizeof *frame + (code->slots.count + FIRST_STACK_CAPACITY) * sizeof(Value *));
    frame->code = code;
    frame->state = CALL_PAUSED;
    frame->stack = (Values){frame->slots + code->slots.count, 0, FIRST_STACK_CAPACITY};
    return frame;
}

void stack_push(Vm *vm, CallFrame *frame, Value *value) {
    frame->temporaries &= ~stack_bit(frame->stack.count);
    PUSH(vm->heap, frame->stack, value);
}

static bool do_constant(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    return stack_push_result(vm, frame, frame->code->constants.items[instruction->operand]);
}

static bool do_shuffle(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    Values stack = frame->stack;
    if (instruction->opcode == DO_NOTHING) {
        stack_push(vm, frame, NULL);
    } else if (instruction->opcode == DO_COPY) {
        stack_push(vm, frame, stack.items[stack.count - 1 - instruction->operand]);
    } else if (instruction->opcode == DO_SWAP) {
        Value *top = stack_pop(frame);
        Value *second = stack_pop(frame);
        stack_push(vm, frame, top);
        stack_push(vm, frame, second);
    } else {
        stack_pop(frame);
    }
    return true;
}

static bool do_jump(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    (void)vm;
    frame->next = instruction->target->at;
    return true;
}

static bool do_branch(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    bool truth = false;
    if (!py_truth(vm, stack_top(frame), &truth))
        return false;
    bool jumps = truth == (bool)instruction->operand;
    if (jumps)
        frame->next = instruction->target->at;
    if (!jumps || instruction->opcode == DO_JUMP_IF)
        stack_pop(frame);
    return true;
}

static bool do_iterate(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    (void)instruction;
    return stack_push_result(vm, frame, py_iterate(vm, stack_pop(frame)));
}

static bool do_next(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    if (!stack_push_result(vm, frame, py_next(vm, stack_pop(frame))) && !py_failed(vm))
        frame->next = instruction->target->at;
    return !py_failed(vm);
}

static bool do_return(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    (void)vm;
    (void)instruction;
    frame->result = stack_pop(frame);
    frame->state = CALL_FINISHED;
    return true;
}

// An exception as it is, or a new one of a class.
static Value *instantiate(Vm *vm, Value *thrown) {
    return is_exception_class(vm, thrown) ? py_call(vm, thrown, NO_VALUES) : thrown;
}

static bool do_raise(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    (void)instruction;
    Value *cause = stack_pop(frame);
    Value *thrown = stack_pop(frame);
    if (!thrown)
        thrown = vm_handled_exception(vm);
    if (!thrown)
        return fail(vm->context, "RuntimeError", "No active exception to reraise");
    if (!placeholder_check(vm, thrown))
        return false;
    thrown = instantiate(vm, thrown);
    if (thrown && cause && !py_is_none(cause) && value_is(thrown, &exception_class)) {
        cause = instantiate(vm, cause);
        if (!cause || !value_is(cause, &exception_class))
            return fail(vm->context, "TypeError", "exception causes must derive from BaseException");
        ((Exception *)thrown)->cause = cause;
    }
    return thrown && exception_raise(vm, thrown);
}

static bool do_assert(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    (void)instruction;
    Value *message = stack_pop(frame);
    return exception_raise(vm, exception_new(vm, "AssertionError", message ? VALUES(message) : NO_VALUES));
}

static bool do_catches(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    (void)instruction;
    Value *classes = stack_pop(frame);
    bool matches = false;
    return placeholder_check(vm, classes) && exception_matches(vm, stack_pop(frame), classes, &matches) &&
           stack_push_result(vm, frame, py_bool(vm, matches));
}

static bool do_enter(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    (void)instruction;
    Value *manager = stack_pop(frame);
    Value *enter = py_find_attribute(vm, manager, STR("__enter__"));
    if (!enter || !py_find_attribute(vm, manager, STR("__exit__")))
        return fail(vm->context, "TypeError", "'%s' object does not support the context manager protocol",
                    py_type_name(manager));
    return stack_push_result(vm, frame, py_call(vm, enter, NO_VALUES));
}

static bool do_exit(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    (void)instruction;
    Value *exception = stack_pop(frame);
    Value *manager = stack_pop(frame);
    if (is_drawing(manager))
        return stack_push_result(vm, frame, vm->false_value);
    Value *type = exception ? py_type_of(vm, exception) : vm->none;
    Values arguments = VALUES(type, exception ? exception : vm->none, vm->none);
    return type && stack_push_result(vm, frame, py_call_method(vm, manager, "__exit__", arguments));
}

static bool do_refuse(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    (void)frame;
    return refuse(vm->context, "%s", instruction->node->text.bytes);
}

static Step *const steps[] = {
    [DO_CONSTANT] = do_constant,
    [DO_NOTHING] = do_shuffle,
    [DO_POP] = do_shuffle,
    [DO_COPY] = do_shuffle,
    [DO_SWAP] = do_shuffle,
    [DO_LOAD_LOCAL] = do_load_local,
    [DO_STORE_LOCAL] = do_store_local,
    [DO_RESET_LOCAL] = do_reset_local,
    [DO_CAPTURE] = do_capture,
    [DO_LOAD_GLOBAL] = do_load_global,
    [DO_STORE_GLOBAL] = do_store_global,
    [DO_LOAD_MEMBER] = do_load_member,
    [DO_STORE_MEMBER] = do_store_member,
    [DO_ANNOTATE] = do_annotate,
    [DO_GET_ATTRIBUTE] = do_get_attribute,
    [DO_SET_ATTRIBUTE] = do_set_attribute,
    [DO_GET_ITEM] = do_get_item,
    [DO_SET_ITEM] = do_set_item,
    [DO_UNARY] = do_unary,
    [DO_BINARY] = do_binary,
    [DO_IN_PLACE] = do_in_place,
    [DO_NOT] = do_not,
    [DO_IS] = do_is,
    [DO_IN] = do_in,
    [DO_LIST] = do_list,
    [DO_APPEND] = do_append,
    [DO_EXTEND] = do_extend,
    [DO_TO_TUPLE] = do_to_tuple,
    [DO_TO_SET] = do_to_set,
    [DO_DICT] = do_dict,
    [DO_PUT] = do_put,
    [DO_MERGE] = do_merge,
    [DO_SLICE] = do_slice,
    [DO_FORMAT] = do_format,
    [DO_JOIN] = do_join,
    [DO_UNPACK] = do_unpack,
    [DO_CALL] = do_call,
    [DO_CALL_EXPANDED] = do_call_expanded,
    [DO_FUNCTION] = do_function,
    [DO_CLASS] = do_class,
    [DO_JUMP] = do_jump,
    [DO_JUMP_IF] = do_branch,
    [DO_KEEP_IF] = do_branch,
    [DO_ITERATE] = do_iterate,
    [DO_NEXT] = do_next,
    [DO_SKIP_DRAWING] = do_skip_drawing,
    [DO_MATCH_SHAPE] = do_match_shape,
    [DO_RETURN] = do_return,
    [DO_YIELD] = do_yield,
    [DO_RESUME] = do_resume,
    [DO_DELEGATE] = do_delegate,
    [DO_RAISE] = do_raise,
    [DO_ASSERT] = do_assert,
    [DO_CATCHES] = do_catches,
    [DO_ENTER] = do_enter,
    [DO_EXIT] = do_exit,
    [DO_REFUSE] = do_refuse,
    [DO_IMPORT] = do_import,
    [DO_IMPORT_NAME] = do_import_name,
    [DO_IMPORT_ALL] = do_import_all,
};

// Gives the exception, as its `__context__`, the one that was being handled when it was raised.
static void chain_exception(Vm *vm, Exception *exception) {
    Value *handled = vm_handled_exception(vm);
    for (const Value *link = handled; link; link = ((const Exception *)link)->context)
        if (link == &exception->base)
            return;
    if (!exception->context)
        exception->context = handled;
}

// Takes the recorded error to the instruction's handler, or else out of the frame.
static void handle_error(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    const Region *region = instruction->region;
    fail_internal(vm->context, "an operation failed without saying why");
    Value *exception = region->handler || region->handled != NO_SLOT ? exception_take(vm) : NULL;
    if (exception)
        chain_exception(vm, (Exception *)exception);
    if (exception && region->handler) {
        frame->stack.count = 0;
        stack_push(vm, frame, exception);
        frame->next = region->handler->at;
        return;
    }
    if (exception)
        exception_raise(vm, exception);
    frame->result = NULL;
    frame->state = CALL_FINISHED;
}

// Between instructions, all that the frame needs hangs from it.
static bool pass_safe_point(Vm *vm, size_t mark) {
    vm_release(vm, mark);
    if (heap_collection_is_due(vm))
        heap_collect(vm);
    return context_may_continue(vm->context);
}

static void run_instructions(Vm *vm, CallFrame *frame, size_t mark) {
    const Instruction *instructions = frame->code->instructions.items;
    // Every call, statement and turn of a loop passes a safe point.
    bool is_safe_point = true;
    while (frame->state == CALL_RUNNING) {
        size_t at = frame->next++;
        const Instruction *instruction = &instructions[at];
        vm->context->at = instruction->node->focus;
        frame->depth_before = frame->stack.count;
        frame->calls_function = false;
        frame->target_is_temporary = false;
        if ((is_safe_point && !pass_safe_point(vm, mark)) ||
            !steps[instruction->opcode](vm, frame, instruction) || py_failed(vm))
            handle_error(vm, frame, instruction);
        is_safe_point = frame->next <= at || frame->stack.count == 0;
    }
}

// Where the script has asked for more than it may have, Python would go on.
static bool may_go_deeper(Vm *vm) {
    Context *context = vm->context;
    uint64_t limit = context->limits[LIMIT_RECURSION];
    uint64_t depth = (uint64_t)vm->interpreter->depth;
    if (depth < limit && (!vm->recursion_limit || depth < vm->recursion_limit))
        return true;
    if (vm->recursion_limit > limit)
        return limit_refuse(context, LIMIT_RECURSION, NULL, "the depth of these calls");
    fail(context, "RecursionError", "maximum recursion depth exceeded");
    if (vm->recursion_limit)
        return false;
    return limit_hint(
        context, LIMIT_RECURSION,
        arena_printf(vm->heap, "calls nest past %s: end them sooner", limit_words(context, LIMIT_RECURSION)));
}

Value *call_frame_run(Vm *vm, CallFrame *frame) {
    Interpreter *interpreter = vm->interpreter;
    if (!may_go_deeper(vm))
        return NULL;
    Span call_site = vm->context->at;
    size_t mark = vm_mark(vm);
    frame->caller = interpreter->frame;
    frame->state = CALL_RUNNING;
    interpreter->frame = frame;
    interpreter->depth++;
    run_instructions(vm, frame, mark);
    interpreter->depth--;
    interpreter->frame = frame->caller;
    frame->caller = NULL;
    vm->context->at = call_site;
    vm_release(vm, mark);
    return heap_keep(vm, frame->result);
}

// Whether `test` holds for a region around the instruction in progress, in any frame.
static bool any_open_region(const Vm *vm, bool (*test)(const CallFrame *frame, const Region *region)) {
    for (const CallFrame *frame = vm->interpreter->frame; frame; frame = frame->caller)
        for (const Region *region = current_instruction(frame)->region; region; region = region->outer)
            if (test(frame, region))
                return true;
    return false;
}

static bool may_catch(const CallFrame *frame, const Region *region) {
    if (region->manager == NO_SLOT)
        return region->catcher != NULL;
    const Value *manager = frame->slots[region->manager];
    return script_class_of(manager) || (manager->cls->module && !strcmp(manager->cls->module, "contextlib"));
}

bool vm_is_in_try(const Vm *vm) {
    return any_open_region(vm, may_catch);
}

static bool is_free_of_import_errors(const Node *node, void *user) {
    if (node->kind == NODE_NAME)
        return !names_include("ImportError ModuleNotFoundError", node->text);
    return node_each_child(node, is_free_of_import_errors, user);
}

static bool names_import_error(const CallFrame *frame, const Region *region) {
    (void)frame;
    for (size_t i = 0; region->catcher && i < region->catcher->items.count; i++) {
        const Node *classes = region->catcher->items.items[i]->value;
        if (classes && !is_free_of_import_errors(classes, NULL))
            return true;
    }
    return false;
}

bool vm_expects_import_error(const Vm *vm) {
    return any_open_region(vm, names_import_error);
}

Value *vm_handled_exception(const Vm *vm) {
    for (const CallFrame *frame = vm->interpreter->frame; frame; frame = frame->caller)
        if (current_instruction(frame)->region->handled != NO_SLOT)
            return frame->slots[current_instruction(frame)->region->handled];
    return NULL;
}

bool vm_target_is_temporary(const Vm *vm) {
    return vm->interpreter->frame && vm->interpreter->frame->target_is_temporary;
}

void py_warn(Vm *vm, const char *format, ...) {
    Text message = {vm->heap};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    vm->backend->log(vm->backend, LOG_WARNING, text_str(&message));
}
