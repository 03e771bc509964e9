#include "runtime/cli/outcome.h"

#include "runtime/cli/message.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

// For the signal handler.
static _Atomic(downframe_session *) running; // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)
static volatile sig_atomic_t caught;         // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

static void on_signal(int number) {
    caught = number;
    downframe_cancel(running); // NOLINT(bugprone-signal-handler): it only sets an atomic flag
}

// A second signal ends the process at once, and the databases then roll back by themselves.
void outcome_watch(downframe_session *session, double timeout) {
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = session ? SA_RESETHAND | SA_RESTART : 0};
    time_t whole = (time_t)timeout;
    caught = 0;
    running = session;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGALRM, &action, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {whole, (long)((timeout - (double)whole) * 1e6)}},
              NULL);
}

int outcome_signal(void) {
    return caught;
}

bool outcome_cannot_write(const char *what) {
    message_printf("error: OSError: cannot write %s: %s\n", what,
                   strerror(errno)); // NOLINT(concurrency-mt-unsafe)
    return false;
}

static int exit_status_of(const downframe_session *session, downframe_status status) {
    switch (status) {
    case DOWNFRAME_OK:
        return downframe_exit_status(session);
    case DOWNFRAME_USAGE:
        return EXIT_USAGE;
    case DOWNFRAME_UNSUPPORTED:
        return EXIT_UNSUPPORTED;
    case DOWNFRAME_CANCELLED:
        return caught == SIGALRM ? EXIT_TIMED_OUT : EXIT_SIGNALLED + caught;
    case DOWNFRAME_FAILED:
    case DOWNFRAME_NO_MEMORY:
    case DOWNFRAME_INTERNAL:
        break;
    }
    return EXIT_SCRIPT_FAILED;
}

int outcome_show(const downframe_session *session, downframe_status status) {
    bool printed = (fflush(stdout) == 0 && !ferror(stdout)) || outcome_cannot_write("the output");
    if (status != DOWNFRAME_OK)
        message_printf("%s", downframe_last_error(session)->text);
    if (status == DOWNFRAME_CANCELLED && caught == SIGALRM)
        message_printf("hint: the run took longer than --timeout allows\n");
    int exit_status = exit_status_of(session, status);
    return exit_status == EXIT_SUCCESS && !printed ? EXIT_SCRIPT_FAILED : exit_status;
}
