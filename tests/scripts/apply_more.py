# Functions applied to each value or row, where Python's meaning and pandas' differ.

# %% round_is_pythons_own
x = (edges.id * 1.0 + 0.675).rename("x")
result = pd.DataFrame({"two": x.apply(lambda v: round(v, 2)), "tens": (edges.id * 5).apply(lambda n: round(n, -1)), "float_tens": (edges.j * 5.0).apply(lambda v: round(v, -1))})

# %% aggregates_round_and_have_types
mean = orders.price.mean()
print(round(mean, 2), round(mean), mean.round(1), round(len(orders), -2), round(orders.quantity.sum(), -1))
print(isinstance(mean, float), isinstance(orders.quantity.sum(), int), isinstance(len(orders), int), isinstance(orders.status.max(), str))
print(type(len(orders)).__name__, type(mean).__name__, type(orders.quantity.sum().item()).__name__, mean.astype(int))

# %% a_handler_catches_only_its_rows
def amount(text):
    try:
        return float(text)
    except ValueError:
        return -1.0


result = messy["Amount ($)"].apply(amount).head(12)

# %% zero_division_is_caught_per_row
def ratio(row):
    try:
        return row.id / row.j
    except ZeroDivisionError:
        return None


result = edges.apply(ratio, axis=1).rename("ratio")

# %% a_numeric_row_is_upcast_and_divides_as_numpy
result = pd.DataFrame({"shown": edges[["j", "x"]].apply(lambda r: str(r.j), axis=1), "quotient": edges[["id", "j"]].apply(lambda r: r.id / r.j, axis=1)})

# %% method_of_missing_text raises
result = edges.s.apply(lambda s: s.strip())

# %% int_of_nan raises
result = edges.x.apply(int)

# %% index_past_the_parts raises
result = products.title.apply(lambda t: t.split(" ")[1])

# %% unknown_key raises
result = orders.status.apply(lambda s: {"paid": 1}[s])

# %% domain_error raises
import math

result = edges.j.apply(math.sqrt)

# %% own_exception_is_caught_outside
class Negative(Exception):
    pass


def strict(n):
    if n < 0:
        raise Negative("below zero")
    return n


try:
    edges.j.apply(strict)
except Negative as error:
    print("caught", error)
result = edges.id.apply(strict).head(3)

# %% a_message_may_name_the_value
def checked(n):
    if n < 0:
        raise ValueError(f"negative: {n}")
    return n * 2


result = edges.id.apply(checked).head(3)

# %% missing_text_is_nan_and_not_none
result = pd.DataFrame({"none": edges.s.apply(lambda s: s is None), "nan": edges.s.apply(lambda s: s is np.nan), "float": edges.s.apply(lambda s: type(s) == float), "true": edges.s.apply(bool), "text": edges.s.apply(lambda s: f"<{s}>"), "self": edges.s.apply(lambda s: s == s)})

# %% dtype_follows_the_paths_taken
a = edges.id.apply(lambda n: n / 2 if n > 100 else n)
b = edges.id.apply(lambda n: n / 2 if n > 3 else n)
c = edges.id.apply(lambda n: "big" if n > 100 else n)
d = edges.id.apply(lambda n: None if n > 3 else n)
e = edges.id.apply(lambda n: "big" if n > 3 else n)
print(a.dtype, b.dtype, c.dtype, d.dtype, e.dtype)
result = pd.DataFrame({"a": a, "b": b, "c": c, "d": d, "e": e}).head(5)

# %% many_independent_ifs
def score(row):
    points = 0
    for limit in range(1, 9):
        if row.quantity > limit:
            points += limit
    if row.status == "paid":
        points += 100
    if row.status == "refunded":
        points -= 100
    return points


result = orders.apply(score, axis=1).rename("score").head(20)

# %% ifs_that_scale_a_float
def price(row):
    total = row.price
    if row.quantity > 5:
        total *= 0.9
    if row.channel == "web":
        total -= 2
    if row.coupon == row.coupon:
        total = total / 2
    return total


result = orders.apply(price, axis=1).rename("total").head(20)

# %% map_by_dicts
from collections import Counter, defaultdict

result = pd.DataFrame({
    "ints": orders.channel.map({"web": 1, "phone": 2}),
    "missing_key": orders.channel.map({"web": "w", np.nan: "none"}),
    "default": orders.channel.map(defaultdict(lambda: "other", web="w")),
    "counter": orders.status.map(Counter(["paid", "paid"])),
    "long": orders.id.map({n: f"n{n}" for n in range(1003, 1200)}),
    "mixed_keys": orders.quantity.map({9.0: "nine", "8": "text", 2: "two"}),
}).head(12)

