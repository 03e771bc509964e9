// Reads a pattern in the syntax of Python or of RE2.
#include "compiler/base/unicode.h"
#include "compiler/ir/regex/regex.h"

#include <ctype.h>
#include <string.h>

enum {
    DEEPEST_NESTING = 100,
    LARGEST_COUNT = 65535,
    LARGEST_RE2_COUNT = 1000,
    END = -1,
};

// In the order of FLAG_LETTERS.
enum {
    IGNORE_CASE = 1 << 0,
    MULTILINE = 1 << 1,
    DOT_ALL = 1 << 2,
    VERBOSE = 1 << 3,
    ASCII = 1 << 4,
};

#define FLAG_LETTERS "imsxau"
#define WORD_PAIRS "09AZ__az"

typedef struct Parser {
    Arena *arena;
    Str source;
    size_t at;
    unsigned flags;
    size_t depth;
    RegexPattern pattern;
} Parser;

// What an escape or a member of a set stands for: one character, or if `rune` is END, a class of them.
typedef struct Member {
    int32_t rune;
    Runes runes;
} Member;

static const Regex *parse_choice(Parser *parser);

// Reading stops at the first error, so what callers build after it does not matter.
static const Regex *reject(Parser *parser, const char *message) {
    if (!parser->pattern.error)
        parser->pattern.error = arena_printf(parser->arena, "%s at position %zu", message, parser->at);
    parser->at = parser->source.length;
    return NULL;
}

static const Regex *decline(Parser *parser, const char *message) {
    parser->pattern.is_unsupported |= !parser->pattern.error;
    return reject(parser, message);
}

static Str rest_of(const Parser *parser) {
    return str_slice(parser->source, parser->at, parser->source.length);
}

static bool next_is(const Parser *parser, const char *characters) {
    Str rest = rest_of(parser);
    return rest.length && *rest.bytes && strchr(characters, *rest.bytes);
}

static bool accept(Parser *parser, const char *text) {
    bool found = str_starts_with(rest_of(parser), str_of(text));
    parser->at += found ? strlen(text) : 0;
    return found;
}

static int32_t take(Parser *parser) {
    return parser->at < parser->source.length ? utf8_next(parser->source, &parser->at) : END;
}

static Str take_until(Parser *parser, const char *closing) {
    Str rest = rest_of(parser);
    ptrdiff_t length = str_find(rest, str_of(closing), 0);
    if (length < 0) {
        reject(parser, arena_printf(parser->arena, "missing %s", closing));
        return STR("");
    }
    parser->at += (size_t)length + strlen(closing);
    return str_copy(parser->arena, str_slice(rest, 0, (size_t)length));
}

// Up to `most` digits. END if there are fewer than `least`. A number beyond any character stops growing.
static int32_t take_number(Parser *parser, int base, size_t least, size_t most) {
    const char *digits = base == 8 ? "01234567" : base == 10 ? "0123456789" : "0123456789abcdefABCDEF";
    int32_t value = 0;
    size_t count = 0;
    for (; count < most && next_is(parser, digits); count++) {
        int digit = take(parser) | 0x20;
        value = value > LAST_RUNE ? value : value * base + (digit >= 'a' ? digit - 'a' + 10 : digit - '0');
    }
    return count < least ? END : value;
}

// Characters.

static bool knows_only_ascii(const Parser *parser) {
    return parser->pattern.is_re2 || parser->flags & ASCII;
}

static Runes in_case(const Parser *parser, Runes runes) {
    Arena *arena = parser->arena;
    if (!(parser->flags & IGNORE_CASE))
        return runes;
    if (parser->flags & ASCII) {
        Runes others = runes_between(arena, 0x80, LAST_RUNE);
        Runes letters = runes_in_any_case(arena, runes_without(arena, runes, others));
        return runes_union(arena, runes, runes_without(arena, letters, others));
    }
    // Python takes the dotted and the dotless I for the plain one.
    Runes eyes = runes_union(arena, runes_of_pairs(arena, "IIii"), runes_between(arena, 0x130, 0x131));
    if (!parser->pattern.is_re2 && runes_overlap(runes, eyes))
        runes = runes_union(arena, runes, eyes);
    return runes_in_any_case(arena, runes);
}

