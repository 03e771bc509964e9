"""Prepare order lines for a model, as loans.py does loans: pipeline.py SCHEMA"""

import os
import sys

import pandas as pd
from sqlalchemy import create_engine

con = create_engine(os.environ["DB_URL"])
lines = pd.read_sql_table("lineitem", con, schema=sys.argv[1])
lines = lines[lines.l_returnflag.isin(["A", "R"])]

percent_null = lines.isnull().sum() / lines.shape[0] * 100
lines = lines[lines.columns[(percent_null < 50).values]]

low = lines.l_extendedprice.quantile(0.05)
high = lines.l_extendedprice.quantile(0.95)
kept = lines[(lines.l_extendedprice > low) & (lines.l_extendedprice < high)]
print("{} outliers removed".format(lines.shape[0] - kept.shape[0]))

golden = pd.get_dummies(kept, columns=["l_shipmode"])
golden.to_sql("golden", con, if_exists="replace", index=False)
