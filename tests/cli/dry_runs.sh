#!/usr/bin/env bash
# `compile` and `explain` change nothing, and the compiled SQL does what `run` does.
set -euo pipefail
source tests/cli/helpers.bash
need_postgres

script chain.py <<'PYTHON'
before = pd.read_sql("steps", con)
before.assign(n=before.n + 10).to_sql("steps", con, if_exists="replace", index=False)
before.to_sql("steps", con, if_exists="append", index=False)
after = pd.read_sql("steps", con)
if len(after) == 4 and pd.read_sql("SELECT max(n) AS n FROM steps", con).n.sum() == 12:
    after[after.n > before.n.min()].to_sql("kept", con, index=False)
with con.begin() as c:
    c.execute(text("DELETE FROM kept WHERE n = :n -- the last"), {"n": 12})
print("for people only")
PYTHON

for DB_URL in "$duckdb_url" "$postgres_url"; do
    make_loans
    sql "CREATE TABLE steps AS SELECT 1 AS n UNION ALL SELECT 2"
    expect 0 explain "$loans"
    has out "question" "plan:" "runs:" 'write of "golden"' "CREATE TABLE"
    lacks out "outliers"
    expect 0 explain chain.py
    expect 0 compile "$loans"
    cp out loans.sql
    grep -Eq 'quantile|percentile' loans.sql || fail "the bounds did not stay subqueries"
    expect 0 compile chain.py
    cp out chain.sql
    lacks chain.sql "for people"
    gives "SELECT count(*) FROM information_schema.tables WHERE table_name IN ('golden', 'kept')" 0
    gives "SELECT sum(n) FROM steps" 3

    sql "$(cat chain.sql)"
    gives "SELECT n FROM kept ORDER BY n" $'2\n11'
    sql "$(cat loans.sql)"
    sql "ALTER TABLE golden RENAME TO compiled"

    # One scan counts the nulls, one finds the bounds, two count and list what is kept, and three write.
    expect 0 run --no-fallback --report report.json "$loans"
    has err "wrote golden"
    has report.json '"outcome": "succeeded"' '"fallbacks": []'
    (($(grep -c '"sql":' report.json) == 7)) || fail "loans.py took other statements:"$'\n'"$(grep '"sql":' report.json)"
    gives "SELECT count(*) > 0, count(*) = (SELECT count(*) FROM compiled) FROM golden" "True True"
    gives "SELECT * FROM golden EXCEPT SELECT * FROM compiled" ""
done