// `letter` is 'd', 's' or 'w'.
static Runes class_of(const Parser *parser, int letter) {
    Arena *arena = parser->arena;
    const char *spaces = parser->pattern.is_re2 ? "\t\n\f\r  " : "\t\r  ";
    if (knows_only_ascii(parser))
        return runes_of_pairs(arena, letter == 'd' ? "09" : letter == 'w' ? WORD_PAIRS : spaces);
    if (letter == 'd')
        return runes_of_property(arena, "Nd");
    if (letter == 's')
        return runes_union(arena, runes_of_property(arena, "White_Space"), runes_between(arena, 0x1c, 0x1f));
    Runes alphanumeric = runes_union(arena, runes_of_property(arena, "L"), runes_of_property(arena, "N"));
    return runes_union(arena, alphanumeric, runes_of_pairs(arena, "__"));
}

// Only RE2 lets case change a class.
static Member class_member(const Parser *parser, Runes runes, bool negated) {
    runes = parser->pattern.is_re2 ? in_case(parser, runes) : runes;
    return (Member){END, negated ? runes_complement(parser->arena, runes) : runes};
}

static Member parse_property(Parser *parser, bool negated) {
    bool is_braced = accept(parser, "{");
    negated ^= is_braced && accept(parser, "^");
    const char *name =
        is_braced ? take_until(parser, "}").bytes : arena_printf(parser->arena, "%c", take(parser));
    Runes runes = runes_of_property(parser->arena, name);
    if (!runes.count)
        reject(parser, "invalid character class");
    return class_member(parser, runes, negated);
}

// After "[:".
static Member parse_named_class(Parser *parser) {
    static const char *const classes[][2] = {
        {"alnum", "09AZaz"}, {"alpha", "AZaz"}, {"blank", "\t\t  "},  {"digit", "09"},
        {"graph", "!~"},     {"lower", "az"},   {"print", " ~"},      {"punct", "!/:@[`{~"},
        {"space", "\t\r  "}, {"upper", "AZ"},   {"word", WORD_PAIRS}, {"xdigit", "09AFaf"},
    };
    bool negated = accept(parser, "^");
    Str name = take_until(parser, ":]");
    Runes ascii = runes_between(parser->arena, 0, 0x7f);
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        if (str_is(name, classes[i][0]))
            return class_member(parser, runes_of_pairs(parser->arena, classes[i][1]), negated);
    }
    if (str_is(name, "cntrl"))
        ascii = runes_without(parser->arena, ascii, runes_of_pairs(parser->arena, " ~"));
    else if (!str_is(name, "ascii"))
        reject(parser, "invalid character class");
    return class_member(parser, ascii, negated);
}

// The character that an escape gives by its code, or END.
static int32_t parse_code(Parser *parser, int32_t letter) {
    if (letter == 'x' && parser->pattern.is_re2 && accept(parser, "{")) {
        int32_t code = take_number(parser, 16, 1, SIZE_MAX);
        return accept(parser, "}") ? code : END;
    }
    size_t digits = letter == 'x'            ? 2
                    : parser->pattern.is_re2 ? 0
                    : letter == 'u'          ? 4
                    : letter == 'U'          ? 8
                                             : 0;
    return digits ? take_number(parser, 16, digits, digits) : END;
}

