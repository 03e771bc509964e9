// The jobs of one run, and what their results add up to.
#pragma once

#include "tests/runner/trial.h"

#include <stdatomic.h>

enum {
    LONGEST_REASON = 128
};

typedef struct Job {
    Case *test;
    const Engine *engine;
    Result result;
    char reason[LONGEST_REASON]; // why it fell back, if it was not tagged to
} Job;

// Lives in memory that the worker processes share.
typedef struct Queue {
    atomic_size_t next;
    size_t count;
    bool is_whole[MOST_ENGINES]; // every case is run there
    Job jobs[];
} Queue;

static inline bool job_is_pending(const Job *job) {
    return job->test->pending[engine_number(job->engine)];
}

// `refusal` is what the case printed under --no-fallback.
void job_set_reason(Job *job, const char *refusal);
// For each engine, how many of the cases that use a database ran in place, and why others did not.
void tally_print_table(const Queue *queue);
// Ends with "N passed, N failed, N skipped". False if any failed.
bool tally_summarize(const Queue *queue);
