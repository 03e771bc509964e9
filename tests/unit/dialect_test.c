// The text of generated SQL: quoting, parentheses, and how plan nodes share selects. No engine is needed.
#include "dialects/dialect.h"

#undef fail
#include <cmocka.h>
#include <stdlib.h>
#include <string.h>

typedef struct Fixture {
    Context context;
    Ir *ir;
    SqlTarget duckdb;
    SqlTarget postgres;
    const Rel *loans;
} Fixture;

enum {
    ID,
    GRADE,
    INCOME,
    TERM
};

static int set_up(void **state) {
    static const SourceFile script = {"jobs/a\nb.py"};
    static const Field fields[] = {
        {{"id", 2}, TYPE_INT},
        {{"grade", 5}, TYPE_TEXT, .nullable = true},
        {{"income", 6}, TYPE_FLOAT, .nullable = true},
        {{"term", 4}, TYPE_INT, STORED_INT32},
    };
    Fixture *fixture = *state = calloc(1, sizeof(Fixture));
    Arena *arena = &fixture->context.arena;
    context_init(&fixture->context);
    fixture->context.at = (Span){&script, 7};
    fixture->ir = ir_new(&fixture->context);
    fixture->duckdb = (SqlTarget){fixture->ir, arena, dialect_find(STR("duckdb"))};
    fixture->postgres = (SqlTarget){fixture->ir, arena, dialect_find(STR("postgresql"))};
    Source *source = NEW(arena, Source);
    source->table.name = STR("loans");
    source->fields = (Fields){arena_copy(arena, fields, sizeof(fields)), COUNT_OF(fields)};
    fixture->loans = ir_scan(fixture->ir, source);
    return 0;
}

static int tear_down(void **state) {
    Fixture *fixture = *state;
    context_free(&fixture->context);
    free(fixture);
    return 0;
}

static const Expr *field(const Fixture *fixture, size_t index) {
    return ir_field(fixture->ir, fixture->loans, index);
}

static const Plan *plan_of(SqlTarget target, Query query) {
    return plan_query(target.ir, target.arena, &query, (PlanOptions){0});
}

static const char *select_of(SqlTarget target, Query query) {
    return sql_select(target, plan_of(target, query)).bytes;
}

static const char *literal_of(SqlTarget target, Datum value) {
    Text text = {target.arena};
    return sql_add_literal(target, &text, value, STORED_PLAIN) ? text_str(&text).bytes : NULL;
}

static void assert_holds(const char *sql, const char *part) {
    if (!strstr(sql, part))
        fail_msg("no %s in\n%s", part, sql);
}

static void quotes_names_and_values(void **state) {
    Fixture *fixture = *state;
    Text name = {&fixture->context.arena};
    sql_add_table(&name, fixture->postgres.dialect, (TableName){STR("a.b"), STR("say \"hi\"")});
    assert_string_equal(text_str(&name).bytes, "\"a.b\".\"say \"\"hi\"\"\"");
    assert_string_equal(literal_of(fixture->postgres, datum_text(STR("it's $0"))), "'it''s $0'");
    assert_string_equal(literal_of(fixture->postgres, datum_text(STR("\\'"))), "E'\\\\'''");
    assert_string_equal(literal_of(fixture->duckdb, datum_text(STR("\\'"))), "'\\'''");
    assert_string_equal(literal_of(fixture->duckdb, datum_text(STR("a\0b"))), "concat('a', chr(0), 'b')");
    assert_string_equal(literal_of(fixture->duckdb, datum_float(0.1)), "0.1e0");
    assert_string_equal(literal_of(fixture->postgres, datum_int(-1)), "(-1)");
    assert_null(literal_of(fixture->postgres, datum_text(STR("a\0b"))));
    assert_int_equal(fixture->context.error.status, STATUS_UNSUPPORTED);
}

static bool accepts_columns(SqlTarget target, Str first, Str second) {
    Field fields[] = {{first}, {second}};
    context_clear_error(ir_context(target.ir));
    return sql_check_names(target, (TableName){.name = STR("t")}, (Fields){fields, 2});
}

static void checks_names_before_a_write(void **state) {
    Fixture *fixture = *state;
    Str longest = STR("a23456789b123456789c123456789d123456789e123456789f123456789g1234");
    assert_true(accepts_columns(fixture->postgres, STR("a"), STR("A")));
    assert_false(accepts_columns(fixture->duckdb, STR("a"), STR("A")));
    assert_true(accepts_columns(fixture->postgres, STR("a"), str_slice(longest, 0, 63)));
    assert_false(accepts_columns(fixture->postgres, STR("a"), longest));
    assert_false(accepts_columns(fixture->postgres, STR("a"), STR("xmin")));
    assert_false(accepts_columns(fixture->duckdb, STR("a"), STR("")));
    assert_string_equal(fixture->context.error.exception, "ValueError");
}

static const char *printed(Writer *writer, const Sql *sql) {
    Text text = {writer->arena};
    sql_print(&text, writer->dialect, sql);
    return text_str(&text).bytes;
}

