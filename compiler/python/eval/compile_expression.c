// Compiles expressions, and the targets of assignments.
#include "compiler/python/eval/compile.h"

Operator operator_of(Str symbol) {
    Operator op = PY_ADD;
    while (op < PY_GREATER_EQUAL && !str_is(symbol, operator_symbol(op)))
        op++;
    return op;
}

void compile_optional(Scope *scope, const Node *parent, const Node *node) {
    if (node)
        compile_expression(scope, node);
    else
        emit_constant(scope, parent, scope->vm->none);
}

// Each operand's truth is asked once, which matters where asking splits a trace in two.
void compile_branch(Scope *scope, const Node *node, bool truth, const Label *target) {
    if (node->kind == NODE_NOT) {
        compile_branch(scope, node->value, !truth, target);
    } else if (node->kind == NODE_AND || node->kind == NODE_OR) {
        bool decisive = node->kind == NODE_OR;
        Label *after = label_new(scope);
        compile_branch(scope, node->subject, decisive, decisive == truth ? target : after);
        compile_branch(scope, node->value, truth, target);
        label_place(scope, after);
    } else {
        compile_expression(scope, node);
        emit_jump(scope, node, DO_JUMP_IF, truth, target);
    }
}

// Compiles an operand of a chain of `and`s, or of `or`s, that ends at `end`.
static void compile_chain_link(Scope *scope, const Node *node, NodeKind kind, const Label *end) {
    if (node->kind != kind) {
        compile_expression(scope, node);
        return;
    }
    compile_chain_link(scope, node->subject, kind, end);
    emit_jump(scope, node->subject, DO_KEEP_IF, kind == NODE_OR, end);
    compile_expression(scope, node->value);
}

static void compile_logic(Scope *scope, const Node *node) {
    Label *end = label_new(scope);
    compile_chain_link(scope, node, node->kind, end);
    label_place(scope, end);
}

static void compile_conditional(Scope *scope, const Node *node) {
    Label *otherwise = label_new(scope);
    Label *end = label_new(scope);
    compile_branch(scope, node->value, false, otherwise);
    compile_expression(scope, node->body);
    emit_jump(scope, node, DO_JUMP, 0, end);
    label_place(scope, otherwise);
    compile_expression(scope, node->otherwise);
    label_place(scope, end);
}

static void emit_comparison(Scope *scope, const Node *node, Str symbol) {
    if (str_starts_with(symbol, STR("is")))
        emit(scope, node, DO_IS, 0);
    else if (str_ends_with(symbol, STR("in")))
        emit(scope, node, DO_IN, 0);
    else
        emit(scope, node, DO_BINARY, operator_of(symbol));
    if (str_find(symbol, STR("not"), 0) >= 0)
        emit(scope, node, DO_NOT, 0);
}

static void compile_compare(Scope *scope, const Node *node) {
    Label *end = label_new(scope);
    compile_expression(scope, node->subject);
    for (size_t i = 0; i < node->items.count; i++) {
        const Node *comparison = node->items.items[i];
        compile_expression(scope, comparison->value);
        if (i + 1 == node->items.count) {
            emit_comparison(scope, node, comparison->text);
            break;
        }
        emit(scope, node, DO_COPY, 0);
        int middle = emit_stash(scope, node);
        emit_comparison(scope, node, comparison->text);
        emit_jump(scope, node, DO_KEEP_IF, false, end);
        emit(scope, node, DO_LOAD_LOCAL, middle);
    }
    label_place(scope, end);
}

static bool is_named(const Node *argument) {
    return argument->kind == NODE_KEYWORD || argument->kind == NODE_DOUBLE_STAR;
}

