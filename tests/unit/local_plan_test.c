// Plan nodes in the local executor, and the graphs that they form.
#include "runtime/local/cells.h"
#include "tests/unit/local_support.h"

// Both inputs have a key and a row number. The outputs are the two numbers.
static void check_join(Fixture *fixture, JoinKind kind, bool keyed, Plan *left, Plan *right) {
    Ir *ir = fixture->ir;
    Plan *plan =
        node_over(fixture, PLAN_JOIN, left, EXPRS(slot(fixture, left, 1), ir_slot(ir, 1, 1, TYPE_INT, true)));
    PUSH(fixture->arena, plan->inputs, right);
    plan->join = kind;
    if (keyed) {
        PUSH(fixture->arena, plan->keys, slot(fixture, left, 0));
        PUSH(fixture->arena, plan->right_keys, ir_slot(ir, 1, 0, TYPE_INT, true));
    }
    const Column *left_keys = run(fixture, left).columns;
    const Column *right_keys = run(fixture, right).columns;
    Column expected[] = {{TYPE_INT}, {TYPE_INT}};
    bool *matched = NEW_ARRAY(fixture->arena, bool, right_keys->length);
    for (size_t i = 0; i < left_keys->length; i++) {
        size_t before = expected->length;
        for (size_t j = 0; j < right_keys->length; j++) {
            if (keyed && datum_compare(cell(left_keys, i), cell(right_keys, j)) != 0)
                continue;
            matched[j] = true;
            column_append(fixture->arena, &expected[0], datum_int((int64_t)i));
            column_append(fixture->arena, &expected[1], datum_int((int64_t)j));
        }
        if (expected->length == before && kind != JOIN_INNER) {
            column_append(fixture->arena, &expected[0], datum_int((int64_t)i));
            column_append(fixture->arena, &expected[1], datum_missing(TYPE_INT));
        }
    }
    for (size_t j = 0; j < right_keys->length && kind == JOIN_FULL; j++) {
        if (!matched[j]) {
            column_append(fixture->arena, &expected[0], datum_missing(TYPE_INT));
            column_append(fixture->arena, &expected[1], datum_int((int64_t)j));
        }
    }
    Table found = run(fixture, plan);
    assert_true(column_equal(&found.columns[0], &expected[0]));
    assert_true(column_equal(&found.columns[1], &expected[1]));
}

static Plan *numbered_keys(Fixture *fixture, size_t length, int64_t limit) {
    return ROWS(fixture, random_column(fixture, length, limit), counting_column(fixture, length));
}

static void joins_match_nested_loops(void **state) {
    Fixture *fixture = *state;
    const size_t lengths[][2] = {{0, 9}, {9, 0}, {40, 70}, {BATCH_ROWS + 9, 12}, {5, BATCH_ROWS + 9}};
    for (JoinKind kind = JOIN_INNER; kind <= JOIN_FULL; kind++) {
        for (size_t i = 0; i < COUNT_OF(lengths); i++) {
            Plan *left = numbered_keys(fixture, lengths[i][0], 20);
            Plan *right = numbered_keys(fixture, lengths[i][1], 30);
            check_join(fixture, kind, true, left, right);
            check_join(fixture, kind, false, left, right);
        }
        Plan *shared = numbered_keys(fixture, 100, 20);
        check_join(fixture, kind, true, shared, shared);
    }
}

static void sorts_are_stable_and_limits_cut_them(void **state) {
    Fixture *fixture = *state;
    size_t length = 3 * BATCH_ROWS + 5;
    for (int trial = 0; trial < 12; trial++) {
        Plan *rows = numbered_keys(fixture, length, 500);
        const Expr *number = IR(fixture->ir, SUBTRACT, slot(fixture, rows, 0), ir_int(fixture->ir, 250));
        const Expr *keys[] = {number, IR(fixture->ir, TO_FLOAT, number), IR(fixture->ir, TO_TEXT, number)};
        Plan *keyed = node_over(fixture, PLAN_PROJECT, rows, EXPRS(keys[trial / 4], slot(fixture, rows, 1)));
        Plan *plan =
            node_over(fixture, PLAN_SORT, keyed, EXPRS(slot(fixture, keyed, 0), slot(fixture, keyed, 1)));
        SortKey key = {slot(fixture, keyed, 0), trial & 1, trial & 2};
        PUSH(fixture->arena, plan->order, key);
        Table sorted = run(fixture, plan);
        assert_int_equal(sorted.length, length);
        const int64_t *origins = sorted.columns[1].integers;
        for (size_t row = 1; row < length; row++) {
            Datum a = cell(sorted.columns, row - 1);
            Datum b = cell(sorted.columns, row);
            int order = datum_compare(a, b);
            bool reversed = a.missing || b.missing ? key.missing_first : key.descending;
            assert_true(order ? (order > 0) == reversed : origins[row - 1] < origins[row]);
        }
        plan->kind = PLAN_LIMIT;
        plan->offset = random_below(fixture, 50);
        plan->count = 1 + random_below(fixture, 3000);
        Table top = run(fixture, plan);
        assert_int_equal(top.length, plan->count);
        assert_memory_equal(top.columns[1].integers, origins + plan->offset, top.length * sizeof *origins);
    }
}

