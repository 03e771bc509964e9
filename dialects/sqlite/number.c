// SQLite's numbers. What would be NaN is NULL, and so is a division by zero.
#include "dialects/sqlite/sqlite.h"

// An integer that overflows turns into a float, and stays one. So a chain of arithmetic has one check, at its
// end.
static const char overflow_check[] =
    "CASE typeof($0) WHEN 'real' THEN abs(-9223372036854775807 - 1) ELSE $0 END";

static const Sql *unchecked(const Sql *value) {
    bool is_check = value->pieces.count && value->pieces.items[0].text.bytes == overflow_check;
    return is_check ? value->operands.items[0] : value;
}

static const Sql *build_checked(const Call *call) {
    static const char *const patterns[OP_COUNT] = {
        [OP_ADD] = "$0 + $1", [OP_SUBTRACT] = "$0 - $1", [OP_MULTIPLY] = "$0 * $1", [OP_NEGATE] = "-$0"};
    const Sql *result = SQL(call->writer, patterns[call->expr->op], unchecked(call->args.items[0]),
                            unchecked(call->args.items[call->args.count - 1]));
    return call->expr->may_fail ? SQL(call->writer, overflow_check, result) : result;
}

#define TRIMMED "trim($0, char(9, 10, 11, 12, 13, 32))"

// Compared with a number, text becomes one only if all of it is one.
static const Sql *read_number(const Call *call, const char *pattern) {
    Writer *writer = call->writer;
    return portable_only_if(call, sql_fill(writer, "$0 NOT GLOB '*[0-9]_[0-9]*'", call->args),
                            sql_fill(writer, pattern, call->args), "a number in text has underscores");
}

static const Sql *build_text_to_int(const Call *call) {
    return read_number(call, "CASE WHEN CAST($0 AS $i) = $0 AND typeof($0 + 0) = 'integer' THEN $0 + 0 END");
}

// SQLite's own reading is not always the nearest float. A quotient of two exact ones is.
static const Sql *build_text_to_float(const Call *call) {
    return read_number(call,
                       "CASE WHEN CAST($0 AS NUMERIC) <> $0 THEN CASE WHEN lower(" TRIMMED
                       ") IN ('inf', '+inf', 'infinity', "
                       "'+infinity') THEN $x WHEN lower(" TRIMMED ") IN ('-inf', '-infinity') THEN -$x END "
                       "WHEN $0 GLOB '*.*[0-9]' AND $0 NOT GLOB '*[eE]*' AND length($0) <= 16 "
                       "THEN CAST(replace($0, '.', '') AS $f) / power(10, length($0) - instr($0, '.')) "
                       "ELSE CAST($0 AS $f) END");
}

// Adding a large enough number rounds off the bits below its last, ties to even.
static const Sql *build_float32(const Call *call) {
    Writer *writer = call->writer;
    const Sql *value = call->args.items[0];
    const Sql *large = SQL(writer, "1.5 * power(2, max(floor(log2(abs($0))), -126) + 29)", value);
    return SQL(writer, "CASE WHEN $0 = 0 THEN $0 WHEN abs($0) >= $2 THEN $0 * $x ELSE $0 + $1 - $1 END",
               value, large, sql_literal(writer, datum_float(0x1.ffffffp127)));
}

#define FIRST_WHOLE "4503599627370496.0"

const Rule sqlite_number[] = {
    {OP_TO_INT, "$0", TYPE_BOOL},
    {OP_TO_INT,
     "CASE WHEN $0 BETWEEN -9223372036854775807 - 1 AND 9223372036854775807 THEN CAST($0 AS $i) END",
     TYPE_FLOAT},
    {OP_TO_INT, .type = TYPE_TEXT, .build = build_text_to_int},
    {OP_TO_FLOAT, "CAST($0 AS $f)", TYPE_BOOL},
    {OP_TO_FLOAT, .type = TYPE_TEXT, .build = build_text_to_float},
    {OP_TO_DECIMAL, .build = ansi_decline},
    {OP_TO_FLOAT32, .build = build_float32},
    {OP_ADD, .type = TYPE_INT, .build = build_checked},
    {OP_SUBTRACT, .type = TYPE_INT, .build = build_checked},
    {OP_MULTIPLY, .type = TYPE_INT, .build = build_checked},
    {OP_NEGATE, .type = TYPE_INT, .build = build_checked},
    // A minus sign subtracts from zero, which never makes a negative zero.
    {OP_NEGATE, "$0 * -1.0"},
    {OP_ABS, "abs($0) + 0.0", TYPE_FLOAT},
    {OP_POWER, "power($0, $1)"},
    {OP_RINT, "CASE WHEN abs($0) < " FIRST_WHOLE " AND $0 <> 0 THEN (abs($0) + " FIRST_WHOLE " - " FIRST_WHOLE
              ") * sign($0) ELSE $0 END"},
    {OP_EXP, "exp($0)"},
    // Its log10 divides by a logarithm, and so misses some powers of ten.
    {OP_LOG10, "CASE WHEN $0 = 0 THEN -$x WHEN power(10, round(log10($0))) = $0 THEN round(log10($0)) ELSE "
               "log10($0) END"},
    {OP_SIN, "sin($0)"},
    {OP_COS, "cos($0)"},
    {OP_TAN, "tan($0)"},
    {OP_BIT_XOR, "($0 | $1) & ~($0 & $1)"},
    {0},
};
