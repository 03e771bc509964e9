// Reads a single date or time that comes with no format, and finds the format that it is in.
#pragma once

#include "compiler/pandas/time/frequency.h"

typedef struct TimeText {
    int64_t wall;
    const char *zone;     // "UTC" or an offset; NULL if the text names none
    const char *format;   // what pandas infers from it; NULL if nothing
    Frequency resolution; // of its last part
} TimeText;

// ValueError if the text is no date, and a refusal if only pandas could tell.
bool time_read_text(Vm *vm, Str text, bool day_first, TimeText *read);
