// BigQuery's escapes, and the names that it can store.
#include "compiler/base/unicode.h"
#include "compiler/ir/regex/runes.h"
#include "dialects/bigquery/bigquery.h"

#include <string.h>

enum {
    LONGEST_COLUMN_NAME = 300 // in characters
};

// A quote is given by its number, so that a scanner that knows no escapes still finds where the text ends.
void bigquery_add_escaped(Text *out, Str text, char quote) {
    text_add_byte(out, quote);
    for (size_t i = 0; i < text.length; i++) {
        char byte = text.bytes[i];
        if ((unsigned char)byte < ' ' || byte == quote)
            text_printf(out, "\\x%02x", byte);
        else
            text_repeat(out, byte, byte == '\\' ? 2 : 1);
    }
    text_add_byte(out, quote);
}

static bool is_allowed(Arena *arena, int32_t rune, bool is_column) {
    static const char *const categories[] = {"L", "M", "N", "Pc", "Pd", "Zs"};
    if (is_column && unicode_is_space(rune))
        return true;
    if (rune < 0x80)
        return unicode_is_alnum(rune) || strchr(is_column ? "_-&%=+:'<>#|" : "_- ", rune);
    for (size_t i = 0; i < COUNT_OF(categories); i++) {
        if (runes_have(runes_of_property(arena, categories[i]), rune))
            return true;
    }
    return false;
}

const char *bigquery_name_fault(Arena *arena, Str name, bool is_column) {
    static const char *const reserved[] = {
        "_TABLE_",        "_FILE_",       "_PARTITION",        "_ROW_TIMESTAMP",         "__ROOT__",
        "_COLIDENTIFIER", "_CHANGE_TYPE", "_CHANGE_TIMESTAMP", "_CHANGE_SEQUENCE_NUMBER"};
    for (size_t start = 0, end = 0; start < name.length; start = end) {
        if (!is_allowed(arena, utf8_next(name, &end), is_column))
            return arena_printf(arena, "it holds \"%.*s\"", STR_ARGS(str_slice(name, start, end)));
    }
    for (size_t i = 0; is_column && i < COUNT_OF(reserved); i++) {
        if (name.length >= strlen(reserved[i]) &&
            names_alike(str_slice(name, 0, strlen(reserved[i])), str_of(reserved[i])))
            return arena_printf(arena, "it starts with %s", reserved[i]);
    }
    return is_column && utf8_length(name) > LONGEST_COLUMN_NAME ? "it has over 300 characters" : NULL;
}
