# Frames as CSV, as JSON and as Python values; connections and their transactions.

# %% csv_quoting
import csv

df = pd.DataFrame({"s": ['a,b', 'q"r', "l\nm", "", None], "n": [1, 2, 3, 4, 5], "x": [0.5, None, 1e-7, 1e22, 2.0]})
for options in ({}, {"quoting": csv.QUOTE_ALL}, {"quoting": csv.QUOTE_NONNUMERIC}, {"sep": ";", "decimal": ","},
                {"doublequote": False, "escapechar": "\\"}, {"float_format": "%.2f", "lineterminator": "|"}):
    print(repr(df.to_csv(**options)))
print(repr(df.s.to_csv(index=False)))

# %% csv_headers
df = orders.groupby(["status", "channel"]).price.max().head(3)
print(df.to_csv(), df.to_csv(header=False), df.to_csv(header=["top"], index_label=["a", "b"]))
print(df.rename(None).to_csv(index_label=False))
print(orders.head(2).to_csv(columns=["ordered_at", "id"], date_format="%d/%m/%y"))

# %% csv_files
import io
import tempfile
from pathlib import Path

with tempfile.TemporaryDirectory() as folder:
    path = Path(folder) / "out.csv"
    df = pd.DataFrame({"s": ["é"], "n": [1]})
    df.to_csv(path, index=False, encoding="utf-8-sig")
    df.to_csv(path, index=False, header=False, mode="a", encoding="utf-8-sig")
    print(path.read_bytes(), os.listdir(folder))
    try:
        df.assign(s="€").to_csv(Path(folder) / "no" / "out.csv")
    except OSError as error:
        print(type(error).__name__)
buffer = io.StringIO()
print(df.to_csv(buffer), repr(buffer.getvalue()))

# %% csv_wrong_aliases raises
orders.to_csv(header=["a"])

# %% json_orientations
df = orders[["id", "status", "price"]].head(2)
for orient in ("columns", "records", "index", "split", "values"):
    print(df.to_json(orient=orient))
print(df.price.to_json(), df.price.to_json(orient="split"), df.status.to_json(orient="records"))
print(df.to_json(orient="records", lines=True))
print(df.to_json(orient="records", indent=2))
print(df.head(0).to_json(indent=1))

# %% json_values
df = pd.DataFrame({"s": ["é/\"😀", None], "x": [1 / 3, np.inf], "y": [1e17, -2.0], "b": [True, False]})
print(df.to_json(orient="values"), df.to_json(orient="values", force_ascii=False, double_precision=3))
times = orders[["ordered_at", "shipped_at"]].head(3).assign(wait=lambda d: d.shipped_at - d.ordered_at)
print(times.to_json(orient="records", date_format="iso"))
print(times.set_index("ordered_at").wait.to_json(date_unit="s"))

# %% json_needs_unique_labels raises
orders.set_index("status").to_json()

# %% dict_orientations
df = orders.groupby(["status", "channel"])[["id", "price"]].max().head(2)
print(df.to_dict(), df.to_dict("split"), df.to_dict("tight"))
print(list(df.to_dict("series")), orders.ordered_at.head(1).to_dict())

# %% tuples_and_rows
df = pd.DataFrame({"a b": [1, 2], "class": [0.5, None], "ok": ["x", None]}, index=["p", "q"])
print(list(df.itertuples()), list(df.itertuples(index=False, name=None)))
for label, row in df[["a b", "class"]].iterrows():
    print(label, row.tolist(), row.dtype, row.name)
for label, row in df.head(1).iterrows():
    print(row)
print([(name, column.count()) for name, column in df.items()][0][0], orders.id.head(1).item())

# %% item_of_many raises
orders.id.item()

# %% results_and_rows
from sqlalchemy import text

with con.connect() as connection:
    query = text("SELECT id, name FROM customers WHERE id < :top ORDER BY id")
    rows = connection.execute(query, {"top": 4}).fetchall()
    print(rows, rows[0].name, rows[1][0], dict(rows[0]._mapping), rows[0]._fields)
    print(connection.execute(query.bindparams(top=3)).scalars().all(), connection.scalar(query, {"top": 0}))
    print([row["name"] for row in connection.execute(query, {"top": 3}).mappings()])
    result = connection.execute(query, {"top": 4})
    print(list(result.keys()), result.fetchone(), result.fetchmany(5), result.fetchone())

# %% one_of_many raises
from sqlalchemy import text

con.connect().execute(text("SELECT id FROM customers")).one()

# %% plain_text_is_not_executable raises
con.connect().execute("SELECT 1")

# %% changes_need_a_commit
from sqlalchemy import text

repeats.to_sql("scratch", con, if_exists="replace", index=False)
with con.connect() as connection:
    print(connection.execute(text("DELETE FROM scratch WHERE k = 'b'")).rowcount)
print(len(pd.read_sql("scratch", con)))
with con.connect() as connection:
    connection.execute(text("INSERT INTO scratch (k, n) VALUES (:k, :n)"), [{"k": "y", "n": 1}, {"k": None, "n": 2}])
    connection.commit()
    connection.execute(text("DELETE FROM scratch"))
    connection.rollback()
