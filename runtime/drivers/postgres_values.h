// PostgreSQL's types, and values in its text format.
#pragma once

#include "compiler/ir/source.h"
#include "compiler/ir/table.h"

// Sets the type and storage of a field. False if `oid` is not a built-in type that the IR has, and then
// the field is opaque.
bool postgres_classify(unsigned oid, Field *field);
// Appends the value that `text`, which ends in NUL, spells. `scratch` is for the caller to empty.
bool postgres_read(Context *context, Arena *scratch, Str text, Arena *arena, Column *column);
// Appends a value that is not missing.
void postgres_add_value(Text *out, Datum value);
// Appends the rows as COPY reads them. Raises ValueError for text that PostgreSQL cannot hold.
bool postgres_write(Context *context, Text *out, const Table *rows, Fields fields);
bool postgres_fail_nul(Context *context);
