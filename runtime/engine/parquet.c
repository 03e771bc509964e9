#include "runtime/engine/parquet.h"

#include "runtime/drivers/duckdb_feed.h"
#include "runtime/engine/execution.h"
#include "runtime/engine/export.h"
#include "runtime/engine/pin.h"
#include "runtime/files/files.h"

#include <string.h>

// DuckDB takes a path for a pattern.
static const char *quote_path(Arena *arena, Str path) {
    Text pattern = {arena};
    for (size_t i = 0; i < path.length; i++)
        text_printf(&pattern, strchr("*?[", path.bytes[i]) ? "[%c]" : "%c", path.bytes[i]);
    return quote_text(arena, text_str(&pattern));
}

// The script knows nothing of the database, so its errors become those that pandas raises.
static bool blame_file(Context *context, const char *exception) {
    if (context->error.status == STATUS_RAISED &&
        str_starts_with(str_of(context->error.exception), STR("sqlalchemy")))
        context->error.exception = exception;
    return false;
}

static bool read_metadata(Database *database, Str list, ParquetRead *read, Source *source, Arena *arena) {
    Request request = {
        str_of(arena_printf(
            arena,
            "SELECT (SELECT min(decode(value)) FROM parquet_kv_metadata(%s) WHERE key = 'pandas'), "
            "sum(num_rows)::BIGINT FROM parquet_file_metadata(%s)",
            quote_path(arena, read->paths.items[0]), list.bytes)),
        .has_one_row = true, .types = (const Type[]){TYPE_TEXT, TYPE_INT}, .width = 2, .arena = arena};
    if (!database_run(database, &request))
        return false;
    read->pandas_metadata = str_copy(arena, column_text(request.reply.rows.columns, 0));
    source->estimated_rows = request.reply.rows.columns[1].integers[0];
    return true;
}

// The footers count each column's nulls, which spares asking whether integers have any.
static bool read_nullability(Database *database, Str list, Fields fields, Arena *arena) {
    Request request = {str_of(arena_printf(arena,
                                           "SELECT path_in_schema FROM parquet_metadata(%s) GROUP BY 1 "
                                           "HAVING max(coalesce(stats_null_count, 1)) = 0",
                                           list.bytes)),
                       .types = (const Type[]){TYPE_TEXT}, .width = 1, .arena = arena};
    if (!database_run(database, &request))
        return false;
    for (size_t i = 0; i < fields.count; i++) {
        Field *field = &fields.items[i];
        for (size_t row = 0;
             field->type != TYPE_FLOAT && field->type != TYPE_TIMESTAMP && row < request.reply.rows.length;
             row++)
            field->nullable &= !str_equal(field->name, column_text(request.reply.rows.columns, row));
    }
    return true;
}

const Source *parquet_open(Engine *engine, ParquetRead *read) {
    Arena *arena = &engine->context->arena;
    Database *database = database_for_files(engine);
    if (!database)
        return NULL;
    Strs paths = {0};
    Text list = {arena};
    for (size_t i = 0; i < read->paths.count; i++) {
        PUSH(arena, paths, str_copy(arena, read->paths.items[i]));
        text_printf(&list, "%s%s", i ? ", " : "[", quote_path(arena, read->paths.items[i]));
    }
    text_add(&list, "]");
    Source source = {database, .order = ORDER_BY_KEY};
    source.sql = str_of(
        arena_printf(arena,
                     "SELECT *, file_index::BIGINT AS downframe_file, file_row_number AS downframe_row "
                     "FROM read_parquet(%s, hive_partitioning = false)",
                     text_str(&list).bytes));
    if (!read_metadata(database, text_str(&list), read, &source, arena) ||
        !database->driver->describe_query(database->connection, source.sql, arena, &source.fields) ||
        !read_nullability(database, text_str(&list), source.fields, arena)) {
        database_recover(database);
        blame_file(engine->context, "ValueError");
        return NULL;
    }
    for (size_t i = 0; i < source.fields.count; i++) {
        Field *field = &source.fields.items[i];
        if (sql_same_name(database->dialect, field->name, STR("file_index")) ||
            sql_same_name(database->dialect, field->name, STR("file_row_number")))
            refuse(engine->context, "a Parquet column named \"%.*s\"", STR_ARGS(field->name));
        if (i + 2 >= source.fields.count) {
            field->nullable = false;
            PUSH(arena, source.key, i);
        }
    }
    Tracked *tracked = source_new(source, false);
    tracked->paths = paths;
    source_track(tracked);
    return context_failed(engine->context) ? NULL : &tracked->source;
}

