// The local executor on several threads and with little memory: the same rows to the last bit, and every way
// of stopping early.
#include "runtime/local/cells.h"
#include "runtime/local/node.h"
#include "tests/unit/local_support.h"

#include <dirent.h>
#include <unistd.h>

enum {
    LENGTH = 5 * MORSEL_ROWS + 77,
    LITTLE_MEMORY = 600 * 1000,
};

// The columns of `sample`.
enum {
    FEW,
    MANY,
    NUMBER,
    REAL,
    WORD,
    WIDTH
};

static bool supplies_nothing(Supplier *supplier, const Plan *node) {
    (void)supplier;
    (void)node;
    return false;
}

// Words are of every length up to 24 bytes, and many share their start.
static Plan *sample(Fixture *fixture, size_t length) {
    Column reals = {TYPE_FLOAT};
    Column words = {TYPE_TEXT};
    for (size_t i = 0; i < length; i++) {
        double real = ldexp((double)random_below(fixture, 2000) - 1000, (int)random_below(fixture, 40)) / 7;
        const char *word = arena_printf(fixture->arena, "%.*s%.0d", (int)random_below(fixture, 22),
                                        "the same opening words", (int)random_below(fixture, 300));
        column_append(fixture->arena, &reals, datum_float(i % 11 ? real : NAN));
        column_append(fixture->arena, &words, i % 13 ? datum_text(str_of(word)) : datum_missing(TYPE_TEXT));
    }
    return ROWS(fixture, random_column(fixture, length, 5),
                random_column(fixture, length, (int64_t)length / 2), counting_column(fixture, length), reals,
                words);
}

static Exprs all_slots(Fixture *fixture, const Plan *input) {
    Exprs slots = {0};
    for (size_t i = 0; i < input->outputs.count; i++)
        PUSH(fixture->arena, slots, slot(fixture, input, i));
    return slots;
}

static const Expr *fold_of(Fixture *fixture, ExprKind kind, Type type, Fold fold) {
    fold.args.items = arena_copy(fixture->arena, fold.args.items, fold.args.count * sizeof(const Expr *));
    Expr expr = {kind, type, true, .fold = arena_copy(fixture->arena, &fold, sizeof fold)};
    return arena_copy(fixture->arena, &expr, sizeof expr);
}

static bool run_with(Fixture *fixture, const Plan *plan, size_t threads, size_t memory, Table *rows) {
    return local_run(fixture->ir, plan, &(Supplier){supplies_nothing, NULL, threads, memory}, fixture->arena,
                     rows);
}

static void assert_needs_a_temporary_file(Fixture *fixture, const Plan *plan) {
    Table rows;
    setenv("TMPDIR", "/dev/null", 1); // NOLINT(concurrency-mt-unsafe)
    assert_false(run_with(fixture, plan, 3, LITTLE_MEMORY, &rows));
    unsetenv("TMPDIR"); // NOLINT(concurrency-mt-unsafe)
    assert_string_equal(fixture->context.error.exception, "OSError");
    assert_non_null(strstr(fixture->context.error.hint, "TMPDIR"));
    context_clear_error(&fixture->context);
}

// Returns the rows.
static Table assert_always_alike(Fixture *fixture, const Plan *plan) {
    Table expected = run(fixture, plan);
    assert_true(expected.length > 0);
    const size_t settings[][2] = {{3, 0}, {1, LITTLE_MEMORY}, {4, LITTLE_MEMORY}};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        Table found;
        assert_true(run_with(fixture, plan, settings[i][0], settings[i][1], &found));
        assert_int_equal(found.length, expected.length);
        for (size_t column = 0; column < found.width; column++)
            assert_true(column_equal(&found.columns[column], &expected.columns[column]));
    }
    return expected;
}

static int order_of(Order order, const Table *rows, size_t a, size_t b) {
    for (size_t i = 0; i < order.count; i++) {
        SortKey key = order.items[i];
        Datum first = cell(&rows->columns[key.value->index], a);
        Datum second = cell(&rows->columns[key.value->index], b);
        int found = datum_compare(first, second);
        if (found)
            return (first.missing || second.missing ? key.missing_first : key.descending) ? -found : found;
    }
    return datum_compare(cell(&rows->columns[NUMBER], a), cell(&rows->columns[NUMBER], b));
}

