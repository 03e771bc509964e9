// Cancels a call on a signal or a timeout, and turns how it ended into a message and an exit status.
#pragma once

#include "downframe.h"

enum {
    EXIT_SCRIPT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_UNSUPPORTED = 3,
    EXIT_TIMED_OUT = 124, // as timeout(1) has it
    EXIT_SIGNALLED = 128, // plus the signal's number
};

// From now on SIGINT and SIGTERM cancel the session's call, as does the passing of `timeout` seconds unless
// that is 0. With a NULL session, the signals interrupt a read instead.
void outcome_watch(downframe_session *session, double timeout);
// The signal caught since then, or 0.
int outcome_signal(void);
// Flushes the output, shows any error, and returns the exit status.
int outcome_show(const downframe_session *session, downframe_status status);
// Reports `errno`. Returns false.
bool outcome_cannot_write(const char *what);
