"""Time each workload under downframe and under its peers, after checking that they write the same result.

downframe is timed as a whole process. A peer reports its own seconds, which leave out Python's start-up
and imports. Each figure is the median of runs that alternate between the contenders.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import history
from make_data import dataset, load_loans
from proxy import counting_proxy
from targets import ParquetFile, Table

HERE = Path(__file__).resolve().parent
TABLE_WRITTEN = {"loans": "golden", "features": "features"}
FILES_READ = {"tickets": ["tickets.csv", "tickets.parquet"], "trips": ["trips"]}
OURS = "downframe"


@dataclass
class Contest:
    title: str
    target: Table | ParquetFile
    commands: dict[str, list[str]]  # downframe's is first


@dataclass
class Run:
    seconds: float
    peak_bytes: int


def run(name: str, command: list[str], url: str) -> Run:
    # GNU time measures the peak, as a child of this process would inherit Python's own.
    started = time.perf_counter()
    done = subprocess.run(
        ["time", "-f", "\n%M", *command], env={**os.environ, "DB_URL": url}, capture_output=True, text=True
    )
    elapsed = time.perf_counter() - started
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    seconds = elapsed if name == OURS else float(done.stdout.split()[-2])
    return Run(seconds, int(done.stderr.split()[-1]) * 1024)


def check_results(contest: Contest) -> None:
    """Also warms the caches."""
    for name, command in contest.commands.items():
        contest.target.settle()
        run(name, command, contest.target.url)
        if name == OURS:
            contest.target.keep()
        elif difference := contest.target.difference():
            sys.exit(f"{contest.title}: downframe and {name} disagree: {difference}")


def bytes_crossing(name: str, command: list[str], url: str) -> int:
    """A run of its own, so that the proxy slows no timed one."""
    with counting_proxy(url) as (proxied, sizes):
        run(name, command, proxied)
    return sum(sizes)


def hold(contest: Contest, rounds: int) -> None:
    check_results(contest)
    url = contest.target.url
    runs: dict[str, list[Run]] = {name: [] for name in contest.commands}
    for _ in range(rounds):
        for name, command in contest.commands.items():
            contest.target.settle()
            runs[name].append(run(name, command, url))

    print(f"\n{contest.title}: results equal; medians of {rounds} runs")
    print(f"  {'':10}{'seconds':>9}{'range':>16}{'downframe/this':>16}{'peak MB':>10}{'bytes on wire':>15}")
    ours = statistics.median(each.seconds for each in runs[OURS])
    for name, command in contest.commands.items():
        seconds = [each.seconds for each in runs[name]]
        median = statistics.median(seconds)
        spread = f"{min(seconds):.2f}-{max(seconds):.2f}"
        peak = max(each.peak_bytes for each in runs[name]) / 1e6
        wire = f"{bytes_crossing(name, command, url):,}" if url.startswith("postgresql") else "-"
        print(f"  {name:10}{median:9.3f}{spread:>16}{ours / median:16.2f}{peak:10.0f}{wire:>15}", flush=True)


def peer(script: str, *arguments: str) -> list[str]:
    return [sys.executable, str(HERE / "peers" / f"{script}.py"), *arguments]


def database_contests(args: argparse.Namespace, folder: Path) -> Iterator[Contest]:
    workloads = [name for name in args.workloads if name in TABLE_WRITTEN]
    if not workloads:
        return
    loans = dataset("loans.duckdb", args.scale)
    for engine in [args.engine] if args.engine else ["duckdb", "postgres"]:
        if engine == "duckdb":
            url = f"duckdb:///{shutil.copy(loans, folder)}"
        elif url := os.environ.get("BENCH_POSTGRES", ""):
            load_loans(loans, url)
        else:
            print("\nskipped PostgreSQL, which is not installed")
            continue
        for name in workloads:
            commands = {
                OURS: [args.binary, "run", "--no-fallback", str(HERE / "workloads" / f"{name}.py")],
                "SQL": peer(f"{name}_sql"),
            }
            if args.ibis:
                commands["Ibis"] = peer(f"{name}_ibis")
            yield Contest(f"{name} on {engine}", Table(url, TABLE_WRITTEN[name]), commands)


def file_contests(args: argparse.Namespace, folder: Path) -> Iterator[Contest]:
    target = ParquetFile(folder / "result.parquet")
    for name in args.workloads:
        for source in FILES_READ.get(name, []):
            paths = [str(dataset(source, args.scale)), str(target.path)]
            commands = {
                OURS: [args.binary, "run", str(HERE / "workloads" / f"{name}.py"), *paths],
                "DuckDB": peer("files_duckdb", name, *paths),
                "Polars": peer("files_polars", name, *paths),
            }
            yield Contest(f"{name} from {source}", target, commands)


def main() -> None:
    known = ["history", *TABLE_WRITTEN, *FILES_READ]
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument(
        "workloads",
        nargs="*",
        metavar="WORKLOAD",
        default=list(TABLE_WRITTEN),
        help=f"of {', '.join(known)} (default: the first two)",
    )
    parser.add_argument("--scale", type=float, default=1, help="1 is 500,000 loans, 3 million tickets, 6 million trips")
    parser.add_argument("--runs", type=int, default=5, help="at least 5")
    parser.add_argument("--engine", choices=["duckdb", "postgres"], help="default: both")
    parser.add_argument("--ibis", action="store_true", help="also time the Ibis peers")
    parser.add_argument("--binary", default="build-bench/downframe", help="time this in place of a fresh build")
    args = parser.parse_args()
    if args.runs < 5 or args.scale <= 0 or not set(args.workloads) <= set(known):
        parser.error(f"the workloads are {', '.join(known)}; --runs is at least 5, and --scale is positive")

    print(f"scale {args.scale:g}, {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as folder:
        for contests in (database_contests, file_contests):
            for contest in contests(args, Path(folder)):
                hold(contest, args.runs)
        if "history" in args.workloads:
            history.hold(args, Path(folder))


if __name__ == "__main__":
    main()
