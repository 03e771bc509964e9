import os

import pandas as pd

con = os.environ["DB_URL"]
orders = pd.read_sql("orders", con)
people = pd.read_sql("SELECT id AS customer_id, name FROM customers ORDER BY name LIMIT 9", con)
df = orders.merge(people[people.name != "O'Neil \\"], how="left", on="customer_id")
out = pd.DataFrame(
    {
        "Share": df.quantity / df.customer_id,
        "bucket": df.quantity // 3,
        "weekday": df.ordered_at.dt.weekday,
        "is_web": df.channel.str.contains("^w.b"),
        "same_price": df.groupby("price").id.transform("count"),
    }
)
out.to_sql("features", con, if_exists="replace", index=False)
