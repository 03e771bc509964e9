# %% parts_of_a_split_are_objects
first = customers.name.str.split().str[0]
print(first.head(3), first.unique()[:2], first.str.lower().dtype, first.apply(lambda s: s + "!").dtype)
print(first.dtype == object, pd.api.types.is_string_dtype(first), pd.concat([first, customers.name]).dtype)
print(customers.groupby(first).size().index.dtype, first.value_counts().reset_index().dtypes)
print(customers.assign(first=first).select_dtypes("str").columns.tolist())

# %% margins_beside_periods_and_zones
month = orders.ordered_at.dt.to_period("Q")
table = pd.crosstab(month, orders.status, margins=True, margins_name="Total")
print(table, table.index.tolist(), table.loc[pd.Period("2023Q2"), "Total"])
day = orders.ordered_at.dt.tz_localize("Asia/Tokyo").dt.floor("D").head(3)
print(pd.concat([day, pd.Series(["none"])]).tolist())

# %% ranks_along_rows
wide = orders.pivot_table(index="channel", columns="status", values="quantity", aggfunc="max")
wide.iloc[0, 1] = np.nan
print(wide.rank(axis=1), wide.rank(axis=1, method="first", ascending=False, na_option="bottom"))
result = orders[["quantity", "price", "discount"]].rank(axis=1, method="dense", pct=True).head(20)

# %% products_of_tables
marks = orders[["quantity", "product_id"]].gt(4).astype(int)
print(marks.T.dot(marks))
weights = pd.DataFrame({"a": [1.0, 2.0], "b": [0.5, -1.0]}, index=["product_id", "quantity"])
print((marks @ weights).head(), marks.quantity.dot(marks), marks.head(3).dot(weights.to_numpy()))
print(weights.to_numpy() @ weights.to_numpy(), np.array([1, 2]) @ weights.to_numpy())

# %% unstack_keeps_the_order_of_its_levels
print(orders.value_counts(["status", "channel"]).unstack(fill_value=0))
sizes = orders.groupby(["status", "channel"], sort=False, dropna=False).size()
print(sizes.unstack(), sizes.unstack(0), sizes.sort_index().unstack())
print(orders.groupby(["status", "channel"], dropna=False).size().unstack())
print(orders[["quantity", "price", "id"]].iloc[[5, 1, 3]].stack().unstack())
print(orders[["quantity", "price"]].iloc[[5, 1]].unstack().unstack())
print(pd.concat({"z": orders.price.iloc[:2], "a": orders.price.iloc[1:3]}).unstack(0))
print(orders.groupby("status", sort=False).channel.value_counts().unstack())

# %% unstack_takes_labels_as_they_appear_once_some_are_gone
sizes = orders.groupby(["status", "quantity"]).size()
print(sizes[sizes.index.get_level_values(1) != 2].sort_values(kind="stable").unstack())
print(sizes[sizes > 1].sort_values(kind="stable").unstack())
print(orders.set_index(["channel", "id"]).price.dropna().iloc[[7, 3, 0, 12]].unstack(0))

# %% rows_keep_the_name_of_their_labels
print(pd.crosstab(orders.status, orders.channel).apply(lambda row: row / row.sum(), axis=1))

# %% searching_unsorted_values refused
print(orders.price.searchsorted(100))

# %% means_that_are_half_way_round_as_in_pandas
for size in (4, 8, 10):
    print(orders.groupby(orders.id // size).price.mean().round(2).tolist())

# %% missing_times_come_first_in_an_outer_merge
left = pd.DataFrame({"at": pd.to_datetime(["2024-03-01", None, "2024-01-01"]), "a": [1, 2, 3]})
right = pd.DataFrame({"at": pd.to_datetime([None, "2024-02-01"]), "b": [4, 5]})
print(left.merge(right, how="outer"), left.merge(right, how="left", sort=True))

# %% rows_of_mixed_types_keep_their_missing_values
frame = pd.DataFrame({"s": ["a", None], "x": [None, 1.5], "at": pd.to_datetime([None, "2024-02-01"])})
kept = []
for label, row in frame.iterrows():
    print(label, row["x"] > 1, row.x, row["s"], row["at"].year, row.name, isinstance(row, pd.Series))
    row["x"] = 7.5
    kept.append(row)
print(row, pd.DataFrame(kept))
frame.loc[2] = row
print(frame)

# %% labels_of_extremes_under_several_levels
sizes = orders.groupby(["status", "channel"]).size()
print(sizes.groupby(level="status").idxmax(), sizes.groupby(level=1).idxmin().map(lambda key: key[0]))
print(sizes.loc[sizes.groupby(level="status").idxmax()])

# %% outer_products
observed = pd.crosstab(orders.status, orders.channel)
print(observed - np.outer(observed.sum(axis=1), observed.sum()) / observed.values.sum())
print(np.outer([1, 2], [[0.5, 1], [2, 3]]))

# %% digests local
import hashlib

print(orders.id.head(3).apply(lambda key: hashlib.sha256(f"salt{key}".encode()).hexdigest()[:10]))
running = hashlib.md5()
running.update("é".encode())
running.update(b"\x00")
print(running.hexdigest(), hashlib.sha1(b"").digest(), len(hashlib.sha512(b"a").hexdigest()))

# %% a_row_that_is_kept_is_a_series local
kept = []
orders[["status", "price", "coupon"]].head(3).apply(kept.append, axis=1)
row = kept[-1]
print(pd.isna(row), pd.Series(row), pd.DataFrame([row]), pd.DataFrame({"a": row}), pd.concat([row], axis=1))

# %% counting_the_values_of_a_key refused
print(orders.groupby("status").status.value_counts())
