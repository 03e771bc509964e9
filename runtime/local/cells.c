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

Column cells_with_room(Arena *arena, Type type, size_t count) {
    Column column = type_is_list(type) ? (Column){type} : cells_new(arena, type, count);
    column.capacity = column.length;
    column.length = 0;
    return column;
}

uint8_t *cells_validity(Arena *arena, Column *column) {
    if (!column->validity) {
        size_t size = (column->length + 7) / 8;
        column->validity = memset(arena_alloc(arena, size), UINT8_MAX, size);
    }
    return column->validity;
}

uint8_t *cells_present(Arena *arena, const Column *column) {
    size_t size = (column->length + 7) / 8;
    uint8_t *present = arena_array(arena, size, sizeof(uint64_t));
    const uint8_t *validity = column->validity;
    for (size_t i = 0; i < size; i++) {
        // Copies the byte eight times, keeps another bit of each copy, and carries that to the copy's top.
        uint64_t bits = (validity ? validity[i] : UINT8_MAX) * EACH_BYTE(1) & UINT64_C(0x8040201008040201);
        uint64_t word = htole64((bits + EACH_BYTE(0x7f)) >> 7 & EACH_BYTE(1));
        memcpy(present + i * sizeof word, &word, sizeof word);
    }
    return present;
}

void cells_set_missing(Arena *arena, Column *column, size_t row) {
    cells_validity(arena, column)[row / 8] &= ~(1U << row % 8);
}

// Appending. Each part below writes `count` cells after the column's last, and leaves its length alone.

static size_t cell_size(const Column *column) {
    return column->type == TYPE_BOOL ? sizeof *column->booleans : sizeof *column->integers;
}

static void reserve_cells(Arena *arena, Column *column, size_t count) {
    if (column->capacity && column->length + count <= column->capacity)
        return;
    size_t size = cell_size(column);
    size_t capacity = column->length + (count > column->length ? count : column->length);
    bool is_new = !column->booleans;
    column->booleans =
        arena_resize(arena, column->booleans, (column->length + 1) * size, (capacity + 1) * size);
    if (is_new) // the first offset
        memset(column->booleans, 0, size);
    if (column->validity)
        column->validity = arena_resize(arena, column->validity, (column->length + 7) / 8, capacity / 8 + 1);
    column->capacity = capacity;
}

#define APPEND_CELLS(member)                                                                                 \
    do {                                                                                                     \
        const __auto_type from = more->member;                                                               \
        const __auto_type to = column->member + column->length;                                              \
        for (size_t i = 0; i < count; i++)                                                                   \
            to[i] = has_gaps && rows[i] == NO_ROW ? 0 : from[rows[i]];                                       \
    } while (0)

static inline void append_fixed(Column *column, const Column *more, const size_t *rows, size_t count,
                                bool has_gaps) {
    if (!rows)
        memcpy(column->booleans + column->length * cell_size(column), more->booleans,
               count * cell_size(column));
    else if (column->type == TYPE_BOOL)
        APPEND_CELLS(booleans);
    else if (column->type == TYPE_FLOAT)
        APPEND_CELLS(reals);
    else
        APPEND_CELLS(integers);
}

static void append_text(Arena *arena, Column *column, const Column *more, const size_t *rows, size_t count) {
    const int64_t *from = more->offsets;
    int64_t *to = column->offsets + column->length;
    int64_t end = to[0];
    for (size_t i = 0; !rows && i < count; i++)
        to[i + 1] = end + from[i + 1] - from[0];
    for (size_t i = 0; rows && i < count; i++) {
        end += rows[i] == NO_ROW ? 0 : from[rows[i] + 1] - from[rows[i]];
        to[i + 1] = end;
    }
    if ((size_t)to[count] + SHORT_TEXT > column->bytes_capacity) {
        column->bytes_capacity = (size_t)(to[0] + to[count]) + SHORT_TEXT;
        column->bytes = arena_resize(arena, column->bytes, to[0], column->bytes_capacity);
    }
    if (to[count] == to[0])
        return;
    char *bytes = column->bytes;
    const char *source = more->bytes;
    int64_t last_roomy = from[more->length] - SHORT_TEXT;
    if (!rows)
        memcpy(bytes + to[0], source + from[0], to[count] - to[0]);
    for (size_t i = 0; rows && i < count; i++) {
        size_t size = to[i + 1] - to[i];
        int64_t start = rows[i] == NO_ROW ? 0 : from[rows[i]];
        if (size <= SHORT_TEXT && start <= last_roomy)
            memcpy(bytes + to[i], source + start, SHORT_TEXT);
        else
            memcpy(bytes + to[i], source + start, size);
    }
}

// The validity of up to eight rows from `first`, with set bits above them.
static inline unsigned gather_bits(const Column *more, const size_t *rows, size_t first, size_t count) {
    unsigned bits = ~0U << count;
    if (!rows)
        return bits | (more->validity ? more->validity[first / 8] : UINT8_MAX);
    for (size_t i = 0; i < count; i++)
        bits |= (unsigned)(rows[first + i] != NO_ROW && !column_is_missing(more, rows[first + i])) << i;
    return bits;
}

// A column gets a bitmap only once it has a missing cell.
static void append_validity(Arena *arena, Column *column, const Column *more, const size_t *rows,
                            size_t count) {
    size_t shift = column->length % 8;
    for (size_t first = 0; first < count; first += 8) {
        size_t step = count - first < 8 ? count - first : 8;
        unsigned bits = step == 8 ? gather_bits(more, rows, first, 8) : gather_bits(more, rows, first, step);
        if (!column->validity && bits == ~0U)
            continue;
        if (!column->validity) {
            size_t size = column->capacity / 8 + 1;
            column->validity = memset(arena_alloc(arena, size), UINT8_MAX, size);
        }
        uint8_t *at = column->validity + (column->length + first) / 8;
        at[0] = (uint8_t)((shift ? at[0] & ((1U << shift) - 1) : 0) | bits << shift);
        if (shift + step > 8)
            at[1] = (uint8_t)(bits >> (8 - shift));
    }
}

