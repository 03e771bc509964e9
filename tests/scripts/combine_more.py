# Merging, concatenating and reshaping, at their edges.

# %% merges_that_leave_gaps_show_floats
left = pd.DataFrame({"k": [1, 2, 3], "a": [10, 20, 30], "t": [True, False, True]})
right = pd.DataFrame({"k": [3, 4, 1], "b": [7, 8, 9]})
for how in ["inner", "left", "right", "outer", "left_anti", "right_anti"]:
    print(left.merge(right, on="k", how=how))

# %% merges_with_indexes
left = pd.DataFrame({"k": ["b", "a", "z"], "a": [1, 2, 3]}, index=[7, 8, 9])
right = pd.DataFrame({"b": [5, 6, 7]}, index=pd.Index(["a", "b", "y"], name="key"))
for how in ["inner", "left", "outer"]:
    print(left.merge(right, left_on="k", right_index=True, how=how))
print(right.merge(left, left_index=True, right_on="k"))
print(left.rename(columns={"k": "key"}).merge(right, on="key"))
print(left.set_index("k").join(right, how="outer"))

# %% join_with_a_shared_level
counts = repeats.drop_duplicates(["k", "n"]).set_index(["k", "n"])
result = counts.join(pd.DataFrame({"w": [1.5, 2.5]}, index=pd.Index(["a", "b"], name="k"))).reset_index()

# %% join_of_clashing_columns raises
result = edges.join(edges)

# %% concat_of_mixed_kinds
print(pd.concat([edges.j.head(2), edges.s.head(2)], ignore_index=True))
print(pd.concat([edges[["j"]].head(2), edges[["x"]].head(1)]))
print(pd.concat([edges.j.head(2), edges.x.head(3)], axis=1, keys=["a", "b"]))
print(pd.concat({"l": edges[["j"]].head(2), "r": edges[["j", "x"]].head(2)}, axis=1))
print(pd.concat([None, edges[["x", "id"]].head(1), edges[["j"]].head(1)], sort=True))

# %% concat_of_differently_sorted_parts
result = pd.concat([edges.sort_values("s").head(3), edges.sort_values(["x", "id"], ascending=False).head(3), edges.tail(2)])[["id"]].reset_index()

# %% merge_asof_nearest
left = pd.DataFrame({"t": [1, 5, 10, 12], "a": list("wxyz")})
right = pd.DataFrame({"t": [2, 3, 3, 7, 13], "b": [1, 2, 3, 4, 5]})
for direction in ["backward", "forward", "nearest"]:
    print(pd.merge_asof(left, right, on="t", direction=direction).b.tolist())

# %% stacking_two_levels
wide = repeats.drop_duplicates(["k", "n"]).assign(w=1).set_index(["k", "n"]).unstack()
print(wide.columns.tolist())
print(wide.stack().head(6))
print(edges[["id", "j"]].head(2).unstack())

# %% melt_of_mixed_columns
result = customers.head(2).melt(id_vars="id", value_vars=["name", "active", "credit"])

# %% pivot_table_forms
print(orders.pivot_table(index="status", values=["quantity", "price"], aggfunc="max"))
print(orders.pivot_table(index="status", columns="channel", values="quantity", aggfunc=["min", "max"]))
print(orders.pivot_table(index="status", columns="channel", aggfunc="size"))
print(orders.pivot_table(columns="status", values="quantity", aggfunc="sum"))
print(orders.pivot_table(index=["status", "channel"], values="quantity", aggfunc="sum", margins=True).tail(3))
print(orders.pivot_table(index="status", columns="channel", values="quantity", aggfunc="sum", fill_value=0, margins=True))

# %% pivot_table_of_two_column_keys
result = customers.pivot_table(index="country", columns=["segment", "active"], values="id", aggfunc="count")

# %% pivot_table_keeps_the_order_of_categories
df = orders.assign(size=pd.cut(orders.quantity, [0, 3, 6, 9], labels=["small", "medium", "large"]))
print(df.pivot_table(index="status", columns="size", values="id", aggfunc="count"))
print(pd.crosstab(df["size"], df.status))

# %% crosstab_normalized_with_margins
for how in ["index", "columns", True]:
    print(pd.crosstab(orders.status, orders.channel, normalize=how, margins=True).round(3))

# %% transposing_mixed_columns
print(customers[["id", "name"]].head(2).T)

# %% exploding_literal_lists
print(pd.DataFrame({"k": ["a", "b"], "v": [[1, 2], [3]]}).explode("v").v.tolist())
print(edges.loc[edges.index.repeat(2), "id"].head(5).tolist())

# %% dummies_of_a_series
print(pd.get_dummies(repeats.n, prefix="n", dtype=int).head(3))
print(pd.get_dummies(repeats.k).columns.tolist())

# %% dummies_of_too_many_values refused
result = pd.get_dummies(pd.DataFrame({"id": range(20000)}), columns=["id"])
