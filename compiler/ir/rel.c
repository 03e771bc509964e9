// Builders of row sets, and of the columns that are bound to them, apart from folds.
#include "compiler/ir/node.h"

#define ONE_INPUT(input) ((Rels){(const Rel *[]){input}, 1})

bool node_expect(Ir *ir, bool holds, const char *builder) {
    return holds ||
           fail_internal(ir->context, "%s was given a row set or an operand that does not fit", builder);
}

const Rel *ir_scan(Ir *ir, const Source *source) {
    return node_intern_rel(ir, &(Rel){REL_SCAN, .source = source});
}

const Rel *ir_rows(Ir *ir, int64_t count) {
    return node_intern_rel(ir, &(Rel){REL_ROWS, .count = node_expect(ir, count >= 0, __func__) ? count : 0});
}

const Rel *ir_filter(Ir *ir, const Rel *input, const Expr *condition) {
    Arena *scratch = node_open_scratch(ir);
    condition = simplify_condition(ir, scratch, condition);
    arena_close_child(scratch);
    if (expr_is_bool(condition, true) || condition == input->condition)
        return input;
    return node_intern_rel(ir, &(Rel){REL_FILTER, .inputs = ONE_INPUT(input), .condition = condition});
}

const Rel *ir_limit(Ir *ir, const Rel *input, Order order, int64_t offset, int64_t count) {
    if (!node_expect(ir, offset >= 0, __func__) || (offset == 0 && count < 0))
        return input;
    Arena *scratch = node_open_scratch(ir);
    const Rel *limit = node_intern_rel(ir, &(Rel){REL_LIMIT, .inputs = ONE_INPUT(input),
                                                  .order = order_simplify(scratch, order), .offset = offset,
                                                  .count = count < 0 ? -1 : count});
    arena_close_child(scratch);
    return limit;
}

const Rel *ir_group(Ir *ir, const Rel *input, Exprs keys) {
    return node_intern_rel(ir, &(Rel){REL_GROUP, .inputs = ONE_INPUT(input), .keys = keys});
}

// Converts each pair of keys to its common type. A pair with no type always matches, and is dropped.
static bool pair_keys(Ir *ir, Arena *scratch, Exprs *left, Exprs *right) {
    if (!node_expect(ir, left->count == right->count, __func__))
        return false;
    Exprs lefts = {0};
    Exprs rights = {0};
    for (size_t i = 0; i < left->count; i++) {
        Exprs pair = EXPRS(left->items[i], right->items[i]);
        Type type = TYPE_NULL;
        if (!signature_unify(ir, scratch, "a pair of keys", &pair, &type))
            return false;
        if (type != TYPE_NULL) {
            PUSH(scratch, lefts, pair.items[0]);
            PUSH(scratch, rights, pair.items[1]);
        }
    }
    *left = lefts;
    *right = rights;
    return true;
}

const Rel *ir_join(Ir *ir, JoinKind kind, const Rel *left, const Rel *right, Exprs left_keys,
                   Exprs right_keys) {
    Arena *scratch = node_open_scratch(ir);
    Rel join = {REL_JOIN, .inputs = {(const Rel *[]){left, right}, 2}, .join = kind, .keys = left_keys,
                .right_keys = right_keys};
    const Rel *result =
        pair_keys(ir, scratch, &join.keys, &join.right_keys) ? node_intern_rel(ir, &join) : left;
    arena_close_child(scratch);
    return result;
}

const Rel *ir_union(Ir *ir, Rels inputs) {
    if (!node_expect(ir, inputs.count > 0, __func__))
        return ir_rows(ir, 0);
    return node_intern_rel(ir, &(Rel){REL_UNION, .inputs = inputs});
}

const Rel *ir_unnest(Ir *ir, const Rel *input, const Expr *list) {
    if (!type_is_list(list->type))
        list = ir_cast(ir, list, TYPE_TEXT_LIST);
    return node_intern_rel(ir, &(Rel){REL_UNNEST, .inputs = ONE_INPUT(input), .list = list});
}

void ir_name(Ir *ir, const Rel *rel, Str name) {
    if (!rel->name.length)
        ((Rel *)rel)->name = str_copy(&ir->context->arena, name);
}

const Rel *rel_parent(const Rel *rel) {
    bool keeps = rel->kind == REL_FILTER || rel->kind == REL_LIMIT || rel->kind == REL_UNNEST;
    return keeps ? rel->inputs.items[0] : NULL;
}

