// Trino's regular expressions, in its default library, Joni. It backtracks as Python does, and reads PCRE's
// syntax but for references to groups.
#include "dialects/ansi/text.h"
#include "dialects/trino/trino.h"

#include <ctype.h>

// Joni lets a group within a lookbehind be neither captured nor atomic.
static bool is_supported(const Regex *regex) {
    unsigned behind = KIND_BIT(GROUP) | KIND_BIT(ATOMIC) | KIND_BIT(AHEAD);
    if (regex->kinds & KIND_BIT(REFERENCE) || (regex->kind == REGEX_BEHIND && regex->kinds & behind))
        return false;
    for (size_t i = 0; regex->kinds & KIND_BIT(BEHIND) && i < regex->parts.count; i++) {
        if (!is_supported(regex->parts.items[i]))
            return false;
    }
    return true;
}

static const Sql *literal(const Call *call, const Regex *regex) {
    return ansi_regex(call, regex && is_supported(regex) ? regex : NULL, SYNTAX_PCRE);
}

static const Regex *unless_empty(const Regex *regex) {
    return regex && !regex->may_be_empty ? regex : NULL;
}

static const Sql *build_search(const Call *call) {
    return SQL(call->writer, "regexp_like($0, $1)", call->args.items[0],
               literal(call, ansi_regex_plain(call)));
}

static const Sql *build_extract(const Call *call) {
    return SQL(call->writer, "regexp_extract($0, $1, 1)", call->args.items[0],
               literal(call, ansi_regex_capturing(call)));
}

// Java's template has $1 for a group, and would take a digit after that for a part of it.
static void add_template(Text *out, Str template) {
    for (size_t at = 0; at < template.length; at++) {
        bool is_escape = template.bytes[at] == '\\';
        char byte = template.bytes[at += is_escape];
        bool is_digit = isdigit((unsigned char)byte);
        if (is_digit || byte == '\\' || byte == '$')
            text_add_byte(out, is_escape && is_digit ? '$' : '\\');
        text_add_byte(out, byte);
    }
}

static const Sql *build_replace(const Call *call) {
    Arena *arena = call->writer->arena;
    Substitution substitution = ansi_substitution(call, SYNTAX_PCRE);
    substitution_make_global(arena, &substitution);
    Text template = {arena};
    add_template(&template, text_str(&substitution.template));
    return SQL(call->writer, "regexp_replace($0, $1, $2)", call->args.items[0],
               literal(call, substitution.regex), sql_text(call->writer, text_str(&template)));
}

static const Sql *build_find_all(const Call *call) {
    return SQL(call->writer, "transform(regexp_extract_all($0, $1, 1), \"#\" -> coalesce(\"#\", ''))",
               call->args.items[0], literal(call, unless_empty(ansi_regex_capturing(call))));
}

static const Sql *build_split(const Call *call) {
    return SQL(call->writer, "regexp_split($0, $1)", call->args.items[0],
               literal(call, unless_empty(ansi_regex_plain(call))));
}

const Rule trino_regex[] = {
    {OP_REGEX_SEARCH, .build = build_search},   {OP_REGEX_EXTRACT, .build = build_extract},
    {OP_REGEX_REPLACE, .build = build_replace}, {OP_REGEX_FIND_ALL, .build = build_find_all},
    {OP_REGEX_SPLIT, .build = build_split},     {0},
};
