// Prints a regular expression in an engine's syntax, relying on none of its flags or shorthand classes.
#include "compiler/base/unicode.h"
#include "compiler/ir/regex/regex.h"

#include <string.h>

enum {
    LARGEST_TREE = 200000,
    LONGEST_PATTERN = 1 << 20,
    // A set of more ranges than this is searched for whole Unicode categories.
    FEW_RANGES = 30,
    FIRST_SURROGATE = 0xd800,
    LAST_SURROGATE = 0xdfff,
};

typedef struct Spelling {
    unsigned lacks; // kinds of nodes
    int32_t largest_count;
    const char *code; // a format for a character
    const char *anything;
    const char *text_end;
    bool has_categories;
} Spelling;

#define LOOKAROUND_BITS (KIND_BIT(AHEAD) | KIND_BIT(BEHIND))
#define BACKTRACKING_BITS (KIND_BIT(ATOMIC) | KIND_BIT(REFERENCE))
#define LINE_BITS (KIND_BIT(LINE_START) | KIND_BIT(LINE_END) | KIND_BIT(LAST_LINE_END))

static const Spelling spellings[] = {
    [SYNTAX_PCRE] = {LINE_BITS | KIND_BIT(BOUNDARY), 65535, "\\x{%x}", "(?s:.)", "\\z", true},
    [SYNTAX_ICU] = {LINE_BITS | KIND_BIT(BOUNDARY) | KIND_BIT(REFERENCE), 65535, "\\x{%x}", "(?s:.)", "\\z",
                    true},
    [SYNTAX_RE2] = {LOOKAROUND_BITS | BACKTRACKING_BITS | KIND_BIT(LAST_LINE_END), 1000, "\\x{%x}", "(?s:.)",
                    "$", true},
    [SYNTAX_ARE] = {BACKTRACKING_BITS | LINE_BITS | KIND_BIT(BOUNDARY), 255, "\\U%08x", ".", "$", false},
};

typedef struct Printer {
    Text *out;
    RegexSyntax syntax;
    const Spelling *spelling;
    bool failed;
} Printer;

static void print_node(Printer *printer, const Regex *node);

static void print_rune(Printer *printer, int32_t rune, const char *special) {
    if (rune == '\t' || rune == '\n' || rune == '\r') {
        text_add(printer->out, rune == '\t' ? "\\t" : rune == '\n' ? "\\n" : "\\r");
        return;
    }
    if (!unicode_is_printable(rune)) {
        text_printf(printer->out, printer->spelling->code, rune);
        return;
    }
    text_add(printer->out, rune < 0x80 && strchr(special, rune) ? "\\" : "");
    text_add_rune(printer->out, rune);
}

// Prints the categories that lie wholly within `runes`, and returns the rest.
static Runes print_categories(Printer *printer, Runes runes) {
    static const char *const names[] = {"L", "Lu", "Ll", "Lt", "Lm", "N", "Nd", "No", "Mn", "Cf", "P", "S"};
    Arena *arena = printer->out->arena;
    for (size_t i = 0; i < COUNT_OF(names) && runes.count > FEW_RANGES; i++) {
        Runes category = runes_of_property(arena, names[i]);
        if (runes_include(runes, category)) {
            text_printf(printer->out, "\\p{%s}", names[i]);
            runes = runes_without(arena, runes, category);
        }
    }
    return runes;
}

static void print_set(Printer *printer, Runes runes) {
    Arena *arena = printer->out->arena;
    // No text holds a surrogate, and no engine takes one.
    Runes surrogates = runes_between(arena, FIRST_SURROGATE, LAST_SURROGATE);
    bool negated = runes_have(runes, LAST_RUNE);
    runes = negated ? runes_complement(arena, runes) : runes;
    runes = runes_overlap(runes, surrogates) ? runes_without(arena, runes, surrogates) : runes;
    if (!runes.count && negated) {
        text_add(printer->out, printer->spelling->anything);
    } else if (!runes.count) {
        text_add(printer->out, "[^\\d\\D]");
    } else if (!negated && runes.count == 1 && runes.items[0].first == runes.items[0].last) {
        print_rune(printer, runes.items[0].first, "\\.^$*+?()[]{}|");
    } else {
        const char *special = printer->syntax == SYNTAX_ICU ? "\\^[]-.:=&${}" : "\\^[]-.:=";
        text_add(printer->out, negated ? "[^" : "[");
        runes = printer->spelling->has_categories ? print_categories(printer, runes) : runes;
        for (size_t i = 0; i < runes.count; i++) {
            RuneRange range = runes.items[i];
            print_rune(printer, range.first, special);
            text_add(printer->out, range.last > range.first + 1 ? "-" : "");
            if (range.last > range.first)
                print_rune(printer, range.last, special);
        }
        text_add(printer->out, "]");
    }
}

