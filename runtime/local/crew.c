// A ring of tasks under one lock. Whoever would wait does some other thread's work instead.
#include "runtime/local/crew.h"

#include <locale.h>
#include <pthread.h>

enum {
    SLOTS_PER_THREAD = 4
};

typedef struct Slot {
    Task task;
    bool is_ready;   // it has a result, which has yet to be consumed
    bool is_partial; // its producer waits to make another
    size_t delivery; // the result's number, among all that this slot has had
    size_t absorbed; // by how many lanes
    const Fork *failed;
} Slot;

typedef struct Lane {
    size_t task;     // the next to absorb
    size_t delivery; // the last partial result of it that was absorbed
    bool is_busy;
} Lane;

typedef struct Hand {
    Worker worker;
    Fork fork;
    pthread_t thread;
    Slot *slot; // the one that it is producing
} Hand;

struct Crew {
    Context *context;
    Duties *duties;
    locale_t locale;
    Hand *hands; // the first is the calling thread
    size_t threads;
    size_t started;
    Slot *slots;
    size_t slot_count;
    pthread_mutex_t lock; // guards the rest, and all of a slot but its task
    pthread_cond_t has_work;
    pthread_cond_t has_news; // for the threads that wait on a particular task
    Lane *lanes;
    size_t submitted;
    size_t claimed;
    size_t consumed;
    bool has_failure; // so that no later task is worth producing
    bool is_stopping;
};

static Slot *slot_of(const Crew *crew, size_t task) {
    return &crew->slots[task % crew->slot_count];
}

// Functions from here to `help` are entered and left with the lock held.

static Lane *ready_lane(const Crew *crew) {
    for (size_t i = 0; i < crew->duties->lane_count; i++) {
        Lane *lane = &crew->lanes[i];
        const Slot *slot = slot_of(crew, lane->task);
        if (!lane->is_busy && lane->task < crew->claimed && slot->is_ready &&
            lane->delivery != slot->delivery)
            return lane;
    }
    return NULL;
}

static bool may_claim(const Crew *crew) {
    return crew->claimed < crew->submitted && !crew->has_failure;
}

// Each thread that takes work wakes one more, if there is any left for it.
static void leave(Crew *crew) {
    bool has_work = may_claim(crew) || ready_lane(crew);
    pthread_mutex_unlock(&crew->lock);
    if (has_work)
        pthread_cond_signal(&crew->has_work);
}

static void note_failure(Crew *crew, Slot *slot, const Fork *fork) {
    slot->failed = slot->failed ? slot->failed : fork;
    crew->has_failure = true;
}

typedef struct Absorption {
    Duties *duties;
    size_t lane;
    void *result;
} Absorption;

static void call_absorb(void *user) {
    const Absorption *absorption = user;
    absorption->duties->absorb(absorption->duties, absorption->lane, absorption->result);
}

static void absorb(Crew *crew, Lane *lane) {
    Slot *slot = slot_of(crew, lane->task);
    Absorption absorption = {crew->duties, (size_t)(lane - crew->lanes), slot->task.result};
    Fork *fork = &crew->duties->lanes[absorption.lane];
    bool is_moot = slot->failed;
    lane->is_busy = true;
    leave(crew);
    bool succeeded = is_moot || fork_try(fork, call_absorb, &absorption);
    pthread_mutex_lock(&crew->lock);
    if (!succeeded)
        note_failure(crew, slot, fork);
    *lane = slot->is_partial ? (Lane){lane->task, slot->delivery} : (Lane){lane->task + 1};
    if (++slot->absorbed == crew->duties->lane_count)
        pthread_cond_broadcast(&crew->has_news);
}

static void publish(Crew *crew, Slot *slot, bool is_partial) {
    slot->is_ready = true;
    slot->is_partial = is_partial;
    slot->delivery++;
    slot->absorbed = 0;
    pthread_cond_broadcast(&crew->has_news);
}

