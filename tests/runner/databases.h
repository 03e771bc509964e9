// Gives each case a database that holds tables.sql and nothing else. This talks to the engines directly,
// so that a fault in downframe cannot spoil the tables it is tested on.
#pragma once

#include "compiler/base/text.h"

#include <libpq-fe.h>

// The bytes of a DuckDB file made at `path` by `tables_sql`.
Str image_build(Arena *arena, const char *path, Str tables_sql);

// A PostgreSQL database of one worker's own.
typedef struct Sandbox {
    Arena *arena;
    Str tables_sql;
    const char *server; // the URL through which it is made and dropped
    const char *name;
    const char *url;
    PGconn *connection; // NULL until it is first needed
    bool clean;
} Sandbox;

// Makes or restores the database, for one run of `program`. Returns its URL.
const char *sandbox_prepare(Sandbox *sandbox, Str program);
void sandbox_drop(Sandbox *sandbox);
