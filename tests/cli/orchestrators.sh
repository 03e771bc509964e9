#!/usr/bin/env bash
# Scripts written for Modin, Bodo and Prefect run as they are, and their plots and unused imports do no harm.
set -euo pipefail
# shellcheck source=tests/cli/helpers.bash
source tests/cli/helpers.bash

sql "CREATE TABLE sales AS SELECT * FROM (VALUES ('a', 1), ('a', 2), ('b', 4)) AS t(k, n)"
script flow.py <<'PYTHON'
import bodo, bodo.pandas, downframe.pandas, unheard_of
import modin.pandas as mpd
import matplotlib.pyplot as plt
from prefect import flow, task, unmapped
attempts = []

@task(retries=int(sys.argv[1]), retry_delay_seconds=0)
def load():
    attempts.append(1)
    if len(attempts) < 3:
        raise ConnectionError("not yet")
    return mpd.read_sql("sales", con)

@bodo.jit(cache=True)
def large(frame):
    return bodo.allgatherv(frame[frame.n > 1])

@task(name="Add up")
def total(frame, factor):
    return frame.n.sum() * factor

@flow
def daily_totals():
    frame = large(load())
    frame.plot(kind="bar")
    plt.savefig("sales.png")
    totals = total.with_options(name="Scale").map(unmapped(frame), [1, 10])
    print(task(sum)(totals), len(totals.result()), total.submit(frame, 2).result())

daily_totals()
print(bodo.pandas.NA is downframe.pandas.NA)
if len(sys.argv) > 2:
    unheard_of.go()
PYTHON
expect 0 run --no-fallback --report report.json flow.py 2
has out "66 2 12" True
has err "step load: failed" "step load: done in" "step Scale: done" "step Add up: done"
has report.json '"name": "daily-totals"' '"name": "Add up"' '"outcome": "failed"' '"step": "daily-totals"'
[[ $(grep -c "plots are skipped" err) == 1 && ! -e sales.png ]] || fail "plots are not skipped with one warning"
# The tasks stay lazy: the filter and the sum are one statement.
[[ $(grep -c '"sql"' report.json) == 1 ]] || fail "the flow took several statements:"$'\n'"$(cat report.json)"

expect 1 run flow.py 1
has err "ConnectionError: not yet"
expect 3 run flow.py 2 use
has err unheard_of "flow.py:37:"
