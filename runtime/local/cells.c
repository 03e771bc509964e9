// Loops that move and compare cells, one for each layout.
#include "runtime/local/cells.h"

#include <string.h>

Layout layout_of(Type type) {
    switch (type) {
    case TYPE_NULL:
        break;
    case TYPE_BOOL:
        return LAYOUT_BOOLEAN;
    case TYPE_INT:
    case TYPE_TIMESTAMP:
    case TYPE_POSITION:
        return LAYOUT_INTEGER;
    case TYPE_FLOAT:
        return LAYOUT_REAL;
    case TYPE_DECIMAL:
    case TYPE_TEXT:
    case TYPE_BYTES:
    case TYPE_OPAQUE:
        return LAYOUT_TEXT;
    case TYPE_BOOL_LIST:
    case TYPE_INT_LIST:
    case TYPE_FLOAT_LIST:
    case TYPE_TEXT_LIST:
    case TYPE_TIMESTAMP_LIST:
        return LAYOUT_LIST;
    }
    return LAYOUT_NONE;
}

Column cells_new(Arena *arena, Type type, size_t length) {
    Column column = {.type = type, .length = length};
    if (type == TYPE_BOOL)
        column.booleans = NEW_ARRAY(arena, uint8_t, length);
    else
        column.integers = NEW_ARRAY(arena, int64_t, length + 1);
    return column;
}

uint8_t *cells_validity(Arena *arena, Column *column) {
    if (!column->validity) {
        size_t size = (column->length + 7) / 8;
        column->validity = memset(arena_alloc(arena, size), UINT8_MAX, size);
    }
    return column->validity;
}

void cells_set_missing(Arena *arena, Column *column, size_t row) {
    cells_validity(arena, column)[row / 8] &= ~(1U << row % 8);
}

static void gather_text(Arena *arena, Column *out, const Column *column, const size_t *rows) {
    for (size_t i = 0; i < out->length; i++) {
        int64_t size = rows[i] == NO_ROW ? 0 : column->offsets[rows[i] + 1] - column->offsets[rows[i]];
        out->offsets[i + 1] = out->offsets[i] + size;
    }
    out->bytes = arena_alloc(arena, out->offsets[out->length]);
    for (size_t i = 0; i < out->length; i++) {
        size_t size = out->offsets[i + 1] - out->offsets[i];
        if (size)
            memcpy(out->bytes + out->offsets[i], column->bytes + column->offsets[rows[i]], size);
    }
}

static Column gather_lists(Arena *arena, const Column *column, const size_t *rows, size_t count) {
    Column out = {column->type};
    for (size_t i = 0; i < count; i++)
        column_append(arena, &out,
                      rows[i] == NO_ROW ? datum_missing(out.type) : column_get(arena, column, rows[i]));
    return out;
}

Column cells_gather(Arena *arena, const Column *column, const size_t *rows, size_t count) {
    Layout layout = layout_of(column->type);
    if (layout == LAYOUT_LIST)
        return gather_lists(arena, column, rows, count);
    Column out = cells_new(arena, column->type, count);
    if (layout == LAYOUT_BOOLEAN) {
        for (size_t i = 0; i < count; i++)
            out.booleans[i] = rows[i] == NO_ROW ? 0 : column->booleans[rows[i]];
    } else if (layout == LAYOUT_INTEGER) {
        for (size_t i = 0; i < count; i++)
            out.integers[i] = rows[i] == NO_ROW ? 0 : column->integers[rows[i]];
    } else if (layout == LAYOUT_REAL) {
        for (size_t i = 0; i < count; i++)
            out.reals[i] = rows[i] == NO_ROW ? 0 : column->reals[rows[i]];
    } else if (layout == LAYOUT_TEXT) {
        gather_text(arena, &out, column, rows);
    }
    for (size_t i = 0; i < count; i++) {
        if (rows[i] == NO_ROW || column_is_missing(column, rows[i]))
            cells_set_missing(arena, &out, i);
    }
    return out;
}

