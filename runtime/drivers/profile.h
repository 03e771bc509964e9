// Each driver's `profile`. Driver says what it does.
#pragma once

#include "runtime/drivers/driver.h"

bool duck_profile(Connection *connection, Source *source, Arena *arena);
bool postgres_profile(Connection *connection, Source *source, Arena *arena);
