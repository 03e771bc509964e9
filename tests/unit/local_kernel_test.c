// Scalar operations in the local executor. Expected values are those of Python, NumPy and Arrow.
#include "runtime/local/kernel.h"
#include "tests/unit/local_support.h"

// clang-format off
#define B(value) {TYPE_BOOL, .boolean = (value)}
#define I(value) {TYPE_INT, .integer = (value)}
#define F(value) {TYPE_FLOAT, .real = (value)}
#define S(value) {TYPE_TIMESTAMP, .integer = (value)}
#define T(value) {TYPE_TEXT, .text = {value, sizeof(value) - 1}}
#define D(value) {TYPE_DECIMAL, .text = {value, sizeof(value) - 1}}
#define NO_INT {TYPE_INT, .missing = true}
// clang-format on

typedef struct Example {
    Op op;
    const char *expected;
    Datum args[4]; // up to the first of TYPE_NULL
} Example;

static const Example examples[] = {
    {OP_TO_INT, "1", {B(true)}},
    {OP_TO_INT, "-2", {F(-2.7)}},
    {OP_TO_INT, "NULL", {F(INFINITY)}},
    {OP_TO_INT, "10", {T(" 1_0 ")}},
    {OP_TO_INT, "NULL", {T("1.5")}},
    {OP_TO_INT, "-12", {D("-12.50")}},
    {OP_TO_FLOAT, "9007199254740992.0", {I(9007199254740993)}},
    {OP_TO_FLOAT, "1000.0", {T("1e3")}},
    {OP_TO_FLOAT, "NULL", {T("nan")}},
    {OP_TO_FLOAT, "NULL", {T("x")}},
    {OP_TO_FLOAT, "0.1", {D("0.10")}},
    {OP_TO_DECIMAL, "-5", {I(-5)}},
    {OP_TO_FLOAT32, "0.10000000149011612", {F(0.1)}},
    {OP_TO_FLOAT32, "inf", {F(1e+300)}},
    {OP_ADD, "3", {I(1), I(2)}},
    {OP_ADD, "0.30000000000000004", {F(0.1), F(0.2)}},
    {OP_ADD, "NULL", {F(INFINITY), F(-INFINITY)}},
    {OP_ADD, "3.625", {D("1.50"), D("2.125")}},
    {OP_SUBTRACT, "-1", {I(1), I(2)}},
    {OP_SUBTRACT, "-0.50", {D("1.50"), D("2")}},
    {OP_MULTIPLY, "-12", {I(-3), I(4)}},
    {OP_MULTIPLY, "NULL", {F(0.0), F(INFINITY)}},
    {OP_MULTIPLY, "0.300", {D("1.5"), D("0.20")}},
    {OP_NEGATE, "-3", {I(3)}},
    {OP_NEGATE, "-0.0", {F(0.0)}},
    {OP_NEGATE, "-1.5", {D("1.5")}},
    {OP_ABS, "3", {I(-3)}},
    {OP_ABS, "0.0", {F(-0.0)}},
    {OP_ABS, "1.5", {D("-1.5")}},
    {OP_SIGN, "-1", {I(-3)}},
    {OP_SIGN, "0.0", {F(-0.0)}},
    {OP_SIGN, "1.0", {F(2.5)}},
    {OP_DIVIDE, "inf", {F(1.0), F(0.0)}},
    {OP_DIVIDE, "NULL", {F(0.0), F(0.0)}},
    {OP_DIVIDE, "0.3333333333333333", {F(1.0), F(3.0)}},
    {OP_FLOOR_DIVIDE, "-4", {I(-7), I(2)}},
    {OP_FLOOR_DIVIDE, "NULL", {I(7), I(0)}},
    {OP_FLOOR_DIVIDE, "9.0", {F(1.0), F(0.1)}},
    {OP_FLOOR_DIVIDE, "-inf", {F(-1.0), F(0.0)}},
    {OP_FLOOR_DIVIDE, "-1.0", {F(-1.0), F(INFINITY)}},
    {OP_FLOOR_DIVIDE, "NULL", {F(INFINITY), F(2.0)}},
    {OP_MODULO, "1", {I(-7), I(2)}},
    {OP_MODULO, "NULL", {I(7), I(0)}},
    {OP_MODULO, "0", {I(INT64_MIN), I(-1)}},
    {OP_MODULO, "-0.5", {F(5.5), F(-2.0)}},
    {OP_MODULO, "NULL", {F(1.0), F(0.0)}},
    {OP_POWER, "1024.0", {F(2.0), F(10.0)}},
    {OP_POWER, "NULL", {F(-8.0), F(0.5)}},
    {OP_POWER, "inf", {F(0.0), F(-1.0)}},
    {OP_FLOOR, "-2.0", {F(-1.5)}},
    {OP_CEIL, "-0.0", {F(-0.5)}},
    {OP_RINT, "2.0", {F(2.5)}},
    {OP_RINT, "4.0", {F(3.5)}},
    {OP_SQRT, "1.4142135623730951", {F(2.0)}},
    {OP_SQRT, "NULL", {F(-1.0)}},
    {OP_EXP, "2.718281828459045", {F(1.0)}},
    {OP_EXP, "inf", {F(1000.0)}},
    {OP_LN, "-inf", {F(0.0)}},
    {OP_LN, "NULL", {F(-1.0)}},
    {OP_LN, "0.6931471805599453", {F(2.0)}},
    {OP_LOG10, "3.0", {F(1000.0)}},
    {OP_SIN, "0.8414709848078965", {F(1.0)}},
    {OP_SIN, "NULL", {F(INFINITY)}},
    {OP_COS, "0.5403023058681398", {F(1.0)}},
    {OP_TAN, "1.5574077246549023", {F(1.0)}},
    {OP_ASIN, "1.5707963267948966", {F(1.0)}},
    {OP_ASIN, "NULL", {F(2.0)}},
    {OP_ACOS, "3.141592653589793", {F(-1.0)}},
    {OP_ATAN2, "2.356194490192345", {F(1.0), F(-1.0)}},
    {OP_BIT_AND, "4", {I(-4), I(7)}},
    {OP_BIT_OR, "7", {I(4), I(7)}},
    {OP_BIT_XOR, "3", {I(4), I(7)}},
    {OP_FORMAT_FIXED, "2.67", {F(2.675), I(2)}},
    {OP_FORMAT_FIXED, "0", {F(0.5), I(0)}},
    {OP_FORMAT_FIXED, "-inf", {F(-INFINITY), I(1)}},
    {OP_FORMAT_FIXED, "-0.0", {F(-0.001), I(1)}},
    {OP_EQUAL, "True", {F(0.0), F(-0.0)}},
    {OP_EQUAL, "True", {D("1.50"), D("1.5")}},
    {OP_EQUAL, "False", {T("a"), T("b")}},
    {OP_EQUAL, "False", {T("ab"), T("ac")}},
    {OP_EQUAL, "True", {T(""), T("")}},
    {OP_NOT_EQUAL, "True", {T("a"), T("ab")}},
    {OP_NOT_EQUAL, "True", {B(true), B(false)}},
    {OP_LESS, "True", {T("Z"), T("a")}},
    {OP_LESS, "True", {D("9"), D("10")}},
    {OP_LESS_EQUAL, "True", {I(2), I(2)}},
    {OP_GREATER, "True", {T("é"), T("z")}},
    {OP_GREATER_EQUAL, "False", {F(1.0), F(2.0)}},
    {OP_SAME, "True", {NO_INT, NO_INT}},
    {OP_SAME, "False", {NO_INT, I(0)}},
    {OP_SAME, "True", {I(1), I(1)}},
    {OP_NOT, "False", {B(true)}},
    {OP_IS_MISSING, "True", {NO_INT}},
    {OP_IS_MISSING, "False", {I(0)}},
    {OP_IN, "True", {F(-0.0), F(1.0), F(0.0)}},
    {OP_IN, "False", {T("c"), T("a"), T("b")}},
    {OP_COALESCE, "2", {NO_INT, I(2), I(3)}},
    {OP_LEAST, "2", {I(3), NO_INT, I(2)}},
    {OP_GREATEST, "c", {T("a"), T("c"), T("b")}},
    {OP_CHOOSE, "b", {I(1), T("a"), T("b")}},
    {OP_CHOOSE, "NULL", {I(2), T("a"), T("b")}},
    {OP_CHOOSE, "NULL", {I(-1), T("a"), T("b")}},
    {OP_TO_TEXT, "True", {B(true)}},
    {OP_TO_TEXT, "1e+16", {F(1e+16)}},
    {OP_TO_TEXT, "0.0001", {F(0.0001)}},
    {OP_TO_TEXT, "1e-05", {F(0.00001)}},
    {OP_TO_TEXT, "-99999999999.05", {F(-99999999999.05)}},
    {OP_TO_TEXT, "-9223372036854775808", {I(INT64_MIN)}},
    {OP_TO_TEXT, "0001-01-01 00:00:00", {S(-62135596800000000)}},
    {OP_PARSE_TIME, "2024-02-29 01:02:03", {T("2024-02-29 01:02:03"), T("%Y-%m-%d %H:%M:%S")}},
    {OP_PARSE_TIME, "2024-03-01 00:00:00", {T("01032024"), T("%d%m%Y")}},
    {OP_PARSE_TIME, "2024-03-01 00:00:00", {T("1/3/2024"), T("%d/%m/%Y")}},
    {OP_PARSE_TIME, "NULL", {T("2023-02-29"), T("%Y-%m-%d")}},
    {OP_PARSE_TIME, "NULL", {T("2024-01-0:"), T("%Y-%m-%d")}},
    {OP_PARSE_TIME, "NULL", {T("2024-01,02"), T("%Y-%m-%d")}},
    {OP_PARSE_TIME, "NULL", {T("é24-01-02"), T("%Y-%m-%d")}},
    {OP_UPPER, "`AZ{@", {T("`az{@")}},
    {OP_LOWER, "@az[`", {T("@AZ[`")}},
    {OP_TO_TEXT, "2024-02-29 01:02:03.000040", {S(1709168523000040)}},
    {OP_CONCAT, "aé", {T("a"), T(""), T("é")}},
    {OP_LENGTH, "3", {T("añ😀")}},
    {OP_SUBSTRING, "ñ😀", {T("añ😀b"), I(1), I(2)}},
    {OP_SUBSTRING, "", {T("ab"), I(5), I(9223372036854775807)}},
    {OP_FIND, "2", {T("ñab"), T("b")}},
    {OP_FIND, "-1", {T("a"), T("z")}},
    {OP_FIND, "0", {T(""), T("")}},
    {OP_STARTS_WITH, "True", {T("ab"), T("a")}},
    {OP_ENDS_WITH, "False", {T("ab"), T("a")}},
    {OP_REPLACE, "éab", {T("aaab"), T("aa"), T("é")}},
    {OP_UPPER, "AÑǄ", {T("añǆ")}},
    {OP_UPPER, "STRAẞE", {T("straße")}},
    {OP_LOWER, "iaσ", {T("İAΣ")}},
    {OP_STRIP_LEFT, "aé", {T("éèaé"), T("èé")}},
    {OP_STRIP_LEFT, "", {T("aa"), T("a")}},
    {OP_STRIP_RIGHT, "éaè", {T("éaèé"), T("é")}},
    {OP_STRIP_RIGHT, "", {T("aa"), T("a")}},
    {OP_REPEAT, "ababab", {T("ab"), I(3)}},
    {OP_REPEAT, "", {T("ab"), I(-1)}},
    {OP_REPEAT, "", {T(""), I(4611686018427387904)}},
    {OP_REVERSE, "😀ña", {T("añ😀")}},
    {OP_YEAR, "1969", {S(-3600000000)}},
    {OP_MONTH, "2", {S(1709164800000000)}},
    {OP_DAY, "29", {S(1709164800000000)}},
    {OP_START_OF_DAY, "1969-12-31 00:00:00", {S(-3600000000)}},
    {OP_TO_MICROS, "86400000000", {S(86400000000)}},
    {OP_FROM_MICROS, "1969-12-31 23:59:59.999999", {I(-1)}},
    {OP_MAKE_DATE, "2024-02-29 00:00:00", {I(2024), I(2), I(29)}},
    {OP_MAKE_DATE, "NULL", {I(2023), I(2), I(29)}},
    {OP_MAKE_DATE, "NULL", {I(2024), I(13), I(1)}},
    {OP_MAKE_DATE, "NULL", {I(0), I(1), I(1)}},
};

