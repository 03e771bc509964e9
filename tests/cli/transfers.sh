#!/usr/bin/env bash
# Rows that move between databases keep their values and their types, and a join ships its smaller side.
set -euo pipefail
source tests/cli/helpers.bash
need_postgres
DB_URL=$postgres_url
export COPY_URL=${postgres_url%/*}/copy DUCK_URL=$duckdb_url
export REPLICA_URL="$postgres_url?options=-c%20default_transaction_read_only%3Don"

script types.py <<'PYTHON'
with con.connect().execution_options(isolation_level="AUTOCOMMIT") as c:
    c.exec_driver_sql("CREATE DATABASE copy")
    c.exec_driver_sql(r"""
        CREATE TABLE plain (n bigint, x float8, price numeric(38,9), free numeric, b boolean, day date, at timestamp,
                            instant timestamptz, span interval, s text, raw bytea);
        INSERT INTO plain VALUES
            (9223372036854775807, 0.1::float8 + 0.2, 99999999999999999999999999999.999999999, 10000.00001, true,
             '0001-01-01', '9999-12-31 23:59:59.999999', '2024-03-31 02:30:00.25+02', '3 days 0.000001 seconds',
             'tab' || chr(9) || '\N''é😀' || chr(10), '\x00ff'),
            (-9223372036854775808, 5e-324, -0.000000001, -0.00010, false, '1999-12-31', '1969-12-31 23:59:59.5',
             '1900-01-01 00:00:00+00', '-400 days -01:00:00', '', '\x'),
            (0, '-0', 0, 100000000.00000, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
            (NULL, '-infinity', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
        CREATE TABLE exotic AS SELECT *, md5(x::text)::uuid AS id, '{"a":  [1, null]}'::json AS doc,
                                      time '13:05:00.5' AS clock, ARRAY['a"', NULL, 'b,'] AS tags FROM plain""")

def described(table):
    columns = f"SELECT format_type(atttypid, atttypmod) AS t FROM pg_attribute WHERE attrelid = '{table}'::regclass AND attnum > 0"
    rows = f"SELECT CAST(r AS text) AS t FROM {table} AS r"
    return f"{columns.replace('format_type(atttypid, atttypmod)', UNSIZED)} UNION ALL {rows} ORDER BY t"

# DuckDB has no decimal without a size.
UNSIZED = "CASE attname WHEN 'free' THEN '' ELSE attname || format_type(atttypid, atttypmod) END"
copy, duck = create_engine(os.environ["COPY_URL"]), create_engine(os.environ["DUCK_URL"])
for table in ["plain", "exotic"]:
    original = pd.read_sql(described(table), con).t.tolist()
    for route in [[con, copy], [con, duck, copy]]:
        for if_exists in ["replace", "delete_rows"]:
            for source, target in zip(route, route[1:]):
                pd.read_sql(table, source).to_sql(table, target, if_exists=if_exists, index=False)
            arrived = pd.read_sql(described(table), copy).t.tolist()
            assert arrived == original, f"{table}: {set(arrived) ^ set(original)}"
    with copy.begin() as c:
        c.execute(text(f"DELETE FROM {table}"))
    pd.read_sql(table, con).to_sql(table, copy, if_exists="append", index=False)
    assert pd.read_sql(described(table), copy).t.tolist() == original
PYTHON
expect 0 run --no-fallback types.py

sql "CREATE TABLE near AS SELECT i AS id, md5((i % 3)::text)::uuid AS k FROM generate_series(1, 12000) AS numbers(i)"
DB_URL=$DUCK_URL sql "CREATE TABLE far AS SELECT md5(i::text)::uuid AS k, i * 10 AS v FROM generate_series(0, 2) AS numbers(i)"
script joins.py <<'PYTHON'
near, far = pd.read_sql("near", os.environ[sys.argv[1]]), pd.read_sql("far", os.environ["DUCK_URL"])
both = far.merge(near, on="k")
print(both.v.sum(), both.id.iloc[1], len(pd.concat([far[["v"]], near[["id"]]])))
both.to_sql("both", os.environ["DUCK_URL"], if_exists="replace", index=False)
PYTHON
expect 0 run --no-fallback joins.py DB_URL
has out "120000 6 12003"
has err "shipping 3 rows from duckdb:" "joins.py:6:" "wrote both: 12000 rows"
expect 0 run --no-fallback joins.py REPLICA_URL
has out "120000 6 12003"
has err "shipping 12000 rows from postgresql:"

# A source that fails half way loses nothing, and both connections go on.
script broken.py <<'PYTHON'
failing = pd.read_sql("SELECT 1 / (9000 - id) AS v FROM near", con)
for url in [os.environ["DUCK_URL"], os.environ["COPY_URL"]]:
    with create_engine(url).begin() as c:
        pd.DataFrame({"v": [1]}).to_sql("kept", c, index=False)
        for if_exists in ["append", "replace", "delete_rows"]:
            try:
                failing.to_sql("kept", c, if_exists=if_exists, index=False)
            except Exception as error:
                assert "division by zero" in str(error), error
    print(pd.read_sql("kept", url).v.tolist(), len(pd.read_sql("near", con)), end=" ")
PYTHON
expect 0 run broken.py
has out "[1] 12000 [1] 12000"
