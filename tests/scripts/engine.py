# Frames keep their values across writes, statements and rollbacks; questions, checks and uploads.

# %% aggregate_keeps_its_value_across_a_replace
edges[["id", "j"]].to_sql("scratch", con, if_exists="replace", index=False)
top = pd.read_sql("scratch", con).j.max()
repeats.to_sql("scratch", con, if_exists="replace", index=False)
print(top)

# %% order_and_index_survive_a_pin
edges[["id", "s"]].sort_values("id", ascending=False).to_sql("scratch", con, if_exists="replace", index=False)
before = pd.read_sql("scratch", con)
later = before[before.id % 2 == 0]
print(later.index[0], later.id.idxmin())
repeats.to_sql("scratch", con, if_exists="replace", index=False)
print(later.id.idxmin(), later.id.iloc[1])
result = later.reset_index()

# %% query_keeps_its_order_across_an_append
repeats.to_sql("scratch", con, if_exists="replace", index=False)
before = pd.read_sql("SELECT n, k FROM scratch ORDER BY n DESC, k IS NULL, k", con)
repeats.to_sql("scratch", con, if_exists="append", index=False)
result = before.reset_index()

# %% table_rewritten_in_a_loop
edges[["id", "j"]].to_sql("scratch", con, if_exists="replace", index=False)
first = pd.read_sql("scratch", con)
for step in range(5):
    current = pd.read_sql("scratch", con)
    current.assign(j=current.j + step).to_sql("scratch", con, if_exists="replace", index=False)
    print(current.j.sum())
print(first.j.sum(), pd.read_sql("scratch", con).j.sum())

# %% frames_from_before_and_inside_a_rollback
from sqlalchemy import text

edges[["id", "j"]].to_sql("scratch", con, if_exists="replace", index=False)
before = pd.read_sql("scratch", con)
try:
    with con.begin() as connection:
        connection.execute(text("DELETE FROM scratch WHERE id > 5"))
        inside = pd.read_sql("SELECT * FROM scratch ORDER BY id DESC", connection)
        whole = pd.read_sql("scratch", connection)
        total = pd.read_sql("scratch", connection).id.sum()
        connection.execute(text("DELETE FROM scratch WHERE id > 2"))
        raise RuntimeError("stop")
except RuntimeError:
    pass
print(len(before), total, whole.id.tolist(), len(pd.read_sql("scratch", con)))
result = inside

# %% caught_error_leaves_the_transaction_usable
from sqlalchemy import text

edges[["id"]].to_sql("scratch", con, if_exists="replace", index=False)
with con.begin() as connection:
    connection.execute(text("DELETE FROM scratch WHERE id > 3"))
    for broken in ["SELECT * FROM nowhere", "DELETE FROM nowhere", "SELEC 1"]:
        try:
            connection.execute(text(broken))
        except Exception:
            print("caught")
    print(connection.execute(text("DELETE FROM scratch WHERE id = 1")).rowcount)
result = pd.read_sql("scratch", con).sort_values("id")

# %% failed_append_changes_nothing
edges[["id"]].to_sql("scratch", con, if_exists="replace", index=False)
before = pd.read_sql("scratch", con)
try:
    pd.DataFrame({"id": [1], "extra": [2]}).to_sql("scratch", con, if_exists="append", index=False)
except Exception:
    print("caught")
print(len(before), len(pd.read_sql("scratch", con)))

# %% checked_aggregate_is_pinned
customers[["id", "credit"]].to_sql("scratch", con, if_exists="replace", index=False)
kept = pd.read_sql("scratch", con)
total = kept.id.astype(float).astype(int).sum()
del kept
repeats.to_sql("scratch", con, if_exists="replace", index=False)
print(total)

# %% random_query_is_read_once
drawn = pd.read_sql("SELECT id FROM orders ORDER BY random() LIMIT 20", con)
print(drawn.id.tolist() == drawn.id.tolist(), drawn.id.sum() == sum(drawn.id.tolist()))

# %% large_literal_frame_joins_a_table
names = pd.DataFrame({"id": range(3000), "name": [f"n'{i}\t\\" for i in range(3000)], "x": [i / 7 for i in range(3000)]})
joined = names.merge(orders[["id", "quantity"]], on="id")
joined.to_sql("scratch", con, if_exists="replace", index=False)
print(len(pd.read_sql("scratch", con)))
result = joined.tail(5)

# %% more_questions_than_a_select_has_columns
counts = [(orders.id > limit).sum() for limit in range(1800)]
print(sum(int(count) for count in counts))

# %% text_appended_to_other_columns
from sqlalchemy import text

with con.begin() as connection:
    connection.execute(text("CREATE TABLE scratch (day DATE, n INTEGER)"))
pd.DataFrame({"day": ["2024-02-29"], "n": [None]}).to_sql("scratch", con, if_exists="append", index=False)
result = pd.read_sql("scratch", con)

# %% rows_returned_by_a_change
from sqlalchemy import text

edges[["id", "s"]].to_sql("scratch", con, if_exists="replace", index=False)
with con.begin() as connection:
    gone = pd.read_sql(text("DELETE FROM scratch WHERE id < 4 RETURNING id, s"), connection)
print(len(pd.read_sql("scratch", con)))
result = gone.sort_values("id")
