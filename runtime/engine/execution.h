// Runs a placed plan.
#pragma once

#include "runtime/engine/placement.h"

// More literal cells than this are bulk loaded, and not spelled out as VALUES.
enum {
    MOST_INLINE_CELLS = 4000
};

// Holds the query's sources, and plans it with the answers so far. Its questions must have been settled.
bool execution_plan(Placement *placement, Engine *engine, Arena *arena, const Query *query, bool only_scans);
// Uploads what SQL will read and its database lacks: large literal rows, and those of other databases.
bool execution_prepare(Placement *placement);
// Turns a node into a scan of an upload that holds its rows.
bool execution_scan_upload(Placement *placement, Plan *node, const Source *source);
// Drops the uploads.
bool execution_finish(Placement *placement, bool provisional);
// Whether the node's SQL joins rows of a large table that it has first set aside for several readers.
bool execution_joins_blindly(Arena *arena, const Plan *root);
// Whether the node's SQL must not run in parallel.
bool execution_is_serial(Arena *arena, const Plan *root);

bool execution_count(Placement *placement, const Part *part, int64_t *rows);
// The sink must not use a database that the plan reads.
bool execution_stream(Placement *placement, Sink *sink);
bool execution_gather(Placement *placement, Arena *arena, Table *rows);
