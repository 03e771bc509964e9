// Chooses a write's route, and fits its columns to those of a table that exists.
#include "runtime/engine/route.h"

#include "runtime/engine/temporaries.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

bool route_find_target(const Write *write, Tracked **existing) {
    Database *database = write->database;
    Arena *scratch = engine_scratch(database->engine);
    bool ok = database_open(database, false) &&
              sql_check_names(database_target(database, scratch), write->table, write->fields);
    arena_close_child(scratch);
    return ok && source_find(database, write->table, existing);
}

Change route_change(const Write *write, const Tracked *existing) {
    return existing && existing->entangled ? (Change){0} : (Change){write->table};
}

// The table's column of that name, or NULL.
static const Field *target_of(const Route *route, Str name) {
    Fields fields = route->existing ? route->existing->source.fields : (Fields){0};
    for (size_t i = 0; i < fields.count; i++) {
        if (sql_same_name(route->write->database->dialect, fields.items[i].name, name))
            return &fields.items[i];
    }
    return NULL;
}

static bool check_columns(const Route *route) {
    const Write *write = route->write;
    Context *context = write->database->engine->context;
    Text strangers = {route->arena};
    Suggestion suggestion = {0};
    size_t count = 0;
    for (size_t i = 0; i < write->fields.count; i++) {
        if (target_of(route, write->fields.items[i].name))
            continue;
        suggestion.typed = write->fields.items[i].name;
        text_printf(&strangers, "%s\"%.*s\"", count++ ? ", " : "", STR_ARGS(suggestion.typed));
    }
    if (count == 0)
        return true;
    fail(context, "sqlalchemy.exc.ProgrammingError", "the table \"%.*s\" has no column%s %s",
         STR_ARGS(write->table.name), count == 1 ? "" : "s", text_str(&strangers).bytes);
    if (count == 1 && str_is(suggestion.typed, "index"))
        return context_hint(context, "pass index=False");
    for (size_t i = 0; count == 1 && i < route->existing->source.fields.count; i++)
        suggestion_offer(&suggestion, route->existing->source.fields.items[i].name);
    context_suggest(context, &suggestion);
    return context_hint(context, "rename or drop the frame's columns, or add them to the table");
}

static bool is_key(const Write *write, size_t index) {
    for (size_t i = 0; i < write->keys.count; i++) {
        if (write->keys.items[i] == index)
            return true;
    }
    return false;
}

// Text is read as the type of the column that it goes to, as a driver's parameter would be. So is a key,
// which must be compared as it will be stored.
static Field fit(Field field, const Field *target, bool is_key) {
    if (field.storage == STORED_INTERVAL && target->storage != STORED_INTERVAL)
        field.storage = STORED_PLAIN;
    bool is_text = field.type == TYPE_TEXT;
    bool is_plain_text = target->type == TYPE_TEXT && target->storage != STORED_OTHER;
    if (field.type == TYPE_DECIMAL || (is_text && is_plain_text))
        field = (Field){field.name, field.type, .nullable = true};
    if (is_text ? !is_plain_text : is_key)
        field = (Field){field.name, field.type, is_text ? STORED_OTHER : field.storage, target->native_type,
                        true};
    return field;
}

Str route_staging_prefix(const Write *write, Arena *arena) {
    return str_of(arena_printf(arena, "downframe_new_%016" PRIx64 "_", str_hash(write->table.name)));
}

// Jobs that replace one table at the same time must not wait for each other's staging table.
static TableName staging_name(const Write *write, Arena *arena) {
    Engine *engine = write->database->engine;
    uint64_t salt = 0;
    TableName name = temporary_name(write->database, "new");
    if (engine->mode == MODE_RUN && getentropy(&salt, sizeof salt) == 0)
        name.name = str_of(
            arena_printf(arena, "%.*s%016" PRIx64, STR_ARGS(route_staging_prefix(write, arena)), salt));
    name.schema = write->table.schema;
    return name;
}

static RouteKind kind_of(const Write *write, bool exists) {
    const Database *database = write->database;
    if (write->if_exists == IF_EXISTS_REPLACE && !sql_has_transactions(database->dialect))
        return exists || database->engine->mode == MODE_COMPILE ? ROUTE_REPLACE : ROUTE_CREATE;
    if (write->if_exists == IF_EXISTS_REPLACE)
        return ROUTE_SWAP;
    if (!exists)
        return write->database->driver->ddl_commits ? ROUTE_SWAP : ROUTE_CREATE;
    if (write->if_exists == IF_EXISTS_APPEND)
        return ROUTE_APPEND;
    return write->if_exists == IF_EXISTS_DELETE_ROWS ? ROUTE_REFILL : ROUTE_MERGE;
}

bool route_is_indirect(const Route *route) {
    return route->kind == ROUTE_REFILL || route->kind == ROUTE_MERGE;
}

bool route_keeps_table(const Route *route) {
    return route->kind == ROUTE_APPEND || route_is_indirect(route);
}

