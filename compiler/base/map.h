// A hash map from pointers to pointers. All zeroes is empty.
#pragma once

#include "compiler/base/arena.h"

typedef struct Map {
    struct MapEntry *entries;
    size_t count;
    size_t capacity;
} Map;

// NULL if `key` is absent.
void *map_get(const Map *map, const void *key);
// `key` must not be NULL.
void map_put(Arena *arena, Map *map, const void *key, const void *value);

// Folds `value` into `hash`.
static inline uint64_t hash_mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 32);
}
