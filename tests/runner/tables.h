// Respells tables.sql for an engine.
#pragma once

#include "tests/runner/engines.h"

// Each statement ends in a semicolon and a newline, as in `tables_sql`.
Str tables_for(Arena *arena, const Engine *engine, Str tables_sql);
Str program_for(Arena *arena, const Engine *engine, Str program);
