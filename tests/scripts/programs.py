# %% parts_of_a_split_are_objects
first = customers.name.str.split().str[0]
print(first.head(3), first.unique()[:2], first.str.lower().dtype, first.apply(lambda s: s + "!").dtype)
print(first.dtype == object, pd.api.types.is_string_dtype(first), pd.concat([first, customers.name]).dtype)
print(customers.groupby(first).size().index.dtype, first.value_counts().reset_index().dtypes)
print(customers.assign(first=first).select_dtypes("str").columns.tolist())
