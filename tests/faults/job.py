"""The write that the fault test interrupts. Each kind gives the same tables however often it is run."""

import os
import sys

import downframe
import pandas as pd
from sqlalchemy import create_engine

con = create_engine(os.environ["DB_URL"])
rows = pd.read_sql("source", os.environ["SOURCE_URL"])
kind = sys.argv[1]
if kind == "append":
    rows[rows.id > pd.read_sql("target", con).id.max()].to_sql("target", con, if_exists="append", index=False)
elif kind == "upsert":
    downframe.upsert(rows, "target", con, keys=["id"])
elif kind == "atomic":
    rows.to_sql("target", con, if_exists="replace", index=False)
    downframe.upsert(rows, "sibling", con, keys=["id"])
else:
    rows.to_sql("target", con, if_exists=kind, index=False)
