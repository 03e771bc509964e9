"""Each Arrow type passes through the library as pyarrow gave it, or is refused. usage: arrow_types.py LIBRARY"""

import datetime as dt
import sys
from decimal import Decimal

import pyarrow as pa
from embed_arrow import Session

MOMENTS = [dt.datetime(2024, 2, 29, 13, 5, 7), None, dt.datetime(1969, 12, 31, 23, 59, 59)]
DAYS = [dt.date(2024, 2, 29), None, dt.date(1900, 1, 1)]
SPANS = [dt.timedelta(days=-1, seconds=5), None, dt.timedelta(0)]
TEXTS = ["", None, "naïve, and longer than a view holds"]
BYTES = [b"\0\xff", None, b""]
UNITS = ("s", "ms", "us", "ns")

# What goes in, and the type that it comes back as if that is another.
CASES: list[tuple[pa.Array, pa.DataType | None]] = [
    *((pa.array([-(2 ** (n - 1)), None, 2 ** (n - 1) - 1], f"int{n}"), None) for n in (8, 16, 32, 64)),
    *((pa.array([0, None, min(2**n, 2**63) - 1], f"uint{n}"), None) for n in (8, 16, 32, 64)),
    *((pa.array([0.1, None, float("-inf")], f"float{n}"), None) for n in (32, 64)),
    *((pa.array(MOMENTS, pa.timestamp(unit)), None) for unit in UNITS),
    *((pa.array(MOMENTS, pa.timestamp("us", zone)), None) for zone in ("UTC", "Asia/Tokyo", "+05:30")),
    *((pa.array(SPANS, pa.duration(unit)), None) for unit in UNITS),
    *((pa.array(TEXTS, kind), pa.large_string()) for kind in (pa.string(), pa.large_string(), pa.string_view())),
    *((pa.array(BYTES, kind), pa.large_binary()) for kind in (pa.binary(), pa.large_binary(), pa.binary_view())),
    *((pa.array(DAYS, kind), pa.date32()) for kind in (pa.date32(), pa.date64())),
    (pa.array([True, None, False]), None),
    (pa.nulls(3), None),
    (pa.array([Decimal("-0.25"), None, Decimal("1200.50")]), pa.float64()),
    (pa.array([[1, None], None, []]), pa.large_list(pa.int64())),
    (pa.array([["a"], [], ["b", "c"]]), pa.large_list(pa.large_string())),
    (
        pa.DictionaryArray.from_arrays(pa.array([2, None, 0], pa.int8()), ["low", "unused", "high"], ordered=True),
        pa.dictionary(pa.int32(), pa.large_string(), ordered=True),
    ),
]

REFUSED = [
    (pa.array([2**63], pa.uint64()), "beyond 63 bits"),
    (pa.array([1], pa.timestamp("ns")), "finer than a microsecond"),
    (pa.array([2**62], pa.timestamp("s")), "beyond 290,000 years"),
    (pa.array([0], pa.timestamp("s", "Mars/Olympus")), "Mars/Olympus"),
    (pa.array([b"\xff"]).view(pa.string()), "not UTF-8"),
    (pa.array([{"a": 1}]), 'the format "+s"'),
    (pa.array([[[1]]]), 'the format "+l"'),
]


def check_round_trip(session: Session, array: pa.Array, kind: pa.DataType) -> None:
    # Several batches, of which one is empty and one starts inside its buffers.
    for given in pa.chunked_array([array, array[:0], array[1:]]), pa.chunked_array([], array.type):
        session.bind("frame", pa.table({"x": given}))
        back = session.get("frame")
        back.validate(full=True)
        assert back.schema == pa.schema({"x": kind}), (array.type, back.schema)
        assert back["x"].to_pylist() == given.to_pylist(), (array.type, back)


def failure_of(session: Session, table: pa.Table, expression: str) -> str:
    try:
        session.bind("frame", table)
        session.get(expression)
    except RuntimeError as error:
        return str(error)
    return "nothing failed"


def check_frames(session: Session) -> None:
    session.bind("frame", pa.table({"k": ["b", "a", "b"], "v": [1.0, float("nan"), 3.0]}))
    session.execute("import pandas as pd\nframe.to_sql('t', con, index=False)\nstored = pd.read_sql('t', con)")
    for name in "frame", "stored":
        assert session.get(f"{name}[{name}.k == 'b']").to_pydict() == {"k": ["b", "b"], "v": [1.0, 3.0]}
        assert session.get(f"{name}.v").to_pydict() == {"v": [1.0, None, 3.0]}
        assert session.get(f"{name}.groupby('k').size()").to_pydict() == {"k": ["a", "b"], "0": [1, 2]}
        assert session.get(f"{name}.count()").to_pydict() == {"index": ["k", "v"], "0": [3, 2]}
        assert session.get(f"{name}.k.astype('category')")["k"].to_pylist() == ["b", "a", "b"]
        assert session.get(f"{name}[[]]").num_rows == 3
    graded = pa.DictionaryArray.from_arrays([1, 0], ["low", "high"], ordered=True)
    session.bind("graded", pa.table({"x": graded}))
    assert session.get("graded.sort_values('x')")["x"].to_pylist() == ["low", "high"]
    assert "period" in failure_of(session, pa.table({"x": MOMENTS}), "frame.x.dt.to_period('M')")
    assert "ValueError" in failure_of(session, pa.table({"x": ["1", "one"]}), "frame.x.astype(int)")


def main() -> None:
    with Session(sys.argv[1]) as session:
        for array, kind in CASES:
            check_round_trip(session, array, kind or array.type)
        for array, reason in REFUSED:
            assert reason in failure_of(session, pa.table({"x": array}), "frame"), reason
        check_frames(session)


if __name__ == "__main__":
    main()