// After a backslash.
static Member parse_escape(Parser *parser) {
    static const char controls[] = "afnrtvb";
    bool is_re2 = parser->pattern.is_re2;
    if (next_is(parser, "01234567")) {
        int32_t code = take_number(parser, 8, is_re2 && !next_is(parser, "0") ? 2 : 1, 3);
        if (code == END)
            reject(parser, "bad escape");
        return (Member){code};
    }
    if (next_is(parser, is_re2 ? "afnrtv" : controls))
        return (Member){"\a\f\n\r\t\v\b"[strchr(controls, take(parser)) - controls]};
    if (next_is(parser, "dDsSwW")) {
        int32_t letter = take(parser);
        return class_member(parser, class_of(parser, letter | 0x20), letter < 'a');
    }
    if (is_re2 && next_is(parser, "pP"))
        return parse_property(parser, take(parser) == 'P');
    if (next_is(parser, is_re2 ? "CQ" : "N"))
        decline(parser, "an escape that is not supported");
    int32_t rune = take(parser);
    if (rune >= 0x80 ? is_re2 : rune != END && isalnum(rune))
        rune = parse_code(parser, rune);
    if (rune < 0 || rune > LAST_RUNE)
        reject(parser, "bad escape");
    return (Member){rune > LAST_RUNE ? END : rune};
}

static Member parse_member(Parser *parser) {
    if (parser->pattern.is_re2 && str_find(rest_of(parser), STR(":]"), 0) > 1 && accept(parser, "[:"))
        return parse_named_class(parser);
    if (parser->at == parser->source.length)
        reject(parser, "unterminated character set");
    return accept(parser, "\\") ? parse_escape(parser) : (Member){take(parser)};
}

// After "[".
static const Regex *parse_set(Parser *parser) {
    Arena *arena = parser->arena;
    bool negated = accept(parser, "^");
    Runes listed = {0};
    Runes classes = {0};
    do {
        Member low = parse_member(parser);
        Member high = low;
        bool may_be_range = low.rune != END || !parser->pattern.is_re2;
        if (may_be_range && !str_starts_with(rest_of(parser), STR("-]")) && accept(parser, "-")) {
            high = parse_member(parser);
            if (low.rune == END || high.rune < low.rune)
                return reject(parser, "bad character range");
        }
        if (low.rune == END)
            classes = runes_union(arena, classes, low.runes);
        else
            listed = runes_union(arena, listed, runes_between(arena, low.rune, high.rune));
    } while (!parser->pattern.error && !accept(parser, "]"));
    Runes all = runes_union(arena, in_case(parser, listed), classes);
    return regex_set(arena, negated ? runes_complement(arena, all) : all);
}

static const Regex *member_node(const Parser *parser, Member member) {
    Arena *arena = parser->arena;
    return regex_set(arena, member.rune < 0
                                ? member.runes
                                : in_case(parser, runes_between(arena, member.rune, member.rune)));
}

// Groups and assertions.

static const Regex *assertion(const Parser *parser, RegexKind kind) {
    return regex_new(parser->arena, (Regex){kind});
}

static const Regex *boundary(const Parser *parser, bool negated) {
    Arena *arena = parser->arena;
    const Regex *node =
        regex_new(arena, (Regex){REGEX_BOUNDARY, .negated = negated, .word = class_of(parser, 'w')});
    if (!negated || parser->pattern.is_re2)
        return node;
    // Python's \B never matches in empty text.
    const Regex *empty = regex_sequence(
        arena, REGEXES(assertion(parser, REGEX_TEXT_START), assertion(parser, REGEX_TEXT_END)));
    return regex_sequence(arena, REGEXES(regex_look(arena, REGEX_AHEAD, true, empty), node));
}

static const Regex *reference(Parser *parser, size_t number) {
    if (number == 0 || number > parser->pattern.groups.count)
        return reject(parser, "invalid group reference");
    return regex_new(parser->arena,
                     (Regex){REGEX_REFERENCE, .number = number, .ignores_case = parser->flags & IGNORE_CASE});
}

// 0 if no group has the name.
static size_t group_named(const Parser *parser, Str name) {
    for (size_t i = 0; name.length && i < parser->pattern.groups.count; i++) {
        if (str_equal(parser->pattern.groups.items[i], name))
            return i + 1;
    }
    return 0;
}

// After a backslash, outside a set.
static const Regex *parse_escaped_atom(Parser *parser) {
    if (accept(parser, "A"))
        return assertion(parser, REGEX_TEXT_START);
    if (accept(parser, "Z") || (parser->pattern.is_re2 && accept(parser, "z")))
        return assertion(parser, REGEX_TEXT_END);
    if (next_is(parser, "bB"))
        return boundary(parser, take(parser) == 'B');
    Parser ahead = *parser;
    if (!parser->pattern.is_re2 && next_is(parser, "123456789") && take_number(&ahead, 8, 3, 3) == END)
        return reference(parser, (size_t)take_number(parser, 10, 1, 2));
    return member_node(parser, parse_escape(parser));
}

