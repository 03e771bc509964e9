// The public API, as a host uses it.
#include "tests/unit/api_host.h"

#include <locale.h>
#include <math.h>

static void open_host(Host *host, const char *database, downframe_log_callback *log) {
    downframe_options options = DOWNFRAME_OPTIONS_INIT;
    options.database = database;
    options.report = true;
    options.log = log;
    options.log_level = DOWNFRAME_LOG_DETAIL;
    host_open(host, options);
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
    assert_int_equal(error->offset, 21);
    assert_int_equal(error->length, 4);
    assert_non_null(strstr(error->text, "^^^^"));
    assert_non_null(strstr(downframe_report(host.session), "\"outcome\": \"failed\""));

    assert_int_equal(run(&host, "import sys\nprint(1.5)\nsys.exit(4)"), DOWNFRAME_OK);
    assert_null(downframe_last_error(host.session));
    assert_string_equal(host.printed, "1.5\n");
    assert_int_equal(downframe_exit_status(host.session), 4);
    assert_false(host.was_let_in);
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

static void null_arguments_are_errors(void **state) {
    (void)state;
    Host host;
    host_open(&host, DEFAULTS);
    assert_ok(host, execute(&host, "x = 1"));
    downframe_session *sessions[] = {NULL, host.session};
    for (size_t i = 0; i < 2; i++) {
        downframe_session *session = sessions[i];
        const downframe_status statuses[] = {
            downframe_options_init(NULL, DOWNFRAME_OPTIONS_VERSION),
            downframe_bind_bool(session, NULL, true),
            downframe_bind_int(session, "two words", 1),
            downframe_bind_float(session, "for", 1),
            downframe_bind_text(session, "x", "\xff"),
            downframe_bind_frame(session, "x", NULL),
            downframe_bind_frame(session, "x", &(struct ArrowArrayStream){0}),
            downframe_bind_connection(session, "x", DOWNFRAME_CLIENT_LIBPQ, NULL),
            downframe_bind_connection(session, "x", (downframe_client)99, &host),
            downframe_execute(session, NULL),
            downframe_execute(session, &(downframe_script){.text = "pass", .argument_count = 1}),
            downframe_get_bool(session, "x", NULL),
            downframe_get_int(session, NULL, &(int64_t){0}),
            downframe_get_float(session, "x", NULL),
            downframe_get_text(session, "x", NULL, NULL),
            downframe_get_frame(session, "x", NULL),
            downframe_compile_frame(session, NULL),
            downframe_explain_frame(session, NULL),
            downframe_prompt(session, "x\n", NULL),
            downframe_complete(session, "x", NULL, NULL),
        };
        for (size_t j = 0; j < sizeof statuses / sizeof statuses[0]; j++)
            assert_int_equal(statuses[j], DOWNFRAME_USAGE);
    }
    assert_int_equal(downframe_finish(NULL), DOWNFRAME_USAGE);
    assert_int_equal(downframe_abandon(NULL), DOWNFRAME_USAGE);
    assert_int_equal(integer(&host, "x"), 1);
    downframe_close(host.session);
}

static void calls_in_the_wrong_order_are_errors(void **state) {
    (void)state;
    Host host;
    host_open(&host, DEFAULTS);
    int64_t value = 0;
    assert_fails(host, downframe_finish(host.session), DOWNFRAME_USAGE, "no run");
    assert_ok(host, run(&host, "x = 1"));
    assert_fails(host, downframe_get_int(host.session, "x", &value), DOWNFRAME_USAGE, "downframe_execute");
    assert_ok(host, execute(&host, "x = 2"));
    assert_fails(host, downframe_compile(host.session, &(downframe_script){.text = "pass"}), DOWNFRAME_USAGE,
                 "cannot follow");
    assert_int_equal(integer(&host, "x"), 2);
    assert_ok(host, downframe_finish(host.session));
    assert_fails(host, run(&host, "x"), DOWNFRAME_FAILED, "NameError");
    assert_ok(host, downframe_abandon(host.session));
    downframe_close(host.session);
}

static void scalars_go_in_and_out(void **state) {
    (void)state;
    Host host;
    host_open(&host, DEFAULTS);
    downframe_session *session = host.session;
    assert_ok(host, downframe_bind_bool(session, "flag", true));
    assert_ok(host, downframe_bind_int(session, "least", INT64_MIN));
    assert_ok(host, downframe_bind_float(session, "gap", NAN));
    assert_ok(host, downframe_bind_text(session, "név", "it's"));
    assert_ok(host, downframe_bind_text(session, "nothing", NULL));
    assert_ok(
        host,
        execute(&host, "import pandas as pd\ns = pd.Series([1, 2])\nprint(flag, least, gap, név, nothing)"));
    assert_string_equal(host.printed, "True -9223372036854775808 nan it's None\n");
    bool truth = false;
    double real = 0;
    const char *text = NULL;
    size_t length = 0;
    assert_int_equal(integer(&host, "s.sum()"), 3);
    assert_ok(host, downframe_get_bool(session, "(s > 1).any()", &truth));
    assert_true(truth);
    assert_ok(host, downframe_get_float(session, "s.mean()", &real));
    assert_true(real == 1.5);
    assert_ok(host, downframe_get_float(session, "s[s > 2].max()", &real));
    assert_true(isnan(real));
    assert_ok(host, downframe_get_text(session, "'név + \"!\"'", &text, NULL));
    assert_ok(host, downframe_get_text(session, text, &text, &length));
    assert_string_equal(text, "it's!");
    assert_int_equal(length, 5);
    assert_ok(host, downframe_get_text(session, "nothing", &text, NULL));
    assert_null(text);
    assert_fails(host, downframe_get_int(session, "s.mean()", &(int64_t){0}), DOWNFRAME_FAILED, "TypeError");
    assert_fails(host, downframe_get_bool(session, "x = True", &truth), DOWNFRAME_FAILED, "one expression");
    downframe_close(session);
}

static void a_frame_outlives_its_session_and_enters_another(void **state) {
    (void)state;
    Host host;
    struct ArrowArrayStream stream;
    host_open(&host, DEFAULTS);
    assert_ok(
        host,
        execute(
            &host,
            "import pandas as pd\n"
            "df = pd.read_sql('SELECT i, [i] AS l, chr(97 + i::INT % 2) AS k FROM range(5000) t(i)', con)"));
    assert_ok(host, downframe_get_frame(host.session, "df.astype({'k': 'category'})", &stream));
    downframe_close(host.session);
    host_open(&host, DEFAULTS);
    assert_ok(host, downframe_bind_frame(host.session, "df", &stream));
    assert_null(stream.release);
    assert_ok(host, run(&host, "print(df.i.sum(), df.l.iloc[-1], df.k.dtype, (df.k == 'b').sum())"));
    assert_string_equal(host.printed, "12497500 [4999] category 2500\n");
    downframe_close(host.session);
}

static void bindings_reach_compile(void **state) {
    (void)state;
    Host host;
    host_open(&host, DEFAULTS);
    assert_ok(host, downframe_bind_int(host.session, "least", 4321));
    assert_ok(host,
              downframe_compile(
                  host.session,
                  &(downframe_script){.text = "import pandas as pd\ndf = pd.read_sql('SELECT 1 AS x', "
                                              "con)\nprint('hidden')\ndf[df.x > least].to_sql('t', con)"}));
    assert_non_null(strstr(host.printed, "> 4321"));
    assert_null(strstr(host.printed, "hidden"));
    downframe_close(host.session);
}

static void variables_outlast_failures_and_writes(void **state) {
    (void)state;
    Host host;
    host_open(&host, DEFAULTS);
    assert_ok(host, execute(&host, "import pandas as pd\n"
                                   "pd.DataFrame({'x': [1, 2]}).to_sql('t', con, index=False)\n"
                                   "old = pd.read_sql('t', con)\n"
                                   "(old * 10).to_sql('t', con, index=False, if_exists='replace')"));
    assert_fails(host, execute(&host, "y = 5\n1 / 0"), DOWNFRAME_FAILED, "ZeroDivisionError");
    assert_fails(
        host,
        execute(&host,
                "with con.begin() as c:\n    c.exec_driver_sql('DELETE FROM t')\n    old.to_excel('x')"),
        DOWNFRAME_UNSUPPORTED, "to_excel");
    downframe_cancel(host.session);
    assert_int_equal(execute(&host, "y = 6"), DOWNFRAME_CANCELLED);
    assert_int_equal(integer(&host, "old.x.sum() + y"), 8);
    assert_int_equal(integer(&host, "pd.read_sql('t', con).x.sum()"), 30);
    downframe_close(host.session);
}

static void a_host_denies_files(void **state) {
    (void)state;
    static const char *const attempts[] = {
        "open('mine.txt').read()",
        "open('new.txt', 'w')",
        "os.path.exists('mine.txt')",
        "os.listdir()",
        "os.remove('mine.txt')",
        "os.rename('mine.txt', 'new.txt')",
        "os.makedirs('new/inner')",
        "os.getcwd()",
        "list(os.walk('.'))",
        "glob.glob('*')",
        "shutil.copy('mine.txt', 'new.txt')",
        "shutil.rmtree('empty')",
        "tempfile.mkdtemp(dir='.')",
        "pathlib.Path('mine.txt').read_text()",
        "pathlib.Path('new.txt').touch()",
        "pd.read_csv('mine.txt')",
        "pd.read_parquet('mine.txt')",
        "df.to_csv('new.txt')",
        "df.to_parquet('new.txt')",
        "logging.basicConfig(filename='new.txt')",
        "input()",
        "df.to_sql('t', 'duckdb:///new.txt')",
        "df.to_sql('t', 'sqlite://')",
        "df.to_sql('t', 'duckdb://?allowed_directories=.')",
    };
    char folder[] = "/tmp/downframe-api-XXXXXX";
    char *home = getcwd(NULL, 0);
    assert_true(mkdtemp(folder) && chdir(folder) == 0);
    Host host;
    downframe_options options = DOWNFRAME_OPTIONS_INIT;
    host_open(&host, options);
    assert_ok(host, run(&host, "import os\nos.mkdir('empty')\nfor name in 'mine.txt', 'mine.py':\n    with "
                               "open(name, 'w') as f:\n        f.write('x = 1')"));
    downframe_close(host.session);
    options.deny = DOWNFRAME_DENY_FILES;
    host_open(&host, options);
    assert_ok(host,
              execute(&host, "import glob, io, logging, os, pathlib, shutil, tempfile, mine, pandas as pd\n"
                             "df = pd.read_csv(io.StringIO('x\\n1'))\ndf.to_sql('t', con)"));
    for (size_t i = 0; i < sizeof attempts / sizeof attempts[0]; i++)
        assert_fails(host, execute(&host, attempts[i]), DOWNFRAME_UNSUPPORTED, "the host denies");
    assert_fails(host, execute(&host, "mine.x"), DOWNFRAME_UNSUPPORTED, "the module mine");
    assert_fails(host, execute(&host, "pd.read_sql(\"FROM read_text('mine.txt')\", con)"), DOWNFRAME_FAILED,
                 "disabled");
    downframe_close(host.session);
    assert_true(unlink("mine.txt") == 0 && unlink("mine.py") == 0 && rmdir("empty") == 0);
    assert_true(chdir(home) == 0 && rmdir(folder) == 0);
    free(home);
}

static void a_host_denies_the_environment_and_connections(void **state) {
    (void)state;
    Host host;
    downframe_options options = DOWNFRAME_OPTIONS_INIT;
    options.deny = DOWNFRAME_DENY_ENVIRONMENT | DOWNFRAME_DENY_CONNECTIONS;
    host_open(&host, options);
    assert_ok(host, execute(&host, "import os, duckdb, sqlalchemy"));
    assert_int_equal(integer(&host, "len(os.environ)"), 0);
    assert_int_equal(integer(&host, "duckdb.connect().execute('SELECT 7').fetchone()[0]"), 7);
    assert_fails(host, execute(&host, "sqlalchemy.create_engine('postgresql:///never_opened')"),
                 DOWNFRAME_UNSUPPORTED, "the host denies");
    downframe_close(host.session);
}

static void a_prompt_waits_for_whole_statements(void **state) {
    (void)state;
    static const char *const unfinished[] = {"x = (1,\n\n",  "s = '''a\n", "s = f'''a\n",
                                             "x = 1 + \\\n", "if 1:\n",    "try:\n    x = 1\n",
                                             "@decorator\n"};
    Host host;
    host_open(&host, DEFAULTS);
    downframe_entry entry = DOWNFRAME_ENTRY_DONE;
    for (size_t i = 0; i < sizeof unfinished / sizeof unfinished[0]; i++) {
        assert_ok(host, downframe_prompt(host.session, unfinished[i], &entry));
        assert_int_equal(entry, DOWNFRAME_ENTRY_UNFINISHED);
    }
    assert_fails(host, downframe_prompt(host.session, "f('a\n", &entry), DOWNFRAME_FAILED, "unterminated");
    assert_ok(host, downframe_prompt(host.session, "if 1:\n    x = 'a'\n\n", &entry));
    assert_ok(host, downframe_prompt(host.session, "x\n", &entry));
    assert_ok(host, downframe_prompt(host.session, "None\n", &entry));
    assert_ok(host, downframe_prompt(host.session, "_ * 2\n", &entry));
    assert_int_equal(entry, DOWNFRAME_ENTRY_DONE);
    assert_string_equal(host.printed, "'a'\n'aa'\n");
    assert_ok(host, downframe_prompt(host.session, "exit(3)\n", &entry));
    assert_int_equal(entry, DOWNFRAME_ENTRY_EXITED);
    assert_int_equal(downframe_exit_status(host.session), 3);
    downframe_close(host.session);
}

static void words_are_completed(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"print(loa", "loans,"},
        {"loans.gr", "grade,groupby,"},
        {"pd.read_sql_", "read_sql_query,read_sql_table,"},
        {"loans['net i", "net income,"},
        {"loans.groupby([\"grade\", \"n", "net income,"},
        {"loans['grade'].str.upp", "upper,"},
        {"loans.pop('grade').n", ""},
        {"unknown.x", ""},
        {"con.beg", "begin,"},
        {"loans.grade.nuni", "nunique,"},
    };
    Host host;
    host_open(&host, DEFAULTS);
    assert_ok(
        host,
        execute(&host, "import pandas as pd\nloans = pd.DataFrame({'grade': ['A'], 'net income': [1]})"));
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        const char *const *words = NULL;
        size_t typed = 0;
        char joined[256] = "";
        assert_ok(host, downframe_complete(host.session, cases[i][0], &words, &typed));
        for (; *words; words++) {
            assert_memory_equal(*words, cases[i][0] + strlen(cases[i][0]) - typed, typed);
            (void)snprintf(joined + strlen(joined), sizeof joined - strlen(joined), "%s,", *words);
        }
        assert_string_equal(joined, cases[i][1]);
    }
    downframe_close(host.session);
}

