"""Append the orders that the warehouse lacks, and check that the two databases agree.

It may be killed at any moment and run again. SOURCE_URL is the shop's database, and DB_URL the warehouse.
"""

import os

import pandas as pd
from sqlalchemy import create_engine, inspect

shop = create_engine(os.environ["SOURCE_URL"])
warehouse = create_engine(os.environ["DB_URL"])

orders = pd.read_sql("orders", shop)
newest = pd.read_sql("order_history", warehouse)["id"].max() if inspect(warehouse).has_table("order_history") else 0
fresh = orders[orders["id"] > newest]

# A failed check rolls the load back.
with warehouse.begin() as transaction:
    fresh.to_sql("order_history", transaction, if_exists="append", index=False)
    history = pd.read_sql("order_history", transaction)
    assert len(history) == len(orders), "the counts of rows differ"
    assert history["cents"].sum() == orders["cents"].sum(), "the totals differ"
print(len(fresh), "orders loaded")
