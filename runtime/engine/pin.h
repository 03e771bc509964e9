// A frame keeps its value: what the script may still read is pinned before it can change.
#pragma once

#include "runtime/engine/source.h"

// Answers the live questions that the change could affect, and copies the live sources.
bool pins_prepare(Database *database, Change change);
// The same for sources that are known to be affected.
bool pins_keep(Database *database, TrackedList affected);
// After the change: marks what it affected and was not pinned as stale.
void pins_finish(Database *database, Change change);
// Repoints the source at a temporary copy.
bool pin_source(Tracked *tracked);
// Repoints the source at a temporary table of these rows.
bool pin_rows(Tracked *tracked, const Table *rows);
// Rolls the script's transaction back. Live rows that only it could see pass through this process.
bool pins_rollback(Database *database);
