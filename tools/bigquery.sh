# shellcheck shell=bash
# The BigQuery stand-in of tests/bigquery, on loopback. Sourced after servers.sh.

bigquery_folder=
bigquery_pid=

bigquery_start() {
    node_packages tests/bigquery
    bigquery_folder=$(mktemp -d -t downframe-bigquery-XXXXXX)
    node tests/bigquery/main.js "$bigquery_folder" &>"$bigquery_folder/log" &
    bigquery_pid=$!
    await_server "$bigquery_pid" "$bigquery_folder/log" test -f "$bigquery_folder/url"
    # shellcheck disable=SC2034 # for the caller
    bigquery_url=$(<"$bigquery_folder/url")
}

# It is asked to end, so that it ends ZetaSQL's process too.
bigquery_stop() {
    [[ ! $bigquery_pid ]] || { kill "$bigquery_pid" && wait "$bigquery_pid"; } 2>/dev/null || true
    end_server '' "$bigquery_folder"
}
