// The base dialect's tables, and the parts of it that other dialects' rules build on.
#pragma once

#include "dialects/dialect.h"

// For patterns.
#define INFINITY_SQL "$x"
// What Python's `int` and `float` read, as POSIX regular expressions. The second ignores case.
#define DIGITS_REGEX "[0-9]+(_[0-9]+)*"
#define INT_REGEX "[[:space:]]*[+-]?" DIGITS_REGEX "[[:space:]]*"
#define FLOAT_REGEX                                                                                          \
    "[[:space:]]*[+-]?((" DIGITS_REGEX "[.]?|(" DIGITS_REGEX ")?[.]" DIGITS_REGEX ")(e[+-]?" DIGITS_REGEX    \
    ")?|inf|infinity)[[:space:]]*"

extern const Rule ansi_logic[];
extern const Rule ansi_number[];
extern const Rule ansi_text[];
extern const Rule ansi_time[];
extern const Rule ansi_folds[];
extern const Rule ansi_groups[];

void ansi_add_literal(Writer *writer, Text *out, Datum value);

// An operand that counts characters or elements, plus `offset`, as a 32-bit integer. Beyond a billion either
// way, which no text or list reaches, it is clamped.
const Sql *ansi_count(const Call *call, size_t index, int offset);
// NumPy's linear interpolation, a fraction `part` of the way from `below` to `above`.
const Sql *ansi_interpolate(const Call *call, const Sql *below, const Sql *above, const Sql *part);

// Declines an op or a fold that the base has a rule for.
const Sql *ansi_decline(const Call *call);
// IDIOM_JOIN_SAME as two equalities, for an engine that cannot hash IS NOT DISTINCT FROM.
const Sql *ansi_hashable_same(const Call *call);

// FOLD_LAST_KNOWN, for an engine that takes IGNORE NULLS inside a call.
const Sql *ansi_last_ignoring_nulls(const Call *call);

// Conditions for rules.
// pandas' sum of floats, CASE WHEN count(x) = 0 THEN 0 ELSE sum(x) END. Where the engine sums opposite
// infinities to NaN, it needs no count.
bool is_sum_or_zero(const Call *call);
const Sql *build_sum_or_zero(const Call *call);
bool operands_are_finite(const Call *call);
bool second_is_positive(const Call *call);
bool is_aggregate(const Call *call);
// pandas sums a group with compensation. The last bit that this wins decides which way a mean such as 2.865
// is rounded, so it is worth its cost in a statement that rounds.
bool needs_compensation(const Call *call);
bool is_whole_partition(const Call *call);
Over without_filter(const Call *call);
