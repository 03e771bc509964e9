// Every plan node must give the same rows on each engine and in the local executor.
#include "tests/unit/executors.h"

// The columns of `sample`.
enum {
    KEY,
    LABEL,
    AMOUNT,
    HUGE_IF_ODD,
    NUMBER
};

static const Rel *sample(Bench *bench, int64_t rows, int64_t shift) {
    static const char *const labels[] = {"", "a", "B", "é", "b"};
    Table table = table_new(bench->arena, (Type[]){TYPE_INT, TYPE_TEXT, TYPE_FLOAT, TYPE_INT, TYPE_INT}, 5);
    for (int64_t row = 0; row < rows; row++, table.length++) {
        Datum cells[] = {
            row % 5 == 4 ? datum_missing(TYPE_INT) : datum_int(row % 4 * shift),
            row % 3 == 1 ? datum_missing(TYPE_TEXT) : datum_text(str_of(labels[(row + shift) % 5])),
            row % 7 == 3 ? datum_missing(TYPE_FLOAT) : datum_float((double)(row % 6) / 4),
            datum_int(row % 2 ? INT64_MAX : row),
            datum_int(row),
        };
        for (size_t i = 0; i < table.width; i++)
            column_append(bench->arena, &table.columns[i], cells[i]);
    }
    return store(bench, table);
}

static void compare_sorted(Bench *bench, const char *label, const Rel *rows, Exprs columns) {
    compare(bench, label, (Query){rows, columns, order_of(bench, columns, false)});
}

static void compare_count(Bench *bench, const char *label, const Rel *rows) {
    const Rel *all = ir_group(bench->ir, rows, NO_EXPRS);
    compare(bench, label, (Query){all, EXPRS(ir_aggregate(bench->ir, all, (Fold){FOLD_COUNT_ROWS}))});
}

static void expect_text(Bench *bench, const Expr *formula, const char *expected) {
    Answer answer =
        execute(bench, sql_of(bench, (Query){ir_rows(bench->ir, 1), EXPRS(IR(bench->ir, TO_TEXT, formula))}));
    assert_string_equal(answer.cells.items[0], expected);
}

// From CPython 3.12, and for case mapping from Arrow.
static void answers_of_python(void **state) {
    Bench *bench = bench_begin(state);
    Ir *ir = bench->ir;
    expect_text(bench, IR(ir, FLOOR_DIVIDE, ir_int(ir, -7), ir_int(ir, 2)), "-4");
    expect_text(bench, IR(ir, MODULO, ir_int(ir, 7), ir_int(ir, -2)), "-1");
    expect_text(bench, IR(ir, FLOOR_DIVIDE, ir_float(ir, 1), ir_float(ir, 0.1)), "9.0");
    expect_text(bench, IR(ir, MODULO, ir_float(ir, 1), ir_float(ir, 0.1)), "0.09999999999999995");
    expect_text(bench, IR(ir, MODULO, ir_float(ir, -1e23), ir_float(ir, 7)), "6.0");
    expect_text(bench, IR(ir, MULTIPLY, ir_int(ir, 2000000000), ir_int(ir, 2000000000)),
                "4000000000000000000");
    expect_text(bench, IR(ir, ADD, ir_float(ir, 0.1), ir_float(ir, 0.2)), "0.30000000000000004");
    expect_text(bench, IR(ir, FLOOR, ir_float(ir, 1e23)), "1e+23");
    expect_text(bench, IR(ir, FORMAT_FIXED, ir_float(ir, 2.675), ir_int(ir, 2)), "2.67");
    expect_text(bench, IR(ir, UPPER, ir_text(ir, STR("ßŉǆᾳﬁıµÿ"))), "ẞŉǄᾼﬁIΜŸ");
    expect_text(bench, IR(ir, LOWER, ir_text(ir, STR("ΑΣ İẞ"))), "ασ iß");
}

