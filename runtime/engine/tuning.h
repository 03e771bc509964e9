// Plans a query with what its databases know of their tables.
#pragma once

#include "runtime/engine/source.h"

// In a smaller table, no saving is worth a statement of its own.
enum {
    LARGE_TABLE_ROWS = 50000
};

// Gives the sources, which are held, their profiles for this snapshot.
bool tuning_profile(Engine *engine, Sources sources);
// As `plan_query`, with the passes that are on and that suit the databases.
Plan *tuning_plan(Engine *engine, Arena *arena, const Query *query, const Map *answers);
