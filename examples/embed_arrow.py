"""Embed downframe in Python, through ctypes: a million rows go in from pyarrow and come back.

usage: python embed_arrow.py [LIBRARY]
"""

import ctypes
import sys
import time
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc


class Error(ctypes.Structure):
    """The first members of downframe_error."""

    _fields_ = (("status", ctypes.c_int), ("exception", ctypes.c_char_p), ("message", ctypes.c_char_p))


class Script(ctypes.Structure):
    """downframe_script."""

    _fields_ = (
        ("path", ctypes.c_char_p),
        ("text", ctypes.c_char_p),
        ("arguments", ctypes.c_void_p),
        ("argument_count", ctypes.c_size_t),
    )


ArrowArrayStream = ctypes.c_void_p * 5


class Session:
    """A downframe_session, with the default options."""

    def __init__(self, library: str = "libdownframe.so.0") -> None:
        self.library = ctypes.CDLL(library)
        self.library.downframe_last_error.restype = ctypes.POINTER(Error)
        self.handle = ctypes.c_void_p()
        self.check(self.library.downframe_open(None, ctypes.byref(self.handle)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.library.downframe_close(self.handle)

    def check(self, status: int) -> None:
        if status != 0:
            error = self.library.downframe_last_error(self.handle).contents
            raise RuntimeError(f"{(error.exception or b'downframe').decode()}: {error.message.decode()}")

    def bind(self, name: str, table: pa.Table) -> None:
        stream = ArrowArrayStream()
        table.to_reader()._export_to_c(ctypes.addressof(stream))
        self.check(self.library.downframe_bind_frame(self.handle, name.encode(), stream))

    def execute(self, code: str) -> None:
        self.check(self.library.downframe_execute(self.handle, ctypes.byref(Script(text=code.encode()))))

    def get(self, expression: str) -> pa.Table:
        stream = ArrowArrayStream()
        self.check(self.library.downframe_get_frame(self.handle, expression.encode(), stream))
        return pa.RecordBatchReader._import_from_c(ctypes.addressof(stream)).read_all()


def make_loans(count: int) -> pa.Table:
    ids = pa.array(range(count), pa.int64())
    grades = pa.array(["A", "B", "C", None], pa.large_string())
    return pa.table(
        {
            "id": ids,
            "amount": pc.multiply(ids, 0.25),
            "grade": grades.take(pc.bit_wise_and(ids, 3)),
            "issued": pc.multiply(ids, 60_000_000).cast(pa.timestamp("us")),
            "is_new": pc.greater(ids, count // 2),
        }
    )


def main() -> None:
    loans = make_loans(1_000_000)
    with Session(*sys.argv[1:]) as session:
        began = time.perf_counter()
        session.bind("loans", loans)
        back = session.get("loans")
        seconds = time.perf_counter() - began
        print(f"{back.num_rows} rows there and back in {seconds:.2f} s; equal: {back.equals(loans)}")

        session.execute("totals = loans.groupby('grade').amount.sum()")
        print(session.get("totals").to_pydict())


if __name__ == "__main__":
    main()
