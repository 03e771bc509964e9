// BigQuery's operations on text. Its `upper` and `lower` are Unicode's full mappings.
#include "dialects/ansi/text.h"
#include "dialects/bigquery/bigquery.h"

// Joins what `formula` makes of each match of $1 in $0.
#define EACH_MATCH(formula) "array_to_string(" EACH_ITEM("regexp_extract_all($0, $1)", formula, "") ", '')"

static const Sql *build_title(const Call *call) {
    const Sql *runs = ansi_fixed_regex(call, "[" CASED_CHARACTERS "]+|[^" CASED_CHARACTERS "]+", SYNTAX_RE2);
    return portable_if_one_to_one(
        call,
        SQL(call->writer, EACH_MATCH(SIMPLE_UPPER("left(_item, 1)") " || " SIMPLE_LOWER("substr(_item, 2)")),
            ansi_plain_operand(call), runs));
}

static const Sql *build_swap_case(const Call *call) {
    return portable_if_one_to_one(call, SQL(call->writer,
                                            EACH_MATCH("CASE WHEN regexp_contains(_item, $2) THEN _item "
                                                       "WHEN lower(_item) = _item THEN " SIMPLE_UPPER(
                                                           "_item") " ELSE " SIMPLE_LOWER("_item") " END"),
                                            ansi_plain_operand(call), sql_text(call->writer, STR("(?s).")),
                                            ansi_fixed_regex(call, "\\p{Lt}", SYNTAX_RE2)));
}

static const Sql *build_translate(const Call *call) {
    return ansi_translate(call, SYNTAX_RE2,
                          "CASE WHEN regexp_contains($0, $1) THEN array_to_string(" EACH_ITEM(
                              "split($0, '')", "coalesce([$3][SAFE_ORDINAL(strpos($2, _item))], _item)",
                              "") ", '') ELSE $0 END");
}

#define ROUND_TRIPS(digits) "WHEN SAFE_CAST(format('%." digits "g', $0) AS $f) = $0 THEN " digits " "

// CAST promises neither the fewest digits nor Python's layout.
static const Sql *build_float_text(const Call *call) {
    Writer *writer = call->writer;
    const Sql *value = call->args.items[0];
    const Sql *digits =
        SQL(writer, "CASE " ROUND_TRIPS("1") ROUND_TRIPS("15") ROUND_TRIPS("16") "ELSE 17 END", value);
    return SQL(writer,
               "CASE WHEN $0 = trunc($0) AND abs($0) < 1e16 THEN format('%.1f', $0) "
               "WHEN abs($0) >= 1e-4 AND abs($0) < 1e16 THEN format('%.*g', $1, $0) "
               "ELSE regexp_replace(format('%.*e', $1 - 1, $0), '[.]?0*e', 'e') END",
               value, digits);
}

const Rule bigquery_text[] = {
    {OP_TO_TEXT, .type = TYPE_FLOAT, .build = build_float_text},
    {OP_TO_TEXT, "replace(format_datetime('%E4Y-%m-%d %H:%M:%E6S', $0), '.000000', '')", TYPE_TIMESTAMP},
    {OP_LENGTH, "length($0)"},
    {OP_ENDS_WITH, "ends_with($0, $1)"},
    {OP_UPPER, .build = portable_upper},
    {OP_LOWER, SIMPLE_LOWER("$0")},
    {OP_TITLE, .build = build_title, .flags = NEEDS_KNOWN},
    {OP_SWAP_CASE, .build = build_swap_case, .flags = NEEDS_KNOWN},
    {OP_FULL_UPPER, "upper($0)"},
    {OP_FULL_LOWER, "lower($0)"},
    {OP_NORMALIZE, .build = ansi_normalize},
    {OP_TRANSLATE, .build = build_translate},
    {OP_REPEAT, "repeat($0, greatest($1, 0))"},
    {OP_REVERSE, "reverse($0)"},
    {OP_SPLIT, "split($0, $1)"},
    {0},
};