// Pushes a list of the node's items, leaving out any that are keyword arguments.
static void compile_list(Scope *scope, const Node *node) {
    Nodes items = node->items;
    size_t plain = 0;
    while (plain < items.count && items.items[plain]->kind != NODE_STAR && !is_named(items.items[plain]))
        compile_expression(scope, items.items[plain++]);
    emit(scope, node, DO_LIST, (int)plain);
    for (size_t i = plain; i < items.count; i++) {
        const Node *item = items.items[i];
        if (is_named(item))
            continue;
        compile_expression(scope, item->kind == NODE_STAR ? item->value : item);
        emit(scope, item, item->kind == NODE_STAR ? DO_EXTEND : DO_APPEND, 0);
    }
}

static bool is_constant(const Node *node) {
    if (node->kind == NODE_UNARY)
        return is_constant(node->value);
    return node->kind >= NODE_INT && node->kind <= NODE_ELLIPSIS;
}

static void compile_set(Scope *scope, const Node *node) {
    bool is_folded = node->items.count > 2;
    for (size_t i = 0; i < node->items.count; i++)
        is_folded &= is_constant(node->items.items[i]);
    compile_list(scope, node);
    emit(scope, node, DO_TO_SET, is_folded);
}

// Adds a PAIR or a DOUBLE_STAR to the dict on the stack.
static void compile_entry(Scope *scope, const Node *entry) {
    if (entry->subject)
        compile_expression(scope, entry->subject);
    compile_expression(scope, entry->value);
    emit(scope, entry, entry->subject ? DO_PUT : DO_MERGE, 0);
}

static void compile_dict(Scope *scope, const Node *node) {
    emit(scope, node, DO_DICT, 0);
    for (size_t i = 0; i < node->items.count; i++)
        compile_entry(scope, node->items.items[i]);
}

void compile_expanded_arguments(Scope *scope, const Node *call) {
    compile_list(scope, call);
    emit(scope, call, DO_DICT, 0);
    for (size_t i = 0; i < call->items.count; i++) {
        const Node *item = call->items.items[i];
        if (!is_named(item))
            continue;
        if (item->kind == NODE_KEYWORD) {
            emit(scope, item, DO_DICT, 0);
            emit_constant(scope, item, py_str(scope->vm, item->text));
        }
        compile_expression(scope, item->value);
        if (item->kind == NODE_KEYWORD)
            emit(scope, item, DO_PUT, 0);
        emit(scope, item, DO_MERGE, true);
    }
}

static void compile_call(Scope *scope, const Node *node) {
    compile_expression(scope, node->subject);
    for (size_t i = 0; i < node->items.count; i++) {
        if (node->items.items[i]->kind == NODE_STAR || node->items.items[i]->kind == NODE_DOUBLE_STAR) {
            compile_expanded_arguments(scope, node);
            emit(scope, node, DO_CALL_EXPANDED, 0);
            return;
        }
    }
    for (size_t i = 0; i < node->items.count; i++) {
        const Node *item = node->items.items[i];
        compile_expression(scope, item->kind == NODE_KEYWORD ? item->value : item);
    }
    emit(scope, node, DO_CALL, (int)node->items.count);
}

static void compile_element(Scope *scope, const Node *comprehension) {
    const Node *element = comprehension->value;
    if (comprehension->kind == NODE_DICT_OF) {
        compile_entry(scope, element);
        return;
    }
    compile_expression(scope, element);
    if (comprehension->kind == NODE_GENERATOR_OF) {
        emit(scope, element, DO_YIELD, 0);
        emit(scope, element, DO_RESUME, 0);
        emit(scope, element, DO_POP, 0);
    } else {
        emit(scope, element, DO_APPEND, 0);
    }
}

static void reset_loop_variables(Scope *scope, const Node *node, size_t first) {
    for (size_t i = first; i < scope->loop_variables.count; i++)
        emit(scope, node, DO_RESET_LOCAL, scope->loop_variables.items[i].slot);
}

static void compile_iterator(Scope *scope, const Node *iterable) {
    compile_expression(scope, iterable);
    emit(scope, iterable, DO_ITERATE, 0);
}

