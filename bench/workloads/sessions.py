"""Cut each visitor's events into sessions at pauses of over half an hour, and summarise each session."""

import os

import pandas as pd
from sqlalchemy import create_engine

con = create_engine(os.environ["DB_URL"])
events = pd.read_sql("events", con).sort_values(["user_id", "seen_at"])

pause = events.groupby("user_id").seen_at.diff()
events["starts"] = pause.isna() | (pause > pd.Timedelta(minutes=30))
events["session"] = events.groupby("user_id").starts.cumsum()
sessions = events.groupby(["user_id", "session"], as_index=False).agg(
    began=("seen_at", "min"), ended=("seen_at", "max"), events=("event_id", "count"), spent=("amount", "sum")
)
sessions.to_sql("sessions", con, if_exists="replace", index=False, chunksize=10_000)
