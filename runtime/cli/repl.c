#include "runtime/cli/repl.h"

#include "runtime/cli/editor.h"
#include "runtime/cli/message.h"
#include "runtime/cli/outcome.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static const char help[] = "Type Python. pd, np and the connection con are ready, and Tab completes.\n"
                           "  %sql FRAME      print the SQL that gives a frame's rows\n"
                           "  %explain FRAME  show its plan, where that runs and why\n"
                           "  %reset          forget the variables, and see the databases as they are now\n"
                           "  %help           print this\n"
                           "Ctrl-C stops a statement and keeps the variables. Ctrl-D leaves.\n";

typedef struct Repl {
    downframe_session *session;
    double timeout;
    Editor editor;
    char *lines; // of an unfinished entry, or NULL
    bool is_over;
    int exit_status;
} Repl;

static downframe_status begin(downframe_session *session) {
    downframe_entry entry;
    return downframe_prompt(session, "import numpy as np, pandas as pd\n", &entry);
}

static downframe_status reset(downframe_session *session, const char *unused) {
    (void)unused;
    downframe_status status = downframe_finish(session);
    return status == DOWNFRAME_OK ? begin(session) : status;
}

static downframe_status print_help(downframe_session *session, const char *unused) {
    (void)session;
    (void)unused;
    (void)fputs(help, stdout);
    return DOWNFRAME_OK;
}

static const struct {
    const char *name;
    downframe_status (*run)(downframe_session *session, const char *operand);
} magics[] = {
    {"%sql", downframe_compile_frame},
    {"%explain", downframe_explain_frame},
    {"%reset", reset},
    {"%help", print_help},
};

// These two return the entry's exit status.
static int run_magic(Repl *repl, const char *line) {
    size_t length = strcspn(line, " \t\r\n");
    for (size_t i = 0; i < sizeof magics / sizeof magics[0]; i++) {
        if (length == strlen(magics[i].name) && strncmp(line, magics[i].name, length) == 0)
            return outcome_show(repl->session,
                                magics[i].run(repl->session, line + length + strspn(line + length, " \t")));
    }
    message_printf("error: unknown command %.*s\nhint: %%help lists them\n", (int)length, line);
    return EXIT_USAGE;
}

static void drop_lines(Repl *repl) {
    free(repl->lines);
    repl->lines = NULL;
}

static int add_line(Repl *repl, const char *line) {
    char *lines = NULL;
    if (asprintf(&lines, "%s%s%s", repl->lines ? repl->lines : "", line, strchr(line, '\n') ? "" : "\n") < 0)
        return outcome_show(NULL, DOWNFRAME_NO_MEMORY);
    drop_lines(repl);
    repl->lines = lines;
    downframe_entry entry = DOWNFRAME_ENTRY_DONE;
    downframe_status status = downframe_prompt(repl->session, lines, &entry);
    if (entry != DOWNFRAME_ENTRY_UNFINISHED)
        drop_lines(repl);
    repl->is_over |= entry == DOWNFRAME_ENTRY_EXITED;
    return outcome_show(repl->session, status);
}

// The end of the input ends a block too, but not a bracket.
static int end_input(Repl *repl) {
    repl->is_over = true;
    int exit_status = repl->lines ? add_line(repl, "\n") : EXIT_SUCCESS;
    if (!repl->lines)
        return exit_status;
    message_printf("error: SyntaxError: the input ends in the middle of a statement\n");
    return EXIT_SCRIPT_FAILED;
}

// A person goes on after a failure, and a pipe does not.
static void take_line(Repl *repl) {
    outcome_watch(NULL, 0);
    const char *line = editor_read(&repl->editor, repl->lines ? "... " : ">>> ");
    if (outcome_signal()) {
        drop_lines(repl);
        repl->exit_status = EXIT_SIGNALLED + outcome_signal();
    } else {
        outcome_watch(repl->session, repl->timeout);
        bool is_magic = line && !repl->lines && *line == '%';
        repl->exit_status = !line ? end_input(repl) : is_magic ? run_magic(repl, line) : add_line(repl, line);
    }
    repl->is_over |= outcome_signal() == SIGTERM || (repl->exit_status && !repl->editor.line);
}

int repl_run(downframe_session *session, double timeout) {
    Repl repl = {session, timeout};
    downframe_status status = begin(session);
    if (status != DOWNFRAME_OK)
        return outcome_show(session, status);
    editor_open(&repl.editor, session);
    if (repl.editor.line)
        (void)printf("downframe %s. pd, np and con are ready; %%help says more.\n", downframe_version());
    while (!repl.is_over)
        take_line(&repl);
    drop_lines(&repl);
    editor_close(&repl.editor);
    if (repl.exit_status == EXIT_SUCCESS)
        return outcome_show(session, downframe_finish(session));
    downframe_abandon(session);
    return repl.exit_status;
}