void compile_clauses(Scope *scope, const Node *comprehension) {
    Nodes clauses = comprehension->items;
    size_t outer_count = scope->loop_variables.count;
    for (size_t i = 0; i < clauses.count; i++)
        scope_declare_loop_variables(scope, clauses.items[i]->subject);
    reset_loop_variables(scope, comprehension, outer_count);
    Label *end = label_new(scope);
    Label *next_turn = end;
    for (size_t i = 0; i < clauses.count; i++) {
        const Node *clause = clauses.items[i];
        if (i)
            compile_iterator(scope, clause->value);
        int iterator = emit_stash(scope, clause);
        const Label *exhausted = next_turn;
        next_turn = label_new(scope);
        label_place(scope, next_turn);
        emit(scope, clause, DO_LOAD_LOCAL, iterator);
        emit_jump(scope, clause->value, DO_NEXT, 0, exhausted);
        compile_target(scope, clause->subject);
        for (size_t j = 0; j < clause->items.count; j++)
            compile_branch(scope, clause->items.items[j], false, next_turn);
    }
    compile_element(scope, comprehension);
    emit_jump(scope, comprehension, DO_JUMP, 0, next_turn);
    label_place(scope, end);
    reset_loop_variables(scope, comprehension, outer_count);
    scope->loop_variables.count = outer_count;
}

static void compile_comprehension(Scope *scope, const Node *node) {
    emit(scope, node, node->kind == NODE_DICT_OF ? DO_DICT : DO_LIST, 0);
    compile_iterator(scope, node->items.items[0]->value);
    compile_clauses(scope, node);
    if (node->kind == NODE_SET_OF)
        emit(scope, node, DO_TO_SET, false);
}

// The first iterable is evaluated at once, and reaches the generator as a captured variable.
static void compile_generator(Scope *scope, const Node *node) {
    compile_iterator(scope, node->items.items[0]->value);
    int slot = add_slot(scope, STR(""));
    emit(scope, node, DO_STORE_LOCAL, slot);
    PUSH(scope->arena, scope->loop_variables, (Binding){STR(".iterator"), slot});
    compile_function(scope, node);
    scope->loop_variables.count--;
    emit(scope, node, DO_RESET_LOCAL, slot);
    emit(scope, node, DO_CALL, 0);
}

static void compile_yield(Scope *scope, const Node *node) {
    if ((scope->kind != NODE_FUNCTION && scope->kind != NODE_LAMBDA) || scope->loop_variables.count)
        compile_fail(scope, node, "'yield' outside function");
    scope->code->is_generator = true;
    if (node->kind == NODE_YIELD_FROM) {
        compile_iterator(scope, node->value);
        emit(scope, node, DO_DELEGATE, 0);
        return;
    }
    compile_optional(scope, node, node->value);
    emit(scope, node, DO_YIELD, 0);
    emit(scope, node, DO_RESUME, 0);
}

static void compile_fstring(Scope *scope, const Node *node) {
    for (size_t i = 0; i < node->items.count; i++)
        compile_expression(scope, node->items.items[i]);
    emit(scope, node, DO_JOIN, (int)node->items.count);
}

static Value *literal_value(Scope *scope, const Node *node) {
    Vm *vm = scope->vm;
    switch (node->kind) {
    case NODE_INT:
        return py_int(vm, node->integer);
    case NODE_FLOAT:
        return py_float(vm, node->real);
    case NODE_STRING:
        scope_note_quoted_names(scope, node->text);
        return py_str(vm, node->text);
    case NODE_BYTES:
        return py_bytes(vm, node->text);
    case NODE_NONE:
        return vm->none;
    case NODE_TRUE:
        return vm->true_value;
    case NODE_FALSE:
        return vm->false_value;
    default:
        return vm->ellipsis;
    }
}

// Pushes the subject and the value, where the node has them, and then emits the operation.
static void compile_operation(Scope *scope, const Node *node, Opcode opcode, int operand) {
    if (node->subject)
        compile_expression(scope, node->subject);
    if (node->value)
        compile_expression(scope, node->value);
    emit(scope, node, opcode, operand);
}

