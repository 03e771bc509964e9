#include "compiler/base/arena.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    FIRST_BLOCK_SIZE = 4 * 1024,
    LARGEST_BLOCK_SIZE = 256 * 1024,
    HUGE_BLOCK_SIZE = 4 * 1024 * 1024,
};

typedef struct ArenaBlock {
    struct ArenaBlock *older;
    size_t size;
    bool is_dirty;  // it has been used before, so what it gives out must be zeroed
    bool is_single; // it holds one allocation
    alignas(max_align_t) unsigned char bytes[];
} ArenaBlock;

void arena_init(Arena *arena, Landing *landing) {
    *arena = (Arena){.landing = landing};
}

static void free_children(Arena *arena) {
    while (arena->first_child) {
        Arena *child = arena->first_child;
        arena->first_child = child->next_sibling;
        arena_free(child);
        free(child);
    }
}

void arena_free(Arena *arena) {
    free_children(arena);
    while (arena->blocks) {
        ArenaBlock *block = arena->blocks;
        arena->blocks = block->older;
        free(block);
    }
    arena->used = 0;
    arena->size = 0;
}

_Noreturn void arena_exhausted(Arena *arena) {
    longjmp(*arena->landing->target, 1);
}

// Large blocks are hash tables and whole columns. In small pages, their first touch and each far reach into
// them cost several times as much. The advice covers whole pages, so that `realloc` can still remap the
// block.
static void ask_for_huge_pages(ArenaBlock *block) {
    if (block->size < HUGE_BLOCK_SIZE)
        return;
    size_t lead = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    (void)madvise((char *)block - lead, lead + sizeof *block + block->size, MADV_HUGEPAGE);
}

static ArenaBlock *new_block(Arena *arena, size_t size, ArenaBlock *older) {
    ArenaBlock *block = calloc(1, sizeof *block + size);
    if (!block)
        arena_exhausted(arena);
    block->older = older;
    block->size = size;
    arena->size += size;
    ask_for_huge_pages(block);
    return block;
}

// Several blocks become one, so that the next round is likely to need no other.
void arena_rewind(Arena *arena) {
    free_children(arena);
    arena->used = 0;
    if (arena->blocks && arena->blocks->older) {
        size_t size = arena->size;
        arena_free(arena);
        arena->blocks = new_block(arena, size, NULL);
    } else if (arena->blocks) {
        arena->blocks->is_dirty = true;
    }
}

static inline void *take(Arena *arena, size_t size, bool needs_zeroes) {
    if (size > SIZE_MAX / 2)
        arena_exhausted(arena);
    if (arena->allocate)
        return arena->allocate(arena, size);
    size = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    ArenaBlock *newest = arena->blocks;
    if (newest && size <= newest->size - arena->used) {
        void *bytes = newest->bytes + arena->used;
        arena->used += size;
        return newest->is_dirty && needs_zeroes ? memset(bytes, 0, size) : bytes;
    }
    // A large request gets a block of its own behind the newest, whose free space stays in use.
    if (newest && size > LARGEST_BLOCK_SIZE / 4) {
        newest->older = new_block(arena, size, newest->older);
        newest->older->is_single = true;
        return newest->older->bytes;
    }
    size_t usual = newest ? newest->size * 2 : FIRST_BLOCK_SIZE;
    if (usual > LARGEST_BLOCK_SIZE)
        usual = LARGEST_BLOCK_SIZE;
    arena->blocks = new_block(arena, size > usual ? size : usual, newest);
    arena->used = size;
    return arena->blocks->bytes;
}

void *arena_alloc(Arena *arena, size_t size) {
    return take(arena, size, true);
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

void *arena_resize(Arena *arena, void *bytes, size_t used, size_t size) {
    ArenaBlock **link = &arena->blocks;
    bool is_large = used > LARGEST_BLOCK_SIZE / 4 && size <= SIZE_MAX / 2;
    while (is_large && *link && (*link)->bytes != bytes)
        link = &(*link)->older;
    if (!is_large || !*link || !(*link)->is_single) {
        void *moved = take(arena, size, false);
        return bytes ? memcpy(moved, bytes, used < size ? used : size) : moved;
    }
    ArenaBlock *block = realloc(*link, sizeof *block + size);
    if (!block)
        arena_exhausted(arena);
    arena->size = arena->size - block->size + size;
    block->size = size;
    *link = block;
    ask_for_huge_pages(block);
    return block->bytes;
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
