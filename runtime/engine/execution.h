// Runs a placed plan.
#pragma once

#include "runtime/engine/placement.h"

// Holds the query's sources, and plans it with the answers so far. Its questions must have been settled.
bool execution_plan(Placement *placement, Engine *engine, Arena *arena, const Query *query, bool only_scans);
// Uploads the large literal rows that SQL will read.
bool execution_prepare(Placement *placement);
// Drops them.
bool execution_finish(Placement *placement, bool provisional);
// Whether the node's SQL must not run in parallel.
bool execution_is_serial(Arena *arena, const Plan *root);

bool execution_count(Placement *placement, const Part *part, int64_t *rows);
// The sink must not use a database that the plan reads.
bool execution_stream(Placement *placement, Sink *sink);
bool execution_gather(Placement *placement, Arena *arena, Table *rows);
