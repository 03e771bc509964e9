# %% categorical_column_labels
df = customers[["id"]].assign(side=customers.id % 2)
df["size"] = pd.cut(df.id % 9, [-1, 1, 5, 9], labels=["small", "medium", "large"])
table = pd.crosstab(df.side, df["size"])
print(table.columns)
print(table.stack().groupby(level=1).sum().cumsum().to_dict())
long = table.stack().rename("n").reset_index()
print(long[long["size"] >= "medium"].n.sum(), table.melt()["size"].dtype)
print(table.T.sort_index().index.tolist(), table.sort_index(axis=1, ascending=False).columns.tolist())
print(table.sum().sort_index().to_dict(), table.T.T.columns.dtype)
print(df.pivot_table(index="side", columns="size", values=["id"]).stack().reset_index().sort_values(["size", "side"]))

# %% column_labels_stop_being_categorical
df = customers[["id"]].assign(side=customers.id % 2)
df["size"] = pd.cut(df.id % 9, [-1, 1, 5, 9], labels=["small", "medium", "large"])
table = pd.crosstab(df.side, df["size"])
print(table.reset_index().set_index("side").sort_index(axis=1).columns.tolist())
print(table.assign(all=0).drop(columns="all").sort_index(axis=1).columns.tolist())
print(table.rename(columns=str).sort_index(axis=1).columns.tolist(), table.columns.str.upper().tolist())
table.columns = table.columns.tolist()
print(table.sort_index(axis=1).columns.tolist())

# %% intervals_as_column_labels
table = pd.crosstab(customers.id % 2, pd.cut(customers.id, [0, 5, 10, 100]))
print(table.T.sort_index(ascending=False))

# %% intervals_beside_missing_values
bins = pd.cut(customers.id.head(4), [1, 2, 10])
print(bins.astype(str).tolist(), bins.iloc[1:].astype(str).tolist())
print(bins.to_frame(), bins.value_counts(dropna=False), sep="\n")
print(pd.cut(customers.id.head(4), [1, 2, 10], labels=[1, 2]).astype(str).tolist())
print(pd.get_dummies(bins, dummy_na=True, prefix="id").to_dict("list"))

# %% missing_keys_come_last
df = customers[["id"]].head(4).assign(g=["a", "b", None, "a"], h=["u", None, "u", "v"])
print(pd.crosstab(df.g, df.h, dropna=False))
print(df.pivot_table(index="g", columns="h", values="id", aggfunc="sum", dropna=False))
sums = df.groupby(["g", "h"], dropna=False).id.sum()
print(sums.sort_index(ascending=False).tolist(), sums.sort_index(na_position="first").tolist())

# %% row_from_a_dict
df = customers[["id"]].head(2).assign(x=0.5)
df.iloc[1] = {"x": 10, "id": 20}
result = df

# %% clip_by_labels_that_lack_some
df = customers[["id"]].head(3).assign(x=-1.5)
print(df.clip(lower=pd.Series({"x": 0}), axis=1).to_dict("list"))
print(df.x.clip(lower=pd.Series([0.0, None])).tolist(), df.id.clip(upper=df.id[df.id > 1] - 1).tolist())

# %% levels_pair_by_name
df = customers[["id"]].head(8).assign(a=lambda df: df.id % 2, b=lambda df: df.id % 3)
ab, ba = df.groupby(["a", "b"]).id.sum(), df.groupby(["b", "a"]).id.max().rename("top")
print((ab - ba).to_dict(), ab.align(ba, join="left")[1].to_dict())
print(ab.to_frame().join(ba).to_csv(), ab.to_frame().join(ba, how="right").to_csv())
print(ab.to_frame().merge(ba, left_index=True, right_index=True).to_csv())
print((ab / ab.rename_axis(["a", "c"])).tolist())

# %% levels_that_partly_agree refused
df = customers[["id"]].assign(a=lambda df: df.id % 2, b=lambda df: df.id % 3, c=lambda df: df.id % 5)
print(df.groupby(["a", "b"]).id.sum() / df.groupby(["a", "c"]).id.sum())

# %% one_level_meets_several
df = customers[["id"]].head(8).assign(a=lambda df: df.id % 2, b=lambda df: df.id % 3)
wide = df.groupby(["a", "b"])[["id"]].sum().unstack()
print((wide / df.groupby("b").id.sum()).to_csv())
result = df.set_index(["a", "b"])
result["of_a"] = df.groupby("a").id.sum()
result["of_b"] = df.groupby("b").id.sum().head(2)

