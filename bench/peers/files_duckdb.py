"""tickets.py and trips.py as hand-written DuckDB SQL. Prints its seconds, imports aside.

usage: files_duckdb.py tickets|trips INPUT OUTPUT.parquet
"""

import sys
import time

import duckdb
from pandas.tseries.holiday import USFederalHolidayCalendar

job, source, target = sys.argv[1:]
days = USFederalHolidayCalendar().holidays(start="2016-01-01", end="2020-12-31")
holidays = ", ".join(f"DATE '{day.date()}'" for day in days)
started = time.perf_counter()
if job == "tickets":
    dates_as_text = "auto_type_candidates = ['BIGINT', 'DOUBLE', 'VARCHAR']"
    scan = f"'{source}'" if source.endswith(".parquet") else f"read_csv('{source}', {dates_as_text})"
    query = f"""
        SELECT *,
               100 * "Summons Number" / sum("Summons Number") OVER (PARTITION BY "Violation Code") AS "Percent of Code"
        FROM (SELECT "Issue Date", coalesce("Violation County", 'unknown') AS "Violation County",
                     "Violation Precinct", "Violation Code", count("Summons Number") AS "Summons Number"
              FROM {scan} WHERE "Violation Code" <> 36 GROUP BY ALL)
        ORDER BY 1, 2, 3, 4"""
else:
    query = f"""
        SELECT passenger_count::TINYINT AS passenger_count, trip_distance::FLOAT AS trip_distance,
               pulocationid::SMALLINT AS pulocationid, dolocationid::SMALLINT AS dolocationid,
               year(pickup)::SMALLINT AS year, month(pickup)::TINYINT AS month,
               (isodow(pickup) - 1)::TINYINT AS weekday, hour(pickup)::TINYINT AS pickup_hour,
               hour(dropoff)::TINYINT AS dropoff_hour, list_contains([{holidays}], pickup::DATE) AS holiday
        FROM (SELECT passenger_count, trip_distance, pulocationid, dolocationid,
                     coalesce(pickup_datetime, tpep_pickup_datetime) AS pickup,
                     coalesce(dropoff_datetime, tpep_dropoff_datetime) AS dropoff
              FROM read_csv('{source}/*.csv', union_by_name = true))
        WHERE COLUMNS(*) IS NOT NULL"""
duckdb.connect().execute(f"COPY ({query}) TO '{target}'")
print(f"{time.perf_counter() - started:.3f} s")
