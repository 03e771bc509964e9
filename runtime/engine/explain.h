// What `explain` prints.
#pragma once

#include "runtime/engine/placement.h"

// Prints a heading with the script's line, the plan, where it runs and why, and perhaps each part's SQL.
bool explain_placement(const Placement *placement, const char *heading, bool with_sql);
// The same for a statement of the engine's own, which reads the rows of `root`.
bool explain_own_statement(Database *database, const char *heading, const Plan *root, Str sql);
// Prints how often all the plans together scan each table.
void explain_totals(Engine *engine);
// Prints a heading with the script's line.
void explain_heading(Engine *engine, const char *heading);
// Prints a labelled, indented block.
void explain_block(Engine *engine, const char *label, Str text);
