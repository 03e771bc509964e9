# shellcheck shell=bash
# Throwaway servers for the tests. Sourced after common.sh; the caller runs servers_stop on exit.
#
# A server NAME has a script tools/NAME.sh. Its NAME_start sets NAME_url, to nothing if the server cannot be had, and
# its NAME_stop does nothing unless it was started.

started_servers=()

# servers_start NAME...: exports each one's URL as DOWNFRAME_TEST_NAME, unless that is set already.
servers_start() {
    local name variable url
    for name; do
        variable=DOWNFRAME_TEST_${name^^} url=${name}_url
        [[ -f tools/$name.sh ]] || fail "there is no server called $name"
        [[ ! ${!variable:-} ]] || continue
        # shellcheck source=/dev/null
        source "tools/$name.sh"
        started_servers+=("$name")
        if [[ $name == postgres ]]; then
            postgres_start fsync=off synchronous_commit=off full_page_writes=off
        else
            "${name}_start"
        fi
        export "$variable=${!url}"
        [[ ${!url} ]] || echo "dev: $name is not installed, so its tests are skipped" >&2
    done
    [[ ! ${DOWNFRAME_TEST_POSTGRES:-} ]] || need odbc-postgresql
    export DOWNFRAME_TEST_POSTGRES_ODBC=${DOWNFRAME_TEST_POSTGRES_ODBC:-$(postgres_by_odbc "${DOWNFRAME_TEST_POSTGRES:-}")}
}

# postgres_by_odbc URL: prints the URL of the same database by its ODBC driver, if it names a port.
postgres_by_odbc() {
    local parts='^[^:]+://([^:@]+):?([^@]*)@([^:/]+):([0-9]+)/([^?]+)'
    [[ ! $1 =~ $parts ]] ||
        printf 'odbc:Driver=PostgreSQL Unicode;UID=%s;PWD=%s;Server=%s;Port=%s;Database=%s' "${BASH_REMATCH[@]:1}"
}

servers_stop() {
    local name
    for name in "${started_servers[@]}"; do
        "${name}_stop"
    done
}

# free_port: prints one that nothing listens on, below those that the kernel gives to clients.
free_port() {
    local port=$((20000 + RANDOM % 10000))
    while grep -qs ":$(printf %04X "$port") " /proc/net/tcp /proc/net/tcp6; do
        port=$((20000 + RANDOM % 10000))
    done
    echo "$port"
}

# await_server PID LOG COMMAND...: waits until the command succeeds, for as long as the server lives.
await_server() {
    local deadline=$((SECONDS + 600))
    until "${@:3}" &>/dev/null; do
        if ! kill -0 "$1" 2>/dev/null || ((SECONDS > deadline)); then
            fail "a server did not start:"$'\n'"$(tail "$2")"
        fi
        sleep 0.1
    done
}

# end_server PID FOLDER: its data is not worth a clean shutdown. Either may be empty.
end_server() {
    [[ ! $1 ]] || { kill -KILL "$1" && wait "$1"; } 2>/dev/null || true
    [[ ! $2 ]] || rm -rf "$2"
}