static void sorts_by_several_keys(void **state) {
    Fixture *fixture = *state;
    Plan *rows = sample(fixture, LENGTH);
    const size_t keys[][2] = {{WORD, REAL}, {FEW, WORD}, {REAL, MANY}};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        Plan *plan = node_over(fixture, PLAN_SORT, rows, all_slots(fixture, rows));
        PUSH(fixture->arena, plan->order, (SortKey){slot(fixture, rows, keys[i][0]), i == 0, i == 1});
        PUSH(fixture->arena, plan->order, (SortKey){slot(fixture, rows, keys[i][1]), i == 2, i != 1});
        Table sorted = assert_always_alike(fixture, plan);
        assert_int_equal(sorted.length, LENGTH);
        for (size_t row = 1; row < LENGTH; row++)
            assert_true(order_of(plan->order, &sorted, row - 1, row) < 0);
        assert_needs_a_temporary_file(fixture, plan);
        plan->kind = PLAN_LIMIT;
        plan->offset = 100;
        plan->count = i ? 20 : LENGTH / 3;
        Table top = assert_always_alike(fixture, plan);
        assert_memory_equal(top.columns[NUMBER].integers, sorted.columns[NUMBER].integers + plan->offset,
                            plan->count * sizeof(int64_t));
    }
}

static Plan *grouped(Fixture *fixture, Plan *rows, Exprs keys, bool keeps_rows) {
    const Expr *real = slot(fixture, rows, REAL);
    const Expr *word = slot(fixture, rows, WORD);
    Plan *plan = node_over(fixture, PLAN_AGGREGATE, rows, keys);
    for (size_t i = 0; i < keys.count; i++)
        PUSH(fixture->arena, plan->keys, keys.items[i]);
    const struct {
        Type type;
        Fold fold;
    } folds[] = {
        {TYPE_INT, {FOLD_MIN, EXPRS(slot(fixture, rows, NUMBER))}},
        {TYPE_INT, {FOLD_COUNT_ROWS}},
        {TYPE_FLOAT, {FOLD_SUM, EXPRS(real)}},
        {TYPE_FLOAT, {FOLD_VARIANCE, EXPRS(real)}},
        {TYPE_TEXT, {FOLD_MAX, EXPRS(word)}},
        // The rest keep their rows.
        {TYPE_FLOAT, {FOLD_QUANTILE, EXPRS(real, ir_float(fixture->ir, 0.3))}},
        {TYPE_INT, {FOLD_COUNT_DISTINCT, EXPRS(word)}},
        {TYPE_TEXT_LIST,
         {FOLD_COLLECT, EXPRS(word),
          .order = {arena_copy(fixture->arena, &(SortKey){real}, sizeof(SortKey)), 1}}},
    };
    for (size_t i = 0; i < (keeps_rows ? COUNT_OF(folds) : 5); i++)
        PUSH(fixture->arena, plan->outputs,
             (Output){fold_of(fixture, EXPR_AGGREGATE, folds[i].type, folds[i].fold)});
    return plan;
}

static void groups_come_in_order_of_first_appearance(void **state) {
    Fixture *fixture = *state;
    Plan *rows = sample(fixture, LENGTH);
    Exprs keys = EXPRS(slot(fixture, rows, WORD), slot(fixture, rows, FEW));
    for (int trial = 0; trial < 4; trial++) {
        keys.count = trial < 2 ? 2 : 0;
        Plan *plan = grouped(fixture, rows, keys, trial % 2);
        Table groups = assert_always_alike(fixture, plan);
        const int64_t *firsts = groups.columns[keys.count].integers;
        int64_t counted = 0;
        for (size_t row = 0; row < groups.length; row++) {
            assert_true(row == 0 || firsts[row - 1] < firsts[row]);
            counted += groups.columns[keys.count + 1].integers[row];
        }
        assert_int_equal(counted, LENGTH);
        if (keys.count)
            assert_needs_a_temporary_file(fixture, plan);
    }
}

static Plan *joined(Fixture *fixture, JoinKind kind, Plan *left, Plan *right, size_t key) {
    Ir *ir = fixture->ir;
    Plan *plan = node_over(fixture, PLAN_JOIN, left, EXPRS(slot(fixture, left, NUMBER)));
    PUSH(fixture->arena, plan->inputs, right);
    if (kind != JOIN_SEMI && kind != JOIN_ANTI)
        PUSH(fixture->arena, plan->outputs, (Output){ir_slot(ir, 1, WORD, TYPE_TEXT, true)});
    plan->join = kind;
    PUSH(fixture->arena, plan->keys, slot(fixture, left, key));
    PUSH(fixture->arena, plan->right_keys, ir_slot(ir, 1, key, TYPE_INT, true));
    return plan;
}

