# shellcheck shell=bash
# A throwaway MySQL server on loopback, from conda-forge. Sourced after servers.sh.

mysql_folder=
mysql_pid=

mysql_start() {
    mysql_url=
    command -v micromamba >/dev/null || return 0
    need odbc-mariadb
    local server password port
    server=$(conda_environment mysql mysql-server=9 mysql-client=9)/bin/mysqld
    export DOWNFRAME_TEST_MYSQL_CLIENT=${server%d}
    password=$(new_password) port=$(free_port)
    mysql_folder=$(mktemp -d -t downframe-mysql-XXXXXX)
    local options=(--no-defaults --datadir="$mysql_folder/data" --user="$(id -un)" --innodb-flush-method=nosync
        --innodb-doublewrite=OFF --innodb-redo-log-capacity=16M --skip-log-bin)
    quietly "$server" "${options[@]}" --initialize-insecure
    printf '%s\n' "CREATE DATABASE downframe;" "ALTER USER root@localhost ACCOUNT LOCK;" \
        "CREATE USER downframe@'127.0.0.1' IDENTIFIED BY '$password';" "GRANT ALL ON *.* TO downframe@'127.0.0.1';" \
        >"$mysql_folder/init.sql"
    "$server" "${options[@]}" --bind-address=127.0.0.1 --port="$port" --mysqlx=OFF --socket="$mysql_folder/socket" \
        --init-file="$mysql_folder/init.sql" --skip-name-resolve --performance-schema=OFF \
        --innodb-flush-log-at-trx-commit=0 --innodb-file-per-table=0 &>"$mysql_folder/log" &
    mysql_pid=$!
    await_server "$mysql_pid" "$mysql_folder/log" grep -q 'ready for connections' "$mysql_folder/log"
    # shellcheck disable=SC2034 # for the caller
    mysql_url=mysql://downframe:$password@127.0.0.1:$port/downframe
}

mysql_stop() {
    end_server "$mysql_pid" "$mysql_folder"
}
