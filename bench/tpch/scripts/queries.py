"""The 22 TPC-H queries in pandas, with the specification's validation parameters: queries.py NUMBER..."""

import os
import sys

import numpy as np
import pandas as pd
from sqlalchemy import create_engine

con = create_engine(os.environ["DB_URL"])


def read(*names):
    tables = [pd.read_sql_table(name, con) for name in names]
    return tables if len(tables) > 1 else tables[0]


def during(dates, start, months):
    start = pd.Timestamp(start)
    return (dates >= start) & (dates < start + pd.DateOffset(months=months))


def discounted(lines):
    return lines.l_extendedprice * (1 - lines.l_discount)


def pricing_summary():
    lineitem = read("lineitem")
    lines = lineitem[lineitem.l_shipdate <= pd.Timestamp("1998-12-01") - pd.Timedelta(days=90)]
    lines["disc_price"] = discounted(lines)
    lines["charge"] = lines.disc_price * (1 + lines.l_tax)
    return lines.groupby(["l_returnflag", "l_linestatus"], as_index=False).agg(
        sum_qty=("l_quantity", "sum"),
        sum_base_price=("l_extendedprice", "sum"),
        sum_disc_price=("disc_price", "sum"),
        sum_charge=("charge", "sum"),
        avg_qty=("l_quantity", "mean"),
        avg_price=("l_extendedprice", "mean"),
        avg_disc=("l_discount", "mean"),
        count_order=("l_orderkey", "size"),
    )


def minimum_cost_supplier():
    part, partsupp, supplier, nation, region = read("part", "partsupp", "supplier", "nation", "region")
    offers = (
        part[(part.p_size == 15) & part.p_type.str.endswith("BRASS")]
        .merge(partsupp, left_on="p_partkey", right_on="ps_partkey")
        .merge(supplier, left_on="ps_suppkey", right_on="s_suppkey")
        .merge(nation, left_on="s_nationkey", right_on="n_nationkey")
        .merge(region[region.r_name == "EUROPE"], left_on="n_regionkey", right_on="r_regionkey")
    )
    cheapest = offers[offers.ps_supplycost == offers.groupby("p_partkey").ps_supplycost.transform("min")]
    columns = ["s_acctbal", "s_name", "n_name", "p_partkey", "p_mfgr", "s_address", "s_phone", "s_comment"]
    ranked = cheapest.sort_values(["s_acctbal", "n_name", "s_name", "p_partkey"], ascending=[False, True, True, True])
    return ranked[columns].head(100)


def shipping_priority():
    customer, orders, lineitem = read("customer", "orders", "lineitem")
    lines = (
        customer[customer.c_mktsegment == "BUILDING"]
        .merge(orders[orders.o_orderdate < "1995-03-15"], left_on="c_custkey", right_on="o_custkey")
        .merge(lineitem[lineitem.l_shipdate > "1995-03-15"], left_on="o_orderkey", right_on="l_orderkey")
    )
    lines["revenue"] = discounted(lines)
    totals = lines.groupby(["l_orderkey", "o_orderdate", "o_shippriority"], as_index=False).revenue.sum()
    top = totals.sort_values(["revenue", "o_orderdate"], ascending=[False, True]).head(10)
    return top[["l_orderkey", "revenue", "o_orderdate", "o_shippriority"]]


def order_priority_checking():
    orders, lineitem = read("orders", "lineitem")
    late = lineitem[lineitem.l_commitdate < lineitem.l_receiptdate]
    chosen = orders[during(orders.o_orderdate, "1993-07-01", 3) & orders.o_orderkey.isin(late.l_orderkey)]
    return chosen.groupby("o_orderpriority").size().reset_index(name="order_count")


def local_supplier_volume():
    region, nation, customer, orders = read("region", "nation", "customer", "orders")
    lineitem, supplier = read("lineitem", "supplier")
    lines = (
        region[region.r_name == "ASIA"]
        .merge(nation, left_on="r_regionkey", right_on="n_regionkey")
        .merge(customer, left_on="n_nationkey", right_on="c_nationkey")
        .merge(orders[during(orders.o_orderdate, "1994-01-01", 12)], left_on="c_custkey", right_on="o_custkey")
        .merge(lineitem, left_on="o_orderkey", right_on="l_orderkey")
        .merge(supplier, left_on=["l_suppkey", "c_nationkey"], right_on=["s_suppkey", "s_nationkey"])
    )
    lines["revenue"] = discounted(lines)
    return lines.groupby("n_name", as_index=False).revenue.sum().sort_values("revenue", ascending=False)


