// Aggregates and windows in the local executor, against pandas and NumPy and against plain loops.
#include "runtime/local/fold.h"
#include "tests/unit/local_support.h"

static const Expr *fold_expr(Fixture *fixture, PlanKind kind, Type type, Fold fold) {
    Expr *expr = NEW(fixture->arena, Expr);
    *expr = (Expr){.kind = kind == PLAN_WINDOW ? EXPR_WINDOW : EXPR_AGGREGATE,
                   .type = type,
                   .fold = arena_copy(fixture->arena, &fold, sizeof fold)};
    return expr;
}

static const Column *compute(Fixture *fixture, PlanKind kind, Plan *rows, Type type, Fold fold) {
    return run(fixture, node_over(fixture, kind, rows, EXPRS(fold_expr(fixture, kind, type, fold)))).columns;
}

static Column reals(Fixture *fixture, const double *values, size_t count) {
    Column column = {TYPE_FLOAT};
    for (size_t i = 0; i < count; i++)
        column_append(fixture->arena, &column, datum_float(values[i]));
    return column;
}

static void assert_near(Datum found, Datum expected) {
    assert_int_equal(found.missing, expected.missing);
    if (!found.missing && expected.type == TYPE_FLOAT)
        assert_true(fabs(found.real - expected.real) <= 1e-13 * (1 + fabs(expected.real)));
    else
        assert_int_equal(datum_compare(found, expected), 0);
}

static void every_fold_has_a_kernel(void **state) {
    (void)state;
    for (int kind = 0; kind < FOLD_KIND_COUNT; kind++) {
        const FoldKernel *kernel = fold_kernel_of(kind);
        unsigned flags = fold_info(kind)->flags;
        if (!kernel || !(flags & WINDOW_ONLY || kernel->result) ||
            !(flags & GROUP_ONLY || kernel->merge || kernel->window))
            fail_msg("%s has no kernel", fold_info(kind)->name);
    }
}

// From `np.quantile` and pandas' `groupby`.
static const struct {
    FoldKind kind;
    double fraction;
    double expected;
} exact[] = {
    {FOLD_QUANTILE, 0, -4.9},
    {FOLD_QUANTILE, 0.1, -1.8999999999999995},
    {FOLD_QUANTILE, 0.3, 0.5799999999999998},
    {FOLD_QUANTILE, 0.5, 2.2},
    {FOLD_QUANTILE, 0.62, 2.2},
    {FOLD_QUANTILE, 0.95, 700000002.6799994},
    {FOLD_QUANTILE, 1, 1000000000.7},
    {FOLD_SUM, 0, 1000000008.3000001},
    {FOLD_MEAN, 0, 142857144.04285714},
    {FOLD_VARIANCE, 0, 1.428571426952381e+17},
    {FOLD_PRODUCT, 0, -12118876008.483215},
};

static void aggregates_match_to_the_last_bit(void **state) {
    Fixture *fixture = *state;
    const double xs[] = {0.1, 7.3, 2.2, NAN, 1e9 + 0.7, -4.9, 2.2, 0.7};
    const double ys[] = {3, 1.5, -2, 5, 8, 0.25, 4, 1};
    Plan *rows = ROWS(fixture, reals(fixture, xs, COUNT_OF(xs)), reals(fixture, ys, COUNT_OF(ys)));
    for (size_t i = 0; i < COUNT_OF(exact); i++) {
        Fold fold = {exact[i].kind, EXPRS(slot(fixture, rows, 0), ir_float(fixture->ir, exact[i].fraction))};
        fold.args.count = fold.kind == FOLD_QUANTILE ? 2 : 1;
        assert_true(compute(fixture, PLAN_AGGREGATE, rows, TYPE_FLOAT, fold)->reals[0] == exact[i].expected);
    }
    Exprs both = EXPRS(slot(fixture, rows, 0), slot(fixture, rows, 1));
    assert_near(cell(compute(fixture, PLAN_AGGREGATE, rows, TYPE_FLOAT, (Fold){FOLD_COVARIANCE, both}), 0),
                datum_float(958333333.675));
    assert_near(cell(compute(fixture, PLAN_AGGREGATE, rows, TYPE_FLOAT, (Fold){FOLD_CORRELATION, both}), 0),
                datum_float(0.7960159186328036));
}