static const char *project(Fixture *fixture, Plan *rows, const Expr *formula) {
    return spell(fixture, run(fixture, node_over(fixture, PLAN_PROJECT, rows, EXPRS(formula))).columns);
}

static void every_op_has_a_kernel(void **state) {
    (void)state;
    for (int op = 0; op < OP_COUNT; op++) {
        if (!kernel_of(op))
            fail_msg("%s has no kernel", op_info(op)->name);
    }
}

// The first `varying` operands are columns, and the rest are constants.
static void check_example(Fixture *fixture, const Example *example, size_t varying) {
    Column columns[COUNT_OF(example->args)];
    Exprs args = {0};
    for (size_t i = 0; example->args[i].type != TYPE_NULL; i++) {
        Datum value = example->args[i];
        columns[i] = COLUMN(fixture, value.type, value, value);
        PUSH(fixture->arena, args,
             i < varying ? ir_slot(fixture->ir, 0, i, value.type, true) : ir_constant(fixture->ir, value));
    }
    const char *found =
        project(fixture, rows_of(fixture, columns, args.count), ir_call(fixture->ir, example->op, args));
    if (strcmp(found, arena_printf(fixture->arena, "%s %s", example->expected, example->expected)) != 0)
        fail_msg("%s gave %s, not %s", op_info(example->op)->name, found, example->expected);
}

