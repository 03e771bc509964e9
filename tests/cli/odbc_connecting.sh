#!/usr/bin/env bash
# Over ODBC, what goes wrong with a connection is named, and the password is shown nowhere.
set -euo pipefail
source tests/cli/odbc.bash
split_url "$mariadb_url"
script one.py <<<'print(pd.read_sql("SELECT 1 + 1 AS two", con).two[0])'

# is_turned_away URL TEXT...
is_turned_away() {
    expect 1 run -v --connect-retries 0 --report report.json --db "$1" one.py
    has err "${@:2}"
    cat out err report.json >all
    lacks all hunter
}

mkdir no_drivers
ODBCSYSINI=$folder/no_drivers is_turned_away "mysql://$user:hunter2@$host:$port/$database" "apt-get install odbc-mariadb"
ODBCSYSINI=$folder/no_drivers is_turned_away "$sqlite_url" "needs an ODBC driver" "apt-get install libsqliteodbc"
is_turned_away "odbc:Driver=Nonesuch;PWD=hunter2" "Nonesuch" "one of those installed" "SQLite3"
is_turned_away "odbc:DSN=nonesuch;PWD={hunter}};2}" "DSN=nonesuch" "Data source name not found"
is_turned_away "mariadb://$user:hunter2@$host:$port/$database" "Access denied" "hint: check the user"
is_turned_away "${mariadb_url}x" "Unknown database"
expect 2 run --db "odbc:DSN=nonesuch;PWD={hunter2" one.py
has err "a { is never closed"
lacks err hunter

# A DSN, by URL and by pyodbc, gets the dialect of the server that answers.
printf '%s\n' "[shop]" "Driver=MariaDB Unicode" "Server=$host" "Port=$port" "Database=$database" >odbc.ini
cat >pyodbc_script.py <<'PYTHON'
import sys
import pandas as pd
import pyodbc
print(pd.read_sql("SELECT 'a' AS s", pyodbc.connect(sys.argv[1])).s.str.upper()[0])
PYTHON
ODBCINI=$folder/odbc.ini expect 0 run -v --no-fallback pyodbc_script.py "DSN=shop;UID=$user;PWD=$password"
has out A
has err utf8mb4_nopad_bin
lacks err "$password"

DB_URL=$mariadb_url
script sleeps.py <<'PYTHON'
with con.connect() as c:
    c.exec_driver_sql(f"SELECT {sys.argv[1]}(600)")
PYTHON
sleepers="FROM information_schema.processlist WHERE db = database() AND state = 'User sleep'"

# are_sleeping COUNT
are_sleeping() {
    [[ $(sql "SELECT count(*) $sleepers") == "$1" ]]
}

start_until "sleep(600)" run -v sleeps.py sleep
eventually are_sleeping 1
sql "KILL $(sql "SELECT id $sleepers")"
finish 1
has job.err "the connection to the server was lost"
lacks job.err "$password"

start_until "sleep(600)" run -v sleeps.py sleep
eventually are_sleeping 1
kill -INT "$job"
finish 130
are_sleeping 0 || fail "the query outlived SIGINT"

expect 124 run --timeout 0.3 --db "$postgres_odbc_url" sleeps.py pg_sleep
script endless.py <<<'con.connect().exec_driver_sql("WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n")'
expect 124 run --timeout 0.3 --db "$sqlite_url" endless.py

script writes.py <<<'pd.DataFrame({"n": [1]}).to_sql("never", con)'
expect 3 run --atomic writes.py
has err "commits whenever a table is made or dropped"
