# Missing values, casts, categories, bins and NumPy's functions, in their less common forms.

# %% fillna_keeps_integers_that_have_no_gaps
result = edges[["id", "j", "x"]].fillna(2.5).head(8)

# %% fillna_mixes_kinds
result = edges[["s", "x"]].fillna(0).assign(y=edges.x.fillna("none"))

# %% fillna_limit_and_series
result = edges[["x"]].assign(first=edges.x.fillna(9, limit=1), other=edges.x.fillna(edges.j))

# %% fillna_new_category raises
result = customers.country.astype("category").fillna("??")

# %% fillna_added_category
result = customers.country.astype("category").cat.add_categories("??").fillna("??").value_counts().sort_index().reset_index()

# %% dropna_columns
print(customers.dropna(axis=1).columns.tolist(), loans.dropna(axis=1, how="all").shape)
print(customers.dropna(axis=1, thresh=0.9 * len(customers)).columns.tolist())

# %% where_keeps_or_widens_the_dtype
j = edges.j
print(j.where(j > 0, 0.0).dtype, j.where(j > 0, 0.5).dtype, j.where(j > 0).dtype, j.where(j > -99).dtype, j.mask(j > 0, "a").dtype)
result = edges[["j", "wide"]].mask(lambda d: d < 0, lambda d: -d).where(edges.flag, edges.id, axis=0)

# %% case_when_takes_the_first
result = edges.j.case_when([(edges.x > 1, 100), (edges.x > 0, edges.id), (lambda s: s < 0, -1)])

# %% clip_by_quantiles_of_each_column
df = edges[["j", "x"]]
result = df.clip(df.quantile(0.1), df.quantile(0.9), axis=1)

# %% update_from_a_subset
edges.update(edges.loc[edges.flag, ["j", "x"]] * 2)
result = edges[["id", "j", "x"]]

# %% combine_first_of_frames
a = pd.DataFrame({"b": [1, None], "a": ["x", None]})
b = pd.DataFrame({"c": [5, 6], "b": [7, 8]}, index=[1, 2])
result = a.combine_first(b).reset_index()

# %% replace_text_with_numbers
coded = orders.status.replace({status: n for n, status in enumerate(sorted(orders.status.unique()))})
print(coded.dtype, coded.astype(int).sum(), coded.max())

# %% replace_by_column_and_by_list
result = repeats.replace({"k": "a", "n": 1}, {"k": "z", "n": -1}).replace([2, 3], [3, 2]).replace("b", {"k": "B"})

# %% replace_with_patterns
df = messy[["Amount ($)", "select"]].replace(r"^ *$", np.nan, regex=True)
result = df.replace({r"[$,]": "", r"^([0-9])": r"<\1>"}, regex=True)

# %% isin_of_frames_and_indexes
print(repeats.isin({"k": ["a"], "n": [1, 2.0]}).sum().tolist(), repeats.isin(["b", 3]).sum().tolist())
print(repeats.columns.isin(["k", "zz"]), repeats.set_index(["k", "n"]).index.isin([("a", 1)]).sum())

# %% narrow_integers_wrap
result = edges[["wide"]].assign(a=edges.wide.astype("int8"), b=edges.wide.astype(np.uint16), c=edges.j.astype("Int32"))

# %% fraction_to_nullable_integer raises
result = edges.x.astype("Int64")

# %% cast_errors_can_be_caught
try:
    print(messy["Amount ($)"].astype(float).sum())
except ValueError:
    print("not numbers")
print(messy["Amount ($)"].astype(float, errors="ignore").dtype)

# %% text_to_booleans_and_times
print(edges.s.astype(bool).sum(), edges.x.astype(bool).sum())
print(pd.Series(["2020-01-02", None]).astype("datetime64[ns]").tolist())

# %% to_numeric_picks_a_dtype
print(pd.to_numeric(edges.j.astype(str)).dtype, pd.to_numeric(pd.Series(["1", ""])).tolist(), pd.to_numeric("2.5"))
print(pd.to_numeric(edges.j, downcast="integer").dtype, pd.to_numeric(edges.id, downcast="unsigned").dtype)
print(pd.to_numeric(pd.Series([1, "2.5", "x", "1_0"]), errors="coerce").tolist())

# %% dtypes_are_compared
df = customers[["id", "name", "credit", "active"]]
print(df.dtypes)
print(df.columns[df.dtypes == "int64"].tolist(), (df.dtypes != float).sum(), df.dtypes["credit"].kind, df.id.dtype in [np.int64, float])
print(df.dtypes.astype(str).to_dict(), df.dtypes.to_dict())

# %% convert_dtypes
print(pd.DataFrame({"a": [1.0, None], "b": [1.5, 2], "c": ["x", None], "d": [True, False]}).convert_dtypes().dtypes)

# %% type_predicates
from pandas.api.types import is_datetime64_any_dtype, is_float_dtype, is_string_dtype

