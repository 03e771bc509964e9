// The library in a host that lives long, or is short of memory. Run it from the project's root.
//
//     endurance runs COUNT          leaks nothing and does not grow
//     endurance allocations STRIDE  fails one in so many of the loan pipeline's allocations, each in its own
//     run
//
// The linker sends the library's calls of the allocator here, and so does jansson. DuckDB's own are left
// alone.
#include "downframe.h"
#include "downframe_arrow.h"

#include <dirent.h>
#include <duckdb.h>
#include <jansson.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    RUNS_PER_PIPELINE = 100,
    MOST_GROWTH_PER_RUN = 16, // bytes: less than the smallest block
};

static atomic_long attempts;
static atomic_long doomed; // the attempt that fails, from 1
static atomic_long live;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker chooses these names
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
void __real_free(void *block);

static bool may_allocate(void) {
    return ++attempts != doomed;
}

static void *count_new(void *block) {
    live += block != NULL;
    return block;
}

void *__wrap_malloc(size_t size) {
    return may_allocate() ? count_new(__real_malloc(size)) : NULL;
}

void *__wrap_calloc(size_t count, size_t size) {
    return may_allocate() ? count_new(__real_calloc(count, size)) : NULL;
}

void *__wrap_realloc(void *block, size_t size) {
    if (!block)
        return __wrap_malloc(size);
    return may_allocate() ? __real_realloc(block, size) : NULL;
}

