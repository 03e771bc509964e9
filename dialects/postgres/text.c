// PostgreSQL's operations on text.
#include "dialects/postgres/postgres.h"

#define ROUND_TRIPS(digits) "CAST(to_char($0, '9." digits "EEEE') AS $f) = $0"
#define SCIENTIFIC(digits) "regexp_replace(ltrim(to_char($0, '9." digits "EEEE')), '[.]?0*e', 'e')"
#define SHORTER(digits) "WHEN " ROUND_TRIPS(digits) " THEN " SCIENTIFIC(digits) " "

// PostgreSQL's shortest digits are Python's, except that it turns to an exponent at 1e15 rather than 1e16,
// and passes over digits that lie exactly between two floats, as those of 1e23 do.
#define FLOAT_REPR                                                                                           \
    "CASE WHEN abs($0) < 1e15 THEN CAST($0 AS $t) || CASE WHEN $0 = trunc($0) THEN '.0' ELSE '' END "        \
    "WHEN abs($0) < 1e16 THEN CAST(round(CAST(CAST($0 AS $t) AS NUMERIC), 1) AS $t) "                        \
    "WHEN abs($0) > 1e300 THEN replace(CAST($0 AS $t), 'Infinity', 'inf') " SHORTER("99999999999999")        \
        SHORTER("999999999999999") "ELSE CAST($0 AS $t) END"

const Rule postgres_text[] = {
    {OP_TO_TEXT, FLOAT_REPR, TYPE_FLOAT},
    {OP_TO_TEXT, "replace(to_char($0, 'YYYY-MM-DD HH24:MI:SS.US'), '.000000', '')", TYPE_TIMESTAMP},
    // ICU's collations map one character to several, and by context. The C library's map one to one, and
    // differ from Arrow only in leaving the sharp s alone.
    {OP_UPPER, "replace(upper($0 COLLATE \"C.utf8\"), 'ß', 'ẞ') COLLATE \"default\""},
    {OP_LOWER, "lower($0 COLLATE \"C.utf8\") COLLATE \"default\""},
    {OP_REVERSE, "reverse($0)"},
    {OP_SPLIT, "CASE WHEN $0 = '' THEN ARRAY[''] ELSE string_to_array($0, $1) END", .flags = NEEDS_KNOWN},
    {0},
};
