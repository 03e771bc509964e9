"""Mix pandas and SQL. The orders stay in the database at DB_URL, and the small frame of tiers is sent to them."""

import os

import downframe
import pandas as pd

orders = pd.read_sql("orders", os.environ["DB_URL"])
spent = orders[~orders["refunded"]].groupby("customer", as_index=False)["cents"].sum()
tiers = pd.DataFrame({"tier": ["bronze", "silver", "gold"], "low": [0, 105_000, 120_000], "high": [105_000, 120_000, None]})

# pandas has no join on a range.
ranked = downframe.sql(
    "SELECT tier, cents FROM spent JOIN tiers ON cents >= low AND (cents < high OR high IS NULL)",
    spent=spent,
    tiers=tiers,
)
print(ranked.groupby("tier").size().to_csv(header=False), end="")
