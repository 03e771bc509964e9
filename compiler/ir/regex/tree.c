// Builds the nodes of regular expressions.
#include "compiler/ir/regex/regex.h"

static void derive_sequence(Arena *arena, Regex *node) {
    node->may_be_empty = true;
    for (size_t i = 0; i < node->parts.count && node->may_be_empty; i++) {
        node->first = runes_union(arena, node->first, node->parts.items[i]->first);
        node->may_be_empty = node->parts.items[i]->may_be_empty;
    }
}

static void derive_choice(Arena *arena, Regex *node) {
    node->is_rigid = false;
    for (size_t i = 0; i < node->parts.count; i++) {
        const Regex *part = node->parts.items[i];
        node->is_reluctant |= node->may_be_empty && part->first.count;
        node->first = runes_union(arena, node->first, part->first);
        node->may_be_empty |= part->may_be_empty;
    }
}

static void derive_repeat(Arena *arena, Regex *node) {
    derive_sequence(arena, node);
    node->loops_empty |= node->may_be_empty && node->most > 1;
    node->counts_empty |=
        node->may_be_empty && node->most > 1 && node->most > node->least && node->most != REGEX_UNLIMITED;
    node->may_be_empty |= node->least == 0;
    node->is_rigid &= node->least == node->most;
    node->is_reluctant |= node->lazy;
}

const Regex *regex_new(Arena *arena, Regex node) {
    if (node.parts.count)
        node.parts = (Regexes){arena_copy(arena, node.parts.items, node.parts.count * sizeof(Regex *)),
                               node.parts.count};
    node.is_rigid = node.kind != REGEX_REFERENCE;
    node.kinds = 1U << node.kind;
    node.size = 1;
    for (size_t i = 0; i < node.parts.count; i++) {
        const Regex *part = node.parts.items[i];
        if (!part)
            return NULL;
        node.is_rigid &= part->is_rigid;
        node.is_reluctant |= part->is_reluctant;
        node.loops_empty |= part->loops_empty;
        node.counts_empty |= part->counts_empty;
        node.kinds |= part->kinds;
        node.size = node.size + part->size < INT32_MAX ? node.size + part->size : INT32_MAX;
    }
    if (node.kind >= REGEX_AHEAD) {
        node.may_be_empty = true;
        node.is_rigid = true;
    } else if (node.kind == REGEX_REFERENCE) {
        node.may_be_empty = true;
        node.first = runes_between(arena, 0, LAST_RUNE);
    } else if (node.kind == REGEX_CHOICE) {
        derive_choice(arena, &node);
    } else if (node.kind == REGEX_REPEAT) {
        derive_repeat(arena, &node);
    } else if (node.kind != REGEX_SET) {
        derive_sequence(arena, &node);
    }
    return arena_copy(arena, &node, sizeof node);
}

const Regex *regex_with_parts(Arena *arena, const Regex *like, Regexes parts) {
    if (like->kind == REGEX_SEQUENCE)
        return regex_sequence(arena, parts);
    if (!parts.count)
        return like;
    return regex_new(arena, (Regex){like->kind, parts, like->least, like->most, like->lazy, like->negated,
                                    .number = like->number});
}

const Regex *regex_set(Arena *arena, Runes runes) {
    return regex_new(arena, (Regex){REGEX_SET, .first = runes});
}

const Regex *regex_sequence(Arena *arena, Regexes parts) {
    Regexes flat = {0};
    for (size_t i = 0; i < parts.count; i++) {
        const Regex *part = parts.items[i];
        if (!part)
            return NULL;
        if (part->kind != REGEX_SEQUENCE)
            PUSH(arena, flat, part);
        for (size_t j = 0; part->kind == REGEX_SEQUENCE && j < part->parts.count; j++)
            PUSH(arena, flat, part->parts.items[j]);
    }
    return flat.count == 1 ? flat.items[0] : regex_new(arena, (Regex){REGEX_SEQUENCE, flat});
}

const Regex *regex_choice(Arena *arena, Regexes parts) {
    return parts.count == 1 ? parts.items[0] : regex_new(arena, (Regex){REGEX_CHOICE, parts});
}

const Regex *regex_repeat(Arena *arena, const Regex *part, int32_t least, int32_t most, bool lazy) {
    if (least == 1 && most == 1)
        return part;
    return regex_new(arena, (Regex){REGEX_REPEAT, REGEXES(part), least, most, lazy && least != most});
}

const Regex *regex_group(Arena *arena, const Regex *part, size_t number) {
    return regex_new(arena, (Regex){REGEX_GROUP, REGEXES(part), .number = number});
}

const Regex *regex_look(Arena *arena, RegexKind kind, bool negated, const Regex *part) {
    return regex_new(arena, (Regex){kind, REGEXES(part), .negated = negated});
}

Regexes regex_items(Arena *arena, const Regex *regex) {
    return regex->kind == REGEX_SEQUENCE ? regex->parts
                                         : (Regexes){arena_copy(arena, &regex, sizeof(Regex *)), 1};
}

const Regex *regex_find_group(const Regex *regex, size_t number) {
    const Regex *found = regex->kind == REGEX_GROUP && regex->number == number ? regex : NULL;
    for (size_t i = 0; i < regex->parts.count && !found; i++)
        found = regex_find_group(regex->parts.items[i], number);
    return found;
}
