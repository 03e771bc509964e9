#!/usr/bin/env bash
# What `cmake --install` leaves works from another folder, once it has been moved and the build is gone.
set -euo pipefail
source tests/hosts/helpers.bash

quietly cmake --install "$build" --prefix "$folder/first"
mv first prefix
(
    mv "$build" "$build.hidden"
    trap 'mv "$build.hidden" "$build"' EXIT
    examples=$folder/prefix/share/doc/downframe/examples

    stands_alone prefix/bin/downframe
    runs_pipeline prefix/bin/downframe run
    builds_with_pkg_config "$folder/prefix"

    mkdir consumer
    cp "$examples/embed.c" consumer
    cat >consumer/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.21)
project(consumer C)
find_package(downframe 0.1 REQUIRED)
add_executable(shared embed.c)
target_link_libraries(shared downframe::downframe)
add_executable(static embed.c)
target_link_libraries(static downframe::static)
END
    quietly cmake -S consumer -B consumer -G Ninja "-DCMAKE_PREFIX_PATH=$folder/prefix"
    quietly cmake --build consumer
    for program in consumer/shared consumer/static; do
        stands_alone "$program"
        runs_pipeline "$program" "$DB_URL"
    done
    lacks libraries libdownframe

    read -ra flags < <(pkg-config --static --cflags --libs prefix/lib*/pkgconfig/downframe.pc)
    cc -o static consumer/embed.c "${flags[@]/#-ldownframe/-l:libdownframe.a}"
    ./static >out
    has out "4 large loans"
)

# The manual page and the completions have every option.
"$downframe" --help-all >help
mapfile -t options < <(sed -nE 's/^  (-., )?--([a-z-]+) .*/\2/p' help)
sed 's/\\-/-/g' prefix/share/man/man1/downframe.1 >manual
for page in manual prefix/share/{bash-completion/completions/downframe,zsh/site-functions/_downframe,fish/*/*}; do
    has "$page" "${options[@]}" repl
done

# completes EXPECTED WORD...: what bash offers for the last word.
completes() {
    local COMP_WORDS=(downframe "${@:2}") COMP_CWORD=$(($# - 1)) COMPREPLY=()
    _downframe downframe "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    [[ ${COMPREPLY[*]} == "$1" ]] || fail "bash completes '${*:2}' with '${COMPREPLY[*]}'"
}
# shellcheck source=/dev/null
source prefix/share/bash-completion/completions/downframe
completes "run repl" r
completes --no-fallback run --no
completes dot explain --format d
completes "" run r
