#include "compiler/base/unicode.h"

#include <unicode/uchar.h>
#include <unicode/unorm2.h>
#include <unicode/ustring.h>

enum {
    CAPITAL_SIGMA = 0x3a3,
    FINAL_SIGMA = 0x3c2,
    LONGEST_MAPPING = 8 // in UTF-16 units
};

static bool unicode_is_alpha(int32_t rune) {
    return u_isalpha(rune);
}

static bool unicode_is_decimal(int32_t rune) {
    return u_isdigit(rune);
}

bool unicode_is_digit(int32_t rune) {
    int type = u_getIntPropertyValue(rune, UCHAR_NUMERIC_TYPE);
    return type == U_NT_DECIMAL || type == U_NT_DIGIT;
}

bool unicode_is_numeric(int32_t rune) {
    return u_getIntPropertyValue(rune, UCHAR_NUMERIC_TYPE) != U_NT_NONE;
}

bool unicode_is_alnum(int32_t rune) {
    return unicode_is_alpha(rune) || unicode_is_numeric(rune);
}

bool unicode_is_space(int32_t rune) {
    return u_isUWhiteSpace(rune) || (rune >= 0x1c && rune <= 0x1f);
}

static bool unicode_is_lower(int32_t rune) {
    return u_isULowercase(rune);
}

static bool unicode_is_upper(int32_t rune) {
    return u_isUUppercase(rune);
}

bool unicode_is_title(int32_t rune) {
    return u_istitle(rune);
}

static bool unicode_is_cased(int32_t rune) {
    return u_hasBinaryProperty(rune, UCHAR_CASED);
}

bool unicode_is_printable(int32_t rune) {
    return rune == ' ' || !(U_GET_GC_MASK(rune) & (U_GC_C_MASK | U_GC_Z_MASK));
}

bool unicode_is_line_break(int32_t rune) {
    return (rune >= '\n' && rune <= '\r') || (rune >= 0x1c && rune <= 0x1e) || rune == 0x85 ||
           rune == 0x2028 || rune == 0x2029;
}

int32_t unicode_to_lower(int32_t rune) {
    return u_tolower(rune);
}

int32_t unicode_to_upper(int32_t rune) {
    return u_toupper(rune);
}

static void add_utf16(Text *out, const UChar *units, int32_t count) {
    for (int32_t at = 0; at < count;) {
        UChar32 rune = 0;
        U16_NEXT(units, at, count, rune);
        text_add_rune(out, rune);
    }
}

// `letters` is lower, upper, folded or title.
static void add_mapped(Text *out, int32_t rune, LetterCase letters) {
    bool lowers = letters == LETTERS_LOWER || letters == LETTERS_FOLDED;
    if (rune < 0x80) {
        text_add_byte(out, (char)(lowers ? u_tolower(rune) : u_toupper(rune)));
        return;
    }
    UChar source[U16_MAX_LENGTH];
    UChar mapped[LONGEST_MAPPING];
    int32_t count = 0;
    UErrorCode status = U_ZERO_ERROR;
    U16_APPEND_UNSAFE(source, count, rune);
    if (letters == LETTERS_TITLE)
        count = u_strToTitle(mapped, LONGEST_MAPPING, source, count, NULL, "", &status);
    else if (letters == LETTERS_FOLDED)
        count = u_strFoldCase(mapped, LONGEST_MAPPING, source, count, U_FOLD_CASE_DEFAULT, &status);
    else
        count = (lowers ? u_strToLower : u_strToUpper)(mapped, LONGEST_MAPPING, source, count, "", &status);
    if (U_FAILURE(status))
        arena_exhausted(out->arena);
    add_utf16(out, mapped, count);
}

static bool is_case_ignorable(int32_t rune) {
    return u_hasBinaryProperty(rune, UCHAR_CASE_IGNORABLE);
}

static bool word_goes_on(Str text, size_t at) {
    while (at < text.length) {
        int32_t rune = utf8_next(text, &at);
        if (!is_case_ignorable(rune))
            return unicode_is_cased(rune);
    }
    return false;
}

