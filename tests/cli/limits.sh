#!/usr/bin/env bash
# Input past a stated limit is refused by name, within a cap on memory, and the option raises the limit.
set -euo pipefail
source tests/cli/helpers.bash

# A sanitizer reserves far more addresses than the cap.
ldd "$downframe" | grep -q asan || ulimit -v 2000000

# repeated TEXT COUNT
repeated() {
    head -c $((${#1} * $2)) < <(yes -- "$1" | tr -d '\n')
}

# bounded STATUS NAME LOW HIGH ARGUMENT...: the run is refused at the low value, and passes at the high one.
bounded() {
    expect "$1" run --limit "$2=$3" "${@:5}"
    has err "past the limit of" "--limit $2="
    expect 0 run --limit "$2=$4" "${@:5}"
}

expect 2 run --limit colums=5 any.py
has err 'no limit "colums"' columns
expect 2 run --limit depth=9999999 any.py
has err "from 20 to 120000"
expect 2 run --limit columns any.py

truncate -s 100M huge.py
expect 3 run huge.py
has err "size of huge.py is past the limit of 16 MB" "--limit script=SIZE"
echo 'import huge' >imports.py
expect 3 run imports.py
has err "--limit script=SIZE"
echo 'print("twenty bytes")' >small.py
bounded 3 script 10 1KB small.py

repeated '(' 100000 >brackets.py
expect 3 run brackets.py
has err "brackets nested more than 200 deep"
(($(wc -c <err) < 2000)) || fail "the message holds the whole line"
echo "print($(repeated '1+' 5000)1)" >chained.py
bounded 3 nesting 1500 15000 chained.py
has out 5001
printf '%s\n' 'x = []' 'for i in range(5000): x = [x]' 'print(len(repr(x)))' >lists.py
bounded 3 nesting 1500 15000 lists.py

printf '%s\n' 'import sys' 'def down(n): return n and down(n - 1)' 'down(int(sys.argv[1]))' >calls.py
expect 1 run calls.py -1
has err RecursionError "limit of 1000" "--limit recursion=COUNT"
expect 0 run --limit recursion=10000 calls.py 9990
sed -i '2i sys.setrecursionlimit(5000)' calls.py
bounded 3 recursion 1000 5000 calls.py 2000
expect 1 run --limit recursion=10000 calls.py -1
has err RecursionError

sql "CREATE TABLE t AS SELECT i AS id, i % 3 AS k FROM generate_series(1, 20000) AS numbers(i)"
script steps.py <<'PYTHON'
df = pd.read_sql("t", con)
for step in range(30):
    df = df[df.id > step] if sys.argv[1] == "filter" else df.iloc[1:]
print(len(df))
PYTHON
bounded 3 depth 20 100 steps.py filter
bounded 3 plan 20 100 steps.py slice
# A run of filters is one step, so the columns are not listed again for each.
expect 0 run --limit plan=20 steps.py filter
has out 19971

script dummies.py <<<'print(pd.get_dummies(pd.read_sql("t", con), columns=[sys.argv[1]]).shape)'
expect 3 run --report report.json dummies.py id
has err "each of 20000 values is past the limit of 10000" "--limit categories=COUNT"
has report.json '"rows_fetched": 1,'
bounded 3 categories 2 3 dummies.py k
bounded 3 columns 3 4 dummies.py k
script grows.py <<<$'df = pd.read_sql("t", con)\nfor i in range(9): df[i] = 0'
bounded 3 columns 10 11 grows.py

script reads.py <<<'print(pd.read_csv(sys.argv[1]).shape)'
truncate -s 3G endless.csv
expect 3 run reads.py endless.csv
has err "record on line 1 of endless.csv is past the limit of 64 MB" "--limit record=SIZE"
expect 3 run reads.py /dev/zero
has err "a line of /dev/zero is past the limit of 64 MB"
head -c 3M /dev/zero | gzip >packed.csv.gz
expect 3 run --limit record=1MB reads.py packed.csv.gz
has err "a line of packed.csv.gz"
script latin.py <<<'pd.read_csv("endless.csv", encoding="latin-1")'
expect 3 run latin.py
has err "a line of endless.csv"
repeated 'a,' 1000000 >wide.csv
expect 3 run reads.py wide.csv
has err "1000001 fields in wide.csv" "--limit columns=COUNT"
printf 'a,b\n1,2\n3,"%s"\n5,6\n' "$(repeated x 2000000)" >long.csv
bounded 3 record 1MB 3MB reads.py long.csv
has out "(3, 2)"
printf 'a,b\n1,2\n3,"' >open.csv
truncate -s 3G open.csv
expect 3 run reads.py open.csv
has err "line 3 of open.csv" "quote left open"

echo '"x" * 10**12' >repeats.py
expect 1 run repeats.py
has err MemoryError
echo 'list(range(10**11))' >range.py
expect 1 run range.py
has err MemoryError "range.py:1:" "--limit memory=SIZE"
printf '%s\n' 'x = "x"' 'while len(x) < 10**7: x += x' >doubles.py
bounded 1 memory 10MB 100MB doubles.py
# Garbage does not count.
echo 'for i in range(100): x = "x" * 10**6' >churns.py
expect 0 run --limit memory=10MB churns.py
printf 'x = "x" * 10**6\n%.0s' {1..100} >churns.py
expect 0 run --limit memory=10MB churns.py