Column cells_choose(Arena *arena, Type type, const Operand *const *operands, const size_t *choices,
                    size_t count) {
    Layout layout = layout_of(type);
    bool appends = layout == LAYOUT_TEXT || layout == LAYOUT_LIST;
    Column out = appends ? (Column){type} : cells_new(arena, type, count);
    for (size_t i = 0; i < count; i++) {
        const Operand *chosen = choices[i] == NO_ROW ? NULL : operands[choices[i]];
        bool missing = !chosen || operand_is_missing(chosen, i);
        if (appends)
            column_append(arena, &out,
                          missing ? datum_missing(type)
                                  : column_get(arena, &chosen->column, i & chosen->mask));
        else if (missing)
            cells_set_missing(arena, &out, i);
        else if (layout == LAYOUT_BOOLEAN)
            out.booleans[i] = chosen->column.booleans[i & chosen->mask];
        else if (layout == LAYOUT_REAL)
            out.reals[i] = chosen->column.reals[i & chosen->mask];
        else
            out.integers[i] = chosen->column.integers[i & chosen->mask];
    }
    return out;
}

#define THREE_WAY(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_lists(const Column *a, size_t a_row, const Column *b, size_t b_row) {
    int64_t a_length = a->offsets[a_row + 1] - a->offsets[a_row];
    int64_t b_length = b->offsets[b_row + 1] - b->offsets[b_row];
    for (int64_t i = 0; i < a_length && i < b_length; i++) {
        int order = datum_compare(column_get(NULL, a->elements, a->offsets[a_row] + i),
                                  column_get(NULL, b->elements, b->offsets[b_row] + i));
        if (order)
            return order;
    }
    return THREE_WAY(a_length, b_length);
}

int cells_compare(const Column *a, size_t a_row, const Column *b, size_t b_row) {
    switch (layout_of(a->type)) {
    case LAYOUT_NONE:
        break;
    case LAYOUT_BOOLEAN:
        return THREE_WAY(a->booleans[a_row], b->booleans[b_row]);
    case LAYOUT_INTEGER:
        return THREE_WAY(a->integers[a_row], b->integers[b_row]);
    case LAYOUT_REAL:
        return THREE_WAY(a->reals[a_row], b->reals[b_row]);
    case LAYOUT_TEXT:
        if (a->type == TYPE_DECIMAL)
            return datum_compare(column_get(NULL, a, a_row), column_get(NULL, b, b_row));
        return str_compare(column_text(a, a_row), column_text(b, b_row));
    case LAYOUT_LIST:
        return compare_lists(a, a_row, b, b_row);
    }
    return 0;
}

size_t *rows_sequence(Arena *arena, size_t first, size_t count) {
    size_t *rows = NEW_ARRAY(arena, size_t, count);
    for (size_t i = 0; i < count; i++)
        rows[i] = first + i;
    return rows;
}

Table batch_new(Arena *arena, size_t width, size_t length) {
    return (Table){NEW_ARRAY(arena, Column, width), width, length};
}

Table batch_gather(Arena *arena, const Table *table, const size_t *rows, size_t count) {
    Table out = batch_new(arena, table->width, count);
    for (size_t i = 0; i < table->width; i++)
        out.columns[i] = cells_gather(arena, &table->columns[i], rows, count);
    return out;
}

Table batch_slice(Arena *arena, const Table *table, size_t first) {
    if (table->length <= BATCH_ROWS)
        return *table;
    size_t rest = table->length - first;
    Table out = batch_new(arena, table->width, rest < BATCH_ROWS ? rest : BATCH_ROWS);
    for (size_t i = 0; i < table->width; i++) {
        Column column = table->columns[i];
        column.length = out.length;
        column.capacity = 0;
        column.bytes_capacity = 0;
        if (column.validity)
            column.validity += first / 8;
        if (column.type == TYPE_BOOL)
            column.booleans += first;
        else if (column.type != TYPE_NULL)
            column.integers += first;
        out.columns[i] = column;
    }
    return out;
}

void batch_keep(Arena *arena, Table *table, const Table *batch) {
    if (!table->columns) {
        *table = batch_new(arena, batch->width, 0);
        for (size_t i = 0; i < batch->width; i++)
            table->columns[i].type = batch->columns[i].type;
    }
    table_append_all(arena, table, batch);
}
