// Runs the script cases on every core, and counts the verdicts.
#include "tests/runner/files.h"
#include "tests/runner/tally.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <regex.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

static const char usage[] =
    "usage: ./dev cases [OPTION...] [PATTERN]\n"
    "  PATTERN           a regular expression over topic/name\n"
    "  --on ENGINES      between commas (default: duckdb,postgres); ENGINE/N runs a fixed one in N of the "
    "cases\n"
    "  --in-place        say why each case that falls back does so\n"
    "  --table           print the table of docs/databases.md: how many run in place\n"
    "  --no-passes       run with every optimisation off\n"
    "  --show            print each program; run nothing\n"
    "  --hide-pending    do not say how pending cases fail\n"
    "  --update-pending  run on duckdb,postgres,local, and make pending.txt say what happened\n"
    "  --binary FILE     default: build/downframe\n"
    "  --tests FOLDER    holds tables.sql and scripts/ (default: tests)\n"
    "The engines, each with the variable that holds its server's URL:\n";

enum {
    LINES_SHOWN = 14
};

typedef struct Options {
    const char *pattern;
    const char *modes;
    const char *binary;
    const char *tests;
    bool in_place;
    bool table;
    bool without_passes;
    bool show;
    bool hide_pending;
    bool update_pending;
} Options;

static _Noreturn void die_with_usage(void) {
    fputs(usage, stderr);
    for (const Engine *engine = engines; engine->name; engine++)
        fprintf(stderr, "  %-16s  %s\n", engine->name, engine->variable ? engine->variable : "");
    die("a server's user must be allowed to create databases");
}