static void print_within(Printer *printer, const char *opening, const Regex *node) {
    text_add(printer->out, opening);
    print_node(printer, node);
    text_add(printer->out, *opening ? ")" : "");
}

static void print_repeat(Printer *printer, const Regex *node) {
    const Regex *part = node->parts.items[0];
    bool is_open = node->most == REGEX_UNLIMITED;
    printer->failed |= (is_open ? node->least : node->most) > printer->spelling->largest_count;
    print_within(printer, part->kind == REGEX_SET || part->kind == REGEX_GROUP ? "" : "(?:", part);
    if (is_open && node->least <= 1)
        text_add(printer->out, node->least ? "+" : "*");
    else if (node->least == 0 && node->most == 1)
        text_add(printer->out, "?");
    else if (is_open || node->least == node->most)
        text_printf(printer->out, "{%d%s}", node->least, is_open ? "," : "");
    else
        text_printf(printer->out, "{%d,%d}", node->least, node->most);
    text_add(printer->out, node->lazy && printer->syntax != SYNTAX_ARE ? "?" : "");
}

static void print_parts(Printer *printer, const Regex *node) {
    for (size_t i = 0; i < node->parts.count && !printer->failed; i++) {
        const Regex *part = node->parts.items[i];
        text_add(printer->out, i && node->kind == REGEX_CHOICE ? "|" : "");
        print_within(printer, part->kind == REGEX_CHOICE ? "(?:" : "", part);
        printer->failed |= printer->out->length > LONGEST_PATTERN;
    }
}

static void print_node(Printer *printer, const Regex *node) {
    Text *out = printer->out;
    switch (node->kind) {
    case REGEX_SET:
        print_set(printer, node->first);
        break;
    case REGEX_SEQUENCE:
    case REGEX_CHOICE:
        print_parts(printer, node);
        break;
    case REGEX_REPEAT:
        print_repeat(printer, node);
        break;
    case REGEX_GROUP:
    case REGEX_ATOMIC:
        print_within(printer, node->kind == REGEX_GROUP ? "(" : "(?>", node->parts.items[0]);
        break;
    case REGEX_REFERENCE:
        text_printf(out, node->ignores_case ? "(?i:\\g{%zu})" : "\\g{%zu}", node->number);
        break;
    case REGEX_AHEAD:
        print_within(printer, node->negated ? "(?!" : "(?=", node->parts.items[0]);
        break;
    case REGEX_BEHIND:
        print_within(printer, node->negated ? "(?<!" : "(?<=", node->parts.items[0]);
        break;
    case REGEX_TEXT_START:
        text_add(out, "^");
        break;
    case REGEX_TEXT_END:
    case REGEX_LAST_LINE_END:
        text_add(out, printer->spelling->text_end);
        break;
    case REGEX_LINE_START:
    case REGEX_LINE_END:
        text_add(out, node->kind == REGEX_LINE_START ? "(?m:^)" : "(?m:$)");
        break;
    case REGEX_BOUNDARY:
        printer->failed |= node->word.items[node->word.count - 1].last >= 0x80;
        text_add(out, node->negated ? "\\B" : "\\b");
        break;
    }
}

bool regex_print(Text *out, const Regex *regex, RegexSyntax syntax) {
    Printer printer = {out, syntax, &spellings[syntax]};
    regex = regex_spell_out(out->arena, regex, printer.spelling->lacks);
    if (!regex || regex->size > LARGEST_TREE || regex->kinds & printer.spelling->lacks)
        return false;
    print_node(&printer, regex);
    return !printer.failed;
}
