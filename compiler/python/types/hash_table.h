// The hash table behind dict and set.
//
// Entries are kept in the order of insertion, and slots point at them. The slots are probed and resized by
// the rules of CPython's set, so that walking them gives Python's order for a set of numbers.
#pragma once

#include "compiler/python/slots.h"

typedef struct Entry {
    uint64_t hash;
    Value *key; // NULL once removed
    Value *value;
    Value *given; // the key before it was resolved, which is what the script gets back: NumPy's 1 is not
                  // Python's
} Entry;

// Resolves a key and hashes it.
bool entry_for(Vm *vm, Value *key, Entry *entry);
// `table` is a dict or a set. NULL with no error if the key is absent. Valid until the table next changes.
Entry *table_find(Vm *vm, Value *table, Entry wanted);
// If the key is there, replaces only its value.
bool table_put(Vm *vm, Value *self, Entry entry);
// Returns the value that was removed; NULL with no error if there was none.
Value *table_remove(Vm *vm, Value *table, Entry wanted);
// Puts every entry of another table.
bool table_merge(Vm *vm, Value *self, Value *other);
// Takes over the entries of `other`, which must not be used again.
void table_replace(Vm *vm, Value *table, Value *other);
// Rebuilds the slots if more than a quarter of them were vacated.
void table_shrink(Vm *vm, Value *self);
// Removes a dict's newest entry, or a set's next. The table must not be empty.
Entry table_pop(Value *self);
// Steps through the entries from `*cursor` = 0, and keeps each among the temporaries. False at the end.
bool table_next(Vm *vm, const Value *table, size_t *cursor, Entry *entry);

typedef enum TablePart {
    TABLE_KEYS,
    TABLE_VALUES,
    TABLE_ITEMS,
} TablePart;

Value *table_iterate(Vm *vm, Value *table, TablePart part);

// Slots and rows of both dict and set.
Value *table_iterate_keys(Vm *vm, Value *self);
Value *table_length(Vm *vm, Value *self);
Value *table_clear(Vm *vm, const Call *call);
