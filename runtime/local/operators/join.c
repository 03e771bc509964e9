// A hash join. The right input is kept, and the left streams past it: rows come in the left's order, each
// with its matches in the right's order, and then come a full join's unmatched right rows.
#include "runtime/local/keys.h"
#include "runtime/local/operator.h"

enum {
    LEFT,
    RIGHT
};

// The right rows that share a key.
typedef struct Chain {
    size_t first;
    size_t last;
    bool matched;
} Chain;

typedef struct Join {
    Program right_program;
    Table sides[2]; // the current left batch, and all right rows
    KeyTable keys;
    VECTOR(Chain) chains;
    VECTOR(size_t) next; // for each right row, the one after it in its chain
    const size_t *found; // for each left row, its chain
    size_t row;          // the left row to go on with
    size_t match;        // its next right row; NO_ROW before the first
} Join;

typedef VECTOR(size_t) RowList;

static void join_open(Operator *self) {
    Join *join = self->state;
    join->right_program = (Program){self->program.workspace};
    join->keys.arena = self->arena;
    for (size_t side = LEFT; side <= RIGHT; side++)
        join->sides[side] = operator_empty_table(self->arena, self->plan->inputs.items[side]);
    program_add_all(&self->program, self->plan->keys);
    program_add_all(&join->right_program, self->plan->right_keys);
}

static bool build(Operator *self, const Table *batch) {
    Join *join = self->state;
    Table keys;
    if (!program_run(&join->right_program, self->scratch, batch) ||
        !program_table(&join->right_program, self->plan->right_keys, &keys))
        return false;
    const size_t *chains = keys_add(&join->keys, self->scratch, &keys);
    for (size_t i = 0; i < batch->length; i++) {
        size_t row = join->next.count;
        PUSH(self->arena, join->next, NO_ROW);
        if (chains[i] == join->chains.count) {
            PUSH(self->arena, join->chains, (Chain){row, row});
        } else {
            Chain *chain = &join->chains.items[chains[i]];
            join->next.items[chain->last] = row;
            chain->last = row;
        }
    }
    batch_keep(self->arena, &join->sides[RIGHT], batch);
    return true;
}

static bool join_accept(Operator *self, const Table *batch) {
    Join *join = self->state;
    if (self->input == RIGHT)
        return build(self, batch);
    Table keys;
    if (!program_run(&self->program, self->scratch, batch) ||
        !program_table(&self->program, self->plan->keys, &keys))
        return false;
    join->sides[LEFT] = *batch;
    join->found = keys_find(&join->keys, self->pending, &keys);
    join->row = 0;
    join->match = NO_ROW;
    self->has_more = true;
    return true;
}

static void emit_pairs(Operator *self, const RowList pairs[2]) {
    const Join *join = self->state;
    self->ready = batch_new(self->scratch, self->plan->outputs.count, pairs[LEFT].count);
    for (size_t i = 0; i < self->ready.width; i++) {
        const Expr *slot = self->plan->outputs.items[i].value;
        const Column *column = &join->sides[slot->input].columns[slot->index];
        self->ready.columns[i] =
            cells_gather(self->scratch, column, pairs[slot->input].items, self->ready.length);
    }
}

static bool join_resume(Operator *self) {
    Join *join = self->state;
    RowList pairs[2] = {{0}};
    while (join->row < join->sides[LEFT].length && pairs[LEFT].count < BATCH_ROWS) {
        if (join->match == NO_ROW && join->found[join->row] != NO_ROW) {
            Chain *chain = &join->chains.items[join->found[join->row]];
            chain->matched = true;
            join->match = chain->first;
        }
        JoinKind kind = self->plan->join;
        if (join->match != NO_ROW ? kind != JOIN_ANTI : kind != JOIN_INNER && kind != JOIN_SEMI) {
            PUSH(self->scratch, pairs[LEFT], join->row);
            PUSH(self->scratch, pairs[RIGHT], join->match);
        }
        if (join->match != NO_ROW)
            join->match = kind == JOIN_SEMI || kind == JOIN_ANTI ? NO_ROW : join->next.items[join->match];
        if (join->match == NO_ROW)
            join->row++;
    }
    emit_pairs(self, pairs);
    self->has_more = join->row < join->sides[LEFT].length;
    return true;
}

static bool join_finish(Operator *self) {
    Join *join = self->state;
    if (self->input == RIGHT || self->plan->join != JOIN_FULL)
        return true;
    bool *unmatched = NEW_ARRAY(self->scratch, bool, join->next.count);
    for (size_t i = 0; i < join->chains.count; i++) {
        Chain chain = join->chains.items[i];
        for (size_t row = chain.first; !chain.matched && row != NO_ROW; row = join->next.items[row])
            unmatched[row] = true;
    }
    RowList pairs[2] = {{0}};
    for (size_t row = 0; row < join->next.count; row++) {
        if (unmatched[row]) {
            PUSH(self->scratch, pairs[LEFT], NO_ROW);
            PUSH(self->scratch, pairs[RIGHT], row);
        }
    }
    join->sides[LEFT] = operator_empty_table(self->scratch, self->plan->inputs.items[LEFT]);
    emit_pairs(self, pairs);
    return true;
}

const OperatorKind join_operator = {sizeof(Join), join_open,   join_accept,
                                    join_finish,  join_resume, .reads_backwards = true};
