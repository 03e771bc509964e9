// Compiles statements.
#include "compiler/python/eval/compile.h"

static void compile_block(Scope *scope, const Node *node) {
    for (size_t i = 0; i < node->items.count; i++)
        compile_statement(scope, node->items.items[i]);
}

static void compile_discarded(Scope *scope, const Node *node) {
    compile_expression(scope, node->value);
    emit(scope, node, DO_POP, 0);
}

static void compile_or_nothing(Scope *scope, const Node *parent, const Node *node) {
    if (node)
        compile_expression(scope, node);
    else
        emit(scope, parent, DO_NOTHING, 0);
}

static void compile_assign(Scope *scope, const Node *node) {
    compile_expression(scope, node->value);
    for (size_t i = 0; i < node->items.count; i++) {
        if (i + 1 < node->items.count)
            emit(scope, node, DO_COPY, 0);
        compile_target(scope, node->items.items[i]);
    }
}

static void emit_in_place(Scope *scope, const Node *node) {
    compile_expression(scope, node->value);
    emit(scope, node, DO_IN_PLACE, operator_of(node->text));
}

static void compile_augmented(Scope *scope, const Node *node) {
    const Node *target = node->subject;
    if (target->kind == NODE_NAME) {
        compile_expression(scope, target);
        emit_in_place(scope, node);
        compile_target(scope, target);
    } else if (target->kind == NODE_ATTRIBUTE) {
        int name = add_attribute_name(scope, target->text);
        compile_expression(scope, target->subject);
        emit(scope, target, DO_COPY, 0);
        emit(scope, target, DO_GET_ATTRIBUTE, name);
        emit_in_place(scope, node);
        emit(scope, target, DO_SWAP, 0);
        emit(scope, target, DO_SET_ATTRIBUTE, name);
    } else {
        compile_expression(scope, target->subject);
        compile_expression(scope, target->value);
        emit(scope, target, DO_COPY, 1);
        emit(scope, target, DO_COPY, 1);
        emit(scope, target, DO_GET_ITEM, 0);
        emit_in_place(scope, node);
        emit(scope, target, DO_SET_ITEM, true);
    }
}

static void compile_annotated(Scope *scope, const Node *node) {
    if (node->value) {
        compile_expression(scope, node->value);
        compile_target(scope, node->subject);
    }
    if (scope->kind == NODE_CLASS && node->subject->kind == NODE_NAME)
        emit(scope, node, DO_ANNOTATE, add_attribute_name(scope, node->subject->text));
}

static void delete_target(Scope *scope, const Node *target) {
    if (target->kind == NODE_TUPLE || target->kind == NODE_LIST) {
        for (size_t i = 0; i < target->items.count; i++)
            delete_target(scope, target->items.items[i]);
        return;
    }
    emit(scope, target, DO_NOTHING, 0);
    compile_target(scope, target);
}

static void compile_delete(Scope *scope, const Node *node) {
    delete_target(scope, node->subject);
}

static void compile_raise(Scope *scope, const Node *node) {
    compile_or_nothing(scope, node, node->value);
    compile_or_nothing(scope, node, node->subject);
    emit(scope, node, DO_RAISE, 0);
}

static void compile_assert(Scope *scope, const Node *node) {
    Label *holds = label_new(scope);
    compile_branch(scope, node->value, true, holds);
    compile_or_nothing(scope, node, node->body);
    emit(scope, node, DO_ASSERT, 0);
    label_place(scope, holds);
}

static void emit_import(Scope *scope, const Node *node, Str name) {
    emit(scope, node, DO_IMPORT, add_constant(scope, py_str(scope->vm, name)));
}

static void compile_import(Scope *scope, const Node *node) {
    for (size_t i = 0; i < node->items.count; i++) {
        const Node *alias = node->items.items[i];
        Str variable = alias_variable(alias);
        emit_import(scope, alias, alias->text);
        // `import a.b` binds `a`.
        if (!alias->subject && variable.length < alias->text.length) {
            emit(scope, alias, DO_POP, 0);
            emit_import(scope, alias, variable);
        }
        emit_store(scope, alias, variable);
    }
}

