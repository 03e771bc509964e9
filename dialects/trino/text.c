// Trino's operations on text.
#include "dialects/ansi/text.h"
#include "dialects/trino/trino.h"

// Java differs from Arrow only in leaving the sharp s alone.
#define UPPER(text) "replace(upper(" text "), 'ß', 'ẞ')"
// Replaces each match of $1 by a formula of its groups, which are "#"[1] and so on.
#define EACH_MATCH(regex, formula) "regexp_replace($0, " regex ", \"#\" -> " formula ")"
#define MATCH "\"#\"[1]"

static const Sql *build_title(const Call *call) {
    const Sql *word =
        ansi_fixed_regex(call, "([" CASED_CHARACTERS "])([" CASED_CHARACTERS "]*)", SYNTAX_PCRE);
    return SQL(call->writer, EACH_MATCH("$1", UPPER(MATCH) " || lower(\"#\"[2])"), call->args.items[0], word);
}

static const Sql *build_swap_case(const Call *call) {
    return SQL(call->writer,
               EACH_MATCH("$1", "CASE WHEN lower(" MATCH ") = " MATCH
                                " THEN " UPPER(MATCH) " ELSE lower(" MATCH ") END"),
               call->args.items[0], ansi_fixed_regex(call, "(\\P{Lt})", SYNTAX_PCRE));
}

static const Sql *build_translate(const Call *call) {
    return ansi_translate(call, SYNTAX_PCRE,
                          EACH_MATCH("'(' || $1 || ')'", "element_at(ARRAY[$3], strpos($2, " MATCH "))"));
}

#define ROUND_TRIPS(digits)                                                                                  \
    "WHEN TRY_CAST(format('%." digits "e', $0) AS $f) = $0 THEN format('%." digits "e', $0) "

// Java's digits always read back as the float, but are not always the fewest that do.
static const Sql *build_float_text(const Call *call) {
    Writer *writer = call->writer;
    const Sql *value = call->args.items[0];
    const Sql *digits = SQL(
        writer, "CASE " ROUND_TRIPS("0") ROUND_TRIPS("14") ROUND_TRIPS("15") "ELSE format('%.16e', $0) END",
        value);
    return SQL(writer,
               "CASE WHEN is_infinite($0) THEN replace(CAST($0 AS $t), 'Infinity', 'inf') WHEN $0 = 0 THEN "
               "format('%.1f', $0) "
               "WHEN abs($0) >= 1e-4 AND abs($0) < 1e16 THEN regexp_replace(CAST(CAST($1 AS DECIMAL(38, 20)) "
               "AS $t), '(?<=[0-9])0*$') "
               "WHEN $0 IS NOT NULL THEN regexp_replace($1, '[.]?0*e', 'e') END",
               value, digits);
}

const Rule trino_text[] = {
    {OP_TO_TEXT, .type = TYPE_FLOAT, .build = build_float_text},
    {OP_TO_TEXT, "replace(CAST($0 AS $t), '.000000')", TYPE_TIMESTAMP},
    {OP_LENGTH, "length($0)", .flags = WIDE},
    {OP_ENDS_WITH, "starts_with(reverse($0), reverse($1))"},
    {OP_UPPER, UPPER("$0")},
    {OP_LOWER, "lower($0)"},
    {OP_TITLE, .build = build_title},
    {OP_SWAP_CASE, .build = build_swap_case},
    {OP_FULL_UPPER, .rewrite = ansi_full_upper},
    {OP_FULL_LOWER, .rewrite = ansi_full_lower},
    {OP_NORMALIZE, .build = ansi_normalize},
    {OP_TRANSLATE, .build = build_translate},
    // `repeat` makes an array, and padding must not be empty.
    {OP_REPEAT, "rpad('', length($0) * greatest($1, 0), coalesce(nullif($0, ''), ' '))"},
    {OP_REVERSE, "reverse($0)"},
    {OP_SPLIT, "split($0, $1)"},
    {0},
};
