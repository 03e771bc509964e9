# shellcheck shell=bash
# A throwaway MariaDB server on loopback. Sourced after servers.sh.

mariadb_folder=
mariadb_pid=

# The -core package has the programs without a system service.
mariadb_start() {
    mariadb_url=
    need mariadb-server-core odbc-mariadb
    local server password port
    server=$(PATH=$PATH:/usr/sbin command -v mariadbd) || return 0
    password=$(new_password) port=$(free_port)
    mariadb_folder=$(mktemp -d -t downframe-mariadb-XXXXXX)
    local options=(--no-defaults --datadir="$mariadb_folder/data" --user="$(id -un)" --innodb-log-file-size=16M)
    quietly mariadb-install-db "${options[@]}" --skip-test-db --skip-name-resolve
    printf '%s\n' "CREATE DATABASE downframe;" "GRANT ALL ON *.* TO downframe@'127.0.0.1' IDENTIFIED BY '$password';" \
        >"$mariadb_folder/init.sql"
    # As packaged, it ignores case and trailing blanks, which shows faults that a binary collation hides.
    "$server" "${options[@]}" --bind-address=127.0.0.1 --port="$port" --socket="$mariadb_folder/socket" \
        --init-file="$mariadb_folder/init.sql" --skip-name-resolve --character-set-server=utf8mb4 \
        --innodb-flush-log-at-trx-commit=0 --innodb-file-per-table=0 --debug-no-sync &>"$mariadb_folder/log" &
    mariadb_pid=$!
    await_server "$mariadb_pid" "$mariadb_folder/log" grep -q 'ready for connections' "$mariadb_folder/log"
    # shellcheck disable=SC2034 # for the caller
    mariadb_url=mariadb://downframe:$password@127.0.0.1:$port/downframe
}

mariadb_stop() {
    end_server "$mariadb_pid" "$mariadb_folder"
}