const Expr *node_intern_leaf(Ir *ir, Expr *draft) {
    draft->varies = true;
    return draft->type == TYPE_NULL ? ir_missing(ir, TYPE_NULL) : node_intern_expr(ir, draft);
}

const Expr *ir_field(Ir *ir, const Rel *scan, size_t index) {
    if (!node_expect(ir, scan->kind == REL_SCAN && index < scan->source->fields.count, __func__))
        return ir_missing(ir, TYPE_NULL);
    const Field *field = &scan->source->fields.items[index];
    return node_intern_leaf(ir,
                            &(Expr){EXPR_FIELD, field->type, field->nullable, .rel = scan, .index = index});
}

const Expr *ir_profiled_field(Ir *ir, const Rel *scan, size_t index) {
    Expr field = *ir_field(ir, scan, index);
    field.nullable &= !source_field_profile(scan->source, index).never_missing;
    return node_intern_leaf(ir, &field);
}

static bool has_position(const Source *source) {
    return source->order == ORDER_BY_POSITION || source->order == ORDER_BY_ARRIVAL;
}

// The fields that order a source with no position.
static Order field_order(Ir *ir, Arena *arena, const Rel *scan) {
    const Source *source = scan->source;
    bool by_key = source->order == ORDER_BY_KEY;
    Order order = {0};
    for (size_t i = 0; i < (by_key ? source->key.count : source->fields.count); i++) {
        const Expr *field = ir_field(ir, scan, by_key ? source->key.items[i] : i);
        if (by_key || !type_is_list(field->type))
            PUSH(arena, order, (SortKey){field->type == TYPE_OPAQUE ? IR(ir, TO_TEXT, field) : field});
    }
    return order;
}

const Expr *ir_position(Ir *ir, const Rel *rel) {
    if (!node_expect(ir, rel->kind == REL_SCAN || rel->kind == REL_ROWS || rel->kind == REL_UNNEST, __func__))
        return ir_missing(ir, TYPE_INT);
    const Source *source = rel->source;
    if (source && !has_position(source)) {
        Arena *scratch = node_open_scratch(ir);
        const Expr *number =
            ir_window(ir, rel, (Fold){FOLD_ROW_NUMBER, .order = field_order(ir, scratch, rel)});
        arena_close_child(scratch);
        return number;
    }
    bool stored = source && source->order == ORDER_BY_POSITION && !source->stands_for;
    return node_intern_leaf(
        ir, &(Expr){EXPR_POSITION, stored ? TYPE_POSITION : TYPE_INT, rel->kind == REL_UNNEST, .rel = rel});
}

Order ir_scan_order(Ir *ir, const Rel *scan) {
    if (!node_expect(ir, scan->kind == REL_SCAN, __func__))
        return (Order){0};
    Arena *arena = &ir->context->arena;
    Order *order = map_get(&ir->scan_orders, scan);
    if (!order) {
        order = NEW(arena, Order);
        if (scan->source->order == ORDER_BY_KEY)
            *order = field_order(ir, arena, scan);
        else
            PUSH(arena, *order, (SortKey){ir_position(ir, scan)});
        map_put(arena, &ir->scan_orders, scan, order);
    }
    return (Order){order->items, order->count};
}

bool expr_is_fallback_order(Ir *ir, const Expr *expr) {
    return expr->kind == EXPR_WINDOW && expr->rel->kind == REL_SCAN &&
           expr->rel->source->order == ORDER_BY_ALL_COLUMNS &&
           expr == ir_scan_order(ir, expr->rel).items[0].value;
}

const Expr *ir_data(Ir *ir, const Rel *rows, const Column *data) {
    if (!node_expect(ir, rows->kind == REL_ROWS && (size_t)rows->count == data->length, __func__))
        return ir_missing(ir, data->type);
    return node_intern_leaf(
        ir, &(Expr){EXPR_DATA, data->type, column_has_missing(data), .rel = rows, .data = data});
}

const Expr *ir_group_key(Ir *ir, const Rel *group, size_t index) {
    if (!node_expect(ir, group->kind == REL_GROUP && index < group->keys.count, __func__))
        return ir_missing(ir, TYPE_NULL);
    const Expr *key = group->keys.items[index];
    return node_intern_leaf(ir, &(Expr){EXPR_FIELD, key->type, key->nullable, .rel = group, .index = index});
}