static void quantiles_between_equal_neighbours(void **state) {
    Bench *bench = bench_begin(state);
    Ir *ir = bench->ir;
    const Rel *rows = ir_rows(ir, 3000);
    const Expr *number = IR(ir, FLOOR_DIVIDE, ir_position(ir, rows), ir_int(ir, 10));
    const Expr *value = IR(ir, DIVIDE, number, ir_float(ir, 7));
    Fold fold = {FOLD_QUANTILE, EXPRS(value, ir_float(ir, 0.37))};
    const Rel *groups = ir_group(ir, rows, EXPRS(number));
    Exprs columns = EXPRS(ir_aggregate(ir, groups, fold));
    for (int quarters = 1; quarters <= 3; quarters++)
        PUSH(bench->arena, columns,
             ir_aggregate(ir, groups, (Fold){FOLD_QUANTILE, EXPRS(value, ir_float(ir, quarters / 4.0))}));
    compare_sorted(bench, "aggregate", groups, columns);
    fold.partition = EXPRS(number);
    compare_sorted(bench, "partition", rows, EXPRS(ir_window(ir, rows, fold)));
    fold.order = order_of(bench, EXPRS(ir_position(ir, rows)), false);
    fold.bounds = (Bounds){BOUNDS_ROWS, -4, 0};
    compare_sorted(bench, "moving", rows, EXPRS(ir_window(ir, rows, fold)));
    assert_int_equal(bench->differences, 0);
}

static void compare_join(Bench *bench, const Rel *left, const Rel *right, Exprs left_keys, Exprs right_keys) {
    Ir *ir = bench->ir;
    const Rel *left_scan = left->kind == REL_SCAN ? left : rel_parent(left);
    const Rel *right_scan = right->kind == REL_SCAN ? right : rel_parent(right);
    for (JoinKind kind = JOIN_INNER; kind <= JOIN_FULL; kind++) {
        const Rel *join = ir_join(ir, kind, left, right, left_keys, right_keys);
        const Expr *filled = IR(ir, COALESCE, ir_field(ir, right_scan, AMOUNT), ir_float(ir, 9));
        compare_sorted(bench, "join", join,
                       EXPRS(ir_side(ir, join, 0, ir_field(ir, left_scan, NUMBER)),
                             ir_side(ir, join, 1, ir_field(ir, right_scan, NUMBER)),
                             ir_side(ir, join, 1, filled), ir_side(ir, join, 0, ir_bool(ir, true))));
        compare_count(bench, "count of a join", join);
    }
}

static void joins(void **state) {
    Bench *bench = bench_begin(state);
    Ir *ir = bench->ir;
    const Rel *left = sample(bench, 14, 1);
    const Rel *right = sample(bench, 9, 2);
    const Rel *empty = ir_filter(ir, right, IR(ir, LESS, ir_field(ir, right, NUMBER), ir_int(ir, 0)));
    for (size_t i = KEY; i <= NUMBER; i++)
        compare_join(bench, left, right, EXPRS(ir_field(ir, left, i)), EXPRS(ir_field(ir, right, i)));
    Exprs keys = EXPRS(ir_field(ir, left, KEY), ir_field(ir, left, LABEL));
    compare_join(bench, left, left, keys, keys);
    const Rel *late = ir_filter(ir, left, IR(ir, GREATER, ir_field(ir, left, NUMBER), ir_int(ir, 3)));
    compare_join(bench, late, late, keys, keys);
    const Rel *first = ir_limit(ir, left, ir_scan_order(ir, left), 0, 6);
    compare_join(bench, first, first, keys, keys);
    compare_join(bench, left, right, EXPRS(ir_int(ir, 2)), EXPRS(ir_field(ir, right, KEY)));
    compare_join(bench, left, right, EXPRS(ir_int(ir, 2)), EXPRS(ir_int(ir, 2)));
    compare_join(bench, left, right, EXPRS(ir_position(ir, left)), EXPRS(ir_position(ir, right)));
    compare_join(bench, left, right, NO_EXPRS, NO_EXPRS);
    compare_join(bench, left, empty, NO_EXPRS, NO_EXPRS);
    compare_join(bench, empty, left, NO_EXPRS, NO_EXPRS);
    assert_int_equal(bench->differences, 0);
}

