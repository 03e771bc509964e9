// A node's share of memory, and the simplest sources.
#include "runtime/local/node.h"

enum {
    SMALLEST_SHARE = 16 // a node gets at least this fraction of the limit, whatever others hold
};

// Half of what is left, so that what comes after it has some too.
size_t node_share(const Node *node) {
    const Run *run = node->run;
    size_t half = run->memory_held < run->memory_limit ? (run->memory_limit - run->memory_held) / 2 : 0;
    size_t least = run->memory_limit / SMALLEST_SHARE;
    return half > least ? half : least;
}

void node_hold(Node *node, size_t size) {
    node->memory_held += size;
    node->run->memory_held += size;
}

void node_release(Node *node) {
    if (--node->readers)
        return;
    node->run->memory_held -= node->memory_held;
    workspace_clear(&node->workspace);
}

static bool emit_morsels(Node *node, Sink *sink) {
    return sink->spread(sink, node->state);
}

void node_yield(Node *node, Morsels *morsels, size_t rows) {
    node->state = morsels;
    node->stage = NULL;
    node->emit = emit_morsels;
    node->is_stored = true;
    node->is_small = rows <= MORSEL_ROWS;
    node->nesting = 0;
}

static bool read_table(const Morsels *morsels, size_t number, MorselReader reading, Table *rows) {
    const TableMorsels *self = (const TableMorsels *)morsels;
    size_t first = number * MORSEL_ROWS;
    size_t count = self->count - first < MORSEL_ROWS ? self->count - first : MORSEL_ROWS;
    *rows = self->rows ? batch_gather(reading.arena, &self->table, self->rows + first, count)
                       : batch_range(reading.arena, &self->table, first, count);
    return true;
}

TableMorsels morsels_of_table(const Table *table, const size_t *rows, size_t count) {
    return (TableMorsels){{(count + MORSEL_ROWS - 1) / MORSEL_ROWS, 0, read_table}, *table, rows, count};
}

void node_yield_table(Node *node, const Table *table, const size_t *rows, size_t count) {
    TableMorsels *morsels = NEW(node->workspace.arena, TableMorsels);
    *morsels = morsels_of_table(table, rows, count);
    node_yield(node, &morsels->morsels, count);
}
