// Bulk loads rows into a temporary table, whose physical order is theirs.
#pragma once

#include "runtime/engine/source.h"

// A sink for the rows. Until `upload_end`, nothing else may use the database.
typedef struct Upload {
    Sink sink;
    const Source *source;
    int64_t sent;
    double started;
} Upload;

// The type that a column is uploaded as.
Type upload_type(Type type);
// Whether rows of these types can be sent before all of them have been seen.
bool upload_can_stream(const Database *database, const Type *types, size_t width);
// `rows` gives the types, and is empty if the rows are to be streamed.
bool upload_begin(Upload *upload, Database *database, const Table *rows);
// Returns the table, or NULL unless `succeeded` and the database acknowledges every row.
const Source *upload_end(Upload *upload, bool succeeded);
const Source *upload_table(Database *database, const Table *rows);
bool upload_drop(const Source *source, bool provisional);
