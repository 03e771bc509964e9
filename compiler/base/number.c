#include "compiler/base/number.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_INTEGER = 20,
    MOST_DIGITS = 17,
    LONGEST_NUMBER = 1200 // more than any double's exact expansion
};

void number_add_digits(Text *out, uint64_t number, size_t width) {
    char digits[2 * LONGEST_INTEGER] = {0};
    size_t start = LONGEST_INTEGER;
    do {
        digits[--start] = (char)('0' + number % 10);
        number /= 10;
    } while (number || LONGEST_INTEGER - start < width);
    // A copy of a fixed size needs no call.
    memcpy(text_room(out, LONGEST_INTEGER), digits + start, LONGEST_INTEGER);
    out->length += LONGEST_INTEGER - start;
}

void number_add_int(Text *out, int64_t number) {
    if (number < 0)
        text_add_byte(out, '-');
    number_add_digits(out, number < 0 ? -(uint64_t)number : (uint64_t)number, 1);
}

// Fills `digits` with the shortest that identify a finite `magnitude`, and returns the first one's
// power of ten.
static int shortest_digits(double magnitude, char digits[MOST_DIGITS + 1]) {
    char spelled[32];
    // Any normal double that has a spelling of 15 digits or fewer prints as that one, padded with zeroes.
    for (int count = isnormal(magnitude) ? 15 : 1; count <= MOST_DIGITS; count++) {
        snprintf(spelled, sizeof spelled, "%.*e", count - 1, magnitude);
        if (strtod(spelled, NULL) == magnitude)
            break;
    }
    size_t length = 0;
    const char *at = spelled;
    for (; *at != 'e'; at++) {
        if (*at != '.')
            digits[length++] = *at;
    }
    while (length > 1 && digits[length - 1] == '0')
        length--;
    digits[length] = '\0';
    return (int)strtol(at + 1, NULL, 10);
}

// The same, in exact arithmetic and many times faster, for a `magnitude` from 1e-10 up to 1e15. It is scaled
// to 17 or 18 digits, along with the ends of the interval that rounds to it. Digits are then dropped for as
// long as a whole number stays inside.
static int shortest_digits_exactly(double magnitude, char digits[MOST_DIGITS + 1]) {
    int exponent = 0;
    uint64_t mantissa = (uint64_t)(frexp(magnitude, &exponent) * 0x1p53);
    int places = 16 - (int)floor_div((int64_t)(exponent - 1) * 30103, 100000);
    int shift = 55 - exponent - places;
    uint64_t fives = 1;
    for (int i = 0; i < places; i++)
        fives *= 5;
    unsigned __int128 scaled = (unsigned __int128)(4 * mantissa) * fives;
    bool is_open = mantissa % 2;
    uint64_t below = mantissa == UINT64_C(1) << 52 ? fives : 2 * fives;
    uint64_t low = (uint64_t)((scaled - below - !is_open) >> shift) + 1;
    uint64_t high = (uint64_t)((scaled + 2 * (unsigned __int128)fives - is_open) >> shift);
    uint64_t unit = 1;
    for (; high / 10 >= (low + 9) / 10; unit *= 10, places--) {
        high /= 10;
        low = (low + 9) / 10;
    }
    uint64_t nearest = (uint64_t)(scaled >> shift) / unit;
    unsigned __int128 twice_rest = 2 * (scaled - ((unsigned __int128)(nearest * unit) << shift));
    nearest += twice_rest + nearest % 2 > (unsigned __int128)unit << shift;
    nearest = nearest < low ? low : nearest > high ? high : nearest;
    int length = 0;
    for (uint64_t rest = nearest; rest; rest /= 10)
        length++;
    digits[length] = '\0';
    for (int i = length; i > 0; i--, nearest /= 10)
        digits[i - 1] = (char)('0' + nearest % 10);
    return length - 1 - places;
}

