// PostgreSQL's numbers. It raises errors where IEEE 754 has an answer, and has no cast that merely tries.
//
// Its planner computes constant parts of a CASE unless a constant condition rules them out, so each guard
// here reads no operand that the part it guards does not.
#include "dialects/postgres/postgres.h"

#include <inttypes.h>

#define WHOLE_IF_IT_FITS                                                                                     \
    "CASE WHEN trunc($0) >= -9223372036854775808 AND trunc($0) < 9223372036854775808 "                       \
    "THEN CAST(trunc($0) AS $i) END"

// The casts skip the same blanks as Python. NUMERIC has room for any text of this length.
#define IS_NUMBER(regex) "char_length($0) < 5000 AND $0 COLLATE \"C\" ~* '^" regex "$'"

static const Sql *build_text_to_int(const Call *call) {
    const Sql *number = sql_fill(
        call->writer, "CASE WHEN " IS_NUMBER(INT_REGEX) " THEN CAST(replace($0, '_', '') AS NUMERIC) END",
        call->args);
    return SQL(call->writer, WHOLE_IF_IT_FITS, number);
}

// Most text is plainly in range. The rest goes through NUMERIC, with its exponent cut to four digits.
static const Sql *build_text_to_float(const Call *call) {
    return sql_fill(
        call->writer,
        "CASE WHEN $0 COLLATE \"C\" ~ '^-?[0-9]{1,20}([.][0-9]{0,20})?$' THEN CAST($0 AS $f) "
        "WHEN " IS_NUMBER(
            FLOAT_REGEX) " THEN (SELECT CASE "
                         "WHEN abs(\"#\") >= 1.797693134862315808e308 THEN sign(\"#\") * " INFINITY_SQL " "
                         "WHEN abs(\"#\") <= 2.4703282292062327e-324 THEN sign(\"#\") * CAST(0 AS $f) "
                         "ELSE CAST(\"#\" AS $f) END FROM CAST(regexp_replace(replace($0, '_', ''), "
                         "'([eE][+-]?)0*[1-9][0-9]{4,}', E'\\\\19999') AS NUMERIC) AS \"#\") END",
        call->args);
}

// A float's magnitude is exactly `mantissa` times 2 to the power of `exponent`.
typedef struct Binary {
    const Sql *mantissa;
    const Sql *exponent;
} Binary;

static Binary binary_of(Writer *writer, const Sql *value) {
    const Sql *bits = SQL(writer, "('x' || encode(float8send(abs($0)), 'hex'))::bit(64)::bigint", value);
    const Sql *biased = SQL(writer, "greatest($0 >> 52, 1)", bits);
    return (Binary){SQL(writer, "$0 - (($1 - 1) << 52)", bits, biased), SQL(writer, "$0 - 1075", biased)};
}

// There is no `%` for floats, and a cast to NUMERIC keeps only 15 digits.
const Sql *postgres_remainder(const Call *call) {
    Writer *writer = call->writer;
    Binary dividend = binary_of(writer, call->args.items[0]);
    Binary divisor = binary_of(writer, call->args.items[1]);
    return SQL(writer,
               "CASE WHEN $1 = 0 OR abs($0) = " INFINITY_SQL " THEN NULL WHEN abs($0) < abs($1) THEN $0 "
               "WHEN $0 = trunc($0) AND $1 = trunc($1) AND abs($0) < 1e18 "
               "THEN CAST($0 AS $i) % CAST(least(abs($1), 1e18) AS $i) "
               "ELSE sign($0) * mod($2 * power(2.0, $3 - $5), $4) * power(CAST(2 AS $f), least($5, 971)) END",
               call->args.items[0], call->args.items[1], dividend.mantissa, dividend.exponent,
               divisor.mantissa, divisor.exponent);
}

enum {
    MOST_DECIMALS = 1000
};

