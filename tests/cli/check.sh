#!/usr/bin/env bash
# `downframe check` lists all that a script lacks at once, with no database, and nothing that it has.
set -euo pipefail
# shellcheck source=tests/cli/helpers.bash
source tests/cli/helpers.bash
export DB_URL=postgresql://127.0.0.1:1/absent

script lacking.py <<'PYTHON'
import numpy as np, requests, unused_library
import matplotlib.pyplot as plt
from sklearn.linear_model import LinearRegression
df = pd.read_excel("sales.xlsx")
df.to_xarray()
df["name"].str.shout()
df.groupby("k").v.take([1])
df.index.get_slice_bound(1)
df.sort_values("v", na_position="middle")
df.rolling(3, win_type="triang").mean()
pd.DataFrame({}, colour=1)
np.fft.fft(df.v)
requests.get("page")
LinearRegression()
os.fork()
async def later(): pass
def save(frame):
    frame.to_stata("out.dta")
df.plot(kind="bar")
plt.show()
open("made", "w")
PYTHON
expect 3 check lacking.py
has out pandas.read_excel lacking.py:8: DataFrame.to_xarray str.shout GroupBy.take Index.get_slice_bound \
    'na_position="middle"' 'win_type="triang"' colour=1 numpy.fft "module requests" sklearn.linear_model os.fork \
    "async def" DataFrame.to_stata
has err "14 things"
lacks out unused_library
[[ ! -e made ]] || fail "check ran the script"

echo 'def tidy(frame): return frame' >own.py
script open.py <<'PYTHON'
import own
df = own.tidy(pd.read_sql("loans", con))
df.merge(df, how=sys.argv[1])
df.apply(lambda row: row.id, axis=1)
class Report:
    def to_xml(self): return self.flags
Report().to_xml()
PYTHON
expect 0 check open.py
has out "open.py:5: known only when it runs: what own uses" "open.py:7: known only when it runs: whether how" \
    "open.py:8: known only when it runs: whether this function" "open.py: nothing unsupported"

echo 'def broken(:' >broken.py
expect 1 check broken.py
has err SyntaxError broken.py:1:
expect 2 check absent.py

# Scripts that run in other tests have nothing to report.
# embed*.py are hosts, which Python itself runs.
shopt -s extglob
expect 0 check "$root"/examples/!(embed*).py "$root"/bench/workloads/*.py
