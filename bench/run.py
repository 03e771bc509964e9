"""Time each workload under downframe and under its peers, after checking that they write the same result.

downframe is timed as a whole process. A peer reports its own seconds, which leave out Python's start-up
and imports. Each figure is the median of runs that alternate between the contenders, except that Ibis and plain
pandas, which are slow, run once.
"""

import argparse
import os
import shutil
import statistics
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import growth
import history
import limits
import volume
from make_data import dataset, load
from process import measured
from proxy import counting_proxy
from targets import File, Table

HERE = Path(__file__).resolve().parent
# For each file of tables, its workloads, with the table that each writes and that table's key.
TABLES_WRITTEN = {
    "loans": {"loans": ("golden", "id"), "features": ("features", "id")},
    "shop": {
        "star": ("report", "region, category"),
        "sessions": ("sessions", "user_id, session"),
        "latest": ("latest", "user_id"),
    },
}
FILES_READ = {"tickets": ["tickets.csv", "tickets.parquet"], "trips": ["trips"]}
ORDER_JOBS = ["groups", "join", "sort", "text", "dates", "windows", "export"]
OURS = "downframe"


@dataclass
class Contest:
    title: str
    target: Table | File
    commands: dict[str, list[str]]  # downframe's is first
    slow_commands: dict[str, list[str]] = field(default_factory=dict)


@dataclass
class Run:
    seconds: float
    megabytes: float


def run(command: list[str], url: str) -> Run:
    done = measured(command, DB_URL=url)
    return Run(float(done.output.split()[-2]) if command[0] == sys.executable else done.seconds, done.megabytes)


def check_results(contest: Contest) -> dict[str, Run]:
    """Also warms the caches."""
    runs = {}
    for name, command in (contest.commands | contest.slow_commands).items():
        contest.target.settle()
        try:
            runs[name] = run(command, contest.target.url)
        except SystemExit as failure:
            if name in contest.commands:
                raise
            print(f"\n{contest.title}: {name} is left out, because {failure}")
            continue
        if name == OURS:
            contest.target.keep()
        elif difference := contest.target.difference():
            sys.exit(f"{contest.title}: downframe and {name} disagree: {difference}")
    return runs


def bytes_crossing(command: list[str], url: str) -> int:
    """A run of its own, so that the proxy slows no timed one."""
    with counting_proxy(url) as (proxied, sizes):
        run(command, proxied)
    return sum(sizes)


def hold(contest: Contest, rounds: int) -> None:
    first = check_results(contest)
    url = contest.target.url
    runs: dict[str, list[Run]] = {name: [] for name in contest.commands}
    for _ in range(rounds):
        for name, command in contest.commands.items():
            contest.target.settle()
            runs[name].append(run(command, url))
    runs |= {name: [first[name]] for name in contest.slow_commands if name in first}

    print(f"\n{contest.title}: results equal; medians of {rounds} runs")
    print(f"  {'':10}{'seconds':>9}{'range':>16}{'downframe/this':>16}{'peak MB':>10}{'bytes on wire':>15}")
    ours = statistics.median(each.seconds for each in runs[OURS])
    for name, its_runs in runs.items():
        seconds = [each.seconds for each in its_runs]
        median = statistics.median(seconds)
        spread = f"{min(seconds):.2f}-{max(seconds):.2f}" if len(seconds) > 1 else "one run"
        peak = max(each.megabytes for each in its_runs)
        is_counted = url.startswith("postgresql") and name in contest.commands
        wire = f"{bytes_crossing(contest.commands[name], url):,}" if is_counted else "-"
        print(f"  {name:10}{median:9.3f}{spread:>16}{ours / median:16.2f}{peak:10.0f}{wire:>15}", flush=True)


def peer(script: str, *arguments: str) -> list[str]:
    return [sys.executable, str(HERE / "peers" / f"{script}.py"), *arguments]


def database_contest(args: argparse.Namespace, title: str, name: str, target: Table) -> Contest:
    script = str(HERE / "workloads" / f"{name}.py")
    ours = [args.binary, "run", "--no-fallback", script]
    if name in TABLES_WRITTEN["shop"]:
        return Contest(title, target, {OURS: ours, "SQL": peer("shop_sql", name)})
    slow = {} if args.quick else {"Ibis": peer(f"{name}_ibis"), "pandas": peer("plain_pandas", script)}
    return Contest(title, target, {OURS: ours, "SQL": peer(f"{name}_sql")}, slow)