static bool has_no_row(const size_t *rows, size_t count) {
    size_t all = 0;
    for (size_t i = 0; rows && i < count; i++)
        all |= rows[i];
    return all > SIZE_MAX / 2;
}

void cells_append(Arena *arena, Column *column, const Column *more, const size_t *rows, size_t count) {
    Layout layout = layout_of(more->type);
    if (layout == LAYOUT_NONE || layout == LAYOUT_LIST) {
        for (size_t i = 0; i < count; i++) {
            size_t row = rows ? rows[i] : i;
            column_append(arena, column,
                          row == NO_ROW ? datum_missing(more->type) : column_get(arena, more, row));
        }
        return;
    }
    reserve_cells(arena, column, count);
    if (count == 0)
        return;
    bool has_gaps = has_no_row(rows, count);
    if (layout == LAYOUT_TEXT)
        append_text(arena, column, more, rows, count);
    else if (has_gaps)
        append_fixed(column, more, rows, count, true);
    else
        append_fixed(column, more, rows, count, false);
    if (has_gaps || more->validity || column->validity)
        append_validity(arena, column, more, rows, count);
    column->length += count;
}

Column cells_gather(Arena *arena, const Column *column, const size_t *rows, size_t count) {
    Column out = {column->type};
    cells_append(arena, &out, column, rows, count);
    out.capacity = 0;
    return out;
}

Column cells_of_operand(Arena *arena, const Operand *operand, size_t count) {
    const Column *column = &operand->column;
    if (column->length == count)
        return *column;
    if (!column_is_missing(column, 0) || type_is_list(column->type))
        return cells_gather(arena, column, NEW_ARRAY(arena, size_t, count), count);
    Column out = cells_new(arena, column->type, count);
    out.validity = arena_alloc(arena, (count + 7) / 8);
    return out;
}

Column cells_choose(Arena *arena, Type type, const Operand *const *operands, const size_t *choices,
                    size_t count) {
    Layout layout = layout_of(type);
    Column out = cells_with_room(arena, type, count);
    for (size_t i = 0; i < count; i++) {
        const Operand *chosen = choices[i] == NO_ROW ? NULL : operands[choices[i]];
        if (!chosen || operand_is_missing(chosen, i))
            cells_push(arena, &out, datum_missing(out.type));
        else if (layout == LAYOUT_TEXT)
            cells_push_text(arena, &out, column_text(&chosen->column, i & chosen->mask));
        else if (layout == LAYOUT_LIST)
            column_append(arena, &out, column_get(arena, &chosen->column, i & chosen->mask));
        else if (layout == LAYOUT_BOOLEAN)
            out.booleans[out.length++] = chosen->column.booleans[i & chosen->mask];
        else
            memcpy(&out.integers[out.length++], &chosen->column.integers[i & chosen->mask], sizeof(int64_t));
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

Column cells_counting(Arena *arena, size_t first, size_t count) {
    Column column = cells_new(arena, TYPE_INT, count);
    for (size_t i = 0; i < count; i++)
        column.integers[i] = (int64_t)(first + i);
    return column;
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

Table batch_range(Arena *arena, const Table *table, size_t first, size_t most) {
    if (first == 0 && table->length <= most)
        return *table;
    size_t rest = table->length - first;
    Table out = batch_new(arena, table->width, rest < most ? rest : most);
    for (size_t i = 0; i < table->width; i++) {
        Column column = table->columns[i];
        column.length = out.length;
        column.capacity = 0;
        column.bytes_capacity = 0;
        if (column.validity)
            column.validity += first / 8;
        if (column.type != TYPE_NULL)
            column.booleans += first * cell_size(&column);
        out.columns[i] = column;
    }
    return out;
}

Table batch_pick(Arena *arena, const Table *table, Places places) {
    Table out = batch_new(arena, places.count, table->length);
    for (size_t i = 0; i < places.count; i++)
        out.columns[i] = table->columns[places.items[i]];
    return out;
}

Table batch_widen(Arena *arena, const Table *table, Column last) {
    Table out = batch_new(arena, table->width + 1, table->length);
    for (size_t i = 0; i < table->width; i++)
        out.columns[i] = table->columns[i];
    out.columns[table->width] = last;
    return out;
}

void batch_append(Arena *arena, Table *table, const Table *more, const size_t *rows, size_t count) {
    if (!table->columns) {
        *table = batch_new(arena, more->width, 0);
        for (size_t i = 0; i < more->width; i++)
            table->columns[i].type = more->columns[i].type;
    }
    for (size_t i = 0; i < table->width; i++)
        cells_append(arena, &table->columns[i], &more->columns[i], rows, count);
    table->length += count;
}

static size_t cells_size(const Column *column) {
    Layout layout = layout_of(column->type);
    size_t size = column->length * cell_size(column);
    if (layout == LAYOUT_TEXT && column->length)
        size += (size_t)(column->offsets[column->length] - column->offsets[0]);
    return layout == LAYOUT_LIST && column->elements ? size + cells_size(column->elements) : size;
}

size_t batch_size(const Table *table) {
    size_t size = 0;
    for (size_t i = 0; i < table->width; i++)
        size += cells_size(&table->columns[i]);
    return size;
}
