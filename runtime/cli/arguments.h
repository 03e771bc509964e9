// The command line.
#pragma once

#include "downframe.h"

enum {
    EXIT_SCRIPT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_UNSUPPORTED = 3,
    EXIT_TIMED_OUT = 124, // as timeout(1) has it
};

typedef struct Arguments {
    downframe_status (*command)(downframe_session *session, const downframe_script *script);
    downframe_options options;
    downframe_script script;
    const char *report_path;
    double timeout; // in seconds; 0 for none
} Arguments;

// False if there is nothing to run, after printing the help, the version or an error. Then `*exit_status` is
// set.
bool arguments_parse(int count, char **words, Arguments *arguments, int *exit_status);