def forecasting_revenue_change():
    lineitem = read("lineitem")
    lines = lineitem[
        during(lineitem.l_shipdate, "1994-01-01", 12)
        & lineitem.l_discount.between(0.05, 0.07)
        & (lineitem.l_quantity < 24)
    ]
    return pd.DataFrame({"revenue": [(lines.l_extendedprice * lines.l_discount).sum()]})


def volume_shipping():
    nation, supplier, customer, orders, lineitem = read("nation", "supplier", "customer", "orders", "lineitem")
    pair = nation.loc[nation.n_name.isin(["FRANCE", "GERMANY"]), ["n_nationkey", "n_name"]]
    sellers = supplier.merge(pair.rename(columns={"n_nationkey": "s_nationkey", "n_name": "supp_nation"}))
    buyers = customer.merge(pair.rename(columns={"n_nationkey": "c_nationkey", "n_name": "cust_nation"}))
    lines = (
        lineitem[lineitem.l_shipdate.between("1995-01-01", "1996-12-31")]
        .merge(sellers, left_on="l_suppkey", right_on="s_suppkey")
        .merge(orders, left_on="l_orderkey", right_on="o_orderkey")
        .merge(buyers, left_on="o_custkey", right_on="c_custkey")
    )
    lines = lines[lines.supp_nation != lines.cust_nation]
    lines = lines.assign(l_year=lines.l_shipdate.dt.year, revenue=discounted(lines))
    return lines.groupby(["supp_nation", "cust_nation", "l_year"], as_index=False).revenue.sum()


def national_market_share():
    part, lineitem, orders, customer = read("part", "lineitem", "orders", "customer")
    supplier, nation, region = read("supplier", "nation", "region")
    american = nation.merge(region[region.r_name == "AMERICA"], left_on="n_regionkey", right_on="r_regionkey")
    lines = (
        part[part.p_type == "ECONOMY ANODIZED STEEL"]
        .merge(lineitem, left_on="p_partkey", right_on="l_partkey")
        .merge(
            orders[orders.o_orderdate.between("1995-01-01", "1996-12-31")], left_on="l_orderkey", right_on="o_orderkey"
        )
        .merge(customer[customer.c_nationkey.isin(american.n_nationkey)], left_on="o_custkey", right_on="c_custkey")
        .merge(supplier, left_on="l_suppkey", right_on="s_suppkey")
        .merge(nation, left_on="s_nationkey", right_on="n_nationkey")
    )
    lines["o_year"] = lines.o_orderdate.dt.year
    lines["volume"] = discounted(lines)
    lines["brazilian"] = lines.volume.where(lines.n_name == "BRAZIL", 0)
    years = lines.groupby("o_year")[["brazilian", "volume"]].sum()
    return (years.brazilian / years.volume).reset_index(name="mkt_share")


def product_type_profit():
    part, lineitem, partsupp, supplier = read("part", "lineitem", "partsupp", "supplier")
    nation, orders = read("nation", "orders")
    lines = (
        part[part.p_name.str.contains("green")]
        .merge(lineitem, left_on="p_partkey", right_on="l_partkey")
        .merge(partsupp, left_on=["l_partkey", "l_suppkey"], right_on=["ps_partkey", "ps_suppkey"])
        .merge(supplier, left_on="l_suppkey", right_on="s_suppkey")
        .merge(nation, left_on="s_nationkey", right_on="n_nationkey")
        .merge(orders, left_on="l_orderkey", right_on="o_orderkey")
        .rename(columns={"n_name": "nation"})
    )
    lines["o_year"] = lines.o_orderdate.dt.year
    lines["sum_profit"] = discounted(lines) - lines.ps_supplycost * lines.l_quantity
    profit = lines.groupby(["nation", "o_year"], as_index=False).sum_profit.sum()
    return profit.sort_values(["nation", "o_year"], ascending=[True, False])


def returned_item_reporting():
    customer, orders, lineitem, nation = read("customer", "orders", "lineitem", "nation")
    lines = (
        orders[during(orders.o_orderdate, "1993-10-01", 3)]
        .merge(lineitem[lineitem.l_returnflag == "R"], left_on="o_orderkey", right_on="l_orderkey")
        .merge(customer, left_on="o_custkey", right_on="c_custkey")
        .merge(nation, left_on="c_nationkey", right_on="n_nationkey")
    )
    lines["revenue"] = discounted(lines)
    details = ["c_acctbal", "n_name", "c_address", "c_phone", "c_comment"]
    lost = lines.groupby(["c_custkey", "c_name", *details], as_index=False).revenue.sum()
    return lost.nlargest(20, "revenue")[["c_custkey", "c_name", "revenue", *details]]


