// DuckDB's operations on text.
#include "dialects/ansi/text.h"
#include "dialects/duckdb/duckdb.h"

// Joins what `formula` makes of each piece of $0, which it calls "#".
#define FOR_EACH(pieces, formula)                                                                            \
    "coalesce(list_aggregate([" formula " FOR \"#\" IN " pieces "], 'string_agg', ''), $0)"
#define CHARACTERS "string_split($0, '')"

static const Sql *build_title(const Call *call) {
    const Sql *runs = ansi_fixed_regex(call, "[" CASED_CHARACTERS "]+|[^" CASED_CHARACTERS "]+", SYNTAX_RE2);
    return SQL(
        call->writer,
        FOR_EACH("regexp_extract_all($0, $1)", "upper(substr(\"#\", 1, 1)) || lower(substr(\"#\", 2))"),
        call->args.items[0], runs);
}

static const Sql *build_swap_case(const Call *call) {
    return SQL(call->writer,
               FOR_EACH(CHARACTERS, "CASE WHEN regexp_matches(\"#\", $1) THEN \"#\" "
                                    "WHEN lower(\"#\") = \"#\" THEN upper(\"#\") ELSE lower(\"#\") END"),
               call->args.items[0], ansi_fixed_regex(call, "\\p{Lt}", SYNTAX_RE2));
}

static const Sql *build_translate(const Call *call) {
    return ansi_translate(call, SYNTAX_RE2,
                          "CASE WHEN regexp_matches($0, $1) THEN " FOR_EACH(
                              CHARACTERS, "coalesce([$3][strpos($2, \"#\")], \"#\")") " ELSE $0 END");
}

static bool composes(const Call *call) {
    return str_is(call->exprs.items[1]->constant.text, "NFC");
}

const Rule duckdb_text[] = {
    {OP_TO_TEXT, "CAST($0 AS $t)", TYPE_FLOAT},
    {OP_TO_TEXT, "replace(strftime($0, '%Y-%m-%d %H:%M:%S.%f'), '.000000', '')", TYPE_TIMESTAMP},
    {OP_LENGTH, "length($0)", .flags = WIDE},
    {OP_ENDS_WITH, "ends_with($0, $1)"},
    {OP_UPPER, "upper($0)"},
    {OP_LOWER, "lower($0)"},
    {OP_TITLE, .build = build_title},
    {OP_SWAP_CASE, .build = build_swap_case},
    {OP_FULL_UPPER, .rewrite = ansi_full_upper},
    {OP_FULL_LOWER, .rewrite = ansi_full_lower},
    {OP_NORMALIZE, "nfc_normalize($0)", .when = composes},
    {OP_TRANSLATE, .build = build_translate},
    // `reverse` keeps a letter and its combining marks together.
    {OP_REVERSE,
     "coalesce(list_aggregate(list_reverse(regexp_extract_all($0, '(?s).')), 'string_agg', ''), $0)"},
    {OP_SPLIT, "string_split($0, $1)", .flags = NEEDS_KNOWN},
    {0},
};
