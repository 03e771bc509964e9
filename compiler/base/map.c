#include "compiler/base/map.h"

typedef struct MapEntry {
    const void *key;
    const void *value;
} MapEntry;

// The entry that holds `key`, or the free one where it belongs.
static MapEntry *find(const Map *map, const void *key) {
    size_t mask = map->capacity - 1;
    size_t at = hash_mix(0, (uintptr_t)key) & mask;
    while (map->entries[at].key && map->entries[at].key != key)
        at = (at + 1) & mask;
    return &map->entries[at];
}

void *map_get(const Map *map, const void *key) {
    return map->count ? (void *)find(map, key)->value : NULL;
}

static void grow(Arena *arena, Map *map) {
    Map larger = {.count = map->count, .capacity = map->capacity ? map->capacity * 2 : 16};
    larger.entries = NEW_ARRAY(arena, MapEntry, larger.capacity);
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->entries[i].key)
            *find(&larger, map->entries[i].key) = map->entries[i];
    }
    *map = larger;
}

void map_put(Arena *arena, Map *map, const void *key, const void *value) {
    if (map->count * 2 >= map->capacity)
        grow(arena, map);
    MapEntry *entry = find(map, key);
    map->count += !entry->key;
    *entry = (MapEntry){key, value};
}
