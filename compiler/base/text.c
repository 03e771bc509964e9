#include "compiler/base/text.h"

#include <ctype.h>
#include <endian.h>
#include <stdio.h>
#include <string.h>
#include <unicode/utf8.h>

Str str_of(const char *terminated) {
    return (Str){terminated, strlen(terminated)};
}

Str str_copy(Arena *arena, Str str) {
    char *bytes = arena_alloc(arena, str.length + 1);
    if (str.length)
        memcpy(bytes, str.bytes, str.length);
    return (Str){bytes, str.length};
}

bool str_equal(Str a, Str b) {
    return a.length == b.length && (a.length == 0 || memcmp(a.bytes, b.bytes, a.length) == 0);
}

bool str_is(Str str, const char *terminated) {
    return str_equal(str, str_of(terminated));
}

int str_compare(Str a, Str b) {
    size_t shared = a.length < b.length ? a.length : b.length;
    int order = shared ? memcmp(a.bytes, b.bytes, shared) : 0;
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

bool str_starts_with(Str str, Str prefix) {
    return str.length >= prefix.length && str_equal(str_slice(str, 0, prefix.length), prefix);
}

bool str_ends_with(Str str, Str suffix) {
    return str.length >= suffix.length &&
           str_equal(str_slice(str, str.length - suffix.length, str.length), suffix);
}

ptrdiff_t str_find(Str str, Str needle, size_t from) {
    if (from > str.length || needle.length > str.length - from)
        return -1;
    if (needle.length == 0)
        return (ptrdiff_t)from;
    const char *found = memmem(str.bytes + from, str.length - from, needle.bytes, needle.length);
    return found ? found - str.bytes : -1;
}

// FNV-1a.
uint64_t str_hash(Str str) {
    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t i = 0; i < str.length; i++)
        hash = (hash ^ (unsigned char)str.bytes[i]) * 0x100000001b3U;
    return hash;
}

size_t utf8_length(Str str) {
    size_t length = 0;
    for (size_t i = 0; i < str.length; i++)
        length += !U8_IS_TRAIL(str.bytes[i]);
    return length;
}

size_t utf8_offset(Str str, size_t index) {
    size_t end = index < str.length ? str.length : 0;
    for (size_t i = 0; i < end; i++) {
        if (!U8_IS_TRAIL(str.bytes[i]) && index-- == 0)
            return i;
    }
    return str.length;
}

int32_t utf8_next(Str str, size_t *offset) {
    const uint8_t *bytes = (const uint8_t *)str.bytes;
    size_t at = *offset;
    UChar32 code_point = 0;
    U8_NEXT(bytes, at, str.length, code_point);
    *offset = at;
    return code_point;
}

// Steps over whole words of ASCII, and then to the next byte that is not.
static size_t skip_ascii(Str str, size_t offset) {
    for (uint64_t word = 0; offset + sizeof word <= str.length; offset += sizeof word) {
        memcpy(&word, str.bytes + offset, sizeof word);
        uint64_t high = le64toh(word) & UINT64_C(0x8080808080808080);
        if (high)
            return offset + (size_t)__builtin_ctzll(high) / 8;
    }
    return offset;
}

bool utf8_is_valid(Str str) {
    for (size_t offset = skip_ascii(str, 0); offset < str.length; offset = skip_ascii(str, offset)) {
        if (utf8_next(str, &offset) < 0)
            return false;
    }
    return true;
}

void text_grow(Text *text, size_t count) {
    if (count > SIZE_MAX / 4)
        arena_exhausted(text->arena);
    size_t capacity = text->length * 2 + count + 32;
    char *grown = arena_alloc(text->arena, capacity);
    if (text->length)
        memcpy(grown, text->bytes, text->length);
    text->bytes = grown;
    text->capacity = capacity;
}

void text_add(Text *text, const char *terminated) {
    text_add_str(text, str_of(terminated));
}

void text_add_rune(Text *text, int32_t code_point) {
    uint8_t *room = (uint8_t *)text_room(text, U8_MAX_LENGTH);
    size_t length = 0;
    U8_APPEND_UNSAFE(room, length, code_point);
    text->length += length;
}

void text_repeat(Text *text, char byte, size_t count) {
    memset(text_room(text, count), byte, count);
    text->length += count;
}

void text_vprintf(Text *text, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (length < 0)
        arena_exhausted(text->arena);
    vsnprintf(text_room(text, (size_t)length), (size_t)length + 1, format, arguments);
    text->length += (size_t)length;
}

void text_printf(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

Str text_str(Text *text) {
    *text_room(text, 0) = '\0';
    return (Str){text->bytes, text->length};
}

const char *arena_printf(Arena *arena, const char *format, ...) {
    Text text = {arena};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    return text_str(&text).bytes;
}

enum {
    LONGEST_SUGGESTED = 127
};

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

// Levenshtein's distance, blind to ASCII case.
static size_t edit_distance(Str a, Str b) {
    size_t row[LONGEST_SUGGESTED + 1];
    for (size_t j = 0; j <= b.length; j++)
        row[j] = j;
    for (size_t i = 1; i <= a.length; i++) {
        size_t diagonal = row[0];
        row[0] = i;
        for (size_t j = 1; j <= b.length; j++) {
            bool differ = tolower((unsigned char)a.bytes[i - 1]) != tolower((unsigned char)b.bytes[j - 1]);
            size_t best = smaller(diagonal + differ, smaller(row[j], row[j - 1]) + 1);
            diagonal = row[j];
            row[j] = best;
        }
    }
    return row[b.length];
}

void suggestion_offer(Suggestion *suggestion, Str name) {
    if (suggestion->arena && str_starts_with(name, suggestion->typed))
        PUSH(suggestion->arena, suggestion->completions, name);
    if (suggestion->arena || name.length > LONGEST_SUGGESTED || suggestion->typed.length > LONGEST_SUGGESTED)
        return;
    size_t distance = edit_distance(suggestion->typed, name);
    bool near = distance <= (suggestion->typed.length + 1) / 3;
    if (near && (!suggestion->best.bytes || distance < suggestion->distance)) {
        suggestion->best = name;
        suggestion->distance = distance;
    }
}

void text_add_hex(Text *text, Str bytes) {
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < bytes.length; i++) {
        text_add_byte(text, digits[(unsigned char)bytes.bytes[i] / 16]);
        text_add_byte(text, digits[(unsigned char)bytes.bytes[i] % 16]);
    }
}

void text_add_quoted(Text *text, Str str, char quote) {
    text_add_byte(text, quote);
    for (size_t i = 0; i < str.length; i++)
        text_repeat(text, str.bytes[i], str.bytes[i] == quote ? 2 : 1);
    text_add_byte(text, quote);
}

const char *arena_copy_text(Arena *arena, const char *terminated) {
    return terminated ? str_copy(arena, str_of(terminated)).bytes : NULL;
}

int str_compare_at(const void *a, const void *b) {
    return str_compare(*(const Str *)a, *(const Str *)b);
}

bool is_name_byte(char byte) {
    return isalnum((unsigned char)byte) || byte == '_' || (unsigned char)byte >= 0x80;
}
