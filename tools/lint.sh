#!/usr/bin/env bash
# ./dev lint [FILE...]: runs each linter on the files that are its own, and fails if any objects.
set -euo pipefail
source tools/common.sh

files=("$@")
if ((${#files[@]} == 0)); then
    # The largest first, so that the cores finish together.
    mapfile -t files < <(find dev .ci bench compiler dialects examples runtime tests tools -name node_modules -prune -o -type f \
        -printf '%s %p\n' | sort -rn | cut -d ' ' -f 2-)
fi

c_files=() c_sources=() shell_files=() python_files=() node_files=()
for file in "${files[@]}"; do
    [[ -f $file ]] || fail "there is no file $file"
    file=$(realpath --relative-to=. "$file")
    case $file in
    *.c) c_files+=("$file") c_sources+=("$file") ;;
    *.h) c_files+=("$file") ;;
    *.sh | dev | .ci/run) shell_files+=("$file") ;;
    bench/workloads/* | bench/tpch/scripts/*) ;; # inputs to downframe, as the scripts in examples/ and tests/ are
    bench/*.py | tools/*.py | tests/random/*.py | tests/snowflake/*.py) python_files+=("$file") ;;
    examples/embed*.py | tests/hosts/*.py) python_files+=("$file") ;;
    tests/bigquery/*.js) node_files+=("$file") ;;
    esac
done

objections=()
# check NAME COMMAND...
check() {
    echo "dev: $1" >&2
    "${@:2}" || objections+=("$1")
}

tidy() {
    printf '%s\0' "$@" | xargs -0 -n 1 -P "$(nproc)" clang-tidy -p build --quiet 2>&1 |
        sed -E '/^[0-9]+ warnings? generated\.$/d'
}

if ((${#c_files[@]})); then
    need clang-format
    check clang-format clang-format --dry-run --Werror "${c_files[@]}"
fi
if ((${#c_sources[@]})); then
    need clang-tidy libcmocka-dev
    configure build
    compile build downframe_generated
    check clang-tidy tidy "${c_sources[@]}"
fi
if ((${#shell_files[@]})); then
    need shellcheck
    check shellcheck shellcheck --external-sources "${shell_files[@]}"
fi
if ((${#python_files[@]})); then
    linters=$(conda_environment linters python=3.13 ruff=0.16 mypy=1.20)
    check "ruff check" "$linters/bin/ruff" check --quiet "${python_files[@]}"
    check "ruff format" "$linters/bin/ruff" format --quiet --diff "${python_files[@]}"
    check mypy "$linters/bin/mypy" --no-error-summary "${python_files[@]}"
fi
if ((${#node_files[@]})); then
    node_packages tests/bigquery
    check prettier tests/bigquery/node_modules/.bin/prettier --log-level warn --check "${node_files[@]}"
    check eslint tests/bigquery/node_modules/.bin/eslint --config tests/bigquery/eslint.config.js "${node_files[@]}"
    check tsc tests/bigquery/node_modules/.bin/tsc --project tests/bigquery
fi
((${#objections[@]} == 0)) || fail "objections from: ${objections[*]}"
echo "dev: no objections" >&2