// Up to and past the closing parenthesis, after which the flags are `outer` again.
static const Regex *parse_inside(Parser *parser, unsigned outer) {
    if (++parser->depth > DEEPEST_NESTING)
        return decline(parser, "too many nested groups");
    const Regex *inside = parse_choice(parser);
    parser->depth--;
    parser->flags = outer;
    return accept(parser, ")") ? inside : reject(parser, "missing ), unterminated subpattern");
}

static const Regex *parse_capture(Parser *parser, Str name) {
    PUSH(parser->arena, parser->pattern.groups, name);
    size_t number = parser->pattern.groups.count;
    return regex_group(parser->arena, parse_inside(parser, parser->flags), number);
}

static unsigned parse_flag_letters(Parser *parser) {
    static const char letters[] = FLAG_LETTERS;
    unsigned flags = 0;
    while (next_is(parser, parser->pattern.is_re2 ? "ims" : letters))
        flags |= 1U << (strchr(letters, take(parser)) - letters);
    return flags;
}

// After "(?". Flags with no colon last to the end of the enclosing group.
static const Regex *parse_flags(Parser *parser) {
    unsigned outer = parser->flags;
    parser->flags |= parse_flag_letters(parser);
    if (accept(parser, "-"))
        parser->flags &= ~parse_flag_letters(parser);
    if (accept(parser, ":"))
        return parse_inside(parser, outer);
    if (next_is(parser, "(U"))
        return decline(parser, "a kind of group that is not supported");
    return accept(parser, ")") ? regex_sequence(parser->arena, (Regexes){0})
                               : reject(parser, "unknown extension");
}

// After "(".
static const Regex *parse_group(Parser *parser) {
    Arena *arena = parser->arena;
    if (!accept(parser, "?"))
        return parse_capture(parser, STR(""));
    if (accept(parser, "P<") || (parser->pattern.is_re2 && accept(parser, "<"))) {
        Str name = take_until(parser, ">");
        if (!unicode_test(name, TEXT_IS_IDENTIFIER) || group_named(parser, name))
            return reject(parser, "bad or repeated group name");
        return parse_capture(parser, name);
    }
    if (parser->pattern.is_re2)
        return parse_flags(parser);
    if (accept(parser, "P="))
        return reference(parser, group_named(parser, take_until(parser, ")")));
    if (accept(parser, ">"))
        return regex_new(arena, (Regex){REGEX_ATOMIC, REGEXES(parse_inside(parser, parser->flags))});
    RegexKind kind = accept(parser, "<") ? REGEX_BEHIND : REGEX_AHEAD;
    if (!next_is(parser, "=!"))
        return kind == REGEX_AHEAD ? parse_flags(parser) : reject(parser, "unknown extension");
    bool negated = take(parser) == '!';
    return regex_look(arena, kind, negated, parse_inside(parser, parser->flags));
}

static const Regex *parse_atom(Parser *parser) {
    Arena *arena = parser->arena;
    bool by_line = parser->flags & MULTILINE;
    int32_t rune = take(parser);
    switch (rune) {
    case '(':
        return parse_group(parser);
    case '[':
        return parse_set(parser);
    case '\\':
        return parse_escaped_atom(parser);
    case '.':
        return regex_set(
            arena, runes_complement(arena, runes_of_pairs(arena, parser->flags & DOT_ALL ? "" : "\n\n")));
    case '^':
        return assertion(parser, by_line ? REGEX_LINE_START : REGEX_TEXT_START);
    case '$':
        return assertion(parser, by_line                  ? REGEX_LINE_END
                                 : parser->pattern.is_re2 ? REGEX_TEXT_END
                                                          : REGEX_LAST_LINE_END);
    default:
        return member_node(parser, (Member){rune});
    }
}

