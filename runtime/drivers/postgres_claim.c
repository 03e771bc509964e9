// Takes the locks that a write needs, without holding up the table's readers.
#include "runtime/drivers/postgres_link.h"

#include <inttypes.h>

enum {
    LEAST_PATIENCE_MILLISECONDS = 100,
    // Patience grows to this share of the time spent, so that neither a stream of readers nor a deadlock,
    // which the server looks for only after a second in the queue, can last for ever.
    PATIENCE_DIVISOR = 10,
};

#define LOCK_NOT_AVAILABLE "55P03"

// A lock that is waited for blocks every later reader too, so each wait is cut short to let them pass.
static bool lock_between_readers(Postgres *self, const char *table, Arena *arena) {
    Context *context = self->base.context;
    int64_t patience = LEAST_PATIENCE_MILLISECONDS;
    for (int64_t waited = 0;; waited += 2 * patience) {
        if (waited / PATIENCE_DIVISOR > patience)
            patience = waited / PATIENCE_DIVISOR;
        const char *sql = arena_printf(arena,
                                       "SAVEPOINT downframe_lock; SET LOCAL lock_timeout = %" PRId64 ";"
                                       "LOCK TABLE %s; SET LOCAL lock_timeout = 0; RELEASE downframe_lock",
                                       patience, table);
        if (postgres_command(self, sql))
            return true;
        if (!postgres_state_is(self, LOCK_NOT_AVAILABLE))
            return false;
        context_clear_error(context);
        if (!postgres_next_result(self) ||
            !postgres_command(self, "ROLLBACK TO downframe_lock; RELEASE downframe_lock") ||
            !pause_unless_cancelled(context, patience))
            return false;
    }
}

// A table that is not there cannot be locked, so its name is, by an advisory lock. A `lock_timeout` of the
// user's own is left to apply to the swap itself.
static bool claim_name(Postgres *self, TableName name, const char *table, Arena *arena) {
    const char *sql =
        arena_printf(arena,
                     "SELECT to_regclass(%s) IS NOT NULL AND current_setting('lock_timeout') = '0'\n"
                     "FROM pg_advisory_xact_lock(hashtext(%s), hashtext(%s))",
                     quote_text(arena, str_of(table)),
                     name.schema.length ? quote_text(arena, name.schema) : "current_schema()",
                     quote_text(arena, name.name));
    Request request = {str_of(sql),         .provisional = true,
                       .has_one_row = true, .types = (const Type[]){TYPE_BOOL},
                       .width = 1,          .arena = arena};
    return connection_run(&self->base, &request) &&
           (!request.reply.rows.columns[0].booleans[0] || lock_between_readers(self, table, arena));
}

bool postgres_claim(Connection *connection, TableName table, Claim claim, Arena *arena) {
    Postgres *self = (Postgres *)connection;
    Text name = {arena};
    sql_add_table(&name, connection->dialect, table);
    if (claim == CLAIM_NAME)
        return claim_name(self, table, text_str(&name).bytes, arena);
    return postgres_command(
        self, arena_printf(arena, "LOCK TABLE %s IN SHARE ROW EXCLUSIVE MODE", text_str(&name).bytes));
}
