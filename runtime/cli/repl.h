// `downframe repl`.
#pragma once

#include "downframe.h"

// Executes what is typed or piped in, and ends the run. `timeout` is for each entry. Returns the exit status.
int repl_run(downframe_session *session, double timeout);
