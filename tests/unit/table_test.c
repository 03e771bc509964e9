// Single values, exact decimals and columns.
#include "compiler/ir/decimal.h"
#include "tests/unit/ir_fixture.h"

static void expect_decimal(Fixture *f, bool (*compute)(Text *, Str, Str), const char *a, const char *b,
                           const char *expected) {
    Text out = {f->arena};
    assert_int_equal(compute(&out, str_of(a), str_of(b)), expected != NULL);
    assert_string_equal(text_str(&out).bytes, expected ? expected : "");
}

static void decimals_compute_exactly(void **state) {
    Fixture *f = *state;
    expect_decimal(f, decimal_add, "0.1", "0.20", "0.30");
    expect_decimal(f, decimal_add, "-1.5", "1.5", "0.0");
    expect_decimal(f, decimal_subtract, "1", "1.005", "-0.005");
    expect_decimal(f, decimal_multiply, "-12.50", "0.04", "-0.5000");
    expect_decimal(f, decimal_add, "99999999999999999999999999999999999998", "1",
                   "99999999999999999999999999999999999999");
    expect_decimal(f, decimal_multiply, "99999999999999999999", "99999999999999999999", NULL);
    Text negated = {f->arena};
    decimal_negate(&negated, STR("0.00"));
    decimal_negate(&negated, STR("1.5"));
    decimal_negate(&negated, STR("-7"));
    assert_string_equal(text_str(&negated).bytes, "0.00-1.57");
}

static void decimals_compare_and_convert(void **state) {
    (void)state;
    const char *ascending[] = {"-100", "-9.5", "-9.49", "-0.001", "0", "0.09", "0.1", "2", "10"};
    for (size_t i = 0; i + 1 < COUNT_OF(ascending); i++) {
        assert_true(decimal_compare(str_of(ascending[i]), str_of(ascending[i + 1])) < 0);
        assert_true(decimal_compare(str_of(ascending[i + 1]), str_of(ascending[i])) > 0);
    }
    assert_int_equal(decimal_compare(STR("-0.00"), STR("0")), 0);
    assert_int_equal(decimal_hash(STR("1.50")), decimal_hash(STR("1.5")));
    assert_true(decimal_to_double(STR("-0.00123")) == -0.00123);
    assert_true(decimal_to_double(STR("1200")) == 1200);
    int64_t whole = 0;
    assert_true(decimal_to_int(STR("-9223372036854775808.9"), &whole));
    assert_true(whole == INT64_MIN);
    assert_false(decimal_to_int(STR("9223372036854775808"), &whole));
}

static void zeroes_are_equal_but_not_identical(void **state) {
    (void)state;
    assert_int_equal(datum_compare(datum_float(0.0), datum_float(-0.0)), 0);
    assert_int_equal(datum_hash(datum_float(0.0)), datum_hash(datum_float(-0.0)));
    assert_false(datum_identical(datum_float(0.0), datum_float(-0.0)));
    assert_true(datum_compare(datum_int(INT64_MAX), datum_missing(TYPE_INT)) < 0);
}

static Datum sample(Fixture *f, Type type, size_t row) {
    if (row % 7 == 5)
        return datum_missing(type);
    if (type == TYPE_BOOL)
        return datum_bool(row % 2);
    if (type == TYPE_FLOAT)
        return datum_float((double)row / 4);
    if (type == TYPE_TEXT)
        return datum_text(str_slice(STR("abcdefgh"), 0, row % 9));
    Datum *items = NEW_ARRAY(f->arena, Datum, row % 4);
    for (size_t i = 0; i < row % 4; i++)
        items[i] = sample(f, TYPE_TEXT, row + i);
    return (Datum){.type = type, .list = {items, row % 4}};
}

static void columns_give_back_what_was_appended(void **state) {
    Fixture *f = *state;
    Type types[] = {TYPE_BOOL, TYPE_FLOAT, TYPE_TEXT, TYPE_TEXT_LIST};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        Column halves[2] = {{types[i]}, {types[i]}};
        for (size_t row = 0; row < 100; row++)
            column_append(f->arena, &halves[row >= 3], sample(f, types[i], row));
        column_append_all(f->arena, &halves[0], &halves[1]);
        Column copy = column_copy(f->arena, &halves[0]);
        assert_int_equal(copy.length, 100);
        for (size_t row = 0; row < 100; row++)
            assert_true(datum_identical(column_get(f->arena, &copy, row), sample(f, types[i], row)));
        assert_true(column_equal(&copy, &halves[0]));
        assert_int_equal(column_hash(&copy), column_hash(&halves[0]));

        Column borrowed = copy;
        borrowed.capacity = 0;
        borrowed.length = 50;
        column_append(f->arena, &borrowed, sample(f, types[i], 3));
        assert_true(datum_identical(column_get(f->arena, &borrowed, 50), sample(f, types[i], 3)));
        assert_true(column_equal(&copy, &halves[0]));
    }
}

static void values_print_as_in_python(void **state) {
    Fixture *f = *state;
    Datum items[] = {datum_text(STR("it's")), datum_text(STR("a\n"))};
    Text out = {f->arena};
    datum_print(&out, (Datum){.type = TYPE_TEXT_LIST, .list = {items, 2}});
    datum_print(&out, (Datum){.type = TYPE_BYTES, .text = STR("\0\xff")});
    assert_string_equal(text_str(&out).bytes, "[\"it's\", 'a\\n']b'\\x00\\xff'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(decimals_compute_exactly),           FIXTURE_TEST(decimals_compare_and_convert),
        FIXTURE_TEST(zeroes_are_equal_but_not_identical), FIXTURE_TEST(columns_give_back_what_was_appended),
        FIXTURE_TEST(values_print_as_in_python),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
