"""Time scripts/pipeline.py on a Trino cluster against hand-written SQL, and see that both write the same table."""

import argparse
import os
import statistics
import subprocess
import sys
import time
from typing import Any

from engines import HERE, ask, server

SETTLED = "l_returnflag IN ('A', 'R')"


def by_hand(url: str, table: str) -> None:
    """One profiling scan, one sort, one narrow scan and one write. Trino has no exact percentile."""
    names = ask(url, f"SELECT * FROM {table} LIMIT 0").columns
    counts = ", ".join(f"count({name})" for name in names)
    [(total, *present)] = ask(url, f"SELECT count(*), {counts} FROM {table} WHERE {SETTLED}").rows
    places = [(present[names.index("l_extendedprice")] - 1) * share for share in (0.05, 0.95)]
    wanted = ", ".join(f"{int(place)}, {int(place) + 1}" for place in places)
    numbered = f"SELECT row_number() OVER (ORDER BY l_extendedprice) - 1 AS n, l_extendedprice FROM {table}"
    prices = dict(ask(url, f"SELECT * FROM ({numbered} WHERE {SETTLED}) WHERE n IN ({wanted})").rows)
    low, high = (prices[int(at)] + (prices[int(at) + 1] - prices[int(at)]) * (at % 1) for at in places)
    kept = f"{SETTLED} AND l_extendedprice > DOUBLE '{low!r}' AND l_extendedprice < DOUBLE '{high!r}'"
    modes = ask(url, f"SELECT l_shipmode, count(*) FROM {table} WHERE {kept} GROUP BY 1 ORDER BY 1").rows
    columns = [name for name, count in zip(names, present, strict=True) if count * 2 > total and name != "l_shipmode"]
    columns += [f"coalesce(l_shipmode = '{mode}', false) AS \"l_shipmode_{mode}\"" for mode, _ in modes]
    ask(url, f"CREATE OR REPLACE TABLE by_hand AS SELECT {', '.join(columns)} FROM {table} WHERE {kept}")


def by_downframe(binary: str, url: str, schema: str) -> int:
    """Returns the peak of its memory, in bytes."""
    command = ["time", "-f", "\n%M", binary, "run", "--no-fallback", str(HERE / "scripts" / "pipeline.py"), schema]
    done = subprocess.run(command, env={**os.environ, "DB_URL": url}, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return int(done.stderr.split()[-1]) * 1024


def digest(url: str, table: str) -> list[Any]:
    """pandas makes a date a timestamp, and an integer 64 bits wide."""
    names = ask(url, f"SELECT * FROM {table} LIMIT 0").columns
    cells = [f'CAST("{name}" AS DATE)' if name.endswith("date") else f'"{name}"' for name in names]
    return [names, *ask(url, f"SELECT count(*), checksum(ROW({', '.join(cells)})) FROM {table}").rows[0]]


def print_work_by_node(url: str) -> None:
    for node, rows in ask(
        url,
        "SELECT node_id, sum(processed_input_rows) FROM system.runtime.tasks "
        "WHERE query_id = (SELECT max(query_id) FROM system.runtime.queries WHERE query LIKE 'CREATE % \"golden\"%') "
        "GROUP BY 1 ORDER BY 1",
    ).rows:
        print(f"  in downframe's write, the tasks of {node} took in {rows:,} rows")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench cluster", description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="1 is 6 million lines")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--binary", default="build-bench/downframe", help="time this in place of a fresh build")
    args = parser.parse_args()
    if args.runs < 1 or args.scale <= 0:
        parser.error("--runs and --scale are positive")
    url, schema = server("DOWNFRAME_TEST_TRINO", "/iceberg/downframe"), f"tpch.sf{args.scale:g}"

    # The JVM compiles as it goes.
    by_hand(url, "tpch.tiny.lineitem")
    by_downframe(args.binary, url, "tpch.tiny")
    ours, theirs, peak = [], [], 0
    for turn in range(2 * args.runs):
        started = time.perf_counter()
        if turn % 4 in (0, 3):
            peak = max(peak, by_downframe(args.binary, url, schema))
            ours.append(time.perf_counter() - started)
        else:
            by_hand(url, f'tpch."sf{args.scale:g}".lineitem')
            theirs.append(time.perf_counter() - started)

    written = digest(url, "golden")
    if written != digest(url, "by_hand"):
        sys.exit("downframe and the SQL wrote different tables")
    print(f"{schema}.lineitem: the same {written[1]:,} rows written; medians of {args.runs} runs")
    for name, seconds in [("downframe", ours), ("SQL", theirs)]:
        print(f"  {name:10}{statistics.median(seconds):7.1f} s ({min(seconds):.1f}-{max(seconds):.1f})")
    print(f"  ratio {statistics.median(ours) / statistics.median(theirs):.2f}; downframe's peak {peak / 1e6:.0f} MB")
    print_work_by_node(url)


if __name__ == "__main__":
    main()
