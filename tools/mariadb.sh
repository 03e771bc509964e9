# shellcheck shell=bash
# A throwaway MariaDB server on loopback. Sourced after servers.sh.

mariadb_folder=

# The -core package has the programs without a system service.
mariadb_start() {
    mariadb_url=
    need mariadb-server-core odbc-mariadb
    PATH=$PATH:/usr/sbin command -v mariadbd >/dev/null || return 0
    local password
    password=$(new_password) mariadb_port=$(free_port)
    mariadb_folder=$(mktemp -d -t downframe-mariadb-XXXXXX)
    # As packaged, it ignores case and trailing blanks, which shows faults that a binary collation hides.
    printf '%s\n' '[mysqld]' "datadir=$mariadb_folder/data" "user=$(id -un)" "socket=$mariadb_folder/socket" \
        bind-address=127.0.0.1 skip-name-resolve character-set-server=utf8mb4 innodb-log-file-size=16M \
        innodb-flush-log-at-trx-commit=2 innodb-file-per-table=0 debug-no-sync >"$mariadb_folder/my.cnf"
    quietly mariadb-install-db --defaults-file="$mariadb_folder/my.cnf" --skip-test-db --skip-name-resolve
    printf '%s\n' "CREATE DATABASE IF NOT EXISTS downframe;" \
        "GRANT ALL ON *.* TO downframe@'127.0.0.1' IDENTIFIED BY '$password';" >"$mariadb_folder/init.sql"
    mariadb_launch
    # shellcheck disable=SC2034 # for the caller
    mariadb_url=mariadb://downframe:$password@127.0.0.1:$mariadb_port/downframe
}

mariadb_launch() {
    : >"$mariadb_folder/log"
    PATH=$PATH:/usr/sbin mariadbd --defaults-file="$mariadb_folder/my.cnf" --port="$mariadb_port" \
        --init-file="$mariadb_folder/init.sql" &>"$mariadb_folder/log" &
    echo $! >"$mariadb_folder/process"
    disown
    await_server $! "$mariadb_folder/log" grep -q 'ready for connections' "$mariadb_folder/log"
}

# Another shell may have launched it, so this one cannot `wait`.
mariadb_kill() {
    local process
    process=$(cat "$mariadb_folder/process" 2>/dev/null) && kill -KILL "$process" 2>/dev/null || return 0
    while [[ -e /proc/$process/cwd ]]; do
        sleep 0.02
    done
}

mariadb_stop() {
    [[ $mariadb_folder ]] || return 0
    mariadb_kill
    rm -rf "$mariadb_folder"
}
