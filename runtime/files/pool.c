#include "runtime/files/pool.h"

#include <locale.h>
#include <pthread.h>

enum {
    SLOTS_PER_THREAD = 4
};

typedef struct Slot {
    Arena arena;
    void *result;
    bool done;
    bool exhausted;
} Slot;

typedef struct Worker {
    struct Pool *pool;
    pthread_t thread;
    Landing landing;
    Arena lasting;
    void *state;
} Worker;

typedef struct Pool {
    Job *job;
    locale_t locale;
    Worker *workers; // the first is the calling thread
    size_t started;
    Slot *slots; // a ring
    size_t slot_count;
    pthread_mutex_t lock; // guards the rest, and each slot's `done`
    pthread_cond_t has_room;
    pthread_cond_t has_result;
    size_t claimed;
    size_t consumed;
    bool stopping;
} Pool;

static void produce(Worker *worker, size_t task, Slot *slot) {
    const Job *job = worker->pool->job;
    jmp_buf target;
    worker->landing.target = &target;
    slot->arena.landing = &worker->landing;
    if (setjmp(target))
        slot->exhausted = true;
    else
        slot->result = job->produce(job, task, worker->state, &worker->lasting, &slot->arena);
    worker->landing.target = NULL;
}

// Does the next task, if there is room for its result. The lock is held on entry and on return.
static bool work_once(Worker *worker) {
    Pool *pool = worker->pool;
    if (pool->claimed == pool->job->count || pool->claimed - pool->consumed == pool->slot_count)
        return false;
    size_t task = pool->claimed++;
    Slot *slot = &pool->slots[task % pool->slot_count];
    pthread_mutex_unlock(&pool->lock);
    arena_free(&slot->arena);
    produce(worker, task, slot);
    pthread_mutex_lock(&pool->lock);
    slot->done = true;
    pthread_cond_signal(&pool->has_result);
    return true;
}

static void *work(void *argument) {
    Worker *worker = argument;
    Pool *pool = worker->pool;
    uselocale(pool->locale);
    pthread_mutex_lock(&pool->lock);
    while (!pool->stopping) {
        if (!work_once(worker))
            pthread_cond_wait(&pool->has_room, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static bool consume_all(Context *context, Pool *pool) {
    for (size_t task = 0; task < pool->job->count; task++) {
        Slot *slot = &pool->slots[task % pool->slot_count];
        pthread_mutex_lock(&pool->lock);
        pool->consumed = task;
        pthread_cond_signal(&pool->has_room);
        while (!slot->done) {
            if (!work_once(&pool->workers[0]))
                pthread_cond_wait(&pool->has_result, &pool->lock);
        }
        slot->done = false;
        pthread_mutex_unlock(&pool->lock);
        if (slot->exhausted)
            arena_exhausted(&context->arena);
        if (!context_may_continue(context) || !pool->job->consume(pool->job, task, slot->result))
            return false;
    }
    return true;
}

// The job gets by with however many threads the system grants.
static void start(Pool *pool, size_t threads) {
    for (pool->started = 1; pool->started < threads; pool->started++) {
        Worker *worker = &pool->workers[pool->started];
        if (pthread_create(&worker->thread, NULL, work, worker) != 0)
            break;
    }
}

static void stop(Pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->has_room);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 1; i < pool->started; i++)
        pthread_join(pool->workers[i].thread, NULL);
    for (size_t i = 0; i < pool->started; i++)
        arena_free(&pool->workers[i].lasting);
    for (size_t i = 0; i < pool->slot_count; i++)
        arena_free(&pool->slots[i].arena);
}

// The workers must be stopped even if memory runs out, so that jump lands here on its way.
static bool run(Context *context, Pool *pool, size_t threads) {
    jmp_buf *outer = context->landing.target;
    jmp_buf target;
    if (setjmp(target)) {
        context->landing.target = outer;
        stop(pool);
        arena_exhausted(&context->arena);
    }
    context->landing.target = &target;
    start(pool, threads);
    bool finished = consume_all(context, pool);
    context->landing.target = outer;
    stop(pool);
    return finished;
}

bool pool_run(Context *context, size_t threads, Job *job) {
    if (job->count == 0)
        return true;
    size_t useful = threads < job->count ? threads : job->count;
    Arena *arena = arena_open_child(&context->arena);
    Pool *pool = NEW(arena, Pool);
    *pool = (Pool){job,
                   uselocale((locale_t)0),
                   NEW_ARRAY(arena, Worker, useful),
                   .slots = NEW_ARRAY(arena, Slot, useful * SLOTS_PER_THREAD),
                   .slot_count = useful * SLOTS_PER_THREAD,
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .has_room = PTHREAD_COND_INITIALIZER,
                   .has_result = PTHREAD_COND_INITIALIZER};
    for (size_t i = 0; i < useful; i++) {
        Worker *worker = &pool->workers[i];
        worker->pool = pool;
        worker->state = arena_alloc(arena, job->state_size);
        arena_init(&worker->lasting, &worker->landing);
    }
    bool finished = run(context, pool, useful);
    arena_close_child(arena);
    return finished;
}
