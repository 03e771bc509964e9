"""Where a workload's result goes, and how downframe's result is compared with a peer's."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd
import psycopg

TOLERANCE = 1e-9


@dataclass
class Table:
    url: str
    name: str
    key: str = "id"  # the columns that tell its rows apart

    @property
    def embedded(self) -> bool:
        return self.url.startswith("duckdb:///")

    def execute(self, sql: str) -> list[Any]:
        if self.embedded:
            connection = duckdb.connect(self.url.removeprefix("duckdb:///"))
        else:
            connection = psycopg.connect(self.url, autocommit=True)
        with connection:
            cursor = connection.execute(sql)
            return list(cursor.fetchall()) if cursor.description else []

    def columns(self, table: str) -> list[Any]:
        return self.execute(
            "SELECT column_name, replace(lower(data_type), 'character varying', 'text') "
            "FROM information_schema.columns "
            f"WHERE table_name = '{table}' ORDER BY ordinal_position"
        )

    def settle(self) -> None:
        """Keeps one run from paying for the writes of the run before."""
        self.execute("CHECKPOINT")

    def keep(self) -> None:
        self.execute(f"DROP TABLE IF EXISTS kept; ALTER TABLE {self.name} RENAME TO kept")

    def difference(self) -> str | None:
        """How the table differs from the one that was kept."""
        columns, kept = self.columns(self.name), self.columns("kept")
        if columns != kept:
            return f"their columns differ: {sorted(set(columns) ^ set(kept)) or 'in order'}"
        tests = []
        for name, kind in columns:
            a, b = f'a."{name}"', f'b."{name}"'
            close = f" OR abs({a} - {b}) <= {TOLERANCE} * greatest(abs({a}), 1)" if kind.startswith("double") else ""
            tests.append(f"({a} IS NOT DISTINCT FROM {b}{close})")
        [(rows, equal, distinct)] = self.execute(
            f"SELECT count(*), count(*) FILTER (WHERE {' AND '.join(tests)}), count(DISTINCT ({self.key})) "
            f"FROM {self.name} AS a FULL JOIN kept AS b USING ({self.key})"
        )
        return None if 0 < rows == equal == distinct else f"{equal} of {rows} rows agree, with {distinct} keys"


@dataclass
class File:
    """Parquet, or CSV if its name says so."""

    path: Path
    url: str = ""

    def settle(self) -> None:
        self.path.unlink(missing_ok=True)

    def keep(self) -> None:
        self.path.rename(self.path.with_stem("kept"))

    def difference(self) -> str | None:
        """How the file differs from the one that was kept. Peers choose their own integer widths."""
        read = pd.read_csv if self.path.suffix == ".csv" else pd.read_parquet
        kept = read(self.path.with_stem("kept"))
        try:
            pd.testing.assert_frame_equal(kept, read(self.path), check_dtype=False, rtol=TOLERANCE, atol=0)
        except AssertionError as error:
            return str(error)
        return None
