// Regular expressions as trees, in which flags and character classes have been resolved.
//
// A pattern has the syntax and the meaning of Python's `re`. After the prefix RE2_PREFIX it has those of
// RE2, which pandas uses through Arrow: \d, \w, \s and \b know only ASCII, `$` is the very end, \p names a
// Unicode property, and an empty match that touches the match before it is passed over.
#pragma once

#include "compiler/ir/regex/runes.h"

#define RE2_PREFIX "(*RE2)"

// Members of a set, in RE2's syntax: the characters that have a case, as Arrow sees them.
#define LOWER_CHARACTERS "\\p{Ll}ⓐ-ⓩⅰ-ⅿ\\x{345}"
#define UPPER_CHARACTERS "\\p{Lu}Ⓐ-ⓏⅠ-Ⅿ"
#define CASED_CHARACTERS LOWER_CHARACTERS UPPER_CHARACTERS "\\p{Lt}"

enum {
    REGEX_UNLIMITED = INT32_MAX
};

typedef enum RegexKind {
    REGEX_SET,      // one character of `first`
    REGEX_SEQUENCE, // all of `parts`
    REGEX_CHOICE,   // the earliest of `parts` that leads to a match
    REGEX_REPEAT,
    REGEX_GROUP, // captures as `number`
    REGEX_ATOMIC,
    REGEX_REFERENCE, // what group `number` captured
    // The rest are assertions, which take no text.
    REGEX_AHEAD,
    REGEX_BEHIND,
    REGEX_TEXT_START,
    REGEX_TEXT_END,
    REGEX_LINE_START,
    REGEX_LINE_END,
    REGEX_LAST_LINE_END, // the end, or just before a final newline
    REGEX_BOUNDARY,      // between a character of `word` and anything else
} RegexKind;

#define KIND_BIT(kind) (1U << REGEX_##kind)
#define ASSERTION_BITS (~(KIND_BIT(AHEAD) - 1))
#define BACKWARD_BITS (KIND_BIT(BEHIND) | KIND_BIT(TEXT_START) | KIND_BIT(LINE_START) | KIND_BIT(BOUNDARY))

typedef struct Regex Regex;
typedef VECTOR(const Regex *) Regexes;

struct Regex {
    RegexKind kind;
    Regexes parts;
    int32_t least;
    int32_t most;
    bool lazy;
    bool negated;      // of an AHEAD, a BEHIND or a BOUNDARY
    bool ignores_case; // of a REFERENCE
    size_t number;
    Runes word;

    // What follows from the parts.
    Runes first;       // what a match that is not empty can start with
    bool may_be_empty; // if its assertions hold
    bool is_rigid;     // it can match in only one way, and so has one length
    bool is_reluctant; // somewhere it prefers taking nothing to taking something
    bool loops_empty;  // it repeats something that may be empty
    bool counts_empty; // and does so up to a limit
    unsigned kinds;    // the KIND_BIT of each node
    size_t size;       // nodes, counting shared ones each time
};

typedef struct RegexPattern {
    const Regex *root;  // NULL if it could not be read
    VECTOR(Str) groups; // each one's name, which may be empty, from group 1
    bool is_re2;
    bool is_verbose;
    const char *error;
    bool is_unsupported; // the error is no mistake in the pattern
} RegexPattern;

RegexPattern regex_parse(Arena *arena, Str source);
// Appends a pattern that matches just `text`, in either syntax.
void regex_add_escaped(Text *out, Str text);

// A borrowed list: REGEXES(a, b).
#define REGEXES(...)                                                                                         \
    ((Regexes){(const Regex *[]){__VA_ARGS__}, sizeof((const Regex *[]){__VA_ARGS__}) / sizeof(Regex *)})

// Copies `node` and its list of parts, and works out what follows from them.
const Regex *regex_new(Arena *arena, Regex node);
const Regex *regex_with_parts(Arena *arena, const Regex *like, Regexes parts);
const Regex *regex_set(Arena *arena, Runes runes);
// A sequence among `parts` is spliced in, and a single part stands for itself.
const Regex *regex_sequence(Arena *arena, Regexes parts);
const Regex *regex_choice(Arena *arena, Regexes parts);
const Regex *regex_repeat(Arena *arena, const Regex *part, int32_t least, int32_t most, bool lazy);
const Regex *regex_group(Arena *arena, const Regex *part, size_t number);
const Regex *regex_look(Arena *arena, RegexKind kind, bool negated, const Regex *part);
// The parts of a sequence, or else the node itself.
Regexes regex_items(Arena *arena, const Regex *regex);
// NULL if there is no such group.
const Regex *regex_find_group(const Regex *regex, size_t number);

// Rewriting for an engine. Those that can fail return NULL, and all pass a NULL through.

// Keeps only the groups that `numbers` lists, renumbered from 1 in their order, which it ascends in.
const Regex *regex_keep_groups(Arena *arena, const Regex *regex, const size_t *numbers, size_t count);
// Turns those assertions that `kinds` has the bits of into lookaheads and lookbehinds.
const Regex *regex_spell_out(Arena *arena, const Regex *regex, unsigned kinds);
// Makes a pattern take the text that it looks at around its ends. The groups of its first match stay the
// same.
const Regex *regex_take_surroundings(Arena *arena, const Regex *regex);
// Adds lookaheads that leave one way to match, so that an engine that prefers the longest agrees with one
// that prefers the earliest alternative.
const Regex *regex_make_unambiguous(Arena *arena, const Regex *regex);

typedef enum RegexSyntax {
    SYNTAX_PCRE, // in UTF mode, without UCP
    SYNTAX_RE2,
    SYNTAX_ICU,
    SYNTAX_ARE, // PostgreSQL's. It prints every repeat as greedy
} RegexSyntax;

// False if the syntax lacks something that the tree has, or the tree is NULL or too large.
bool regex_print(Text *out, const Regex *regex, RegexSyntax syntax);
