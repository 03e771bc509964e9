"""How soon input that is past a limit is refused, with 2 GB of address space."""

from pathlib import Path

from process import measured

# For each, the script and its exit status.
SCRIPTS = {
    "a script of 100 MB": ("x = 1 + 2\n" * 10**7, 3),
    "100,000 nested brackets": ("(" * 100_000 + ")" * 100_000, 3),
    "endless recursion": ("def again(n):\n    return again(n + 1)\nagain(0)\n", 1),
    '"x" * 10**12': ('"x" * 10**12\n', 1),
    "a CSV file of 3 GB with no newline": ('import pandas as pd\npd.read_csv("endless.csv")\n', 3),
}


def hold(binary: str, folder: Path) -> None:
    with (folder / "endless.csv").open("w") as file:
        file.write("a," * 10**6)
        file.truncate(3 * 10**9)
    print()
    for title, (script, status) in SCRIPTS.items():
        (folder / "job.py").write_text(script)
        done = measured(["prlimit", f"--as={2 * 10**9}", binary, "run", "job.py"], folder, status)
        print(f"{title}: {done.seconds:.2f} s, {done.megabytes:.0f} MB; {done.errors.splitlines()[0]}")
