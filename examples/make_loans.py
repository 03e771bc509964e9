"""Make a small synthetic table `accepted` in DuckDB, for loans.py to work on."""

import os

from sqlalchemy import create_engine, text

LOANS = """
CREATE OR REPLACE TABLE accepted AS
SELECT i AS id,
       25.0::DOUBLE * (40 + hash(i, 'amount') % 1560) AS loan_amnt,
       chr(65 + (hash(i, 'grade') % 5)::INTEGER) AS grade,
       round(exp(10 + (hash(i, 'income') % 2000) / 1000), -2) AS annual_inc,
       ['Fully Paid', 'Charged Off', 'Current'][1 + (hash(i, 'status') % 3)::INTEGER] AS loan_status,
       CASE WHEN hash(i, 'hardship') % 10 = 0 THEN 'medical' END AS hardship_reason
FROM range(1, 100001) AS numbers(i)
"""

con = create_engine(os.environ["DB_URL"])
with con.begin() as c:
    c.execute(text(LOANS))
