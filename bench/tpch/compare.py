"""Check that the TPC-H queries in pandas give the answers of their reference SQL, and time the two.

The SQL's seconds are those of connecting, running it and fetching its rows, in a client that is already loaded.
downframe's are given for the same span, from its report, and for its whole process. Each is the median of runs that
alternate between the two.
"""

import argparse
import csv
import datetime
import io
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from decimal import Decimal

from engines import HERE, Answer, ask, duckdb_url, postgres_url, trino_url

TOLERANCE = 1e-9
ENGINES = ["duckdb", "postgres", "local", "trino"]


@dataclass
class Run:
    printed: str
    seconds: float
    process_seconds: float


def run(command: list[str], url: str) -> Run:
    with tempfile.NamedTemporaryFile() as report:
        command = [*command[:2], f"--report={report.name}", *command[2:]]
        started = time.perf_counter()
        done = subprocess.run(command, env={**os.environ, "DB_URL": url}, capture_output=True, text=True)
        elapsed = time.perf_counter() - started
        if done.returncode:
            sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
        with open(report.name) as file:
            return Run(done.stdout, json.load(file)["seconds"], elapsed)


def agrees(cell: str, value: object) -> bool:
    if isinstance(value, float | Decimal):
        return bool(cell) and math.isclose(float(cell), value, rel_tol=TOLERANCE)
    if isinstance(value, datetime.datetime):
        return datetime.datetime.fromisoformat(cell) == value
    return cell == str(value)


def difference(printed: str, answer: Answer) -> str | None:
    columns, *rows = csv.reader(io.StringIO(printed))
    if columns != answer.columns or len(rows) != len(answer.rows):
        return f"{len(rows)} rows of {columns}, not {len(answer.rows)} of {answer.columns}"
    for row, expected in zip(rows, answer.rows, strict=True):
        if not all(map(agrees, row, expected)):
            return f"{row}, not {expected}"
    return None


def contest(command: list[str], url: str, sql: str, rounds: int) -> tuple[list[Run], list[float], str | None]:
    """The runs of each side, after one that warms the caches, and how their answers differ in any."""
    ours, theirs, fault = [], [], None
    for _ in range(rounds + 1):
        ours.append(run(command, url))
        started = time.perf_counter()
        answer = ask(url, sql)
        theirs.append(time.perf_counter() - started)
        fault = fault or difference(ours[-1].printed, answer)
    return ours[1:], theirs[1:], fault


def url_of(engine: str, args: argparse.Namespace) -> str:
    if engine == "trino":
        return trino_url(args.scale)
    return (postgres_url if engine == "postgres" else duckdb_url)(args.binary, args.scale)


def hold(engine: str, args: argparse.Namespace) -> bool:
    """Prints a line for each query. False if any answer is wrong."""
    url = url_of(engine, args)
    references = (HERE / "reference.sql").read_text().split(";\n")
    options = ["--local", "--fallback-limit=10000000000"] if engine == "local" else ["--no-fallback"]
    print(f"\nTPC-H at scale {args.scale:g} on {engine}" + (", against DuckDB's SQL" if engine == "local" else ""))
    if args.runs:
        print(f"{'query':>5}{'SQL':>9}{'downframe':>11}{'ratio':>7}{'process':>10}{'ratio':>7}")
    ratios, right = [], 0
    for number in args.queries:
        command = [args.binary, "run", *options, str(HERE / "scripts" / "queries.py"), str(number)]
        runs, sql_seconds, fault = contest(command, url, references[number - 1], args.runs)
        right += not fault
        if fault:
            print(f"{number:5}  wrong: {fault}", flush=True)
        elif runs:
            sql = statistics.median(sql_seconds)
            own = statistics.median(each.seconds for each in runs)
            whole = statistics.median(each.process_seconds for each in runs)
            ratios.append((own / sql, whole / sql))
            print(f"{number:5}{sql:9.3f}{own:11.3f}{own / sql:7.2f}{whole:10.3f}{whole / sql:7.2f}", flush=True)
    if ratios:
        owns, wholes = zip(*ratios, strict=True)
        print(f"{'geometric mean':>25}{statistics.geometric_mean(owns):7.2f}{statistics.geometric_mean(wholes):17.2f}")
        print(f"{'highest':>25}{max(owns):7.2f}{max(wholes):17.2f}")
    print(f"{right} of {len(args.queries)} answers are right", flush=True)
    return right == len(args.queries)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench tpch", description=__doc__)
    parser.add_argument("queries", nargs="*", metavar="QUERY", type=int, default=range(1, 23), help="default: all")
    parser.add_argument("--scale", type=float, default=1, help="1 is 6 million lines")
    parser.add_argument("--runs", type=int, default=5, help="0 only checks the answers")
    parser.add_argument("--engine", action="append", choices=ENGINES, help="may be repeated; default: the first three")
    parser.add_argument("--binary", default="build-bench/downframe", help="time this in place of a fresh build")
    parser.add_argument("--copy-only", action="store_true", help="only copy the tables from Trino into the cache")
    args = parser.parse_args()
    if args.runs < 0 or args.scale <= 0 or not all(1 <= number <= 22 for number in args.queries):
        parser.error("the queries are 1 to 22, --runs is not negative, and --scale is positive")
    if args.copy_only:
        duckdb_url(args.binary, args.scale)
    elif False in [hold(engine, args) for engine in args.engine or ENGINES[:3]]:
        sys.exit(1)


if __name__ == "__main__":
    main()
