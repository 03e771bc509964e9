// A hash join. The right input is kept, and the left streams past it: rows come in the left's order, each
// with its matches in the right's order, and then come a full join's unmatched right rows.
//
// If the right input does not fit, both are numbered and divided by their keys on disk. Each pair of parts is
// joined in memory, and the numbers put the results back in that same order.
#include "runtime/local/pipeline.h"
#include "runtime/local/sorter.h"

enum {
    LEFT,
    RIGHT
};

enum {
    MOST_SPLITS = 8,
    ROW_GROWTH = 3,    // the memory that right rows take, as a multiple of their size in a buffer
    ROW_OVERHEAD = 48, // and the bytes for each in the hash table and its chains
};

// Right rows by key. Any number of threads may probe it.
typedef struct JoinIndex {
    const Plan *plan;
    Table rows;
    KeyTable keys;
    size_t *firsts;       // for each key, its first row; NULL if they have the same number, or no row is read
    size_t *next;         // for each row, the next with its key
    atomic_bool *matched; // for each row; only in a full join
} JoinIndex;

// A batch of left rows on its way past an index.
typedef struct Probe {
    const JoinIndex *index;
    Table rows;
    size_t *matches; // for each, its next right row
    size_t row;      // the one to go on with
} Probe;

// Rows of the two sides that go together.
typedef struct Pairs {
    size_t *rows[2]; // NULL for each left row in turn
    size_t count;
} Pairs;

static void link_rows(Arena *arena, JoinIndex *index) {
    size_t size = index->keys.keys.length * sizeof *index->firsts;
    index->firsts = memset(arena_alloc(arena, size), UINT8_MAX, size);
    for (size_t row = index->rows.length; row-- > 0;) {
        size_t key = index->next[row];
        index->next[row] = index->firsts[key];
        index->firsts[key] = row;
    }
}

// Drops the buffer. NULL on failure.
static JoinIndex *index_rows(const Node *node, Arena *arena, Buffer *right, Places keys) {
    JoinIndex *index = NEW(arena, JoinIndex);
    *index = (JoinIndex){node->plan, .keys = {arena}, .next = NEW_ARRAY(arena, size_t, right->rows)};
    Arena *scratch = arena_open_child(arena);
    for (size_t i = 0; i < right->pages.count; i++) {
        Table page;
        if (!buffer_read(right, i, node->workspace.context, scratch, &page))
            return NULL;
        Table cells = batch_pick(scratch, &page, keys);
        Keys packed = keys_pack(scratch, &cells);
        memcpy(index->next + index->rows.length, keys_add(&index->keys, scratch, &packed, NULL, page.length),
               page.length * sizeof *index->next);
        batch_append(arena, &index->rows, &page, NULL, page.length);
    }
    arena_close_child(scratch);
    buffer_drop(right);
    if (index->rows.length == 0)
        index->rows = operator_empty_table(arena, node->plan->inputs.items[RIGHT]);
    bool only_tests = node->plan->join == JOIN_SEMI || node->plan->join == JOIN_ANTI;
    if (index->keys.keys.length < index->rows.length && !only_tests)
        link_rows(arena, index);
    if (node->plan->join == JOIN_FULL)
        index->matched = NEW_ARRAY(arena, atomic_bool, index->rows.length);
    return index;
}

static Probe probe_start(Arena *arena, const JoinIndex *index, const Table *rows, const Table *keys) {
    Keys packed = keys_pack(arena, keys);
    size_t *matches = keys_find(&index->keys, arena, &packed, NULL, rows->length);
    for (size_t row = 0; index->firsts && row < rows->length; row++)
        matches[row] = matches[row] == NO_ROW ? NO_ROW : index->firsts[matches[row]];
    return (Probe){index, *rows, matches};
}

// No left row comes out more than once.
static Pairs pair_all(Arena *arena, Probe *probe) {
    size_t length = probe->rows.length;
    Pairs pairs = {{NULL, probe->matches}, length};
    probe->row = length;
    JoinKind kind = probe->index->plan->join;
    if (kind == JOIN_LEFT || kind == JOIN_FULL)
        return pairs;
    size_t *left = NEW_ARRAY(arena, size_t, length);
    size_t count = 0;
    for (size_t row = 0; row < length; row++) {
        size_t match = probe->matches[row];
        left[count] = row;
        probe->matches[count] = match;
        count += (match == NO_ROW) == (kind == JOIN_ANTI);
    }
    return (Pairs){{count < length ? left : NULL, probe->matches}, count};
}

