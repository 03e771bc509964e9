#!/usr/bin/env bash
# How many statements a script sends, and how long they are.
set -euo pipefail
source tests/cli/helpers.bash
need_postgres

# sends COUNT ARGUMENT...: of the statements that read rows, so not those that swap or drop a table.
sends() {
    expect 0 run --no-fallback --report report.json "${@:2}"
    local count
    count=$(grep -c '"sql": ".*SELECT' report.json)
    ((count == $1)) || fail "${*:2} sent $count statements to $DB_URL, not $1:"$'\n'"$(grep '"sql"' report.json)"
}

bytes_sent() {
    grep '"sql": ' report.json | wc -c
}

# numbered FORMAT COUNT: a list in which each % stands for the item's number.
numbered() {
    seq "$2" | sed "s/.*/${1//%/\&}/" | paste -sd,
}

# Just large enough for every optimisation to apply.
make_tables() {
    local numbers='FROM generate_series(1, 50000) AS numbers(i)'
    sql "CREATE TABLE accepted AS
         SELECT i AS id, (i % 40 * 25)::float8 AS loan_amnt, (i % 99)::float8 AS int_rate,
                (i * 37 % 1000)::float8 AS annual_inc, $(numbered 'nullif(mod(i, 1%), 0)::float8 AS metric_%' 9),
                chr(65 + (i % 2)::int) AS term, chr(65 + (i % 7)::int) AS grade, chr(65 + (i % 3)::int) AS note_5,
                CASE WHEN i % 9 = 0 THEN 'late' END AS note_10,
                CASE WHEN i % 3 = 0 THEN 'Current' ELSE 'Fully Paid' END AS loan_status $numbers;
         CREATE TABLE sales AS
         SELECT i AS sale_id, i % 9 AS product_id, i % 4 AS store_id, i % 5 AS quantity, 2.5::float8 AS price,
                0.1::float8 AS discount $numbers;
         CREATE TABLE products AS SELECT DISTINCT product_id, 'toys' AS category FROM sales;
         CREATE TABLE stores AS SELECT DISTINCT store_id, 'north' AS region FROM sales;
         CREATE TABLE events AS
         SELECT i AS event_id, i % 500 AS user_id, TIMESTAMP '2024-01-01' + i * INTERVAL '5 seconds' AS seen_at,
                1.5::float8 AS amount $numbers;
         CREATE TABLE wide AS SELECT $(numbered 'mod(i * %, 1009)::float8 AS c%' 48) $numbers LIMIT 200;
         ANALYZE"
}

script statistics.py <<'PYTHON'
df = pd.read_sql("wide", con)
for name in df.columns:
    print(name, df[name].mean())
print(df.c7.mean())
PYTHON

script outliers.py <<'PYTHON'
df = pd.read_sql("wide", con)
for name in df.columns[:int(sys.argv[1])]:
    q1, q3 = df[name].quantile(0.25), df[name].quantile(0.75)
    df = df[(df[name] >= q1 - 1.5 * (q3 - q1)) & (df[name] <= q3 + 1.5 * (q3 - q1))]
df.to_sql("kept", con, if_exists="replace", index=False)
PYTHON

script groups.py <<'PYTHON'
totals = pd.read_sql("events", con).groupby("user_id").event_id.sum()
print(totals.max())
print(totals.nlargest(2).tolist())
print((totals > 2500000).sum())
PYTHON

script chain.py <<'PYTHON'
df = pd.read_sql("wide", con)[["c1"]]
for step in range(1000):
    df["c1"] = df.c1 + 1
    df = df[df.c1 > step]
print(len(df), df.c1.sum())
PYTHON

workloads=$root/bench/workloads
for DB_URL in "$duckdb_url" "$postgres_url"; do
    make_tables
    sends 4 "$workloads/loans.py"
    sends 3 "$workloads/features.py"
    # PostgreSQL is first asked whether the keys of each join are ever missing, which DuckDB knows.
    asks=$([[ $DB_URL == "$duckdb_url" ]] && echo 0 || echo 1)
    sends $((1 + 2 * asks)) "$workloads/star.py"
    sends 1 "$workloads/sessions.py"
    sends $((1 + asks)) "$workloads/latest.py"

    sends 2 statistics.py
    sends 48 --disable-passes lookahead statistics.py

    sends 13 outliers.py 12
    twelve=$(bytes_sent)
    ((twelve < 24000)) || fail "the loop over 12 columns sent $twelve bytes"
    sends 49 outliers.py 48
    (($(bytes_sent) <= 20 * twelve)) || fail "the loop over 48 columns sent $(bytes_sent) bytes, and over 12, $twelve"

    expect 0 explain groups.py
    has out "groups to reuse" "serves lines" "estimate of"
    [[ $(sed -n '/^in all/,$p' out) == *"events: 1"* ]] || fail "the groups were not reused:"$'\n'"$(cat out)"
    expect 0 explain --format dot groups.py
    has out "digraph" "// in all"

    sends 1 chain.py
    has out "200 220100.0"
done

# A few rows seek their groups through an index, and many do not.
sql "CREATE TABLE lines AS SELECT i, i / 4 AS basket, i % 3 AS shop FROM generate_series(1, 60000) AS numbers(i);
     ALTER TABLE lines ADD PRIMARY KEY (basket, i); ANALYZE lines"
script baskets.py <<'PYTHON'
lines = pd.read_sql("lines", con)
shops = lines.groupby("basket").shop.agg(["nunique", "median"]).reset_index()
joined = lines[lines.i <= int(sys.argv[1])].merge(shops, on="basket")
print(joined["nunique"].sum(), joined["median"].sum())
PYTHON
expect 0 run -v baskets.py 7
has out "21 7.0"
has err LATERAL
expect 0 run -v baskets.py 59999
has out "179997 60001.0"
lacks err LATERAL

# With nowhere to store the groups, they are computed each time.
expect 0 run --db "$postgres_url?options=-cdefault_transaction_read_only%3Don" groups.py
has out 2525000 "[2525000, 2524900]" 250
