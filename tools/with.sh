#!/usr/bin/env bash
# ./dev with SERVERS COMMAND...: runs a command while throwaway servers are up, with their URLs in its environment.
set -euo pipefail
source tools/common.sh
source tools/servers.sh

(($# >= 2)) || fail "usage: ./dev with postgres,mariadb,mysql COMMAND..."
trap servers_stop EXIT
IFS=, read -ra names <<<"$1"
servers_start "${names[@]}"
"${@:2}"
