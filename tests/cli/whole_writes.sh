#!/usr/bin/env bash
# A write that fails, is cancelled or is killed leaves the old table whole, and nothing else behind.
set -euo pipefail
source tests/cli/helpers.bash
need_postgres

script fails.py <<'PYTHON'
rows = pd.read_sql("SELECT i::bigint AS n FROM generate_series(1, 50000) AS numbers(i)", con)
rows.assign(n=rows.n * 2**48).to_sql("target", con, if_exists=sys.argv[1], index=False)
PYTHON
script endless.py <<'PYTHON'
slow = "SELECT count(*) AS n FROM generate_series(1, 999999) a(i), generate_series(1, 999999) b(j) WHERE i % j = 5"
pd.read_sql(slow, con).to_sql("target", con, if_exists="replace", index=False)
PYTHON

is_whole() {
    gives "SELECT count(*), max(n) FROM target" "1 42"
    gives "SELECT count(*) FROM information_schema.tables WHERE table_name LIKE 'downframe%'" 0
}

is_idle() {
    [[ $(sql "SELECT count(*) FROM pg_stat_activity WHERE query LIKE 'CREATE TABLE%'") == 0 ]]
}

for DB_URL in "$duckdb_url" "$postgres_url"; do
    sql "CREATE TABLE target AS SELECT 42::bigint AS n"
    for mode in replace append; do
        expect 1 run fails.py "$mode"
        has err "error: OverflowError"
        is_whole
    done

    start_until "CREATE TABLE" run -v --report report.json endless.py
    kill -TERM "$job"
    finish 143
    has report.json '"outcome": "cancelled"'
    [[ $DB_URL == "$duckdb_url" ]] || eventually is_idle
    is_whole

    start_until "CREATE TABLE" run -v endless.py
    kill -KILL "$job"
    finish 137
    is_whole
done

sql "CREATE TABLE shown AS SELECT 42 AS n; CREATE VIEW window_on_it AS SELECT * FROM shown"
script under_view.py <<<'pd.DataFrame({"n": [1]}).to_sql("shown", con, if_exists="replace", index=False)'
expect 1 run under_view.py
has err window_on_it
gives "SELECT * FROM window_on_it" 42
is_whole
