// What the local executor's tests share: a context for each test, and short ways to spell plans.
#pragma once

#include "runtime/local/local.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// cmocka has a `fail` of its own.
#undef fail
#include <cmocka.h>

typedef struct Fixture {
    Context context;
    Arena *arena;
    Ir *ir;
    uint64_t random;
} Fixture;

static inline int fixture_open(void **state) {
    Fixture *fixture = calloc(1, sizeof *fixture);
    if (!fixture)
        return -1;
    context_init(&fixture->context);
    fixture->arena = &fixture->context.arena;
    fixture->ir = ir_new(&fixture->context);
    fixture->random = 1;
    *state = fixture;
    return 0;
}

static inline int fixture_close(void **state) {
    context_free(&((Fixture *)*state)->context);
    free(*state);
    return 0;
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, fixture_open, fixture_close)

static inline int64_t random_below(Fixture *fixture, int64_t limit) {
    fixture->random = fixture->random * 6364136223846793005U + 1442695040888963407U;
    return (int64_t)(fixture->random >> 33) % limit;
}

// Integers below `limit`, an eighth of them missing.
static inline Column random_column(Fixture *fixture, size_t length, int64_t limit) {
    Column column = {TYPE_INT};
    for (size_t i = 0; i < length; i++) {
        Datum value = datum_int(random_below(fixture, limit));
        value.missing = random_below(fixture, 8) == 0;
        column_append(fixture->arena, &column, value);
    }
    return column;
}

static inline Column counting_column(Fixture *fixture, size_t length) {
    Column column = {TYPE_INT};
    for (size_t i = 0; i < length; i++)
        column_append(fixture->arena, &column, datum_int((int64_t)i));
    return column;
}

static inline Column column_of(Fixture *fixture, Type type, const Datum *values, size_t count) {
    Column column = {type};
    for (size_t i = 0; i < count; i++)
        column_append(fixture->arena, &column, values[i]);
    return column;
}

#define COLUMN(fixture, type, ...)                                                                           \
    column_of(fixture, type, (Datum[]){__VA_ARGS__}, COUNT_OF(((Datum[]){__VA_ARGS__})))

static inline Plan *rows_of(Fixture *fixture, const Column *columns, size_t width) {
    Table *table = NEW(fixture->arena, Table);
    *table = (Table){arena_copy(fixture->arena, columns, width * sizeof *columns), width, columns[0].length};
    Plan plan = plan_of_table(fixture->ir, fixture->arena, table);
    return arena_copy(fixture->arena, &plan, sizeof plan);
}

#define ROWS(fixture, ...) rows_of(fixture, (Column[]){__VA_ARGS__}, COUNT_OF(((Column[]){__VA_ARGS__})))

static inline const Expr *slot(Fixture *fixture, const Plan *input, size_t index) {
    return ir_slot(fixture->ir, 0, index, input->outputs.items[index].value->type, true);
}

static inline Plan *node_over(Fixture *fixture, PlanKind kind, Plan *input, Exprs outputs) {
    Plan *plan = NEW(fixture->arena, Plan);
    plan->kind = kind;
    PUSH(fixture->arena, plan->inputs, input);
    for (size_t i = 0; i < outputs.count; i++)
        PUSH(fixture->arena, plan->outputs, (Output){outputs.items[i]});
    return plan;
}

static inline Table run(Fixture *fixture, const Plan *plan) {
    Table table;
    if (!local_run(fixture->ir, plan, NULL, fixture->arena, &table))
        fail_msg("%s", fixture->context.error.message);
    return table;
}

static inline void assert_raises(Fixture *fixture, const Plan *plan, const char *exception) {
    Table table;
    assert_false(local_run(fixture->ir, plan, NULL, fixture->arena, &table));
    assert_int_equal(fixture->context.error.status, STATUS_RAISED);
    assert_string_equal(fixture->context.error.exception, exception);
    context_clear_error(&fixture->context);
}

static inline Datum cell(const Column *column, size_t row) {
    return column_get(NULL, column, row);
}

// The cells as Python prints them, with a space between.
static inline const char *spell(Fixture *fixture, const Column *column) {
    Text text = {fixture->arena};
    for (size_t row = 0; row < column->length; row++) {
        text_add(&text, row ? " " : "");
        datum_print(&text, column_get(fixture->arena, column, row));
    }
    return text_str(&text).bytes;
}
