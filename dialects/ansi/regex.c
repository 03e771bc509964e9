// Reads the operands of the operations on regular expressions, for a dialect to print.
#include "dialects/ansi/text.h"

#include <ctype.h>

enum {
    GROUP_DIGITS = 10,
    SHORTEST_OUTLINE = 3, // characters
};

const Sql *ansi_regex(const Call *call, const Regex *regex, RegexSyntax syntax) {
    Writer *writer = call->writer;
    Text printed = {writer->arena};
    if (regex_print(&printed, regex, syntax))
        return sql_text(writer, text_str(&printed));
    Str source = call->exprs.items[1]->constant.text;
    if (str_starts_with(source, STR(RE2_PREFIX)))
        source = str_slice(source, STR(RE2_PREFIX).length, source.length);
    return sql_decline(writer, "%s has no exact form of the regular expression \"%.*s\"",
                       writer->dialect->title, STR_ARGS(source));
}

const Sql *ansi_fixed_regex(const Call *call, const char *source, RegexSyntax syntax) {
    Arena *arena = call->writer->arena;
    return ansi_regex(call, regex_parse(arena, str_of(arena_printf(arena, RE2_PREFIX "%s", source))).root,
                      syntax);
}

static RegexPattern pattern_of(const Call *call) {
    return regex_parse(call->writer->arena, call->exprs.items[1]->constant.text);
}

const Regex *ansi_regex_plain(const Call *call) {
    return regex_keep_groups(call->writer->arena, pattern_of(call).root, NULL, 0);
}

const Regex *ansi_regex_capturing(const Call *call) {
    Arena *arena = call->writer->arena;
    size_t number = (size_t)call->exprs.items[2]->constant.integer;
    const Regex *regex = regex_keep_groups(arena, pattern_of(call).root, &number, 1);
    regex = number ? regex : regex_group(arena, regex, 1);
    // Engines disagree on how often a loop goes round when a pass takes nothing.
    return regex && !regex->loops_empty && regex->kinds & KIND_BIT(GROUP) ? regex : NULL;
}

bool like_is_plain(int32_t rune) {
    return rune >= ' ' && rune <= '~' && rune != '%' && rune != '_' && rune != '\\';
}

static bool is_plain_character(const Regex *item) {
    const RuneRange *range = item->first.items;
    return item->kind == REGEX_SET && item->first.count == 1 && range->first == range->last &&
           like_is_plain(range->first);
}

const Sql *ansi_like_outline(const Call *call, const Regex *regex, bool *is_exact) {
    Arena *arena = call->writer->arena;
    Regexes items = regex ? regex_items(arena, regex) : (Regexes){0};
    Text outline = {arena};
    size_t characters = 0;
    bool is_in_word = false;
    text_add(&outline, "%");
    for (size_t i = 0; i < items.count; i++) {
        bool is_plain = is_plain_character(items.items[i]);
        if (is_plain || is_in_word)
            text_add_byte(&outline, (char)(is_plain ? items.items[i]->first.items->first : '%'));
        characters += is_plain;
        is_in_word = is_plain;
    }
    text_add(&outline, is_in_word ? "%" : "");
    *is_exact = characters == items.count;
    return characters >= SHORTEST_OUTLINE ? sql_text(call->writer, text_str(&outline)) : NULL;
}

// RE2 passes over an empty match that touches the match before it. Python and PostgreSQL do not, and Python
// also looks for a longer match where it has just found an empty one.
static bool empty_matches_agree(Arena *arena, RegexPattern pattern, RegexSyntax syntax, bool deletes) {
    const Regex *root = pattern.root;
    if (!root->may_be_empty || (pattern.is_re2 && syntax == SYNTAX_RE2))
        return true;
    if (root->is_reluctant)
        return false;
    return (!pattern.is_re2 && syntax == SYNTAX_ARE) || deletes || !root->first.count ||
           regex_items(arena, root).items[0]->kind == REGEX_TEXT_START;
}