# %% map_by_a_series_with_repeats raises
result = orders.status.map(orders.set_index("status").price)

# %% map_keeps_categories
size = orders.status.astype("category").map(lambda s: s.upper())
merged = orders.status.astype("category").map(lambda s: len(s) > 4)
print(size.dtype, list(size.cat.categories), merged.dtype)
result = pd.DataFrame({"size": size, "merged": merged}).head(6)

# %% map_over_labels
edges.columns = edges.columns.map(str.upper)
result = edges.set_index(edges.index.map(lambda n: n * 2)).reset_index()[["index", "ID"]].head(4)

# %% tables_of_tuples_and_lists
rates = {"paid": (1, "a"), "refunded": (2.5, "b")}
names = ["zero", "one", "two"]
result = pd.DataFrame({"tuple": orders.status.apply(lambda s: rates.get(s, (0, "?"))[1]), "list": orders.quantity.apply(lambda q: names[q % 3 - 1]), "range": orders.quantity.apply(lambda q: q in range(2, 9, 3))}).head(12)

# %% series_as_a_table
titles = products.set_index("id").title
result = pd.DataFrame({"item": orders.product_id.apply(lambda p: titles[p]), "get": orders.quantity.apply(lambda q: titles.get(q + 8, "none")), "in": orders.quantity.apply(lambda q: q * 3 in titles.index)}).head(8)

# %% row_returns_a_series
result = orders.apply(lambda r: pd.Series({"total": r.price * r.quantity, "kind": r.status if r.quantity > 4 else "small"}), axis=1).head(8)

# %% row_is_changed_and_returned
def extend(row):
    row["double"] = row["id"] * 2
    if row["flag"]:
        row["s"] = "flagged"
    return row


result = edges[["id", "s", "flag"]].apply(extend, axis=1)

# %% row_as_a_whole
numbers = edges[["id", "j", "x"]]
result = pd.DataFrame({
    "range": numbers.apply(lambda r: r.max() - r.min(), axis=1),
    "missing": edges.apply(lambda r: r[["i", "s"]].isna().sum(), axis=1),
    "positive": numbers.apply(lambda r: (r > 0).sum(), axis=1),
    "joined": edges[["s", "id"]].apply(lambda r: "-".join(r.dropna().astype(str)), axis=1),
    "named": edges.apply(lambda r: r.name + r.iloc[0] + r.get("nope", 1), axis=1),
    "builtin": numbers.apply(lambda r: sum(r), axis=1),
})

# %% unknown_label_of_a_row raises
result = edges.apply(lambda r: r["nope"], axis=1)

# %% no_rows_means_no_call
result = edges[edges.id < 0].j.apply(lambda n: n.upper())

# %% a_rows_value_meets_its_column local
result = edges.apply(lambda r: (edges.j == r.j).sum(), axis=1).rename("alike")

# %% a_rows_values_in_a_list local
result = edges.apply(lambda r: edges.id.isin([r.j, r.id]).sum() + np.mean([r.j, r.id]), axis=1).rename("found")

# %% effects_run_once_for_each_row local
seen = []


def note(n):
    seen.append(n)
    return len(seen)


result = edges[edges.j != 0].sort_values("wide", kind="stable").j.apply(note).reset_index()
print(seen)

# %% rows_and_tuples_as_a_fallback local
pairs = edges.apply(lambda r: (r.id, r.flag), axis=1)
result = pd.DataFrame({"pair": pairs, "sorted": edges.s.fillna("").apply(lambda s: "".join(sorted(s)))})

# %% math_functions
import math

result = edges.id.apply(lambda n: pd.Series({"log": math.log(n), "log2": math.log2(n), "based": math.log(n, 3), "root": n**0.5, "exp": math.exp(-n), "sine": math.sin(math.radians(n)), "floor": math.floor(n / 3), "small": math.log1p(n * 1e-12)}))

# %% min_and_max_with_nan
result = pd.DataFrame({"first": edges.x.apply(lambda v: max(v, 1.0)), "last": edges.x.apply(lambda v: max(1.0, v)), "mixed": edges.x.apply(lambda v: min(v, 1))})

# %% mixed_objects
mixed = edges.id.apply(lambda n: "many" if n > 3 else n)
result = mixed.apply(lambda v: v * 2 if isinstance(v, int) else len(v)).head(6)

# %% full_case_mapping
result = (edges.s.fillna("") + "ßİ").apply(lambda s: s.upper() + s.lower())

# %% unpacking_and_looping_over_parts
def domain(email):
    user, host = email.split("@")
    return host.partition(".")[0] + user[-1]


