// The evaluator's own structures. Other code uses eval.h and classes.h.
#pragma once

#include "compiler/python/eval/classes.h"
#include "compiler/python/eval/code.h"
#include "compiler/python/eval/eval.h"
#include "compiler/python/exceptions.h"
#include "compiler/python/slots.h"

typedef struct Global {
    Str name;
    Value *value;        // NULL while unbound
    Value *builtin;      // what the name then means, once that has been looked up
    bool is_in_function; // some function's or class's body reads it
    bool is_quoted;      // some string has "@name", which may mean a local variable too
} Global;

typedef struct ModuleValue {
    Value base;
    Str name;
    const Module *native; // NULL for one of the user's, and for a package that only holds others
    Value *indexes;       // a dict from a global's name to its index
    VECTOR(Global) globals;
    const char *directory; // of the user's package
    bool is_reflective;    // it may read any variable, through `globals()` or the like
} ModuleValue;

// A variable that closures share. A slot turns into one when it is first captured.
typedef struct Cell {
    Value base;
    Value *value;
} Cell;

typedef struct Function {
    Value base;
    Code *code;
    Value **defaults; // one for each parameter, or NULL there
    Value **cells;    // one for each capture
    Value *attributes;
} Function;

typedef enum CallState {
    CALL_RUNNING,
    CALL_PAUSED,
    CALL_FINISHED,
} CallState;

typedef struct CallFrame {
    Code *code;
    struct CallFrame *caller;
    CallState state;
    size_t next;          // the index of an instruction
    Values stack;         // what is popped stays in its memory, and so alive, until the next push
    size_t depth_before;  // the stack's count when the instruction in progress began
    bool calls_function;  // that instruction calls a Function, whose frame has taken the operands over
    uint64_t temporaries; // a bit for each place on the stack: see `vm_target_is_temporary`
    bool target_is_temporary;
    Value *members; // the dict that a class's body fills
    Value *result;  // returned or yielded
    Value *sent;    // to a paused generator
    Value *thrown;  // into a paused generator
    Value *slots[];
} CallFrame;

typedef struct Interpreter {
    CallFrame *frame;
    int depth;
    ModuleValue *main;
    const Module *predefined; // looked in after the builtins
    Value *modules;           // a dict by dotted name
    Value *search_path;
    Value *drawing; // NULL until something to do with plots is imported or called
    bool has_warned_of_plots;
} Interpreter;

// run.c
CallFrame *call_frame_new(Vm *vm, Code *code);
// Runs until the frame returns or yields.
Value *call_frame_run(Vm *vm, CallFrame *frame);
void stack_push(Vm *vm, CallFrame *frame, Value *value);
// NULL while unbound.
Value *call_frame_variable(const CallFrame *frame, size_t slot);
// Whether an `except` clause that would get an error raised now names ImportError or ModuleNotFoundError.
bool vm_expects_import_error(const Vm *vm);

// The bit of `CallFrame.temporaries` for a place on the stack, if there is one.
static inline uint64_t stack_bit(size_t place) {
    return place < 64 ? UINT64_C(1) << place : 0;
}

static inline Value *stack_pop(CallFrame *frame) {
    return frame->stack.items[--frame->stack.count];
}

// The result is valid until the next push.
static inline Values stack_pop_many(CallFrame *frame, size_t count) {
    frame->stack.count -= count;
    return (Values){frame->stack.items + frame->stack.count, count};
}

static inline Value *stack_top(const CallFrame *frame) {
    return frame->stack.items[frame->stack.count - 1];
}

// Pushes what an operation gave, unless that failed.
static inline bool stack_push_result(Vm *vm, CallFrame *frame, Value *result) {
    if (result)
        stack_push(vm, frame, result);
    return result != NULL;
}

static inline const Instruction *current_instruction(const CallFrame *frame) {
    return &frame->code->instructions.items[frame->next ? frame->next - 1 : 0];
}

static inline Str operand_name(const CallFrame *frame, const Instruction *instruction) {
    return text_of(frame->code->constants.items[instruction->operand]);
}

// Each runs the opcode of its name, and returns false if that fails.
typedef bool Step(Vm *vm, CallFrame *frame, const Instruction *instruction);
// variables.c
Step do_load_local, do_store_local, do_reset_local, do_capture, do_load_global, do_store_global,
    do_load_member, do_store_member, do_annotate;
// operations.c
Step do_get_attribute, do_set_attribute, do_get_item, do_set_item, do_unary, do_binary, do_in_place, do_not,
    do_is, do_in, do_list, do_append, do_extend, do_to_tuple, do_to_set, do_dict, do_put, do_merge, do_slice,
    do_format, do_join, do_unpack, do_call, do_call_expanded;
// In the files of their subjects.
Step do_function, do_class, do_skip_drawing, do_match_shape, do_yield, do_resume, do_delegate, do_import,
    do_import_name, do_import_all;

// operations.c. `keywords` is a dict whose keys are text.
Arguments arguments_of(Vm *vm, Values positional, const Value *keywords);
// Gives each target its item, and a starred one a list of those left over. False if the counts do not fit.
bool distribute_items(Vm *vm, Nodes targets, Values items, Values *parts);

// function.c
// A frame with the closure and the arguments in place; NULL if they do not fit.
CallFrame *function_prepare(Vm *vm, const Function *function, const Arguments *arguments);
// instance.c. Sets, or for NULL deletes, a key of the dict that holds the attributes of `owner`.
bool attributes_store(Vm *vm, const Value *owner, Value *attributes, Str name, Value *value);
// generator.c
Value *generator_new(Vm *vm, CallFrame *frame);

// module.c
ModuleValue *module_new(Vm *vm, Str name);
// Adds the global, unbound, if the module has none of this name.
int module_index(Vm *vm, ModuleValue *module, Str name);
// NULL if the module has none of this name.
Global *module_find(Vm *vm, const ModuleValue *module, Str name);
void module_set(Vm *vm, ModuleValue *module, Str name, Value *value);
// `root` is what `file` parses as; a NULL one is passed through.
bool module_run(Vm *vm, ModuleValue *module, const SourceFile *file, const Node *root);
// import.c. Whether a module written in C has this name, or is inside a package that has.
bool import_is_native(const Vm *vm, Str name);

// placeholder.c
extern const Class placeholder_class;
// Above that of any class with operators, so that none gets to see a placeholder.
#define PLACEHOLDER_PRIORITY 1000000
// Stands for something that was imported but is not supported. Any use of it is refused in these words.
Value *placeholder_new(Vm *vm, const char *message, const char *hint);
bool is_placeholder(const Value *value);
// False, with the refusal, for a placeholder.
bool placeholder_check(Vm *vm, Value *value);
// drawing.c
bool is_plotting_module(Str name);
// What stands for a plotting module, and for all that comes from it.
Value *drawing_get(Vm *vm);
bool is_drawing(const Value *value);
