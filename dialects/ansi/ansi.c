// The base dialect: standard SQL, and the rewrites that need nothing more.
#include "dialects/ansi/ansi.h"

#include "compiler/base/calendar.h"
#include "compiler/base/number.h"
#include "dialects/formula.h"

#include <inttypes.h>
#include <math.h>

// An exponent makes a literal a float, where digits alone would be a decimal.
static void add_float(Writer *writer, Text *out, double value) {
    if (isinf(value)) {
        text_printf(out, "CAST('%sInfinity' AS %s)", value < 0 ? "-" : "",
                    dialect_type(writer->dialect, TYPE_FLOAT));
        return;
    }
    size_t start = out->length;
    number_add_float(out, value);
    if (str_find(text_str(out), STR("e"), start) < 0)
        text_add(out, "e0");
}

static void add_timestamp(Writer *writer, Text *out, int64_t micros) {
    if (calendar_civil(micros).year < 1)
        sql_decline(writer, "SQL has no literal for a time before the year 1");
    text_add(out, "TIMESTAMP '");
    calendar_add_timestamp(out, micros);
    text_add(out, "'");
}

void ansi_add_literal(Writer *writer, Text *out, Datum value) {
    if (value.type == TYPE_BOOL) {
        text_add(out, value.boolean ? "TRUE" : "FALSE");
    } else if (value.type == TYPE_FLOAT) {
        add_float(writer, out, value.real);
    } else if (value.type == TYPE_TIMESTAMP) {
        add_timestamp(writer, out, value.integer);
    } else if (value.type == TYPE_BYTES) {
        text_add(out, "X'");
        text_add_hex(out, value.text);
        text_add(out, "'");
    } else if (type_is_held_as_text(value.type)) {
        text_add(out, value.type == TYPE_DECIMAL ? "DECIMAL " : "");
        text_add_quoted(out, value.text, '\'');
    } else {
        text_printf(out, "%" PRId64, value.integer);
    }
}

enum {
    LARGEST_COUNT = 1000000000
};

const Sql *ansi_count(const Call *call, size_t index, int offset) {
    Writer *writer = call->writer;
    const Datum *constant = call_constant(call, index);
    if (constant) {
        int64_t count = constant->integer < -LARGEST_COUNT ? -LARGEST_COUNT : constant->integer;
        return sql_integer(writer, (count > LARGEST_COUNT ? LARGEST_COUNT : count) + offset);
    }
    const Sql *count = SQL(writer, "CASE WHEN $0 > $1 THEN $1 WHEN $0 < -$1 THEN -$1 ELSE CAST($0 AS $n) END",
                           call->args.items[index], sql_integer(writer, LARGEST_COUNT));
    return offset ? SQL(writer, "$0 + $1", count, sql_integer(writer, offset)) : count;
}

const Sql *ansi_decline(const Call *call) {
    const Expr *expr = call->expr;
    return sql_decline_call(
        call, (expr->kind == EXPR_CALL ? op_info(expr->op) : fold_info(expr->fold->kind))->name);
}

static const Sql *cast_to_plain(const Call *call) {
    const Sql *value = call->args.items[0];
    return sql_cast(call->writer, value, dialect_type(call->writer->dialect, value->type));
}

static const Rule idioms[] = {
    {IDIOM_ORDERED, "CAST($0 AS $t)", TYPE_OPAQUE},
    {IDIOM_JOIN_SAME, "$0 IS NOT DISTINCT FROM $1"},
    // Only what it is used with can say which type this is.
    {IDIOM_NULL, "$0", TYPE_OPAQUE},
    {IDIOM_NULL, .build = cast_to_plain},
    {IDIOM_FETCH, "CAST($0 AS $t)", TYPE_OPAQUE},
    {IDIOM_QUOTIENT, "$0 / $1"},
    {IDIOM_DATE_OF,
     "CASE WHEN $0 THEN CAST(make_date(CAST($1 AS $n), CAST($2 AS $n), CAST($3 AS $n)) AS $s) END"},
    {IDIOM_MICROS_LATER, "$0 + $1 * INTERVAL '1 microsecond'"},
    {IDIOM_LIST, "ARRAY[$*]"},
    {IDIOM_RANGE, "generate_series($0, $1)"},
    {IDIOM_UNNEST, "LATERAL unnest($0) WITH ORDINALITY"},
    {0},
};

static const Rule reads[] = {
    {STORED_FLOAT32, "CAST($0 AS $f)"},
    {STORED_DATE, "CAST($0 AS $s)"},
    {STORED_INSTANT, "$0 AT TIME ZONE 'UTC'"},
    {STORED_OTHER, "$0", TYPE_OPAQUE},
    {STORED_OTHER, "$0", TYPE_DECIMAL},
    {STORED_OTHER, .build = cast_to_plain},
    {0},
};

static const Rule writes[] = {
    {STORED_INT8, "CAST($0 AS SMALLINT)"},
    {STORED_INT16, "CAST($0 AS SMALLINT)"},
    {STORED_INT32, "CAST($0 AS $n)"},
    {STORED_FLOAT32, "CAST($0 AS REAL)"},
    {STORED_DATE, "CAST($0 AS DATE)"},
    {STORED_INSTANT, "$0 AT TIME ZONE 'UTC'"},
    {0},
};

static const Spelling spellings[] = {
    {"DATETIME", "TIMESTAMP"}, {"DOUBLE", "DOUBLE PRECISION"}, {"CLOB", "TEXT"}, {"NVARCHAR", "VARCHAR"}, {0},
};

const Dialect dialect_ansi = {
    .rules =
        {
            [RULES_OPS] = {ansi_logic, ansi_number, ansi_text, ansi_time},
            [RULES_FOLDS] = {ansi_folds, ansi_groups},
            [RULES_IDIOMS] = {idioms},
            [RULES_READS] = {reads},
            [RULES_WRITES] = {writes},
        },
    .types =
        {
            [TYPE_BOOL] = "BOOLEAN",
            [TYPE_INT] = "BIGINT",
            [TYPE_FLOAT] = "DOUBLE PRECISION",
            [TYPE_TIMESTAMP] = "TIMESTAMP",
            [TYPE_POSITION] = "BIGINT",
            [TYPE_BOOL_LIST] = "BOOLEAN[]",
            [TYPE_INT_LIST] = "BIGINT[]",
            [TYPE_FLOAT_LIST] = "DOUBLE PRECISION[]",
            [TYPE_TIMESTAMP_LIST] = "TIMESTAMP[]",
        },
    .storages =
        {
            [STORED_INT8] = "SMALLINT",
            [STORED_INT16] = "SMALLINT",
            [STORED_INT32] = "INTEGER",
            [STORED_FLOAT32] = "REAL",
            [STORED_DATE] = "DATE",
            [STORED_INSTANT] = "TIMESTAMP WITH TIME ZONE",
            [STORED_INTERVAL] = "INTERVAL",
        },
    .spellings = spellings,
};
