// What one run of the executor owns: its memory, and the foreign resources that its kernels hold.
#pragma once

#include "compiler/base/context.h"

typedef struct Workspace {
    Context *context;
    Arena *arena;
    struct Holding *holdings;
} Workspace;

// Runs `job` in a new workspace, and releases that however the job ends, even by running out of memory.
bool workspace_run(Context *context, bool (*job)(Workspace *workspace, void *user), void *user);
// Returns zeroed memory that is passed to `release` when the run ends. Call this first and acquire the
// resource second, so that there is no moment when nobody owns it.
void *workspace_hold(Workspace *workspace, size_t size, void (*release)(void *state));
