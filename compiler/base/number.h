// Numbers to and from text, as Python spells them. Public calls switch the thread to the C locale, so
// these and the C library's conversions agree everywhere.
#pragma once

#include "compiler/base/text.h"

// Appends at least `width` digits, up to 20. These two are many times faster than `printf`.
void number_add_digits(Text *out, uint64_t number, size_t width);
void number_add_int(Text *out, int64_t number);
// Appends Python's `repr`: the shortest digits that read back as `value`.
void number_add_float(Text *out, double value);
// As `int(text)` and `float(text)`: blanks around, a sign, underscores between digits, and for floats
// "inf" and "nan". False if `text` is no such number, or is an integer beyond 64 bits.
bool number_parse_int(Str text, int64_t *value);
bool number_parse_float(Str text, double *value);

// Python's `//` and `%`. The divisor is not 0, nor -1 with the smallest dividend.
static inline int64_t floor_div(int64_t a, int64_t b) {
    return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

static inline int64_t floor_mod(int64_t a, int64_t b) {
    int64_t rest = a % b;
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

// The same for floats, with a divisor other than 0.
double float_floor_div(double a, double b);
double float_floor_mod(double a, double b);