static void groups_limits_and_unions(void **state) {
    Bench *bench = bench_begin(state);
    Ir *ir = bench->ir;
    const Rel *scan = sample(bench, 20, 1);
    const Expr *label = ir_field(ir, scan, LABEL);
    const Expr *amount = ir_field(ir, scan, AMOUNT);
    Fold sum = {FOLD_SUM, EXPRS(amount)};
    const Rel *groups = ir_group(ir, scan, EXPRS(ir_int(ir, 7), IR(ir, UPPER, label), amount));
    const Expr *doubled = IR(ir, MULTIPLY, ir_group_key(ir, groups, 2), ir_float(ir, 2));
    compare_sorted(bench, "keys", groups,
                   EXPRS(ir_group_key(ir, groups, 0), ir_group_key(ir, groups, 1), doubled,
                         ir_aggregate(ir, groups, sum)));
    compare_count(bench, "groups", groups);
    compare_count(bench, "one group", ir_group(ir, scan, NO_EXPRS));
    const Rel *all = ir_group(ir, scan, NO_EXPRS);
    const Expr *share = IR(ir, DIVIDE, amount, ir_question(ir, all, ir_aggregate(ir, all, sum)));
    compare_sorted(bench, "question", scan, EXPRS(share, ir_missing(ir, TYPE_INT), ir_text(ir, STR("x"))));
    compare(bench, "hidden key",
            (Query){scan, EXPRS(IR(ir, NEGATE, ir_field(ir, scan, NUMBER))),
                    order_of(bench, EXPRS(ir_field(ir, scan, NUMBER)), false)});

    Order order = order_of(bench, EXPRS(amount, label, ir_position(ir, scan)), true);
    const Rel *top = ir_limit(ir, scan, order, 2, 9);
    compare(bench, "limit", (Query){top, EXPRS(label, share), order});
    compare(bench, "offset", (Query){ir_limit(ir, top, order, 3, -1), EXPRS(label), order});
    compare_sorted(bench, "window of a limit", top, EXPRS(ir_window(ir, top, sum), label));
    const Rel *both = ir_union(ir, (Rels){(const Rel *[]){top, scan, top}, 3});
    const Expr *none = ir_missing(ir, TYPE_FLOAT);
    compare_sorted(bench, "union", both,
                   EXPRS(ir_merged(ir, both, EXPRS(none, none, amount)),
                         ir_merged(ir, both, EXPRS(label, ir_text(ir, STR("z")), label)),
                         ir_merged(ir, both, EXPRS(ir_int(ir, 1), ir_int(ir, 2), ir_int(ir, 3)))));
    compare_count(bench, "count of a union", both);
    assert_int_equal(bench->differences, 0);
}

static void literal_rows_and_lists(void **state) {
    Bench *bench = bench_begin(state);
    Ir *ir = bench->ir;
    Column *texts = NEW(bench->arena, Column);
    *texts = (Column){TYPE_TEXT};
    Datum cells[] = {datum_missing(TYPE_TEXT), datum_text(STR("c,a,b")), datum_text(STR("")),
                     datum_text(STR("'\\"))};
    for (size_t count = 0; count <= COUNT_OF(cells); count++) {
        const Rel *rows = ir_rows(ir, (int64_t)count);
        Column data = column_copy(bench->arena, texts);
        const Expr *text = ir_data(ir, rows, arena_copy(bench->arena, &data, sizeof(data)));
        const Expr *position = ir_position(ir, rows);
        compare_sorted(bench, "rows", rows, EXPRS(position, text));
        compare_sorted(bench, "range", rows, EXPRS(IR(ir, MULTIPLY, position, ir_int(ir, INT32_MAX))));
        compare_count(bench, "count of rows", rows);
        const Rel *parts = ir_unnest(
            ir, rows,
            IR(ir, LIST_SLICE, IR(ir, SPLIT, text, ir_text(ir, STR(","))), ir_int(ir, 1), ir_int(ir, 5)));
        compare_sorted(bench, "unnest", parts,
                       EXPRS(position, ir_position(ir, parts), ir_element(ir, parts)));
        compare_count(bench, "count of elements", parts);
        if (count < COUNT_OF(cells))
            column_append(bench->arena, texts, cells[count]);
    }
    assert_int_equal(bench->differences, 0);
}

