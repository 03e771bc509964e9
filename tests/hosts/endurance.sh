#!/usr/bin/env bash
# 10,000 runs in one process, and a failure of each allocation in turn.
set -euo pipefail

endurance=$(dirname "$1")/endurance
"$endurance" runs 10000
"$endurance" allocations 1
