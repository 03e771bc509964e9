// What the parts of the bytecode compiler share.
//
// An error is recorded in the context, and compiling goes on to no effect: only `compile_module` checks.
#pragma once

#include "compiler/python/eval/interpreter.h"

typedef struct Binding {
    Str name;
    int slot;          // NO_SLOT if it is declared global
    bool is_inherited; // merely read from the code around
} Binding;

typedef VECTOR(Binding) Bindings;

typedef enum ExitKind {
    EXIT_LOOP,
    EXIT_FINALLY,
    EXIT_WITH,
    EXIT_HANDLER, // unbinds the name of `except ... as name`
} ExitKind;

// A block that `break`, `continue` or `return` may have to leave.
typedef struct Exit {
    ExitKind kind;
    const Node *node; // the `finally` block, the manager, or the name
    int manager;
    Label *next_turn;
    Label *end;
    Label *handler;
    const Region *outer_region;
    struct Exit *outer;
} Exit;

// The Code being compiled.
typedef struct Scope {
    Vm *vm;
    Arena *arena; // lasts as long as the run
    struct Scope *outer;
    NodeKind kind; // of the definition; NODE_BLOCK for a module
    Code *code;
    Str class_name; // of the nearest class, for private names
    Bindings bindings;
    Bindings loop_variables; // of the comprehensions in progress, which are compiled in line
    const Region *region;
    Exit *exits;
    size_t *budget; // instructions that the module may still have: each `finally` is compiled many times
} Scope;

void emit(Scope *scope, const Node *node, Opcode opcode, int operand);
void emit_jump(Scope *scope, const Node *node, Opcode opcode, int operand, const Label *target);
void emit_constant(Scope *scope, const Node *node, Value *value);
// Each returns an index.
int add_constant(Scope *scope, Value *value);
// Within a class, `__name` becomes `_Class__name`.
int add_attribute_name(Scope *scope, Str name);
int add_slot(Scope *scope, Str name);
// Moves the top of the stack to a nameless variable.
int emit_stash(Scope *scope, const Node *node);
Label *label_new(Scope *scope);
void label_place(Scope *scope, Label *label);
void compile_fail(Scope *scope, const Node *node, const char *format, ...) PRINTF_LIKE(3, 4);

// Finds the variables of a definition's body, before that is compiled.
void scope_declare(Scope *scope, const Node *body);
void scope_declare_name(Scope *scope, Str name);
// Adds the names in a target to `loop_variables`.
void scope_declare_loop_variables(Scope *scope, const Node *target);
// Notes each "@name" in a string, with which `query` reads a variable.
void scope_note_quoted_names(Scope *scope, Str text);
void emit_load(Scope *scope, const Node *node, Str name);
void emit_store(Scope *scope, const Node *node, Str name);
// The variable that an ALIAS binds.
Str alias_variable(const Node *alias);

void compile_expression(Scope *scope, const Node *node);
// Pushes None for NULL.
void compile_optional(Scope *scope, const Node *parent, const Node *node);
// Jumps if the node's truth is `truth`.
void compile_branch(Scope *scope, const Node *node, bool truth, const Label *target);
// Stores the top of the stack.
void compile_target(Scope *scope, const Node *target);
// Pushes a list and a dict.
void compile_expanded_arguments(Scope *scope, const Node *call);
// The loops of a comprehension. The first one's iterator is on the stack.
void compile_clauses(Scope *scope, const Node *comprehension);
Operator operator_of(Str symbol);
void compile_statement(Scope *scope, const Node *node);
void compile_match(Scope *scope, const Node *node);
// Pushes the function for a FUNCTION, a LAMBDA, a GENERATOR_OF or a CLASS's body.
void compile_function(Scope *scope, const Node *node);
