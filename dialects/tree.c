// Builds SQL expressions, and works out what follows from their operands.
#include "dialects/dialect.h"

#include <float.h>
#include <inttypes.h>

// Shared operands make sizes grow exponentially, so they stop here.
#define SIZE_CEILING ((size_t)1 << 40)

static size_t add_sizes(size_t a, size_t b) {
    return a + b < SIZE_CEILING ? a + b : SIZE_CEILING;
}

static void summarise(Sql *sql) {
    sql->varies = sql->is_aggregate || sql->is_window;
    sql->may_fail = sql->fails;
    sql->tainted = sql->fails;
    sql->has_aggregate = sql->is_aggregate;
    sql->has_window = sql->is_window;
    sql->width = 0;
    sql->weight = 0;
    for (size_t i = 0; i < sql->pieces.count; i++) {
        const Piece *piece = &sql->pieces.items[i];
        size_t own = piece->text.length + (piece->gap != GAP_NONE);
        sql->width = add_sizes(sql->width, own);
        sql->weight = add_sizes(sql->weight, own);
        if (piece->operand == NO_OPERAND)
            continue;
        const Sql *operand = sql->operands.items[piece->operand];
        sql->width = add_sizes(sql->width, operand->width);
        sql->weight = add_sizes(sql->weight, operand->weight * (1 + sql->repeats));
        sql->varies |= operand->varies;
        sql->may_fail |= operand->may_fail;
        sql->tainted |= operand->tainted;
        sql->has_aggregate |= operand->has_aggregate;
        sql->has_window |= operand->has_window;
        if (!sql->name.length)
            sql->name = operand->name;
    }
    // No engine moves a fold into a filter, nor lets a CASE above it choose its rows.
    if (sql->is_aggregate || sql->is_window)
        sql->tainted = false;
    if (sql->is_aggregate || sql->is_window || sql->is_guarded)
        sql->may_fail = false;
}

Sql *sql_compose(Writer *writer, Pieces pieces, Sqls operands, Binding binding) {
    return sql_with_operands(writer, &(Sql){.pieces = pieces, .binding = binding}, operands);
}

Sql *sql_copy(Writer *writer, const Sql *sql) {
    return arena_copy(writer->arena, sql, sizeof(Sql));
}

Sql *sql_with_operands(Writer *writer, const Sql *sql, Sqls operands) {
    Sql *copy = sql_copy(writer, sql);
    copy->operands = (Sqls){.count = operands.count};
    if (operands.count)
        copy->operands.items = arena_copy(writer->arena, operands.items, operands.count * sizeof(Sql *));
    summarise(copy);
    return copy;
}

Sql *sql_atom(Writer *writer, Str text) {
    Piece *piece = NEW(writer->arena, Piece);
    *piece = (Piece){.text = text, .operand = NO_OPERAND};
    Binding binding = str_starts_with(text, STR("-")) ? BINDS_SIGN : BINDS_CALL;
    return sql_compose(writer, (Pieces){piece, 1}, (Sqls){0}, binding);
}

Sql *sql_integer(Writer *writer, int64_t value) {
    Sql *sql = sql_atom(writer, str_of(arena_printf(writer->arena, "%" PRId64, value)));
    sql->type = TYPE_INT;
    sql->narrow = value >= INT32_MIN && value <= INT32_MAX;
    return sql;
}

Sql *sql_column(Writer *writer, const From *from, Str name) {
    size_t width = name.length + 2;
    return sql_copy(writer, &(Sql){.from = from,
                                   .name = name,
                                   .binding = BINDS_NAME,
                                   .is_direct = true,
                                   .varies = true,
                                   .width = width,
                                   .weight = width});
}

Sql *sql_commas(Writer *writer, Sqls items) {
    Sql *list = sql_fill(writer, "$*", items);
    list->is_fragment = true;
    return list;
}

static const Sql *connect(Writer *writer, Sqls conditions, Str connective, Binding binding) {
    if (conditions.count == 1)
        return conditions.items[0];
    Pieces pieces = {0};
    // AND needs no parentheses inside OR, but readers do.
    Binding least = binding == BINDS_OR ? BINDS_NOT : binding;
    for (size_t i = 0; i < conditions.count; i++)
        PUSH(writer->arena, pieces, (Piece){i ? GAP_ARM : GAP_NONE, i ? connective : STR(""), i, least});
    Sql *sql = sql_compose(writer, pieces, conditions, binding);
    sql->type = TYPE_BOOL;
    return sql;
}

const Sql *sql_all(Writer *writer, Sqls conditions) {
    return connect(writer, conditions, STR("AND "), BINDS_AND);
}

const Sql *sql_any(Writer *writer, Sqls conditions) {
    return connect(writer, conditions, STR("OR "), BINDS_OR);
}

Sql *sql_case(Writer *writer, Sqls operands) {
    Pieces pieces = {0};
    Str name = {0};
    PUSH(writer->arena, pieces, (Piece){GAP_NONE, STR("CASE"), NO_OPERAND});
    for (size_t i = 0; i < operands.count; i++) {
        bool is_last = i + 1 == operands.count;
        if (i % 2)
            PUSH(writer->arena, pieces, (Piece){GAP_NONE, STR(" THEN "), i});
        else
            PUSH(writer->arena, pieces, (Piece){GAP_ARM, is_last ? STR("ELSE ") : STR("WHEN "), i});
        if ((i % 2 || is_last) && operands.items[i]->name.length)
            name = operands.items[i]->name;
    }
    PUSH(writer->arena, pieces, (Piece){GAP_END, STR("END"), NO_OPERAND});
    Sql model = {.pieces = pieces, .name = name, .binding = BINDS_CALL, .is_case = true};
    model.type = operands.items[1]->type;
    model.narrow = operands.items[1]->narrow;
    return sql_with_operands(writer, &model, operands);
}

const Sql *sql_cast(Writer *writer, const Sql *value, const char *type) {
    Sql *cast = SQL(writer, "CAST($0 AS $1)", value, sql_atom(writer, str_of(type)));
    cast->type = value->type;
    return cast;
}

const Sql *sql_widen(Writer *writer, const Sql *value) {
    if (!value->narrow || writer->dialect->capabilities & CAN_SKIP_WIDENING)
        return value;
    return sql_cast(writer, value, dialect_type(writer->dialect, value->type));
}

void sql_bound(Sql *value, unsigned magnitude) {
    value->magnitude = magnitude < DBL_MAX_EXP / 4 ? magnitude : 0;
    value->finite |= value->magnitude > 0;
}

const Sql *sql_apart(Writer *writer, const Sql *value) {
    Sql *copy = sql_copy(writer, value);
    copy->is_apart = true;
    return copy;
}

const char *sorted_suffix(Sorted key) {
    if (!key.nullable)
        return key.descending ? " DESC" : "";
    if (key.descending)
        return key.missing_first ? " DESC NULLS FIRST" : " DESC NULLS LAST";
    return key.missing_first ? " NULLS FIRST" : " NULLS LAST";
}
