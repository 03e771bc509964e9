#!/usr/bin/env bash
# A project fetches downframe from a git URL and runs the loan pipeline. Since that costs a build of the library,
# it is made with ThreadSanitizer, and eight threads then use it at once.
set -euo pipefail
source tests/hosts/helpers.bash

need git
mkdir origin consumer
cp -r "$root"/{CMakeLists.txt,cmake,compiler,dialects,runtime} origin
git init -q -b main origin
git -C origin add .
git -C origin -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit -qm "The working tree"

cp "$examples/embed.c" "$root/tests/hosts/threads.c" consumer
cat >consumer/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.21)
project(consumer C)
include(FetchContent)
FetchContent_Declare(downframe GIT_REPOSITORY file://$folder/origin GIT_TAG main)
FetchContent_MakeAvailable(downframe)
foreach(name embed threads)
  add_executable(\${name} \${name}.c)
  target_link_libraries(\${name} downframe::downframe)
endforeach()
foreach(name core objects generated) # names that are the consumer's to use
  add_custom_target(\${name})
endforeach()
END
quietly cmake -S consumer -B consumer/build -G Ninja '-DCMAKE_C_FLAGS=-O0 -g1 -fsanitize=thread' \
    "-DDOWNFRAME_DUCKDB_CACHE=$root/.cache/duckdb"
quietly cmake --build consumer/build --parallel "$(nproc)" --target embed threads

# DuckDB, ICU and the C++ library that they use are not instrumented, so their own atomic operations cannot be seen.
printf 'called_from_lib:%s\n' libduckdb.so libstdc++.so libicuuc.so libicui18n.so >suppressions
# Nor can the lock that glibc holds in tzset, which ICU calls.
echo race:tzset >>suppressions
export TSAN_OPTIONS="halt_on_error=1 suppressions=$folder/suppressions"
# The sanitizer needs the addresses that wide randomisation takes.
runs_pipeline setarch -R consumer/build/embed "$DB_URL"
setarch -R consumer/build/threads "$examples"
