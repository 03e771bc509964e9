// Embeds downframe: cc embed.c $(pkg-config --cflags --libs downframe)
//
// With no arguments it makes a small table in memory, and reads results back from it. `embed URL SCRIPT` runs
// a script on that database.
#include <downframe.h>
#include <downframe_arrow.h>

#include <inttypes.h>
#include <stdio.h>

static const char job[] = "import pandas as pd\n"
                          "rows = {'grade': list('ABACBA'), 'amount': [500, 1200, 3000, 800, 2500, 1500]}\n"
                          "pd.DataFrame(rows).to_sql('loans', con, index=False)\n"
                          "loans = pd.read_sql('loans', con)\n"
                          "large = loans[loans.amount >= least]\n"
                          "totals = large.groupby('grade').amount.sum()\n";

static void print(void *user, const char *text, size_t length) {
    (void)fwrite(text, 1, length, user);
}

// The first column is Arrow's large_string, and the second its int64.
static void print_totals(struct ArrowArrayStream *stream) {
    struct ArrowArray batch;
    while (stream->get_next(stream, &batch) == 0 && batch.release) {
        const int64_t *offsets = batch.children[0]->buffers[1];
        const char *grades = batch.children[0]->buffers[2];
        const int64_t *amounts = batch.children[1]->buffers[1];
        for (int64_t row = 0; row < batch.length; row++)
            printf("%.*s %" PRId64 "\n", (int)(offsets[row + 1] - offsets[row]), grades + offsets[row],
                   amounts[row]);
        batch.release(&batch);
    }
    stream->release(stream);
}

static bool explore(downframe_session *session) {
    int64_t count = 0;
    struct ArrowArrayStream totals;
    if (downframe_bind_int(session, "least", 1000) != DOWNFRAME_OK ||
        downframe_execute(session, &(downframe_script){.path = "job.py", .text = job}) != DOWNFRAME_OK ||
        downframe_get_int(session, "len(large)", &count) != DOWNFRAME_OK ||
        downframe_get_frame(session, "totals", &totals) != DOWNFRAME_OK)
        return false;
    printf("%" PRId64 " large loans\n", count);
    print_totals(&totals);
    return downframe_finish(session) == DOWNFRAME_OK;
}

int main(int count, char **arguments) {
    if (count != 1 && count != 3) {
        (void)fputs("usage: embed [URL SCRIPT]\n", stderr);
        return 2;
    }
    downframe_options options = DOWNFRAME_OPTIONS_INIT;
    options.database = count == 3 ? arguments[1] : NULL;
    options.print = print;
    options.user = stdout;

    downframe_session *session = NULL;
    bool ok = downframe_open(&options, &session) == DOWNFRAME_OK;
    if (ok && count == 3)
        ok = downframe_run(session, &(downframe_script){.path = arguments[2]}) == DOWNFRAME_OK;
    else if (ok)
        ok = explore(session);
    if (!ok)
        (void)fputs(downframe_last_error(session)->text, stderr);
    int exit_status = ok ? downframe_exit_status(session) : 1;
    downframe_close(session);
    return exit_status;
}
