// The `downframe` program: a client of downframe.h.
#include "runtime/cli/arguments.h"
#include "runtime/cli/progress.h"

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
static void cancel_on(int number) {
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(number, &action, NULL);
}

static void cancel_after(double seconds) {
    time_t whole = (time_t)seconds;
    cancel_on(SIGALRM);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {whole, (long)((seconds - (double)whole) * 1e6)}},
              NULL);
}

static void print(void *user, const char *text, size_t length) {
    progress_write(user, false, text, length);
}

static void log_text(void *user, downframe_log_level level, const char *text, size_t length) {
    (void)level;
    progress_write(user, true, text, length);
}

static void note_progress(void *user, const downframe_progress *update) {
    progress_update(user, update);
}

static bool cannot_write(const char *what) {
    (void)fprintf(stderr, "error: OSError: cannot write %s: %s\n", what,
                  strerror(errno)); // NOLINT(concurrency-mt-unsafe)
    return false;
}

static bool write_report(FILE *file, const char *path, const char *report) {
    errno = ENOMEM;
    bool written = report && fprintf(file, "%s\n", report) >= 0;
    return (fclose(file) == 0 && written) || cannot_write(path);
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
        return caught == SIGALRM ? EXIT_TIMED_OUT : 128 + caught;
    case DOWNFRAME_FAILED:
    case DOWNFRAME_NO_MEMORY:
    case DOWNFRAME_INTERNAL:
        break;
    }
    return EXIT_SCRIPT_FAILED;
}

static int show_outcome(const downframe_session *session, downframe_status status) {
    bool printed = (fflush(stdout) == 0 && !ferror(stdout)) || cannot_write("the output");
    if (status != DOWNFRAME_OK)
        (void)fputs(downframe_last_error(session)->text, stderr);
    if (status == DOWNFRAME_CANCELLED && caught == SIGALRM)
        (void)fputs("hint: the run took longer than --timeout allows\n", stderr);
    int exit_status = exit_status_of(session, status);
    return exit_status == EXIT_SUCCESS && !printed ? EXIT_SCRIPT_FAILED : exit_status;
}

static int run(downframe_session *session, const Arguments *arguments) {
    // A report that cannot be written is found out before the script changes anything.
    FILE *report = arguments->report_path ? fopen(arguments->report_path, "we") : NULL;
    if (arguments->report_path && !report) {
        cannot_write(arguments->report_path);
        return EXIT_USAGE;
    }
    running = session;
    cancel_on(SIGINT);
    cancel_on(SIGTERM);
    cancel_after(arguments->timeout);
    downframe_status status = arguments->command(session, &arguments->script);
    progress_stop(arguments->options.user);
    int exit_status = show_outcome(session, status);
    running = NULL;
    if (report && !write_report(report, arguments->report_path, downframe_report(session)) &&
        exit_status == EXIT_SUCCESS)
        return EXIT_SCRIPT_FAILED;
    return exit_status;
}

// The words after the first script are more scripts. The first failure decides the exit status.
static int check(downframe_session *session, const downframe_script *first) {
    int exit_status = EXIT_SUCCESS;
    for (size_t i = 0; i <= first->argument_count; i++) {
        downframe_script script = {.path = i ? first->arguments[i - 1] : first->path};
        int outcome = show_outcome(session, downframe_check(session, &script));
        exit_status = exit_status == EXIT_SUCCESS ? outcome : exit_status;
    }
    return exit_status;
}

int main(int count, char **words) {
    Arguments arguments;
    int exit_status = EXIT_SUCCESS;
    if (!arguments_parse(count, words, &arguments, &exit_status))
        return exit_status;
    Progress progress;
    progress_start(&progress, arguments.options.log_level <= DOWNFRAME_LOG_NOTICE);
    arguments.options.user = &progress;
    arguments.options.progress = progress.is_running ? note_progress : NULL;
    arguments.options.print = print;
    arguments.options.log = log_text;
    downframe_session *session = NULL;
    downframe_status status = downframe_open(&arguments.options, &session);
    if (status != DOWNFRAME_OK)
        exit_status = show_outcome(session, status);
    else if (arguments.command == downframe_check)
        exit_status = check(session, &arguments.script);
    else
        exit_status = run(session, &arguments);
    progress_stop(&progress);
    downframe_close(session);
    return exit_status;
}
