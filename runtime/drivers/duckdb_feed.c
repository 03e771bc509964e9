#include "runtime/drivers/duckdb_feed.h"

#include "runtime/drivers/duckdb_values.h"
#include "runtime/local/workspace.h"

#include <duckdb.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

// Rows that keep their order are written by one thread. If that were not the statement's own, the latter
// would spin while it waited.
#define SETTINGS "SET threads = 1; SET autoinstall_known_extensions = false; SET TimeZone = 'UTC'"

enum {
    QUEUE_LENGTH = 64
};

typedef struct Channel {
    Sink sink;
    Context *context;
    const DuckFeed *feed;
    duckdb_logical_type *types;
    duckdb_database database;
    duckdb_connection link;
    duckdb_result result;
    pthread_t thread;
    bool started;
    pthread_mutex_t lock; // guards the rest
    pthread_cond_t changed;
    duckdb_data_chunk queue[QUEUE_LENGTH];
    size_t pushed;
    size_t popped;
    bool closed;   // no more rows will come
    bool finished; // the statement has ended
} Channel;

// False if the statement has already ended.
static bool push(Channel *channel, duckdb_data_chunk chunk) {
    pthread_mutex_lock(&channel->lock);
    while (channel->pushed - channel->popped == QUEUE_LENGTH && !channel->finished)
        pthread_cond_wait(&channel->changed, &channel->lock);
    bool is_open = !channel->finished;
    if (is_open)
        channel->queue[channel->pushed++ % QUEUE_LENGTH] = chunk;
    else
        duckdb_destroy_data_chunk(&chunk);
    // Each side wakes the other only when that has plenty to do.
    if (channel->pushed - channel->popped == QUEUE_LENGTH / 2)
        pthread_cond_broadcast(&channel->changed);
    pthread_mutex_unlock(&channel->lock);
    return is_open;
}

// NULL at the end.
static duckdb_data_chunk pop(Channel *channel) {
    pthread_mutex_lock(&channel->lock);
    while (channel->pushed == channel->popped && !channel->closed)
        pthread_cond_wait(&channel->changed, &channel->lock);
    duckdb_data_chunk chunk =
        channel->pushed > channel->popped ? channel->queue[channel->popped++ % QUEUE_LENGTH] : NULL;
    if (channel->pushed - channel->popped == QUEUE_LENGTH / 2)
        pthread_cond_broadcast(&channel->changed);
    pthread_mutex_unlock(&channel->lock);
    return chunk;
}

static bool accept(Sink *sink, const Table *batch) {
    Channel *channel = (Channel *)sink;
    size_t most = duckdb_vector_size();
    for (size_t first = 0; first < batch->length; first += most) {
        size_t count = batch->length - first < most ? batch->length - first : most;
        duckdb_data_chunk chunk = duckdb_create_data_chunk(channel->types, channel->feed->width);
        for (size_t i = 0; i < channel->feed->width; i++) {
            if (!duck_write(duckdb_data_chunk_get_vector(chunk, i), &batch->columns[i], first, count)) {
                duckdb_destroy_data_chunk(&chunk);
                return fail(channel->context, "UnicodeEncodeError", "column %zu has text that is not UTF-8",
                            i + 1);
            }
        }
        duckdb_data_chunk_set_size(chunk, count);
        if (!push(channel, chunk))
            return false;
    }
    return true;
}

// The table function. DuckDB calls it from one thread at a time.

static void bind_rows(duckdb_bind_info info) {
    const Channel *channel = duckdb_bind_get_extra_info(info);
    for (size_t i = 0; i < channel->feed->width; i++) {
        char name[32];
        snprintf(name, sizeof name, "c%zu", i);
        duckdb_bind_add_result_column(info, name, channel->types[i]);
    }
}

static void start_rows(duckdb_init_info info) {
    duckdb_init_set_max_threads(info, 1);
}

static void next_rows(duckdb_function_info info, duckdb_data_chunk output) {
    Channel *channel = duckdb_function_get_extra_info(info);
    duckdb_data_chunk chunk = pop(channel);
    for (size_t i = 0; chunk && i < channel->feed->width; i++)
        duckdb_vector_reference_vector(duckdb_data_chunk_get_vector(output, i),
                                       duckdb_data_chunk_get_vector(chunk, i));
    duckdb_data_chunk_set_size(output, chunk ? duckdb_data_chunk_get_size(chunk) : 0);
    duckdb_destroy_data_chunk(&chunk);
}

static bool connect_rows(Channel *channel) {
    if (duckdb_open(NULL, &channel->database) != DuckDBSuccess ||
        duckdb_connect(channel->database, &channel->link) != DuckDBSuccess)
        return false;
    duckdb_table_function function = duckdb_create_table_function();
    duckdb_table_function_set_name(function, "downframe_rows");
    duckdb_table_function_set_extra_info(function, channel, NULL);
    duckdb_table_function_set_bind(function, bind_rows);
    duckdb_table_function_set_init(function, start_rows);
    duckdb_table_function_set_function(function, next_rows);
    duckdb_state state = duckdb_register_table_function(channel->link, function);
    duckdb_destroy_table_function(&function);
    return state == DuckDBSuccess && duckdb_query(channel->link, SETTINGS, NULL) == DuckDBSuccess;
}

static void *run_statement(void *argument) {
    Channel *channel = argument;
    if (connect_rows(channel))
        duckdb_query(channel->link, channel->feed->sql.bytes, &channel->result);
    pthread_mutex_lock(&channel->lock);
    channel->finished = true;
    pthread_cond_broadcast(&channel->changed);
    pthread_mutex_unlock(&channel->lock);
    return NULL;
}

static void finish(Channel *channel) {
    if (!channel->started)
        return;
    pthread_mutex_lock(&channel->lock);
    channel->closed = true;
    pthread_cond_broadcast(&channel->changed);
    pthread_mutex_unlock(&channel->lock);
    pthread_join(channel->thread, NULL);
    channel->started = false;
}

static void release(void *held) {
    Channel *channel = held;
    finish(channel);
    while (channel->popped < channel->pushed)
        duckdb_destroy_data_chunk(&channel->queue[channel->popped++ % QUEUE_LENGTH]);
    for (size_t i = 0; channel->types && i < channel->feed->width; i++)
        duckdb_destroy_logical_type(&channel->types[i]);
    duckdb_destroy_result(&channel->result);
    duckdb_disconnect(&channel->link);
    duckdb_close(&channel->database);
}

static bool run(Workspace *workspace, void *user) {
    const DuckFeed *feed = user;
    Channel *channel = workspace_hold(workspace, sizeof *channel, release);
    *channel = (Channel){{accept},
                         workspace->context,
                         feed,
                         NEW_ARRAY(workspace->arena, duckdb_logical_type, feed->width),
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .changed = PTHREAD_COND_INITIALIZER};
    for (size_t i = 0; i < feed->width; i++)
        channel->types[i] = duck_type_of(feed->types[i]);
    channel->started = pthread_create(&channel->thread, NULL, run_statement, channel) == 0;
    if (!channel->started)
        arena_exhausted(workspace->arena);
    feed->produce(feed->user, &channel->sink);
    finish(channel);
    const char *error =
        channel->result.internal_data ? duckdb_result_error(&channel->result) : "DuckDB did not start";
    if (error)
        fail(workspace->context, "OSError", "%.*s", (int)strcspn(error, "\n"), error);
    return !context_failed(workspace->context);
}

bool duck_feed_run(Context *context, const DuckFeed *feed) {
    return workspace_run(context, run, (void *)feed);
}
