# Awkward corners of reductions and groupby.

# %% reductions_of_times
wait = orders.shipped_at - orders.ordered_at
print(wait.sum(), wait.median(), wait.min(), orders.ordered_at.median(), orders.shipped_at.quantile(0.5, interpolation="lower"), sep=",")
print(customers.signup.min(), wait.idxmax(), sep=",")

# %% reductions_of_text_and_categories
grade = loans.grade.astype(pd.CategoricalDtype(list("GFEDCBA"), ordered=True))
print(repeats.k.sum(), grade.min(), grade.max(), edges.s.any(), edges.s.all(), sep=",")

# %% mean_of_text raises
print(customers.mean())

# %% minimum_of_unordered_categories raises
print(orders.status.astype("category").min())

# %% opposite_infinities_have_no_sum
s = pd.Series([np.inf, 1.0, -np.inf])
print(s.sum(), s.iloc[:2].sum(), s.iloc[:0].sum(), s.iloc[:0].prod(), sep=",")

# %% shape_of_constants_and_few_rows
print(pd.Series([0.1] * 5).skew(), pd.Series([0.1] * 5).kurt(), pd.Series([1, 2]).skew(), pd.Series([3.0]).std(ddof=0), sep=",")

# %% both_axes
df = edges[["i", "j"]]
print(int(df.sum(axis=None)), df.mean(axis=None), edges.isna().any(axis=None), int(df.max(axis=None)), sep=",")

# %% along_rows_as_groups
df = edges[["i", "j", "x"]]
result = pd.DataFrame({"median": df.median(axis=1), "distinct": df.nunique(axis=1), "std": df.std(axis=1), "q": df.quantile(0.25, axis=1), "prod": df.prod(axis=1, min_count=3)})

# %% along_rows_of_unlike_types raises
result = customers[["name", "age"]].sum(axis=1)

# %% idxmax_of_nothing raises
print(vacant.amount.idxmax())

# %% idxmax_of_a_group_of_missing raises
result = repeats.assign(v=repeats.v.where(repeats.k != "a")).groupby("k").v.idxmax()

# %% idxmax_under_two_levels
print(*orders.groupby(["status", "channel"]).price.sum().idxmax())

# %% frame_quantiles
result = customers[["age", "credit"]].quantile([0.1, 0.9]).reset_index()
print(customers[["age", "credit"]].quantile(0.5).name)

# %% numpy_keeps_missing_values
x = edges.x.values
print(np.mean(x), np.nanmean(x), np.median(edges.x), np.nanpercentile(x, 30), x.argmax(), np.nanargmax(x), np.count_nonzero(x), np.ptp(edges.j), sep=",")
print(*np.percentile(edges.j, [10, 50]), np.mean([1, 2, 4]), np.var([1, 2, 4], ddof=1), np.corrcoef(orders.price, orders.quantity)[0, 1], sep=",")

# %% agg_of_frames_and_series
print(orders.price.agg(["min", "max", "count"]).to_csv(), end="")
print(orders.agg({"price": "max", "quantity": "sum"}).to_csv(), end="")
print(orders.quantity.agg(top="max", n="size").to_csv(), end="")
print(orders.price.agg(max), orders.price.agg(lambda s: s.max() - s.min()), sep=",")
result = orders.agg(low=("price", "min"), units=("quantity", "sum")).reset_index()

# %% agg_along_rows
result = edges[["i", "j"]].agg(["sum", "max"], axis=1)

# %% describe_everything
result = customers[["age", "country", "active"]].describe(include="all").reset_index()

# %% describe_percentile_labels
result = orders.price.describe(percentiles=[0.999, 0.025, 0.333]).reset_index()

# %% describe_groups_of_a_frame
stats = orders.groupby("status")[["price", "quantity"]].describe()
stats.columns = ["_".join(pair) for pair in stats.columns]
result = stats.reset_index()

# %% rank_correlation_and_covariance
print(customers[["age", "credit"]].corr(method="spearman").iloc[0, 1], customers.age.cov(customers.credit, ddof=0), readings.value.autocorr(), sep=",")
print(orders[["price", "discount"]].corrwith(orders.quantity).to_csv(), end="")
result = orders[["price", "quantity", "discount"]].cov().reset_index()

