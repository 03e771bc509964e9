// The match statement: its compilation, and the one instruction that it adds.
#include "compiler/python/eval/compile.h"

static void compile_pattern(Scope *scope, const Node *pattern, int subject, const Label *mismatch);

// A sequence, a mapping or a class. The shape is the list of a mapping's keys, or the class.
static void compile_shape(Scope *scope, const Node *pattern, int subject, const Label *mismatch) {
    Nodes parts = pattern->items;
    emit(scope, pattern, DO_LOAD_LOCAL, subject);
    if (pattern->kind == NODE_DICT) {
        int keys = 0;
        for (; (size_t)keys < parts.count && parts.items[keys]->kind == NODE_PAIR; keys++)
            compile_expression(scope, parts.items[keys]->subject);
        if ((size_t)keys + 1 < parts.count)
            compile_fail(scope, parts.items[keys], "a ** pattern must be last");
        emit(scope, pattern, DO_LIST, keys);
    } else {
        compile_optional(scope, pattern, pattern->subject);
    }
    emit_jump(scope, pattern, DO_MATCH_SHAPE, 0, mismatch);
    int first = (int)scope->code->slots.count;
    size_t stars = 0;
    for (size_t i = 0; i < parts.count; i++)
        emit_stash(scope, pattern);
    for (size_t i = 0; i < parts.count; i++) {
        const Node *part = parts.items[i];
        bool is_wrapped = part->kind >= NODE_PAIR && part->kind <= NODE_KEYWORD;
        compile_pattern(scope, is_wrapped ? part->value : part, first + (int)i, mismatch);
        stars += part->kind == NODE_STAR;
    }
    if (stars > 1)
        compile_fail(scope, pattern, "multiple starred names in sequence pattern");
}

static void compile_alternatives(Scope *scope, const Node *pattern, int subject, const Label *mismatch) {
    Label *second = label_new(scope);
    Label *matched = label_new(scope);
    compile_pattern(scope, pattern->subject, subject, second);
    emit_jump(scope, pattern, DO_JUMP, 0, matched);
    label_place(scope, second);
    compile_pattern(scope, pattern->value, subject, mismatch);
    label_place(scope, matched);
}

static void compile_pattern(Scope *scope, const Node *pattern, int subject, const Label *mismatch) {
    NodeKind kind = pattern->kind;
    if (kind == NODE_NAME) {
        if (str_is(pattern->text, "_"))
            return;
        emit(scope, pattern, DO_LOAD_LOCAL, subject);
        compile_target(scope, pattern);
    } else if (kind == NODE_AS) {
        compile_pattern(scope, pattern->value, subject, mismatch);
        compile_pattern(scope, pattern->subject, subject, mismatch);
    } else if (kind == NODE_BINARY && str_is(pattern->text, "|")) {
        compile_alternatives(scope, pattern, subject, mismatch);
    } else if (kind == NODE_TUPLE || kind == NODE_DICT || kind == NODE_CALL) {
        compile_shape(scope, pattern, subject, mismatch);
    } else {
        bool is_singleton = kind == NODE_NONE || kind == NODE_TRUE || kind == NODE_FALSE;
        emit(scope, pattern, DO_LOAD_LOCAL, subject);
        compile_expression(scope, pattern);
        emit(scope, pattern, is_singleton ? DO_IS : DO_BINARY, PY_EQUAL);
        emit_jump(scope, pattern, DO_JUMP_IF, false, mismatch);
    }
}

void compile_match(Scope *scope, const Node *node) {
    Label *end = label_new(scope);
    compile_expression(scope, node->value);
    int subject = emit_stash(scope, node);
    for (size_t i = 0; i < node->items.count; i++) {
        const Node *branch = node->items.items[i];
        Label *next = label_new(scope);
        if (branch->subject->kind == NODE_NAME && !branch->value && i + 1 < node->items.count)
            compile_fail(scope, branch->subject, "name capture '%s' makes remaining patterns unreachable",
                         branch->subject->text.bytes);
        compile_pattern(scope, branch->subject, subject, next);
        if (branch->value)
            compile_branch(scope, branch->value, false, next);
        compile_statement(scope, branch->body);
        emit_jump(scope, branch, DO_JUMP, 0, end);
        label_place(scope, next);
    }
    label_place(scope, end);
}

// Each of these adds the subject's parts. False is a mismatch, unless an error is recorded.

static bool match_sequence(Vm *vm, Nodes patterns, Value *subject, Values *parts) {
    Values items = {0};
    bool is_sequence = py_is_list(subject) || py_is_tuple(subject) || value_is(subject, &range_class) ||
                       str_is(str_of(subject->cls->name), "deque");
    return is_sequence && py_to_values(vm, subject, &items) && distribute_items(vm, patterns, items, parts);
}

static bool match_mapping(Vm *vm, Nodes patterns, Value *subject, Values keys, Values *parts) {
    Value *rest = py_dict(vm);
    if (!py_is_dict(subject) || !dict_update(vm, rest, subject))
        return false;
    for (size_t i = 0; i < keys.count; i++) {
        Value *part = dict_remove(vm, rest, keys.items[i]);
        if (!part)
            return false;
        PUSH(vm->heap, *parts, part);
    }
    if (keys.count < patterns.count)
        PUSH(vm->heap, *parts, rest);
    return true;
}

// NULL with no error if the subject lacks the attribute.
static Value *positional_part(Vm *vm, Value *subject, Value *cls, size_t index) {
    const Class *builtin = py_class_of(cls);
    if (index == 0 && builtin && !builtin->module && !value_is(subject, &exception_class))
        return subject;
    Value *names = py_find_attribute(vm, cls, STR("__match_args__"));
    if (!names || !py_is_tuple(names) || index >= items_of(names).count)
        return py_raise(vm, "TypeError", "%s() does not accept so many positional sub-patterns",
                        py_type_name(subject));
    Str name = {0};
    return py_to_text(vm, items_of(names).items[index], &name) ? py_find_attribute(vm, subject, name) : NULL;
}

static bool match_class(Vm *vm, Nodes patterns, Value *subject, Value *cls, Values *parts) {
    bool is_instance = false;
    if (!py_is_instance(vm, subject, cls, &is_instance) || !is_instance)
        return false;
    for (size_t i = 0; i < patterns.count; i++) {
        const Node *pattern = patterns.items[i];
        Value *part = pattern->kind == NODE_KEYWORD ? py_find_attribute(vm, subject, pattern->text)
                                                    : positional_part(vm, subject, cls, i);
        if (!part)
            return false;
        PUSH(vm->heap, *parts, part);
    }
    return true;
}

bool do_match_shape(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    const Node *pattern = instruction->node;
    Value *shape = stack_pop(frame);
    Value *subject = py_resolve(vm, stack_pop(frame));
    Values parts = {0};
    if (!subject)
        return false;
    bool matches = pattern->kind == NODE_TUPLE ? match_sequence(vm, pattern->items, subject, &parts)
                   : pattern->kind == NODE_DICT
                       ? match_mapping(vm, pattern->items, subject, items_of(shape), &parts)
                       : match_class(vm, pattern->items, subject, shape, &parts);
    if (py_failed(vm))
        return false;
    if (!matches)
        frame->next = instruction->target->at;
    while (matches && parts.count)
        stack_push(vm, frame, parts.items[--parts.count]);
    return true;
}
