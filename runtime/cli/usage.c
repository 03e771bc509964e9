#include "runtime/cli/usage.h"

enum {
    SUMMARY_COLUMN = 27
};

const Command usage_commands[] = {
    [COMMAND_RUN] = {"run", "[OPTIONS] SCRIPT [ARG...]", "run a .py or an .ipynb"},
    [COMMAND_COMPILE] = {"compile", "[OPTIONS] SCRIPT [ARG...]", "print the SQL of its writes"},
    [COMMAND_EXPLAIN] = {"explain", "[OPTIONS] SCRIPT [ARG...]", "show where each plan runs"},
    [COMMAND_CHECK] = {"check", "SCRIPT...", "list what is not supported"},
    [COMMAND_REPL] = {"repl", "[OPTIONS]", "explore at a prompt"},
    {0},
};

const Option usage_options[] = {
#define OPTION(id, ...) {__VA_ARGS__},
#include "runtime/cli/options.def"
#undef OPTION
    {0},
};

const char *const usage_examples[] = {
    "downframe check loans.py",
    "downframe run --db duckdb:///loans.duckdb --no-fallback loans.py",
    "downframe repl --db postgresql://me@localhost/warehouse",
    NULL,
};

static void print_option(FILE *out, const Option *option) {
    int width = option->letter ? fprintf(out, "  -%c, ", option->letter) : fprintf(out, "  ");
    width += fprintf(out, "--%s %s", option->name, option->value);
    (void)fprintf(out, "%*s%s\n", SUMMARY_COLUMN - width, "", option->summary);
}

void usage_print(FILE *out, bool every_option) {
    (void)fputs(USAGE_SUMMARY "\n\n", out);
    for (const Command *command = usage_commands; command->name; command++)
        (void)fprintf(out, "%6s downframe %-7s %-26s %s\n", command == usage_commands ? "usage:" : "",
                      command->name, command->operands, command->summary);
    (void)fputs("\n", out);
    for (const Option *option = usage_options; option->name; option++) {
        if (every_option || option->is_common)
            print_option(out, option);
    }
    (void)fputs("\n", out);
    for (const char *const *example = usage_examples; *example; example++)
        (void)fprintf(out, "%9s %s\n", example == usage_examples ? "examples:" : "", *example);
    (void)fputs("\nexit status: 0 done, 1 the script failed, 2 wrong usage, 3 unsupported\n", out);
}
