// What a piece of the executor's work owns: its memory, and the foreign resources that it holds.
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
// Releases the holdings, newest first, and then the memory.
void workspace_clear(Workspace *workspace);

// A workspace with a context of its own, which any one thread at a time may use.
typedef struct Fork {
    Workspace workspace;
    Context context;
    bool exhausted;
} Fork;

void fork_open(Fork *fork, const Context *leader);
// Takes a Fork, which may be all zeroes or closed already.
void fork_close(void *fork);
// The only way to allocate in a fork. False if this job or an earlier one failed or ran out of memory.
bool fork_try(Fork *fork, void (*job)(void *user), void *user);
// Makes the fork's failure, if it has one, that of `context`. False if so.
bool fork_report(const Fork *fork, Context *context);
