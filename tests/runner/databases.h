// Gives each case a database that holds tables.sql and nothing else.
//
// The statements go as they are through the downframe that was built beside the runner, so any engine that it
// connects to can be loaded. A fault on the way would show as a difference from what pandas printed.
#pragma once

#include "tests/runner/engines.h"

typedef enum Wear {
    WEAR_ABSENT, // not made yet
    WEAR_NONE,
    WEAR_SCRATCH, // it may have the tables scratch and scratch2
    WEAR_ANY,
} Wear;

// One worker's database on one engine.
typedef struct Sandbox {
    Arena *arena;
    const Engine *engine;
    Str tables_sql;
    const char *folder; // the worker's own, which lasts
    Wear wear;
    Str image; // the bytes of an embedded engine's file
} Sandbox;

// Makes or restores the database, for one run of `program`. Returns its URL.
const char *sandbox_prepare(Sandbox *sandbox, Arena *arena, Str program, const char *case_folder);
void sandbox_drop(Sandbox *sandbox);