// Scales the exact value to a fraction of two integers, and rounds that.
static const Sql *build_format_fixed(const Call *call) {
    Writer *writer = call->writer;
    const Datum *decimals = call_constant(call, 1);
    if (!decimals || decimals->integer < 0 || decimals->integer > MOST_DECIMALS)
        return sql_decline(writer, "the count of decimals is not a constant of at most %d", MOST_DECIMALS);
    const Sql *scale = sql_atom(writer, str_of(arena_printf(writer->arena, "1e%" PRId64, decimals->integer)));
    const Sql *unit = sql_atom(writer, str_of(arena_printf(writer->arena, "1e-%" PRId64, decimals->integer)));
    Binary value = binary_of(writer, call->args.items[0]);
    const Sql *denominator = SQL(writer, "power(2.0, greatest(-$0, 0))", value.exponent);
    const Sql *numerator =
        SQL(writer, "$0 * power(2.0, greatest($1, 0)) * $2", value.mantissa, value.exponent, scale);
    // One half is added, except to a tie that lies just above an even number.
    const Sql *rounded = SQL(writer, "div(2 * $0 + $1, 2 * $1) - CAST(2 * mod($0, 2 * $1) = $1 AS INTEGER)",
                             numerator, denominator);
    return SQL(writer,
               "CASE WHEN atan2($0, -1) < 0 THEN '-' ELSE '' END || "
               "CASE WHEN abs($0) = " INFINITY_SQL " THEN 'inf' ELSE CAST($1 * $2 AS $t) END",
               call->args.items[0], rounded, unit);
}

#define LARGEST_LOGARITHM "709.782712893384"
#define SMALLEST_LOGARITHM "-745.1332191019411"

static bool is_square(const Call *call) {
    const Datum *exponent = call_constant(call, 1);
    return exponent && exponent->real == 2;
}

static const Sql *build_power(const Call *call) {
    Writer *writer = call->writer;
    const Sql *logarithm = sql_fill(writer,
                                    "CASE WHEN abs($1) > 1e-100 "
                                    "THEN ln(nullif(abs($0), 0)) * sign($1) * least(abs($1), 1e100) END",
                                    call->args);
    const Sql *magnitude =
        SQL(writer,
            "CASE WHEN ($0 = 0 AND $1 < 0) OR $2 > " LARGEST_LOGARITHM " THEN " INFINITY_SQL
            " WHEN $2 < " SMALLEST_LOGARITHM " THEN 0 ELSE power(abs($0), $1) END",
            call->args.items[0], call->args.items[1], logarithm);
    return SQL(writer,
               "$2 * CASE WHEN $1 <> trunc($1) THEN CASE WHEN $0 >= 0 OR $0 = -" INFINITY_SQL " THEN 1 END "
               "WHEN $1 / 2 <> trunc($1 / 2) AND atan2($0, -1) < 0 THEN -1 ELSE 1 END",
               call->args.items[0], call->args.items[1], magnitude);
}

const Rule postgres_number[] = {
    {OP_TO_INT, WHOLE_IF_IT_FITS, TYPE_FLOAT, .flags = WIDE},
    {OP_TO_INT, WHOLE_IF_IT_FITS, TYPE_DECIMAL, .flags = WIDE},
    {OP_TO_INT, .type = TYPE_TEXT, .build = build_text_to_int, .flags = WIDE},
    {OP_TO_FLOAT, .type = TYPE_TEXT, .build = build_text_to_float},
    {OP_TO_FLOAT32,
     "CASE WHEN abs($0) >= 3.4028235677973366e38 THEN $0 * " INFINITY_SQL
     " WHEN abs($0) <= 7.006492321624085e-46 THEN $0 * 0 ELSE CAST(CAST($0 AS REAL) AS $f) END"},
    {OP_POWER,
     "CASE WHEN abs($0) > 1.3407807929942596e154 THEN " INFINITY_SQL
     " WHEN abs($0) < 1.6e-162 THEN 0 ELSE $0 * $0 END",
     .when = is_square},
    {OP_POWER, .build = build_power},
    {OP_RINT, "round($0)", .flags = PASSES_NAN},
    {OP_EXP, "CASE WHEN $0 > " LARGEST_LOGARITHM " THEN " INFINITY_SQL " WHEN $0 < " SMALLEST_LOGARITHM
             " THEN 0 ELSE exp($0) END"},
    {OP_BIT_XOR, "$0 # $1"},
    {OP_FORMAT_FIXED, .build = build_format_fixed},
    {0},
};
