// Reads dates and times that come with no format, by their shape: where the digits, words and marks stand.
// Texts that differ only in their digits share a shape, so a column is read with a few formats and no fetch.
#pragma once

#include "compiler/pandas/time/formula.h"

typedef struct Shape {
    // The first that reads a text gives its value. There is none if the text is no date.
    const char *formats[3];
    const char *guesses[3]; // what pandas infers if that one read the text; NULL for nothing
    size_t count;
    Frequency resolution; // of its last part
    bool is_iso;
    bool has_zone;
    bool has_half_day;
    bool has_short_year;
    bool is_quarter;  // the formats read its number as a month
    bool is_clock;    // it has no date
    bool may_be_year; // the last format counts only if the text starts with a number above 31
} Shape;

// False, with a refusal, if only pandas could tell what the text means.
bool shape_of_text(Vm *vm, Str text, bool day_first, Shape *shape);
// The time that is meant, from what one of the formats read.
const Expr *shape_complete(Vm *vm, const Shape *shape, const Expr *read);
// Each text with its digits made 0, and all the distinct values of that.
const Expr *shapes_in_column(Vm *vm, const Frame *frame, const Expr *text, Values *shapes);

typedef struct TimeText {
    int64_t wall;
    const char *zone;     // "UTC" or an offset; NULL if the text names none
    const char *format;   // what pandas infers from it; NULL if nothing
    Frequency resolution; // of its last part
} TimeText;

// ValueError if the text is no date, and a refusal if only pandas could tell.
bool time_read_text(Vm *vm, Str text, bool day_first, TimeText *read);
