// The instructions that compute: operators, attributes, items, displays and calls.
#include "compiler/python/eval/interpreter.h"
#include "compiler/python/format.h"

// The integers of which CPython has one object each.
enum {
    SMALLEST_SHARED_INT = -5,
    LARGEST_SHARED_INT = 256,
};

static bool is_temporary(const CallFrame *frame, size_t place) {
    return (frame->temporaries & stack_bit(place)) != 0;
}

// Whether the value's items and attributes are made when they are read, and not merely held.
static bool makes_its_parts(const Value *owner) {
    return owner->cls->module && !py_is_dict(owner) && !script_class_of(owner) && !is_script_class(owner);
}

// Pushes a part of `owner`, in the place that it had.
static bool push_part(Vm *vm, CallFrame *frame, const Value *owner, Value *part) {
    size_t place = frame->stack.count;
    // A column has operators, and an accessor such as `df.loc` has none.
    bool temporary =
        part && (is_temporary(frame, place) || (makes_its_parts(owner) && SLOT(part->cls, binary)));
    if (!stack_push_result(vm, frame, part))
        return false;
    if (temporary)
        frame->temporaries |= stack_bit(place);
    return true;
}

bool do_get_attribute(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    Value *owner = stack_pop(frame);
    return push_part(vm, frame, owner, py_get_attribute(vm, owner, operand_name(frame, instruction)));
}

bool do_set_attribute(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    Value *owner = stack_pop(frame);
    frame->target_is_temporary = is_temporary(frame, frame->stack.count);
    return py_set_attribute(vm, owner, operand_name(frame, instruction), stack_pop(frame));
}

bool do_get_item(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    (void)instruction;
    Value *key = stack_pop(frame);
    Value *container = stack_pop(frame);
    return push_part(vm, frame, container, py_get_item(vm, container, key));
}

bool do_set_item(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    Value **operands = stack_pop_many(frame, 3).items;
    size_t container = instruction->operand ? 0 : 1;
    frame->target_is_temporary = is_temporary(frame, frame->stack.count + container);
    return py_set_item(vm, operands[container], operands[container + 1],
                       operands[instruction->operand ? 2 : 0]);
}

bool do_unary(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    return stack_push_result(vm, frame, py_unary(vm, instruction->operand, stack_pop(frame)));
}

bool do_binary(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    Value *right = stack_pop(frame);
    return stack_push_result(vm, frame, py_binary(vm, instruction->operand, stack_pop(frame), right));
}

bool do_in_place(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    Value *right = stack_pop(frame);
    return stack_push_result(vm, frame, py_in_place(vm, instruction->operand, stack_pop(frame), right));
}

bool do_not(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    (void)instruction;
    bool truth = false;
    return py_truth(vm, stack_pop(frame), &truth) && stack_push_result(vm, frame, py_bool(vm, !truth));
}

static bool is_same_object(const Value *a, const Value *b) {
    if (a->cls == &int_class && b->cls == &int_class && int_of(a) == int_of(b))
        return a == b || (int_of(a) >= SMALLEST_SHARED_INT && int_of(a) <= LARGEST_SHARED_INT);
    return a == b;
}

static Value *compare_identity(Vm *vm, Value *left, Value *right) {
    if (py_varies(left) || py_varies(right)) {
        Value *result = py_intercept(vm, "operator.is", &(Arguments){VALUES(left, right)});
        return result != vm->not_implemented ? result : py_refuse(vm, "`is` on a value that differs by row");
    }
    // An aggregate is never None, so the usual test for a missing argument asks the data nothing.
    if (left == right || py_is_none(left) || py_is_none(right))
        return py_bool(vm, left == right);
    left = py_resolve(vm, left);
    right = left ? py_resolve(vm, right) : NULL;
    return right ? py_bool(vm, is_same_object(left, right)) : NULL;
}

bool do_is(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    (void)instruction;
    Value *right = stack_pop(frame);
    return stack_push_result(vm, frame, compare_identity(vm, stack_pop(frame), right));
}

bool do_in(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    (void)instruction;
    Value *container = stack_pop(frame);
    return stack_push_result(vm, frame, py_contains(vm, container, stack_pop(frame)));
}

