// The public API, as a host uses it.
#include "downframe.h"

#include <locale.h>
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
    char printed[256];
    downframe_status nested; // of a run started from the print callback
    pthread_t canceller;
} Host;

static void print(void *user, const char *text, size_t length) {
    Host *host = user;
    size_t used = strlen(host->printed);
    (void)snprintf(host->printed + used, sizeof host->printed - used, "%.*s", (int)length, text);
    host->nested = downframe_run(host->session, &(downframe_script){.text = "pass"});
}

static void open_host(Host *host, const char *database, downframe_log_callback *log) {
    downframe_options options = DOWNFRAME_OPTIONS_INIT;
    options.database = database;
    options.report = true;
    options.print = print;
    options.log = log;
    options.log_level = DOWNFRAME_LOG_DETAIL;
    options.user = host;
    *host = (Host){0};
    assert_int_equal(downframe_open(&options, &host->session), DOWNFRAME_OK);
}

static downframe_status run(Host *host, const char *text) {
    host->printed[0] = '\0';
    return downframe_run(host->session, &(downframe_script){"job.py", text});
}

static void an_error_has_its_parts_and_the_session_goes_on(void **state) {
    (void)state;
    Host host;
    open_host(&host, NULL, NULL);
    locale_t locale = uselocale((locale_t)0);
    assert_int_equal(run(&host, "total = 1\nx = 'é' + totl\n"), DOWNFRAME_FAILED);
    assert_ptr_equal(uselocale((locale_t)0), locale);
    const downframe_error *error = downframe_last_error(host.session);
    assert_string_equal(error->exception, "NameError");
    assert_string_equal(error->file, "job.py");
    assert_int_equal(error->line, 2);
    assert_int_equal(error->column, 11);
    assert_non_null(strstr(error->text, "^^^^"));
    assert_non_null(strstr(downframe_report(host.session), "\"outcome\": \"failed\""));

    assert_int_equal(run(&host, "import sys\nprint(1.5)\nsys.exit(4)"), DOWNFRAME_OK);
    assert_null(downframe_last_error(host.session));
    assert_string_equal(host.printed, "1.5\n");
    assert_int_equal(downframe_exit_status(host.session), 4);
    assert_int_equal(host.nested, DOWNFRAME_USAGE);
    downframe_close(host.session);
}

static void misuse_is_an_error(void **state) {
    (void)state;
    downframe_session *session = NULL;
    assert_int_equal(downframe_open(NULL, NULL), DOWNFRAME_USAGE);
    assert_int_equal(downframe_run(NULL, NULL), DOWNFRAME_USAGE);
    assert_int_equal(downframe_open(&(downframe_options){0}, &session), DOWNFRAME_USAGE);
    assert_int_equal(downframe_run(session, &(downframe_script){.text = "pass"}), DOWNFRAME_USAGE);
    assert_non_null(strstr(downframe_last_error(session)->message, "version"));
    downframe_close(session);
    assert_int_equal(downframe_open(NULL, &session), DOWNFRAME_OK);
    assert_int_equal(downframe_run(session, NULL), DOWNFRAME_USAGE);
    assert_int_equal(downframe_run(session, &(downframe_script){0}), DOWNFRAME_USAGE);
    assert_null(downframe_report(session));
    downframe_close(session);
    downframe_close(NULL);
}

static void running_out_of_memory_is_an_error(void **state) {
    (void)state;
    Host host;
    open_host(&host, NULL, NULL);
    assert_int_not_equal(run(&host, "x = [0] * (2**59 + 1)"), DOWNFRAME_OK);
    assert_string_equal(downframe_last_error(host.session)->exception, "MemoryError");
    assert_int_equal(run(&host, "print(1)"), DOWNFRAME_OK);
    downframe_close(host.session);
}

static void *cancel_soon(void *session) {
    usleep(100 * 1000);
    downframe_cancel(session);
    return NULL;
}

static void cancel_the_statement(void *user, downframe_log_level level, const char *text, size_t length) {
    (void)level;
    Host *host = user;
    if (memmem(text, length, "endless", strlen("endless")))
        pthread_create(&host->canceller, NULL, cancel_soon, host->session);
}

static void another_thread_cancels_a_statement(void **state) {
    (void)state;
    Host host;
    open_host(&host, NULL, cancel_the_statement);
    assert_int_equal(run(&host,
                         "import pandas as pd\n"
                         "print(pd.read_sql('SELECT i FROM range(9999999999999) endless(i)', con).i.std())"),
                     DOWNFRAME_CANCELLED);
    pthread_join(host.canceller, NULL);
    assert_int_equal(run(&host, "print(1)"), DOWNFRAME_OK);
    downframe_close(host.session);
}

static void *append_rows(void *host) {
    run(host, "import pandas as pd\n"
              "for i in range(10):\n"
              "    pd.DataFrame({'n': [i]}).to_sql('t', con, if_exists='append', index=False)\n"
              "print('done')");
    return NULL;
}

static void sessions_share_a_file(void **state) {
    (void)state;
    char folder[] = "/tmp/downframe-api-XXXXXX";
    char url[64];
    assert_non_null(mkdtemp(folder));
    (void)snprintf(url, sizeof url, "duckdb:///%s/db", folder);
    Host hosts[2];
    pthread_t other;
    open_host(&hosts[0], url, NULL);
    open_host(&hosts[1], url, NULL);
    append_rows(&hosts[0]);
    assert_int_equal(pthread_create(&other, NULL, append_rows, &hosts[1]), 0);
    append_rows(&hosts[0]);
    pthread_join(other, NULL);
    assert_int_equal(run(&hosts[1], "import pandas as pd\nprint(len(pd.read_sql('t', con)))"), DOWNFRAME_OK);
    assert_string_equal(hosts[1].printed, "30\n");
    downframe_close(hosts[0].session);
    downframe_close(hosts[1].session);
    assert_int_equal(unlink(url + strlen("duckdb:///")), 0);
    assert_int_equal(rmdir(folder), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_error_has_its_parts_and_the_session_goes_on),
        cmocka_unit_test(misuse_is_an_error),
        cmocka_unit_test(running_out_of_memory_is_an_error),
        cmocka_unit_test(another_thread_cancels_a_statement),
        cmocka_unit_test(sessions_share_a_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