static bool reads_within(const Tracked *tracked, const char *real_path) {
    for (size_t i = 0; !tracked->pinned && !tracked->source.stale && i < tracked->paths.count; i++) {
        if (path_is_within(tracked->paths.items[i].bytes, real_path))
            return true;
    }
    return false;
}

bool parquet_keep(Engine *engine, const char *real_path) {
    Arena *scratch = engine_scratch(engine);
    bool ok = true;
    for (size_t i = 0; ok && i < engine->databases.count; i++) {
        Database *database = engine->databases.items[i];
        TrackedList affected = {0};
        for (size_t j = 0; j < database->sources.count; j++) {
            if (reads_within(database->sources.items[j], real_path))
                PUSH(scratch, affected, database->sources.items[j]);
        }
        ok = affected.count == 0 || (pins_keep(database, affected) && database_commit(database));
        for (size_t j = 0; ok && j < affected.count; j++)
            affected.items[j]->source.stale = !affected.items[j]->pinned;
    }
    arena_close_child(scratch);
    return ok;
}

// `rows` is a query whose columns have their IR types.
static Str copy_statement(const Dialect *dialect, const ParquetWrite *write, Str rows, Arena *arena) {
    Text sql = {arena};
    text_add(&sql, "COPY (SELECT ");
    for (size_t i = 0; i < write->fields.count; i++) {
        const Field *field = &write->fields.items[i];
        text_printf(&sql, "%s#%zu%s%s AS ", i ? ", " : "", i + 1, field->native_type ? "::" : "",
                    field->native_type ? field->native_type : "");
        sql_add_name(&sql, dialect, field->name);
    }
    text_printf(&sql,
                " FROM (\n%.*s\n)) TO %s (FORMAT parquet, USE_TMP_FILE false, COMPRESSION %s, KV_METADATA "
                "{pandas: %s})",
                STR_ARGS(rows), quote_text(arena, str_of(write->path)), quote_text(arena, write->compression),
                quote_text(arena, write->pandas_metadata));
    return text_str(&sql);
}

static bool stream_placement(void *placement, Sink *sink) {
    return execution_stream(placement, sink);
}

static bool copy_out(Placement *placement, void *user) {
    const ParquetWrite *write = user;
    Database *database = database_for_files(placement->engine);
    Arena *arena = placement->arena;
    Context *context = placement->engine->context;
    if (!database ||
        !sql_check_names(database_target(database, arena), (TableName){.name = STR("file")}, write->fields))
        return false;
    if (placement_home(placement) == database) {
        Str rows = sql_select(database_target(database, arena), placement->root);
        Request request = {copy_statement(database->dialect, write, rows, arena), .arena = arena};
        return database_run(database, &request) || blame_file(context, "OSError");
    }
    DuckFeed feed = {copy_statement(database->dialect, write, STR("FROM " DUCK_FEED_FUNCTION), arena),
                     output_types(arena, placement->root), write->fields.count, stream_placement, placement};
    return duck_feed_run(context, &feed);
}

bool parquet_write(Engine *engine, const ParquetWrite *write) {
    return export_query(engine, &write->query, write->fields.items, true, copy_out, (void *)write);
}
