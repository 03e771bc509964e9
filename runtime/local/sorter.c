#include "runtime/local/sorter.h"

#include "runtime/local/merge.h"
#include "runtime/local/sort.h"

enum {
    FEWEST_WAYS = 4, // how many runs are merged at once
    MOST_WAYS = 256,
};

struct Sorter {
    Node *node;
    Order order;
    Places keys;
    Places outputs;
    size_t share;
    size_t first;  // the first row that is wanted
    size_t wanted; // and the end of those
    Arena *arena;  // holds `rows`
    Arena *scratch;
    Table rows;
    bool is_pruned; // the first `wanted` rows are in order, and others have been dropped
    Buffers runs;
};

Sorter *sorter_new(Node *node, Order order, Places keys, Places outputs) {
    Arena *arena = node->workspace.arena;
    Sorter *sorter = NEW(arena, Sorter);
    *sorter = (Sorter){node,
                       order,
                       keys,
                       outputs,
                       node_share(node),
                       0,
                       SIZE_MAX,
                       arena_open_child(arena),
                       arena_open_child(arena)};
    return sorter;
}

Sorter *sorter_of_numbered(Node *node) {
    Arena *arena = node->workspace.arena;
    size_t width = node->plan->outputs.count;
    size_t *places = rows_sequence(arena, 0, width + 1);
    return sorter_new(node, (Order){NEW(arena, SortKey), 1}, (Places){places + width, 1},
                      (Places){places, width});
}

void sorter_limit(Sorter *sorter, int64_t offset, int64_t count) {
    sorter->first = (size_t)offset;
    sorter->wanted = count < 0 ? SIZE_MAX : (size_t)offset + (size_t)count;
}

static const size_t *sort_kept(const Sorter *sorter, Arena *arena) {
    const Node *node = sorter->node;
    Table keys = batch_pick(arena, &sorter->rows, sorter->keys);
    return sort_rows(node->workspace.context, arena, node->run->threads, sorter->order, keys.columns,
                     keys.length);
}

static size_t count_wanted(const Sorter *sorter, size_t rows) {
    return rows < sorter->wanted ? rows : sorter->wanted;
}

static bool prune(Sorter *sorter) {
    const size_t *sorted = sort_kept(sorter, sorter->arena);
    if (!sorted)
        return false;
    Arena *arena = arena_open_child(sorter->node->workspace.arena);
    Table best = {0};
    batch_append(arena, &best, &sorter->rows, sorted, sorter->wanted);
    arena_close_child(sorter->arena);
    sorter->arena = arena;
    sorter->rows = best;
    sorter->is_pruned = true;
    return true;
}

// Keeps the rows that come before the last of those wanted so far. Most are told by one word.
static void add_contenders(Sorter *sorter, const Table *rows) {
    Arena *scratch = sorter->scratch;
    arena_rewind(scratch);
    Table keys = batch_pick(scratch, rows, sorter->keys);
    Table kept = batch_pick(scratch, &sorter->rows, sorter->keys);
    Table last = batch_gather(scratch, &kept, &(size_t){sorter->wanted - 1}, 1);
    uint64_t bar = *sort_prefixes(scratch, sorter->order.items[0], last.columns);
    const uint64_t *prefixes = sort_prefixes(scratch, sorter->order.items[0], keys.columns);
    size_t *better = NEW_ARRAY(scratch, size_t, rows->length);
    size_t count = 0;
    for (size_t row = 0; row < rows->length; row++) {
        if (prefixes[row] < bar ||
            (prefixes[row] == bar && sort_compare(sorter->order, keys.columns, row, last.columns, 0) < 0))
            better[count++] = row;
    }
    batch_append(sorter->arena, &sorter->rows, rows, better, count);
}

static Buffer *new_run(const Sorter *sorter) {
    const Node *node = sorter->node;
    return buffer_new(node->workspace.context, node->workspace.arena, node->run->spill, 0);
}

static bool write_run(Sorter *sorter) {
    const size_t *sorted = sort_kept(sorter, sorter->arena);
    if (!sorted)
        return false;
    Buffer *run = new_run(sorter);
    PUSH(sorter->node->workspace.arena, sorter->runs, run);
    size_t count = count_wanted(sorter, sorter->rows.length);
    // Wide rows go in a few at a time, so that no page is much larger than it should be.
    size_t fitting = PAGE_SIZE_WANTED / (batch_size(&sorter->rows) / sorter->rows.length + 1) + 1;
    size_t step = fitting + fitting / 8 < BATCH_ROWS ? fitting + fitting / 8 : BATCH_ROWS;
    for (size_t first = 0; first < count; first += step) {
        if (!context_may_continue(run->context) ||
            !buffer_add(run, &sorter->rows, sorted + first, count - first < step ? count - first : step))
            return false;
    }
    arena_free(sorter->arena);
    sorter->rows = (Table){0};
    sorter->is_pruned = false;
    return buffer_finish(run);
}