static void compile_import_from(Scope *scope, const Node *node) {
    // Its one feature that is not yet the rule keeps annotations from being evaluated, and they never are.
    if (str_is(node->text, "__future__"))
        return;
    emit_import(scope, node, node->text);
    if (!node->items.count && scope->outer)
        compile_fail(scope, node, "import * only allowed at module level");
    if (!node->items.count)
        emit(scope, node, DO_IMPORT_ALL, 0);
    for (size_t i = 0; i < node->items.count; i++) {
        const Node *alias = node->items.items[i];
        emit(scope, alias, DO_IMPORT_NAME, add_constant(scope, py_str(scope->vm, alias->text)));
        emit_store(scope, alias, alias_variable(alias));
    }
    emit(scope, node, DO_POP, 0);
}

static void compile_if(Scope *scope, const Node *node) {
    Label *otherwise = label_new(scope);
    Label *end = label_new(scope);
    compile_branch(scope, node->value, false, otherwise);
    compile_statement(scope, node->body);
    if (node->otherwise)
        emit_jump(scope, node, DO_JUMP, 0, end);
    label_place(scope, otherwise);
    compile_statement(scope, node->otherwise);
    label_place(scope, end);
}

static void enter_block(Scope *scope, Exit *exit) {
    exit->outer = scope->exits;
    exit->outer_region = scope->region;
    scope->exits = exit;
}

static void leave_block(Scope *scope) {
    scope->region = scope->exits->outer_region;
    scope->exits = scope->exits->outer;
}

static void compile_loop(Scope *scope, const Node *node) {
    Exit loop = {EXIT_LOOP, .next_turn = label_new(scope), .end = label_new(scope)};
    Label *exhausted = label_new(scope);
    if (node->kind == NODE_FOR) {
        emit_jump(scope, node, DO_SKIP_DRAWING, 0, exhausted);
        compile_expression(scope, node->value);
        emit(scope, node->value, DO_ITERATE, 0);
        int iterator = emit_stash(scope, node);
        label_place(scope, loop.next_turn);
        emit(scope, node, DO_LOAD_LOCAL, iterator);
        emit_jump(scope, node->value, DO_NEXT, 0, exhausted);
        compile_target(scope, node->subject);
    } else {
        label_place(scope, loop.next_turn);
        compile_branch(scope, node->value, false, exhausted);
    }
    enter_block(scope, &loop);
    compile_statement(scope, node->body);
    leave_block(scope);
    emit_jump(scope, node, DO_JUMP, 0, loop.next_turn);
    label_place(scope, exhausted);
    compile_statement(scope, node->otherwise);
    label_place(scope, loop.end);
}

// What leaving a block without an exception does.
static void emit_cleanup(Scope *scope, const Exit *exit) {
    switch (exit->kind) {
    case EXIT_LOOP:
        break;
    case EXIT_FINALLY:
        compile_statement(scope, exit->node);
        break;
    case EXIT_WITH:
        emit(scope, exit->node, DO_LOAD_LOCAL, exit->manager);
        emit(scope, exit->node, DO_NOTHING, 0);
        emit(scope, exit->node, DO_EXIT, 0);
        emit(scope, exit->node, DO_POP, 0);
        break;
    case EXIT_HANDLER:
        emit_constant(scope, exit->node, scope->vm->none);
        compile_target(scope, exit->node);
        delete_target(scope, exit->node);
        break;
    }
}

// Cleans up after each block inside `kept`. The caller then puts the scope's exits and region back.
static void unwind_to(Scope *scope, const Exit *kept) {
    while (scope->exits != kept) {
        const Exit *exit = scope->exits;
        leave_block(scope);
        emit_cleanup(scope, exit);
    }
}

