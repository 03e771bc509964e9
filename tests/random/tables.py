"""Awkward tables for random programs to read: missing values, ties, extremes, odd text, and no rows at all."""

import random
from dataclasses import dataclass

# The kinds of column are those of expressions.py. Tables of the same shape differ only in their rows.
MAIN = {
    "id": "int",
    "k": "int",
    "n": "int",
    "big": "huge",
    "x": "float",
    "y": "float",
    "s": "text",
    "g": "text",
    "b": "bool",
    "t": "time",
}
SIDE = {"sid": "int", "k": "int", "g": "text", "w": "float", "note": "text", "since": "time"}
MAIN_SIZES = [1, 2, 7, 12, 12, 25, 25, 40, 40, 70]
SIDE_SIZES = [1, 4, 9, 15]

HUGE = [2**63 - 1, -(2**63) + 1, 2**53 + 1, 2**53, -(2**53) - 1, 2**31, -(2**31) - 1, 0, 1, -1]
WORDS = ["a", "A", "b", "B", "ab", "a b", " a", "a ", "", "é", "É", "z", "10", "9", "-3", "2.5", "it's", 'q"t']
WORDS += ["x,y", "a_b", "a%b", "back\\slash", "naïve café", "日本", "Zoë", "--", "a-b-c", "Mixed Case", "😀"]
GROUPS = ["a", "A", "b", "a ", "é", "it's"]
TIMES = ["2019-12-29", "2019-12-31 23:59:59", "2020-01-01", "2020-01-31 12:00", "2020-02-29 06:30"]
TIMES += ["2020-03-01", "2020-03-08 02:30", "2020-03-31 18:45:10", "2020-06-15 09:00", "2021-01-03 00:00:01"]
DTYPES = {
    "int": "int64",
    "huge": "int64",
    "float": "float64",
    "text": "str",
    "bool": "bool",
    "time": "datetime64[us]",
}


@dataclass(frozen=True)
class Table:
    name: str
    source: str  # Python that makes it as a DataFrame


def cell(rng: random.Random, label: str, kind: str, row: int, has_infinities: bool) -> str:
    """One value, as Python. Integers and booleans are never missing: a database would keep their type."""
    if label.endswith("id"):
        return str(row + 1)
    if kind in ("float", "text", "time") and rng.random() < 0.17:
        return "None"
    match kind:
        case "int":
            return str(rng.randint(0, 3) if label == "k" else rng.randint(-9, 12))
        case "huge":
            return str(rng.choice(HUGE))
        case "float" if label == "y" and rng.random() < 0.1:
            return rng.choice(["np.inf", "-np.inf"] if has_infinities else ["1e6", "-1e6"])
        case "float":
            return str(rng.randint(-12, 20) / 4)
        case "text":
            return repr(rng.choice(GROUPS if label == "g" else WORDS))
        case "bool":
            return str(rng.random() < 0.5)
        case _:
            return f"pd.Timestamp({rng.choice(TIMES)!r})"


def make_table(name: str, kinds: dict[str, str], size: int, has_infinities: bool) -> Table:
    rng = random.Random(name)
    columns = []
    for label, kind in kinds.items():
        cells = ", ".join(cell(rng, label, kind, row, has_infinities) for row in range(size))
        columns.append(f"{label!r}: pd.Series([{cells}], dtype={DTYPES[kind]!r})")
    return Table(name, f"pd.DataFrame({{{', '.join(columns)}}})")


def make_tables(has_infinities: bool) -> list[Table]:
    tables = [make_table(f"main{i}", MAIN, size, has_infinities) for i, size in enumerate(MAIN_SIZES)]
    return tables + [make_table(f"side{i}", SIDE, size, has_infinities) for i, size in enumerate(SIDE_SIZES)]
