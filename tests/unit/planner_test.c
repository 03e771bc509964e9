// The shapes and sizes of plans, for graphs built by hand.
#include "compiler/passes/dependencies.h"
#include "tests/unit/ir_fixture.h"

static Plan *plan(Fixture *f, Query query, const Map *answers) {
    Plan *root = plan_query(f->ir, f->arena, &query, (PlanOptions){answers});
    if (!root)
        fail_msg("%s", f->context.error.message);
    return root;
}

static void expect_plan(Fixture *f, Query query, const Map *answers, const char *expected) {
    Text out = {f->arena};
    plan_print(&out, plan(f, query, answers));
    assert_string_equal(text_str(&out).bytes, expected);
}

static size_t node_count(Fixture *f, Query query, const Map *answers) {
    return plan(f, query, answers)->id + 1;
}

static const Expr *running_sum(Fixture *f, const Rel *rows, const Expr *value) {
    return ir_window(
        f->ir, rows,
        (Fold){FOLD_SUM, EXPRS(value), .order = BY(f->id), .bounds = {BOUNDS_ROWS, UNBOUNDED_BEFORE, 0}});
}

static void filters_merge_unless_the_upper_may_fail(void **state) {
    Fixture *f = *state;
    Ir *ir = f->ir;
    const Rel *rows = ir_filter(ir, f->scan, ir_is_known(ir, f->name));
    rows = ir_filter(ir, rows, IR(ir, LESS, f->count, ir_int(ir, 9)));
    rows = ir_filter(ir, rows, IR(ir, LESS, IR(ir, MULTIPLY, f->count, f->count), f->id));
    expect_plan(f, (Query){rows, EXPRS(f->id)}, NULL,
                "filter less(multiply(count, count), id) -> id\n"
                "  filter and(not(is_missing(name)), less(count, 9)) -> count, id\n"
                "    scan items -> name, count, id\n");
}

static void a_limit_at_the_root_needs_no_sort(void **state) {
    Fixture *f = *state;
    const Rel *head = ir_limit(f->ir, f->scan, ir_scan_order(f->ir, f->scan), 0, 5);
    expect_plan(f, (Query){head, EXPRS(f->name), head->order}, NULL,
                "limit 5 by #0 -> name\n"
                "  scan items -> position, name\n");
    assert_int_equal(plan(f, (Query){head, EXPRS(f->name), BY(f->id)}, NULL)->kind, PLAN_SORT);
}

static void windows_stack_below_later_filters(void **state) {
    Fixture *f = *state;
    const Rel *rows = ir_filter(f->ir, f->scan, ir_is_known(f->ir, f->name));
    expect_plan(f, (Query){rows, EXPRS(running_sum(f, f->scan, running_sum(f, f->scan, f->price)))}, NULL,
                "filter not(is_missing(name)) -> #1\n"
                "  window -> name, sum(#1)[window by id rows ..0]\n"
                "    window -> name, sum(price)[window by id rows ..0], id\n"
                "      scan items -> name, price, id\n");
}

static void an_aggregate_sits_below_windows_that_it_does_not_read(void **state) {
    Fixture *f = *state;
    Ir *ir = f->ir;
    const Rel *group = ir_group(ir, f->scan, EXPRS(f->name));
    const Rel *join =
        ir_join(ir, JOIN_INNER, f->scan, group, EXPRS(f->name), EXPRS(ir_group_key(ir, group, 0)));
    expect_plan(f, (Query){join, EXPRS(ir_side(ir, join, 0, running_sum(f, f->scan, f->id)))}, NULL,
                "inner join on name = right.name -> #1\n"
                "  window -> name, sum(id)[window by id rows ..0]\n"
                "    scan items -> name, id  [node 0]\n"
                "  aggregate on name -> name\n"
                "    node 0, as above\n");
}

