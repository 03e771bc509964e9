# More of read_csv's options, Parquet's dtypes, JSON's guesses, and frames that outlive their files.

# %% csv_types_are_decided_by_the_whole_file
with open("late.csv", "w") as file:
    file.write("whole,late_float,late_text,late_gap,flag,empty\n")
    for i in range(20000):
        file.write(f"{i},{i},{i},{i},True,\n")
    file.write("-1,0.5,x,,false,\n")
df = pd.read_csv("late.csv")
os.remove("late.csv")
print(df.dtypes.astype(str).tolist(), df.late_float.sum(), df.flag.sum())
result = df.tail(3)

# %% csv_numbers_in_every_spelling
from io import StringIO

text = "a,b,c,d\n+5,1e3, 7,-0.0\n007,.5,8 ,inf\n-9223372036854775808,5.,\"9\",-Infinity\n12345678901234567,1.7976931348623157e308,10,0.1234567890123456789\n"
df = pd.read_csv(StringIO(text), float_precision="round_trip")
print(df.dtypes.astype(str).tolist(), df.to_dict("list"))

# %% csv_quotes_and_line_ends
from io import BytesIO

data = b'\xef\xbb\xbfid,note\r\n1,"two\r\nlines"\r\n\r\n2,"a ""b"", c"\r\n3,5" nail\r\n4,"x"y\r\n5,caf\xc3\xa9\r\n6'
print(pd.read_csv(BytesIO(data)).note.tolist())
print(pd.read_csv(BytesIO(b"a,b\r1,2\r3,4")).values.tolist())

# %% csv_labels
from io import StringIO

print(pd.read_csv(StringIO("a,a,,a.1,a\n1,2,3,4,5\n")).columns.tolist())
print(pd.read_csv(StringIO("1,2\n3,4\n"), header=None).columns.tolist())
print(pd.read_csv(StringIO("x,y\n3,4\n"), header=0, names=["p", "q"]).to_dict())
print(pd.read_csv(StringIO("a,a,b\nx,y,x\n1,2,3\n"), header=[0, 1]).columns.tolist())
print(pd.read_csv(StringIO("a,b\nr,1,2\ns,3,4\n")).to_dict())
print(pd.read_csv(StringIO("a,b\n1,2,\n3,4,\n"), index_col=False).to_dict())
print(pd.read_csv(StringIO("a,b,c\n1,2,3\n"), usecols=lambda name: name != "b", index_col=0).to_dict())
print(pd.read_csv(StringIO("a,b,c\n1,2,3\n"), usecols=[2, 0]).to_dict())
print(pd.read_csv(StringIO("a,b\n")).shape)

# %% csv_dividing_options
from io import StringIO

print(pd.read_table(StringIO("a\tb\n1\tx y\n")).to_dict())
print(pd.read_csv(StringIO("  a   b\n 1 \t 2\n"), sep=r"\s+").to_dict())
print(pd.read_csv(StringIO("a::b\n1::x:y\n"), sep="::", engine="python").to_dict())
print(pd.read_csv(StringIO("# note\na,b\n1,2 # rest\n"), comment="#").to_dict())
print(pd.read_csv(StringIO("a,b\n'x,y',p\\,q\n"), quotechar="'", escapechar="\\").to_dict())
print(pd.read_csv(StringIO('a, b\n1, "x,y"\n'), skipinitialspace=True).to_dict())
print(pd.read_csv(StringIO("a;b\n1.234,5;2\n"), sep=";", decimal=",", thousands=".").to_dict())
print(pd.read_csv(StringIO("a\n1\n2\n3\n4\ntotal\n"), skiprows=[1, 3], skipfooter=1, engine="python").to_dict())
print(pd.read_csv(StringIO("a,b\n1,2\n3,4,5\n6\n"), on_bad_lines="skip").to_dict())

# %% csv_dtypes_and_converters
from io import StringIO

text = "zip,n,k,x,ok,price\n02134,1,b,1,yes,$5\n10001,,a,2,no,$7\n"
df = pd.read_csv(StringIO(text), dtype={"zip": str, "n": "Int64", "k": "category", "x": "float32"}, true_values=["yes"], false_values=["no"], converters={"price": lambda s: int(s[1:])})
print(df.dtypes.astype(str).tolist())
print(pd.read_csv(StringIO(text), na_values={"x": [2], "k": "a"}).isna().sum().tolist())
print(pd.read_csv(StringIO(text), na_filter=False).n.tolist())
result = df

