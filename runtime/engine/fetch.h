// Brings a query's rows into this process.
#pragma once

#include "runtime/engine/placement.h"

// Settles the query's questions first, and remembers rows that decide a frame's columns.
bool fetch_for_script(Engine *engine, const Fetch *fetch, Arena *arena, Table *rows);
// For a query whose questions are settled.
bool fetch_rows(Engine *engine, const Fetch *fetch, Arena *arena, Table *rows);
// For one that is planned, too.
bool fetch_placed(Placement *placement, const Fetch *fetch, Arena *arena, Table *rows);
// Raises unless the rows that decided the query's columns are the same in the snapshot it will be read in.
bool fetch_check_shapes(Engine *engine, const Query *query);
