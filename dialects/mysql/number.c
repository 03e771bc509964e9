// Numbers in MariaDB and MySQL. A float that overflows is an error, and no function gives NaN.
#include "dialects/mysql/mysql.h"

#define BLANKS "[ \\t-\\r]*"
#define DIGITS "[0-9]+(?:_[0-9]+)*"
#define WHOLE_IF_IT_FITS                                                                                     \
    "CASE WHEN $0 >= -9223372036854775808 AND $0 < 9223372036854775808 THEN CAST(truncate($0, 0) AS $i) END"

static const Sql *matches(const Call *call, const char *regex) {
    Ir *ir = call->writer->ir;
    return call_translate(call, IR(ir, REGEX_SEARCH, call->exprs.items[0], ir_text(ir, str_of(regex))));
}

// Without the concat, MySQL would cast it to a decimal by way of a float.
static const Sql *without_padding(const Call *call) {
    return SQL(call->writer, "concat(regexp_replace($0, '[[:space:]_]', ''))", call->args.items[0]);
}

// Nineteen digits, after any zeros, are all that can fit.
static const Sql *build_text_to_int(const Call *call) {
    Writer *writer = call->writer;
    const Sql *is_integer = matches(call, "^" BLANKS "[+-]?(?:0_?)*[0-9](?:_?[0-9]){0,18}" BLANKS "\\Z");
    const Sql *number =
        SQL(writer, "CASE WHEN $0 THEN CAST($1 AS DECIMAL(19, 0)) END", is_integer, without_padding(call));
    return SQL(writer, WHOLE_IF_IT_FITS, number);
}

static const Sql *build_text_to_float(const Call *call) {
    Writer *writer = call->writer;
    const Sql *is_number = matches(call, "^" BLANKS "[+-]?(?:" DIGITS "[.]?|(?:" DIGITS ")?[.]" DIGITS
                                         ")(?:[eE][+-]?" DIGITS ")?" BLANKS "\\Z");
    const Sql *is_finite =
        SQL(writer, "NOT $0",
            matches(call, "(?i)^" BLANKS
                          "[+-]?(?:inf(?:inity)?|[0-9_.]+e[+]?[0-9_]{3,}|[0-9_]{200,}.*)" BLANKS "\\Z"));
    return portable_only_if(
        call, is_finite,
        SQL(writer, "CASE WHEN $0 THEN CAST($1 AS $f) END", is_number, without_padding(call)),
        "a number in text may be infinite");
}

// The bitwise operators give unsigned results.
const Rule mysql_number[] = {
    {OP_TO_INT, "$0", TYPE_BOOL},
    {OP_TO_INT, WHOLE_IF_IT_FITS, TYPE_FLOAT},
    {OP_TO_INT, WHOLE_IF_IT_FITS, TYPE_DECIMAL},
    {OP_TO_INT, .type = TYPE_TEXT, .build = build_text_to_int},
    {OP_TO_FLOAT, "CAST($0 AS $f)", TYPE_BOOL},
    {OP_TO_FLOAT, .type = TYPE_TEXT, .build = build_text_to_float},
    {OP_TO_FLOAT32,
     "CASE WHEN abs($0) > 3.4028234663852886e38 THEN $0 * 1e300 ELSE CAST(CAST($0 AS FLOAT) AS $f) END"},
    // A constant would turn into a decimal.
    {OP_NEGATE, "-1 * $0", TYPE_INT},
    {OP_DIVIDE, "$0 / $1", .when = second_is_positive},
    {OP_DIVIDE, "CASE WHEN $1 <> 0 THEN $0 / $1 WHEN $1 = 0 AND $0 <> 0 THEN exp(abs($1) + 1000) END"},
    {OP_POWER, "CASE WHEN $0 >= 0 OR $1 = floor($1) THEN pow($0, $1) END"},
    {OP_RINT, "CAST(round($0) AS $f)"},
    {OP_FLOOR, "CAST(floor($0) AS $f)"},
    {OP_CEIL, "CAST(ceil($0) AS $f)"},
    {OP_EXP, "exp($0)"},
    {OP_SIN, "sin($0)"},
    {OP_COS, "cos($0)"},
    {OP_TAN, "tan($0)"},
    {OP_BIT_AND, "CAST($0 & $1 AS $i)"},
    {OP_BIT_OR, "CAST($0 | $1 AS $i)"},
    {OP_BIT_XOR, "CAST(($0) ^ ($1) AS $i)"},
    {0},
};
