// PostgreSQL's operations on text.
#include "dialects/ansi/text.h"
#include "dialects/postgres/postgres.h"

#define ROUND_TRIPS(digits) "CAST(to_char($0, '9." digits "EEEE') AS $f) = $0"
#define SCIENTIFIC(digits) "regexp_replace(ltrim(to_char($0, '9." digits "EEEE')), '[.]?0*e', 'e')"
#define SHORTER(digits) "WHEN " ROUND_TRIPS(digits) " THEN " SCIENTIFIC(digits) " "

// PostgreSQL's shortest digits are Python's, except that it turns to an exponent at 1e15 rather than 1e16,
// and passes over digits that lie exactly between two floats, as those of 1e23 do.
#define FLOAT_REPR                                                                                           \
    "CASE WHEN abs($0) < 1e15 THEN CAST($0 AS $t) || CASE WHEN $0 = trunc($0) THEN '.0' ELSE '' END "        \
    "WHEN abs($0) < 1e16 THEN CAST(round(CAST(CAST($0 AS $t) AS NUMERIC), 1) AS $t) "                        \
    "WHEN abs($0) > 1e300 THEN replace(CAST($0 AS $t), 'Infinity', 'inf') " SHORTER("99999999999999")        \
        SHORTER("999999999999999") "ELSE CAST($0 AS $t) END"

// ICU's collations map one character to several, and by context. The C library's map one to one, and
// differ from Arrow only in leaving the sharp s alone.
#define UPPER(text) "replace(upper(" text " COLLATE \"C.utf8\"), 'ß', 'ẞ')"
#define LOWER(text) "lower(" text " COLLATE \"C.utf8\")"

// Joins what `formula` makes of each piece of $0, which it calls "#".
#define FOR_EACH(pieces, formula)                                                                            \
    "coalesce((SELECT string_agg(" formula ", '' ORDER BY \"##\") FROM " pieces                              \
    " WITH ORDINALITY AS \"#\"(\"#\", \"##\")) COLLATE \"default\", $0)"
#define CHARACTERS "string_to_table($0, NULL)"

// `initcap` takes a digit for part of a word, and serves for ASCII text in which no letter follows one.
static const Sql *build_title(const Call *call) {
    Writer *writer = call->writer;
    const Regex *cased = regex_parse(writer->arena, STR(RE2_PREFIX "[" CASED_CHARACTERS "]")).root;
    const Sql *starts = ansi_regex(call, regex_look(writer->arena, REGEX_BEHIND, true, cased), SYNTAX_ARE);
    return SQL(writer,
               "CASE WHEN $0 !~ '[^ -~]|[0-9][A-Za-z]' THEN initcap($0 COLLATE \"C\") COLLATE \"default\" "
               "ELSE " FOR_EACH("regexp_split_to_table($0, $1)",
                                UPPER("left(\"#\", 1)") " || " LOWER("substr(\"#\", 2)")) " END",
               ansi_plain_operand(call), starts);
}

static const Sql *build_swap_case(const Call *call) {
    return SQL(
        call->writer,
        FOR_EACH(CHARACTERS, "CASE WHEN \"#\" ~ $1 THEN \"#\" WHEN " LOWER("\"#\"") " = \"#\" THEN " UPPER(
                                 "\"#\"") " ELSE " LOWER("\"#\"") " END"),
        ansi_plain_operand(call), ansi_fixed_regex(call, "\\p{Lt}", SYNTAX_ARE));
}

static const Sql *build_translate(const Call *call) {
    return ansi_translate(call, SYNTAX_ARE,
                          "CASE WHEN $0 ~ $1 THEN " FOR_EACH(
                              CHARACTERS, "coalesce((ARRAY[$3])[strpos($2, \"#\")], \"#\")") " ELSE $0 END");
}

static bool seeks_plain_text(const Call *call) {
    const Datum *sought = call_constant(call, 1);
    for (size_t i = 0; sought && i < sought->text.length; i++) {
        if (!like_is_plain(sought->text.bytes[i]))
            return false;
    }
    return sought;
}

const Rule postgres_text[] = {
    // The planner has statistics for LIKE.
    {OP_STARTS_WITH, "$0 LIKE $1 || '%'", .when = seeks_plain_text},
    {OP_ENDS_WITH, "$0 LIKE '%' || $1", .when = seeks_plain_text},
    {OP_TO_TEXT, FLOAT_REPR, TYPE_FLOAT},
    {OP_TO_TEXT, "replace(to_char($0, 'YYYY-MM-DD HH24:MI:SS.US'), '.000000', '')", TYPE_TIMESTAMP},
    {OP_UPPER, UPPER("$0") " COLLATE \"default\""},
    {OP_LOWER, LOWER("$0") " COLLATE \"default\""},
    {OP_TITLE, .build = build_title},
    {OP_SWAP_CASE, .build = build_swap_case},
    {OP_FULL_UPPER, "upper($0 COLLATE \"und-x-icu\") COLLATE \"default\""},
    {OP_FULL_LOWER, "lower($0 COLLATE \"und-x-icu\") COLLATE \"default\""},
    // The function behind NORMALIZE takes the form as text and not as a keyword.
    {OP_NORMALIZE, "pg_catalog.normalize($0, $1)"},
    {OP_TRANSLATE, .build = build_translate},
    {OP_REVERSE, "reverse($0)"},
    {OP_SPLIT, "CASE WHEN $0 = '' THEN ARRAY[''] ELSE string_to_array($0, $1) END", .flags = NEEDS_KNOWN},
    {0},
};
