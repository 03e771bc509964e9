// Connects a plan's operators and pushes batches through them, with a stack of its own.
#include "runtime/local/local.h"

#include "runtime/local/operator.h"

typedef struct Node Node;

// One input of a node.
typedef struct Inlet {
    Node *producer; // NULL for rows from outside the graph
    Node *consumer;
    Table early;     // rows that came while an input before this one was still being read
    size_t replayed; // how many of those have been accepted
    bool ended;
} Inlet;

struct Node {
    Operator work;
    const OperatorKind *kind;
    Inlet *inlets; // in the order of reading
    size_t inlet_count;
    size_t reading;
    VECTOR(Inlet *) outlets;
    size_t sated_outlets; // those whose consumers want no more
    bool sated;
    bool ended;
    Node *caller;     // the node to go back to when this one has nothing to do
    size_t passed;    // rows of `work.ready` that have been cut into batches
    Table batch;      // what is being delivered, unless the node has ended
    size_t delivered; // to how many outlets
};

typedef struct Run {
    const Plan *plan;
    Supplier *supplier;
    Sink *sink;
    Workspace *workspace;
    Map nodes;
    VECTOR(Node *) sources; // in the order in which their rows are wanted
    Node *root;
} Run;

static const OperatorKind *kind_of(const Plan *plan) {
    switch (plan->kind) {
    case PLAN_SCAN:
    case PLAN_ROWS:
    case PLAN_UNION:
        break;
    case PLAN_PROJECT:
        return &project_operator;
    case PLAN_FILTER:
        return &filter_operator;
    case PLAN_AGGREGATE:
        return &aggregate_operator;
    case PLAN_WINDOW:
        return &window_operator;
    case PLAN_JOIN:
        return &join_operator;
    case PLAN_SORT:
        return &sort_operator;
    case PLAN_LIMIT:
        return plan->order.count ? &sort_operator : &slice_operator;
    case PLAN_UNNEST:
        return &unnest_operator;
    }
    return &relay_operator;
}

static bool is_supplied(const Run *run, const Plan *plan) {
    return run->supplier && run->supplier->supplies(run->supplier, plan);
}

static size_t input_number(const Node *node, size_t inlet) {
    return node->kind->reads_backwards ? node->inlet_count - 1 - inlet : inlet;
}

static Node *add_node(Run *run, const Plan *plan) {
    Workspace *workspace = run->workspace;
    bool is_source = is_supplied(run, plan) || plan->inputs.count == 0;
    Node *node = NEW(workspace->arena, Node);
    node->kind = is_source ? &relay_operator : kind_of(plan);
    node->inlet_count = is_source ? 1 : plan->inputs.count;
    node->inlets = NEW_ARRAY(workspace->arena, Inlet, node->inlet_count);
    node->work = (Operator){
        .plan = plan,
        .context = workspace->context,
        .program = {workspace},
        .state = arena_alloc(workspace->arena, node->kind->state_size),
        .arena = arena_open_child(workspace->arena),
        .pending = arena_open_child(workspace->arena),
        .scratch = arena_open_child(workspace->arena),
    };
    if (node->kind->open)
        node->kind->open(&node->work);
    if (is_source) {
        node->inlets[0].consumer = node;
        PUSH(workspace->arena, run->sources, node);
    }
    map_put(workspace->arena, &run->nodes, plan, node);
    return node;
}

// Goes depth first, and through each node's inputs in the order of reading. Sources are met in that order
// too, so rows arrive early only where a node has several consumers.
static void connect_nodes(Run *run) {
    run->root = add_node(run, run->plan);
    for (Node *node = run->root; node;) {
        if (node->reading == node->inlet_count || node->inlets[node->reading].consumer) {
            node->reading = 0;
            node = node->caller;
            continue;
        }
        const Plan *input = node->work.plan->inputs.items[input_number(node, node->reading)];
        Node *known = map_get(&run->nodes, input);
        Inlet *inlet = &node->inlets[node->reading++];
        *inlet = (Inlet){.producer = known ? known : add_node(run, input), .consumer = node};
        PUSH(run->workspace->arena, inlet->producer->outlets, inlet);
        if (!known) {
            inlet->producer->caller = node;
            node = inlet->producer;
        }
    }
    for (size_t i = 0; i < run->sources.count; i++)
        run->sources.items[i]->caller = NULL;
}

// Marks `node`, and all that only it was reading, as needing no more input.
static void sate(Run *run, Node *node) {
    VECTOR(Node *) sated = {0};
    PUSH(run->workspace->arena, sated, node);
    while (sated.count) {
        Node *next = sated.items[--sated.count];
        for (size_t i = 0; i < next->inlet_count && !next->sated; i++) {
            Node *producer = next->inlets[i].producer;
            if (producer && ++producer->sated_outlets == producer->outlets.count)
                PUSH(run->workspace->arena, sated, producer);
        }
        next->sated = true;
    }
}

// Readies the operator for a call of its kind.
static Operator *begin_call(Node *node) {
    Operator *work = &node->work;
    arena_free(work->scratch);
    work->ready = (Table){0};
    work->has_more = false;
    node->passed = 0;
    return work;
}

static Operator *begin_input(Node *node) {
    arena_free(node->work.pending);
    node->work.input = input_number(node, node->reading);
    return begin_call(node);
}

// Gives a batch to an inlet's consumer, or tells it with NULL that there will be no more.
static bool deliver(Run *run, Inlet *inlet, const Table *batch) {
    Node *node = inlet->consumer;
    if (!batch) {
        inlet->ended = true;
    } else if (!node->sated && inlet != &node->inlets[node->reading]) {
        batch_keep(node->work.arena, &inlet->early, batch);
    } else if (!node->sated) {
        if (!node->kind->accept(begin_input(node), batch))
            return false;
        if (node->work.satisfied)
            sate(run, node);
    }
    return true;
}

