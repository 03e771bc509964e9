// What `explain` prints.
#pragma once

#include "runtime/engine/placement.h"

// Prints a heading with the script's line, the plan, where it runs and why, and perhaps each part's SQL.
bool explain_placement(const Placement *placement, const char *heading, bool with_sql);
// Prints a heading with the script's line.
void explain_heading(Engine *engine, const char *heading);
// Prints a labelled, indented block.
void explain_block(Engine *engine, const char *label, Str text);
