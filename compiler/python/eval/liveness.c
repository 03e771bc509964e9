// Which values the script may still use: a backward data-flow analysis of the bytecode.
#include "compiler/python/eval/interpreter.h"

#include <string.h>

// For each instruction, the set of variables that may be read from there on before they are written. A
// variable is a slot or, in the script's top level, a global, numbered after the slots.
typedef struct Liveness {
    size_t variable_count;
    size_t words; // in one set
    uint64_t *sets;
} Liveness;

static uint64_t *set_at(const Liveness *liveness, size_t instruction) {
    return liveness->sets + instruction * liveness->words;
}

static void add_set(const Liveness *liveness, uint64_t *set, size_t instruction) {
    for (size_t i = 0; i < liveness->words; i++)
        set[i] |= set_at(liveness, instruction)[i];
}

static void set_variable(const Liveness *liveness, uint64_t *set, size_t variable, bool live) {
    if (variable >= liveness->variable_count)
        return;
    uint64_t bit = UINT64_C(1) << variable % 64;
    set[variable / 64] = live ? set[variable / 64] | bit : set[variable / 64] & ~bit;
}

static bool has_variable(const Liveness *liveness, const uint64_t *set, size_t variable) {
    return variable < liveness->variable_count && (set[variable / 64] >> variable % 64 & 1);
}

static bool falls_through(Opcode opcode) {
    return opcode != DO_JUMP && opcode != DO_RETURN && opcode != DO_RAISE && opcode != DO_ASSERT;
}

// Works out the set of the instruction at `at` from those of its successors.
static void transfer(const Code *code, size_t at, uint64_t *set) {
    const Liveness *liveness = code->liveness;
    const Instruction *instruction = &code->instructions.items[at];
    Opcode opcode = instruction->opcode;
    memset(set, 0, liveness->words * sizeof *set);
    if (falls_through(opcode))
        add_set(liveness, set, at + 1);
    if (instruction->target)
        add_set(liveness, set, instruction->target->at);
    if (opcode == DO_LOAD_LOCAL || opcode == DO_CAPTURE || opcode == DO_STORE_LOCAL ||
        opcode == DO_RESET_LOCAL)
        set_variable(liveness, set, instruction->operand, opcode == DO_LOAD_LOCAL || opcode == DO_CAPTURE);
    if (opcode == DO_LOAD_GLOBAL || opcode == DO_STORE_GLOBAL)
        set_variable(liveness, set, code->slots.count + instruction->operand, opcode == DO_LOAD_GLOBAL);
    if (instruction->region->handled != NO_SLOT)
        set_variable(liveness, set, instruction->region->handled, true);
    if (instruction->region->handler)
        add_set(liveness, set, instruction->region->handler->at);
}

static void analyze(Vm *vm, Code *code, size_t variable_count) {
    Arena *arena = &vm->context->arena;
    size_t words = variable_count / 64 + 1;
    size_t size = words * sizeof(uint64_t);
    code->liveness = NEW(arena, Liveness);
    *code->liveness = (Liveness){variable_count, words, arena_array(arena, code->instructions.count, size)};
    uint64_t *set = arena_alloc(vm->heap, size);
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t at = code->instructions.count; at-- > 0;) {
            transfer(code, at, set);
            changed |= memcmp(set, set_at(code->liveness, at), size) != 0;
            memcpy(set_at(code->liveness, at), set, size);
        }
    }
}

// Whether the variable is live in a frame that is in the middle of an instruction.
static bool is_live(const CallFrame *frame, size_t variable) {
    const Liveness *liveness = frame->code->liveness;
    return has_variable(liveness, set_at(liveness, frame->next - 1), variable);
}

static bool may_be_read_by_name(Vm *vm, const ModuleValue *module, Str name) {
    const Global *global = name.length ? module_find(vm, module, name) : NULL;
    return module->is_reflective || (global && global->is_quoted);
}

static void add_root(Vm *vm, Blocks *roots, const void *block) {
    if (block)
        PUSH(vm->heap, *roots, block);
}

static void add_frame(Vm *vm, const CallFrame *frame, Blocks *roots) {
    Code *code = frame->code;
    const ModuleValue *module = code->module;
    bool is_top_level = !frame->caller && module == vm->interpreter->main;
    if (!code->liveness)
        analyze(vm, code, code->slots.count + (is_top_level ? module->globals.count : 0));
    for (size_t i = 0; i < code->slots.count; i++)
        if (is_live(frame, i) || may_be_read_by_name(vm, module, code->slots.items[i]))
            add_root(vm, roots, frame->slots[i]);
    for (size_t i = 0; is_top_level && i < module->globals.count; i++)
        if (is_live(frame, code->slots.count + i))
            add_root(vm, roots, module->globals.items[i].value);
    // C code that has called back into the script may go on to use its operands.
    bool operands_matter = frame != vm->interpreter->frame && !frame->calls_function;
    for (size_t i = 0; i < (operands_matter ? frame->depth_before : frame->stack.count); i++)
        add_root(vm, roots, frame->stack.items[i]);
    add_root(vm, roots, frame->members);
}

void vm_visit_live(Vm *vm, void (*visit)(Value *value, void *user), void *user) {
    const Interpreter *interpreter = vm->interpreter;
    const ModuleValue *main = interpreter->main;
    Blocks roots = {0};
    Blocks barriers = {0};
    // Any other module's globals are all live.
    add_root(vm, &roots, interpreter->modules);
    add_root(vm, &barriers, main);
    add_root(vm, &barriers, interpreter);
    for (const CallFrame *frame = interpreter->frame; frame; frame = frame->caller) {
        add_frame(vm, frame, &roots);
        add_root(vm, &barriers, frame);
    }
    for (size_t i = 0; main && i < main->globals.count; i++) {
        const Global *global = &main->globals.items[i];
        if (global->is_in_function || global->is_quoted || main->is_reflective)
            add_root(vm, &roots, global->value);
    }
    heap_visit(vm, roots, barriers, visit, user);
}
