// Trino has no bulk load, and takes long to analyze VALUES. So each INSERT here unpacks one string of JSON.
#include "compiler/base/calendar.h"
#include "compiler/base/number.h"
#include "dialects/dialect.h"
#include "runtime/drivers/trino/trino.h"

#include <inttypes.h>
#include <math.h>

enum {
    // Unless it is set otherwise, `query.max-length` is a million characters.
    LONGEST_STATEMENT = 990000,
    BYTES_PER_COLUMN = 100, // in the rest of the statement
};

bool trino_load_begin(Connection *connection, const Load *load, Arena *arena) {
    ((Trino *)connection)->loading = (TrinoLoad){load, arena, {arena}};
    return true;
}

// A float goes as a string, since JSON has no infinity and Trino would read -0.0 as a decimal.
static void add_quoted_value(Text *out, Datum value) {
    text_add_byte(out, '"');
    if (value.type == TYPE_TIMESTAMP)
        calendar_add_timestamp(out, value.integer);
    else if (value.type == TYPE_BYTES)
        text_add_hex(out, value.text);
    else if (isinf(value.real))
        text_add(out, value.real < 0 ? "-Infinity" : "Infinity");
    else
        number_add_float(out, value.real);
    text_add_byte(out, '"');
}

static void add_value(Text *out, Datum value) {
    if (value.missing) {
        text_add(out, "null");
    } else if (type_is_list(value.type)) {
        text_add_byte(out, '[');
        for (size_t i = 0; i < value.list.count; i++) {
            text_add(out, i ? "," : "");
            add_value(out, value.list.items[i]);
        }
        text_add_byte(out, ']');
    } else if (value.type == TYPE_BOOL) {
        text_add(out, value.boolean ? "true" : "false");
    } else if (value.type == TYPE_INT || value.type == TYPE_POSITION) {
        text_printf(out, "%" PRId64, value.integer);
    } else if (type_is_held_as_text(value.type) && value.type != TYPE_BYTES) {
        json_add_string(out, value.text);
    } else {
        add_quoted_value(out, value);
    }
}

static Str insert_statement(const Trino *self, Str rows, Arena *arena) {
    const Dialect *dialect = self->base.dialect;
    const Load *load = self->loading.load;
    Text sql = {arena};
    Text types = {arena};
    Text names = {arena};
    text_add(&sql, "INSERT INTO ");
    sql_add_table(&sql, dialect, load->table);
    text_add(&sql, " SELECT ");
    for (size_t i = 0; i < load->fields.count; i++) {
        Type type = load->fields.items[i].type;
        Type sent = type == TYPE_TIMESTAMP || type == TYPE_BYTES ? TYPE_TEXT : type;
        if (type == TYPE_BYTES)
            text_printf(&sql, "from_hex(c%zu), ", i);
        else
            text_printf(&sql, "CAST(c%zu AS %s), ", i, dialect_type(dialect, type));
        text_printf(&types, "%s, ",
                    dialect_type(dialect, sent == TYPE_TIMESTAMP_LIST ? TYPE_TEXT_LIST : sent));
        text_printf(&names, "c%zu, ", i);
    }
    text_printf(&sql,
                "number FROM UNNEST(CAST(json_parse('[%.*s]') AS ARRAY(ROW(%sBIGINT)))) AS given (%snumber)",
                STR_ARGS(rows), text_str(&types).bytes, text_str(&names).bytes);
    return text_str(&sql);
}

static bool flush(Trino *self) {
    TrinoLoad *loading = &self->loading;
    if (loading->pending.length == 0)
        return true;
    Arena *scratch = arena_open_child(loading->arena);
    Request request = {insert_statement(self, text_str(&loading->pending), scratch), .arena = scratch};
    bool ok = trino_run(&self->base, &request);
    arena_close_child(scratch);
    loading->acknowledged += request.reply.affected;
    loading->pending.length = 0;
    return ok;
}

bool trino_load_rows(Connection *connection, const Table *batch, Arena *arena) {
    Trino *self = (Trino *)connection;
    TrinoLoad *loading = &self->loading;
    Text cells = {arena};
    for (size_t row = 0; row < batch->length; row++) {
        cells.length = 0;
        for (size_t i = 0; i < batch->width; i++) {
            add_value(&cells, column_get(arena, &batch->columns[i], row));
            text_add_byte(&cells, ',');
        }
        if (loading->pending.length + cells.length + batch->width * BYTES_PER_COLUMN > LONGEST_STATEMENT &&
            !flush(self))
            return false;
        text_printf(&loading->pending, "%s[%s%" PRId64 "]", loading->pending.length ? "," : "",
                    text_str(&cells).bytes, loading->sent++);
    }
    return true;
}

bool trino_load_end(Connection *connection, int64_t *loaded) {
    Trino *self = (Trino *)connection;
    bool ok = flush(self);
    *loaded = self->loading.acknowledged;
    return ok;
}
