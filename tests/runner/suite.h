// The script cases, with what pandas printed for each, and the list of those that do not pass yet.
#pragma once

#include "tests/runner/engines.h"

typedef struct Case {
    const char *name; // topic/name
    Str topic;
    Str program;
    bool uses_database;
    bool local;    // may use a fallback
    bool refused;  // must exit 3
    bool recorded; // `printed` and `raised` come from this very program
    Str printed;
    Str raised; // the exception's class and its bases, as words
    bool pending[MOST_ENGINES];
    bool listed[MOST_ENGINES]; // in refused.txt
} Case;

typedef struct Suite {
    Arena *arena;
    Str tables_sql;
    VECTOR(Case) cases;
} Suite;

// Reads tables.sql and scripts/ from `folder`.
Suite suite_read(Arena *arena, const char *folder);
void suite_write_pending(const Suite *suite, const char *folder);
bool case_runs_in(const Case *test, const Engine *engine);