# %% fixed_levels_are_dropped
df = customers[["id"]].head(8).assign(a=lambda df: df.id % 2, b=lambda df: df.id % 3, c="x")
sums = df.groupby(["a", "b", "c"]).id.sum()
print(sums.loc[:, 2].to_dict(), sums.loc[1, :].to_dict(), sums[:, 2].to_dict(), sums.loc[1, :, "x"].to_dict())
print(sums.loc[[1], 2].to_dict(), sums.to_frame().loc[(slice(None), 2), "id"].to_dict())

# %% index_as_a_key
df = customers[["id"]].head(6).assign(g=lambda df: df.id % 2)
df.index = pd.Timestamp("2024-03-07") + pd.to_timedelta(df.id * 10, unit="h").rename("at")
print(pd.crosstab(df.index.day, df.g), df.pivot_table(index=df.index.day, columns="g", values="id"), sep="\n")

# %% text_finds_rows_of_times
df = customers[["id"]].head(3)
df.index = pd.Timestamp("2024-03-07") + pd.to_timedelta(df.id, unit="D").rename("day")
print(df.index.get_indexer(["2024-03-09"]).tolist(), df.id.to_period("D").reindex(["2024-03-09"]).tolist())
print(df.drop("2024-03-09").id.tolist(), df.id.to_period("D").drop(["2024-03-08"]).tolist())
df.loc["2024-03-20", "id"] = 5
df.at["2024-03-09", "id"] = 0
print(df.id.tolist(), df.id.dtype, df.index.day.tolist())

# %% text_finds_columns_of_times
df = customers[["id"]].head(3).assign(g="x")
df["day"] = pd.Timestamp("2024-03-07") + pd.to_timedelta(df.id, unit="D")
for key in [df.day, df.day.dt.to_period("D")]:
    table = df.pivot_table(index="g", columns=key, values="id", aggfunc="sum")
    print(table["2024-03-09"].tolist(), table.get("2024-04-01"), "2024-03-08" in table)
    print(table.reindex(columns=["2024-03-10"]).values.tolist())
    table["2024-03-09"] = 0
    table["total"] = 1
    print(table.values.tolist())

# %% columns_by_a_part_of_their_dates refused
df = customers[["id"]].head(3).assign(g="x")
df["day"] = pd.Timestamp("2024-02-29") + pd.to_timedelta(df.id, unit="D")
print(df.pivot_table(index="g", columns="day", values="id")["2024-03"])

# %% number_among_intervals refused
print(customers.id.map(customers.groupby(pd.cut(customers.id, [0, 5, 500])).size()))

# %% labels_filtered_by_python_patterns
result = customers[["id"]].head(2).assign(**{"École": 1, "a b": 2}).filter(regex=r"^\w+$")

# %% union_keeps_repeats
index = pd.Index((customers.id.head(5) // 2).rename("k"))
print(index.union([9, 2, 2, 2]).tolist(), index.intersection(pd.Index([1], name="other")).name)

# %% missing_times_are_in_no_bin
df = customers[["id"]].head(3).assign(g=["a", None, None])
df["day"] = pd.Timestamp("2024-03-07") + pd.to_timedelta(df.id.where(df.id != 2), unit="D")
print(df.groupby(["g", pd.Grouper(key="day", freq="MS")], dropna=False).id.sum().tolist())

# %% other_text_among_times
df = customers[["id"]].head(2)
df.index = pd.Timestamp("2024-03-07") + pd.to_timedelta(df.id, unit="D").rename("day")
print(len(df.drop("Total", errors="ignore")), df.id.reindex(["Total"]).tolist())
wide = df.T
wide["2021"] = 1
df.loc["2024-04-01"] = [3]
print(wide.shape, df.index.tolist())

# %% cells_of_a_growing_frame
grown = pd.DataFrame(columns=["x", "y"])
grown.loc["a", "x"] = 1
grown.loc["b", "x"] = 3
print(grown.x.tolist(), pd.Index(customers.id.rename("k")).intersection(customers.id.head(2)).name)

# %% only_one_level_is_categorical
df = customers[["id"]].head(6).assign(plain=lambda df: df.id % 2, rank=lambda df: pd.Categorical(df.id % 3, [2, 1, 0]))
table = df.groupby(["id", "rank", "plain"]).size().unstack(["rank", "plain"])
print(table.columns.dtypes.astype(str).tolist())

# %% product_keeps_the_name_of_its_columns
table = pd.crosstab(customers.id % 3, customers.segment)
print(table.T.dot(table))