static void lookups_with_the_same_keys_share_a_join(void **state) {
    Fixture *f = *state;
    Exprs columns = EXPRS(per_key(f, f->scan, f->name, FOLD_MIN, f->price),
                          per_key(f, f->scan, f->name, FOLD_MAX, f->price));
    expect_plan(f, (Query){f->scan, columns}, NULL,
                "left join on name = right.name -> right.#1, right.#2\n"
                "  scan items -> name\n"
                "  aggregate on name -> name, min(price), max(price)\n"
                "    scan items -> name, price\n");
}

static void a_constant_key_becomes_a_column(void **state) {
    Fixture *f = *state;
    const Rel *group = ir_group(f->ir, f->scan, EXPRS(ir_int(f->ir, 1)));
    expect_plan(f, (Query){group, EXPRS(ir_aggregate(f->ir, group, (Fold){FOLD_MAX, EXPRS(f->id)}))}, NULL,
                "project -> #1\n"
                "  aggregate on #0 -> #0, max(id)\n"
                "    project -> 1, id\n"
                "      scan items -> id\n");
    expect_plan(f, (Query){ir_group(f->ir, f->scan, NO_EXPRS)}, NULL, "rows 1\n");
}

static void a_check_is_a_failure_until_it_is_answered(void **state) {
    Fixture *f = *state;
    const Expr *offender = overall(f, f->scan, FOLD_MIN, f->name);
    const Expr *checked = ir_checked(f->ir, f->id, offender, (Complaint){"ValueError", "bad '{}'"});
    Query query = {f->scan, EXPRS(checked)};
    expect_plan(f, query, NULL,
                "project -> case(is_missing(fail(concat(\"ValueError: bad '\", #0, \"'\"))), id, NULL)\n"
                "  left join -> right.#0, id\n"
                "    scan items -> id\n"
                "    aggregate -> min(name)\n"
                "      scan items -> name\n");
    assert_true(exprs_equal(query_prerequisites(f->arena, &query, NULL), EXPRS(offender, checked)));
    Map answers = {0};
    map_put(f->arena, &answers, offender, ir_missing(f->ir, TYPE_TEXT));
    expect_plan(f, query, &answers, "scan items -> id\n");
    assert_true(exprs_equal(query_prerequisites(f->arena, &query, &answers), EXPRS(checked)));
}

static void a_pretended_table_is_planned_as_its_query(void **state) {
    Fixture *f = *state;
    Query written = {f->scan, EXPRS(f->id, f->id, f->price, IR(f->ir, UPPER, f->name)), BY(f->price)};
    Source pretended = {.fields = f->source.fields, .stands_for = &written};
    const Rel *scan = ir_scan(f->ir, &pretended);
    Query query = {scan, EXPRS(ir_field(f->ir, scan, 3), ir_position(f->ir, scan))};
    expect_plan(f, query, NULL,
                "project -> upper(name), #1\n"
                "  window -> name, row_number()[window by price]\n"
                "    scan items -> name, price\n");
    Sources sources = query_sources(f->arena, &query, NULL);
    assert_int_equal(sources.count, 1);
    assert_ptr_equal(sources.items[0], &f->source);
}

static void diamonds_are_planned_once(void **state) {
    Fixture *f = *state;
    Ir *ir = f->ir;
    const Rel *rows = f->scan;
    const Expr *value = f->price;
    for (int i = 0; i < 30; i++) {
        const Rel *some = ir_filter(ir, rows, IR(ir, LESS, value, ir_int(ir, i)));
        const Rel *join = ir_join(ir, JOIN_LEFT, rows, some, EXPRS(value), EXPRS(value));
        value = IR(ir, ADD, ir_side(ir, join, 0, value), ir_side(ir, join, 1, value));
        rows = join;
    }
    assert_in_range(node_count(f, (Query){rows, EXPRS(value)}, NULL), 61, 4 * 30 + 1);
}

static const Rel *drop_outliers(Fixture *f, int rounds) {
    const Rel *rows = f->scan;
    for (int i = 0; i < rounds; i++)
        rows = ir_filter(f->ir, rows,
                         ir_is_true(f->ir, IR(f->ir, LESS, f->price, overall(f, rows, FOLD_MAX, f->price))));
    return rows;
}

