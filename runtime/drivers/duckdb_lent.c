#include "runtime/drivers/duckdb_lent.h"

#include <duckdb.h>

enum {
    STATE_TRANSACTION,
    STATE_ZONE,
    STATE_PATH
};

// Trying BEGIN would spoil the host's transaction. Outside one, each statement has a number of its own.
bool duck_borrow(Connection *connection, const char **restore) {
    Context *context = connection->context;
    Arena *arena = &context->arena;
    Str sql = STR("SELECT txid_current()::VARCHAR, current_setting('TimeZone'), "
                  "(SELECT path FROM duckdb_databases() WHERE database_name = current_database())");
    Table first;
    Table second;
    ColumnTypes types = COLUMN_TYPES(TYPE_TEXT, TYPE_TEXT, TYPE_TEXT);
    if (!connection_query_row(connection, sql, types, arena, &first) ||
        !connection_query_row(connection, sql, types, arena, &second))
        return false;
    if (column_equal(&first.columns[STATE_TRANSACTION], &second.columns[STATE_TRANSACTION]))
        return context_fail(context, STATUS_USAGE, NULL, "the connection is in a transaction");
    Url url = {.database = str_copy(arena, column_text(&first.columns[STATE_PATH], 0)).bytes};
    connection->lent_place = connection->driver->place(arena, &url);
    *restore = arena_printf(arena, "SET TimeZone = %s",
                            quote_text(arena, column_text(&first.columns[STATE_ZONE], 0)));
    return true;
}

void duck_give_back(Connection *connection, const char *restore) {
    duckdb_connection link = connection->lent;
    if (connection->in_transaction)
        duckdb_query(link, "ROLLBACK", NULL);
    duckdb_result result;
    if (duckdb_query(link,
                     "SELECT string_agg('DROP TABLE temp.' || table_name, ';') FROM duckdb_tables() "
                     "WHERE temporary AND regexp_full_match(table_name, 'downframe_\\w+')",
                     &result) == DuckDBSuccess) {
        char *drops = duckdb_value_varchar(&result, 0, 0);
        if (drops)
            duckdb_query(link, drops, NULL);
        duckdb_free(drops);
    }
    duckdb_destroy_result(&result);
    duckdb_query(link, restore, NULL);
}