def important_stock():
    partsupp, supplier, nation = read("partsupp", "supplier", "nation")
    german = supplier.merge(nation[nation.n_name == "GERMANY"], left_on="s_nationkey", right_on="n_nationkey")
    stock = partsupp.merge(german, left_on="ps_suppkey", right_on="s_suppkey")
    stock["value"] = stock.ps_supplycost * stock.ps_availqty
    parts = stock.groupby("ps_partkey", as_index=False)["value"].sum()
    # The fraction is 0.0001 over the scale, and each unit of scale has 10,000 suppliers.
    important = parts[parts["value"] > stock["value"].sum() / len(supplier)]
    return important.sort_values("value", ascending=False)


def shipping_modes():
    orders, lineitem = read("orders", "lineitem")
    late = lineitem[
        lineitem.l_shipmode.isin(["MAIL", "SHIP"])
        & (lineitem.l_commitdate < lineitem.l_receiptdate)
        & (lineitem.l_shipdate < lineitem.l_commitdate)
        & during(lineitem.l_receiptdate, "1994-01-01", 12)
    ]
    lines = late.merge(orders, left_on="l_orderkey", right_on="o_orderkey")
    urgent = lines.o_orderpriority.isin(["1-URGENT", "2-HIGH"])
    lines = lines.assign(high_line_count=urgent, low_line_count=~urgent)
    return lines.groupby("l_shipmode", as_index=False)[["high_line_count", "low_line_count"]].sum()


def customer_distribution():
    customer, orders = read("customer", "orders")
    ordinary = orders[~orders.o_comment.str.contains("special.*requests")]
    joined = customer.merge(ordinary, how="left", left_on="c_custkey", right_on="o_custkey")
    counts = joined.groupby("c_custkey").agg(c_count=("o_orderkey", "count"))
    spread = counts.groupby("c_count").size().reset_index(name="custdist")
    return spread.sort_values(["custdist", "c_count"], ascending=False)


def promotion_effect():
    lineitem, part = read("lineitem", "part")
    lines = lineitem[during(lineitem.l_shipdate, "1995-09-01", 1)].merge(
        part, left_on="l_partkey", right_on="p_partkey"
    )
    revenue = discounted(lines)
    promoted = np.where(lines.p_type.str.startswith("PROMO"), revenue, 0)
    return pd.DataFrame({"promo_revenue": [100 * promoted.sum() / revenue.sum()]})


def top_supplier():
    lineitem, supplier = read("lineitem", "supplier")
    lines = lineitem[during(lineitem.l_shipdate, "1996-01-01", 3)]
    lines["total_revenue"] = discounted(lines)
    revenue = lines.groupby("l_suppkey", as_index=False).total_revenue.sum()
    best = revenue[revenue.total_revenue == revenue.total_revenue.max()]
    top = supplier.merge(best, left_on="s_suppkey", right_on="l_suppkey")
    return top[["s_suppkey", "s_name", "s_address", "s_phone", "total_revenue"]].sort_values("s_suppkey")


def parts_supplier_relationship():
    part, partsupp, supplier = read("part", "partsupp", "supplier")
    wanted = part[
        (part.p_brand != "Brand#45")
        & ~part.p_type.str.startswith("MEDIUM POLISHED")
        & part.p_size.isin([49, 14, 23, 45, 19, 3, 36, 9])
    ]
    complained_of = supplier[supplier.s_comment.str.contains("Customer.*Complaints")]
    offers = partsupp[~partsupp.ps_suppkey.isin(complained_of.s_suppkey)]
    offers = offers.merge(wanted, left_on="ps_partkey", right_on="p_partkey")
    keys = ["p_brand", "p_type", "p_size"]
    counts = offers.groupby(keys, as_index=False).agg(supplier_cnt=("ps_suppkey", "nunique"))
    return counts.sort_values(["supplier_cnt", *keys], ascending=[False, True, True, True])


def small_quantity_order_revenue():
    lineitem, part = read("lineitem", "part")
    wanted = part[(part.p_brand == "Brand#23") & (part.p_container == "MED BOX")]
    lines = lineitem.merge(wanted, left_on="l_partkey", right_on="p_partkey")
    small = lines[lines.l_quantity < 0.2 * lines.groupby("p_partkey").l_quantity.transform("mean")]
    return pd.DataFrame({"avg_yearly": [small.l_extendedprice.sum() / 7]})


def large_volume_customer():
    customer, orders, lineitem = read("customer", "orders", "lineitem")
    sizes = lineitem.groupby("l_orderkey", as_index=False).agg(quantity=("l_quantity", "sum"))
    large = (
        sizes[sizes.quantity > 300]
        .merge(orders, left_on="l_orderkey", right_on="o_orderkey")
        .merge(customer, left_on="o_custkey", right_on="c_custkey")
    )
    top = large.sort_values(["o_totalprice", "o_orderdate"], ascending=[False, True]).head(100)
    return top[["c_name", "c_custkey", "o_orderkey", "o_orderdate", "o_totalprice", "quantity"]]


