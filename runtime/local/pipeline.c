// The calling thread goes through a pipeline's sources and submits their rows as tasks. Whichever thread
// takes a task runs it through every stage, a batch at a time, while it is in that processor's cache.
#include "runtime/local/pipeline.h"

#include "runtime/local/crew.h"

enum {
    MOST_PIECES = 16 // a task that makes more, as a join may, waits for them to be collected
};

size_t needs_add(Needs *needs, const Expr *formula, const Expr *guard) {
    bool is_slot = formula->kind == EXPR_SLOT;
    guard = is_slot || formula->kind == EXPR_CONSTANT ? NULL : guard;
    // Slots for one column may differ in other ways, and no formula has an odd address.
    const void *key =
        is_slot ? (void *)(2 * formula->index + 1) : formula; // NOLINT(performance-no-int-to-ptr)
    size_t place = needs->formulas.count;
    const size_t *known = map_get(&needs->places, key);
    if (known && needs->guards.items[*known] == guard)
        return *known;
    map_put(needs->arena, &needs->places, key, arena_copy(needs->arena, &place, sizeof place));
    PUSH(needs->arena, needs->formulas, formula);
    PUSH(needs->arena, needs->guards, guard);
    return place;
}

Places needs_add_all(Needs *needs, Exprs formulas, const Expr *guard) {
    Places places = {0};
    for (size_t i = 0; i < formulas.count; i++)
        PUSH(needs->arena, places, needs_add(needs, formulas.items[i], guard));
    return places;
}

Places needs_add_order(Needs *needs, Order order, const Expr *guard) {
    Places places = {0};
    for (size_t i = 0; i < order.count; i++)
        PUSH(needs->arena, places, needs_add(needs, order.items[i].value, guard));
    return places;
}

Places needs_add_outputs(Needs *needs, const Plan *plan) {
    Places places = {0};
    for (size_t i = 0; i < plan->outputs.count; i++) {
        const Expr *output = plan->outputs.items[i].value;
        PUSH(needs->arena, places, output->kind == EXPR_SLOT ? needs_add(needs, output, NULL) : NO_ROW);
    }
    return places;
}

void needs_add_input(Needs *needs, const Plan *input) {
    for (size_t i = 0; i < input->outputs.count; i++) {
        Expr slot = {EXPR_SLOT, input->outputs.items[i].value->type, .index = i};
        needs_add(needs, arena_copy(needs->arena, &slot, sizeof slot), NULL);
    }
}

// The stages between a source and the collector.
typedef struct Route {
    const Node *stage;
    const struct Route *next;
} Route;

typedef struct Work {
    const Route *route;
    const Morsels *morsels; // NULL if the rows have been copied here
    size_t number;
    Table rows;
} Work;

typedef VECTOR(Piece) Pieces;

typedef struct Pipeline {
    Duties duties;
    Node *root;
    Collector *collector;
    Arena *arena;
} Pipeline;

// Rows on their way up a route.
typedef struct Leg {
    Operator *maker; // NULL for the source
    const OperatorKind *kind;
    const Route *route;
    Table rows;
    size_t passed;
} Leg;

// What a thread keeps from one task to the next.
typedef struct Bench {
    Program program; // of the needs
    Arena *scratch;
    Map operators; // by node
    Map readers;   // their states, by `read` function
    VECTOR(Leg) legs;
    VECTOR(Arena *)
    arenas; // two for each leg, so that a union of many files takes no more than one file does
} Bench;

// On any thread.

static Operator *operator_for(Worker *worker, const Node *node) {
    Bench *bench = worker->state;
    Arena *arena = worker->workspace->arena;
    Operator *self = map_get(&bench->operators, node);
    if (self)
        return self;
    self = NEW(arena, Operator);
    *self =
        (Operator){node->plan, node->state, {worker->workspace}, arena_alloc(arena, node->stage->state_size)};
    map_put(arena, &bench->operators, node, self);
    if (node->stage->open)
        node->stage->open(self);
    return self;
}

static Leg *add_leg(Worker *worker, const Route *route) {
    Bench *bench = worker->state;
    Arena *arena = worker->workspace->arena;
    Operator *self = operator_for(worker, route->stage);
    while (bench->arenas.count < 2 * bench->legs.count)
        PUSH(arena, bench->arenas, arena_open_child(arena));
    self->pending = bench->arenas.items[2 * bench->legs.count - 2];
    self->scratch = bench->arenas.items[2 * bench->legs.count - 1];
    PUSH(arena, bench->legs, (Leg){self, route->stage->stage, route->next});
    return &bench->legs.items[bench->legs.count - 1];
}

// With no batch, resumes the operator.
static bool call_operator(Leg *leg, const Table *batch) {
    Operator *self = leg->maker;
    if (batch)
        arena_rewind(self->pending);
    arena_rewind(self->scratch);
    self->ready = (Table){0};
    self->has_more = false;
    bool succeeded = batch ? leg->kind->accept(self, batch) : leg->kind->resume(self);
    leg->rows = self->ready;
    leg->passed = 0;
    return succeeded;
}

