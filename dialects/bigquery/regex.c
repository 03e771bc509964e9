// BigQuery's regular expressions, which are RE2's.
#include "dialects/ansi/text.h"
#include "dialects/bigquery/bigquery.h"

static const Sql *literal(const Call *call, const Regex *regex) {
    return ansi_regex(call, regex, SYNTAX_RE2);
}

// For a function that matches again and again. BigQuery does not say what follows an empty match, nor that a
// later match sees the text before it.
static const Regex *for_each_match(const Regex *regex) {
    return regex && !regex->may_be_empty && !regex->loops_empty && !(regex->kinds & BACKWARD_BITS) ? regex
                                                                                                   : NULL;
}

static const Sql *build_search(const Call *call) {
    const Regex *regex = re2_for_any_match(call->writer->arena, ansi_regex_plain(call));
    return SQL(call->writer, "regexp_contains($0, $1)", call->args.items[0], literal(call, regex));
}

static const Sql *build_extract(const Call *call) {
    const Regex *regex = re2_for_one_match(call->writer->arena, ansi_regex_capturing(call));
    return SQL(call->writer, "regexp_extract($0, $1)", call->args.items[0], literal(call, regex));
}

static const Sql *build_replace(const Call *call) {
    Substitution substitution = ansi_substitution(call, SYNTAX_RE2);
    re2_keep_final_newline(call->writer->arena, &substitution);
    substitution_make_global(call->writer->arena, &substitution);
    return SQL(call->writer, "regexp_replace($0, $1, $2)", call->args.items[0],
               literal(call, substitution.regex), sql_text(call->writer, text_str(&substitution.template)));
}

static const Sql *build_find_all(const Call *call) {
    return SQL(call->writer, EACH_ITEM("regexp_extract_all($0, $1)", "coalesce(_item, '')", ""),
               ansi_plain_operand(call), literal(call, for_each_match(ansi_regex_capturing(call))));
}

// Each match becomes a character that Unicode keeps out of text.
static const Sql *build_split(const Call *call) {
    Writer *writer = call->writer;
    const Sql *text = call->args.items[0];
    const Sql *parts = SQL(writer, "split(regexp_replace($0, $1, '\\uFFFF'), '\\uFFFF')", text,
                           literal(call, for_each_match(ansi_regex_plain(call))));
    return portable_only_if(call, SQL(writer, "strpos($0, '\\uFFFF') = 0", text), parts,
                            "text holds the character U+FFFF");
}

const Rule bigquery_regex[] = {
    {OP_REGEX_SEARCH, .build = build_search},
    {OP_REGEX_EXTRACT, .build = build_extract},
    {OP_REGEX_REPLACE, .build = build_replace},
    {OP_REGEX_FIND_ALL, .build = build_find_all, .flags = NEEDS_KNOWN},
    {OP_REGEX_SPLIT, .build = build_split},
    {0},
};
