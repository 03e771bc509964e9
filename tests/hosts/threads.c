// Eight threads, each with a session of its own, for ThreadSanitizer: threads EXAMPLES_FOLDER
#include <downframe.h>
#include <downframe_arrow.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    THREADS = 8
};

typedef struct Worker {
    pthread_t thread;
    downframe_session *session;
    atomic_bool is_looping;
} Worker;

// The parts of the library that lean on others: regular expressions, zones, Unicode, JSON and the executor.
static const char local_job[] =
    "import io, json, pandas as pd\n"
    "rows = pd.read_csv(io.StringIO('k,at\\n' + 'é1,2024-03-31 00:30\\n' * 20000))\n"
    "rows['at'] = pd.to_datetime(rows['at'], utc=True).dt.tz_convert('Europe/Paris')\n"
    "rows['k'] = rows.k.str.upper().str.replace(r'\\d', '', regex=True)\n"
    "counts = rows.groupby(['k', rows['at'].dt.hour]).size()\n"
    "assert json.dumps(counts.tolist()) == '[20000]'";

static void require(const Worker *worker, downframe_status status, downframe_status expected) {
    if (status == expected)
        return;
    const downframe_error *error = downframe_last_error(worker->session);
    (void)fputs(error ? error->text : "a call succeeded that should not have\n", stderr);
    _exit(EXIT_FAILURE);
}

static void note_print(void *worker, const char *text, size_t length) {
    if (length && *text == '*')
        ((Worker *)worker)->is_looping = true;
}

static void *work(void *argument) {
    Worker *worker = argument;
    downframe_options options = DOWNFRAME_OPTIONS_INIT;
    options.database = "duckdb:///:memory:?threads=1";
    options.report = true;
    options.threads = 2;
    options.print = note_print;
    options.user = worker;
    require(worker, downframe_open(&options, &worker->session), DOWNFRAME_OK);
    const downframe_script scripts[] = {{"make_loans.py"}, {"loans.py"}, {.text = local_job}};
    for (size_t i = 0; i < sizeof scripts / sizeof scripts[0]; i++)
        require(worker, downframe_execute(worker->session, &scripts[i]), DOWNFRAME_OK);
    struct ArrowArrayStream stream;
    require(worker, downframe_get_frame(worker->session, "pd.read_sql('golden', con).head(99)", &stream),
            DOWNFRAME_OK);
    require(worker, downframe_bind_frame(worker->session, "golden", &stream), DOWNFRAME_OK);
    require(worker,
            downframe_run(worker->session,
                          &(downframe_script){.text = "print('*')\nimport time\ntime.sleep(600)"}),
            DOWNFRAME_CANCELLED);
    return NULL;
}

int main(int count, char **words) {
    Worker workers[THREADS] = {0};
    if (count != 2 || chdir(words[1]) != 0)
        return 2;
    for (int i = 0; i < THREADS; i++) {
        if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0)
            return EXIT_FAILURE;
    }
    for (int i = 0; i < THREADS; i++) {
        while (!workers[i].is_looping)
            usleep(10 * 1000);
        downframe_cancel(workers[i].session);
        pthread_join(workers[i].thread, NULL);
        downframe_close(workers[i].session);
    }
    return EXIT_SUCCESS;
}