// Checks on the way that each question needs only those before it.
static Map answer_all(Fixture *f, const Query *query) {
    Map answers = {0};
    Exprs questions = query_prerequisites(f->arena, query, NULL);
    for (size_t i = 0; i < questions.count; i++) {
        if (i < 30)
            assert_int_equal(
                query_prerequisites(f->arena, &(Query){.columns = EXPRS(questions.items[i])}, &answers).count,
                1);
        map_put(f->arena, &answers, questions.items[i], ir_int(f->ir, (int64_t)i));
    }
    return answers;
}

static void the_iterated_outlier_filter_is_at_worst_quadratic(void **state) {
    Fixture *f = *state;
    Query query = {drop_outliers(f, 30), EXPRS(f->id)};
    assert_in_range(node_count(f, query, NULL), 3 * 30, 31 * 32);
    query.rows = drop_outliers(f, 2000);
    Map answers = answer_all(f, &query);
    assert_int_equal(node_count(f, query, &answers), 2);
    assert_null(plan_query(f->ir, f->arena, &query, (PlanOptions){0}));
    expect_error(f, STATUS_UNSUPPORTED, "200000");
}

static void long_chains_of_windows_and_lookups_are_linear(void **state) {
    Fixture *f = *state;
    const Rel *group = ir_group(f->ir, f->scan, EXPRS(f->price));
    const Expr *next = ir_aggregate(f->ir, group, (Fold){FOLD_MAX, EXPRS(f->price)});
    const Expr *value = f->price;
    for (int i = 0; i < 2000; i++)
        value = ir_lookup(f->ir, group, EXPRS(ir_group_key(f->ir, group, 0)), next,
                          EXPRS(running_sum(f, f->scan, value)));
    assert_int_equal(node_count(f, (Query){f->scan, EXPRS(value)}, NULL), 2 * 2000 + 3);
}

static void faults_are_reported(void **state) {
    Fixture *f = *state;
    Query stray = {ir_group(f->ir, f->scan, EXPRS(f->name)), EXPRS(f->price)};
    assert_null(plan_query(f->ir, f->arena, &stray, (PlanOptions){0}));
    expect_error(f, STATUS_INTERNAL, "price is read from rows");

    Plan *root = plan(f, (Query){f->scan, EXPRS(IR(f->ir, UPPER, f->name))}, NULL);
    const Expr *broken[] = {f->name, ir_slot(f->ir, 0, 1, TYPE_TEXT, true),
                            ir_slot(f->ir, 0, 0, TYPE_INT, true), ir_slot(f->ir, 0, 0, TYPE_TEXT, false)};
    for (size_t i = 0; i < COUNT_OF(broken); i++) {
        root->outputs.items[0].value = broken[i];
        assert_false(plan_verify(f->ir, f->arena, root));
        expect_error(f, STATUS_INTERNAL, "plan node 1 (project)");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(filters_merge_unless_the_upper_may_fail),
        FIXTURE_TEST(a_limit_at_the_root_needs_no_sort),
        FIXTURE_TEST(windows_stack_below_later_filters),
        FIXTURE_TEST(an_aggregate_sits_below_windows_that_it_does_not_read),
        FIXTURE_TEST(lookups_with_the_same_keys_share_a_join),
        FIXTURE_TEST(a_constant_key_becomes_a_column),
        FIXTURE_TEST(a_check_is_a_failure_until_it_is_answered),
        FIXTURE_TEST(a_pretended_table_is_planned_as_its_query),
        FIXTURE_TEST(diamonds_are_planned_once),
        FIXTURE_TEST(the_iterated_outlier_filter_is_at_worst_quadratic),
        FIXTURE_TEST(long_chains_of_windows_and_lookups_are_linear),
        FIXTURE_TEST(faults_are_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
