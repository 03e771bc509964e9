// A host of the public API, for its tests.
#pragma once

#include "downframe.h"
#include "downframe_arrow.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

typedef struct Host {
    downframe_session *session;
    char printed[2048];
    bool was_let_in; // a call from the print callback was not refused
    pthread_t canceller;
} Host;

static inline void host_print(void *user, const char *text, size_t length) {
    Host *host = user;
    size_t used = strlen(host->printed);
    (void)snprintf(host->printed + used, sizeof host->printed - used, "%.*s", (int)length, text);
    host->was_let_in |=
        downframe_run(host->session, &(downframe_script){.text = "pass"}) != DOWNFRAME_USAGE ||
        downframe_close(host->session) != DOWNFRAME_USAGE;
}

static inline void host_open(Host *host, downframe_options options) {
    options.print = host_print;
    options.user = host;
    *host = (Host){0};
    assert_int_equal(downframe_open(&options, &host->session), DOWNFRAME_OK);
}

#define DEFAULTS ((downframe_options)DOWNFRAME_OPTIONS_INIT)

static inline downframe_status run(Host *host, const char *text) {
    host->printed[0] = '\0';
    return downframe_run(host->session, &(downframe_script){"job.py", text});
}

static inline downframe_status execute(Host *host, const char *text) {
    host->printed[0] = '\0';
    return downframe_execute(host->session, &(downframe_script){"job.py", text});
}

#define assert_ok(host, call)                                                                                \
    do {                                                                                                     \
        if ((call) != DOWNFRAME_OK)                                                                          \
            fail_msg("%s", downframe_last_error((host).session)->text);                                      \
    } while (0)

#define assert_fails(host, call, status, words)                                                              \
    do {                                                                                                     \
        assert_int_equal(call, status);                                                                      \
        if (!strstr(downframe_last_error((host).session)->text, words))                                      \
            fail_msg("%s", downframe_last_error((host).session)->text);                                      \
    } while (0)

static inline int64_t integer(Host *host, const char *expression) {
    int64_t value = 0;
    assert_ok(*host, downframe_get_int(host->session, expression, &value));
    return value;
}
