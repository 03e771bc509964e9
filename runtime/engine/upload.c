// Feeds the driver's bulk loader, one batch at a time.
#include "runtime/engine/upload.h"

#include "runtime/engine/execution.h"
#include "runtime/engine/temporaries.h"

#include <inttypes.h>

typedef struct Upload {
    Sink sink;
    Database *database;
    Arena *scratch; // for one batch
    int64_t sent;
    size_t *scales; // if not NULL, the most decimal places so far in each column
} Upload;

Type upload_type(Type type) {
    if (type == TYPE_NULL || type == TYPE_OPAQUE)
        return TYPE_TEXT;
    return type == TYPE_POSITION ? TYPE_INT : type;
}

bool feed_open(Feed *feed, Placement *placement, const Database *destination) {
    Arena *arena = placement->arena;
    Table *rows = NEW(arena, Table);
    *rows = table_new(arena, output_types(arena, placement->root), placement->root->outputs.count);
    *feed = (Feed){placement_reads(placement, destination) ? NULL : placement, rows};
    return feed->placement || execution_gather(placement, arena, rows);
}

static void note_scale(const Column *column, size_t *scale) {
    for (size_t row = 0; column->type == TYPE_DECIMAL && row < column->length; row++) {
        Str digits = column_text(column, row);
        ptrdiff_t point = str_find(digits, STR("."), 0);
        if (point >= 0 && digits.length - (size_t)point - 1 > *scale)
            *scale = digits.length - (size_t)point - 1;
    }
}

static bool send_batch(Sink *sink, const Table *batch) {
    Upload *upload = (Upload *)sink;
    Database *database = upload->database;
    for (size_t i = 0; upload->scales && i < batch->width; i++)
        note_scale(&batch->columns[i], &upload->scales[i]);
    bool ok = context_may_continue(database->engine->context) &&
              database->driver->load_rows(database->connection, batch, upload->scratch);
    arena_rewind(upload->scratch);
    upload->sent += (int64_t)batch->length;
    journal_advance(database->engine->journal, upload->sent);
    return ok;
}

bool upload_check_count(Context *context, int64_t sent, int64_t acknowledged) {
    if (sent == acknowledged)
        return true;
    fail(context, "sqlalchemy.exc.OperationalError",
         "%" PRId64 " rows were sent, but the database acknowledged %" PRId64 ", so none is kept", sent,
         acknowledged);
    return context_hint(context, "a trigger or a rule on the table may be dropping or diverting rows");
}

static bool send_all(Upload *upload, Feed feed) {
    Engine *engine = upload->database->engine;
    if (!feed.placement)
        return feed.rows->length == 0 || send_batch(&upload->sink, feed.rows);
    int64_t before = engine->journal->fetched;
    if (!execution_stream(feed.placement, &upload->sink))
        return false;
    int64_t read = engine->journal->fetched - before;
    return !placement_home(feed.placement) || read == upload->sent ||
           fail_internal(engine->context, "%" PRId64 " rows were read, but %" PRId64 " were sent", read,
                         upload->sent);
}

static bool run_load(Upload *upload, Load load, Feed feed, int64_t *loaded) {
    Database *database = upload->database;
    Engine *engine = database->engine;
    Arena *scratch = engine_scratch(engine);
    Type *types = NEW_ARRAY(scratch, Type, feed.rows->width + 1);
    for (size_t i = 0; i < feed.rows->width; i++)
        types[i] = feed.rows->columns[i].type;
    load.types = types;
    upload->scratch = arena_open_child(scratch);
    Str description = str_of(arena_printf(scratch, "-- bulk load of %.*s", STR_ARGS(load.table.name)));
    double started = journal_clock();
    *loaded = 0;
    journal_begin_statement(engine->journal, database->name, description);
    bool ok = database->driver->load_begin(database->connection, &load, scratch) && send_all(upload, feed) &&
              database->driver->load_end(database->connection, loaded) &&
              upload_check_count(engine->context, upload->sent, *loaded);
    journal_end_statement(engine->journal, database->name, description, journal_clock() - started, 0, *loaded,
                          0);
    arena_close_child(scratch);
    return ok || database_recover(database);
}

