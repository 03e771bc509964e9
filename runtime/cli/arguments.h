// The command line.
#pragma once

#include "downframe.h"

enum {
    EXIT_SCRIPT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_UNSUPPORTED = 3,
};

typedef struct Arguments {
    downframe_status (*command)(downframe_session *session, const downframe_script *script);
    downframe_options options;
    downframe_script script;
    const char *report_path;
} Arguments;

// False if there is nothing to run, after printing the help, the version or an error. Then `*exit_status` is
// set.
bool arguments_parse(int count, char **words, Arguments *arguments, int *exit_status);
