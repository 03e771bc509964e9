// A thread of its own does the drawing, since a database may say nothing for hours.
#include "runtime/cli/progress.h"

#include "runtime/cli/message.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum {
    TICKS_PER_SECOND = 5,
    QUIET_SECONDS_ON_TERMINAL = 1,
    QUIET_SECONDS_IN_LOG = 5,
    SECONDS_BETWEEN_LOG_LINES = 30,
};

#define ERASE_LINE "\r\033[K"

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void erase(Progress *progress) {
    if (progress->is_drawn)
        (void)fputs(ERASE_LINE, stderr);
    progress->is_drawn = false;
}

// A line that wrapped could not be erased. No character is wider than its bytes are many.
static int fitting_length(const char *line) {
    struct winsize window;
    size_t length = strlen(line);
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 && length >= window.ws_col)
        length = window.ws_col - 1;
    while (length > 0 && (line[length] & 0xC0) == 0x80)
        length--;
    return (int)length;
}

static void show(Progress *progress) {
    double elapsed = now() - progress->began;
    char line[2 * PROGRESS_LABEL_BYTES];
    if (progress->rows)
        (void)snprintf(line, sizeof line, "%s: %" PRId64 " rows, %.0f rows/s, %.0f s", progress->label,
                       progress->rows, (double)progress->rows / elapsed, elapsed);
    else
        (void)snprintf(line, sizeof line, "%s: %.0f s", progress->label, elapsed);
    if (progress->is_terminal) {
        (void)fprintf(stderr, ERASE_LINE "%.*s", fitting_length(line), line);
        progress->is_drawn = true;
    } else {
        (void)fprintf(stderr, "%s\n", line);
        progress->due = now() + SECONDS_BETWEEN_LOG_LINES;
    }
}

static void *tick(void *argument) {
    Progress *progress = argument;
    pthread_mutex_lock(&progress->lock);
    while (progress->is_running) {
        if (*progress->label && now() >= progress->due && !progress->is_mid_line)
            show(progress);
        double next = now() + 1.0 / TICKS_PER_SECOND;
        struct timespec until = {(time_t)next, (long)((next - (double)(time_t)next) * 1e9)};
        pthread_cond_clockwait(&progress->wake, &progress->lock, CLOCK_MONOTONIC, &until);
    }
    pthread_mutex_unlock(&progress->lock);
    return NULL;
}

void progress_start(Progress *progress, bool shown) {
    *progress = (Progress){.lock = PTHREAD_MUTEX_INITIALIZER,
                           .wake = PTHREAD_COND_INITIALIZER,
                           .is_running = shown,
                           .is_terminal = isatty(STDERR_FILENO)};
    if (shown && pthread_create(&progress->ticker, NULL, tick, progress) != 0)
        progress->is_running = false;
}

void progress_stop(Progress *progress) {
    if (!progress->is_running)
        return;
    pthread_mutex_lock(&progress->lock);
    progress->is_running = false;
    erase(progress);
    pthread_cond_signal(&progress->wake);
    pthread_mutex_unlock(&progress->lock);
    pthread_join(progress->ticker, NULL);
}

static void set_label(Progress *progress, const downframe_progress *update) {
    (void)snprintf(progress->label, sizeof progress->label, "%s%sline %zu, %s",
                   update->step ? update->step : "", update->step ? ", " : "", update->line,
                   update->activity);
    for (char *at = progress->label; *at; at++)
        *at = (char)((unsigned char)*at < ' ' ? ' ' : *at);
}

static void begin(Progress *progress) {
    progress->began = now();
    progress->due =
        progress->began + (progress->is_terminal ? QUIET_SECONDS_ON_TERMINAL : QUIET_SECONDS_IN_LOG);
}

void progress_update(Progress *progress, const downframe_progress *update) {
    pthread_mutex_lock(&progress->lock);
    progress->rows = update->rows;
    if (!update->activity) {
        *progress->label = '\0';
        erase(progress);
    } else {
        if (!*progress->label)
            begin(progress);
        set_label(progress, update);
    }
    pthread_mutex_unlock(&progress->lock);
}

void progress_write(Progress *progress, Channel channel, const char *text, size_t length) {
    bool to_error = channel != CHANNEL_OUTPUT;
    pthread_mutex_lock(&progress->lock);
    erase(progress);
    if (to_error)
        (void)fflush(stdout);
    if (channel == CHANNEL_MESSAGE)
        message_write(text, length);
    else
        (void)fwrite(text, 1, length, to_error ? stderr : stdout);
    if (to_error)
        progress->is_mid_line = text[length - 1] != '\n';
    pthread_mutex_unlock(&progress->lock);
}
