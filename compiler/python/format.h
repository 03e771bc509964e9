// Python's three ways of formatting text.
#pragma once

#include "compiler/python/value.h"

// The part of "{:>10,.2f}" after the colon.
typedef struct FormatSpec {
    int32_t fill;
    char align;    // one of "<>^=", or 0
    char sign;     // one of "+- ", or 0
    char grouping; // ',', '_' or 0
    char type;     // or 0
    bool alternate;
    bool no_negative_zero;
    int width;
    int precision; // -1 if not given
} FormatSpec;

// A leading '0' before the width sets `fill`, and for a number `align`.
bool format_parse_spec(Vm *vm, Str text, bool for_number, FormatSpec *spec);

// The `format` slots of int (and bool), float and str.
bool format_int(Vm *vm, Value *self, Str spec, Text *out);
bool format_float(Vm *vm, Value *self, Str spec, Text *out);
bool format_str(Vm *vm, Value *self, Str spec, Text *out);

// One field of an f-string or of `str.format`. `conversion` is 'r', 's', 'a' or 0. The result is symbolic
// if the value varies.
Value *format_field(Vm *vm, Value *value, char conversion, Str spec);
// Joins such fields and plain text, symbolically if any varies.
Value *format_join(Vm *vm, Values parts);
// `pattern.format(...)` and `pattern % operand`.
Value *format_braces(Vm *vm, Str pattern, const Arguments *arguments);
Value *format_percent(Vm *vm, Str pattern, Value *operand);
// `pattern.format_map(mapping)`.
Value *format_mapping(Vm *vm, Str pattern, Value *mapping);
