// The simplest use of a crew.
#include "runtime/local/pool.h"

#include "runtime/local/crew.h"

typedef struct Pool {
    Duties duties;
    Job *job;
} Pool;

static void produce(Duties *duties, Worker *worker, Task *task) {
    const Job *job = ((Pool *)duties)->job;
    task->result = job->produce(job, task->number, worker->state, worker->workspace->arena, &task->output);
}

static bool consume(Duties *duties, size_t number, void *result) {
    Job *job = ((Pool *)duties)->job;
    return !job->consume || job->consume(job, number, result);
}

bool pool_run(Context *context, size_t threads, Job *job) {
    Pool pool = {{.count = job->count, job->state_size, produce, .consume = consume}, job};
    return job->count == 0 || crew_run(context, threads, &pool.duties);
}
