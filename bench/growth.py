"""How downframe's own time, its memory and its SQL grow with the length of a script and the width of a table.

Each timed script is compiled from saved facts, so no database's work is counted.
"""

import json
import statistics
from collections.abc import Callable
from pathlib import Path

from process import Finished, measured

OPENING = 'import pandas as pd\ndf = pd.read_sql("t", con)\n'
CLOSING = 'df.to_sql("result", con, if_exists="replace", index=False)\n'
STEPS = [
    'df["c{a}"] = df["c{a}"].fillna(0) + df["c{b}"] * {step}',
    'df = df[df["c{a}"] != {step}]',
    'df["c{a}"] = df["c{a}"].where(df["c{b}"] > {step}, 1.5)',
    'df["c{b}"] = df["c{b}"].clip(upper={step})',
]
CLEANING = """\
df = df.loc[:, df.isna().mean() < 0.5]
for name in df.columns:
    df[name] = df[name].fillna(df[name].mean())
"""
OUTLIERS = """\
for name in df.columns:
    q1, q3 = df[name].quantile(0.25), df[name].quantile(0.75)
    df = df[(df[name] >= q1 - 1.5 * (q3 - q1)) & (df[name] <= q3 + 1.5 * (q3 - q1))]
"""


def steps(count: int, width: int) -> str:
    lines = (STEPS[step % len(STEPS)].format(a=step % width, b=step * 7 % width, step=step) for step in range(count))
    return "\n".join(lines) + "\n"


# For a factor, the script and the width of its table.
SHAPES: dict[str, Callable[[int], tuple[str, int]]] = {
    "200 steps, and ten times as many": lambda factor: (steps(200 * factor, 50), 50),
    "cleaning 150 columns, and ten times as many": lambda factor: (CLEANING, 150 * factor),
    "both": lambda factor: (steps(200 * factor, 150 * factor), 150 * factor),
}


def run(binary: str, folder: Path, script: str, *arguments: str) -> Finished:
    (folder / "job.py").write_text(script)
    return measured([binary, *arguments, "--db=duckdb:///growth.db", "job.py"], folder)


def make_table(binary: str, folder: Path, width: int) -> None:
    cells = f"{{f'c{{i}}': [1.0, None, 3.0 + i, 2.0] for i in range({width})}}"
    script = f"import pandas as pd\npd.DataFrame({cells}).to_sql('t', con, if_exists='replace', index=False)"
    run(binary, folder, script, "run")


def measure(binary: str, folder: Path, body: str, width: int, runs: int) -> tuple[float, float]:
    """The median of its milliseconds, and its peak in MB."""
    script = OPENING + body + CLOSING
    make_table(binary, folder, width)
    run(binary, folder, script, "compile", "--save-facts=facts.json")
    timed = [run(binary, folder, script, "compile", "--facts=facts.json") for _ in range(runs)]
    return 1000 * statistics.median(done.seconds for done in timed), max(done.megabytes for done in timed)


def compared(usual: float, larger: float, least: float, unit: str) -> str:
    beyond = (larger - least) / (usual - least)
    return f"{usual:.0f} and {larger:.0f} {unit} ({larger / usual:.1f} times; {beyond:.1f} beyond an empty script)"


def hold(binary: str, runs: int, folder: Path) -> None:
    runs *= 4
    least_time, least_peak = measure(binary, folder, "", 1, runs)
    print(f"\nan empty script: {least_time:.0f} ms, {least_peak:.0f} MB")
    for title, shape in SHAPES.items():
        (time, peak), (more_time, more_peak) = (measure(binary, folder, *shape(factor), runs) for factor in (1, 10))
        print(f"{title}: {compared(time, more_time, least_time, 'ms')}, {compared(peak, more_peak, least_peak, 'MB')}")
    assignments = "".join(f'df["n{i}"] = df["c{i}"] * 2 + df["c{i + 1}"]\n' for i in range(50))
    print(f"50 assignments on 500 columns: {measure(binary, folder, assignments, 500, runs)[0]:.0f} ms")
    for width in (12, 48):
        make_table(binary, folder, width)
        printed = run(binary, folder, OPENING + OUTLIERS + CLOSING, "compile").output
        run(binary, folder, OPENING + OUTLIERS + CLOSING, "run", "--report=report.json")
        statements = json.loads((folder / "report.json").read_text())["statements"]
        queries = [statement["sql"] for statement in statements if "SELECT" in statement["sql"]]
        print(f"quartiles of {width} columns in turn: {len(queries)} queries, ", end="")
        print(f"{sum(map(len, queries)) / 1000:.0f} KB; compile prints {len(printed) / 1000:.0f} KB")
