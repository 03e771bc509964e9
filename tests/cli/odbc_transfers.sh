#!/usr/bin/env bash
# Rows keep their values on the way into a database over ODBC, and out again.
set -euo pipefail
source tests/cli/odbc.bash
export HOME_URL=$postgres_url

DB_URL=$HOME_URL sql "
    CREATE TABLE edges (id bigint, n bigint, x float8, b boolean, day date, at timestamp, s text, raw bytea);
    INSERT INTO edges VALUES
        (1, 9223372036854775807, 0.1::float8 + 0.2, true, '1000-01-01', '9999-12-31 23:59:59.999999',
         'tab' || chr(9) || '\N''é😀 ?' || chr(10), '\x00ff'),
        (2, -9223372036854775808, 5e-324, false, '1999-12-31', '1969-12-31 23:59:59.5', '', '\x'),
        (3, 0, -1.7976931348623157e308, NULL, NULL, NULL, repeat('é😀 ', 30000), decode(repeat('00ff', 40000), 'hex')),
        (4, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
    INSERT INTO edges (id, n, x, s) SELECT i, i * i, 1e0::float8 / i, repeat(md5(i::text), 1 + i % 97 / 96 * 20)
    FROM generate_series(5, 4500) AS n(i);
    CREATE TABLE prices AS SELECT 1 AS id, 99999999999999999999999999999.999999999::numeric(38,9) AS price"

script trip.py <<'PYTHON'
import downframe
home = create_engine(os.environ["HOME_URL"])

def check(table, step):
    pd.read_sql(table, con).to_sql("back", home, if_exists="replace", index=False)
    ours, theirs = (f"SELECT CAST(r AS text) AS t FROM {name} AS r" for name in [table, "back"])
    changed = pd.read_sql(f"({ours} EXCEPT ALL {theirs}) UNION ALL ({theirs} EXCEPT ALL {ours})", home)
    assert changed.empty, f"after {step}: {changed.t.str[:200].head().tolist()}"

edges = pd.read_sql("edges", home)
edges[edges.id > 2].to_sql("edges", con, if_exists="replace", index=False)
edges[edges.id <= 2].to_sql("edges", con, if_exists="append", index=False)
check("edges", "append")
edges[edges.id < 9].assign(n=1).to_sql("edges", con, if_exists="delete_rows", index=False)
downframe.upsert(edges, "edges", con, keys=["id"])
check("edges", "upsert")
if sys.argv[1] != "sqlite":
    pd.read_sql("prices", home).to_sql("prices", con, if_exists="replace", index=False)
    check("prices", "replace")

# A source that fails half way leaves the table as it was.
failing = pd.read_sql("SELECT 1 / (4000 - id) AS id FROM edges", home)
for if_exists in ["append", "replace", "delete_rows"]:
    try:
        failing.to_sql("edges", con, if_exists=if_exists, index=False)
    except Exception as error:
        assert "division by zero" in str(error), error
check("edges", "failures")
print(len(edges.head(3).merge(pd.read_sql("edges", con), on="id")))
PYTHON

# PostgreSQL's other end is another schema.
DB_URL=$HOME_URL sql "CREATE SCHEMA far"
odbc_urls[-1]+=";ConnSettings=SET search_path TO far"
for DB_URL in "${odbc_urls[@]}"; do
    expect 0 run --no-fallback trip.py "${DB_URL%%:*}"
    has out 3
done
