// Writes a table whole, or not at all.
#pragma once

#include "runtime/engine/source.h"

bool write_table(const Write *write, int64_t *written);