def database_contests(args: argparse.Namespace, folder: Path) -> Iterator[Contest]:
    for data, written in TABLES_WRITTEN.items():
        workloads = [name for name in args.workloads if name in written]
        if not workloads:
            continue
        tables = dataset(f"{data}.duckdb", args.scale)
        for engine in [args.engine] if args.engine else ["duckdb", "postgres"]:
            if engine == "duckdb":
                url = f"duckdb:///{shutil.copy(tables, folder)}"
            elif url := os.environ.get("BENCH_POSTGRES", ""):
                load(tables, url)
            else:
                print("\nskipped PostgreSQL, which is not installed")
                continue
            for name in workloads:
                yield database_contest(args, f"{name} on {engine}", name, Table(url, *written[name]))


def file_contests(args: argparse.Namespace, folder: Path) -> Iterator[Contest]:
    target = File(folder / "result.parquet")
    for name in args.workloads:
        for source in FILES_READ.get(name, []):
            paths = [str(dataset(source, args.scale)), str(target.path)]
            script = str(HERE / "workloads" / f"{name}.py")
            commands = {
                OURS: [args.binary, "run", script, *paths],
                "1 thread": [args.binary, "run", "--threads", "1", script, *paths],
                "DuckDB": peer("files_duckdb", name, *paths),
                "Polars": peer("files_polars", name, *paths),
            }
            slow = {} if args.quick else {"pandas": peer("plain_pandas", script, *paths)}
            yield Contest(f"{name} from {source}", target, commands, slow)


def order_contests(args: argparse.Namespace, folder: Path) -> Iterator[Contest]:
    script = str(HERE / "workloads" / "orders.py")
    for job in ORDER_JOBS if "orders" in args.workloads else []:
        target = File(folder / ("result.csv" if job == "export" else "result.parquet"))
        arguments = [job, str(dataset("orders", args.scale)), str(target.path)]
        commands = {OURS: [args.binary, "run", script, *arguments], "Polars": peer("orders_polars", *arguments)}
        slow = {} if args.quick else {"pandas": peer("plain_pandas", script, *arguments)}
        yield Contest(f"orders: {job}", target, commands, slow)


def main() -> None:
    known = [*TABLES_WRITTEN["loans"], *TABLES_WRITTEN["shop"], *FILES_READ]
    known += ["orders", "history", "growth", "volume", "limits"]
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument(
        "workloads",
        nargs="*",
        metavar="WORKLOAD",
        default=known[:2],
        help=f"of {', '.join(known)} (default: the first two)",
    )
    parser.add_argument(
        "--scale",
        type=float,
        default=1,
        help="1 is 0.5 million loans, 5 of sales and events, 3 of tickets and orders, 6 of trips",
    )
    parser.add_argument("--runs", type=int, default=5, help="at least 5")
    parser.add_argument("--engine", choices=["duckdb", "postgres"], help="default: both")
    parser.add_argument("--quick", action="store_true", help="leave out Ibis and plain pandas")
    parser.add_argument("--binary", default="build-bench/downframe", help="time this in place of a fresh build")
    args = parser.parse_args()
    if args.runs < 5 or args.scale <= 0 or not set(args.workloads) <= set(known):
        parser.error(f"the workloads are {', '.join(known)}; --runs is at least 5, and --scale is positive")

    print(f"scale {args.scale:g}, {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as folder:
        for contests in (database_contests, file_contests, order_contests):
            for contest in contests(args, Path(folder)):
                hold(contest, args.runs)
        if "history" in args.workloads:
            history.hold(args, Path(folder))
        binary = os.path.abspath(args.binary)
        if "growth" in args.workloads:
            growth.hold(binary, args.runs, Path(folder))
        if "volume" in args.workloads:
            volume.hold(binary, args.scale, Path(folder))
        if "limits" in args.workloads:
            limits.hold(binary, Path(folder))


if __name__ == "__main__":
    main()
