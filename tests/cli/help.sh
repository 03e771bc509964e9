#!/usr/bin/env bash
# The help, suggestions for mistyped words, and the prompt on a pipe.
set -euo pipefail
source tests/cli/helpers.bash

expect 0 --help
(($(wc -l <out) <= 24)) || fail "--help has more than 24 lines"
has out "examples:" "downframe repl"
expect 0 --help-all
(($(wc -L <out) <= 80)) || fail "--help-all is wider than 80 columns"
mapfile -t options < <(sed -nE 's/^  (-., )?(--[a-z-]+) .*/\2/p' out)
((${#options[@]} > 15))
has "$root/docs/cli.md" "${options[@]}"

while read -r typed meant; do
    expect 2 "$typed" job.py
    has err "$meant"
done <<'END'
complie `compile`
--no-falback `--no-fallback`
--fallback-limt=5 `--fallback-limit`
--retries `--connect-retries`
-db `--db`
--local=yes no value may follow --local
job.py put `run` before it
END
TERM=xterm expect 2 repl duckdb:///file
has err "--db names a database"
lacks err $'\033'

# A pipe has no prompts, and stops at the first failure.
expect 0 repl --report report.json <<<$'x = 2\nfor i in range(x):\n    print(i)\n\nx * 3\nif x:\n    print("end")'
[[ $(cat out) == $'0\n1\n6\nend' ]] || fail "the prompt printed: $(cat out)"
has report.json '"outcome": "succeeded"'
expect 1 repl <<<$'1 / 0\nprint("after")'
lacks out after
expect 1 repl <<<'x = ('
has err "ends in the middle"
expect 124 repl --timeout 0.05 <<<'while True: pass'
