// Operations on text that most engines spell alike.
#include "dialects/ansi/text.h"

// In pairs, so that hoisting sees how deeply a long chain nests.
static const Sql *build_concat(const Call *call) {
    const Sql *joined = call->args.items[0];
    for (size_t i = 1; i < call->args.count; i++)
        joined = SQL(call->writer, "$0 || $1", joined, call->args.items[i]);
    return joined;
}

static const Sql *build_substring(const Call *call) {
    return SQL(call->writer, "substr($0, $1, $2)", call->args.items[0], ansi_count(call, 1, 1),
               ansi_count(call, 2, 0));
}

static const Sql *build_repeat(const Call *call) {
    return SQL(call->writer, "repeat($0, $1)", call->args.items[0], ansi_count(call, 1, 0));
}

const Sql *ansi_translate(const Call *call, RegexSyntax syntax, const char *pattern) {
    Writer *writer = call->writer;
    Str from = call->exprs.items[1]->constant.text;
    Text kept = {writer->arena};
    Text dropped = {writer->arena};
    Text singles = {writer->arena};
    Runes seen = {0};
    Sqls replacements = {0};
    for (size_t at = 0, operand = 2; at < from.length; operand++) {
        int32_t rune = utf8_next(from, &at);
        if (runes_have(seen, rune))
            continue;
        seen = runes_union(writer->arena, seen, runes_between(writer->arena, rune, rune));
        Str replacement = operand < call->exprs.count ? call->exprs.items[operand]->constant.text : STR("");
        text_add_rune(replacement.length ? &kept : &dropped, rune);
        text_add_str(&singles, replacement);
        if (replacement.length)
            PUSH(writer->arena, replacements, call->args.items[operand]);
    }
    const Sql *text = call->args.items[0];
    Str joined = text_str(&singles);
    text_add_str(&kept, text_str(&dropped));
    const Sql *characters = sql_text(writer, text_str(&kept));
    if (utf8_length(joined) == replacements.count)
        return SQL(writer, "translate($0, $1, $2)", text, characters, sql_text(writer, joined));
    for (size_t i = utf8_length(text_str(&dropped)); i > 0; i--)
        PUSH(writer->arena, replacements, sql_text(writer, STR("")));
    return SQL(writer, pattern, ansi_plain_operand(call),
               ansi_regex(call, regex_set(writer->arena, seen), syntax), characters,
               sql_commas(writer, replacements));
}

const Sql *ansi_plain_operand(const Call *call) {
    const Sql *operand = call->args.items[0];
    return operand->has_aggregate || operand->has_window ? sql_apart(call->writer, operand) : operand;
}

const Rule ansi_text[] = {
    {OP_TO_TEXT, "CASE $0 WHEN TRUE THEN 'True' WHEN FALSE THEN 'False' END", TYPE_BOOL},
    {OP_TO_TEXT, "CAST($0 AS $t)", TYPE_INT},
    {OP_TO_TEXT, "CAST($0 AS $t)", TYPE_DECIMAL},
    {OP_TO_TEXT, "CAST($0 AS $t)", TYPE_OPAQUE},
    {OP_CONCAT, .build = build_concat},
    {OP_LENGTH, "char_length($0)"},
    {OP_SUBSTRING, .build = build_substring},
    {OP_FIND, "strpos($0, $1) - 1"},
    {OP_STARTS_WITH, "starts_with($0, $1)"},
    {OP_ENDS_WITH, "right($0, char_length($1)) = $1"},
    {OP_REPLACE, "replace($0, $1, $2)"},
    {OP_STRIP_LEFT, "ltrim($0, $1)"},
    {OP_STRIP_RIGHT, "rtrim($0, $1)"},
    {OP_REPEAT, .build = build_repeat},
    {0},
};
