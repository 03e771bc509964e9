#!/usr/bin/env bash
# Rows leave a database only as the options allow, and arrive in another unchanged.
set -euo pipefail
source tests/cli/helpers.bash
need_postgres
export OTHER_URL=$postgres_url

sql "CREATE TABLE near AS SELECT i AS id, i % 3 AS k FROM generate_series(1, 12000) AS numbers(i)"

script falls_back.py <<'PYTHON'
seen = []
near = pd.read_sql("near", con)
print(near.k.apply(lambda k: seen.append(k) or k * 10).sum())
PYTHON
expect 0 run --report report.json falls_back.py
has out 120000
has err "fetching 12000 rows, because" "falls_back.py:7:"
has report.json '"rows": 12000'
expect 0 run -q falls_back.py
[[ ! -s err ]] || fail "-q logged: $(cat err)"
expect 3 run --no-fallback --report report.json falls_back.py
has report.json '"outcome": "refused"'
lacks report.json '"sql"'
expect 3 run --fallback-limit 11999 falls_back.py
has err "over the limit of 11999"

script values.py <<<'print(len(pd.read_sql("near", con).id.head(int(sys.argv[1])).tolist()))'
expect 0 run --no-fallback values.py 10000
expect 3 run --no-fallback values.py 10001
expect 3 run --fallback-limit 5 values.py 6

script unordered.py <<'PYTHON'
groups = pd.read_sql("SELECT k, count(*) AS n FROM near GROUP BY k", con)
print(groups.n.sum())
print(groups.k.iloc[0], groups.k.iloc[1])
PYTHON
expect 0 run unordered.py
has err "unordered.py:7:"
(($(grep -c '^warning' err) == 1)) || fail "there should be one warning: $(cat err)"

sql "CREATE TABLE kinds AS SELECT i, 0.1::float8 * i AS x, (i / 8)::decimal(12, 3) AS d, i % 2 = 0 AS b,
     CASE WHEN i > 1 THEN 'tab' || chr(9) || '\N''é' || chr(10) END AS s, DATE '2024-02-28' + i::int AS day,
     TIMESTAMPTZ '2024-01-01 10:00:00.25+02' AS instant, ['a\"', NULL, 'b,'] AS tags,
     '\\x00\\xFF'::blob AS raw FROM generate_series(1, 5000) AS numbers(i)"
script round_trip.py <<'PYTHON'
other = create_engine(os.environ["OTHER_URL"])
pd.read_sql("kinds", con).to_sql("kinds", other, index=False)
pd.read_sql("kinds", other).to_sql("returned", con, index=False)
PYTHON
expect 0 run --no-fallback round_trip.py
has err "wrote kinds: 5000 rows" "wrote returned: 5000 rows"
gives "SELECT count(*) FROM (SELECT * FROM kinds INTERSECT SELECT * FROM returned)" 5000