// Prices and the like. No two numerals of up to 15 digits read as the same double, so one that does is the
// shortest.
static bool add_short_float(Text *out, double value) {
    double magnitude = fabs(value);
    int64_t scaled = magnitude < 1e11 ? (int64_t)rint(magnitude * 1e4) : -1;
    if ((double)scaled / 1e4 != magnitude)
        return false;
    if (signbit(value))
        text_add_byte(out, '-');
    number_add_digits(out, (uint64_t)scaled / 10000, 1);
    text_add_byte(out, '.');
    uint64_t fraction = (uint64_t)scaled % 10000;
    number_add_digits(out, fraction, 4);
    out->length -= (fraction % 10 == 0) + (fraction % 100 == 0) + (fraction % 1000 == 0);
    return true;
}

void number_add_float(Text *out, double value) {
    if (add_short_float(out, value))
        return;
    if (!isfinite(value)) {
        text_add(out, isnan(value) ? "nan" : value < 0 ? "-inf" : "inf");
        return;
    }
    char digits[MOST_DIGITS + 1];
    bool is_usual = fabs(value) >= 1e-10 && fabs(value) < 1e15;
    int power = (is_usual ? shortest_digits_exactly : shortest_digits)(fabs(value), digits);
    int length = (int)strlen(digits);
    if (signbit(value))
        text_add_byte(out, '-');
    if (power < -4 || power >= 16) {
        text_printf(out, "%c%s%se%+03d", digits[0], length > 1 ? "." : "", digits + 1, power);
    } else if (power < 0) {
        text_add(out, "0.");
        text_repeat(out, '0', -power - 1);
        text_add(out, digits);
    } else if (length > power + 1) {
        memmove(digits + power + 2, digits + power + 1, (size_t)(length - power - 1));
        digits[power + 1] = '.';
        text_add_str(out, (Str){digits, (size_t)length + 1});
    } else {
        text_add(out, digits);
        text_repeat(out, '0', power + 1 - length);
        text_add(out, ".0");
    }
}

// Copies `text` without its outer blanks and its underscores. False if that cannot be a number.
static bool clean_number(Str text, char clean[LONGEST_NUMBER + 1]) {
    const unsigned char *bytes = (const unsigned char *)text.bytes;
    size_t start = 0;
    size_t end = text.length;
    while (start < end && isspace(bytes[start]))
        start++;
    while (start < end && isspace(bytes[end - 1]))
        end--;
    if (start == end || end - start > LONGEST_NUMBER)
        return false;
    size_t length = 0;
    for (size_t i = start; i < end; i++) {
        if (bytes[i] == '_' && i > start && i + 1 < end && isdigit(bytes[i - 1]) && isdigit(bytes[i + 1]))
            continue;
        // strtod also reads hexadecimal and "nan(...)", which Python does not.
        if (bytes[i] == '\0' || bytes[i] == '(' || tolower(bytes[i]) == 'x')
            return false;
        clean[length++] = (char)bytes[i];
    }
    clean[length] = '\0';
    return true;
}

bool number_parse_int(Str text, int64_t *value) {
    char clean[LONGEST_NUMBER + 1];
    if (!clean_number(text, clean))
        return false;
    char *end = NULL;
    errno = 0;
    *value = strtoll(clean, &end, 10);
    return *end == '\0' && errno == 0;
}

bool number_parse_float(Str text, double *value) {
    char clean[LONGEST_NUMBER + 1];
    if (!clean_number(text, clean))
        return false;
    char *end = NULL;
    *value = strtod(clean, &end);
    return *end == '\0';
}

double float_floor_mod(double a, double b) {
    double rest = fmod(a, b);
    if (rest == 0)
        return copysign(0, b);
    return (rest < 0) != (b < 0) ? rest + b : rest;
}

// Dividing after the remainder is taken out keeps `//` consistent with `%`: 1 // 0.1 is 9, not 10.
double float_floor_div(double a, double b) {
    double rest = fmod(a, b);
    double quotient = (a - rest) / b;
    if (rest != 0 && (rest < 0) != (b < 0))
        quotient -= 1;
    double whole = floor(quotient);
    return quotient == 0 ? copysign(0, a / b) : whole + (quotient - whole > 0.5);
}
