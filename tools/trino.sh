# shellcheck shell=bash
# A throwaway Trino cluster on loopback, from conda-forge: a coordinator and a worker, which both run tasks. Its
# catalogs are iceberg, memory and tpch. Sourced after servers.sh.

trino_folder=
trino_pids=()

# trino_start_node HOME NAME PORT COORDINATOR_PORT SETTING...
trino_start_node() {
    local home=$1 node=$trino_folder/$2 name=$2 port=$3
    mkdir -p "$node/etc"
    cp -r docker/trino/catalog "$node/etc"
    printf '%s\n' "http-server.http.port=$port" "discovery.uri=http://127.0.0.1:$4" "plugin.dir=$trino_folder/plugins" \
        "internal-communication.shared-secret=$(cat "$trino_folder/logins/secret")" \
        tracing.enabled=false http-server.log.enabled=false query-results.compression-enabled=false "${@:5}" \
        >"$node/etc/config.properties"
    # The quick compiler alone starts sooner, and suits small queries. TRINO_JAVA_OPTIONS replaces that choice.
    # shellcheck disable=SC2086 # several options
    (cd "$node" && ICEBERG_FOLDER=$trino_folder/iceberg exec "$home/bin/java" -Xmx3G -XX:+UseG1GC \
        ${TRINO_JAVA_OPTIONS:--XX:TieredStopAtLevel=1} -XX:ReservedCodeCacheSize=256M \
        -Djdk.attach.allowAttachSelf=true -Duser.timezone=UTC -Dfile.encoding=UTF-8 \
        -Daws.disableEc2Metadata=true -Dcom.amazonaws.sdk.disableEc2Metadata=true \
        -Dnode.environment=test -Dnode.id="$name" -Dnode.bind-ip=127.0.0.1 \
        -Dnode.internal-address=127.0.0.1 -Dnode.external-address=127.0.0.1 -Dconfig=etc/config.properties \
        -cp "$home/opt/trino-server/lib/*" io.trino.server.TrinoServer) &>"$node/log" &
    trino_pids+=("$!")
}

base64url() {
    basenc --base64url --wrap=0 | tr -d =
}

# Fills the working folder with a password, a token and a certificate, and with what the server checks them by.
trino_make_logins() {
    local salt hash claims
    salt=$(new_password)
    new_password >password
    hash=$(openssl kdf -keylen 32 -kdfopt digest:SHA1 -kdfopt "pass:$(cat password)" -kdfopt "hexsalt:$salt" \
        -kdfopt iter:1000 PBKDF2)
    echo "ada:1000:$salt:${hash//:/}" | tr A-F a-f >users
    echo -n "$(new_password)$(new_password)" >secret
    base64 secret >token_key
    claims=$(echo -n '{"alg":"HS256"}' | base64url).$(echo -n '{"sub":"grace"}' | base64url)
    echo "$claims.$(echo -n "$claims" | openssl dgst -sha256 -hmac "$(cat secret)" -binary | base64url)" >token
    quietly openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=downframe -addext subjectAltName=IP:127.0.0.1 \
        -keyout key.pem -out certificate.pem
    cat key.pem certificate.pem >server.pem
}

# trino_start_coordinator HOME PORT: it asks for a login only on its second port, which speaks TLS.
trino_start_coordinator() {
    local logins=$trino_folder/logins
    mkdir -p "$logins" "$trino_folder/coordinator/etc"
    (cd "$logins" && trino_make_logins)
    echo "$2" >"$logins/port"
    while [[ $(cat "$logins/port") == "$2" ]]; do
        free_port >"$logins/port"
    done
    printf '%s\n' password-authenticator.name=file "file.password-file=$logins/users" \
        >"$trino_folder/coordinator/etc/password-authenticator.properties"
    trino_start_node "$1" coordinator "$2" "$2" coordinator=true node-scheduler.include-coordinator=true query.min-expire-age=30s \
        http-server.https.enabled=true "http-server.https.port=$(cat "$logins/port")" \
        "http-server.https.keystore.path=$logins/server.pem" "http-server.https.truststore.path=$logins/certificate.pem" \
        http-server.authentication.type=CERTIFICATE,PASSWORD,JWT http-server.authentication.allow-insecure-over-http=true \
        "http-server.authentication.jwt.key-file=$logins/token_key"
    export DOWNFRAME_TEST_TRINO_LOGINS=$logins
}

# trino_ask URL SQL: prints the pages of the answer, by way of curl.
trino_ask() {
    local address catalog schema page next='"nextUri":"([^"]+)"'
    IFS=/ read -r address catalog schema <<<"${1#*@}"
    local client=(curl --silent --fail --noproxy '*' --header 'X-Trino-User: downframe')
    page=$("${client[@]}" --header "X-Trino-Catalog: $catalog" --header "X-Trino-Schema: $schema" \
        --data-raw "$2" "http://$address/v1/statement") || return
    while [[ $page =~ $next ]]; do
        page=$("${client[@]}" "${BASH_REMATCH[1]}") || return
        echo "$page"
    done
    [[ $page != *'"error":'* ]]
}

# A node answers long before it can run a query.
trino_has_both_nodes() {
    [[ $(trino_ask "$1" "SELECT count(*) FROM system.runtime.nodes WHERE state = 'active'") == *'"data":[[2]]'* ]]
}

trino_start() {
    trino_url=
    command -v micromamba >/dev/null || return 0
    need curl openssl
    local home plugin port log
    home=$(conda_environment trino trino-server=434) port=$(free_port)
    trino_folder=$(mktemp -d -t downframe-trino-XXXXXX)
    trino_url=trino://downframe@127.0.0.1:$port/iceberg/downframe
    mkdir "$trino_folder/plugins" "$trino_folder/iceberg"
    for plugin in iceberg memory password-authenticators tpch; do
        ln -s "$home/opt/trino-server/plugin/$plugin" "$trino_folder/plugins"
    done
    trino_start_coordinator "$home" "$port"
    trino_start_node "$home" worker 0 "$port" coordinator=false
    log=$trino_folder/worker/log
    await_server "${trino_pids[1]}" "$log" grep -q 'SERVER STARTED' "$log"
    log=$trino_folder/coordinator/log
    await_server "${trino_pids[0]}" "$log" grep -q 'SERVER STARTED' "$log"
    await_server "${trino_pids[0]}" "$log" trino_has_both_nodes "$trino_url"
    quietly trino_ask "$trino_url" 'CREATE SCHEMA downframe'
}

trino_stop() {
    local pid
    for pid in "${trino_pids[@]}"; do
        end_server "$pid" ''
    done
    end_server '' "$trino_folder"
}
