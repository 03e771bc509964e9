# %% none_for_missing_values
df = customers.head(6)[["id"]].assign(gap=[1.5, None, 2.5, None, 4.0, 1.0], word=["a", None, "b", "c", None, "d"])
print(df.replace({np.nan: None})[["gap", "word"]].to_dict("records"))
print(df.replace(np.nan, None)[["gap", "word"]].to_dict("list"))
print(df.astype(object).where(df.notna(), None)[["gap", "word"]].values.tolist())
print(df.where(df.notna(), None)[["gap", "word"]].to_dict("list"))
print([row.gap is None for row in df.replace([np.nan], [None]).itertuples()])

# %% none_keeps_integers
ids = customers.id.head(4)
print(ids.replace({2: None}).astype(str).tolist(), ids.replace({2: None}).tolist())

# %% none_is_false
df = customers[["id"]].head(5)
df["flag"] = None
df.loc[df.id > 3, "flag"] = "late"
print(df.flag.astype(bool).tolist(), df.flag.apply(lambda flag: "y" if flag else "n").tolist(), df.flag.tolist())
print(df.flag.apply(lambda flag: flag is None).tolist(), df.flag.dtype)
df["large"] = np.where(df.id > 3, df.id, None)
print(df.large.astype(bool).tolist(), df.large.tolist())
print(pd.Series([True, None]).astype(bool).tolist(), pd.Series([True, None]).tolist())
print(pd.Series(np.where(df.id > 4, pd.Timestamp("2024-01-01") + pd.to_timedelta(df.id, unit="D"), None)).iloc[0])

# %% nan_among_booleans_is_true
df = customers[["id"]].head(3).merge(pd.DataFrame({"id": [1, 2], "vip": [True, False]}), how="left")
print(df.vip.astype(bool).tolist(), np.where(df.vip, "vip", "no").tolist())
print(df.vip.apply(lambda vip: "y" if vip else "n").tolist())

# %% missing_on_the_left_of_or
df = customers[["id"]].head(6)
some = df[df.id != 2].id > 4
print((some | (df.id < 3)).tolist(), ((df.id < 3) | some).tolist(), (some ^ (df.id < 3)).tolist())
print(((df.id > 0).shift() | (df.id > 0)).tolist())

# %% inverting_filled_booleans
even = customers.id.head(5) % 3 > 0
before = even.shift().fillna(False)
print((~before).tolist(), (even & ~before).tolist(), (~before & even).tolist())
print((~before.astype(bool)).tolist(), (~even.shift(fill_value=False)).tolist())

# %% python_works_on_categories
words = customers.id.head(3).map({1: "École", 2: "Straße"})
for text in [words.astype("category"), words.dropna().astype("string[python]")]:
    print(text.str.replace(r"\W", "", regex=True).tolist(), text.str.contains(r"^\w+$").tolist())
    print(text.str.upper().tolist())

# %% title_of_unusual_letters refused
print(customers.id.map({1: "İstanbul"}).dropna().apply(lambda name: name.title()).tolist())

# %% dates_are_not_among_timestamps
days = pd.Timestamp("2024-03-07") + pd.to_timedelta(customers.id.head(3), unit="D")
print(days.dt.date.isin(pd.date_range("2024-03-08", periods=2)).tolist(), days.isin(days.dt.date).tolist())
print(days.dt.date.isin(days.dt.date.head(2)).tolist(), days.astype(str).isin(days).tolist())

# %% function_keeps_categories
df = customers[["id"]].head(6).assign(side=lambda df: df.id // 4)
df["size"] = pd.cut(df.id, [0, 1, 4, 9], labels=["small", "medium", "large"])
usual = df.groupby("side")["size"].agg(lambda sizes: sizes.iloc[-1])
print(usual.dtype, (usual >= "medium").tolist(), df.groupby("side")["size"].agg(lambda sizes: "none").dtype)

# %% none_among_booleans_is_false
print((customers.id.head(3) > 1).where(customers.id.head(3) > 1, None).astype(bool).tolist())

# %% booleans_that_are_no_objects
df = customers[["id"]].head(4).assign(odd=False)
df.loc[df.id > 2, "odd"] = df.loc[df.id > 2, "id"] % 2 == 1
print(df.odd.dtype, df[~df.odd].id.tolist())
before = (df.id > 1).shift().fillna(False)
print((~before.infer_objects()).tolist(), (~pd.to_numeric(before)).tolist())

# %% none_does_not_outlast_its_column
df = customers[["id"]].head(3)
df["size"], df["seen"], df["due"], df["word"] = None, None, pd.NaT, None
df.loc[df.id > 1, "size"] = 5.5
df.loc[df.id > 1, "seen"] = pd.Timestamp("2024-01-01")
df.loc[df.id > 1, "due"] = pd.Timestamp("2024-01-01")
df.loc[df.id > 0, "word"] = "a"
print(pd.to_numeric(df["size"]).tolist(), pd.to_datetime(df.seen).tolist(), df.due.tolist(), df["size"].iloc[0])
print(df.word.reindex([0, 9]).tolist(), pd.to_numeric(df.id.replace({1: None})).tolist())
df.loc[df.id > 0, "size"] = np.nan
print(df["size"].tolist(), df.id.astype(str).replace({"": None}).shift().str.contains("1").tolist())
