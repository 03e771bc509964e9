// Compares what downframe printed with what pandas printed.
#pragma once

#include "compiler/base/text.h"

// Reads both as CSV. Cells agree if they are the same text, the same number (3 and 3.0; floats to a
// relative 1e-9) or a date and its midnight. Returns the first rows that differ, or NULL if none does.
const char *compare_output(Arena *arena, Str expected, Str actual);
// Whether a line of `errors` begins by naming one of `classes`, which are separated by spaces.
bool compare_exception(Str classes, Str errors);
