// The hash table behind groups, joins, partitions and IN: open addressing, at most half full.
//
// A row is packed into words, so that comparing it touches one place in memory. A number takes one word,
// and text two. A cell that its words cannot identify, such as long text, puts its hash in them and makes
// the row *inexact*. Such a row matches only another one, and only once their cells have been compared.
#include "runtime/local/keys.h"

#include "compiler/base/map.h"

#include <string.h>

enum {
    FIRST_CAPACITY = 16,
    CACHED_CAPACITY = 1 << 13, // a larger table is worth fetching from ahead of time
    LOOKAHEAD = 12,
};

#define MOST_SLOTS ((size_t)1 << 31)
#define INEXACT (UINT64_C(1) << 32)
// As a float, a NaN; as the end of a text, too long a length.
#define MISSING_WORD UINT64_C(0xfff9e667f3bcc909)
#define LONG_TEXT_WORD (UINT64_C(0x80) << 56)

typedef struct KeySlot {
    uint32_t tag;       // the hash's high half, which ends in the INEXACT bit
    uint32_t successor; // the key's number plus one, so that 0 is an empty slot
} KeySlot;

// One column's place in the rows that are being packed.
typedef struct Packing {
    uint64_t *words;
    size_t width;
    uint8_t *inexact;
    size_t length;
} Packing;

static inline uint64_t real_word(double value) {
    double without_negative_zero = value + 0.0;
    uint64_t bits = 0;
    memcpy(&bits, &without_negative_zero, sizeof bits);
    return bits;
}

static void pack_numbers(Packing out, Column column) {
    for (size_t row = 0; column.type == TYPE_BOOL && row < out.length; row++)
        out.words[row * out.width] = column.booleans[row];
    for (size_t row = 0; column.type == TYPE_FLOAT && row < out.length; row++)
        out.words[row * out.width] = real_word(column.reals[row]);
    if (layout_of(column.type) != LAYOUT_INTEGER)
        return;
    for (size_t row = 0; row < out.length; row++) {
        out.words[row * out.width] = (uint64_t)column.integers[row];
        if ((uint64_t)column.integers[row] == MISSING_WORD)
            out.inexact[row] = true;
    }
}

// `text` has at least eight bytes.
static uint64_t hash_long_text(Str text) {
    uint64_t hash = text.length;
    for (size_t at = 0; at + 8 < text.length; at += 8)
        hash = hash_mix(hash, word_load(text.bytes + at));
    return hash_mix(hash, word_load(text.bytes + text.length - 8));
}

// Up to fifteen bytes, then zeroes, and last the length.
static void pack_text(Packing out, Column column) {
    int64_t last_roomy = column.offsets[out.length] - SHORT_TEXT;
    for (size_t row = 0; row < out.length; row++) {
        int64_t start = column.offsets[row];
        size_t size = (size_t)(column.offsets[row + 1] - start);
        uint64_t *words = out.words + row * out.width;
        if (size >= SHORT_TEXT) {
            words[0] = hash_long_text((Str){column.bytes + start, size});
            words[1] = LONG_TEXT_WORD;
            out.inexact[row] = true;
            continue;
        }
        char padded[SHORT_TEXT];
        const char *bytes = padded;
        if (start <= last_roomy) {
            bytes = column.bytes + start;
        } else {
            memset(padded, 0, sizeof padded);
            for (size_t i = 0; i < size; i++)
                padded[i] = column.bytes[start + (int64_t)i];
        }
        uint64_t partial = (UINT64_C(1) << size % 8 * 8) - 1;
        uint64_t has_second = -(uint64_t)(size / 8);
        words[0] = word_load(bytes) & (partial | has_second);
        words[1] = (word_load(bytes + 8) & partial & has_second) | (uint64_t)size << 56;
    }
}

static void pack_others(Arena *arena, Packing out, const Column *column) {
    for (size_t row = 0; row < out.length; row++) {
        out.words[row * out.width] = datum_hash(column_get(arena, column, row));
        out.inexact[row] = true;
    }
}

static void pack_missing(Packing out, const Column *column) {
    for (size_t row = cells_next_missing(column, 0); row < out.length;
         row = cells_next_missing(column, row + 1))
        out.words[row * out.width] = MISSING_WORD;
}

static bool is_plain_text(Type type) {
    return layout_of(type) == LAYOUT_TEXT && type != TYPE_DECIMAL;
}

