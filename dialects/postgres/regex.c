// PostgreSQL's regular expressions. They prefer the longest match, so wherever it shows which match is
// found, the pattern is first made unambiguous.
#include "dialects/ansi/text.h"
#include "dialects/postgres/postgres.h"

static const Sql *unambiguous(const Call *call, const Regex *regex) {
    Arena *arena = call->writer->arena;
    return ansi_regex(call, regex_make_unambiguous(arena, regex_spell_out(arena, regex, ASSERTION_BITS)),
                      SYNTAX_ARE);
}

static const Regex *unless_empty(const Regex *regex) {
    return regex && !regex->may_be_empty ? regex : NULL;
}

// LIKE is several times faster, so it goes first.
static const Sql *build_search(const Call *call) {
    const Regex *regex = ansi_regex_plain(call);
    bool is_exact;
    const Sql *outline = ansi_like_outline(call, regex, &is_exact);
    const char *pattern = is_exact ? "$0 LIKE $2" : "$0 LIKE $2 AND $0 ~ $1";
    const Sql *printed = ansi_regex(call, regex, SYNTAX_ARE);
    return outline ? SQL(call->writer, pattern, call->args.items[0], printed, outline)
                   : SQL(call->writer, "$0 ~ $1", call->args.items[0], printed);
}

static const Sql *build_extract(const Call *call) {
    return SQL(call->writer, "(regexp_match($0, $1))[1]", call->args.items[0],
               unambiguous(call, ansi_regex_capturing(call)));
}

static const Sql *build_replace(const Call *call) {
    Substitution substitution = ansi_substitution(call, SYNTAX_ARE);
    return SQL(call->writer,
               substitution.is_global ? "regexp_replace($0, $1, $2, 'g')" : "regexp_replace($0, $1, $2)",
               call->args.items[0], unambiguous(call, substitution.regex),
               sql_text(call->writer, text_str(&substitution.template)));
}

static const Sql *build_find_all(const Call *call) {
    return SQL(call->writer,
               "CASE WHEN $0 IS NOT NULL THEN ARRAY(SELECT coalesce(\"#\"[1], '') FROM regexp_matches($0, "
               "$1, 'g') AS \"#\") END",
               ansi_plain_operand(call), unambiguous(call, unless_empty(ansi_regex_capturing(call))));
}

static const Sql *build_split(const Call *call) {
    const Regex *regex = unless_empty(ansi_regex_plain(call));
    return SQL(call->writer, "regexp_split_to_array($0, $1)", call->args.items[0], unambiguous(call, regex));
}

const Rule postgres_regex[] = {
    {OP_REGEX_SEARCH, .build = build_search},   {OP_REGEX_EXTRACT, .build = build_extract},
    {OP_REGEX_REPLACE, .build = build_replace}, {OP_REGEX_FIND_ALL, .build = build_find_all},
    {OP_REGEX_SPLIT, .build = build_split},     {0},
};