# %% csv_dates
from io import StringIO

text = "day,at,bad,n\n03/04/2024,2024-01-02 03:04:05,2024-01-01,1\n13/04/2024,,soon,2\n"
df = pd.read_csv(StringIO(text), parse_dates=["at", "bad"])
print(df.dtypes.astype(str).tolist())
result = pd.read_csv(StringIO(text), index_col=0, parse_dates=True, dayfirst=True).reset_index()

# %% csv_in_chunks
orders.to_csv("orders.csv", index=False)
for chunk in pd.read_csv("orders.csv", chunksize=7, usecols=["id"]):
    print(len(chunk), chunk.index[0], chunk.id.sum())
with pd.read_csv("orders.csv", iterator=True) as reader:
    print(reader.get_chunk(2).id.tolist(), reader.get_chunk(1).index.tolist())
os.remove("orders.csv")

# %% csv_packed_and_encoded
df = pd.DataFrame({"ville": ["Orléans", "Nîmes"], "n": [1, 2]})
for name, encoding in [("a.csv.gz", "utf-8"), ("b.csv", "cp1252"), ("c.csv", "utf-16"), ("D.CSV.Gz", "latin-1")]:
    df.to_csv(name, index=False, encoding=encoding)
    print(pd.read_csv(name, encoding=encoding).to_dict("list"))
    with open(name, "rb") as file:
        print(list(file.read(2)))
    os.remove(name)

# %% csv_frame_outlives_its_file
pd.DataFrame({"n": [1, 2, 3]}).to_csv("n.csv", index=False)
first = pd.read_csv("n.csv")
(first * 10).to_csv("n.csv", index=False)
second = pd.read_csv("n.csv")
second.to_csv("n.csv", index=False, header=False, mode="a")
third = pd.read_csv("n.csv")
with open("n.csv", "w") as file:
    file.write("n\n7\n")
print(first.n.tolist(), second.n.tolist(), third.n.tolist(), pd.read_csv("n.csv").n.tolist())
os.remove("n.csv")

# %% csv_failed_check_writes_nothing raises
from io import StringIO

df = pd.read_csv(StringIO("n\n1\nx\n"))
df.assign(n=df.n.astype(int)).to_csv("never.csv")

# %% csv_ragged_row raises
from io import StringIO

pd.read_csv(StringIO("a,b\n1,2\n3,4,5\n"))

# %% csv_empty_file raises
from io import StringIO

pd.read_csv(StringIO("\n"))

# %% csv_detail_of_times_is_chosen_for_each_chunk
from io import StringIO

df = pd.read_csv(StringIO("t\n2024-01-01 00:00:00\n2024-01-02 00:00:00\n2024-01-03 10:00:00\n"), parse_dates=["t"])
print(df.to_csv(chunksize=2))

# %% parquet_keeps_dtypes_and_index
df = pd.DataFrame({"k": ["b", "a", None], "i": [1, 2, 3], "x": [0.1, None, 2.5], "ok": [True, False, True]})
df = df.assign(i8=df.i.astype("int8"), u16=df.i.astype("uint16"), f32=df.x.astype("float32"), gap=df.i.where(df.i > 1), masked=df.i.where(df.i > 1).astype("Int32"))
df["size"] = pd.Categorical(["low", "high", "low"], categories=["low", "mid", "high"], ordered=True)
df["t"] = pd.to_datetime(["2024-01-01 10:00", None, "2024-07-01 00:00"])
df["zoned"] = df.t.dt.tz_localize("Europe/Paris")
df.to_parquet("all.parquet")
back = pd.read_parquet("all.parquet")
print(back.dtypes.astype(str).tolist(), back["size"].cat.categories.tolist())
print(back.to_csv())
df.set_index("k").to_parquet("all.parquet", compression="zstd")
print(pd.read_parquet("all.parquet", columns=["i"]).i.to_dict())
df[df.i > 1].to_parquet("all.parquet", compression=None)
print(pd.read_parquet("all.parquet").index.tolist(), back.i.tolist())
os.remove("all.parquet")

# %% parquet_folder_with_partitions_and_filters
import shutil

