"""TPC-H's tables on each engine, and the engines' own clients, which run the reference SQL."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

import duckdb
import psycopg

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]

# The primary keys, and the one foreign key without whose index PostgreSQL takes hours over queries 17 and 20.
POSTGRES_KEYS = """
ALTER TABLE region ADD PRIMARY KEY (r_regionkey);
ALTER TABLE nation ADD PRIMARY KEY (n_nationkey);
ALTER TABLE supplier ADD PRIMARY KEY (s_suppkey);
ALTER TABLE customer ADD PRIMARY KEY (c_custkey);
ALTER TABLE part ADD PRIMARY KEY (p_partkey);
ALTER TABLE partsupp ADD PRIMARY KEY (ps_partkey, ps_suppkey);
ALTER TABLE orders ADD PRIMARY KEY (o_orderkey);
ALTER TABLE lineitem ADD PRIMARY KEY (l_orderkey, l_linenumber);
CREATE INDEX lineitem_offers ON lineitem (l_partkey, l_suppkey);
"""


@dataclass
class Answer:
    columns: list[str]
    rows: list[Any]


def ask_trino(url: str, sql: str) -> Answer:
    parts = urlsplit(url)
    _, catalog, schema = parts.path.split("/")
    headers = {"X-Trino-User": "downframe", "X-Trino-Catalog": catalog, "X-Trino-Schema": schema}
    opener = build_opener(ProxyHandler({}))
    answer = Answer([], [])
    page = {"nextUri": f"http://{parts.hostname}:{parts.port}/v1/statement"}
    body: bytes | None = sql.encode()
    while "nextUri" in page:
        with opener.open(Request(page["nextUri"], body, headers)) as response:
            reply = page = json.load(response)
        if "error" in reply:
            sys.exit(f"Trino failed: {reply['error']['message']}")
        answer.columns = [column["name"] for column in reply.get("columns", [])] or answer.columns
        answer.rows += reply.get("data", [])
        body = None
    return answer


def ask(url: str, sql: str) -> Answer:
    """On a new connection, as each run of downframe has."""
    if url.startswith("trino:"):
        return ask_trino(url, sql)
    if url.startswith("duckdb:"):
        connection = duckdb.connect(urlsplit(url).path[1:], read_only=True)
    else:
        connection = psycopg.connect(url, autocommit=True)
    with connection:
        cursor = connection.execute(sql)
        if not cursor.description:
            return Answer([], [])
        return Answer([column[0] for column in cursor.description], cursor.fetchall())


def server(variable: str, path: str) -> str:
    """The URL that a variable holds, with another path."""
    if not os.environ.get(variable):
        sys.exit(f"{variable} names no server")
    return urlsplit(os.environ[variable])._replace(path=path).geturl()


def copy_tables(binary: str, source: str, target: str) -> None:
    subprocess.run([binary, "run", HERE / "scripts" / "copy_tables.py", source, target], check=True)


def trino_url(scale: float) -> str:
    return server("DOWNFRAME_TEST_TRINO", f"/tpch/sf{scale:g}")


def duckdb_url(binary: str, scale: float) -> str:
    """Copies the tables from Trino, unless the cache has them."""
    path = ROOT / ".cache" / "bench" / f"tpch-{scale:g}.duckdb"
    if not path.exists() and "DOWNFRAME_TEST_TRINO" not in os.environ:
        again = [sys.executable, str(HERE / "compare.py"), "--copy-only", f"--binary={binary}", f"--scale={scale}"]
        subprocess.run([ROOT / "dev", "with", "trino", *again], check=True)
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as staging:
            copy_tables(binary, trino_url(scale), f"duckdb:///{staging}/{path.name}")
            Path(staging, path.name).rename(path)
    return f"duckdb:///{path}?read_only=true"


def postgres_url(binary: str, scale: float) -> str:
    """Copies the tables into a database of their own, unless the server has them."""
    name = f"tpch_{scale:g}".replace(".", "_")
    first, url = server("BENCH_POSTGRES", "/postgres"), server("BENCH_POSTGRES", f"/{name}")
    if not ask(first, f"SELECT 1 FROM pg_database WHERE datname = '{name}'").rows:
        ask(first, f"CREATE DATABASE {name}")
    if not ask(url, "SELECT 1 FROM pg_indexes WHERE indexname = 'lineitem_offers'").rows:
        copy_tables(binary, duckdb_url(binary, scale), url)
        ask(url, POSTGRES_KEYS)
        ask(url, "VACUUM ANALYZE")
    return url
