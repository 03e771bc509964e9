// Exact decimals: compared on their digits, and computed as 128-bit counts of their last place.
#include "compiler/ir/decimal.h"

#include "compiler/base/map.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    UNIT_DIGITS = 39,     // the most that 128 bits need
    DECIDING_DIGITS = 800 // no later digit changes which double is nearest, except by not being zero
};

// A decimal's parts, without the zeroes that do not change its value.
typedef struct Digits {
    bool negative;
    Str whole;
    Str fraction;
    size_t scale; // the digits written after the point
} Digits;

// `units` divided by ten to the power of `scale`.
typedef struct Scaled {
    __int128 units;
    size_t scale;
} Scaled;

static Digits split(Str value) {
    bool minus = str_starts_with(value, STR("-"));
    size_t point = minus;
    while (point < value.length && value.bytes[point] != '.')
        point++;
    size_t start = minus;
    while (start < point && value.bytes[start] == '0')
        start++;
    Str fraction = str_slice(value, point + (point < value.length), value.length);
    size_t scale = fraction.length;
    while (fraction.length && fraction.bytes[fraction.length - 1] == '0')
        fraction.length--;
    return (Digits){minus && (start < point || fraction.length), str_slice(value, start, point), fraction,
                    scale};
}

static int compare_magnitudes(Digits a, Digits b) {
    if (a.whole.length != b.whole.length)
        return a.whole.length < b.whole.length ? -1 : 1;
    int order = str_compare(a.whole, b.whole);
    return order ? order : str_compare(a.fraction, b.fraction);
}

int decimal_compare(Str a, Str b) {
    Digits left = split(a);
    Digits right = split(b);
    if (left.negative != right.negative)
        return left.negative ? -1 : 1;
    return left.negative ? compare_magnitudes(right, left) : compare_magnitudes(left, right);
}

uint64_t decimal_hash(Str value) {
    Digits digits = split(value);
    return hash_mix(hash_mix(digits.negative, str_hash(digits.whole)), str_hash(digits.fraction));
}

int decimal_sign(Str value) {
    Digits digits = split(value);
    return digits.negative ? -1 : digits.whole.length + digits.fraction.length > 0;
}

// The digit numbered `index` from the left, where zeroes follow the last.
static char digit_at(Digits digits, size_t index) {
    if (index < digits.whole.length)
        return digits.whole.bytes[index];
    index -= digits.whole.length;
    return (char)(index < digits.fraction.length ? digits.fraction.bytes[index] : '0');
}

double decimal_to_double(Str value) {
    Digits digits = split(value);
    size_t count = digits.whole.length + digits.fraction.length;
    size_t next = 0;
    while (next < count && digit_at(digits, next) == '0')
        next++;
    char spelled[DECIDING_DIGITS + 32] = "0";
    size_t length = 1;
    while (next < count && length <= DECIDING_DIGITS)
        spelled[length++] = digit_at(digits, next++);
    if (next < count)
        spelled[length - 1] = '1';
    snprintf(spelled + length, sizeof spelled - length, "e%td",
             (ptrdiff_t)digits.whole.length - (ptrdiff_t)next);
    return copysign(strtod(spelled, NULL), digits.negative ? -1 : 1);
}

// Drops the digits past `scale`.
static bool scale_to(Digits digits, size_t scale, Scaled *result) {
    *result = (Scaled){0, scale};
    int sign = digits.negative ? -1 : 1;
    for (size_t i = 0; i < digits.whole.length + scale; i++) {
        if (__builtin_mul_overflow(result->units, 10, &result->units) ||
            __builtin_add_overflow(result->units, sign * (digit_at(digits, i) - '0'), &result->units))
            return false;
    }
    return true;
}

bool decimal_to_int(Str value, int64_t *result) {
    Scaled whole;
    return scale_to(split(value), 0, &whole) && !__builtin_add_overflow(whole.units, 0, result);
}

static void add_scaled(Text *out, Scaled value) {
    char reversed[UNIT_DIGITS];
    size_t count = 0;
    for (__int128 rest = value.units; rest; rest /= 10)
        reversed[count++] = (char)('0' + abs((int)(rest % 10)));
    if (value.units < 0)
        text_add_byte(out, '-');
    for (size_t left = count > value.scale ? count : value.scale + 1; left > 0; left--) {
        if (left == value.scale)
            text_add_byte(out, '.');
        text_add_byte(out, (char)(left <= count ? reversed[left - 1] : '0'));
    }
}

static bool add_sum(Text *out, Digits a, Digits b) {
    size_t scale = a.scale > b.scale ? a.scale : b.scale;
    Scaled sum;
    Scaled more;
    if (!scale_to(a, scale, &sum) || !scale_to(b, scale, &more) ||
        __builtin_add_overflow(sum.units, more.units, &sum.units))
        return false;
    add_scaled(out, sum);
    return true;
}

bool decimal_add(Text *out, Str a, Str b) {
    return add_sum(out, split(a), split(b));
}

bool decimal_subtract(Text *out, Str a, Str b) {
    Digits opposite = split(b);
    opposite.negative = !opposite.negative;
    return add_sum(out, split(a), opposite);
}

bool decimal_multiply(Text *out, Str a, Str b) {
    Digits left = split(a);
    Digits right = split(b);
    Scaled product;
    Scaled factor;
    if (!scale_to(left, left.scale, &product) || !scale_to(right, right.scale, &factor) ||
        __builtin_mul_overflow(product.units, factor.units, &product.units))
        return false;
    product.scale += factor.scale;
    add_scaled(out, product);
    return true;
}

void decimal_negate(Text *out, Str value) {
    if (decimal_sign(value) > 0)
        text_add_byte(out, '-');
    text_add_str(out, str_slice(value, str_starts_with(value, STR("-")), value.length));
}