for k, group in repeats.dropna(subset=["k"]).groupby("k"):
    os.makedirs(f"lake/year=2024/k={k}")
    group[["n"]].to_parquet(f"lake/year=2024/k={k}/part.parquet", index=False)
open("lake/_SUCCESS", "w").close()
df = pd.read_parquet("lake")
print(df.dtypes.astype(str).to_dict())
print(pd.read_parquet("lake", filters=[("n", ">", 1), ("k", "!=", "a")]).to_csv())
shutil.rmtree("lake")
result = df

# %% parquet_joins_a_table_and_a_csv_file
from io import StringIO

customers[["id", "country"]].to_parquet("customers.parquet", index=False)
stored = pd.read_parquet("customers.parquet")
regions = pd.read_csv(StringIO("country,region\nFR,Europe\nUS,America\n"))
result = orders.merge(stored.merge(regions), left_on="customer_id", right_on="id").groupby("region").size().reset_index()
os.remove("customers.parquet")

# %% json_orients
from io import StringIO

df = pd.DataFrame({"a": [1, 2], "b": ["x", None], "c": [0.5, 1.5]}, index=[10, 20])
for orient in ["columns", "index", "split", "records", "values"]:
    print(pd.read_json(StringIO(df.to_json(orient=orient)), orient=orient).to_dict())
print(pd.read_json(StringIO('{"p": 1, "q": 2}'), typ="series").to_dict())

# %% json_guesses_numbers_and_dates
from io import StringIO

text = """[{"id": "01", "whole": 1.0, "gap": 1, "ok": true, "maybe": true, "nan": NaN, "word": "NaN x", "date": "2024-01-02", "sent_at": 1700000000000, "run_time": 5, "day": "2024-01-02", "tags": ["a"]},
{"id": "02", "whole": 2.0, "ok": false, "maybe": null, "nan": 1.5, "word": "y", "date": "2024-03-04", "sent_at": 1700000001000, "run_time": 6, "day": "2024-01-03", "tags": []}]"""
df = pd.read_json(StringIO(text))
print(df.dtypes.astype(str).to_dict())
print(pd.read_json(StringIO(text), dtype={"id": str}, convert_dates=["day"]).dtypes.astype(str).to_dict())
print(pd.read_json(StringIO(text), dtype=False, convert_dates=False).dtypes.astype(str).to_dict())
result = df

# %% json_lines
orders[["id", "customer_id"]].head(5).to_json("orders.jsonl.gz", orient="records", lines=True)
with pd.read_json("orders.jsonl.gz", lines=True, chunksize=2) as reader:
    for chunk in reader:
        print(chunk.id.to_dict())
result = pd.read_json("orders.jsonl.gz", lines=True, nrows=3)
os.remove("orders.jsonl.gz")

# %% json_lines_without_the_option raises
from io import StringIO

pd.read_json(StringIO('{"a": 1}\n{"a": 2}\n'))

# %% json_normalize
data = [
    {"info": {"head": "Ann", "geo": {"lat": 1.5}}, "state": "A", "towns": [{"name": "x", "size": {"n": 1}}, {"name": "y", "size": {"n": 2}}]},
    {"state": "B", "info": {"head": "Bo"}, "towns": [{"name": "z", "size": {"n": 3}}]},
]
print(pd.json_normalize(data).drop(columns="towns").to_csv())
print(pd.json_normalize(data, max_level=1, sep="_").columns.tolist())
print(pd.json_normalize(pd.Series([{"a": {"b": 1}}, {"a": {"b": 2}}], index=[5, 6])).to_dict())
result = pd.json_normalize(data, "towns", ["state", ["info", "head"]], record_prefix="town.", meta_prefix="of.")

# %% excel refused
pd.read_excel("book.xlsx")

# %% csv_separator_left_open
for separator in ",;\t":
    with open("open.csv", "w") as file:
        file.write("id,city\n1,Oslo\n2,Lima\n".replace(",", separator))
    print(pd.read_csv("open.csv", sep=None, engine="python").to_dict("list"))

# %% csv_separator_left_open_and_unknown refused
with open("spaced.csv", "w") as file:
    file.write("id city\n1 Oslo\n")
print(pd.read_csv("spaced.csv", sep=None, engine="python"))
