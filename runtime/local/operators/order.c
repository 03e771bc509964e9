// Sorting, and the first rows of an order without keeping the rest.
#include "runtime/local/operator.h"
#include "runtime/local/sort.h"

typedef struct Sorter {
    Arena *arena;
    Table rows;    // the input's columns, and then the keys
    size_t wanted; // how many of the first rows matter
    bool pruned;   // the first `wanted` rows are in order, and others have been dropped
    const size_t *sorted;
    size_t next;
} Sorter;

static void sort_open(Operator *self) {
    const Plan *plan = self->plan;
    Sorter *sorter = self->state;
    bool limited = plan->kind == PLAN_LIMIT;
    sorter->arena = arena_open_child(self->arena);
    sorter->next = limited ? plan->offset : 0;
    sorter->wanted = limited && plan->count >= 0 ? sorter->next + plan->count : SIZE_MAX;
    program_add_order(&self->program, plan->order);
}

static const Column *keys_of(const Operator *self, const Table *rows) {
    return rows->columns + rows->width - self->plan->order.count;
}

static const size_t *sort_kept(Operator *self, Arena *arena) {
    const Table *rows = &((Sorter *)self->state)->rows;
    return sort_rows(self->context, arena, self->plan->order, keys_of(self, rows), rows->length);
}

static bool prune(Operator *self) {
    Sorter *sorter = self->state;
    const size_t *sorted = sort_kept(self, self->scratch);
    if (!sorted)
        return false;
    Arena *arena = arena_open_child(self->arena);
    sorter->rows = batch_gather(arena, &sorter->rows, sorted, sorter->wanted);
    arena_close_child(sorter->arena);
    sorter->arena = arena;
    sorter->pruned = true;
    return true;
}

// The rows that come before the last of those wanted so far.
static Table contenders(const Operator *self, const Table *rows) {
    const Sorter *sorter = self->state;
    size_t *better = NEW_ARRAY(self->scratch, size_t, rows->length);
    size_t count = 0;
    for (size_t row = 0; row < rows->length; row++) {
        if (sort_compare(self->plan->order, keys_of(self, rows), row, keys_of(self, &sorter->rows),
                         sorter->wanted - 1) < 0)
            better[count++] = row;
    }
    return batch_gather(self->scratch, rows, better, count);
}

static bool sort_accept(Operator *self, const Table *batch) {
    Sorter *sorter = self->state;
    if (sorter->wanted == 0) {
        self->satisfied = true;
        return true;
    }
    Table rows = batch_new(self->scratch, batch->width + self->plan->order.count, batch->length);
    for (size_t i = 0; i < batch->width; i++)
        rows.columns[i] = batch->columns[i];
    if (!program_run(&self->program, self->scratch, batch) ||
        !program_order(&self->program, self->plan->order, NULL, rows.columns + batch->width))
        return false;
    if (sorter->pruned)
        rows = contenders(self, &rows);
    batch_keep(sorter->arena, &sorter->rows, &rows);
    // Waiting for twice the rows spreads the cost of each sort over as many new ones as it keeps.
    bool crowded = sorter->rows.length >= BATCH_ROWS && sorter->rows.length / 2 >= sorter->wanted;
    return !crowded || prune(self);
}

static bool sort_finish(Operator *self) {
    Sorter *sorter = self->state;
    if (sorter->wanted > sorter->rows.length)
        sorter->wanted = sorter->rows.length;
    if (sorter->next >= sorter->wanted)
        return true;
    sorter->sorted = sort_kept(self, self->arena);
    self->has_more = true;
    return sorter->sorted;
}

static bool sort_resume(Operator *self) {
    Sorter *sorter = self->state;
    size_t rest = sorter->wanted - sorter->next;
    self->has_more = rest > BATCH_ROWS;
    operator_emit(self, &sorter->rows, sorter->sorted + sorter->next, self->has_more ? BATCH_ROWS : rest);
    sorter->next += self->ready.length;
    return true;
}

const OperatorKind sort_operator = {sizeof(Sorter), sort_open, sort_accept, sort_finish, sort_resume};
