// Runs one case through the downframe command, and judges the outcome.
#pragma once

#include "tests/runner/databases.h"
#include "tests/runner/suite.h"

typedef struct Worker {
    const char *binary;
    const char *folder; // made afresh for each case
    Str duckdb_image;
    Sandbox postgres;
} Worker;

// Returns what went wrong, or NULL if the case passed.
const char *trial_run(Arena *arena, Worker *worker, const Case *test, Mode mode);
