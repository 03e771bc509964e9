// The DuckDB driver, on libduckdb's C API.
#include "runtime/drivers/driver.h"
#include "runtime/drivers/duckdb_catalog.h"
#include "runtime/drivers/duckdb_lent.h"
#include "runtime/drivers/duckdb_values.h"
#include "runtime/drivers/profile.h"

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

enum {
    WATCH_NANOSECONDS = 50 * 1000 * 1000
};

typedef struct Duck {
    Connection base;
    duckdb_database database;
    duckdb_connection link;
    char *open_error;
    const char *restore; // for a lent connection
    duckdb_extracted_statements statements;
    duckdb_prepared_statement prepared;
    duckdb_result result;
    duckdb_data_chunk chunk;
    DuckHeld held;
    duckdb_appender appender;
    duckdb_data_chunk outgoing;
    const char *count_loaded; // the query that counts the rows of the table being loaded
    int64_t rows_before_load;
    // DuckDB's calls block, so a thread watches the cancel flag and interrupts them.
    pthread_t watcher;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    bool watching;
    atomic_bool interruptible;
} Duck;

// The library's only state outside a session. A file's lock belongs to the whole process, so two instances
// on one file would corrupt it: all connections must share one. DuckDB guards the cache with its own mutex.
static duckdb_instance_cache instances; // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)
static pthread_once_t instances_once =
    PTHREAD_ONCE_INIT; // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

static void create_instances(void) {
    instances = duckdb_create_instance_cache();
}

