"""The time and the peak memory of one process."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Finished:
    seconds: float
    megabytes: float
    output: str
    errors: str


def measured(command: list[str], folder: Path | None = None, status: int = 0, **variables: str) -> Finished:
    """Ends the benchmark if the command exits with another status."""
    # GNU time measures the peak, as a child of this process would inherit Python's own.
    timed = ["time", "-q", "-f", "\n%M", *command]
    started = time.perf_counter()
    done = subprocess.run(timed, cwd=folder, env={**os.environ, **variables}, capture_output=True, text=True)
    seconds = time.perf_counter() - started
    if done.returncode != status:
        sys.exit(f"{' '.join(command)} exited with {done.returncode}:\n{done.stderr[:2000]}")
    errors, kilobytes = done.stderr.rstrip().rsplit("\n", 1)
    return Finished(seconds, int(kilobytes) * 1024 / 1e6, done.stdout, errors)
