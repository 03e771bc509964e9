// The PostgreSQL driver's questions to the server's catalog. Driver says what each does.
#pragma once

#include "runtime/drivers/driver.h"

bool postgres_describe_table(Connection *connection, TableName name, Arena *arena, Description *description);
bool postgres_describe_query(Connection *connection, Str sql, Arena *arena, Fields *fields);
bool postgres_list_tables(Connection *connection, Str schema, bool views, Arena *arena, TableNames *names);
bool postgres_hold(Connection *connection, const Source *source, Arena *arena, const char **replaced);
