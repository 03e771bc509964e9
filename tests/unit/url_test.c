// Database URLs.
#include "runtime/drivers/url.h"

#undef fail
#include <cmocka.h>
#include <string.h>

static void parts_are_decoded(void **state) {
    (void)state;
    static const char *const cases[][7] = {
        {"postgresql+psycopg2://ann:p%40ss%2F@db.example:6543/sales", "postgresql", "ann", "p@ss/",
         "db.example", "6543", "sales"},
        {"postgres://ann@host/a%20b", "postgresql", "ann", "", "host", "", "a b"},
        {"postgresql://ann:a/b?c@host/db", "postgresql", "ann", "a/b?c", "host", "", "db"},
        {"postgresql://ann:a@b@host/db", "postgresql", "ann", "a@b", "host", "", "db"},
        {"postgresql://[::1]:5/db", "postgresql", "", "", "::1", "5", "db"},
        {"postgresql://", "postgresql", "", "", "", "", ""},
        {"duckdb:///:memory:", "duckdb", "", "", "", "", ":memory:"},
        {"duckdb:///a@b.db", "duckdb", "", "", "", "", "a@b.db"},
        {"duckdb:////data/100%.db", "duckdb", "", "", "", "", "/data/100%.db"},
    };
    Context context;
    context_init(&context);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Url url;
        assert_true(url_parse(&context, &context.arena, cases[i][0], &url));
        const char *parts[] = {url.dialect, url.user, url.password, url.host, url.port, url.database};
        for (size_t j = 0; j < COUNT_OF(parts); j++)
            assert_string_equal(parts[j], cases[i][j + 1]);
    }
    context_free(&context);
}

static void options_count_and_spelling_does_not(void **state) {
    (void)state;
    Context context;
    context_init(&context);
    Url a;
    Url b;
    Url c;
    assert_true(
        url_parse(&context, &context.arena, "postgres://u:secret@h/d?options=-c+x%3D1&password=secret", &a));
    assert_true(url_parse(&context, &context.arena,
                          "postgresql+psycopg://u:secret@h/d?options=-c%20x=1&password=secret", &b));
    assert_true(url_parse(&context, &context.arena, "postgres://u:secret@h/d", &c));
    assert_string_equal(url_option(&a, "options"), "-c x=1");
    assert_true(url_equal(&a, &b));
    assert_false(url_equal(&a, &c));
    assert_string_equal(url_display(&context.arena, &a), "postgresql://u@h/d");
    context_free(&context);
}

static void a_malformed_url_is_not_quoted(void **state) {
    (void)state;
    static const char *const cases[] = {"secret", "://secret", "postgresql://u:secret/db",
                                        "postgresql://[secret/db", "postgresql://u:a@secret/b@host/db"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Context context;
        context_init(&context);
        Url url;
        assert_false(url_parse(&context, &context.arena, cases[i], &url));
        assert_string_equal(context.error.exception, "sqlalchemy.exc.ArgumentError");
        assert_null(strstr(context.error.message, "secret"));
        context_free(&context);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parts_are_decoded),
        cmocka_unit_test(options_count_and_spelling_does_not),
        cmocka_unit_test(a_malformed_url_is_not_quoted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
