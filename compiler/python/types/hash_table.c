// The hash table behind dict and set.
#include "compiler/python/types/hash_table.h"

#include <math.h>

// A slot holds one of the first two, or an entry's position plus the third.
enum {
    SLOT_EMPTY,
    SLOT_VACATED,
    SLOT_FIRST_ENTRY,
};

// CPython's parameters.
enum {
    FEWEST_SLOTS = 8,
    LINEAR_PROBES = 9,
    PERTURB_SHIFT = 5,
    LARGE_TABLE = 50000,
};

typedef struct DictEntries {
    VECTOR(Entry) entries;
    uint32_t *slots;
    size_t mask;   // one less than the number of slots
    size_t used;   // slots that hold an entry
    size_t filled; // those and the vacated ones
    size_t finger; // where a set's `pop` goes on from
    uint64_t version;
    // A set's keys have all had CPython's hashes. Otherwise Python's order differs from run to run, and
    // the order of insertion is as good as any.
    bool in_slot_order;
} HashTable;

typedef struct Probe {
    size_t slot;
    size_t run_start;
    uint64_t perturb;
} Probe;

typedef struct TableIterator {
    Value base;
    Value *table; // NULL at the end
    TablePart part;
    size_t cursor;
    size_t count;
    size_t yielded;
} TableIterator;

static HashTable *table_of(const Value *self) {
    return ((const Dict *)self)->entries;
}

static Entry *entry_at(const HashTable *table, size_t slot) {
    uint32_t held = table->slots[slot];
    return held >= SLOT_FIRST_ENTRY ? &table->entries.items[held - SLOT_FIRST_ENTRY] : NULL;
}

static Probe probe_start(const HashTable *table, uint64_t hash) {
    return (Probe){hash & table->mask, hash & table->mask, hash};
}

static void probe_step(const HashTable *table, Probe *probe) {
    size_t run_end = probe->run_start + LINEAR_PROBES;
    if (run_end <= table->mask && probe->slot < run_end) {
        probe->slot++;
        return;
    }
    probe->perturb >>= PERTURB_SHIFT;
    probe->run_start = (probe->run_start * 5 + 1 + probe->perturb) & table->mask;
    probe->slot = probe->run_start;
}

// The first slot along a hash's probes that holds `content`.
static size_t slot_holding(const HashTable *table, uint64_t hash, size_t content) {
    Probe probe = probe_start(table, hash);
    while (table->slots[probe.slot] != content)
        probe_step(table, &probe);
    return probe.slot;
}

static void resize(Vm *vm, HashTable *table, size_t more_than) {
    size_t count = FEWEST_SLOTS;
    while (count <= more_than)
        count *= 2;
    HashTable old = *table;
    table->slots = NEW_ARRAY(vm->heap, uint32_t, count);
    table->mask = count - 1;
    table->filled = table->used;
    table->version++;
    for (size_t i = 0; old.slots && i <= old.mask; i++) {
        if (entry_at(&old, i))
            table->slots[slot_holding(table, entry_at(&old, i)->hash, SLOT_EMPTY)] = old.slots[i];
    }
}

static void resize_to_fit(Vm *vm, HashTable *table) {
    resize(vm, table, table->used * (table->used > LARGE_TABLE ? 2 : 4));
}

void table_shrink(Vm *vm, Value *self) {
    HashTable *table = table_of(self);
    if (table && table->filled - table->used > table->mask / 4)
        resize_to_fit(vm, table);
}

// Closes the gaps that removed entries left. No key changes its slot.
static void compact(HashTable *table) {
    size_t kept = 0;
    for (size_t i = 0; i < table->entries.count; i++) {
        Entry entry = table->entries.items[i];
        if (!entry.key)
            continue;
        table->slots[slot_holding(table, entry.hash, i + SLOT_FIRST_ENTRY)] =
            (uint32_t)kept + SLOT_FIRST_ENTRY;
        table->entries.items[i] = (Entry){0};
        table->entries.items[kept++] = entry;
    }
    table->entries.count = kept;
}

static HashTable *open_table(Vm *vm, Value *self) {
    if (!table_of(self)) {
        HashTable *table = NEW(vm->heap, HashTable);
        table->in_slot_order = !py_is_dict(self);
        resize(vm, table, 0);
        ((Dict *)self)->entries = table;
    }
    return table_of(self);
}

