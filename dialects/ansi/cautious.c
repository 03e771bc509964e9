// The dialect for a database that nothing is known of. It filters, joins, sorts and counts by integers,
// decimals and times. How such a database compares text, or what it does with NaN, could be anything.
#include "dialects/ansi/ansi.h"

static bool compares_surely(Type type) {
    return type == TYPE_BOOL || type == TYPE_INT || type == TYPE_DECIMAL || type == TYPE_TIMESTAMP;
}

static bool admits(const Call *call, RuleKind kind, int key) {
    bool only_tests = kind == RULES_OPS ? key == OP_IS_MISSING : key == FOLD_COUNT;
    for (size_t i = 0; i < call->args.count; i++) {
        Type type = call->args.items[i]->type;
        bool is_sure = compares_surely(type) && (kind == RULES_OPS || type != TYPE_BOOL);
        if (!is_sure && !(only_tests && type == TYPE_TEXT))
            return false;
    }
    if (kind == RULES_FOLDS)
        return is_aggregate(call) &&
               (key == FOLD_COUNT_ROWS || key == FOLD_COUNT || key == FOLD_COUNT_DISTINCT ||
                key == FOLD_SUM || key == FOLD_MIN || key == FOLD_MAX);
    static const Op ops[] = {OP_AND,       OP_OR,   OP_NOT,     OP_IS_MISSING, OP_EQUAL,
                             OP_NOT_EQUAL, OP_LESS, OP_GREATER, OP_LESS_EQUAL, OP_GREATER_EQUAL,
                             OP_IN,        OP_CASE, OP_COALESCE};
    for (size_t i = 0; i < COUNT_OF(ops); i++) {
        if ((int)ops[i] == key)
            return true;
    }
    return false;
}

static bool is_unsure(const Call *call) {
    return !compares_surely(call->args.items[0]->type);
}

static const Sql *decline_key(const Call *call) {
    return sql_decline(call->writer, "it is not known how this database compares %s",
                       type_name(call->args.items[0]->type));
}

static const Sql *decline(const Call *call) {
    return sql_decline(call->writer, "it is not known how this database spells that");
}

static const Rule idioms[] = {
    {IDIOM_ORDERED, .when = is_unsure, .build = decline_key},
    {IDIOM_KEY, .when = is_unsure, .build = decline_key},
    {IDIOM_BINARY, .build = decline},
    {IDIOM_JOIN_SAME, .build = ansi_hashable_same},
    {IDIOM_FETCH, "$0"},
    {IDIOM_RANGE, .build = decline},
    {IDIOM_UNNEST, .build = decline},
    {0},
};

// The driver converts what it fetches.
static const Rule reads[] = {{STORED_FLOAT32, "$0"}, {STORED_DATE, "$0"}, {STORED_OTHER, "$0"}, {0}};
static const Rule writes[] = {{STORED_INSTANT, "$0"}, {0}};

const Dialect dialect_cautious = {
    .name = "ansi",
    .title = "ANSI SQL",
    .base = &dialect_ansi,
    .rules = {[RULES_IDIOMS] = {idioms}, [RULES_READS] = {reads}, [RULES_WRITES] = {writes}},
    .admits = admits,
    .types =
        {
            [TYPE_NULL] = "VARCHAR(4000)",
            [TYPE_DECIMAL] = "DECIMAL(38, 10)",
            [TYPE_TEXT] = "VARCHAR(4000)",
            [TYPE_BYTES] = "BLOB",
            [TYPE_OPAQUE] = "VARCHAR(4000)",
        },
    .storages = {[STORED_INSTANT] = "TIMESTAMP", [STORED_INTERVAL] = "BIGINT"},
    .capabilities = CAN_SKIP_WIDENING,
    .lacks = LACKS_FULL_JOIN | LACKS_NULLS_LAST | LACKS_FILTER | LACKS_VALUES | LACKS_LIMIT |
             LACKS_EMPTY_GROUP | LACKS_SUBQUERY_ORDER | LACKS_TYPED_CREATE_AS | LACKS_KEY_FORMULAS |
             LACKS_LISTS | LACKS_ANALYZE,
    .quote = '"',
    .add_literal = ansi_add_literal,
};

Dialect *dialect_adapt(Arena *arena, const Dialect *dialect, char quote, size_t longest_name,
                       bool keeps_order) {
    Dialect *adapted = arena_copy(arena, dialect, sizeof *dialect);
    adapted->quote = quote;
    adapted->longest_name = longest_name;
    adapted->lacks &= keeps_order ? ~(unsigned)LACKS_SUBQUERY_ORDER : ~0U;
    return adapted;
}

void dialect_set_column_type(Dialect *dialect, Type type, const char *name) {
    dialect->column_types[type] = name;
    if (type == TYPE_TEXT)
        dialect->column_types[TYPE_NULL] = dialect->column_types[TYPE_OPAQUE] = name;
}
