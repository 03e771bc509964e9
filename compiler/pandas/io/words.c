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

// The offset just after the comment, literal, name, keyword or other byte that is at `start`.
static size_t token_end(Str sql, size_t start) {
    Str rest = str_slice(sql, start, sql.length);
    char first = rest.bytes[0];
    if (str_starts_with(rest, STR("--")))
        return offset_past(sql, STR("\n"), start);
    if (str_starts_with(rest, STR("/*")))
        return offset_past(sql, STR("*/"), start + 2);
    if (first == '\'' || first == '"' || first == '`')
        return offset_past(sql, str_slice(rest, 0, 1), start + 1);
    size_t end = start + 1;
    while (is_word_byte(first) && end < sql.length && is_word_byte(sql.bytes[end]))
        end++;
    return end;
}

bool sql_next_word(Str sql, size_t *offset, Str *word) {
    while (*offset < sql.length) {
        size_t start = *offset;
        char first = sql.bytes[start];
        *offset = token_end(sql, start);
        size_t quotes = (first == '"' || first == '`') && *offset > start + 1;
        *word = str_slice(sql, start + quotes, *offset - quotes);
        if (quotes || is_word_byte(first))
            return true;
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

bool words_include(Str sql, Str name) {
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

// A trigger's body has semicolons of its own, and ends in END.
static bool is_unfinished_trigger(Str sql) {
    bool is_trigger = sql_starts_with(sql, "CREATE") && words_include(sql, STR("TRIGGER"));
    Str last = STR("");
    Str word;
    for (size_t offset = 0; is_trigger && sql_next_word(sql, &offset, &word);)
        last = word;
    return is_trigger && !sql_word_is(last, "END");
}

bool sql_next_statement(Str script, size_t *offset, Str *statement) {
    for (size_t start = *offset; *offset < script.length;) {
        bool is_semicolon = script.bytes[*offset] == ';';
        *offset = token_end(script, *offset);
        *statement = str_slice(script, start, *offset - is_semicolon);
        if (*offset < script.length && (!is_semicolon || is_unfinished_trigger(*statement)))
            continue;
        size_t inside = 0;
        Str word;
        if (sql_next_word(*statement, &inside, &word))
            return true;
        start = *offset;
    }
    return false;
}