print(len(pd.read_sql("scratch", con)))

# %% write_on_an_idle_connection_commits
with con.connect() as connection:
    print(repeats.to_sql("scratch", connection, if_exists="replace", index=False))
print(len(pd.read_sql("scratch", con)))

# %% reading_connection_does_not_hold_a_write_back
from sqlalchemy import text

with con.connect() as connection:
    print(connection.execute(text("SELECT COUNT(*) FROM repeats")).scalar())
    repeats.head(2).to_sql("scratch", con, if_exists="replace", index=False)
print(len(pd.read_sql("scratch", con)))

# %% second_connection_would_see_uncommitted_rows refused
from sqlalchemy import text

repeats.to_sql("scratch", con, if_exists="replace", index=False)
with con.begin() as connection:
    connection.execute(text("DELETE FROM scratch"))
    print(len(pd.read_sql("scratch", con)))

# %% raw_cursor
repeats.to_sql("scratch", con, if_exists="replace", index=False)
raw = con.raw_connection()
cursor = raw.cursor()
cursor.execute("UPDATE scratch SET n = 7")
print(cursor.rowcount)
raw.commit()
cursor.execute("SELECT DISTINCT n AS seven FROM scratch")
print([column[0] for column in cursor.description], [tuple(row) for row in cursor.fetchall()])
raw.close()

# %% inspection
from sqlalchemy import inspect

inspector = inspect(con)
print("orders" in inspector.get_table_names(), inspector.has_table("orders"), inspector.has_table("nothing"))
print([column["name"] for column in inspector.get_columns("repeats")])

# %% urls_hide_their_passwords
from sqlalchemy import URL, make_url

url = URL.create("postgresql+psycopg", username="me", password="p@ss/word", host="db", port=5432, database="shop")
print(url, url.render_as_string(hide_password=False))
parsed = make_url(url.render_as_string(hide_password=False) + "?sslmode=require")
print(parsed.password, parsed.port, parsed.set(database="other"), make_url("sqlite:///a/b.db").database)

# %% unknown_table raises
pd.read_sql_table("order", con)

# %% bad_query raises
pd.read_sql("SELECT nothing FROM orders", con)

# %% existing_table raises
repeats.to_sql("scratch", con)
repeats.to_sql("scratch", con)

# %% written_dtypes_come_back
df = orders.head(3)[["id", "status", "ordered_at"]].astype({"id": "int32", "status": "category"})
df.assign(big=df.id > 1001, blank=None).to_sql("scratch", con, if_exists="replace", index=False)
back = pd.read_sql_table("scratch", con, index_col="id", columns=["status", "ordered_at", "big"])
print(back.dtypes, customers.signup.dtype)
result = back.reset_index()

# %% parsed_dates
df = pd.read_sql("SELECT '01/02/2024' AS day, 86400 AS seconds, '2024-03-04' AS plain", con,
                 parse_dates={"day": "%d/%m/%Y", "seconds": "s", "plain": {"errors": "raise"}, "absent": "s"})
print(df, df.dtypes)

# %% duckdb_frames
import duckdb

connection = duckdb.connect()
connection.execute("CREATE TEMPORARY TABLE scratch (n INTEGER, m INTEGER, s TEXT)")
connection.execute("INSERT INTO scratch VALUES (1, NULL, 'a'), (2, 5, 'b')")
df = connection.execute("SELECT * FROM scratch ORDER BY n").df()
print(df, df.dtypes, connection.sql("SELECT MAX(n) FROM scratch").fetchone())
try:
    connection.execute("SELECT * FROM nothing")
except duckdb.Error:
    print("no such table")

# %% excel refused
orders.to_excel("orders.xlsx")

# %% exact_numbers_from_a_cursor
import duckdb

a, b, c = duckdb.connect().execute("SELECT 1234.675::DECIMAL(9, 3), -2.50::DECIMAL(4, 2), 0.125::DECIMAL(4, 3)").fetchone()
print(a, [b], a + b, 2 * b, 1 - c, -a, abs(b), a > b, b == -2.5, float(b), int(a))
print(round(a, 2), round(b), round(c, 2), round(b, 4), f"{a:,.2f} {b:>8} {c:.0%} {a:,}")

# %% arrays_give_numpy_numbers
counts = orders.quantity.unique()
print(sorted(counts)[:3], list(repeats.v.unique()), list(orders.quantity.head(2)), set(counts[:1]))
sizes = {n: len(orders[orders.quantity == n]) for n in sorted(counts)[:2]}
print(sizes, sizes[1], [f"{n:02d}" for n in counts[:2]], ["abcdefghijklmnop"[n] for n in counts[:2]], sum(counts))
print([list(range(n)) for n in sorted(counts)[:2]], orders.groupby("quantity").size().loc[sorted(counts)[:2]].tolist())
print(pd.DataFrame({"n": list(counts[:2])}), orders.quantity.isin(list(counts[:2])).sum(), max(counts))
