// DuckDB's numbers, whose floats follow IEEE 754.
#include "dialects/duckdb/duckdb.h"

#include <inttypes.h>

static const Sql *build_format_fixed(const Call *call) {
    const Datum *decimals = call_constant(call, 1);
    if (!decimals || decimals->integer < 0)
        return sql_decline(call->writer, "the count of decimals is not a constant");
    const char *format = arena_printf(call->writer->arena, "%%.%" PRId64 "f", decimals->integer);
    // For a very large number, `printf` finds the exact digits only when asked for many decimals.
    return SQL(call->writer,
               "CASE WHEN abs($0) < 1e17 THEN printf($1, $0) "
               "ELSE replace(printf('%.20f', $0), '.00000000000000000000', substr(printf($1, 0e0), 2)) END",
               call->args.items[0], sql_text(call->writer, str_of(format)));
}

static bool divisor_varies(const Call *call) {
    return !second_is_positive(call);
}

// CAST reads more than Python does, such as "0x10" and "1.5" for an integer.
#define READ_NUMBER(regex, type)                                                                             \
    "CASE WHEN regexp_full_match($0, '" regex "', 'i') "                                                     \
    "THEN TRY_CAST(regexp_replace($0, '[_[:space:]]', '', 'g') AS " type ") END"

const Rule duckdb_number[] = {
    {OP_TO_INT, "TRY_CAST(trunc($0) AS $i)", TYPE_FLOAT, .flags = WIDE},
    {OP_TO_INT, "TRY_CAST(trunc($0) AS $i)", TYPE_DECIMAL, .flags = WIDE},
    {OP_TO_INT, READ_NUMBER(INT_REGEX, "$i"), TYPE_TEXT, .flags = WIDE},
    {OP_TO_FLOAT, READ_NUMBER(FLOAT_REGEX, "$f"), TYPE_TEXT},
    {OP_TO_FLOAT32, "coalesce(CAST(TRY_CAST($0 AS FLOAT) AS $f), $0 * " INFINITY_SQL ")"},
    {OP_DIVIDE, "$0 / $1", .when = divisor_varies, .flags = MAKES_NAN | PASSES_NAN},
    {OP_POWER, "pow($0, $1)", .flags = MAKES_NAN},
    // `round_even` misses some ties among large numbers.
    {OP_RINT, "CASE WHEN abs($0 - trunc($0)) = 0.5 THEN 2 * round($0 / 2) ELSE round($0) END",
     .flags = PASSES_NAN},
    {OP_EXP, "exp($0)", .flags = PASSES_NAN},
    {OP_BIT_XOR, "xor($0, $1)"},
    {OP_FORMAT_FIXED, .build = build_format_fixed},
    {0},
};