static bool add_batch(Sorter *sorter, const Table *rows) {
    if (sorter->is_pruned)
        add_contenders(sorter, rows);
    else
        batch_append(sorter->arena, &sorter->rows, rows, NULL, rows->length);
    size_t length = sorter->rows.length;
    // Waiting for twice the rows spreads the cost of each sort over as many new ones as it keeps.
    if (length >= BATCH_ROWS && length / 2 >= sorter->wanted)
        return prune(sorter);
    return batch_size(&sorter->rows) + length * SORT_BYTES_PER_ROW <= sorter->share || write_run(sorter);
}

bool sorter_add(Sorter *sorter, const Table *rows) {
    if (rows->length <= BATCH_ROWS)
        return rows->length == 0 || add_batch(sorter, rows);
    Arena *scratch = arena_open_child(sorter->node->workspace.arena);
    bool ok = true;
    for (size_t first = 0; ok && first < rows->length; first += BATCH_ROWS) {
        arena_rewind(scratch);
        Table batch = batch_range(scratch, rows, first, BATCH_ROWS);
        ok = add_batch(sorter, &batch);
    }
    arena_close_child(scratch);
    return ok;
}

static Merge merge_of(const Sorter *sorter, Buffers runs) {
    return (Merge){&sorter->node->workspace, runs, sorter->order, sorter->keys, .end = sorter->wanted};
}

typedef struct RunWriter {
    Sink sink;
    Buffer *run;
} RunWriter;

static bool add_to_run(Sink *sink, const Table *batch) {
    return buffer_add(((RunWriter *)sink)->run, batch, NULL, batch->length);
}

// Merges each `ways` neighbouring runs into one.
static bool merge_pass(Sorter *sorter, size_t ways) {
    Buffers runs = sorter->runs;
    sorter->runs.count = 0;
    for (size_t first = 0; first < runs.count; first += ways) {
        Merge merge = merge_of(
            sorter, (Buffers){runs.items + first, runs.count - first < ways ? runs.count - first : ways});
        RunWriter writer = {{add_to_run}, new_run(sorter)};
        if (!merge_runs(&merge, &writer.sink) || !buffer_finish(writer.run))
            return false;
        for (size_t i = 0; i < merge.runs.count; i++)
            buffer_drop(merge.runs.items[i]);
        sorter->runs.items[sorter->runs.count++] = writer.run;
    }
    return true;
}

static bool emit_merged(Node *node, Sink *sink) {
    const Sorter *sorter = node->state;
    Merge merge = merge_of(sorter, sorter->runs);
    merge.first = sorter->first;
    merge.outputs = &sorter->outputs;
    return merge_runs(&merge, sink);
}

static bool finish_runs(Sorter *sorter) {
    if (sorter->rows.length && !write_run(sorter))
        return false;
    size_t ways = sorter->share / (4 * (size_t)PAGE_SIZE_WANTED);
    ways = ways < FEWEST_WAYS ? FEWEST_WAYS : ways > MOST_WAYS ? MOST_WAYS : ways;
    while (sorter->runs.count > ways) {
        if (!merge_pass(sorter, ways))
            return false;
    }
    Node *node = sorter->node;
    node->state = sorter;
    node->emit = emit_merged;
    node->is_stored = true;
    node->is_small = false;
    node->nesting = 0;
    node_hold(node, sorter->runs.count * 2 * PAGE_SIZE_WANTED);
    return true;
}

bool sorter_finish(Sorter *sorter) {
    if (sorter->runs.count)
        return finish_runs(sorter);
    size_t end = count_wanted(sorter, sorter->rows.length);
    if (sorter->first >= end) {
        node_yield_table(sorter->node, &(Table){0}, NULL, 0);
        return true;
    }
    const size_t *sorted = sort_kept(sorter, sorter->arena);
    if (!sorted)
        return false;
    Table outputs = batch_pick(sorter->arena, &sorter->rows, sorter->outputs);
    node_yield_table(sorter->node, &outputs, sorted + sorter->first, end - sorter->first);
    node_hold(sorter->node, batch_size(&sorter->rows) + sorter->rows.length * sizeof *sorted);
    return true;
}