static void ops_match_python(void **state) {
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        bool needs_constants =
            examples[i].op == OP_IN || examples[i].op == OP_FORMAT_FIXED || examples[i].op == OP_PARSE_TIME;
        for (size_t varying = 0; varying <= (needs_constants ? 1 : 3); varying++)
            check_example(*state, &examples[i], varying);
    }
}

static void logic_has_three_values(void **state) {
    Fixture *fixture = *state;
    const Datum truths[] = {datum_bool(false), datum_bool(true), datum_missing(TYPE_BOOL)};
    Column columns[] = {{TYPE_BOOL}, {TYPE_BOOL}};
    for (size_t i = 0; i < 9; i++) {
        column_append(fixture->arena, &columns[0], truths[i / 3]);
        column_append(fixture->arena, &columns[1], truths[i % 3]);
    }
    Plan *rows = rows_of(fixture, columns, 2);
    Exprs both = EXPRS(slot(fixture, rows, 0), slot(fixture, rows, 1));
    assert_string_equal(project(fixture, rows, ir_call(fixture->ir, OP_AND, both)),
                        "False False False False True NULL False NULL NULL");
    assert_string_equal(project(fixture, rows, ir_call(fixture->ir, OP_OR, both)),
                        "False True NULL True True True NULL True NULL");
}

