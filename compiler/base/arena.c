#include "compiler/base/arena.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_BLOCK_SIZE = 4 * 1024,
    LARGEST_BLOCK_SIZE = 256 * 1024
};

typedef struct ArenaBlock {
    struct ArenaBlock *older;
    size_t size;
    alignas(max_align_t) unsigned char bytes[];
} ArenaBlock;

void arena_init(Arena *arena, Landing *landing) {
    *arena = (Arena){.landing = landing};
}

void arena_free(Arena *arena) {
    while (arena->first_child) {
        Arena *child = arena->first_child;
        arena->first_child = child->next_sibling;
        arena_free(child);
        free(child);
    }
    while (arena->blocks) {
        ArenaBlock *block = arena->blocks;
        arena->blocks = block->older;
        free(block);
    }
    arena->used = 0;
}

_Noreturn void arena_exhausted(Arena *arena) {
    longjmp(*arena->landing->target, 1);
}

static ArenaBlock *new_block(Arena *arena, size_t size, ArenaBlock *older) {
    ArenaBlock *block = calloc(1, sizeof *block + size);
    if (!block)
        arena_exhausted(arena);
    block->older = older;
    block->size = size;
    return block;
}

void *arena_alloc(Arena *arena, size_t size) {
    if (size > SIZE_MAX / 2)
        arena_exhausted(arena);
    if (arena->allocate)
        return arena->allocate(arena, size);
    size = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    ArenaBlock *newest = arena->blocks;
    if (newest && size <= newest->size - arena->used) {
        arena->used += size;
        return newest->bytes + arena->used - size;
    }
    // A large request gets a block of its own behind the newest, whose free space stays in use.
    if (newest && size > LARGEST_BLOCK_SIZE / 4) {
        newest->older = new_block(arena, size, newest->older);
        return newest->older->bytes;
    }
    size_t usual = newest ? newest->size * 2 : FIRST_BLOCK_SIZE;
    if (usual > LARGEST_BLOCK_SIZE)
        usual = LARGEST_BLOCK_SIZE;
    arena->blocks = new_block(arena, size > usual ? size : usual, newest);
    arena->used = size;
    return arena->blocks->bytes;
}

void *arena_array(Arena *arena, size_t count, size_t size) {
    size_t total = 0;
    if (__builtin_mul_overflow(count, size, &total))
        arena_exhausted(arena);
    return arena_alloc(arena, total);
}

void *arena_copy(Arena *arena, const void *bytes, size_t size) {
    void *copy = arena_alloc(arena, size);
    if (size)
        memcpy(copy, bytes, size);
    return copy;
}

Arena *arena_open_child(Arena *parent) {
    Arena *child = malloc(sizeof *child);
    if (!child)
        arena_exhausted(parent);
    *child = (Arena){.landing = parent->landing, .parent = parent, .next_sibling = parent->first_child};
    parent->first_child = child;
    return child;
}

void arena_close_child(Arena *child) {
    Arena **link = &child->parent->first_child;
    while (*link != child)
        link = &(*link)->next_sibling;
    *link = child->next_sibling;
    arena_free(child);
    free(child);
}

void *vector_reserve(Arena *arena, void *items, size_t count, size_t *capacity, size_t size) {
    if (count < *capacity)
        return items;
    size_t larger = count < 2 ? 4 : count * 2;
    void *grown = arena_array(arena, larger, size);
    if (count)
        memcpy(grown, items, count * size);
    *capacity = larger;
    return grown;
}
