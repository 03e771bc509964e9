// Bytecode for a stack machine.
//
// The stack is empty between statements. Whatever a statement must remember (a loop's iterator, a context
// manager, an exception) is kept in a nameless variable, so that a jump or a handler has nothing to unwind
// and liveness sees it like any other.
#pragma once

#include "compiler/python/protocol.h"
#include "compiler/syntax/ast.h"

// The comments show the stack's top before and after, and what `operand` is.
typedef enum Opcode {
    DO_CONSTANT, // -> value; a constant's index
    DO_NOTHING,  // -> NULL, which a store takes for `del`
    DO_POP,
    DO_COPY, // -> the value that was `operand` below the top
    DO_SWAP,

    DO_LOAD_LOCAL,   // a slot
    DO_STORE_LOCAL,  // a slot
    DO_RESET_LOCAL,  // a slot, which becomes a new variable that no closure shares
    DO_CAPTURE,      // -> cell; a slot
    DO_LOAD_GLOBAL,  // an index in the module
    DO_STORE_GLOBAL, // likewise
    DO_LOAD_MEMBER,  // -> value, and jumps, if the class being defined has it; the name's constant
    DO_STORE_MEMBER, // the name's constant
    DO_ANNOTATE,     // the name's constant

    DO_GET_ATTRIBUTE, // owner -> value; the name's constant
    DO_SET_ATTRIBUTE, // value owner ->; likewise
    DO_GET_ITEM,      // container key -> value
    DO_SET_ITEM,      // value container key ->; or if `operand`, container key value ->

    DO_UNARY,    // a UnaryOperator
    DO_BINARY,   // an Operator
    DO_IN_PLACE, // an Operator
    DO_NOT,
    DO_IS,
    DO_IN,

    DO_LIST,     // items -> list; their count
    DO_APPEND,   // list item -> list
    DO_EXTEND,   // list iterable -> list
    DO_TO_TUPLE, // list -> tuple
    DO_TO_SET,   // list -> set; whether CPython would have made a constant of it
    DO_DICT,     // -> dict
    DO_PUT,      // dict key value -> dict
    DO_MERGE,    // dict mapping -> dict; whether these are keyword arguments
    DO_SLICE,    // start stop step -> slice
    DO_FORMAT,   // value spec -> text; the conversion
    DO_JOIN,     // parts -> text; their count
    DO_UNPACK,   // iterable -> one value for each of the node's items, the first on top

    DO_CALL,          // callee arguments -> result; their count. The node has the keywords' names.
    DO_CALL_EXPANDED, // callee list dict -> result
    DO_FUNCTION,      // defaults cells -> function; the index of a nested Code
    DO_CLASS,         // body bases keywords -> class

    DO_JUMP,
    DO_JUMP_IF,      // value ->; the truth to jump on
    DO_KEEP_IF,      // likewise, but the value stays if it jumps
    DO_ITERATE,      // iterable -> iterator
    DO_NEXT,         // iterator -> item, or jumps at the end
    DO_SKIP_DRAWING, // jumps if the node is a loop that only draws
    DO_MATCH_SHAPE,  // subject shape -> parts, the first on top; or jumps
    DO_RETURN,
    DO_YIELD,
    DO_RESUME,   // -> what was sent to the generator
    DO_DELEGATE, // iterator -> what it returns, yielding all that it yields

    DO_RAISE,   // exception cause ->; either may be NULL
    DO_ASSERT,  // message ->; it may be NULL
    DO_CATCHES, // exception classes -> bool
    DO_ENTER,   // manager -> value
    DO_EXIT,    // manager exception -> whether to suppress it; it may be NULL
    DO_REFUSE,

    DO_IMPORT,      // -> module; the name's constant
    DO_IMPORT_NAME, // module -> module value; the name's constant
    DO_IMPORT_ALL,  // module -> module
} Opcode;

enum {
    NO_SLOT = -1
};

typedef struct Label {
    size_t at;
} Label;

// The `try` and `with` statements around an instruction.
typedef struct Region {
    const struct Region *outer;
    const Label *handler; // gets an exception, on the stack; NULL if it leaves the frame
    int handled;          // the slot of the exception that is being handled, or NO_SLOT
    int manager;          // the slot of this region's context manager, or NO_SLOT
    const Node *catcher;  // the `try` statement, if this region is its body and it has `except` clauses
} Region;

typedef struct Instruction {
    Opcode opcode;
    int operand;
    const Label *target; // if it may jump
    const Region *region;
    const Node *node;
} Instruction;

// A variable that a function shares with the code around it.
typedef struct Capture {
    int outer_slot;
    int slot;
} Capture;

// A module's, a class's or a function's body. It is on the heap.
typedef struct Code {
    Str name;
    Str qualified_name;
    Value *doc; // None if there is none
    struct ModuleValue *module;
    Nodes parameters;  // these have the first slots
    VECTOR(Str) slots; // each one's name, or nothing
    VECTOR(Capture) captures;
    VECTOR(Instruction) instructions;
    Values constants;
    VECTOR(struct Code *) nested;
    bool is_generator;
    struct Liveness *liveness; // worked out when it is first needed
} Code;

// `root` is what `size` bytes of source parse as. With `gives_value`, the code returns the value of its last
// statement, if that is an expression. NULL after a syntax error.
Code *compile_module(Vm *vm, struct ModuleValue *module, const Node *root, size_t size, bool gives_value);
