// Finds the ends of fields in plain CSV, 64 bytes at a time.
#pragma once

#include "compiler/base/text.h"

enum {
    SCAN_BLOCK = 64 // also how far past the text a scanner reads, and past its last result it writes
};

typedef struct Scan {
    size_t fields;
    size_t lines;
    // The results are of no use: a quote is left open or stands inside a bare field, or a carriage return
    // has no line feed.
    bool irregular;
    bool ascii;
} Scan;

// Writes the offset of each separator and line feed that is outside quotes. `text` starts a record, and is
// followed by zeroes. `quote` is 0 if there is none.
typedef Scan (*Scanner)(Str text, char separator, char quote, uint32_t *ends);

Scan scan_portable(Str text, char separator, char quote, uint32_t *ends);
// The fastest that this processor can run.
Scanner scanner_choose(void);
