"""Copy TPC-H's tables from one database to another: copy.py SOURCE_URL TARGET_URL"""

import sys

import pandas as pd
from sqlalchemy import create_engine

source, target = create_engine(sys.argv[1]), create_engine(sys.argv[2])
for name in ["region", "nation", "supplier", "customer", "part", "partsupp", "orders", "lineitem"]:
    pd.read_sql_table(name, source).to_sql(name, target, if_exists="replace", index=False)