static void joins_keep_their_order_on_disk(void **state) {
    Fixture *fixture = *state;
    Plan *left = sample(fixture, LENGTH / 2);
    Plan *all = sample(fixture, LENGTH / 2);
    Plan *right = node_over(fixture, PLAN_FILTER, all, all_slots(fixture, all));
    right->condition = IR(fixture->ir, GREATER, slot(fixture, all, MANY), ir_int(fixture->ir, 50));
    for (JoinKind kind = JOIN_INNER; kind <= JOIN_ANTI; kind++) {
        Plan *plan = joined(fixture, kind, left, right, MANY);
        assert_always_alike(fixture, plan);
        assert_needs_a_temporary_file(fixture, plan);
    }
}

// Each morsel gives more rows than a task may hold at once.
static void a_join_that_multiplies_rows_streams_them(void **state) {
    Fixture *fixture = *state;
    Plan *join =
        joined(fixture, JOIN_INNER, sample(fixture, 3 * (size_t)MORSEL_ROWS), sample(fixture, 40), FEW);
    assert_true(assert_always_alike(fixture, join).length > 15 * (size_t)MORSEL_ROWS);
    const Expr *word = slot(fixture, join, 1);
    Plan *plan = node_over(fixture, PLAN_AGGREGATE, join,
                           EXPRS(word, fold_of(fixture, EXPR_AGGREGATE, TYPE_INT, (Fold){FOLD_COUNT_ROWS})));
    PUSH(fixture->arena, plan->keys, word);
    assert_always_alike(fixture, plan);
}

static void windows_are_divided_among_threads(void **state) {
    Fixture *fixture = *state;
    Plan *rows = sample(fixture, LENGTH);
    Exprs partition = EXPRS(slot(fixture, rows, FEW));
    Order order = {&(SortKey){slot(fixture, rows, NUMBER)}, 1};
    Exprs real = EXPRS(slot(fixture, rows, REAL));
    Plan *plan = node_over(
        fixture, PLAN_WINDOW, rows,
        EXPRS(partition.items[0],
              fold_of(fixture, EXPR_WINDOW, TYPE_INT, (Fold){FOLD_ROW_NUMBER, .order = order, partition}),
              fold_of(fixture, EXPR_WINDOW, TYPE_FLOAT,
                      (Fold){FOLD_SUM, real, NULL, order, partition, {BOUNDS_ROWS, -3, 0}}),
              fold_of(fixture, EXPR_WINDOW, TYPE_FLOAT, (Fold){FOLD_MEAN, real, .partition = partition})));
    Table found = assert_always_alike(fixture, plan);
    int64_t seen[6] = {0};
    for (size_t row = 0; row < found.length; row++) {
        Datum key = cell(found.columns, row);
        assert_int_equal(found.columns[1].integers[row], ++seen[key.missing ? 5 : key.integer]);
    }
}

// A source that has as many morsels as are asked of it, each of which counts its rows.
typedef struct Endless {
    Supplier supplier;
    Morsels morsels;
    Context *context;
    size_t cancels_at;
    atomic_size_t reads;
} Endless;

static bool read_endless(const Morsels *morsels, size_t number, MorselReader reader, Table *rows) {
    Endless *self = (Endless *)((char *)morsels - offsetof(Endless, morsels));
    self->reads++;
    if (number == self->cancels_at)
        self->context->cancelled = true;
    *rows = batch_new(reader.arena, 1, BATCH_ROWS);
    *rows->columns = cells_counting(reader.arena, number * BATCH_ROWS, BATCH_ROWS);
    return true;
}

static bool supplies_scans(Supplier *supplier, const Plan *node) {
    (void)supplier;
    return node->kind == PLAN_SCAN;
}

static bool supply_endless(Supplier *supplier, const Plan *node, Sink *sink) {
    (void)node;
    return sink->spread(sink, &((Endless *)supplier)->morsels);
}

static Endless endless(Fixture *fixture, size_t cancels_at) {
    return (Endless){
        {supplies_scans, supply_endless, 4}, {SIZE_MAX, 0, read_endless}, &fixture->context, cancels_at};
}

static Plan *endless_scan(Fixture *fixture) {
    Plan *scan = ROWS(fixture, (Column){TYPE_INT});
    scan->kind = PLAN_SCAN;
    return scan;
}

