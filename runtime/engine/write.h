// Writes a table whole, or not at all.
#pragma once

#include "runtime/engine/source.h"

typedef VECTOR(Str) SqlList;

bool write_table(const Write *write, int64_t *written);

// These are shared with dry runs.

// Checks the names, and finds the table that is there now, if any.
bool write_find_target(const Write *write, Tracked **existing);
bool write_fail_exists(const Write *write);
// What the write may alter.
Change write_change(const Write *write, const Tracked *existing);
// The statements that store `plan`'s rows, of which the first counts them. Rows are appended if `appends`,
// and `existing`, which may be NULL, then tells what to convert them to.
SqlList write_statements(const Write *write, bool appends, const Tracked *existing, const Plan *plan,
                         Arena *arena);
