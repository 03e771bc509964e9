// Holds the transaction of `--atomic` open, across the script's own commits.
#include "runtime/engine/atomic.h"

#include "runtime/engine/statement.h"

static bool refuse_atomic(Context *context, const char *why) {
    refuse(context, "--atomic, because %s", why);
    return context_hint(context,
                        "nothing was published; without --atomic, each write is still whole or absent");
}

bool atomic_admit(Database *database) {
    Engine *engine = database->engine;
    Arena *arena = &engine->context->arena;
    Atomic *atomic = &engine->atomic;
    if (!engine->options->atomic)
        return true;
    if (!sql_has_transactions(database->dialect))
        return refuse_atomic(engine->context,
                             arena_printf(arena, "%s commits each statement by itself", database->name));
    if (database->driver->ddl_commits)
        return refuse_atomic(
            engine->context,
            arena_printf(arena, "%s commits whenever a table is made or dropped", database->name));
    if (atomic->database && atomic->database != database)
        return refuse_atomic(engine->context, arena_printf(arena, "no transaction can span both %s and %s",
                                                           atomic->database->name, database->name));
    if (!atomic->database) {
        atomic->is_inside = database->scripted;
        if (!statement_transact(database, TRANSACTION_BEGIN))
            return false;
        atomic->database = database;
    }
    atomic->has_pending |= atomic->is_inside;
    atomic->has_kept |= !atomic->is_inside;
    return true;
}

bool atomic_admit_file(Engine *engine, const char *path) {
    return !engine->options->atomic ||
           refuse_atomic(
               engine->context,
               arena_printf(&engine->context->arena, "a change to the file %s cannot be rolled back", path));
}

// The next change begins another.
static bool end_transaction(Engine *engine, TransactionStep step) {
    Database *database = engine->atomic.database;
    engine->atomic = (Atomic){0};
    return statement_transact(database, step);
}

bool atomic_transact(Database *database, TransactionStep step) {
    Atomic *atomic = &database->engine->atomic;
    bool undoes = step == TRANSACTION_ROLLBACK && atomic->has_pending;
    if (undoes && !atomic->has_kept)
        return end_transaction(database->engine, step);
    // The script may be on its way out with an exception, which a refusal here would hide.
    if (undoes) {
        atomic->is_spoiled = true;
        database_abandon(database);
    }
    atomic->has_kept |= step == TRANSACTION_COMMIT && atomic->has_pending;
    atomic->has_pending &= step == TRANSACTION_BEGIN;
    atomic->is_inside = step == TRANSACTION_BEGIN;
    return true;
}

bool atomic_finish(Engine *engine, bool succeeded) {
    Atomic *atomic = &engine->atomic;
    Database *database = atomic->database;
    if (!database || (succeeded && atomic->has_pending && !atomic->has_kept))
        return true; // to be rolled back, as any transaction that the script never committed
    if (succeeded && atomic->has_pending)
        succeeded = refuse_atomic(engine->context, "the script left only some of its changes uncommitted");
    if (succeeded)
        return database_check_not_lost(database) && end_transaction(engine, TRANSACTION_COMMIT);
    journal_note(engine->journal, LOG_NOTICE, (Span){0},
                 "--atomic: none of the script's changes is published");
    if (engine->backend.dry_run)
        return end_transaction(engine, TRANSACTION_ROLLBACK) && !context_failed(engine->context);
    database_rollback(database);
    database->changes.count = 0;
    return !context_failed(engine->context);
}
