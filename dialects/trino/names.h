// Trino keeps column names in lower case. A table's comment lists those that had capitals, so that a frame is
// read back as it was written.
#pragma once

#include "compiler/ir/source.h"

// Appends a COMMENT clause, if any name needs one.
void trino_add_names_comment(Text *out, Fields fields);
// Respells the fields that such a comment lists. They then borrow from `arena`.
void trino_restore_names(Arena *arena, Str comment, Fields fields);
