"""Everyday jobs on a shop's orders, each of which leans on one part of the local executor.

usage: orders.py groups|join|sort|text|dates|windows|export FOLDER OUTPUT
"""

import sys

import pandas as pd

job, folder, target = sys.argv[1:]
orders = pd.read_csv(f"{folder}/orders.csv")
orders["total"] = orders["quantity"] * orders["price"]

if job == "groups":
    result = orders.groupby("customer_id", as_index=False).agg(
        orders=("order_id", "count"),
        spent=("total", "sum"),
        dearest=("price", "max"),
        usual=("price", "median"),
        products=("product", "nunique"),
    )
elif job == "join":
    customers = pd.read_csv(f"{folder}/customers.csv")
    both = orders.merge(customers, on="customer_id", how="left")
    result = both.groupby(["segment", "city"], as_index=False).agg(spent=("total", "sum"), age=("age", "mean"))
elif job == "sort":
    result = orders.sort_values(["city", "total", "order_id"], ascending=[True, False, True])
    result = result[["order_id", "city", "total"]]
elif job == "text":
    email = orders["email"].str.strip().str.lower()
    orders["domain"] = email.str.split("@").str[1]
    orders["size"] = orders["product"].str.extract(r"(\d+) ml", expand=False)
    orders["code"] = orders["city"].str.upper().str.replace(" ", "").str[:6]
    orders["letters"] = email.str.len()
    kept = orders[~orders["product"].str.contains("sample") & (orders["status"] != "cancelled")]
    result = kept.groupby(["domain", "size", "code"], as_index=False)["letters"].sum()
elif job == "dates":
    placed = pd.to_datetime(orders["placed_at"])
    orders["month"] = placed.dt.strftime("%Y-%m")
    orders["weekday"] = placed.dt.dayofweek
    orders["days"] = (pd.to_datetime(orders["shipped_on"]) - placed.dt.normalize()).dt.days
    result = orders.groupby(["month", "weekday"], as_index=False)["days"].mean()
elif job == "windows":
    by_customer = orders.groupby("customer_id")["total"]
    result = orders[["order_id"]].assign(
        so_far=by_customer.cumsum(), before=by_customer.shift(), share=orders["total"] / by_customer.transform("sum")
    )
else:
    orders["placed_at"] = pd.to_datetime(orders["placed_at"])
    result = orders[orders["status"] != "cancelled"]

if job == "export":
    result.to_csv(target, index=False)
else:
    result.to_parquet(target, index=False)
