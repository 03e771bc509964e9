"""Join sales to their products and stores, and report revenue by region and category."""

import os

import pandas as pd
from sqlalchemy import create_engine

con = create_engine(os.environ["DB_URL"])
sales = pd.read_sql("sales", con)
products = pd.read_sql("products", con)
stores = pd.read_sql("stores", con)

df = sales.merge(products, on="product_id").merge(stores, on="store_id")
df = df[(df.category != "gift cards") & (df.quantity > 0)]
df["revenue"] = df.quantity * df.price * (1 - df.discount.fillna(0))
report = df.groupby(["region", "category"], as_index=False).agg(
    revenue=("revenue", "sum"), sales=("sale_id", "count"), mean_price=("price", "mean")
)
report.to_sql("report", con, if_exists="replace", index=False)
