// Creates a temporary table and feeds the driver's bulk loader.
#include "runtime/engine/upload.h"

#include <inttypes.h>

enum {
    MOST_DECIMAL_DIGITS = 38
};

Type upload_type(Type type) {
    if (type == TYPE_NULL || type == TYPE_OPAQUE)
        return TYPE_TEXT;
    return type == TYPE_POSITION ? TYPE_INT : type;
}

bool upload_can_stream(const Database *database, const Type *types, size_t width) {
    for (size_t i = 0; i < width; i++) {
        if (types[i] == TYPE_DECIMAL && database->driver->fixed_decimals)
            return false;
    }
    return true;
}

// A type that rounds none of the column's values.
static const char *decimal_type(Context *context, const Column *column) {
    size_t scale = 0;
    for (size_t row = 0; row < column->length; row++) {
        Str digits = column_is_missing(column, row) ? STR("") : column_text(column, row);
        ptrdiff_t point = str_find(digits, STR("."), 0);
        if (point >= 0 && digits.length - (size_t)point - 1 > scale)
            scale = digits.length - (size_t)point - 1;
    }
    if (scale > MOST_DECIMAL_DIGITS) {
        refuse(context, "storing a decimal of more than %d digits in this database", MOST_DECIMAL_DIGITS);
        context_hint(context, "round the column, or convert it with astype(float)");
    }
    return arena_printf(&context->arena, "DECIMAL(%d,%zu)", MOST_DECIMAL_DIGITS, scale);
}

static bool send_batch(Sink *sink, const Table *batch) {
    Upload *upload = (Upload *)sink;
    Database *database = upload->source->database;
    Arena *scratch = engine_scratch(database->engine);
    bool ok = context_may_continue(database->engine->context) &&
              database->driver->load_rows(database->connection, batch, scratch);
    arena_close_child(scratch);
    upload->sent += (int64_t)batch->length;
    return ok;
}

static Str describe_load(Arena *arena, const Source *source) {
    return str_of(arena_printf(arena, "-- bulk load of %.*s", STR_ARGS(source->table.name)));
}

bool upload_begin(Upload *upload, Database *database, const Table *rows) {
    Engine *engine = database->engine;
    Arena *arena = &engine->context->arena;
    Source source = {database, engine_temporary_name(engine, "rows")};
    for (size_t i = 0; i < rows->width; i++) {
        Field field = {str_of(arena_printf(arena, "c%zu", i)), upload_type(rows->columns[i].type),
                       .nullable = true};
        if (field.type == TYPE_DECIMAL && database->driver->fixed_decimals)
            field.native_type = decimal_type(engine->context, &rows->columns[i]);
        PUSH(arena, source.fields, field);
    }
    *upload = (Upload){{send_batch}, &source_new(source, true)->source, .started = journal_clock()};
    Arena *scratch = engine_scratch(engine);
    bool ok = database_begin(database) &&
              database_command(database,
                               sql_create_empty(database_target(database, scratch), source.table, true,
                                                source.fields, NULL),
                               true);
    if (ok) {
        journal_begin_statement(engine->journal, database->name, describe_load(scratch, &source));
        Type *types = NEW_ARRAY(scratch, Type, rows->width);
        for (size_t i = 0; i < rows->width; i++)
            types[i] = rows->columns[i].type;
        Load load = {source.table, true, source.fields, types};
        ok = database->driver->load_begin(database->connection, &load, scratch) || database_recover(database);
    }
    arena_close_child(scratch);
    return ok;
}

const Source *upload_end(Upload *upload, bool succeeded) {
    Database *database = upload->source->database;
    Engine *engine = database->engine;
    int64_t loaded = 0;
    bool ok = succeeded && database->driver->load_end(database->connection, &loaded);
    if (ok && loaded != upload->sent)
        ok = fail(engine->context, "sqlalchemy.exc.OperationalError",
                  "%" PRId64 " rows were sent, but %" PRId64 " were loaded", upload->sent, loaded);
    Arena *scratch = engine_scratch(engine);
    journal_end_statement(engine->journal, database->name, describe_load(scratch, upload->source),
                          journal_clock() - upload->started, 0, loaded);
    arena_close_child(scratch);
    return ok || database_recover(database) ? upload->source : NULL;
}

const Source *upload_table(Database *database, const Table *rows) {
    Upload upload;
    return upload_begin(&upload, database, rows) ? upload_end(&upload, send_batch(&upload.sink, rows)) : NULL;
}

bool upload_drop(const Source *source, bool provisional) {
    Database *database = source->database;
    Arena *scratch = engine_scratch(database->engine);
    bool ok = database_command(database, sql_drop(database_target(database, scratch), source->table, false),
                               provisional);
    arena_close_child(scratch);
    return ok;
}
