#!/usr/bin/env bash
# A server that turns us away, or is down, is explained, and the password is shown nowhere.
set -euo pipefail
source tests/cli/helpers.bash
need_postgres
address=${postgres_url#*@}
postgres_port=${address#*:}
postgres_port=${postgres_port%/*}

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

# libpq's own files and variables supply what the URL leaves out.
password=${postgres_url#*downframe:}
printf '[warehouse]\nhost=127.0.0.1\nport=%s\ndbname=postgres\n' "$postgres_port" >services
echo "*:*:*:downframe:${password%@*}" >passwords
chmod 600 passwords
script whoami.py <<<'print(pd.read_sql("SELECT current_user AS name", con).name[0])'
export PGSERVICEFILE=$folder/services PGPASSFILE=$folder/passwords PGUSER=downframe
PGSERVICE=warehouse expect 0 run --db postgresql:// whoami.py
has out downframe
expect 1 run --db "postgresql://?service=warehouse&sslmode=require" whoami.py
has err "server does not support SSL"

# A server that is down is tried again, until it is up or the tries are spent.
postgres_tool pg_ctl stop -s -w -m immediate
expect 1 run --connect-retries 1 --db "$postgres_url" whoami.py
has err "trying again in 0.25 s" "error: sqlalchemy.exc.OperationalError" "hint: check that the server is running"
lacks err "in 0.5 s"
start_until "trying again" run --connect-retries 9 --db "$postgres_url" whoami.py
need openssl
quietly openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=127.0.0.1 \
    -out "$postgres_folder/data/server.crt" -keyout "$postgres_folder/data/server.key"
chown --reference="$postgres_folder/data" "$postgres_folder"/data/server.*
postgres_tool pg_ctl start -s -w -l "$postgres_folder/log" -o "-p $postgres_port -c ssl=on"
finish 0
has job.out downframe

# Rows stream both ways over TLS.
script streams.py <<'PYTHON'
rows = pd.read_sql("SELECT i, (SELECT bool_and(ssl) FROM pg_stat_ssl) AS ssl FROM generate_series(1, 50000) AS n(i)", con)
rows.to_sql("streamed", os.environ["DB_URL"] + "&application_name=other", index=False)
print(pd.read_sql("streamed", con).ssl.sum())
PYTHON
DB_URL="$postgres_url?sslmode=verify-full&sslrootcert=$postgres_folder/data/server.crt" expect 0 run streams.py
has out 50000