bool do_list(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    return stack_push_result(vm, frame, py_list(vm, stack_pop_many(frame, instruction->operand)));
}

bool do_append(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    (void)instruction;
    Value *item = stack_pop(frame);
    list_append(vm, stack_top(frame), item);
    return true;
}

bool do_extend(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    (void)instruction;
    Values items = {0};
    if (!py_to_values(vm, stack_pop(frame), &items))
        return false;
    for (size_t i = 0; i < items.count; i++)
        list_append(vm, stack_top(frame), items.items[i]);
    return true;
}

bool do_to_tuple(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    (void)instruction;
    return stack_push_result(vm, frame, py_tuple(vm, items_of(stack_pop(frame))));
}

static Value *set_of(Vm *vm, Value *iterable) {
    Value *set = py_set(vm);
    return iterable && set_update(vm, set, iterable) ? set : NULL;
}

bool do_to_set(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    Value *set = set_of(vm, stack_pop(frame));
    // Copying a constant set changes the size of its table, and with that its order.
    return stack_push_result(vm, frame, instruction->operand ? set_of(vm, set) : set);
}

bool do_dict(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    (void)instruction;
    return stack_push_result(vm, frame, py_dict(vm));
}

bool do_put(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    (void)instruction;
    Value **pair = stack_pop_many(frame, 2).items;
    return dict_set(vm, stack_top(frame), pair[0], pair[1]);
}

static bool merge_keywords(Vm *vm, Value *keywords, Value *mapping) {
    Value *more = py_dict(vm);
    if (!dict_update(vm, more, mapping))
        return false;
    Value *key = NULL;
    Value *value = NULL;
    for (size_t cursor = 0; dict_next(more, &cursor, &key, &value);) {
        if (!py_is_str(key))
            return fail(vm->context, "TypeError", "keywords must be strings");
        if (dict_get(vm, keywords, key))
            return fail(vm->context, "TypeError", "got multiple values for keyword argument '%s'",
                        text_of(key).bytes);
        if (!dict_set(vm, keywords, key, value))
            return false;
    }
    return true;
}

bool do_merge(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    Value *mapping = stack_pop(frame);
    if (!py_is_dict(mapping) && !py_find_attribute(vm, mapping, STR("keys")))
        return fail(vm->context, "TypeError", "'%s' object is not a mapping", py_type_name(mapping));
    return instruction->operand ? merge_keywords(vm, stack_top(frame), mapping)
                                : dict_update(vm, stack_top(frame), mapping);
}

bool do_slice(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    (void)instruction;
    Value **parts = stack_pop_many(frame, 3).items;
    return stack_push_result(vm, frame, py_slice(vm, parts[0], parts[1], parts[2]));
}

bool do_format(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    Value **operands = stack_pop_many(frame, 2).items;
    Str spec = STR("");
    if (!py_is_none(operands[1]) && !py_to_text(vm, operands[1], &spec))
        return false;
    return stack_push_result(vm, frame, format_field(vm, operands[0], (char)instruction->operand, spec));
}

// Pops values into an array of their own, which whoever gets it may keep.
static Values pop_copy(Vm *vm, CallFrame *frame, size_t count) {
    Values values = stack_pop_many(frame, count);
    values.items = count ? arena_copy(vm->heap, values.items, count * sizeof(Value *)) : NULL;
    return values;
}

bool do_join(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    return stack_push_result(vm, frame, format_join(vm, pop_copy(vm, frame, instruction->operand)));
}

// The index of the starred target, or the count of targets.
static size_t find_star(Nodes targets) {
    size_t star = 0;
    while (star < targets.count && targets.items[star]->kind != NODE_STAR)
        star++;
    return star;
}

bool distribute_items(Vm *vm, Nodes targets, Values items, Values *parts) {
    size_t star = find_star(targets);
    if (star == targets.count) {
        *parts = items;
        return items.count == targets.count;
    }
    if (items.count + 1 < targets.count)
        return false;
    size_t spare = items.count + 1 - targets.count;
    for (size_t i = 0; i < targets.count; i++) {
        if (i == star)
            PUSH(vm->heap, *parts, py_list(vm, spare ? (Values){items.items + star, spare} : NO_VALUES));
        else
            PUSH(vm->heap, *parts, items.items[i < star ? i : i + spare - 1]);
    }
    return true;
}

