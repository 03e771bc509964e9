#!/usr/bin/env bash
# psycopg2's ways of passing several values: a tuple fills an IN clause, and a list is an array.
set -euo pipefail
# shellcheck source=tests/cli/helpers.bash
source tests/cli/helpers.bash
need_postgres
export DB_URL=$postgres_url

script several.py <<'PYTHON'
import psycopg2
raw = psycopg2.connect(os.environ["DB_URL"])
cursor = raw.cursor()
numbers = "SELECT n FROM generate_series(1, 9) AS n WHERE "
cursor.execute(numbers + "n > %s AND n IN %s AND n %% 2 = %s", (1, (1, 3, 4, 5), 1))
print(cursor.fetchall())
print(pd.read_sql(numbers + "n::text IN %(some)s AND n > %(n)s", raw, params={"some": ("1", "7", "')"), "n": 1}).n.tolist())
print(pd.read_sql(numbers + "n = ANY(%(some)s)", raw, params={"some": [8, 9]}).n.tolist())
PYTHON
expect 0 run several.py
has out "[(3,), (5,)]" "[7]" "[8, 9]"
