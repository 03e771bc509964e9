// The IR's types and single values.
//
// The list is short on purpose. A date, an instant or a period is a TIMESTAMP, a duration is an INT of
// microseconds, and a category is its value: what they mean is the pandas layer's business.
#pragma once

#include "compiler/base/text.h"

typedef enum Type {
    TYPE_NULL, // of a missing constant, until its use decides
    TYPE_BOOL,
    TYPE_INT,     // 64 bits
    TYPE_FLOAT,   // binary64, with infinities but never NaN, which is missing
    TYPE_DECIMAL, // exact; held as its digits, "-12.50"
    TYPE_TEXT,    // UTF-8, ordered by code point
    TYPE_BYTES,
    TYPE_TIMESTAMP, // microseconds from 1970, with no zone
    TYPE_POSITION,  // where a stored row lies; only compared and carried; held as an integer
    TYPE_OPAQUE,    // a database's type that is only carried; held as the database's text for it
    TYPE_BOOL_LIST,
    TYPE_INT_LIST,
    TYPE_FLOAT_LIST,
    TYPE_TEXT_LIST,
    TYPE_TIMESTAMP_LIST,
} Type;

const char *type_name(Type type);
bool type_is_list(Type type);
Type type_element(Type list);
// TYPE_NULL if there is no such list.
Type type_list_of(Type element);
// INT, FLOAT or DECIMAL.
bool type_is_number(Type type);
// TEXT, BYTES, DECIMAL or OPAQUE.
bool type_is_held_as_text(Type type);

typedef struct Datum {
    Type type;
    bool missing;
    union {
        bool boolean;
        int64_t integer; // INT, TIMESTAMP and POSITION
        double real;
        Str text;
        struct {
            const struct Datum *items;
            size_t count;
        } list;
    };
} Datum;

static inline Datum datum_missing(Type type) {
    return (Datum){.type = type, .missing = true};
}

static inline Datum datum_bool(bool value) {
    return (Datum){.type = TYPE_BOOL, .boolean = value};
}

static inline Datum datum_int(int64_t value) {
    return (Datum){.type = TYPE_INT, .integer = value};
}

static inline Datum datum_float(double value) {
    return (Datum){.type = TYPE_FLOAT, .missing = __builtin_isnan(value), .real = value};
}

static inline Datum datum_text(Str value) {
    return (Datum){.type = TYPE_TEXT, .text = value};
}

static inline Datum datum_timestamp(int64_t micros) {
    return (Datum){.type = TYPE_TIMESTAMP, .integer = micros};
}

// Orders two values of one type, with missing last and equal to itself.
int datum_compare(Datum a, Datum b);
// Equal for values that compare equal.
uint64_t datum_hash(Datum datum);
// Equal, and also printed alike: 0.0 is not -0.0, nor is the decimal 1.5 the same as 1.50.
bool datum_identical(Datum a, Datum b);
Datum datum_copy(Arena *arena, Datum datum);
// Appends the value as Python's `str` would, and "NULL" for a missing one.
void datum_print(Text *out, Datum datum);