// An engine with no lists finds these in the text.
static void parts_of_text(void **state) {
    static const char *const texts[] = {"", ",", "a", "é,,b,", ",,,x,y", "  one two\tthree ", "A,a"};
    Bench *bench = bench_begin(state);
    Ir *ir = bench->ir;
    Table table = table_new(bench->arena, (Type[]){TYPE_TEXT}, 1);
    for (; table.length <= COUNT_OF(texts); table.length++)
        column_append(bench->arena, &table.columns[0],
                      table.length ? datum_text(str_of(texts[table.length - 1])) : datum_missing(TYPE_TEXT));
    const Rel *scan = store(bench, table);
    const Expr *text = ir_field(ir, scan, 0);
    Exprs lists =
        EXPRS(IR(ir, SPLIT, text, ir_text(ir, STR(","))), IR(ir, SPLIT, text, ir_text(ir, STR(",,"))),
              IR(ir, SPLIT, text, ir_text(ir, STR("a"))),
              IR(ir, REGEX_FIND_ALL, text, ir_text(ir, STR("\\S+")), ir_int(ir, 0)));
    for (size_t i = 0; i < lists.count; i++) {
        const Expr *list = lists.items[i];
        Query query = {scan, EXPRS(text, list, IR(ir, IS_MISSING, list)), ir_scan_order(ir, scan)};
        bool is_compared = compare_unless_declined(bench, "parts", query);
        assert_true(is_compared || !expr_is_call(list, OP_SPLIT));
        for (int64_t back = -1; back >= -2; back--) {
            query.columns.items[1] =
                IR(ir, LIST_GET, list, IR(ir, ADD, IR(ir, LIST_LENGTH, list), ir_int(ir, back)));
            compare(bench, "parts from the end", query);
        }
    }
    assert_int_equal(bench->differences, 0);
}

