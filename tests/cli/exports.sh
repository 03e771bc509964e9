#!/usr/bin/env bash
# Both libraries export the functions of downframe.h, and nothing else.
set -euo pipefail

folder=$(dirname "$1")
declared=$(sed -n 's/^DOWNFRAME_API.*\(downframe_[a-z_]*\)(.*/\1/p' runtime/include/downframe.h | sort)
[[ $declared ]]
diff <(echo "$declared") <(nm --defined-only -j -D "$folder/libdownframe.so" | sort)
diff <(echo "$declared") <(nm --defined-only -j -g "$folder/libdownframe.a" | sort)
