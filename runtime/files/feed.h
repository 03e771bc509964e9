// Streams rows into a statement of an embedded DuckDB, which runs on its own thread meanwhile.
#pragma once

#include "runtime/local/local.h"

// How the statement names the rows.
#define FEED_FUNCTION "downframe_rows()"

typedef struct Feed {
    Str sql; // ends in NUL
    const Type *types;
    size_t width;
    bool (*produce)(void *user, Sink *sink);
    void *user;
} Feed;

// The statement's failure is an OSError.
bool feed_run(Context *context, const Feed *feed);