static void compile_loop_jump(Scope *scope, const Node *node) {
    Exit *exits = scope->exits;
    const Region *region = scope->region;
    const Exit *loop = exits;
    while (loop && loop->kind != EXIT_LOOP)
        loop = loop->outer;
    if (!loop) {
        compile_fail(scope, node, "'%.*s' outside loop", STR_ARGS(node_source(node)));
        return;
    }
    unwind_to(scope, loop);
    emit_jump(scope, node, DO_JUMP, 0, node->kind == NODE_BREAK ? loop->end : loop->next_turn);
    scope->exits = exits;
    scope->region = region;
}

static void compile_return(Scope *scope, const Node *node) {
    Exit *exits = scope->exits;
    const Region *region = scope->region;
    if (scope->kind != NODE_FUNCTION)
        compile_fail(scope, node, "'return' outside function");
    compile_optional(scope, node, node->value);
    if (exits) {
        int result = emit_stash(scope, node);
        unwind_to(scope, NULL);
        emit(scope, node, DO_LOAD_LOCAL, result);
    }
    emit(scope, node, DO_RETURN, 0);
    scope->exits = exits;
    scope->region = region;
}

static Region *enter_region(Scope *scope) {
    Region *region = NEW(scope->arena, Region);
    *region = (Region){scope->region, scope->region->handler, scope->region->handled, NO_SLOT};
    scope->region = region;
    return region;
}

// Starts the code that gets an exception, and returns the exception's slot.
static int begin_handler(Scope *scope, const Node *node, Label *handler) {
    label_place(scope, handler);
    int exception = emit_stash(scope, node);
    enter_region(scope)->handled = exception;
    return exception;
}

// Raises the exception again.
static void end_handler(Scope *scope, const Node *node) {
    emit(scope, node, DO_NOTHING, 0);
    emit(scope, node, DO_NOTHING, 0);
    emit(scope, node, DO_RAISE, 0);
    scope->region = scope->region->outer;
}

// The code between this and `end_protected` is cleaned up after, however it is left.
static void begin_protected(Scope *scope, Exit *exit) {
    exit->handler = label_new(scope);
    enter_block(scope, exit);
    Region *region = enter_region(scope);
    region->handler = exit->handler;
    if (exit->kind == EXIT_WITH)
        region->manager = exit->manager;
}

static void end_protected(Scope *scope) {
    const Exit *exit = scope->exits;
    Label *end = label_new(scope);
    leave_block(scope);
    emit_cleanup(scope, exit);
    emit_jump(scope, exit->node, DO_JUMP, 0, end);
    int exception = begin_handler(scope, exit->node, exit->handler);
    if (exit->kind == EXIT_WITH) {
        emit(scope, exit->node, DO_LOAD_LOCAL, exit->manager);
        emit(scope, exit->node, DO_LOAD_LOCAL, exception);
        emit(scope, exit->node, DO_EXIT, 0);
        emit_jump(scope, exit->node, DO_JUMP_IF, true, end);
    } else {
        emit_cleanup(scope, exit);
    }
    end_handler(scope, exit->node);
    label_place(scope, end);
}

static void compile_handler(Scope *scope, const Node *handler, int exception, const Label *end) {
    Label *next = label_new(scope);
    if (handler->value) {
        emit(scope, handler, DO_LOAD_LOCAL, exception);
        compile_expression(scope, handler->value);
        emit(scope, handler->value, DO_CATCHES, 0);
        emit_jump(scope, handler, DO_JUMP_IF, false, next);
    }
    Exit named = {EXIT_HANDLER, handler->subject};
    if (handler->subject) {
        emit(scope, handler, DO_LOAD_LOCAL, exception);
        compile_target(scope, handler->subject);
        begin_protected(scope, &named);
    }
    compile_statement(scope, handler->body);
    if (handler->subject)
        end_protected(scope);
    emit_jump(scope, handler, DO_JUMP, 0, end);
    label_place(scope, next);
}

