#!/usr/bin/env bash
# 10,000 runs in one process, and a failure of each allocation in turn.
set -euo pipefail
source tools/common.sh

build=$(dirname "$1")
compile "$build" endurance
"$build/endurance" runs 10000 &
"$build/endurance" allocations 1
wait $!
