// Shows how a query would run, to someone who is exploring. Nothing is run but questions.
#pragma once

#include "runtime/engine/engine.h"

// Prints one SELECT with these columns. Refuses a query that no single database can compute.
bool preview_sql(Engine *engine, const Query *query, Fields fields);
// Prints the plan as `explain` does.
bool preview_plan(Engine *engine, const Query *query);
