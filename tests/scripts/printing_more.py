# Printing: wide and long frames, every dtype, indexes, arrays and options.

# %% wide_frame_fits_the_terminal
print(loans.drop(columns=["member_id", "mths_since_last_delinq"]))
print(orders.drop(columns="customer_id").head(3))
print(customers.drop(columns="age").tail(4))

# %% wide_frame_wraps_once_columns_are_unlimited
df = orders.drop(columns="customer_id")
pd.set_option("display.max_columns", None)
print(df.head(3))
pd.set_option("display.width", 200)
print(df.head(2))
pd.options.display.max_columns = 4
print(df)

# %% awkward_values
print(edges[["id", "x", "s"]])
print(edges.x)
print(edges.s)
print(edges.flag.head(6))

# %% float_notations
print(pd.DataFrame({"a": [1e-9, 1.0], "b": [123456789.125, 2.0], "c": [1e6, np.nan], "d": [np.inf, -1.5]}))
print(pd.Series([np.nan, np.nan]))
print(pd.Series([1e20, 1.0], name=("a", 1)))
print(pd.Series([0.1, -2.25], index=[1.5, np.nan]))

# %% long_text_is_cut
df = pd.DataFrame({"text": ["x" * 70, "a\tb\nc", None], "n": [1, -2, 3]})
print(df)
print(df.text)
print(df.to_string())

# %% long_series
print(orders.price)
print(orders.status[orders.price > 20])
print(orders.set_index("id").quantity)

# %% long_frame_with_named_levels
print(orders.set_index(["status", "channel"]).sort_index()[["id", "price"]])
print(orders.set_index(["status", "id"]).price)
print(orders.groupby(["status", "channel"], dropna=False).size().head(5))

# %% column_levels
summary = orders.groupby("channel").agg({"price": ["min", "max"], "id": ["count"]})
print(summary)
print(summary.to_csv())
print(summary.to_csv(index=False))
print(summary.columns)

# %% named_column_axis
table = orders.pivot_table(index="status", columns="channel", values="price", aggfunc="max")
print(table)
print(table.to_string(index_names=False))

# %% numbers_as_column_labels
print(pd.DataFrame([[1, "a", 2.5], [-10, "bcd", 3]]))
print(pd.DataFrame({5: [1], 100: ["x"]}))

# %% times
df = pd.DataFrame({"day": pd.to_datetime(["2024-01-01", None]), "at": pd.to_datetime(["2024-01-01 10:00:00.5", "2024-03-01 00:00:00.0"])})
df["gap"] = df["at"] - df["day"]
df["days"] = pd.to_timedelta([1, 20], unit="D")
print(df)
print(df.to_csv())
print(df.set_index("day")["at"])

# %% frequency_in_the_footer
days = pd.date_range("2024-01-30", periods=7, freq="D")
print(pd.Series(range(7), index=days, name="n"))
print(days)

# %% masked_columns
df = pd.DataFrame({"i": [1, None, -3], "f": [1.5, None, 2.25], "b": [True, None, False], "s": ["a", None, "b"]})
df = df.astype({"i": "Int64", "f": "Float64", "b": "boolean", "s": "string"})
print(df)
print(df.i)
print(df.to_dict("records"))

# %% categories
print(orders.status.astype("category").head(3))
print(pd.Series(pd.Categorical(list("abcdefghijk"), ordered=True)).head(2))
print(orders.channel.astype("category").unique())

# %% bins
print(pd.cut(orders.price, [0, 10, 100, 1000]).head(3))
print(pd.cut(orders.price, [0, 10, 100, 1000]).value_counts())

# %% lists_and_mixed_objects
print(pd.Series([["a", "b"], [], ["c"]]))
print(pd.Series([1, "a", 2.5, True]))
print(customers[["id", "name", "credit"]].iloc[0])

# %% empty_things
print(orders.price[orders.price < 0])
print(orders[[]].head(3))
print(pd.DataFrame())
print(orders[orders.id < 0].to_string())

# %% indexes
print(orders.columns)
print(loans.columns)
print(orders.index)
print(orders[orders.price > 100].index)
print(orders.head(4).index)
print(orders.set_index("id").index)
print(orders.groupby("status").size().index)
print(orders.groupby(["channel", "status"]).size().head(4).index)
print(pd.Index([1.5, 2.0]), pd.Index(["a"], name="k"))

# %% arrays
print(orders.id.head(30).values)
print(repr(orders.price.head(20).to_numpy()))
print(np.array([1e-5, 1.0, np.nan]), np.array([True, False]), np.array([0.1 + 0.2, 100.0]))
print(repr(orders[["id", "price"]].head(3).values))
print(np.arange(2000), repr(np.arange(2000)))
np.set_printoptions(precision=2, suppress=True)
print(np.array([1e-5, 1234.5678]))

# %% unique_text
print(orders.status.unique())
print(customers.name.unique())

# %% to_string_options
df = orders[["id", "status", "price"]].head(12)
print(df.to_string(max_rows=4, show_dimensions=True))
print(df.head(2).to_string(header=False, float_format="%.1f"))
print(df.head(2).to_string(header=["a", "b", "c"], col_space=9, justify="left"))
print(df.head(2).to_string(formatters={"price": "${:,.2f}".format, "status": str.upper}, index=False))
print(edges.x.head(8).to_string(index=False, na_rep="-"))
print(df.set_index("status").price.head(3).to_string(name=True, dtype=True, length=True))

# %% option_context_restores
with pd.option_context("display.max_rows", None, "display.precision", 1):
    print(orders[["price"]].head(62).tail(61).mul(1.234).to_string() == str(orders[["price"]].head(62).tail(61).mul(1.234)))
    print(pd.get_option("display.precision"))
print(pd.options.display.max_rows, pd.get_option("display.precision"))

# %% info_forms
orders[orders.price > 50][["id", "price", "ordered_at"]].info(memory_usage=False)
print()
customers.set_index("name")[["id", "signup"]].info(memory_usage=False, verbose=False)
print()
customers.credit.info(memory_usage=False)
print()
products.info(show_counts=False, memory_usage=False)

# %% arrays_of_text_and_times
print(orders.status.head(12).to_numpy(), repr(orders.channel.head(12).to_numpy()))
print(orders.status.head(2).values)
print(repr(orders.shipped_at.head(8).values))
print(orders.ordered_at.head(4).unique())
