// BigQuery's GoogleSQL. A timestamp of the IR is a DATETIME, and an instant is stored as a TIMESTAMP.
#include "dialects/bigquery/bigquery.h"

#include "compiler/base/calendar.h"

#include <stdlib.h>
#include <string.h>

enum {
    // What a NUMERIC holds. A BIGNUMERIC has 38 of each.
    NUMERIC_WHOLE_DIGITS = 29,
    NUMERIC_DECIMALS = 9,
};

static const char *decimal_type(long whole_digits, long decimals) {
    return whole_digits <= NUMERIC_WHOLE_DIGITS && decimals <= NUMERIC_DECIMALS ? "NUMERIC" : "BIGNUMERIC";
}

static void add_literal(Writer *writer, Text *out, Datum value) {
    if (value.type == TYPE_TIMESTAMP) {
        int year = calendar_civil(value.integer).year;
        if (year < 1 || year > 9999)
            sql_decline(writer, "BigQuery has no time in the year %d", year);
        text_add(out, "DATETIME '");
        calendar_add_timestamp(out, value.integer);
        text_add(out, "'");
    } else if (value.type == TYPE_BYTES) {
        text_add(out, "from_hex('");
        text_add_hex(out, value.text);
        text_add(out, "')");
    } else if (value.type == TYPE_DECIMAL) {
        ptrdiff_t point = str_find(value.text, STR("."), 0);
        long length = (long)value.text.length;
        text_printf(out, "%s ",
                    point < 0 ? decimal_type(length, 0) : decimal_type(point, length - point - 1));
        bigquery_add_escaped(out, value.text, '\'');
    } else if (type_is_held_as_text(value.type)) {
        bigquery_add_escaped(out, value.text, '\'');
    } else {
        ansi_add_literal(writer, out, value);
    }
}

static void add_name(Text *out, Str name) {
    bigquery_add_escaped(out, name, '`');
}

// CAST takes no size, so a decimal is rounded to its scale, and the length of text is checked.
static const Sql *check_fit(Writer *writer, const Sql *value, const char *type) {
    Str word = str_copy(writer->arena, (Str){type, strcspn(type, "(")});
    if (value->type == TYPE_OPAQUE)
        return value;
    if (str_is(word, "JSON"))
        return SQL(writer, "parse_json($0)", value);
    if (!type[word.length])
        return sql_cast(writer, value, type);
    char *end = NULL;
    long size = strtol(type + word.length + 1, &end, 10);
    long scale = *end == ',' ? strtol(end + 1, NULL, 10) : 0;
    if (str_ends_with(word, STR("NUMERIC")) || str_is(word, "DECIMAL"))
        return SQL(writer, "round($0, $1)", sql_cast(writer, value, decimal_type(size - scale, scale)),
                   sql_integer(writer, scale));
    value = sql_cast(writer, value, word.bytes);
    if (!str_is(word, "STRING") && !str_is(word, "BYTES"))
        return value;
    return SQL(writer, "CASE WHEN length($0) > $1 THEN error($2) ELSE $0 END", value,
               sql_integer(writer, size),
               sql_text(writer, str_of(arena_printf(writer->arena, "a value is too long for %s", type))));
}

// Arrays can be grouped by and passed along, but not compared.
static bool admits(const Call *call, RuleKind kind, int key) {
    bool is_of_lists = call->args.count && type_is_list(call->args.items[0]->type);
    if (kind == RULES_OPS)
        return !is_of_lists || !((key >= OP_EQUAL && key <= OP_IN) || key == OP_LEAST || key == OP_GREATEST);
    bool needs_order = key == FOLD_LAG || key == FOLD_LAST_KNOWN;
    return !(needs_order && !call->over.order.count) &&
           !(is_of_lists && (key == FOLD_MIN || key == FOLD_MAX || key == FOLD_COUNT_DISTINCT));
}

static const Rule logic[] = {
    {OP_FAIL, "CAST(error($0) AS BOOL)", .flags = NEEDS_KNOWN},
    {OP_TO_TEXT, "to_json_string($0)", TYPE_OPAQUE, .flags = NEEDS_KNOWN},
    {0},
};

static bool is_list(const Call *call) {
    return type_is_list(call->args.items[0]->type);
}

// A table's own order is by all of its columns, and there any order of its arrays will do.
static const Sql *build_ordered_list(const Call *call) {
    const Sql *list = call->args.items[0];
    return list->is_direct ? SQL(call->writer, "to_json_string($0)", list)
                           : sql_decline(call->writer, "BigQuery cannot sort by a list");
}

static const Sql *build_join_lists(const Call *call) {
    return sql_decline(call->writer, "BigQuery cannot join on a list");
}

#define AS_JSON "CASE WHEN $0 IS NOT NULL THEN to_json_string($0) END"

