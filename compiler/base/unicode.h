// Unicode's character classes, case mappings and normal forms, as Python applies them.
#pragma once

#include "compiler/base/text.h"

bool unicode_is_digit(int32_t rune);
bool unicode_is_numeric(int32_t rune);
bool unicode_is_alnum(int32_t rune);
bool unicode_is_space(int32_t rune);
bool unicode_is_title(int32_t rune);
bool unicode_is_printable(int32_t rune);
// What `str.splitlines` splits at.
bool unicode_is_line_break(int32_t rune);

// Simple mappings: one character to one.
int32_t unicode_to_lower(int32_t rune);
int32_t unicode_to_upper(int32_t rune);

typedef enum LetterCase {
    LETTERS_LOWER,
    LETTERS_UPPER,
    LETTERS_FOLDED,
    LETTERS_TITLE,
    LETTERS_CAPITALIZED,
    LETTERS_SWAPPED,
} LetterCase;

// Full mappings, as those of Python's `str`: "ß" becomes "SS", and a final sigma is told from another.
void unicode_add_case(Text *out, Str text, LetterCase letters);

typedef enum TextTest {
    TEXT_IS_ALPHA,
    TEXT_IS_DECIMAL,
    TEXT_IS_DIGIT,
    TEXT_IS_NUMERIC,
    TEXT_IS_ALNUM,
    TEXT_IS_SPACE,
    TEXT_IS_LOWER,
    TEXT_IS_UPPER,
    TEXT_IS_TITLE,
    TEXT_IS_PRINTABLE,
    TEXT_IS_ASCII,
    TEXT_IS_IDENTIFIER,
} TextTest;

// `str.isalpha` and its kin.
bool unicode_test(Str text, TextTest test);

// `form` is "NFC", "NFD", "NFKC" or "NFKD"; false for any other.
bool unicode_add_normalized(Text *out, Str text, Str form);
