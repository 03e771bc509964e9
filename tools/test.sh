#!/usr/bin/env bash
# ./dev test [--all]: the tests, in the ordinary build and then in one with sanitizers.
set -euo pipefail
shopt -s nullglob extglob
source tools/common.sh
source tools/servers.sh

# The servers to start, and the engines that each build's cases run on. ENGINE/N is a fixed one in N of them.
servers=(postgres mariadb)
engines=duckdb,postgres,local,verify/16,sqlite/12,mariadb/12,postgres-odbc/24,ansi/24
sanitized_engines=duckdb/12,postgres/12,local/6
unoptimised_engines=duckdb/8,postgres/8,local/8
scripts=(tests/cli/!(faults|statements).sh)
sanitized_scripts=(tests/cli/{bad_input,files,writes}.sh)
case ${1:-} in
'') ;;
--all)
    export DOWNFRAME_TEST_ALL=1
    # The fault test is the longest, so it starts first.
    sanitized_scripts=("${scripts[@]}")
    scripts=(tests/cli/{faults,statements}.sh "${scripts[@]}")
    engines=duckdb,postgres,local,verify/16,sqlite/4,mariadb/4,postgres-odbc/8,ansi/8
    unoptimised_engines=duckdb,postgres,local
    sanitized_engines=duckdb/3,postgres/3,local/2
    servers+=(mysql) engines+=,mysql/6
    servers+=(bigquery) engines+=,bigquery/8
    ;;
*) fail "usage: ./dev test [--all]" ;;
esac

readonly EXIT_SKIPPED=77 SECONDS_ALLOWED=900 SECONDS_WORTH_NOTING=20
passed=0 failed=0 skipped=0
results=$(mktemp -d)
log=$results/log
export results SECONDS_ALLOWED
trap 'rm -rf "$results"; servers_stop' EXIT

# A sanitizer's own status would be 1, which is also how a script that raises ends.
# Short allocation stacks make each start quicker.
export ASAN_OPTIONS=exitcode=99:allocator_may_return_null=1:malloc_context_size=8
export UBSAN_OPTIONS=exitcode=99:print_stacktrace=1

# logged COMMAND...: its output goes to $log.
logged() {
    timeout --foreground "$SECONDS_ALLOWED" "$@" </dev/null >"$log" 2>&1
}

report_failure() {
    echo "FAIL $1"
    tail -n 60 "$log" | sed 's/^/    /'
    failed=$((failed + 1))
}

# run_program FOLDER TEST: a unit test's source, or a script. Its output and its status go to $results.
run_program() {
    local command=(bash "$2" "$PWD/$1/downframe") status=0
    [[ $2 != *.c ]] || command=("$1/$(basename "$2" .c)")
    log=$results/${2//\//_}
    logged "${command[@]}" || status=$?
    echo "$status $SECONDS" >"$log.status"
}
export -f run_program logged

# run_programs AT_ONCE FOLDER TEST...
run_programs() {
    local test status seconds
    printf '%s\0' "${@:3}" | xargs -0 -n 1 -P "$1" bash -c 'run_program "$@"' run_program "$2"
    for test in "${@:3}"; do
        cp "$results/${test//\//_}" "$log"
        read -r status seconds <"$results/${test//\//_}.status"
        ((seconds < SECONDS_WORTH_NOTING)) || echo "dev: $test took $seconds s" >&2
        if [[ $test == *.c ]]; then
            ((status == 0)) || report_failure "$test in $2/"
            passed=$((passed + $(grep -c '^\[ *OK \]' "$log" || true)))
            skipped=$((skipped + $(sed -n '/^\[ *SKIPPED \] [A-Za-z_][A-Za-z_0-9]*$/p' "$log" | sort -u | wc -l)))
        elif ((status == EXIT_SKIPPED)); then
            echo "skipped $test"
            skipped=$((skipped + 1))
        elif ((status == 0)); then
            passed=$((passed + 1))
        else
            report_failure "$test with $2/downframe"
        fi
    done
}

# run_cases FOLDER ENGINES [OPTION...]
run_cases() {
    build/case_runner --binary "$1/downframe" --on "$2" --hide-pending "${@:3}" | tee "$log" |
        sed '$s/^/script cases: /' || true
    if [[ $(tail -n 1 "$log") =~ ^([0-9]+)\ passed,\ ([0-9]+)\ failed,\ ([0-9]+)\ skipped$ ]]; then
        passed=$((passed + BASH_REMATCH[1]))
        failed=$((failed + BASH_REMATCH[2]))
        skipped=$((skipped + BASH_REMATCH[3]))
    else
        report_failure "the case runner"
    fi
}

# run_once COMMAND...: counts it as one test.
run_once() {
    if logged "$@"; then passed=$((passed + 1)); else report_failure "$*"; fi
}

run_warehouse_tests() {
    local sqlglot
    echo "dev: testing BigQuery and Snowflake (after $SECONDS s)" >&2
    node_packages tests/bigquery
    run_once node --test tests/bigquery/*.test.js
    sqlglot=$(conda_environment sqlglot python=3.13 sqlglot=28)
    run_once "$sqlglot/bin/python" tests/snowflake/check.py build/downframe 12
}

# compare_executors URL...: every op and fold, on engines too slow for each run. An empty URL is skipped.
compare_executors() {
    local url
    for url; do
        if [[ ! $url ]]; then
            skipped=$((skipped + 1))
        elif DOWNFRAME_TEST_URL=$url logged build/executors_test; then
            passed=$((passed + 1))
        else
            report_failure "build/executors_test on ${url%%:*}"
        fi
    done
}

# run_tests FOLDER ENGINES SCRIPT...
run_tests() {
    echo "dev: testing $1/ (after $SECONDS s)" >&2
    # One more than there are processors, since many of them wait for servers.
    run_programs $(($(nproc) + 1)) "$1" "${@:3}" tests/unit/*_test.c
    echo "dev: running the script cases (after $SECONDS s)" >&2
    run_cases "$1" "$2"
}

# Here, since the tests that need these run side by side, and apt cannot.
need libcmocka-dev libsqliteodbc odbc-postgresql sqlite3 mariadb-client-core openssl python3
configure build
servers_start "${servers[@]}"

compile build all unit_tests case_runner fault_test
run_tests build "$engines" "${scripts[@]}"
run_cases build "$unoptimised_engines" --no-passes
[[ ${1:-} != --all ]] || run_warehouse_tests
[[ ! ${DOWNFRAME_TEST_ALL:-} ]] || compare_executors sqlite:// "$DOWNFRAME_TEST_MARIADB" "$DOWNFRAME_TEST_MYSQL"

configure build-sanitize -DDOWNFRAME_SANITIZE=ON -DCMAKE_BUILD_TYPE=Debug '-DCMAKE_C_FLAGS_DEBUG=-O0 -g1'
compile build-sanitize all unit_tests
run_tests build-sanitize "$sanitized_engines" "${sanitized_scripts[@]}"

echo "dev: testing what is installed and embedded (after $SECONDS s)" >&2
host_tests=(tests/hosts/{install,manual}.sh)
[[ ${1:-} != --all ]] || host_tests=(tests/hosts/*.sh)
run_programs 1 build "${host_tests[@]}"

# Trino comes last, as even an idle JVM takes time from the other tests.
if [[ ${1:-} == --all ]]; then
    echo "dev: testing Trino (after $SECONDS s)" >&2
    servers_start trino
    run_programs 1 build tests/trino.sh
    run_cases build trino '^loans/'
fi

echo "dev: done after $SECONDS s" >&2
echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0))
