// The script's own SQL and transactions. Backend says what each call does.
#pragma once

#include "compiler/base/sql_text.h"
#include "runtime/engine/source.h"

const Source *statement_open_query(const Statement *statement);
// A source for a SELECT. `compiled_sql` is the same as `compile` prints it.
Tracked *statement_open_select(Database *database, Str sql, Str compiled_sql, SqlOutline outline);
// The rows of a temporary table cannot be had again, so it must outlast any failure.
bool statement_keep_for_good(Tracked *tracked);
bool statement_execute(const Statement *statement, Arena *arena, Reply *reply);
bool statement_transact(Database *database, TransactionStep step);