static void uses_only_the_parentheses_it_needs(void **state) {
    Fixture *fixture = *state;
    Writer *writer = &(Writer){fixture->ir, &fixture->context.arena, fixture->postgres.dialect};
    const Sql *one = sql_integer(writer, 1);
    const Sql *sum = SQL(writer, "$0 + $0", one);
    const Sql *less = SQL(writer, "$0 < $1", sum, one);
    assert_string_equal(printed(writer, SQL(writer, "$0 - $0", sum)), "1 + 1 - (1 + 1)");
    assert_string_equal(printed(writer, SQL(writer, "abs($0) * $0", sum)), "abs(1 + 1) * (1 + 1)");
    assert_string_equal(printed(writer, SQL(writer, "-$0", sql_integer(writer, -1))), "-(-1)");
    assert_string_equal(printed(writer, SQL(writer, "$0 = $0", less)), "(1 + 1 < 1) = (1 + 1 < 1)");
    assert_string_equal(printed(writer, SQL(writer, "NOT $0", less)), "NOT 1 + 1 < 1");
    assert_string_equal(printed(writer, SQL(writer, "CAST('$0' || $0 AS $t)", one)),
                        "CAST('$0' || 1 AS TEXT)");
}

static void merges_nodes_into_one_select(void **state) {
    Fixture *fixture = *state;
    Ir *ir = fixture->ir;
    const Rel *kept =
        ir_filter(ir, fixture->loans, ir_is_true(ir, IR(ir, GREATER, field(fixture, TERM), ir_int(ir, 36))));
    const Rel *groups = ir_group(ir, kept, EXPRS(field(fixture, GRADE)));
    const Expr *key = ir_group_key(ir, groups, 0);
    Order order = {&(SortKey){key}, 1};
    Exprs columns = EXPRS(key, ir_aggregate(ir, groups, (Fold){FOLD_SUM, EXPRS(field(fixture, ID))}));
    assert_string_equal(
        select_of(fixture->postgres, (Query){ir_limit(ir, groups, order, 0, 3), columns, order}),
        "-- a_b.py:7\n"
        "SELECT \"grade\", CAST(sum(\"id\") AS BIGINT) AS \"sum_id\"\n"
        "FROM \"loans\"\n"
        "WHERE \"term\" > 36\n"
        "GROUP BY \"grade\"\n"
        "ORDER BY \"grade\" COLLATE \"C\" NULLS LAST\n"
        "LIMIT 3");
}

static const char *self_join_of(const Fixture *fixture, const Rel *rows, const Expr *key) {
    const Rel *pairs = ir_join(fixture->ir, JOIN_INNER, rows, rows, EXPRS(key), EXPRS(key));
    return select_of(fixture->postgres, (Query){pairs, EXPRS(ir_side(fixture->ir, pairs, 1, key))});
}

static void names_a_shared_node_once(void **state) {
    Fixture *fixture = *state;
    Ir *ir = fixture->ir;
    const Rel *groups = ir_group(ir, fixture->loans, EXPRS(field(fixture, GRADE)));
    ir_name(ir, groups, STR("loans"));
    const char *sql = self_join_of(fixture, groups, ir_group_key(ir, groups, 0));
    assert_holds(sql, "WITH \"loans_2\" AS MATERIALIZED (\n  -- a_b.py:7\n");
    assert_null(strstr(strstr(sql, "GROUP BY") + 1, "GROUP BY"));
    assert_null(strstr(sql, "DISTINCT"));
    const Rel *kept = ir_filter(ir, fixture->loans, IR(ir, GREATER, field(fixture, TERM), ir_int(ir, 36)));
    assert_holds(self_join_of(fixture, kept, field(fixture, ID)), "WITH \"filtered\" AS NOT MATERIALIZED (");
    assert_holds(self_join_of(fixture, fixture->loans, field(fixture, ID)),
                 "FROM \"loans\"\nJOIN \"loans\" AS \"loans_2\" ON \"loans\".\"id\" = \"loans_2\".\"id\"");
}

static void writes_untouched_columns_as_they_are(void **state) {
    Fixture *fixture = *state;
    Field fields[] = {
        {STR("term"), TYPE_INT, STORED_INT32}, {STR("Grade"), TYPE_TEXT}, {STR("wide"), TYPE_INT}};
    Query query = {fixture->loans, EXPRS(field(fixture, TERM), field(fixture, GRADE), field(fixture, TERM))};
    Str sql = sql_create_as(fixture->duckdb, (TableName){.name = STR("out")}, false, (Fields){fields, 3},
                            NULL, plan_of(fixture->duckdb, query));
    assert_holds(sql.bytes,
                 "SELECT \"term\", \"grade\" AS \"Grade\", CAST(\"term\" AS BIGINT) AS \"wide\"\n");
}

static void names_what_it_cannot_compute(void **state) {
    Fixture *fixture = *state;
    Ir *ir = fixture->ir;
    Query query = {fixture->loans, EXPRS(IR(ir, CONCAT, field(fixture, GRADE), ir_text(ir, STR("\0"))))};
    const Plan *plan = plan_of(fixture->postgres, query);
    Arena *arena = &fixture->context.arena;
    assert_null(sql_obstacle(ir, arena, fixture->duckdb.dialect, plan));
    assert_string_equal(sql_obstacle(ir, arena, fixture->postgres.dialect, plan),
                        "PostgreSQL cannot hold the character NUL in text");
    assert_int_equal(sql_select(fixture->postgres, plan).length, 0);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(quotes_names_and_values),
        TEST(checks_names_before_a_write),
        TEST(uses_only_the_parentheses_it_needs),
        TEST(merges_nodes_into_one_select),
        TEST(names_a_shared_node_once),
        TEST(writes_untouched_columns_as_they_are),
        TEST(names_what_it_cannot_compute),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
