// Finds the ends of fields in plain CSV, 64 bytes at a time, and can tell meanwhile which hold numbers.
#pragma once

#include "compiler/base/text.h"

enum {
    SCAN_BLOCK = 64 // also how far past the text a scanner reads, and past its last result it writes
};

// What a field looks like. A plain number is digits, with perhaps a leading minus and one point before the
// last.
typedef enum Shape {
    SHAPE_EMPTY,
    SHAPE_POINT,
    SHAPE_ODD, // neither empty nor a plain number, or else so long an integer that it may overflow
    SHAPE_COUNT
} Shape;

// The shapes that each column's fields have.
typedef struct Census {
    size_t width;
    size_t period;                 // a multiple of the width, and at least a block
    uint64_t (*seen)[SHAPE_COUNT]; // a bit for each field's number modulo the period, and some beyond it
} Census;

Census census_new(Arena *arena, size_t width);
bool census_has(const Census *census, size_t column, Shape shape);

typedef struct Scan {
    size_t fields;
    size_t lines;
    // The results are of no use: a quote is left open or stands inside a bare field, or a carriage return
    // has no line feed.
    bool irregular;
    bool ascii;
} Scan;

// Writes the offset of each separator and line feed that is outside quotes. `text` is whole lines, and is
// followed by zeroes. `quote` is 0 if there is none. `census` is new, or NULL if none is wanted.
typedef Scan (*Scanner)(Str text, char separator, char quote, uint32_t *ends, Census *census);

Scan scan_portable(Str text, char separator, char quote, uint32_t *ends, Census *census);
// Those that this processor can run, from the fastest down to `scan_portable`, and then NULL.
const Scanner *scanners_available(void);
