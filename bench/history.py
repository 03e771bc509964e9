"""The history workload: moving rows between databases, against a pipe of two binary COPY commands."""

import argparse
import os
import shlex
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from make_data import dataset, load
from process import measured
from targets import Table

WORKLOADS = Path(__file__).resolve().parent / "workloads"
COLUMNS = "id, loan_amnt, term, grade, emp_title, annual_inc"
CREATE = "CREATE TABLE history (id bigint, loan_amnt float8, term text, grade text, emp_title text, annual_inc float8)"
SUMMARY = (
    "SELECT count(*), sum(id), sum(id * loan_amnt::bigint), sum(length(term || grade || emp_title)), "
    "sum(annual_inc::bigint) FROM {}"
)


@dataclass
class Contender:
    name: str
    command: list[str]
    source: str
    target: str
    keeps_target: bool = False
    runs_once: bool = False
    seconds: list[float] = field(default_factory=list)
    megabytes: float = 0

    def run(self, expected: object) -> None:
        target = Table(self.target.replace("+psycopg", ""), "history")
        if not self.keeps_target:
            target.execute("DROP TABLE IF EXISTS history")
        target.settle()
        done = measured(self.command, SOURCE_URL=self.source, DB_URL=self.target)
        self.seconds.append(done.seconds)
        if target.execute(SUMMARY.format("history")) != expected:
            sys.exit(f"{self.name} loaded other rows:\n{done.errors}")
        if self.keeps_target and not done.output.startswith("0 rows"):
            sys.exit(f"{self.name} moved rows: {done.output}")
        self.megabytes = max(self.megabytes, done.megabytes)


def race(title: str, contenders: list[Contender], expected: object, rounds: int) -> None:
    """The first contender is the yardstick."""
    contenders[0].run(expected)
    contenders[0].seconds.clear()
    for number in range(rounds):
        for contender in contenders:
            if number == 0 or not contender.runs_once:
                contender.run(expected)
    print(f"\n{title}: results equal; whole processes, medians of {rounds} runs")
    print(f"  {'':30}{'seconds':>9}{'range':>16}{'this/first':>12}{'peak MB':>10}")
    for each in contenders:
        median = statistics.median(each.seconds)
        spread = f"{min(each.seconds):.2f}-{max(each.seconds):.2f}"
        ratio = median / statistics.median(contenders[0].seconds)
        print(f"  {each.name:30}{median:9.3f}{spread:>16}{ratio:12.2f}{each.megabytes:10.0f}", flush=True)


def psql(url: str, *statements: str) -> list[str]:
    return ["psql", "-Xq1", "-v", "ON_ERROR_STOP=1", url, *(f"--command={each}" for each in statements)]


def pipe(source: str, target: str) -> Contender:
    reads = psql(source, f"COPY (SELECT {COLUMNS} FROM accepted WHERE id > 0) TO STDOUT (FORMAT binary)")
    writes = psql(target, CREATE, "COPY history FROM STDIN (FORMAT binary)")
    command = ["bash", "-o", "pipefail", "-c", f"{shlex.join(reads)} | {shlex.join(writes)}"]
    return Contender("COPY TO | COPY FROM", command, source, target)


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            sys.exit("the server's query did not start, or did not end")


def time_interrupt(binary: str, url: str, folder: Path, rounds: int) -> None:
    script = folder / "endless.py"
    script.write_text(
        'import pandas as pd\nprint(pd.read_sql("SELECT sum(a.id % b.id) FROM accepted a, accepted b", con))\n'
    )
    running = "SELECT 1 FROM pg_stat_activity WHERE application_name = 'downframe' AND state = 'active'"
    server = Table(url, "accepted")
    seconds = []
    for _ in range(rounds):
        with subprocess.Popen([binary, "run", "--db", url, str(script)], stderr=subprocess.DEVNULL) as job:
            wait_until(lambda: server.execute(running + " AND now() - query_start > '0.3 s'"))
            started = time.perf_counter()
            job.send_signal(signal.SIGINT)
            wait_until(lambda: not server.execute(running))
            seconds.append(time.perf_counter() - started)
    print(f"\nSIGINT ended a query on the server in at most {max(seconds):.3f} s, of {rounds} runs")


def new_database(server: str, name: str) -> str:
    Table(server, "").execute(f"DROP DATABASE IF EXISTS {name}")
    Table(server, "").execute(f"CREATE DATABASE {name}")
    return f"{server.rpartition('/')[0]}/{name}"


def hold(args: argparse.Namespace, folder: Path) -> None:
    server = os.environ.get("BENCH_POSTGRES")
    if not server:
        print("\nskipped history, as PostgreSQL is not installed")
        return
    source, target = new_database(server, "history_source"), new_database(server, "history_target")
    load(dataset("loans.duckdb", args.scale), source)
    accepted = Table(source, "accepted")
    script = str(WORKLOADS / "history.py")
    ours = [args.binary, "run", "--no-fallback", script]

    expected = accepted.execute(SUMMARY.format("accepted"))
    rows = expected[0][0]
    with_driver = [url.replace("postgresql:", "postgresql+psycopg:") for url in (source, target)]
    contenders = [
        pipe(source, target),
        Contender("downframe", ours, source, target),
        Contender("downframe, with nothing new", ours, source, target, keeps_target=True),
        Contender("downframe, to DuckDB", ours, source, f"duckdb:///{folder}/history.duckdb"),
        Contender("pandas, one run", [sys.executable, script], with_driver[0], with_driver[1], runs_once=True),
    ]
    contenders = [each for each in contenders if not (args.quick and each.runs_once)]
    race(f"history, 6 of 151 columns of {rows:,} rows", contenders, expected, args.runs)

    csv = folder / "history.csv"
    subprocess.run(psql(source, f"\\copy (SELECT {COLUMNS} FROM accepted) TO '{csv}' CSV HEADER"), check=True)
    contenders = [
        Contender("psql's \\copy", psql(target, CREATE, f"\\copy history FROM '{csv}' CSV HEADER"), "", target),
        Contender("downframe", [args.binary, "run", str(WORKLOADS / "load_csv.py"), str(csv)], "", target),
    ]
    race("the same rows, from CSV to PostgreSQL", contenders, expected, args.runs)

    time_interrupt(args.binary, source, folder, args.runs)

    accepted.execute(
        f"CREATE TABLE longer AS SELECT id + copy * {rows} AS {COLUMNS} FROM generate_series(0, 9) AS copy, accepted;"
        "DROP TABLE accepted; ALTER TABLE longer RENAME TO accepted"
    )
    accepted.execute("VACUUM ANALYZE accepted")
    contenders = [pipe(source, target), Contender("downframe", ours, source, target)]
    race(
        f"history, 6 columns of {rows * 10:,} rows", contenders, accepted.execute(SUMMARY.format("accepted")), args.runs
    )
