// The operators that keep no rows from one batch to the next.
#include "runtime/local/operator.h"

Table operator_empty_table(Arena *arena, const Plan *plan) {
    Table table = batch_new(arena, plan->outputs.count, 0);
    for (size_t i = 0; i < table.width; i++)
        table.columns[i].type = plan->outputs.items[i].value->type;
    return table;
}

// Makes `count` rows ready. Outputs that are slots take those `rows` of `input`, or all if `rows` is NULL;
// the caller fills in the others.
static void operator_emit(Operator *self, const Table *input, const size_t *rows, size_t count) {
    self->ready = batch_new(self->scratch, self->plan->outputs.count, count);
    for (size_t i = 0; i < self->ready.width && count; i++) {
        const Expr *output = self->plan->outputs.items[i].value;
        if (output->kind != EXPR_SLOT)
            continue;
        const Column *column = &input->columns[output->index];
        self->ready.columns[i] = rows ? cells_gather(self->scratch, column, rows, count) : *column;
    }
}

static void project_open(Operator *self) {
    for (size_t i = 0; i < self->plan->outputs.count; i++)
        program_add(&self->program, self->plan->outputs.items[i].value);
}

static bool project_accept(Operator *self, const Table *batch) {
    if (!program_run(&self->program, self->scratch, batch))
        return false;
    self->ready = batch_new(self->scratch, self->plan->outputs.count, batch->length);
    for (size_t i = 0; i < self->ready.width; i++) {
        if (!program_column(&self->program, self->plan->outputs.items[i].value, NULL,
                            &self->ready.columns[i]))
            return false;
    }
    return true;
}

const OperatorKind project_operator = {.open = project_open, .accept = project_accept};

static void filter_open(Operator *self) {
    program_add(&self->program, self->plan->condition);
}

static bool filter_accept(Operator *self, const Table *batch) {
    Column condition;
    if (!program_run(&self->program, self->scratch, batch) ||
        !program_column(&self->program, self->plan->condition, NULL, &condition))
        return false;
    size_t *rows = NEW_ARRAY(self->scratch, size_t, batch->length);
    size_t count = 0;
    for (size_t row = 0; row < batch->length; row++) {
        rows[count] = row;
        count += condition.booleans[row];
    }
    operator_emit(self, batch, count == batch->length ? NULL : rows, count);
    return true;
}

const OperatorKind filter_operator = {.open = filter_open, .accept = filter_accept};

typedef struct Unnest {
    Table batch;
    Column lists;
    size_t row;
    int64_t position; // in that row's list
} Unnest;

static void unnest_open(Operator *self) {
    program_add(&self->program, self->plan->list);
}

static void emit_elements(Operator *self, const size_t *rows, const size_t *elements, size_t count) {
    const Unnest *unnest = self->state;
    const Column none = {type_element(unnest->lists.type)};
    operator_emit(self, &unnest->batch, rows, count);
    for (size_t i = 0; i < self->ready.width; i++) {
        const Expr *output = self->plan->outputs.items[i].value;
        Column *column = &self->ready.columns[i];
        if (output->kind == EXPR_FIELD) {
            *column = cells_gather(self->scratch, unnest->lists.elements ? unnest->lists.elements : &none,
                                   elements, count);
        } else if (output->kind == EXPR_POSITION) {
            *column = cells_new(self->scratch, output->type, count);
            for (size_t at = 0; at < count; at++) {
                if (elements[at] != NO_ROW)
                    column->integers[at] = (int64_t)elements[at] - unnest->lists.offsets[rows[at]];
                else if (output->nullable)
                    cells_set_missing(self->scratch, column, at);
            }
        }
    }
}

static bool unnest_resume(Operator *self) {
    Unnest *unnest = self->state;
    VECTOR(size_t) rows = {0};
    VECTOR(size_t) elements = {0};
    while (unnest->row < unnest->batch.length && rows.count < BATCH_ROWS) {
        int64_t element = unnest->lists.offsets[unnest->row] + unnest->position++;
        int64_t end = unnest->lists.offsets[unnest->row + 1];
        PUSH(self->scratch, rows, unnest->row);
        PUSH(self->scratch, elements, element < end ? (size_t)element : NO_ROW);
        if (element + 1 >= end) {
            unnest->row++;
            unnest->position = 0;
        }
    }
    emit_elements(self, rows.items, elements.items, rows.count);
    self->has_more = unnest->row < unnest->batch.length;
    return true;
}

static bool unnest_accept(Operator *self, const Table *batch) {
    Unnest *unnest = self->state;
    *unnest = (Unnest){*batch};
    self->has_more = true;
    return program_run(&self->program, self->pending, batch) &&
           program_column(&self->program, self->plan->list, NULL, &unnest->lists);
}

const OperatorKind unnest_operator = {sizeof(Unnest), unnest_open, unnest_accept, unnest_resume};
