"""Make synthetic input for the examples: the table `orders` at SOURCE_URL, and three CSV files in the current folder.

usage: downframe run make_samples.py [ORDERS]
"""

import os
import sys

import pandas as pd

i = pd.Series(range(1, int(sys.argv[1]) + 1 if sys.argv[1:] else 2001))
placed = pd.Timestamp("2024-01-01") + pd.to_timedelta(i * 97, unit="min")
orders = pd.DataFrame({"id": i, "customer": i * i % 97, "cents": i * 7919 % 5000, "placed": placed, "refunded": i % 9 == 0})
orders.to_sql("orders", os.environ["SOURCE_URL"], if_exists="replace", index=False)

i = pd.Series(range(1000))
pd.DataFrame(
    {
        "Summons Number": 1_000_000 + i % 990,
        "Plate ID": "P" + (i * 31).astype(str),
        "Issue Date": (pd.Timestamp("2024-01-01") + pd.to_timedelta(i % 90, unit="D")).dt.strftime("%m/%d/%Y"),
        "Violation Code": (i % 4).map({0: 14, 1: 21, 2: 36, 3: 38}),
        "Violation County": (i % 7).map({0: "NY", 1: "NY", 2: "K", 3: "K", 4: "Q", 5: "BX"}),
    }
).to_csv("tickets.csv", index=False)

for month, pickup_name, dropoff_name in [
    ("2024-01", "Pickup_datetime", "Dropoff_datetime"),
    ("2024-02", "tpep_pickup_datetime", "tpep_dropoff_datetime"),
]:
    pickup = pd.Timestamp(month) + pd.to_timedelta(i * 40, unit="min")
    dropoff = pickup + pd.to_timedelta(i % 50, unit="min")
    trips = {pickup_name: pickup, dropoff_name: dropoff, "Trip_distance": i % 80 / 10, "Fare_amount": i % 45 - 1.5}
    pd.DataFrame(trips).to_csv(f"trips-{month}.csv", index=False)
