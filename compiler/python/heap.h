// The collected heap: conservative mark and sweep, behind the Arena interface.
//
// Every word of a block that points at or into another block keeps that one alive. The roots are the Vm's
// own fields, the context's thrown exception, and the temporaries: a stack that every new block is pushed
// on, and that `vm_release` cuts back. The C stack is not scanned, so nothing is collected until the
// interpreter calls `heap_collect` between two instructions.
#pragma once

#include "compiler/python/vm.h"

// Sets `vm->heap` and the singletons. `vm->context` must be set, and the Vm must not move afterwards.
void heap_open(Vm *vm);
// Finalizes every value and releases everything. Safe on a zeroed Vm, and after memory ran out.
void heap_close(Vm *vm);

// Pushes a value, or any block, on the temporaries, and returns it. Passes NULL through.
void *heap_keep(Vm *vm, const void *block);

// True once the heap has at least doubled since the last collection, or sooner near the limit.
bool heap_collection_is_due(const Vm *vm);
void heap_collect(Vm *vm);
// The size of all blocks that have not been collected.
size_t heap_bytes(const Vm *vm);

typedef VECTOR(const void *) Blocks;

// Visits each value that can be reached from `roots` without entering a block of `barriers`. The usual
// roots do not count. `visit` may allocate.
void heap_visit(Vm *vm, Blocks roots, Blocks barriers, void (*visit)(Value *value, void *user), void *user);