// Repeats, sequences and choices.

static void skip_comments(Parser *parser) {
    while (parser->at < parser->source.length) {
        if (!parser->pattern.is_re2 && accept(parser, "(?#")) {
            take_until(parser, ")");
        } else if (parser->flags & VERBOSE && next_is(parser, "#")) {
            while (rest_of(parser).length && !next_is(parser, "\n"))
                parser->at++;
        } else if (parser->flags & VERBOSE && next_is(parser, ASCII_BLANKS)) {
            parser->at++;
        } else {
            return;
        }
    }
}

// False, having read nothing, if no quantifier is next. Braces that hold no counts are plain text.
static bool parse_quantifier(Parser *parser, int32_t *least, int32_t *most) {
    if (next_is(parser, "*+?")) {
        int32_t sign = take(parser);
        *least = sign == '+';
        *most = sign == '?' ? 1 : REGEX_UNLIMITED;
        return true;
    }
    Parser ahead = *parser;
    if (!accept(&ahead, "{") || next_is(&ahead, "}"))
        return false;
    *least = take_number(&ahead, 10, parser->pattern.is_re2, SIZE_MAX);
    *most = accept(&ahead, ",") ? take_number(&ahead, 10, 1, SIZE_MAX) : *least;
    if (*least == END || !accept(&ahead, "}"))
        return false;
    parser->at = ahead.at;
    int32_t largest = *most > *least ? *most : *least;
    *most = *most == END ? REGEX_UNLIMITED : *most;
    if (*most < *least || (parser->pattern.is_re2 && largest > LARGEST_RE2_COUNT))
        reject(parser, "invalid repetition size");
    if (largest > LARGEST_COUNT)
        decline(parser, "a count above 65535");
    return true;
}

static const Regex *parse_repeat(Parser *parser) {
    int32_t least = 0;
    int32_t most = 0;
    if (parse_quantifier(parser, &least, &most))
        return reject(parser, "nothing to repeat");
    bool is_enclosed = next_is(parser, "(");
    const Regex *atom = parse_atom(parser);
    skip_comments(parser);
    if (!atom || !parse_quantifier(parser, &least, &most))
        return atom;
    if (!parser->pattern.is_re2 && !is_enclosed && atom->may_be_empty && atom->kind != REGEX_REFERENCE)
        return reject(parser, "nothing to repeat");
    bool lazy = accept(parser, "?");
    const Regex *repeat = regex_repeat(parser->arena, atom, least, most, lazy);
    bool is_possessive = !lazy && !parser->pattern.is_re2 && accept(parser, "+");
    return is_possessive ? regex_new(parser->arena, (Regex){REGEX_ATOMIC, REGEXES(repeat)}) : repeat;
}

static const Regex *parse_choice(Parser *parser) {
    Regexes alternatives = {0};
    do {
        Regexes items = {0};
        for (skip_comments(parser); rest_of(parser).length && !next_is(parser, "|)"); skip_comments(parser))
            PUSH(parser->arena, items, parse_repeat(parser));
        PUSH(parser->arena, alternatives, regex_sequence(parser->arena, items));
    } while (accept(parser, "|"));
    return regex_choice(parser->arena, alternatives);
}

RegexPattern regex_parse(Arena *arena, Str source) {
    Parser parser = {arena, source};
    parser.pattern.is_re2 = accept(&parser, RE2_PREFIX);
    parser.source = rest_of(&parser);
    parser.at = 0;
    const Regex *root = parse_choice(&parser);
    if (rest_of(&parser).length)
        reject(&parser, "unbalanced parenthesis");
    parser.pattern.root = parser.pattern.error ? NULL : root;
    parser.pattern.is_verbose = parser.flags & VERBOSE;
    return parser.pattern;
}

void regex_add_escaped(Text *out, Str text) {
    for (size_t i = 0; i < text.length; i++) {
        if (text.bytes[i] && strchr("\\.^$*+?()[]{}|", text.bytes[i]))
            text_add_byte(out, '\\');
        text_add_byte(out, text.bytes[i]);
    }
}
