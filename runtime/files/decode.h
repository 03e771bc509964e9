// What the fields of one column mean: their kinds, and their values.
#pragma once

#include "runtime/files/tokens.h"

typedef enum CellKind {
    CELL_MISSING = 1 << 0,
    CELL_INT = 1 << 1,
    CELL_FLOAT = 1 << 2,
    CELL_BOOL = 1 << 3,
    CELL_HUGE = 1 << 4,  // an integer beyond 64 bits
    CELL_COMMA = 1 << 5, // text that another `decimal` or `thousands` would make a number
    CELL_TEXT = 1 << 6,
} CellKind;

typedef struct Decoder {
    const CsvFormat *format;
    size_t position;
    Strs missing_words;
    VECTOR(double) missing_numbers;
    uint8_t missing_lengths[256]; // for each first byte, a bit for each length of such a word, modulo 8
    bool empty_is_missing;
    bool plain_numbers; // digits with a point always mean what they say
} Decoder;

// Copies the words to `arena`.
Decoder decoder_new(Arena *arena, const CsvFormat *format, const CsvColumn *column);
// The kinds of the column's cells. It stops at the first CELL_TEXT. `first_comma` gets the row of the first
// CELL_COMMA, if there is one.
unsigned decoder_survey(const Decoder *decoder, const Tokens *tokens, size_t *first_comma);
// The column's values. `type` suits the kinds that they have.
Column decoder_read(const Decoder *decoder, const Tokens *tokens, Type type, Arena *arena);
// CELL_INT, CELL_HUGE or CELL_FLOAT, with the nearest double in `real`; or CELL_TEXT.
CellKind decode_number(Str text, char decimal, char thousands, int64_t *integer, double *real);
