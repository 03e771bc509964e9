// Runs a command to its end, within limits.
#include "tests/runner/process.h"

#include "tests/runner/files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    EXIT_NOT_STARTED = 127,
    FILE_BYTES_ALLOWED = 1 << 28,
};

Outcome process_run(Arena *arena, const char *work, const char *logs, const char *url,
                    const char **arguments) {
    const char *printed = arena_printf(arena, "%s/stdout", logs);
    const char *errors = arena_printf(arena, "%s/stderr", logs);
    pid_t child = fork();
    if (child == 0) {
        // The limits outlast `execv`, and stop a case that never ends.
        alarm(SECONDS_ALLOWED);
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){FILE_BYTES_ALLOWED, FILE_BYTES_ALLOWED});
        if (freopen("/dev/null", "r", stdin) && freopen(printed, "w", stdout) &&
            freopen(errors, "w", stderr) && chdir(work) == 0 && setenv("DB_URL", url, true) == 0)
            execv(arguments[0], (char *const *)arguments);
        _exit(EXIT_NOT_STARTED);
    }
    Outcome outcome;
    if (child < 0 || waitpid(child, &outcome.status, 0) < 0)
        die("cannot run %s: %s", arguments[0], strerror(errno));
    outcome.printed = file_read(arena, printed);
    outcome.errors = file_read(arena, errors);
    return outcome;
}
