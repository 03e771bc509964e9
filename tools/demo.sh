#!/usr/bin/env bash
# ./dev demo [BINARY]: the loan pipeline on a generated table in embedded DuckDB. Builds, if given no binary.
set -euo pipefail
source tools/common.sh

if (($# == 0)); then
    configure build
    compile build
fi
downframe=${1:-build/downframe}
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
export DB_URL=duckdb:///$folder/demo.duckdb

# step TITLE COMMAND...
step() {
    printf '\n== %s\n$ %s\n' "$1" "${*:2}"
    "${@:2}"
}

step "Generate 100,000 loans" "$downframe" run -q examples/make_loans.py
step "The script, in plain pandas" cat examples/loans.py
step "Its SQL" "$downframe" compile examples/loans.py
step "Run it inside the database" "$downframe" run --no-fallback examples/loans.py
step "The result" "$downframe" run -q examples/show_golden.py