static void lists_are_split_cut_and_joined(void **state) {
    Fixture *fixture = *state;
    Ir *ir = fixture->ir;
    Plan *rows = ROWS(fixture, COLUMN(fixture, TYPE_TEXT, T("a,b,,c"), T(""), datum_missing(TYPE_TEXT)));
    const Expr *text = slot(fixture, rows, 0);
    const Expr *dash = ir_text(ir, STR("-"));
    const Expr *parts = IR(ir, SPLIT, text, ir_text(ir, STR(",")));
    assert_string_equal(project(fixture, rows, IR(ir, LIST_LENGTH, parts)), "4 1 NULL");
    assert_string_equal(project(fixture, rows, IR(ir, LIST_GET, parts, ir_int(ir, 1))), "b NULL NULL");
    const Expr *tail = IR(ir, LIST_SLICE, parts, ir_int(ir, 1), ir_int(ir, INT64_MAX));
    assert_string_equal(project(fixture, rows, IR(ir, LIST_JOIN, tail, dash)), "b--c  NULL");
    assert_string_equal(project(fixture, rows, IR(ir, LIST_JOIN, IR(ir, MAKE_LIST, text, dash), dash)),
                        "a,b,,c-- -- -");
}

static void only_rows_that_reach_an_operand_can_fail(void **state) {
    Fixture *fixture = *state;
    Ir *ir = fixture->ir;
    Plan *rows = ROWS(fixture, COLUMN(fixture, TYPE_INT, I(1), I(INT64_MAX), NO_INT));
    const Expr *value = slot(fixture, rows, 0);
    const Expr *small = IR(ir, LESS, value, ir_int(ir, 9));
    const Expr *next = IR(ir, ADD, value, ir_int(ir, 1));
    const Expr *positive = IR(ir, GREATER, next, ir_int(ir, 0));
    assert_string_equal(project(fixture, rows, ir_if(ir, small, next, ir_int(ir, 0))), "2 0 0");
    assert_string_equal(project(fixture, rows, IR(ir, COALESCE, value, next)), "1 9223372036854775807 NULL");
    assert_string_equal(project(fixture, rows, IR(ir, AND, small, positive)), "True False NULL");
    assert_string_equal(project(fixture, rows, IR(ir, OR, IR(ir, NOT, small), positive)), "True True NULL");
    assert_raises(fixture, node_over(fixture, PLAN_PROJECT, rows, EXPRS(IR(ir, OR, small, positive))),
                  "OverflowError");
    const Expr *stop = IR(ir, FAIL, ir_text(ir, STR("KeyError: no such row")));
    assert_string_equal(project(fixture, rows, ir_only_if(ir, IR(ir, LESS, value, ir_int(ir, 0)), stop)),
                        "NULL NULL NULL");
    assert_raises(fixture, node_over(fixture, PLAN_PROJECT, rows, EXPRS(ir_only_if(ir, small, stop))),
                  "KeyError");
}