static void an_error_in_a_notebook_names_its_cell(void **state) {
    (void)state;
    Host host;
    host_open(&host, DEFAULTS);
    const char *notebook =
        "{\"cells\": [{\"cell_type\": \"markdown\"}, {\"cell_type\": \"code\", \"source\": \"1\\nx\"}]}";
    assert_int_equal(downframe_run(host.session, &(downframe_script){"a.ipynb", notebook}), DOWNFRAME_FAILED);
    const downframe_error *error = downframe_last_error(host.session);
    assert_string_equal(error->file, "a.ipynb");
    assert_int_equal(error->cell, 2);
    assert_int_equal(error->line, 2);
    downframe_close(host.session);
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
        cmocka_unit_test(null_arguments_are_errors),
        cmocka_unit_test(calls_in_the_wrong_order_are_errors),
        cmocka_unit_test(scalars_go_in_and_out),
        cmocka_unit_test(a_frame_outlives_its_session_and_enters_another),
        cmocka_unit_test(bindings_reach_compile),
        cmocka_unit_test(variables_outlast_failures_and_writes),
        cmocka_unit_test(a_host_denies_files),
        cmocka_unit_test(a_host_denies_the_environment_and_connections),
        cmocka_unit_test(a_prompt_waits_for_whole_statements),
        cmocka_unit_test(words_are_completed),
        cmocka_unit_test(an_error_in_a_notebook_names_its_cell),
        cmocka_unit_test(running_out_of_memory_is_an_error),
        cmocka_unit_test(another_thread_cancels_a_statement),
        cmocka_unit_test(sessions_share_a_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
