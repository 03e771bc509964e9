// Compiles modules and functions, and appends instructions for the rest of the compiler.
#include "compiler/python/eval/compile.h"

enum {
    INSTRUCTIONS_PER_BYTE = 16,
    SPARE_INSTRUCTIONS = 10000,
};

static const Region outermost_region = {.handled = NO_SLOT, .manager = NO_SLOT};

void emit_jump(Scope *scope, const Node *node, Opcode opcode, int operand, const Label *target) {
    if (*scope->budget == 0) {
        scope->vm->context->at = node->focus;
        refuse(scope->vm->context, "finally blocks nested so deeply");
        return;
    }
    --*scope->budget;
    PUSH(scope->arena, scope->code->instructions,
         (Instruction){opcode, operand, target, scope->region, node});
}

void emit(Scope *scope, const Node *node, Opcode opcode, int operand) {
    emit_jump(scope, node, opcode, operand, NULL);
}

int add_constant(Scope *scope, Value *value) {
    PUSH(scope->vm->heap, scope->code->constants, value);
    return (int)scope->code->constants.count - 1;
}

void emit_constant(Scope *scope, const Node *node, Value *value) {
    emit(scope, node, DO_CONSTANT, add_constant(scope, value));
}

int add_attribute_name(Scope *scope, Str name) {
    Str owner = scope->class_name;
    while (str_starts_with(owner, STR("_")))
        owner = str_slice(owner, 1, owner.length);
    if (owner.length && str_starts_with(name, STR("__")) && !str_ends_with(name, STR("__")))
        return add_constant(scope, py_strf(scope->vm, "_%.*s%.*s", STR_ARGS(owner), STR_ARGS(name)));
    return add_constant(scope, py_str(scope->vm, name));
}

int add_slot(Scope *scope, Str name) {
    PUSH(scope->arena, scope->code->slots, name);
    return (int)scope->code->slots.count - 1;
}

int emit_stash(Scope *scope, const Node *node) {
    int slot = add_slot(scope, STR(""));
    emit(scope, node, DO_STORE_LOCAL, slot);
    return slot;
}

Label *label_new(Scope *scope) {
    return NEW(scope->arena, Label);
}

void label_place(Scope *scope, Label *label) {
    label->at = scope->code->instructions.count;
}

void compile_fail(Scope *scope, const Node *node, const char *format, ...) {
    Text message = {scope->vm->heap};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    scope->vm->context->at = node->focus;
    fail(scope->vm->context, "SyntaxError", "%s", text_str(&message).bytes);
}

static Str expand_tabs(Arena *arena, Str text) {
    Text out = {arena};
    size_t column = 0;
    for (size_t at = 0; at < text.length;) {
        int32_t rune = utf8_next(text, &at);
        size_t width = rune == '\t' ? 8 - column % 8 : 1;
        if (rune == '\t')
            text_repeat(&out, ' ', width);
        else
            text_add_rune(&out, rune);
        column = rune == '\n' ? 0 : column + width;
    }
    return text_str(&out);
}

static size_t count_spaces(Str text, size_t from) {
    size_t end = from;
    while (end < text.length && text.bytes[end] == ' ')
        end++;
    return end - from;
}

// As Python 3.13 does, removes the indentation that the lines after the first have in common.
static Value *dedent(Vm *vm, Str raw) {
    Str text = expand_tabs(vm->heap, raw);
    size_t margin = SIZE_MAX;
    for (size_t i = 0; i < text.length; i++) {
        size_t spaces = text.bytes[i] == '\n' ? count_spaces(text, i + 1) : SIZE_MAX;
        if (spaces < margin && i + 1 + spaces < text.length && text.bytes[i + 1 + spaces] != '\n')
            margin = spaces;
    }
    Text out = {vm->heap};
    for (size_t i = count_spaces(text, 0); i < text.length; i++) {
        text_add_byte(&out, text.bytes[i]);
        if (text.bytes[i] == '\n' && margin != SIZE_MAX) {
            size_t spaces = count_spaces(text, i + 1);
            i += spaces < margin ? spaces : margin;
        }
    }
    return py_str(vm, text_str(&out));
}

