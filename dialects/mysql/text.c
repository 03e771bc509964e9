// Text and times in MariaDB and MySQL.
#include "compiler/ir/regex/regex.h"
#include "dialects/mysql/mysql.h"

static const Sql *with_bare_constants(const Call *call, const char *pattern) {
    Sqls operands = {0};
    bool has_collation = false;
    for (size_t i = 0; i < call->args.count; i++)
        has_collation |= !call_constant(call, i);
    for (size_t i = 0; i < call->args.count; i++)
        PUSH(call->writer->arena, operands, has_collation ? mysql_bare(call, i) : call->args.items[i]);
    return sql_fill(call->writer, pattern, operands);
}

static const Sql *build_concat(const Call *call) {
    return with_bare_constants(call, "concat($*)");
}

// MariaDB looks at the replacement only once it has found a match.
static bool replaces_by_constant(const Call *call) {
    return call_constant(call, 2);
}

static const Sql *build_replace(const Call *call) {
    return with_bare_constants(call, "replace($0, $1, $2)");
}

// MySQL searches by the collation of the first operand alone.
static const Sql *build_find(const Call *call) {
    return SQL(call->writer, "instr($0, $1) - 1", call->args.items[0], mysql_bare(call, 1));
}

// Only in this range do the engines write a float's shortest digits as Python does.
static const Sql *build_float_text(const Call *call) {
    Writer *writer = call->writer;
    return portable_only_if(call,
                            sql_fill(writer, "$0 = 0 OR abs($0) >= 1e-4 AND abs($0) < 1e15", call->args),
                            sql_fill(writer, "concat($0, if($0 = floor($0), '.0', ''))", call->args),
                            "a float needs an exponent to be written");
}

// The engines' tables are those of Unicode 5.2, so letters whose case has changed since are left to the
// client.
static const Sql *change_case(const Call *call, const char *pattern, const char *unsure) {
    Ir *ir = call->writer->ir;
    const Expr *is_sure =
        IR(ir, NOT, IR(ir, REGEX_SEARCH, call->exprs.items[0], ir_text(ir, str_of(unsure))));
    return portable_only_if(call, call_translate(call, is_sure), sql_fill(call->writer, pattern, call->args),
                            "text holds a rare letter");
}

#define RARE_LETTERS                                                                                         \
    "\u0130\u0180-\u02af\u0345\u037f\u03f3\u0524-\u052f\u10a0-\u10ff\u13a0-\u13ff\u1c80-\u1dff\u2c00-\u2dff" \
    "\ua640-\ua7ff\uab30-\uabbf\U00010400-\U0001e9ff"

static const Sql *build_upper(const Call *call) {
    return change_case(call, "replace(upper($0 COLLATE utf8mb4_unicode_520_ci), _utf8mb4'ß', _utf8mb4'ẞ')",
                       "[" RARE_LETTERS "]");
}

static const Sql *build_lower(const Call *call) {
    return change_case(call, "lower($0 COLLATE utf8mb4_unicode_520_ci)", "[" RARE_LETTERS "]");
}

// These are the letters that become several, and the sigma.
#define SPECIAL_LETTERS "[" RARE_LETTERS "ßŉΐΰΣև\u1e96-\u1e9a\u1f50-\u1fff\ufb00-\ufb17]"

static const Sql *build_full_upper(const Call *call) {
    return change_case(call, "upper($0 COLLATE utf8mb4_unicode_520_ci)", SPECIAL_LETTERS);
}

static const Sql *build_full_lower(const Call *call) {
    return change_case(call, "lower($0 COLLATE utf8mb4_unicode_520_ci)", SPECIAL_LETTERS);
}

static bool strips_constant(const Call *call) {
    return call_constant(call, 1);
}

