// Runs the script cases on every core, and counts the verdicts.
#include "tests/runner/files.h"
#include "tests/runner/trial.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <regex.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static const char usage[] =
    "usage: ./dev cases [OPTION...] [PATTERN]\n"
    "  PATTERN           a regular expression over topic/name\n"
    "  --on MODES        some of duckdb,postgres,local (default: duckdb,postgres)\n"
    "  --show            print each program; run nothing\n"
    "  --hide-pending    do not say how pending cases fail\n"
    "  --update-pending  run in every mode, and make pending.txt say what happened\n"
    "  --binary FILE     default: build/downframe\n"
    "  --tests FOLDER    holds tables.sql and scripts/ (default: tests)\n"
    "PostgreSQL is used if DOWNFRAME_TEST_POSTGRES holds the URL of a user who may create databases.";

enum {
    LINES_SHOWN = 14
};

typedef struct Options {
    const char *pattern;
    const char *modes;
    const char *binary;
    const char *tests;
    const char *postgres;
    bool show;
    bool hide_pending;
    bool update_pending;
} Options;

typedef enum Result {
    RESULT_SKIPPED,
    RESULT_PASSED,
    RESULT_FAILED,
    RESULT_UNRECORDED
} Result;

typedef struct Job {
    Case *test;
    Mode mode;
    Result result;
} Job;

// Lives in memory that the worker processes share.
typedef struct Queue {
    atomic_size_t next;
    size_t count;
    Job jobs[];
} Queue;

static Options read_options(int count, char **arguments) {
    static const struct option known[] = {
        {"on", required_argument, NULL, 'o'},     {"binary", required_argument, NULL, 'b'},
        {"tests", required_argument, NULL, 't'},  {"show", no_argument, NULL, 's'},
        {"hide-pending", no_argument, NULL, 'p'}, {"update-pending", no_argument, NULL, 'u'},
        {"help", no_argument, NULL, 'h'},         {0}};
    Options options = {.binary = "build/downframe", .tests = "tests"};
    for (int letter = 0; (letter = getopt_long(count, arguments, "", known, NULL)) != -1;) {
        if (!strchr("obtspu", letter))
            die("%s", usage);
        options.modes = letter == 'o' ? optarg : options.modes;
        options.binary = letter == 'b' ? optarg : options.binary;
        options.tests = letter == 't' ? optarg : options.tests;
        options.show |= letter == 's';
        options.hide_pending |= letter == 'p';
        options.update_pending |= letter == 'u';
    }
    if (count - optind > 1)
        die("%s", usage);
    options.pattern = optind < count ? arguments[optind] : "";
    if (!options.modes)
        options.modes = options.update_pending ? "duckdb,postgres,local" : "duckdb,postgres";
    const char *postgres = getenv("DOWNFRAME_TEST_POSTGRES");
    options.postgres = postgres && *postgres ? postgres : NULL;
    return options;
}

static Queue *plan_jobs(const Suite *suite, const Options *options) {
    bool wanted[MODE_COUNT] = {0};
    for (Str rest = str_of(options->modes); rest.length > 0;)
        wanted[mode_named(take_until(&rest, ','))] = true;
    regex_t pattern;
    if (regcomp(&pattern, options->pattern, REG_EXTENDED | REG_NOSUB) != 0)
        die("\"%s\" is not a regular expression", options->pattern);
    size_t size = sizeof(Queue) + suite->cases.count * MODE_COUNT * sizeof(Job);
    Queue *queue = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (queue == MAP_FAILED)
        die("cannot share memory: %s", strerror(errno));
    for (size_t i = 0; i < suite->cases.count; i++) {
        Case *test = &suite->cases.items[i];
        if (regexec(&pattern, test->name, 0, NULL, 0) != 0)
            continue;
        if (options->show)
            printf("# %%%% %s\n%s", test->name, test->program.bytes);
        for (Mode mode = 0; mode < MODE_COUNT; mode++)
            if (wanted[mode] && case_runs_in(test, mode))
                queue->jobs[queue->count++] = (Job){test, mode};
    }
    regfree(&pattern);
    if (queue->count == 0)
        die("no case matches \"%s\"", options->pattern);
    return queue;
}

// Prints in one write, so that workers do not interleave.
static void report(const char *label, const Job *job, const char *details) {
    printf("%s %s [%s]: ", label, job->test->name, mode_names[job->mode]);
    Str rest = str_of(details);
    for (int count = 0; count < LINES_SHOWN && rest.length > 0; count++) {
        Str line = take_until(&rest, '\n');
        printf("%s%.*s\n", count > 0 ? "    " : "", STR_ARGS(line));
    }
    fflush(stdout);
}

