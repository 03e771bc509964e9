// `--atomic`: one transaction holds all of the script's changes, and the script's own become parts of it.
#pragma once

#include "runtime/engine/database.h"

// To be called before any change. Under `--atomic`, refuses one that the transaction could not hold.
bool atomic_admit(Database *database);
bool atomic_admit_file(Engine *engine, const char *path);
// A step of one of the script's own transactions, on the database that holds the run's.
bool atomic_transact(Database *database, TransactionStep step);
// Commits if the script `succeeded`, and otherwise rolls back.
bool atomic_finish(Engine *engine, bool succeeded);
