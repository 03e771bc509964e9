// What the methods of `.str` share. The same rows serve the methods of a `str` that varies.
#pragma once

#include "compiler/ir/regex/regex.h"
#include "compiler/pandas/text/text.h"

// Method flags: who has the row.
enum {
    OF_ACCESSOR = METHOD_FIRST_RECEIVER,
    OF_STR = METHOD_FIRST_RECEIVER << 1,
    OF_BOTH = OF_ACCESSOR | OF_STR,
    TAKES_LISTS = METHOD_FIRST_RECEIVER << 2,
};

// What a method is called on.
typedef struct Subject {
    Accessor base;
    Col col;
    const Expr *text; // or a list
    // pandas gives the work on objects and categories to Python's `str`, and on other text mostly to Arrow.
    bool as_python;
    bool holds_objects; // so a condition on a missing value is missing, and not false
    // Text that comes of objects, lists or categories is `object` to pandas. It stays a DT_STR, with TAG_STR.
    bool gives_objects;
} Subject;

extern const Class object_accessor_class;
extern const Method text_case_methods[];
extern const Method text_edit_methods[];
extern const Method text_encode_methods[];
extern const Method text_pattern_methods[];
extern const Method text_split_methods[];

// Python's and Arrow's white space.
#define WHITE_SPACE                                                                                          \
    " \t\n\v\f\r\x1c\x1d\x1e\x1f\xc2\x85\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008"  \
    "\u2009\u200a\u2028\u2029\u202f\u205f\u3000"

static inline const Subject *subject_of(const Call *call) {
    return (const Subject *)call->self;
}

// A `lazy` argument of this type, which may vary. NULL if it is None, and a missing constant on failure.
const Expr *text_operand(Vm *vm, Value *value, Type type);
// A column of the subject's rows, with the dtype that pandas gives a result of its type.
Col text_col(Vm *vm, const Call *call, const Expr *expr);
// The method's result. A condition takes the call's `na` where it is missing.
Value *text_result(Vm *vm, const Call *call, const Expr *expr);
// The same for several columns: a DataFrame, or for an Index, its levels.
Value *text_table(Vm *vm, const Call *call, Cols columns);

// Python's `value[start:stop]`, for text or a list. Either bound may be NULL.
const Expr *text_slice(Ir *ir, const Expr *value, const Expr *start, const Expr *stop);
// Where `sought` last occurs, or -1.
const Expr *text_find_last(Ir *ir, const Expr *text, const Expr *sought);
// Fills up to `width`. `align` is one of "<>", or '^' to leave an odd character on the right.
const Expr *text_pad(Ir *ir, const Expr *text, char align, const Expr *width, const Expr *fill);
// Splits at the first `limit` separators, or at all if it is negative.
const Expr *text_split(Ir *ir, const Expr *text, const Expr *separator, int64_t limit);
// REGEX_SEARCH, for a pattern in RE2's syntax.
const Expr *text_matches(Vm *vm, const Expr *text, const char *pattern);