static bool is_wanted(const Node *node) {
    return node->outlets.count == 0 || node->sated_outlets < node->outlets.count;
}

// Takes one step towards the node's next batch or its end. Sets `idle` if it must wait for input.
static bool advance(Run *run, Node *node, bool *idle) {
    Operator *work = &node->work;
    if (node->passed < work->ready.length && is_wanted(node)) {
        node->batch = batch_slice(work->scratch, &work->ready, node->passed);
        node->passed += node->batch.length;
        node->delivered = 0;
        return context_may_continue(work->context) &&
               (node != run->root || run->sink->accept(run->sink, &node->batch));
    }
    if (work->has_more && is_wanted(node))
        return node->kind->resume(begin_call(node));
    if (node->reading == node->inlet_count) {
        arena_free(begin_call(node)->arena);
        arena_free(work->pending);
        node->ended = true;
        node->delivered = 0;
        return true;
    }
    Inlet *inlet = &node->inlets[node->reading];
    if (inlet->replayed < inlet->early.length) {
        Table batch = batch_slice(work->arena, &inlet->early, inlet->replayed);
        inlet->replayed += batch.length;
        return deliver(run, inlet, &batch);
    }
    *idle = !inlet->ended;
    if (*idle)
        return true;
    begin_input(node);
    node->reading++;
    return !node->kind->finish || !is_wanted(node) || node->kind->finish(work);
}

// Gives a source a batch, or its end, and runs all that follows from it. The nodes at work are a path in
// the graph, linked by `caller`, and each keeps its batch until those after it have nothing left to do.
static bool push(Run *run, Node *source, const Table *batch) {
    if (!deliver(run, source->inlets, batch))
        return false;
    for (Node *node = source; node;) {
        if ((node->batch.length || node->ended) && node->delivered < node->outlets.count) {
            Inlet *outlet = node->outlets.items[node->delivered++];
            if (!deliver(run, outlet, node->ended ? NULL : &node->batch))
                return false;
            outlet->consumer->caller = node;
            node = outlet->consumer;
            continue;
        }
        bool idle = node->ended;
        if (!idle && !advance(run, node, &idle))
            return false;
        if (idle)
            node = node->caller;
    }
    return true;
}

typedef struct SourceSink {
    Sink sink;
    Run *run;
    Node *source;
} SourceSink;

static bool accept_supplied(Sink *sink, const Table *batch) {
    SourceSink *self = (SourceSink *)sink;
    return context_may_continue(self->run->workspace->context) && push(self->run, self->source, batch);
}

static Table literal_rows(Arena *arena, const Plan *plan) {
    Table table = batch_new(arena, plan->outputs.count, plan->count);
    for (size_t i = 0; i < table.width; i++) {
        const Expr *output = plan->outputs.items[i].value;
        if (output->kind == EXPR_DATA) {
            table.columns[i] = *output->data;
            continue;
        }
        table.columns[i] = cells_new(arena, output->type, table.length);
        for (size_t row = 0; row < table.length; row++)
            table.columns[i].integers[row] = (int64_t)row;
    }
    return table;
}

static bool read_source(Run *run, Node *source) {
    const Plan *plan = source->work.plan;
    if (source->sated)
        return true;
    if (is_supplied(run, plan)) {
        SourceSink sink = {{accept_supplied}, run, source};
        return run->supplier->supply(run->supplier, plan, &sink.sink);
    }
    if (plan->kind != PLAN_ROWS)
        return fail_internal(run->workspace->context, "nothing supplies the rows of a scan");
    Table rows = literal_rows(source->work.arena, plan);
    return push(run, source, &rows);
}

static bool run_plan(Workspace *workspace, void *user) {
    Run *run = user;
    run->workspace = workspace;
    connect_nodes(run);
    for (size_t i = 0; i < run->sources.count && !context_failed(workspace->context); i++) {
        if (!read_source(run, run->sources.items[i]) || !push(run, run->sources.items[i], NULL))
            return false;
    }
    return !context_failed(workspace->context);
}

bool local_stream(Ir *ir, const Plan *root, Supplier *supplier, Sink *sink) {
    return workspace_run(ir_context(ir), run_plan, &(Run){root, supplier, sink});
}

typedef struct Gatherer {
    Sink sink;
    Arena *arena;
    Table *rows;
} Gatherer;

static bool gather(Sink *sink, const Table *batch) {
    Gatherer *self = (Gatherer *)sink;
    table_append_all(self->arena, self->rows, batch);
    return true;
}

bool local_run(Ir *ir, const Plan *root, Supplier *supplier, Arena *arena, Table *rows) {
    *rows = operator_empty_table(arena, root);
    Gatherer gatherer = {{gather}, arena, rows};
    return local_stream(ir, root, supplier, &gatherer.sink);
}

typedef struct Evaluation {
    const Expr *formula;
    Arena *arena;
    Datum *value;
} Evaluation;

static bool evaluate(Workspace *workspace, void *user) {
    const Evaluation *evaluation = user;
    Program program = {workspace};
    Column column;
    program_add(&program, evaluation->formula);
    if (!program_run(&program, workspace->arena, &(Table){.length = 1}) ||
        !program_column(&program, evaluation->formula, NULL, &column))
        return false;
    *evaluation->value = datum_copy(evaluation->arena, column_get(workspace->arena, &column, 0));
    return true;
}

bool local_evaluate(Ir *ir, const Expr *formula, Arena *arena, Datum *value) {
    if (formula->kind != EXPR_CONSTANT)
        return workspace_run(ir_context(ir), evaluate, &(Evaluation){formula, arena, value});
    *value = datum_copy(arena, formula->constant);
    return true;
}
