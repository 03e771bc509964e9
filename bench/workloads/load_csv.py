"""Load a CSV file into the table `history`.

usage: load_csv.py INPUT.csv
"""

import os
import sys

import pandas as pd

print(pd.read_csv(sys.argv[1]).to_sql("history", os.environ["DB_URL"], index=False), "rows loaded")
