"""Keep each visitor's latest event."""

import os

import pandas as pd
from sqlalchemy import create_engine

con = create_engine(os.environ["DB_URL"])
events = pd.read_sql("events", con)

latest = events.sort_values("seen_at").drop_duplicates("user_id", keep="last")
latest.to_sql("latest", con, if_exists="replace", index=False, chunksize=10_000)