static void compile_try_except(Scope *scope, const Node *node) {
    Label *handlers = label_new(scope);
    Label *end = label_new(scope);
    Region *region = enter_region(scope);
    region->handler = handlers;
    region->catcher = node;
    compile_statement(scope, node->body);
    scope->region = region->outer;
    compile_statement(scope, node->otherwise);
    emit_jump(scope, node, DO_JUMP, 0, end);
    int exception = begin_handler(scope, node, handlers);
    for (size_t i = 0; i < node->items.count; i++)
        compile_handler(scope, node->items.items[i], exception, end);
    end_handler(scope, node);
    label_place(scope, end);
}

static void compile_try(Scope *scope, const Node *node) {
    Exit finally = {EXIT_FINALLY, node->cleanup};
    if (node->cleanup)
        begin_protected(scope, &finally);
    if (node->items.count)
        compile_try_except(scope, node);
    else
        compile_statement(scope, node->body);
    if (node->cleanup)
        end_protected(scope);
}

static void compile_with(Scope *scope, const Node *node) {
    Exit *exits = NEW_ARRAY(scope->vm->heap, Exit, node->items.count);
    for (size_t i = 0; i < node->items.count; i++) {
        const Node *item = node->items.items[i];
        compile_expression(scope, item->value);
        emit(scope, item, DO_COPY, 0);
        exits[i] = (Exit){EXIT_WITH, item->value, emit_stash(scope, item)};
        emit(scope, item->value, DO_ENTER, 0);
        begin_protected(scope, &exits[i]);
        if (item->subject)
            compile_target(scope, item->subject);
        else
            emit(scope, item, DO_POP, 0);
    }
    compile_statement(scope, node->body);
    for (size_t i = 0; i < node->items.count; i++)
        end_protected(scope);
}

static void compile_definition(Scope *scope, const Node *node) {
    Nodes decorators = node->kind == NODE_DECORATED ? node->items : (Nodes){0};
    const Node *definition = decorators.count ? node->body : node;
    for (size_t i = 0; i < decorators.count; i++)
        compile_expression(scope, decorators.items[i]);
    compile_function(scope, definition);
    if (definition->kind == NODE_CLASS) {
        compile_expanded_arguments(scope, definition);
        emit(scope, definition, DO_CLASS, 0);
    }
    for (size_t i = 0; i < decorators.count; i++)
        emit(scope, node, DO_CALL, 1);
    emit_store(scope, definition, definition->text);
}

// `node` may be NULL.
void compile_statement(Scope *scope, const Node *node) {
    // Those that are left out need no code.
    static void (*const compilers[])(Scope * scope, const Node *node) = {
        [NODE_UNSUPPORTED] = compile_expression,
        [NODE_BLOCK] = compile_block,
        [NODE_EXPRESSION] = compile_discarded,
        [NODE_ASSIGN] = compile_assign,
        [NODE_AUGMENTED] = compile_augmented,
        [NODE_ANNOTATED] = compile_annotated,
        [NODE_DELETE] = compile_delete,
        [NODE_BREAK] = compile_loop_jump,
        [NODE_CONTINUE] = compile_loop_jump,
        [NODE_RETURN] = compile_return,
        [NODE_RAISE] = compile_raise,
        [NODE_ASSERT] = compile_assert,
        [NODE_IMPORT] = compile_import,
        [NODE_IMPORT_FROM] = compile_import_from,
        [NODE_IF] = compile_if,
        [NODE_WHILE] = compile_loop,
        [NODE_FOR] = compile_loop,
        [NODE_TRY] = compile_try,
        [NODE_WITH] = compile_with,
        [NODE_MATCH] = compile_match,
        [NODE_FUNCTION] = compile_definition,
        [NODE_CLASS] = compile_definition,
        [NODE_DECORATED] = compile_definition,
    };
    if (node && compilers[node->kind] && !py_failed(scope->vm))
        compilers[node->kind](scope, node);
}
