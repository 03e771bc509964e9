// Divides text into records and fields, by the rules of pandas' C parser.
#pragma once

#include "compiler/files.h"
#include "runtime/files/scanner.h"

#include <string.h>

enum {
    TEXT_PADDING = 64 // zeroes that must follow the text, so that it can be read in whole words
};

// The fields found so far. Start one as `(Tokens){arena}`; it reuses its memory from one piece to the next.
typedef struct Tokens {
    Arena *arena;
    char *text;
    // Field number `i` lies strictly between `bounds[i]` and `bounds[i + 1]`. The first bound is -1.
    uint32_t *bounds;
    size_t fields;
    size_t capacity;
    size_t width;
    size_t rows;
    bool raw;   // `text` is the input itself, so fields still have their quotes and carriage returns
    char quote; // 0 unless `raw`
    Text cooked;
    Census *census; // NULL, or a new one to be taken if the tokens come out `raw`
} Tokens;

// A stretch of input that starts with a record.
typedef struct Piece {
    const CsvFormat *format;
    char *text;
    size_t length;
    bool is_last;
    size_t at;      // the end of the last whole record taken
    size_t start;   // of the record that was last looked at
    int64_t record; // the number of the next one, counting those that are blank or skipped
} Piece;

typedef enum Record {
    RECORD_READ,
    RECORD_NONE, // the piece has no further whole record
    RECORD_OPEN_QUOTE,
    RECORD_TOO_WIDE,
} Record;

typedef struct Split {
    Record stop;      // RECORD_READ if it was the limit that stopped it
    size_t bad_width; // of the first record that is too wide; 0 if there is none
    size_t bad_start; // its offset
    int64_t bad_record;
    int64_t bad_count;
    bool ascii; // if false, that is not known
} Split;

// Replaces the tokens by the next record that is not to be skipped, as one row of its own width.
Record tokens_read_record(Tokens *tokens, Piece *piece);
// Replaces the tokens by up to `limit` rows, each padded to `width` fields.
Split tokens_split(Tokens *tokens, Piece *piece, size_t width, int64_t limit);

Str tokens_unquote(char *bytes, size_t length, char quote);

// A field as it stands in the text.
static inline Str tokens_span(const Tokens *tokens, size_t field) {
    uint32_t start = tokens->bounds[field] + 1;
    return (Str){tokens->text + start, tokens->bounds[field + 1] - start};
}

// A field's value. This may rewrite the text, so it is called at most once for each field.
static inline Str tokens_cell(const Tokens *tokens, size_t field) {
    Str span = tokens_span(tokens, field);
    if (!tokens->raw || span.length == 0)
        return span;
    span.length -= span.bytes[span.length - 1] == '\r';
    if (span.bytes[0] == tokens->quote && tokens->quote)
        return tokens_unquote((char *)span.bytes, span.length, tokens->quote);
    return span;
}
