// A context and a small table, for the tests of the IR and of the planner.
#pragma once

#include "compiler/ir/plan.h"

#include <stdlib.h>

// cmocka has a `fail` of its own.
#undef fail
#include <cmocka.h>

typedef struct Fixture {
    Context context;
    Arena *arena;
    Ir *ir;
    Source source;
    const Rel *scan;
    const Expr *id;    // INT, never missing
    const Expr *count; // INT
    const Expr *price; // FLOAT
    const Expr *name;  // TEXT
} Fixture;

static inline int fixture_open(void **state) {
    static const Field fields[] = {
        {{"id", 2}, TYPE_INT},
        {{"count", 5}, TYPE_INT, .nullable = true},
        {{"price", 5}, TYPE_FLOAT, .nullable = true},
        {{"name", 4}, TYPE_TEXT, .nullable = true},
    };
    Fixture *f = malloc(sizeof *f);
    if (!f)
        return -1;
    context_init(&f->context);
    f->arena = &f->context.arena;
    f->ir = ir_new(&f->context);
    f->source = (Source){.table.name = STR("items"), .fields = {(Field *)fields, COUNT_OF(fields)}};
    f->scan = ir_scan(f->ir, &f->source);
    f->id = ir_field(f->ir, f->scan, 0);
    f->count = ir_field(f->ir, f->scan, 1);
    f->price = ir_field(f->ir, f->scan, 2);
    f->name = ir_field(f->ir, f->scan, 3);
    *state = f;
    return 0;
}

// Fails a test that leaves an error behind.
static inline int fixture_close(void **state) {
    Fixture *f = *state;
    bool failed = context_failed(&f->context);
    if (failed)
        print_error("%s\n", f->context.error.message);
    context_free(&f->context);
    free(f);
    return failed;
}

#define FIXTURE_TEST(test) cmocka_unit_test_setup_teardown(test, fixture_open, fixture_close)
#define BY(expr) ((Order){(SortKey[]){{expr}}, 1})

static inline void expect_error(Fixture *f, Status status, const char *part) {
    assert_int_equal(f->context.error.status, status);
    assert_true(str_find(str_of(f->context.error.message), str_of(part), 0) >= 0);
    context_clear_error(&f->context);
}

// A fold of all of `rows`, as a question.
static inline const Expr *overall(Fixture *f, const Rel *rows, FoldKind kind, const Expr *value) {
    const Rel *group = ir_group(f->ir, rows, NO_EXPRS);
    return ir_question(f->ir, group, ir_aggregate(f->ir, group, (Fold){kind, EXPRS(value)}));
}

// A fold of the rows that share this row's `key`, as a lookup.
static inline const Expr *per_key(Fixture *f, const Rel *rows, const Expr *key, FoldKind kind,
                                  const Expr *value) {
    const Rel *group = ir_group(f->ir, rows, EXPRS(key));
    const Expr *aggregate = ir_aggregate(f->ir, group, (Fold){kind, EXPRS(value)});
    return ir_lookup(f->ir, group, EXPRS(ir_group_key(f->ir, group, 0)), aggregate, EXPRS(key));
}
