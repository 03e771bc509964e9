#!/usr/bin/env bash
# The SQL for the warehouses that the tests cannot reach is pinned. DOWNFRAME_UPDATE_SNAPSHOTS=1 rewrites it.
set -euo pipefail
source tests/cli/helpers.bash

sql "$(<"$root/tests/tables.sql"); CREATE TABLE accepted AS SELECT id, grade, annual_inc, loan_status, il_util FROM loans"
for script in "$root/examples/loans.py" "$root/tests/snapshots/features.py"; do
    expect 0 run --save-facts facts.json "$script"
    for dialect in bigquery snowflake; do
        snapshot=$root/tests/snapshots/$(basename "$script" .py).$dialect.sql
        expect 0 compile --facts facts.json --dialect "$dialect" "$script"
        [[ ! ${DOWNFRAME_UPDATE_SNAPSHOTS:-} ]] || cp out "$snapshot"
        diff -u "$snapshot" out || fail "if that change is meant, run with DOWNFRAME_UPDATE_SNAPSHOTS=1"
    done
done

# Snowflake's connector is redirected, and without that asks for the ODBC driver.
script snow.py <<'PYTHON'
import snowflake.connector
con = snowflake.connector.connect(account="none", user="me", password="hunter2", warehouse="w", host="127.0.0.1")
print(pd.read_sql("SELECT count(*) AS n FROM customers", con).n[0])
PYTHON
expect 0 run --db "$DB_URL" snow.py
has out 40
ODBCSYSINI=$folder expect 1 run snow.py
has err "snowflake:// needs an ODBC driver"
lacks err ":hunter2"