tags = products.tags.fillna("")
result = pd.DataFrame({"domain": customers.email.dropna().apply(domain).head(6).reset_index(drop=True), "sale": tags.apply(lambda t: "sale" in t.split("|")), "initials": tags.apply(lambda t: "".join(p[:1] for p in t.split("|"))), "squeezed": tags.apply(lambda t: " ".join(t.split("|")[::1]))}).head(6)

# %% formats
result = pd.DataFrame({"percent": edges.x.map("{:.1%}".format), "old": edges.j.apply(lambda n: "%03d|%s" % (n, n)), "grouped": edges.wide.apply(lambda n: f"{n:,}"), "time": edges.t.dropna().apply(lambda t: f"{t:%Y/%m} {t}")})

# %% regular_expression_groups
import re

word = re.compile(r"(?P<first>[A-Z])([a-z]+)( )?")


def parts(title):
    found = word.match(title)
    if found is None:
        return "none"
    return found["first"] + str(len(found.group(2))) + (found.group(3) or "_")


result = pd.DataFrame({"parts": products.title.apply(parts), "numbers": products.title.apply(lambda t: len(re.findall(r"[0-9]+", t)))})

# %% members_of_times
from datetime import date, datetime, timedelta

t = edges.t.dropna()
result = pd.DataFrame({
    "year": edges.t.apply(lambda v: v.year),
    "date": t.apply(lambda v: v.date()),
    "iso": t.apply(lambda v: v.isoformat()),
    "week": t.apply(lambda v: v.isocalendar()[1] * 10 + v.isoweekday()),
    "first": t.apply(lambda v: v.replace(day=1, hour=0)),
    "made": t.apply(lambda v: date(v.year, v.month, 1)),
    "later": edges.id.apply(lambda n: datetime(2020, 1, 1) + timedelta(days=n)),
    "days": t.apply(lambda v: (v - datetime(2020, 1, 1)).days),
})

# %% strptime_with_a_handler
from datetime import datetime


def parse(text):
    try:
        return datetime.strptime(text, "%m/%d/%Y").month
    except (ValueError, TypeError):
        return 0


result = messy["Visit Date"].apply(parse).head(12)

# %% lists_spread_to_columns
result = products.tags.dropna().str.split("|").apply(pd.Series)

# %% transform_tries_values_and_then_the_whole
result = pd.concat([edges.j.transform(lambda s: s - s.min()).rename("whole"), edges.j.transform(lambda n: n + 1).rename("each"), edges[["id", "x"]].transform(lambda c: c / c.max()), edges.id.transform(["abs", "cumsum"])], axis=1)

# %% transform_that_reduces raises
result = edges.j.transform("sum")

# %% pipe_by_keyword
result = edges.pipe((lambda n, data: data.head(n), "data"), 2)[["id"]]

# %% vectorize_takes_the_first_results_type
halve = np.vectorize(lambda n, by: n / by if n > 1 else 0)
label = np.vectorize(lambda n, flag: "yes" if flag and n > 0 else "no")
result = edges[["id"]].assign(halved=halve(edges.id, 2), label=label(edges.j, edges.flag))

# %% query_spellings
limit = 3
names = ["apple", "Apple"]
for text in ["j > 0 & id < 8 | flag", "s == @names", "s not in @names and index > @limit", "s.str.len() > 4 and s.notna()", "1 < abs(j) <= 2", "t >= '2021-01-01'", "'apple' in s", "~flag and x != x", "s == 'a&b|`@'", "id in (1, 2) or id > @edges.id.max() - 1"]:
    print(edges.query(text).id.tolist())

# %% eval_assigns_line_by_line
edges.eval(
    """
    a = j * 2
    b = a + id // 2
    """,
    inplace=True,
)
result = edges[["a", "b"]].assign(c=edges.eval("a > b"))

# %% query_of_an_unknown_name raises
result = edges.query("nope > 1")

# %% a_caught_message_names_the_first_offender
for function in [lambda s: int(s), lambda s: {"99": 1}[s], lambda s: s.nope]:
    try:
        messy["Amount ($)"].dropna().apply(function)
    except Exception as error:
        print(type(error).__name__, error)

# %% a_path_that_no_row_takes_may_print
def clean(n):
    if n > 1000:
        print("suspicious", n)
    return n + 1


result = edges.id.apply(clean).head(3)

# %% numpy_reduces_a_rows_values
result = edges.apply(lambda r: pd.Series([np.mean([r.j, r.x]), np.nanmax([r.j, r.x]), np.std([r.j, r.id]), pd.Series([r.j, r.x]).min()], index=list("abcd")), axis=1)
