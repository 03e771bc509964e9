"""Record what real pandas prints for each case of tests/scripts/TOPIC.py in tests/scripts/TOPIC.out.

Each recording opens with `# %% name checksum [class...]`: the CRC-32 of the whole program, by which the
runner notices an edited case, and the classes of the exception if one was raised.
"""

import argparse
import contextlib
import difflib
import importlib
import io
import multiprocessing
import os
import re
import shutil
import sqlite3
import sys
import tempfile
import warnings
import zlib
from dataclasses import dataclass
from functools import partial
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent / "tests"
SCRIPTS = TESTS / "scripts"
TABLES_SQL = (TESTS / "tables.sql").read_text(encoding="utf-8")
TABLES = re.findall(r"^CREATE TABLE (\w+)", TABLES_SQL, re.MULTILINE)
HEADING = re.compile(r"^# %% ", re.MULTILINE)
TAGS = {"local", "raises", "refused"}
# Imported once, so that each forked case starts at once.
PRELOADED = ["pandas", "pandas.io.formats.csvs", "pyarrow.pandas_compat", "sqlalchemy.dialects.sqlite"]
PRELUDE = """\
import os
import numpy as np
import pandas as pd
from sqlalchemy import create_engine

con = create_engine(os.environ["DB_URL"])
"""


class BadCase(Exception):
    """A case that cannot be recorded, or that would check nothing."""


@dataclass
class Case:
    topic: str
    name: str
    tags: list[str]
    body: str

    def program(self) -> str:
        """The same text that tests/runner/suite.c builds."""
        used = [t for t in TABLES if re.search(rf"""(?<![\w"'.]){t}(?![\w"'])""", self.body, re.ASCII)]
        reads = "".join(f'{t} = pd.read_sql("{t}", con)\n' for t in used)
        shows_result = re.search(r"^result\b", self.body, re.MULTILINE | re.ASCII)
        show = 'print(result.to_csv(index=False, na_rep="<NA>"), end="")\n' if shows_result else ""
        return PRELUDE + reads + self.body.strip("\n") + "\n" + show


def read_cases(topic: str) -> list[Case]:
    cases: dict[str, Case] = {}
    for block in HEADING.split((SCRIPTS / f"{topic}.py").read_bytes().decode())[1:]:
        heading, _, body = block.partition("\n")
        name, *tags = heading.split()
        if name in cases or not TAGS.issuperset(tags):
            sys.exit(f"{topic}/{name}: a name is used once, and the tags are {', '.join(sorted(TAGS))}")
        cases[name] = Case(topic, name, tags, body)
    return list(cases.values())


def class_names(error: BaseException) -> list[str]:
    """The exception's class and its bases, up to the first built-in one."""
    names = []
    for kind in type(error).__mro__:
        names.append(kind.__name__)
        if kind.__module__ == "builtins":
            break
    return names


def run(case: Case, database: Path) -> tuple[str, list[str]]:
    """Changes the process's state as the case does, so each call needs a process of its own."""
    printed = io.StringIO()
    with tempfile.TemporaryDirectory() as data, tempfile.TemporaryDirectory() as work, contextlib.chdir(work):
        os.environ["DB_URL"] = f"sqlite:///{shutil.copy(database, data)}"
        sys.argv = ["case.py"]
        warnings.simplefilter("ignore")
        try:
            with contextlib.redirect_stdout(printed):
                exec(compile(case.program(), "case.py", "exec"), {"__name__": "__main__"})
        except (Exception, SystemExit) as error:
            if "raises" not in case.tags:
                raise BadCase(f"fails under pandas: {error!r}") from None
            return printed.getvalue(), class_names(error)
    if "raises" in case.tags or not printed.getvalue():
        raise BadCase("checks nothing: under pandas it does not raise or print as it should")
    return printed.getvalue(), []


def record(database: Path, case: Case) -> str | BadCase:
    try:
        printed, raised = run(case, database)
    except BadCase as error:
        return error
    if HEADING.search(printed):
        return BadCase("prints a line that looks like a case's heading")
    heading = " ".join(["# %%", case.name, f"{zlib.crc32(case.program().encode()):08x}", *raised])
    ending = "\n" if printed and not printed.endswith("\n") else ""
    return f"{heading}\n{printed}{ending}"


def record_all(cases: list[Case]) -> list[str | BadCase]:
    for module in PRELOADED:
        importlib.import_module(module)
    with tempfile.TemporaryDirectory() as folder:
        database = Path(folder, "tables.db")
        with contextlib.closing(sqlite3.connect(database)) as connection:
            connection.executescript(f"BEGIN; {TABLES_SQL} COMMIT;")
        with multiprocessing.get_context("fork").Pool(maxtasksperchild=1) as pool:
            return pool.map(partial(record, database), cases, chunksize=1)


def is_current(path: Path, text: str) -> bool:
    stored = path.read_bytes().decode() if path.exists() else ""
    changes = difflib.unified_diff(stored.splitlines(), text.splitlines(), path.name, "pandas", lineterm="")
    for line in changes:
        print(line)
    return stored == text


def main() -> int:
    known = sorted(path.stem for path in SCRIPTS.glob("*.py"))
    parser = argparse.ArgumentParser(prog="./dev record", description="Record what pandas prints for cases.")
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help="default: all")
    parser.add_argument("--check", action="store_true", help="write nothing; fail if a recording differs")
    args = parser.parse_args()
    topics = list(dict.fromkeys(args.topics or known))
    for topic in set(topics) - set(known):
        parser.error(f"there is no tests/scripts/{topic}.py")

    cases = [case for topic in topics for case in read_cases(topic) if "refused" not in case.tags]
    texts = dict.fromkeys(topics, "")
    faults = 0
    for case, recording in zip(cases, record_all(cases), strict=True):
        if isinstance(recording, BadCase):
            print(f"{case.topic}/{case.name} {recording}")
            faults += 1
        else:
            texts[case.topic] += recording
    for topic, text in texts.items():
        path = SCRIPTS / f"{topic}.out"
        if args.check:
            faults += not is_current(path, text)
        else:
            path.write_bytes(text.encode())
    print(f"{len(cases)} cases run under pandas, {faults} faults")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
