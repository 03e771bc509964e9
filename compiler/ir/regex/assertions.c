// Restates groups and assertions for engines that lack some of them.
#include "compiler/ir/regex/regex.h"

static const Regex *keep_groups(Arena *arena, const Regex *regex, const size_t *numbers, size_t count) {
    if (!(regex->kinds & KIND_BIT(GROUP)))
        return regex;
    Regexes parts = {0};
    for (size_t i = 0; i < regex->parts.count; i++)
        PUSH(arena, parts, keep_groups(arena, regex->parts.items[i], numbers, count));
    if (regex->kind != REGEX_GROUP)
        return regex_with_parts(arena, regex, parts);
    for (size_t i = 0; i < count; i++) {
        if (numbers[i] == regex->number)
            return regex_group(arena, parts.items[0], i + 1);
    }
    return parts.items[0];
}

const Regex *regex_keep_groups(Arena *arena, const Regex *regex, const size_t *numbers, size_t count) {
    return regex && !(regex->kinds & KIND_BIT(REFERENCE)) ? keep_groups(arena, regex, numbers, count) : NULL;
}

static const Regex *look_at(Arena *arena, RegexKind kind, bool negated, Runes runes) {
    return regex_look(arena, kind, negated, regex_set(arena, runes));
}

// Whether every match ends with one of `runes`.
static bool ends_within(const Regex *regex, Runes runes) {
    if (regex->may_be_empty)
        return false;
    if (regex->kind == REGEX_SET)
        return runes_include(runes, regex->first);
    for (size_t i = regex->parts.count; i-- > 0;) {
        const Regex *part = regex->parts.items[i];
        bool is_optional = part->kind == REGEX_REPEAT && part->least == 0;
        if (!ends_within(is_optional ? part->parts.items[0] : part, runes))
            return false;
        if (regex->kind == REGEX_SEQUENCE && !is_optional)
            break;
    }
    return true;
}

// Next to what is surely part of a word, only the other side needs a look. Either neighbour may be NULL.
static const Regex *spell_boundary(Arena *arena, const Regex *node, const Regex *before, const Regex *after) {
    Runes word = node->word;
    if (after && !after->may_be_empty && runes_include(word, after->first))
        return look_at(arena, REGEX_BEHIND, !node->negated, word);
    const Regex *leaving = look_at(arena, REGEX_AHEAD, !node->negated, word);
    if (before && ends_within(before, word))
        return leaving;
    const Regex *entering = look_at(arena, REGEX_AHEAD, node->negated, word);
    return regex_choice(
        arena, REGEXES(regex_sequence(arena, REGEXES(look_at(arena, REGEX_BEHIND, false, word), leaving)),
                       regex_sequence(arena, REGEXES(look_at(arena, REGEX_BEHIND, true, word), entering))));
}

// Whether it ends in a repeat that takes any newline in its way.
static bool swallows_newlines(const Regex *regex) {
    if (regex->kind == REGEX_GROUP || regex->kind == REGEX_SEQUENCE)
        return regex->parts.count && swallows_newlines(regex->parts.items[regex->parts.count - 1]);
    return regex->kind == REGEX_REPEAT && !regex->lazy && regex->most == REGEX_UNLIMITED &&
           regex->parts.items[0]->kind == REGEX_SET && runes_have(regex->first, '\n');
}

static const Regex *spell_assertion(Arena *arena, const Regex *node, const Regex *before, const Regex *after,
                                    bool is_last) {
    Runes newline = runes_of_pairs(arena, "\n\n");
    if (node->kind == REGEX_BOUNDARY)
        return spell_boundary(arena, node, before, after);
    if (node->kind != REGEX_LAST_LINE_END)
        return look_at(arena, node->kind == REGEX_LINE_START ? REGEX_BEHIND : REGEX_AHEAD, true,
                       runes_complement(arena, newline));
    const Regex *end = regex_new(arena, (Regex){REGEX_TEXT_END});
    if (is_last && before && swallows_newlines(before))
        return end;
    const Regex *final_newline = regex_repeat(arena, regex_set(arena, newline), 0, 1, false);
    return regex_look(arena, REGEX_AHEAD, false, regex_sequence(arena, REGEXES(final_newline, end)));
}

