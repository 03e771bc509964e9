// Runs one case through the downframe command, and judges the outcome.
#include "tests/runner/trial.h"

#include "tests/runner/compare.h"
#include "tests/runner/files.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    EXIT_RAISED = 1,
    EXIT_REFUSED = 3,
    EXIT_NOT_STARTED = 127
};
enum {
    SECONDS_ALLOWED = 60,
    FILE_BYTES_ALLOWED = 1 << 28
};

typedef struct Outcome {
    int status; // as `waitpid` gives it
    Str printed;
    Str errors;
} Outcome;

static const char *path_in(Arena *arena, const Worker *worker, const char *name) {
    return arena_printf(arena, "%s/%s", worker->folder, name);
}

static const char *prepare_database(Arena *arena, Worker *worker, const Case *test, Mode mode) {
    if (mode == MODE_POSTGRES)
        return sandbox_prepare(&worker->postgres, test->program);
    const char *path = path_in(arena, worker, "cases.duckdb");
    file_write(path, worker->duckdb_image);
    return arena_printf(arena, "duckdb:///%s", path);
}

// In the child. The limits outlast `execv`, and stop a case that never ends.
static _Noreturn void start(const char *folder, const char *url, const char **arguments) {
    alarm(SECONDS_ALLOWED);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){FILE_BYTES_ALLOWED, FILE_BYTES_ALLOWED});
    if (chdir(folder) == 0 && setenv("DB_URL", url, true) == 0 && freopen("/dev/null", "r", stdin) &&
        freopen("../stdout", "w", stdout) && freopen("../stderr", "w", stderr))
        execv(arguments[0], (char *const *)arguments);
    _exit(EXIT_NOT_STARTED);
}

static Outcome run(Arena *arena, Worker *worker, const Case *test, Mode mode) {
    const char *arguments[5] = {worker->binary, "run"};
    size_t count = 2;
    if (mode == MODE_LOCAL)
        arguments[count++] = "--local";
    else if (!test->local)
        arguments[count++] = "--no-fallback";
    arguments[count] = "case.py";

    const char *work = path_in(arena, worker, "work");
    folder_make(worker->folder);
    folder_make(work);
    file_write(path_in(arena, worker, "work/case.py"), test->program);
    const char *url = prepare_database(arena, worker, test, mode);
    pid_t child = fork();
    if (child == 0)
        start(work, url, arguments);
    Outcome outcome;
    if (child < 0 || waitpid(child, &outcome.status, 0) < 0)
        die("cannot run %s: %s", worker->binary, strerror(errno));
    outcome.printed = file_read(arena, path_in(arena, worker, "stdout"));
    outcome.errors = file_read(arena, path_in(arena, worker, "stderr"));
    folder_remove(worker->folder);
    return outcome;
}

static const char *judge(Arena *arena, const Case *test, const Outcome *outcome) {
    const char *errors = outcome->errors.bytes;
    if (WIFSIGNALED(outcome->status) && WTERMSIG(outcome->status) == SIGALRM)
        return arena_printf(arena, "no answer in %d s", SECONDS_ALLOWED);
    if (WIFSIGNALED(outcome->status))
        return arena_printf(arena, "crashed: %s\n%s", strsignal(WTERMSIG(outcome->status)), errors);
    int code = WEXITSTATUS(outcome->status);
    if (test->refused)
        return code == EXIT_REFUSED ? NULL : arena_printf(arena, "exit %d, not a refusal\n%s", code, errors);
    if (code == EXIT_REFUSED)
        return arena_printf(arena, "refused\n%s", errors);
    if (code != EXIT_SUCCESS && code != EXIT_RAISED)
        return arena_printf(arena, "crashed: exit %d\n%s", code, errors);
    if (test->raised.length == 0 && code == EXIT_RAISED)
        return arena_printf(arena, "failed\n%s", errors);
    if (test->raised.length > 0 && (code != EXIT_RAISED || !compare_exception(test->raised, outcome->errors)))
        return arena_printf(arena, "exit %d, but pandas raises %.*s\n%s", code, STR_ARGS(test->raised),
                            errors);
    const char *difference = compare_output(arena, test->printed, outcome->printed);
    return difference ? arena_printf(arena, "wrong\n%s", difference) : NULL;
}

const char *trial_run(Arena *arena, Worker *worker, const Case *test, Mode mode) {
    Outcome outcome = run(arena, worker, test, mode);
    return judge(arena, test, &outcome);
}
