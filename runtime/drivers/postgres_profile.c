// Reads what ANALYZE last found in a table. These are estimates, so they promise nothing.
#include "runtime/drivers/profile.h"

#include <stdlib.h>
#include <string.h>

enum {
    COLUMN_ROWS,
    COLUMN_NAME,
    COLUMN_HAS_MISSING,
    COLUMN_DISTINCT,
};

// A table that was never analysed is taken to have a row in every 100 bytes. A negative count of distinct
// values is a share of the rows.
#define READ_STATS                                                                                           \
    "SELECT CASE WHEN c.reltuples > 0 THEN c.reltuples::int8 ELSE pg_relation_size(c.oid) / 100 END,\n"      \
    "  s.attname::text, s.null_frac > 0,\n"                                                                  \
    "  CASE WHEN s.n_distinct < 0 THEN -s.n_distinct * c.reltuples ELSE s.n_distinct END::int8\n"            \
    "FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace\n"                                        \
    "LEFT JOIN LATERAL (SELECT * FROM pg_stats\n"                                                            \
    "  WHERE schemaname = n.nspname AND tablename = c.relname OFFSET 0) s ON true\n"                         \
    "WHERE c.oid = to_regclass(%s)"

bool postgres_profile(Connection *connection, Source *source, const bool *wanted, Arena *arena) {
    (void)wanted; // all cost no more than some
    for (size_t i = 0; i < source->fields.count; i++)
        source->profile[i].is_read = true;
    Text table = {arena};
    sql_add_table(&table, connection->dialect, source->table);
    Table rows;
    if (!connection_query(connection,
                          str_of(arena_printf(arena, READ_STATS, quote_text(arena, text_str(&table)))),
                          COLUMN_TYPES(TYPE_INT, TYPE_TEXT, TYPE_BOOL, TYPE_INT), arena, &rows))
        return false;
    for (size_t row = 0; row < rows.length; row++) {
        source->estimated_rows = rows.columns[COLUMN_ROWS].integers[row];
        for (size_t i = 0; i < source->fields.count; i++) {
            if (str_equal(source->fields.items[i].name, column_text(&rows.columns[COLUMN_NAME], row)))
                source->profile[i] =
                    (FieldProfile){.is_read = true,
                                   .has_missing = rows.columns[COLUMN_HAS_MISSING].booleans[row],
                                   .distinct = rows.columns[COLUMN_DISTINCT].integers[row]};
        }
    }
    return true;
}

// The first line is of the whole plan: "HashAggregate  (cost=35.50..37.50 rows=200 width=12)".
bool postgres_estimate(Connection *connection, Str sql, Arena *arena, Estimate *estimate) {
    Table rows;
    if (!connection_query(connection, str_of(arena_printf(arena, "EXPLAIN %.*s", STR_ARGS(sql))),
                          COLUMN_TYPES(TYPE_TEXT), arena, &rows))
        return false;
    Str line = rows.length ? column_text(&rows.columns[0], 0) : STR("");
    ptrdiff_t start = str_find(line, STR("(cost="), 0);
    if (start < 0)
        return true;
    estimate->words = str_slice(line, (size_t)start + 1, line.length - 1);
    const char *total = strstr(str_copy(arena, estimate->words).bytes, "..");
    estimate->cost = total ? strtod(total + 2, NULL) : 0;
    return true;
}
