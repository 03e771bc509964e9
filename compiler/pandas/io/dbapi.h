// What the DB-API modules share.
#pragma once

#include "compiler/pandas/io/cursor.h"

extern const Class duckdb_connection_class;
// The members of `duckdb` that run SQL without a connection.
extern const Method duckdb_query_members[], duckdb_execute_members[];

// Runs a statement, and leaves its rows in the cursor. `parameters` may be NULL.
bool cursor_run(Vm *vm, Cursor *cursor, Value *sql, Value *parameters);
// A row's function for `begin`, `commit` and `rollback`, whose variant is a TransactionStep.
Value *connection_step(Vm *vm, const Call *call);