bool upload_into(Database *database, TableName table, bool is_new, Fields fields, Feed feed,
                 int64_t *loaded) {
    return run_load(&(Upload){{send_batch}, database}, (Load){table, is_new, fields}, feed, loaded);
}

// A type that rounds none of a column's values.
static const char *decimal_type(Database *database, size_t scale) {
    Context *context = database->engine->context;
    size_t most = sql_most_decimal_digits(database->dialect);
    if (scale > most) {
        refuse(context, "storing a decimal of more than %zu digits in this database", most);
        context_hint(context, "round the column, or convert it with astype(float)");
    }
    return arena_printf(&context->arena, "DECIMAL(%zu,%zu)", most, scale);
}

// Replaces a table by one whose columns are converted to `fields`.
static Source *convert(const Source *loaded, Fields fields, Arena *arena) {
    Database *database = loaded->database;
    Engine *engine = database->engine;
    Source source = {database, temporary_name(database, "rows"), .fields = fields};
    Query query = source_query(engine, loaded, false, arena);
    const Plan *plan = plan_query(engine->ir, arena, &query, (PlanOptions){0});
    if (!plan)
        return NULL;
    Str sql = sql_create_as(database_target(database, arena), source.table, true, fields, NULL, plan);
    return database_command(database, sql, true) && upload_drop(loaded, true)
               ? &source_new(source, true)->source
               : NULL;
}

// Where a decimal column needs a scale, that is known only after the last row, so it travels as text.
static Source *load_temporary(Database *database, Feed feed, size_t *scales, Arena *scratch,
                              int64_t *loaded) {
    Engine *engine = database->engine;
    Arena *arena = &engine->context->arena;
    Source source = {database, temporary_name(database, "rows")};
    for (size_t i = 0; i < feed.rows->width; i++) {
        Type type = upload_type(feed.rows->columns[i].type);
        PUSH(arena, source.fields,
             {str_of(arena_printf(arena, "c%zu", i)), type == TYPE_DECIMAL && scales ? TYPE_TEXT : type,
              .nullable = true});
    }
    Str sql = sql_create_empty(database_target(database, scratch), source.table, true, source.fields, NULL);
    bool ok = database_begin(database) && database_command(database, sql, true) &&
              run_load(&(Upload){{send_batch}, database, .scales = scales},
                       (Load){source.table, true, source.fields}, feed, loaded);
    return ok ? &source_new(source, true)->source : NULL;
}

Source *upload_feed(Database *database, Feed feed, const char *const *native_types, int64_t *loaded) {
    Arena *arena = &database->engine->context->arena;
    Arena *scratch = engine_scratch(database->engine);
    size_t *scales =
        database->driver->fixed_decimals ? NEW_ARRAY(scratch, size_t, feed.rows->width + 1) : NULL;
    Source *source = load_temporary(database, feed, scales, scratch, loaded);
    Fields fields = {0};
    bool converts = false;
    for (size_t i = 0; source && i < source->fields.count; i++) {
        Field field = source->fields.items[i];
        if (scales && feed.rows->columns[i].type == TYPE_DECIMAL)
            field = (Field){field.name, TYPE_DECIMAL, STORED_PLAIN, decimal_type(database, scales[i]), true};
        else if (native_types && native_types[i])
            field = (Field){field.name, TYPE_OPAQUE, STORED_OTHER,
                            str_copy(arena, str_of(native_types[i])).bytes, true};
        converts |= field.native_type != NULL;
        PUSH(arena, fields, field);
    }
    if (converts)
        source = convert(source, fields, scratch);
    arena_close_child(scratch);
    return source;
}

const Source *upload_table(Database *database, const Table *rows) {
    int64_t loaded = 0;
    return upload_feed(database, (Feed){.rows = rows}, NULL, &loaded);
}

bool upload_analyze(const Source *source) {
    Arena *scratch = engine_scratch(source->database->engine);
    Str analyze = sql_analyze(database_target(source->database, scratch), source->table);
    bool ok = !analyze.length || database_command(source->database, analyze, false);
    arena_close_child(scratch);
    return ok;
}

bool upload_drop(const Source *source, bool provisional) {
    Database *database = source->database;
    Arena *scratch = engine_scratch(database->engine);
    bool ok = database_command(
        database, sql_drop_temporary(database_target(database, scratch), source->table, false), provisional);
    arena_close_child(scratch);
    return ok;
}
