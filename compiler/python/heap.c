// The collected heap. Small blocks are the equal cells of a chunk, and a large one has a chunk to itself.
#include "compiler/python/heap.h"

#include "compiler/python/slots.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum {
    GRAIN = alignof(max_align_t),
    SIZE_CLASSES = 14,
    CHUNK_BYTES = 32 * 1024,
    FIRST_COLLECTION_BYTES = 4 * 1024 * 1024,
    SMALL_HEAP_BYTES = 16 * 1024 * 1024,
    SMALLEST_SHARED_INT = -5,
    LARGEST_SHARED_INT = 256,
};

static const size_t cell_sizes[SIZE_CLASSES] = {16,  32,  48,  64,  96,   128,  192,
                                                256, 384, 512, 768, 1024, 2048, 4096};

// A cell's tag is 0 while it is free, and otherwise its birth on the clock, above these flags.
enum {
    TAG_MARKED = 1,
    TAG_VALUE = 2,
    TAG_FINALIZE = 4,
    TAG_FLAG_BITS = 3,
};

typedef struct Chunk {
    unsigned char *cells;
    size_t cell_size;
    size_t cell_count;
    size_t size_class; // SIZE_CLASSES for a large block
    uint64_t tags[];
} Chunk;

// A cell, or with a NULL `tag`, none.
typedef struct Cell {
    unsigned char *bytes;
    uint64_t *tag;
    size_t size;
} Cell;

typedef struct FreeCell {
    struct FreeCell *next;
    uint64_t *tag;
} FreeCell;

// A growing array of pointers outside the heap.
typedef struct Stack {
    void **items;
    size_t count;
    size_t capacity;
} Stack;

typedef struct Heap {
    Arena arena;
    Context *context;
    Stack chunks; // in order of address
    FreeCell *free_cells[SIZE_CLASSES];
    Stack temporaries;
    Stack unscanned; // marked blocks whose words are yet to be followed
    uint64_t clock;
    size_t bytes;
    size_t collect_at;
    Value none;
    Value ellipsis;
    Value not_implemented;
    Int bools[2];
    Int shared_ints[LARGEST_SHARED_INT - SMALLEST_SHARED_INT + 1];
} Heap;

static Heap *heap_of(const Vm *vm) {
    return (Heap *)vm->heap;
}

static void stack_reserve(Heap *heap, Stack *stack) {
    if (stack->count < stack->capacity)
        return;
    size_t capacity = stack->capacity ? stack->capacity * 2 : 256;
    void **items = realloc((void *)stack->items, capacity * sizeof *items);
    if (!items)
        arena_exhausted(&heap->arena);
    stack->items = items;
    stack->capacity = capacity;
}

static void stack_push(Heap *heap, Stack *stack, const void *item) {
    stack_reserve(heap, stack);
    stack->items[stack->count++] = (void *)item;
}

// How many chunks start at or below the address. Marking asks this of every word, so the loop has no branch
// to mispredict.
static size_t chunks_up_to(const Heap *heap, uintptr_t address) {
    void *const *chunks = heap->chunks.items;
    if (heap->chunks.count == 0 || address < (uintptr_t)chunks[0])
        return 0;
    size_t last = 0;
    for (size_t left = heap->chunks.count; left > 1; left -= left / 2)
        last += (uintptr_t)chunks[last + left / 2] <= address ? left / 2 : 0;
    return last + 1;
}

static Cell cell_at(Chunk *chunk, size_t index) {
    return (Cell){chunk->cells + index * chunk->cell_size, &chunk->tags[index], chunk->cell_size};
}

// The cell in use that holds the address.
static Cell find_cell(const Heap *heap, uintptr_t address) {
    size_t below = chunks_up_to(heap, address);
    if (!below)
        return (Cell){0};
    Chunk *chunk = heap->chunks.items[below - 1];
    size_t offset = address - (uintptr_t)chunk->cells;
    if (offset >= chunk->cell_count * chunk->cell_size || !chunk->tags[offset / chunk->cell_size])
        return (Cell){0};
    return cell_at(chunk, offset / chunk->cell_size);
}