// The number of the group that the template names at `*at`, or -1 for plain text. Leaves `*at` on its last
// byte.
static int group_at(Str template, size_t *at) {
    if (template.bytes[*at] != '\\' || *at + 1 == template.length)
        return -1;
    char next = template.bytes[++*at];
    return isdigit((unsigned char)next) ? next - '0' : -1;
}

Substitution ansi_substitution(const Call *call, RegexSyntax syntax) {
    Arena *arena = call->writer->arena;
    RegexPattern pattern = pattern_of(call);
    Str template = call->exprs.items[2]->constant.text;
    int64_t limit = call->exprs.items[3]->constant.integer;
    Substitution result = {.template = {arena}, .is_global = limit <= 0};
    if (!pattern.root || limit > 1 || pattern.root->loops_empty ||
        (result.is_global && !empty_matches_agree(arena, pattern, syntax, !template.length)))
        return result;
    bool is_used[GROUP_DIGITS] = {0};
    for (size_t at = 0; at < template.length; at++) {
        int group = group_at(template, &at);
        is_used[group > 0 ? group : 0] = true;
    }
    size_t kept[GROUP_DIGITS];
    size_t renumbered[GROUP_DIGITS] = {0};
    for (size_t group = 1; group < GROUP_DIGITS && group <= pattern.groups.count; group++) {
        kept[result.groups] = group;
        result.groups += is_used[group];
        renumbered[group] = result.groups;
    }
    for (size_t at = 0; at < template.length; at++) {
        int group = group_at(template, &at);
        if (group < 0)
            text_repeat(&result.template, template.bytes[at], template.bytes[at] == '\\' ? 2 : 1);
        else if (group == 0)
            text_add(&result.template, syntax == SYNTAX_ARE ? "\\&" : "\\0");
        else if (renumbered[group])
            text_printf(&result.template, "\\%zu", renumbered[group]);
    }
    result.regex = regex_keep_groups(arena, pattern.root, kept, result.groups);
    return result;
}

void substitution_make_global(Arena *arena, Substitution *substitution) {
    const Regex *regex = substitution->regex;
    if (!regex || substitution->is_global)
        return;
    const Regex *rest = regex_group(arena, regex_parse(arena, STR("(?s).*")).root, ++substitution->groups);
    regex = regex_sequence(arena, REGEXES(regex, rest));
    bool uses_match = str_find(text_str(&substitution->template), STR("\\0"), 0) >= 0;
    bool is_exact = !uses_match && !regex->may_be_empty && substitution->groups < GROUP_DIGITS;
    substitution->regex = is_exact ? regex : NULL;
    substitution->is_global = true;
    text_printf(&substitution->template, "\\%zu", substitution->groups);
}

const Regex *re2_for_one_match(Arena *arena, const Regex *regex) {
    return regex_print(&(Text){arena}, regex, SYNTAX_RE2) ? regex : regex_take_surroundings(arena, regex);
}

const Regex *re2_for_any_match(Arena *arena, const Regex *regex) {
    if (!regex || regex->kind != REGEX_CHOICE)
        return re2_for_one_match(arena, regex);
    Regexes alternatives = {0};
    for (size_t i = 0; i < regex->parts.count; i++)
        PUSH(arena, alternatives, re2_for_any_match(arena, regex->parts.items[i]));
    return regex_choice(arena, alternatives);
}

void re2_keep_final_newline(Arena *arena, Substitution *substitution) {
    const Regex *regex = substitution->regex;
    if (!regex || regex->kind != REGEX_SEQUENCE || regex->may_be_empty || runes_have(regex->first, '\n') ||
        regex->parts.items[regex->parts.count - 1]->kind != REGEX_LAST_LINE_END ||
        substitution->groups == GROUP_DIGITS - 1 ||
        str_find(text_str(&substitution->template), STR("\\0"), 0) >= 0)
        return;
    const Regex *body = regex_sequence(arena, (Regexes){regex->parts.items, regex->parts.count - 1});
    const Regex *ending = regex_parse(arena, STR("\\n?\\Z")).root;
    substitution->groups++;
    substitution->regex =
        regex_sequence(arena, REGEXES(body, regex_group(arena, ending, substitution->groups)));
    text_printf(&substitution->template, "\\%zu", substitution->groups);
}
