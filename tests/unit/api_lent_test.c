// Connections that the host lends: the script works through them, and they come back as they were.
#include "tests/unit/api_host.h"

#include <duckdb.h>
#include <libpq-fe.h>

typedef struct Lender {
    downframe_client client;
    void *connection;
    duckdb_database database;
    const char *state; // a query for the settings and the temporary tables
    char answer[256];
    int notices;
} Lender;

// Gives the first cell of the result, or nothing.
static const char *ask(Lender *lender, const char *sql) {
    if (lender->client == DOWNFRAME_CLIENT_LIBPQ) {
        PGresult *result = PQexec(lender->connection, sql);
        assert_string_equal(PQresultErrorMessage(result), "");
        (void)snprintf(lender->answer, sizeof lender->answer, "%s",
                       PQntuples(result) ? PQgetvalue(result, 0, 0) : "");
        PQclear(result);
        return lender->answer;
    }
    duckdb_result result;
    if (duckdb_query(lender->connection, sql, &result) != DuckDBSuccess)
        fail_msg("%s", duckdb_result_error(&result));
    char *cell = duckdb_value_varchar(&result, 0, 0);
    (void)snprintf(lender->answer, sizeof lender->answer, "%s", cell ? cell : "");
    duckdb_free(cell);
    duckdb_destroy_result(&result);
    return lender->answer;
}

static downframe_status lend(Host *host, Lender *lender, const char *name) {
    return downframe_bind_connection(host->session, name, lender->client, lender->connection);
}

// The old frame is read after its table has changed, so the engine makes a temporary copy.
static const char doubles[] = "import pandas as pd\n"
                              "old = pd.read_sql('SELECT x FROM mine', db)\n"
                              "with db.begin() as c:\n"
                              "    c.exec_driver_sql('DROP TABLE IF EXISTS never_made')\n"
                              "    c.exec_driver_sql('UPDATE mine SET x = x * 2')\n"
                              "print(old.x.tolist(), 'é')";

static void check_lending(Lender *lender) {
    ask(lender, "SET TimeZone = 'Asia/Tokyo'; CREATE TEMPORARY TABLE mine AS SELECT 1 AS x");
    char before[sizeof lender->answer];
    (void)snprintf(before, sizeof before, "%s", ask(lender, lender->state));
    downframe_options options = DOWNFRAME_OPTIONS_INIT;
    options.deny = DOWNFRAME_DENY_ALL;
    Host host;
    host_open(&host, options);
    for (int round = 1; round <= 2; round++) {
        assert_ok(host, lend(&host, lender, "db"));
        assert_ok(host, run(&host, doubles));
        assert_string_equal(host.printed, round == 1 ? "[1] é\n" : "[2] é\n");
        assert_string_equal(ask(lender, lender->state), before);
    }

    assert_ok(host, lend(&host, lender, NULL));
    assert_ok(host, execute(&host, "import sqlalchemy\n"
                                   "c = sqlalchemy.create_engine('duckdb:///never_opened').connect()\n"
                                   "c.exec_driver_sql('DELETE FROM mine')"));
    assert_ok(host, downframe_abandon(host.session));
    assert_string_equal(ask(lender, "SELECT x FROM mine"), "4");

    ask(lender, "BEGIN; UPDATE mine SET x = 5");
    assert_fails(host, lend(&host, lender, "db"), DOWNFRAME_USAGE, "in a transaction");
    downframe_close(host.session);
    assert_string_equal(ask(lender, "COMMIT; SELECT x FROM mine"), "5");
    assert_string_equal(ask(lender, lender->state), before);
}

static void check_atomic(Lender *lender) {
    downframe_options options = DOWNFRAME_OPTIONS_INIT;
    options.atomic = true;
    Host host;
    host_open(&host, options);
    for (int publishes = 0; publishes <= 1; publishes++) {
        assert_ok(host, lend(&host, lender, NULL));
        assert_ok(host,
                  execute(&host, "with con.begin() as c:\n    c.exec_driver_sql('UPDATE mine SET x = 6')"));
        assert_ok(host, (publishes ? downframe_finish : downframe_abandon)(host.session));
        assert_string_equal(ask(lender, "SELECT x FROM mine"), publishes ? "6" : "5");
    }
    downframe_close(host.session);
}

static void duckdb_is_lent(void **state) {
    (void)state;
    Lender lender = {
        DOWNFRAME_CLIENT_DUCKDB,
        .state = "SELECT current_setting('TimeZone') || count(*) FROM duckdb_tables() WHERE temporary"};
    duckdb_connection connection = NULL;
    assert_true(duckdb_open(NULL, &lender.database) == DuckDBSuccess &&
                duckdb_connect(lender.database, &connection) == DuckDBSuccess);
    lender.connection = connection;
    check_lending(&lender);
    check_atomic(&lender);
    duckdb_disconnect(&connection);
    duckdb_close(&lender.database);
}

static void count_notice(void *lender, const char *message) {
    (void)message;
    ((Lender *)lender)->notices++;
}

static void postgres_is_lent(void **state) {
    (void)state;
    const char *url = getenv("DOWNFRAME_TEST_POSTGRES");
    if (!url)
        skip();
    Lender lender = {DOWNFRAME_CLIENT_LIBPQ, PQconnectdb(url),
                     .state = "SELECT md5(string_agg(name || setting, '')) || (SELECT count(*) FROM pg_class "
                              "WHERE relnamespace = pg_my_temp_schema()) FROM pg_settings "
                              "WHERE name NOT LIKE 'plpgsql.%'"};
    PQsetNoticeProcessor(lender.connection, count_notice, &lender);
    ask(&lender, "SET client_encoding = 'LATIN1'; SET DateStyle = 'German'");
    check_lending(&lender);
    check_atomic(&lender);
    assert_false(PQisnonblocking(lender.connection));
    assert_int_equal(lender.notices, 0);
    PQfinish(lender.connection);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(duckdb_is_lent),
        cmocka_unit_test(postgres_is_lent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