static Chunk *add_chunk(Heap *heap, size_t size_class, size_t cell_size, size_t cell_count) {
    stack_reserve(heap, &heap->chunks);
    size_t header = (sizeof(Chunk) + cell_count * sizeof(uint64_t) + GRAIN - 1) / GRAIN * GRAIN;
    Chunk *chunk = calloc(1, header + cell_size * cell_count);
    if (!chunk)
        arena_exhausted(&heap->arena);
    *chunk = (Chunk){(unsigned char *)chunk + header, cell_size, cell_count, size_class};
    size_t at = chunks_up_to(heap, (uintptr_t)chunk);
    void **chunks = heap->chunks.items;
    memmove((void *)(chunks + at + 1), (void *)(chunks + at), (heap->chunks.count++ - at) * sizeof *chunks);
    chunks[at] = chunk;
    return chunk;
}

static void list_free_cells(Heap *heap, Chunk *chunk) {
    for (size_t i = chunk->cell_count; i-- > 0;) {
        if (chunk->tags[i])
            continue;
        FreeCell *cell = (FreeCell *)cell_at(chunk, i).bytes;
        *cell = (FreeCell){heap->free_cells[chunk->size_class], &chunk->tags[i]};
        heap->free_cells[chunk->size_class] = cell;
    }
}

static Cell take_cell(Heap *heap, size_t size) {
    if (size > cell_sizes[SIZE_CLASSES - 1])
        return cell_at(add_chunk(heap, SIZE_CLASSES, size, 1), 0);
    size_t size_class = 0;
    while (cell_sizes[size_class] < size)
        size_class++;
    size = cell_sizes[size_class];
    if (!heap->free_cells[size_class])
        list_free_cells(heap, add_chunk(heap, size_class, size, CHUNK_BYTES / size));
    FreeCell *taken = heap->free_cells[size_class];
    heap->free_cells[size_class] = taken->next;
    Cell cell = {(unsigned char *)taken, taken->tag, size};
    memset(cell.bytes, 0, size);
    return cell;
}

// The run's own arena counts too, as it holds the graphs of the script's frames.
static size_t room_left(const Heap *heap) {
    uint64_t limit = heap->context->limits[LIMIT_MEMORY];
    size_t used = heap->bytes + heap->context->arena.size;
    return !limit ? SIZE_MAX : limit > used ? limit - used : 0;
}

_Noreturn static void exceed_limit(Heap *heap) {
    Context *context = heap->context;
    context_clear_error(context);
    fail(context, "MemoryError", "the script's values would be past %s", limit_words(context, LIMIT_MEMORY));
    limit_hint(context, LIMIT_MEMORY, "keep the work in frames");
    context->landing.is_explained = true;
    arena_exhausted(&heap->arena);
}

static void *allocate_tagged(Heap *heap, size_t size, uint64_t flags) {
    if (size > room_left(heap))
        exceed_limit(heap);
    stack_reserve(heap, &heap->temporaries);
    Cell cell = take_cell(heap, size);
    *cell.tag = heap->clock++ << TAG_FLAG_BITS | flags;
    heap->bytes += cell.size;
    heap->temporaries.items[heap->temporaries.count++] = cell.bytes;
    return cell.bytes;
}

static void *allocate(Arena *arena, size_t size) {
    return allocate_tagged((Heap *)arena, size, 0);
}

Value *value_alloc(Vm *vm, const Class *cls, size_t size) {
    Value *value = allocate_tagged(heap_of(vm), size, TAG_VALUE | (SLOT(cls, finalize) ? TAG_FINALIZE : 0));
    value->cls = cls;
    return value;
}

Value *py_int(Vm *vm, int64_t value) {
    if (value >= SMALLEST_SHARED_INT && value <= LARGEST_SHARED_INT)
        return &heap_of(vm)->shared_ints[value - SMALLEST_SHARED_INT].base;
    Int *number = NEW_VALUE(vm, Int, &int_class);
    number->value = value;
    return &number->base;
}

