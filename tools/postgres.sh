# shellcheck shell=bash
# A throwaway PostgreSQL server on loopback. Sourced after common.sh.

postgres_folder=

postgres_tool() {
    local as_user=()
    ((EUID != 0)) || as_user=(runuser -u nobody --) # PostgreSQL refuses to run as root
    (cd / && "${as_user[@]}" "$postgres_programs/$1" -D "$postgres_folder/data" "${@:2}")
}

# postgres_start [SETTING=VALUE...]: sets postgres_url, to nothing if PostgreSQL is not installed.
# The caller runs postgres_stop on exit.
postgres_start() {
    postgres_url=
    postgres_programs=$(pg_config --bindir 2>/dev/null) || return 0
    [[ -x $postgres_programs/initdb ]] || need postgresql
    [[ -x $postgres_programs/initdb ]] || return 0

    local password port attempt
    password=$(new_password)
    postgres_folder=$(mktemp -d -t downframe-postgres-XXXXXX)
    echo "$password" >"$postgres_folder/password"
    ((EUID != 0)) || chown -R nobody "$postgres_folder"
    # A linguistic collation shows faults that the C locale hides. md5 keeps each connection cheap.
    quietly postgres_tool initdb --no-sync -U downframe -A md5 --pwfile="$postgres_folder/password" \
        -E UTF8 --locale=C.UTF-8 --locale-provider=icu --icu-locale=en-US
    printf '%s\n' "listen_addresses='127.0.0.1'" "unix_socket_directories=''" "$@" \
        >>"$postgres_folder/data/postgresql.conf"
    for attempt in 1 2 3 4 5; do
        port=$((20000 + RANDOM % 10000))
        if postgres_tool pg_ctl start -s -w -l "$postgres_folder/log" -o "-p $port" 2>/dev/null; then
            # shellcheck disable=SC2034 # for the caller
            postgres_url=postgresql://downframe:$password@127.0.0.1:$port/postgres
            return
        fi
    done
    fail "PostgreSQL did not start in $attempt attempts:"$'\n'"$(tail "$postgres_folder/log")"
}

postgres_stop() {
    [[ $postgres_folder ]] || return 0
    [[ ! -f $postgres_folder/data/postmaster.pid ]] || postgres_tool pg_ctl stop -s -w -m immediate
    rm -rf "$postgres_folder"
}
