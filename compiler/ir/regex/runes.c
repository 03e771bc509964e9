// Sets of code points, as lists of ranges.
#include "compiler/ir/regex/runes.h"

#include <unicode/uchar.h>
#include <unicode/ucpmap.h>
#include <unicode/uset.h>

// `range` starts no earlier than any that is there.
static void append(Arena *arena, Runes *runes, RuneRange range) {
    RuneRange *last = runes->count ? &runes->items[runes->count - 1] : NULL;
    if (!last || range.first > last->last + 1)
        PUSH(arena, *runes, range);
    else if (range.last > last->last)
        last->last = range.last;
}

Runes runes_between(Arena *arena, int32_t first, int32_t last) {
    return (Runes){arena_copy(arena, &(RuneRange){first, last}, sizeof(RuneRange)), 1};
}

Runes runes_of_pairs(Arena *arena, const char *pairs) {
    Runes runes = {0};
    for (; *pairs; pairs += 2)
        append(arena, &runes, (RuneRange){pairs[0], pairs[1]});
    return runes;
}

static Runes having(Arena *arena, UProperty property) {
    UErrorCode status = U_ZERO_ERROR;
    const USet *set = u_getBinaryPropertySet(property, &status);
    if (U_FAILURE(status))
        arena_exhausted(arena);
    Runes runes = {0};
    for (int32_t i = 0; i < uset_getItemCount(set); i++) {
        RuneRange range;
        if (uset_getItem(set, i, &range.first, &range.last, NULL, 0, &status) == 0)
            append(arena, &runes, range);
    }
    return runes;
}

// `wanted` is a script, or a mask of general categories.
static Runes valued(Arena *arena, UProperty property, uint32_t wanted) {
    UErrorCode status = U_ZERO_ERROR;
    const UCPMap *map = u_getIntPropertyMap(property, &status);
    if (U_FAILURE(status))
        arena_exhausted(arena);
    Runes runes = {0};
    for (RuneRange range = {0}; range.first <= LAST_RUNE; range.first = range.last + 1) {
        uint32_t value = 0;
        range.last = ucpmap_getRange(map, range.first, UCPMAP_RANGE_NORMAL, 0, NULL, NULL, &value);
        if (property == UCHAR_SCRIPT ? value == wanted : U_MASK(value) & wanted)
            append(arena, &runes, range);
    }
    return runes;
}

Runes runes_of_property(Arena *arena, const char *name) {
    int32_t categories = u_getPropertyValueEnum(UCHAR_GENERAL_CATEGORY_MASK, name);
    if (categories != UCHAR_INVALID_CODE)
        return valued(arena, UCHAR_GENERAL_CATEGORY, (uint32_t)categories);
    int32_t script = u_getPropertyValueEnum(UCHAR_SCRIPT, name);
    if (script != UCHAR_INVALID_CODE)
        return valued(arena, UCHAR_SCRIPT, (uint32_t)script);
    UProperty property = u_getPropertyEnum(name);
    return property >= UCHAR_BINARY_START && property < UCHAR_INT_START ? having(arena, property)
                                                                        : (Runes){0};
}

Runes runes_union(Arena *arena, Runes a, Runes b) {
    if (runes_include(a, b))
        return a;
    if (!a.count)
        return b;
    Runes both = {0};
    for (size_t i = 0, j = 0; i < a.count || j < b.count;) {
        bool takes_a = j == b.count || (i < a.count && a.items[i].first < b.items[j].first);
        append(arena, &both, takes_a ? a.items[i++] : b.items[j++]);
    }
    return both;
}

Runes runes_complement(Arena *arena, Runes runes) {
    Runes others = {0};
    int32_t next = 0;
    for (size_t i = 0; i < runes.count; i++) {
        if (runes.items[i].first > next)
            append(arena, &others, (RuneRange){next, runes.items[i].first - 1});
        next = runes.items[i].last + 1;
    }
    if (next <= LAST_RUNE)
        append(arena, &others, (RuneRange){next, LAST_RUNE});
    return others;
}

Runes runes_without(Arena *arena, Runes runes, Runes unwanted) {
    return runes_complement(arena, runes_union(arena, runes_complement(arena, runes), unwanted));
}

Runes runes_in_any_case(Arena *arena, Runes runes) {
    Arena *scratch = arena_open_child(arena);
    Runes cased = having(scratch, UCHAR_CASE_SENSITIVE);
    uint8_t *foldings = arena_alloc(scratch, (size_t)cased.items[cased.count - 1].last / 8 + 1);
    Runes partners = {0};
    // The first pass marks the members' foldings, and the second collects whatever has one of them.
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < cased.count; i++) {
            for (int32_t rune = cased.items[i].first; rune <= cased.items[i].last; rune++) {
                int32_t folded = u_foldCase(rune, U_FOLD_CASE_DEFAULT);
                if (pass == 0 && runes_have(runes, rune))
                    foldings[folded / 8] |= 1U << folded % 8;
                else if (pass == 1 && foldings[folded / 8] >> folded % 8 & 1)
                    append(arena, &partners, (RuneRange){rune, rune});
            }
        }
    }
    arena_close_child(scratch);
    return runes_union(arena, runes, partners);
}

// The first range that ends at `rune` or later; NULL if there is none.
static const RuneRange *range_from(Runes runes, int32_t rune) {
    size_t low = 0;
    for (size_t high = runes.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (runes.items[middle].last < rune)
            low = middle + 1;
        else
            high = middle;
    }
    return low < runes.count ? &runes.items[low] : NULL;
}

bool runes_have(Runes runes, int32_t rune) {
    const RuneRange *range = range_from(runes, rune);
    return range && range->first <= rune;
}

bool runes_overlap(Runes a, Runes b) {
    for (size_t i = 0; i < b.count; i++) {
        const RuneRange *range = range_from(a, b.items[i].first);
        if (range && range->first <= b.items[i].last)
            return true;
    }
    return false;
}

bool runes_include(Runes whole, Runes part) {
    for (size_t i = 0; i < part.count; i++) {
        const RuneRange *range = range_from(whole, part.items[i].first);
        if (!range || range->first > part.items[i].first || range->last < part.items[i].last)
            return false;
    }
    return true;
}
