// A heap of cursors picks the rows of a batch. Each cursor gives it a stretch of its page, so the cells are
// moved in bulk afterwards.
#include "runtime/local/merge.h"

#include "runtime/local/sort.h"

typedef struct Cursor {
    const Buffer *run;
    size_t next_page;
    Arena *arena;
    Table rows; // the outputs
    Table keys;
    const uint64_t *prefixes;
    size_t start; // of its stretch in this batch
    size_t row;
    size_t place; // where that stretch has been put
} Cursor;

typedef struct Merging {
    const Merge *merge;
    Cursor *cursors;
    Cursor **heap;
    size_t count; // in the heap
    Arena *scratch;
} Merging;

static bool turn_page(const Merge *merge, Cursor *cursor) {
    Table page;
    if (!buffer_read(cursor->run, cursor->next_page++, merge->workspace->context, cursor->arena, &page))
        return false;
    cursor->rows = merge->outputs ? batch_pick(cursor->arena, &page, *merge->outputs) : page;
    cursor->keys = batch_pick(cursor->arena, &page, merge->keys);
    cursor->prefixes = sort_prefixes(cursor->arena, merge->order.items[0], cursor->keys.columns);
    cursor->start = 0;
    cursor->row = 0;
    return true;
}

static inline bool precedes(const Merge *merge, const Cursor *a, const Cursor *b) {
    if (a->prefixes[a->row] != b->prefixes[b->row])
        return a->prefixes[a->row] < b->prefixes[b->row];
    int order = sort_compare(merge->order, a->keys.columns, a->row, b->keys.columns, b->row);
    return order ? order < 0 : a < b;
}

static void sift_down(const Merging *merging, size_t at) {
    Cursor **heap = merging->heap;
    Cursor *moved = heap[at];
    for (size_t child = 2 * at + 1; child < merging->count; at = child, child = 2 * at + 1) {
        child += child + 1 < merging->count && precedes(merging->merge, heap[child + 1], heap[child]);
        if (!precedes(merging->merge, heap[child], moved))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
}

// Takes up to `most` rows, and stops early at the end of a page, whose cursor is then left on top.
static Table next_batch(const Merging *merging, size_t most) {
    Arena *scratch = merging->scratch;
    size_t *rows = NEW_ARRAY(scratch, size_t, most);
    size_t count = 0;
    while (count < most) {
        Cursor *top = merging->heap[0];
        rows[count++] = (size_t)(top - merging->cursors);
        if (++top->row == top->rows.length)
            break;
        sift_down(merging, 0);
    }
    Table stretches = {0};
    for (Cursor *cursor = merging->cursors; cursor < merging->cursors + merging->merge->runs.count;
         cursor++) {
        size_t length = cursor->row - cursor->start;
        cursor->place = stretches.length;
        if (length)
            batch_append(scratch, &stretches, &cursor->rows, rows_sequence(scratch, cursor->start, length),
                         length);
        cursor->start = cursor->row;
    }
    for (size_t i = 0; i < count; i++)
        rows[i] = merging->cursors[rows[i]].place++;
    return batch_gather(scratch, &stretches, rows, count);
}

static bool merge_cursors(Merging *merging, Sink *sink) {
    const Merge *merge = merging->merge;
    for (size_t taken = 0; merging->count && taken < merge->end;) {
        bool is_wanted = taken >= merge->first;
        size_t rest = (is_wanted ? merge->end : merge->first) - taken;
        arena_rewind(merging->scratch);
        Table batch = next_batch(merging, rest < BATCH_ROWS ? rest : BATCH_ROWS);
        taken += batch.length;
        if (is_wanted && !sink->accept(sink, &batch))
            return false;
        Cursor *top = merging->heap[0];
        if (top->row < top->rows.length)
            continue;
        if (top->next_page == top->run->pages.count)
            merging->heap[0] = merging->heap[--merging->count];
        else if (!turn_page(merge, top))
            return false;
        sift_down(merging, 0);
    }
    return true;
}

bool merge_runs(const Merge *merge, Sink *sink) {
    Arena *arena = arena_open_child(merge->workspace->arena);
    size_t count = merge->runs.count;
    Merging merging = {merge, NEW_ARRAY(arena, Cursor, count), NEW_ARRAY(arena, Cursor *, count), count,
                       arena_open_child(arena)};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        merging.cursors[i] = (Cursor){merge->runs.items[i], .arena = arena_open_child(arena)};
        merging.heap[i] = &merging.cursors[i];
        ok = turn_page(merge, &merging.cursors[i]);
    }
    for (size_t i = count / 2; ok && i-- > 0;)
        sift_down(&merging, i);
    ok = ok && merge_cursors(&merging, sink);
    arena_close_child(arena);
    return ok;
}
