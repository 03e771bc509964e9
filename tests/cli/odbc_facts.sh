#!/usr/bin/env bash
# SQL that is compiled with no connection runs in each engine's own client, and builds the table that `run` does.
set -euo pipefail
source tests/cli/odbc.bash
need sqlite3 mariadb-client-core

make_loans
expect 0 compile --save-facts duckdb.json "$loans"
script copies.py <<<'pd.read_sql("accepted", con).to_sql("accepted", sys.argv[1], index=False)'
script shows.py <<'PYTHON'
golden = pd.read_sql("golden", con)
print(golden.dtypes.astype(str).tolist(), golden.sort_values("id").to_csv(index=False))
PYTHON

# in_client DIALECT URL: runs standard input.
in_client() {
    [[ $1 == sqlite ]] || split_url "$2"
    case $1 in
    sqlite) sqlite3 -bail "${2#sqlite:///}" ;;
    mariadb) MYSQL_PWD=$password mariadb --no-defaults -h "$host" -P "$port" -u "$user" "$database" ;;
    mysql) MYSQL_PWD=$password "${DOWNFRAME_TEST_MYSQL_CLIENT:-mysql}" --no-defaults -h "$host" -P "$port" -u "$user" "$database" ;;
    postgresql) "$(pg_config --bindir)/psql" -Xq -v ON_ERROR_STOP=1 "$2" ;;
    esac
}

for url in "$sqlite_url" "$mariadb_url" ${mysql_url:+"$mysql_url"} "$postgres_url"; do
    dialect=${url%%:*}
    DB_URL=$duckdb_url expect 0 run copies.py "$url"
    DB_URL=${url/#postgresql:*/$postgres_odbc_url}
    expect 0 run --no-fallback --save-facts own.json "$loans"
    "$downframe" run -q shows.py >expected
    has expected grade_D
    # From its own facts over the table that is there, and from another engine's where there is none.
    for facts in own.json duckdb.json; do
        sql "$([[ $facts == own.json ]] && echo "DELETE FROM" || echo "DROP TABLE") golden"
        DB_URL=duckdb:// expect 0 compile --facts "$facts" --dialect "$dialect" "$loans"
        quietly in_client "$dialect" "$url" <out
        "$downframe" run -q shows.py | cmp - expected || fail "$dialect's client built another table from $facts"
    done
done