def discounted_revenue():
    lineitem, part = read("lineitem", "part")
    flown = lineitem[lineitem.l_shipmode.isin(["AIR", "AIR REG"]) & (lineitem.l_shipinstruct == "DELIVER IN PERSON")]
    lines = flown.merge(part, left_on="l_partkey", right_on="p_partkey")

    def matches(brand, containers, quantity, size):
        return (
            (lines.p_brand == brand)
            & lines.p_container.isin(containers)
            & lines.l_quantity.between(quantity, quantity + 10)
            & lines.p_size.between(1, size)
        )

    chosen = lines[
        matches("Brand#12", ["SM CASE", "SM BOX", "SM PACK", "SM PKG"], 1, 5)
        | matches("Brand#23", ["MED BAG", "MED BOX", "MED PKG", "MED PACK"], 10, 10)
        | matches("Brand#34", ["LG CASE", "LG BOX", "LG PACK", "LG PKG"], 20, 15)
    ]
    return pd.DataFrame({"revenue": [discounted(chosen).sum()]})


def potential_part_promotion():
    part, partsupp, lineitem, supplier, nation = read("part", "partsupp", "lineitem", "supplier", "nation")
    forest = part[part.p_name.str.startswith("forest")]
    lines = lineitem[during(lineitem.l_shipdate, "1994-01-01", 12) & lineitem.l_partkey.isin(forest.p_partkey)]
    shipped = lines.groupby(["l_partkey", "l_suppkey"], as_index=False).l_quantity.sum()
    stock = partsupp.merge(shipped, left_on=["ps_partkey", "ps_suppkey"], right_on=["l_partkey", "l_suppkey"])
    excess = stock[stock.ps_availqty > 0.5 * stock.l_quantity]
    canadian = supplier.merge(nation[nation.n_name == "CANADA"], left_on="s_nationkey", right_on="n_nationkey")
    return canadian.loc[canadian.s_suppkey.isin(excess.ps_suppkey), ["s_name", "s_address"]].sort_values("s_name")


def suppliers_who_kept_orders_waiting():
    lineitem, orders, supplier, nation = read("lineitem", "orders", "supplier", "nation")
    lines = lineitem.merge(orders[orders.o_orderstatus == "F"], left_on="l_orderkey", right_on="o_orderkey")
    late = lines[lines.l_receiptdate > lines.l_commitdate]
    suppliers = lines.groupby("l_orderkey").l_suppkey.nunique()
    late_suppliers = late.groupby("l_orderkey").l_suppkey.nunique()
    alone = late[(late.l_orderkey.map(suppliers) > 1) & (late.l_orderkey.map(late_suppliers) == 1)]
    saudi = supplier.merge(nation[nation.n_name == "SAUDI ARABIA"], left_on="s_nationkey", right_on="n_nationkey")
    waits = alone.merge(saudi, left_on="l_suppkey", right_on="s_suppkey").groupby("s_name").size()
    return waits.reset_index(name="numwait").sort_values(["numwait", "s_name"], ascending=[False, True]).head(100)


def global_sales_opportunity():
    customer, orders = read("customer", "orders")
    customer["cntrycode"] = customer.c_phone.str[:2]
    abroad = customer[customer.cntrycode.isin(["13", "31", "23", "29", "30", "18", "17"])]
    usual = abroad.loc[abroad.c_acctbal > 0, "c_acctbal"].mean()
    idle = abroad[(abroad.c_acctbal > usual) & ~abroad.c_custkey.isin(orders.o_custkey)]
    return idle.groupby("cntrycode", as_index=False).agg(numcust=("c_acctbal", "size"), totacctbal=("c_acctbal", "sum"))


QUERIES = {
    1: pricing_summary,
    2: minimum_cost_supplier,
    3: shipping_priority,
    4: order_priority_checking,
    5: local_supplier_volume,
    6: forecasting_revenue_change,
    7: volume_shipping,
    8: national_market_share,
    9: product_type_profit,
    10: returned_item_reporting,
    11: important_stock,
    12: shipping_modes,
    13: customer_distribution,
    14: promotion_effect,
    15: top_supplier,
    16: parts_supplier_relationship,
    17: small_quantity_order_revenue,
    18: large_volume_customer,
    19: discounted_revenue,
    20: potential_part_promotion,
    21: suppliers_who_kept_orders_waiting,
    22: global_sales_opportunity,
}

for number in sys.argv[1:]:
    print(QUERIES[int(number)]().to_csv(index=False), end="")
