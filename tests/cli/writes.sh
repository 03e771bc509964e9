#!/usr/bin/env bash
# delete_rows, upserts, appends that do not fit, --atomic, and SQL over frames.
set -euo pipefail
source tests/cli/helpers.bash
need_postgres

script rows.py <<'PYTHON'
import downframe

def show(table):
    print(pd.read_sql(table, con).sort_values("id").to_csv(index=False, header=False).replace("\n", " ").strip())

def attempt(write):
    try:
        write()
    except Exception as error:
        print(type(error).__name__, error)

def upsert(ids, names, table="people", **options):
    return downframe.upsert(pd.DataFrame({"id": ids, "name": names}), table, con, keys=["id"], **options)

with con.begin() as c:
    c.execute(text("CREATE TABLE people (id integer PRIMARY KEY, name varchar(5), age integer DEFAULT 7)"))
    c.execute(text("CREATE VIEW shown AS SELECT id, name FROM people"))
    c.execute(text("INSERT INTO people VALUES (1, 'ann', 30), (2, 'bob', 40)"))
for again in range(2):
    print(upsert([2, 3], ["bea", None]), end=" ")
    show("people")
attempt(lambda: upsert([1, 4, 4], ["x", "y", "z"]))
attempt(lambda: upsert([1, None], ["x", "y"]))
attempt(lambda: upsert(["5", "05"], ["x", "y"]))
attempt(lambda: upsert([1, 1], ["x", "y"], "fresh"))
upsert([8], ["new"], "fresh")
show("fresh")

people = pd.read_sql("people", con)
people[people.id > 1].assign(id=people.id - 1).to_sql("people", con, if_exists="delete_rows", index=False)
show("shown")
print(people.id.sum())
attempt(lambda: pd.DataFrame({"id": [9, 9]}).to_sql("people", con, if_exists="delete_rows", index=False))
attempt(lambda: pd.DataFrame({"id": [9], "nme": 1, "x": 2}).to_sql("people", con, if_exists="append", index=False))
attempt(lambda: pd.DataFrame({"id": [9], "age": "old"}).to_sql("people", con, if_exists="append", index=False))
with con.begin() as c:
    pd.DataFrame({"id": [6]}).to_sql("people", c, if_exists="append", index=False)
    attempt(lambda: downframe.upsert(pd.DataFrame({"id": [7, 7]}), "people", c, keys="id"))
show("people")
PYTHON

script atomic.py <<'PYTHON'
one = pd.DataFrame({"n": [int(sys.argv[1])]})
one.to_sql("first", con, if_exists="replace", index=False)
with con.begin() as c:
    pd.read_sql("first", c).to_sql("second", c, if_exists="delete_rows", index=False)
ending = sys.argv[2]
if ending == "raises":
    raise KeyError("late")
if ending == "exits":
    sys.exit(5)
if ending == "elsewhere":
    one.to_sql("third", "duckdb:///other.duckdb")
if ending == "exports":
    one.to_csv("one.csv")
if ending == "rolls_back":
    with con.connect() as c:
        c.execute(text("DELETE FROM second"))
        c.rollback()
PYTHON

script over_frames.py <<'PYTHON'
import bodosql, downframe
sales = pd.DataFrame({"Shop": ["b", "a", "b", "c"], "amount": [1, 2, 3, 40]})
sales.to_sql("sales", con, index=False, if_exists="replace")
stored = pd.read_sql("sales", con)
small = stored[stored.amount < stored.amount.mean()]
rates = pd.DataFrame({"shop_name": ["a", "b"], "Big Rate": [0.5, 2.0]})
totals = downframe.sql(
    """WITH joined AS (SELECT Shop, amount * "Big Rate" AS due FROM sales JOIN Rates ON Shop = shop_name)
       SELECT Shop, sum(due) AS due FROM joined GROUP BY Shop ORDER BY due DESC; -- done""", sales=small, Rates=rates)
sales.head(0).to_sql("sales", con, index=False, if_exists="replace")
print(totals.assign(due=totals.due + 1).to_dict("list"))
print(bodosql.BodoSQLContext({"T1": sales.sort_values("Shop")}).sql("SELECT amount FROM T1").amount.tolist())
pd.DataFrame({"n": range(5000)}).to_csv("many.csv", index=False)
many = pd.read_csv("many.csv")
many.to_parquet("many.parquet")
inside = downframe.sql("SELECT max(n) AS n FROM m", m=pd.read_parquet("many.parquet"))
beside = downframe.sql("SELECT count(*) AS n FROM s JOIN m ON n > amount", s=stored, m=many)
many.head(1).to_parquet("many.parquet")
print(inside.n[0], beside.n[0])
PYTHON

for DB_URL in "$duckdb_url" "$postgres_url"; do
    expect 0 run --no-fallback rows.py
    sed 's/^DatabaseError .*\(duplicate key\|Duplicate key\|onstraint\).*/repeated/; s/^DatabaseError .*\("age" (INTEGER)\|column age\).*/age does not fit/' out >got
    diff - got <<'OUTPUT' || fail "on $DB_URL"
2 1,ann,30 2,bea,40 3,,7
2 1,ann,30 2,bea,40 3,,7
ValueError several rows have the key id = 4
ValueError the key "id" is missing in some rows
ValueError several rows have the key id = 5
ValueError several rows have the key id = 1
8,new
1,bea 2,
6
repeated
DatabaseError the table "people" has no columns "nme", "x"
age does not fit
ValueError several rows have the key id = 7
1,bea,40 2,,7 6,,7
OUTPUT

    expect 0 run --atomic --report report.json atomic.py 1 succeeds
    lacks report.json '"committed": false'
    for case in "1 raises KeyError" "5 exits published" "3 elsewhere span" "3 exports one.csv" "3 rolls_back only"; do
        read -r status ending word <<<"$case"
        expect "$status" run --atomic --report report.json atomic.py 2 "$ending"
        has err "$word"
        lacks report.json '"committed": true'
    done
    [[ ! -e one.csv ]] || fail "--atomic left a file"
    gives "SELECT first.n, second.n FROM first, second" "1 1"

    expect 0 run --no-fallback over_frames.py
    has out "{'Shop': ['b', 'a'], 'due': [9.0, 2.0]}" "[2, 1, 3, 40]" "4999 19950"
done

# What `compile` prints does the same.
script compiled.py <<'PYTHON'
import downframe
older = downframe.sql("SELECT id + 1 AS id, age + 1 AS age FROM p", p=pd.read_sql("people", con))
downframe.upsert(older, "people", con, keys="id")
pd.read_sql("first", con).assign(n=3).to_sql("second", con, if_exists="delete_rows", index=False)
PYTHON
expect 0 compile --atomic compiled.py
(($(grep -c '^COMMIT' out) == 1)) || fail "there should be one commit: $(cat out)"
sql "$(cat out)"
gives "SELECT count(*), sum(age), (SELECT n FROM second) FROM people" "5 104 3"

# A load that the table does not keep whole is undone.
sql "CREATE FUNCTION odd() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN CASE WHEN NEW.n = 1 THEN NEW END; END';
     CREATE TRIGGER odd BEFORE INSERT ON second FOR EACH ROW EXECUTE FUNCTION odd()"
script lossy.py <<<'pd.DataFrame({"n": [1, 2]}).to_sql("second", con, if_exists=sys.argv[1], index=False)'
for mode in append delete_rows; do
    expect 1 run lossy.py "$mode"
    has err "2 rows were sent, but the database acknowledged 1"
done
gives "SELECT n FROM second" 3