# %% correlation_in_each_group
result = orders.groupby("status")[["price", "quantity"]].corr().reset_index()

# %% factorize
codes, uniques = pd.factorize(customers.country)
print(list(uniques), customers.country.factorize(sort=True)[0].tolist())
result = customers[["id"]].assign(code=codes)

# %% modes_of_a_frame
result = repeats[["k", "n"]].mode()

# %% value_counts_of_categories_and_bins
status = orders.status.astype(pd.CategoricalDtype(["lost", "open", "paid", "shipped"]))
print(status.value_counts(dropna=False).to_csv(), end="")
print(orders.channel.value_counts(ascending=True).to_csv(), orders.channel.value_counts(sort=False).to_csv(), end="")
result = orders.quantity.value_counts(bins=[0, 3, 6], normalize=True).reset_index()

# %% value_counts_of_rows_by_frequency
result = orders[["status", "channel"]].value_counts(dropna=False).reset_index()

# %% value_counts_in_unsorted_groups
result = orders.groupby("status", sort=False, as_index=False)[["channel"]].value_counts()

# %% keys_of_every_kind
print(edges.groupby(edges.id % 3).j.sum().to_csv(), end="")
print(edges.groupby(lambda i: i // 5).j.sum().to_csv(), end="")
print(edges.head(4).groupby(["p", "q", "p", "q"]).j.sum().to_csv(), end="")
print(edges.head(4).groupby({0: "a", 1: "b", 3: "a"}).j.sum().to_csv(), end="")
print(edges.set_index("flag").groupby(level=0).j.max().to_csv(), end="")
result = repeats.groupby(repeats.k).sum().reset_index()

# %% unknown_key raises
result = orders.groupby(["status", "chanel"]).size()

# %% unknown_aggregation raises
result = orders.groupby("status").agg({"price": "average"})

# %% key_that_is_also_aggregated
result = orders.groupby("status", as_index=False).agg({"status": "count", "price": "max"})

# %% unobserved_combinations
orders["status"] = pd.Categorical(orders.status, ["lost", "open", "paid"])
result = orders.groupby(["status", "channel"], observed=False).agg(n=("id", "size"), top=("price", "max"), units=("quantity", "sum"), spread=("price", lambda s: s.max() - s.min())).reset_index()

# %% lambdas_are_numbered
stats = orders.groupby("status").price.agg([lambda s: s.quantile(0.1), "mean", lambda s: s.quantile(0.9)])
result = stats.reset_index()

# %% builtins_meet_missing_values
result = repeats.groupby("k").v.agg([sum, max, min, np.std, np.median]).reset_index()

# %% branches_in_an_aggregation
result = customers.groupby("country").credit.agg(lambda s: s.max() if len(s) > 5 else -1).reset_index()

# %% commonest_in_each_group
result = orders.groupby("status").agg(
    usual=("channel", lambda s: s.value_counts().idxmax()),
    first=("channel", lambda s: s.value_counts().index[0]),
    kinds=("quantity", lambda s: len(set(s))),
    web=("channel", lambda s: "web" in s.tolist()),
    mode=("quantity", lambda s: s.mode()[0]),
).reset_index()

# %% joining_missing_text raises
result = customers.groupby("segment").country.agg(", ".join).reset_index()

# %% weighted_average_in_each_group
result = orders.groupby("status").apply(lambda g: np.average(g.price, weights=g.quantity)).reset_index()

# %% apply_keeps_the_top_rows
result = orders.groupby("channel").apply(lambda g: g.nlargest(2, "price"))[["id", "price"]].reset_index()

# %% apply_without_keys
orders["share"] = orders.groupby("status", group_keys=False).apply(lambda g: g.price / g.price.sum())
result = orders[["id", "share"]].head(8)

# %% apply_changes_its_group
def centre(g):
    g["gap"] = g.price - g.price.mean()
    return g[g.gap > 200]


result = orders.groupby("status").apply(centre)[["id", "gap"]].reset_index()

# %% apply_with_alike_labels
result = orders.groupby("status").apply(lambda g: g.groupby(g.quantity > 4).price.sum()).reset_index()

# %% apply_on_a_series
result = orders.groupby("status").price.apply(lambda s: pd.Series({"low": s.min(), "high": s.max()})).reset_index()

# %% apply_reduces_a_reduction
result = orders.groupby("status").apply(lambda g: g[["price", "quantity"]].max().sum()).reset_index()

# %% apply_knows_the_name
result = orders.groupby("status").apply(lambda g: g.price.max() if g.name == "open" else 0.0).reset_index()

# %% untraceable_aggregation local
def longest_rise(s):
    best = run = 0
    previous = None
    for value in s:
        run = run + 1 if previous is not None and value > previous else 0
        best, previous = max(best, run), value
    return best


by_channel = orders.groupby("channel")
print(by_channel.price.agg(longest_rise).to_csv(), end="")
print(by_channel.filter(lambda g: longest_rise(g.price) > 3).channel.nunique())
result = orders[["id"]].assign(rise=by_channel.price.transform(lambda s: [longest_rise(s)] * len(s))).head(8)

# %% untraceable_apply local
def ends(g):
    ids = [i for i in g.id]
    return pd.DataFrame({"id": [ids[0], ids[-1]]})


by_status = orders.groupby("status")
print(by_status.apply(lambda g: pd.Series({"n": len([x for x in g.id if x % 2]), "m": 1})).to_csv(), end="")
result = by_status.apply(ends).reset_index()

# %% transform_by_name_and_branch
by_key = repeats.groupby("k")
result = repeats.assign(q=by_key.v.transform("quantile", 0.25), total=by_key.v.transform("cumsum"), filled=by_key.v.transform(lambda s: s.fillna(s.median()) if s.count() else s.fillna(-1)))

# %% transform_of_a_frame
result = orders.groupby("channel")[["price", "quantity"]].transform(lambda c: c - c.min()).head(8)

# %% rows_from_either_end
by_country = customers.groupby("country")
print(by_country.head(-5).id.tolist(), by_country.tail(-5).id.tolist(), by_country.id.nth([0, -1]).tolist(), len(by_country))
result = customers[["id"]].assign(group=customers.groupby(["country", "active"], sort=False).ngroup(ascending=False)).head(10)

# %% names_of_groups
print([name for name, _ in repeats.groupby(["k"])], list(repeats.groupby("k").groups), len(repeats.groupby(["k", "n"]).get_group(("b", 1))))

# %% absent_group raises
result = repeats.groupby("k").get_group("zz")

# %% open_high_low_close
result = readings.groupby("sensor").value.ohlc().reset_index()

# %% grouper_fills_empty_bins
result = orders.head(12).groupby(pd.Grouper(key="ordered_at", freq="ME")).agg(n=("id", "size"), first=("id", "first"), price=("price", "mean")).reset_index()

# %% dtypes_of_results
kinds = products.assign(n=products.id.astype("Int64"), heavy=products.weight > 3).groupby("category")[["id", "n", "heavy", "weight"]]
for result in [kinds.sum(), kinds.mean(), kinds.max(), kinds.count(), kinds.first(), kinds.any(), kinds.nunique()]:
    print(*result.dtypes)
result = kinds.sum(min_count=3).reset_index()

# %% nothing_to_reduce
print(vacant.count().tolist(), vacant[["id", "amount"]].max().tolist(), vacant.kind.value_counts().shape, vacant.kind.mode().shape, len(vacant.kind.unique()))
print(vacant.groupby("kind").amount.quantile([0.5]).shape, vacant.groupby("kind").amount.transform("sum").shape, customers[["name"]].sum(numeric_only=True).shape)
result = vacant.amount.describe().reset_index()

# %% constant_key
result = orders.assign(everything=1).groupby("everything").agg(n=("id", "size"), next=("quantity", lambda s: s.max() + 1)).reset_index()

# %% key_read_inside_the_function
result = orders.groupby("quantity").quantity.agg(lambda s: (s * 2).sum()).rename("doubled").reset_index()

# %% tuple_columns_aggregated_again
stats = orders.groupby(["status", "channel"]).agg({"price": ["min", "max"]})
again = stats.groupby(level="status").max()
again.columns = ["_".join(pair) for pair in again.columns]
result = again.reset_index()

# %% top_of_each_group_by_level
totals = orders.groupby(["status", "product_id"]).quantity.sum()
result = totals.groupby(level=0, group_keys=False).nlargest(2).reset_index()

# %% shares_by_level
totals = orders.groupby(["status", "channel"]).quantity.sum()
result = totals.groupby(level=0, group_keys=False).apply(lambda s: 100 * s / s.sum()).reset_index()

# %% apply_picks_a_row
result = orders.groupby("status").apply(lambda g: g.loc[g.price.idxmax(), "id"]).reset_index()

# %% apply_returns_a_row
result = orders.groupby("status")[["id", "price", "channel"]].apply(lambda g: g.sort_values("price").iloc[-1]).reset_index()

# %% apply_describes
result = orders.groupby("status").price.apply(lambda s: s.describe()).reset_index()

# %% apply_trims_outliers
result = orders.groupby("status", group_keys=False).apply(lambda g: g[g.price > g.price.quantile(0.97)])[["id", "price"]].reset_index()

# %% transform_across_subsets
result = orders[["id"]].assign(
    above=orders.groupby("status").price.transform(lambda s: s[s > s.mean()].mean()),
    usual=orders.groupby("status").channel.transform(lambda s: s.fillna(s.mode()[0])),
    sign=orders.groupby("status").price.transform(lambda s: np.where(s > s.median(), 1, 0)),
).head(10)

# %% aggregation_reads_its_frame_by_label
result = orders.groupby("status").price.agg(lambda s: np.average(s, weights=orders.loc[s.index, "quantity"])).reset_index()

# %% aggregation_with_a_mask_of_the_whole
result = orders.groupby("status").price.agg(lambda s: s[orders.channel == "web"].sum()).reset_index()

# %% nested_groups_of_categories
orders["channel"] = orders.channel.astype(pd.CategoricalDtype(["web", "mail", "store", "phone"]))
result = orders.groupby("status").channel.value_counts().reset_index()

# %% distinct_values_of_each_group
result = repeats.groupby("k").n.unique().apply(len).reset_index()

# %% windows_in_each_group
result = readings.groupby("sensor").value.expanding().max().reset_index().tail(5)

# %% apply_returns_the_row_at_a_label
best = orders.groupby("status")[["id", "price"]].apply(lambda g: g.loc[g.price.idxmax()])
print(best.columns.name, orders.groupby("status").price.agg(lambda s: orders.loc[s.idxmin(), "id"]).tolist())
result = best.reset_index()

# %% apply_seeks_another_groups_label raises
result = orders.groupby("status").apply(lambda g: g.loc[g.price.idxmax() + 1, "id"])

# %% resample_in_each_group
result = orders.head(8).set_index("ordered_at").groupby("status").quantity.resample("QE").sum().reset_index()

# %% group_meets_the_whole_frame local
result = orders.groupby("status").apply(lambda g: len(orders[orders.price > g.price.mean()]) + orders.quantity.between(2, g.quantity.median()).sum()).reset_index()

# %% as_many_cells_as_rows
df = pd.DataFrame({"k": ["b", "a", "b"], "v": [1, 5, 4]})
result = df.groupby("k").v.quantile([0, 0.5, 1]).reset_index()

# %% shift_fills_rows_in_no_group
result = orders[["channel"]].assign(before=orders.groupby("channel").quantity.shift(fill_value=0)).head(8)

# %% unobserved_follow_in_order_of_appearance
df = pd.DataFrame({"j": [2, 2, 1, 1], "c": pd.Categorical(["x", "y", "x", "z"], ["z", "q", "y", "x"])})
print(df.groupby("j").c.value_counts().to_csv(), end="")
result = df.value_counts().reset_index()

# %% groups_correlate_with_a_series
result = orders.groupby("channel").price.corr(orders.quantity).reset_index()

# %% sums_meet_their_own_extremes
sums = orders.groupby(["status", "channel"], as_index=False).price.sum()
print(sums[sums.price == sums.price.max()].to_csv(), end="")
print(sums[sums.price >= sums.price.median()].to_csv(), end="")
print(sums.groupby("status").apply(lambda g: (g.price > g.price.min()).sum()).to_csv(), end="")
web = sums[sums.channel == "web"]
result = web[web.price < sums.price.max()].assign(best=sums.price.eq(sums.groupby("status").price.transform("max")))