bool route_choose(Route *route, const Write *write, const Tracked *existing, bool exists, Arena *arena) {
    Engine *engine = write->database->engine;
    *route = (Route){write, existing, arena, kind_of(write, exists), write->table};
    if (exists && write->if_exists == IF_EXISTS_FAIL) {
        fail(engine->context, "ValueError", "Table '%.*s' already exists.", STR_ARGS(write->table.name));
        return context_hint(engine->context, "pass if_exists=\"replace\" or if_exists=\"append\"");
    }
    if (route->kind == ROUTE_SWAP && existing && existing->unswappable) {
        fail(engine->context, "sqlalchemy.exc.OperationalError", "cannot replace %.*s, because %s",
             STR_ARGS(write->table.name), existing->unswappable);
        return context_hint(engine->context, "pass if_exists=\"delete_rows\", or drop it first");
    }
    if (route_keeps_table(route) && existing && !check_columns(route))
        return false;
    if (route->kind == ROUTE_SWAP)
        route->landing = staging_name(write, arena);
    else if (route_is_indirect(route))
        route->landing = temporary_name(write->database, "rows");
    for (size_t i = 0; i < write->fields.count; i++) {
        Field field = write->fields.items[i];
        if (route_keeps_table(route) && existing)
            field = fit(field, target_of(route, field.name), is_key(write, i));
        PUSH(arena, route->fields, field);
        if (is_key(write, i))
            PUSH(arena, route->keys, field);
    }
    return true;
}

Str route_land(const Route *route, const Plan *plan) {
    SqlTarget target = database_target(route->write->database, route->arena);
    if (route->kind == ROUTE_APPEND)
        return sql_insert(target, route->landing, route->fields, plan);
    if (route->kind == ROUTE_REPLACE)
        return sql_replace_as(target, route->landing, route->fields, route->write->declared_types, plan);
    return sql_create_as(target, route->landing, route_is_indirect(route), route->fields,
                         route_keeps_table(route) ? NULL : route->write->declared_types, plan);
}

Str route_discard(const Route *route) {
    SqlTarget target = database_target(route->write->database, route->arena);
    return (route_is_indirect(route) ? sql_drop_temporary : sql_drop)(target, route->landing, true);
}

SqlList route_publish(const Route *route) {
    const Write *write = route->write;
    Arena *arena = route->arena;
    SqlTarget target = database_target(write->database, arena);
    if (!route_is_indirect(route))
        return route->kind == ROUTE_SWAP
                   ? sql_swap(target, route->landing, write->table,
                              !route->existing && write->database->engine->mode == MODE_RUN)
                   : (SqlList){0};
    Fields others = {0};
    for (size_t i = 0; i < route->fields.count; i++) {
        if (!is_key(write, i))
            PUSH(arena, others, route->fields.items[i]);
    }
    SqlList list = {0};
    if (!sql_has_transactions(target.dialect)) {
        PUSH(arena, list,
             sql_merge(target, write->table, route->landing, route->fields, route->keys, others));
        PUSH(arena, list, route_discard(route));
        return list;
    }
    if (route->kind == ROUTE_REFILL)
        PUSH(arena, list, sql_delete_all(target, write->table));
    else if (others.count)
        PUSH(arena, list, sql_update_from(target, write->table, route->landing, route->keys, others));
    PUSH(arena, list, sql_insert_absent(target, write->table, route->landing, route->fields, route->keys));
    PUSH(arena, list, route_discard(route));
    return list;
}

// Whether a bulk loader stores the value as INSERT would.
static bool can_load(const Field *field, const Field *target) {
    if (field->type == TYPE_TEXT)
        return true;
    return field->type == target->type && target->storage != STORED_OTHER &&
           (field->storage == STORED_INTERVAL) == (target->storage == STORED_INTERVAL);
}

bool route_load_fields(const Route *route, Fields *fields) {
    const Write *write = route->write;
    const Driver *driver = write->database->driver;
    bool appends = route->kind == ROUTE_APPEND;
    bool can = driver->loads_any_table && !(appends && route->existing->entangled);
    *fields = (Fields){0};
    for (size_t i = 0; can && i < route->fields.count; i++) {
        const Field *field = &route->fields.items[i];
        const Field *target = appends ? target_of(route, field->name) : field;
        if (appends)
            can = can_load(field, target);
        else if (route_is_indirect(route) && is_key(write, i))
            can = can_load(field, target = target_of(route, field->name));
        else if (field->type == TYPE_DECIMAL && driver->fixed_decimals)
            can = field->native_type != NULL;
        can &= route_keeps_table(route) || !write->declared_types || !write->declared_types[i];
        PUSH(route->arena, *fields, *target);
    }
    return can;
}

void route_blame_columns(const Route *route) {
    Context *context = route->write->database->engine->context;
    const char *exception = context->error.exception;
    if (!route_keeps_table(route) || !exception || strcmp(exception, "sqlalchemy.exc.DataError") != 0)
        return;
    const char *message = context->error.message;
    if (strstr(message, ", column ") || strstr(message, "column \""))
        return;
    Text columns = {route->arena};
    for (size_t i = 0; i < route->fields.count; i++) {
        const Field *field = &route->write->fields.items[i];
        const Field *target = target_of(route, field->name);
        bool is_alike = field->type == target->type && field->storage == target->storage;
        if (target->native_type && (!is_alike || strchr(target->native_type, '(')))
            text_printf(&columns, "%s\"%.*s\" (%s)", columns.length ? ", " : "", STR_ARGS(target->name),
                        target->native_type);
    }
    if (columns.length)
        context->error.message = arena_printf(&context->error_arena, "%s, when converting to the table's %s",
                                              message, text_str(&columns).bytes);
}
