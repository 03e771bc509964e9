// Sets of code points. They are immutable, so results may share memory with operands.
#pragma once

#include "compiler/base/text.h"

enum {
    LAST_RUNE = 0x10ffff
};

typedef struct RuneRange {
    int32_t first;
    int32_t last;
} RuneRange;

// Ascending, and no two ranges touch.
typedef VECTOR(RuneRange) Runes;

Runes runes_between(Arena *arena, int32_t first, int32_t last);
// From ascending pairs of ASCII characters: "09AZ".
Runes runes_of_pairs(Arena *arena, const char *pairs);
// A general category, a script or a binary property, by its Unicode name. Empty if there is none.
Runes runes_of_property(Arena *arena, const char *name);
Runes runes_union(Arena *arena, Runes a, Runes b);
Runes runes_complement(Arena *arena, Runes runes);
Runes runes_without(Arena *arena, Runes runes, Runes unwanted);
// With every character that has the same simple case folding as a member.
Runes runes_in_any_case(Arena *arena, Runes runes);

bool runes_have(Runes runes, int32_t rune);
bool runes_overlap(Runes a, Runes b);
bool runes_include(Runes whole, Runes part);
