// The hash table behind groups, joins, partitions and IN: open addressing, at most half full.
#include "runtime/local/keys.h"

#include "compiler/base/map.h"

#include <string.h>

enum {
    FIRST_CAPACITY = 16
};

#define HASH_OF_MISSING UINT64_C(0x6a09e667f3bcc909)

typedef struct KeySlot {
    uint64_t hash;
    size_t successor; // the key's number plus one, so that 0 is an empty slot
} KeySlot;

static uint64_t hash_real(double value) {
    double without_negative_zero = value + 0.0;
    uint64_t bits = 0;
    memcpy(&bits, &without_negative_zero, sizeof bits);
    return bits;
}

#define MIX_EACH(cell_hash)                                                                                  \
    for (size_t i = 0; i < length; i++)                                                                      \
    hashes[i] = hash_mix(hashes[i], column_is_missing(column, i) ? HASH_OF_MISSING : (uint64_t)(cell_hash))

static void mix_column(Arena *scratch, uint64_t *hashes, const Column *column, size_t length) {
    Layout layout = layout_of(column->type);
    if (layout == LAYOUT_BOOLEAN)
        MIX_EACH(column->booleans[i]);
    else if (layout == LAYOUT_INTEGER)
        MIX_EACH(column->integers[i]);
    else if (layout == LAYOUT_REAL)
        MIX_EACH(hash_real(column->reals[i]));
    else if (layout == LAYOUT_TEXT && column->type != TYPE_DECIMAL)
        MIX_EACH(str_hash(column_text(column, i)));
    else
        MIX_EACH(datum_hash(column_get(scratch, column, i)));
}

static uint64_t *hash_rows(Arena *scratch, const Table *batch) {
    uint64_t *hashes = NEW_ARRAY(scratch, uint64_t, batch->length);
    for (size_t i = 0; i < batch->width; i++)
        mix_column(scratch, hashes, &batch->columns[i], batch->length);
    // A second round brings down the high bits, which are all that tells round floats apart.
    for (size_t i = 0; i < batch->length; i++)
        hashes[i] = hash_mix(hashes[i], 0);
    return hashes;
}

static bool same_row(const Table *a, size_t a_row, const Table *b, size_t b_row) {
    for (size_t i = 0; i < a->width; i++) {
        bool missing = column_is_missing(&a->columns[i], a_row);
        if (missing != column_is_missing(&b->columns[i], b_row))
            return false;
        if (!missing && cells_compare(&a->columns[i], a_row, &b->columns[i], b_row) != 0)
            return false;
    }
    return true;
}

// The slot that holds the row, or the empty one where it belongs.
static KeySlot *probe(const KeyTable *table, const Table *batch, size_t row, uint64_t hash) {
    for (size_t at = hash;; at++) {
        KeySlot *slot = &table->slots[at & (table->capacity - 1)];
        if (!slot->successor ||
            (slot->hash == hash && same_row(&table->keys, slot->successor - 1, batch, row)))
            return slot;
    }
}

static void grow(KeyTable *table) {
    size_t capacity = table->capacity ? table->capacity * 2 : FIRST_CAPACITY;
    KeySlot *slots = NEW_ARRAY(table->arena, KeySlot, capacity);
    for (size_t i = 0; i < table->capacity; i++) {
        if (!table->slots[i].successor)
            continue;
        size_t at = table->slots[i].hash & (capacity - 1);
        while (slots[at].successor)
            at = (at + 1) & (capacity - 1);
        slots[at] = table->slots[i];
    }
    table->slots = slots;
    table->capacity = capacity;
}

size_t *keys_add(KeyTable *table, Arena *scratch, const Table *batch) {
    if (!table->keys.columns) {
        Table none = batch_gather(scratch, batch, NULL, 0);
        batch_keep(table->arena, &table->keys, &none);
    }
    size_t *numbers = NEW_ARRAY(scratch, size_t, batch->length);
    const uint64_t *hashes = hash_rows(scratch, batch);
    for (size_t row = 0; row < batch->length; row++) {
        if (table->keys.length * 2 >= table->capacity)
            grow(table);
        KeySlot *slot = probe(table, batch, row, hashes[row]);
        if (!slot->successor) {
            for (size_t i = 0; i < batch->width; i++)
                column_append(table->arena, &table->keys.columns[i],
                              column_get(scratch, &batch->columns[i], row));
            *slot = (KeySlot){hashes[row], ++table->keys.length};
        }
        numbers[row] = slot->successor - 1;
    }
    return numbers;
}

size_t *keys_find(const KeyTable *table, Arena *scratch, const Table *batch) {
    size_t *numbers = NEW_ARRAY(scratch, size_t, batch->length);
    const uint64_t *hashes = hash_rows(scratch, batch);
    for (size_t row = 0; row < batch->length; row++) {
        size_t successor = table->capacity ? probe(table, batch, row, hashes[row])->successor : 0;
        numbers[row] = successor ? successor - 1 : NO_ROW;
    }
    return numbers;
}