void unicode_add_case(Text *out, Str text, LetterCase letters) {
    bool after_cased = false;
    bool in_word = false; // as `after_cased`, but looking past accents and apostrophes
    for (size_t at = 0; at < text.length;) {
        bool first = at == 0;
        int32_t rune = utf8_next(text, &at);
        if (rune < 0)
            rune = 0xfffd;
        LetterCase wanted = letters;
        if (letters == LETTERS_TITLE || letters == LETTERS_CAPITALIZED)
            wanted = (letters == LETTERS_TITLE ? !after_cased : first) ? LETTERS_TITLE : LETTERS_LOWER;
        else if (letters == LETTERS_SWAPPED)
            wanted = unicode_is_upper(rune) ? LETTERS_LOWER : LETTERS_UPPER;
        if (rune == CAPITAL_SIGMA && wanted == LETTERS_LOWER && in_word && !word_goes_on(text, at))
            text_add_rune(out, FINAL_SIGMA);
        else if (letters == LETTERS_SWAPPED && unicode_is_title(rune))
            text_add_rune(out, rune);
        else
            add_mapped(out, rune, wanted);
        after_cased = unicode_is_cased(rune);
        in_word = is_case_ignorable(rune) ? in_word : after_cased;
    }
}

static bool is_ascii(int32_t rune) {
    return rune >= 0 && rune < 0x80;
}

static bool continues_identifier(int32_t rune) {
    return u_hasBinaryProperty(rune, UCHAR_XID_CONTINUE);
}

static bool all_are(Str text, bool (*passes)(int32_t rune)) {
    for (size_t at = 0; at < text.length;) {
        if (!passes(utf8_next(text, &at)))
            return false;
    }
    return true;
}

static bool is_in_case(Str text, TextTest test) {
    bool any = false;
    bool after_cased = false;
    for (size_t at = 0; at < text.length;) {
        int32_t rune = utf8_next(text, &at);
        bool cased = unicode_is_cased(rune);
        bool fits = test == TEXT_IS_UPPER   ? unicode_is_upper(rune)
                    : test == TEXT_IS_LOWER ? unicode_is_lower(rune)
                                            : unicode_is_lower(rune) == after_cased;
        if (cased && !fits)
            return false;
        any |= cased;
        after_cased = cased;
    }
    return any;
}

bool unicode_test(Str text, TextTest test) {
    static bool (*const classes[])(int32_t rune) = {
        [TEXT_IS_ALPHA] = unicode_is_alpha,          [TEXT_IS_DECIMAL] = unicode_is_decimal,
        [TEXT_IS_DIGIT] = unicode_is_digit,          [TEXT_IS_NUMERIC] = unicode_is_numeric,
        [TEXT_IS_ALNUM] = unicode_is_alnum,          [TEXT_IS_SPACE] = unicode_is_space,
        [TEXT_IS_PRINTABLE] = unicode_is_printable,  [TEXT_IS_ASCII] = is_ascii,
        [TEXT_IS_IDENTIFIER] = continues_identifier,
    };
    if (text.length == 0)
        return test == TEXT_IS_PRINTABLE || test == TEXT_IS_ASCII;
    if (!classes[test])
        return is_in_case(text, test);
    size_t at = 0;
    int32_t first = utf8_next(text, &at);
    if (test == TEXT_IS_IDENTIFIER && first != '_' && !u_hasBinaryProperty(first, UCHAR_XID_START))
        return false;
    return all_are(text, classes[test]);
}

bool unicode_add_normalized(Text *out, Str text, Str form) {
    UErrorCode status = U_ZERO_ERROR;
    const UNormalizer2 *normalizer = str_is(form, "NFC")    ? unorm2_getNFCInstance(&status)
                                     : str_is(form, "NFD")  ? unorm2_getNFDInstance(&status)
                                     : str_is(form, "NFKC") ? unorm2_getNFKCInstance(&status)
                                     : str_is(form, "NFKD") ? unorm2_getNFKDInstance(&status)
                                                            : NULL;
    if (!normalizer)
        return false;
    if (text.length >= INT32_MAX)
        arena_exhausted(out->arena);
    int32_t count = 0;
    int32_t length = (int32_t)text.length;
    UChar *source = NEW_ARRAY(out->arena, UChar, text.length + 1);
    u_strFromUTF8WithSub(source, length + 1, &count, text.bytes, length, 0xfffd, NULL, &status);
    int32_t needed = unorm2_normalize(normalizer, source, count, NULL, 0, &status);
    UChar *normal = NEW_ARRAY(out->arena, UChar, (size_t)needed + 1);
    status = U_ZERO_ERROR;
    add_utf16(out, normal, unorm2_normalize(normalizer, source, count, normal, needed + 1, &status));
    return true;
}
