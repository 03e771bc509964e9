# shellcheck shell=bash
# What the command-line tests share. Each works in a scratch folder, on databases of its own.

downframe=$(realpath "$1")
root=$PWD
source tools/common.sh
source tools/postgres.sh
folder=$(mktemp -d)
job=
cleanups=(postgres_stop)
clean_up() {
    local step
    [[ -z $job ]] || kill -KILL "$job" || true
    for step in "${cleanups[@]}"; do
        "$step"
    done
    rm -rf "$folder"
}
trap clean_up EXIT
cd "$folder" || exit
duckdb_url=duckdb:///$folder/test.duckdb
export DB_URL=$duckdb_url

# Starts a server of the test's own, or skips the test.
need_postgres() {
    postgres_start fsync=off
    [[ $postgres_url ]] || exit 77
}

# script FILE: writes standard input there, after the usual imports and `con`, which take four lines.
script() {
    printf '%s\n' 'import os, sys, time' 'import pandas as pd' 'from sqlalchemy import create_engine, text' \
        'con = create_engine(os.environ["DB_URL"])' >"$1"
    cat >>"$1"
}

# expect STATUS ARGUMENT...: runs downframe, leaving what it prints in `out` and `err`.
expect() {
    local status=0
    "$downframe" "${@:2}" >out 2>err || status=$?
    ((status == $1)) || fail "downframe ${*:2} exited with $status, not $1:"$'\n'"$(cat out err)"
}

# has FILE TEXT...
has() {
    local text
    for text in "${@:2}"; do
        grep -qF -- "$text" "$1" || fail "$1 lacks '$text':"$'\n'"$(cat "$1")"
    done
}

# lacks FILE TEXT
lacks() {
    ! grep -qF -- "$2" "$1" || fail "$1 has '$2':"$'\n'"$(cat "$1")"
}

# sql STATEMENTS: runs them as another client, and prints the rows of the last.
sql() {
    script sql.py <<'PYTHON'
with con.begin() as c:
    result = c.exec_driver_sql(sys.argv[1])
    for row in result.fetchall() if result.returns_rows else []:
        print(*row)
PYTHON
    "$downframe" run -q sql.py "$1"
}

# gives QUERY ROWS
gives() {
    local rows
    rows=$(sql "$1")
    [[ $rows == "$2" ]] || fail "$1 gave '$rows', not '$2'"
}

# eventually COMMAND...: waits until the command succeeds.
eventually() {
    local attempt
    for ((attempt = 0; attempt < 600; attempt++)); do
        "$@" && return
        sleep 0.1
    done
    fail "gave up waiting for: $*"$'\n'"$(cat job.err)"
}

# start_until TEXT ARGUMENT...: runs downframe in the background, and waits until it logs the text.
start_until() {
    rm -f go
    : >job.err
    "$downframe" "${@:2}" >job.out 2>job.err &
    job=$!
    eventually grep -qF -- "$1" job.err
}

# Python that logs "paused", and waits for `finish`.
# shellcheck disable=SC2034 # for the tests
pause=$'print("paused", file=sys.stderr)\nwhile not os.path.exists("go"):\n    time.sleep(0.02)'

# finish STATUS: lets the background run go on, and waits for it.
finish() {
    local status=0
    touch go
    wait "$job" 2>/dev/null || status=$?
    job=
    ((status == $1)) || fail "the background run exited with $status, not $1:"$'\n'"$(cat job.out job.err)"
}

# Makes the table that examples/loans.py reads, on either engine, and sets `loans` to that script.
make_loans() {
    # shellcheck disable=SC2034 # for the tests
    loans=$root/examples/loans.py
    sql "CREATE TABLE accepted AS
         SELECT i AS id, chr(65 + (i % 4)::int) AS grade, (i * 37 % 1000)::float8 AS annual_inc,
                CASE WHEN i % 3 = 0 THEN 'Current' ELSE 'Fully Paid' END AS loan_status,
                CASE WHEN i % 10 = 0 THEN 'medical' END AS hardship
         FROM generate_series(1, 900) AS numbers(i)"
}
