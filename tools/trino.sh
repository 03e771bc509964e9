# shellcheck shell=bash
# A throwaway Trino cluster on loopback, from conda-forge: a coordinator and a worker, which both run tasks. Its
# catalogs are iceberg, memory and tpch. Sourced after servers.sh.

trino_folder=
trino_pids=()

# trino_start_node HOME NAME PORT COORDINATOR_PORT SETTING...
trino_start_node() {
    local home=$1 node=$trino_folder/$2 name=$2 port=$3
    mkdir -p "$node/etc/catalog"
    printf '%s\n' "http-server.http.port=$port" "discovery.uri=http://127.0.0.1:$4" "plugin.dir=$trino_folder/plugins" \
        tracing.enabled=false http-server.log.enabled=false "${@:5}" >"$node/etc/config.properties"
    echo connector.name=memory >"$node/etc/catalog/memory.properties"
    printf '%s\n' connector.name=tpch tpch.column-naming=STANDARD >"$node/etc/catalog/tpch.properties"
    printf '%s\n' connector.name=iceberg iceberg.catalog.type=TESTING_FILE_METASTORE \
        "hive.metastore.catalog.dir=file://$trino_folder/iceberg" >"$node/etc/catalog/iceberg.properties"
    # The quick compiler alone starts sooner, and suits small queries. TRINO_JAVA_OPTIONS replaces that choice.
    # shellcheck disable=SC2086 # several options
    (cd "$node" && exec "$home/bin/java" -Xmx3G -XX:+UseG1GC ${TRINO_JAVA_OPTIONS:--XX:TieredStopAtLevel=1} \
        -XX:ReservedCodeCacheSize=256M -Djdk.attach.allowAttachSelf=true -Duser.timezone=UTC -Dfile.encoding=UTF-8 \
        -Daws.disableEc2Metadata=true -Dcom.amazonaws.sdk.disableEc2Metadata=true \
        -Dnode.environment=test -Dnode.id="$name" -Dnode.bind-ip=127.0.0.1 \
        -Dnode.internal-address=127.0.0.1 -Dnode.external-address=127.0.0.1 -Dconfig=etc/config.properties \
        -cp "$home/opt/trino-server/lib/*" io.trino.server.TrinoServer) &>"$node/log" &
    trino_pids+=("$!")
}

# trino_ask PORT SQL: prints the pages of the answer.
trino_ask() {
    local page next='"nextUri":"([^"]+)"' client=(curl --silent --fail --noproxy '*' --header 'X-Trino-User: downframe')
    page=$("${client[@]}" --data-binary "$2" "http://127.0.0.1:$1/v1/statement") || return
    while [[ $page =~ $next ]]; do
        page=$("${client[@]}" "${BASH_REMATCH[1]}") || return
        echo "$page"
    done
    [[ $page != *'"error":'* ]]
}

# A node answers long before it can run a query.
trino_is_ready() {
    grep -q 'SERVER STARTED' "$trino_folder/worker/log" && grep -q 'SERVER STARTED' "$trino_folder/coordinator/log" &&
        [[ $(trino_ask "$1" "SELECT count(*) FROM system.runtime.nodes WHERE state = 'active'") == *'"data":[[2]]'* ]]
}

trino_start() {
    trino_url=
    command -v micromamba >/dev/null || return 0
    need curl
    local home plugin port
    home=$(conda_environment trino trino-server=434) port=$(free_port)
    trino_folder=$(mktemp -d -t downframe-trino-XXXXXX)
    mkdir "$trino_folder/plugins" "$trino_folder/iceberg"
    for plugin in iceberg memory tpch; do
        ln -s "$home/opt/trino-server/plugin/$plugin" "$trino_folder/plugins"
    done
    trino_start_node "$home" coordinator "$port" "$port" coordinator=true node-scheduler.include-coordinator=true
    trino_start_node "$home" worker 0 "$port" coordinator=false
    await_server "${trino_pids[0]}" "$trino_folder/coordinator/log" trino_is_ready "$port"
    quietly trino_ask "$port" 'CREATE SCHEMA iceberg.downframe'
    # shellcheck disable=SC2034 # for the caller
    trino_url=trino://downframe@127.0.0.1:$port/iceberg/downframe
}

trino_stop() {
    local pid
    for pid in "${trino_pids[@]}"; do
        end_server "$pid" ''
    done
    end_server '' "$trino_folder"
}
