// Snowflake's operations on text. Its regular expressions are documented as POSIX's extended ones, so only
// those are sent that mean the same there.
#include "dialects/snowflake/snowflake.h"

#include "dialects/ansi/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    CODE_DIGITS = 8 // after \U
};

// Appends what follows a backslash at `*at`, and steps past it. POSIX has no escapes between brackets.
static bool add_escape(Text *out, const char **at, bool in_set) {
    char letter = *(*at)++;
    if (letter == 'U') {
        int32_t rune = (int32_t)strtol(str_copy(out->arena, (Str){*at, CODE_DIGITS}).bytes, NULL, 16);
        *at += CODE_DIGITS;
        text_add_rune(out, rune);
        return rune != 0;
    }
    if (strchr("tnr", letter))
        text_add(out, letter == 't' ? "\t" : letter == 'n' ? "\n" : "\r");
    else
        text_printf(out, in_set ? "%c" : "\\%c", letter);
    return !in_set || strchr("tnr.:=-", letter);
}

// Respells one of PostgreSQL's patterns, which are POSIX's with more escapes and more kinds of group.
static bool add_posix(Text *out, const char *at) {
    bool in_set = false;
    bool has_hyphen = false; // which is plain only at the end of its set
    while (*at) {
        char byte = *at++;
        if (byte == '\\' && in_set && *at == '-' && at[1] != '-' && at[-2] != '-') {
            has_hyphen = true;
            at++;
        } else if (byte == '\\') {
            if ((in_set && *at == '-') || !add_escape(out, &at, in_set))
                return false;
        } else if (!in_set && byte == '(' && *at == '?') {
            if (at[1] != ':')
                return false;
            text_add_byte(out, '(');
            at += strlen("?:");
        } else {
            text_add(out, byte == ']' && has_hyphen ? "-" : "");
            text_add_byte(out, byte);
            in_set = in_set ? byte != ']' : byte == '[';
            has_hyphen &= in_set;
        }
    }
    return true;
}

// `format` has a %s for the pattern.
static const Sql *literal(const Call *call, const Regex *regex, const char *format) {
    Arena *arena = call->writer->arena;
    Text printed = {arena};
    Text posix = {arena};
    if (!regex_print(&printed, regex, SYNTAX_ARE) || !add_posix(&posix, text_str(&printed).bytes))
        return ansi_regex(call, NULL, SYNTAX_ARE);
    return sql_text(call->writer, str_of(arena_printf(arena, format, text_str(&posix).bytes)));
}

// REGEXP_LIKE wants the whole text to match.
static const Sql *build_search(const Call *call) {
    const Regex *regex = re2_for_any_match(call->writer->arena, ansi_regex_plain(call));
    return SQL(call->writer, "regexp_like($0, $1, 's')", call->args.items[0],
               literal(call, regex, ".*(%s).*"));
}

// Whether the first match is also the longest, which POSIX prefers.
static bool has_one_reading(const Regex *regex) {
    bool is_run = regex->kind == REGEX_REPEAT && !regex->lazy && regex->parts.items[0]->kind == REGEX_SET;
    return !regex->may_be_empty && !(regex->kinds & ASSERTION_BITS) && (regex->is_rigid || is_run);
}

static const Sql *build_replace(const Call *call) {
    Substitution substitution = ansi_substitution(call, SYNTAX_RE2);
    Str template = text_str(&substitution.template);
    bool is_exact =
        substitution.regex && has_one_reading(substitution.regex) && str_find(template, STR("\\"), 0) < 0;
    return SQL(call->writer, "regexp_replace($0, $1, $2, 1, $3, 's')", call->args.items[0],
               literal(call, is_exact ? substitution.regex : NULL, "%s"), sql_text(call->writer, template),
               sql_integer(call->writer, !substitution.is_global));
}

const Rule snowflake_text[] = {
    {OP_LENGTH, "length($0)"},
    {OP_FIND, "position($1, $0) - 1"},
    {OP_STARTS_WITH, "startswith($0, $1)"},
    {OP_ENDS_WITH, "endswith($0, $1)"},
    {OP_UPPER, .build = portable_upper},
    {OP_LOWER, SIMPLE_LOWER("$0")},
    {OP_REPEAT, "repeat($0, greatest($1, 0))"},
    {OP_REVERSE, "reverse($0)"},
    {OP_REGEX_SEARCH, .build = build_search},
    {OP_REGEX_REPLACE, .build = build_replace},
    {0},
};
