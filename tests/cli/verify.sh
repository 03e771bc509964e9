#!/usr/bin/env bash
# --verify catches a wrong translation wherever its result goes, and before anything is written.
set -euo pipefail
source tests/cli/helpers.bash

sql "CREATE TABLE moves AS SELECT i AS id, 3 - i AS step FROM generate_series(1, 9) AS numbers(i)"
script job.py <<'PYTHON'
moves = pd.read_sql("moves", con)
moves["distance"] = moves.step.abs()
if sys.argv[1] == "table":
    moves.to_sql("distances", con, index=False, if_exists="replace")
elif sys.argv[1] == "file":
    moves.to_csv("distances.csv")
elif sys.argv[1] == "total":
    print(moves.distance.sum())
else:
    print(moves[moves.distance > 1].id.tolist())
PYTHON
expect 0 run --verify job.py total
has out 24

# The macro hides the function that the dialect uses, so its SQL for `abs` now means something else.
sql "CREATE MACRO abs(x) AS x"
expect 0 run job.py total
has out -18

expect 1 run --verify job.py total
has err "row 0: -18 in SQL, 24 locally"
lacks out 18
expect 1 run --verify job.py table
has err 'disagree on column 3, "distance"' "row 3: -1 in SQL, 1 locally" "row 4: -2 in SQL, 2 locally"
gives "SELECT count(*) FROM information_schema.tables WHERE table_name = 'distances'" 0
expect 1 run --verify job.py file
has err '"distance"' "row 3: -1 in SQL, 1 locally"
[[ ! -e distances.csv ]] || fail "the file was written"
expect 1 run --verify job.py rows
has err "SQL gives 1 rows, and the local executor 6"
