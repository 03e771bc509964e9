"""Runs a workload under pandas itself. Prints its seconds, imports aside.

SQLAlchemy has no dialect for DuckDB, so there rows go in and out by DuckDB's own, faster, support for frames.
"""

import os
import runpy
import sys
import time
from contextlib import ExitStack
from unittest import mock

import duckdb
import pandas as pd


def read_table(name: str, con: duckdb.DuckDBPyConnection) -> pd.DataFrame:
    return con.table(name).df()


def replace_table(frame: pd.DataFrame, name: str, con: duckdb.DuckDBPyConnection, **_options: object) -> None:
    con.register("frame", frame)
    con.execute(f"CREATE OR REPLACE TABLE {name} AS SELECT * FROM frame")
    con.close()


del sys.argv[0]
url = os.environ["DB_URL"]
os.environ["DB_URL"] = url.replace("postgresql://", "postgresql+psycopg://")
with ExitStack() as patches:
    if url.startswith("duckdb:///"):
        path = url.removeprefix("duckdb:///")
        patches.enter_context(mock.patch("sqlalchemy.create_engine", lambda _url: duckdb.connect(path)))
        patches.enter_context(mock.patch("pandas.read_sql", read_table))
        patches.enter_context(mock.patch("pandas.DataFrame.to_sql", replace_table))
    started = time.perf_counter()
    runpy.run_path(sys.argv[0], run_name="__main__")
print(f"{time.perf_counter() - started:.3f} s")
