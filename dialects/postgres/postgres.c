// PostgreSQL, from version 14.
#include "dialects/postgres/postgres.h"

#include "compiler/base/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// What a backslash means in a plain string depends on `standard_conforming_strings`. In E'...' it does not.
static void add_text(Text *out, Str text) {
    text_add(out, str_find(text, STR("\\"), 0) >= 0 ? "E'" : "'");
    for (size_t i = 0; i < text.length; i++)
        text_repeat(out, text.bytes[i], text.bytes[i] == '\'' || text.bytes[i] == '\\' ? 2 : 1);
    text_add_byte(out, '\'');
}

// A position is a page's number and then sixteen bits for the row within it.
enum {
    ROWS_PER_PAGE = 65536
};

#define POSITION_AS_INTEGER "CAST(($0::text::point)[0] * 65536 + ($0::text::point)[1] AS $i)"

static void add_literal(Writer *writer, Text *out, Datum value) {
    if (value.type == TYPE_FLOAT && isfinite(value.real)) {
        number_add_float(out, value.real);
        text_add(out, "::float8");
    } else if (value.type == TYPE_POSITION) {
        text_printf(out, "'(%" PRId64 ",%" PRId64 ")'::tid", value.integer / ROWS_PER_PAGE,
                    value.integer % ROWS_PER_PAGE);
    } else if (value.type == TYPE_BYTES) {
        text_add(out, "decode('");
        text_add_hex(out, value.text);
        text_add(out, "', 'hex')");
    } else if (type_is_held_as_text(value.type)) {
        add_text(out, value.text);
        text_add(out, value.type == TYPE_DECIMAL ? "::numeric" : "");
    } else {
        ansi_add_literal(writer, out, value);
    }
}

// The functions behind the casts take the length plus 4, and raise an error if told that the cast is
// implicit.
static const Sql *check_fit(Writer *writer, const Sql *value, const char *type) {
    static const char *const bounded[] = {"varchar", "character varying", "char", "character"};
    Str word = {type, strcspn(type, "(")};
    char *end = NULL;
    long length = type[word.length] ? strtol(type + word.length + 1, &end, 10) : 0;
    for (size_t i = 0; end && strcmp(end, ")") == 0 && i < COUNT_OF(bounded); i++) {
        if (names_alike(word, str_of(bounded[i])))
            return SQL(writer, "pg_catalog.varchar(CAST($0 AS $t), $1, FALSE)", value,
                       sql_integer(writer, length + 4));
    }
    return value;
}

static bool has_no_zero(const Call *call) {
    return call->args.items[0]->type == TYPE_OPAQUE || call->args.items[0]->type == TYPE_NULL;
}

static bool negates_truth(const Call *call) {
    return expr_is_missing_as_false(call->exprs.items[0]);
}

// The planner has statistics for this, and none for a `coalesce`.
static const Sql *build_is_not_true(const Call *call) {
    return SQL(call->writer, "$0 IS NOT TRUE", call_translate(call, call->exprs.items[0]->args.items[0]));
}

static const Rule logic[] = {
    {OP_NOT, .when = negates_truth, .build = build_is_not_true},
    {OP_CASE, .when = is_sum_or_zero, .build = build_sum_or_zero},
    // A cast that fails quotes its input. `random` keeps the planner from trying it on a constant.
    {OP_FAIL, "CAST('downframe: ' || $0 || left(CAST(random() AS $t), 0) AS BOOLEAN)"},
    {0},
};

static const Rule idioms[] = {
    {IDIOM_ORDERED, "$0 COLLATE \"C\"", TYPE_TEXT},
    {IDIOM_ORDERED, "$0 COLLATE \"C\"", TYPE_TEXT_LIST},
    {IDIOM_ORDERED, "CAST($0 AS $t) COLLATE \"C\"", TYPE_OPAQUE},
    // Two different collations in one formula are an error, and a written column would keep its own.
    {IDIOM_UNORDERED, "$0 COLLATE \"default\"", TYPE_TEXT},
    {IDIOM_UNORDERED, "$0 COLLATE \"default\"", TYPE_TEXT_LIST},
    {IDIOM_DROP_NAN, "nullif($0, 'NaN')"},
    {IDIOM_JOIN_SAME, "ARRAY[$0] = ARRAY[$1]", .when = has_no_zero},
    {IDIOM_JOIN_SAME, .build = ansi_hashable_same},
    {IDIOM_FETCH, POSITION_AS_INTEGER, TYPE_POSITION},
    {IDIOM_REMAINDER, .build = postgres_remainder},
    {0},
};

static const Rule reads[] = {
    {STORED_PLAIN, "CAST('(' || $0 / 65536 || ',' || $0 % 65536 || ')' AS tid)", TYPE_POSITION},
    // As psycopg has it, a year is 365 days and a month is 30.
    {STORED_INTERVAL, "CAST((extract(EPOCH FROM $0) - extract(YEAR FROM $0) * 21600) * 1000000 AS $i)"},
    {0},
};

static const Rule writes[] = {
    {STORED_PLAIN, POSITION_AS_INTEGER, TYPE_POSITION},
    {STORED_INTERVAL, "$0 / 86400000000 * INTERVAL '1 day' + $0 % 86400000000 * INTERVAL '1 microsecond'"},
    {0},
};

static const Spelling spellings[] = {{"BLOB", "BYTEA"}, {0}};

static const Spelling carried_types[] = {
    {"UUID", "uuid"},
    {"JSON", "json"},
    {"JSONB", "jsonb"},
    {"TIME", "time without time zone"},
    {"TIMETZ", "time with time zone"},
    {"XML", "xml"},
    {"INET", "inet"},
    {"CIDR", "cidr"},
    {"MACADDR", "macaddr"},
    {0},
};

static const char *const reserved_columns[] = {"tableoid", "xmin", "cmin", "xmax", "cmax", "ctid", NULL};

const Dialect dialect_postgres = {
    .name = "postgresql",
    .title = "PostgreSQL",
    .base = &dialect_ansi,
    .rules =
        {
            [RULES_OPS] = {logic, postgres_elapsed, postgres_number, postgres_text, postgres_regex,
                           postgres_time, postgres_list},
            [RULES_FOLDS] = {postgres_folds},
            [RULES_IDIOMS] = {idioms},
            [RULES_READS] = {reads},
            [RULES_WRITES] = {writes},
        },
    .types =
        {
            [TYPE_NULL] = "TEXT",
            [TYPE_DECIMAL] = "NUMERIC",
            [TYPE_TEXT] = "TEXT",
            [TYPE_BYTES] = "BYTEA",
            [TYPE_POSITION] = "tid",
            [TYPE_OPAQUE] = "TEXT",
            [TYPE_TEXT_LIST] = "TEXT[]",
        },
    .spellings = spellings,
    .capabilities = CAN_HINT_SHARING | CAN_TELL_CASE | CAN_FILTER_FAST | CAN_HASH_EXISTS | CAN_SORT_NAN_LAST |
                    CAN_COMPARE_DATES | CAN_SEEK,
    .quote = '"',
    .longest_name = 63,
    .most_columns = 1600,
    .most_decimal_digits = 1000,
    .carried_types = carried_types,
    .reserved_columns = reserved_columns,
    .position_column = "ctid",
    .fence = "OFFSET 0",
    .add_literal = add_literal,
    .check_fit = check_fit,
};
