"""features.py as hand-tuned SQL: one scan per round of questions, one write. Prints its seconds, imports aside."""

import os
import time
from collections.abc import Iterable
from typing import Any

import duckdb
import psycopg

NUMBERS = ["loan_amnt", "int_rate", "annual_inc"] + [f"metric_{n}" for n in (1, 2, 3, 4, 6, 7, 9)]
LABELS = ["term", "grade", "loan_status", "note_5", "note_10"]

url = os.environ["DB_URL"]
started = time.perf_counter()
embedded = url.startswith("duckdb:///")
db = duckdb.connect(url.removeprefix("duckdb:///")) if embedded else psycopg.connect(url.replace("+psycopg", ""))


def ask(questions: Iterable[str]) -> Any:
    return db.execute(f"SELECT {', '.join(questions)} FROM accepted").fetchone()


def quantiles(value: str, points: list[float]) -> str:
    return (
        f"quantile_cont({value}, {points})"
        if embedded
        else f"percentile_cont(ARRAY{points}) WITHIN GROUP (ORDER BY {value})"
    )


values = [
    f"coalesce({name}, {m!r}::float8)"
    for name, (m,) in zip(NUMBERS, ask(quantiles(n, [0.5]) for n in NUMBERS), strict=True)
]
values = [
    f"least(greatest({value}, {q1 - 1.5 * (q3 - q1)!r}::float8), {q3 + 1.5 * (q3 - q1)!r}::float8)"
    for value, (q1, q3) in zip(values, ask(quantiles(value, [0.25, 0.75]) for value in values), strict=True)
]
moments = ask(f"ARRAY[avg({value}), stddev_samp({value})]" for value in values)
columns = [
    f"({value} - {mean!r}::float8) / {sd!r}::float8 AS {name}"
    for name, value, (mean, sd) in zip(NUMBERS, values, moments, strict=True)
]
seen = db.execute(f"SELECT DISTINCT {', '.join(LABELS)} FROM accepted").fetchall()
for name, found in zip(LABELS, zip(*seen, strict=True), strict=False):
    columns += [f"coalesce({name} = '{level}', false) AS \"{name}_{level}\"" for level in sorted(set(found) - {None})]
db.execute("DROP TABLE IF EXISTS features")
db.execute(f"CREATE TABLE features AS SELECT id, {', '.join(columns)} FROM accepted")
db.commit()
db.close()
print(f"{time.perf_counter() - started:.3f} s")
