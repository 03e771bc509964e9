// Both drivers, against real engines. PostgreSQL's URL is in DOWNFRAME_TEST_POSTGRES.
#include "runtime/drivers/driver.h"

#include "compiler/base/calendar.h"

#undef fail
#include <cmocka.h>
#include <math.h>
#include <stdlib.h>

typedef struct Fixture {
    Context context;
    Arena *arena;
    Url url;
    const Driver *driver;
    Connection *connection;
} Fixture;

// `*state` starts as the URL, and stays NULL if there is none. All work is rolled back.
static int set_up(void **state) {
    const char *url = *state;
    if (!url || !*url) {
        *state = NULL;
        return 0;
    }
    Fixture *fixture = test_calloc(1, sizeof *fixture);
    *state = fixture;
    context_init(&fixture->context);
    fixture->arena = &fixture->context.arena;
    if (!url_parse(&fixture->context, fixture->arena, url, &fixture->url))
        return -1;
    fixture->driver = driver_find(&fixture->context, fixture->url.dialect);
    if (!fixture->driver)
        return -1;
    fixture->connection = connection_new(&fixture->context, fixture->driver, &fixture->url);
    return fixture->driver->open(fixture->connection, true) && fixture->driver->begin(fixture->connection)
               ? 0
               : -1;
}

static int tear_down(void **state) {
    Fixture *fixture = *state;
    if (fixture) {
        fixture->driver->close(fixture->connection);
        context_free(&fixture->context);
        test_free(fixture);
    }
    return 0;
}

static Fixture *fixture_or_skip(void **state) {
    if (!*state)
        skip();
    return *state;
}

static Table query(Fixture *fixture, const char *sql) {
    Table rows;
    if (!connection_query(fixture->connection, str_of(sql), (ColumnTypes){0}, fixture->arena, &rows))
        fail_msg("%s: %s", sql, fixture->context.error.message);
    return rows;
}

static Description describe(Fixture *fixture, const char *name) {
    Description description;
    assert_true(fixture->driver->describe_table(fixture->connection, (TableName){.name = str_of(name)},
                                                fixture->arena, &description));
    return description;
}

static void schemas_are_described(void **state) {
    Fixture *fixture = fixture_or_skip(state);
    query(fixture,
          "CREATE TEMPORARY TABLE \"it's\" (id INTEGER PRIMARY KEY, x REAL NOT NULL, day DATE, u UUID);"
          "CREATE TEMPORARY VIEW seen AS SELECT * FROM \"it's\"");
    Source table = describe(fixture, "it's").source;
    const Field expected[] = {
        {STR("id"), TYPE_INT, STORED_INT32, .nullable = false},
        {STR("x"), TYPE_FLOAT, STORED_FLOAT32, .nullable = true},
        {STR("day"), TYPE_TIMESTAMP, STORED_DATE, .nullable = true},
        {STR("u"), TYPE_OPAQUE, STORED_OTHER, .nullable = true},
    };
    Fields of_query;
    assert_true(fixture->driver->describe_query(fixture->connection, STR("SELECT * FROM seen"),
                                                fixture->arena, &of_query));
    assert_int_equal(table.fields.count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        assert_true(str_equal(table.fields.items[i].name, expected[i].name));
        assert_int_equal(table.fields.items[i].type, expected[i].type);
        assert_int_equal(table.fields.items[i].storage, expected[i].storage);
        assert_int_equal(table.fields.items[i].nullable, expected[i].nullable);
        assert_int_equal(of_query.items[i].storage, expected[i].storage);
    }
    assert_string_equal(of_query.items[3].native_type, table.fields.items[3].native_type);
    assert_int_equal(table.order, ORDER_BY_POSITION);
    assert_int_equal(table.key.count, 1);
    assert_int_equal(describe(fixture, "seen").source.order, ORDER_BY_ALL_COLUMNS);
    assert_true(describe(fixture, "seen").entangled);
    assert_false(describe(fixture, "no such table").exists);
}

