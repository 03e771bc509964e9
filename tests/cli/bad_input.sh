#!/usr/bin/env bash
# Bad input gets a clear message, with its place, and the right exit status.
set -euo pipefail
source tests/cli/helpers.bash

expect 0 --version
has out "downframe "
expect 0 run --help
has out "usage:" "--no-fallback"
expect 2
expect 2 walk x.py
has err "unknown command walk"
expect 2 run
expect 2 run --atomical x.py
has err "unknown option --atomical"
expect 2 run --fallback-limit many x.py
expect 2 run --local --verify x.py
expect 2 run --db nonsense x.py
has err "could not parse the database URL"
expect 2 run absent.py
has err "cannot read absent.py: No such file"

script syntax.py <<<'x = (1 +* 2)'
expect 1 run syntax.py
has err "error: SyntaxError" "syntax.py:5:" "^"

script table.py <<<'pd.read_sql_table("loanz", con)'
expect 1 run table.py
has err "error: ValueError" "table.py:5:" "does not exist"
[[ ! -e test.duckdb ]] || fail "reading created the database file"

sql "CREATE TABLE loans AS SELECT 1 AS id, 2.5::float8 AS annual_inc"
script column.py <<<'print(pd.read_sql("loans", con)["anual_inc"])'
expect 1 run --report report.json column.py
has err "error: KeyError" "column.py:5:" "^^^" 'did you mean "annual_inc"'
has report.json '"format": 1' '"outcome": "failed"' '"exception": "KeyError"' '"line": 5'
expect 2 run --report no/such/folder.json column.py

script method.py <<<'pd.read_sql("loans", con).to_feather("x")'
expect 3 run method.py
has err "unsupported" "to_feather" "method.py:5:"
expect 3 check method.py column.py
has out "to_feather" "column.py: nothing unsupported"
script argument.py <<<'pd.read_sql("loans", con, dtype_backend="pyarrow")'
expect 3 run argument.py
has err "dtype_backend" "argument.py:5:"
expect 3 run --db oracle://host/db table.py
has err "connecting to oracle://"

script overflow.py <<<'print((pd.read_sql("loans", con).id + 9223372036854775807).max())'
expect 1 run overflow.py
has err "error: OverflowError"

script exits.py <<<'print(sys.argv[1:]); sys.exit(7)'
expect 7 run exits.py -v --db
has out "['-v', '--db']"
script prints.py <<<'print("lost")'
if "$downframe" run prints.py >/dev/full 2>err; then
    fail "output that could not be written went unnoticed"
fi

script holds.py <<PYTHON
print(len(pd.read_sql("loans", con)))
$pause
PYTHON
start_until paused run holds.py
expect 1 run column.py
has err "error: sqlalchemy.exc.OperationalError" "locked by another process"
finish 0
