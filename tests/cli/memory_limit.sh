#!/usr/bin/env bash
# A sort, a group-by and a join over many times --memory-limit agree with sort and awk, and leave no file behind.
set -euo pipefail
source tests/cli/helpers.bash
export LC_ALL=C

# Over 4 MB of cells, in 50,021 groups.
awk 'BEGIN { for (i = 0; i < 100000; i++) printf "customer-%06d-of-many,%d,%d\n", i * 7919 % 50021, i % 97, i }' >in.csv
script job.py <<'PYTHON'
rows = pd.read_csv("in.csv", names=["name", "amount", "id"])
if sys.argv[1] == "sort":
    result = rows.sort_values(["amount", "name"], ascending=[False, True])
elif sys.argv[1] == "group":
    result = rows.groupby("name", as_index=False).agg(total=("amount", "sum"), last=("id", "max"))
else:
    result = rows[["id"]].assign(id=99999 - rows.id).merge(rows, on="id")[["name", "amount", "id"]]
result.to_csv("result.csv", header=False, index=False)
PYTHON

sort -s -t, -k2,2nr -k1,1 in.csv >sort.csv
awk -F, '{ total[$1] += $2; last[$1] = $3 } END { for (name in total) print name "," total[name] "," last[name] }' in.csv |
    sort >group.csv
tac in.csv >join.csv

mkdir spills
for operation in sort group join; do
    TMPDIR=spills expect 0 run --memory-limit 1MB job.py $operation
    cmp result.csv $operation.csv
    [[ -z $(ls -A spills) ]] || fail "$operation left $(ls -A spills)"
    # It did spill, as it cannot finish with nowhere to.
    TMPDIR=absent expect 1 run --memory-limit 1MB job.py $operation
    has err OSError TMPDIR
done

# Groups that are read again are kept if they fit, and are otherwise computed again.
script again.py <<'PYTHON'
rows = pd.read_csv("in.csv", names=["name", "amount", "id"])
if sys.argv[1] == "parquet":
    rows.to_parquet("in.parquet")
    rows = pd.read_parquet("in.parquet")
groups = rows.groupby("name", as_index=False).agg(total=("amount", "sum"), last=("id", "max"))
print(len(groups), len(rows.merge(groups[groups["last"] < 50000], on="name")))
groups.to_csv("result.csv", header=False, index=False)
PYTHON
for format in csv parquet; do
    for limit in 1MB 1GB; do
        expect 0 run --memory-limit $limit again.py $format
        has out "50021 21"
        cmp result.csv group.csv
    done
done