static void *watch(void *argument) {
    Duck *self = argument;
    pthread_mutex_lock(&self->lock);
    while (self->watching) {
        if (atomic_load(&self->base.context->cancelled) && atomic_load(&self->interruptible))
            duckdb_interrupt(self->link);
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_sec += (until.tv_nsec + WATCH_NANOSECONDS) / 1000000000;
        until.tv_nsec = (until.tv_nsec + WATCH_NANOSECONDS) % 1000000000;
        pthread_cond_timedwait(&self->wake, &self->lock, &until);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

static void start_watching(Duck *self) {
    self->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    self->wake = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    self->watching = true;
    if (pthread_create(&self->watcher, NULL, watch, self) != 0) {
        self->watching = false;
        arena_exhausted(&self->base.context->arena);
    }
}

static void stop_watching(Duck *self) {
    if (!self->watching)
        return;
    pthread_mutex_lock(&self->lock);
    self->watching = false;
    pthread_cond_signal(&self->wake);
    pthread_mutex_unlock(&self->lock);
    pthread_join(self->watcher, NULL);
}

static void release_result(Duck *self) {
    duck_release_held(&self->held);
    duckdb_destroy_data_chunk(&self->chunk);
    duckdb_destroy_result(&self->result);
    duckdb_destroy_prepare(&self->prepared);
}

static void release_statements(Duck *self) {
    atomic_store(&self->interruptible, false);
    release_result(self);
    duckdb_destroy_extracted(&self->statements);
}

// The classes that DuckDB's Python module gives to the words that start its messages.
static const struct {
    const char *prefix;
    const char *exception;
} error_classes[] = {
    {"Constraint", "sqlalchemy.exc.IntegrityError"}, {"Conversion", "sqlalchemy.exc.DataError"},
    {"Out of Range", "sqlalchemy.exc.DataError"},    {"Mismatch Type", "sqlalchemy.exc.DataError"},
    {"Binder", "sqlalchemy.exc.ProgrammingError"},   {"Catalog", "sqlalchemy.exc.ProgrammingError"},
    {"Invalid", "sqlalchemy.exc.ProgrammingError"},  {"Parser", "sqlalchemy.exc.ProgrammingError"},
    {"Syntax", "sqlalchemy.exc.ProgrammingError"},   {"Not implemented", "sqlalchemy.exc.NotSupportedError"},
    {"INTERNAL", "sqlalchemy.exc.InternalError"},    {"Dependency", "sqlalchemy.exc.DatabaseError"},
};

static const char *error_class(const char *message, bool from_script) {
    if (!from_script && (strstr(message, "Overflow ") || strstr(message, "is out of range")))
        return "OverflowError";
    for (size_t i = 0; i < COUNT_OF(error_classes); i++) {
        if (str_starts_with(str_of(message), str_of(error_classes[i].prefix)))
            return error_classes[i].exception;
    }
    return "sqlalchemy.exc.OperationalError";
}

// A message's first line is the error, and its second often advice. The rest quotes the SQL.
static bool fail_with(Duck *self, const char *message, bool from_script) {
    Context *context = self->base.context;
    if (!context_may_continue(context))
        return false;
    if (!message)
        message = "DuckDB gave no reason";
    size_t length = strcspn(message, "\n");
    fail(context, error_class(message, from_script), "%.*s", (int)length, message);
    const char *advice = message + length + (message[length] == '\n');
    length = strcspn(advice, "\n");
    return length ? context_hint(context, "%.*s", (int)length, advice) : false;
}

static bool command(Duck *self, const char *sql) {
    bool ok = duckdb_query(self->link, sql, &self->result) == DuckDBSuccess ||
              fail_with(self, duckdb_result_error(&self->result), false);
    release_result(self);
    return ok;
}

static bool is_in_memory(const Url *url) {
    return !*url->database || str_starts_with(str_of(url->database), STR(":memory:"));
}

static bool fail_open(Duck *self) {
    Context *context = self->base.context;
    const char *message = self->open_error ? self->open_error : "DuckDB gave no reason";
    fail(context, "sqlalchemy.exc.OperationalError", "could not open %s: %.*s", self->base.url->database,
         (int)strcspn(message, "\n"), message);
    if (strstr(message, "lock"))
        return context_hint(context,
                            "the file is locked by another process: close it there, or work on a copy");
    return context_hint(context,
                        "check the path: duckdb:///name is relative, and duckdb:////name is absolute");
}

static duckdb_state configure(const Duck *self, duckdb_config config) {
    duckdb_state state = duckdb_set_config(config, "autoinstall_known_extensions", "false");
    const Url *url = self->base.url;
    for (size_t i = 0; state == DuckDBSuccess && !self->base.absent && i < url->options.count; i++) {
        UrlOption option = url->options.items[i];
        if (strcmp(option.name, "read_only") == 0)
            option =
                (UrlOption){"access_mode", strcasecmp(option.value, "true") == 0 ? "read_only" : "automatic"};
        state = duckdb_set_config(config, option.name, option.value);
    }
    if (state == DuckDBSuccess && self->base.confined)
        state = duckdb_set_config(config, "enable_external_access", "false");
    return state;
}

// In DuckDB 1.5 this optimizer gives wrong rows when a row number is both filtered on and read. 1.4 lacks it.
static bool disable_faulty_optimizer(Duck *self) {
    return str_starts_with(str_of(duckdb_library_version()), STR("v1.4.")) ||
           command(self, "SET disabled_optimizers = 'top_n_window_elimination'");
}

// Only a URL or a host can have changed these, and they hold for the whole database.
static bool check_settings(Connection *connection) {
    const Url *url = connection->url;
    if (!connection->lent && url->options.count == (url_option(url, "read_only") ? 1 : 0))
        return true;
    Context *context = connection->context;
    Str sql = STR("SELECT CASE WHEN current_setting('default_order') ILIKE 'DESC%' THEN 'default_order' "
                  "WHEN current_setting('default_collation') <> '' THEN 'default_collation' "
                  "WHEN NOT current_setting('preserve_insertion_order') THEN 'preserve_insertion_order' "
                  "WHEN NOT current_setting('ieee_floating_point_ops') THEN 'ieee_floating_point_ops' END");
    Table changed;
    if (!connection_query_row(connection, sql, COLUMN_TYPES(TYPE_TEXT), &context->arena, &changed))
        return false;
    Str name = column_text(&changed.columns[0], 0);
    if (name.length == 0)
        return true;
    refuse(context, "a DuckDB whose %.*s is not the default", STR_ARGS(name));
    return context_hint(context, "downframe's own SQL depends on that setting: leave it as it was");
}

static bool connect_anew(Duck *self, bool create) {
    Connection *connection = &self->base;
    const char *path = connection->url->database;
    connection->absent = !create && !is_in_memory(connection->url) && access(path, F_OK) != 0;
    pthread_once(&instances_once, create_instances);
    duckdb_config config = NULL;
    if (duckdb_create_config(&config) != DuckDBSuccess)
        arena_exhausted(&connection->context->arena);
    bool configured = configure(self, config) == DuckDBSuccess;
    bool opened = configured &&
                  duckdb_get_or_create_from_cache(instances, connection->absent ? "" : path, &self->database,
                                                  config, &self->open_error) == DuckDBSuccess;
    duckdb_destroy_config(&config);
    if (!configured)
        return fail(connection->context, "sqlalchemy.exc.OperationalError",
                    "DuckDB rejects an option in the URL");
    return (opened && duckdb_connect(self->database, &self->link) == DuckDBSuccess) || fail_open(self);
}

static bool duck_open(Connection *connection, bool create) {
    Duck *self = (Duck *)connection;
    self->link = connection->lent;
    if (!(connection->lent ? duck_borrow(connection, &self->restore) : connect_anew(self, create)))
        return false;
    start_watching(self);
    return command(self, "SET TimeZone = 'UTC'") && disable_faulty_optimizer(self) &&
           check_settings(connection);
}

static void release_load(Duck *self) {
    duckdb_destroy_data_chunk(&self->outgoing);
    if (self->appender)
        duckdb_appender_destroy(&self->appender);
}

static void duck_close(Connection *connection) {
    Duck *self = (Duck *)connection;
    stop_watching(self);
    release_statements(self);
    release_load(self);
    if (self->restore)
        duck_give_back(connection, self->restore);
    if (!connection->lent)
        duckdb_disconnect(&self->link);
    duckdb_close(&self->database);
    duckdb_free(self->open_error);
    self->open_error = NULL;
    connection->in_transaction = false;
}

static bool duck_begin(Connection *connection) {
    connection->in_transaction = command((Duck *)connection, "BEGIN");
    return connection->in_transaction;
}

static bool duck_end(Connection *connection, bool commit) {
    connection->in_transaction = false;
    return command((Duck *)connection, commit ? "COMMIT" : "ROLLBACK");
}

// A transaction survives a statement that does not bind, but not one that fails while it runs.
static bool duck_recover(Connection *connection) {
    Duck *self = (Duck *)connection;
    release_statements(self);
    release_load(self);
    return self->link && duckdb_query(self->link, "SELECT 1", NULL) == DuckDBSuccess;
}

static bool next_chunk(Duck *self) {
    duckdb_destroy_data_chunk(&self->chunk);
    self->chunk = duckdb_fetch_chunk(self->result);
    return self->chunk != NULL;
}

static bool receive_chunk(Duck *self, Receiver *receiver, const DuckLayout *layouts) {
    Context *context = self->base.context;
    Arena *scratch = arena_open_child(&context->arena);
    size_t count = duckdb_data_chunk_get_size(self->chunk);
    bool ok = context_may_continue(context);
    for (size_t i = 0; ok && i < receiver->table.width; i++)
        ok = duck_read(context, scratch, duckdb_data_chunk_get_vector(self->chunk, i), &layouts[i], count,
                       receiver->arena, &receiver->table.columns[i]);
    arena_close_child(scratch);
    return ok && receiver_add_rows(receiver, count);
}

static bool receive_rows(Duck *self, Request *request) {
    Arena *arena = request->arena;
    size_t width = duckdb_column_count(&self->result);
    if (request->types && width < request->width)
        return fail_internal(self->base.context, "DuckDB returned too few columns");
    DuckLayout *layouts = NEW_ARRAY(arena, DuckLayout, width);
    Fields fields = {0};
    for (size_t i = 0; i < width; i++) {
        self->held.type = duckdb_column_logical_type(&self->result, i);
        layouts[i] = duck_layout(arena, &self->held);
        if (!request->types)
            PUSH(arena, fields,
                 duck_field_of_layout(str_copy(arena, str_of(duckdb_column_name(&self->result, i))),
                                      &layouts[i]));
    }
    Receiver receiver = receiver_start(request, fields);
    while (next_chunk(self)) {
        if (!receive_chunk(self, &receiver, layouts))
            return false;
    }
    if (duckdb_result_error(&self->result))
        return fail_with(self, duckdb_result_error(&self->result), request->from_script);
    return receiver_finish(&receiver);
}

static bool run_statement(Duck *self, size_t index, Request *request) {
    release_result(self);
    if (duckdb_prepare_extracted_statement(self->link, self->statements, index, &self->prepared) !=
        DuckDBSuccess)
        return fail_with(self, duckdb_prepare_error(self->prepared), request->from_script);
    duckdb_state state = request->sink ? duckdb_execute_prepared_streaming(self->prepared, &self->result)
                                       : duckdb_execute_prepared(self->prepared, &self->result);
    if (state != DuckDBSuccess)
        return fail_with(self, duckdb_result_error(&self->result), request->from_script);
    if (duckdb_result_return_type(self->result) == DUCKDB_RESULT_TYPE_QUERY_RESULT)
        return receive_rows(self, request);
    // Any other statement that counts rows, CREATE TABLE AS among them, returns the count as its only cell.
    if (duckdb_column_type(&self->result, 0) == DUCKDB_TYPE_BIGINT && next_chunk(self) &&
        duckdb_data_chunk_get_size(self->chunk) == 1)
        request->reply.affected =
            *(int64_t *)duckdb_vector_get_data(duckdb_data_chunk_get_vector(self->chunk, 0));
    return true;
}

static bool duck_run(Connection *connection, Request *request) {
    Duck *self = (Duck *)connection;
    Arena *scratch = arena_open_child(&connection->context->arena);
    size_t count =
        duckdb_extract_statements(self->link, str_copy(scratch, request->sql).bytes, &self->statements);
    arena_close_child(scratch);
    const char *error = duckdb_extract_statements_error(self->statements);
    bool ok = !error || fail_with(self, error, request->from_script);
    request->reply.affected = -1;
    atomic_store(&self->interruptible, true);
    for (size_t i = 0; ok && i < count; i++)
        ok = run_statement(self, i, request);
    release_statements(self);
    return ok;
}

bool duck_binds(Connection *connection, const char *sql) {
    Duck *self = (Duck *)connection;
    bool binds = duckdb_prepare(self->link, sql, &self->prepared) == DuckDBSuccess;
    release_result(self);
    return binds;
}

// The appender's messages lack the words that name their class, and name columns that only it knows.
static bool fail_load(Duck *self) {
    duckdb_error_data data = duckdb_appender_error_data(self->appender);
    duckdb_error_type type = duckdb_error_data_error_type(data);
    duckdb_destroy_error_data(&data);
    const char *message = duckdb_appender_error(self->appender);
    bool is_constraint = type == DUCKDB_ERROR_CONSTRAINT;
    if (!message || !(is_constraint || type == DUCKDB_ERROR_CONVERSION || type == DUCKDB_ERROR_OUT_OF_RANGE))
        return fail_with(self, message, false);
    const char *end = strstr(message, " when casting from source column");
    return fail(self->base.context,
                is_constraint ? "sqlalchemy.exc.IntegrityError" : "sqlalchemy.exc.DataError", "%.*s",
                (int)(end ? (size_t)(end - message) : strcspn(message, "\n")), message);
}

// The appender does not say how many rows it stored.
static bool count_rows(Duck *self, int64_t *rows) {
    Arena *scratch = arena_open_child(&self->base.context->arena);
    Table counted;
    bool ok = connection_query_row(&self->base, str_of(self->count_loaded), COLUMN_TYPES(TYPE_INT), scratch,
                                   &counted);
    if (ok)
        *rows = counted.columns[0].integers[0];
    arena_close_child(scratch);
    return ok;
}

static const char *insert_appended(const Dialect *dialect, const Load *load, Arena *arena) {
    Text sql = {arena};
    text_add(&sql, "INSERT INTO ");
    sql_add_table(&sql, dialect, load->table);
    for (size_t i = 0; i < load->fields.count; i++) {
        text_add(&sql, i ? ", " : " (");
        sql_add_name(&sql, dialect, load->fields.items[i].name);
    }
    for (size_t i = 0; i < load->fields.count; i++) {
        bool is_interval = load->types[i] == TYPE_INT && load->fields.items[i].storage == STORED_INTERVAL;
        text_printf(&sql, "%s%s(col%zu)", i ? ", " : ") SELECT ", is_interval ? "to_microseconds" : "",
                    i + 1);
    }
    text_add(&sql, " FROM downframe_appended");
    return text_str(&sql).bytes;
}

static bool duck_load_begin(Connection *connection, const Load *load, Arena *arena) {
    Duck *self = (Duck *)connection;
    Text count = {arena};
    text_add(&count, "SELECT count(*) FROM ");
    sql_add_table(&count, connection->dialect, load->table);
    self->count_loaded = text_str(&count).bytes;
    self->rows_before_load = 0;
    if (!load->is_new && !count_rows(self, &self->rows_before_load))
        return false;
    const char *insert = insert_appended(connection->dialect, load, arena);
    size_t width = load->fields.count;
    duckdb_logical_type *types = NEW_ARRAY(arena, duckdb_logical_type, width);
    for (size_t i = 0; i < width; i++)
        types[i] = duck_type_of(load->types[i]);
    self->outgoing = duckdb_create_data_chunk(types, width);
    duckdb_state state = duckdb_appender_create_query(self->link, insert, width, types, "downframe_appended",
                                                      NULL, &self->appender);
    for (size_t i = 0; i < width; i++)
        duckdb_destroy_logical_type(&types[i]);
    return state == DuckDBSuccess || fail_load(self);
}

static bool duck_load_rows(Connection *connection, const Table *batch, Arena *arena) {
    (void)arena;
    Duck *self = (Duck *)connection;
    size_t most = duckdb_vector_size();
    for (size_t first = 0; first < batch->length; first += most) {
        size_t count = batch->length - first < most ? batch->length - first : most;
        duckdb_data_chunk_reset(self->outgoing);
        for (size_t i = 0; i < batch->width; i++) {
            if (!duck_write(duckdb_data_chunk_get_vector(self->outgoing, i), &batch->columns[i], first,
                            count))
                return fail(connection->context, "sqlalchemy.exc.DataError",
                            "DuckDB cannot store text that is not UTF-8");
        }
        duckdb_data_chunk_set_size(self->outgoing, count);
        if (duckdb_append_data_chunk(self->appender, self->outgoing) != DuckDBSuccess)
            return fail_load(self);
    }
    return true;
}

static bool duck_load_end(Connection *connection, int64_t *loaded) {
    Duck *self = (Duck *)connection;
    if (duckdb_appender_close(self->appender) != DuckDBSuccess)
        return fail_load(self);
    release_load(self);
    if (!count_rows(self, loaded))
        return false;
    *loaded -= self->rows_before_load;
    return true;
}

static const char *duck_place(Arena *arena, const Url *url) {
    if (is_in_memory(url))
        return NULL;
    // The file may not exist yet, but its folder does.
    const char *slash = strrchr(url->database, '/');
    const char *folder =
        slash ? arena_printf(arena, "%.*s/", (int)(slash - url->database), url->database) : ".";
    char resolved[PATH_MAX];
    if (realpath(url->database, resolved))
        return arena_printf(arena, "%s", resolved);
    return arena_printf(arena, "%s/%s", realpath(folder, resolved) ? resolved : folder,
                        slash ? slash + 1 : url->database);
}

const Driver driver_duckdb = {
    .dialect = "duckdb",
    .column_limit = 10000,
    .row_group_size = 122880,
    .loads_any_table = true,
    .fixed_decimals = true,
    .in_nothing = "IN (SELECT NULL WHERE false)",
    .not_in_nothing = "NOT IN (SELECT NULL WHERE false)",
    .connection_size = sizeof(Duck),
    .place = duck_place,
    .open = duck_open,
    .close = duck_close,
    .begin = duck_begin,
    .end = duck_end,
    .recover = duck_recover,
    .run = duck_run,
    .describe_table = duck_describe_table,
    .describe_query = duck_describe_query,
    .profile = duck_profile,
    .estimate = duck_estimate,
    .list_tables = duck_list_tables,
    .load_begin = duck_load_begin,
    .load_rows = duck_load_rows,
    .load_end = duck_load_end,
};