// The key's hash has been computed, which bounds the depth.
static bool has_fixed_hash(const Value *key) {
    if (py_is_tuple(key)) {
        for (size_t i = 0; i < items_of(key).count; i++) {
            if (!has_fixed_hash(items_of(key).items[i]))
                return false;
        }
        return true;
    }
    return py_is_none(key) || (py_is_number(key) && !isnan(float_of(key)));
}

bool entry_for(Vm *vm, Value *key, Entry *entry) {
    *entry = (Entry){.key = py_resolve(vm, key), .value = key, .given = key};
    return py_hash(vm, entry->key, &entry->hash);
}

// Finds the key's slot, or else the one to insert it in.
static bool find_slot(Vm *vm, Value *self, Entry wanted, size_t *slot) {
    HashTable *table = open_table(vm, self);
    uint64_t version = table->version;
    size_t vacated = SIZE_MAX;
    Probe probe = probe_start(table, wanted.hash);
    for (; table->slots[probe.slot] != SLOT_EMPTY; probe_step(table, &probe)) {
        const Entry *entry = entry_at(table, probe.slot);
        if (!entry)
            vacated = probe.slot;
        if (!entry || entry->hash != wanted.hash)
            continue;
        bool equal = entry->key == wanted.key;
        if (!equal && !py_equal(vm, heap_keep(vm, entry->key), wanted.key, &equal))
            return false;
        if (table_of(self) != table || table->version != version)
            return refuse(vm->context, "a key whose `__eq__` changes its own %s", py_type_name(self));
        if (equal) {
            *slot = probe.slot;
            return true;
        }
    }
    *slot = vacated == SIZE_MAX ? probe.slot : vacated;
    return true;
}

Entry *table_find(Vm *vm, Value *table, Entry wanted) {
    size_t slot = 0;
    return table_of(table) && find_slot(vm, table, wanted, &slot) ? entry_at(table_of(table), slot) : NULL;
}

bool table_put(Vm *vm, Value *self, Entry entry) {
    size_t slot = 0;
    if (!find_slot(vm, self, entry, &slot))
        return false;
    HashTable *table = table_of(self);
    if (entry_at(table, slot)) {
        entry_at(table, slot)->value = entry.value;
        return true;
    }
    if (table->entries.count > 2 * table->used + FEWEST_SLOTS)
        compact(table);
    if (table->entries.count >= UINT32_MAX - SLOT_FIRST_ENTRY)
        arena_exhausted(vm->heap);
    PUSH(vm->heap, table->entries, entry);
    bool was_empty = table->slots[slot] == SLOT_EMPTY;
    table->slots[slot] = (uint32_t)table->entries.count - 1 + SLOT_FIRST_ENTRY;
    table->in_slot_order = table->in_slot_order && has_fixed_hash(entry.key);
    table->filled += was_empty;
    table->used++;
    table->version++;
    if (was_empty && table->filled * 5 >= table->mask * 3)
        resize_to_fit(vm, table);
    return true;
}

static Entry vacate(HashTable *table, size_t slot) {
    Entry entry = *entry_at(table, slot);
    *entry_at(table, slot) = (Entry){0};
    table->slots[slot] = SLOT_VACATED;
    table->used--;
    table->version++;
    while (table->entries.count && !table->entries.items[table->entries.count - 1].key)
        table->entries.count--;
    return entry;
}

Value *table_remove(Vm *vm, Value *table, Entry wanted) {
    size_t slot = 0;
    if (!table_of(table) || !find_slot(vm, table, wanted, &slot) || !entry_at(table_of(table), slot))
        return NULL;
    return heap_keep(vm, vacate(table_of(table), slot).value);
}

Entry table_pop(Value *self) {
    HashTable *table = table_of(self);
    if (py_is_dict(self)) {
        size_t last = table->entries.count - 1;
        return vacate(table, slot_holding(table, table->entries.items[last].hash, last + SLOT_FIRST_ENTRY));
    }
    size_t slot = table->finger & table->mask;
    while (!entry_at(table, slot))
        slot = (slot + 1) & table->mask;
    table->finger = slot + 1;
    return vacate(table, slot);
}

