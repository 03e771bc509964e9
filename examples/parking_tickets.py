"""Load a file of parking tickets into the database at DB_URL, and publish a summary by month and borough.

usage: downframe run --atomic parking_tickets.py TICKETS.csv
"""

import os
import sys

import pandas as pd
from sqlalchemy import create_engine

FINES = {14: 115, 21: 65, 36: 50, 38: 35}
BOROUGHS = {"NY": "Manhattan", "K": "Brooklyn", "Q": "Queens", "BX": "Bronx"}

con = create_engine(os.environ["DB_URL"])

tickets = pd.read_csv(sys.argv[1], usecols=["Summons Number", "Issue Date", "Violation Code", "Violation County"])
tickets.columns = ["summons", "issued", "code", "county"]
tickets["issued"] = pd.to_datetime(tickets["issued"], format="%m/%d/%Y")
tickets.drop_duplicates("summons").to_sql("tickets", con, if_exists="replace", index=False)

tickets = pd.read_sql("tickets", con)
tickets["borough"] = tickets["county"].map(BOROUGHS).fillna("unknown")
tickets["month"] = tickets["issued"].dt.month
tickets["fine"] = tickets["code"].map(FINES)
summary = tickets.groupby(["month", "borough"], as_index=False).agg(tickets=("summons", "count"), fines=("fine", "sum"))
summary.to_sql("tickets_by_month", con, if_exists="delete_rows", index=False)
print(len(tickets), "tickets, in", len(summary), "groups")