static void call_produce(void *user) {
    Hand *hand = user;
    Duties *duties = hand->worker.crew->duties;
    Task *task = &hand->slot->task;
    if (!hand->worker.state)
        hand->worker.state = arena_alloc(hand->fork.workspace.arena, duties->state_size);
    task->input.landing = &hand->fork.context.landing;
    task->output.landing = task->input.landing;
    arena_rewind(&task->output);
    duties->produce(duties, &hand->worker, task);
}

static void produce(Crew *crew, Hand *hand) {
    hand->slot = slot_of(crew, crew->claimed++);
    leave(crew);
    bool succeeded = fork_try(&hand->fork, call_produce, hand);
    pthread_mutex_lock(&crew->lock);
    if (!succeeded)
        note_failure(crew, hand->slot, &hand->fork);
    if (!crew->is_stopping)
        publish(crew, hand->slot, false);
    hand->slot = NULL;
}

static void stop(Crew *crew) {
    crew->is_stopping = true;
    pthread_cond_broadcast(&crew->has_work);
    pthread_cond_broadcast(&crew->has_news);
    pthread_mutex_unlock(&crew->lock);
    for (; crew->started > 1; crew->started--)
        pthread_join(crew->hands[crew->started - 1].thread, NULL);
    pthread_mutex_lock(&crew->lock);
}

// Does work on the calling thread, without the lock. Tasks may point into that thread's stack, so if memory
// runs out, the other threads must stop before it unwinds.
static bool guard(Crew *crew, bool (*job)(Crew *crew, void *user), void *user) {
    Context *context = crew->context;
    jmp_buf *outer = context->landing.target;
    jmp_buf inner;
    if (setjmp(inner)) {
        context->landing.target = outer;
        pthread_mutex_lock(&crew->lock);
        stop(crew);
        pthread_mutex_unlock(&crew->lock);
        arena_exhausted(&context->arena);
    }
    context->landing.target = &inner;
    bool succeeded = job(crew, user);
    context->landing.target = outer;
    return succeeded;
}

static bool call_consume(Crew *crew, void *user) {
    const Slot *slot = user;
    return context_may_continue(crew->context) &&
           (!slot->failed || fork_report(slot->failed, crew->context)) &&
           crew->duties->consume(crew->duties, slot->task.number, slot->task.result);
}

static void consume(Crew *crew, Slot *slot) {
    leave(crew);
    bool may_go_on = guard(crew, call_consume, slot);
    pthread_mutex_lock(&crew->lock);
    if (!may_go_on) {
        stop(crew);
        return;
    }
    slot->is_ready = false;
    if (slot->is_partial)
        pthread_cond_broadcast(&crew->has_news);
    else
        crew->consumed++;
}

// Does the most advanced piece of work that this thread may do, or waits on `change` if there is none.
static void help(Crew *crew, Hand *hand, pthread_cond_t *change) {
    Slot *oldest = slot_of(crew, crew->consumed);
    Lane *lane = ready_lane(crew);
    if (hand == crew->hands && oldest->is_ready && oldest->absorbed == crew->duties->lane_count)
        consume(crew, oldest);
    else if (lane)
        absorb(crew, lane);
    else if (!hand->slot && may_claim(crew))
        produce(crew, hand);
    else
        pthread_cond_wait(change, &crew->lock);
}

