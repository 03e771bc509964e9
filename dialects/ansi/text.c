// Operations on text that most engines spell alike.
#include "dialects/ansi/text.h"

#include "compiler/base/unicode.h"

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

const Sql *ansi_normalize(const Call *call) {
    static const char *const forms[] = {"NFC", "NFD", "NFKC", "NFKD"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (str_is(call->exprs.items[1]->constant.text, forms[i]))
            return SQL(call->writer, "normalize($0, $1)", call->args.items[0],
                       sql_atom(call->writer, str_of(forms[i])));
    }
    return sql_decline(call->writer, "there is no such normal form");
}

const Sql *ansi_plain_operand(const Call *call) {
    const Sql *operand = call->args.items[0];
    return operand->has_aggregate || operand->has_window ? sql_apart(call->writer, operand) : operand;
}

// The characters that become several are replaced first.
const Expr *ansi_full_upper(Ir *ir, Exprs operands) {
    Arena *scratch = arena_open_child(&ir_context(ir)->arena);
    Runes changing = runes_of_property(scratch, "Changes_When_Uppercased");
    Text from = {scratch};
    Exprs args = EXPRS(operands.items[0], NULL);
    for (size_t i = 0; i < changing.count; i++) {
        for (int32_t rune = changing.items[i].first; rune <= changing.items[i].last; rune++) {
            Text small = {scratch};
            Text capital = {scratch};
            text_add_rune(&small, rune);
            unicode_add_case(&capital, text_str(&small), LETTERS_UPPER);
            if (utf8_length(text_str(&capital)) == 1)
                continue;
            text_add_rune(&from, rune);
            PUSH(scratch, args, ir_text(ir, text_str(&capital)));
        }
    }
    args.items[1] = ir_text(ir, text_str(&from));
    const Expr *expanded = ir_call(ir, OP_TRANSLATE, args);
    arena_close_child(scratch);
    return IR(ir, UPPER, expanded);
}

// A sigma is final after a cased letter and before none, looking past accents and the like.
const Expr *ansi_full_lower(Ir *ir, Exprs operands) {
    Str final_sigma = STR(RE2_PREFIX "([^\\P{Cased}\\p{CI}]\\p{CI}*)Σ(\\p{CI}*(?:[^\\p{Cased}\\p{CI}]|$))");
    const Expr *text = operands.items[0];
    const Expr *marked =
        IR(ir, REGEX_REPLACE, text, ir_text(ir, final_sigma), ir_text(ir, STR("\\1ς\\2")), ir_int(ir, 0));
    marked = ir_if(ir, IR(ir, LESS, IR(ir, FIND, text, ir_text(ir, STR("Σ"))), ir_int(ir, 0)), text, marked);
    return IR(ir, LOWER, IR(ir, REPLACE, marked, ir_text(ir, STR("İ")), ir_text(ir, STR("i\u0307"))));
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
