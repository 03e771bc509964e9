// The script's own SQL and transactions. Backend says what each call does.
#pragma once

#include "runtime/engine/source.h"

const Source *statement_open_query(const Statement *statement);
bool statement_execute(const Statement *statement, Arena *arena, Reply *reply);
bool statement_transact(Database *database, TransactionStep step);
