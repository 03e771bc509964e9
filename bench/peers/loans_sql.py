"""loans.py as hand-tuned SQL: one profiling scan, one narrow scan, one write. Prints its seconds, imports aside."""

import os
import time

import duckdb
import psycopg

url = os.environ["DB_URL"]
started = time.perf_counter()
embedded = url.startswith("duckdb:///")
db = duckdb.connect(url.removeprefix("duckdb:///")) if embedded else psycopg.connect(url.replace("+psycopg", ""))
names = [column[0] for column in db.execute("SELECT * FROM accepted LIMIT 0").description]
settled = "loan_status IN ('Fully Paid', 'Charged Off')"
bounds = (
    "quantile_cont(annual_inc, [0.05, 0.95])"
    if embedded
    else "percentile_cont(ARRAY[0.05, 0.95]) WITHIN GROUP (ORDER BY annual_inc)"
)

counts = ", ".join(f"count({name})" for name in names)
total, (low, high), *present = db.execute(
    f"SELECT count(*), {bounds}, {counts} FROM accepted WHERE {settled}"
).fetchone()
kept = f"{settled} AND annual_inc > {low!r}::float8 AND annual_inc < {high!r}::float8"
grades = db.execute(f"SELECT grade, count(*) FROM accepted WHERE {kept} GROUP BY 1 ORDER BY 1").fetchall()
print(total - sum(count for _, count in grades), "outliers removed")

columns = [name for name, count in zip(names, present, strict=True) if count * 2 > total and name != "grade"]
columns += [f"coalesce(grade = '{grade}', false) AS \"grade_{grade}\"" for grade, _ in grades if grade]
db.execute("DROP TABLE IF EXISTS golden")
db.execute(f"CREATE TABLE golden AS SELECT {', '.join(columns)} FROM accepted WHERE {kept}")
db.commit()
db.close()
print(f"{time.perf_counter() - started:.3f} s")
