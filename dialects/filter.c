// Lowers filters.
#include "dialects/lower.h"

// Closes the block unless its select is still at the stage of FROM and WHERE.
static void reopen_rows(Block *block) {
    if (block->select->grouped || block->select->limited || block_has_window(block))
        block_close(block);
}

enum {
    WIDEST_GUARD = 400
};

// What passes the select's WHERE, if a CASE on that keeps a formula from every row that was dropped.
static const Sql *guard_of(const Block *block) {
    const Select *select = block->select;
    if (block->over_removed || select->from.count != 1 || !select->where.count)
        return NULL;
    const Sql *guard = sql_all(writer_of(block), select->where);
    return guard->width <= WIDEST_GUARD ? guard : NULL;
}

// A stored float against a constant. Its guard would hide the column's statistics and indexes, and NaN sorts
// above all numbers, so it passes only the tests that anything great does.
static bool add_bare_comparison(Translation *translation, const Expr *test, Sqls *conditions) {
    static const struct {
        const char *pattern;
        Op op;
        bool nan_passes;
    } tests[] = {
        {"$0 = $1", OP_EQUAL},       {"$0 IN ($+)", OP_IN},         {"$0 < $1", OP_LESS},
        {"$0 <= $1", OP_LESS_EQUAL}, {"$0 > $1", OP_GREATER, true}, {"$0 >= $1", OP_GREATER_EQUAL, true},
    };
    Writer *writer = translation->writer;
    size_t at = 0;
    while (at < COUNT_OF(tests) && !expr_is_call(test, tests[at].op))
        at++;
    if (at == COUNT_OF(tests) || !(writer->dialect->capabilities & CAN_SORT_NAN_LAST) ||
        test->args.items[1]->kind != EXPR_CONSTANT)
        return false;
    Sqls operands = translate_all(translation, test->args);
    if (!operands.items[0]->drops_nan || !operands.items[0]->is_direct)
        return false;
    operands.items[0] = operands.items[0]->operands.items[0];
    PUSH(writer->arena, *conditions, sql_fill(writer, tests[at].pattern, operands));
    if (tests[at].nan_passes)
        PUSH(writer->arena, *conditions, SQL(writer, "$0 <> 'NaN'", operands.items[0]));
    return true;
}

// WHERE takes a missing condition for false by itself, and only bare conditions can use an index.
static Sqls translate_conditions(Translation *translation, const Expr *condition) {
    Arena *arena = translation->writer->arena;
    Exprs conjuncts = condition_conjuncts(arena, condition);
    Sqls conditions = {0};
    for (size_t i = 0; i < conjuncts.count; i++) {
        if (!add_bare_comparison(translation, conjuncts.items[i], &conditions))
            PUSH(arena, conditions, translate(translation, conjuncts.items[i]));
    }
    return conditions;
}

void lower_filter(Block *block, const Plan *node) {
    Writer *writer = writer_of(block);
    reopen_rows(block);
    Translation translation = translation_over(block);
    Sqls conditions = translate_conditions(&translation, node->condition);
    conditions = settle_with(block, translate_outputs(&translation, node), conditions);
    bool at_risk = any_tainted(conditions) && block_has_removed(block);
    const Sql *guard = at_risk ? guard_of(block) : NULL;
    if (at_risk && !guard) {
        // The conditions are computed below a fence, where no filter can get ahead of them.
        size_t count = block->columns.count;
        PUSH(writer->arena, block->columns, sql_all(writer, conditions));
        block->plan = node;
        block_fence(block);
        conditions = (Sqls){block->columns.items + count, 1};
        block->columns = (Sqls){block->columns.items, count};
    }
    for (size_t i = 0; i < conditions.count; i++) {
        const Sql *condition = conditions.items[i];
        if (guard && condition->tainted)
            condition = sql_case(writer, SQLS(guard, condition));
        PUSH(writer->arena, block->select->where, condition);
    }
}
