// What dialects share for text and regular expressions.
#pragma once

#include "compiler/ir/regex/regex.h"
#include "dialects/ansi/ansi.h"

// The first operand, fit to stand inside a subquery.
const Sql *ansi_plain_operand(const Call *call);
// TRANSLATE. Where a character becomes several, `pattern` is filled with the text, a regular expression for
// the characters, those characters, and their replacements between commas.
const Sql *ansi_translate(const Call *call, RegexSyntax syntax, const char *pattern);
// NORMALIZE, by the standard's function.
const Sql *ansi_normalize(const Call *call);
// FULL_UPPER and FULL_LOWER, for an engine that maps one character to one.
const Expr *ansi_full_upper(Ir *ir, Exprs operands);
const Expr *ansi_full_lower(Ir *ir, Exprs operands);

// A literal for the tree. It declines the call if the tree is NULL or cannot be printed.
const Sql *ansi_regex(const Call *call, const Regex *regex, RegexSyntax syntax);
// The same from a pattern in RE2's syntax.
const Sql *ansi_fixed_regex(const Call *call, const char *source, RegexSyntax syntax);
// The call's pattern, with no groups. NULL, here and below, where an engine could not be given it.
const Regex *ansi_regex_plain(const Call *call);
// The call's pattern, with the group that its third operand names as its only one.
const Regex *ansi_regex_capturing(const Call *call);

// A LIKE pattern that each text with a match of `regex` fits, or NULL if it would rule out too little.
// `*is_exact` says that no other text fits.
const Sql *ansi_like_outline(const Call *call, const Regex *regex, bool *is_exact);
// Whether a character stands for itself in a LIKE pattern, on every engine.
bool like_is_plain(int32_t rune);

typedef struct Substitution {
    const Regex *regex; // with only the groups that `template` uses
    Text template;
    size_t groups;
    bool is_global;
} Substitution;

// REGEX_REPLACE, for an engine with this syntax.
Substitution ansi_substitution(const Call *call, RegexSyntax syntax);
// For an engine that always replaces every match. To replace one, a last group takes the rest of the text,
// and the template puts it back.
void substitution_make_global(Arena *arena, Substitution *substitution);

// RE2 cannot look around. This serves a use that depends only on the groups of the first match.
const Regex *re2_for_one_match(Arena *arena, const Regex *regex);
// Where it does not show which alternative matches, each may take its own surroundings.
const Regex *re2_for_any_match(Arena *arena, const Regex *regex);
// Python's `$` becomes a group that takes the final newline, for the template to put back.
void re2_keep_final_newline(Arena *arena, Substitution *substitution);
