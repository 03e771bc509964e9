// Runs a script through the library: embed URL SCRIPT
#include "downframe.h"

#include <stdio.h>

static void print(void *user, const char *text, size_t length) {
    (void)fwrite(text, 1, length, user);
}

int main(int count, char **arguments) {
    if (count != 3) {
        (void)fputs("usage: embed URL SCRIPT\n", stderr);
        return 2;
    }
    downframe_options options = DOWNFRAME_OPTIONS_INIT;
    options.database = arguments[1];
    options.print = print;
    options.user = stdout;

    downframe_session *session = NULL;
    downframe_status status = downframe_open(&options, &session);
    if (status == DOWNFRAME_OK)
        status = downframe_run(session, &(downframe_script){.path = arguments[2]});
    if (status != DOWNFRAME_OK)
        (void)fputs(downframe_last_error(session)->text, stderr);
    int exit_status = status == DOWNFRAME_OK ? downframe_exit_status(session) : 1;
    downframe_close(session);
    return exit_status;
}