static void shared_parts_are_computed_once(void **state) {
    Fixture *fixture = *state;
    const Expr *formula = IR(fixture->ir, SQRT, ir_float(fixture->ir, 1));
    for (int i = 0; i < 100; i++)
        formula = IR(fixture->ir, ADD, formula, formula);
    Datum value;
    assert_true(local_evaluate(fixture->ir, formula, fixture->arena, &value));
    assert_true(value.real == 0x1p100);
}

static void count_release(void *state) {
    ++**(int **)state;
}

static bool hold_and_exhaust(Workspace *workspace, void *user) {
    *(int **)workspace_hold(workspace, sizeof(int *), count_release) = user;
    arena_exhausted(workspace->arena);
}

static void resources_are_released_when_memory_runs_out(void **state) {
    Fixture *fixture = *state;
    int *releases = NEW(fixture->arena, int);
    jmp_buf landing;
    fixture->context.landing.target = &landing;
    if (!setjmp(landing))
        workspace_run(&fixture->context, hold_and_exhaust, releases);
    assert_int_equal(*releases, 1);
    assert_ptr_equal(fixture->context.landing.target, &landing);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_op_has_a_kernel),
        TEST(ops_match_python),
        TEST(logic_has_three_values),
        TEST(lists_are_split_cut_and_joined),
        TEST(only_rows_that_reach_an_operand_can_fail),
        TEST(shared_parts_are_computed_once),
        TEST(resources_are_released_when_memory_runs_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
