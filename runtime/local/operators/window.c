// Windows. The whole input is kept, sorted once for each distinct partition and order, and passed on in the
// order in which it came. Threads take different windows, and different partitions of each.
#include "runtime/local/crew.h"
#include "runtime/local/fold.h"
#include "runtime/local/sort.h"

enum {
    SMALLEST_STRETCH = 1 << 14 // of rows, for a task
};

typedef struct Window {
    FoldInputs inputs;
    Places partition;
    bool is_in_order; // the input is
    Column *result;
    bool is_done;
} Window;

typedef struct Windows {
    Collector collector;
    Node *node;
    Table rows;
    VECTOR(Window) windows;
} Windows;

// The rows by partition and then by an order, and the windows that see them so.
typedef struct Arrangement {
    Duties duties;
    const Table *table;
    Arena *arena;
    VECTOR(Window *) windows;
    const size_t *rows;     // NULL if they are in place
    const int64_t *numbers; // of each row's partition; NULL if there is only one
    VECTOR(size_t) cuts;    // between stretches of whole partitions, from 0 to the end
    Column *sorted;         // for each window, its results so far
} Arrangement;

static bool arrange(const Node *node, const Window *window, Arrangement *arrangement) {
    Arena *arena = arrangement->arena;
    const Table *table = arrangement->table;
    Order order = {0};
    VECTOR(Column) keys = {0};
    if (window->partition.count) {
        Table partition = batch_pick(arena, table, window->partition);
        PUSH(arena, keys, keys_number(arena, &partition));
        PUSH(arena, order, (SortKey){0});
        arrangement->numbers = keys.items->integers;
    }
    for (size_t i = 0; !window->is_in_order && i < window->inputs.keys.count; i++) {
        PUSH(arena, keys, table->columns[window->inputs.keys.items[i]]);
        PUSH(arena, order, window->inputs.expr->fold->order.items[i]);
    }
    if (order.count)
        arrangement->rows =
            sort_rows(node->workspace.context, arena, node->run->threads, order, keys.items, table->length);
    return order.count == 0 || arrangement->rows;
}

// The end of the partition that holds `place`, which is not beyond `limit`.
static size_t partition_end(const Arrangement *arrangement, size_t place, size_t limit) {
    if (!arrangement->numbers)
        return limit;
    int64_t number = arrangement->numbers[arrangement->rows[place]];
    size_t step = 1;
    for (; place + step < limit && arrangement->numbers[arrangement->rows[place + step]] == number; step *= 2)
        place += step;
    for (; step; step /= 2) {
        if (place + step < limit && arrangement->numbers[arrangement->rows[place + step]] == number)
            place += step;
    }
    return place + 1;
}

static Table gather_stretch(Arena *arena, const Arrangement *arrangement, Places places, const size_t *cut) {
    Table table = batch_pick(arena, arrangement->table, places);
    return arrangement->rows ? batch_gather(arena, &table, arrangement->rows + cut[0], cut[1] - cut[0])
                             : table;
}

static const uint8_t *find_counted(Arena *arena, const Arrangement *arrangement, FoldInputs inputs,
                                   const Table *args, const size_t *cut) {
    Table rows = *args;
    inputs.args = (Places){rows_sequence(arena, 0, args->width), args->width};
    if (inputs.filter != NO_ROW) {
        rows = batch_widen(arena, args,
                           *gather_stretch(arena, arrangement, (Places){&inputs.filter, 1}, cut).columns);
        inputs.filter = args->width;
    }
    const uint8_t *counted = fold_counted(arena, &inputs, &rows);
    return counted ? counted : memset(arena_alloc(arena, rows.length), true, rows.length);
}

static void compute_stretch(Duties *duties, Worker *worker, Task *task) {
    const Arrangement *arrangement = (Arrangement *)duties;
    const Window *window = arrangement->windows.items[task->number % arrangement->windows.count];
    const size_t *cut = &arrangement->cuts.items[task->number / arrangement->windows.count];
    Arena *arena = arena_open_child(&task->output);
    Folding folding = folding_new(worker->workspace->context, arena, arena, window->inputs.expr);
    folding.borrows = true;
    const Fold *fold = folding.fold;
    bool reads_keys =
        fold->kind == FOLD_RANK || fold->kind == FOLD_DENSE_RANK || fold->bounds.kind == BOUNDS_RANGE;
    Table args = gather_stretch(arena, arrangement, window->inputs.args, cut);
    Table keys = gather_stretch(arena, arrangement, reads_keys ? window->inputs.keys : (Places){0}, cut);
    Partition partition = {args.columns, keys.columns,
                           find_counted(arena, arrangement, window->inputs, &args, cut)};
    Column *out = task->result = NEW(arena, Column);
    *out = cells_with_room(arena, folding.type, args.length);
    for (; partition.first < args.length && !context_failed(folding.context);
         partition.first = partition.end) {
        partition.end = partition_end(arrangement, cut[0] + partition.first, cut[1]) - cut[0];
        folding_window(&folding, &partition, out);
    }
}

static bool keep_stretch(Duties *duties, size_t number, void *result) {
    const Arrangement *arrangement = (Arrangement *)duties;
    const Column *stretch = result;
    Column *sorted = &arrangement->sorted[number % arrangement->windows.count];
    sorted->type = stretch->type;
    cells_append(arrangement->arena, sorted, stretch, NULL, stretch->length);
    return true;
}

