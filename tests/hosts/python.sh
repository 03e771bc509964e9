#!/usr/bin/env bash
# Frames pass to and from pyarrow, through ctypes.
set -euo pipefail
source tests/hosts/helpers.bash

python=$(cd "$root" && oracle_environment)/bin/python
export PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=$examples
"$python" "$root/tests/hosts/arrow_types.py" "$build/libdownframe.so"
LD_LIBRARY_PATH=$build "$python" "$examples/embed_arrow.py" >out
has out "1000000 rows there and back" "equal: True" \
    "{'grade': ['A', 'B', 'C'], 'amount': [31249875000.0, 31249937500.0, 31250000000.0]}"
