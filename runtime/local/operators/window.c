// Windows. The whole input is kept, sorted once for each distinct partition and order, and passed on in the
// order in which it came.
#include "runtime/local/fold.h"
#include "runtime/local/keys.h"
#include "runtime/local/operator.h"
#include "runtime/local/sort.h"

// The rows, sorted by partition and then by an order.
typedef struct Arrangement {
    const Fold *fold; // the first that needed it
    const size_t *rows;
    size_t *places; // the inverse of `rows`
    Table keys;     // sorted: the partition's number, and then the order's keys
} Arrangement;

typedef struct Windows {
    Table rows;
    Folding *foldings; // for each output that is a window
    VECTOR(Arrangement) arrangements;
} Windows;

static void window_open(Operator *self) {
    Windows *windows = self->state;
    windows->foldings = NEW_ARRAY(self->arena, Folding, self->plan->outputs.count);
    for (size_t i = 0; i < self->plan->outputs.count; i++) {
        const Expr *output = self->plan->outputs.items[i].value;
        if (output->kind == EXPR_WINDOW)
            windows->foldings[i] = folding_open(&self->program, self->pending, self->pending, output);
    }
}

static bool window_accept(Operator *self, const Table *batch) {
    batch_keep(self->arena, &((Windows *)self->state)->rows, batch);
    return true;
}

static bool arrange(Operator *self, const Fold *fold, Arrangement *arrangement) {
    Arena *arena = self->scratch;
    size_t length = self->program.length;
    Table partition;
    Table keys = batch_new(arena, 1 + fold->order.count, length);
    if (!program_table(&self->program, fold->partition, &partition) ||
        !program_order(&self->program, fold->order, NULL, keys.columns + 1))
        return false;
    keys.columns[0] = cells_new(arena, TYPE_INT, length);
    Order order = {0};
    if (partition.width) {
        const size_t *numbers = keys_add(&(KeyTable){self->pending}, self->pending, &partition);
        for (size_t row = 0; row < length; row++)
            keys.columns[0].integers[row] = (int64_t)numbers[row];
        PUSH(arena, order, (SortKey){0});
    }
    for (size_t i = 0; i < fold->order.count; i++)
        PUSH(arena, order, fold->order.items[i]);
    const size_t *rows =
        sort_rows(self->context, arena, order, keys.columns + (partition.width ? 0 : 1), length);
    if (!rows)
        return false;
    *arrangement =
        (Arrangement){fold, rows, NEW_ARRAY(arena, size_t, length), batch_gather(arena, &keys, rows, length)};
    for (size_t place = 0; place < length; place++)
        arrangement->places[rows[place]] = place;
    return true;
}

// NULL on failure.
static const Arrangement *arrangement_for(Operator *self, const Fold *fold) {
    Windows *windows = self->state;
    for (size_t i = 0; i < windows->arrangements.count; i++) {
        const Fold *other = windows->arrangements.items[i].fold;
        if (exprs_equal(other->partition, fold->partition) && order_equal(other->order, fold->order))
            return &windows->arrangements.items[i];
    }
    Arrangement arrangement;
    if (!arrange(self, fold, &arrangement))
        return NULL;
    PUSH(self->arena, windows->arrangements, arrangement);
    return &windows->arrangements.items[windows->arrangements.count - 1];
}

static bool compute_window(Operator *self, Folding *folding, Column *out) {
    size_t length = self->program.length;
    size_t count = folding->fold->args.count;
    const Arrangement *arrangement = arrangement_for(self, folding->fold);
    Table inputs = batch_new(self->pending, count + 1, length);
    if (!arrangement || !folding_read(folding, &self->program, inputs.columns, &inputs.columns[count]))
        return false;
    inputs = batch_gather(self->pending, &inputs, arrangement->rows, length);
    folding->borrows = true;
    const int64_t *numbers = arrangement->keys.columns[0].integers;
    Partition partition = {inputs.columns, arrangement->keys.columns + 1, inputs.columns[count].booleans};
    Column sorted = {folding->type};
    for (; partition.first < length; partition.first = partition.end) {
        while (partition.end < length && numbers[partition.end] == numbers[partition.first])
            partition.end++;
        folding_window(folding, &partition, &sorted);
        if (context_failed(self->context) || !context_may_continue(self->context))
            return false;
    }
    *out = cells_gather(self->scratch, &sorted, arrangement->places, length);
    arena_free(self->pending);
    return true;
}

static bool window_finish(Operator *self) {
    Windows *windows = self->state;
    if (windows->rows.length == 0)
        return true;
    if (!program_run(&self->program, self->scratch, &windows->rows))
        return false;
    operator_emit(self, &windows->rows, NULL, windows->rows.length);
    for (size_t i = 0; i < self->ready.width; i++) {
        if (windows->foldings[i].fold &&
            !compute_window(self, &windows->foldings[i], &self->ready.columns[i]))
            return false;
    }
    return true;
}

const OperatorKind window_operator = {sizeof(Windows), window_open, window_accept, window_finish};
