// SQLite's text and times.
#include "dialects/sqlite/sqlite.h"

// Fifteen digits are all that it writes exactly.
static const Sql *build_float_text(const Call *call) {
    Writer *writer = call->writer;
    const Sql *is_short = sql_fill(writer,
                                   "abs($0) >= 1e-4 AND abs($0) < 1e15 AND CAST(CAST($0 AS $t) AS $f) = $0 "
                                   "OR atan2($0, -1) > 0 AND $0 = 0",
                                   call->args);
    return portable_only_if(call, is_short, sql_fill(writer, "CAST($0 AS $t)", call->args),
                            "a float has too many digits for SQLite to write");
}

// These ranges hold every letter beyond ASCII that has a case.
#define MAY_HAVE_CASE                                                                                        \
    "[µÀ-\u058f\u10a0-\u13ff\u1c80-\u1fff\u2126-\u2184\u24b6-\u24e9\u2c00-\u2dff\ua640-\uabbf\ufb00-"      \
    "\uff5a\U00010400-\U0001e9ff]"

static const Sql *build_change_case(const Call *call) {
    Writer *writer = call->writer;
    bool is_upper = call->expr->op == OP_UPPER || call->expr->op == OP_FULL_UPPER;
    return portable_only_if(call, sql_fill(writer, "$0 NOT GLOB '*" MAY_HAVE_CASE "*'", call->args),
                            sql_fill(writer, is_upper ? "upper($0)" : "lower($0)", call->args),
                            "SQLite changes the case of ASCII letters only");
}

const Rule sqlite_text[] = {
    {OP_TO_TEXT, .type = TYPE_FLOAT, .build = build_float_text},
    {OP_TO_TEXT, TIMESTAMP_TEXT_SQL, TYPE_TIMESTAMP},
    {OP_LENGTH, "length($0)"},
    {OP_FIND, "instr($0, $1) - 1"},
    {OP_STARTS_WITH, "substr($0, 1, length($1)) = $1"},
    {OP_ENDS_WITH, "substr($0, -length($1), length($1)) = $1"},
    {OP_UPPER, .build = build_change_case},
    {OP_LOWER, .build = build_change_case},
    {OP_FULL_UPPER, .build = build_change_case},
    {OP_FULL_LOWER, .build = build_change_case},
    {OP_REPEAT, "replace(hex(zeroblob($1)), '00', $0)", .flags = NEEDS_KNOWN},
    {0},
};

#define PART(directive) "CAST(strftime('" directive "', " SECONDS_SQL ", 'unixepoch') AS $i)"

static const Sql *build_make_date(const Call *call) {
    const Sql *text = sql_fill(call->writer, "printf('%04d-%02d-%02d', $0, $1, $2)", call->args);
    return SQL(call->writer, "CASE WHEN $1 > 0 AND date(julianday($0)) = $0 THEN unixepoch($0) * 1000000 END",
               text, call->args.items[0]);
}

const Rule sqlite_time[] = {
    {OP_TO_MICROS, "$0"},
    {OP_FROM_MICROS, "$0"},
    {OP_YEAR, PART("%Y")},
    {OP_MONTH, PART("%m")},
    {OP_DAY, PART("%d")},
    {OP_DAY_OF_YEAR, PART("%j")},
    {OP_HOUR, SINCE_YEAR_ONE " / 3600000000 % 24"},
    {OP_MINUTE, SINCE_YEAR_ONE " / 60000000 % 60"},
    {OP_WEEKDAY, SINCE_YEAR_ONE " / 86400000000 % 7"},
    {OP_START_OF_DAY, "(" SINCE_YEAR_ONE " / 86400000000 - 719162) * 86400000000"},
    {OP_MAKE_DATE, .build = build_make_date},
    {0},
};
