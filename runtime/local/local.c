// Readies a plan's nodes, inputs first, and streams the root's rows to the sink.
#include "runtime/local/local.h"

#include "runtime/local/pipeline.h"

enum {
    MOST_NESTING = 3 // of pipelines, each of which takes stack and threads
};

typedef VECTOR(Node *) Nodes;

static bool is_supplied(const Run *run, const Plan *plan) {
    return run->supplier && run->supplier->supplies(run->supplier, plan);
}

static void clear_node(void *node) {
    workspace_clear(&((Node *)node)->workspace);
}

static Node *add_node(Run *run, const Plan *plan) {
    Workspace *workspace = run->workspace;
    Node *node = workspace_hold(workspace, sizeof *node, clear_node);
    *node = (Node){{workspace->context, arena_open_child(workspace->arena)}, plan, run, .readers = 1};
    return node;
}

// Every node that is to be computed or supplied, inputs first.
static Nodes list_nodes(Run *run, const Plan *root) {
    Arena *arena = run->workspace->arena;
    Nodes nodes = {0};
    Nodes path = {0};
    Map known = {0};
    PUSH(arena, path, add_node(run, root));
    while (path.count) {
        Node *node = path.items[path.count - 1];
        const Plan *plan = node->plan;
        if (node->inputs.count == plan->inputs.count || (node->inputs.count == 0 && is_supplied(run, plan))) {
            PUSH(arena, nodes, path.items[--path.count]);
            continue;
        }
        const Plan *wanted = plan->inputs.items[node->inputs.count];
        Node *input = map_get(&known, wanted);
        if (input) {
            input->readers++;
        } else {
            input = add_node(run, wanted);
            map_put(arena, &known, wanted, input);
            PUSH(arena, path, input);
        }
        PUSH(arena, node->inputs, input);
    }
    return nodes;
}

static bool emit_supplied(Node *node, Sink *sink) {
    return node->run->supplier->supply(node->run->supplier, node->plan, sink);
}

static void yield_literal_rows(Node *node) {
    const Plan *plan = node->plan;
    Table table = batch_new(node->workspace.arena, plan->outputs.count, plan->count);
    for (size_t i = 0; i < table.width; i++) {
        const Expr *output = plan->outputs.items[i].value;
        table.columns[i] = output->kind == EXPR_DATA ? *output->data
                                                     : cells_counting(node->workspace.arena, 0, table.length);
        table.columns[i].type = output->type;
    }
    node_yield_table(node, &table, NULL, table.length);
}

static bool ready(Node *node) {
    if (is_supplied(node->run, node->plan)) {
        node->emit = emit_supplied;
        return true;
    }
    node->is_small = true;
    for (size_t i = 0; i < node->inputs.count; i++) {
        const Node *input = node->inputs.items[i];
        node->is_small &= input->is_small;
        node->nesting = input->nesting > node->nesting ? input->nesting : node->nesting;
    }
    switch (node->plan->kind) {
    case PLAN_SCAN:
        return fail_internal(node->workspace.context, "nothing supplies the rows of a scan");
    case PLAN_ROWS:
        yield_literal_rows(node);
        break;
    case PLAN_PROJECT:
        node->stage = &project_operator;
        break;
    case PLAN_FILTER:
        node->stage = &filter_operator;
        break;
    case PLAN_UNNEST:
        node->stage = &unnest_operator;
        break;
    case PLAN_UNION:
        break;
    case PLAN_AGGREGATE:
        return aggregate_ready(node);
    case PLAN_WINDOW:
        return window_ready(node);
    case PLAN_JOIN:
        return join_ready(node);
    case PLAN_SORT:
    case PLAN_LIMIT:
        return order_ready(node);
    }
    return true;
}

// Runs the node once, now, and makes it a source of the rows that it gave.
static bool store(Node *node) {
    Run *run = node->run;
    Needs needs = {run->workspace->arena};
    needs_add_input(&needs, node->plan);
    Arena *arena = arena_open_child(node->workspace.arena);
    node->readers++;
    Buffer *buffer = pipeline_store(node, needs, false, arena, node_share(node));
    if (!buffer)
        return false;
    node_yield(node, &buffer->pages, buffer->rows);
    node_hold(node, buffer->arena->size);
    return true;
}

typedef struct Streaming {
    Collector collector;
    const Plan *root;
    Supplier *supplier;
    Sink *sink;
} Streaming;

static bool pass_to_sink(Collector *collector, const Piece *piece) {
    Sink *sink = ((Streaming *)collector)->sink;
    return sink->accept(sink, &piece->rows);
}

static bool run_plan(Workspace *workspace, void *user) {
    Streaming *streaming = user;
    Supplier *supplier = streaming->supplier;
    Run *run = NEW(workspace->arena, Run);
    *run = (Run){
        workspace,
        supplier,
        .threads = supplier && supplier->threads ? supplier->threads : 1,
        .memory_limit = supplier && supplier->memory_limit ? supplier->memory_limit : SIZE_MAX,
        .spill = workspace_hold(workspace, sizeof(Spill), spill_close),
    };
    *run->spill = SPILL_INIT;
    Nodes nodes = list_nodes(run, streaming->root);
    for (size_t i = 0; i < nodes.count; i++) {
        Node *node = nodes.items[i];
        if (!context_may_continue(workspace->context) || !ready(node))
            return false;
        bool must_store = (node->readers > 1 && !node->is_stored) || node->nesting > MOST_NESTING;
        if (must_store && !store(node))
            return false;
    }
    streaming->collector = (Collector){{workspace->arena}, pass_to_sink};
    needs_add_input(&streaming->collector.needs, streaming->root);
    return pipeline_run(nodes.items[nodes.count - 1], &streaming->collector);
}

bool local_stream(Ir *ir, const Plan *root, Supplier *supplier, Sink *sink) {
    return workspace_run(ir_context(ir), run_plan, &(Streaming){.root = root, supplier, sink});
}

typedef struct Gatherer {
    Sink sink;
    Arena *arena;
    Table *rows;
} Gatherer;

static bool gather(Sink *sink, const Table *batch) {
    Gatherer *self = (Gatherer *)sink;
    batch_append(self->arena, self->rows, batch, NULL, batch->length);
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
