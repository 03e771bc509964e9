// What other families need of text: the methods of Python's `str`, regular expressions and formatting, on
// columns. A missing value stays missing in all of them.
#pragma once

#include "compiler/pandas/core/frame.h"

// Whether `text_python_method` knows the name.
bool text_has_python_method(Str name);
// `value.name(...)` for each value of a column of text, with the meaning that Python's `str` gives it. An
// argument may be a Scalar over the same rows. `frame` holds the column, and may be NULL.
Col text_python_method(Vm *vm, const Frame *frame, Col col, Str name, const Arguments *arguments);
// `value[key]` for text or lists, where `key` is an integer, a Scalar or a slice of them. Missing where a
// position is out of range.
Col text_subscript(Vm *vm, Col col, Value *key);
// `format(value, source)`, for booleans, numbers and text.
Col text_format(Vm *vm, const Frame *frame, Col col, Str source);

typedef enum Anchoring {
    ANCHOR_NOWHERE, // `re.search`
    ANCHOR_START,   // `re.match`
    ANCHOR_BOTH,    // `re.fullmatch`
} Anchoring;

typedef struct TextPattern {
    const Expr *expr; // the operand for the REGEX_ operations
    Values groups;    // each one's name or None, from group 1
} TextPattern;

// Checks a str or a compiled pattern, as `re.compile` does with these flags.
bool text_pattern(Vm *vm, Value *source, int flags, Anchoring anchoring, TextPattern *pattern);
// `re.sub`, where `replacement` is in Python's syntax and a `count` of 0 means all.
const Expr *text_substitute(Vm *vm, const Expr *text, const TextPattern *pattern, Str replacement,
                            int64_t count);
