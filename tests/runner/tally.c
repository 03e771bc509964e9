// Counts the results of a run.
#include "tests/runner/tally.h"

#include <stdio.h>

typedef struct Tally {
    size_t of[RESULT_COUNT];
    size_t total;
} Tally;

// Of all topics if `topic` is empty.
static Tally count_results(const Queue *queue, const Engine *engine, Str topic) {
    Tally tally = {0};
    for (const Job *job = queue->jobs; job < queue->jobs + queue->count; job++) {
        if (job->engine != engine || !job->test->uses_database || job->test->refused ||
            (topic.length && !str_equal(topic, job->test->topic)))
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
    return engine_is_available(engine) && count_results(queue, engine, STR("")).total > 0;
}

static void print_row(const Queue *queue, const char *label, Str topic, Result result) {
    size_t total = count_results(queue, queue->jobs[0].engine, topic).total;
    if (total == 0)
        return;
    printf("| %s%.*s | %zu |", label, STR_ARGS(topic), total);
    for (const Engine *engine = engines; engine->name; engine++)
        if (was_run(queue, engine))
            printf(" %zu |", count_results(queue, engine, topic).of[result]);
    putchar('\n');
}

void tally_print_table(const Queue *queue) {
    size_t columns = 2;
    printf("| Topic | Cases |");
    for (const Engine *engine = engines; engine->name; engine++) {
        if (was_run(queue, engine)) {
            printf(" %s |", engine->title);
            columns++;
        }
    }
    printf("\n|---|");
    while (--columns)
        printf("--:|");
    putchar('\n');
    for (const Job *job = queue->jobs; job < queue->jobs + queue->count; job++)
        if (job == queue->jobs || !str_equal(job->test->topic, job[-1].test->topic))
            print_row(queue, "", job->test->topic, RESULT_IN_PLACE);
    print_row(queue, "**In place**", STR(""), RESULT_IN_PLACE);
    print_row(queue, "**With fallback**", STR(""), RESULT_FELL_BACK);
    print_row(queue, "**Refused**", STR(""), RESULT_REFUSED);
}

// False if too few ran in place.
static bool summarize_engine(const Queue *queue, const Engine *engine) {
    Tally tally = count_results(queue, engine, STR(""));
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
