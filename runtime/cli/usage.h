// The commands and the options, as tables. Each ends in a row with no name.
#pragma once

#include <stdbool.h>
#include <stdio.h>

#define USAGE_SUMMARY "Runs a pandas script inside the database that holds its tables."

typedef enum CommandId {
    COMMAND_RUN,
    COMMAND_COMPILE,
    COMMAND_EXPLAIN,
    COMMAND_CHECK,
    COMMAND_REPL,
} CommandId;

typedef struct Command {
    const char *name;
    const char *operands;
    const char *summary;
} Command;

typedef enum OptionId {
#define OPTION(id, ...) OPTION_##id,
#include "runtime/cli/options.def"
#undef OPTION
    OPTION_COUNT
} OptionId;

typedef struct Option {
    const char *name;
    char letter;
    const char *value;
    bool is_common;
    const char *summary;
} Option;

extern const Command usage_commands[];
extern const Option usage_options[];
// Ends in NULL.
extern const char *const usage_examples[];

// Without `every_option`, it fits 24 lines of 80 columns.
void usage_print(FILE *out, bool every_option);
