"""star.py, sessions.py or latest.py as one hand-tuned statement. Prints its seconds, imports aside."""

import os
import sys
import time

import duckdb
import psycopg

STAR = """
SELECT region, category, sum(quantity * price * (1 - coalesce(discount, 0))) AS revenue, count(*) AS sales,
       avg(price) AS mean_price
FROM sales JOIN products USING (product_id) JOIN stores USING (store_id)
WHERE category <> 'gift cards' AND quantity > 0
GROUP BY region, category"""

SESSIONS = """
WITH marked AS (
  SELECT *, coalesce(seen_at > lag(seen_at) OVER visitor + INTERVAL '30 minutes', true)::int AS starts
  FROM events WINDOW visitor AS (PARTITION BY user_id ORDER BY seen_at)
), numbered AS (
  SELECT *, sum(starts) OVER (PARTITION BY user_id ORDER BY seen_at ROWS UNBOUNDED PRECEDING)::bigint AS session
  FROM marked
)
SELECT user_id, session, min(seen_at) AS began, max(seen_at) AS ended, count(*) AS events,
       coalesce(sum(amount), 0) AS spent
FROM numbered GROUP BY user_id, session"""

# Of DISTINCT ON, a row number, arg_max and a join to each visitor's last time, the fastest on each engine.
LATEST_DUCKDB = """
SELECT * FROM events QUALIFY row_number() OVER (PARTITION BY user_id ORDER BY seen_at DESC) = 1 ORDER BY seen_at"""
LATEST_POSTGRES = """
SELECT * FROM events WHERE (user_id, seen_at) IN (SELECT user_id, max(seen_at) FROM events GROUP BY user_id)
ORDER BY seen_at"""

url = os.environ["DB_URL"]
embedded = url.startswith("duckdb:///")
table, query = {
    "star": ("report", STAR),
    "sessions": ("sessions", SESSIONS),
    "latest": ("latest", LATEST_DUCKDB if embedded else LATEST_POSTGRES),
}[sys.argv[1]]

started = time.perf_counter()
db = duckdb.connect(url.removeprefix("duckdb:///")) if embedded else psycopg.connect(url.replace("+psycopg", ""))
db.execute(f"DROP TABLE IF EXISTS {table}")
db.execute(f"CREATE TABLE {table} AS {query}")
db.commit()
db.close()
print(f"{time.perf_counter() - started:.3f} s")
