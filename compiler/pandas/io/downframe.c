// `import downframe`: upserts, and SQL over frames. `bodosql` is another way to ask for the second.
#include "compiler/pandas/io/io.h"
#include "compiler/pandas/io/to_sql.h"
#include "compiler/pandas/registry.h"
#include "compiler/python/modules/modules.h"

#include <strings.h>

static Frame *table_argument(Vm *vm, Value *value, Str name) {
    value = py_resolve(vm, value ? value : vm->none);
    if (value && !is_dataframe(value) && !is_series(value))
        fail(vm->context, "TypeError", "%.*s must be a DataFrame, not %s", STR_ARGS(name),
             py_type_name(value));
    return py_failed(vm) ? NULL : frame_as_table(vm, as_frame(value));
}

static Value *upsert(Vm *vm, const Call *call) {
    Frame *frame = table_argument(vm, arg(call, "frame"), STR("frame"));
    if (frame && arg_list(call, "keys").count == 0)
        return py_raise(vm, "ValueError", "an upsert needs at least one key");
    return frame ? write_frame(vm, call, frame, IF_EXISTS_UPSERT) : NULL;
}

// A frame's order matters only to a query that keeps the order of its one table.
static bool name_rows(Vm *vm, Database *database, Str name, const Frame *frame, bool ordered,
                      NamedRowsList *list) {
    Write write = {
        database, {.name = name}, .query = {frame->rows, .order = ordered ? frame->order : (Order){0}}};
    if (frame->columns.count == 0)
        return refuse(vm->context, "SQL over a frame with no columns");
    for (size_t i = 0; i < frame->columns.count; i++) {
        Col col = frame->columns.items[i];
        bool is_duration = col.dtype.kind == DT_TIMEDELTA;
        if (is_duration)
            col.dtype = (Dtype){DT_INT};
        if (!write_add_column(vm, &write, frame, col))
            return false;
        if (is_duration)
            write.fields.items[i].storage = STORED_INTERVAL;
    }
    PUSH(vm->heap, *list, (NamedRows){name, write.query, write.fields});
    return true;
}

// Some databases put a bare name in lower case. A column that comes from a frame gets its label back.
static Str original_name(NamedRowsList frames, Str name) {
    Str found = name;
    for (size_t i = 0; i < frames.count; i++) {
        for (size_t j = 0; j < frames.items[i].fields.count; j++) {
            Str given = frames.items[i].fields.items[j].name;
            if (str_equal(given, name))
                return name;
            if (given.length == name.length && strncasecmp(given.bytes, name.bytes, name.length) == 0)
                found = given;
        }
    }
    return found;
}

static Value *query_frames(Vm *vm, Str sql, Keywords tables) {
    sql = sql_trim(sql);
    if (!statement_is_query(sql)) {
        fail(vm->context, "ValueError", "SQL over frames must be one SELECT");
        return py_hint(vm, "write its result with to_sql or downframe.upsert");
    }
    VECTOR(Frame *) frames = {0};
    Queries rows = {0};
    for (size_t i = 0; i < tables.count; i++) {
        Frame *frame = table_argument(vm, tables.items[i].value, tables.items[i].name);
        if (!frame)
            return NULL;
        PUSH(vm->heap, frames, sql_mentions(sql, tables.items[i].name) ? frame : NULL);
        if (frames.items[i])
            PUSH(vm->heap, rows, (Query){frame->rows});
    }
    Database *database = vm->backend->home_of(vm->backend, rows);
    bool ordered = sql_outline(sql).is_ordered && !sql_has_word(sql, "order");
    NamedRowsList named = {0};
    for (size_t i = 0; database && i < frames.count; i++) {
        if (frames.items[i] &&
            !name_rows(vm, database, tables.items[i].name, frames.items[i], ordered, &named))
            return NULL;
    }
    const Source *source = database ? vm->backend->open_query_over(vm->backend, database, sql, named) : NULL;
    Frame *result = source ? frame_scan(vm, source) : NULL;
    for (size_t i = 0; result && i < result->columns.count; i++)
        result->columns.items[i].label = py_str(vm, original_name(named, source->fields.items[i].name));
    return frame_result(vm, result);
}

static Value *sql(Vm *vm, const Call *call) {
    return query_frames(vm, arg_str(call, "query"), call->more_keywords);
}

static const Method downframe_members[] = {
    {"upsert", "frame, name: str, con, keys: list, *, schema: str = None, index: bool = False, dtype = None",
     upsert, METHOD_EFFECT},
    {"sql", "query: str, /, **frames", sql, METHOD_EFFECT},
    {0},
};

const Module own_extras_module = {"downframe", TABLES(downframe_members)};

typedef struct SqlContext {
    Value base;
    Keywords tables;
} SqlContext;

// A copy of a context, or an empty one, without the table of that name.
static SqlContext *context_without(Vm *vm, const SqlContext *old, Str name) {
    SqlContext *context = NEW_VALUE(vm, SqlContext, &sql_context_class);
    for (size_t i = 0; old && i < old->tables.count; i++) {
        if (!str_equal(old->tables.items[i].name, name))
            PUSH(vm->heap, context->tables, old->tables.items[i]);
    }
    return context;
}

static Value *new_context(Vm *vm, const Call *call) {
    SqlContext *context = context_without(vm, NULL, STR(""));
    Value *tables = arg(call, "tables");
    if (tables && !py_is_dict(tables))
        return py_raise(vm, "TypeError", "tables must be a dict of DataFrames, not %s", py_type_name(tables));
    Keyword table = {0};
    Value *key = NULL;
    for (size_t cursor = 0; tables && dict_next(tables, &cursor, &key, &table.value);) {
        if (!py_to_text(vm, key, &table.name))
            return NULL;
        PUSH(vm->heap, context->tables, table);
    }
    return &context->base;
}

static Value *context_sql(Vm *vm, const Call *call) {
    return query_frames(vm, arg_str(call, "sql"), ((SqlContext *)call->self)->tables);
}

static Value *change_view(Vm *vm, const Call *call) {
    SqlContext *context = context_without(vm, (SqlContext *)call->self, arg_str(call, "name"));
    if (arg_exists(call, "table"))
        PUSH(vm->heap, context->tables, (Keyword){arg_str(call, "name"), arg(call, "table")});
    return &context->base;
}

static const Method context_methods[] = {
    {"sql", "sql: str", context_sql, METHOD_EFFECT},
    {"add_or_replace_view", "name: str, table", change_view},
    {"remove_view", "name: str", change_view},
    {0},
};

const Class sql_context_class = {"BodoSQLContext", "bodosql", .methods = TABLES(context_methods)};

static const Method bodosql_members[] = {
    {"BodoSQLContext", "tables = None", new_context},
    {0},
};

const Module bodosql_module = {"bodosql", TABLES(bodosql_members)};
