"""orders.py rewritten for Polars. Prints its seconds, imports aside.

usage: orders_polars.py JOB FOLDER OUTPUT
"""

import sys
import time

import polars as pl

job, folder, target = sys.argv[1:]
started = time.perf_counter()
orders = pl.scan_csv(f"{folder}/orders.csv").with_columns(total=pl.col("quantity") * pl.col("price"))
total = pl.col("total")
is_kept = pl.col("status") != "cancelled"
placed = pl.col("placed_at").str.to_datetime("%Y-%m-%d %H:%M:%S", cache=False)

if job == "groups":
    plan = (
        orders.group_by("customer_id")
        .agg(
            orders=pl.col("order_id").count(),
            spent=total.sum(),
            dearest=pl.col("price").max(),
            usual=pl.col("price").median(),
            products=pl.col("product").n_unique(),
        )
        .sort("customer_id")
    )
elif job == "join":
    plan = (
        orders.join(pl.scan_csv(f"{folder}/customers.csv"), on="customer_id", how="left")
        .group_by("segment", "city")
        .agg(spent=total.sum(), age=pl.col("age").mean())
        .sort("segment", "city")
    )
elif job == "sort":
    plan = orders.select("order_id", "city", "total").sort("city", "total", "order_id", descending=[False, True, False])
elif job == "text":
    email = pl.col("email").str.strip_chars().str.to_lowercase()
    plan = (
        orders.filter(~pl.col("product").str.contains("sample") & is_kept)
        .group_by(
            domain=email.str.split("@").list.get(1),
            size=pl.col("product").str.extract(r"(\d+) ml"),
            code=pl.col("city").str.to_uppercase().str.replace_all(" ", "", literal=True).str.slice(0, 6),
        )
        .agg(letters=email.str.len_chars().sum())
        .drop_nulls()
        .sort("domain", "size", "code")
    )
elif job == "dates":
    shipped = pl.col("shipped_on").str.to_date("%Y-%m-%d")
    plan = (
        orders.with_columns(placed=placed)
        .group_by(month=pl.col("placed").dt.strftime("%Y-%m"), weekday=pl.col("placed").dt.weekday() - 1)
        .agg(days=(shipped - pl.col("placed").dt.date()).dt.total_days().mean())
        .sort("month", "weekday")
    )
elif job == "windows":
    plan = orders.select(
        "order_id",
        so_far=total.cum_sum().over("customer_id"),
        before=total.shift().over("customer_id"),
        share=total / total.sum().over("customer_id"),
    )
else:
    plan = orders.filter(is_kept).with_columns(placed_at=placed)

if job == "export":
    plan.sink_csv(target, datetime_format="%Y-%m-%d %H:%M:%S")
else:
    plan.sink_parquet(target, compression="snappy")
print(f"{time.perf_counter() - started:.3f} s")
