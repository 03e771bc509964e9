#!/usr/bin/env bash
# Follows each page of the manual in an empty folder, as a user with a new home would.
#
#   a block that starts with a comment naming a file   is saved as that file
#   sh        is run, but for ./dev, cpack, sudo and docker, which other tests or nothing can stand for
#   console   is run, and must print what it shows, times aside; a line "..." stands for any lines
#   python    otherwise is a fragment, and must pass `downframe check`
set -euo pipefail
source tests/hosts/helpers.bash
need_postgres
export HOME=$folder/home
unset DB_URL
mkdir "$HOME"

without_times() {
    sed -E 's/[0-9]+\.[0-9]+ s\b/T s/; s/ +$//' "$@"
}

# follow BLOCK: runs the commands of a console block in this shell. The ">>>" lines are their input.
follow() {
    local pattern
    sed -n 's/^\$ //p' "$1" >"$1.commands"
    sed -n 's/^>>> //p' "$1" >"$1.input"
    # shellcheck source=/dev/null
    source <(echo "set +e" && cat "$1.commands" && echo "set -e") <"$1.input" >"$1.shown" 2>&1
    pattern=$(sed '/^\$ /d; /^>>> /d' "$1" | without_times | sed -E 's/[][\\*?()|+@!]/\\&/g' | sed -z 's/\.\.\.\n/*/g')
    # shellcheck disable=SC2053 # it is a pattern
    [[ $(without_times "$1.shown") == $pattern ]] || fail "$page has"$'\n'"$(cat "$1")"$'\n'"but got"$'\n'"$(cat "$1.shown")"
}

take_block() {
    local name
    name=$(sed -nE '1s/^(#|\/\/) ([A-Za-z_]+\.[a-z]+)$/\2/p' "$1")
    if [[ $name ]]; then
        cp "$1" "$name"
    elif [[ $1 == *.sh ]]; then
        # shellcheck source=/dev/null
        source <(sed -E '/^(\.\/dev|cpack|sudo|docker) /d' "$1") >"$1.shown"
    elif [[ $1 == *.console ]]; then
        follow "$1"
    elif [[ $1 == *.python ]]; then
        quietly downframe check "$1"
    fi
}

# take_page PAGE [LINK...]: the page's folder has links to those parts of the project.
take_page() {
    local block
    page=$1
    cd "$(mktemp -d -p "$folder")"
    (($# == 1)) || ln -s "${@:2}" .
    mkdir .blocks
    sed "s|postgresql://me@localhost/dw|'${postgres_url//&/\\&}'|" "$root/$page" |
        awk '/^```/ { block = block ? "" : sprintf(".blocks/%03d.%s", NR, substr($0, 4)); next } block { print >block }'
    for block in .blocks/*; do
        [[ ! -f $block ]] || take_block "$block"
    done
}

take_page docs/install.md "$build"
take_page docs/tutorial.md
take_page docs/api.md
(
    take_page README.md "$build" "$examples"
    # The SQL beside the README's script gives the table that the script does.
    export DB_URL=duckdb:///readme.duckdb
    sql "CREATE TABLE loans AS SELECT i AS id, i % 7 * 1.5::float8 AS dti, [' 36 months', ' 60 months'][1 + i % 2] AS term,
         CASE WHEN i % 3 = 0 THEN 'Current' ELSE 'Paid' END AS loan_status FROM range(99) numbers(i)"
    expect 0 run --db "$DB_URL" .blocks/*.python
    [[ $(sql "$(cat .blocks/*.sql) ORDER BY id") == "$(sql "FROM golden ORDER BY id")" && $(sql "FROM golden") ]] ||
        fail "the README's SQL is not that of its script"
)
take_page docs/writes.md "$build" "$examples"
