#!/usr/bin/env bash
# The tarball and the .deb each run the loan pipeline, wherever they are unpacked.
set -euo pipefail
source tests/hosts/helpers.bash

need dpkg-dev file
quietly cpack --config "$build/CPackConfig.cmake" -B packages
mkdir tarball deb
tar -xf packages/downframe-*.tar.gz -C tarball --strip-components 1
dpkg-deb --extract packages/downframe_*.deb deb
for prefix in tarball deb/usr; do
    stands_alone "$prefix/bin/downframe"
    runs_pipeline "$prefix/bin/downframe" run
    builds_with_pkg_config "$folder/$prefix"
done

dpkg-deb --field packages/downframe_*.deb Depends >depends
has depends libpq5 libedit2 libjansson4 libicu
lacks depends duckdb