static UnaryOperator unary_operator_of(Str symbol) {
    return str_is(symbol, "-") ? PY_NEGATE : str_is(symbol, "+") ? PY_PLUS : PY_INVERT;
}

static void compile_simple_expression(Scope *scope, const Node *node) {
    switch (node->kind) {
    case NODE_UNSUPPORTED:
        emit(scope, node, DO_REFUSE, 0);
        break;
    case NODE_NAME:
        emit_load(scope, node, node->text);
        break;
    case NODE_UNARY:
        compile_operation(scope, node, DO_UNARY, unary_operator_of(node->text));
        break;
    case NODE_NOT:
        compile_operation(scope, node, DO_NOT, 0);
        break;
    case NODE_BINARY:
        compile_operation(scope, node, DO_BINARY, operator_of(node->text));
        break;
    case NODE_ATTRIBUTE:
        compile_operation(scope, node, DO_GET_ATTRIBUTE, add_attribute_name(scope, node->text));
        break;
    case NODE_SUBSCRIPT:
        compile_operation(scope, node, DO_GET_ITEM, 0);
        break;
    case NODE_STAR:
        compile_fail(scope, node, "can't use starred expression here");
        break;
    default:
        emit_constant(scope, node, literal_value(scope, node));
    }
}

static void compile_tuple(Scope *scope, const Node *node) {
    compile_list(scope, node);
    emit(scope, node, DO_TO_TUPLE, 0);
}

static void compile_field(Scope *scope, const Node *node) {
    compile_expression(scope, node->value);
    compile_optional(scope, node, node->body);
    emit(scope, node, DO_FORMAT, (int)node->integer);
}

static void compile_slice(Scope *scope, const Node *node) {
    compile_optional(scope, node, node->subject);
    compile_optional(scope, node, node->value);
    compile_optional(scope, node, node->body);
    emit(scope, node, DO_SLICE, 0);
}

static void compile_walrus(Scope *scope, const Node *node) {
    compile_expression(scope, node->value);
    emit(scope, node, DO_COPY, 0);
    compile_target(scope, node->subject);
}

void compile_expression(Scope *scope, const Node *node) {
    static void (*const compilers[])(Scope * scope, const Node *node) = {
        [NODE_FSTRING] = compile_fstring,
        [NODE_FIELD] = compile_field,
        [NODE_TUPLE] = compile_tuple,
        [NODE_LIST] = compile_list,
        [NODE_SET] = compile_set,
        [NODE_DICT] = compile_dict,
        [NODE_AND] = compile_logic,
        [NODE_OR] = compile_logic,
        [NODE_COMPARE] = compile_compare,
        [NODE_CONDITIONAL] = compile_conditional,
        [NODE_WALRUS] = compile_walrus,
        [NODE_SLICE] = compile_slice,
        [NODE_CALL] = compile_call,
        [NODE_LAMBDA] = compile_function,
        [NODE_LIST_OF] = compile_comprehension,
        [NODE_SET_OF] = compile_comprehension,
        [NODE_DICT_OF] = compile_comprehension,
        [NODE_GENERATOR_OF] = compile_generator,
        [NODE_YIELD] = compile_yield,
        [NODE_YIELD_FROM] = compile_yield,
    };
    if (compilers[node->kind])
        compilers[node->kind](scope, node);
    else
        compile_simple_expression(scope, node);
}

void compile_target(Scope *scope, const Node *target) {
    if (target->kind == NODE_NAME) {
        emit_store(scope, target, target->text);
    } else if (target->kind == NODE_ATTRIBUTE) {
        compile_operation(scope, target, DO_SET_ATTRIBUTE, add_attribute_name(scope, target->text));
    } else if (target->kind == NODE_SUBSCRIPT) {
        compile_operation(scope, target, DO_SET_ITEM, false);
    } else {
        emit(scope, target, DO_UNPACK, 0);
        for (size_t i = 0; i < target->items.count; i++) {
            const Node *item = target->items.items[i];
            compile_target(scope, item->kind == NODE_STAR ? item->value : item);
        }
    }
}
