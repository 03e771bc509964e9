// A DuckDB connection that belongs to the host.
#pragma once

#include "runtime/drivers/driver.h"

// Checks that it is outside a transaction, and sets `*restore` for `duck_give_back`.
bool duck_borrow(Connection *connection, const char **restore);
// Rolls back, drops the engine's temporary tables and restores the connection's settings. Allocates nothing.
void duck_give_back(Connection *connection, const char *restore);
