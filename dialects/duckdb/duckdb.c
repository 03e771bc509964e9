// DuckDB, from version 1.4.
#include "dialects/duckdb/duckdb.h"

// A NUL would end the statement, so it is spliced in.
static void add_text(Text *out, Str text) {
    bool has_nul = str_find(text, STR("\0"), 0) >= 0;
    text_add(out, has_nul ? "concat(" : "");
    size_t start = 0;
    for (ptrdiff_t nul; (nul = str_find(text, STR("\0"), start)) >= 0; start = (size_t)nul + 1) {
        text_add_quoted(out, str_slice(text, start, (size_t)nul), '\'');
        text_add(out, ", chr(0), ");
    }
    text_add_quoted(out, str_slice(text, start, text.length), '\'');
    text_add(out, has_nul ? ")" : "");
}

enum {
    MOST_DECIMAL_DIGITS = 38
};

static void add_decimal(Writer *writer, Text *out, Str digits) {
    ptrdiff_t point = str_find(digits, STR("."), 0);
    size_t scale = point < 0 ? 0 : digits.length - (size_t)point - 1;
    size_t precision = digits.length - (point >= 0) - str_starts_with(digits, STR("-"));
    if (precision > MOST_DECIMAL_DIGITS)
        sql_decline(writer, "DuckDB's decimals have at most %d digits", MOST_DECIMAL_DIGITS);
    text_add(out, "CAST(");
    add_text(out, digits);
    text_printf(out, " AS DECIMAL(%zu, %zu))", precision, scale);
}

static void add_literal(Writer *writer, Text *out, Datum value) {
    if (value.type == TYPE_BYTES) {
        text_add(out, "from_hex('");
        text_add_hex(out, value.text);
        text_add(out, "')");
    } else if (value.type == TYPE_DECIMAL) {
        add_decimal(writer, out, value.text);
    } else if (type_is_held_as_text(value.type)) {
        add_text(out, value.text);
    } else {
        ansi_add_literal(writer, out, value);
    }
}

// The optimizer would take `a <> b` for a condition to join two tables on, and pair nearly all their rows.
static bool tells_columns_apart(const Call *call) {
    const Expr *test = call->exprs.items[0];
    return expr_is_call(test, OP_EQUAL) && !test->nullable && test->args.items[0]->varies &&
           test->args.items[1]->varies;
}

static const Rule logic[] = {
    {OP_NOT, "$0 IS NOT TRUE", .when = tells_columns_apart},
    {OP_CASE, .when = is_sum_or_zero, .build = build_sum_or_zero},
    {OP_FAIL, "CAST(error($0) AS BOOLEAN)", .flags = NEEDS_KNOWN},
    {0},
};

static bool fits_32_bits(const Call *call) {
    unsigned bits = call->args.items[0]->magnitude;
    return bits > 0 && bits < 32;
}

static const Rule idioms[] = {
    // Keys of up to 24 bytes in all sort much faster, and each takes one more than its type.
    {IDIOM_SORT_KEY, "CAST($0 AS INTEGER)", TYPE_POSITION, fits_32_bits},
    {IDIOM_DROP_NAN, "nullif($0, 'NaN')", TYPE_FLOAT, .repeats = 1},
    // A wider type would change the scale of whatever it is combined with.
    {IDIOM_NULL, "CAST($0 AS DECIMAL(1, 0))", TYPE_DECIMAL},
    {IDIOM_QUOTIENT, "$0 // $1"},
    {IDIOM_REMAINDER, "CASE WHEN isfinite($0) AND $1 <> 0 THEN $0 % $1 END"},
    {0},
};

static const Rule reads[] = {
    {STORED_INTERVAL, "epoch_us($0)"},
    {STORED_OTHER, "CAST($0 AS $t) COLLATE C", TYPE_TEXT},
    {0},
};

static const Rule writes[] = {
    {STORED_INT8, "CAST($0 AS TINYINT)"},
    {STORED_INTERVAL, "to_microseconds($0)"},
    {0},
};

static const Spelling carried_types[] = {
    {"UUID", "UUID"},
    {"JSON", "JSON"},
    {"JSONB", "JSON"},
    {"TIME", "TIME"},
    {"TIMETZ", "TIME WITH TIME ZONE"},
    {0},
};

const Dialect dialect_duckdb = {
    .name = "duckdb",
    .title = "DuckDB",
    .base = &dialect_ansi,
    .rules =
        {
            [RULES_OPS] = {logic, duckdb_number, duckdb_text, duckdb_regex, duckdb_time, duckdb_list},
            [RULES_FOLDS] = {duckdb_folds},
            [RULES_IDIOMS] = {idioms},
            [RULES_READS] = {reads},
            [RULES_WRITES] = {writes},
        },
    .types =
        {
            [TYPE_NULL] = "VARCHAR",
            [TYPE_FLOAT] = "DOUBLE",
            [TYPE_DECIMAL] = "DECIMAL(38, 10)",
            [TYPE_TEXT] = "VARCHAR",
            [TYPE_BYTES] = "BLOB",
            [TYPE_OPAQUE] = "VARCHAR",
            [TYPE_FLOAT_LIST] = "DOUBLE[]",
            [TYPE_TEXT_LIST] = "VARCHAR[]",
        },
    .storages = {[STORED_INT8] = "TINYINT"},
    .capabilities = CAN_HINT_SHARING | CAN_HOLD_NUL | CAN_SEMI_JOIN | CAN_SORT_NAN_LAST | CAN_COMPARE_DATES,
    .lacks = LACKS_FIRM_LIMITS,
    .quote = '"',
    .carried_types = carried_types,
    .position_column = "rowid",
    .fence = "OFFSET 0",
    .add_literal = add_literal,
};
