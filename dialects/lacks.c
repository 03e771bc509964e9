// Rewrites for what an engine lacks.
#include "dialects/lacks.h"

#include "compiler/base/sql_text.h"

static const Expr *slot_of(Ir *ir, const Plan *input, size_t side, size_t index, bool nullable) {
    const Expr *value = input->outputs.items[index].value;
    return ir_slot(ir, side, index, value->type, nullable || value->nullable);
}

// A node that passes on the first `count` columns of `input`.
static Plan *node_over(Writer *writer, PlanKind kind, Plan *input, size_t count) {
    Plan *node = NEW(writer->arena, Plan);
    *node = (Plan){kind, .span = input->span};
    PUSH(writer->arena, node->inputs, input);
    for (size_t i = 0; i < count; i++)
        PUSH(writer->arena, node->outputs,
             (Output){slot_of(writer->ir, input, 0, i, false), input->outputs.items[i].name});
    return node;
}

static const Expr *cross_over(Rewrite *rewrite, const Expr *expr) {
    return expr->kind == EXPR_SLOT
               ? ir_slot(rewrite->ir, 1 - expr->input, expr->index, expr->type, expr->nullable)
               : NULL;
}

static Exprs crossed_over(Rewrite *rewrite, Exprs exprs) {
    Exprs crossed = {0};
    for (size_t i = 0; i < exprs.count; i++)
        PUSH(rewrite->arena, crossed, ir_rewrite(rewrite, exprs.items[i]));
    return crossed;
}

// The right rows that match nothing. A missing key may match, so a column is added to tell which did.
static Plan *unmatched_right(Writer *writer, const Plan *join) {
    Ir *ir = writer->ir;
    size_t left_width = join->inputs.items[0]->outputs.count;
    Plan *marked = node_over(writer, PLAN_PROJECT, join->inputs.items[0], left_width);
    PUSH(writer->arena, marked->outputs, (Output){ir_bool(ir, true), STR("matched")});

    Rewrite crossing = {ir, writer->arena, cross_over};
    Plan *turned = node_over(writer, PLAN_JOIN, join->inputs.items[1], 0);
    PUSH(writer->arena, turned->inputs, marked);
    turned->join = JOIN_LEFT;
    turned->keys = crossed_over(&crossing, join->right_keys);
    turned->right_keys = crossed_over(&crossing, join->keys);
    for (size_t i = 0; i < join->outputs.count; i++) {
        Output output = join->outputs.items[i];
        PUSH(writer->arena, turned->outputs, (Output){ir_rewrite(&crossing, output.value), output.name});
    }
    PUSH(writer->arena, turned->outputs, (Output){slot_of(ir, marked, 1, left_width, true), STR("matched")});

    Plan *unmatched = node_over(writer, PLAN_FILTER, turned, join->outputs.count);
    unmatched->condition = IR(ir, IS_MISSING, slot_of(ir, turned, 0, join->outputs.count, true));
    return unmatched;
}

// Takes `join` over as the left join.
static Plan *as_union(Writer *writer, Plan *join) {
    Plan *both = node_over(writer, PLAN_UNION, join, join->outputs.count);
    PUSH(writer->arena, both->inputs, unmatched_right(writer, join));
    both->name = join->name;
    join->join = JOIN_LEFT;
    return both;
}

const Plan *plan_without_full_joins(Writer *writer, const Plan *root) {
    if (!dialect_lacks(writer, LACKS_FULL_JOIN))
        return root;
    Arena *arena = writer->arena;
    Plans nodes = plan_nodes(arena, root);
    Map copies = {0};
    for (size_t i = 0; i < nodes.count; i++) {
        const Plan *node = nodes.items[i];
        Plan *copy = arena_copy(arena, node, sizeof *node);
        copy->inputs = (__typeof__(copy->inputs)){0};
        for (size_t j = 0; j < node->inputs.count; j++)
            PUSH(arena, copy->inputs, map_get(&copies, node->inputs.items[j]));
        bool is_full = node->kind == PLAN_JOIN && node->join == JOIN_FULL;
        map_put(arena, &copies, node, is_full ? as_union(writer, copy) : copy);
    }
    return map_get(&copies, root);
}

Sorting sorting_for_engine(Writer *writer, Sorting order) {
    if (!dialect_lacks(writer, LACKS_NULLS_LAST))
        return order;
    Sorting spelled = {0};
    for (size_t i = 0; i < order.count; i++) {
        Sorted key = order.items[i];
        if (key.nullable)
            PUSH(writer->arena, spelled,
                 (Sorted){SQL(writer, "CASE WHEN $0 IS NULL THEN 1 ELSE 0 END", key.value),
                          key.missing_first});
        PUSH(writer->arena, spelled, (Sorted){key.value, key.descending});
    }
    return spelled;
}

void filter_for_engine(Writer *writer, Over *over, Sqls *operands) {
    if (!over->filter || !dialect_lacks(writer, LACKS_FILTER))
        return;
    Sqls masked = {arena_copy(writer->arena, operands->items, operands->count * sizeof(Sql *)),
                   operands->count};
    masked.items[0] = sql_case(writer, SQLS(over->filter, masked.items[0]));
    *operands = masked;
    over->filter = NULL;
}

void select_add_row(Writer *writer, Select *select, Sqls cells) {
    if (!dialect_lacks(writer, LACKS_VALUES)) {
        select->kind = SELECT_VALUES;
        PUSH(writer->arena, select->rows, sql_fill(writer, "($*)", cells));
        return;
    }
    Select *member = NEW(writer->arena, Select);
    for (size_t i = 0; i < cells.count; i++)
        PUSH(writer->arena, member->outputs, (Selected){cells.items[i]});
    select->kind = SELECT_UNION;
    PUSH(writer->arena, select->members, member);
}

void keep_query_order(Writer *writer, Select *query) {
    if (!query || !dialect_lacks(writer, LACKS_SUBQUERY_ORDER) || !sql_has_word(query->text, "order"))
        return;
    if (!writer->dialect->no_limit) {
        sql_decline(writer, "the order of a query's rows, which this database drops in a subquery");
        return;
    }
    int depth = 0;
    for (Str rest = query->text; rest.length;) {
        SqlToken token = sql_take_token(&rest);
        depth += str_is(token.text, "(") - str_is(token.text, ")");
        if (depth == 0 && sql_token_is(token, "limit fetch"))
            return;
    }
    query->text =
        str_of(arena_printf(writer->arena, "%.*s\n%s", STR_ARGS(query->text), writer->dialect->no_limit));
}