void __wrap_free(void *block) {
    live -= block != NULL;
    __real_free(block);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void require(bool holds, const char *what, long round) {
    if (holds)
        return;
    (void)fprintf(stderr, "in round %ld, it is not so that %s\n", round, what);
    exit(EXIT_FAILURE);
}

static long open_descriptors(void) {
    DIR *folder = opendir("/proc/self/fd");
    long count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static long ask(duckdb_connection connection, const char *sql) {
    duckdb_result result;
    require(duckdb_query(connection, sql, &result) == DuckDBSuccess, sql, doomed);
    long answer = duckdb_value_int64(&result, 0, 0);
    duckdb_destroy_result(&result);
    return answer;
}

// A connection keeps its database alive.
static duckdb_connection open_loans(void) {
    duckdb_database database = NULL;
    duckdb_connection connection = NULL;
    require(duckdb_open(NULL, &database) == DuckDBSuccess &&
                duckdb_connect(database, &connection) == DuckDBSuccess,
            "DuckDB opens", 0);
    ask(connection,
        "SET threads = 1; CREATE TABLE accepted AS SELECT i AS id, chr(65 + (i % 4)::int) AS grade, "
        "(i * 37 % 100)::float8 AS annual_inc, 'Fully Paid' AS loan_status, NULL::text AS hardship "
        "FROM range(100) numbers(i)");
    duckdb_close(&database);
    return connection;
}

static void ignore_log(void *user, downframe_log_level level, const char *text, size_t length) {
    (void)user;
    (void)level;
    (void)text;
    (void)length;
}

static downframe_status open_session(downframe_session **session) {
    downframe_options options = DOWNFRAME_OPTIONS_INIT;
    options.report = true;
    options.log = ignore_log;
    options.threads = 1;
    return downframe_open(&options, session);
}

static downframe_status run_pipeline(downframe_session *session, duckdb_connection connection) {
    downframe_status status = downframe_bind_connection(session, NULL, DOWNFRAME_CLIENT_DUCKDB, connection);
    return status ? status : downframe_run(session, &(downframe_script){.path = "examples/loans.py"});
}

// A frame goes out through Arrow and comes back in.
static downframe_status pass_frame(downframe_session *session) {
    const char *job = "import pandas as pd\ndf = pd.DataFrame({'k': ['a', 'b', 'a'], 'v': [1, 2, 3]})";
    struct ArrowArrayStream stream;
    int64_t total = 0;
    downframe_status status = downframe_execute(session, &(downframe_script){.text = job});
    status = status ? status : downframe_get_frame(session, "df", &stream);
    status = status ? status : downframe_bind_frame(session, "back", &stream);
    status = status ? status : downframe_get_int(session, "back[back.k == 'a'].v.sum()", &total);
    require(status || total == 4, "the frame's sum is right", doomed);
    return status ? status : downframe_finish(session);
}

// DuckDB keeps some memory for as long as a database is open, which would hide growth in the library.
static downframe_status run_pipeline_afresh(downframe_session *session) {
    duckdb_connection connection = open_loans();
    downframe_status status = run_pipeline(session, connection);
    duckdb_disconnect(&connection);
    return status;
}

static void run_often(long count) {
    downframe_session *session = NULL;
    size_t warm_bytes = 0;
    long descriptors = open_descriptors();
    require(open_session(&session) == DOWNFRAME_OK, "the session opens", 0);
    for (long round = 0; round < count; round++) {
        if (round == count / 2)
            warm_bytes = mallinfo2().uordblks;
        if (round % RUNS_PER_PIPELINE == 0)
            require(run_pipeline_afresh(session) == DOWNFRAME_OK, "the pipeline runs", round);
        else if (round % 2)
            require(pass_frame(session) == DOWNFRAME_OK, "the frame passes", round);
        else
            require(downframe_run(session,
                                  &(downframe_script){.text = "import pandas as pd\npd.Series([1])[5]"}) ==
                        DOWNFRAME_FAILED,
                    "the script raises", round);
    }
    long growth = (long)(mallinfo2().uordblks - warm_bytes);
    downframe_close(session);
    printf("%ld runs; the second half added %ld bytes\n", count, growth);
    require(growth < count / 2 * MOST_GROWTH_PER_RUN + 64 * 1024, "the process stays the same size", count);
    require(live == 0 && open_descriptors() == descriptors, "everything was released", count);
}

// Returns whether the doomed allocation was reached.
static bool run_short_of_memory(duckdb_connection connection, long expected_rows) {
    downframe_session *session = NULL;
    attempts = 0;
    downframe_status status = open_session(&session);
    status = status ? status : run_pipeline(session, connection);
    bool has_report = downframe_report(session) != NULL;
    status = status ? status : pass_frame(session);
    bool was_reached = attempts >= doomed;
    if (status == DOWNFRAME_OK) {
        require(!was_reached || !has_report || !downframe_report(session), "the failure shows", doomed);
    } else {
        const downframe_error *error = downframe_last_error(session);
        require(was_reached && (status == DOWNFRAME_NO_MEMORY || strstr(error->text, "allocate memory")),
                error->text, doomed);
    }
    downframe_close(session);
    require(live == 0, "everything was released", doomed);
    require(ask(connection, "SELECT count(*) FROM golden") == expected_rows, "the table is whole", doomed);
    return was_reached;
}

static void fail_allocations(long stride) {
    duckdb_connection connection = open_loans();
    downframe_session *session = NULL;
    require(open_session(&session) == DOWNFRAME_OK && run_pipeline(session, connection) == DOWNFRAME_OK,
            "the pipeline runs", 0);
    downframe_close(session);
    long rows = ask(connection, "SELECT count(*) FROM golden");
    for (doomed = 1; run_short_of_memory(connection, rows);)
        doomed += stride;
    duckdb_disconnect(&connection);
    require(doomed > 100, "the library's allocations come here", doomed);
    printf("failed %ld of %ld allocations\n", doomed / stride - (stride == 1), (long)attempts);
}

int main(int count, char **words) {
    long number = count == 3 ? strtol(words[2], NULL, 10) : 0;
    require(number > 0, "the arguments are `runs COUNT` or `allocations STRIDE`", 0);
    json_set_alloc_funcs(__wrap_malloc, __wrap_free);
    setenv("DB_URL", "duckdb://", true);
    (strcmp(words[1], "runs") == 0 ? run_often : fail_allocations)(number);
    return EXIT_SUCCESS;
}