static void unnesting_keeps_a_row_for_a_missing_list(void **state) {
    Fixture *fixture = *state;
    Plan *rows = ROWS(fixture, COLUMN(fixture, TYPE_TEXT, datum_text(STR("a b")), datum_missing(TYPE_TEXT),
                                      datum_text(STR("c"))));
    const Expr element = {.kind = EXPR_FIELD, .type = TYPE_TEXT, .nullable = true};
    const Expr position = {.kind = EXPR_POSITION, .type = TYPE_INT, .nullable = true};
    Plan *plan = node_over(fixture, PLAN_UNNEST, rows, EXPRS(&element, &position));
    plan->list = IR(fixture->ir, SPLIT, slot(fixture, rows, 0), ir_text(fixture->ir, STR(" ")));
    Table found = run(fixture, plan);
    assert_string_equal(spell(fixture, &found.columns[0]), "a b NULL c");
    assert_string_equal(spell(fixture, &found.columns[1]), "0 1 NULL 0");
}

static void a_long_chain_needs_no_stack(void **state) {
    Fixture *fixture = *state;
    Plan *plan = ROWS(fixture, counting_column(fixture, 3));
    const Expr *next = IR(fixture->ir, ADD, slot(fixture, plan, 0), ir_int(fixture->ir, 1));
    for (int i = 0; i < 5000; i++)
        plan = node_over(fixture, PLAN_PROJECT, plan, EXPRS(next));
    assert_string_equal(spell(fixture, run(fixture, plan).columns), "5000 5001 5002");
}

typedef struct CountingSupplier {
    Supplier supplier;
    const Plan *node;
    Table rows;
    int calls;
} CountingSupplier;

static bool supplies(Supplier *supplier, const Plan *node) {
    return node == ((CountingSupplier *)supplier)->node;
}

static bool supply(Supplier *supplier, const Plan *node, Sink *sink) {
    (void)node;
    CountingSupplier *self = (CountingSupplier *)supplier;
    self->calls++;
    return sink->accept(sink, &self->rows);
}

static void a_shared_node_runs_once_and_a_union_keeps_its_order(void **state) {
    Fixture *fixture = *state;
    Column numbers = counting_column(fixture, 2 * BATCH_ROWS + 1);
    Plan *scan = ROWS(fixture, (Column){TYPE_INT});
    scan->kind = PLAN_SCAN;
    Exprs outputs = EXPRS(slot(fixture, scan, 0));
    Plan *last = node_over(fixture, PLAN_FILTER, scan, outputs);
    last->condition = IR(fixture->ir, GREATER, outputs.items[0], ir_int(fixture->ir, 4094));
    Plan *middle = node_over(fixture, PLAN_LIMIT, scan, outputs);
    middle->offset = 2047;
    middle->count = 2;
    Plan *both = node_over(fixture, PLAN_UNION, last, outputs);
    PUSH(fixture->arena, both->inputs, middle);
    CountingSupplier supplier = {{supplies, supply}, scan, {&numbers, 1, numbers.length}};
    Table found;
    assert_true(local_run(fixture->ir, both, &supplier.supplier, fixture->arena, &found));
    assert_string_equal(spell(fixture, found.columns), "4095 4096 2047 2048");
    assert_int_equal(supplier.calls, 1);
}

typedef struct CancellingSink {
    Sink sink;
    Context *context;
    int batches;
} CancellingSink;

static bool accept_and_cancel(Sink *sink, const Table *batch) {
    CancellingSink *self = (CancellingSink *)sink;
    assert_int_equal(batch->length, BATCH_ROWS);
    self->batches++;
    self->context->cancelled = true;
    return true;
}

static void cancelling_stops_at_the_next_batch(void **state) {
    Fixture *fixture = *state;
    CancellingSink sink = {{accept_and_cancel}, &fixture->context};
    assert_false(
        local_stream(fixture->ir, numbered_keys(fixture, 3 * (size_t)BATCH_ROWS, 5), NULL, &sink.sink));
    assert_int_equal(fixture->context.error.status, STATUS_CANCELLED);
    assert_int_equal(sink.batches, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(joins_match_nested_loops),
        TEST(sorts_are_stable_and_limits_cut_them),
        TEST(unnesting_keeps_a_row_for_a_missing_list),
        TEST(a_long_chain_needs_no_stack),
        TEST(a_shared_node_runs_once_and_a_union_keeps_its_order),
        TEST(cancelling_stops_at_the_next_batch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