static Options read_options(int count, char **arguments) {
    static const struct option known[] = {{"on", required_argument, NULL, 'o'},
                                          {"binary", required_argument, NULL, 'b'},
                                          {"tests", required_argument, NULL, 't'},
                                          {"show", no_argument, NULL, 's'},
                                          {"hide-pending", no_argument, NULL, 'p'},
                                          {"update-pending", no_argument, NULL, 'u'},
                                          {"in-place", no_argument, NULL, 'i'},
                                          {"table", no_argument, NULL, 'm'},
                                          {"no-passes", no_argument, NULL, 'n'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    Options options = {.binary = "build/downframe", .tests = "tests"};
    for (int letter = 0; (letter = getopt_long(count, arguments, "", known, NULL)) != -1;) {
        if (!strchr("obtspuimn", letter))
            die_with_usage();
        options.modes = letter == 'o' ? optarg : options.modes;
        options.binary = letter == 'b' ? optarg : options.binary;
        options.tests = letter == 't' ? optarg : options.tests;
        options.in_place |= letter == 'i';
        options.table |= letter == 'm';
        options.without_passes |= letter == 'n';
        options.show |= letter == 's';
        options.hide_pending |= letter == 'p';
        options.update_pending |= letter == 'u';
    }
    if (count - optind > 1)
        die_with_usage();
    options.pattern = optind < count ? arguments[optind] : "";
    if (!options.modes)
        options.modes = options.update_pending ? "duckdb,postgres,local" : "duckdb,postgres";
    return options;
}

// Sets, for each engine that is wanted, of how many cases it runs one.
static void read_strides(const char *modes, unsigned long *strides) {
    for (Str rest = str_of(modes); rest.length > 0;) {
        Str item = take_until(&rest, ',');
        size_t number = engine_number(engine_named(take_until(&item, '/')));
        strides[number] = item.length ? strtoul(item.bytes, NULL, 10) : 1;
        if (strides[number] == 0)
            die("a sample is written as in mariadb/4");
    }
}

// By its name alone, so that adding a case changes no other's luck.
static bool is_sampled(const Case *test, unsigned long stride) {
    return stride && crc32_z(0, (const Bytef *)test->name, strlen(test->name)) % stride == 0;
}

static Queue *plan_jobs(const Suite *suite, const Options *options) {
    unsigned long strides[MOST_ENGINES] = {0};
    read_strides(options->modes, strides);
    regex_t pattern;
    if (regcomp(&pattern, options->pattern, REG_EXTENDED | REG_NOSUB) != 0)
        die("\"%s\" is not a regular expression", options->pattern);
    size_t size = sizeof(Queue) + suite->cases.count * MOST_ENGINES * sizeof(Job);
    Queue *queue = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (queue == MAP_FAILED)
        die("cannot share memory: %s", strerror(errno));
    for (size_t i = 0; i < suite->cases.count; i++) {
        Case *test = &suite->cases.items[i];
        if (regexec(&pattern, test->name, 0, NULL, 0) != 0)
            continue;
        if (options->show)
            printf("# %%%% %s\n%s", test->name, test->program.bytes);
        for (const Engine *engine = engines; engine->name; engine++)
            if (is_sampled(test, strides[engine_number(engine)]) && case_runs_in(test, engine))
                queue->jobs[queue->count++] = (Job){test, engine};
    }
    for (size_t i = 0; i < MOST_ENGINES; i++)
        queue->is_whole[i] = strides[i] == 1 && !*options->pattern;
    regfree(&pattern);
    if (queue->count == 0)
        die("no case matches \"%s\"", options->pattern);
    return queue;
}

// Prints in one write, so that workers do not interleave.
static void report(const char *label, const Job *job, const char *details) {
    printf("%s %s [%s]: ", label, job->test->name, job->engine->name);
    Str rest = str_of(details);
    for (int count = 0; count < LINES_SHOWN && rest.length > 0; count++) {
        Str line = take_until(&rest, '\n');
        printf("%s%.*s\n", count > 0 ? "    " : "", STR_ARGS(line));
    }
    fflush(stdout);
}

static Result run_job(Arena *arena, Worker *worker, Job *job, const Options *options) {
    if (!engine_is_available(job->engine))
        return RESULT_SKIPPED;
    if (!job->test->recorded && !job->test->refused) {
        report("FAIL", job, "its recording is missing or stale; run ./dev record");
        return RESULT_UNRECORDED;
    }
    bool pending = job_is_pending(job);
    Verdict verdict = trial_run(arena, worker, job->test, job->engine);
    bool failed = verdict.result == RESULT_FAILED;
    if (failed && !(pending && options->hide_pending))
        report(pending ? "pending" : "FAIL", job, verdict.details);
    if (!failed && pending && !options->update_pending)
        report("FIXED", job, "it passes now; run ./dev cases --update-pending");
    if (!failed && verdict.details && options->in_place)
        report(verdict.result == RESULT_REFUSED ? "listed" : "fallback", job, verdict.details);
    if (verdict.result == RESULT_FELL_BACK && verdict.details)
        job_set_reason(job, verdict.details);
    return verdict.result;
}

static _Noreturn void work(const Suite *suite, Worker worker, Queue *queue, const Options *options) {
    Arena *arena = suite->arena;
    worker.without_passes = options->without_passes;
    folder_make(worker.folder);
    for (const Engine *engine = engines; engine->name; engine++)
        worker.sandboxes[engine_number(engine)] = (Sandbox){arena, engine, suite->tables_sql, worker.folder};
    worker.folder = arena_printf(arena, "%s/case", worker.folder);
    for (size_t i = queue->next++; i < queue->count; i = queue->next++) {
        Arena *scratch = arena_open_child(arena);
        queue->jobs[i].result = run_job(scratch, &worker, &queue->jobs[i], options);
        arena_close_child(scratch);
    }
    for (const Engine *engine = engines; engine->name; engine++)
        sandbox_drop(&worker.sandboxes[engine_number(engine)]);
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
    bool broken = false;
    for (int i = 0; i < count_cores(); i++) {
        pid_t child = fork();
        if (child == 0)
            work(suite, (Worker){binary, arena_printf(arena, "%s/%d", folder, i)}, queue, options);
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
        if (job->result != RESULT_SKIPPED && job->result != RESULT_UNRECORDED)
            job->test->pending[engine_number(job->engine)] = job->result == RESULT_FAILED;
    suite_write_pending(suite, options->tests);
}

static int run_suite(Arena *arena, const Options *options) {
    Suite suite = suite_read(arena, options->tests);
    Queue *queue = plan_jobs(&suite, options);
    if (options->show)
        return EXIT_SUCCESS;
    run_jobs(&suite, queue, options);
    if (options->update_pending)
        update_pending(&suite, queue, options);
    if (options->table)
        tally_print_table(queue);
    return tally_summarize(queue) ? EXIT_SUCCESS : EXIT_FAILURE;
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