// A source's own columns last as long as the task, so only what has been computed is copied.
static bool add_piece(const Collector *collector, Bench *bench, Task *task, const Table *batch, bool lasts) {
    const Needs *needs = &collector->needs;
    Arena *arena = &task->output;
    arena_rewind(bench->scratch);
    if (!program_run(&bench->program, bench->scratch, batch))
        return false;
    Piece piece = {batch_new(arena, needs->formulas.count, batch->length)};
    for (size_t i = 0; i < piece.rows.width; i++) {
        const Expr *formula = needs->formulas.items[i];
        const Expr *condition = needs->guards.items[i];
        Column guard;
        Column column;
        if ((condition && !program_column(&bench->program, condition, NULL, &guard)) ||
            !program_column(&bench->program, formula, condition ? &guard : NULL, &column))
            return false;
        piece.rows.columns[i] =
            lasts && formula->kind == EXPR_SLOT ? column : cells_gather(arena, &column, NULL, batch->length);
    }
    if (collector->keys.count) {
        Table keys = batch_pick(arena, &piece.rows, collector->keys);
        piece.keys = keys_pack(arena, &keys);
    }
    PUSH(arena, *(Pieces *)task->result, piece);
    return true;
}

static bool make_room(Worker *worker, Task *task) {
    if (((Pieces *)task->result)->count < MOST_PIECES)
        return true;
    if (!crew_flush(worker, task))
        return false;
    task->result = NEW(&task->output, Pieces);
    return true;
}

// Takes one step with the leg that is furthest along.
static bool advance(const Pipeline *pipeline, Worker *worker, Task *task) {
    Bench *bench = worker->state;
    Leg *leg = &bench->legs.items[bench->legs.count - 1];
    if (leg->passed == leg->rows.length) {
        if (leg->maker && leg->maker->has_more)
            return context_may_continue(worker->workspace->context) && call_operator(leg, NULL);
        bench->legs.count--;
        return true;
    }
    Table batch =
        batch_range(leg->maker ? leg->maker->scratch : &task->input, &leg->rows, leg->passed, BATCH_ROWS);
    leg->passed += batch.length;
    if (!leg->route)
        return make_room(worker, task) && add_piece(pipeline->collector, bench, task, &batch, !leg->maker);
    return call_operator(add_leg(worker, leg->route), &batch);
}

static bool read_morsel(Worker *worker, Task *task, const Work *work, Table *rows) {
    Bench *bench = worker->state;
    const Morsels *morsels = work->morsels;
    MorselReader reading = {worker->workspace->context, map_get(&bench->readers, morsels->read),
                            worker->workspace->arena, &task->input};
    if (!reading.state) {
        reading.state = arena_alloc(reading.lasting, morsels->state_size);
        map_put(reading.lasting, &bench->readers, morsels->read, reading.state);
    }
    return morsels->read(morsels, work->number, reading, rows);
}

static void produce(Duties *duties, Worker *worker, Task *task) {
    const Pipeline *pipeline = (Pipeline *)duties;
    const Work *work = task->work;
    Bench *bench = worker->state;
    if (!bench->scratch) {
        *bench = (Bench){{worker->workspace}, arena_open_child(worker->workspace->arena)};
        program_add_all(&bench->program, pipeline->collector->needs.formulas);
        program_add_all(&bench->program, pipeline->collector->needs.guards);
    }
    task->result = NEW(&task->output, Pieces);
    Leg first = {.route = work->route, .rows = work->rows};
    if (work->morsels && !read_morsel(worker, task, work, &first.rows))
        return;
    bench->legs.count = 0;
    PUSH(worker->workspace->arena, bench->legs, first);
    while (bench->legs.count && advance(pipeline, worker, task)) {
    }
}

static void absorb(Duties *duties, size_t lane, void *result) {
    Collector *collector = ((Pipeline *)duties)->collector;
    const Pieces *pieces = result;
    for (size_t i = 0; i < pieces->count && !context_failed(&collector->lanes[lane].context); i++)
        collector->absorb(collector, lane, &pieces->items[i]);
}

// On the calling thread.

static bool consume(Duties *duties, size_t number, void *result) {
    (void)number;
    Collector *collector = ((Pipeline *)duties)->collector;
    const Pieces *pieces = result;
    for (size_t i = 0; collector->consume && i < pieces->count; i++) {
        if (!context_may_continue(((Pipeline *)duties)->root->workspace.context) ||
            !collector->consume(collector, &pieces->items[i]))
            return false;
    }
    return true;
}

// Takes one source's rows.
typedef struct Inlet {
    Sink sink;
    const Pipeline *pipeline;
    Crew *crew;
    const Route *route;
    bool is_supplied;
    Task *filling; // reserved, and taking copies of batches until it has enough
} Inlet;

