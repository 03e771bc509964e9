"""Check the Snowflake dialect without Snowflake: check.py BINARY [N], for a fixed one in N of the script cases.

Each case runs on DuckDB, and its facts are then compiled for Snowflake: once as it stands, and once with its result
written to a table. The SQL of its questions and its writes must parse under sqlglot and call only the functions in
functions.txt. The loan pipeline's is also translated by sqlglot and run on DuckDB, where it must build the table that
pandas does.
"""

import logging
import os
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from pathlib import Path

import sqlglot
from sqlglot.tokens import TokenType

HERE = Path(__file__).resolve().parent
FUNCTIONS = set((HERE / "functions.txt").read_text().split())
PIPELINE = "loans/whole_pipeline"
SHOW = 'print(result.to_csv(index=False, na_rep="<NA>"), end="")\n'
WRITE = 'pd.DataFrame(result).to_sql("result", con, if_exists="replace", index=False)\n'
EXECUTE = 'import duckdb\ncon = duckdb.connect()\ncon.execute(open("statements.sql").read())\n'
EXIT_REFUSED = 3
QUESTION = re.compile(r"^-- \S+ on the facts.*?\n(.*?);\n", flags=re.MULTILINE | re.DOTALL)
# A script's own statement is passed on as it stands, even if it is no SQL at all.
OWN_STATEMENT = re.compile(r"^-- The statement of line \d+\n[^;]*;\n\n", flags=re.MULTILINE)


def downframe(folder: Path, program: str, *arguments: str) -> subprocess.CompletedProcess[str]:
    (folder / "case.py").write_text(program)
    url = f"duckdb:///{folder}/cases.db"
    command = [str(Path(sys.argv[1]).resolve()), *arguments, "--db", url, "case.py"]
    return subprocess.run(command, cwd=folder, env={**os.environ, "DB_URL": url}, capture_output=True, text=True)


def execute(folder: Path, sql: str, then: str = "") -> str:
    (folder / "statements.sql").write_text(sql)
    outcome = downframe(folder, EXECUTE + then, "run")
    if outcome.returncode:
        sys.exit(outcome.stderr)
    return outcome.stdout


def read_programs() -> dict[str, str]:
    shown = subprocess.run(["build/case_runner", "--show"], capture_output=True, text=True, check=True).stdout
    parts = re.split(r"^# %% (\S+)\n", shown, flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def unknown_functions(sql: str, program: str) -> set[str]:
    """The dialect spells functions in lower case. Those of the script's own SQL are its own business."""
    tokens = sqlglot.tokenize(sql, "snowflake")
    words = (word for word, after in pairwise(tokens) if after.token_type == TokenType.L_PAREN)
    names = {word.text for word in words if re.fullmatch(r"[a-z]\w*", sql[word.start : word.end + 1])}
    return {name for name in names - FUNCTIONS if not re.search(rf"""["'].*\b{name} ?\(""", program)}


def builds_pandas_table(folder: Path, sql: str) -> bool:
    """Snowflake keeps names in capitals, and an integer column with missing values is float in pandas."""
    recordings = (HERE.parent / "scripts/loans.out").read_text()
    expected = re.split(r"^# %% whole_pipeline .*\n", recordings, flags=re.MULTILINE)[1].split("# %%")[0]
    read = 'import pandas as pd\nresult = pd.read_sql("SELECT * FROM result ORDER BY id", con)\n'
    built = execute(folder, ";\n".join(sqlglot.transpile(sql, "snowflake", "duckdb")), read + SHOW)

    def plain(csv: str) -> tuple[str, str]:
        header, _, rows = csv.partition("\n")
        return header.lower(), re.sub(r"\.0\b", "", rows).strip()

    return plain(built) == plain(expected)


def compile_offline(folder: Path, program: str) -> subprocess.CompletedProcess[str]:
    """Facts are saved only by a script that succeeds, so its exceptions are caught."""
    program = f"try:\n{textwrap.indent(program, '    ')}\nexcept Exception:\n    pass\n"
    saved = downframe(folder, program, "run", "--save-facts", "facts.json")
    if saved.returncode:
        return saved
    return downframe(folder, program, "compile", "-v", "--facts", "facts.json", "--dialect", "snowflake")


def fault_in(sql: str, program: str) -> str | None:
    try:
        sqlglot.parse(sql, "snowflake")
    except sqlglot.errors.SqlglotError as error:
        return str(error)
    unknown = unknown_functions(sql, program)
    return f"functions.txt lacks {', '.join(sorted(unknown))}" if unknown else None


def check_form(tables: Path, name: str, program: str) -> str:
    with tempfile.TemporaryDirectory() as path:
        folder = Path(path)
        shutil.copy(tables, folder)
        compiled = compile_offline(folder, program)
        if compiled.returncode not in (0, EXIT_REFUSED):
            return f"FAIL {name}: {compiled.stderr.rpartition('error:')[2]}"
        writes = compiled.stdout if "--facts" in compiled.args else ""
        if fault := fault_in(";\n".join([*QUESTION.findall(compiled.stderr), OWN_STATEMENT.sub("", writes)]), program):
            return f"FAIL {name}: {fault}"
        shutil.copy(tables, folder)
        if name == PIPELINE and WRITE in program and not builds_pandas_table(folder, writes):
            return f"FAIL {name}: its SQL builds another table than pandas does"
        return "parse as far as a step that is refused" if compiled.returncode else "parse"


def check(tables: Path, case: tuple[str, str]) -> str:
    """A result that SQL alone cannot write is no fault."""
    name, program = case
    written = check_form(tables, name, program.replace(SHOW, WRITE)) if SHOW in program else ""
    return written if written.startswith("FAIL") else check_form(tables, name, program)


def main() -> None:
    logging.getLogger("sqlglot").setLevel(logging.ERROR)
    stride = int(sys.argv[2]) if len(sys.argv) > 2 else 1
    cases = [
        (name, program)
        for name, program in read_programs().items()
        if re.search("read_sql|to_sql", program)
        if name == PIPELINE or zlib.crc32(name.encode()) % stride == 0
    ]
    with tempfile.TemporaryDirectory() as path, ThreadPoolExecutor(os.cpu_count()) as pool:
        execute(Path(path), (HERE.parent / "tables.sql").read_text())
        verdicts = Counter(pool.map(partial(check, Path(path) / "cases.db"), cases))
    failures = [verdict for verdict in verdicts if verdict.startswith("FAIL")]
    print(
        *failures, *(f"{count} {verdict}" for verdict, count in verdicts.items() if verdict not in failures), sep="\n"
    )
    sys.exit(bool(failures) or PIPELINE not in dict(cases))


if __name__ == "__main__":
    main()