static Value *find_docstring(Vm *vm, const Node *block) {
    const Node *first = block->items.count ? block->items.items[0] : NULL;
    if (first && first->kind == NODE_EXPRESSION && first->value->kind == NODE_STRING)
        return dedent(vm, first->value->text);
    return vm->none;
}

static void compile_block_body(Scope *scope, const Node *block) {
    scope->code->doc = find_docstring(scope->vm, block);
    scope_declare(scope, block);
    compile_statement(scope, block);
    emit_constant(scope, block, scope->vm->none);
}

static void compile_body(Scope *scope, const Node *node) {
    for (size_t i = 0; i < scope->code->parameters.count; i++)
        scope_declare_name(scope, scope->code->parameters.items[i]->text);
    if (node->kind == NODE_LAMBDA) {
        scope_declare(scope, node->body);
        compile_expression(scope, node->body);
    } else if (node->kind == NODE_GENERATOR_OF) {
        scope->code->is_generator = true;
        emit_load(scope, node, STR(".iterator"));
        compile_clauses(scope, node);
        emit_constant(scope, node, scope->vm->none);
    } else {
        // This takes the first slot, where `do_class` puts the class for `super()` to find.
        if (node->kind == NODE_CLASS)
            scope_declare_name(scope, STR("__class__"));
        compile_block_body(scope, node->body);
    }
    emit(scope, node, DO_RETURN, 0);
}

static Code *code_new(Scope *outer, const Node *node) {
    Code *code = NEW(outer->vm->heap, Code);
    code->module = outer->code->module;
    code->doc = outer->vm->none;
    code->name = node->text.length           ? node->text
                 : node->kind == NODE_LAMBDA ? STR("<lambda>")
                                             : STR("<genexpr>");
    code->qualified_name = code->name;
    if (outer->outer)
        code->qualified_name =
            str_of(arena_printf(outer->arena, "%s%s.%s", outer->code->qualified_name.bytes,
                                outer->kind == NODE_CLASS ? "" : ".<locals>", code->name.bytes));
    if (node->kind == NODE_FUNCTION || node->kind == NODE_LAMBDA)
        code->parameters = node->items;
    return code;
}

void compile_function(Scope *scope, const Node *node) {
    Code *code = code_new(scope, node);
    for (size_t i = 0; i < code->parameters.count; i++)
        if (code->parameters.items[i]->value)
            compile_expression(scope, code->parameters.items[i]->value);
    Scope inner = {scope->vm,
                   scope->arena,
                   scope,
                   node->kind,
                   code,
                   .region = &outermost_region,
                   .class_name = node->kind == NODE_CLASS ? node->text : scope->class_name,
                   .budget = scope->budget};
    compile_body(&inner, node);
    for (size_t i = 0; i < code->captures.count; i++)
        emit(scope, node, DO_CAPTURE, code->captures.items[i].outer_slot);
    PUSH(scope->vm->heap, scope->code->nested, code);
    emit(scope, node, DO_FUNCTION, (int)scope->code->nested.count - 1);
}

// The statements but the last, and then that one's value.
static void compile_block_value(Scope *scope, const Node *block) {
    Node others = *block;
    const Node *last = others.items.items[--others.items.count];
    scope_declare(scope, block);
    compile_statement(scope, &others);
    compile_expression(scope, last->value);
}

Code *compile_module(Vm *vm, ModuleValue *module, const Node *root, size_t size, bool gives_value) {
    Arena *arena = &vm->context->arena;
    Code *code = NEW(vm->heap, Code);
    *code = (Code){STR("<module>"), STR("<module>"), .module = module};
    size_t budget = size * INSTRUCTIONS_PER_BYTE + SPARE_INSTRUCTIONS;
    Scope scope = {vm, arena, NULL, NODE_BLOCK, code, .region = &outermost_region, .budget = &budget};
    Nodes statements = root->items;
    if (gives_value && statements.count && statements.items[statements.count - 1]->kind == NODE_EXPRESSION)
        compile_block_value(&scope, root);
    else
        compile_block_body(&scope, root);
    emit(&scope, root, DO_RETURN, 0);
    return py_failed(vm) ? NULL : code;
}
