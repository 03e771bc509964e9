# %% filter_through_joins
joined = orders.merge(customers, left_on="customer_id", right_on="id", how="outer", suffixes=("", "_c"))
print(len(joined[joined.quantity > 2]), len(joined[joined.id_c > 3]), len(joined[joined.id_c.isna()]))
print(len(joined[(joined.quantity > 2) & (joined.id_c > 3)]), len(joined[(joined.quantity > 2) | (joined.id_c > 3)]))

# %% filter_stays_above_windows
ranked = orders.assign(place=orders.groupby("customer_id").cumcount(), running=orders.quantity.cumsum())
result = ranked[ranked.customer_id == 3][["id", "place", "running"]]

# %% filter_through_groups_and_unions
both = pd.concat([orders[["customer_id", "quantity"]], orders[["customer_id"]].head(9).assign(quantity=7)])
totals = both.groupby("customer_id", as_index=False, dropna=False).quantity.sum()
result = totals[(totals.customer_id != 2) & (totals.quantity > 9)]

# %% membership_with_missing_keys
some = orders[orders.quantity > 3].customer_id
print(len(orders[orders.customer_id.isin(some)]), len(orders[~orders.customer_id.isin(some)]))
marked = customers.merge(orders[["customer_id"]], left_on="id", right_on="customer_id", how="left", indicator=True)
print(marked[marked._merge == "left_only"].id.tolist())
kept = customers[customers.id.isin(some)][["id"]]
print(len(kept.merge(orders[["customer_id"]], left_on="id", right_on="customer_id", how="outer")))

# %% statistics_in_a_loop
for name in ["id", "quantity", "customer_id"]:
    print(name, orders[name].max(), (orders[name] > 3).sum(), sep=",")

# %% large_table
from sqlalchemy import text

steps = pd.DataFrame({"n": range(240)})
steps.to_sql("scratch2", con, if_exists="replace", index=False)
steps = pd.read_sql("scratch2", con)
grid = steps.merge(steps, how="cross")
i = grid.n_x * 240 + grid.n_y
made = pd.DataFrame({"id": i, "k": i * 7 % 11, "x": (i * i % 997) / 8, "same": 0.1})
made["x"] = made.x.where(i % 13 > 0)
made["tag"] = ("t" + (i % 5).astype(str)).where(i % 17 > 0)
made.to_sql("scratch", con, if_exists="replace", index=False)
if con.dialect.name == "postgresql":
    with con.begin() as connection:
        connection.execute(text("ANALYZE scratch"))
big = pd.read_sql("scratch", con)
print(big.x.quantile([0, 0.05, 0.5, 0.777, 1]).tolist(), big.k.median(), big.tag.nunique())
filled = big.x.fillna(big.x.median()).clip(10, 100)
print(filled.quantile(0.3), filled.count(), big.x.count(), big.x.min(), big.k.sum(), (big.x > 50).sum())
print(filled.mean(), filled.std(), big.x.sum(), sep=",")
print(len(big[big.x > 120]), big[big.x > 500].x.mean(), big[big.x > 500].x.sum(), big.same.median(), round(big.same.std(), 12))
print(list(pd.get_dummies(big[["k", "tag"]], columns=["k", "tag"], dummy_na=True).columns))
for keep in ["first", "last"]:
    print(big.sort_values(["x", "id"]).drop_duplicates(["k", "tag"], keep=keep).id.sum())
print(len(big.merge(big[["tag"]].drop_duplicates(), on="tag")), len(big.merge(steps, left_on="id", right_on="n")))
totals = big.groupby("tag", sort=False, dropna=False).agg(x=("x", "sum"), top=("id", "max"))
print(totals.top.min(), len(totals[totals.x == totals.x.max()]))
result = totals.sort_values("top")

# %% one_or_several_values
for name in ["quantity", "id", "customer_id"]:
    counts = orders.groupby(orders.id // 2)[name].nunique()
    print(*[len(counts[test]) for test in [counts > 1, counts == 1, counts != 1, counts < 1, counts < 2, counts >= 2]])
    counts = orders.groupby(orders.id // 4)[name].nunique()
    print(*[len(counts[test]) for test in [counts > 2, counts == 2, counts <= 2, counts < 3, (counts > 1) & (counts < 4)]])

# %% totals_under_one_filter
joined = orders.merge(customers, left_on="customer_id", right_on="id", how="left", suffixes=("", "_c"))
print(joined.id_c.isna().sum())
print((joined.quantity > 1000).sum())
print(len(joined[(joined.quantity > 2) & joined.quantity.isna()]))

# %% text_that_looks_like_a_pattern
texts = ["abc", "a%c", "a_c", "xabcx", "ab\ncd", "ab-cd", "ab\\cd", "ABC", "", None, "abd abbbcd"]
pd.DataFrame({"s": texts}).to_sql("scratch", con, if_exists="replace", index=False)
s = pd.read_sql("scratch", con).s.dropna()
for pattern in ["abc", "a%c", "a_c", "ab.*cd", "^abc$", "ab+cd", r"ab\\cd", "abc|ABC", "(?i)abc", "abx?c"]:
    print(pattern, s.str.contains(pattern).sum(), (~s.str.contains(pattern)).sum())
for piece in ["ab", "a%", "a_", "_c", "\\cd", ""]:
    print(piece, s.str.startswith(piece).sum(), s.str.endswith(piece).sum())

# %% pauses_between_times
times = pd.to_datetime(["2024-01-01", "2024-01-01 00:30", "2024-01-01 01:00:00.000001", None, "2024-03-01", "1924-03-01"], format="ISO8601")
pd.DataFrame({"id": range(len(times)), "at": times}).to_sql("scratch", con, if_exists="replace", index=False)
pause = pd.read_sql("scratch", con, parse_dates=["at"])["at"].diff()
for bound in [pd.Timedelta(minutes=30), pd.Timedelta(seconds=1800, microseconds=1), pd.Timedelta(days=-30000)]:
    print((pause > bound).sum(), (pause >= bound).sum(), (pause < bound).sum(), (pause <= bound).sum())
print(pause.isna().sum(), pause.dt.total_seconds().dropna().tolist())

# %% stored_dates_against_times
signup = pd.to_datetime(customers.signup)
day = pd.Timestamp(str(signup.min()))
for bound in [day, day + pd.Timedelta(hours=1), day - pd.Timedelta(hours=1)]:
    print((signup > bound).sum(), (signup <= bound).sum(), (signup == bound).sum(), signup.isin([bound, day]).sum())
