#!/usr/bin/env bash
# Parallel sums of floats differ from run to run, so one that is compared with the greatest is computed only once.
set -euo pipefail
source tests/cli/helpers.bash

sql "CREATE TABLE sales AS SELECT i % 7 AS shop, i / 10 AS amount FROM generate_series(1, 100) AS numbers(i)"
script best.py <<'PYTHON'
sums = pd.read_sql("sales", con).groupby("shop", as_index=False).amount.sum()
print(sums[sums.amount == sums.amount.max()].shop.to_csv(index=False), end="")
PYTHON
expect 0 run -v --disable-passes=all best.py
printf 'shop\n2\n' | diff - out
[[ $(grep -cF 'sum(' err) == 1 ]] || fail "the sums are not computed once:"$'\n'"$(cat err)"
