#!/usr/bin/env bash
# The demo shows the SQL, runs it and shows the table.
set -euo pipefail

shown=$(bash tools/demo.sh "$1")
echo "$shown"
grep -q 'CREATE.* TABLE' <<<"$shown"
grep -Eq '^[0-9]+ outliers removed$' <<<"$shown"
grep -Eq 'loan_status +grade_A +grade_B +grade_C +grade_D +grade_E$' <<<"$shown"
grep -Eq '^[0-9]+ rows, 9 columns$' <<<"$shown"
