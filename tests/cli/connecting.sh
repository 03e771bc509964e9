#!/usr/bin/env bash
# A server that turns us away, or is down, is explained, and the password is shown nowhere.
set -euo pipefail
source tests/cli/helpers.bash
need_postgres
address=${postgres_url#*@}

cat >wrong.py <<PYTHON
import pandas as pd
print(pd.read_sql("a_table", "postgresql+psycopg2://downframe:hunter%32@$address"))
PYTHON
expect 1 run -v --report report.json wrong.py
has err "error: sqlalchemy.exc.OperationalError" "password authentication failed" "hint: check the user" "wrong.py:2:"
cat out err report.json >all
lacks all hunter

script reads.py <<<'print(pd.read_sql_table("a_table", con))'
expect 1 run --db "${postgres_url}x" reads.py
has err 'database "postgresx" does not exist' "hint: check the names"

script secret.py <<'PYTHON'
with con.begin() as c:
    c.execute(text("CREATE USER reader PASSWORD :word"), {"word": "hunter2"})
PYTHON
expect 0 run -v --db "$postgres_url" --report report.json secret.py
cat out err report.json >all
has all "CREATE USER reader"
lacks all hunter

postgres_stop
expect 1 run --db "$postgres_url" reads.py
has err "error: sqlalchemy.exc.OperationalError" "hint: check that the server is running"