static Pairs pair_some(Arena *arena, Probe *probe) {
    bool keeps_unmatched = probe->index->plan->join != JOIN_INNER;
    Pairs pairs = {{NEW_ARRAY(arena, size_t, BATCH_ROWS), NEW_ARRAY(arena, size_t, BATCH_ROWS)}};
    while (probe->row < probe->rows.length && pairs.count < BATCH_ROWS) {
        size_t *match = &probe->matches[probe->row];
        pairs.rows[LEFT][pairs.count] = probe->row;
        pairs.rows[RIGHT][pairs.count] = *match;
        pairs.count += *match != NO_ROW || keeps_unmatched;
        if (*match != NO_ROW)
            *match = probe->index->next[*match];
        probe->row += *match == NO_ROW;
    }
    return pairs;
}

static Pairs probe_next(Arena *arena, Probe *probe) {
    Pairs pairs = probe->index->firsts ? pair_some(arena, probe) : pair_all(arena, probe);
    for (size_t i = 0; probe->index->matched && i < pairs.count; i++) {
        if (pairs.rows[RIGHT][i] != NO_ROW)
            atomic_store_explicit(&probe->index->matched[pairs.rows[RIGHT][i]], true, memory_order_relaxed);
    }
    return pairs;
}

static Column gather_side(Arena *arena, const Column *column, Pairs pairs, size_t side) {
    return pairs.rows[side] ? cells_gather(arena, column, pairs.rows[side], pairs.count) : *column;
}

static Table gather_pairs(Arena *arena, const JoinIndex *index, const Table *left, Pairs pairs) {
    const Table *sides[] = {left, &index->rows};
    Table table = batch_new(arena, index->plan->outputs.count, pairs.count);
    for (size_t i = 0; i < table.width; i++) {
        const Expr *slot = index->plan->outputs.items[i].value;
        table.columns[i] = gather_side(arena, &sides[slot->input]->columns[slot->index], pairs, slot->input);
    }
    return table;
}

// The unmatched right rows among a batch of them from `first`, as the join's outputs.
static Table gather_unmatched(Arena *arena, const JoinIndex *index, size_t first, Pairs *pairs) {
    size_t end = index->rows.length - first < BATCH_ROWS ? index->rows.length : first + BATCH_ROWS;
    *pairs = (Pairs){{NEW_ARRAY(arena, size_t, end - first), NEW_ARRAY(arena, size_t, end - first)}};
    for (size_t row = first; row < end; row++) {
        pairs->rows[LEFT][pairs->count] = NO_ROW;
        pairs->rows[RIGHT][pairs->count] = row;
        pairs->count += !atomic_load_explicit(&index->matched[row], memory_order_relaxed);
    }
    Table none = operator_empty_table(arena, index->plan->inputs.items[LEFT]);
    return gather_pairs(arena, index, &none, *pairs);
}

// In memory, the join is a stage.

static void probe_open(Operator *self) {
    program_add_all(&self->program, self->plan->keys);
}

static bool probe_resume(Operator *self) {
    Probe *probe = self->state;
    self->ready = gather_pairs(self->scratch, probe->index, &probe->rows, probe_next(self->scratch, probe));
    self->has_more = probe->row < probe->rows.length;
    return true;
}

static bool probe_accept(Operator *self, const Table *batch) {
    Table keys;
    if (!program_run(&self->program, self->scratch, batch) ||
        !program_table(&self->program, self->plan->keys, &keys))
        return false;
    *(Probe *)self->state = probe_start(self->pending, self->shared, batch, &keys);
    return probe_resume(self);
}

static const OperatorKind probe_operator = {sizeof(Probe), probe_open, probe_accept, probe_resume};

static bool emit_unmatched(Node *node, Sink *sink) {
    const JoinIndex *index = node->state;
    Arena *scratch = arena_open_child(node->workspace.arena);
    for (size_t first = 0; first < index->rows.length; first += BATCH_ROWS) {
        arena_rewind(scratch);
        Pairs pairs;
        Table rows = gather_unmatched(scratch, index, first, &pairs);
        if (!sink->accept(sink, &rows))
            return false;
    }
    return true;
}

// On disk.

typedef struct Joining {
    Node *node;
    Places keys[2];
    size_t share;
    size_t left_count; // the unmatched right rows are numbered from here
    Sorter *sorter;
} Joining;

static bool fits(const Joining *joining, const Buffer *right) {
    return right->size * ROW_GROWTH + right->rows * ROW_OVERHEAD <= joining->share;
}

