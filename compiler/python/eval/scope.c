// Decides which variable each name means.
#include "compiler/python/eval/compile.h"

#include <unicode/uchar.h>

static const Binding *find_binding(Bindings bindings, Str name) {
    for (size_t i = bindings.count; i-- > 0;)
        if (str_equal(bindings.items[i].name, name))
            return &bindings.items[i];
    return NULL;
}

// Returns the name's slot, capturing it from the code around if need be; NO_SLOT for a global.
static int resolve(Scope *scope, Str name) {
    const Binding *binding = find_binding(scope->loop_variables, name);
    if (!binding)
        binding = find_binding(scope->bindings, name);
    if (binding)
        return binding->slot;
    int outer_slot = scope->outer ? resolve(scope->outer, name) : NO_SLOT;
    if (outer_slot == NO_SLOT)
        return NO_SLOT;
    int slot = add_slot(scope, name);
    PUSH(scope->arena, scope->code->captures, (Capture){outer_slot, slot});
    PUSH(scope->arena, scope->bindings, (Binding){name, slot, .is_inherited = true});
    return slot;
}

void scope_declare_name(Scope *scope, Str name) {
    if (!find_binding(scope->bindings, name))
        PUSH(scope->arena, scope->bindings, (Binding){name, add_slot(scope, name)});
}

static void declare_shared(Scope *scope, const Node *name, bool is_global) {
    const Binding *earlier = find_binding(scope->bindings, name->text);
    if (earlier && earlier->slot != NO_SLOT && (size_t)earlier->slot < scope->code->parameters.count)
        compile_fail(scope, name, "name '%s' is parameter and %s", name->text.bytes,
                     is_global ? "global" : "nonlocal");
    int slot = is_global ? NO_SLOT : resolve(scope, name->text);
    if (!is_global && slot == NO_SLOT)
        compile_fail(scope, name, "no binding for nonlocal '%s' found", name->text.bytes);
    PUSH(scope->arena, scope->bindings, (Binding){name->text, slot});
}

static bool declare_globals_and_nonlocals(const Node *node, void *user) {
    if (node->kind == NODE_FUNCTION || node->kind == NODE_CLASS)
        return true;
    if (node->kind != NODE_GLOBAL && node->kind != NODE_NONLOCAL)
        return node_each_child(node, declare_globals_and_nonlocals, user);
    for (size_t i = 0; i < node->items.count; i++)
        declare_shared(user, node->items.items[i], node->kind == NODE_GLOBAL);
    return true;
}

// Calls `declare` on each name that a target or a pattern binds.
static void each_bound_name(Scope *scope, const Node *target, void (*declare)(Scope *scope, Str name)) {
    if (!target || target->kind == NODE_ATTRIBUTE || target->kind == NODE_SUBSCRIPT)
        return;
    if (target->kind == NODE_NAME)
        declare(scope, target->text);
    if (target->kind == NODE_AS)
        each_bound_name(scope, target->subject, declare);
    each_bound_name(scope, target->value, declare);
    for (size_t i = 0; i < target->items.count; i++)
        each_bound_name(scope, target->items.items[i], declare);
}

Str alias_variable(const Node *alias) {
    if (alias->subject)
        return alias->subject->text;
    ptrdiff_t dot = str_find(alias->text, STR("."), 0);
    return dot < 0 ? alias->text : str_slice(alias->text, 0, dot);
}

static bool declare_locals(const Node *node, void *user) {
    Scope *scope = user;
    NodeKind kind = node->kind;
    if (kind == NODE_FUNCTION || kind == NODE_CLASS)
        scope_declare_name(scope, node->text);
    if (kind == NODE_FUNCTION || kind == NODE_CLASS || kind == NODE_LAMBDA) {
        for (size_t i = 0; i < node->items.count; i++)
            declare_locals(node->items.items[i], scope);
        return true;
    }
    if (kind == NODE_ALIAS)
        scope_declare_name(scope, alias_variable(node));
    for (size_t i = 0; kind == NODE_ASSIGN && i < node->items.count; i++)
        each_bound_name(scope, node->items.items[i], scope_declare_name);
    if (kind == NODE_AUGMENTED || kind == NODE_ANNOTATED || kind == NODE_WALRUS || kind == NODE_DELETE ||
        kind == NODE_FOR || kind == NODE_AS || kind == NODE_HANDLER || kind == NODE_CASE)
        each_bound_name(scope, node->subject, scope_declare_name);
    return node_each_child(node, declare_locals, scope);
}

void scope_declare(Scope *scope, const Node *body) {
    declare_globals_and_nonlocals(body, scope);
    if (scope->kind == NODE_FUNCTION || scope->kind == NODE_LAMBDA)
        declare_locals(body, scope);
}

static void declare_loop_variable(Scope *scope, Str name) {
    PUSH(scope->arena, scope->loop_variables, (Binding){name, add_slot(scope, name)});
}

void scope_declare_loop_variables(Scope *scope, const Node *target) {
    each_bound_name(scope, target, declare_loop_variable);
}

void scope_note_quoted_names(Scope *scope, Str text) {
    ModuleValue *module = scope->code->module;
    for (ptrdiff_t at = str_find(text, STR("@"), 0); at >= 0; at = str_find(text, STR("@"), at + 1)) {
        size_t end = at + 1;
        size_t next = end;
        while (next < text.length && u_hasBinaryProperty(utf8_next(text, &next), UCHAR_XID_CONTINUE))
            end = next;
        // A name that is put together later, as in f"@{name}", could be any.
        if (end == text.length && end == (size_t)at + 1 && text.length > 1)
            module->is_reflective = true;
        int index = module_index(scope->vm, module, str_slice(text, at + 1, end));
        module->globals.items[index].is_quoted = true;
    }
}

static bool is_class_member(const Scope *scope, Str name) {
    const Binding *binding = find_binding(scope->bindings, name);
    return scope->kind == NODE_CLASS && !scope->loop_variables.count && (!binding || binding->is_inherited);
}

static void load_global(Scope *scope, const Node *node, Str name) {
    ModuleValue *module = scope->code->module;
    int index = module_index(scope->vm, module, name);
    module->globals.items[index].is_in_function |= scope->outer != NULL;
    module->is_reflective |= names_include("globals locals vars", name);
    // `super()` reads the class and the first parameter.
    if (str_is(name, "super") && resolve(scope, STR("__class__")) != NO_SLOT &&
        scope->code->parameters.count) {
        emit(scope, node, DO_LOAD_LOCAL, 0);
        emit(scope, node, DO_POP, 0);
    }
    emit(scope, node, DO_LOAD_GLOBAL, index);
}

void emit_load(Scope *scope, const Node *node, Str name) {
    Label *found = is_class_member(scope, name) ? label_new(scope) : NULL;
    if (found)
        emit_jump(scope, node, DO_LOAD_MEMBER, add_attribute_name(scope, name), found);
    int slot = resolve(scope, name);
    if (slot == NO_SLOT)
        load_global(scope, node, name);
    else
        emit(scope, node, DO_LOAD_LOCAL, slot);
    if (found)
        label_place(scope, found);
}

void emit_store(Scope *scope, const Node *node, Str name) {
    if (is_class_member(scope, name)) {
        emit(scope, node, DO_STORE_MEMBER, add_attribute_name(scope, name));
        return;
    }
    int slot = resolve(scope, name);
    if (slot == NO_SLOT)
        emit(scope, node, DO_STORE_GLOBAL, module_index(scope->vm, scope->code->module, name));
    else
        emit(scope, node, DO_STORE_LOCAL, slot);
}