static void failing_steps_see_only_their_rows(void **state) {
    Bench *bench = bench_begin(state);
    Ir *ir = bench->ir;
    const Rel *scan = sample(bench, 20, 1);
    const Expr *number = ir_field(ir, scan, NUMBER);
    const Expr *next = IR(ir, ADD, ir_field(ir, scan, HUGE_IF_ODD), ir_int(ir, 1));
    // Costly enough that an engine would rather test it last.
    const Expr *digits =
        IR(ir, REPEAT, IR(ir, TO_TEXT, IR(ir, MODULO, number, ir_int(ir, 2))), ir_int(ir, 2));
    const Expr *is_even = IR(ir, EQUAL, digits, ir_text(ir, STR("00")));
    const Rel *even = ir_filter(ir, scan, is_even);
    assert_non_null(ask(bench, sql_of(bench, (Query){scan, EXPRS(next)})).error);
    compare_sorted(bench, "filter", ir_filter(ir, even, IR(ir, GREATER, next, ir_int(ir, 5))), EXPRS(number));
    compare_sorted(bench, "limit", ir_limit(ir, scan, order_of(bench, EXPRS(number), false), 0, 1),
                   EXPRS(next));
    compare_count(bench, "join key", ir_join(ir, JOIN_INNER, even, scan, EXPRS(next), EXPRS(number)));
    const Rel *pairs = ir_join(ir, JOIN_INNER, scan, even, EXPRS(number), EXPRS(number));
    const Expr *joined = IR(ir, ADD, ir_side(ir, pairs, 0, ir_field(ir, scan, HUGE_IF_ODD)), ir_int(ir, 1));
    compare_count(bench, "join", ir_filter(ir, pairs, IR(ir, GREATER, joined, ir_int(ir, 5))));
    const Rel *all = ir_group(ir, scan, NO_EXPRS);
    compare_sorted(bench, "fold", all, EXPRS(ir_aggregate(ir, all, (Fold){FOLD_MAX, EXPRS(next), is_even})));
    const Expr *shared = next;
    for (int i = 0; i < 30; i++)
        shared = IR(ir, SUBTRACT, IR(ir, ADD, shared, number), IR(ir, SIGN, shared));
    compare_sorted(bench, "case", scan, EXPRS(ir_only_if(ir, is_even, shared)));

    const Expr *stop = IR(ir, FAIL, ir_text(ir, STR("stop here")));
    compare_sorted(bench, "unreached failure", scan,
                   EXPRS(ir_only_if(ir, IR(ir, LESS, number, ir_int(ir, 0)), stop)));
    assert_non_null(strstr(
        ask(bench, sql_of(bench, (Query){scan, EXPRS(ir_only_if(ir, is_even, stop))})).error, "stop here"));
    assert_int_equal(bench->differences, 0);
}

static void long_formulas(void **state) {
    Bench *bench = bench_begin(state);
    Ir *ir = bench->ir;
    const Rel *scan = sample(bench, 8, 1);
    const Expr *amount = ir_field(ir, scan, AMOUNT);
    const Expr *deep = amount;
    for (int i = 0; i < 2000; i++)
        deep = IR(ir, ADD, deep, amount);
    compare_sorted(bench, "deep", scan, EXPRS(deep));
    const Expr *real = amount;
    const Expr *whole = ir_field(ir, scan, NUMBER);
    for (int i = 0; i < 60; i++) {
        real = ir_if(ir, IR(ir, LESS, real, ir_float(ir, i)), IR(ir, ADD, real, amount), IR(ir, SQRT, real));
        whole = ir_if(ir, IR(ir, LESS, amount, ir_float(ir, i / 40.0)), IR(ir, ADD, whole, ir_int(ir, i)),
                      IR(ir, NEGATE, whole));
    }
    const Rel *kept = ir_filter(ir, scan, IR(ir, GREATER, real, ir_float(ir, 1)));
    assert_in_range(strlen(sql_of(bench, (Query){kept, EXPRS(real, whole)})), 1, 60000);
    compare_sorted(bench, "shared", kept, EXPRS(real, whole));
    assert_int_equal(bench->differences, 0);
}

static Source *source_of(Bench *bench, Source model, const Field *fields, size_t count) {
    model.fields = (Fields){arena_copy(bench->arena, fields, count * sizeof(Field)), count};
    return arena_copy(bench->arena, &model, sizeof(model));
}

static void expect_row(Bench *bench, const Source *source, const char *expected) {
    Query query = {ir_scan(bench->ir, source)};
    query.order = ir_scan_order(bench->ir, query.rows);
    for (size_t i = 0; i < source->fields.count; i++)
        PUSH(bench->arena, query.columns, IR(bench->ir, TO_TEXT, ir_field(bench->ir, query.rows, i)));
    Answer answer = execute(bench, sql_of(bench, query));
    Text row = {bench->arena};
    for (size_t i = 0; i < answer.cells.count; i++)
        text_printf(&row, "%s|", answer.cells.items[i] ? answer.cells.items[i] : "");
    assert_string_equal(text_str(&row).bytes, expected);
}