static bool compute_windows(const Node *node, Arrangement *arrangement) {
    Arena *arena = arrangement->arena;
    size_t length = arrangement->table->length;
    PUSH(arena, arrangement->cuts, 0);
    for (size_t cut = 0; cut < length;) {
        cut = length - cut > SMALLEST_STRETCH ? partition_end(arrangement, cut + SMALLEST_STRETCH, length)
                                              : length;
        PUSH(arena, arrangement->cuts, cut);
    }
    arrangement->sorted = NEW_ARRAY(arena, Column, arrangement->windows.count);
    arrangement->duties = (Duties){.count = (arrangement->cuts.count - 1) * arrangement->windows.count,
                                   .produce = compute_stretch,
                                   .consume = keep_stretch};
    if (!crew_run(node->workspace.context, node->is_small ? 1 : node->run->threads, &arrangement->duties))
        return false;
    size_t *places = arrangement->rows ? NEW_ARRAY(arena, size_t, length) : NULL;
    for (size_t place = 0; places && place < length; place++)
        places[arrangement->rows[place]] = place;
    for (size_t i = 0; i < arrangement->windows.count; i++)
        *arrangement->windows.items[i]->result =
            cells_gather(node->workspace.arena, &arrangement->sorted[i], places, length);
    return true;
}

static bool share_arrangement(const Window *a, const Window *b) {
    const Fold *first = a->inputs.expr->fold;
    const Fold *second = b->inputs.expr->fold;
    return exprs_equal(first->partition, second->partition) &&
           ((a->is_in_order && b->is_in_order) || order_equal(first->order, second->order));
}

// Computes a window, and those after it that can share its arrangement.
static bool compute_from(Windows *all, size_t first) {
    const Window *leader = &all->windows.items[first];
    Arrangement arrangement = {.table = &all->rows, arena_open_child(all->node->workspace.arena)};
    for (size_t i = first; i < all->windows.count; i++) {
        Window *window = &all->windows.items[i];
        if (!window->is_done && share_arrangement(leader, window)) {
            window->is_done = true;
            PUSH(arrangement.arena, arrangement.windows, window);
        }
    }
    bool ok = arrange(all->node, leader, &arrangement) && compute_windows(all->node, &arrangement);
    arena_close_child(arrangement.arena);
    return ok;
}

static bool keep_rows(Collector *collector, const Piece *piece) {
    Windows *all = (Windows *)collector;
    batch_append(all->node->workspace.arena, &all->rows, &piece->rows, NULL, piece->rows.length);
    return true;
}

static bool compute_all(Node *node) {
    Arena *arena = node->workspace.arena;
    Node *input = node->inputs.items[0];
    Windows all = {{{arena}, keep_rows}, node};
    Needs *needs = &all.collector.needs;
    Places slots = needs_add_outputs(needs, node->plan);
    Table results = batch_new(arena, slots.count, 0);
    for (size_t i = 0; i < slots.count; i++) {
        const Expr *output = node->plan->outputs.items[i].value;
        if (output->kind == EXPR_WINDOW)
            PUSH(arena, all.windows,
                 (Window){fold_inputs(needs, output, true),
                          needs_add_all(needs, output->fold->partition, NULL),
                          node_is_sorted(input, output->fold->order), &results.columns[i]});
    }
    if (!pipeline_run(input, &all.collector))
        return false;
    results.length = all.rows.length;
    node->is_small = results.length <= MORSEL_ROWS;
    for (size_t i = 0; results.length && i < all.windows.count; i++) {
        if (!all.windows.items[i].is_done && !compute_from(&all, i))
            return false;
    }
    for (size_t i = 0; results.length && i < slots.count; i++) {
        if (slots.items[i] != NO_ROW)
            results.columns[i] = all.rows.columns[slots.items[i]];
    }
    node_yield_table(node, &results, NULL, results.length);
    node_hold(node, arena->size);
    return true;
}

// A frame's default index only counts the rows as they pass, and so keeps none.

typedef struct Counter {
    Collector collector;
    Places slots;
    Sink *sink;
    Arena *scratch;
    size_t seen;
} Counter;

static bool count_rows(Collector *collector, const Piece *piece) {
    Counter *self = (Counter *)collector;
    arena_rewind(self->scratch);
    Table rows = batch_new(self->scratch, self->slots.count, piece->rows.length);
    Column numbers = cells_counting(self->scratch, self->seen + 1, rows.length);
    for (size_t i = 0; i < rows.width; i++)
        rows.columns[i] =
            self->slots.items[i] == NO_ROW ? numbers : piece->rows.columns[self->slots.items[i]];
    self->seen += rows.length;
    return self->sink->accept(self->sink, &rows);
}

static bool emit_counted(Node *node, Sink *sink) {
    Counter counter = {
        {{node->workspace.arena}, count_rows}, .sink = sink, arena_open_child(node->workspace.arena)};
    counter.slots = needs_add_outputs(&counter.collector.needs, node->plan);
    return pipeline_run(node->inputs.items[0], &counter.collector);
}

static bool only_counts_rows(const Node *node) {
    for (size_t i = 0; i < node->plan->outputs.count; i++) {
        const Expr *output = node->plan->outputs.items[i].value;
        if (output->kind == EXPR_WINDOW &&
            (output->fold->kind != FOLD_ROW_NUMBER || output->fold->partition.count ||
             !node_is_sorted(node->inputs.items[0], output->fold->order)))
            return false;
    }
    return true;
}

bool window_ready(Node *node) {
    if (!only_counts_rows(node))
        return compute_all(node);
    node->emit = emit_counted;
    node->nesting++;
    return true;
}