// Reads no more of the iterable than it takes to see that it has too many items.
static bool take_items(Vm *vm, Value *iterable, Nodes targets, Values *items) {
    if (iterable->cls == &tuple_class || iterable->cls == &list_class) {
        *items = items_of(iterable);
        return true;
    }
    if (find_star(targets) < targets.count)
        return py_to_values(vm, iterable, items);
    Value *iterator = py_iterate(vm, iterable);
    if (!iterator && !py_is_iterable(iterable) && py_catch(vm, "TypeError"))
        return fail(vm->context, "TypeError", "cannot unpack non-iterable %s object", py_type_name(iterable));
    while (iterator && items->count <= targets.count) {
        Value *item = py_next(vm, iterator);
        if (!item)
            break;
        PUSH(vm->heap, *items, item);
    }
    return !py_failed(vm);
}

bool do_unpack(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    Nodes targets = instruction->node->items;
    Value *iterable = stack_pop(frame);
    if (is_drawing(iterable)) {
        for (size_t i = 0; i < targets.count; i++)
            stack_push(vm, frame, iterable);
        return true;
    }
    Values items = {0};
    Values parts = {0};
    if (!take_items(vm, iterable, targets, &items))
        return false;
    if (distribute_items(vm, targets, items, &parts)) {
        while (parts.count)
            stack_push(vm, frame, parts.items[--parts.count]);
        return true;
    }
    if (items.count > targets.count)
        return fail(vm->context, "ValueError", "too many values to unpack (expected %zu)", targets.count);
    bool has_star = find_star(targets) < targets.count;
    return fail(vm->context, "ValueError", "not enough values to unpack (expected %s%zu, got %zu)",
                has_star ? "at least " : "", targets.count - has_star, items.count);
}

// C code would take a placeholder for a value of the wrong type, and raise where it must refuse.
static bool check_arguments_are_real(Vm *vm, const Arguments *arguments) {
    for (size_t i = 0; i < arguments->positional.count; i++)
        if (!placeholder_check(vm, arguments->positional.items[i]))
            return false;
    for (size_t i = 0; i < arguments->keywords.count; i++)
        if (!placeholder_check(vm, arguments->keywords.items[i].value))
            return false;
    return true;
}

// The callee is on the stack.
static bool call_top(Vm *vm, CallFrame *frame, const Arguments *arguments) {
    Value *callee = stack_pop(frame);
    frame->target_is_temporary = is_temporary(frame, frame->stack.count);
    frame->calls_function = callee->cls == &function_class;
    if (!frame->calls_function && !is_drawing(callee) && !check_arguments_are_real(vm, arguments))
        return false;
    return stack_push_result(vm, frame, py_call_with(vm, callee, arguments));
}

bool do_call(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    const Node *node = instruction->node;
    Values values = pop_copy(vm, frame, instruction->operand);
    Arguments arguments = {values};
    for (size_t i = 0; node->kind == NODE_CALL && i < values.count; i++)
        if (node->items.items[i]->kind == NODE_KEYWORD)
            PUSH(vm->heap, arguments.keywords, (Keyword){node->items.items[i]->text, values.items[i]});
    arguments.positional.count -= arguments.keywords.count;
    if (node->kind == NODE_DECORATED && is_drawing(stack_top(frame)))
        return refuse(vm->context, "a decorator from a plotting library");
    return call_top(vm, frame, &arguments);
}

Arguments arguments_of(Vm *vm, Values positional, const Value *keywords) {
    Arguments arguments = {positional};
    Value *key = NULL;
    Value *value = NULL;
    for (size_t cursor = 0; dict_next(keywords, &cursor, &key, &value);)
        PUSH(vm->heap, arguments.keywords, (Keyword){text_of(key), value});
    return arguments;
}

bool do_call_expanded(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    (void)instruction;
    Value **operands = stack_pop_many(frame, 2).items;
    Arguments arguments = arguments_of(vm, items_of(operands[0]), operands[1]);
    return call_top(vm, frame, &arguments);
}