static size_t count_entries(const char *path) {
    DIR *folder = opendir(path);
    size_t count = 0;
    while (folder && readdir(folder)) // NOLINT(concurrency-mt-unsafe)
        count++;
    return folder && closedir(folder) == 0 ? count : 0;
}

static void a_limit_stops_the_scan(void **state) {
    Fixture *fixture = *state;
    Plan *scan = endless_scan(fixture);
    Plan *plan = node_over(fixture, PLAN_LIMIT, scan, all_slots(fixture, scan));
    plan->offset = 30 * BATCH_ROWS - 1;
    plan->count = 2;
    Endless source = endless(fixture, SIZE_MAX);
    Table rows;
    assert_true(local_run(fixture->ir, plan, &source.supplier, fixture->arena, &rows));
    assert_string_equal(spell(fixture, rows.columns), "61439 61440");
    assert_in_range(source.reads, 31, 60);
}

static void cancelling_leaves_no_temporary_file(void **state) {
    Fixture *fixture = *state;
    Plan *scan = endless_scan(fixture);
    Plan *plan = node_over(fixture, PLAN_AGGREGATE, scan, all_slots(fixture, scan));
    PUSH(fixture->arena, plan->keys, slot(fixture, scan, 0));
    Endless source = endless(fixture, 100);
    source.supplier.memory_limit = LITTLE_MEMORY;
    char folder[] = "/tmp/downframe-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    setenv("TMPDIR", folder, 1); // NOLINT(concurrency-mt-unsafe)
    size_t descriptors = count_entries("/proc/self/fd");
    Table rows;
    assert_false(local_run(fixture->ir, plan, &source.supplier, fixture->arena, &rows));
    unsetenv("TMPDIR"); // NOLINT(concurrency-mt-unsafe)
    assert_int_equal(fixture->context.error.status, STATUS_CANCELLED);
    assert_int_equal(count_entries("/proc/self/fd"), descriptors);
    assert_int_equal(rmdir(folder), 0);
}

static void the_earliest_error_is_the_one_raised(void **state) {
    Fixture *fixture = *state;
    Ir *ir = fixture->ir;
    Plan *scan = endless_scan(fixture);
    const Expr *number = slot(fixture, scan, 0);
    const Expr *message = ir_call(ir, OP_CASE,
                                  EXPRS(IR(ir, GREATER, number, ir_int(ir, 99999)), IR(ir, TO_TEXT, number),
                                        ir_missing(ir, TYPE_TEXT)));
    Plan *plan = node_over(fixture, PLAN_PROJECT, scan, EXPRS(IR(ir, FAIL, message)));
    Endless source = endless(fixture, SIZE_MAX);
    Table rows;
    assert_false(local_run(ir, plan, &source.supplier, fixture->arena, &rows));
    assert_string_equal(fixture->context.error.message, "100000");
}

static void running_out_of_memory_on_any_thread_reaches_the_caller(void **state) {
    Fixture *fixture = *state;
    Ir *ir = fixture->ir;
    Plan *scan = endless_scan(fixture);
    const Expr *is_late = IR(ir, GREATER, slot(fixture, scan, 0), ir_int(ir, 99999));
    const Expr *count = IR(ir, MULTIPLY, IR(ir, TO_INT, is_late), ir_int(ir, INT64_MAX));
    Plan *plan =
        node_over(fixture, PLAN_PROJECT, scan, EXPRS(IR(ir, REPEAT, ir_text(ir, STR("long")), count)));
    Endless source = endless(fixture, SIZE_MAX);
    Table rows;
    jmp_buf landing;
    fixture->context.landing.target = &landing;
    if (setjmp(landing) == 0) {
        local_run(ir, plan, &source.supplier, fixture->arena, &rows);
        fail_msg("the run ended by itself");
    }
    assert_null(fixture->context.arena.first_child);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(sorts_by_several_keys),
        TEST(groups_come_in_order_of_first_appearance),
        TEST(joins_keep_their_order_on_disk),
        TEST(a_join_that_multiplies_rows_streams_them),
        TEST(windows_are_divided_among_threads),
        TEST(a_limit_stops_the_scan),
        TEST(cancelling_leaves_no_temporary_file),
        TEST(the_earliest_error_is_the_one_raised),
        TEST(running_out_of_memory_on_any_thread_reaches_the_caller),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
