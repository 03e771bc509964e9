// Tells the runtime which names the loops in progress are going through.
#include "compiler/python/eval/interpreter.h"
#include "compiler/python/types/iterators.h"

enum {
    // More than any table has columns.
    LONGEST_LOOP = 10000
};

static void add_loop(Arena *arena, const Value *iterator, NameLoops *loops) {
    Values items;
    size_t taken = sequence_progress(iterator, &items);
    if (!taken || items.count > LONGEST_LOOP || !py_is_str(items.items[taken - 1]))
        return;
    Str *names = NEW_ARRAY(arena, Str, items.count);
    for (size_t i = 0; i < items.count; i++)
        names[i] = py_is_str(items.items[i]) ? text_of(items.items[i]) : STR("");
    PUSH(arena, *loops, (NameLoop){names, items.count, taken - 1});
}

NameLoops vm_running_loops(void *vm, Arena *arena) {
    NameLoops loops = {0};
    for (const CallFrame *frame = ((Vm *)vm)->interpreter->frame; frame; frame = frame->caller) {
        for (size_t i = 0; i < frame->code->slots.count; i++) {
            if (frame->slots[i])
                add_loop(arena, frame->slots[i], &loops);
        }
    }
    return loops;
}