// The two halves of a full product, folded together.
static inline uint64_t hash_pair(uint64_t hash, uint64_t word) {
    unsigned __int128 product = (unsigned __int128)(hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

Keys keys_pack(Arena *arena, const Table *cells) {
    Keys keys = {*cells};
    for (size_t i = 0; i < cells->width; i++)
        keys.width += is_plain_text(cells->columns[i].type) ? 2 : 1;
    keys.words = NEW_ARRAY(arena, uint64_t, keys.width * cells->length);
    keys.hashes = NEW_ARRAY(arena, uint64_t, cells->length);
    Packing out = {keys.words, keys.width, NEW_ARRAY(arena, uint8_t, cells->length), cells->length};
    for (size_t i = 0; i < cells->width && cells->length; i++, out.words++) {
        const Column *column = &cells->columns[i];
        Layout layout = layout_of(column->type);
        if (is_plain_text(column->type)) {
            pack_text(out, *column);
            out.words++;
        } else if (layout == LAYOUT_BOOLEAN || layout == LAYOUT_INTEGER || layout == LAYOUT_REAL) {
            pack_numbers(out, *column);
        } else {
            pack_others(arena, out, column);
        }
        pack_missing(out, column);
    }
    const uint64_t *word = keys.words;
    for (size_t row = 0; row < out.length; row++) {
        uint64_t hash = UINT64_C(0x243f6a8885a308d3);
        for (const uint64_t *end = word + out.width; word < end; word++)
            hash = hash_pair(hash, *word);
        keys.hashes[row] = (hash_mix(hash, 0) & ~INEXACT) | (out.inexact[row] ? INEXACT : 0);
    }
    return keys;
}

static bool same_cells(const Table *a, size_t a_row, const Table *b, size_t b_row) {
    for (size_t i = 0; i < a->width; i++) {
        bool missing = column_is_missing(&a->columns[i], a_row);
        if (missing != column_is_missing(&b->columns[i], b_row))
            return false;
        if (!missing && cells_compare(&a->columns[i], a_row, &b->columns[i], b_row) != 0)
            return false;
    }
    return true;
}

// What a pass over a batch reads for each row, where the compiler can keep it in registers.
typedef struct Search {
    const KeyTable *table;
    const Keys *keys;
    const size_t *fresh; // the rows of the keys that are new in this pass, whose cells the table lacks
    KeySlot *slots;
    size_t mask;
    int shift;
    uint64_t *known;
    const uint64_t *sought;
    size_t width;
} Search;

static Search search_start(const KeyTable *table, const Keys *keys, const size_t *fresh) {
    return (Search){table,
                    keys,
                    fresh,
                    table->slots,
                    table->capacity - 1,
                    __builtin_clzll(table->capacity) + 1,
                    table->words.items,
                    keys->words,
                    keys->width};
}

static bool confirm(const KeyTable *table, const Keys *keys, const size_t *fresh, size_t number, size_t row) {
    if (number < table->keys.length)
        return same_cells(&table->keys, number, &keys->cells, row);
    return fresh && same_cells(&keys->cells, fresh[number - table->keys.length], &keys->cells, row);
}

// The slot that holds the row, or the empty one where it belongs.
static inline KeySlot *probe(const Search *search, size_t row, uint64_t hash) {
    const uint64_t *sought = search->sought + row * search->width;
    for (size_t at = hash >> search->shift;; at = (at + 1) & search->mask) {
        KeySlot *slot = &search->slots[at];
        if (!slot->successor)
            return slot;
        if (slot->tag != hash >> 32)
            continue;
        const uint64_t *known = search->known + (slot->successor - 1) * search->width;
        size_t alike = 0;
        while (alike < search->width && known[alike] == sought[alike])
            alike++;
        if (alike == search->width && (!(hash & INEXACT) || confirm(search->table, search->keys,
                                                                    search->fresh, slot->successor - 1, row)))
            return slot;
    }
}

// Fetches the slot of a row far ahead, and the words that the slot of a nearer one leads to.
static inline void look_ahead(const Search *search, const uint64_t *hashes, size_t at, size_t count) {
    if (search->mask < CACHED_CAPACITY || at + 2 * (size_t)LOOKAHEAD >= count)
        return;
    __builtin_prefetch(&search->slots[hashes[at + 2 * (size_t)LOOKAHEAD] >> search->shift]);
    size_t successor = search->slots[hashes[at + LOOKAHEAD] >> search->shift].successor;
    const uint64_t *known = search->known + (successor - (successor > 0)) * search->width;
    __builtin_prefetch(known);
    __builtin_prefetch((const char *)(known + search->width) - 1);
}

// Slots lie in the order of their tags, so both tables are gone through from end to end.
static void reserve_slots(KeyTable *table, size_t count) {
    size_t capacity = table->capacity ? table->capacity : FIRST_CAPACITY;
    while (capacity < 2 * count)
        capacity *= 2;
    if (capacity == table->capacity)
        return;
    if (capacity > MOST_SLOTS)
        arena_exhausted(table->arena);
    KeySlot *slots = NEW_ARRAY(table->arena, KeySlot, capacity);
    int shift = 32 - __builtin_ctzll(capacity);
    for (size_t i = 0; i < table->capacity; i++) {
        if (!table->slots[i].successor)
            continue;
        size_t at = table->slots[i].tag >> shift;
        while (slots[at].successor)
            at = (at + 1) & (capacity - 1);
        slots[at] = table->slots[i];
    }
    arena_resize(table->arena, table->slots, table->capacity * sizeof *slots, 0);
    table->slots = slots;
    table->capacity = capacity;
}

static const uint64_t *hashes_of(Arena *scratch, const Keys *keys, const size_t *rows, size_t count) {
    if (!rows)
        return keys->hashes;
    uint64_t *hashes = NEW_ARRAY(scratch, uint64_t, count);
    for (size_t i = 0; i < count; i++)
        hashes[i] = keys->hashes[rows[i]];
    return hashes;
}

size_t *keys_add(KeyTable *table, Arena *scratch, const Keys *keys, const size_t *rows, size_t count) {
    size_t known = table->keys.length;
    reserve_slots(table, known + count);
    RESERVE(table->arena, table->words, count * keys->width + 1);
    size_t *numbers = NEW_ARRAY(scratch, size_t, count);
    size_t *fresh = NEW_ARRAY(scratch, size_t, count);
    size_t added = 0;
    const uint64_t *hashes = hashes_of(scratch, keys, rows, count);
    const Search search = search_start(table, keys, fresh);
    for (size_t i = 0; i < count; i++) {
        size_t row = rows ? rows[i] : i;
        look_ahead(&search, hashes, i, count);
        KeySlot *slot = probe(&search, row, hashes[i]);
        if (!slot->successor) {
            memcpy(search.known + (known + added) * search.width, search.sought + row * search.width,
                   search.width * sizeof *search.known);
            fresh[added++] = row;
            *slot = (KeySlot){(uint32_t)(hashes[i] >> 32), (uint32_t)(known + added)};
        }
        numbers[i] = slot->successor - 1;
    }
    table->words.count += added * keys->width;
    batch_append(table->arena, &table->keys, &keys->cells, fresh, added);
    return numbers;
}

size_t *keys_find(const KeyTable *table, Arena *scratch, const Keys *keys, const size_t *rows, size_t count) {
    size_t *numbers = NEW_ARRAY(scratch, size_t, count);
    if (table->keys.length == 0)
        return memset(numbers, UINT8_MAX, count * sizeof *numbers);
    const uint64_t *hashes = hashes_of(scratch, keys, rows, count);
    const Search search = search_start(table, keys, NULL);
    for (size_t i = 0; i < count; i++) {
        look_ahead(&search, hashes, i, count);
        // An empty slot's 0 wraps round to NO_ROW.
        numbers[i] = (size_t)probe(&search, rows ? rows[i] : i, hashes[i])->successor - 1;
    }
    return numbers;
}

void keys_drop_index(KeyTable *table) {
    arena_resize(table->arena, table->slots, table->capacity * sizeof *table->slots, 0);
    arena_resize(table->arena, table->words.items, table->words.capacity * sizeof *table->words.items, 0);
    *table = (KeyTable){table->arena, table->keys};
}

Column keys_number(Arena *arena, const Table *cells) {
    Column column = cells_new(arena, TYPE_INT, cells->length);
    KeyTable table = {arena_open_child(arena)};
    Arena *scratch = arena_open_child(table.arena);
    for (size_t first = 0; first < cells->length; first += BATCH_ROWS) {
        arena_rewind(scratch);
        Table batch = batch_range(scratch, cells, first, BATCH_ROWS);
        Keys keys = keys_pack(scratch, &batch);
        const size_t *numbers = keys_add(&table, scratch, &keys, NULL, batch.length);
        for (size_t i = 0; i < batch.length; i++)
            column.integers[first + i] = (int64_t)numbers[i];
    }
    arena_close_child(table.arena);
    return column;
}

size_t keys_select(const Keys *keys, size_t salt, size_t part, size_t parts, size_t *rows) {
    const uint64_t *hashes = keys->hashes;
    size_t count = 0;
    for (size_t row = 0, length = keys->cells.length; row < length; row++) {
        uint64_t hash = salt ? hash_pair(hashes[row], hash_mix(salt, 0)) : hashes[row];
        rows[count] = row;
        count += (hash & UINT32_MAX) * parts >> 32 == part;
    }
    return count;
}
