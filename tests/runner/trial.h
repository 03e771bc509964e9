// Runs one case through the downframe command, and judges the outcome.
#pragma once

#include "tests/runner/databases.h"
#include "tests/runner/suite.h"

typedef enum Result {
    RESULT_SKIPPED, // its engine is not there
    RESULT_IN_PLACE,
    RESULT_FELL_BACK, // it matches, but not with --no-fallback
    RESULT_REFUSED,   // as its tag or refused.txt says it must be
    RESULT_FAILED,
    RESULT_UNRECORDED,
    RESULT_COUNT,
} Result;

typedef struct Verdict {
    Result result;
    const char *details; // what went wrong, or why it fell back; may be NULL
} Verdict;

typedef struct Worker {
    const char *binary;
    const char *folder; // made afresh for each case
    Sandbox sandboxes[MOST_ENGINES];
    bool without_passes;
} Worker;

Verdict trial_run(Arena *arena, Worker *worker, const Case *test, const Engine *engine);