static Result run_job(Arena *arena, Worker *worker, const Job *job, const Options *options) {
    if (job->mode == MODE_POSTGRES && !options->postgres)
        return RESULT_SKIPPED;
    if (!job->test->recorded && !job->test->refused) {
        report("FAIL", job, "its recording is missing or stale; run ./dev record");
        return RESULT_UNRECORDED;
    }
    bool pending = job->test->pending[job->mode];
    const char *fault = trial_run(arena, worker, job->test, job->mode);
    if (fault && !(pending && options->hide_pending))
        report(pending ? "pending" : "FAIL", job, fault);
    if (!fault && pending && !options->update_pending)
        report("FIXED", job, "it passes now; run ./dev cases --update-pending");
    return fault ? RESULT_FAILED : RESULT_PASSED;
}

static _Noreturn void work(Arena *arena, Worker *worker, Queue *queue, const Options *options) {
    for (size_t i = queue->next++; i < queue->count; i = queue->next++) {
        Arena *scratch = arena_open_child(arena);
        queue->jobs[i].result = run_job(scratch, worker, &queue->jobs[i], options);
        arena_close_child(scratch);
    }
    sandbox_drop(&worker->postgres);
    _exit(EXIT_SUCCESS);
}

static int count_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

static void run_jobs(const Suite *suite, Queue *queue, const Options *options) {
    Arena *arena = suite->arena;
    char binary[PATH_MAX];
    if (!realpath(options->binary, binary))
        die("%s is missing; run ./dev build", options->binary);
    const char *temporary = getenv("TMPDIR");
    char *folder = (char *)arena_printf(arena, "%s/downframe-cases-XXXXXX", temporary ? temporary : "/tmp");
    if (!mkdtemp(folder))
        die("cannot make %s: %s", folder, strerror(errno));
    Worker worker = {
        .binary = binary,
        .duckdb_image =
            image_build(arena, arena_printf(arena, "%s/tables.duckdb", folder), suite->tables_sql),
        .postgres = {arena, suite->tables_sql, options->postgres},
    };
    bool broken = false;
    for (int i = 0; i < count_cores(); i++) {
        worker.folder = arena_printf(arena, "%s/%d", folder, i);
        pid_t child = fork();
        if (child == 0)
            work(arena, &worker, queue, options);
        broken |= child < 0;
    }
    for (int status = 0; wait(&status) > 0;)
        broken |= status != 0;
    folder_remove(folder);
    if (broken)
        die("a worker did not finish");
}

static void update_pending(const Suite *suite, const Queue *queue, const Options *options) {
    for (const Job *job = queue->jobs; job < queue->jobs + queue->count; job++)
        if (job->result == RESULT_PASSED || job->result == RESULT_FAILED)
            job->test->pending[job->mode] = job->result == RESULT_FAILED;
    suite_write_pending(suite, options->tests);
}

// A pending case counts as skipped while it fails, and as failed once it passes.
static int summarize(const Queue *queue) {
    size_t passed = 0;
    size_t pending = 0;
    size_t skipped = 0;
    for (const Job *job = queue->jobs; job < queue->jobs + queue->count; job++) {
        bool listed = job->test->pending[job->mode];
        passed += job->result == RESULT_PASSED && !listed;
        pending += job->result == RESULT_FAILED && listed;
        skipped += job->result == RESULT_SKIPPED;
    }
    size_t failed = queue->count - passed - pending - skipped;
    if (skipped > 0)
        printf("skipped %zu on PostgreSQL, as DOWNFRAME_TEST_POSTGRES is not set\n", skipped);
    if (pending > 0)
        printf("skipped %zu that pending.txt lists and that still fail\n", pending);
    printf("%zu passed, %zu failed, %zu skipped\n", passed, failed, pending + skipped);
    return failed > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int run_suite(Arena *arena, const Options *options) {
    Suite suite = suite_read(arena, options->tests);
    Queue *queue = plan_jobs(&suite, options);
    if (options->show)
        return EXIT_SUCCESS;
    run_jobs(&suite, queue, options);
    if (options->update_pending)
        update_pending(&suite, queue, options);
    return summarize(queue);
}

int main(int count, char **arguments) {
    static char output[1 << 16];
    setvbuf(stdout, output, _IOFBF, sizeof(output));
    jmp_buf out_of_memory;
    if (setjmp(out_of_memory))
        die("out of memory");
    Options options = read_options(count, arguments);
    Landing landing = {&out_of_memory};
    Arena arena;
    arena_init(&arena, &landing);
    int status = run_suite(&arena, &options);
    arena_free(&arena);
    return status;
}
