// Runs numbered tasks on several threads, and hands their results back in order.
#pragma once

#include "compiler/base/context.h"

typedef struct Job Job;
struct Job {
    size_t count;
    size_t state_size;
    // Called on any thread. `state` is that thread's own, zeroed at first; it grows in `lasting`. The result
    // is built in `arena`. The context must not be touched.
    void *(*produce)(const Job *job, size_t task, void *state, Arena *lasting, Arena *arena);
    // Called on the calling thread, for each task in turn. False stops the job. May be NULL.
    bool (*consume)(Job *job, size_t task, void *result);
};

// The calling thread is one of the `threads`. Only a few results for each thread exist at a time.
bool pool_run(Context *context, size_t threads, Job *job);