// `is_last` says that nothing in the pattern follows `regex`.
static const Regex *spell_out(Arena *arena, const Regex *regex, unsigned kinds, bool is_last) {
    if (!(regex->kinds & kinds))
        return regex;
    if (!regex->parts.count)
        return spell_assertion(arena, regex, NULL, NULL, is_last);
    Regexes old = regex->parts;
    Regexes parts = {0};
    for (size_t i = 0; i < old.count; i++) {
        const Regex *part = old.items[i];
        bool is_final = i + 1 == old.count;
        bool ends = is_last && (regex->kind == REGEX_CHOICE || regex->kind == REGEX_GROUP ||
                                (regex->kind == REGEX_SEQUENCE && is_final));
        if (regex->kind == REGEX_SEQUENCE && 1U << part->kind & kinds)
            part = spell_assertion(arena, part, i ? regex_sequence(arena, (Regexes){old.items, i}) : NULL,
                                   is_final ? NULL : old.items[i + 1], ends);
        PUSH(arena, parts, spell_out(arena, part, kinds, ends));
    }
    return regex_with_parts(arena, regex, parts);
}

const Regex *regex_spell_out(Arena *arena, const Regex *regex, unsigned kinds) {
    kinds &= ~(KIND_BIT(LINE_START) - 1);
    return regex ? spell_out(arena, regex, kinds, true) : NULL;
}

// The text that `look` looks at, or `look` itself if that cannot be said.
static const Regex *take_look(Arena *arena, const Regex *look) {
    const Regex *part = look->parts.items[0];
    if (!look->negated)
        return look->kind == REGEX_AHEAD || part->is_rigid ? part : look;
    if (part->kind != REGEX_SET)
        return look;
    const Regex *edge =
        regex_new(arena, (Regex){look->kind == REGEX_AHEAD ? REGEX_TEXT_END : REGEX_TEXT_START});
    return regex_choice(arena, REGEXES(edge, regex_set(arena, runes_complement(arena, part->first))));
}

static const Regex *with_item(Arena *arena, Regexes items, size_t index, const Regex *item) {
    Regexes changed = {arena_copy(arena, items.items, items.count * sizeof(Regex *)), items.count};
    changed.items[index] = item;
    return regex_sequence(arena, changed);
}

// Handles the end at which `kind` looks. Alternatives that looked behind by different amounts would change
// their order, so only those that look ahead are entered.
static const Regex *take_end(Arena *arena, const Regex *regex, RegexKind kind) {
    if (regex->kind == kind)
        return take_look(arena, regex);
    if (!(regex->kinds & 1U << kind))
        return regex;
    if (regex->kind == REGEX_CHOICE && kind == REGEX_AHEAD) {
        Regexes parts = {0};
        for (size_t i = 0; i < regex->parts.count; i++)
            PUSH(arena, parts, take_end(arena, regex->parts.items[i], kind));
        return regex_choice(arena, parts);
    }
    if (regex->kind != REGEX_SEQUENCE && regex->kind != REGEX_GROUP)
        return regex;
    Regexes items = regex_items(arena, regex->kind == REGEX_GROUP ? regex->parts.items[0] : regex);
    size_t index = kind == REGEX_AHEAD ? items.count - 1 : 0;
    if (regex->kind == REGEX_SEQUENCE)
        return with_item(arena, items, index, take_end(arena, items.items[index], kind));
    if (items.items[index]->kind != kind)
        return regex;
    // What is looked at must stay outside the group.
    const Regex *taken = take_look(arena, items.items[index]);
    const Regex *group = regex_group(
        arena, with_item(arena, items, index, regex_sequence(arena, (Regexes){0})), regex->number);
    return regex_sequence(arena, kind == REGEX_AHEAD ? REGEXES(group, taken) : REGEXES(taken, group));
}

const Regex *regex_take_surroundings(Arena *arena, const Regex *regex) {
    regex = regex_spell_out(arena, regex, KIND_BIT(LAST_LINE_END) | KIND_BIT(BOUNDARY));
    return regex ? take_end(arena, take_end(arena, regex, REGEX_AHEAD), REGEX_BEHIND) : NULL;
}
