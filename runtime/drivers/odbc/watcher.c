// ODBC's calls block, so a thread watches the cancel flag for them.
#include "runtime/drivers/odbc/odbc.h"

#include <time.h>

enum {
    TICK_NANOSECONDS = 50000000,
    NANOSECONDS_PER_SECOND = 1000000000,
};

// Between calls some drivers take SQLCancel for closing the cursor, so a call must have lasted a whole tick.
static void *watch(void *argument) {
    Odbc *self = argument;
    Watcher *watcher = &self->watcher;
    pthread_mutex_lock(&watcher->lock);
    while (!watcher->must_stop) {
        uint64_t calls = watcher->calls;
        struct timespec until;
        clock_gettime(CLOCK_MONOTONIC, &until);
        until.tv_sec += (until.tv_nsec + TICK_NANOSECONDS) / NANOSECONDS_PER_SECOND;
        until.tv_nsec = (until.tv_nsec + TICK_NANOSECONDS) % NANOSECONDS_PER_SECOND;
        pthread_cond_clockwait(&watcher->wake, &watcher->lock, CLOCK_MONOTONIC, &until);
        if (calls % 2 && calls == watcher->calls && atomic_load(&self->base.context->cancelled))
            SQLCancel(self->idle ? self->idle : self->statement);
    }
    pthread_mutex_unlock(&watcher->lock);
    return NULL;
}

bool watcher_start(Odbc *self) {
    Watcher *watcher = &self->watcher;
    *watcher = (Watcher){.lock = PTHREAD_MUTEX_INITIALIZER, .wake = PTHREAD_COND_INITIALIZER};
    watcher->is_running = pthread_create(&watcher->thread, NULL, watch, self) == 0;
    return watcher->is_running || fail(self->base.context, "RuntimeError", "can't start new thread");
}

void watcher_stop(Odbc *self) {
    Watcher *watcher = &self->watcher;
    if (!watcher->is_running)
        return;
    pthread_mutex_lock(&watcher->lock);
    watcher->must_stop = true;
    pthread_cond_signal(&watcher->wake);
    pthread_mutex_unlock(&watcher->lock);
    pthread_join(watcher->thread, NULL);
    watcher->is_running = false;
}

void watcher_mark(Odbc *self) {
    pthread_mutex_lock(&self->watcher.lock);
    self->watcher.calls++;
    pthread_mutex_unlock(&self->watcher.lock);
}
