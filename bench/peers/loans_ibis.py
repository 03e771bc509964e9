"""loans.py rewritten for Ibis. Prints its seconds, imports aside."""

import os
import time

import ibis
import ibis.backends.duckdb
import ibis.backends.postgres

url = os.environ["DB_URL"].replace("+psycopg", "")
started = time.perf_counter()
con = ibis.duckdb.connect(url.removeprefix("duckdb:///")) if url.startswith("duckdb") else ibis.connect(url)
loans = con.table("accepted")
loans = loans.filter(loans.loan_status.isin(["Fully Paid", "Charged Off"]))

present = (
    loans.aggregate(total=loans.count(), **{name: loans[name].count() for name in loans.columns}).execute().iloc[0]
)
loans = loans.select([name for name in loans.columns if present[name] * 2 > present["total"]])
bounds = loans.aggregate(low=loans.annual_inc.quantile(0.05), high=loans.annual_inc.quantile(0.95)).execute().iloc[0]
kept = loans.filter(loans.annual_inc > bounds["low"], loans.annual_inc < bounds["high"])
print(present["total"] - kept.count().execute(), "outliers removed")

grades = sorted(kept.select("grade").distinct().execute()["grade"].dropna())
golden = kept.mutate(**{f"grade_{grade}": (kept.grade == grade).fill_null(False) for grade in grades}).drop("grade")
con.create_table("golden", golden, overwrite=True)
con.disconnect()
print(f"{time.perf_counter() - started:.3f} s")
