// Bulk loads rows into a table, and checks that the counts read, sent and acknowledged agree.
#pragma once

#include "runtime/engine/placement.h"

// Rows to load: those of a plan, as it computes them, or else a table's.
typedef struct Feed {
    Placement *placement;
    const Table *rows; // with a placement, it is empty and only gives the types
} Feed;

// A connection cannot read while it loads, so a plan that reads `destination` is run now, into memory.
bool feed_open(Feed *feed, Placement *placement, const Database *destination);

// The type that a column is uploaded as.
Type upload_type(Type type);
// Loads the columns `fields` of a table, provisionally. `is_new` is as in Load.
bool upload_into(Database *database, TableName table, bool is_new, Fields fields, Feed feed, int64_t *loaded);
// Makes a temporary table whose physical order is that of the rows. `native_types`, which may be NULL, as may
// its entries, gives the columns that are to be read from their text as another type.
Source *upload_feed(Database *database, Feed feed, const char *const *native_types, int64_t *loaded);
const Source *upload_table(Database *database, const Table *rows);
// Has the database gather statistics of a temporary table, for its planner.
bool upload_analyze(const Source *source);
bool upload_drop(const Source *source, bool provisional);
// Raises OperationalError unless the database acknowledged as many rows as were sent.
bool upload_check_count(Context *context, int64_t sent, int64_t acknowledged);
