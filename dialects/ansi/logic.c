// Logic, comparisons and choices in standard SQL.
#include "dialects/ansi/ansi.h"

static const Sql *build_and(const Call *call) {
    return sql_all(call->writer, call->args);
}

static const Sql *build_or(const Call *call) {
    return sql_any(call->writer, call->args);
}

static bool negates_is_missing(const Call *call) {
    return expr_is_call(call->exprs.items[0], OP_IS_MISSING);
}

static const Sql *build_is_known(const Call *call) {
    return SQL(call->writer, "$0 IS NOT NULL", call_translate(call, call->exprs.items[0]->args.items[0]));
}

static bool neither_is_nullable(const Call *call) {
    return !call->exprs.items[0]->nullable && !call->exprs.items[1]->nullable;
}

static bool has_one_operand(const Call *call) {
    return call->args.count == 1;
}

static const Sql *build_case(const Call *call) {
    Sqls arms = call->args;
    if (expr_is_missing(call->exprs.items[arms.count - 1]))
        arms.count--;
    return sql_case(call->writer, arms);
}

static bool is_zero(const Expr *expr) {
    return expr->kind == EXPR_CONSTANT && expr->type == TYPE_FLOAT &&
           datum_identical(expr->constant, datum_float(0));
}

bool is_sum_or_zero(const Call *call) {
    const Expr *const *arms = call->exprs.items;
    if (call->exprs.count != 3 || !expr_is_call(arms[0], OP_EQUAL) || !is_zero(arms[1]) ||
        arms[0]->args.items[1] != ir_int(call->writer->ir, 0))
        return false;
    const Expr *count = call_translate(call, arms[0]->args.items[0])->fold;
    const Expr *sum = call->args.items[2]->fold;
    if (!count || !sum || sum->kind != EXPR_AGGREGATE || sum->fold->kind != FOLD_SUM)
        return false;
    Fold counting = *sum->fold;
    counting.kind = FOLD_COUNT;
    return count == ir_aggregate(call->writer->ir, sum->rel, counting);
}

const Sql *build_sum_or_zero(const Call *call) {
    const Sql *sum = call->args.items[2];
    const Sql *total = SQL(call->writer, "coalesce($0, $1)", sum->drops_nan ? sum->operands.items[0] : sum,
                           call->args.items[1]);
    return sum->drops_nan ? SQL(call->writer, "nullif($0, 'NaN')", total) : total;
}

static const Sql *build_choose(const Call *call) {
    Writer *writer = call->writer;
    Sqls arms = {0};
    for (size_t i = 1; i < call->args.count; i++) {
        PUSH(writer->arena, arms,
             SQL(writer, "$0 = $1", call->args.items[0], sql_integer(writer, (int64_t)i - 1)));
        PUSH(writer->arena, arms, call->args.items[i]);
    }
    return arms.count ? sql_case(writer, arms) : sql_literal(writer, datum_missing(call->expr->type));
}

const Sql *ansi_hashable_same(const Call *call) {
    Writer *writer = call->writer;
    Datum zero = {.type = call->args.items[0]->type};
    if (type_is_held_as_text(zero.type))
        zero.text = zero.type == TYPE_DECIMAL ? STR("0") : STR("");
    const Sql *values = SQL(writer, "coalesce($0, $2) = coalesce($1, $2)", call->args.items[0],
                            call->args.items[1], sql_literal(writer, zero));
    return sql_all(writer, SQLS(values, sql_fill(writer, "($0 IS NULL) = ($1 IS NULL)", call->args)));
}

const Rule ansi_logic[] = {
    {OP_AND, .build = build_and},
    {OP_OR, .build = build_or},
    {OP_NOT, .when = negates_is_missing, .build = build_is_known},
    {OP_NOT, "NOT $0"},
    {OP_IS_MISSING, "$0 IS NULL"},
    {OP_EQUAL, "$0 = $1"},
    {OP_NOT_EQUAL, "$0 <> $1"},
    {OP_LESS, "$0 < $1", .flags = COMPARES},
    {OP_LESS_EQUAL, "$0 <= $1", .flags = COMPARES},
    {OP_GREATER, "$0 > $1", .flags = COMPARES},
    {OP_GREATER_EQUAL, "$0 >= $1", .flags = COMPARES},
    {OP_SAME, "$0 = $1", .when = neither_is_nullable},
    {OP_SAME, "$0 IS NOT DISTINCT FROM $1"},
    {OP_IN, "$0 <> $0", .when = has_one_operand},
    {OP_IN, "$0 IN ($+)"},
    {OP_CASE, .build = build_case},
    {OP_COALESCE, "coalesce($*)"},
    {OP_CHOOSE, .build = build_choose},
    {OP_LEAST, "least($*)", .flags = COMPARES},
    {OP_GREATEST, "greatest($*)", .flags = COMPARES},
    {0},
};
