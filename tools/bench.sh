#!/usr/bin/env bash
# ./dev bench: an optimised build, the peers and a PostgreSQL server with default settings, for bench/run.py.
set -euo pipefail
source tools/common.sh
source tools/postgres.sh
trap postgres_stop EXIT

# Ibis holds pandas at version 2, so the peers cannot share the environment of ./dev record.
peers=${PEERS:-$(conda_environment peers python=3.13 pandas pyarrow polars python-duckdb sqlglot \
    'ibis-framework-core>=12' sqlalchemy psycopg)}
program=bench/run.py
case ${1:-} in
tpch) program=bench/tpch/compare.py && shift ;;
cluster) program=bench/tpch/cluster.py && shift ;;
esac
[[ " $* " != *" --help "* ]] || exec "$peers/bin/python" "$program" --help
need time
if [[ " $* " != *" --binary"* ]]; then
    # A folder of its own, as build/ may be configured for debugging.
    configure build-bench
    compile build-bench downframe
fi
[[ ${BENCH_POSTGRES:-} ]] || postgres_start fsync=on
BENCH_POSTGRES=${BENCH_POSTGRES:-$postgres_url} "$peers/bin/python" "$program" "$@"