static void storage_and_raw_queries(void **state) {
    Bench *bench = bench_begin(state);
    const Field fields[] = {
        {STR("small"), TYPE_INT, STORED_INT16},
        {STR("it's \"real\""), TYPE_FLOAT, STORED_FLOAT32, .nullable = true},
        {STR("nan"), TYPE_FLOAT, .nullable = true},
        {STR("day"), TYPE_TIMESTAMP, STORED_DATE},
        {STR("instant"), TYPE_TIMESTAMP, STORED_INSTANT},
        {STR("span"), TYPE_INT, STORED_INTERVAL},
        {STR("token"), TYPE_TEXT, STORED_OTHER, "uuid"},
    };
    const char *row = "7|0.10000000149011612||2024-02-29 00:00:00|2024-01-01 10:00:00|-86399999999|"
                      "00000000-0000-0000-0000-000000000001|";
    Source *raw = source_of(bench, (Source){.order = ORDER_BY_ARRIVAL}, fields, COUNT_OF(fields));
    raw->sql = STR(
        "SELECT 7::int2, 0.1::real, 'NaN'::float8, DATE '2024-02-29', TIMESTAMPTZ '2024-01-01 12:00:00+02', "
        "INTERVAL '-1 day 1 microsecond', '00000000-0000-0000-0000-000000000001'::uuid -- the end");
    expect_row(bench, raw, row);
    Source *copy = source_of(bench, (Source){.table.name = STR("query")}, fields, COUNT_OF(fields));
    execute(bench, sql_copy_source(bench->target, copy->table, raw).bytes);
    expect_row(bench, copy, row);

    Query query = {ir_scan(bench->ir, copy)};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        PUSH(bench->arena, query.columns, ir_field(bench->ir, query.rows, i));
    Source *written = source_of(bench, (Source){.table.name = STR("written")}, fields, COUNT_OF(fields));
    execute(bench,
            sql_create_as(bench->target, written->table, true, written->fields, NULL, plan_of(bench, query))
                .bytes);
    execute(bench, sql_insert(bench->target, written->table, written->fields, plan_of(bench, query)).bytes);
    expect_row(bench, written, arena_printf(bench->arena, "%s%s", row, row));

    Source *sorted =
        source_of(bench, (Source){.order = ORDER_BY_ARRIVAL}, &(Field){STR("n"), TYPE_INT, STORED_INT32}, 1);
    sorted->sql = STR("SELECT n FROM query, (VALUES (1), (3), (2)) AS numbers (n) ORDER BY n DESC");
    expect_row(bench, sorted, "3|2|1|");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answers_of_python),
        cmocka_unit_test(quantiles_between_equal_neighbours),
        cmocka_unit_test(joins),
        cmocka_unit_test(groups_limits_and_unions),
        cmocka_unit_test(literal_rows_and_lists),
        cmocka_unit_test(failing_steps_see_only_their_rows),
        cmocka_unit_test(parts_of_text),
        cmocka_unit_test(long_formulas),
        cmocka_unit_test(storage_and_raw_queries),
    };
    int failures = cmocka_run_group_tests_name("DuckDB", tests, open_duckdb, close_bench);
    failures += cmocka_run_group_tests_name("PostgreSQL", tests, open_postgres, close_bench);
    // The rest need SQL or operations that not every engine has.
    const struct CMUnitTest portable[] = {
        cmocka_unit_test(quantiles_between_equal_neighbours),
        cmocka_unit_test(joins),
        cmocka_unit_test(groups_limits_and_unions),
        cmocka_unit_test(literal_rows_and_lists),
        cmocka_unit_test(parts_of_text),
        cmocka_unit_test(failing_steps_see_only_their_rows),
    };
    failures += cmocka_run_group_tests_name("SQLite", portable, open_sqlite, close_bench);
    failures += cmocka_run_group_tests_name("MariaDB", portable, open_mariadb, close_bench);
    return failures + cmocka_run_group_tests_name("MySQL", portable, open_mysql, close_bench);
}
