// UTF-8 text: borrowed slices, and a buffer to build them in.
#pragma once

#include "compiler/base/arena.h"

#include <stdarg.h>
#include <string.h>

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

// A slice. It may hold NUL, and ends in one only where its maker says so.
typedef struct Str {
    const char *bytes;
    size_t length;
} Str;

#define STR(literal) ((Str){"" literal, sizeof(literal) - 1})
// The two arguments of a "%.*s".
#define STR_ARGS(str) (int)(str).length, (str).bytes

// In the order of Python's `string.whitespace`.
#define ASCII_BLANKS " \t\n\r\v\f"

Str str_of(const char *terminated);
// The copy ends in NUL.
Str str_copy(Arena *arena, Str str);

static inline Str str_slice(Str str, size_t start, size_t end) {
    return start < end ? (Str){str.bytes + start, end - start} : STR("");
}

bool str_equal(Str a, Str b);
bool str_is(Str str, const char *terminated);
// Orders by byte, which in UTF-8 is by code point.
int str_compare(Str a, Str b);
// The same, for `qsort`.
int str_compare_at(const void *a, const void *b);
bool str_starts_with(Str str, Str prefix);
bool str_ends_with(Str str, Str suffix);
// The byte offset of the first `needle` at or after `from`, or -1.
ptrdiff_t str_find(Str str, Str needle, size_t from);
uint64_t str_hash(Str str);
// Whether it may be part of an unquoted name, in Python or in SQL.
bool is_name_byte(char byte);

size_t utf8_length(Str str);
// The byte offset of the character numbered `index`, or the slice's length if it is shorter.
size_t utf8_offset(Str str, size_t index);
// Decodes the character at `*offset` and steps past it. Negative if the bytes are not UTF-8.
int32_t utf8_next(Str str, size_t *offset);
bool utf8_is_valid(Str str);

// Start one as `Text text = {arena};`.
typedef struct Text {
    Arena *arena;
    char *bytes;
    size_t length;
    size_t capacity;
} Text;

void text_grow(Text *text, size_t count);

// Returns room for `count` more bytes and the NUL after them. The caller adds to `length` what it uses.
static inline char *text_room(Text *text, size_t count) {
    if (count >= text->capacity - text->length || !text->capacity)
        text_grow(text, count);
    return text->bytes + text->length;
}

static inline void text_add_str(Text *text, Str str) {
    if (str.length)
        memcpy(text_room(text, str.length), str.bytes, str.length);
    text->length += str.length;
}

static inline void text_add_byte(Text *text, char byte) {
    *text_room(text, 1) = byte;
    text->length++;
}

void text_add(Text *text, const char *terminated);
void text_add_rune(Text *text, int32_t code_point);
void text_repeat(Text *text, char byte, size_t count);
// Appends `str` between two of `quote`, doubling any within.
void text_add_quoted(Text *text, Str str, char quote);
// Two digits in lower case for each byte.
void text_add_hex(Text *text, Str bytes);
void text_printf(Text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_vprintf(Text *text, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
// What has been added so far, ending in NUL.
Str text_str(Text *text);

const char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
// NULL stays NULL.
const char *arena_copy_text(Arena *arena, const char *terminated);

// Picks, from names offered one by one, the one that `typed` most likely misspells.
typedef struct Suggestion {
    Str typed;
    Str best; // `bytes` is NULL while nothing was near enough
    size_t distance;
    // With an arena, every name that starts with `typed` is gathered instead.
    Arena *arena;
    VECTOR(Str) completions;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, Str name);
