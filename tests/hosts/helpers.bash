# shellcheck shell=bash
# What the tests of installed and embedded use share. They run from the root, with the ordinary build's binary as $1.

source tests/cli/helpers.bash
build=$(dirname "$downframe")

# runs_pipeline COMMAND...: the command, given a script, runs the loan pipeline on a new database.
runs_pipeline() {
    rm -f test.duckdb
    "$@" "$examples/make_loans.py" 2>err || fail "$* failed: $(cat err)"
    "$@" "$examples/loans.py" >out 2>err || fail "$* failed: $(cat err)"
    "$@" "$examples/show_golden.py" >>out
    has out "outliers removed" "grade_A" "rows, 9 columns"
}
examples=$root/examples

# stands_alone PROGRAM: it loads no library from the project's folder.
stands_alone() {
    ldd "$1" >libraries
    lacks libraries "$root/"
    lacks libraries "not found"
}

# builds_with_pkg_config PREFIX: examples/embed.c builds against what is installed there, and works.
builds_with_pkg_config() {
    local flags
    read -ra flags < <(PKG_CONFIG_PATH=$(dirname "$(find "$1" -name downframe.pc)") pkg-config --cflags --libs downframe)
    cc -Wall -Wextra -Werror -Wno-missing-field-initializers -o embed "$examples/embed.c" "${flags[@]}"
    stands_alone embed
    [[ $(./embed) == $'4 large loans\nA 4500\nB 3700' ]] || fail "embed printed: $(./embed)"
    runs_pipeline ./embed "$DB_URL"
}
