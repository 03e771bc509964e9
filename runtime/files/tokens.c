#include "runtime/files/tokens.h"

#include <stdlib.h>

Str tokens_unquote(char *bytes, size_t length, char quote) {
    if (memchr(bytes + 1, quote, length - 1) == bytes + length - 1)
        return (Str){bytes + 1, length - 2};
    size_t kept = 0;
    for (size_t i = 1; i < length; i++) {
        if (bytes[i] != quote || (i + 1 < length && bytes[i + 1] == quote && ++i))
            bytes[kept++] = bytes[i];
    }
    return (Str){bytes, kept};
}

static void reserve_fields(Tokens *tokens, size_t count) {
    if (count < tokens->capacity)
        return;
    uint32_t *bounds = NEW_ARRAY(tokens->arena, uint32_t, 2 * count + 1);
    if (tokens->bounds)
        memcpy(bounds, tokens->bounds, (tokens->fields + 1) * sizeof *bounds);
    bounds[0] = UINT32_MAX;
    tokens->bounds = bounds;
    tokens->capacity = 2 * count + 1;
}

static void start_cooking(Tokens *tokens) {
    tokens->fields = 0;
    tokens->rows = 0;
    tokens->cooked.arena = tokens->arena;
    tokens->cooked.length = 0;
}

static void finish_cooking(Tokens *tokens, size_t width) {
    text_repeat(&tokens->cooked, '\0', TEXT_PADDING);
    tokens->text = tokens->cooked.bytes;
    tokens->width = width;
    tokens->raw = false;
    tokens->quote = 0;
}

static void end_field(Tokens *tokens) {
    if (tokens->cooked.length >= UINT32_MAX - TEXT_PADDING)
        arena_exhausted(tokens->arena);
    reserve_fields(tokens, tokens->fields + 1);
    tokens->bounds[++tokens->fields] = (uint32_t)tokens->cooked.length;
    text_add_byte(&tokens->cooked, '\0');
}

static void keep_fields(Tokens *tokens, size_t count) {
    tokens->fields = count;
    tokens->cooked.length = count ? tokens->bounds[count] + 1 : 0;
}

// The general reader, a character at a time.

typedef struct Cursor {
    const CsvFormat *format;
    const char *at;
    const char *end;
} Cursor;

static bool at_byte(const Cursor *cursor, char byte) {
    return byte && cursor->at < cursor->end && *cursor->at == byte;
}

static bool at_line_end(const Cursor *cursor) {
    return cursor->at == cursor->end || *cursor->at == '\n' ||
           (*cursor->at == '\r' && !cursor->format->only_feeds);
}

static bool at_blank(const Cursor *cursor) {
    return at_byte(cursor, ' ') || at_byte(cursor, '\t');
}

static bool at_separator(const Cursor *cursor) {
    return cursor->format->separator ? at_byte(cursor, cursor->format->separator) : at_blank(cursor);
}

static void skip_blanks(Cursor *cursor) {
    while (at_blank(cursor) && !at_byte(cursor, cursor->format->separator))
        cursor->at++;
}

// Steps past an escape character, moving the text before it to `out`.
static void take_escape(Cursor *cursor, const char **run, Text *out) {
    text_add_str(out, (Str){*run, (size_t)(cursor->at - *run)});
    *run = ++cursor->at;
}

// False if the text ends before the closing quote.
static bool read_quoted(Cursor *cursor, Text *out) {
    const CsvFormat *format = cursor->format;
    const char *run = ++cursor->at;
    while (cursor->at < cursor->end) {
        if (at_byte(cursor, format->quote)) {
            take_escape(cursor, &run, out);
            if (!format->double_quote || !at_byte(cursor, format->quote))
                return true;
        } else if (at_byte(cursor, format->escape)) {
            take_escape(cursor, &run, out);
        }
        cursor->at += cursor->at < cursor->end;
    }
    return false;
}

static void read_bare(Cursor *cursor, Text *out) {
    const char *run = cursor->at;
    while (!at_line_end(cursor) && !at_separator(cursor) && !at_byte(cursor, cursor->format->comment)) {
        if (at_byte(cursor, cursor->format->escape))
            take_escape(cursor, &run, out);
        cursor->at += cursor->at < cursor->end;
    }
    text_add_str(out, (Str){run, (size_t)(cursor->at - run)});
}

static bool read_fields(Cursor *cursor, Tokens *tokens) {
    const CsvFormat *format = cursor->format;
    for (;; cursor->at++) {
        if (!format->separator) {
            skip_blanks(cursor);
            if (at_line_end(cursor) || at_byte(cursor, format->comment))
                return true;
        }
        while (format->skip_initial_space && at_byte(cursor, ' '))
            cursor->at++;
        if (at_byte(cursor, format->quote) && !read_quoted(cursor, &tokens->cooked))
            return false;
        read_bare(cursor, &tokens->cooked);
        end_field(tokens);
        if (!at_separator(cursor))
            return true;
    }
}