static void mark(Heap *heap, uintptr_t address) {
    Cell cell = find_cell(heap, address);
    if (!cell.tag || *cell.tag & TAG_MARKED)
        return;
    *cell.tag |= TAG_MARKED;
    stack_push(heap, &heap->unscanned, cell.bytes);
}

static void mark_words(Heap *heap, const void *start, size_t size) {
    for (size_t offset = 0; offset + sizeof(uintptr_t) <= size; offset += sizeof(uintptr_t)) {
        uintptr_t word = 0;
        memcpy(&word, (const unsigned char *)start + offset, sizeof word);
        mark(heap, word);
    }
}

// Follows what is marked to all that it reaches. Adds the values among those to `found`, unless it is NULL.
static void mark_reachable(Heap *heap, Stack *found) {
    while (heap->unscanned.count) {
        Cell cell = find_cell(heap, (uintptr_t)heap->unscanned.items[--heap->unscanned.count]);
        if (found && *cell.tag & TAG_VALUE)
            stack_push(heap, found, cell.bytes);
        mark_words(heap, cell.bytes, cell.size);
    }
}

static void clear_marks(Heap *heap) {
    for (size_t i = 0; i < heap->chunks.count; i++) {
        Chunk *chunk = heap->chunks.items[i];
        for (size_t j = 0; j < chunk->cell_count; j++)
            chunk->tags[j] &= ~(uint64_t)TAG_MARKED;
    }
}

// This comes before anything is freed, since a value's class may itself be a dying block.
static void finalize_unmarked(Heap *heap) {
    for (size_t i = 0; i < heap->chunks.count; i++) {
        Chunk *chunk = heap->chunks.items[i];
        for (size_t j = 0; j < chunk->cell_count; j++) {
            if ((chunk->tags[j] & (TAG_FINALIZE | TAG_MARKED)) != TAG_FINALIZE)
                continue;
            Value *value = (Value *)cell_at(chunk, j).bytes;
            SLOT(value->cls, finalize)(value);
        }
    }
}

// Frees the unmarked cells, and returns how many others there are.
static size_t sweep_chunk(Chunk *chunk) {
    size_t alive = 0;
    for (size_t i = 0; i < chunk->cell_count; i++) {
        bool marked = chunk->tags[i] & TAG_MARKED;
        chunk->tags[i] = marked ? chunk->tags[i] & ~(uint64_t)TAG_MARKED : 0;
        alive += marked;
    }
    return alive;
}

static void sweep(Heap *heap) {
    finalize_unmarked(heap);
    memset((void *)heap->free_cells, 0, sizeof heap->free_cells);
    heap->bytes = 0;
    size_t kept = 0;
    for (size_t i = 0; i < heap->chunks.count; i++) {
        Chunk *chunk = heap->chunks.items[i];
        size_t alive = sweep_chunk(chunk);
        if (!alive) {
            free(chunk);
            continue;
        }
        heap->bytes += alive * chunk->cell_size;
        heap->chunks.items[kept++] = chunk;
        list_free_cells(heap, chunk);
    }
    heap->chunks.count = kept;
}

// Marking costs far more for each byte than allocating, so a heap grows eightfold while it is small.
static size_t usual_growth(size_t alive) {
    size_t next = alive * 8 < SMALL_HEAP_BYTES ? alive * 8 : SMALL_HEAP_BYTES;
    next = next > FIRST_COLLECTION_BYTES ? next : FIRST_COLLECTION_BYTES;
    return next > alive * 2 ? next - alive : alive;
}

void heap_collect(Vm *vm) {
    Heap *heap = heap_of(vm);
    mark_words(heap, vm, sizeof *vm);
    mark(heap, (uintptr_t)vm->context->error.thrown);
    mark_words(heap, (void *)heap->temporaries.items, heap->temporaries.count * sizeof(void *));
    mark_reachable(heap, NULL);
    sweep(heap);
    // Near the limit, garbage must not be what passes it.
    size_t growth = usual_growth(heap->bytes);
    size_t allowed = room_left(heap) / 2 > growth / 4 ? room_left(heap) / 2 : growth / 4;
    heap->collect_at = heap->bytes + (growth < allowed ? growth : allowed);
}

