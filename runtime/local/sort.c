// A merge sort of rows, each beside a word that abbreviates its first key.
#include "runtime/local/sort.h"

#include <string.h>

#define SIGN_BIT (UINT64_C(1) << 63)

typedef struct Entry {
    uint64_t prefix; // decides wherever two differ
    size_t row;
} Entry;

typedef struct Sorting {
    Order order;
    const Column *keys;
} Sorting;

int sort_compare(Order order, const Column *a, size_t a_row, const Column *b, size_t b_row) {
    for (size_t i = 0; i < order.count; i++) {
        bool a_missing = column_is_missing(&a[i], a_row);
        if (a_missing != column_is_missing(&b[i], b_row))
            return a_missing == order.items[i].missing_first ? -1 : 1;
        int result = a_missing ? 0 : cells_compare(&a[i], a_row, &b[i], b_row);
        if (result)
            return (result < 0) != order.items[i].descending ? -1 : 1;
    }
    return 0;
}

static uint64_t ascending_prefix(const Column *column, Layout layout, size_t row) {
    uint64_t prefix = 0;
    if (layout == LAYOUT_BOOLEAN) {
        prefix = column->booleans[row];
    } else if (layout == LAYOUT_INTEGER) {
        prefix = (uint64_t)column->integers[row] ^ SIGN_BIT;
    } else if (layout == LAYOUT_REAL) {
        double without_negative_zero = column->reals[row] + 0.0;
        memcpy(&prefix, &without_negative_zero, sizeof prefix);
        prefix = prefix & SIGN_BIT ? ~prefix : prefix | SIGN_BIT;
    } else if (layout == LAYOUT_TEXT && column->type != TYPE_DECIMAL) {
        Str text = column_text(column, row);
        for (size_t i = 0; i < sizeof prefix; i++)
            prefix = prefix << 8 | (i < text.length ? (unsigned char)text.bytes[i] : 0);
    }
    return prefix;
}

static void fill_entries(Entry *entries, SortKey key, const Column *column, size_t length) {
    Layout layout = layout_of(column->type);
    uint64_t flip = key.descending ? UINT64_MAX : 0;
    uint64_t of_missing = key.missing_first ? 0 : UINT64_MAX;
    for (size_t row = 0; row < length; row++) {
        bool missing = column_is_missing(column, row);
        entries[row] = (Entry){missing ? of_missing : ascending_prefix(column, layout, row) ^ flip, row};
    }
}

static bool precedes(const Sorting *sorting, Entry a, Entry b) {
    if (a.prefix != b.prefix)
        return a.prefix < b.prefix;
    return sort_compare(sorting->order, sorting->keys, a.row, sorting->keys, b.row) < 0;
}

// Merges the sorted runs before and after `middle`. Runs that are already in order cost one comparison.
static void merge(const Sorting *sorting, Entry *entries, size_t middle, size_t end, Entry *spare) {
    if (!precedes(sorting, entries[middle], entries[middle - 1]))
        return;
    memcpy(spare, entries, middle * sizeof *spare);
    size_t left = 0;
    size_t right = middle;
    for (size_t out = 0; left < middle; out++) {
        bool takes_right = right < end && precedes(sorting, entries[right], spare[left]);
        entries[out] = takes_right ? entries[right++] : spare[left++];
    }
}

size_t *sort_rows(Context *context, Arena *arena, Order order, const Column *keys, size_t length) {
    size_t *rows = rows_sequence(arena, 0, length);
    if (order.count == 0 || length < 2)
        return rows;
    Sorting sorting = {order, keys};
    Arena *scratch = arena_open_child(arena);
    Entry *entries = NEW_ARRAY(scratch, Entry, length);
    Entry *spare = NEW_ARRAY(scratch, Entry, length);
    fill_entries(entries, order.items[0], keys, length);
    for (size_t run = 1; run < length; run *= 2) {
        if (!context_may_continue(context))
            return NULL;
        for (size_t first = 0; first + run < length; first += 2 * run) {
            size_t rest = length - first;
            merge(&sorting, entries + first, run, rest < 2 * run ? rest : 2 * run, spare);
        }
    }
    for (size_t i = 0; i < length; i++)
        rows[i] = entries[i].row;
    arena_close_child(scratch);
    return rows;
}
