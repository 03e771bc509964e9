// A stand-in's name says when it was made, since nothing else tells whether its run is alive.
#include "runtime/engine/temporaries.h"

#include "runtime/engine/dry_run.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/random.h>
#include <time.h>

#define STAND_IN_PREFIX "downframe_temporary_"

enum {
    SECONDS_KEPT = 24 * 60 * 60
};

TableName temporary_name(Database *database, const char *purpose) {
    Engine *engine = database->engine;
    Arena *arena = &engine->context->arena;
    TableName table = {.name =
                           str_of(arena_printf(arena, "downframe_%s_%zu", purpose, ++engine->temporaries))};
    if (sql_has_temporary_tables(database->dialect))
        return table;
    uint64_t salt = 0;
    if (engine->mode != MODE_COMPILE && getentropy(&salt, sizeof salt) == 0)
        table.name =
            str_of(arena_printf(arena, STAND_IN_PREFIX "%lld_%016" PRIx64, (long long)time(NULL), salt));
    PUSH(arena, database->stand_ins, table);
    return table;
}

static bool is_finished_with(const Database *database, Str name, Arena *arena) {
    if (!str_starts_with(name, STR(STAND_IN_PREFIX)))
        return false;
    for (size_t i = 0; i < database->stand_ins.count; i++) {
        if (str_equal(database->stand_ins.items[i].name, name))
            return true;
    }
    char *end = NULL;
    long long made = strtoll(str_copy(arena, name).bytes + STR(STAND_IN_PREFIX).length, &end, 10);
    return made > 0 && *end == '_' && made < time(NULL) - SECONDS_KEPT;
}

static void drop_stand_ins(void *user) {
    Database *database = user;
    Arena *scratch = engine_scratch(database->engine);
    SqlTarget target = database_target(database, scratch);
    TableNames names = {0};
    bool ok = database->driver->list_tables(database->connection, (Str){0}, false, scratch, &names);
    for (size_t i = 0; ok && i < names.count; i++) {
        if (is_finished_with(database, names.items[i].name, scratch))
            ok = database_command(database, sql_drop(target, names.items[i], true), false);
    }
    if (!ok)
        journal_note(
            database->engine->journal, LOG_WARNING, (Span){0},
            arena_printf(scratch, "tables named " STAND_IN_PREFIX "* may be left on %s", database->name));
    arena_close_child(scratch);
}

static void drop_from(Database *database) {
    Engine *engine = database->engine;
    for (size_t i = 0; engine->mode == MODE_COMPILE && i < database->stand_ins.count; i++) {
        SqlTarget target = database_target(database, &engine->context->arena);
        dry_run_print(database, sql_drop(target, database->stand_ins.items[i], true));
    }
    if (database->stand_ins.count && database->connection)
        database_clean_up(database, drop_stand_ins, database);
}

void temporaries_drop(Engine *engine) {
    for (size_t i = 0; i < engine->databases.count; i++)
        drop_from(engine->databases.items[i]);
}
