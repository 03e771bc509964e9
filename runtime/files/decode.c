#include "runtime/files/decode.h"

#include "runtime/local/word.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum {
    EXACT_DIGITS = 19,    // that always fit 64 bits
    DECIDING_DIGITS = 800 // later ones affect a double's rounding only by not being zero
};

static const double powers_of_ten[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                       1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

// Numbers in any spelling.

// The value is `digits` times ten to the `exponent`.
typedef struct Numeral {
    char digits[DECIDING_DIGITS + 32]; // without leading zeroes, and with room to spell the exponent
    size_t count;
    uint64_t mantissa; // the digits' value, if they are few enough
    int64_t exponent;
    bool has_digits;
} Numeral;

static bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

static bool is_space(char byte) {
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static void add_digit(Numeral *numeral, char digit) {
    numeral->has_digits = true;
    if (numeral->count == DECIDING_DIGITS) {
        numeral->exponent++;
        if (digit != '0')
            numeral->digits[DECIDING_DIGITS - 1] = '1';
    } else if (numeral->count || digit != '0') {
        numeral->digits[numeral->count++] = digit;
        numeral->mantissa = numeral->mantissa * 10 + (uint64_t)(digit - '0');
    }
}

// Divides by five to the `power` in 128 bits, which leaves enough to round once and correctly.
static double divide_exactly(uint64_t mantissa, int power) {
    uint64_t divisor = 1;
    for (int i = 0; i < power; i++)
        divisor *= 5;
    int shift = 64 + __builtin_clzll(mantissa);
    unsigned __int128 scaled = (unsigned __int128)mantissa << shift;
    unsigned __int128 quotient = scaled / divisor;
    return ldexp((double)(quotient | (quotient * divisor != scaled)), -shift - power);
}

static double nearest_double(Numeral *numeral) {
    int64_t exponent = numeral->exponent;
    if (numeral->count == 0)
        return 0;
    if (numeral->count <= EXACT_DIGITS) {
        // Both operands are exact, so the one operation rounds correctly.
        if (numeral->mantissa <= UINT64_C(1) << 53 && llabs(exponent) <= 22) {
            double mantissa = (double)numeral->mantissa;
            return exponent < 0 ? mantissa / powers_of_ten[-exponent] : mantissa * powers_of_ten[exponent];
        }
        if (exponent <= 0 && exponent >= -27)
            return divide_exactly(numeral->mantissa, (int)-exponent);
    }
    snprintf(numeral->digits + numeral->count, sizeof numeral->digits - numeral->count, "e%lld",
             (long long)exponent);
    return strtod(numeral->digits, NULL);
}

// Reads "e-5". Returns `at` if there is no such thing.
static const char *read_exponent(const char *at, const char *end, Numeral *numeral) {
    if (end - at < 2 || (*at != 'e' && *at != 'E'))
        return at;
    const char *first = at + 1 + (at[1] == '-' || at[1] == '+');
    const char *digit = first;
    int64_t exponent = 0;
    for (; digit < end && is_digit(*digit); digit++)
        exponent = exponent > INT32_MAX ? exponent : exponent * 10 + (*digit - '0');
    numeral->exponent += at[1] == '-' ? -exponent : exponent;
    return digit == first ? at : digit;
}

static bool is_word(Str text, const char *word) {
    return text.length == strlen(word) && strncasecmp(text.bytes, word, text.length) == 0;
}

CellKind decode_number(Str text, char decimal, char thousands, int64_t *integer, double *real) {
    const char *at = text.bytes;
    const char *end = at + text.length;
    while (at < end && is_space(*at))
        at++;
    while (at < end && is_space(end[-1]))
        end--;
    bool negative = at < end && *at == '-';
    at += negative || (at < end && *at == '+');
    Str rest = {at, (size_t)(end - at)};
    if (is_word(rest, "inf") || is_word(rest, "infinity")) {
        *real = negative ? -INFINITY : INFINITY;
        return CELL_FLOAT;
    }
    Numeral numeral; // zeroing its digits would cost more than the rest of the work
    numeral.count = 0;
    numeral.mantissa = 0;
    numeral.exponent = 0;
    numeral.has_digits = false;
    for (; at < end && (is_digit(*at) || (thousands && *at == thousands && numeral.has_digits)); at++) {
        if (*at != thousands)
            add_digit(&numeral, *at);
    }
    bool is_whole = at == end;
    if (at < end && *at == decimal) {
        for (at++; at < end && is_digit(*at); at++, numeral.exponent--)
            add_digit(&numeral, *at);
    }
    if (read_exponent(at, end, &numeral) != end || !numeral.has_digits)
        return CELL_TEXT;
    *real = negative ? -nearest_double(&numeral) : nearest_double(&numeral);
    if (!is_whole)
        return CELL_FLOAT;
    *integer = (int64_t)(negative ? 0 - numeral.mantissa : numeral.mantissa);
    bool fits = numeral.count <= EXACT_DIGITS && numeral.mantissa <= (uint64_t)INT64_MAX + negative;
    return fits ? CELL_INT : CELL_HUGE;
}

// Cells of any kind.

static bool is_among(Str text, Strs words) {
    for (size_t i = 0; i < words.count; i++) {
        if (str_equal(text, words.items[i]))
            return true;
    }
    return false;
}

static inline bool is_missing_word(const Decoder *decoder, Str text) {
    if (text.length == 0)
        return decoder->empty_is_missing;
    return (decoder->missing_lengths[(uint8_t)text.bytes[0]] >> text.length % 8 & 1) &&
           is_among(text, decoder->missing_words);
}

static bool is_missing_number(const Decoder *decoder, double number) {
    for (size_t i = 0; i < decoder->missing_numbers.count; i++) {
        if (decoder->missing_numbers.items[i] == number)
            return true;
    }
    return false;
}

static bool is_true(const Decoder *decoder, Str text) {
    return is_among(text, decoder->format->true_words) ||
           (is_word(text, "true") && !is_among(text, decoder->format->false_words));
}

static CellKind kind_of(const Decoder *decoder, Str text) {
    const CsvFormat *format = decoder->format;
    if (is_missing_word(decoder, text))
        return CELL_MISSING;
    int64_t integer = 0;
    double real = 0;
    CellKind kind = decode_number(text, format->decimal, format->thousands, &integer, &real);
    if (kind != CELL_TEXT)
        return kind;
    if (is_true(decoder, text) || is_word(text, "false") || is_among(text, format->false_words))
        return CELL_BOOL;
    bool has_other_marks = decode_number(text, ',', '.', &integer, &real) != CELL_TEXT ||
                           decode_number(text, '.', ',', &integer, &real) != CELL_TEXT;
    return has_other_marks && memchr(text.bytes, ',', text.length) ? CELL_COMMA : CELL_TEXT;
}

Decoder decoder_new(Arena *arena, const CsvFormat *format, const CsvColumn *column) {
    Decoder decoder = {format, column->position};
    for (size_t i = 0; i < column->missing_words.count; i++) {
        Str word = str_copy(arena, column->missing_words.items[i]);
        int64_t integer = 0;
        double real = 0;
        PUSH(arena, decoder.missing_words, word);
        if (decode_number(word, '.', 0, &integer, &real) != CELL_TEXT)
            PUSH(arena, decoder.missing_numbers, real);
        decoder.missing_lengths[(uint8_t)word.bytes[0]] |= 1 << word.length % 8;
        decoder.empty_is_missing |= word.length == 0;
    }
    decoder.plain_numbers = decoder.empty_is_missing && !decoder.missing_numbers.count &&
                            format->decimal == '.' && format->thousands != '.';
    return decoder;
}

// Short, plain numbers: nearly all that there are. These read them without a branch on their length.

// Up to eight digits and points, after an optional minus.
typedef struct Short {
    uint64_t digits;
    uint64_t point; // marks it, if there is one
    bool negative;
} Short;

// True for an empty field too.
static inline bool read_short(Str span, Short *number) {
    number->negative = span.bytes[0] == '-' && span.length > 1;
    size_t length = span.length - number->negative;
    if (length > 8)
        return false;
    number->digits = word_digits(span.bytes + number->negative, length);
    number->point = word_find_from(number->digits, 10);
    uint64_t others = (number->digits ^ EACH_BYTE('.' ^ '0')) & (number->point >> 7) * 0xff;
    return !(others | (number->point & (number->point - 1)) | (length == 1 ? number->point : 0));
}

static inline double short_real(Short number) {
    uint64_t unit = number.point >> 7;
    uint64_t before = unit ? unit - 1 : 0;
    uint64_t digits = (number.digits & before) << 8 | (number.digits & ~(before | unit * 0xff));
    int places = unit ? __builtin_clzll(unit) / 8 : 0;
    double magnitude = (double)(int64_t)word_number(digits) / powers_of_ten[places];
    return number.negative ? -magnitude : magnitude;
}

// Up to nineteen digits around a point, as a computed float is written.
static inline bool read_long(Str span, double *value) {
    const char *at = span.bytes + (span.bytes[0] == '-');
    const char *end = span.bytes + span.length;
    if (end - at > EXACT_DIGITS + 1 || end - at < 2)
        return false;
    uint64_t mantissa = 0;
    for (int count = 0; at < end && is_digit(*at) && count < EXACT_DIGITS; at++, count++)
        mantissa = mantissa * 10 + (uint64_t)(*at - '0');
    if (at < end && *at++ != '.')
        return false;
    int places = (int)(end - at);
    for (size_t length = 0; at < end; at += length) {
        length = end - at < 8 ? (size_t)(end - at) : 8;
        uint64_t digits = word_digits(at, length);
        if (word_find_from(digits, 10))
            return false;
        mantissa = mantissa * (uint64_t)powers_of_ten[length] + word_number(digits);
    }
    *value = mantissa <= UINT64_C(1) << 53 ? (double)mantissa / powers_of_ten[places]
                                           : divide_exactly(mantissa, places);
    *value = span.bytes[0] == '-' ? -*value : *value;
    return true;
}

// Up to sixteen digits and nothing else. True for an empty field too.
static inline bool read_digits(Str span, int64_t *value) {
    if (span.length <= 8) {
        uint64_t digits = word_digits(span.bytes, span.length);
        *value = (int64_t)word_number(digits);
        return !word_find_from(digits, 10);
    }
    if (span.length > 16)
        return false;
    uint64_t high = word_digits(span.bytes, span.length - 8);
    uint64_t low = word_digits(span.bytes + span.length - 8, 8);
    *value = (int64_t)(word_number(high) * 100000000 + word_number(low));
    return !(word_find_from(high, 10) | word_find_from(low, 10));
}

// Such fields may end in carriage returns, which the quick paths must not see.
static bool is_last_in_line(const Decoder *decoder, const Tokens *tokens) {
    return tokens->raw && decoder->position + 1 == tokens->width;
}

static inline Str bare_span(const Tokens *tokens, size_t field, bool ends_line) {
    Str span = tokens_span(tokens, field);
    if (ends_line)
        span.length -= span.bytes[(ptrdiff_t)span.length - 1] == '\r';
    return span;
}

unsigned decoder_survey(const Decoder *decoder, const Tokens *tokens, size_t *first_comma) {
    const Census *census = tokens->raw && decoder->plain_numbers ? tokens->census : NULL;
    size_t field = decoder->position;
    bool ends_line = is_last_in_line(decoder, tokens);
    if (census && !census_has(census, field, SHAPE_ODD)) {
        unsigned gaps = census_has(census, field, SHAPE_EMPTY) ? CELL_MISSING : 0;
        unsigned points = census_has(census, field, SHAPE_POINT) ? CELL_FLOAT : 0;
        while (field < tokens->fields && bare_span(tokens, field, ends_line).length == 0)
            field += tokens->width;
        return gaps | points | (field < tokens->fields ? CELL_INT : 0);
    }
    unsigned kinds = 0;
    for (; field < tokens->fields; field += tokens->width) {
        Str span = bare_span(tokens, field, ends_line);
        Short number;
        if (decoder->plain_numbers && read_short(span, &number)) {
            kinds |= number.point ? CELL_FLOAT : span.length ? CELL_INT : CELL_MISSING;
            continue;
        }
        CellKind kind = kind_of(decoder, tokens_cell(tokens, field));
        if (kind == CELL_TEXT)
            return CELL_TEXT;
        if (kind == CELL_COMMA && !(kinds & CELL_COMMA))
            *first_comma = field / tokens->width;
        kinds |= kind;
    }
    return kinds;
}

// Values. Each of these fills a column whose validity starts as zeroes, and returns how many are present.

static inline bool set_present(Column *column, size_t row, bool present) {
    column->validity[row / 8] |= (uint8_t)(present << row % 8);
    return present;
}

static size_t read_integers(const Decoder *decoder, Tokens tokens, Column column) {
    bool ends_line = is_last_in_line(decoder, &tokens);
    size_t present = 0;
    for (size_t row = 0, field = decoder->position; row < column.length; row++, field += tokens.width) {
        Str text = bare_span(&tokens, field, ends_line);
        int64_t *value = &column.integers[row];
        if (decoder->plain_numbers && read_digits(text, value)) {
            present += set_present(&column, row, text.length > 0);
            continue;
        }
        double real = 0;
        *value = 0;
        text = tokens_cell(&tokens, field);
        if (set_present(&column, row, !is_missing_word(decoder, text))) {
            decode_number(text, decoder->format->decimal, decoder->format->thousands, value, &real);
            present++;
        }
    }
    return present;
}

static size_t read_reals(const Decoder *decoder, Tokens tokens, Column column) {
    bool ends_line = is_last_in_line(decoder, &tokens);
    size_t present = 0;
    for (size_t row = 0, field = decoder->position; row < column.length; row++, field += tokens.width) {
        Str text = bare_span(&tokens, field, ends_line);
        Short number;
        if (decoder->plain_numbers && read_short(text, &number)) {
            column.reals[row] = short_real(number);
            present += set_present(&column, row, text.length > 0);
            continue;
        }
        if (decoder->plain_numbers && read_long(text, &column.reals[row])) {
            present += set_present(&column, row, true);
            continue;
        }
        text = tokens_cell(&tokens, field);
        if (is_missing_word(decoder, text))
            continue;
        int64_t integer = 0;
        double real = 0;
        decode_number(text, decoder->format->decimal, decoder->format->thousands, &integer, &real);
        if (set_present(&column, row, !is_missing_number(decoder, real))) {
            column.reals[row] = real;
            present++;
        }
    }
    return present;
}

static size_t read_booleans(const Decoder *decoder, Tokens tokens, Column column) {
    size_t present = 0;
    for (size_t row = 0, field = decoder->position; row < column.length; row++, field += tokens.width) {
        Str text = tokens_cell(&tokens, field);
        bool is_present = set_present(&column, row, !is_missing_word(decoder, text));
        column.booleans[row] = is_present && is_true(decoder, text);
        present += is_present;
    }
    return present;
}

enum {
    COPY_STEP = 32
}; // text is copied in whole steps, which overrun it

static size_t read_texts(const Decoder *decoder, Tokens tokens, Column column) {
    size_t present = 0;
    size_t used = 0;
    for (size_t row = 0, field = decoder->position; row < column.length; row++, field += tokens.width) {
        Str text = tokens_cell(&tokens, field);
        bool is_present = set_present(&column, row, !is_missing_word(decoder, text));
        memcpy(column.bytes + used, text.bytes, COPY_STEP);
        if (text.length > COPY_STEP)
            memcpy(column.bytes + used, text.bytes, text.length);
        used += is_present ? text.length : 0;
        column.offsets[row + 1] = (int64_t)used;
        present += is_present;
    }
    return present;
}

Column decoder_read(const Decoder *decoder, const Tokens *tokens, Type type, Arena *arena) {
    Column column = {type, tokens->rows, .validity = arena_alloc(arena, tokens->rows / 8 + 1)};
    size_t present = 0;
    if (type == TYPE_BOOL) {
        column.booleans = arena_alloc(arena, column.length);
        present = read_booleans(decoder, *tokens, column);
    } else if (type == TYPE_INT) {
        column.integers = NEW_ARRAY(arena, int64_t, column.length);
        present = read_integers(decoder, *tokens, column);
    } else if (type == TYPE_FLOAT) {
        column.reals = NEW_ARRAY(arena, double, column.length);
        present = read_reals(decoder, *tokens, column);
    } else {
        size_t size = COPY_STEP;
        for (size_t field = decoder->position; field < tokens->fields; field += tokens->width)
            size += tokens_span(tokens, field).length;
        column.offsets = NEW_ARRAY(arena, int64_t, column.length + 1);
        column.bytes = arena_alloc(arena, size);
        present = read_texts(decoder, *tokens, column);
    }
    if (present == column.length)
        column.validity = NULL;
    return column;
}
