#!/usr/bin/env bash
# Long work shows progress, stops on the server when it is told to, and holds up no reader.
set -euo pipefail
source tests/cli/helpers.bash
need_postgres
DB_URL=$postgres_url

script sleeps.py <<'PYTHON'
from prefect import task

@task
def nightly():
    rows = pd.read_sql("SELECT i, repeat('x', 500) AS s, pg_sleep(CASE WHEN i = 9000 THEN 600 ELSE 0 END)::text AS slept"
                       " FROM generate_series(1, 9000) AS numbers(i)", con)
    rows.to_sql("never", sys.argv[1], index=False)

nightly()
PYTHON

# is_waiting_on EVENT COUNT
is_waiting_on() {
    [[ $(sql "SELECT count(*) FROM pg_stat_activity WHERE wait_event = '$1'") == "$2" ]]
}

start_until "bulk load" run -v sleeps.py "$duckdb_url"
eventually is_waiting_on PgSleep 1
kill -INT "$job"
finish 130
is_waiting_on PgSleep 0 || fail "the query outlived SIGINT"

# Nobody is left to cancel this one, and the server notices by itself.
start_until "CREATE TABLE" run -v sleeps.py "$DB_URL"
eventually is_waiting_on PgSleep 1
kill -KILL "$job"
finish 137
eventually is_waiting_on PgSleep 0

expect 124 run --timeout 0.3 --report report.json sleeps.py "$DB_URL"
has err "--timeout"
has report.json '"outcome": "cancelled"'
gives "SELECT to_regclass('never') IS NULL" True

# A terminal's line is redrawn, and a log's lines are plain. `script` runs a command on a terminal.
start_until "bulk load" run -v sleeps.py duckdb:///other.duckdb
mkfifo keys
command script -qfec "'$downframe' run sleeps.py '$duckdb_url'" terminal <keys >/dev/null &
terminal=$!
exec 3>keys
eventually grep -qs $'\r\033\\[Knightly, line 11, writing never: 8192 rows, [0-9]* rows/s, [0-9]* s' terminal
printf '\003' >&3
wait "$terminal" || (($? == 130))
exec 3>&-
eventually grep -Eq '^nightly, line 11, writing never: 8192 rows, [0-9]+ rows/s, [0-9]+ s$' job.err
kill -TERM "$job"
finish 143

# While a replacement waits for one slow reader, others still get the old rows.
sql "CREATE TABLE busy AS SELECT 1 AS n"
script reads.py <<PYTHON
print(pd.read_sql("busy", con).n.sum())
$pause
PYTHON
script replaces.py <<<'pd.DataFrame({"n": [2]}).to_sql("busy", con, if_exists="replace", index=False)'
start_until paused run reads.py
"$downframe" run -q --timeout 60 replaces.py &
writer=$!
eventually is_waiting_on relation 1
gives "SELECT n FROM busy" 1
finish 0
wait "$writer"
gives "SELECT n FROM busy" 2
