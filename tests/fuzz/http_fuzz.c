// A letter that chooses a warehouse and a job, and then the answers to its requests, between empty lines.
// Each is a line with its status, any lines of headers, and a last line as its body. The linker puts the
// functions below in place of those that send and wait, so no socket is ever opened.
#include "runtime/drivers/http.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

#define TRINO "trino://ada@127.0.0.1:1/lake/sales"
#define BIGQUERY "bigquery://project/sales?access_token=token&api_endpoint=http://127.0.0.1:1"
#define JOB(code) "import pandas as pd, sqlalchemy as sa\n" code
#define ASK JOB("print(con.connect().exec_driver_sql('SHOW THINGS').fetchall())")
#define READ JOB("print(pd.read_sql_table('t', con).to_csv())")
#define LIST JOB("print(sa.inspect(con).get_table_names())")
#define QUESTIONS                                                                                            \
    JOB("df = pd.read_sql_table('t', con)\nprint(len(df), df.iloc[:, 0].max(), df.iloc[:, 0].map(hash))")
#define UPSERT JOB("import downframe\ndownframe.upsert(pd.read_sql_table('t', con), 't', con, keys=['n'])")
#define WRITE JOB("pd.DataFrame({'n': [1]}).to_sql('t', con, if_exists='append', index=False)")

static const struct {
    const char *url;
    const char *script;
} jobs[] = {
    {TRINO, ASK},       {TRINO, READ},    {TRINO, LIST},         {TRINO, WRITE},
    {BIGQUERY, ASK},    {BIGQUERY, READ}, {BIGQUERY, LIST},      {BIGQUERY, WRITE},
    {TRINO, QUESTIONS}, {TRINO, UPSERT},  {BIGQUERY, QUESTIONS}, {BIGQUERY, UPSERT},
};

static Str unread;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)
static Str headers; // NOLINT(cppcoreguidelines-avoid-non-const-global-variables): of the last answer

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker chooses these names

bool __wrap_http_send(Http *http, const HttpRequest *request, Arena *arena) {
    (void)request;
    json_decref(http->json);
    http->json = NULL;
    http->status = 0;
    if (unread.length == 0)
        return fail(http->context, "sqlalchemy.exc.OperationalError", "the connection is closed");
    Str answer = fuzz_take(&unread, STR("\n\n"));
    http->status = strtol(str_copy(arena, fuzz_take(&answer, STR("\n"))).bytes, NULL, 10);
    const char *last_break = memrchr(answer.bytes, '\n', answer.length);
    headers = str_slice(answer, 0, last_break ? (size_t)(last_break + 1 - answer.bytes) : 0);
    Str body = str_slice(answer, headers.length, answer.length);
    free(http->body);
    http->body = fuzz_text(body);
    http->length = body.length;
    http->json = json_loadb(http->body, http->length, JSON_ALLOW_NUL, NULL);
    return true;
}

const char *__wrap_http_header(Http *http, const char *name, size_t index) {
    for (Str rest = headers; rest.length;) {
        Str line = fuzz_take(&rest, STR("\n"));
        if (str_is(fuzz_take(&line, STR(": ")), name) && index-- == 0)
            return str_copy(&http->context->arena, line).bytes;
    }
    return NULL;
}

void __wrap_http_send_cleanup(Http *http, const char *method, const char *url) {
    (void)http;
    (void)method;
    (void)url;
}

bool __wrap_pause_unless_cancelled(Context *context, int64_t milliseconds) {
    (void)milliseconds;
    return context_may_continue(context);
}

// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    unread = (Str){(const char *)data, size};
    size_t job = fuzz_choose(&unread, COUNT_OF(jobs));
    downframe_options options = fuzz_options();
    options.database = jobs[job].url;
    downframe_session *session = fuzz_open(&options);
    fuzz_close(session, downframe_run(session, &(downframe_script){.text = jobs[job].script}));
    return 0;
}