static bool join_page(const Joining *joining, const JoinIndex *index, const Table *page, Arena *arena) {
    Table keys = batch_pick(arena, page, joining->keys[LEFT]);
    Probe probe = probe_start(arena, index, page, &keys);
    Arena *scratch = arena_open_child(arena);
    while (probe.row < page->length) {
        arena_rewind(scratch);
        Pairs pairs = probe_next(scratch, &probe);
        Table rows = gather_pairs(scratch, index, page, pairs);
        rows =
            batch_widen(scratch, &rows, gather_side(scratch, &page->columns[page->width - 1], pairs, LEFT));
        if (!context_may_continue(joining->node->workspace.context) || !sorter_add(joining->sorter, &rows))
            return false;
    }
    return true;
}

static bool add_unmatched(const Joining *joining, const JoinIndex *index, size_t first, Arena *scratch) {
    arena_rewind(scratch);
    Pairs pairs;
    Table rows = gather_unmatched(scratch, index, first, &pairs);
    Column numbers = gather_side(scratch, &index->rows.columns[index->rows.width - 1], pairs, RIGHT);
    for (size_t i = 0; i < numbers.length; i++)
        numbers.integers[i] += (int64_t)joining->left_count;
    rows = batch_widen(scratch, &rows, numbers);
    return sorter_add(joining->sorter, &rows);
}

static bool join_in_memory(const Joining *joining, Buffer *left, Buffer *right) {
    const Workspace *workspace = &joining->node->workspace;
    Arena *arena = arena_open_child(workspace->arena);
    Arena *scratch = arena_open_child(arena);
    const JoinIndex *index = index_rows(joining->node, arena, right, joining->keys[RIGHT]);
    bool ok = index;
    Table page;
    for (size_t i = 0; ok && i < left->pages.count; i++)
        ok = buffer_read(left, i, workspace->context, scratch, &page) &&
             join_page(joining, index, &page, scratch);
    for (size_t first = 0; ok && index->matched && first < index->rows.length; first += BATCH_ROWS)
        ok = add_unmatched(joining, index, first, scratch);
    buffer_drop(left);
    arena_close_child(arena);
    return ok;
}

// A part that got all the right rows is taken to have one key, and so cannot be divided.
static bool join_buffers(const Joining *joining, Buffer *left, Buffer *right, size_t splits) {
    if (splits == MOST_SPLITS || fits(joining, right))
        return join_in_memory(joining, left, right);
    const Workspace *workspace = &joining->node->workspace;
    Buffer *lefts[BUFFER_PARTS];
    Buffer *rights[BUFFER_PARTS];
    bool ok =
        buffer_split(right, joining->keys[RIGHT], splits + 1, workspace->context, workspace->arena, rights) &&
        buffer_split(left, joining->keys[LEFT], splits + 1, workspace->context, workspace->arena, lefts);
    for (size_t i = 0; ok && i < BUFFER_PARTS; i++)
        ok = join_buffers(joining, lefts[i], rights[i],
                          rights[i]->rows == right->rows ? MOST_SPLITS : splits + 1);
    return ok;
}

// Keeps an input's columns, then its keys, and then its rows' numbers if they may be needed.
static Buffer *store_side(Joining *joining, size_t side, size_t room) {
    const Node *node = joining->node;
    const Plan *plan = node->plan;
    Needs needs = {node->workspace.arena};
    needs_add_input(&needs, plan->inputs.items[side]);
    joining->keys[side] = needs_add_all(&needs, side == LEFT ? plan->keys : plan->right_keys, NULL);
    return pipeline_store(node->inputs.items[side], needs, side == LEFT || plan->join == JOIN_FULL,
                          needs.arena, room);
}

static bool join_on_disk(Joining *joining, Buffer *right) {
    Buffer *left = store_side(joining, LEFT, 0);
    if (!left)
        return false;
    // The other half is for the results.
    joining->share /= 2;
    joining->left_count = left->rows;
    joining->sorter = sorter_of_numbered(joining->node);
    return join_buffers(joining, left, right, 0) && sorter_finish(joining->sorter);
}

bool join_ready(Node *node) {
    Joining joining = {node, .share = node_share(node)};
    Buffer *right = store_side(&joining, RIGHT, joining.share / ROW_GROWTH);
    if (!right)
        return false;
    if (node->plan->keys.count && !fits(&joining, right))
        return join_on_disk(&joining, right);
    node->state = index_rows(node, node->workspace.arena, right, joining.keys[RIGHT]);
    node->stage = &probe_operator;
    node->emit = node->plan->join == JOIN_FULL ? emit_unmatched : NULL;
    node_hold(node, node->workspace.arena->size);
    return node->state;
}