bool table_merge(Vm *vm, Value *self, Value *other) {
    const HashTable *source = table_of(other);
    if (!dict_count(other) || self == other)
        return true;
    HashTable *table = open_table(vm, self);
    if ((table->filled + source->used) * 5 >= table->mask * 3)
        resize(vm, table, (table->used + source->used) * 2);
    if (!table->filled && table->mask == source->mask && source->filled == source->used &&
        py_is_dict(self) == py_is_dict(other)) {
        memcpy(table->slots, source->slots, (source->mask + 1) * sizeof *source->slots);
        table->entries.items =
            arena_copy(vm->heap, source->entries.items, source->entries.count * sizeof(Entry));
        table->entries.count = table->entries.capacity = source->entries.count;
        table->used = table->filled = source->used;
        table->in_slot_order = source->in_slot_order;
        table->version++;
        return true;
    }
    size_t mark = vm_mark(vm);
    Entry entry = {0};
    for (size_t cursor = 0; table_next(vm, other, &cursor, &entry); vm_release(vm, mark)) {
        entry.value = py_is_dict(self) ? entry.value : entry.given;
        if (!table_put(vm, self, entry))
            return false;
    }
    return true;
}

void table_replace(Vm *vm, Value *table, Value *other) {
    open_table(vm, other)->finger = open_table(vm, table)->finger;
    ((Dict *)table)->entries = table_of(other);
}

static const Entry *next_entry(const HashTable *table, size_t *cursor) {
    size_t end = !table ? 0 : table->in_slot_order ? table->mask + 1 : table->entries.count;
    while (*cursor < end) {
        const Entry *entry = table->in_slot_order ? entry_at(table, *cursor) : &table->entries.items[*cursor];
        ++*cursor;
        if (entry && entry->key)
            return entry;
    }
    return NULL;
}

bool table_next(Vm *vm, const Value *table, size_t *cursor, Entry *entry) {
    const Entry *next = next_entry(table_of(table), cursor);
    if (next)
        *entry = (Entry){next->hash, heap_keep(vm, next->key), heap_keep(vm, next->value),
                         heap_keep(vm, next->given)};
    return next != NULL;
}

bool dict_next(const Value *dict, size_t *cursor, Value **key, Value **value) {
    const Entry *entry = next_entry(table_of(dict), cursor);
    if (entry && key)
        *key = entry->key;
    if (entry && value)
        *value = entry->value;
    return entry != NULL;
}

size_t dict_count(const Value *dict) {
    return table_of(dict) ? table_of(dict)->used : 0;
}

Value *table_length(Vm *vm, Value *self) {
    return py_int(vm, (int64_t)dict_count(self));
}

Value *table_clear(Vm *vm, const Call *call) {
    ((Dict *)call->self)->entries = NULL;
    return vm->none;
}

static Value *table_iterator_next(Vm *vm, Value *self) {
    TableIterator *iterator = (TableIterator *)self;
    if (!iterator->table)
        return NULL;
    bool is_dict = py_is_dict(iterator->table);
    if (dict_count(iterator->table) != iterator->count)
        return py_raise(vm, "RuntimeError", "%s changed size during iteration",
                        is_dict ? "dictionary" : "Set");
    const Entry *entry = next_entry(table_of(iterator->table), &iterator->cursor);
    if (!entry) {
        iterator->table = NULL;
        return NULL;
    }
    if (is_dict && iterator->yielded++ == iterator->count)
        return py_raise(vm, "RuntimeError", "dictionary keys changed during iteration");
    if (iterator->part == TABLE_ITEMS)
        return py_tuple(vm, VALUES(entry->given, entry->value));
    return iterator->part == TABLE_KEYS ? entry->given : entry->value;
}

static const Class dict_iterator_classes[] = {
    [TABLE_KEYS] = {.name = "dict_keyiterator", .unsupported = "", .next = table_iterator_next},
    [TABLE_VALUES] = {.name = "dict_valueiterator", .unsupported = "", .next = table_iterator_next},
    [TABLE_ITEMS] = {.name = "dict_itemiterator", .unsupported = "", .next = table_iterator_next},
};

static const Class set_iterator_class = {
    .name = "set_iterator", .unsupported = "", .next = table_iterator_next};

Value *table_iterate(Vm *vm, Value *table, TablePart part) {
    const Class *cls = py_is_dict(table) ? &dict_iterator_classes[part] : &set_iterator_class;
    TableIterator *iterator = NEW_VALUE(vm, TableIterator, cls);
    *iterator = (TableIterator){iterator->base, table, part, .count = dict_count(table)};
    return &iterator->base;
}

Value *table_iterate_keys(Vm *vm, Value *self) {
    return table_iterate(vm, self, TABLE_KEYS);
}
