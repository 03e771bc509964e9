// The scheduler: threads that work through a sequence of tasks, and whose results are used in order.
//
// A task is produced by any thread. Each lane then absorbs its result, on any thread: a lane takes the tasks
// in order, while other lanes run beside it. Last, the calling thread consumes it. Only a few tasks for each
// thread exist at a time, and the failure that is reported is that of the earliest.
#pragma once

#include "runtime/local/workspace.h"

typedef struct Crew Crew;

typedef struct Task {
    size_t number;
    Arena input; // holds `work`, and whatever else is to last as long as the task
    void *work;
    Arena output; // holds `result`
    void *result;
} Task;

// One thread's own.
typedef struct Worker {
    Crew *crew;
    Workspace *workspace;
    void *state; // zeroed at first
} Worker;

typedef struct Duties Duties;
struct Duties {
    // Submits the tasks, on the calling thread. If this is NULL, there are `count` that need only a number.
    bool (*lead)(Duties *duties, Crew *crew);
    size_t count;
    size_t state_size;
    // These two record an error in the worker's context, and in the lane's.
    void (*produce)(Duties *duties, Worker *worker, Task *task);
    void (*absorb)(Duties *duties, size_t lane, void *result);
    // False stops the work, with or without an error.
    bool (*consume)(Duties *duties, size_t number, void *result);
    Fork *lanes;
    size_t lane_count;
};

// The calling thread is one of the `threads`; others start only once tasks are waiting. False if stopped.
bool crew_run(Context *context, size_t threads, Duties *duties);

// For `lead`. Once either of the first two has failed, the work has stopped and no other thread is running.

// Helps with earlier tasks until there is room for another, and gives it a copy of `work`. NULL on failure.
Task *crew_reserve(Crew *crew, const void *work, size_t size);
// Helps until every task has been consumed.
bool crew_drain(Crew *crew);
// Hands over the task that was reserved last.
void crew_submit(Crew *crew);

// For `produce`, when a result grows large: waits until it has been consumed, and empties the task's output
// for the rest. False if the work has stopped.
bool crew_flush(Worker *worker, Task *task);