static void loaded_values_come_back_exactly(void **state) {
    Fixture *fixture = fixture_or_skip(state);
    query(fixture,
          "CREATE TEMPORARY TABLE loaded (a BOOLEAN, b BIGINT, c FLOAT8, d FLOAT8, e DECIMAL(30, 3), f TEXT,"
          " g BYTEA, h TIMESTAMP, i TEXT[])");
    const Datum items[] = {datum_text(STR("a\\\",}")), datum_missing(TYPE_TEXT), datum_text(STR("NULL")),
                           datum_text(STR(""))};
    const Datum values[] = {
        datum_bool(true),
        datum_int(INT64_MIN),
        datum_float(0.1 + 0.2),
        datum_float(-INFINITY),
        {TYPE_DECIMAL, .text = STR("-0.050")},
        datum_text(STR("\\N\t\r\né")),
        {TYPE_BYTES, .text = STR("\0\xff\\")},
        datum_timestamp(-MICROS_PER_DAY - 1),
        {TYPE_TEXT_LIST, .list = {items, COUNT_OF(items)}},
    };
    Table rows = {NEW_ARRAY(fixture->arena, Column, COUNT_OF(values)), COUNT_OF(values), 2};
    for (size_t i = 0; i < rows.width; i++) {
        rows.columns[i].type = values[i].type;
        column_append(fixture->arena, &rows.columns[i], values[i]);
        column_append(fixture->arena, &rows.columns[i], datum_missing(values[i].type));
    }
    Type types[COUNT_OF(values)];
    Load load = {{.name = STR("loaded")}, .types = types};
    for (size_t i = 0; i < rows.width; i++) {
        types[i] = values[i].type;
        PUSH(fixture->arena, load.fields, {str_slice(STR("abcdefghi"), i, i + 1), types[i]});
    }
    int64_t loaded = 0;
    assert_true(fixture->driver->load_begin(fixture->connection, &load, fixture->arena));
    assert_true(fixture->driver->load_rows(fixture->connection, &rows, fixture->arena));
    assert_true(fixture->driver->load_end(fixture->connection, &loaded));
    assert_int_equal(loaded, 2);
    Table back = query(fixture, "SELECT * FROM loaded");
    for (size_t i = 0; i < rows.width; i++)
        assert_true(column_equal(&back.columns[i], &rows.columns[i]));
}

static void stored_kinds_are_read(void **state) {
    Fixture *fixture = fixture_or_skip(state);
    Table rows =
        query(fixture,
              "SELECT TIMESTAMPTZ '1970-01-01 02:00:00.5+02', DATE '1970-01-03', INTERVAL '2 days -1 second',"
              " 'NaN'::float8, '01234567-89ab-cdef-0123-456789abcdef'::uuid, TIME '13:05:00'");
    assert_int_equal(rows.columns[0].integers[0], MICROS_PER_SECOND / 2);
    assert_int_equal(rows.columns[1].integers[0], 2 * MICROS_PER_DAY);
    assert_int_equal(rows.columns[2].integers[0], 2 * MICROS_PER_DAY - MICROS_PER_SECOND);
    assert_true(column_is_missing(&rows.columns[3], 0));
    assert_true(str_is(column_text(&rows.columns[4], 0), "01234567-89ab-cdef-0123-456789abcdef"));
    assert_true(str_is(column_text(&rows.columns[5], 0), "13:05:00"));
}

static bool accept_one_batch(Sink *sink, const Table *batch) {
    (void)sink;
    assert_in_range(batch->length, 1, 10000);
    return false;
}

static void assert_raises(Fixture *fixture, const char *sql, const char *exception) {
    Table rows;
    assert_false(connection_query(fixture->connection, str_of(sql), (ColumnTypes){0}, fixture->arena, &rows));
    assert_string_equal(fixture->context.error.exception, exception);
    context_clear_error(&fixture->context);
}

static void failures_leave_the_connection_usable(void **state) {
    Fixture *fixture = fixture_or_skip(state);
    query(fixture, "CREATE TEMPORARY TABLE kept (n INTEGER NOT NULL)");
    Request stream = {STR("SELECT * FROM generate_series(1, 200000)"), .sink = &(Sink){accept_one_batch},
                      .arena = fixture->arena};
    assert_false(fixture->driver->run(fixture->connection, &stream));
    assert_true(fixture->driver->recover(fixture->connection));
    assert_raises(fixture, "SELECT * FROM nowhere", "sqlalchemy.exc.ProgrammingError");
    assert_true(fixture->driver->recover(fixture->connection));
    assert_raises(fixture, "INSERT INTO kept VALUES (NULL)", "sqlalchemy.exc.IntegrityError");
    assert_int_equal(fixture->driver->recover(fixture->connection), fixture->driver->has_savepoints);
    assert_true(fixture->driver->end(fixture->connection, false));
    assert_raises(fixture, "SELECT 9223372036854775807 + 1", "OverflowError");
}

#define ON_BOTH(test)                                                                                        \
    {#test "_on_duckdb", test, set_up, tear_down, (char[]){"duckdb:///:memory:"}}, {                         \
#test "_on_postgres", test, set_up, tear_down, postgres                                              \
    }

int main(void) {
    char *postgres = getenv("DOWNFRAME_TEST_POSTGRES");
    const struct CMUnitTest tests[] = {
        ON_BOTH(schemas_are_described),
        ON_BOTH(loaded_values_come_back_exactly),
        ON_BOTH(stored_kinds_are_read),
        ON_BOTH(failures_leave_the_connection_usable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