static const Expr *strip(Ir *ir, Exprs operands, const char *before, const char *after) {
    Str characters = operands.items[1]->constant.text;
    if (!characters.length)
        return operands.items[0];
    Arena *scratch = arena_open_child(&ir_context(ir)->arena);
    Text regex = {scratch};
    text_add(&regex, before);
    for (size_t at = 0; at < characters.length;)
        text_printf(&regex, "\\U%08x", (unsigned)utf8_next(characters, &at));
    text_add(&regex, after);
    const Expr *pattern = ir_text(ir, text_str(&regex));
    arena_close_child(scratch);
    return IR(ir, REGEX_REPLACE, operands.items[0], pattern, ir_text(ir, STR("")), ir_int(ir, 0));
}

static const Expr *strip_left(Ir *ir, Exprs operands) {
    return strip(ir, operands, "^[", "]+");
}

static const Expr *strip_right(Ir *ir, Exprs operands) {
    return strip(ir, operands, "[", "]+\\Z");
}

const Rule mysql_text[] = {
    {OP_TO_TEXT, "CASE WHEN $0 THEN 'True' WHEN NOT $0 THEN 'False' END", TYPE_BOOL, .flags = NEW_TEXT},
    {OP_TO_TEXT, .type = TYPE_FLOAT, .build = build_float_text, .flags = NEW_TEXT},
    {OP_TO_TEXT, "replace(date_format($0, '%Y-%m-%d %H:%i:%s.%f'), '.000000', '')", TYPE_TIMESTAMP,
     .flags = NEW_TEXT},
    {OP_TO_TEXT, "CAST($0 AS $t)", .flags = NEW_TEXT},
    {OP_CONCAT, .build = build_concat},
    {OP_FIND, .build = build_find},
    {OP_STARTS_WITH, "left($0, char_length($1)) = $1"},
    {OP_REPLACE, .when = replaces_by_constant, .build = build_replace},
    {OP_REPLACE, .build = build_replace, .flags = NEEDS_KNOWN},
    {OP_UPPER, .build = build_upper, .flags = NEW_TEXT},
    {OP_LOWER, .build = build_lower, .flags = NEW_TEXT},
    {OP_FULL_UPPER, .build = build_full_upper, .flags = NEW_TEXT},
    {OP_FULL_LOWER, .build = build_full_lower, .flags = NEW_TEXT},
    {OP_STRIP_LEFT, .when = strips_constant, .rewrite = strip_left},
    {OP_STRIP_RIGHT, .when = strips_constant, .rewrite = strip_right},
    {OP_STRIP_LEFT, .build = ansi_decline},
    {OP_STRIP_RIGHT, .build = ansi_decline},
    {OP_REVERSE, "reverse($0)"},
    {0},
};

#define EPOCH "TIMESTAMP '1970-01-01 00:00:00.000000'"
#define FIRST_OF_MONTH "timestampadd(MONTH, ($0 - 1970) * 12 + $1 - 1, " EPOCH ")"

const Rule mysql_time[] = {
    {OP_TO_MICROS, "timestampdiff(MICROSECOND, " EPOCH ", $0)"},
    {OP_FROM_MICROS, "timestampadd(MICROSECOND, $0, " EPOCH ")"},
    {OP_YEAR, "CAST(year($0) AS $i)"},
    {OP_MONTH, "month($0)"},
    {OP_DAY, "day($0)"},
    {OP_HOUR, "hour($0)"},
    {OP_MINUTE, "minute($0)"},
    {OP_WEEKDAY, "weekday($0)"},
    {OP_DAY_OF_YEAR, "dayofyear($0)"},
    {OP_MAKE_DATE,
     "CASE WHEN $0 NOT BETWEEN 1 AND 9999 OR $1 NOT BETWEEN 1 AND 12 THEN NULL WHEN $2 BETWEEN 1 AND "
     "day(last_day(" FIRST_OF_MONTH ")) THEN timestampadd(DAY, $2 - 1, " FIRST_OF_MONTH ") END"},
    {0},
};