static void only_the_result_of_an_integer_fold_must_fit(void **state) {
    Fixture *fixture = *state;
    Plan *rows = ROWS(
        fixture, COLUMN(fixture, TYPE_INT, datum_int(INT64_MAX), datum_int(5), datum_int(-6), datum_int(0)));
    const Expr *value = slot(fixture, rows, 0);
    Fold sum = {FOLD_SUM, EXPRS(value)};
    Fold product = {FOLD_PRODUCT, sum.args};
    assert_string_equal(spell(fixture, compute(fixture, PLAN_AGGREGATE, rows, TYPE_INT, sum)),
                        "9223372036854775806");
    assert_string_equal(spell(fixture, compute(fixture, PLAN_AGGREGATE, rows, TYPE_INT, product)), "0");
    sum.filter = IR(fixture->ir, GREATER, value, ir_int(fixture->ir, 0));
    assert_raises(
        fixture,
        node_over(fixture, PLAN_AGGREGATE, rows, EXPRS(fold_expr(fixture, PLAN_AGGREGATE, TYPE_INT, sum))),
        "OverflowError");
    Fold squares = {FOLD_SUM, EXPRS(IR(fixture->ir, MULTIPLY, value, value)),
                    IR(fixture->ir, LESS, value, ir_int(fixture->ir, 9))};
    assert_string_equal(spell(fixture, compute(fixture, PLAN_AGGREGATE, rows, TYPE_INT, squares)), "61");
}