static void *serve(void *argument) {
    Hand *hand = argument;
    Crew *crew = hand->worker.crew;
    uselocale(crew->locale);
    pthread_mutex_lock(&crew->lock);
    while (!crew->is_stopping)
        help(crew, hand, &crew->has_work);
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

static Hand *hire(Crew *crew) {
    Hand *hand = &crew->hands[crew->started];
    fork_open(&hand->fork, crew->context);
    hand->worker = (Worker){crew, &hand->fork.workspace};
    return hand;
}

// Helps until at most `most` tasks remain.
static bool work_off(Crew *crew, size_t most) {
    pthread_mutex_lock(&crew->lock);
    while (!crew->is_stopping && crew->submitted - crew->consumed > most)
        help(crew, crew->hands, &crew->has_news);
    bool may_go_on = !crew->is_stopping;
    leave(crew);
    return may_go_on;
}

bool crew_drain(Crew *crew) {
    return work_off(crew, 0);
}

typedef struct Assignment {
    Task *task;
    const void *work;
    size_t size;
} Assignment;

static bool assign(Crew *crew, void *user) {
    const Assignment *assignment = user;
    Task *task = assignment->task;
    task->number = crew->submitted;
    task->result = NULL;
    task->input.landing = &crew->context->landing;
    arena_rewind(&task->input);
    task->work = assignment->size ? arena_copy(&task->input, assignment->work, assignment->size) : NULL;
    return true;
}

Task *crew_reserve(Crew *crew, const void *work, size_t size) {
    Task *task = &slot_of(crew, crew->submitted)->task;
    return work_off(crew, crew->slot_count - 1) && guard(crew, assign, &(Assignment){task, work, size})
               ? task
               : NULL;
}

// The work gets by with however many threads the system grants.
void crew_submit(Crew *crew) {
    pthread_mutex_lock(&crew->lock);
    bool is_behind = ++crew->submitted - crew->claimed > 1;
    leave(crew);
    if (!is_behind || crew->started == crew->threads)
        return;
    Hand *hand = hire(crew);
    if (pthread_create(&hand->thread, NULL, serve, hand) == 0)
        crew->started++;
    else
        crew->threads = crew->started;
}

bool crew_flush(Worker *worker, Task *task) {
    Crew *crew = worker->crew;
    Hand *hand = (Hand *)worker;
    pthread_mutex_lock(&crew->lock);
    publish(crew, hand->slot, true);
    while (!crew->is_stopping && hand->slot->is_ready)
        help(crew, hand, &crew->has_news);
    bool may_go_on = !crew->is_stopping;
    leave(crew);
    if (may_go_on)
        arena_rewind(&task->output);
    return may_go_on;
}

static void disband(void *held) {
    Crew *crew = held;
    pthread_mutex_lock(&crew->lock);
    stop(crew);
    pthread_mutex_unlock(&crew->lock);
    for (size_t i = 0; i < crew->threads; i++)
        fork_close(&crew->hands[i].fork);
    for (size_t i = 0; i < crew->slot_count; i++) {
        arena_free(&crew->slots[i].task.input);
        arena_free(&crew->slots[i].task.output);
    }
    pthread_cond_destroy(&crew->has_work);
    pthread_cond_destroy(&crew->has_news);
    pthread_mutex_destroy(&crew->lock);
}

static bool run(Workspace *workspace, void *user) {
    Crew made = *(Crew *)user;
    made.slot_count = made.threads > 1 ? made.threads * SLOTS_PER_THREAD : 1;
    made.slots = NEW_ARRAY(workspace->arena, Slot, made.slot_count);
    made.hands = NEW_ARRAY(workspace->arena, Hand, made.threads);
    made.lanes = NEW_ARRAY(workspace->arena, Lane, made.duties->lane_count);
    Crew *crew = workspace_hold(workspace, sizeof *crew, disband);
    *crew = made;
    pthread_mutex_init(&crew->lock, NULL);
    pthread_cond_init(&crew->has_work, NULL);
    pthread_cond_init(&crew->has_news, NULL);
    hire(crew);
    crew->started = 1;
    for (size_t i = 0; i < crew->duties->count && crew_reserve(crew, NULL, 0); i++)
        crew_submit(crew);
    return (!crew->duties->lead || crew->duties->lead(crew->duties, crew)) && crew_drain(crew);
}

bool crew_run(Context *context, size_t threads, Duties *duties) {
    if (!duties->lead && duties->count <= 1)
        threads = 1;
    return workspace_run(context, run, &(Crew){context, duties, uselocale((locale_t)0), .threads = threads});
}
