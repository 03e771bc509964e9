#!/usr/bin/env bash
# What another client does while a script runs never makes a result silently wrong.
set -euo pipefail
source tests/cli/helpers.bash
need_postgres
DB_URL=$postgres_url

make_tables() {
    sql "DROP TABLE IF EXISTS early, late, copied CASCADE;
         CREATE TABLE early AS SELECT 'a'::text AS k; CREATE TABLE late AS SELECT 1 AS n"
}

# Questions share one snapshot.
make_tables
script snapshot.py <<PYTHON
print(len(pd.read_sql("early", con)))
$pause
print(pd.read_sql("late", con).n.sum())
PYTHON
start_until paused run snapshot.py
sql "INSERT INTO late VALUES (10)"
finish 0
[[ $(cat job.out) == $'1\n1' ]] || fail "a later commit showed: $(cat job.out)"

# A table replaced since the snapshot began is not taken for empty, however and whenever it is named.
for replace in "DROP TABLE late; CREATE TABLE late AS SELECT 7 AS n" "TRUNCATE late; INSERT INTO late VALUES (7)"; do
    for read in late 'pd.read_sql("late", con)' 'pd.read_sql("SELECT n FROM late", con)'; do
        make_tables
        script replaced.py <<PYTHON
late = pd.read_sql("late", con)
len(pd.read_sql("early", con))
$pause
print($read.n.sum())
PYTHON
        start_until paused run replaced.py
        sql "$replace"
        finish 0
        [[ $(cat job.out) == 7 ]] || fail "$read after '$replace' gave $(cat job.out)"
    done
done

# No row is written without its dummy column.
make_tables
script dummies.py <<PYTHON
wide = pd.get_dummies(pd.read_sql("early", con), columns=["k"])
pd.DataFrame({"n": [1]}).to_sql("late", con, if_exists="append", index=False)
$pause
wide.to_sql("copied", con, index=False)
PYTHON
start_until paused run dummies.py
sql "INSERT INTO early VALUES ('b')"
finish 1
has job.err "another client has changed" "line 5"
gives "SELECT to_regclass('copied') IS NULL" True

# Likewise while another client adds a category at every moment.
script adds.py <<'PYTHON'
print("adding", file=sys.stderr)
for n in range(500):
    with con.begin() as c:
        c.execute(text("INSERT INTO early VALUES (:k)"), {"k": f"k{n}"})
    time.sleep(0.01)
    if os.path.exists("go"):
        break
PYTHON
script steady.py <<'PYTHON'
for target in [con, create_engine(sys.argv[1])] * 2:
    wide = pd.get_dummies(pd.read_sql("early", con), columns=["k"], dtype=int)
    time.sleep(0.05)
    wide.to_sql("copied", target, if_exists="replace", index=False)
    written = pd.read_sql("copied", target)
    assert len(written) == len(written.columns) == written.sum().sum()
PYTHON
start_until adding run adds.py
expect 0 run steady.py "$duckdb_url"
finish 0

# Two jobs that write one table leave one job's whole result, though neither's snapshot shows the other's rows.
script race.py <<PYTHON
import downframe
rows = pd.read_sql(f"SELECT i AS id, {sys.argv[1]} AS n FROM generate_series(1, 2000) AS numbers(i)", con)
len(rows)
if sys.argv[1] == "1":
    ${pause//$'\n'/$'\n'    }
for attempt in range(int(sys.argv[3])):
    if sys.argv[2] == "upsert":
        downframe.upsert(rows, "late", con, keys=["id"])
    else:
        rows.to_sql("late", con, if_exists=sys.argv[2], index=False)
PYTHON
for race in "replace 10" "delete_rows 1" "upsert 1" "upsert 10"; do
    read -r mode attempts <<<"$race"
    sql "DROP TABLE late"
    [[ $mode == replace ]] || sql "CREATE TABLE late (id integer, n integer)"
    start_until paused run race.py 1 "$mode" "$attempts"
    # One attempt is made after the other job has finished, and several at the same time as its own.
    ((attempts == 1)) || touch go
    expect 0 run race.py 2 "$mode" "$attempts"
    finish 0
    gives "SELECT count(*), count(DISTINCT n) FROM late" "2000 1"
done
make_tables
sql "INSERT INTO early VALUES ('b')"

# A second URL for the same database neither blocks on the first nor changes its frames.
script two_urls.py <<'PYTHON'
before = pd.read_sql("early", con)
print(len(before))
other = create_engine(os.environ["DB_URL"] + "?application_name=other")
before.head(1).to_sql("early", other, if_exists="replace", index=False)
print(before.k.tolist(), len(pd.read_sql("early", con)))
PYTHON
expect 0 run two_urls.py
has out "['a', 'b'] 1"