// Steps past a comment and the line's end. False if the text stops short of one.
static bool finish_line(Cursor *cursor) {
    while (!at_line_end(cursor))
        cursor->at++;
    const char *line_end = cursor->at;
    cursor->at += at_byte(cursor, '\r');
    cursor->at += at_byte(cursor, '\n');
    return cursor->at > line_end;
}

static int compare_numbers(const void *a, const void *b) {
    return datum_compare(datum_int(*(const int64_t *)a), datum_int(*(const int64_t *)b));
}

static bool is_skipped(const CsvFormat *format, int64_t record) {
    return record < format->skip_first ||
           (format->skipped.count &&
            bsearch(&record, format->skipped.items, format->skipped.count, sizeof record, compare_numbers));
}

static bool has_nothing(Cursor cursor) {
    if (at_byte(&cursor, cursor.format->comment))
        return true;
    skip_blanks(&cursor);
    return cursor.format->skip_blank_lines && at_line_end(&cursor);
}

// Appends the fields of the next record that counts.
static Record add_record(Tokens *tokens, Piece *piece) {
    size_t before = tokens->fields;
    while (piece->at < piece->length) {
        Cursor cursor = {piece->format, piece->text + piece->at, piece->text + piece->length};
        piece->start = piece->at;
        bool empty = has_nothing(cursor);
        bool closed = empty || read_fields(&cursor, tokens);
        if (!closed || !(finish_line(&cursor) || piece->is_last)) {
            keep_fields(tokens, before);
            return piece->is_last ? RECORD_OPEN_QUOTE : RECORD_NONE;
        }
        piece->at = (size_t)(cursor.at - piece->text);
        if (!is_skipped(piece->format, piece->record++) && !empty)
            return RECORD_READ;
        keep_fields(tokens, before);
    }
    return RECORD_NONE;
}

Record tokens_read_record(Tokens *tokens, Piece *piece) {
    start_cooking(tokens);
    Record record = add_record(tokens, piece);
    tokens->rows = record == RECORD_READ;
    finish_cooking(tokens, tokens->fields);
    return record;
}

static Split split_any(Tokens *tokens, Piece *piece, size_t width, int64_t limit) {
    Split split = {RECORD_READ};
    BadLines bad_lines = piece->format->bad_lines;
    start_cooking(tokens);
    while ((int64_t)tokens->rows < limit && split.stop == RECORD_READ) {
        size_t before = tokens->fields;
        split.stop = add_record(tokens, piece);
        if (split.stop != RECORD_READ)
            break;
        if (tokens->fields - before > width && bad_lines != BAD_LINES_CUT) {
            if (split.bad_count++ == 0)
                split = (Split){RECORD_READ, tokens->fields - before, piece->start, piece->record - 1, 1};
            if (bad_lines == BAD_LINES_FAIL)
                split.stop = RECORD_TOO_WIDE;
            keep_fields(tokens, before);
            continue;
        }
        while (tokens->fields < before + width)
            end_field(tokens);
        keep_fields(tokens, before + width);
        tokens->rows++;
    }
    finish_cooking(tokens, width);
    return split;
}

// Whether the scanner knows every rule that is in force. With one column, it could not tell a blank line.
static bool is_plain(const Piece *piece, size_t width) {
    const CsvFormat *format = piece->format;
    bool skips_more =
        piece->record < format->skip_first ||
        (format->skipped.count && format->skipped.items[format->skipped.count - 1] >= piece->record);
    return width > 1 && format->separator && !format->escape && format->double_quote &&
           !(format->only_feeds && memchr(piece->text, '\r', piece->length)) && !format->skip_initial_space &&
           !skips_more && !(format->comment && memchr(piece->text, format->comment, piece->length));
}

// Takes the whole piece where it stands, if it is nothing but records of exactly `width` fields.
static bool split_plain(Tokens *tokens, Piece *piece, size_t width, int64_t limit, Split *split) {
    if (piece->length == 0 || piece->text[piece->length - 1] != '\n' || !is_plain(piece, width))
        return false;
    tokens->fields = 0;
    reserve_fields(tokens, piece->length + SCAN_BLOCK);
    const CsvFormat *format = piece->format;
    Str text = {piece->text, piece->length};
    Scan scan =
        scanners_available()[0](text, format->separator, format->quote, tokens->bounds + 1, tokens->census);
    if (scan.irregular || scan.fields != scan.lines * width || (int64_t)scan.lines > limit)
        return false;
    for (size_t row = 1; row <= scan.lines; row++) {
        if (text.bytes[tokens->bounds[row * width]] != '\n')
            return false;
    }
    tokens->text = piece->text;
    tokens->fields = scan.fields;
    tokens->width = width;
    tokens->rows = scan.lines;
    tokens->raw = true;
    tokens->quote = format->quote;
    piece->at = piece->length;
    piece->record += (int64_t)scan.lines;
    *split = (Split){RECORD_NONE, .ascii = scan.ascii};
    return true;
}

Split tokens_split(Tokens *tokens, Piece *piece, size_t width, int64_t limit) {
    Split split;
    return split_plain(tokens, piece, width, limit, &split) ? split : split_any(tokens, piece, width, limit);
}
