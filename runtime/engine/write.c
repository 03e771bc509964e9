// Builds the new table beside the old one and swaps them, in one transaction.
#include "runtime/engine/write.h"

#include "runtime/engine/admission.h"
#include "runtime/engine/execution.h"
#include "runtime/engine/fetch.h"
#include "runtime/engine/pin.h"
#include "runtime/engine/questions.h"
#include "runtime/engine/upload.h"
#include "runtime/engine/verify.h"

#include <inttypes.h>
#include <unistd.h>

bool write_find_target(const Write *write, Tracked **existing) {
    Database *database = write->database;
    Arena *scratch = engine_scratch(database->engine);
    bool ok = sql_check_names(database_target(database, scratch), write->table, write->fields);
    arena_close_child(scratch);
    return ok && source_find(database, write->table, existing);
}

bool write_fail_exists(const Write *write) {
    Context *context = write->database->engine->context;
    fail(context, "ValueError", "Table '%.*s' already exists.", STR_ARGS(write->table.name));
    return context_hint(context, "pass if_exists=\"replace\" or if_exists=\"append\"");
}

Change write_change(const Write *write, const Tracked *existing) {
    return existing && existing->entangled ? (Change){0} : (Change){write->table};
}

// Text is read as the type of the column that it is appended to, as a driver's parameter would be.
static Fields fit_to(const Write *write, const Tracked *existing, const Plan *plan, Arena *arena) {
    Fields fields = {0};
    for (size_t i = 0; i < write->fields.count; i++) {
        Field field = write->fields.items[i];
        Type type = plan->outputs.items[i].value->type;
        for (size_t j = 0;
             existing && (type == TYPE_TEXT || type == TYPE_NULL) && j < existing->source.fields.count; j++) {
            const Field *target = &existing->source.fields.items[j];
            if (sql_same_name(write->database->dialect, target->name, field.name) && target->native_type &&
                (target->type != TYPE_TEXT || target->storage == STORED_OTHER))
                field = (Field){field.name, type, STORED_OTHER, target->native_type};
        }
        PUSH(arena, fields, field);
    }
    return fields;
}

// Jobs that replace one table at the same time must not wait for each other's staging table.
static TableName staging_name(const Write *write, Arena *arena) {
    Engine *engine = write->database->engine;
    TableName name = engine_temporary_name(engine, "new");
    uint64_t salt = 0;
    if (engine->mode == MODE_RUN && getentropy(&salt, sizeof salt) == 0)
        name.name = str_of(arena_printf(arena, "%.*s_%016" PRIx64, STR_ARGS(name.name), salt));
    name.schema = write->table.schema;
    return name;
}

SqlList write_statements(const Write *write, bool appends, const Tracked *existing, const Plan *plan,
                         Arena *arena) {
    SqlTarget target = database_target(write->database, arena);
    SqlList list = {0};
    if (appends) {
        PUSH(arena, list, sql_insert(target, write->table, fit_to(write, existing, plan, arena), plan));
        return list;
    }
    bool replaces = write->if_exists == IF_EXISTS_REPLACE;
    TableName built = replaces ? staging_name(write, arena) : write->table;
    PUSH(arena, list, sql_create_as(target, built, false, write->fields, write->declared_types, plan));
    if (replaces) {
        PUSH(arena, list, sql_drop(target, write->table, true));
        PUSH(arena, list, sql_rename(target, built, write->table.name));
    }
    return list;
}

static const Source *load_rows(Placement *placement, Database *database) {
    Arena *arena = placement->arena;
    const Type *types = output_types(arena, placement->root);
    Table rows = table_new(arena, types, placement->root->outputs.count);
    if (placement_reads(placement, database) || !upload_can_stream(database, types, rows.width))
        return execution_gather(placement, arena, &rows) ? upload_table(database, &rows) : NULL;
    Upload upload;
    return upload_begin(&upload, database, &rows)
               ? upload_end(&upload, execution_stream(placement, &upload.sink))
               : NULL;
}

// Loads the plan's rows into the database, and plans to read them from there instead.
static bool transfer(Placement *placement, Database *database) {
    Engine *engine = placement->engine;
    Arena *arena = placement->arena;
    const Source *loaded = load_rows(placement, database);
    if (!loaded || !execution_finish(placement, false))
        return false;
    Query query = source_query(engine, loaded, false, arena);
    for (size_t i = 0; i < query.columns.count; i++) {
        if (placement->root->outputs.items[i].value->type == TYPE_NULL)
            query.columns.items[i] = ir_missing(engine->ir, TYPE_NULL);
    }
    if (!placement_plan(placement, engine, arena, &query, NULL, false))
        return false;
    PUSH(arena, placement->uploads, loaded);
    return true;
}

static bool verify_first(Placement *placement, const Write *write) {
    Table rows;
    return !placement->engine->options->verify || placement->parts.count == 0 ||
           (execution_gather(placement, placement->arena, &rows) &&
            verify_rows(placement, &write->query, write->fields.items, &rows));
}

// Every statement but the last is provisional, so that a failure undoes them all.
static bool store(Placement *placement, const Write *write, const Tracked *existing, int64_t *written) {
    Database *database = write->database;
    Arena *arena = placement->arena;
    SqlList list = write_statements(write, existing && write->if_exists == IF_EXISTS_APPEND, existing,
                                    placement->root, arena);
    if (!database_release_neighbours(database) || !database_begin(database))
        return false;
    for (size_t i = 0; i < list.count; i++) {
        bool more_follow = i + 1 < list.count || placement->uploads.count > 0;
        Request request = {list.items[i], .serial = i == 0 && execution_is_serial(arena, placement->root),
                           .provisional = more_follow, .arena = arena};
        bool ran = database_run(database, &request);
        if (ran && i == 0)
            *written = request.reply.affected;
        if (ran && (i + 1 < list.count || execution_finish(placement, false)))
            continue;
        if (database->driver->has_savepoints)
            return database_recover(database);
        if (ran || i > 0)
            database_abandon(database);
        return false;
    }
    return true;
}

static bool write_rows(const Write *write, const Tracked *existing, Arena *arena, int64_t *written) {
    Engine *engine = write->database->engine;
    Placement placement;
    if (!fetch_check_shapes(engine, &write->query) ||
        !execution_plan(&placement, engine, arena, &write->query, engine->options->local) ||
        !execution_prepare(&placement) || !admit(&placement, FETCH_OUTPUT, NULL) ||
        !verify_first(&placement, write))
        return false;
    if (placement_home(&placement) != write->database && !transfer(&placement, write->database))
        return false;
    return store(&placement, write, existing, written);
}

bool write_table(const Write *write, int64_t *written) {
    Database *database = write->database;
    Engine *engine = database->engine;
    double started = journal_clock();
    Tracked *existing = NULL;
    if (!write_find_target(write, &existing))
        return false;
    if (existing && write->if_exists == IF_EXISTS_FAIL)
        return write_fail_exists(write);
    Change change = write_change(write, existing);
    if (!questions_settle(engine, &write->query) || !database_open(database, true) ||
        (existing && !pins_prepare(database, change)))
        return false;
    Arena *scratch = engine_scratch(engine);
    bool ok =
        write_rows(write, existing, scratch, written) && (database->scripted || database_commit(database));
    arena_close_child(scratch);
    if (!ok)
        return false;
    if (existing)
        pins_finish(database, change);
    database_note_change(database, change);
    journal_write(engine->journal, database->name, write->table, *written, journal_clock() - started);
    return true;
}