void heap_visit(Vm *vm, Blocks roots, Blocks barriers, void (*visit)(Value *value, void *user), void *user) {
    Heap *heap = heap_of(vm);
    mark_words(heap, (void *)barriers.items, barriers.count * sizeof(void *));
    heap->unscanned.count = 0;
    mark_words(heap, (void *)roots.items, roots.count * sizeof(void *));
    size_t first = heap->temporaries.count;
    mark_reachable(heap, &heap->temporaries);
    size_t end = heap->temporaries.count;
    clear_marks(heap);
    for (size_t i = first; i < end; i++)
        visit(heap->temporaries.items[i], user);
}

void heap_open(Vm *vm) {
    Heap *heap = calloc(1, sizeof *heap);
    if (!heap)
        arena_exhausted(&vm->context->arena);
    arena_init(&heap->arena, &vm->context->landing);
    heap->arena.allocate = allocate;
    heap->context = vm->context;
    heap->clock = 1;
    heap->collect_at = FIRST_COLLECTION_BYTES;
    heap->none.cls = &none_class;
    heap->ellipsis.cls = &ellipsis_class;
    heap->not_implemented.cls = &not_implemented_class;
    heap->bools[false] = (Int){{&bool_class}, false};
    heap->bools[true] = (Int){{&bool_class}, true};
    for (int i = SMALLEST_SHARED_INT; i <= LARGEST_SHARED_INT; i++)
        heap->shared_ints[i - SMALLEST_SHARED_INT] = (Int){{&int_class}, i};
    vm->heap = &heap->arena;
    vm->none = &heap->none;
    vm->ellipsis = &heap->ellipsis;
    vm->not_implemented = &heap->not_implemented;
    vm->false_value = &heap->bools[false].base;
    vm->true_value = &heap->bools[true].base;
}

void heap_close(Vm *vm) {
    Heap *heap = heap_of(vm);
    if (!heap)
        return;
    clear_marks(heap); // memory may have run out during a collection
    sweep(heap);
    arena_free(&heap->arena);
    free((void *)heap->chunks.items);
    free((void *)heap->temporaries.items);
    free((void *)heap->unscanned.items);
    free(heap);
    vm->heap = NULL;
    vm->context->error.thrown = NULL;
}

void *heap_keep(Vm *vm, const void *block) {
    if (block)
        stack_push(heap_of(vm), &heap_of(vm)->temporaries, block);
    return (void *)block;
}

bool heap_collection_is_due(const Vm *vm) {
    return heap_of(vm)->bytes >= heap_of(vm)->collect_at;
}

size_t heap_bytes(const Vm *vm) {
    return heap_of(vm)->bytes;
}

size_t vm_mark(const Vm *vm) {
    return heap_of(vm)->temporaries.count;
}

void vm_release(Vm *vm, size_t mark) {
    Stack *temporaries = &heap_of(vm)->temporaries;
    if (mark < temporaries->count)
        temporaries->count = mark;
}

uint64_t vm_clock(const Vm *vm) {
    return heap_of(vm)->clock;
}

bool vm_may_change(Vm *vm, const Value *value) {
    if (!vm->tracing_since)
        return true;
    Cell cell = find_cell(heap_of(vm), (uintptr_t)value);
    if (cell.tag && *cell.tag >> TAG_FLAG_BITS >= vm->tracing_since)
        return true;
    refuse(vm->context, "a function that is applied to each row changes a %s that outlives the call",
           value->cls->name);
    return context_hint(vm->context, "return the value instead, and collect the results afterwards");
}

void *vm_state(Vm *vm, const void *key, size_t size) {
    void *state = map_get(&vm->states, key);
    if (!state) {
        state = arena_alloc(vm->heap, size);
        map_put(vm->heap, &vm->states, key, state);
    }
    return state;
}
