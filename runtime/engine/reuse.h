// Computes the groups of a large table once, into a temporary table, when the script is going to read them
// again. Those of a file are kept in memory.
#pragma once

#include "runtime/engine/source.h"

// Stores the groups in `query` that are also wanted later. `asked` are the questions that it answers, if any.
// A database that refuses is simply not asked again.
bool reuse_prepare(Engine *engine, const Query *query, Exprs asked);
// The copies that can be read now, for PlanOptions.
Copies reuse_copies(const Engine *engine, Arena *arena);
