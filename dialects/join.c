// Lowers joins, and the unnesting of lists, which is one in SQL.
#include "dialects/lower.h"

// Readies a block to be one side of a join, and returns `keys` as columns of it. Its other columns become
// plain too, since an outer join must be able to make them missing.
static Sqls prepare_side(Block *block, Exprs keys, bool may_be_joined) {
    Arena *arena = writer_of(block)->arena;
    if (block->select->limited)
        block_close(block);
    Sqls columns = {block->columns.items, block->columns.count};
    Translation translation = {writer_of(block), {columns, columns}};
    const Plan *plan = block->plan;
    Sqls values = settle_with(block, columns, translate_all(&translation, keys));
    size_t count = block->columns.count;
    size_t *places = NEW_ARRAY(arena, size_t, keys.count);
    for (size_t i = 0; i < keys.count; i++) {
        while (places[i] < count && block->columns.items[places[i]] != values.items[i])
            places[i]++;
        if (places[i] == count) {
            places[i] = block->columns.count;
            PUSH(arena, block->columns, values.items[i]);
        }
    }
    block->plan = plan;
    Select first_only = *block->select;
    if (may_be_joined && first_only.from.count)
        first_only.from.count = 1;
    if (any_tainted(values) && block_has_removed(block))
        block_fence(block);
    else if (!block_is_bare(&(Block){.select = &first_only, .columns = block->columns}))
        block_close(block);
    Sqls key_columns = {0};
    for (size_t i = 0; i < keys.count; i++)
        PUSH(arena, key_columns, block->columns.items[places[i]]);
    return key_columns;
}

static void add_joined(Block *block, From *from, const char *joiner, const Sql *on) {
    Arena *arena = writer_of(block)->arena;
    Select *select = block->select;
    Namer namer = {arena};
    bool is_taken = false;
    for (size_t i = 0; i < select->from.count; i++) {
        namer_reserve(&namer, select->from.items[i]->alias);
        is_taken |= names_alike(select->from.items[i]->alias, from->alias);
    }
    if (is_taken)
        from->alias = namer_make(&namer, from->alias, "other");
    from->joiner = joiner;
    from->on = on;
    PUSH(arena, select->from, from);
    block->is_light = false;
}

static bool has_test(const Select *select) {
    for (size_t i = 0; i < select->from.count; i++) {
        if (select->from.items[i]->is_test)
            return true;
    }
    return false;
}

static const char *joiner_of(Writer *writer, JoinKind kind, bool *is_test) {
    static const char *const joiners[] = {[JOIN_INNER] = "JOIN",
                                          [JOIN_LEFT] = "LEFT JOIN",
                                          [JOIN_FULL] = "FULL JOIN",
                                          [JOIN_SEMI] = "SEMI JOIN",
                                          [JOIN_ANTI] = "ANTI JOIN"};
    *is_test = (kind == JOIN_SEMI || kind == JOIN_ANTI) && !(writer->dialect->capabilities & CAN_SEMI_JOIN);
    if (!*is_test)
        return joiners[kind];
    return kind == JOIN_SEMI ? "EXISTS" : "NOT EXISTS";
}

bool sql_has_semi_joins(const Dialect *dialect) {
    return dialect->capabilities & (CAN_SEMI_JOIN | CAN_HASH_EXISTS);
}

bool sql_can_seek(const Dialect *dialect) {
    return dialect->capabilities & CAN_SEEK;
}

void lower_join(Block *left, Block *right, const Plan *node) {
    Writer *writer = writer_of(left);
    // A test in WHERE would also drop the right rows that a full join adds.
    if (node->join == JOIN_FULL && has_test(left->select))
        block_close(left);
    Sqls left_keys = prepare_side(left, node->keys, true);
    Sqls right_keys = prepare_side(right, node->right_keys, false);
    Sqls matches = {0};
    for (size_t i = 0; i < left_keys.count; i++) {
        Sqls pair = SQLS(IDIOM(writer, KEY, left_keys.items[i]), IDIOM(writer, KEY, right_keys.items[i]));
        bool both_nullable = node->keys.items[i]->nullable && node->right_keys.items[i]->nullable;
        PUSH(writer->arena, matches,
             both_nullable ? sql_apply(writer, RULES_IDIOMS, IDIOM_JOIN_SAME, pair)
                           : sql_fill(writer, "$0 = $1", pair));
    }
    From *from = right->select->from.items[0];
    const char *joiner = joiner_of(writer, node->join, &from->is_test);
    from->is_sought = node->seeks;
    if (matches.count)
        add_joined(left, from, joiner, sql_all(writer, matches));
    else if (node->join == JOIN_INNER || (node->join == JOIN_LEFT && plan_has_one_row(node->inputs.items[1])))
        add_joined(left, from, "CROSS JOIN", NULL);
    else
        add_joined(left, from, joiner, sql_literal(writer, datum_bool(true)));
    left->over_removed |= right->over_removed;
    left->columns = translate_outputs(&(Translation){writer, {left->columns, right->columns}}, node);
}

void lower_unnest(Block *block, const Plan *node) {
    Writer *writer = writer_of(block);
    const Sql *list = prepare_side(block, EXPRS(node->list), true).items[0];
    From *from = from_call(writer, IDIOM(writer, UNNEST, list), STR("elements"));
    const Sql *element = add_call_column(writer, from, STR("element"), type_element(node->list->type));
    const Sql *ordinal = add_call_column(writer, from, STR("ordinal"), TYPE_INT);
    add_joined(block, from, "LEFT JOIN", sql_literal(writer, datum_bool(true)));
    Translation translation = translation_over(block);
    block->columns = (Sqls){0};
    for (size_t i = 0; i < node->outputs.count; i++) {
        const Expr *output = node->outputs.items[i].value;
        const Sql *value = output->kind == EXPR_SLOT ? translate(&translation, output) : element;
        if (output->kind == EXPR_POSITION) {
            Sql *position = SQL(writer, output->nullable ? "$0 - 1" : "coalesce($0 - 1, 0)", ordinal);
            position->type = TYPE_INT;
            value = position;
        }
        PUSH(writer->arena, block->columns, value);
    }
}
