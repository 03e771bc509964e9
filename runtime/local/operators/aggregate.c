// Hash aggregation. Groups come out in order of first appearance.
#include "runtime/local/fold.h"
#include "runtime/local/keys.h"
#include "runtime/local/operator.h"
#include "runtime/local/sort.h"

#include <string.h>

typedef struct Aggregate {
    Folding folding;
    char *states; // one for each group
    // A fold with an order keeps its rows until all have come: the operands, the sort keys, and their groups.
    Table kept;
    VECTOR(size_t) kept_groups;
} Aggregate;

typedef struct Grouping {
    KeyTable groups;
    VECTOR(Aggregate) aggregates;
    size_t capacity; // of every aggregate's states
} Grouping;

static void aggregate_open(Operator *self) {
    const Plan *plan = self->plan;
    Grouping *grouping = self->state;
    grouping->groups.arena = self->arena;
    program_add_all(&self->program, plan->keys);
    for (size_t i = plan->keys.count; i < plan->outputs.count; i++) {
        Folding folding =
            folding_open(&self->program, self->arena, self->scratch, plan->outputs.items[i].value);
        folding.borrows = folding.fold->order.count > 0;
        PUSH(self->arena, grouping->aggregates, (Aggregate){folding});
    }
}

static void reserve_states(Operator *self, size_t count) {
    Grouping *grouping = self->state;
    if (count <= grouping->capacity)
        return;
    size_t capacity = count > 2 * grouping->capacity ? count : 2 * grouping->capacity;
    for (size_t i = 0; i < grouping->aggregates.count; i++) {
        Aggregate *aggregate = &grouping->aggregates.items[i];
        size_t size = aggregate->folding.kernel->size;
        char *states = arena_array(self->arena, capacity, size);
        if (aggregate->states)
            memcpy(states, aggregate->states, grouping->capacity * size);
        aggregate->states = states;
    }
    grouping->capacity = capacity;
}

// Leaves out of `feed` the rows that do not count.
static void narrow_feed(Arena *scratch, Feed *feed, const uint8_t *counted) {
    if (!memchr(counted, false, feed->count))
        return;
    size_t *rows = NEW_ARRAY(scratch, size_t, feed->count);
    size_t *groups = NEW_ARRAY(scratch, size_t, feed->count);
    size_t count = 0;
    for (size_t row = 0; row < feed->count; row++) {
        rows[count] = row;
        groups[count] = feed->groups[row];
        count += counted[row];
    }
    *feed = (Feed){feed->args, rows, groups, count};
}

// `feed` has every row of the batch, and no operands yet.
static bool feed_aggregate(Operator *self, Aggregate *aggregate, Feed feed) {
    Folding *folding = &aggregate->folding;
    const Fold *fold = folding->fold;
    Table inputs = batch_new(self->scratch, fold->args.count + fold->order.count, feed.count);
    Column counted;
    if (!folding_read(folding, &self->program, inputs.columns, &counted) ||
        !program_order(&self->program, fold->order, &counted, inputs.columns + fold->args.count))
        return false;
    feed.args = inputs.columns;
    narrow_feed(self->scratch, &feed, counted.booleans);
    if (fold->order.count == 0) {
        folding->kernel->add(folding, aggregate->states, feed);
        return true;
    }
    inputs = batch_gather(self->scratch, &inputs, feed.rows, feed.count);
    batch_keep(self->arena, &aggregate->kept, &inputs);
    for (size_t i = 0; i < feed.count; i++)
        PUSH(self->arena, aggregate->kept_groups, feed.groups[i]);
    return true;
}

static bool aggregate_accept(Operator *self, const Table *batch) {
    Grouping *grouping = self->state;
    Table keys;
    if (!program_run(&self->program, self->scratch, batch) ||
        !program_table(&self->program, self->plan->keys, &keys))
        return false;
    Feed feed = {.rows = rows_sequence(self->scratch, 0, batch->length), .count = batch->length};
    feed.groups = keys.width ? keys_add(&grouping->groups, self->scratch, &keys)
                             : NEW_ARRAY(self->scratch, size_t, batch->length);
    reserve_states(self, keys.width ? grouping->groups.keys.length : 1);
    for (size_t i = 0; i < grouping->aggregates.count; i++) {
        if (!feed_aggregate(self, &grouping->aggregates.items[i], feed))
            return false;
    }
    return true;
}

static bool feed_kept_rows(Operator *self, Aggregate *aggregate) {
    Folding *folding = &aggregate->folding;
    const Table *kept = &aggregate->kept;
    const Column *keys = kept->columns + folding->fold->args.count;
    const size_t *rows = sort_rows(self->context, self->scratch, folding->fold->order, keys, kept->length);
    if (!rows)
        return false;
    size_t *groups = NEW_ARRAY(self->scratch, size_t, kept->length);
    for (size_t i = 0; i < kept->length; i++)
        groups[i] = aggregate->kept_groups.items[rows[i]];
    folding->kernel->add(folding, aggregate->states, (Feed){kept->columns, rows, groups, kept->length});
    return true;
}

static bool aggregate_finish(Operator *self) {
    Grouping *grouping = self->state;
    size_t width = self->plan->keys.count;
    size_t count = width ? grouping->groups.keys.length : 1;
    if (count == 0)
        return true;
    reserve_states(self, count);
    self->ready = operator_empty_table(self->scratch, self->plan);
    self->ready.length = count;
    for (size_t i = 0; i < width; i++)
        self->ready.columns[i] = grouping->groups.keys.columns[i];
    for (size_t i = 0; i < grouping->aggregates.count; i++) {
        Aggregate *aggregate = &grouping->aggregates.items[i];
        const FoldKernel *kernel = aggregate->folding.kernel;
        if (!context_may_continue(self->context) ||
            (aggregate->kept.length && !feed_kept_rows(self, aggregate)))
            return false;
        for (size_t group = 0; group < count; group++) {
            Datum result = kernel->result(&aggregate->folding, aggregate->states + group * kernel->size);
            column_append(self->scratch, &self->ready.columns[width + i], result);
        }
    }
    return !context_failed(self->context);
}

const OperatorKind aggregate_operator = {sizeof(Grouping), aggregate_open, aggregate_accept,
                                         aggregate_finish};
