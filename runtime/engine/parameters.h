// Puts a statement's parameters into its SQL, as literals.
#pragma once

#include "runtime/drivers/driver.h"

// Sets `*sql` to the statement, trimmed, in `target.arena`. The placeholders of the other driver are
// understood too, since --db may have redirected a script that was written for it.
bool parameters_bind(SqlTarget target, const Driver *driver, const Statement *statement, Str *sql);