const Expr *ir_side(Ir *ir, const Rel *join, size_t input, const Expr *value) {
    if (!node_expect(ir, join->kind == REL_JOIN && input < 2, __func__) || expr_is_missing(value))
        return ir_missing(ir, value->type);
    bool optional = join_side_is_optional(join->join, input);
    if (!optional && !value->varies)
        return value;
    return node_intern_leaf(ir, &(Expr){EXPR_SIDE, value->type, optional || value->nullable, .rel = join,
                                        .args = EXPRS(value), .index = input});
}

static const Expr *merge_values(Ir *ir, Arena *scratch, const Rel *merged, Exprs values) {
    Expr column = {EXPR_MERGED, .rel = merged, .args = values};
    if (!node_expect(ir, merged->kind == REL_UNION && merged->inputs.count == values.count, __func__) ||
        !signature_unify(ir, scratch, "one column", &column.args, &column.type))
        return ir_missing(ir, column.type);
    const Expr *first = column.args.items[0];
    bool uniform = !first->varies;
    for (size_t i = 0; i < values.count; i++) {
        uniform &= column.args.items[i] == first;
        column.nullable |= column.args.items[i]->nullable;
    }
    return uniform ? first : node_intern_leaf(ir, &column);
}

const Expr *ir_merged(Ir *ir, const Rel *merged, Exprs values) {
    Arena *scratch = node_open_scratch(ir);
    const Expr *column = merge_values(ir, scratch, merged, values);
    arena_close_child(scratch);
    return column;
}

const Expr *ir_element(Ir *ir, const Rel *unnest) {
    if (!node_expect(ir, unnest->kind == REL_UNNEST, __func__))
        return ir_missing(ir, TYPE_NULL);
    return node_intern_leaf(ir, &(Expr){EXPR_FIELD, type_element(unnest->list->type), true, .rel = unnest});
}

static bool has_one_row(const Rel *rel) {
    return (rel->kind == REL_GROUP && !rel->keys.count) || (rel->kind == REL_ROWS && rel->count == 1);
}

const Expr *node_intern_lookup(Ir *ir, const Rel *rel, const Lookup *lookup, Exprs sought) {
    const Expr *value = lookup->value;
    bool found = !sought.count && has_one_row(rel);
    if (expr_is_missing(value) || (found && !value->varies))
        return value;
    Expr draft = {EXPR_LOOKUP, value->type,    !found || value->nullable, sought.count > 0,
                  .rel = rel,  .args = sought, .lookup = lookup};
    for (size_t i = 0; i < sought.count; i++)
        draft.may_fail |= sought.items[i]->may_fail;
    return node_intern_expr(ir, &draft);
}

const Expr *ir_question(Ir *ir, const Rel *rel, const Expr *value) {
    return node_intern_lookup(ir, rel, &(Lookup){value}, NO_EXPRS);
}

static bool are_own_keys(const Rel *rel, Exprs keys) {
    for (size_t i = 0; i < keys.count; i++) {
        if (keys.items[i]->kind != EXPR_FIELD || keys.items[i]->rel != rel || keys.items[i]->index != i)
            return false;
    }
    return rel->kind == REL_GROUP && keys.count == rel->keys.count && keys.count > 0;
}

static const Expr *look_up(Ir *ir, Arena *scratch, const Rel *rel, Lookup lookup, Exprs sought) {
    if (!pair_keys(ir, scratch, &lookup.keys, &sought))
        return ir_missing(ir, lookup.value->type);
    if (are_own_keys(rel, sought) && exprs_equal(lookup.keys, sought))
        return lookup.value;
    for (size_t i = 0; i < sought.count; i++) {
        if (sought.items[i]->varies)
            return node_intern_lookup(ir, rel, &lookup, sought);
    }
    Exprs matches = {0};
    for (size_t i = 0; i < sought.count; i++)
        PUSH(scratch, matches, IR(ir, SAME, lookup.keys.items[i], sought.items[i]));
    return ir_question(ir, ir_filter(ir, rel, ir_all(ir, matches)), lookup.value);
}

const Expr *ir_lookup(Ir *ir, const Rel *rel, Exprs keys, const Expr *value, Exprs sought) {
    Arena *scratch = node_open_scratch(ir);
    const Expr *found = look_up(ir, scratch, rel, (Lookup){value, keys}, sought);
    arena_close_child(scratch);
    return found;
}
