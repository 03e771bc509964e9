"""Load monthly files of taxi trips, whose headers drift, into the database at DB_URL. A month may be loaded again.

usage: downframe run taxi_trips.py MONTH.csv...
"""

import os
import sys

import pandas as pd
from sqlalchemy import create_engine, inspect, text

con = create_engine(os.environ["DB_URL"])

for path in sys.argv[1:]:
    trips = pd.read_csv(path)
    trips.columns = [name.lower().removeprefix("tpep_") for name in trips.columns]
    pickup = pd.to_datetime(trips["pickup_datetime"])
    minutes = (pd.to_datetime(trips["dropoff_datetime"]) - pickup).dt.total_seconds() / 60
    trips = trips[["trip_distance", "fare_amount"]].assign(
        pickup=pickup, minutes=minutes, weekend=pickup.dt.dayofweek >= 5, file=os.path.basename(path)
    )
    trips = trips[(trips["minutes"] > 0) & (trips["fare_amount"] > 0)]
    with con.begin() as transaction:
        if inspect(transaction).has_table("trips"):
            transaction.execute(text("DELETE FROM trips WHERE file = :file"), {"file": os.path.basename(path)})
        trips.to_sql("trips", transaction, if_exists="append", index=False)

trips = pd.read_sql("trips", con)
print(len(trips), "trips,", trips["weekend"].sum(), "of them at weekends")
