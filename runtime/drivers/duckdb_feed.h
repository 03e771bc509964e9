// Streams rows into a statement of an embedded DuckDB, which runs on its own thread meanwhile.
#pragma once

#include "runtime/local/local.h"

// How the statement names the rows.
#define DUCK_FEED_FUNCTION "downframe_rows()"

typedef struct DuckFeed {
    Str sql; // ends in NUL
    const Type *types;
    size_t width;
    bool (*produce)(void *user, Sink *sink);
    void *user;
} DuckFeed;

// The statement's failure is an OSError.
#ifdef DOWNFRAME_WITH_DUCKDB
bool duck_feed_run(Context *context, const DuckFeed *feed);
#else
static inline bool duck_feed_run(Context *context, const DuckFeed *feed) {
    (void)feed;
    return refuse(context, "Parquet, in a build without DuckDB");
}
#endif