static void ordered_folds_follow_their_order(void **state) {
    Fixture *fixture = *state;
    Ir *ir = fixture->ir;
    Column letters = COLUMN(fixture, TYPE_TEXT, datum_text(STR("b")), datum_text(STR("a")),
                            datum_text(STR("b")), datum_missing(TYPE_TEXT));
    Plan *rows = ROWS(fixture, letters, counting_column(fixture, 4));
    const Expr *letter = slot(fixture, rows, 0);
    Order backwards = {&(SortKey){slot(fixture, rows, 1), true}, 1};
    Order by_letter = {&(SortKey){letter}, 1};
    const struct {
        PlanKind kind;
        Type type;
        Fold fold;
        const char *expected;
    } cases[] = {
        {PLAN_AGGREGATE, TYPE_TEXT, {FOLD_FIRST, EXPRS(letter), .order = backwards}, "NULL"},
        {PLAN_AGGREGATE,
         TYPE_TEXT,
         {FOLD_JOIN_TEXT, EXPRS(letter, ir_text(ir, STR("+"))), .order = by_letter},
         "a+b+b"},
        {PLAN_AGGREGATE,
         TYPE_INT_LIST,
         {FOLD_COLLECT, EXPRS(slot(fixture, rows, 1)), .order = by_letter},
         "[1, 0, 2, 3]"},
        {PLAN_AGGREGATE, TYPE_INT, {FOLD_COUNT_DISTINCT, EXPRS(letter)}, "2"},
        {PLAN_WINDOW, TYPE_INT, {FOLD_ROW_NUMBER, .order = by_letter}, "2 1 3 4"},
        {PLAN_WINDOW, TYPE_INT, {FOLD_RANK, .order = by_letter}, "2 1 2 4"},
        {PLAN_WINDOW, TYPE_INT, {FOLD_DENSE_RANK, .order = by_letter}, "2 1 2 3"},
        {PLAN_WINDOW, TYPE_TEXT, {FOLD_LAG, EXPRS(letter, ir_int(ir, -1)), .order = backwards}, "NULL b a b"},
        {PLAN_WINDOW, TYPE_TEXT, {FOLD_LAST_KNOWN, EXPRS(letter), .order = by_letter}, "b a b b"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(
            spell(fixture, compute(fixture, cases[i].kind, rows, cases[i].type, cases[i].fold)),
            cases[i].expected);
}

// From pandas' `ewm`: the mean, the variance, and the variance with `bias=True`.
static const struct {
    double alpha;
    bool adjust;
    bool ignore_na;
    double expected[3][8];
} weighted[] = {
    {0.3,
     true,
     false,
     {{NAN, 1.5, 3.1176470588235294, 3.1176470588235294, 0.32569558101472995, 0.32569558101472995,
       3.8945563358392556, 5.271040000961902},
      {NAN, NAN, 3.7812500000000004, 3.78125, 12.293548091042588, 12.293548091042586, 23.586384085535496,
       15.842043540119642},
      {NAN, 0.0, 1.8317474048442908, 1.8317474048442908, 7.325659977159961, 7.325659977159961,
       14.906114415789009, 11.0226548077947}}},
    {0.3,
     false,
     false,
     {{NAN, 1.5, 2.3249999999999997, 2.3249999999999997, 0.6825949367088604, 0.6825949367088604,
       3.1195842012497996, 4.313708940874859},
      {NAN, NAN, 3.7812499999999996, 3.7812499999999996, 8.521104802680565, 8.521104802680565,
       18.25684426860139, 16.1772721272728},
      {NAN, 0.0, 1.5881249999999998, 1.5881249999999998, 5.390947063771831, 5.390947063771831,
       13.043982546226925, 12.457966867856287}}},
    {0.5,
     false,
     false,
     {{NAN, 1.5, 2.875, 2.875, -0.78125, -0.78125, 5.129687499999999, 6.1148437499999995},
      {NAN, NAN, 3.78125, 3.78125, 11.822916666666666, 11.822916666666666, 28.77458333333333,
       13.993194444444441},
      {NAN, 0.0, 1.890625, 1.890625, 5.911458333333333, 5.911458333333333, 14.387291666666664,
       8.745746527777776}}},
    {0.5,
     true,
     true,
     {{NAN, 1.5, 3.3333333333333335, 3.3333333333333335, 0.2857142857142857, 0.2857142857142857, 3.92,
       5.5612903225806445},
      {NAN, NAN, 3.7812499999999996, 3.7812499999999996, 13.450892857142858, 13.450892857142858,
       24.338464285714284, 15.272427419354834},
      {NAN, 0.0, 1.6805555555555554, 1.6805555555555554, 7.686224489795919, 7.686224489795919,
       15.143933333333331, 9.853178980228925}}},
    {0.3,
     false,
     true,
     {{NAN, 1.5, 2.3249999999999997, 2.3249999999999997, 1.0274999999999999, 1.0274999999999999,
       2.8492499999999996, 4.1244749999999994},
      {NAN, NAN, 3.7812499999999996, 3.7812499999999996, 8.053481543624159, 8.053481543624159,
       15.512056745274839, 15.056495413473364},
      {NAN, 0.0, 1.5881249999999998, 1.5881249999999998, 5.039868749999999, 5.039868749999999, 11.2717119375,
       11.684662224374998}}},
    {1.0,
     true,
     false,
     {{NAN, 1.5, 4.25, 4.25, -2.0, -2.0, 7.1, 7.1},
      {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN},
      {NAN, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0}}},
};

static void weighted_moments_match_pandas(void **state) {
    Fixture *fixture = *state;
    Ir *ir = fixture->ir;
    const double values[] = {NAN, 1.5, 4.25, NAN, -2, INFINITY, 7.1, 7.1};
    Plan *rows = ROWS(fixture, reals(fixture, values, COUNT_OF(values)));
    for (size_t i = 0; i < COUNT_OF(weighted); i++) {
        for (size_t moment = 0; moment < 3; moment++) {
            Fold fold = {moment ? FOLD_EWM_VARIANCE : FOLD_EWM_MEAN,
                         EXPRS(slot(fixture, rows, 0), ir_float(ir, weighted[i].alpha),
                               ir_bool(ir, weighted[i].adjust), ir_bool(ir, weighted[i].ignore_na),
                               ir_bool(ir, moment == 2))};
            fold.args.count -= moment == 0;
            const Column *found = compute(fixture, PLAN_WINDOW, rows, TYPE_FLOAT, fold);
            for (size_t row = 0; row < COUNT_OF(values); row++)
                assert_near(cell(found, row), datum_float(weighted[i].expected[moment][row]));
        }
    }
}

static int compare_reals(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// The textbook value of a fold, or NaN. A quantile is the lower quartile.
static double plain_fold(FoldKind kind, double *values, size_t count) {
    if (kind == FOLD_COUNT)
        return (double)count;
    if (count == 0)
        return NAN;
    if (kind == FOLD_FIRST || kind == FOLD_LAST)
        return values[kind == FOLD_FIRST ? 0 : count - 1];
    qsort(values, count, sizeof *values, compare_reals);
    if (kind == FOLD_MIN || kind == FOLD_MAX)
        return values[kind == FOLD_MIN ? 0 : count - 1];
    size_t below = (count - 1) / 4;
    if (kind == FOLD_QUANTILE)
        return values[below] + (values[below + (count > 1)] - values[below]) * (double)((count - 1) % 4) / 4;
    double total = kind == FOLD_PRODUCT;
    for (size_t i = 0; i < count; i++)
        total = kind == FOLD_PRODUCT ? total * values[i] : total + values[i];
    double mean = total / (double)count;
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    return kind == FOLD_VARIANCE ? squares / (double)(count - 1) : kind == FOLD_MEAN ? mean : total;
}

enum {
    SAMPLE_ROWS = 60
};

// The columns are the value, the partition, and a time that never falls.
static double plain_window(const Column *columns, const Fold *fold, size_t row) {
    size_t members[SAMPLE_ROWS];
    size_t size = 0;
    int64_t own_place = 0;
    for (size_t other = 0; other < SAMPLE_ROWS; other++) {
        if (other == row)
            own_place = (int64_t)size;
        if (datum_compare(cell(&columns[1], other), cell(&columns[1], row)) == 0)
            members[size++] = other;
    }
    double values[SAMPLE_ROWS];
    size_t count = 0;
    for (size_t i = 0; i < size; i++) {
        Bounds bounds = fold->bounds;
        int64_t offset = bounds.kind == BOUNDS_RANGE
                             ? columns[2].integers[members[i]] - columns[2].integers[row]
                             : (int64_t)i - own_place;
        bool seen = bounds.kind == BOUNDS_PARTITION || (offset >= bounds.first && offset <= bounds.last);
        if (seen && !column_is_missing(columns, members[i]))
            values[count++] = (double)columns[0].integers[members[i]];
    }
    return plain_fold(fold->kind, values, count);
}

static void windows_match_plain_loops(void **state) {
    Fixture *fixture = *state;
    Ir *ir = fixture->ir;
    const FoldKind kinds[] = {FOLD_COUNT, FOLD_SUM,      FOLD_PRODUCT,  FOLD_MEAN,  FOLD_MIN,
                              FOLD_MAX,   FOLD_VARIANCE, FOLD_QUANTILE, FOLD_FIRST, FOLD_LAST};
    for (size_t trial = 0; trial < 600; trial++) {
        Column columns[] = {random_column(fixture, SAMPLE_ROWS, 20), random_column(fixture, SAMPLE_ROWS, 2),
                            counting_column(fixture, SAMPLE_ROWS)};
        for (size_t row = 1; row < SAMPLE_ROWS; row++)
            columns[2].integers[row] = columns[2].integers[row - 1] + random_below(fixture, 3);
        Plan *rows = rows_of(fixture, columns, COUNT_OF(columns));
        const Expr *value = IR(ir, TO_FLOAT, slot(fixture, rows, 0));
        Fold fold = {kinds[trial % COUNT_OF(kinds)],
                     EXPRS(value, ir_float(ir, 0.25)),
                     ir_is_known(ir, value),
                     {&(SortKey){slot(fixture, rows, 2)}, 1},
                     EXPRS(slot(fixture, rows, 1))};
        fold.args.count = fold.kind == FOLD_QUANTILE ? 2 : 1;
        fold.bounds.kind = (BoundsKind)random_below(fixture, 3);
        fold.bounds.first = random_below(fixture, 4) ? random_below(fixture, 12) - 9 : UNBOUNDED_BEFORE;
        fold.bounds.last = random_below(fixture, 4) ? random_below(fixture, 12) - 3 : UNBOUNDED_AFTER;
        Type type = fold.kind == FOLD_COUNT ? TYPE_INT : TYPE_FLOAT;
        const Column *found = compute(fixture, PLAN_WINDOW, rows, type, fold);
        for (size_t row = 0; row < SAMPLE_ROWS; row++) {
            double expected = plain_window(columns, &fold, row);
            assert_near(cell(found, row),
                        type == TYPE_INT ? datum_int((int64_t)expected) : datum_float(expected));
        }
    }
}

static void groups_match_plain_loops(void **state) {
    Fixture *fixture = *state;
    size_t length = 2 * BATCH_ROWS + 77;
    Column keys = random_column(fixture, length, 90);
    Column values = random_column(fixture, length, 50);
    Plan *rows = ROWS(fixture, keys, values);
    const Expr *value = IR(fixture->ir, TO_FLOAT, slot(fixture, rows, 1));
    const FoldKind kinds[] = {FOLD_SUM, FOLD_MIN, FOLD_VARIANCE, FOLD_QUANTILE};
    Exprs args = EXPRS(value, ir_float(fixture->ir, 0.25));
    double *members = NEW_ARRAY(fixture->arena, double, length);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        Fold fold = {kinds[i], {args.items, kinds[i] == FOLD_QUANTILE ? 2 : 1}};
        Plan *plan =
            node_over(fixture, PLAN_AGGREGATE, rows,
                      EXPRS(slot(fixture, rows, 0), fold_expr(fixture, PLAN_AGGREGATE, TYPE_FLOAT, fold)));
        PUSH(fixture->arena, plan->keys, slot(fixture, rows, 0));
        Table groups = run(fixture, plan);
        assert_int_equal(groups.length, 91);
        for (size_t group = 0; group < groups.length; group++) {
            size_t count = 0;
            for (size_t row = 0; row < length; row++) {
                if (datum_compare(cell(&keys, row), cell(groups.columns, group)) == 0 &&
                    !column_is_missing(&values, row))
                    members[count++] = (double)values.integers[row];
            }
            assert_near(cell(&groups.columns[1], group), datum_float(plain_fold(fold.kind, members, count)));
        }
    }
}

static void groups_come_as_they_first_appear(void **state) {
    Fixture *fixture = *state;
    const double keys[] = {2, 0.0, NAN, -0.0, NAN, 2, -0.0};
    Plan *rows = ROWS(fixture, reals(fixture, keys, COUNT_OF(keys)));
    Fold count = {FOLD_COUNT_ROWS};
    Plan *plan =
        node_over(fixture, PLAN_AGGREGATE, rows,
                  EXPRS(slot(fixture, rows, 0), fold_expr(fixture, PLAN_AGGREGATE, TYPE_INT, count)));
    PUSH(fixture->arena, plan->keys, slot(fixture, rows, 0));
    Table groups = run(fixture, plan);
    assert_string_equal(spell(fixture, &groups.columns[0]), "2.0 0.0 NULL");
    assert_string_equal(spell(fixture, &groups.columns[1]), "2 3 2");
    assert_string_equal(
        spell(fixture, compute(fixture, PLAN_AGGREGATE, ROWS(fixture, (Column){TYPE_INT}), TYPE_INT, count)),
        "0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_fold_has_a_kernel),
        TEST(aggregates_match_to_the_last_bit),
        TEST(only_the_result_of_an_integer_fold_must_fit),
        TEST(ordered_folds_follow_their_order),
        TEST(weighted_moments_match_pandas),
        TEST(windows_match_plain_loops),
        TEST(groups_match_plain_loops),
        TEST(groups_come_as_they_first_appear),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
