// Runs a command to its end, within limits.
#pragma once

#include "compiler/base/text.h"

enum {
    SECONDS_ALLOWED = 240 // a server on the JVM is slow at first, and more so on a busy machine
};

typedef struct Outcome {
    int status; // as `waitpid` gives it
    Str printed;
    Str errors;
} Outcome;

// Runs it in the folder `work`, with `url` as DB_URL. What it prints passes through files in `logs`.
Outcome process_run(Arena *arena, const char *work, const char *logs, const char *url,
                    const char **arguments);
