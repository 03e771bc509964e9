// The DuckDB driver's functions that describe. Driver says what they do.
#pragma once

#include "runtime/drivers/driver.h"

bool duck_describe_table(Connection *connection, TableName name, Arena *arena, Description *description);
bool duck_describe_query(Connection *connection, Str sql, Arena *arena, Fields *fields);
bool duck_list_tables(Connection *connection, Str schema, bool views, Arena *arena, TableNames *names);

// A query's plan as JSON, ending in NUL; NULL on failure. The query does not run.
const char *duck_explain(Connection *connection, Str sql, Arena *arena);
// Whether a statement is valid. It does not run, and its error is not recorded.
bool duck_binds(Connection *connection, const char *sql);
