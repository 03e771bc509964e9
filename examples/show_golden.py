"""Show the table that loans.py wrote."""

import os

import pandas as pd
from sqlalchemy import create_engine

golden = pd.read_sql("golden", create_engine(os.environ["DB_URL"]))
print(golden.head().to_string(index=False))
print("{} rows, {} columns".format(len(golden), len(golden.columns)))
