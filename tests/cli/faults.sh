#!/usr/bin/env bash
# Writes are struck by faults at seeded points, on servers of the test's own: see tests/faults/main.c.
# FAULTS_SEED chooses other points. The sanitizers' build has no fault_test, and skips this.
set -euo pipefail
source tests/cli/helpers.bash
built=$(dirname "$downframe")
[[ -x $built/fault_test ]] || exit 77

# The servers may run as another user.
export FAULTS_DISK=$folder/disk preload=$folder/fault_disk.so
cp "$built/fault_disk.so" "$preload"
truncate -s 4096 "$FAULTS_DISK"
chmod 711 "$folder"
chmod 666 "$FAULTS_DISK"

LD_PRELOAD=$preload postgres_start fsync=off autovacuum=off shared_buffers=16MB
[[ $postgres_url ]] || exit 77
DB_URL=$postgres_url
script second.py <<<'con.connect().execution_options(isolation_level="AUTOCOMMIT").exec_driver_sql("CREATE DATABASE second")'
expect 0 run second.py

# shellcheck disable=SC2317 # fault_test calls it
restart_postgresql() {
    LD_PRELOAD=$preload postgres_tool pg_ctl restart -s -w -m immediate -l "$postgres_folder/log"
}
export -f restart_postgresql postgres_tool
export postgres_programs postgres_folder

every_kind=replace,append,delete_rows,upsert,atomic
routes=(
    "$postgres_url" "$postgres_url" "$every_kind"
    "${postgres_url%/*}/second" "$postgres_url" "replace,append,upsert"
    "$duckdb_url" "$duckdb_url" "$every_kind"
    "$postgres_url" "$duckdb_url" append
    "$duckdb_url" "$postgres_url" replace
)
"$built/fault_test" "$downframe" "$root/tests/faults/job.py" "$preload" "${FAULTS_SEED:-1}" "${routes[@]}"
