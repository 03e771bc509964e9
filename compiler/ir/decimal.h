// Exact decimals, held as their digits: an optional minus, digits, and optionally a point and more digits.
#pragma once

#include "compiler/base/text.h"

// Exact at any length. "1.50" equals "1.5".
int decimal_compare(Str a, Str b);
// Equal for decimals that compare equal.
uint64_t decimal_hash(Str value);
// -1, 0 or 1.
int decimal_sign(Str value);
// The nearest double.
double decimal_to_double(Str value);
// Truncates. False if the result is beyond 64 bits.
bool decimal_to_int(Str value, int64_t *result);

// These append their result, with the scale that SQL gives it: the larger of the two for a sum or a
// difference, and their total for a product. They return false, having appended nothing, if an operand or
// the result needs more than about 38 digits.
bool decimal_add(Text *out, Str a, Str b);
bool decimal_subtract(Text *out, Str a, Str b);
bool decimal_multiply(Text *out, Str a, Str b);
void decimal_negate(Text *out, Str value);
