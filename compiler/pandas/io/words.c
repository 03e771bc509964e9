// The words of a script's SQL.
#include "compiler/pandas/io/words.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static bool is_word_byte(char byte) {
    return isalnum((unsigned char)byte) || byte == '_' || (unsigned char)byte >= 0x80;
}

// The offset just after the next `closer`, or the end.
static size_t offset_past(Str sql, Str closer, size_t from) {
    ptrdiff_t found = str_find(sql, closer, from);
    return found < 0 ? sql.length : (size_t)found + closer.length;
}

bool sql_next_word(Str sql, size_t *offset, Str *word) {
    while (*offset < sql.length) {
        size_t start = *offset;
        Str rest = str_slice(sql, start, sql.length);
        char first = rest.bytes[0];
        if (str_starts_with(rest, STR("--"))) {
            *offset = offset_past(sql, STR("\n"), start);
        } else if (str_starts_with(rest, STR("/*"))) {
            *offset = offset_past(sql, STR("*/"), start + 2);
        } else if (first == '\'') {
            *offset = offset_past(sql, STR("'"), start + 1);
        } else if (first == '"' || first == '`') {
            *offset = offset_past(sql, str_slice(rest, 0, 1), start + 1);
            *word = str_slice(sql, start + 1, *offset > start + 1 ? *offset - 1 : *offset);
            return true;
        } else if (is_word_byte(first)) {
            while (*offset < sql.length && is_word_byte(sql.bytes[*offset]))
                ++*offset;
            *word = str_slice(sql, start, *offset);
            return true;
        } else {
            ++*offset;
        }
    }
    return false;
}

static bool same_word(Str a, Str b) {
    return a.length == b.length && strncasecmp(a.bytes, b.bytes, a.length) == 0;
}

bool sql_word_is(Str word, const char *keywords) {
    while (*keywords) {
        size_t length = strcspn(keywords, " ");
        if (same_word(word, (Str){keywords, length}))
            return true;
        keywords += length + (keywords[length] == ' ');
    }
    return false;
}

bool sql_starts_with(Str sql, const char *keywords) {
    size_t offset = 0;
    Str word;
    return sql_next_word(sql, &offset, &word) && sql_word_is(word, keywords);
}

bool sql_mentions(Str sql, Str name) {
    Str word;
    for (size_t offset = 0; sql_next_word(sql, &offset, &word);) {
        if (same_word(word, name))
            return true;
    }
    return same_word(sql, name);
}

bool sql_is_query(Str sql) {
    Str word;
    for (size_t offset = 0; sql_next_word(sql, &offset, &word);) {
        bool is_quoted = word.bytes > sql.bytes && strchr("\"`.", word.bytes[-1]);
        if (!is_quoted && sql_word_is(word, "INTO UPDATE DELETE NEXTVAL SETVAL"))
            return false;
    }
    return sql_starts_with(sql, "SELECT WITH VALUES FROM TABLE");
}

bool sql_only_reads(Str sql) {
    return sql_is_query(sql) || sql_starts_with(sql, "SHOW DESCRIBE SUMMARIZE PRAGMA");
}

bool sql_next_target(Str sql, size_t *offset, Str *table) {
    bool expected = false;
    while (sql_next_word(sql, offset, table)) {
        bool is_schema = str_starts_with(str_slice(sql, *offset, sql.length), STR("."));
        if (sql_word_is(*table, "INTO UPDATE DELETE TABLE VIEW TRUNCATE COPY"))
            expected = true;
        else if (expected && !is_schema && !sql_word_is(*table, "FROM IF NOT EXISTS ONLY"))
            return true;
    }
    return false;
}