static const Rule idioms[] = {
    {IDIOM_ORDERED, AS_JSON, TYPE_OPAQUE},
    {IDIOM_ORDERED, .when = is_list, .build = build_ordered_list},
    // A float cannot be a partition's key. Seventeen digits tell any two apart, and the sum makes -0.0 zero.
    {IDIOM_PARTITION, "format('%.17g', $0 + 0)", TYPE_FLOAT},
    {IDIOM_PARTITION, AS_JSON, .when = is_list},
    // In a result, a missing array would be empty, and a missing element an error.
    {IDIOM_FETCH, AS_JSON, .when = is_list},
    {IDIOM_FETCH, AS_JSON, TYPE_OPAQUE},
    {IDIOM_GIVE_UP, "CAST(error($0 || if($1 IS NULL, '', '')) AS BOOL)"},
    {IDIOM_DROP_NAN, "CASE WHEN NOT is_nan($0) THEN $0 END", TYPE_FLOAT},
    // An outer join must have an equality.
    {IDIOM_JOIN_SAME, .when = is_list, .build = build_join_lists},
    {IDIOM_JOIN_SAME, .build = ansi_hashable_same},
    {IDIOM_NULL, "CAST($0 AS NUMERIC)", TYPE_DECIMAL},
    {IDIOM_REMAINDER, .build = portable_remainder},
    {IDIOM_DATE_OF, "CASE WHEN $0 THEN datetime(date($1, $2, $3)) END"},
    {IDIOM_MICROS_LATER, "datetime_add($0, INTERVAL $1 MICROSECOND)"},
    {IDIOM_LIST, "[$*]"},
    // One array may have only about a million elements.
    {IDIOM_RANGE, "(SELECT _high + _low AS position FROM UNNEST(generate_array($0, $1, 10000)) AS _high, "
                  "UNNEST(generate_array(0, least($1 - _high, 9999))) AS _low)"},
    {IDIOM_UNNEST, "UNNEST(" EACH_ITEM("$0", "AS STRUCT _item AS element, _place + 1 AS ordinal", "") ")"},
    {0},
};

static const Rule reads[] = {
    {STORED_INSTANT, "datetime($0, 'UTC')"},
    // Bytes have no collation, so a column that ignores case no longer does.
    {STORED_OTHER, "CAST(CAST(CAST($0 AS $t) AS BYTES) AS $t)", TYPE_TEXT},
    {0},
};

static const Rule writes[] = {
    {STORED_INT8, "$0"},
    {STORED_INT16, "$0"},
    {STORED_INT32, "$0"},
    {STORED_FLOAT32, "$0"},
    {STORED_INSTANT, "timestamp($0, 'UTC')"},
    {0},
};

static const Spelling spellings[] = {
    {"TEXT", "STRING"},     {"CLOB", "STRING"},  {"VARCHAR", "STRING"},    {"NVARCHAR", "STRING"},
    {"CHAR", "STRING"},     {"BLOB", "BYTES"},   {"FLOAT", "FLOAT64"},     {"REAL", "FLOAT64"},
    {"DOUBLE", "FLOAT64"},  {"BIGINT", "INT64"}, {"INTEGER", "INT64"},     {"SMALLINT", "INT64"},
    {"DECIMAL", "NUMERIC"}, {"BOOLEAN", "BOOL"}, {"DATETIME", "DATETIME"}, {0},
};

const Dialect dialect_bigquery = {
    .name = "bigquery",
    .title = "BigQuery",
    .base = &dialect_ansi,
    .rules =
        {
            [RULES_OPS] = {logic, bigquery_number, bigquery_text, bigquery_regex, bigquery_time,
                           bigquery_list, portable_rules, portable_floats},
            [RULES_FOLDS] = {bigquery_folds, portable_folds},
            [RULES_IDIOMS] = {idioms},
            [RULES_READS] = {reads},
            [RULES_WRITES] = {writes},
        },
    .types =
        {
            [TYPE_NULL] = "STRING",
            [TYPE_BOOL] = "BOOL",
            [TYPE_INT] = "INT64",
            [TYPE_FLOAT] = "FLOAT64",
            [TYPE_DECIMAL] = "BIGNUMERIC",
            [TYPE_TEXT] = "STRING",
            [TYPE_BYTES] = "BYTES",
            [TYPE_TIMESTAMP] = "DATETIME",
            [TYPE_POSITION] = "INT64",
            [TYPE_OPAQUE] = "STRING",
            [TYPE_BOOL_LIST] = "ARRAY<BOOL>",
            [TYPE_INT_LIST] = "ARRAY<INT64>",
            [TYPE_FLOAT_LIST] = "ARRAY<FLOAT64>",
            [TYPE_TEXT_LIST] = "ARRAY<STRING>",
            [TYPE_TIMESTAMP_LIST] = "ARRAY<DATETIME>",
        },
    .storages =
        {
            [STORED_INT8] = "INT64",
            [STORED_INT16] = "INT64",
            [STORED_INT32] = "INT64",
            [STORED_FLOAT32] = "FLOAT64",
            [STORED_INSTANT] = "TIMESTAMP",
            [STORED_INTERVAL] = "INT64",
        },
    .spellings = spellings,
    .capabilities = CAN_HOLD_NUL | CAN_SKIP_WIDENING | CAN_NAME_CATALOG | CAN_TELL_TABLE_CASE,
    // NULLS LAST is for a query's own ORDER BY only.
    .lacks = LACKS_NULLS_LAST | LACKS_FILTER | LACKS_VALUES | LACKS_EMPTY_GROUP | LACKS_COLUMN_ALIASES |
             LACKS_VARYING_LAG | LACKS_COLUMN_CASTS | LACKS_KEY_FORMULAS | LACKS_ANALYZE |
             LACKS_TRANSACTIONS | LACKS_TEMPORARY_TABLES | LACKS_ROW_ORDER | LACKS_ARRIVAL_ORDER |
             LACKS_CTE_COLUMNS | LACKS_NAME_SCOPES | LACKS_BARE_SELECT | LACKS_PLAIN_NEW_TEXT,
    .narrow_integer = "INT64",
    .longest_name = 1024,
    .most_columns = 10000,
    .position_column = "downframe_position",
    .no_limit = "LIMIT 4611686018427387904",
    .admits = admits,
    .add_name = add_name,
    .name_fault = bigquery_name_fault,
    .add_literal = add_literal,
    .check_fit = check_fit,
};
