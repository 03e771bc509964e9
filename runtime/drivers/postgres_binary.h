// Rows in the binary format of PostgreSQL's COPY.
#pragma once

#include "compiler/ir/source.h"
#include "compiler/ir/table.h"

#define BINARY_COPY_HEADER STR("PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0")
#define BINARY_COPY_TRAILER STR("\377\377")

// Whether a result column of the type `oid` can be read as `type`.
bool postgres_can_decode(unsigned oid, Type type);
// Appends a cell to each of the table's columns. `scratch` is for the caller to empty.
bool postgres_decode(Context *context, Arena *scratch, Str row, Arena *arena, Table *table);

// Whether values of `type` can be sent to this column.
bool postgres_can_encode(Type type, const Field *field);
// Raises for a value that its field cannot hold.
bool postgres_encode(Context *context, Arena *arena, const Table *rows, Fields fields, Str *data);