print([(is_string_dtype(edges[c]), is_float_dtype(edges[c].dtype), is_datetime64_any_dtype(edges[c])) for c in ["s", "x", "t"]])
print(np.issubdtype(edges.j.dtype, np.number), np.issubdtype(edges.flag.dtype, np.integer), pd.api.types.is_list_like("a"))

# %% ordered_categories
size = pd.CategoricalDtype(["c", "b", "a"], ordered=True)
k = repeats.k.astype(size)
print(k.cat.codes.tolist(), k.cat.categories.tolist(), k.max(), (k > "c").sum(), k.dtype == "category")
result = repeats.assign(k=k).sort_values("k", kind="stable")

# %% categories_are_edited
k = repeats.k.astype("category")
print(k.cat.rename_categories(str.upper).tolist(), k.cat.remove_categories("a").isna().sum())
print(k[k != "a"].cat.remove_unused_categories().cat.categories.tolist(), k.cat.set_categories(["b", "z"]).cat.codes.tolist())

# %% categorical_from_a_list
c = pd.Categorical(["m", "s", None, "m"], categories=["s", "m", "l"], ordered=True)
print(c.codes, c.ordered)
print(pd.Series(c))

# %% cut_names_intervals
result = edges[["j"]].assign(a=pd.cut(edges.j, 3), b=pd.cut(edges.j, [-99, 0, 99], include_lowest=True), c=pd.qcut(edges.id, 3, precision=1))

# %% cut_returns_its_edges
bins, found = pd.qcut(orders.quantity, 20, labels=False, duplicates="drop", retbins=True)
print(found.round(3).tolist(), bins.max())
print([(int(i.left), float(i.mid), 1 in i) for i in pd.cut([1, 5], [0, 2, 6], right=False).categories])

# %% cut_groups_by_interval
result = orders.groupby(pd.cut(orders.quantity, [0, 3, 10, 100]), observed=False).id.count().reset_index()

# %% qcut_with_repeated_edges raises
result = pd.qcut(orders.quantity, 50, labels=False)

# %% named_operators
df = edges[["j", "x"]]
result = df.sub(edges.id, axis=0).rdiv(2).join(df.ge(df.mean()).add_prefix("high_")).assign(p=edges.j.pow(2).mod(3))

# %% shares_within_a_level
sums = repeats.groupby(["k", "n"]).size()
result = sums.div(sums.groupby(level=0).sum(), level=0).reset_index(name="share")

# %% equals
print(edges.equals(edges.copy()), edges.x.equals(edges.x + 0), edges.j.equals(edges.j * 1.0), edges.x.equals(edges.x.fillna(0)))

# %% rarer_functions
x = edges.x
result = pd.DataFrame({"a": np.log2(x), "b": np.expm1(edges.j), "c": np.cbrt(x), "d": np.tanh(x), "e": np.trunc(x), "f": np.hypot(x, 1), "g": np.arctan(x)})

# %% functions_of_single_values
print(np.sqrt(16), np.round(2.567, 1), np.isnan(np.nan), np.maximum(1, 2.5), np.floor(edges.x.mean()), np.clip(7, 0, 5), np.int64(3.9))
result = edges.j.apply(lambda n: np.log(n) if n > 0 else np.abs(n))

# %% np_where_with_missing_choices
result = edges[["id"]].assign(a=np.where(edges.flag, edges.j, np.nan), b=np.where(edges.flag, edges.s, None), c=np.where(edges.j > 0, True, 0))

# %% np_select_of_text_needs_a_default raises
result = edges.assign(a=np.select([edges.j > 0], ["up"]))

# %% arrays_are_made
print(np.arange(3), np.arange(0, 1, 0.25), np.linspace(0, 1, 4, endpoint=False), np.zeros(2), np.ones((2, 2), dtype=int), np.full(2, 7))
print(np.array([[1, 2], [3, 4.5]]).tolist(), np.repeat([1, 2], 2), np.tile([1, 2], 2), np.append([1], 2.5))

# %% arrays_are_joined_and_reshaped
a = np.arange(6).reshape(2, 3)
print(a.tolist(), a.ravel().tolist(), np.vstack([a, [7, 8, 9]]).tolist(), np.hstack([a, a]).shape)
print(np.concatenate([edges.j.values[:2], [5]]).tolist(), np.column_stack([edges.id, edges.j])[:2].tolist(), edges.j.values.reshape(-1, 1).shape)

# %% arrays_are_sorted_and_searched
values, counts = np.unique(repeats.n, return_counts=True)
print(values, counts, np.sort(edges.j)[:3], np.argsort([3, 1, 2]), np.where(edges.j < 0)[0], np.dot([1, 2], [3, 4]))
result = edges[["x"]].assign(bin=np.digitize(edges.x, [0, 1.5]), hit=np.isin(edges.j, [2, 0]), whole=np.nan_to_num(edges.x))