static Task *reserve(const Inlet *inlet, const Morsels *morsels, size_t number) {
    return crew_reserve(inlet->crew, &(Work){inlet->route, morsels, number}, sizeof(Work));
}

static void submit_filled(Inlet *inlet) {
    if (inlet->filling)
        crew_submit(inlet->crew);
    inlet->filling = NULL;
}

static bool spread(Sink *sink, const Morsels *morsels) {
    Inlet *inlet = (Inlet *)sink;
    submit_filled(inlet);
    for (size_t number = 0; number < morsels->count; number++) {
        if (!reserve(inlet, morsels, number))
            return false;
        crew_submit(inlet->crew);
    }
    return crew_drain(inlet->crew);
}

static bool take_batch(Inlet *inlet, const Table *batch) {
    if (batch->length > MORSEL_ROWS) {
        TableMorsels all = morsels_of_table(batch, NULL, batch->length);
        return spread(&inlet->sink, &all.morsels);
    }
    if (!inlet->filling)
        inlet->filling = reserve(inlet, NULL, 0);
    if (!inlet->filling)
        return false;
    Table *rows = &((Work *)inlet->filling->work)->rows;
    batch_append(&inlet->filling->input, rows, batch, NULL, batch->length);
    if (rows->length >= MORSEL_ROWS)
        submit_filled(inlet);
    return true;
}

// A database's statement runs to its end even if no more rows are wanted: to stop it would fail it.
static bool accept(Sink *sink, const Table *batch) {
    Inlet *inlet = (Inlet *)sink;
    const Pipeline *pipeline = inlet->pipeline;
    return take_batch(inlet, batch) || (inlet->is_supplied && pipeline->collector->is_satisfied &&
                                        context_may_continue(pipeline->root->workspace.context));
}

typedef struct Visit {
    Node *node;
    const Route *route;
    bool has_read_inputs;
} Visit;

// A node is released only when no task is left that could use it.
static bool finish_node(const Pipeline *pipeline, Crew *crew, Visit visit) {
    Node *node = visit.node;
    Inlet inlet = {{accept, spread}, pipeline, crew, visit.route, node->inputs.count == 0};
    if (node->emit && !node->emit(node, &inlet.sink))
        return false;
    submit_filled(&inlet);
    if (!crew_drain(crew))
        return false;
    node_release(node);
    return true;
}

static bool lead(Duties *duties, Crew *crew) {
    const Pipeline *pipeline = (Pipeline *)duties;
    Arena *arena = pipeline->arena;
    VECTOR(Visit) visits = {0};
    PUSH(arena, visits, (Visit){pipeline->root});
    while (visits.count) {
        Visit visit = visits.items[--visits.count];
        Node *node = visit.node;
        if (visit.has_read_inputs || (node->emit && !node->stage)) {
            if (!finish_node(pipeline, crew, visit))
                return false;
            continue;
        }
        PUSH(arena, visits, (Visit){node, visit.route, true});
        const Route *route =
            node->stage ? arena_copy(arena, &(Route){node, visit.route}, sizeof(Route)) : visit.route;
        for (size_t i = node->stage ? 1 : node->inputs.count; i-- > 0;)
            PUSH(arena, visits, (Visit){node->inputs.items[i], route});
    }
    return true;
}

bool pipeline_run(Node *node, Collector *collector) {
    Workspace *workspace = node->run->workspace;
    Pipeline pipeline = {
        {lead, .state_size = sizeof(Bench), produce, absorb, consume, collector->lanes,
         collector->lane_count},
        node,
        collector,
        arena_open_child(workspace->arena),
    };
    bool finished = crew_run(workspace->context, node->run->threads, &pipeline.duties);
    arena_close_child(pipeline.arena);
    return (finished || collector->is_satisfied) && !context_failed(workspace->context);
}

typedef struct Storer {
    Collector collector;
    Buffer *buffer;
    Arena *scratch; // only if the rows are to be numbered
} Storer;

static bool store(Collector *collector, const Piece *piece) {
    const Storer *self = (Storer *)collector;
    Table rows = piece->rows;
    if (self->scratch) {
        arena_rewind(self->scratch);
        rows =
            batch_widen(self->scratch, &rows, cells_counting(self->scratch, self->buffer->rows, rows.length));
    }
    return buffer_add(self->buffer, &rows, NULL, rows.length);
}

Buffer *pipeline_store(Node *node, Needs needs, bool numbered, Arena *arena, size_t room) {
    Storer storer = {{needs, store}, buffer_new(node->workspace.context, arena, node->run->spill, room)};
    storer.scratch = numbered ? arena_open_child(storer.buffer->arena) : NULL;
    return pipeline_run(node, &storer.collector) && buffer_finish(storer.buffer) ? storer.buffer : NULL;
}
