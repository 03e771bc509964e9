// Sorts and limits. Where the input is in order already, its rows stream through.
#include "runtime/local/pipeline.h"
#include "runtime/local/sorter.h"

typedef struct Slicer {
    Collector collector;
    Places outputs;
    Sink *sink;
    Arena *scratch;
    size_t start;
    size_t stop;
    size_t seen;
} Slicer;

static bool slice(Collector *collector, const Piece *piece) {
    Slicer *self = (Slicer *)collector;
    size_t before = self->seen;
    self->seen += piece->rows.length;
    size_t first = self->start > before ? self->start : before;
    size_t end = self->stop < self->seen ? self->stop : self->seen;
    if (first < end) {
        arena_rewind(self->scratch);
        Table rows = batch_pick(self->scratch, &piece->rows, self->outputs);
        if (end - first < rows.length)
            rows = batch_gather(self->scratch, &rows,
                                rows_sequence(self->scratch, first - before, end - first), end - first);
        if (!self->sink->accept(self->sink, &rows))
            return false;
    }
    collector->is_satisfied = self->seen >= self->stop;
    return !collector->is_satisfied;
}

static bool emit_slice(Node *node, Sink *sink) {
    const Plan *plan = node->plan;
    Arena *arena = node->workspace.arena;
    Slicer slicer = {{{arena}, slice}, .sink = sink, arena_open_child(arena), plan->offset};
    slicer.stop = plan->count < 0 ? SIZE_MAX : slicer.start + plan->count;
    slicer.outputs = needs_add_outputs(&slicer.collector.needs, plan);
    return pipeline_run(node->inputs.items[0], &slicer.collector);
}

typedef struct Sorting {
    Collector collector;
    Sorter *sorter;
} Sorting;

static bool add_to_sort(Collector *collector, const Piece *piece) {
    return sorter_add(((Sorting *)collector)->sorter, &piece->rows);
}

static bool sort(Node *node) {
    const Plan *plan = node->plan;
    Sorting sorting = {{{node->workspace.arena}, add_to_sort}};
    Places outputs = needs_add_outputs(&sorting.collector.needs, plan);
    Places keys = needs_add_order(&sorting.collector.needs, plan->order, NULL);
    sorting.sorter = sorter_new(node, plan->order, keys, outputs);
    if (plan->kind == PLAN_LIMIT)
        sorter_limit(sorting.sorter, plan->offset, plan->count);
    return pipeline_run(node->inputs.items[0], &sorting.collector) && sorter_finish(sorting.sorter);
}

bool order_ready(Node *node) {
    const Plan *plan = node->plan;
    node->keeps_order = node_is_sorted(node->inputs.items[0], plan->order);
    if (plan->kind == PLAN_LIMIT && plan->count == 0) {
        node_yield_table(node, &(Table){0}, NULL, 0);
    } else if (!node->keeps_order) {
        return sort(node);
    } else if (plan->kind == PLAN_SORT) {
        node->stage = &project_operator;
    } else {
        node->emit = emit_slice;
        node->nesting++;
    }
    return true;
}
