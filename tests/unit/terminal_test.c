// The command beside this program, as a person uses it: through a pseudo-terminal.
#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <pty.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include <cmocka.h>

enum {
    PATIENCE_MILLISECONDS = 60000
};

#define CONTROL_C "\003"
#define CONTROL_D "\004"
#define CONTROL_U "\025"
#define UP "\033[A"

typedef struct Terminal {
    int descriptor;
    pid_t child;
    char shown[1 << 16];
    size_t length;
    size_t seen; // how much of it `expect` has passed
    char history[32];
} Terminal;

static int open_terminal(void **state) {
    Terminal *terminal = *state = calloc(1, sizeof *terminal);
    (void)snprintf(terminal->history, sizeof terminal->history, "/tmp/downframe-history-XXXXXX");
    return close(mkstemp(terminal->history));
}

static int close_terminal(void **state) {
    Terminal *terminal = *state;
    if (terminal->child > 0 && kill(terminal->child, SIGKILL) == 0)
        waitpid(terminal->child, NULL, 0);
    unlink(terminal->history);
    free(terminal);
    return 0;
}

static void expect(Terminal *terminal, const char *text) {
    const char *found = NULL;
    while (!(found = strstr(terminal->shown + terminal->seen, text))) {
        size_t room = sizeof terminal->shown - terminal->length - 1;
        ssize_t count = poll(&(struct pollfd){terminal->descriptor, POLLIN}, 1, PATIENCE_MILLISECONDS) > 0
                            ? read(terminal->descriptor, terminal->shown + terminal->length, room)
                            : 0;
        if (count <= 0)
            fail_msg("waited for '%s' after: %s", text, terminal->shown + terminal->seen);
        terminal->length += (size_t)count;
        terminal->shown[terminal->length] = '\0';
    }
    terminal->seen = (size_t)(found - terminal->shown) + strlen(text);
}

// libedit shows the prompt before it takes over the terminal, and a control key typed in between is lost.
static void expect_prompt(Terminal *terminal, const char *prompt) {
    struct termios modes;
    expect(terminal, prompt);
    for (int waited = 0; tcgetattr(terminal->descriptor, &modes) == 0 && modes.c_lflag & ICANON; waited++) {
        assert_true(waited < PATIENCE_MILLISECONDS);
        poll(NULL, 0, 1);
    }
}

static void type(Terminal *terminal, const char *keys) {
    assert_int_equal(write(terminal->descriptor, keys, strlen(keys)), strlen(keys));
}

// Types keys that end a statement, and waits for its answer and the next prompt.
static void enter(Terminal *terminal, const char *keys, const char *answer) {
    type(terminal, keys);
    expect(terminal, answer);
    expect_prompt(terminal, ">>> ");
}

static void start(Terminal *terminal, const char *no_colour) {
    char self[PATH_MAX];
    char program[PATH_MAX];
    assert_non_null(realpath("/proc/self/exe", self));
    (void)snprintf(program, sizeof program, "%s/downframe", dirname(self));
    terminal->length = terminal->seen = 0;
    terminal->shown[0] = '\0';
    terminal->child = forkpty(&terminal->descriptor, NULL, NULL, &(struct winsize){24, 200});
    if (terminal->child == 0) {
        setenv("TERM", "xterm", true);
        setenv("NO_COLOR", no_colour, true);
        setenv("EDITRC", "/dev/null", true);
        setenv("DOWNFRAME_HISTORY", terminal->history, true);
        execl(program, program, "repl", "-v", NULL);
        _exit(127);
    }
    expect_prompt(terminal, ">>> ");
}

static int leave(Terminal *terminal, const char *keys) {
    int status = 0;
    char rest[256];
    type(terminal, keys);
    while (poll(&(struct pollfd){terminal->descriptor, POLLIN}, 1, PATIENCE_MILLISECONDS) > 0 &&
           read(terminal->descriptor, rest, sizeof rest) > 0)
        continue;
    close(terminal->descriptor);
    waitpid(terminal->child, &status, 0);
    terminal->child = 0;
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

static void frames_are_explored(void **state) {
    Terminal *terminal = *state;
    start(terminal, "1");
    type(terminal, "loans = pd.read_sql('SELECT i AS amount, i % 2 AS \"année\" FROM range(3) t(i)',\n");
    expect_prompt(terminal, "... ");
    enter(terminal, "con)\n", "\n");
    enter(terminal, "loa\t\n", "   amount  année\r\n0       0      0\r\n1       1      1\r\n");
    enter(terminal, "loans.am\t.nuni\t() * 100\n", "\n300\r\n");
    enter(terminal, "loans['an\t'].name\n", "\n'année'\r\n");
    type(terminal, "loans.sort_\t");
    expect(terminal, "sort_index   sort_values");
    enter(terminal, CONTROL_U "%sql loans[loans.amount > 1]\n", "\"amount\" > 1");
    enter(terminal, "%explain loans.groupby('année').sum()\n", "which holds its tables");
    enter(terminal, "%sql 1\n", "error: TypeError");
    enter(terminal, "%sequel\n", "%help lists them");
    enter(terminal, "%reset\n", "\n");
    enter(terminal, "loans\n", "NameError");
    assert_int_equal(leave(terminal, CONTROL_D), 0);
}

static void variables_outlast_errors_and_interrupts(void **state) {
    Terminal *terminal = *state;
    start(terminal, "1");
    type(terminal, "def double(x):\n");
    expect_prompt(terminal, "... ");
    type(terminal, "\treturn 2 * x\n");
    expect_prompt(terminal, "... ");
    enter(terminal, "\n", "\n");
    enter(terminal, "kept = double(21); 1 / 0\n", "error: ZeroDivisionError");
    type(terminal, "kept = (0,\n");
    expect_prompt(terminal, "... ");
    type(terminal, "half");
    expect(terminal, "half");
    enter(terminal, CONTROL_C, "\n");
    for (int round = 0; round < 2; round++) {
        type(terminal, "pd.read_sql('FROM range(9999999999999) endless(i)', con).i.std()\n");
        expect(terminal, "endless(i)\r\n");
        enter(terminal, CONTROL_C, "error: cancelled");
    }
    enter(terminal, "kept + len(pd.read_sql('SELECT 1', con))\n", "\n43\r\n");
    assert_null(strstr(terminal->shown, "\033[1;"));
    assert_int_equal(leave(terminal, "exit(7)\n"), 7);
}

static void history_lasts_and_errors_have_colour(void **state) {
    Terminal *terminal = *state;
    start(terminal, "");
    enter(terminal, "6 * 7\n", "\n42\r\n");
    enter(terminal, "url = 'postgresql://me:secret@localhost/db' + 1\n", "\033[1;31merror:\033[0m TypeError");
    assert_int_equal(leave(terminal, CONTROL_D), 0);
    start(terminal, "");
    enter(terminal, UP "\n", "\n42\r\n");
    assert_int_equal(leave(terminal, CONTROL_D), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(frames_are_explored, open_terminal, close_terminal),
        cmocka_unit_test_setup_teardown(variables_outlast_errors_and_interrupts, open_terminal,
                                        close_terminal),
        cmocka_unit_test_setup_teardown(history_lasts_and_errors_have_colour, open_terminal, close_terminal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
