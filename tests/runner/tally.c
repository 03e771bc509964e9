// Counts the results of a run.
#include "tests/runner/tally.h"

#include <stdio.h>
#include <string.h>

enum {
    REASONS_SHOWN = 4
};

typedef struct Tally {
    size_t of[RESULT_COUNT];
    size_t total;
} Tally;

static Tally count_results(const Queue *queue, const Engine *engine) {
    Tally tally = {0};
    for (const Job *job = queue->jobs; job < queue->jobs + queue->count; job++) {
        if (job->engine != engine || !job->test->uses_database || job->test->refused)
            continue;
        tally.of[job->result]++;
        tally.total++;
    }
    return tally;
}

static size_t percent_in_place(Tally tally) {
    return tally.of[RESULT_IN_PLACE] * 100 / tally.total;
}

static bool was_run(const Queue *queue, const Engine *engine) {
    return engine_is_available(engine) && count_results(queue, engine).total > 0;
}

static size_t count_reason(const Queue *queue, const Job *like) {
    size_t count = 0;
    for (const Job *job = queue->jobs; job < queue->jobs + queue->count; job++)
        count += job->engine == like->engine && strcmp(job->reason, like->reason) == 0;
    return count;
}

// The commonest, and of those the first in the alphabet, that comes after `previous`. NULL if none does.
static const Job *next_reason(const Queue *queue, const Engine *engine, const Job *previous) {
    size_t limit = previous ? count_reason(queue, previous) : SIZE_MAX;
    size_t most = 0;
    const Job *best = NULL;
    for (const Job *job = queue->jobs; job < queue->jobs + queue->count; job++) {
        size_t count = job->engine == engine && *job->reason ? count_reason(queue, job) : 0;
        if (count == 0 || count > limit ||
            (previous && count == limit && strcmp(job->reason, previous->reason) <= 0))
            continue;
        if (!best || count > most || (count == most && strcmp(job->reason, best->reason) < 0)) {
            best = job;
            most = count;
        }
    }
    return best;
}

static void print_row(const Queue *queue, const Engine *engine) {
    Tally tally = count_results(queue, engine);
    printf("| %s | %zu | %zu (%zu%%) | %zu | %zu |", engine->title, tally.total, tally.of[RESULT_IN_PLACE],
           percent_in_place(tally), tally.of[RESULT_FELL_BACK], tally.of[RESULT_REFUSED]);
    const Job *job = NULL;
    for (int i = 0; i < REASONS_SHOWN && (job = next_reason(queue, engine, job)); i++)
        printf("%s %s (%zu)", i ? ";" : "", job->reason, count_reason(queue, job));
    puts(" |");
}

void tally_print_table(const Queue *queue) {
    puts("| Engine | Cases | In place | With fallback | Refused | Commonest reasons for a fallback |");
    puts("|---|--:|--:|--:|--:|---|");
    for (const Engine *engine = engines; engine->name; engine++)
        if (was_run(queue, engine))
            print_row(queue, engine);
}

// What follows "because", without the pattern or the engine's own message that may end it.
void job_set_reason(Job *job, const char *refusal) {
    static const char lead[] = "because ";
    const char *reason = strstr(refusal, lead);
    reason = reason ? reason + strlen(lead) : "";
    Str kept = {reason, strcspn(reason, "\"(|\n")};
    kept.length -= str_ends_with(kept, STR(" "));
    (void)snprintf(job->reason, sizeof job->reason, "%.*s", STR_ARGS(kept));
}

// False if too few ran in place.
static bool summarize_engine(const Queue *queue, const Engine *engine) {
    Tally tally = count_results(queue, engine);
    if (tally.of[RESULT_SKIPPED] > 0)
        printf("skipped %s, as %s is not set\n", engine->title, engine->variable);
    if (engine->strict || !was_run(queue, engine))
        return true;
    printf("%s: %zu of %zu in place (%zu%%), %zu with fallback, %zu refused and listed\n", engine->name,
           tally.of[RESULT_IN_PLACE], tally.total, percent_in_place(tally), tally.of[RESULT_FELL_BACK],
           tally.of[RESULT_REFUSED]);
    if (!queue->is_whole[engine_number(engine)] || percent_in_place(tally) >= (size_t)engine->least_in_place)
        return true;
    printf("FAIL %s: at least %d%% must run in place\n", engine->name, engine->least_in_place);
    return false;
}

// A pending case counts as skipped while it fails, and as failed once it passes.
bool tally_summarize(const Queue *queue) {
    size_t passed = 0;
    size_t pending = 0;
    size_t skipped = 0;
    for (const Job *job = queue->jobs; job < queue->jobs + queue->count; job++) {
        bool matched = job->result != RESULT_SKIPPED && job->result < RESULT_FAILED;
        passed += matched && !job_is_pending(job);
        pending += job->result == RESULT_FAILED && job_is_pending(job);
        skipped += job->result == RESULT_SKIPPED;
    }
    size_t failed = queue->count - passed - pending - skipped;
    for (const Engine *engine = engines; engine->name; engine++)
        failed += !summarize_engine(queue, engine);
    if (pending > 0)
        printf("skipped %zu that pending.txt lists and that still fail\n", pending);
    printf("%zu passed, %zu failed, %zu skipped\n", passed, failed, pending + skipped);
    return failed == 0;
}
