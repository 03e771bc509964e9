"""How time and memory grow with the size of the files, and what --memory-limit does to them. Single runs."""

from pathlib import Path

from make_data import dataset
from process import measured

WORKLOADS = Path(__file__).parent.resolve() / "workloads"


def hold(binary: str, scale: float, folder: Path) -> None:
    def report(title: str, *arguments: str | Path) -> None:
        done = measured([binary, "run", *map(str, arguments), "result.parquet"], folder)
        print(f"{title}: {done.seconds:.1f} s, {done.megabytes:.0f} MB")

    print()
    repeated = folder / "repeated"
    repeated.mkdir()
    for month in dataset("trips", scale).resolve().glob("*.csv"):
        for copy in range(10):
            (repeated / f"{copy}_{month.name}").symlink_to(month)
    report("trips, ten times over", WORKLOADS / "trips.py", repeated)
    orders = dataset("orders", scale).resolve()
    for job in ("sort", "groups"):
        report(f"orders: {job}", WORKLOADS / "orders.py", job, orders)
        report(f"orders: {job}, within 20 MB", "--memory-limit=20MB", WORKLOADS / "orders.py", job, orders)
