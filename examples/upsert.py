"""Keep one row for each customer in the warehouse, however often this runs.

SOURCE_URL is the shop's database, which adds up the orders, and DB_URL the warehouse.
"""

import os

import downframe
import pandas as pd

orders = pd.read_sql("orders", os.environ["SOURCE_URL"])
customers = orders.groupby("customer", as_index=False).agg(
    orders=("id", "count"), cents=("cents", "sum"), latest=("placed", "max")
)
print(downframe.upsert(customers, "customers", os.environ["DB_URL"], keys=["customer"]), "customers are up to date")
