#!/usr/bin/env bash
# What a table's definition, a setting or a server's limit would silently change is undone or refused.
set -euo pipefail
source tests/cli/odbc.bash

# A collation on a DuckDB column, whether it is reached by its table, a view or a query.
sql "CREATE TABLE words (n INT, word VARCHAR COLLATE NOCASE); CREATE VIEW seen AS FROM words;
     INSERT INTO words VALUES (1, 'a'), (2, 'A'), (3, 'B')"
script words.py <<'PYTHON'
df = pd.read_sql(sys.argv[1], con)
print((df.word == "a").sum(), df.word.nunique(), df.word.sort_values().tolist(), len(df.merge(df, on="word")))
PYTHON
for source in words seen "SELECT n, word FROM words"; do
    expect 0 run --no-fallback words.py "$source"
    has out "1 3 ['A', 'B', 'a'] 3"
done

# DuckDB would move a join's filter below each of these limits.
sql "CREATE TABLE many AS SELECT i, i % 3 AS k FROM range(100) AS numbers(i); CREATE TABLE one AS SELECT 1 AS k;
     CREATE VIEW few AS FROM many LIMIT 5"
script limits.py <<'PYTHON'
many, one = pd.read_sql("many", con), pd.read_sql("one", con)
heads = [many.head(5), many.nsmallest(5, "i"), pd.read_sql("few", con), pd.read_sql("SELECT * FROM many LIMIT 5", con)]
print([int(head.merge(one, on="k").i.sum()) for head in heads])
PYTHON
expect 0 run limits.py
has out "[5, 5, 5, 5]"
script joins_view.py <<<'pd.read_sql("few", con).merge(pd.read_sql("one", con), on="k").to_sql("joined", con, index=False)'
expect 0 compile --save-facts facts.json joins_view.py
expect 0 compile --facts facts.json joins_view.py
sql "$(cat out)"
gives "SELECT sum(i) FROM joined" 5

for setting in default_order=desc default_collation=nocase preserve_insertion_order=false; do
    expect 3 run --db "$duckdb_url?$setting" words.py words
    has err "${setting%=*}"
    script sets.py <<<"con.connect().exec_driver_sql(\"SELECT 1; PRAGMA ${setting/=/=\'}'\")"
    expect 3 run sets.py
    has err "session setting"
done

# A NULL among booleans is None to pandas, and false. The gap that a join leaves is NaN, and true.
sql "CREATE TABLE flags AS FROM (VALUES (1, true, true), (2, NULL, false), (3, false, true)) AS flags(i, open, kept)"
script flags.py <<'PYTHON'
import numpy as np
df = pd.read_sql("flags", con)
print(np.where(df.open, 1, 0).tolist(), df.open.apply(lambda flag: 1 if flag else 0).tolist(), df.open.tolist())
joined = pd.DataFrame({"i": [2, 3]}).merge(df, how="left")
print(joined.open.astype(bool).tolist(), pd.DataFrame({"i": [2, 9]}).merge(df, how="left").kept.astype(bool).tolist())
PYTHON
expect 0 run flags.py
has out "[1, 0, 0] [1, 0, 0] [True, None, False]" "[False, False] [False, True]"

# A table's heirs need not keep its NOT NULL.
DB_URL=$postgres_url
sql "CREATE TABLE elder (n int NOT NULL); CREATE TABLE heir () INHERITS (elder);
     ALTER TABLE heir ALTER n DROP NOT NULL; INSERT INTO heir VALUES (1), (NULL)"
script gaps.py <<<'print(pd.read_sql("elder", con).n.isna().sum())'
expect 0 run gaps.py
has out 1

DB_URL=$mariadb_url
sql "CREATE TABLE parent (n int PRIMARY KEY, word text); INSERT INTO parent VALUES (1, 'a'), (2, 'b')"
sql "BEGIN NOT ATOMIC DELETE FROM parent WHERE n = 2; INSERT INTO parent VALUES (3, 'c'); END"
gives "SELECT n FROM parent ORDER BY n" $'1\n3'

script long.py <<<'print(pd.read_sql("parent", con).word.str.repeat(20_000_000).str.len().max())'
expect 3 run long.py
has err max_allowed_packet

sql "CREATE DATABASE ${database}_b; CREATE TABLE ${database}_b.child (n int REFERENCES $database.parent (n))"
script replace.py <<<'pd.DataFrame({"n": [7]}).to_sql("parent", con, if_exists="replace", index=False)'
expect 1 run replace.py
has err "a foreign key refers to it"
sql "DROP DATABASE ${database}_b"

# SQLite's TEXT may hold bytes, and its files other encodings.
DB_URL=$sqlite_url
sql "CREATE TABLE notes (note TEXT); INSERT INTO notes VALUES ('ab'), (x'6162')"
script notes.py <<<'print(pd.read_sql("notes", con).note.str.len().tolist())'
expect 3 run notes.py
sqlite3 wide.sqlite "PRAGMA encoding = 'UTF-16le'; CREATE TABLE notes (note TEXT)"
expect 3 run --db sqlite:///wide.sqlite notes.py
has err UTF-16le
