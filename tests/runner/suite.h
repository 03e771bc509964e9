// The script cases, with what pandas printed for each, and the list of those that do not pass yet.
#pragma once

#include "compiler/base/text.h"

typedef enum Mode {
    MODE_DUCKDB,   // in DuckDB, without fallbacks
    MODE_POSTGRES, // in PostgreSQL, without fallbacks
    MODE_LOCAL,    // in the local executor, on rows from DuckDB
    MODE_COUNT,
} Mode;

extern const char *const mode_names[MODE_COUNT];
// Ends the runner if there is no such mode.
Mode mode_named(Str name);

typedef struct Case {
    const char *name; // topic/name
    Str program;
    bool local;    // may use a fallback
    bool refused;  // must exit 3
    bool recorded; // `printed` and `raised` come from this very program
    Str printed;
    Str raised; // the exception's class and its bases, as words
    bool pending[MODE_COUNT];
} Case;

typedef struct Suite {
    Arena *arena;
    Str tables_sql;
    VECTOR(Case) cases;
} Suite;

// Reads tables.sql and scripts/ from `folder`.
Suite suite_read(Arena *arena, const char *folder);
void suite_write_pending(const Suite *suite, const char *folder);
// A refusal is about running in a database, so it is not tried under --local.
bool case_runs_in(const Case *test, Mode mode);
