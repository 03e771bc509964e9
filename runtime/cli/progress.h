// Shows what a long statement is doing: one line that is redrawn on a terminal, and a line now and then
// elsewhere.
#pragma once

#include "downframe.h"

#include <pthread.h>

enum {
    PROGRESS_LABEL_BYTES = 200
};

typedef struct Progress {
    pthread_t ticker;
    pthread_mutex_t lock; // guards the rest, and the terminal
    pthread_cond_t wake;
    bool is_running;
    bool is_terminal;
    bool is_drawn;
    bool is_mid_line;                 // the script's own output has left the cursor there
    char label[PROGRESS_LABEL_BYTES]; // empty when nothing is going on
    int64_t rows;
    double began;
    double due; // when it is next shown
} Progress;

// Without `shown`, or if no thread can be had, it only passes output through.
void progress_start(Progress *progress, bool shown);
void progress_stop(Progress *progress);
void progress_update(Progress *progress, const downframe_progress *update);

typedef enum Channel {
    CHANNEL_OUTPUT,
    CHANNEL_ERROR,   // the script's own standard error
    CHANNEL_MESSAGE, // downframe's, which may have colour
} Channel;

// Writes, after taking the line away.
void progress_write(Progress *progress, Channel channel, const char *text, size_t length);
